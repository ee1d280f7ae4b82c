//! Pictures of a fitted model.

mod boundary;
pub mod clusters;
pub mod coefficients;
pub mod fit;
pub mod tree;

use ndarray::Array2;

use super::Scene;
use crate::base::stats::quantile;
use crate::base::words::count;
use crate::base::{Random, Result};
use crate::experiment::axes::{Axes, BOUNDARY, Boundary};
use crate::experiment::catalog::Stage;
use crate::experiment::fit::Fit;
use crate::learn::Task;
use crate::plot::{Figure, Size, Target};

/// The main picture, whichever the model's task calls for.
pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    match scene.run.job().await?.task {
        Task::Classification => boundary::draw(scene, size).await,
        Task::Regression => fit::draw(scene, size).await,
        Task::Clustering => clusters::draw(scene, size).await,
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

    /// The model's outputs at some values of the two axes.
    async fn predict(&self, anchor: &[f64], values: &[(f64, f64)]) -> Array2<f64> {
        let (features, [across, up]) = (&self.fit.recipe().features, self.positions());
        let mut parts = Vec::new();
        for values in values.chunks(4096) {
            let x =
                Array2::from_shape_fn((values.len(), anchor.len()), |(row, feature)| {
                    match Some(feature) {
                        own if own == across => features[feature].transform.apply(values[row].0),
                        own if own == up => features[feature].transform.apply(values[row].1),
                        _ => anchor[feature],
                    }
                });
            parts.push(self.fit.model.predict_paced(x.view()).await);
        }
        crate::learn::stack(&parts)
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
