//! Bagging and random forests.

use std::rc::Rc;

use ndarray::{Array2, ArrayView1, ArrayView2};

use super::matrices::row_major;
use super::tree::{self, CRITERION, Limits, MIN_SAMPLES_LEAF, Ranks, Sample, Tree};
use super::{Fitted, Model, SEED, STEP, Target, Task, Training};
use crate::base::stats::{argmax, ratio};
use crate::base::{Pace, Random, Result};
use crate::settings::{Panel, Range, Setting, Settings, UNSET};

pub const N_ESTIMATORS: Setting =
    Setting::number("n_estimators", "Trees", Range::whole(1, 2000).log_slider(1.0, 500.0))
        .help("How many trees there are.")
        .default("100");
pub const MAX_FEATURES: Setting =
    Setting::number("max_features", "Features for each split", Range::whole(1, 100_000).log_slider(1.0, 100.0).or_zero("usual"))
        .help("How many features, drawn at random, each split may choose from. Usual is the square root of their number for classes, and all for numbers.");
const MAX_DEPTH: Setting = tree::MAX_DEPTH.default(UNSET);

pub const FOREST: Model = Model {
    key: "forest",
    label: "Random forest",
    help: "Many trees vote. Each learns from its own draw of rows and sees only some features at each split, so their mistakes cancel out.",
    tasks: &[
        (Task::Classification, &[Panel::Boundary, Panel::Members, Panel::Progress]),
        (Task::Regression, &[Panel::Fit, Panel::Members, Panel::Progress, Panel::Residuals]),
    ],
    settings: &[
        &N_ESTIMATORS,
        &MAX_FEATURES,
        &MAX_DEPTH,
        &CRITERION.folded(),
        &MIN_SAMPLES_LEAF,
        &SEED,
    ],
    readout: &[&STEP],
    steps: "Trees",
    ..Model::USUAL
};

pub const BAGGING: Model = Model {
    key: "bagging",
    label: "Bagged trees",
    help: "Many trees vote, each learning from its own draw of rows. One changed row can change a whole tree, but hardly the vote.",
    settings: &[&FEW_TREES, &MAX_DEPTH, &CRITERION.folded(), &MIN_SAMPLES_LEAF, &SEED],
    ..FOREST
};
const FEW_TREES: Setting = N_ESTIMATORS.default("20");

#[derive(Clone)]
pub struct Forest {
    pub trees: Rc<Vec<Tree>>,
    seed: u64,
    voters: usize,
}

pub async fn fit_forest(training: &Training, settings: &Settings) -> Result<Forest> {
    let features = training.x.ncols();
    let usual = if training.class_count().is_some() { features.isqrt() } else { features };
    let per_split = settings.optional_number(&MAX_FEATURES).map_or(usual, |chosen| chosen as usize);
    Ok(grow(training, settings, settings.whole(&N_ESTIMATORS), per_split).await)
}

pub async fn fit_bagging(training: &Training, settings: &Settings) -> Result<Forest> {
    Ok(grow(training, settings, settings.whole(&FEW_TREES), usize::MAX).await)
}

async fn grow(training: &Training, settings: &Settings, count: usize, per_split: usize) -> Forest {
    let (ranks, limits) = (Ranks::new(training.x.view()).await, Limits::new(settings, &MAX_DEPTH));
    let (seed, mut trees) = (settings.number(&SEED) as u64, Vec::new());
    for number in 0..count {
        let (draws, mut random) = draw(training.x.nrows(), seed, number);
        let (mut samples, draw) = (samples(training, &draws), Some((per_split, &mut random)));
        trees.push(tree::grow(&ranks, &mut samples, training.class_count(), &limits, draw).await);
    }
    Forest { trees: Rc::new(trees), seed, voters: count }
}

/// How often one tree draws each row, and the generator that it goes on with.
#[inline(never)]
fn draw(rows: usize, seed: u64, tree: usize) -> (Vec<u32>, Random) {
    let (mut draws, mut random) = (vec![0; rows], Random::stream(seed, tree as u64));
    (0..rows).for_each(|_| draws[random.below(rows)] += 1);
    (draws, random)
}

#[inline(never)]
fn samples(training: &Training, draws: &[u32]) -> Vec<Sample> {
    let (mut samples, mut drawn) = (vec![Sample::of_number(0, 0.0, 0.0); draws.len()], 0);
    for (row, &draws) in draws.iter().enumerate() {
        samples[drawn] =
            Sample::new(row, &training.target, f64::from(draws) * training.weight(row));
        drawn += usize::from(draws > 0);
    }
    samples.truncate(drawn);
    samples
}

impl Forest {
    /// After each tree, the error on the rows that the trees so far had not drawn: the share that
    /// is wrong, or the root of the mean square.
    pub async fn out_of_bag(&self, training: &Training) -> Vec<f64> {
        let rows = training.x.nrows();
        let mut votes = Array2::<f64>::zeros((rows, training.class_count().unwrap_or(1)));
        let (mut voters, mut errors) = (vec![0.0; rows], vec![0.0; rows]);
        let (mut means, mut pace) = (Vec::new(), Pace::default());
        for (number, tree) in self.trees.iter().enumerate() {
            let (draws, _) = draw(rows, self.seed, number);
            for row in (0..rows).filter(|&row| draws[row] == 0) {
                let mut own = votes.row_mut(row);
                own += &ArrayView1::from(tree.value(tree.leaf(training.x.row(row))));
                voters[row] += 1.0;
                errors[row] = match &training.target {
                    Target::Classes(classes, _) => f64::from(u8::from(
                        argmax(own.as_slice().unwrap_or_default()) != classes[row] as usize,
                    )),
                    Target::Numbers(numbers) => (own[0] / voters[row] - numbers[row]).powi(2),
                    Target::None => 0.0,
                };
                pace.spend(100).await;
            }
            let mean = ratio(
                errors.iter().sum(),
                voters.iter().filter(|&&voters| voters > 0.0).count() as f64,
            );
            means.push(if training.class_count().is_some() { mean } else { mean.sqrt() });
        }
        means
    }
}

impl Fitted for Forest {
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let x = row_major(x);
        let mut sums = Array2::zeros((x.nrows(), self.trees[0].value(0).len()));
        self.trees[..self.voters].iter().for_each(|tree| tree.add_answers(&x, &mut sums, 0));
        sums / self.voters as f64
    }

    fn cost(&self) -> usize {
        self.voters * self.trees[0].cost()
    }

    fn last_step(&self) -> Option<usize> {
        Some(self.trees.len())
    }

    fn importances(&self) -> Option<Vec<f64>> {
        tree::shares(self.trees[..self.voters].iter().filter_map(Tree::importances))
    }

    fn read_out(&self, settings: &Settings) -> Option<Box<dyn Fitted>> {
        Some(Box::new(Self {
            voters: settings.whole(&STEP).clamp(1, self.trees.len()),
            ..self.clone()
        }))
    }

    fn memory(&self) -> usize {
        self.trees.iter().map(Tree::memory).sum()
    }
}
