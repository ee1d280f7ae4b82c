//! k-means, with every step kept. It is ours because smartcore's hides its centroids.

use std::rc::Rc;

use ndarray::{Array2, ArrayView2, CowArray, Ix2};

use super::distances::squared;
use super::matrices::rows;
use super::{ANOMALY_PANELS, Fitted, Model, SEED, STEP, Task, Training};
use crate::base::stats::argmax;
use crate::base::{Pace, Random, Result};
use crate::settings::{Panel, Range, Setting, Settings};

crate::choices! {
    Start {
        Spread = "k-means++", "Spread out";
        Random = "random", "At random";
    }
}

pub const N_CLUSTERS: Setting =
    Setting::number("n_clusters", "Clusters", Range::whole(1, 50).slider(1.0, 12.0))
        .help("How many groups to divide the rows into.")
        .default("4")
        .replaces("distance_threshold");
pub const INIT: Setting = Setting::one_of::<Start>("init", "Start")
    .help("Where the centres begin: at rows far from each other (k-means++), or at any rows.");
pub const CENTRE: Setting = Setting::text("centre.#", "Centre")
    .help("Where a centre starts, as NAME=VALUE,NAME=VALUE. Dragging a centre sets it.");

pub const MODEL: Model = Model {
    key: "kmeans",
    label: "k-means",
    help: "Gives each row to its nearest centre, moves each centre to the middle of its rows, and repeats. It uses no labels.",
    tasks: &[
        (
            Task::Clustering,
            &[Panel::Clusters, Panel::Elbow, Panel::Descriptions, Panel::Silhouettes],
        ),
        (Task::Anomaly, ANOMALY_PANELS),
    ],
    needs_scaling: true,
    settings: &[&N_CLUSTERS, &INIT, &SEED, &CENTRE],
    readout: &[&STEP],
    ..Model::USUAL
};

const MAX_STEPS: usize = 300;
/// It has settled when the centres move less than this share of the mean variance, as in scikit-learn.
const TOLERANCE: f64 = 1e-4;

#[derive(Clone)]
pub struct KMeans {
    /// The start, and the state after each move of the centres.
    pub steps: Rc<Vec<Step>>,
    /// The step on show.
    pub shown: usize,
    wanted: usize,
}

pub struct Step {
    pub centres: Array2<f64>,
    /// The sum of squared distances from rows to their centres.
    pub inertia: f64,
    clusters: Vec<u8>,
}

pub async fn fit(training: &Training, settings: &Settings) -> Result<KMeans> {
    let x = training.x.as_standard_layout();
    let wanted = settings.whole(&N_CLUSTERS);
    let mut random = Random::new(settings.number(&SEED) as u64);
    let mut centres = start(&x, wanted, settings.choice(&INIT), &mut random).await;
    // A drag sets two features of the centres. The others stay where they had settled.
    if !training.starts.is_empty() && training.starts.len() < centres.len() {
        centres = descend(x.view(), centres).await.step().centres.clone();
    }
    for &(centre, feature, value) in &training.starts {
        centres.get_mut((centre, feature)).into_iter().for_each(|own| *own = value);
    }
    Ok(KMeans { wanted, ..descend(x.view(), centres).await })
}

/// Distinct rows to start from: fewer than `wanted` only if there are no more.
async fn start(
    x: &CowArray<'_, f64, Ix2>,
    wanted: usize,
    start: Start,
    random: &mut Random,
) -> Array2<f64> {
    let row = |index: usize| rows(x).nth(index).unwrap_or_default();
    let mut chosen = vec![random.below(x.nrows())];
    let mut nearest: Vec<f64> = rows(x).map(|other| squared(other, row(chosen[0]))).collect();
    let trials = if start == Start::Spread { 2 + libm::log(wanted as f64) as usize } else { 1 };
    let chance = |distance: f64| {
        if start == Start::Spread { distance } else { f64::from(u8::from(distance > 0.0)) }
    };
    let mut pace = Pace::default();
    while chosen.len() < wanted && nearest.iter().any(|&distance| distance > 0.0) {
        let total: f64 = nearest.iter().map(|&distance| chance(distance)).sum();
        let mut best: Option<(f64, usize, Vec<f64>)> = None;
        for _ in 0..trials {
            let mut left = random.fraction() * total;
            let drawn = nearest.iter().position(|&distance| {
                left -= chance(distance);
                left < 0.0
            });
            let drawn = drawn.unwrap_or_else(|| argmax(&nearest));
            let after: Vec<f64> = rows(x)
                .zip(&nearest)
                .map(|(other, &old)| squared(other, row(drawn)).min(old))
                .collect();
            let inertia: f64 = after.iter().sum();
            if best.as_ref().is_none_or(|best| inertia < best.0) {
                best = Some((inertia, drawn, after));
            }
            pace.spend(x.len()).await;
        }
        let Some((_, drawn, after)) = best else { break };
        chosen.push(drawn);
        nearest = after;
    }
    Array2::from_shape_fn((chosen.len(), x.ncols()), |(centre, feature)| {
        x[(chosen[centre], feature)]
    })
}

