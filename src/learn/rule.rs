//! A filter written by hand, as the baseline that a model has to beat. Its one feature is whether a
//! row matches, and all it learns is the commonest class on each side.

use super::tree::{self, MAX_DEPTH, Tree};
use super::{Model, Task, Training};
use crate::base::Result;
use crate::settings::{Panel, Setting, Settings};

pub const MATCH: Setting = Setting::text("match", "Rule")
    .example("size_max > 1000")
    .help("A filter. Rows that match get the commonest class of the training rows that do, and the others that of the rest.")
    .private();

pub const MODEL: Model = Model {
    key: "rule",
    label: "A rule of your own",
    help: "One test that you write yourself. Sometimes a block list is enough, and a model that cannot beat it is not worth having.",
    tasks: &[(Task::Classification, &[Panel::Scatter, Panel::Tree])],
    settings: &[&MATCH],
    is_written: true,
    ..Model::USUAL
};

pub async fn fit(training: &Training, _: &Settings) -> Result<Tree> {
    tree::fit(training, &Settings::default().with(&MAX_DEPTH, 1)).await
}
