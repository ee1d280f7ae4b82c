//! Preprocessing and models. This module knows matrices, and nothing of packets or tables.

pub mod basis;
pub mod bayes;
pub mod boosting;
pub mod dbscan;
pub mod distances;
pub mod forest;
pub mod hierarchical;
pub mod isolation;
pub mod kmeans;
mod lbfgs;
pub mod linear;
pub mod logistic;
mod matrices;
pub mod mixture;
pub mod neighbours;
pub mod network;
pub mod pca;
mod points;
pub mod rule;
pub mod selection;
pub mod series;
pub mod svm;
mod transform;
pub mod tree;
pub mod tsne;

use std::any::Any;
use std::pin::Pin;

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::base::{Pace, Result};
use crate::settings::{Choice, Kind, Panel, Range, Setting, Settings};

pub use matrices::stack;
pub use transform::{LogScale, Transform};

/// A declaration does not point at its code, so that the page can list models without linking them.
macro_rules! models {
    ($($model:path => $fit:path,)*) => {
        pub const MODELS: &[&Model] = &[$(&$model,)*];

        impl Model {
            pub async fn fit(&self, training: &Training, settings: &Settings) -> Result<Box<dyn Fitted>> {
                $(if self.key == $model.key {
                    return Ok(Box::new(Box::pin($fit(training, settings)).await?));
                })*
                crate::refuse!("There is no model {}.", self.key)
            }
        }
    };
}

// Every model. A new one is one file, and one line here.
models! {
    tree::MODEL => tree::fit,
    forest::FOREST => forest::fit_forest,
    forest::BAGGING => forest::fit_bagging,
    boosting::MODEL => boosting::fit,
    logistic::MODEL => logistic::fit,
    bayes::GAUSSIAN => bayes::fit_gaussian,
    bayes::KERNEL => bayes::fit_kernel,
    bayes::MULTINOMIAL => bayes::fit_multinomial,
    neighbours::MODEL => neighbours::fit,
    svm::MODEL => svm::fit,
    network::perceptron::MODEL => network::perceptron::fit,
    rule::MODEL => rule::fit,
    linear::MODEL => linear::fit,
    kmeans::MODEL => kmeans::fit,
    mixture::MODEL => mixture::fit,
    dbscan::MODEL => dbscan::fit,
    hierarchical::MODEL => hierarchical::fit,
    pca::MODEL => pca::fit,
    network::autoencoder::MODEL => network::autoencoder::fit,
    tsne::MODEL => tsne::fit,
    isolation::MODEL => isolation::fit,
}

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
    .help("Automatic means a tree if there are classes, naive Bayes for words, a line for a numeric label, and k-means otherwise.");
pub const SEED: Setting = Setting::number("seed", "Seed", Range::whole(0, u32::MAX))
    .help("Decides the model's random choices. It never moves the test rows.")
    .default("0")
    .folded();

pub const STEP: Setting =
    Setting::number("step", "Step", Range::whole(0, 100_000).or_unset("last"))
        .help("Shows the model as it was after this many steps: splits, trees, rounds or epochs.");

/// The panels of every detector of anomalies.
const ANOMALY_PANELS: &[Panel] = &[Panel::Anomalies, Panel::AnomaliesOverTime, Panel::Unexpected];

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Classification,
    Regression,
    Clustering,
    /// To fewer dimensions, by a map that new rows can go through.
    Projection,
    /// To two dimensions, for the fitted rows only.
    Embedding,
    Anomaly,
}

impl Task {
    pub fn is_supervised(self) -> bool {
        matches!(self, Self::Classification | Self::Regression)
    }
}

pub struct Model {
    pub key: &'static str,
    pub label: &'static str,
    /// What it does, in a sentence or two.
    pub help: &'static str,
    /// What it can do, and the panels that show it doing that. The first two are the usual ones.
    pub tasks: &'static [(Task, &'static [Panel])],
    /// Whether it weighs features against each other, so that they need logs and scaling.
    pub needs_scaling: bool,
    /// A quadratic method is fitted on a sample of this many rows.
    pub max_rows: usize,
    pub settings: &'static [&'static Setting],
    /// Settings that pick a view of a fitted model, and need no new fit.
    pub readout: &'static [&'static Setting],
    /// What its [`STEP`] counts.
    pub steps: &'static str,
    /// How far its scores may differ between machines, whose sums run in different orders.
    pub tolerance: f64,
    /// Whether its anomaly scores stop growing just beyond the edge of what it has seen.
    pub levels_off: bool,
    /// Whether the student writes it, so that its one feature is whether a row matches.
    pub is_written: bool,
}