/// The nearest centre and its squared distance; of equals, the first.
#[inline]
fn nearest_centre(row: &[f64], centres: &CowArray<f64, Ix2>) -> (usize, f64) {
    let distances = rows(centres).map(|centre| squared(row, centre)).enumerate();
    distances.fold((0, f64::INFINITY), |best, next| if next.1 < best.1 { next } else { best })
}

/// Lloyd's algorithm from the given centres. One that loses all its rows stays where it is.
pub async fn descend(x: ArrayView2<'_, f64>, mut centres: Array2<f64>) -> KMeans {
    let x = x.as_standard_layout();
    let variances = x.columns().into_iter().map(|column| {
        column.iter().copied().collect::<crate::base::stats::Moments>().std().powi(2)
    });
    let tolerance = TOLERANCE * variances.sum::<f64>() / x.ncols() as f64;
    let (mut steps, mut pace, mut is_last) = (Vec::new(), Pace::default(), false);
    loop {
        let mut sums = vec![0.0; centres.len()];
        let mut counts = vec![0.0; centres.nrows()];
        let (mut clusters, mut inertia) = (Vec::with_capacity(x.nrows()), 0.0);
        let current = centres.as_standard_layout();
        for row in rows(&x) {
            let (cluster, distance) = nearest_centre(row, &current);
            sums[cluster * row.len()..].iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
            counts[cluster] += 1.0;
            inertia += distance;
            clusters.push(cluster as u8);
            pace.spend(current.len() / 2).await;
        }
        let moved =
            Array2::from_shape_fn(centres.dim(), |(centre, feature)| match counts[centre] {
                0.0 => centres[(centre, feature)],
                count => sums[centre * x.ncols() + feature] / count,
            });
        let shift: f64 =
            moved.iter().zip(&centres).map(|(new, old)| (new - old) * (new - old)).sum();
        steps.push(Step { centres: std::mem::replace(&mut centres, moved), inertia, clusters });
        if is_last || shift == 0.0 {
            break;
        }
        is_last = shift <= tolerance || steps.len() == MAX_STEPS;
    }
    KMeans { shown: steps.len() - 1, wanted: centres.nrows(), steps: Rc::new(steps) }
}

impl KMeans {
    pub fn step(&self) -> &Step {
        &self.steps[self.shown]
    }
}

impl Fitted for KMeans {
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let centres = self.step().centres.as_standard_layout();
        let mut outputs = Array2::zeros((x.nrows(), centres.nrows()));
        for (index, row) in rows(&x.as_standard_layout()).enumerate() {
            outputs[(index, nearest_centre(row, &centres).0)] = 1.0;
        }
        outputs
    }

    fn expected(&self, x: ArrayView2<f64>) -> Array2<f64> {
        self.predict(x).dot(&self.step().centres)
    }

    fn last_step(&self) -> Option<usize> {
        Some(self.steps.len() - 1)
    }

    fn cost(&self) -> usize {
        self.step().centres.len()
    }

    fn read_out(&self, settings: &Settings) -> Option<Box<dyn Fitted>> {
        Some(Box::new(Self {
            shown: settings.whole(&STEP).min(self.steps.len() - 1),
            ..self.clone()
        }))
    }

    fn clusters(&self) -> Option<Vec<u32>> {
        Some(self.step().clusters.iter().map(|&cluster| cluster.into()).collect())
    }

    fn warning(&self) -> Option<String> {
        let found = self.step().centres.nrows();
        (found < self.wanted).then(|| {
            format!("Only {found} rows differ from each other, so there are {found} clusters.")
        })
    }

    fn memory(&self) -> usize {
        self.steps.len() * (self.step().clusters.len() + self.step().centres.len() * 8)
    }
}
