//! Pictures of a fitted model.

pub mod anomalies;
pub mod bayes;
mod boundary;
pub mod clusters;
pub mod coefficients;
pub mod descriptions;
pub mod fit;
pub mod how_many;
pub mod importance;
pub mod members;
pub mod network;
pub mod progress;
pub mod projection;
pub mod splits;
pub mod tree;
pub mod trial;

use ndarray::Array2;

use super::Scene;
use crate::base::stats::quantile;
use crate::base::words::count;
use crate::base::{Random, Result};
use crate::experiment::axes::{Axes, BOUNDARY, Boundary};
use crate::experiment::catalog::Stage;
use crate::experiment::fit::Fit;
use crate::learn::Task;
use crate::plot::{Axis, Figure, Frame, Raster, Series, Size, Target, Xy, regions};

/// The main picture, whichever the model's task calls for.
pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    match scene.run.job().await?.task {
        Task::Classification => boundary::draw(scene, size).await,
        Task::Regression => fit::draw(scene, size).await,
        Task::Clustering => clusters::draw(scene, size).await,
        Task::Projection | Task::Embedding => projection::draw(scene, size).await,
        Task::Anomaly => anomalies::histogram(scene, size).await,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Relation {
    /// The scored model sees nothing but the axes.
    Whole,
    Refitted,
    Slice,
}

/// The model that a picture on the axes shows, and how it relates to the one that is scored.
struct View {
    fit: Fit,
    axes: Axes,
    relation: Relation,
}

impl View {
    async fn new(scene: &Scene<'_>) -> Result<Self> {
        let (run, axes) = (&scene.run, scene.run.axes().await?);
        let names: Vec<String> = axes.inputs().into_iter().map(|column| column.name).collect();
        let columns = run.input_columns().await?;
        let relation = match run.settings.choice(&BOUNDARY) {
            _ if columns.len() == names.len()
                && columns.iter().all(|column| names.contains(&column.name)) =>
            {
                Relation::Whole
            }
            _ if run.job().await?.model.is_written => Relation::Slice,
            Boundary::Refit => Relation::Refitted,
            Boundary::Slice => Relation::Slice,
        };
        let fit = if relation == Relation::Refitted {
            run.fit_on_axes().await?
        } else {
            run.fit().await?
        };
        Ok(Self { fit, axes, relation })
    }

    fn node(&self, index: usize) -> Target {
        Target::Node { index: index as u32, is_refitted: self.relation == Relation::Refitted }
    }

    /// The transformed features that a slice holds still: the medians of the selected rows, or
    /// else of the training rows.
    async fn anchor(&self, scene: &Scene<'_>) -> Result<Vec<f64>> {
        let selected = scene.selected.as_ref().filter(|selected| !selected.rows.is_empty());
        let compute = async {
            let rows = selected.map_or(&self.fit.prepared.rows, |selected| &selected.rows);
            let x = self.fit.recipe().matrix(&Random::new(0).sample(rows, 2000)).await?;
            Ok(x.columns()
                .into_iter()
                .map(|column| quantile(&mut column.to_vec(), 0.5))
                .collect::<Vec<f64>>())
        };
        let key = format!(
            "anchor {:?} {}",
            selected.map(|selected| &selected.key),
            self.fit.prepared.key
        );
        match self.relation {
            Relation::Slice => Ok(scene.run.cached(Stage::Columns, &key, compute).await?.to_vec()),
            _ => Ok(vec![0.0; self.fit.recipe().features.len()]),
        }
    }

    /// The features that the axes are, where the model has them.
    fn positions(&self) -> [Option<usize>; 2] {
        [Some(&self.axes.x), self.axes.y.as_ref()]
            .map(|column| self.fit.recipe().position(&column?.name))
    }

    /// The picture's two axes, without a place on the page.
    async fn plane(&self, scene: &Scene<'_>) -> Result<[Axis; 2]> {
        let rows = scene.sample_seen().await?.rows;
        Ok([
            scene.axis(&self.axes.x, &rows).await?,
            scene.axis(self.axes.y.as_ref().unwrap_or(&self.axes.x), &rows).await?,
        ])
    }

    /// What the model sees at some values of the two axes.
    fn inputs(&self, anchor: &[f64], values: &[(f64, f64)]) -> Array2<f64> {
        let (features, [across, up]) = (&self.fit.recipe().features, self.positions());
        Array2::from_shape_fn((values.len(), anchor.len()), |(row, feature)| match Some(feature) {
            own if own == across => features[feature].transform.apply(values[row].0),
            own if own == up => features[feature].transform.apply(values[row].1),
            _ => anchor[feature],
        })
    }

    async fn predict(&self, anchor: &[f64], values: &[(f64, f64)]) -> Array2<f64> {
        let mut parts = Vec::new();
        for values in values.chunks(4096) {
            parts.push(self.fit.model.predict_paced(self.inputs(anchor, values).view()).await);
        }
        crate::learn::stack(&parts)
    }

    /// The model's answers over a plot. Its scores are multiplied by `strength`.
    async fn regions(
        &self,
        anchor: &[f64],
        frame: &Frame,
        series: &[Series],
        levels: &[f64],
        strength: f64,
    ) -> Raster {
        let predict = async |places: &[Xy]| {
            let values: Vec<_> =
                places.iter().map(|&(x, y)| (frame.x.value(x), frame.y.value(y))).collect();
            self.predict(anchor, &values).await * strength
        };
        regions::raster(frame.area, series, levels, self.fit.model.cost() + anchor.len(), predict)
            .await
    }

    /// Says which model is drawn. `score` is that of the refitted one.
    fn caption(&self, scene: &Scene, score: &str) -> String {
        let (these, others) = match self.axes.inputs().len() {
            1 => ("this one feature", self.fit.recipe().features.len().saturating_sub(1)),
            _ => ("these two features", self.fit.recipe().features.len().saturating_sub(2)),
        };
        let held_at = if scene.selected.is_some() { "the selection's" } else { "their" };
        match self.relation {
            Relation::Whole => format!("The model sees only {these}, so this is all of it."),
            Relation::Refitted => format!("Refitted on {these} alone, with {score}."),
            Relation::Slice => format!(
                "A slice through the full model, with {} held at {held_at} medians: a point need not get the answer of its region.",
                count(others, "other feature")
            ),
        }
    }
}

const FILLED_AND_HOLLOW: &str = " Filled points train, hollow ones validate.";
