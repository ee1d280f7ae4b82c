//! Least squares, and ridge.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use smartcore::linalg::basic::arrays::{Array, Array2 as _};
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::linalg::traits::evd::EVDDecomposable;

use super::{Fitted, Model, Target, Task, Training, boxed};
use crate::base::{Problem, Result, pause};
use crate::refuse;
use crate::settings::{Panel, Range, Setting, Settings};

pub const ALPHA: Setting = Setting::number(
    "alpha",
    "Ridge penalty",
    Range::real(1e-9, 1e12).log_slider(0.001, 10_000.0).or_zero("none"),
)
.help("Pulls the weights towards zero, which steadies them when features overlap.");

pub const MODEL: Model = Model {
    key: "linear",
    label: "Linear regression",
    help: "Predicts a number as a weighted sum of the features, with the weights that make the squared errors smallest.",
    tasks: &[(Task::Regression, &[Panel::Fit, Panel::Residuals])],
    needs_scaling: true,
    max_rows: usize::MAX,
    settings: &[&ALPHA],
    readout: &[],
    fit: boxed!(fit),
};

/// The decomposition cannot pause, and its time grows with the cube of this.
const MAX_FEATURES: usize = 600;

pub struct Linear {
    pub weights: Array1<f64>,
    pub intercept: f64,
}

pub async fn fit(training: &Training, settings: &Settings) -> Result<Linear> {
    let Target::Numbers(targets) = &training.target else {
        refuse!("This model needs a number to predict.")
    };
    let (rows, features) = training.x.dim();
    if features > MAX_FEATURES {
        refuse!(
            "Least squares takes up to {MAX_FEATURES} features, and there are {features}. Switch some off."
        );
    }
    let targets = ArrayView1::from(targets);
    let (means, target_mean) =
        (training.x.sum_axis(Axis(0)) / rows as f64, targets.sum() / rows as f64);
    let (mut gram, mut moments) =
        (Array2::<f64>::zeros((features, features)), Array1::<f64>::zeros(features));
    for (x, y) in
        training.x.axis_chunks_iter(Axis(0), 1024).zip(targets.axis_chunks_iter(Axis(0), 1024))
    {
        let x = &x - &means;
        gram += &x.t().dot(&x);
        moments += &x.t().dot(&(&y - target_mean));
        pause().await;
    }
    gram.diag_mut().mapv_inplace(|square| square + settings.optional_number(&ALPHA).unwrap_or(0.0));
    let weights = solve(&gram, &moments)?;
    Ok(Linear { intercept: target_mean - means.dot(&weights), weights })
}

/// Solves the normal equations. Features that only repeat others share their weight.
fn solve(gram: &Array2<f64>, moments: &Array1<f64>) -> Result<Array1<f64>> {
    // On a unit diagonal, bytes beside seconds lose no precision.
    let scales = gram.diag().mapv(|square| if square > 0.0 { 1.0 / square.sqrt() } else { 0.0 });
    let scaled = gram * &scales * scales.view().insert_axis(Axis(1));
    let (values, vectors) = symmetric_eigen(&scaled)?;
    let floor = values.iter().copied().fold(0.0, f64::max) * 1e-13;
    let inverses = values.mapv(|value| if value > floor { 1.0 / value } else { 0.0 });
    Ok(vectors.dot(&(vectors.t().dot(&(moments * &scales)) * inverses)) * scales)
}

/// Eigenvalues from the largest down, and their vectors as columns.
pub(super) fn symmetric_eigen(matrix: &Array2<f64>) -> Result<(Array1<f64>, Array2<f64>)> {
    let size = matrix.nrows();
    if matrix.iter().any(|value| !value.is_finite()) {
        refuse!("The features are too large to square. Switch scaling on.");
    }
    let dense = DenseMatrix::from_iterator(matrix.iter().copied(), size, size, 0);
    let found = dense
        .evd_mut(true)
        .map_err(|error| Problem(format!("The decomposition failed: {error}.")))?;
    Ok((Array1::from(found.d), Array2::from_shape_fn((size, size), |at| *found.V.get(at))))
}

impl Fitted for Linear {
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        (x.dot(&self.weights) + self.intercept).insert_axis(Axis(1))
    }

    fn cost(&self) -> usize {
        self.weights.len()
    }

    fn memory(&self) -> usize {
        self.weights.len() * 8
    }
}
