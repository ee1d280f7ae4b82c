//! The two columns that pictures are drawn on.

use std::rc::Rc;

use super::catalog::Stage;
use super::reduce::{INPUTS, Inputs};
use super::{Run, Weigh};
use crate::base::stats::{correlation, sort_key};
use crate::base::{NONE, Order, Random, Result, pause};
use crate::evaluate::split::Part;
use crate::learn::tree::{self, MAX_DEPTH};
use crate::learn::{Fitted, LogScale, Target, Training};
use crate::refuse;
use crate::settings::{Setting, Settings, UNSET};
use crate::table::{Column, Values};

use super::recipe::{Preparation, Recipe};

crate::choices! {
    Boundary {
        Refit = "refit", "Refitted";
        Slice = "slice", "A slice";
    }
}

pub const X: Setting = Setting::text("x", "Across")
    .help("The column on the horizontal axis, or a projection such as pc1, code1 or tsne1. Unset, a telling one is picked.");
pub const Y: Setting = Setting::text("y", "Up")
    .help("The column on the vertical axis. Unset, a telling one is picked. With none, a classifier's probability is drawn instead.");
pub const BOUNDARY: Setting = Setting::one_of::<Boundary>("boundary", "Picture").help(
    "A page has room for two features. The picture shows either the model refitted on those two, or a slice through the full model with the others held still.",
);
pub const SETTINGS: &[&Setting] = &[&X, &Y, &BOUNDARY];

const ROWS_LOOKED_AT: usize = 2000;
/// A correlation.
const NEAR_COPY: f64 = 0.93;
/// Without labels, these make a telling picture of traffic.
const USUAL: [&str; 9] = [
    "bytes",
    "size_mean",
    "num_bytes",
    "mean",
    "length",
    "gap",
    "duration",
    "src_bytes",
    "dst_bytes",
];

pub struct Axes {
    pub x: Column,
    /// `None` if there is only one numeric column to show.
    pub y: Option<Column>,
    /// Whether `y` is the number to predict.
    y_is_target: bool,
}

impl Axes {
    pub fn along(x: Column) -> Self {
        Self { x, y: None, y_is_target: false }
    }

    /// The columns that a model refitted on the axes sees.
    pub fn inputs(&self) -> Vec<Column> {
        [Some(&self.x), self.y.as_ref().filter(|_| !self.y_is_target)]
            .into_iter()
            .flatten()
            .cloned()
            .collect()
    }
}

impl Weigh for Option<LogScale> {}

