//! Logistic regression, with scikit-learn's objective: one set of weights for two classes, and a
//! softmax over one set each for more.

use std::rc::Rc;

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::basis::{BUMPS, Basis, DEGREE};
use super::linear::{PENALTY, Penalty};
use super::matrices::{ClassOutputs, column_means, to_probabilities};
use super::{Fitted, Model, STEP, Task, Training, lbfgs};
use crate::base::{Result, pause};
use crate::settings::{Panel, Range, Setting, Settings};

pub const C: Setting = Setting::number("C", "Freedom (C)", Range::real(1e-6, 1e9).log_slider(0.001, 1000.0))
    .help("A small C asks for a plain boundary, and puts up with mistakes. A large one follows the training rows.")
    .default("1");
pub const MAX_ITER: Setting = Setting::number("max_iter", "Most steps", Range::whole(1, 10_000))
    .help("Descent gives up after this many steps.")
    .default("300")
    .folded();
pub const TOLERANCE: Setting = Setting::number("tol", "Tolerance", Range::real(1e-12, 1.0))
    .help("Descent stops where the slope is flatter than this.")
    .default("0.0001")
    .folded();

pub const MODEL: Model = Model {
    key: "logistic",
    label: "Logistic regression",
    help: "Adds the features up with weights, and turns the sum into a probability for each class.",
    tasks: &[(
        Task::Classification,
        &[Panel::Boundary, Panel::Coefficients, Panel::Progress, Panel::Path],
    )],
    needs_scaling: true,
    settings: &[&C, &DEGREE, &PENALTY.folded(), &BUMPS, &MAX_ITER, &TOLERANCE],
    readout: &[&STEP],
    tolerance: crate::learn::BY_DESCENT,
    ..Model::USUAL
};

const ROWS_PER_STEP: usize = 2048;

#[derive(Clone)]
pub struct Logistic {
    pub basis: Basis,
    pub outputs: ClassOutputs,
    /// At each step: a row of weights for each term, and the intercepts as a last row.
    steps: Rc<Vec<Array2<f64>>>,
    shown: usize,
    has_converged: bool,
}

pub async fn fit(training: &Training, settings: &Settings) -> Result<Logistic> {
    let (labels, class_count) = training.classes()?;
    let (outputs, basis) =
        (ClassOutputs::new(labels, class_count), Basis::fit(training, settings).await?);
    let mut x = basis.expand(training.x.view()).as_standard_layout().into_owned();
    // The intercept absorbs the means exactly, and descent on centred features is far quicker.
    let means = column_means(x.view());
    x -= &means;
    let (terms, width) = (x.ncols(), outputs.width());
    let total_weight: f64 = (0..labels.len()).map(|row| training.weight(row)).sum();
    let strength = 1.0 / settings.number(&C) / total_weight;
    let (ridge, lasso) = if settings.choice::<Penalty>(&PENALTY) == Penalty::Sizes {
        (0.0, strength)
    } else {
        (strength, 0.0)
    };

    let as_matrix = |flat: &Array1<f64>| {
        Array2::from_shape_fn((terms + 1, width), |(term, output)| flat[term * width + output])
    };
    let objective = async |flat: &Array1<f64>| {
        let parameters = as_matrix(flat);
        let (weights, intercepts) = (parameters.slice(s![..terms, ..]), parameters.row(terms));
        let mut gradient = &parameters * ridge;
        gradient.row_mut(terms).fill(0.0);
        let mut loss = ridge / 2.0 * weights.iter().map(|weight| weight * weight).sum::<f64>();
        for (x, first) in
            x.axis_chunks_iter(Axis(0), ROWS_PER_STEP).zip((0..).step_by(ROWS_PER_STEP))
        {
            let mut errors = product(x, weights) + intercepts;
            for (mut error, row) in errors.outer_iter_mut().zip(first..) {
                let (own, share) =
                    (outputs.output_of(labels[row]), training.weight(row) / total_weight);
                let own_score = own.map_or(0.0, |own| error[own]);
                loss += share * (to_probabilities(error.view_mut()) - own_score);
                own.inspect(|&own| error[own] -= 1.0);
                error *= share;
            }
            gradient.slice_mut(s![..terms, ..]).scaled_add(1.0, &product(x.t(), errors.view()));
            gradient.row_mut(terms).scaled_add(1.0, &errors.sum_axis(Axis(0)));
            pause().await;
        }
        (loss, gradient.iter().copied().collect())
    };
    let prices =
        Array1::from_shape_fn(
            (terms + 1) * width,
            |place| if place < terms * width { lasso } else { 0.0 },
        );
    let descent =
        lbfgs::minimise(&prices, settings.whole(&MAX_ITER), settings.number(&TOLERANCE), objective)
            .await;

    let uncentred = |flat: &Array1<f64>| {
        let mut parameters = as_matrix(flat);
        let shift = means.dot(&parameters.slice(s![..terms, ..]));
        parameters.row_mut(terms).scaled_add(-1.0, &shift);
        parameters
    };
    let steps: Vec<_> = descent.points.iter().map(uncentred).collect();
    Ok(Logistic {
        basis,
        outputs,
        shown: steps.len() - 1,
        steps: Rc::new(steps),
        has_converged: descent.has_converged,
    })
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

impl Logistic {
    /// A row for each term. With two classes there is one column, for the second.
    pub fn weights(&self) -> ArrayView2<'_, f64> {
        self.steps[self.shown].slice(s![..-1, ..])
    }

    pub fn intercepts(&self) -> ndarray::ArrayView1<'_, f64> {
        self.steps[self.shown].slice(s![-1, ..])
    }
}

impl Fitted for Logistic {
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        self.outputs
            .probabilities(product(self.basis.expand(x).view(), self.weights()) + self.intercepts())
    }

    fn cost(&self) -> usize {
        self.weights().len() + 4 * self.weights().nrows() + 20 * self.outputs.width()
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

    fn warning(&self) -> Option<String> {
        let steps = self.steps.len() - 1;
        let stopped = format!(
            "Descent was stopped after {steps} steps, before it settled. Allow more steps, scale the features, or lower C."
        );
        (!self.has_converged).then_some(stopped).or(self.basis.warning())
    }

    fn memory(&self) -> usize {
        self.steps.len() * self.steps[0].len() * 8
    }
}
