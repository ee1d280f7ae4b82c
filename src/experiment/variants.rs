//! Experiments that differ from the one on screen in one setting: folds, sweeps and pinned runs.

use serde::Serialize;

use super::scores::Scores;
use super::{Run, catalog, link};
use crate::base::stats::Moments;
use crate::base::words::shorten;
use crate::base::{Order, Result};
use crate::evaluate::split::{FOLD, FOLDS};
use crate::learn::{MODEL, Model, SEED, STEP};
use crate::refuse;
use crate::settings::{Kind, Setting, Settings, UNSET};

pub const SWEEP: Setting = Setting::text("sweep", "Vary")
    .help("The setting that the error is plotted against. Unset, it is the model's first.");
pub const SWEEP_2: Setting = Setting::text("sweep2", "And vary")
    .help("The second setting of a search. Unset, it is the model's next.");
pub const PIN: Setting = Setting::text("pin.#", "Pinned run")
    .help("The settings of a run that is kept for comparison, as in a link.")
    .private();
pub const SETTINGS: &[&Setting] = &[&SWEEP, &SWEEP_2, &PIN];

/// A supervised model's headline score: accuracy, or R² on the scale that it was fitted on.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub training: f64,
    pub validation: f64,
    /// The share that is wrong, or the RMSE: on training and on validation rows.
    pub errors: (f64, f64),
}

#[derive(Serialize)]
pub struct CrossValidation {
    pub scores: Vec<f64>,
    pub mean: f64,
    /// The sample standard deviation.
    pub std: f64,
}

impl Run<'_> {
    pub async fn outcome(&self) -> Result<Outcome> {
        match self.scores(&self.fit().await?).await? {
            Scores::Classes(parts) => {
                let (training, validation) = (
                    parts.training.accuracy,
                    parts.validation.map_or(f64::NAN, |scores| scores.accuracy),
                );
                Ok(Outcome { training, validation, errors: (1.0 - training, 1.0 - validation) })
            }
            Scores::Numbers(parts) => {
                let (r2, rmse) = parts.validation.as_ref().map_or((f64::NAN, f64::NAN), |scores| {
                    (scores.fitted().r2, scores.fitted().rmse)
                });
                Ok(Outcome {
                    training: parts.training.fitted().r2,
                    validation: r2,
                    errors: (parts.training.fitted().rmse, rmse),
                })
            }
            _ => refuse!("This needs a model that predicts a class or a number."),
        }
    }

    /// Everything is refitted in each fold. The test rows are in none.
    pub async fn cross_validate(&self) -> Result<CrossValidation> {
        let mut scores = Vec::new();
        for fold in 1..=self.settings.whole(&FOLDS) {
            scores.push(self.with(&FOLD, fold).outcome().await?.validation);
        }
        let all: Moments = scores.iter().copied().filter(|score| !score.is_nan()).collect();
        if all.count() < 2.0 {
            refuse!(
                "There are too few groups to fill the folds. Choose another split, or add data."
            );
        }
        Ok(CrossValidation {
            mean: all.mean(),
            std: all.std() * (all.count() / (all.count() - 1.0)).sqrt(),
            scores,
        })
    }

    /// The two settings that are varied: those chosen, or else the model's first.
    pub async fn swept(&self) -> Result<Vec<&'static Setting>> {
        let all = swept(self.job().await?.model, &self.settings);
        if all.is_empty() {
            refuse!("This model has no setting to vary.");
        }
        Ok(all)
    }
}

/// A model's settings that have a range of values to try.
pub fn sweepable(model: &Model) -> Vec<&'static Setting> {
    let mut settings: Vec<_> = model
        .settings
        .iter()
        .copied()
        .filter(|setting| setting.key != SEED.key && trial_values(setting, 2).len() > 1)
        .collect();
    settings.order_by(|setting| (!matches!(setting.kind, Kind::Number(_)), setting.is_folded));
    settings
}

/// [`sweepable`], with the chosen ones first and second.
pub fn swept(model: &Model, settings: &Settings) -> Vec<&'static Setting> {
    let mut all = sweepable(model);
    all.order_by(|setting| setting.key != settings.get(&SWEEP));
    if let Some(rest) = all.get_mut(1..) {
        rest.order_by(|setting| setting.key != settings.get(&SWEEP_2));
    }
    all
}

/// Up to about `most` values, spread over a setting's slider or its choices.
pub fn trial_values(setting: &Setting, most: usize) -> Vec<String> {
    match setting.kind {
        Kind::Number(range) => {
            let stops: Vec<f64> = range.stops().into_iter().flatten().collect();
            stops.iter().step_by(stops.len().div_ceil(most).max(1)).map(f64::to_string).collect()
        }
        Kind::OneOf(choices) => choices.iter().map(|choice| choice.key.into()).collect(),
        Kind::Switch => vec!["0".into(), "1".into()],
        _ => Vec::new(),
    }
}

/// The settings that decide a result, as a link's fragment.
pub fn frozen(settings: &Settings) -> String {
    let mut kept = settings.clone();
    kept.retain(|key| catalog::stage_of(key) < catalog::Stage::View || ["x", "y"].contains(&key));
    link::write(&kept)
}

/// Names each run by its model and by the settings that the runs do not all share.
pub fn run_names(runs: &[Settings]) -> Vec<String> {
    let is_shared = |pair: &(&str, &str)| {
        pair.0 == MODEL.key || runs.iter().all(|other| other.iter().any(|theirs| theirs == *pair))
    };
    let name = |own: &Settings| {
        let differences = own.iter().filter(|pair| !is_shared(pair));
        let words = differences.map(|(key, value)| format!(" {key}={}", shorten(value, 20)));
        [own.get(&MODEL).to_string()].into_iter().chain(words).collect()
    };
    runs.iter().map(name).collect()
}

/// Keeps the run for comparison. `model` is the one in force, which may have been automatic.
pub fn pin(settings: &mut Settings, model: &str) {
    let run = frozen(&settings.with(&MODEL, model).with(&STEP, UNSET));
    let pins = settings.indexed(&PIN);
    if pins.iter().all(|(_, pinned)| *pinned != run) {
        let index = pins.last().map_or(0, |(index, _)| index + 1);
        settings.set_key(&PIN, &PIN.key_at(index), &run).ok();
    }
}
