//! Least squares, ridge and lasso.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use super::basis::{BUMPS, Basis, DEGREE};
use super::matrices::{column_means, scatter, symmetric_eigen};
use super::{Fitted, Model, Target, Task, Training};
use crate::base::{Pace, Result};
use crate::refuse;
use crate::settings::{Panel, Range, Setting, Settings};

crate::choices! {
    Penalty {
        Squares = "l2", "Ridge (L2)";
        Sizes = "l1", "Lasso (L1)";
    }
}

pub const ALPHA: Setting = Setting::number(
    "alpha",
    "Penalty",
    Range::real(1e-9, 1e12).log_slider(0.0001, 10_000.0).or_zero("none"),
)
.help("Pulls the weights towards zero, which steadies them when features overlap.");
pub const PENALTY: Setting = Setting::one_of::<Penalty>("penalty", "Kind of penalty").help(
    "Ridge shrinks all weights a little. Lasso sets some to exactly zero, which picks features.",
);

pub const MODEL: Model = Model {
    key: "linear",
    label: "Linear regression",
    help: "Predicts a number as a weighted sum of the features, with the weights that make the squared errors smallest.",
    tasks: &[(Task::Regression, &[Panel::Fit, Panel::Residuals, Panel::Coefficients, Panel::Path])],
    needs_scaling: true,
    settings: &[&DEGREE, &ALPHA, &PENALTY, &BUMPS],
    ..Model::USUAL
};

const MAX_SWEEPS: usize = 20_000;
/// What is left of a zero in a computed eigenvector.
const ROUNDING: f64 = 1e-8;

pub struct Linear {
    pub basis: Basis,
    pub weights: Array1<f64>,
    pub intercept: f64,
}

pub async fn fit(training: &Training, settings: &Settings) -> Result<Linear> {
    let Target::Numbers(targets) = &training.target else {
        refuse!("This model needs a number to predict.")
    };
    let basis = Basis::fit(training, settings).await?;
    let (x, targets) = (basis.expand(training.x.view()), ArrayView1::from(targets));
    let (means, target_mean) = (column_means(x.view()), targets.sum() / targets.len() as f64);
    let mut gram = scatter(x.view(), &means).await?;
    let centred = &targets - target_mean;
    let moments = Array1::from_iter(x.columns().into_iter().map(|column| column.dot(&centred)))
        - &means * centred.sum();
    let weights = match (settings.optional_number(&ALPHA), settings.choice(&PENALTY)) {
        // scikit-learn's lasso weighs its penalty against the mean error, and its ridge against the sum.
        (Some(alpha), Penalty::Sizes) => lasso(&gram, &moments, alpha * targets.len() as f64).await,
        (alpha, _) => {
            gram.diag_mut().mapv_inplace(|square| square + alpha.unwrap_or(0.0));
            solve(&gram, &moments)?
        }
    };
    if weights.iter().any(|weight| !weight.is_finite()) {
        refuse!("The numbers to predict are too large to square. Switch logs on.");
    }
    Ok(Linear { intercept: target_mean - means.dot(&weights), weights, basis })
}

/// Solves the normal equations. Features that only repeat others share their weight.
fn solve(gram: &Array2<f64>, moments: &Array1<f64>) -> Result<Array1<f64>> {
    // On a unit diagonal, bytes beside seconds lose no precision.
    let scales = gram.diag().mapv(|square| if square > 0.0 { 1.0 / square.sqrt() } else { 0.0 });
    let scaled = gram * &scales * scales.view().insert_axis(Axis(1));
    let (values, vectors) = symmetric_eigen(&scaled)?;
    let floor = values.iter().copied().fold(0.0, f64::max) * 1e-13;
    let inverses = values.mapv(|value| if value > floor { 1.0 / value } else { 0.0 });
    let mut weights = vectors.dot(&(vectors.t().dot(&(moments * &scales)) * &inverses)) * &scales;
    // Of all equally good weights take the smallest, as scikit-learn does. An unseen category tells them apart.
    let remove = |unit: &Array1<f64>, from: &mut Array1<f64>| *from -= &(unit * unit.dot(from));
    let mut idle: Vec<Array1<f64>> = Vec::new();
    for (vector, _) in vectors.columns().into_iter().zip(&inverses).filter(|own| *own.1 == 0.0) {
        let mut direction =
            vector.mapv(|own| if own.abs() < ROUNDING { 0.0 } else { own }) * &scales;
        let before = direction.dot(&direction).sqrt();
        idle.iter().for_each(|earlier| remove(earlier, &mut direction));
        let length = direction.dot(&direction).sqrt();
        if length > ROUNDING * before {
            direction /= length;
            remove(&direction, &mut weights);
            idle.push(direction);
        }
    }
    Ok(weights)
}

/// Coordinate descent.
async fn lasso(gram: &Array2<f64>, moments: &Array1<f64>, penalty: f64) -> Array1<f64> {
    let (mut weights, mut slopes, mut pace) =
        (Array1::<f64>::zeros(moments.len()), moments.clone(), Pace::default());
    for _ in 0..MAX_SWEEPS {
        let (mut moved, mut largest) = (0.0f64, 0.0f64);
        for (feature, &square) in
            gram.diag().iter().enumerate().filter(|(_, square)| **square > 0.0)
        {
            let pull = slopes[feature] + square * weights[feature];
            let change = (pull.abs() - penalty).max(0.0).copysign(pull) / square - weights[feature];
            if change != 0.0 {
                weights[feature] += change;
                slopes.scaled_add(-change, &gram.row(feature));
            }
            (moved, largest) = (
                moved.max(change.abs() * square.sqrt()),
                largest.max(weights[feature].abs() * square.sqrt()),
            );
        }
        if moved <= 1e-8 * largest {
            break;
        }
        pace.spend(gram.len()).await;
    }
    weights
}

impl Fitted for Linear {
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        (self.basis.expand(x).dot(&self.weights) + self.intercept).insert_axis(Axis(1))
    }

    fn cost(&self) -> usize {
        self.weights.len() * 4
    }

    fn warning(&self) -> Option<String> {
        self.basis.warning()
    }

    fn memory(&self) -> usize {
        self.weights.len() * 8
    }
}
