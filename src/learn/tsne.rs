//! Exact t-SNE, with scikit-learn's schedule. It moves only as far as anyone has asked.

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;

use ndarray::{Array2, ArrayView2};
use wide::f32x8;

use super::distances::squared;
use super::matrices::{MAX_DECOMPOSED, row_major, rows};
use super::{Fitted, Model, SEED, STEP, Task, Training, pca};
use crate::base::stats::Moments;
use crate::base::{Pace, Random, Result};
use crate::settings::{Panel, Range, Setting, Settings};

pub const PERPLEXITY: Setting = Setting::number("perplexity", "Perplexity", Range::real(2.0, 500.0).log_slider(2.0, 200.0))
    .help("About how many neighbours each row tries to stay near. Small values break clusters up; large ones blur them.")
    .default("30");

pub const MODEL: Model = Model {
    key: "tsne",
    label: "t-SNE",
    help: "Moves points around a page until each has the same neighbours as its row. The sizes of clusters and the gaps between them mean little.",
    tasks: &[(Task::Embedding, &[Panel::Projection])],
    needs_scaling: true,
    max_rows: 1500,
    settings: &[&PERPLEXITY, &SEED],
    readout: &[&STEP],
    tolerance: crate::learn::BY_DESCENT,
    ..Model::USUAL
};

const STEPS: usize = 75;
const MOVES_PER_STEP: usize = 10;
const EXAGGERATED_STEPS: usize = 25;
const EXAGGERATION: f32 = 12.0;

#[derive(Clone)]
pub struct Tsne {
    /// How much each two rows want to be near, as a square matrix that sums to 1.
    affinities: Rc<Vec<f32>>,
    history: Rc<RefCell<Vec<State>>>,
    shown: usize,
}

/// One list for each of the two dimensions.
#[derive(Clone)]
struct State {
    places: [Vec<f32>; 2],
    speeds: [Vec<f32>; 2],
    gains: [Vec<f32>; 2],
}

pub async fn fit(training: &Training, settings: &Settings) -> Result<Tsne> {
    let (x, count) = (row_major(training.x.view()), training.x.nrows());
    let entropy = libm::log(settings.number(&PERPLEXITY).min((count - 1) as f64));
    let (mut affinities, mut pace) = (vec![0f32; count * count], Pace::default());
    for (own, row) in rows(&x).enumerate() {
        let distances = rows(&x)
            .enumerate()
            .filter(|(other, _)| *other != own)
            .map(|(other, values)| (squared(row, values).min(1e300), other));
        for (other, chance) in neighbourhood(distances.collect(), entropy) {
            affinities[own * count + other] += (chance / (2 * count) as f64) as f32;
            affinities[other * count + own] += (chance / (2 * count) as f64) as f32;
        }
        pace.spend(x.len() + 50_000).await;
    }
    // It starts from the first two principal components, shrunk; a little noise parts copies.
    let start = match x.ncols() <= MAX_DECOMPOSED {
        true => pca::fit(training, &Settings::default()).await?.predict(x.view()),
        false => Array2::zeros((count, 0)),
    };
    let spread = start
        .columns()
        .into_iter()
        .next()
        .map_or(1.0, |first| first.iter().copied().collect::<Moments>().std().max(1e-300));
    let mut random = Random::new(settings.number(&SEED) as u64);
    let places = [0, 1].map(|axis| {
        (0..count)
            .map(|row| {
                (1e-4 * start.get((row, axis)).unwrap_or(&0.0) / spread + 1e-6 * random.normal())
                    as f32
            })
            .collect()
    });
    let state = State {
        places,
        speeds: [vec![0.0; count], vec![0.0; count]],
        gains: [vec![1.0; count], vec![1.0; count]],
    };
    Ok(Tsne {
        affinities: Rc::new(affinities),
        history: Rc::new(RefCell::new(vec![state])),
        shown: 0,
    })
}

/// The chance of picking each of the nearest rows, under a bell just wide enough for `entropy`.
fn neighbourhood(mut distances: Vec<(f64, usize)>, entropy: f64) -> Vec<(usize, f64)> {
    distances.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    distances.truncate(3 * libm::exp(entropy) as usize + 4);
    let (nearest, farthest) = (distances[0].0, distances[distances.len() - 1].0);
    let weight = |distance: f64, power: f64| {
        libm::exp(-(distance - nearest) / (farthest - nearest).max(1e-300) * libm::exp2(power))
    };
    let chances = |power: f64| {
        let total: f64 = distances.iter().map(|&(distance, _)| weight(distance, power)).sum();
        distances.iter().map(move |&(distance, other)| (other, weight(distance, power) / total))
    };
    let (mut low, mut high) = (-10.0, 40.0);
    for _ in 0..22 {
        let power = f64::midpoint(low, high);
        let found: f64 = chances(power)
            .filter(|(_, chance)| *chance > 0.0)
            .map(|(_, chance)| -chance * libm::log(chance))
            .sum();
        (low, high) = if found > entropy { (power, high) } else { (low, power) };
    }
    chances(f64::midpoint(low, high)).collect()
}

