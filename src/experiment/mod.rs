//! An experiment is some files and some settings. The engine turns it into results, stage by stage,
//! and caches each stage on the settings that it depends on.

pub mod axes;
mod cache;
pub mod catalog;
pub mod data;
pub mod fit;
pub mod inputs;
pub mod labels;
pub mod link;
mod recipe;
pub mod reference;
mod report;
pub mod scores;
pub mod view;

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::base::Result;
use crate::settings::{Setting, Settings};
use crate::source::Source;
use cache::Cache;
use catalog::Stage;

pub use recipe::{Feature, Recipe};

/// Chosen by whoever loads the file, and never reused.
pub type FileId = u32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    pub files: Vec<FileId>,
    pub settings: Settings,
}

/// Owns the files that have been read, and everything computed from them.
#[derive(Default)]
pub struct Engine {
    sources: RefCell<BTreeMap<FileId, Rc<Source>>>,
    cache: Cache,
}

impl Engine {
    pub fn add(&self, id: FileId, source: Source) {
        self.sources.borrow_mut().insert(id, Rc::new(source));
    }

    /// Forgets a file, and all results.
    pub fn remove(&self, id: FileId) {
        self.sources.borrow_mut().remove(&id);
        self.cache.clear();
    }

    pub fn run(&self, experiment: &Experiment) -> Run<'_> {
        Run { engine: self, files: experiment.files.clone(), settings: experiment.settings.clone() }
    }
}

/// One experiment in an engine. Its methods, spread over this module's files, are the stages.
#[derive(Clone)]
pub struct Run<'a> {
    engine: &'a Engine,
    files: Vec<FileId>,
    pub settings: Settings,
}

impl Run<'_> {
    /// A variant, which shares every stage before the changed setting's.
    pub fn with(&self, setting: &Setting, value: impl ToString) -> Self {
        self.with_settings(self.settings.with(setting, value))
    }

    pub fn with_settings(&self, settings: Settings) -> Self {
        Self { settings, ..self.clone() }
    }

    /// Equal for two runs if everything up to and including `stage` is.
    pub fn key(&self, stage: Stage) -> String {
        let mut key = format!("{:?}", self.files);
        for (name, value) in
            self.settings.iter().filter(|(name, _)| catalog::stage_of(name) <= stage)
        {
            write!(key, "{name}={value:?}").ok();
        }
        key
    }

    /// Computes a value at most once for each `name` and each state of the stages up to `stage`.
    pub async fn cached<T: Any + Weigh>(
        &self,
        stage: Stage,
        name: &str,
        compute: impl Future<Output = Result<T>>,
    ) -> Result<Rc<T>> {
        let key = format!("{name}|{}", self.key(stage));
        if let Some(known) = self.engine.cache.get(&key) {
            return known;
        }
        // Boxing keeps the futures of later stages from containing those of all earlier ones.
        let computed = Box::pin(compute).await.map(Rc::new);
        self.engine.cache.insert(
            key,
            computed.clone(),
            computed.as_ref().map_or(0, |value| value.bytes()),
        );
        computed
    }
}

/// What a cached value adds to memory, beyond what it shares with earlier stages.
pub trait Weigh {
    fn bytes(&self) -> usize {
        0
    }
}

impl<T> Weigh for Vec<T> {
    fn bytes(&self) -> usize {
        self.len() * size_of::<T>()
    }
}
