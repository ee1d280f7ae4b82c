//! A network that learns to give its input back through a narrow code.

use super::perceptron::{EPOCHS, RATE};
use super::trained::{Output, Trained};
use super::training::{Plan, Solver, layer_sizes};
use super::{Activation, Course, Loss};
use crate::base::Result;
use crate::learn::{ANOMALY_PANELS, Model, SEED, STEP, Task, Training};
use crate::settings::{Panel, Range, Setting, Settings};

// Keys of its own, since an autoencoder can feed a perceptron.
pub const ENCODER: Setting = Setting::text("encoder", "Encoder layers")
    .help("The number of units in each layer before the code. The decoder mirrors them.")
    .default("64,32");
pub const CODE_SIZE: Setting =
    Setting::number("code_size", "Size of the code", Range::whole(1, 64).slider(1.0, 16.0))
        .help("How many numbers each row is squeezed into.")
        .default("2");
const OWN_EPOCHS: Setting = Setting { key: "encoder_epochs", ..EPOCHS };
const OWN_RATE: Setting = Setting { key: "encoder_rate", ..RATE }.default("0.003").folded();

pub const MODEL: Model = Model {
    key: "autoencoder",
    label: "Autoencoder",
    help: "A network that squeezes each row into a few numbers and rebuilds it from them. What it cannot rebuild is unlike what it learnt from.",
    tasks: &[
        (Task::Projection, &[Panel::Projection, Panel::Progress]),
        (Task::Anomaly, ANOMALY_PANELS),
    ],
    needs_scaling: true,
    max_rows: 50_000,
    settings: &[&ENCODER, &CODE_SIZE, &OWN_EPOCHS, &OWN_RATE, &SEED],
    readout: &[&STEP],
    steps: "Epochs",
    tolerance: crate::learn::BY_DESCENT,
    ..Model::USUAL
};

pub async fn fit(training: &Training, settings: &Settings) -> Result<Trained> {
    let half = [vec![training.x.ncols()], layer_sizes(settings, &ENCODER)?].concat();
    let plan = Plan {
        sizes: half
            .iter()
            .copied()
            .chain([settings.whole(&CODE_SIZE)])
            .chain(half.iter().copied().rev())
            .collect(),
        activation: Activation::Tanh,
        loss: Loss::Squares,
        solver: Solver::Adam,
        rate: settings.number(&OWN_RATE) as f32,
        batch: 64,
        dropout: 0.0,
        epochs: settings.optional_number(&OWN_EPOCHS),
        stops_early: false,
        seed: settings.number(&SEED) as u64,
    };
    let course = Course::new(plan, training.x.view(), None, Vec::new())?;
    Ok(Trained::new(course, Output::Code))
}
