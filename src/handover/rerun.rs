//! Finds a saved experiment's inputs among the files at hand, and checks a rerun against its results.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::saved::{Prose, Saved};
use super::seal::Seal;
use crate::base::words::{count, list};
use crate::base::{Problem, Result};
use crate::experiment::reduce::{INPUTS, Inputs};
use crate::experiment::{FileId, Run};
use crate::learn::{Model, network};
use crate::settings::Settings;
use crate::source::Source;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Found {
    Here,
    /// A file of its name is here, with other bytes.
    Changed,
    Missing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Search {
    pub inputs: Vec<(String, Found)>,
    /// Files at hand that are none of the inputs, by their bytes or their names.
    pub strangers: Vec<String>,
    /// Once every input is here.
    pub restored: Option<Restored>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Restored {
    pub settings: Settings,
    pub complaints: Vec<String>,
    pub prose: Prose,
    /// Each input, and the name that it must go by: classes and their order come from names.
    pub files: Vec<(FileId, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub matches: bool,
    pub summary: String,
    pub differences: Vec<String>,
}

pub async fn search(saved: &Saved, at_hand: &[(FileId, Rc<Source>)]) -> Result<Search> {
    let (mut unused, mut found, mut inputs) = (Vec::new(), Vec::new(), Vec::new());
    for (id, source) in at_hand {
        unused.push((*id, &**source, &source.fingerprint().await?.sha256));
    }
    for input in &saved.inputs {
        let equal = (0..unused.len()).filter(|&place| *unused[place].2 == input.sha256);
        let place = equal.min_by_key(|&place| unused[place].1.name != input.name);
        found.extend(place.map(|place| unused.remove(place)));
        inputs
            .push((input.name.clone(), if place.is_some() { Found::Here } else { Found::Missing }));
    }
    for (name, state) in inputs.iter_mut().filter(|(_, state)| *state == Found::Missing) {
        if let Some(place) = unused.iter().position(|(_, source, _)| source.name == *name) {
            *state = Found::Changed;
            unused.remove(place);
        }
    }
    let strangers = unused.into_iter().map(|(_, source, _)| source.name.clone()).collect();
    if found.len() < inputs.len() {
        return Ok(Search { inputs, strangers, restored: None });
    }
    let real = match &saved.sealed {
        None => saved.clone(),
        Some(sealed) => {
            // A toy has no inputs, and the key of its one empty source.
            let empty = Source::made_up("", Default::default());
            let seal =
                Seal::of(found.iter().map(|own| own.1).chain(found.is_empty().then_some(&empty)))
                    .await?;
            let plain = seal.open(sealed).ok_or(Problem(
                "The package is damaged: its settings cannot be unsealed.".into(),
            ))?;
            Saved::read(&plain)?
        }
    };
    let (settings, complaints) = real.parsed_settings();
    let files = found.iter().zip(real.inputs).map(|(own, input)| (own.0, input.name)).collect();
    Ok(Search {
        inputs,
        strangers,
        restored: Some(Restored { settings, complaints, prose: real.prose, files }),
    })
}

impl Search {
    /// What stands in the way of a rerun.
    pub fn explain(&self) -> String {
        let named = |wanted: Found| {
            Vec::from_iter(self.inputs.iter().filter(|own| own.1 == wanted).map(|own| &own.0))
        };
        let sentences = [
            (named(Found::Changed), "Changed since the experiment was saved, by the SHA-256"),
            (named(Found::Missing), "Missing"),
            (self.strangers.iter().collect(), "Changed, or not among its inputs"),
        ];
        let said = sentences.iter().filter(|(names, _)| !names.is_empty());
        Vec::from_iter(said.map(|(names, what)| format!("{what}: {}.", list(names)))).join(" ")
    }
}

/// The parts of the results that must come out the same. The wording and the audit may improve.
const COMPARED: [&str; 8] =
    ["rows", "training", "validation", "test", "baseline", "clusters", "projection", "anomalies"];

pub async fn verdict(run: &Run<'_>, stored: &str) -> Result<Verdict> {
    let stored: Value = serde_json::from_str(stored)
        .map_err(|error| Problem(format!("The package is damaged: {error}.")))?;
    let (fresh, model) = (run.results().await?, run.job().await?.model);
    let feeder: &Model = if run.settings.choice::<Inputs>(&INPUTS) == Inputs::Autoencoder {
        &network::autoencoder::MODEL
    } else {
        model
    };
    let tolerance = model.tolerance.max(feeder.tolerance);
    let mut comparison = Comparison { tolerance, numbers: 0, differences: Vec::new() };
    for key in COMPARED {
        comparison.walk(key, &stored[key], &fresh[key]);
    }
    let Comparison { numbers, differences, .. } = comparison;
    let how = if tolerance > 1e-3 {
        format!(" within {tolerance}, as is usual between machines for this model")
    } else {
        String::new()
    };
    let since = match stored["version"].as_str().filter(|&own| own != env!("CARGO_PKG_VERSION")) {
        Some(release) => format!(
            " It was made by Pcaplab {release}, and this is {}: a result that was mended between them may be why. The changelog lists those.",
            env!("CARGO_PKG_VERSION")
        ),
        None => String::new(),
    };
    let summary = match differences.first() {
        None => {
            format!("The results match the package's: all {} agree{how}.", count(numbers, "number"))
        }
        Some(first) => format!(
            "The results do not match the package's: {} of {numbers} differ. {first}.{since}",
            count(differences.len(), "number")
        ),
    };
    Ok(Verdict { matches: differences.is_empty(), summary, differences })
}

struct Comparison {
    tolerance: f64,
    numbers: usize,
    differences: Vec<String>,
}

impl Comparison {
    fn walk(&mut self, path: &str, stored: &Value, fresh: &Value) {
        match stored {
            Value::Object(fields) => fields
                .iter()
                .for_each(|(key, own)| self.walk(&format!("{path}.{key}"), own, &fresh[key])),
            // Where scores may move at all, one row changes a small class's figures beyond any tolerance.
            Value::Array(items) if self.tolerance < 1e-3 => {
                items.iter().enumerate().for_each(|(place, own)| {
                    self.walk(&format!("{path}.{place}"), own, &fresh[place])
                });
            }
            Value::Number(number) => {
                let number = number.as_f64().unwrap_or(f64::NAN);
                let allowed = if path.ends_with("rows") {
                    0.0
                } else {
                    self.tolerance * number.abs().max(1.0)
                };
                self.numbers += 1;
                if !fresh.as_f64().is_some_and(|fresh| (fresh - number).abs() <= allowed) {
                    self.differences.push(format!("{path} was {stored} and is {fresh}"));
                }
            }
            _ => {}
        }
    }
}
