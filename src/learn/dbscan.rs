//! DBSCAN.

use std::rc::Rc;

use ndarray::{Array2, ArrayView2};

use super::{Fitted, Model, Task, Training, distances};
use crate::base::stats::argmax;
use crate::base::{NONE, Pace, Result};
use crate::settings::{Panel, Range, Setting, Settings};

pub const EPS: Setting = Setting::number("eps", "Radius (eps)", Range::real(1e-12, 1e300).log_slider(0.02, 20.0).or_zero("at the knee"))
    .help("How near a row must be to count as a neighbour. Unset, it is at the knee of the k-distance plot.");
pub const MIN_SAMPLES: Setting =
    Setting::number("min_samples", "Neighbours of a core", Range::whole(1, 1000).slider(2.0, 40.0))
        .help("A row with this many within the radius, itself included, is a core point.")
        .default("5");

pub const MODEL: Model = Model {
    key: "dbscan",
    label: "DBSCAN",
    help: "Grows clusters of any shape through rows that have many close neighbours. Rows in sparse places are noise.",
    tasks: &[(Task::Clustering, &[Panel::Clusters, Panel::KDistance, Panel::Descriptions])],
    needs_scaling: true,
    max_rows: 4000,
    settings: &[&MIN_SAMPLES],
    readout: &[&EPS],
    ..Model::USUAL
};

#[derive(Clone)]
pub struct Dbscan {
    distances: Rc<Vec<f64>>,
    /// For each row, the smallest radius that makes it a core point.
    pub reaches: Rc<Vec<f64>>,
    pub radius: f64,
    clusters: Vec<u32>,
}

pub async fn fit(training: &Training, settings: &Settings) -> Result<Dbscan> {
    let (distances, rows) = (distances::pairwise(training.x.view()).await, training.x.nrows());
    let (wanted, mut pace) = (settings.whole(&MIN_SAMPLES), Pace::default());
    let mut nearest = Nearest {
        kept: vec![vec![0.0]; rows],
        reaches: vec![if wanted > 1 { f64::INFINITY } else { 0.0 }; rows],
        wanted,
    };
    let mut later = &distances[..];
    for row in 0..rows {
        nearest.note(row, later.split_off(..rows - row - 1).unwrap_or_default());
        pace.spend(rows * 2).await;
    }
    let reaches = nearest.reaches;
    Ok(Dbscan {
        distances: Rc::new(distances),
        reaches: Rc::new(reaches),
        radius: 0.0,
        clusters: Vec::new(),
    })
}

/// For each row, its smallest distances so far, and the last of them once there are enough.
struct Nearest {
    kept: Vec<Vec<f64>>,
    reaches: Vec<f64>,
    wanted: usize,
}

impl Nearest {
    /// `distances` are from `row` to each later one.
    #[inline(never)]
    fn note(&mut self, row: usize, distances: &[f64]) {
        for (&distance, later) in distances.iter().zip(row + 1..) {
            for end in [row, later] {
                if distance < self.reaches[end] {
                    let kept = &mut self.kept[end];
                    kept.insert(kept.partition_point(|&own| own <= distance), distance);
                    kept.truncate(self.wanted);
                    self.reaches[end] = kept.get(self.wanted - 1).copied().unwrap_or(f64::INFINITY);
                }
            }
        }
    }
}

impl Dbscan {
    pub fn is_core(&self, row: usize) -> bool {
        self.reaches[row] <= self.radius
    }

    pub fn sorted_reaches(&self) -> Vec<f64> {
        let mut sorted: Vec<f64> =
            self.reaches.iter().copied().filter(|reach| reach.is_finite()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        sorted
    }

    /// A little above where the sorted reaches sag farthest below the line between their ends. The
    /// sag is greatest just before the rise, where thin parts of a cluster would still break off.
    fn knee(&self) -> f64 {
        let sorted = self.sorted_reaches();
        let (Some(&low), Some(&high)) = (sorted.first(), sorted.last()) else { return 1.0 };
        let sags: Vec<f64> = sorted
            .iter()
            .enumerate()
            .map(|(place, reach)| low + (high - low) * place as f64 / sorted.len() as f64 - reach)
            .collect();
        (1.3 * sorted[argmax(&sags)]).max(1e-12)
    }

    /// Clusters are numbered by their first core point, and a border point joins the first to reach it.
    fn cluster(&self) -> Vec<u32> {
        let rows = self.reaches.len();
        let (mut clusters, mut unclaimed, mut next) =
            (vec![NONE; rows], Vec::from_iter(0..rows), 0);
        for seed in (0..rows).filter(|&row| self.is_core(row)) {
            if clusters[seed] != NONE {
                continue;
            }
            let mut growing = vec![seed];
            while let Some(core) = growing.pop() {
                for reached in unclaimed.extract_if(.., |&mut other| {
                    distances::between(&self.distances, rows, core, other) <= self.radius
                }) {
                    clusters[reached] = next;
                    growing.extend(self.is_core(reached).then_some(reached));
                }
            }
            next += 1;
        }
        clusters
    }
}

impl Fitted for Dbscan {
    /// It says nothing of rows that it was not fitted on.
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        Array2::zeros((x.nrows(), 0))
    }

    fn cost(&self) -> usize {
        1
    }

    fn read_out(&self, settings: &Settings) -> Option<Box<dyn Fitted>> {
        let sized = Self {
            radius: settings.optional_number(&EPS).unwrap_or_else(|| self.knee()),
            ..self.clone()
        };
        Some(Box::new(Self { clusters: sized.cluster(), ..sized }))
    }

    fn clusters(&self) -> Option<Vec<u32>> {
        Some(self.clusters.clone())
    }

    fn warning(&self) -> Option<String> {
        self.clusters
            .iter()
            .all(|&cluster| cluster == NONE)
            .then(|| "Every row is noise. Widen the radius, or ask for fewer neighbours.".into())
    }

    fn memory(&self) -> usize {
        self.distances.len() * 8
    }
}
