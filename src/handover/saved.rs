//! A saved experiment: its settings, its prose and its inputs' digests. This is a stored format.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::pseudonyms::Pseudonyms;
use super::seal::Seal;
use crate::base::{Problem, Result};
use crate::experiment::data::toy;
use crate::experiment::{Run, link};
use crate::refuse;
use crate::settings::Settings;

pub const FORMAT: u32 = 1;

/// What the student writes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Prose {
    pub title: String,
    pub author: String,
    /// One for each part of the report, in Markdown.
    pub parts: [String; 7],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    pub bytes: u64,
    pub sha256: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    /// The format's version. It comes first, so that a file's start tells what it is.
    pub pcaplab: u32,
    /// The release that wrote it.
    pub version: String,
    /// As in a link.
    pub settings: IndexMap<String, String>,
    /// Spelt out for the reader, since settings leave their defaults out.
    #[serde(default)]
    pub seeds: IndexMap<String, String>,
    pub inputs: Vec<Input>,
    #[serde(default)]
    pub prose: Prose,
    /// If the rest holds pseudonyms, all of it as it really is, under a key that only the inputs give.
    #[serde(default)]
    pub sealed: Option<String>,
    /// The SHA-256 of each other file of its package.
    #[serde(default)]
    pub contents: IndexMap<String, String>,
}

impl Prose {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn map(&self, change: impl Fn(&str) -> String) -> Self {
        let (title, author) = (change(&self.title), change(&self.author));
        Self { title, author, parts: self.parts.each_ref().map(|part| change(part)) }
    }
}

impl Saved {
    pub async fn of(run: &Run<'_>, prose: &Prose) -> Result<Self> {
        let mut inputs = Vec::new();
        for source in run.files().await?.all().filter(|_| toy(&run.settings).is_none()) {
            let own = source.fingerprint().await?;
            inputs.push(Input {
                name: source.name.clone(),
                bytes: own.bytes,
                sha256: own.sha256.clone(),
            });
        }
        let seeds = [
            &crate::learn::SEED,
            &crate::evaluate::split::SPLIT_SEED,
            &crate::experiment::labels::SAMPLE_SEED,
        ];
        Ok(Self {
            pcaplab: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            settings: spelt(&run.settings),
            seeds: seeds
                .iter()
                .map(|seed| (seed.key.into(), run.settings.get(seed).into()))
                .collect(),
            inputs,
            prose: prose.clone(),
            sealed: None,
            contents: IndexMap::new(),
        })
    }

    pub fn read(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            pcaplab: u32,
        }
        // Windows editors put a byte-order mark in front.
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let damaged = |error: serde_json::Error| {
            Problem(format!("The saved experiment is damaged: {error}."))
        };
        if serde_json::from_slice::<Versioned>(bytes).map_err(damaged)?.pcaplab > FORMAT {
            refuse!("It was saved by a newer Pcaplab. Open it with that release or a later one.");
        }
        serde_json::from_slice(bytes).map_err(damaged)
    }

    pub fn to_json(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }

    /// Its settings, and the complaints about them.
    pub fn parsed_settings(&self) -> (Settings, Vec<String>) {
        link::read(&self.settings)
    }

    /// A copy with pseudonyms, which holds this one under seal.
    pub fn pseudonymised(&self, pseudonyms: &Pseudonyms, seal: &Seal) -> Result<Self> {
        let input = |input: &Input| Input { name: pseudonyms.text(&input.name), ..input.clone() };
        Ok(Self {
            settings: spelt(&pseudonyms.settings(&self.parsed_settings().0)),
            inputs: self.inputs.iter().map(input).collect(),
            prose: self.prose.map(|text| pseudonyms.text(text)),
            sealed: Some(seal.close(self.to_json().as_bytes())?),
            ..self.clone()
        })
    }
}

fn spelt(settings: &Settings) -> IndexMap<String, String> {
    link::pairs(settings).into_iter().map(|(key, value)| (key.into(), value.into())).collect()
}
