//! Support vector machines, by sequential minimal optimisation. Several classes vote in pairs.

use ndarray::{Array2, ArrayView2};

use super::logistic::C;
use super::matrices::{ClassOutputs, row_major, rows};
use super::points::{LANES, Lanes, Points, squared_distances, weighted_sums};
use super::{Fitted, Model, Task, Training};
use crate::base::stats::Moments;
use crate::base::{Pace, Result};
use crate::settings::{Panel, Range, Setting, Settings};

crate::choices! {
    KernelKind {
        Radial = "rbf", "Curved (RBF)";
        Linear = "linear", "Straight";
    }
}

pub const KERNEL: Setting = Setting::one_of::<KernelKind>("kernel", "Boundary")
    .help("Whether the boundary is straight, or may bend around the rows.");
pub const GAMMA: Setting = Setting::number("gamma", "Detail (gamma)", Range::real(1e-9, 1e6).log_slider(0.001, 100.0).or_zero("from the spread"))
    .help("How quickly a row's influence fades with distance. A large value draws islands around single rows.");

pub const MODEL: Model = Model {
    key: "svm",
    label: "Support vector machine",
    help: "Finds the boundary with the widest empty margin around it. Only the rows on or inside the margin, the support vectors, hold it in place.",
    tasks: &[(Task::Classification, &[Panel::Boundary])],
    needs_scaling: true,
    max_rows: 5000,
    settings: &[&KERNEL, &C, &GAMMA],
    tolerance: crate::learn::BY_DESCENT,
    ..Model::USUAL
};

/// As in libsvm.
const TOLERANCE: f64 = 1e-3;
const MAX_STEPS: usize = 100_000;

/// The radial kernel's gamma, or `None` for the linear one.
#[derive(Clone, Copy)]
struct Kernel(Option<f64>);

impl Kernel {
    fn of_itself(self, row: &[f64]) -> f64 {
        self.0.map_or_else(|| row.iter().map(|own| own * own).sum(), |_| 1.0)
    }

    /// Between `row` and each of `points`.
    fn of(self, row: &[f64], points: &Points) -> Vec<f64> {
        let mut likeness = Vec::with_capacity(points.len() + LANES);
        points.measure(0, &mut likeness, |block| match self.0 {
            Some(gamma) => {
                (squared_distances(block, row) * -gamma).fast_max(Lanes::splat(-80.0)).exp()
            }
            None => weighted_sums(block, row),
        });
        likeness
    }
}

pub struct Svm {
    /// The places of the support vectors among the training rows, ascending.
    pub support: Vec<usize>,
    vectors: Points,
    machines: Vec<Machine>,
    kernel: Kernel,
    outputs: ClassOutputs,
    has_converged: bool,
}

/// Positive for the second of its two classes.
struct Machine {
    /// Places in [`ClassOutputs::classes`].
    pair: [usize; 2],
    /// A place in [`Svm::vectors`], and its signed weight.
    weights: Vec<(usize, f64)>,
    intercept: f64,
}

pub async fn fit(training: &Training, settings: &Settings) -> Result<Svm> {
    let (labels, count) = training.classes()?;
    let (x, outputs) = (row_major(training.x.view()), ClassOutputs::new(labels, count));
    let usual_gamma =
        1.0 / (x.ncols() as f64 * x.iter().copied().collect::<Moments>().std().powi(2)).max(1e-300);
    let kernel = Kernel(
        (settings.choice::<KernelKind>(&KERNEL) == KernelKind::Radial)
            .then(|| settings.optional_number(&GAMMA).unwrap_or(usual_gamma)),
    );
    let (classes, freedom) = (&outputs.classes, settings.number(&C));
    let pick = |rows: &[usize]| {
        Points::from_fn((rows.len(), x.ncols()), |row, feature| x[(rows[row], feature)])
    };
    let (mut machines, mut has_converged) = (Vec::new(), true);
    for pair in (0..classes.len()).flat_map(|second| (0..second).map(move |first| [first, second]))
    {
        let members: Vec<usize> = (0..labels.len())
            .filter(|&row| pair.iter().any(|&side| classes[side] == labels[row]))
            .collect();
        // A weight of the first class lies between -C and 0, and one of the second between 0 and C.
        let bounds = members.iter().map(|&row| match freedom * training.weight(row) {
            limit if labels[row] == classes[pair[1]] => (0.0, limit),
            limit => (-limit, 0.0),
        });

        let solution = optimise(&pick(&members), &bounds.collect::<Vec<_>>(), kernel).await;
        let weights = members
            .into_iter()
            .zip(solution.weights)
            .filter(|(_, weight)| *weight != 0.0)
            .collect();
        machines.push(Machine { pair, weights, intercept: solution.intercept });
        has_converged &= solution.has_converged;
    }
    let support = Vec::from_iter(
        machines
            .iter()
            .flat_map(|machine| &machine.weights)
            .map(|weight| weight.0)
            .collect::<std::collections::BTreeSet<_>>(),
    );
    machines
        .iter_mut()
        .flat_map(|machine| &mut machine.weights)
        .for_each(|(row, _)| *row = support.partition_point(|own| own < row));
    Ok(Svm { vectors: pick(&support), support, machines, kernel, outputs, has_converged })
}

struct Solution {
    weights: Vec<f64>,
    intercept: f64,
    has_converged: bool,
}

