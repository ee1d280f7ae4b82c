//! Logistic regression, with scikit-learn's objective: one set of weights for two classes, and a
//! softmax over one set each for more.

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1, Axis, s};

use super::{Fitted, Model, Target, Task, Training, boxed, lbfgs};
use crate::base::{Result, pause};
use crate::refuse;
use crate::settings::{Panel, Range, Setting, Settings};

pub const C: Setting = Setting::number("C", "Freedom (C)", Range::real(1e-6, 1e9).log_slider(0.001, 1000.0))
    .help("A small C pulls the weights towards zero, for a plainer boundary. A large one follows the training rows.")
    .default("1");
pub const MAX_ITER: Setting = Setting::number(
    "max_iter",
    "Steps of descent",
    Range::whole(1, 10_000).log_slider(1.0, 1000.0),
)
.help("The most steps taken downhill. Lower it to watch the boundary settle.")
.default("300");
pub const TOLERANCE: Setting = Setting::number("tol", "Tolerance", Range::real(1e-12, 1.0))
    .help("Descent stops where the slope is flatter than this.")
    .default("0.0001")
    .folded();

pub const MODEL: Model = Model {
    key: "logistic",
    label: "Logistic regression",
    help: "Adds the features up with weights, and turns the sum into a probability for each class. Its boundaries are straight.",
    tasks: &[(Task::Classification, &[Panel::Boundary, Panel::Coefficients])],
    needs_scaling: true,
    max_rows: usize::MAX,
    settings: &[&C, &MAX_ITER, &TOLERANCE],
    readout: &[],
    fit: boxed!(fit),
};

const ROWS_PER_STEP: usize = 2048;

pub struct Logistic {
    /// A row for each feature. With two classes there is one column, for the second.
    pub weights: Array2<f64>,
    pub intercepts: Array1<f64>,
    /// The classes that have training rows.
    pub classes: Vec<u32>,
    pub losses: Vec<f64>,
    class_count: usize,
    has_converged: bool,
}

pub async fn fit(training: &Training, settings: &Settings) -> Result<Logistic> {
    let Target::Classes(labels, class_count) = &training.target else {
        refuse!("This model needs classes.")
    };
    let classes: Vec<u32> =
        (0..*class_count as u32).filter(|class| labels.contains(class)).collect();
    let places: Vec<usize> =
        labels.iter().map(|label| classes.partition_point(|class| class < label)).collect();
    let outputs = if classes.len() == 2 { 1 } else { classes.len() };
    let (rows, features) = training.x.dim();
    // The intercept absorbs the means exactly, and descent on centred features is far quicker.
    let means = training.x.sum_axis(Axis(0)) / rows as f64;
    let x = &training.x.as_standard_layout() - &means;
    let penalty = 1.0 / settings.number(&C);

    // The parameters are the weights, with the intercepts as a last row.
    let as_matrix = |flat: &Array1<f64>| {
        Array2::from_shape_fn((features + 1, outputs), |(i, j)| flat[i * outputs + j])
    };
    let objective = async |flat: &Array1<f64>| {
        let parameters = as_matrix(flat);
        let (weights, intercepts) =
            (parameters.slice(s![..features, ..]), parameters.row(features));
        let mut gradient = &parameters * penalty;
        gradient.row_mut(features).fill(0.0);
        let mut loss = penalty / 2.0 * weights.iter().map(|weight| weight * weight).sum::<f64>();
        for (x, places) in
            x.axis_chunks_iter(Axis(0), ROWS_PER_STEP).zip(places.chunks(ROWS_PER_STEP))
        {
            let mut errors = product(x, weights) + intercepts;
            for (mut error, &place) in errors.outer_iter_mut().zip(places) {
                let own = if outputs == 1 { (place == 1).then_some(0) } else { Some(place) };
                let own_score = own.map_or(0.0, |own| error[own]);
                loss += to_probabilities(error.view_mut()) - own_score;
                own.inspect(|&own| error[own] -= 1.0);
            }
            gradient.slice_mut(s![..features, ..]).scaled_add(1.0, &product(x.t(), errors.view()));
            gradient.row_mut(features).scaled_add(1.0, &errors.sum_axis(Axis(0)));
            pause().await;
        }
        (loss / rows as f64, gradient.iter().map(|slope| slope / rows as f64).collect())
    };
    let start = Array1::zeros((features + 1) * outputs);
    let minimum =
        lbfgs::minimise(start, settings.whole(&MAX_ITER), settings.number(&TOLERANCE), objective)
            .await;

    let parameters = as_matrix(&minimum.point);
    let weights = parameters.slice(s![..features, ..]).to_owned();
    let intercepts = &parameters.row(features) - &means.dot(&weights);
    let (losses, has_converged) = (minimum.losses, minimum.has_converged);
    Ok(Logistic { weights, intercepts, classes, losses, class_count: *class_count, has_converged })
}

/// `a · b`. The general product repacks `a`, which costs more than all else when `b` is one column.
fn product(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
    if b.ncols() > 1 {
        return a.dot(&b);
    }
    let column = b.column(0).to_owned();
    if a.is_standard_layout() {
        return a.dot(&column).insert_axis(Axis(1));
    }
    let mut sum = Array1::zeros(a.nrows());
    a.columns().into_iter().zip(&column).for_each(|(part, &weight)| sum.scaled_add(weight, &part));
    sum.insert_axis(Axis(1))
}

/// Softmax in place; a single score is set against a rival of 0. Returns the log of the divisor.
pub(super) fn to_probabilities(mut scores: ArrayViewMut1<f64>) -> f64 {
    let rival = if scores.len() == 1 { 0.0 } else { f64::NEG_INFINITY };
    let top = scores.iter().fold(rival, |top, &score| if score > top { score } else { top });
    let lifted = |score: f64| match score - top {
        0.0 => 1.0,
        // Smaller terms vanish beside the 1 that is always there.
        below if below < -40.0 => 0.0,
        below => libm::exp(below),
    };
    scores.mapv_inplace(lifted);
    let total = scores.sum() + lifted(rival);
    scores /= total;
    top + libm::log(total)
}

impl Fitted for Logistic {
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let mut scores = product(x, self.weights.view()) + &self.intercepts;
        let mut outputs = Array2::zeros((x.nrows(), self.class_count));
        for (mut scores, mut output) in scores.outer_iter_mut().zip(outputs.outer_iter_mut()) {
            to_probabilities(scores.view_mut());
            output[self.classes[0] as usize] = 1.0 - scores[0];
            for (&class, &probability) in self.classes.iter().rev().zip(scores.iter().rev()) {
                output[class as usize] = probability;
            }
        }
        outputs
    }

    fn cost(&self) -> usize {
        self.weights.len() + 20 * self.intercepts.len()
    }

    fn warning(&self) -> Option<String> {
        (!self.has_converged).then(|| {
            format!("Descent was stopped after {} steps, before it settled. Allow more steps, scale the features, or lower C.", self.losses.len() - 1)
        })
    }

    fn memory(&self) -> usize {
        self.weights.len() * 8
    }
}