impl Run<'_> {
    /// Those chosen, if the table has them. The rest depend on the data alone, so that they keep
    /// still while a model's sliders move.
    pub async fn axes(&self) -> Result<Axes> {
        self.axes_with(self.job().await?.target.as_ref()).await
    }

    /// The axes for looking at the data, where the number to predict is a column like any other.
    pub async fn free_axes(&self) -> Result<Axes> {
        self.axes_with(None).await
    }

    async fn axes_with(&self, predicted: Option<&Column>) -> Result<Axes> {
        let target = predicted.map(|column| column.name.as_str());
        let chosen = async |setting| -> Result<Option<Column>> {
            let Some(name) = self.settings.text(setting) else { return Ok(None) };
            Ok(self
                .column(name)
                .await?
                .filter(|column| column.is_numeric() && Some(column.name.as_str()) != target))
        };
        let (x, y) = (
            chosen(&X).await?,
            if predicted.is_some() { predicted.cloned() } else { chosen(&Y).await? },
        );
        let ranked = match self.settings.choice(&INPUTS) {
            Inputs::Pca | Inputs::Autoencoder => Rc::new(Box::pin(self.input_columns()).await?),
            _ => self.telling_columns(predicted).await?,
        };
        let other_than = |taken: &Option<Column>| {
            ranked
                .iter()
                .find(|column| taken.as_ref().is_none_or(|taken| taken.name != column.name))
                .cloned()
        };
        let Some(x) =
            x.or_else(|| other_than(&y)).or_else(|| y.clone().filter(|_| target.is_none()))
        else {
            refuse!("There is no numeric feature that varies, so there is nothing to draw on.");
        };
        let y = y
            .or_else(|| other_than(&Some(x.clone())))
            .filter(|y| y.name != x.name && (target.is_some() || self.settings.get(&Y) != UNSET));
        Ok(Axes { x, y, y_is_target: target.is_some() })
    }

    /// A column's log scale, if it is heavy-tailed in the training rows.
    pub async fn log_scale(&self, column: &Column) -> Result<Option<LogScale>> {
        if !self.settings.is_on(&super::inputs::LOG) || matches!(*column.values, Values::Times(_)) {
            return Ok(None);
        }
        let job = self.job().await?;
        let compute = async {
            Ok(LogScale::if_heavy_tailed(&column.usable_in(&self.training_rows(&job).await?)))
        };
        self.cached(
            Stage::Columns,
            &format!("log {} {}", self.training_key(&job), column.identity()),
            compute,
        )
        .await
        .map(|scale| *scale)
    }

    /// The numeric features, most telling first.
    pub async fn telling_columns(&self, target: Option<&Column>) -> Result<Rc<Vec<Column>>> {
        let usage = self.usage().await?;
        let candidates: Vec<Column> =
            usage.used().filter(|column| column.is_numeric()).cloned().collect();
        let names: Vec<&str> = candidates.iter().map(|column| column.name.as_str()).collect();
        let key = format!("telling {:?} {}", target.map(|column| &column.name), names.join(","));
        let compute = async {
            let (labelled, split) = (self.labelled().await?, self.split().await?);
            let rows = Random::new(0).sample(split.rows(Part::Training), ROWS_LOOKED_AT);
            let rows = if rows.len() < 5 { labelled.dataset.all_rows() } else { rows };
            let recipe = Recipe::fit(
                &candidates,
                &rows,
                Preparation { log: true, standardise: false, keep_constants: false },
            )
            .await;
            let x = recipe.matrix(&rows).await?;
            let codes: Vec<u32> = rows.iter().map(|&row| labelled.codes[row as usize]).collect();
            let merits: Vec<f64> = if let Some(target) = target {
                let log = LogScale::if_heavy_tailed(&target.usable_in(&rows));
                let targets = rows
                    .iter()
                    .map(|&row| target.usable(row))
                    .map(|value| log.map_or(value, |log| log.apply(value)));
                let strength = |own: ndarray::ArrayView1<f64>| {
                    correlation(own.iter().copied().zip(targets.clone())).abs().max(0.0)
                };
                x.columns().into_iter().map(strength).collect()
            } else if x.ncols() > 0
                && !codes.contains(&NONE)
                && codes.iter().any(|&code| code != codes[0])
            {
                let training = Training::new(x, Target::Classes(codes, labelled.classes.len()));
                tree::fit(&training, &Settings::default().with(&MAX_DEPTH, 4))
                    .await?
                    .importances()
                    .unwrap_or_default()
            } else {
                let usual = |name: &str| {
                    USUAL
                        .iter()
                        .position(|usual| *usual == name)
                        .map_or(0.0, |place| 100.0 / (2 << place) as f64)
                };
                recipe.features.iter().map(|feature| usual(&feature.column.name)).collect()
            };
            pause().await;
            let scored = recipe.features.into_iter().zip(merits).map(|(feature, merit)| {
                ((merit + 0.02) * looks(&feature.column, &rows), feature.column)
            });
            let mut scored: Vec<(f64, Column)> = scored.collect();
            if scored.len() > 2 {
                scored.largest_first(|own| own.0);
                // Against a near copy of the first, all points would lie on one line.
                let first = as_drawn(&scored[0].1, &rows);
                let is_alike = |other: &Column| {
                    correlation(first.iter().copied().zip(as_drawn(other, &rows))).abs() > NEAR_COPY
                };
                let second = scored[1..].iter().position(|own| !is_alike(&own.1));
                scored[1..=second.unwrap_or(0) + 1].rotate_right(1);
            }
            Ok(scored.into_iter().map(|(_, column)| column).collect())
        };
        self.cached(Stage::Columns, &key, compute).await
    }
}

fn as_drawn(column: &Column, rows: &[u32]) -> Vec<f64> {
    let log = LogScale::if_heavy_tailed(&column.usable_in(rows));
    let values = rows.iter().map(|&row| column.usable(row));
    values.map(|own| log.map_or(own, |log| log.apply(own))).collect()
}

/// From 0 to 1: an axis needs values that are there, and enough different ones to spread points out.
fn looks(column: &Column, rows: &[u32]) -> f64 {
    let mut keys: Vec<u64> = column.usable_in(rows).into_iter().map(sort_key).collect();
    let present = keys.len() as f64 / rows.len() as f64;
    keys.sort_unstable();
    let share = |ties: &[u64]| ties.len() as f64 / keys.len() as f64;
    let chance_of_a_tie: f64 = keys.chunk_by(|a, b| a == b).map(|ties| share(ties).powi(2)).sum();
    present.powi(10) * (1.0 - chance_of_a_tie).powi(16)
}
