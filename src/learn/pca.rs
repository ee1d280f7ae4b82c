//! Principal component analysis.

use ndarray::{Array1, Array2, ArrayView2, s};

use super::matrices::{column_means, scatter, symmetric_eigen};
use super::{ANOMALY_PANELS, Fitted, Model, Task, Training};
use crate::base::Result;
use crate::base::stats::argmax;
use crate::refuse;
use crate::settings::{Panel, Range, Setting, Settings};

pub const N_COMPONENTS: Setting =
    Setting::number("n_components", "Components", Range::whole(1, 100).slider(1.0, 20.0))
        .help("How many directions are kept.")
        .default("2");

pub const MODEL: Model = Model {
    key: "pca",
    label: "Principal components (PCA)",
    help: "Turns the features so that the first direction holds as much of their variance as can be, the second as much of the rest, and so on.",
    tasks: &[
        (
            Task::Projection,
            &[Panel::Projection, Panel::Scree, Panel::Loadings, Panel::Perpendicular],
        ),
        (Task::Anomaly, ANOMALY_PANELS),
    ],
    needs_scaling: true,
    settings: &[&N_COMPONENTS],
    ..Model::USUAL
};

pub struct Pca {
    pub means: Array1<f64>,
    /// A column for each kept component, signed so that its largest loading is positive.
    pub components: Array2<f64>,
    /// Along every component, kept or not.
    pub variances: Array1<f64>,
}

pub async fn fit(training: &Training, settings: &Settings) -> Result<Pca> {
    // With every component, it would rebuild any row and find none strange.
    let most = training.x.ncols() - usize::from(training.is_normal);
    if most == 0 {
        refuse!(
            "PCA needs two features or more to find anomalies. Add one, or choose another model."
        );
    }
    let means = column_means(training.x.view());
    let covariance =
        scatter(training.x.view(), &means).await? / (training.x.nrows() - 1).max(1) as f64;
    let (variances, mut vectors) = symmetric_eigen(&covariance)?;
    for mut vector in vectors.columns_mut() {
        vector *= vector[argmax(&vector.mapv(f64::abs).to_vec())].signum();
    }
    let components = vectors.slice(s![.., ..settings.whole(&N_COMPONENTS).min(most)]).to_owned();
    Ok(Pca { means, components, variances: variances.mapv(|variance| variance.max(0.0)) })
}

impl Pca {
    /// Each component's share of the variance.
    pub fn shares(&self) -> Array1<f64> {
        &self.variances / self.variances.sum().max(f64::MIN_POSITIVE)
    }
}

impl Fitted for Pca {
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        (&x - &self.means).dot(&self.components)
    }

    fn expected(&self, x: ArrayView2<f64>) -> Array2<f64> {
        self.predict(x).dot(&self.components.t()) + &self.means
    }

    fn cost(&self) -> usize {
        self.components.len() + 2 * self.means.len()
    }

    fn memory(&self) -> usize {
        self.components.len() * 8
    }
}
