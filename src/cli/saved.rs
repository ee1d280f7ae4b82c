//! Starts from a saved experiment or a package, if one is among the files.

use std::path::PathBuf;
use std::rc::Rc;

use pcaplab::base::Result;
use pcaplab::experiment::catalog::SAMPLE;
use pcaplab::experiment::{Engine, Experiment};
use pcaplab::handover::archive::{self, Entry, Opened};
use pcaplab::handover::rerun;
use pcaplab::handover::saved::Prose;
use pcaplab::refuse;
use pcaplab::source::Source;

use crate::files::{self, OnDisk};

pub struct Reopened {
    pub experiment: Experiment,
    pub prose: Prose,
    /// A package's, as JSON.
    pub results: Option<String>,
}

pub async fn reopen(engine: &Engine, paths: &[PathBuf]) -> Result<Option<Reopened>> {
    // A look at the start of a pipe would use it up.
    for path in paths.iter().filter(|path| path.is_file()) {
        if let Some((opened, carried)) =
            archive::open(&path.to_string_lossy(), &OnDisk(path.clone())).await?
        {
            let mut others = Vec::from_iter(paths.iter().filter(|other| *other != path).cloned());
            if others.is_empty() && carried.is_empty() {
                let beside = opened.saved.inputs.iter().filter_map(|input| {
                    Some(path.with_file_name(std::path::Path::new(&input.name).file_name()?))
                });
                others.extend(beside.filter(|own| {
                    own.is_file() && !opened.saved.settings.contains_key(SAMPLE.key)
                }));
            }
            return restore(engine, opened, carried, &others).await.map(Some);
        }
    }
    Ok(None)
}

async fn restore(
    engine: &Engine,
    opened: Opened,
    carried: Vec<Entry>,
    paths: &[PathBuf],
) -> Result<Reopened> {
    let settings = opened.saved.parsed_settings().0;
    let mut ids = if paths.is_empty() && !settings.is_set(&SAMPLE) {
        Vec::new()
    } else {
        files::load(engine, paths, &settings).await?
    };
    for (name, bytes) in carried.into_iter().filter(|_| paths.is_empty()) {
        engine.add(
            ids.len() as u32,
            Source::read_with(&name, Rc::new(bytes), &settings, |_| Ok(())).await?,
        );
        ids.push(ids.len() as u32);
    }
    let sources = engine.sources(&ids);
    let search = rerun::search(&opened.saved, &sources).await?;
    let Some(restored) = search.restored else {
        refuse!("{} Name the experiment's own inputs after it.", search.explain());
    };
    restored.complaints.iter().for_each(|complaint| eprintln!("{complaint}"));
    search.strangers.iter().for_each(|name| {
        eprintln!("{name}: not one of the experiment's inputs, so it is left out.")
    });
    for (id, name) in &restored.files {
        if let Some((_, source)) =
            sources.iter().find(|(own, source)| own == id && source.name != *name)
        {
            engine.add(*id, source.renamed(name).await?);
        }
    }
    let experiment = Experiment {
        files: restored.files.iter().map(|file| file.0).collect(),
        settings: restored.settings,
    };
    Ok(Reopened { experiment, prose: restored.prose, results: opened.results })
}