/// Moves weight between two rows at a time, picked by Fan, Chen and Lin's second-order rule.
async fn optimise(rows: &Points, bounds: &[(f64, f64)], kernel: Kernel) -> Solution {
    let mut weights = vec![0.0; rows.len()];
    let mut slopes: Vec<f64> =
        bounds.iter().map(|&(_, high)| if high > 0.0 { 1.0 } else { -1.0 }).collect();
    let own: Vec<f64> = (0..rows.len()).map(|row| kernel.of_itself(&rows.row(row))).collect();
    let (mut known, mut pace): (Vec<Vec<f32>>, _) = (vec![Vec::new(); rows.len()], Pace::default());
    let know = |known: &mut [Vec<f32>], row: usize| {
        if known[row].is_empty() {
            known[row] = kernel.of(&rows.row(row), rows).iter().map(|&own| own as f32).collect();
        }
    };
    let (mut highest, mut lowest) = (0.0, 0.0);
    for _ in 0..MAX_STEPS {
        let Some(up) = steepest(&weights, bounds, &slopes) else { break };
        know(&mut known, up);
        let curvature =
            |row: usize| (own[up] + own[row] - 2.0 * f64::from(known[up][row])).max(1e-12);
        let down;
        (highest, (down, lowest)) =
            (slopes[up], best_partner(up, &weights, bounds, &slopes, curvature));
        if highest - lowest < TOLERANCE || down == up {
            break;
        }
        let (room_up, room_down) = (bounds[up].1 - weights[up], weights[down] - bounds[down].0);
        let step = ((highest - slopes[down]) / curvature(down)).min(room_up).min(room_down);
        weights[up] = if step == room_up { bounds[up].1 } else { weights[up] + step };
        weights[down] = if step == room_down { bounds[down].0 } else { weights[down] - step };
        know(&mut known, down);
        for ((slope, &with_up), &with_down) in slopes.iter_mut().zip(&known[up]).zip(&known[down]) {
            *slope -= step * (f64::from(with_up) - f64::from(with_down));
        }
        pace.spend(rows.len() * 30).await;
    }
    let free: Moments = (0..rows.len())
        .filter(|&row| bounds[row].0 < weights[row] && weights[row] < bounds[row].1)
        .map(|row| slopes[row])
        .collect();
    let intercept = if free.count() > 0.0 { free.mean() } else { f64::midpoint(highest, lowest) };
    Solution { weights, intercept, has_converged: highest - lowest < TOLERANCE }
}

/// Of the rows whose weight can rise, the last with the highest slope.
#[inline(never)]
fn steepest(weights: &[f64], bounds: &[(f64, f64)], slopes: &[f64]) -> Option<usize> {
    let (mut best, mut highest) = (None, f64::NEG_INFINITY);
    for (row, ((&weight, bound), &slope)) in weights.iter().zip(bounds).zip(slopes).enumerate() {
        if (slope >= highest) & (weight < bound.1) {
            (best, highest) = (Some(row), slope);
        }
    }
    best
}

/// Of the rows whose weight can fall, the one that gains most with `up`; and their lowest slope.
#[inline(never)]
fn best_partner(
    up: usize,
    weights: &[f64],
    bounds: &[(f64, f64)],
    slopes: &[f64],
    curvature: impl Fn(usize) -> f64,
) -> (usize, f64) {
    let (mut down, mut best_gain, mut lowest) = (up, 0.0, f64::INFINITY);
    for (row, ((&weight, bound), &slope)) in weights.iter().zip(bounds).zip(slopes).enumerate() {
        let gap = slopes[up] - slope;
        if (weight > bound.0) & ((gap > 0.0) | (slope < lowest)) {
            lowest = lowest.min(slope);
            if gap > 0.0 && gap * gap > best_gain * curvature(row) {
                (down, best_gain) = (row, gap * gap / curvature(row));
            }
        }
    }
    (down, lowest)
}

impl Svm {
    /// For two classes the signed distance from the boundary, where the margin is at 1 and -1. For
    /// more, each class's votes, with ties broken by those distances.
    pub fn decisions(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let width = self.outputs.width();
        let mut scores = Array2::zeros((x.nrows(), width));
        for (row, mut score) in rows(&row_major(x)).zip(scores.outer_iter_mut()) {
            let likeness = self.kernel.of(row, &self.vectors);
            let mut confidence = vec![0.0; width + 1];
            for Machine { pair, weights, intercept } in &self.machines {
                let decision = intercept
                    + weights
                        .iter()
                        .map(|&(vector, weight)| weight * likeness[vector])
                        .sum::<f64>();
                if width == 1 {
                    score[0] = decision;
                    continue;
                }
                score[pair[usize::from(decision > 0.0)]] += 1.0;
                confidence[pair[0]] -= decision;
                confidence[pair[1]] += decision;
            }
            score
                .iter_mut()
                .zip(confidence)
                .for_each(|(votes, sum)| *votes += sum / (3.0 * (sum.abs() + 1.0)));
        }
        scores
    }
}

impl Fitted for Svm {
    /// Decisions squeezed between 0 and 1. They rank rows, but are not calibrated probabilities.
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        self.outputs.probabilities(self.decisions(x))
    }

    fn cost(&self) -> usize {
        self.vectors.cells() / 2 + self.vectors.len() * (12 + self.outputs.width())
    }

    fn warning(&self) -> Option<String> {
        (!self.has_converged).then(|| {
            "The search was stopped before it settled. Scale the features, or lower C.".into()
        })
    }

    fn memory(&self) -> usize {
        self.vectors.cells() * 8
    }
}
