//! Every setting, and the stage of the pipeline that it belongs to.

use super::{
    anomalies, audit, axes, data, evidence, fit, inputs, job, labels, reduce, scores, trial,
    variants, view, widget,
};
use crate::base::Order;
use crate::capture::{disguise, options};
use crate::evaluate::{deployment, split};
use crate::features;
use crate::learn::{MODEL, MODELS, Model, SEED, STEP, kmeans};
use crate::settings::{Choice, Choices, Kind, Setting, Settings};
use crate::source::samples::SAMPLES;
use crate::source::series;
use crate::source::toys::{self, Toy};
use crate::table::import;

/// In the order of the pipeline. A stage depends on its own settings and on all earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Import,
    Rows,
    Shape,
    Labels,
    Split,
    Columns,
    /// Results from here on are cached on what was resolved from these settings, not on their text.
    Fit,
    View,
}

const SAMPLE_CHOICES: [Choice; 1 + SAMPLES.len() + Toy::CHOICES.len()] = {
    let mut choices = [Choice { key: "", label: "None" }; 1 + SAMPLES.len() + Toy::CHOICES.len()];
    let mut index = 0;
    while index + 1 < choices.len() {
        choices[index + 1] = match index.checked_sub(SAMPLES.len()) {
            None => Choice { key: SAMPLES[index].key, label: SAMPLES[index].title },
            Some(toy) => Toy::CHOICES[toy],
        };
        index += 1;
    }
    choices
};

pub const SAMPLE: Setting = Setting::new("sample", "Sample", Kind::OneOf(&SAMPLE_CHOICES))
    .help("Captures that come with Pcaplab, or made-up points, in place of files.");

/// The settings of no model in particular.
pub const GENERAL: &[(Stage, &[&Setting])] = &[
    (Stage::Import, &[&SAMPLE]),
    (Stage::Import, toys::SETTINGS),
    (Stage::Import, import::SETTINGS),
    (Stage::Import, &[&import::COLUMN_NAME, &import::COLUMN_TYPE]),
    (Stage::Import, options::SETTINGS),
    (Stage::Import, &[&series::JOIN]),
    (Stage::Import, disguise::SETTINGS),
    (Stage::Rows, features::SETTINGS),
    (Stage::Shape, data::SETTINGS),
    (Stage::Labels, labels::SETTINGS),
    (Stage::Split, split::SETTINGS),
    (Stage::Columns, inputs::COLUMN_SETTINGS),
    (
        Stage::Fit,
        &[
            &MODEL,
            &job::TARGET,
            &reduce::INPUTS,
            &reduce::SELECT,
            &reduce::SELECTED,
            &fit::CLASS_WEIGHT,
        ],
    ),
    (Stage::Fit, inputs::SETTINGS),
    (Stage::Fit, anomalies::NORMAL_SETTINGS),
    (Stage::Fit, &[&anomalies::CUTOFF, &scores::THRESHOLD, &scores::POSITIVE]),
    (Stage::Fit, deployment::SETTINGS),
    (Stage::View, axes::SETTINGS),
    (Stage::View, &[&scores::TEST]),
    (Stage::View, variants::SETTINGS),
    (Stage::View, audit::SETTINGS),
    (Stage::View, evidence::SETTINGS),
    (Stage::View, trial::SETTINGS),
    (Stage::View, view::SETTINGS),
    (Stage::View, widget::SETTINGS),
];

fn general(key: &str) -> Option<(Stage, &'static Setting)> {
    let mut all = GENERAL
        .iter()
        .flat_map(|&(stage, settings)| settings.iter().map(move |&setting| (stage, setting)));
    all.find(|(_, setting)| setting.answers_to(key))
}

pub fn stage_of(key: &str) -> Stage {
    general(key).map_or(Stage::Fit, |(stage, _)| stage)
}

/// Models may give one key different defaults, so the chosen model's declaration comes first.
pub fn find(settings: &Settings, key: &str) -> Option<&'static Setting> {
    let models = Model::find(settings.get(&MODEL)).into_iter().chain(MODELS.iter().copied());
    let mut of_models = models.flat_map(Model::all_settings);
    general(key)
        .map(|(_, setting)| setting)
        .or_else(|| of_models.find(|setting| setting.answers_to(key)))
}

/// Applies one `key=value`. A complaint says what was ignored or limited.
pub fn set(settings: &mut Settings, key: &str, value: &str) -> Result<(), String> {
    match find(settings, key) {
        Some(setting) => settings.set_key(setting, key, value),
        None => Err(format!("{}: there is no such setting.", crate::base::words::shorten(key, 40))),
    }
}

/// Clears what no longer means the same once `key` has changed.
pub fn clear_outdated(settings: &mut Settings, key: &str) {
    let is_any = |changed: &[&Setting]| changed.iter().any(|setting| setting.answers_to(key));
    if key == MODEL.key {
        let all = || MODELS.iter().flat_map(|model| model.all_settings());
        let is_ambiguous = |own: &&Setting| {
            all().any(|other| other.key == own.key && other.default != own.default)
        };
        all()
            .filter(is_ambiguous)
            .chain([&scores::THRESHOLD])
            .for_each(|setting| settings.reset(setting));
        // The curve's height is its label, which a model without labels would never see.
        if let (Some(Toy::Curve), Some(model)) =
            (data::toy(settings), Model::find(settings.get(&MODEL)))
        {
            *settings = settings.with(
                &labels::LABEL,
                if model.tasks[0].0.is_supervised() { labels::LABEL.default } else { "none" },
            );
        }
    }
    if is_any(&[&MODEL, &SEED, &kmeans::INIT, &kmeans::N_CLUSTERS]) {
        settings.reset(&kmeans::CENTRE);
    }
    if stage_of(key) == Stage::Fit
        && !is_any(deployment::SETTINGS)
        && !is_any(&[
            &STEP,
            &kmeans::CENTRE,
            &scores::THRESHOLD,
            &scores::POSITIVE,
            &anomalies::CUTOFF,
        ])
    {
        settings.reset(&STEP);
    }
    if key == SAMPLE.key {
        settings.reset(&toys::POINT);
    }
    if stage_of(key) < Stage::View && key != anomalies::CUTOFF.key {
        settings.reset(&anomalies::CUTOFF);
    }
}

/// Sorts pairs into the order that they must be set in.
pub fn in_order<K: AsRef<str>, V>(pairs: &mut [(K, V)]) {
    // The model decides what the other keys mean, and a cut by height overrules one by count.
    pairs.order_by(|(key, _)| {
        (
            key.as_ref() != MODEL.key,
            find(&Settings::default(), key.as_ref()).is_none_or(|s| s.replaces.is_none()),
        )
    });
}

/// Settings from pairs, and the complaints about them.
pub fn read<K: AsRef<str>, V: AsRef<str>>(
    pairs: impl IntoIterator<Item = (K, V)>,
) -> (Settings, Vec<String>) {
    let mut pairs: Vec<(K, V)> = pairs.into_iter().collect();
    in_order(&mut pairs);
    let mut settings = Settings::default();
    let complaints = pairs
        .iter()
        .filter_map(|(key, value)| set(&mut settings, key.as_ref(), value.as_ref()).err())
        .collect();
    (settings, complaints)
}
