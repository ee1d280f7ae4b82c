//! The reference of settings, written from their declarations.

use super::catalog::{GENERAL, Stage};
use crate::learn::MODELS;
use crate::settings::{Kind, Setting, UNSET};

const INTRODUCTION: &str = "\
# Settings

The same keys work in a link (`#sample=apps&model=tree&max_depth=3`) and on the command line
(`--set max_depth=3`). A `#` in a key stands for an index from 0. Settings marked private can hold
names or addresses from your files, so they reach a link only through Share.

`pcaplab settings` prints this page.
";

pub fn markdown() -> String {
    let mut page = INTRODUCTION.to_string();
    for groups in GENERAL.chunk_by(|a, b| a.0 == b.0) {
        let title = match groups[0].0 {
            Stage::Import => "Sources",
            Stage::Rows => "Rows and features",
            Stage::Shape => "Columns",
            Stage::Labels => "Labels and sampling",
            Stage::Split => "The split",
            Stage::Columns => "Text",
            Stage::Fit => "What models see",
            Stage::View => "What is on show",
        };
        page += &section(title, "", groups.iter().flat_map(|group| group.1).copied());
    }
    for model in MODELS {
        page += &section(
            &format!("{} (`model={}`)", model.label, model.key),
            &format!("{}\n\n", model.help),
            model.all_settings(),
        );
    }
    page
}

fn section(title: &str, lead: &str, settings: impl Iterator<Item = &'static Setting>) -> String {
    let rows: String = settings.map(row).collect();
    format!("\n## {title}\n\n{lead}| Key | Values | Default | Meaning |\n|---|---|---|---|\n{rows}")
}

fn row(setting: &Setting) -> String {
    let keys = |choices: &[crate::settings::Choice]| {
        choices
            .iter()
            .filter(|choice| !choice.key.is_empty())
            .map(|choice| format!("`{}`", choice.key))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let number = |value: f64| {
        if value != 0.0 && !(1e-3..1e6).contains(&value.abs()) && value < 4e9 || value > 5e9 {
            format!("{value:e}")
        } else {
            value.to_string()
        }
    };
    let values = match setting.kind {
        Kind::Number(range) => {
            let unset = range
                .unset
                .map(|meaning| format!(", or `{UNSET}` ({meaning})"))
                .unwrap_or_default();
            format!("{} to {}{unset}", number(range.min), number(range.max))
        }
        Kind::Switch => "`0`, `1`".into(),
        Kind::OneOf(choices) => keys(choices),
        Kind::SomeOf(choices) => format!("any of {}", keys(choices)),
        Kind::Text => "text".into(),
    };
    let default =
        if setting.default.is_empty() { String::new() } else { format!("`{}`", setting.default) };
    let private = if setting.is_private { " Private." } else { "" };
    format!(
        "| `{}` | {values} | {default} | {}{private} |\n",
        setting.key,
        setting.help.replace('|', "\\|").replace('*', "\\*")
    )
}
