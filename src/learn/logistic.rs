//! Logistic regression, with scikit-learn's objective: one set of weights for two classes, and a
//! softmax over one set each for more.

use std::rc::Rc;

use ndarray::{Array1, Array2, ArrayView2, s};

use super::basis::{BUMPS, Basis, DEGREE};
use super::linear::{PENALTY, Penalty};
use super::matrices::{ClassOutputs, column_means};
use super::points::{Lanes, Points, to_probabilities, weighted_sums};
use super::{Fitted, Model, STEP, Task, Training, lbfgs};
use crate::base::{Pace, Result};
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
    steps: "Steps of descent",
    tolerance: crate::learn::BY_DESCENT,
    ..Model::USUAL
};

const BLOCKS_PER_STEP: usize = 128;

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
    let x = basis.expand(training.x.view());
    // The intercept absorbs the means exactly, and descent on centred features is far quicker.
    let (means, terms, width) = (column_means(x.view()), x.ncols(), outputs.width());
    let total_weight: f64 = (0..labels.len()).map(|row| training.weight(row)).sum();
    let inputs = Points::centred(x.view(), &[means.to_vec(), vec![-1.0]].concat());
    let targets = Points::from_fn((x.nrows(), width + 1), |row, output| match output {
        _ if output == width => training.weight(row) / total_weight,
        _ => f64::from(u8::from(outputs.output_of(labels[row]) == Some(output))),
    });
    drop(x);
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
        let mut pass = Pass {
            weights: Vec::from_iter(as_matrix(flat).t().iter().copied()),
            slopes: vec![Lanes::ZERO; flat.len()],
            scores: vec![Lanes::ZERO; width],
            loss: Lanes::ZERO,
        };
        let (mut blocks, mut pace) = (inputs.blocks().zip(targets.blocks()), Pace::default());
        while blocks.len() > 0 {
            pass.add(blocks.by_ref().take(BLOCKS_PER_STEP));
            pace.spend(BLOCKS_PER_STEP * (flat.len() * 8 + 300 * width)).await;
        }
        let weights = flat.slice(s![..terms * width]);
        let slope = |place: usize| {
            pass.slopes[place % width * (terms + 1) + place / width].reduce_add()
                + ridge * weights.get(place).unwrap_or(&0.0)
        };
        (
            pass.loss.reduce_add() + ridge / 2.0 * weights.dot(&weights),
            (0..flat.len()).map(slope).collect(),
        )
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

/// The loss and its slopes, summed over blocks of rows. Each output's weights stand together.
struct Pass {
    weights: Vec<f64>,
    slopes: Vec<Lanes>,
    scores: Vec<Lanes>,
    loss: Lanes,
}

impl Pass {
    /// A block's targets are what each output should be, and then each row's share of the loss.
    #[inline(never)]
    fn add<'a>(&mut self, blocks: impl Iterator<Item = (&'a [Lanes], &'a [Lanes])>) {
        for (inputs, targets) in blocks {
            let share = targets[self.scores.len()];
            for ((score, weights), &target) in
                self.scores.iter_mut().zip(self.weights.chunks_exact(inputs.len())).zip(targets)
            {
                *score = weighted_sums(inputs, weights);
                self.loss -= share * target * *score;
            }
            self.loss += share * to_probabilities(&mut self.scores);
            for ((&chance, slopes), &target) in
                self.scores.iter().zip(self.slopes.chunks_exact_mut(inputs.len())).zip(targets)
            {
                let error = share * (chance - target);
                slopes.iter_mut().zip(inputs).for_each(|(slope, &input)| *slope += error * input);
            }
        }
    }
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
        self.outputs.probabilities(self.basis.expand(x).dot(&self.weights()) + self.intercepts())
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
