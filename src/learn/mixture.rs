//! Gaussian mixtures with full covariances, by expectation and maximisation, with every step kept.

use std::f64::consts::TAU;
use std::rc::Rc;

use ndarray::{Array1, Array2, ArrayView2};

use super::kmeans::{self, INIT, N_CLUSTERS};
use super::matrices::{products, row_major, rows, to_probabilities};
use super::points::{Lanes, Points, weighted_sums};
use super::{Fitted, Model, SEED, STEP, Training};
use crate::base::stats::argmax;
use crate::base::{Result, pause};
use crate::refuse;
use crate::settings::{Range, Setting, Settings};

pub const REG_COVAR: Setting =
    Setting::number("reg_covar", "Least variance", Range::real(1e-12, 100.0).log_slider(1e-6, 1.0))
        .help("Added to every variance, so that no bell collapses onto rows that are all alike.")
        .default("0.000001")
        .folded();

pub const MODEL: Model = Model {
    key: "gmm",
    label: "Gaussian mixture",
    help: "Describes the rows as a few overlapping bells of any shape. Each row belongs to each cluster with some probability.",
    tasks: kmeans::TASKS,
    needs_scaling: true,
    max_rows: 10_000,
    settings: &[&N_CLUSTERS, &INIT.folded(), &REG_COVAR, &SEED],
    readout: &[&STEP],
    tolerance: crate::learn::BY_DESCENT,
    ..Model::USUAL
};

const MAX_STEPS: usize = 100;
const TOLERANCE: f64 = 1e-3;
/// A row with a smaller part in a bell changes none of its digits.
const NEGLIGIBLE: f64 = 1e-25;
const MAX_FEATURES: usize = 200;

#[derive(Clone)]
pub struct Mixture {
    steps: Rc<Vec<Step>>,
    shown: usize,
}

pub struct Step {
    pub bells: Vec<Bell>,
    /// The mean over the training rows.
    pub log_likelihood: f64,
    clusters: Vec<u8>,
}

pub struct Bell {
    pub share: f64,
    pub mean: Array1<f64>,
    pub covariance: Array2<f64>,
    /// Turns a difference from the mean into independent standard scores.
    whitening: Array2<f64>,
}

pub async fn fit(training: &Training, settings: &Settings) -> Result<Mixture> {
    if training.x.ncols() > MAX_FEATURES {
        refuse!(
            "A mixture takes up to {MAX_FEATURES} features, and there are {}. Switch some off, or reduce them with PCA.",
            training.x.ncols()
        );
    }
    let undragged = Training { starts: Vec::new(), ..training.clone() };
    let memberships = kmeans::fit(&undragged, settings).await?.predict(training.x.view());
    refine(training.x.view(), memberships, settings.number(&REG_COVAR)).await
}

/// From each row's starting share in each cluster.
pub async fn refine(
    x: ArrayView2<'_, f64>,
    mut memberships: Array2<f64>,
    least_variance: f64,
) -> Result<Mixture> {
    let (mut steps, points, x) = (Vec::<Step>::new(), Points::new(x), row_major(x));
    // scikit-learn tests for a change one step behind, and so does this.
    let has_settled = |steps: &[Step]| matches!(steps, [.., a, b, _] if (a.log_likelihood - b.log_likelihood).abs() < TOLERANCE);
    while !has_settled(&steps) && steps.len() <= MAX_STEPS {
        let mut bells = Vec::new();
        for shares in memberships.columns() {
            let weight = shares.sum() + 10.0 * f64::EPSILON;
            let members =
                shares.iter().enumerate().filter(|(_, share)| **share > NEGLIGIBLE * weight);
            let members = Vec::from_iter(members.map(|(row, share)| (row, share.sqrt())));
            let mut mean = Array1::zeros(x.ncols());
            members.iter().for_each(|&(row, _)| mean.scaled_add(shares[row] / weight, &x.row(row)));
            let weighted = |member: usize, feature| {
                (x[(members[member].0, feature)] - mean[feature]) * members[member].1
            };
            let tile = |rows: std::ops::Range<usize>| {
                Points::from_fn((rows.len(), x.ncols()), |row, feature| {
                    weighted(rows.start + row, feature)
                })
            };
            let mut covariance = products((members.len(), x.ncols()), tile).await / weight;
            covariance.diag_mut().mapv_inplace(|variance| variance + least_variance);
            let Some(whitening) = whitening(&covariance) else {
                refuse!(
                    "A cluster has collapsed. Scale the features, choose fewer clusters, or raise the least variance."
                );
            };
            bells.push(Bell { share: weight / x.nrows() as f64, mean, covariance, whitening });
            pause().await;
        }
        let (next, log_likelihoods) = weigh(&bells, &points);
        let clusters = next
            .outer_iter()
            .map(|shares| argmax(shares.as_slice().unwrap_or_default()) as u8)
            .collect();
        steps.push(Step {
            bells,
            log_likelihood: log_likelihoods.sum() / x.nrows() as f64,
            clusters,
        });
        memberships = next;
        pause().await;
    }
    Ok(Mixture { shown: steps.len() - 1, steps: Rc::new(steps) })
}

