//! A multi-layer perceptron, for classes or numbers.

use ndarray::Array2;

use super::trained::{Output, Trained};
use super::training::{Plan, Solver, layer_sizes};
use super::{Activation, Course, Loss};
use crate::base::Result;
use crate::base::stats::Moments;
use crate::learn::matrices::ClassOutputs;
use crate::learn::{Model, SEED, STEP, Target, Task, Training};
use crate::refuse;
use crate::settings::{Panel, Range, Setting, Settings};

pub const LAYERS: Setting = Setting::text("hidden_layer_sizes", "Hidden layers")
    .help("The number of units in each hidden layer, separated by commas.")
    .default("16,8");
pub const ACTIVATION: Setting = Setting::one_of::<Activation>("activation", "Activation")
    .help("The bend that each unit puts in its sum. Without one, the layers would add up to a straight line.");
pub const RATE: Setting = Setting::number(
    "learning_rate_init",
    "Learning rate",
    Range::real(1e-7, 100.0).log_slider(0.0001, 10.0),
)
.help("How far each update moves the weights. Too small crawls; too large overshoots.")
.default("0.01");
pub const EPOCHS: Setting = Setting::number(
    "epochs",
    "Epochs",
    Range::whole(1, 2000).log_slider(1.0, 500.0).or_zero("by the rows"),
)
.help("Passes over the training rows. Unset, it is from 5 for many rows to 100 for few.")
.folded();
pub const SOLVER: Setting = Setting::one_of::<Solver>("solver", "Optimiser")
    .help("SGD steps straight downhill. RMSprop evens out the steps of different weights, and Adam adds momentum to that.")
    .folded();
pub const BATCH: Setting =
    Setting::number("batch_size", "Batch", Range::whole(1, 10_000).log_slider(1.0, 1000.0))
        .help("How many rows each update learns from.")
        .default("64")
        .folded();
pub const DROPOUT: Setting = Setting::number(
    "dropout",
    "Dropout",
    Range::real(0.0, 0.9).slider(0.0, 0.8),
)
.help("The share of hidden units that is silenced at random in each update, against overfitting.")
.default("0")
.folded();
pub const EARLY_STOPPING: Setting = Setting::switch("early_stopping", "Stop early")
    .help("Keeps a tenth of the training rows aside, and stops when ten epochs bring no gain on them.")
    .folded();

pub const MODEL: Model = Model {
    key: "mlp",
    label: "Neural network",
    help: "Layers of units, each a weighted sum with a bend in it, trained by nudging every weight against the error.",
    tasks: &[
        (Task::Classification, &[Panel::Boundary, Panel::Network, Panel::Progress]),
        (Task::Regression, &[Panel::Fit, Panel::Progress, Panel::Network, Panel::Residuals]),
    ],
    needs_scaling: true,
    settings: &[
        &LAYERS,
        &ACTIVATION,
        &RATE,
        &EPOCHS,
        &SOLVER,
        &BATCH,
        &DROPOUT,
        &EARLY_STOPPING,
        &SEED,
    ],
    readout: &[&STEP],
    steps: "Epochs",
    tolerance: crate::learn::BY_DESCENT,
    ..Model::USUAL
};

pub async fn fit(training: &Training, settings: &Settings) -> Result<Trained> {
    let rows = training.x.nrows();
    let (output, loss, wanted) = match &training.target {
        Target::Classes(labels, count) => {
            let outputs = ClassOutputs::new(labels, *count);
            let wanted = Array2::from_shape_fn((rows, outputs.width()), |(row, output)| {
                f32::from(u8::from(outputs.output_of(labels[row]) == Some(output)))
            });
            (Output::Classes(outputs), Loss::CrossEntropy, wanted)
        }
        Target::Numbers(numbers) => {
            let all: Moments = numbers.iter().copied().collect();
            let (mean, std) = (all.mean(), all.std().max(f64::MIN_POSITIVE));
            (
                Output::Number { mean, std },
                Loss::Squares,
                Array2::from_shape_fn((rows, 1), |(row, _)| ((numbers[row] - mean) / std) as f32),
            )
        }
        Target::None => refuse!("This model needs a label."),
    };
    let plan = Plan {
        sizes: [vec![training.x.ncols()], layer_sizes(settings, &LAYERS)?, vec![wanted.ncols()]]
            .concat(),
        activation: settings.choice(&ACTIVATION),
        loss,
        solver: settings.choice(&SOLVER),
        rate: settings.number(&RATE) as f32,
        batch: settings.whole(&BATCH),
        dropout: settings.number(&DROPOUT),
        epochs: settings.optional_number(&EPOCHS),
        stops_early: settings.is_on(&EARLY_STOPPING),
        seed: settings.number(&SEED) as u64,
    };
    let course = Course::new(
        plan,
        training.x.view(),
        Some(wanted),
        training.weights.iter().map(|&weight| weight as f32).collect(),
    )?;
    Ok(Trained::new(course, output))
}
