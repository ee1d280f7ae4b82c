//! Lessons: Markdown whose steps hold live experiments. `docs/lessons.md` describes the format.

pub mod claims;
mod course;
mod glossary;
mod parse;
pub mod practice;
pub mod terms;

use serde::{Deserialize, Serialize};

use crate::base::Result;
use crate::experiment::{Run, catalog, quote};
use crate::settings::Settings;
pub use course::{Course, Listed, built_in};
pub use parse::MAX_BYTES;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub title: String,
    /// HTML, like all the texts here. A number to be filled in is still its `{{path}}`.
    pub introduction: String,
    pub steps: Vec<Step>,
    pub complaints: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub title: String,
    pub text: String,
    /// What might happen, and whether it does.
    pub predictions: Vec<(String, bool)>,
    pub explanation: String,
    pub experiment: Option<Settings>,
    /// Each one's name, and how it differs from the experiment.
    pub variants: Vec<(String, Vec<(String, String)>)>,
    /// What stands between double braces.
    pub quotes: Vec<String>,
    pub claims: Vec<String>,
}

/// Each of a step's quotes, as it reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quoted(pub Vec<(String, Result<String>)>);

impl Lesson {
    /// A guide has no experiments, and is read as one page.
    pub fn is_guide(&self) -> bool {
        self.steps.iter().all(|step| step.experiment.is_none())
    }
}

impl Step {
    /// The value at `path` in the results of the experiment, or of the variant that it starts with.
    /// `files` supplies the files alone.
    async fn value(&self, files: &Run<'_>, path: &str) -> Result<serde_json::Value> {
        let (base, path) = (self.experiment.clone().unwrap_or_default(), path.trim());
        let variant = self.variants.iter().find_map(|(name, changes)| {
            Some((changes, path.strip_prefix(name)?.strip_prefix('.')?))
        });
        let Some((changes, path)) = variant else {
            return files.with_settings(base).look_up(path).await;
        };
        let changes = changes.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        files.with_settings(catalog::read(base.iter().chain(changes)).0).look_up(path).await
    }

    pub async fn quoted(&self, files: &Run<'_>) -> Quoted {
        let mut all = Vec::new();
        for own in &self.quotes {
            let (path, form) = own.split_once('|').unwrap_or((own, ""));
            all.push((
                own.clone(),
                self.value(files, path).await.and_then(|value| quote::spelt(&value, form)),
            ));
        }
        Quoted(all)
    }
}

/// A line must not break between a number and its unit.
fn keep_unit(text: &str) -> String {
    if text.starts_with(char::is_numeric) { text.replace(' ', "\u{a0}") } else { text.into() }
}

impl Quoted {
    /// `html` with its numbers in. Those still to come read as an ellipsis, and a wrong one says why.
    pub fn fill(&self, html: &str) -> String {
        quote::replace(html, |quoted| {
            let (escaped, known) =
                (crate::base::markdown::escaped, self.0.iter().find(|own| own.0 == quoted));
            match known.map(|(_, text)| text) {
                Some(Ok(text)) => escaped(&keep_unit(text)),
                Some(Err(why)) => escaped(&format!("[{why}]")),
                None => "…".into(),
            }
        })
    }
}
