//! Gradient boosting, as in scikit-learn: squared error for numbers, log loss for classes.

use std::rc::Rc;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut1};

use super::matrices::{ClassOutputs, row_major, to_probabilities};
use super::tree::{self, Limits, MIN_SAMPLES_LEAF, Ranks, Sample, Tree};
use super::{Fitted, Model, STEP, Target, Task, Training, forest};
use crate::base::{Result, pause};
use crate::refuse;
use crate::settings::{Panel, Range, Setting, Settings};

pub const ROUNDS: Setting = Setting { label: "Rounds", ..forest::N_ESTIMATORS }
    .help("How many times a tree is added to mend what is still wrong.")
    .default("50");
pub const LEARNING_RATE: Setting = Setting::number(
    "learning_rate",
    "Learning rate",
    Range::real(1e-4, 2.0).log_slider(0.01, 1.0),
)
.help("The share of each correction that is applied. Smaller needs more rounds, and overfits less.")
.default("0.1");
const MAX_DEPTH: Setting = tree::MAX_DEPTH.default("3");

pub const MODEL: Model = Model {
    key: "boosting",
    label: "Gradient boosting",
    help: "Starts from a constant, and round by round adds a small tree fitted to the errors that are left.",
    tasks: &[
        (Task::Classification, &[Panel::Boundary, Panel::Progress]),
        (Task::Regression, &[Panel::Fit, Panel::Progress, Panel::Residuals]),
    ],
    settings: &[&ROUNDS, &LEARNING_RATE, &MAX_DEPTH, &MIN_SAMPLES_LEAF],
    readout: &[&STEP],
    steps: "Rounds",
    ..Model::USUAL
};

/// Thresholds are sought among this many for each feature, which spares all sorting.
const BINS: usize = 256;

#[derive(Clone)]
pub struct Boosting {
    start: Array1<f64>,
    /// For each round, a tree for each output. The learning rate is in their leaves.
    rounds: Rc<Vec<Vec<Tree>>>,
    outputs: Option<ClassOutputs>,
    shown: usize,
}

pub async fn fit(training: &Training, settings: &Settings) -> Result<Boosting> {
    let (ranks, limits) =
        (Ranks::binned(training.x.view(), BINS).await, Limits::new(settings, &MAX_DEPTH));
    let (rows, rate) = (training.x.nrows(), settings.number(&LEARNING_RATE));
    let (outputs, wanted) = match &training.target {
        Target::Classes(labels, count) => {
            let outputs = ClassOutputs::new(labels, *count);
            let is_own =
                |(row, output)| f64::from(u8::from(outputs.output_of(labels[row]) == Some(output)));
            (Some(outputs.clone()), Array2::from_shape_fn((rows, outputs.width()), is_own))
        }
        Target::Numbers(numbers) => {
            (None, Array2::from_shape_fn((rows, 1), |(row, _)| numbers[row]))
        }
        Target::None => refuse!("This model needs a label."),
    };
    let (weights, width) =
        (Array1::from_shape_fn(rows, |row| training.weight(row)), wanted.ncols());
    let start = (weights.dot(&wanted) / weights.sum()).mapv(|mean| match (&outputs, width) {
        (None, _) => mean,
        (_, 1) => libm::log(mean / (1.0 - mean)),
        _ => libm::log(mean),
    });
    let damping = if width > 1 { (width - 1) as f64 / width as f64 } else { 1.0 };

    let (mut scores, mut rounds) = (Array2::zeros((rows, width)) + &start, Vec::new());
    let (mut predicted, mut samples) = (scores.clone(), Vec::new());
    for _ in 0..settings.whole(&ROUNDS) {
        predicted.assign(&scores);
        if outputs.is_some() {
            to_chances(&mut predicted);
        }
        let mut trees = Vec::new();
        for (output, scores) in scores.columns_mut().into_iter().enumerate() {
            let chances = predicted.column(output);
            gather_errors(wanted.column(output), chances, training, &mut samples);
            let mut tree = tree::grow(&ranks, &mut samples, None, &limits, None).await;
            take_step(
                &mut tree,
                &samples,
                outputs.as_ref().map(|_| chances),
                rate * damping,
                scores,
            );
            trees.push(tree);
        }
        rounds.push(trees);
        pause().await;
    }
    Ok(Boosting { start, shown: rounds.len(), rounds: Rc::new(rounds), outputs })
}

#[inline(never)]
fn to_chances(scores: &mut Array2<f64>) {
    scores.outer_iter_mut().for_each(|row| _ = to_probabilities(row));
}

#[inline(never)]
fn gather_errors(
    wanted: ArrayView1<f64>,
    predicted: ArrayView1<f64>,
    training: &Training,
    samples: &mut Vec<Sample>,
) {
    samples.clear();
    samples.extend(
        (0..wanted.len())
            .map(|row| Sample::of_number(row, wanted[row] - predicted[row], training.weight(row))),
    );
}

/// One step of Newton's method in each leaf. Without `chances`, the loss is the squared error.
#[inline(never)]
fn take_step(
    tree: &mut Tree,
    mut samples: &[Sample],
    chances: Option<ArrayView1<f64>>,
    rate: f64,
    mut scores: ArrayViewMut1<f64>,
) {
    for leaf in tree.leaves() {
        let own = samples.split_off(..tree.nodes[leaf].rows as usize).unwrap_or_default();
        let (mut slope, mut curvature) = (0.0, 0.0);
        for &Sample { row, sums: [error, weight], .. } in own {
            let chance = chances.map(|chances| chances[row as usize]);
            (slope, curvature) =
                (slope + error, curvature + weight * chance.map_or(1.0, |own| own * (1.0 - own)));
        }
        let step = if curvature > 1e-150 { rate * slope / curvature } else { 0.0 };
        tree.set_value(leaf, step);
        own.iter().for_each(|sample| scores[sample.row as usize] += step);
    }
}

impl Fitted for Boosting {
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let x = row_major(x);
        let mut scores = Array2::zeros((x.nrows(), self.start.len())) + &self.start;
        for (output, tree) in
            self.rounds[..self.shown].iter().flat_map(|trees| trees.iter().enumerate())
        {
            tree.add_answers(&x, &mut scores, output);
        }
        match &self.outputs {
            Some(outputs) => outputs.probabilities(scores),
            None => scores,
        }
    }

    fn cost(&self) -> usize {
        (1 + self.shown) * self.start.len() * self.rounds[0][0].cost()
    }

    fn last_step(&self) -> Option<usize> {
        Some(self.rounds.len())
    }

    fn importances(&self) -> Option<Vec<f64>> {
        tree::shares(self.rounds[..self.shown].iter().flatten().map(Tree::decreases))
    }

    fn read_out(&self, settings: &Settings) -> Option<Box<dyn Fitted>> {
        Some(Box::new(Self { shown: settings.whole(&STEP).min(self.rounds.len()), ..self.clone() }))
    }

    fn memory(&self) -> usize {
        self.rounds.iter().flatten().map(Tree::memory).sum()
    }
}
