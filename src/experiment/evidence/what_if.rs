//! A regression's prediction as one input changes, alone or along with those that depend on it.

use serde::Serialize;

use crate::base::stats::{Moments, correlation, quantile};
use crate::base::{Order, Random, Result};
use crate::experiment::fit::Fit;
use crate::experiment::{Feature, Run};
use crate::learn::LogScale;
use crate::refuse;
use crate::settings::{Range, Setting, UNSET};

pub const CHANGED: Setting = Setting::text("what_if", "What if this changed")
    .help("The input that is changed. Unset, it is the round-trip time if the model sees one, or else the one across.");
pub const FACTOR: Setting =
    Setting::number("times", "By a factor of", Range::real(0.01, 100.0).log_slider(0.25, 4.0))
        .help("What the input is multiplied by.")
        .default("2");
pub const CARRY: Setting = Setting::text("carry", "Inputs that depend on it")
    .example("those that go with it")
    .help("The inputs that follow the change, separated by commas, or none. Unset, they are those that go with it in the training rows; only you can know which of them it causes.");

const MOST_ROWS: usize = 300;
const LEAST_CORRELATION: f64 = 0.3;

#[derive(Serialize)]
pub struct WhatIf {
    pub input: String,
    /// The inputs that follow it.
    pub carried: Vec<String>,
    pub rows: usize,
    pub now: f64,
    /// At the factor that was asked for.
    pub asked: Point,
    pub curve: Vec<Point>,
}

/// Median predictions, in the target's units.
#[derive(Clone, Copy, Serialize)]
pub struct Point {
    pub factor: f64,
    pub alone: f64,
    pub carried: f64,
}

/// An input on the scale where it is related to others by a line.
struct Scaled<'a> {
    place: usize,
    feature: &'a Feature,
    log: Option<LogScale>,
}

impl<'a> Scaled<'a> {
    fn new(fit: &'a Fit, place: usize, rows: &[u32]) -> Self {
        let feature = &fit.recipe().features[place];
        Self { place, feature, log: LogScale::if_heavy_tailed(&feature.column.usable_in(rows)) }
    }

    fn scale(&self, value: f64) -> f64 {
        self.log.map_or(value, |log| log.apply(value))
    }

    fn at(&self, row: u32) -> f64 {
        self.scale(self.feature.raw(row))
    }

    /// The correlation with `cause`, and the slope of the least-squares line on it.
    fn on(&self, cause: &Self, rows: &[u32]) -> (f64, f64) {
        let pairs = rows
            .iter()
            .map(|&row| (cause.at(row), self.at(row)))
            .filter(|(a, b)| (a + b).is_finite());
        let (across, up): (Vec<f64>, Vec<f64>) = pairs.clone().unzip();
        let [across, up] = [across, up].map(|values| values.into_iter().collect::<Moments>().std());
        let r = correlation(pairs);
        (r, r * up / across)
    }
}

impl Run<'_> {
    async fn changed_input(&self, fit: &Fit) -> Result<usize> {
        let recipe = fit.recipe();
        let Some(name) = self.settings.text(&CHANGED) else {
            let rtt = recipe
                .features
                .iter()
                .position(|own| own.category.is_none() && own.column.name.ends_with("rtt"));
            return Ok(rtt.or(recipe.position(&self.axes().await?.x.name)).unwrap_or(0));
        };
        match recipe.position(name) {
            Some(place) => Ok(place),
            None => refuse!(
                "The model sees no numeric input \"{name}\". Choose another, or switch it on."
            ),
        }
    }

    /// For `rows`, or else the rows that live scores are of.
    pub async fn what_if(&self, rows: Option<&[u32]>) -> Result<WhatIf> {
        let fit = self.fit().await?;
        if fit.job.target.is_none() {
            refuse!(
                "This needs a model that predicts a number. Choose a column to predict, under Model."
            );
        }
        let (live, learnt) = (
            self.predictions(&fit, self.live_part().await?).await?,
            Random::new(0).sample(&fit.prepared.rows, 5000),
        );
        let rows = Random::new(0).sample(rows.unwrap_or(&live.rows), MOST_ROWS);
        let cause = Scaled::new(&fit, self.changed_input(&fit).await?, &learnt);
        let named: Vec<&str> = self.settings.names(&CARRY).map(str::trim).collect();
        if let Some(unknown) =
            named.iter().find(|name| **name != UNSET && fit.recipe().position(name).is_none())
        {
            refuse!("carry: the model sees no numeric input \"{unknown}\".");
        }
        let mut effects = Vec::new();
        for (place, feature) in fit.recipe().features.iter().enumerate() {
            let effect = Scaled::new(&fit, place, &learnt);
            let (r, slope) = effect.on(&cause, &learnt);
            let follows = if named.is_empty() {
                r.abs() >= LEAST_CORRELATION
            } else {
                named.contains(&feature.column.name.as_str())
            };
            if follows && slope.is_finite() && place != cause.place && feature.category.is_none() {
                effects.push((effect, slope, r.abs()));
            }
            crate::base::pause().await;
        }
        effects.largest_first(|own| own.2);
        let unchanged = fit.recipe().matrix(&rows).await?;
        let median = async |factor: f64, effects: &[(Scaled, f64, f64)]| {
            let mut x = unchanged.clone();
            for (mut cells, &row) in x.outer_iter_mut().zip(&rows) {
                let changed = cause.feature.raw(row) * factor;
                cells[cause.place] = cause.feature.transform.apply(changed);
                // Each keeps its own distance from the line, so the row stays itself.
                for (effect, slope, _) in effects.iter().filter(|_| !changed.is_nan()) {
                    let scaled = effect.at(row) + slope * (cause.scale(changed) - cause.at(row));
                    let value = effect.log.map_or(scaled, |log| log.invert(scaled));
                    let is_amount = effect.feature.raw(row) >= 0.0
                        && effect.feature.unit() != crate::base::Unit::Plain;
                    cells[effect.place] = effect.feature.transform.apply(if is_amount {
                        value.max(0.0)
                    } else {
                        value
                    });
                }
            }
            let mut outputs = Vec::from_iter(fit.model.predict_paced(x.view()).await);
            fit.target_transform.invert(quantile(&mut outputs, 0.5))
        };
        let point = async |factor| Point {
            factor,
            alone: median(factor, &[]).await,
            carried: median(factor, &effects).await,
        };
        let mut curve = Vec::new();
        for factor in [0.25, 0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0] {
            curve.push(point(factor).await);
        }
        Ok(WhatIf {
            input: cause.feature.name(),
            carried: effects.iter().map(|(effect, ..)| effect.feature.name()).collect(),
            rows: rows.len(),
            now: median(1.0, &[]).await,
            asked: point(self.settings.number(&FACTOR)).await,
            curve,
        })
    }
}
