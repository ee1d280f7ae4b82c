//! k-means, with every step kept. It is ours because smartcore's hides its centroids.

use std::rc::Rc;

use ndarray::{Array2, ArrayView2, Axis, CowArray, Ix2};

use super::distances::squared;
use super::matrices::{column_means, row_major, rows};
use super::points::{LANES, Lanes, Points, squared_distances};
use super::{ANOMALY_PANELS, Fitted, Model, SEED, STEP, Task, Training};
use crate::base::stats::argmax;
use crate::base::words::count;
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

pub(super) const TASKS: &[(Task, &[Panel])] = &[
    (Task::Clustering, &[Panel::Clusters, Panel::Elbow, Panel::Descriptions, Panel::Silhouettes]),
    (Task::Anomaly, ANOMALY_PANELS),
];

pub const MODEL: Model = Model {
    key: "kmeans",
    label: "k-means",
    help: "Gives each row to its nearest centre, moves each centre to the middle of its rows, and repeats. It uses no labels.",
    tasks: TASKS,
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
    let x = row_major(training.x.view());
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
    let (mut after, mut pace) = (Vec::new(), Pace::default());
    while chosen.len() < wanted && nearest.iter().any(|&distance| distance > 0.0) {
        let total: f64 = nearest.iter().map(|&distance| chance(distance)).sum();
        let draw = |_| {
            let mut left = random.fraction() * total;
            let drawn = nearest.iter().position(|&distance| {
                left -= chance(distance);
                left < 0.0
            });
            drawn.unwrap_or_else(|| argmax(&nearest))
        };
        let drawn = Vec::from_iter((0..trials).map(draw));
        let gains = try_centres(
            x,
            &Vec::from_iter(drawn.iter().map(|&index| row(index))),
            &nearest,
            &mut after,
        );
        let best = argmax(&gains);
        chosen.push(drawn[best]);
        nearest
            .iter_mut()
            .zip(after.chunks_exact(trials))
            .for_each(|(own, after)| *own = after[best]);
        pace.spend(x.len().saturating_mul(trials)).await;
    }
    Array2::from_shape_fn((chosen.len(), x.ncols()), |(centre, feature)| {
        x[(chosen[centre], feature)]
    })
}

/// For each candidate, the negated inertia with it added. `after` gets each row's distances with each.
#[inline(never)]
fn try_centres(
    x: &CowArray<f64, Ix2>,
    candidates: &[&[f64]],
    nearest: &[f64],
    after: &mut Vec<f64>,
) -> Vec<f64> {
    let mut gains = vec![0.0; candidates.len()];
    after.resize(nearest.len() * candidates.len(), 0.0);
    for ((row, &old), after) in rows(x).zip(nearest).zip(after.chunks_exact_mut(candidates.len())) {
        for ((candidate, after), gain) in candidates.iter().zip(after).zip(&mut gains) {
            let new = squared(row, candidate);
            *after = if new < old { new } else { old };
            *gain -= *after;
        }
    }
    gains
}

/// The nearest centre (of equals, the first), its squared distance, and that of the next.
#[inline]
fn nearest_centre(row: &[f64], centres: &Points) -> (usize, f64, f64) {
    let (places, far) =
        (Lanes::from_array(std::array::from_fn(|lane| lane as f64)), Lanes::splat(f64::INFINITY));
    let (mut best, mut least, mut next) = (0, f64::INFINITY, f64::INFINITY);
    for (block, first) in centres.blocks().zip((0..).step_by(LANES)) {
        let is_real = places.simd_lt(Lanes::splat((centres.len() - first) as f64));
        let distances = is_real.select(squared_distances(block, row), far);
        let own = distances.fast_reduce_min();
        let lane = distances.simd_eq(Lanes::splat(own)).to_bitmask().trailing_zeros();
        let others =
            places.simd_eq(Lanes::splat(lane.into())).select(far, distances).fast_reduce_min();
        (best, least, next) = match own < least {
            true => (first + lane as usize, own, if least < others { least } else { others }),
            false => (best, least, next.min(own)),
        };
    }
    (best, least, next)
}