/// The inverse of the Cholesky factor, unless the matrix is not positive definite.
fn whitening(covariance: &Array2<f64>) -> Option<Array2<f64>> {
    let size = covariance.nrows();
    let (mut factor, mut inverse) =
        (Array2::<f64>::zeros((size, size)), Array2::<f64>::zeros((size, size)));
    for row in 0..size {
        for column in 0..=row {
            let rest = covariance[(row, column)] - factor.row(row).dot(&factor.row(column));
            factor[(row, column)] = if column < row {
                rest / factor[(column, column)]
            } else {
                Some(rest.sqrt()).filter(|root| *root > 0.0 && root.is_finite())?
            };
        }
        for column in 0..=row {
            let rest =
                f64::from(u8::from(column == row)) - factor.row(row).dot(&inverse.row(column));
            inverse[(column, row)] = rest / factor[(row, row)];
        }
    }
    Some(row_major(inverse.t()).into_owned())
}

/// Each row's share in each bell, and its log-likelihood.
fn weigh(bells: &[Bell], points: &Points) -> (Array2<f64>, Array1<f64>) {
    // One more column, of nothing, keeps a lone bell from being taken for one of two classes.
    let mut scores = Array2::from_elem((points.len(), bells.len() + 1), f64::NEG_INFINITY);
    for (bell, mut scores) in bells.iter().zip(scores.columns_mut()) {
        let height = libm::log(bell.share)
            + bell.whitening.diag().iter().map(|&d| libm::log(d)).sum::<f64>()
            - bell.mean.len() as f64 / 2.0 * libm::log(TAU);
        scores
            .iter_mut()
            .zip(bell.squared_distances(points))
            .for_each(|(score, distance)| *score = height - distance.min(1e300) / 2.0);
    }
    let log_likelihoods = scores.outer_iter_mut().map(|own| to_probabilities(own).log()).collect();
    (row_major(scores.slice(ndarray::s![.., ..-1])).into_owned(), log_likelihoods)
}

impl Bell {
    /// From its mean, in its own deviations.
    fn squared_distances(&self, points: &Points) -> Vec<f64> {
        let (whitening, mut distances) = (self.whitening.view().into(), Vec::new());
        let mut centred = vec![Lanes::ZERO; self.mean.len()];
        points.measure(0, &mut distances, |block| {
            centred
                .iter_mut()
                .zip(block)
                .zip(self.mean.as_slice().unwrap_or_default())
                .for_each(|((own, &value), &mean)| *own = value - mean);
            let standard = rows(&whitening)
                .enumerate()
                .map(|(last, weights)| weighted_sums(&centred[..=last], weights));
            standard.fold(Lanes::ZERO, |sum, own| sum + own * own)
        });
        distances
    }
}

impl Mixture {
    pub fn step(&self) -> &Step {
        &self.steps[self.shown]
    }

    /// The Bayesian information criterion: lower is better.
    pub fn bic(&self) -> f64 {
        let Step { bells, log_likelihood, clusters } = self.step();
        let (features, rows) = (bells[0].mean.len(), clusters.len() as f64);
        let parameters = bells.len() * (1 + features + features * (features + 1) / 2) - 1;
        -2.0 * log_likelihood * rows + parameters as f64 * libm::log(rows)
    }
}

impl Fitted for Mixture {
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        weigh(&self.step().bells, &Points::new(x)).0
    }

    fn expected(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let bells = &self.step().bells;
        self.predict(x).dot(&Array2::from_shape_fn((bells.len(), x.ncols()), |(bell, feature)| {
            bells[bell].mean[feature]
        }))
    }

    /// The negative log-likelihood.
    fn strangeness(&self, x: ArrayView2<f64>) -> Array1<f64> {
        -weigh(&self.step().bells, &Points::new(x)).1
    }

    fn cost(&self) -> usize {
        self.step().bells.iter().map(|bell| bell.covariance.len() / 2 + 30).sum()
    }

    fn last_step(&self) -> Option<usize> {
        Some(self.steps.len() - 1)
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

    fn memory(&self) -> usize {
        self.steps.len() * (self.cost() * 32 + self.step().clusters.len())
    }
}
