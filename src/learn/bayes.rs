//! Naive Bayes: each feature gives its evidence on its own.

use std::f64::consts::TAU;

use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1};

use super::matrices::to_probabilities;
use super::{Fitted, Model, Task, Training};
use crate::base::stats::Moments;
use crate::base::{Pace, Result};
use crate::settings::{Panel, Range, Setting, Settings};

pub const VAR_SMOOTHING: Setting = Setting::number("var_smoothing", "Smoothing", Range::real(1e-15, 100.0).log_slider(1e-9, 1.0))
    .help("Widens every bell by this share of the largest variance, so that a feature that never varies in a class cannot veto it.")
    .default("0.000000001");
pub const BANDWIDTH: Setting =
    Setting::number("bandwidth", "Bandwidth", Range::real(0.001, 100.0).log_slider(0.02, 5.0))
        .help("How wide the small bell on each training row is, as a multiple of Scott's rule.")
        .default("1");
pub const SMOOTHING: Setting =
    Setting::number("smoothing", "Smoothing", Range::real(1e-9, 1e12).log_slider(0.001, 100.0))
        .help("Added to every count, so that a word never seen in a class does not rule it out.")
        .default("1");

pub const GAUSSIAN: Model = Model {
    key: "gaussian_nb",
    label: "Naive Bayes, Gaussian",
    help: "Fits a bell curve to each feature in each class, and multiplies their evidence as if the features had nothing to do with each other.",
    tasks: &[(Task::Classification, &[Panel::Boundary, Panel::Densities, Panel::Evidence])],
    needs_scaling: true,
    settings: &[&VAR_SMOOTHING],
    ..Model::USUAL
};

pub const KERNEL: Model = Model {
    key: "kernel_nb",
    label: "Naive Bayes, kernel",
    help: "Naive Bayes with a small bell on every training row in place of one for the class, so that a density can have several peaks.",
    settings: &[&BANDWIDTH],
    ..GAUSSIAN
};

pub const MULTINOMIAL: Model = Model {
    key: "multinomial_nb",
    label: "Naive Bayes, for counts",
    help: "Learns how often each word occurs in each class, and multiplies the evidence of a message's words.",
    tasks: &[(Task::Classification, &[Panel::Evidence, Panel::Try, Panel::Boundary])],
    needs_scaling: false,
    settings: &[&SMOOTHING],
    ..GAUSSIAN
};

/// More distinct values than this are merged with their neighbours.
const MOST_KERNELS: usize = 200;

pub struct Bayes {
    /// The share of the training weight in each class.
    pub priors: Vec<f64>,
    /// `likelihoods[class][feature]`; empty for a class without rows.
    likelihoods: Vec<Vec<Likelihood>>,
    /// Whether it was given counts below zero.
    met_negatives: bool,
}

enum Likelihood {
    /// Ascending centres, each with its share, under bells of one variance. A Gaussian is one bell.
    Bells { centres: Vec<(f64, f64)>, variance: f64, log_height: f64 },
    /// The log of the chance that a word is this one.
    Word(f64),
}

impl Likelihood {
    fn bells(centres: Vec<(f64, f64)>, variance: f64) -> Self {
        let variance = variance.max(f64::MIN_POSITIVE);
        Self::Bells { centres, variance, log_height: -0.5 * libm::log(TAU * variance) }
    }

    #[inline]
    fn log_at(&self, value: f64) -> f64 {
        let (centres, variance, log_height) = match self {
            Self::Word(log_chance) => return value.max(0.0) * log_chance,
            Self::Bells { centres, variance, log_height } => (centres, variance, log_height),
        };
        let exponent =
            |&(centre, _): &(f64, f64)| -(value - centre) * (value - centre) / (2.0 * variance);
        if let [only] = &centres[..] {
            return log_height + exponent(only);
        }
        // Relative to the nearest bell nothing underflows, and far ones can be skipped.
        let (below, above) =
            centres.split_at(centres.partition_point(|&(centre, _)| centre < value));
        let nearest =
            below.last().into_iter().chain(above.first()).map(exponent).fold(f64::MIN, f64::max);
        let matters = |bell: &&(f64, f64)| exponent(bell) - nearest > -25.0;
        let near = below.iter().rev().take_while(matters).chain(above.iter().take_while(matters));
        log_height
            + nearest
            + libm::log(near.map(|bell| bell.1 * libm::exp(exponent(bell) - nearest)).sum())
    }
}

/// `describe` is given a class's values of all features, one feature at a time.
async fn fit(
    training: &Training,
    mut describe: impl FnMut(usize, &mut [f64]) -> Likelihood,
) -> Result<Bayes> {
    let (labels, count) = training.classes()?;
    let total: f64 = (0..labels.len()).map(|row| training.weight(row)).sum();
    let (mut bayes, mut pace) = (
        Bayes { priors: Vec::new(), likelihoods: Vec::new(), met_negatives: false },
        Pace::default(),
    );
    for class in 0..count as u32 {
        let rows: Vec<usize> = (0..labels.len()).filter(|&row| labels[row] == class).collect();
        let (mut likelihoods, mut values) = (Vec::new(), vec![0.0; rows.len()]);
        for (feature, column) in
            training.x.columns().into_iter().enumerate().filter(|_| !rows.is_empty())
        {
            gather(column, &rows, &mut values);
            likelihoods.push(describe(feature, &mut values));
            pace.spend(rows.len() * 10).await;
        }
        bayes.priors.push(rows.iter().map(|&row| training.weight(row)).sum::<f64>() / total);
        bayes.likelihoods.push(likelihoods);
    }
    Ok(bayes)
}