impl State {
    /// For one point: the pull and the push along each axis, and the sum of its likenesses.
    #[inline(never)]
    fn forces(&self, own: usize, affinities: &[f32]) -> [f32; 5] {
        let [xs, ys] = &self.places;
        let ((x_blocks, x_rest), (y_blocks, y_rest), (blocks, rest)) =
            (xs.as_chunks(), ys.as_chunks(), affinities.as_chunks());
        let (mut sums, (own_x, own_y)) = ([f32x8::ZERO; 5], (xs[own], ys[own]));
        let mut add = |[x, y, affinity, presence]: [f32x8; 4]| {
            let (across, up) = (own_x - x, own_y - y);
            let likeness = presence / (1.0 + across * across + up * up);
            let (pull, push) = (affinity * likeness, likeness * likeness);
            sums = [
                sums[0] + pull * across,
                sums[1] + pull * up,
                sums[2] + push * across,
                sums[3] + push * up,
                sums[4] + likeness,
            ];
        };
        let padded =
            |rest: &[f32]| std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(0.0));
        let whole = x_blocks
            .iter()
            .zip(y_blocks)
            .zip(blocks)
            .map(|((&x, &y), &affinity)| [x, y, affinity, [1.0; 8]]);
        let last = [x_rest, y_rest, rest, &[1.0; 8][..rest.len()]].map(padded);
        whole.chain([last]).for_each(|[x, y, affinity, presence]| {
            add([
                f32x8::from_array(x),
                f32x8::from_array(y),
                f32x8::from_array(affinity),
                f32x8::from_array(presence),
            ])
        });
        sums.map(|lanes| lanes.as_array().iter().sum())
    }

    async fn move_once(&mut self, affinities: &[f32], is_early: bool) {
        let count = self.places[0].len();
        let (mut forces, mut pace) = (Vec::with_capacity(count), Pace::default());
        for (own, affinities) in affinities.chunks(count).enumerate() {
            forces.push(self.forces(own, affinities));
            pace.spend(count).await;
        }
        // Each point's likeness to itself is 1.
        let total = forces.iter().map(|force| force[4] - 1.0).sum::<f32>().max(1e-12);
        let (exaggeration, momentum) = if is_early { (EXAGGERATION, 0.5) } else { (1.0, 0.8) };
        let rate = (count as f32 / EXAGGERATION / 4.0).max(50.0);
        for (axis, (own, force)) in [0, 1]
            .into_iter()
            .flat_map(|axis| forces.iter().enumerate().map(move |force| (axis, force)))
        {
            let slope = 4.0 * (exaggeration * force[axis] - force[2 + axis] / total);
            let (speed, gain) = (&mut self.speeds[axis][own], &mut self.gains[axis][own]);
            *gain = if slope * *speed < 0.0 { *gain + 0.2 } else { (*gain * 0.8).max(0.01) };
            *speed = momentum * *speed - rate * *gain * slope;
            self.places[axis][own] += *speed;
        }
    }
}

impl Tsne {
    /// Where each fitted row lies.
    pub fn places(&self) -> Array2<f64> {
        let state = &self.history.borrow()[self.shown];
        Array2::from_shape_fn((state.places[0].len(), 2), |(row, axis)| {
            state.places[axis][row].into()
        })
    }
}

impl Fitted for Tsne {
    /// It says nothing of rows that it was not fitted on.
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        Array2::from_elem((x.nrows(), 2), f64::NAN)
    }

    fn cost(&self) -> usize {
        1
    }

    fn advance<'a>(&'a self, settings: &'a Settings) -> Pin<Box<dyn Future<Output = ()> + 'a>> {
        Box::pin(async {
            let steps_done = || self.history.borrow().len() - 1;
            while steps_done() < settings.whole(&STEP).min(STEPS) {
                let mut state = self.history.borrow()[steps_done()].clone();
                for _ in 0..MOVES_PER_STEP {
                    state.move_once(&self.affinities, steps_done() < EXAGGERATED_STEPS).await;
                }
                self.history.borrow_mut().push(state);
            }
        })
    }

    fn last_step(&self) -> Option<usize> {
        Some(STEPS)
    }

    fn read_out(&self, settings: &Settings) -> Option<Box<dyn Fitted>> {
        Some(Box::new(Self {
            shown: settings.whole(&STEP).min(self.history.borrow().len() - 1),
            ..self.clone()
        }))
    }

    fn memory(&self) -> usize {
        self.affinities.len() * 4
    }
}
