//! The first stage: the files as the settings have them read, and joined where they belong together.

use std::rc::Rc;

use super::catalog::{SAMPLE, Stage};
use super::data::toy;
use super::{FileId, Run, Weigh};
use crate::base::{Notice, Order, Problem, Result};
use crate::capture::{MAX_PACKETS, disguise};
use crate::features::{Input, RowFields};
use crate::refuse;
use crate::settings::Settings;
use crate::source::series::{self, JOIN};
use crate::source::{Content, Source};
use crate::table::Dataset;
use crate::table::filter::{self, Matches};
use crate::table::import::Imported;

/// An experiment's files, by name, so that the order of dropping them changes nothing.
pub struct Files {
    /// Those that rows are made from: the captures, or the tables if there is none. Consecutive
    /// files of one capture are one here.
    pub data: Vec<Rc<Source>>,
    /// Tables that came with captures. They can hold labels.
    pub side_tables: Vec<Rc<Source>>,
    /// Each file as it was given, with the side tables last.
    given: Vec<(FileId, Rc<Source>)>,
    /// What concerns no one file.
    pub notices: Vec<Notice>,
    /// The memory of changed copies.
    own_bytes: usize,
}

/// A packet's record, and its entries in the conversations.
const BYTES_PER_PACKET: usize = 76;

impl Weigh for Files {
    fn bytes(&self) -> usize {
        self.own_bytes
    }
}

impl Weigh for Source {
    fn bytes(&self) -> usize {
        match &self.content {
            Content::Capture(capture) => capture.weight() * BYTES_PER_PACKET,
            Content::Table(imported) => imported.table.memory(),
        }
    }
}

impl Files {
    /// Each file as it was given.
    pub fn all(&self) -> impl Iterator<Item = &Rc<Source>> {
        self.given.iter().map(|(_, source)| source)
    }

    /// The data, and then the side tables.
    pub fn as_read(&self) -> impl Iterator<Item = &Rc<Source>> {
        self.data.iter().chain(&self.side_tables)
    }

    pub fn id(&self, name: &str) -> Option<FileId> {
        Some(self.given.iter().find(|(_, source)| source.name == name)?.0)
    }

    /// Empty if the data are tables.
    pub fn inputs(&self) -> Vec<Input<'_>> {
        self.data
            .iter()
            .filter_map(|source| Some(Input { source, capture: source.capture()? }))
            .collect()
    }

    pub fn tables(&self) -> Vec<&Imported> {
        self.data.iter().filter_map(|source| source.table()).collect()
    }

    pub fn fields<'a>(&'a self, dataset: &'a Dataset) -> RowFields<'a> {
        let names = |source: &'a Rc<Source>| source.parts().iter().map(|part| part.name).collect();
        let file_names = self.data.iter().map(names).collect();
        RowFields { dataset, file_names, inputs: self.inputs() }
    }

    /// The rows of `dataset` that pass a filter. `place` says where the filter was typed.
    pub async fn matching(&self, dataset: &Dataset, text: &str, place: &str) -> Result<Matches> {
        let matched = filter::matches(text, &self.fields(dataset)).await;
        matched.map_err(|problem| Problem(format!("In {place}: {problem}")))
    }
}

impl Run<'_> {
    pub async fn files(&self) -> Result<Rc<Files>> {
        let compute = async {
            let mut notices = Vec::new();
            let mut given = self.given_files(&mut notices).await;
            if given.is_empty() {
                refuse!("There is no data yet. Drop a capture or a table, or choose a sample.");
            }
            let has_captures = given.iter().any(|(_, source)| source.capture().is_some());
            let is_side_table = |source: &Source| has_captures && source.table().is_some();
            given.order_by(|(_, source)| (is_side_table(source), source.name.clone()));
            let sources = given.iter().map(|(_, source)| source.clone());
            let (side_tables, mut data): (_, Vec<_>) =
                sources.partition(|source| is_side_table(source));
            if has_captures && data.len() > 1 {
                data = self.joined(&data, &mut notices).await?;
            }
            let own_bytes = disguise_all(&mut data, &self.settings).await?;
            Ok(Files { data, side_tables, given, notices, own_bytes })
        };
        self.cached(Stage::Import, "files", compute).await
    }

    async fn given_files(&self, notices: &mut Vec<Notice>) -> Vec<(FileId, Rc<Source>)> {
        if let Some(toy) = toy(&self.settings) {
            let points = toy.table(&self.settings);
            return vec![(0, Rc::new(Source::made_up(self.settings.get(&SAMPLE), points)))];
        }
        let mut given = self.engine.sources(&self.files);
        for (id, source) in given.iter_mut().filter(|own| !own.1.was_read_under(&self.settings)) {
            let key = format!("file {id} read under {}", source.reading(&self.settings));
            let again = self
                .engine
                .cache
                .get_or_insert(key, Box::pin(source.read_again(&self.settings)))
                .await;
            match again {
                Ok(again) => *source = again,
                // One setting serves all files, and may have been meant for another.
                Err(problem) => notices.push(Notice::warning(format!(
                    "{problem} So it is still read as it was before the settings changed."
                ))),
            }
        }
        given
    }

    async fn joined(
        &self,
        captures: &[Rc<Source>],
        notices: &mut Vec<Notice>,
    ) -> Result<Vec<Rc<Source>>> {
        let (all_series, doubts) = series::find(captures, self.settings.choice(&JOIN)).await;
        notices.extend(doubts);
        let mut joined = Vec::new();
        for series in all_series {
            if let [only] = &series[..] {
                joined.push(only.clone());
                continue;
            }
            let names = Vec::from_iter(series.iter().map(|part| &part.name));
            let key = format!(
                "{names:?} of {:?} joined under {}",
                self.files,
                series[0].reading(&self.settings)
            );
            let join = Box::pin(Source::joined(&series, &self.settings));
            joined.push(self.engine.cache.get_or_insert(key, join).await?);
        }
        joined.order_by(|source| source.name.clone());
        Ok(joined)
    }
}

/// Replaces each capture by a changed copy, if the settings ask for that. Returns the copies' memory.
async fn disguise_all(sources: &mut [Rc<Source>], settings: &Settings) -> Result<usize> {
    if !disguise::is_asked_for(settings) {
        return Ok(0);
    }
    let plain = sources.to_vec();
    let captures = Vec::from_iter(plain.iter().filter_map(|source| source.capture()));
    let real: usize = captures.iter().map(|capture| capture.packets.len()).sum();
    let packets = real as f64 * (1.0 + settings.optional_number(&disguise::COVER).unwrap_or(0.0));
    if packets > MAX_PACKETS as f64 / 2.0 {
        refuse!(
            "A disguise takes up to 10 million packets, cover included. Drop a part of the capture."
        );
    }
    for (source, capture) in sources.iter_mut().zip(&captures) {
        *source = Rc::new(source.with_content(Content::Capture(Box::new(
            capture.disguised(&captures, settings).await,
        ))));
    }
    Ok(packets as usize * BYTES_PER_PACKET)
}