#[inline(never)]
fn gather(column: ArrayView1<f64>, rows: &[usize], values: &mut [f64]) {
    values.iter_mut().zip(rows).for_each(|(value, &row)| *value = column[row]);
}

/// The mean and the variance. It leaves `values` centred.
#[inline(never)]
fn centre(values: &mut [f64]) -> (f64, f64) {
    let (first, count, mut values) = (values[0], values.len() as f64, ArrayViewMut1::from(values));
    // Values that are all alike then have a variance of exactly zero.
    values -= first;
    let mean = values.sum() / count;
    values -= mean;
    (first + mean, values.dot(&values) / count)
}

fn spreads(training: &Training) -> Vec<f64> {
    training.x.columns().into_iter().map(|column| centre(&mut column.to_vec()).1.sqrt()).collect()
}

pub async fn fit_gaussian(training: &Training, settings: &Settings) -> Result<Bayes> {
    let added =
        settings.number(&VAR_SMOOTHING) * spreads(training).into_iter().fold(0.0, f64::max).powi(2);
    fit(training, |_, values| {
        let (mean, variance) = centre(values);
        Likelihood::bells(vec![(mean, 1.0)], variance + added)
    })
    .await
}

/// Scott's rule on the class's spread, or on a tenth of the feature's if that is more.
pub async fn fit_kernel(training: &Training, settings: &Settings) -> Result<Bayes> {
    let (spreads, factor) = (spreads(training), settings.number(&BANDWIDTH));
    fit(training, |feature, values| {
        let rows = values.len() as f64;
        let width = factor
            * values.iter().copied().collect::<Moments>().std().max(spreads[feature] / 10.0)
            * libm::pow(rows, -0.2);
        values.sort_unstable_by(f64::total_cmp);
        let is_crowded = values.chunk_by(|a, b| a == b).count() > MOST_KERNELS;
        let cell = |value: f64| if is_crowded { (value / width * 4.0).floor() } else { value };
        let centres = values
            .chunk_by(|&a, &b| cell(a) == cell(b))
            .map(|near| (near.iter().sum::<f64>() / near.len() as f64, near.len() as f64 / rows));
        Likelihood::bells(centres.collect(), width * width)
    })
    .await
}

pub async fn fit_multinomial(training: &Training, settings: &Settings) -> Result<Bayes> {
    let smoothing = settings.number(&SMOOTHING);
    let mut bayes = fit(training, |_, values| {
        values.iter_mut().for_each(|count| *count = if *count > 0.0 { *count } else { 0.0 });
        Likelihood::Word(ArrayView1::from(&*values).sum() + smoothing)
    })
    .await?;
    bayes.met_negatives = training.x.fold(false, |any, &value| any | (value < 0.0));
    for words in &mut bayes.likelihoods {
        let total: f64 = words.iter().map(|count| count.log_at(1.0)).sum();
        words
            .iter_mut()
            .for_each(|word| *word = Likelihood::Word(libm::log(word.log_at(1.0) / total)));
    }
    Ok(bayes)
}

impl Bayes {
    /// The log of a class's density at a feature's value, or of its chance of so many of a word.
    pub fn log_likelihood(&self, class: usize, feature: usize, value: f64) -> f64 {
        self.likelihoods[class]
            .get(feature)
            .map_or(f64::NEG_INFINITY, |likelihood| likelihood.log_at(value))
    }

    pub fn is_of_counts(&self) -> bool {
        matches!(self.likelihoods.iter().flatten().next(), Some(Likelihood::Word(_)))
    }
}

impl Fitted for Bayes {
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let mut scores = Array2::from_shape_fn((x.nrows(), self.priors.len()), |(_, class)| {
            libm::log(self.priors[class])
        });
        for (mut scores, likelihoods) in scores.columns_mut().into_iter().zip(&self.likelihoods) {
            for (likelihood, values) in likelihoods.iter().zip(x.columns()) {
                scores.zip_mut_with(&values, |score, &value| *score += likelihood.log_at(value));
            }
        }
        scores.outer_iter_mut().for_each(|row| _ = to_probabilities(row));
        scores
    }

    fn cost(&self) -> usize {
        let cost = |likelihood: &Likelihood| {
            if let Likelihood::Bells { centres, .. } = likelihood { 4 * centres.len() } else { 1 }
        };
        self.likelihoods.iter().flatten().map(cost).sum::<usize>() + 20 * self.priors.len()
    }

    fn warning(&self) -> Option<String> {
        self.met_negatives.then(|| "This model takes counts, so negative values are read as 0. Count the words of a text, or choose another naive Bayes.".into())
    }

    fn memory(&self) -> usize {
        self.cost() * 16
    }
}
