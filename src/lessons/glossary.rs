//! The glossary, from the same sentences that the page shows on hover.

use super::terms::{OF_LEARNING, OF_NETWORKS, OF_SCORES};
use crate::base::Order;
use crate::experiment::catalog::GENERAL;
use crate::learn::MODELS;

fn section<'a>(title: &str, entries: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let mut entries = Vec::from_iter(entries);
    entries.order_by(|(name, _)| name.to_lowercase());
    entries.dedup_by_key(|(name, _)| *name);
    let line = |(name, meaning): (&str, &str)| {
        format!("| **{name}** | {} |\n", meaning.replace('|', "\\|").replace('*', "\\*"))
    };
    format!(
        "\n## {title}\n\n| Term | Meaning |\n|---|---|\n{}",
        String::from_iter(entries.into_iter().map(line))
    )
}

pub fn markdown() -> String {
    let of_models = MODELS.iter().flat_map(|model| model.all_settings());
    let settings = GENERAL
        .iter()
        .flat_map(|group| group.1.iter().copied())
        .chain(of_models)
        .filter(|own| !own.key.contains('#'));
    [
        "# Glossary\n\nThe words of Pcaplab, as it explains them when you point at one.\n".into(),
        section("Networks", OF_NETWORKS.iter().copied()),
        section("Learning", OF_LEARNING.iter().copied()),
        section("Scores", OF_SCORES.iter().copied()),
        section("Models", MODELS.iter().map(|model| (model.label, model.help))),
        section("Columns", crate::features::column_meanings()),
        section("Controls", settings.map(|own| (own.label, own.help))),
    ]
    .concat()
}
