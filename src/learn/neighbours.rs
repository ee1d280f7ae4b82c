//! Nearest neighbours, exactly.

use ndarray::{Array1, Array2, ArrayView2};

use super::matrices::{row_major, rows};
use super::points::{LANES, Lanes, Points, squared_distances};
use super::{ANOMALY_PANELS, Fitted, Model, Target, Task, Training};
use crate::base::words::count;
use crate::base::{Order, Result};
use crate::settings::{Panel, Range, Setting, Settings};

crate::choices! {
    Weights {
        Uniform = "uniform", "Equal";
        Distance = "distance", "By nearness";
    }
}

pub const N_NEIGHBORS: Setting = Setting::number("n_neighbors", "Neighbours (k)", Range::whole(1, 1000).slider(1.0, 50.0))
    .help("How many of the nearest training rows have a say. One follows every quirk; many smooth them away.")
    .default("5");
pub const WEIGHTS: Setting = Setting::one_of::<Weights>("weights", "Votes")
    .help("Whether a nearer neighbour counts for more.");

pub const MODEL: Model = Model {
    key: "knn",
    label: "Nearest neighbours",
    help: "Remembers the training rows, and answers as the ones most like the new row do.",
    tasks: &[
        (Task::Classification, &[Panel::Boundary, Panel::Neighbours]),
        (Task::Regression, &[Panel::Fit, Panel::Neighbours, Panel::Residuals]),
        (Task::Anomaly, ANOMALY_PANELS),
    ],
    needs_scaling: true,
    max_rows: 10_000,
    settings: &[&N_NEIGHBORS, &WEIGHTS],
    ..Model::USUAL
};

pub struct Neighbours {
    training: Training,
    /// The training rows by their distance from the origin, each with that distance and its place.
    points: Points,
    order: Vec<(f64, usize)>,
    wanted: usize,
    weights: Weights,
}

pub struct Voter {
    /// Its place among the training rows.
    pub row: usize,
    pub distance: f64,
    /// Its share of the vote.
    pub share: f64,
}

pub async fn fit(training: &Training, settings: &Settings) -> Result<Neighbours> {
    let x = row_major(training.x.view());
    let mut order = Vec::from_iter(rows(&x).map(length).zip(0..));
    order.smallest_first(|own| own.0);
    Ok(Neighbours {
        training: training.clone(),
        points: Points::from_fn(x.dim(), |place, feature| x[(order[place].1, feature)]),
        order,
        wanted: settings.whole(&N_NEIGHBORS),
        weights: settings.choice(&WEIGHTS),
    })
}

fn length(row: &[f64]) -> f64 {
    row.iter().map(|value| value * value).sum::<f64>().sqrt()
}

impl Neighbours {
    /// Squared distances and rows, from the nearest on; of equals, the earlier row.
    #[inline(never)]
    fn nearest(&self, row: &[f64]) -> Vec<(f64, usize)> {
        let (mut nearest, mut reach) =
            (Vec::<(f64, usize)>::with_capacity(self.wanted + 1), f64::INFINITY);
        let own = length(row);
        let start = self.order.partition_point(|other| other.0 < own) / LANES;
        // Two rows are at least as far apart as their lengths differ, so the search spreads from its own.
        let mut visit = |block: usize| {
            let order = &self.order[block * LANES..self.order.len().min((block + 1) * LANES)];
            let gap = (order[0].0 - own).max(own - order[order.len() - 1].0) - 1e-9 * own;
            if gap > 0.0 && gap * gap * (1.0 - 1e-9) > reach {
                return false;
            }
            let distances = squared_distances(self.points.block(block), row);
            if !distances.simd_gt(Lanes::splat(reach)).all() {
                for found in distances.to_array().into_iter().zip(order.iter().map(|other| other.1))
                {
                    if nearest.get(self.wanted - 1).is_none_or(|last| found < *last) {
                        nearest.insert(nearest.partition_point(|known| *known < found), found);
                        nearest.truncate(self.wanted);
                    }
                }
                reach = nearest.get(self.wanted - 1).map_or(reach, |last| last.0);
            }
            true
        };
        let (mut above, mut below) = (start..self.order.len().div_ceil(LANES), 0..start);
        while !above.is_empty() || !below.is_empty() {
            if above.next().is_some_and(|block| !visit(block)) {
                above = 0..0;
            }
            if below.next_back().is_some_and(|block| !visit(block)) {
                below = 0..0;
            }
        }
        nearest
    }

    pub fn voters(&self, row: &[f64]) -> Vec<Voter> {
        let nearest = self.nearest(row);
        let say = |&(distance, other): &(f64, usize)| {
            self.training.weight(other)
                * match self.weights {
                    Weights::Distance if nearest[0].0 == 0.0 => {
                        f64::from(u8::from(distance == 0.0))
                    }
                    Weights::Distance if nearest[0].0.is_finite() => 1.0 / distance.sqrt(),
                    _ => 1.0,
                }
        };
        let total: f64 = nearest.iter().map(say).sum();
        nearest
            .iter()
            .map(|found| Voter {
                row: found.1,
                distance: found.0.sqrt(),
                share: say(found) / total,
            })
            .collect()
    }

    fn for_each_voter(
        &self,
        x: ArrayView2<f64>,
        width: usize,
        add: impl Fn(&Voter, ndarray::ArrayViewMut1<f64>),
    ) -> Array2<f64> {
        let mut outputs = Array2::zeros((x.nrows(), width));
        for (row, mut output) in rows(&row_major(x)).zip(outputs.outer_iter_mut()) {
            self.voters(row).iter().for_each(|voter| add(voter, output.view_mut()));
        }
        outputs
    }
}

impl Fitted for Neighbours {
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        self.for_each_voter(x, self.training.class_count().unwrap_or(1), |voter, mut output| {
            match &self.training.target {
                Target::Classes(classes, _) => output[classes[voter.row] as usize] += voter.share,
                Target::Numbers(numbers) => output[0] += voter.share * numbers[voter.row],
                Target::None => output[0] += voter.share * voter.distance,
            }
        })
    }

    fn expected(&self, x: ArrayView2<f64>) -> Array2<f64> {
        self.for_each_voter(x, x.ncols(), |voter, mut output| {
            output.scaled_add(voter.share, &self.training.x.row(voter.row))
        })
    }

    /// The mean distance to the neighbours, weighted as their votes are.
    fn strangeness(&self, x: ArrayView2<f64>) -> Array1<f64> {
        self.predict(x).column(0).to_owned()
    }

    fn cost(&self) -> usize {
        self.training.x.len() / 2 + self.training.x.nrows() * 2
    }

    fn warning(&self) -> Option<String> {
        let rows = self.training.x.nrows();
        (self.wanted >= rows).then(|| {
            format!(
                "There are only {}, so all of them vote every time. Lower k, or add data.",
                count(rows, "training row")
            )
        })
    }

    fn memory(&self) -> usize {
        self.training.x.len() * 8
    }
}