/// The [`Model::tolerance`] of a model that is fitted by descent, which magnifies rounding.
const BY_DESCENT: f64 = 0.03;

impl Model {
    /// What a model's declaration need not repeat.
    const USUAL: Self = Self {
        key: "",
        label: "",
        help: "",
        tasks: &[],
        needs_scaling: false,
        max_rows: usize::MAX,
        settings: &[],
        readout: &[],
        steps: "Steps",
        tolerance: 1e-6,
        levels_off: false,
        is_written: false,
    };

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
    /// Each row's weight, or none if all count the same.
    pub weights: Vec<f64>,
    /// Starting values set by hand: a centre, a feature, and its value there.
    pub starts: Vec<(usize, usize, f64)>,
    /// Whether the rows are normal ones, for others to be compared with.
    pub is_normal: bool,
}

impl Training {
    pub fn new(x: impl Into<ndarray::ArcArray2<f64>>, target: Target) -> Self {
        Self { x: x.into(), target, weights: Vec::new(), starts: Vec::new(), is_normal: false }
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.get(row).copied().unwrap_or(1.0)
    }

    /// `None` unless the target is classes.
    pub fn class_count(&self) -> Option<usize> {
        if let Target::Classes(_, count) = self.target { Some(count) } else { None }
    }

    fn classes(&self) -> Result<(&[u32], usize)> {
        let Target::Classes(classes, count) = &self.target else {
            crate::refuse!("This model needs classes.")
        };
        Ok((classes, *count))
    }
}

#[derive(Clone)]
pub enum Target {
    /// Each row's class, and how many classes there are. Some may have no row.
    Classes(Vec<u32>, usize),
    Numbers(Vec<f64>),
    None,
}

pub trait Fitted: Any {
    /// For each row: each class's probability, or the one predicted number, or its share in each
    /// cluster, or its coordinates.
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64>;

    /// Roughly the operations that predicting one row takes.
    fn cost(&self) -> usize;

    /// Learns on until it has what the readout settings ask for. Cancelling loses one step at most.
    fn advance<'a>(&'a self, _settings: &'a Settings) -> Pin<Box<dyn Future<Output = ()> + 'a>> {
        Box::pin(async {})
    }

    /// The last value of [`STEP`], if it has steps.
    fn last_step(&self) -> Option<usize> {
        None
    }

    /// Each feature's share of the decrease in impurity, if it is made of trees.
    fn importances(&self) -> Option<Vec<f64>> {
        None
    }

    /// What a model of normal rows would have expected in place of each row.
    fn expected(&self, x: ArrayView2<f64>) -> Array2<f64> {
        x.to_owned()
    }

    /// How unlike the training rows each row is. Unless a model knows better, the mean squared
    /// difference from what it expected.
    fn strangeness(&self, x: ArrayView2<f64>) -> Array1<f64> {
        (self.expected(x) - x).mapv(|error| error * error).sum_axis(Axis(1)) / x.ncols() as f64
    }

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
        self.in_steps(x, |rows| self.predict(rows)).await
    }

    /// [`Fitted::strangeness`] in short steps, as one column.
    pub async fn strangeness_paced(&self, x: ArrayView2<'_, f64>) -> Array2<f64> {
        self.in_steps(x, |rows| self.strangeness(rows).insert_axis(Axis(1))).await
    }

    async fn in_steps(
        &self,
        x: ArrayView2<'_, f64>,
        work: impl Fn(ArrayView2<f64>) -> Array2<f64>,
    ) -> Array2<f64> {
        let step = (1_000_000 / self.cost().max(1)).max(16);
        let (mut parts, mut pace) = (Vec::new(), Pace::default());
        for rows in x.axis_chunks_iter(Axis(0), step) {
            parts.push(work(rows));
            pace.spend(rows.nrows() * self.cost()).await;
        }
        stack(&parts)
    }
}
