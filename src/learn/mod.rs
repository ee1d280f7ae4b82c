//! Preprocessing and models. This module knows matrices, and nothing of packets or tables.

pub mod distances;
pub mod hierarchical;
pub mod kmeans;
mod lbfgs;
pub mod linear;
pub mod logistic;
mod transform;
pub mod tree;

use std::any::Any;

use futures_lite::future::BoxedLocal;
use ndarray::{Array2, ArrayView2, Axis};

use crate::base::{Pace, Result};
use crate::settings::{Choice, Kind, Panel, Range, Setting, Settings};

pub use transform::{LogScale, Transform};

/// Every model. A new one is one file, and one line here.
pub const MODELS: &[&Model] =
    &[&tree::MODEL, &logistic::MODEL, &linear::MODEL, &kmeans::MODEL, &hierarchical::MODEL];

const CHOICES: [Choice; MODELS.len() + 1] = {
    let mut choices = [Choice { key: "auto", label: "Automatic" }; MODELS.len() + 1];
    let mut index = 0;
    while index < MODELS.len() {
        choices[index + 1] = Choice { key: MODELS[index].key, label: MODELS[index].label };
        index += 1;
    }
    choices
};

pub const MODEL: Setting = Setting::new("model", "Model", Kind::OneOf(&CHOICES))
    .help("Automatic means a tree if there are classes, a line for a numeric label, and k-means otherwise.");
pub const SEED: Setting = Setting::number("seed", "Seed", Range::whole(0, u32::MAX))
    .help("Decides the model's random choices. It never moves the test rows.")
    .default("0")
    .folded();

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Classification,
    Regression,
    Clustering,
}

pub struct Model {
    pub key: &'static str,
    pub label: &'static str,
    /// What it does, in a sentence or two.
    pub help: &'static str,
    /// What it can do, and the panels that show it doing that.
    pub tasks: &'static [(Task, &'static [Panel])],
    /// Whether it weighs features against each other, so that they need logs and scaling.
    pub needs_scaling: bool,
    /// A quadratic method is fitted on a sample of this many rows.
    pub max_rows: usize,
    pub settings: &'static [&'static Setting],
    /// Settings that pick a view of a fitted model, and need no new fit.
    pub readout: &'static [&'static Setting],
    pub fit: fn(Training, Settings) -> BoxedLocal<Result<Box<dyn Fitted>>>,
}

impl Model {
    pub fn find(key: &str) -> Option<&'static Self> {
        MODELS.iter().copied().find(|model| model.key == key)
    }

    pub fn can_do(&self, task: Task) -> bool {
        self.tasks.iter().any(|(own, _)| *own == task)
    }

    pub fn panels(&self, task: Task) -> &'static [Panel] {
        self.tasks.iter().find(|(own, _)| *own == task).map_or(&[], |(_, panels)| panels)
    }

    pub fn all_settings(&self) -> impl Iterator<Item = &'static Setting> {
        self.settings.iter().chain(self.readout).copied()
    }
}

/// What a model learns from. Every number is finite, and there is at least one row and one column.
#[derive(Clone)]
pub struct Training {
    pub x: ndarray::ArcArray2<f64>,
    pub target: Target,
}

#[derive(Clone)]
pub enum Target {
    /// Each row's class, and how many classes there are. Some may have no row.
    Classes(Vec<u32>, usize),
    Numbers(Vec<f64>),
    None,
}

pub trait Fitted: Any {
    /// For each row: each class's probability, or the one predicted number, or 1 for its cluster.
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64>;

    /// Roughly the operations that predicting one row takes.
    fn cost(&self) -> usize;

    /// The model as its readout settings pick it, if that is not the model itself.
    fn read_out(&self, _settings: &Settings) -> Option<Box<dyn Fitted>> {
        None
    }

    /// The cluster of each training row.
    fn clusters(&self) -> Option<Vec<u32>> {
        None
    }

    /// Something to know about the fit, with a next step.
    fn warning(&self) -> Option<String> {
        None
    }

    fn memory(&self) -> usize;
}

impl dyn Fitted {
    pub fn as_kind<T: Fitted>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }

    /// [`Fitted::predict`] in short steps.
    pub async fn predict_paced(&self, x: ArrayView2<'_, f64>) -> Array2<f64> {
        let step = (1_000_000 / self.cost().max(1)).max(16);
        let (mut parts, mut pace) = (Vec::new(), Pace::default());
        for rows in x.axis_chunks_iter(Axis(0), step) {
            parts.push(self.predict(rows));
            pace.spend(rows.nrows() * self.cost()).await;
        }
        stack(&parts)
    }
}

/// Matrices of one width, one under another.
pub fn stack(parts: &[Array2<f64>]) -> Array2<f64> {
    let views: Vec<_> = parts.iter().map(|part| part.view()).collect();
    ndarray::concatenate(Axis(0), &views).unwrap_or_else(|_| Array2::zeros((0, 0)))
}

/// Wraps an `async fn(Training, Settings) -> Result<impl Fitted>` for [`Model::fit`].
macro_rules! boxed {
    ($fit:path) => {
        |training, settings| {
            Box::pin(async move {
                Ok(Box::new($fit(&training, &settings).await?) as Box<dyn $crate::learn::Fitted>)
            })
        }
    };
}
use boxed;

/// The rows of a matrix in standard layout, as slices.
fn rows<'a>(x: &'a ndarray::CowArray<f64, ndarray::Ix2>) -> std::slice::ChunksExact<'a, f64> {
    x.as_slice().unwrap_or_default().chunks_exact(x.ncols().max(1))
}