/// One round of giving rows to centres.
struct Round<'a> {
    centres: CowArray<'a, f64, Ix2>,
    in_lanes: Points,
    /// The farthest that a centre has just moved.
    drift: f64,
    sums: Vec<f64>,
    counts: Vec<f64>,
    inertia: f64,
}

impl Round<'_> {
    /// Each row's `clearance` is a distance that no other centre than its own is within. Most rows
    /// therefore need no search (Hamerly, 2010).
    #[inline(never)]
    fn assign(&mut self, cells: &[f64], clusters: &mut [u8], clearances: &mut [f64]) {
        let (width, centres) = (self.centres.ncols(), self.centres.as_slice().unwrap_or_default());
        for ((row, cluster), clearance) in cells.chunks_exact(width).zip(clusters).zip(clearances) {
            let (mut own, next);
            (own, *clearance) = (usize::from(*cluster), *clearance - self.drift);
            let mut distance = squared(row, &centres[own * width..][..width]);
            if distance >= *clearance * clearance.abs() {
                (own, distance, next) = nearest_centre(row, &self.in_lanes);
                (*cluster, *clearance) = (own as u8, next.sqrt() * (1.0 - 1e-9));
            }
            self.sums[own * width..].iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
            self.counts[own] += 1.0;
            self.inertia += distance;
        }
    }
}

#[inline(never)]
fn mean_variance(x: &CowArray<f64, Ix2>) -> f64 {
    let means = column_means(x.view());
    rows(x).map(|row| squared(row, means.as_slice().unwrap_or_default())).sum::<f64>()
        / x.len() as f64
}

/// Lloyd's algorithm from the given centres. One that loses all its rows stays where it is.
pub async fn descend(x: ArrayView2<'_, f64>, mut centres: Array2<f64>) -> KMeans {
    const ROWS_AT_ONCE: usize = 4096;
    let x = row_major(x);
    let (tolerance, cells) = (TOLERANCE * mean_variance(&x), x.as_slice().unwrap_or_default());
    let (mut clusters, mut clearances, mut drift) = (vec![0; x.nrows()], vec![0.0; x.nrows()], 0.0);
    let (mut steps, mut pace, mut is_last) = (Vec::new(), Pace::default(), false);
    loop {
        let (sums, counts) = (vec![0.0; centres.len()], vec![0.0; centres.nrows()]);
        let mut round = Round {
            centres: row_major(centres.view()),
            in_lanes: Points::new(centres.view()),
            drift,
            sums,
            counts,
            inertia: 0.0,
        };
        let known = clusters.chunks_mut(ROWS_AT_ONCE).zip(clearances.chunks_mut(ROWS_AT_ONCE));
        for (cells, (clusters, clearances)) in cells.chunks(ROWS_AT_ONCE * x.ncols()).zip(known) {
            round.assign(cells, clusters, clearances);
            pace.spend(cells.len() * 2).await;
        }
        let Round { sums, counts, inertia, .. } = round;
        let moved =
            Array2::from_shape_fn(centres.dim(), |(centre, feature)| match counts[centre] {
                0.0 => centres[(centre, feature)],
                count => sums[centre * x.ncols() + feature] / count,
            });
        let shifts = (&moved - &centres).mapv(|shift| shift * shift).sum_axis(Axis(1));
        drift = shifts.fold(0.0f64, |most, &own| most.max(own)).sqrt();
        steps.push(Step {
            centres: std::mem::replace(&mut centres, moved),
            inertia,
            clusters: clusters.clone(),
        });
        if is_last || drift == 0.0 {
            break;
        }
        is_last = shifts.sum() <= tolerance || steps.len() == MAX_STEPS;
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
        let centres = Points::new(self.step().centres.view());
        let mut outputs = Array2::zeros((x.nrows(), centres.len()));
        for (index, row) in rows(&row_major(x)).enumerate() {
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
            format!(
                "The rows take only {}, which make as many clusters.",
                count(found, "distinct value")
            )
        })
    }

    fn memory(&self) -> usize {
        self.steps.len() * (self.step().clusters.len() + self.step().centres.len() * 8)
    }
}
