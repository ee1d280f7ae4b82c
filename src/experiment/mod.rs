//! An experiment is some files and some settings. The engine turns it into results, stage by stage,
//! and caches each stage on the settings that it depends on.

pub mod anomalies;
pub mod audit;
pub mod axes;
mod cache;
pub mod catalog;
pub mod data;
pub mod evidence;
pub mod files;
pub mod fit;
mod hosts;
pub mod inputs;
pub mod job;
pub mod labels;
pub mod link;
pub mod marking;
pub mod operating;
pub mod quote;
mod recipe;
pub mod reduce;
pub mod reference;
mod report;
pub mod scores;
pub mod trial;
pub mod variants;
pub mod view;
pub mod widget;

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::base::Result;
use crate::evaluate::split::{Part, Split};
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
    /// Seconds since any fixed moment. Without one, nothing is timed.
    clock: Option<fn() -> f64>,
}

impl Engine {
    pub fn with_clock(clock: fn() -> f64) -> Self {
        Self { clock: Some(clock), ..Self::default() }
    }

    /// The outcome of some work, and the seconds that it took, not counting its pauses.
    async fn timed<T>(&self, work: impl Future<Output = T>) -> (T, f64) {
        let (mut work, mut seconds, now) =
            (std::pin::pin!(work), 0.0, || self.clock.map_or(0.0, |clock| clock()));
        let outcome = std::future::poll_fn(|context| {
            let started = now();
            let step = work.as_mut().poll(context);
            seconds += now() - started;
            step
        })
        .await;
        (outcome, seconds)
    }

    pub fn add(&self, id: FileId, source: Source) {
        self.sources.borrow_mut().insert(id, Rc::new(source));
    }

    /// Forgets a file, and all results.
    pub fn remove(&self, id: FileId) {
        self.sources.borrow_mut().remove(&id);
        self.cache.clear();
    }

    pub fn packet_count(&self) -> usize {
        self.sources
            .borrow()
            .values()
            .filter_map(|source| source.capture())
            .map(|own| own.weight())
            .sum()
    }

    /// Those of `ids` that have been read.
    pub fn sources(&self, ids: &[FileId]) -> Vec<(FileId, Rc<Source>)> {
        ids.iter().filter_map(|&id| Some((id, self.sources.borrow().get(&id)?.clone()))).collect()
    }

    pub fn run(&self, experiment: &Experiment) -> Run<'_> {
        Run {
            engine: self,
            files: experiment.files.clone(),
            settings: experiment.settings.clone(),
            own_split: None,
        }
    }
}

/// One experiment in an engine. Its methods, spread over this module's files, are the stages.
#[derive(Clone)]
pub struct Run<'a> {
    engine: &'a Engine,
    files: Vec<FileId>,
    pub settings: Settings,
    /// A split that no setting describes, and its name in cache keys.
    own_split: Option<(String, Rc<Split>)>,
}

impl Run<'_> {
    /// A variant, which shares every stage before the changed setting's.
    pub fn with(&self, setting: &Setting, value: impl ToString) -> Self {
        self.with_settings(self.settings.with(setting, value))
    }

    pub fn with_settings(&self, settings: Settings) -> Self {
        Self { settings, ..self.clone() }
    }

    /// A variant in which each row is on the given side. `name` must tell it from other such splits.
    fn with_split(&self, name: String, parts: Vec<Option<Part>>) -> Self {
        Self { own_split: Some((name, Rc::new(Split::of_parts(parts)))), ..self.clone() }
    }

    /// Equal for two runs if everything up to and including `stage` is.
    pub fn key(&self, stage: Stage) -> String {
        let mut key = format!("{:?}", self.files);
        for (name, value) in
            self.settings.iter().filter(|(name, _)| catalog::stage_of(name) <= stage)
        {
            write!(key, "{name}={value:?}").ok();
        }
        key.extend(
            self.own_split.iter().filter(|_| stage >= Stage::Split).map(|(name, _)| name.as_str()),
        );
        key
    }

    /// The values of some settings, for a cache key.
    fn values(&self, settings: &[&Setting]) -> String {
        let own = self
            .settings
            .iter()
            .filter(|(key, _)| settings.iter().any(|setting| setting.answers_to(key)));
        format!("{:?}", own.collect::<Vec<_>>())
    }

    /// Computes a value at most once for each `name` and each state of the stages up to `stage`.
    pub fn cached<'f, T: Any + Weigh>(
        &'f self,
        stage: Stage,
        name: &str,
        compute: impl Future<Output = Result<T>> + 'f,
    ) -> impl Future<Output = Result<Rc<T>>> + 'f {
        // Boxing keeps the futures of later stages from containing those of all earlier ones.
        self.engine.cache.get_or_insert(format!("{name}|{}", self.key(stage)), Box::pin(compute))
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

impl<A, B> Weigh for (A, B) {}
