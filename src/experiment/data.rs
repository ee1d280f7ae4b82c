//! The first stages: files to rows, and those rows reshaped by hand.

use std::hash::Hasher;
use std::rc::Rc;

use super::catalog::{SAMPLE, Stage};
use super::labels::{self, Method};
use super::{Run, Weigh};
use crate::base::words::list;
use crate::base::{NONE, Notice, Order, Problem, Result};
use crate::capture::{MAX_PACKETS, disguise};
use crate::features::{self, FILTER, Input, ROWS, RowFields, RowKind};
use crate::refuse;
use crate::settings::{Choices, Setting, Settings};
use crate::source::Source;
use crate::source::toys::Toy;
use crate::table::filter::{self, Matches};
use crate::table::import::{self, Imported, Type};
use crate::table::{
    Account, Column, Dataset, NO_TIME, Origin, Role, Table, Texts, Values, formula,
};

pub const COLUMN_NAME: Setting =
    Setting::text("column.#.name", "Column").help("A column whose type or role is changed.");
pub const COLUMN_TYPE: Setting =
    Setting::text("column.#.type", "Type").help("Its type: number, category or time.");
pub const COLUMN_ROLE: Setting = Setting::text("column.#.role", "Role")
    .help("Its role: feature, address, port, clock, identifier, text or label.");
pub const DERIVE: Setting = Setting::text("derive.#", "New column").example("share = fwd_bytes / bytes")
    .help("A column made from others by + - * / ^, abs, floor, log, log10, round and sqrt: ratio = fwd_bytes / bytes.");
pub const WHERE: Setting = Setting::text("where", "Keep rows where").example("packets > 3")
    .help("Keeps the rows that match: packets > 3 && duration < 60. A packet's field holds if it does for any of a row's packets.")
    .private();
pub const SETTINGS: &[&Setting] = &[&COLUMN_NAME, &COLUMN_TYPE, &COLUMN_ROLE, &DERIVE, &WHERE];

/// An experiment's files, by name, so that the order of dropping them changes nothing.
pub struct Files {
    /// Those that rows are made from: the captures, or the tables if there is none.
    pub data: Vec<Rc<Source>>,
    /// Tables that came with captures. They can hold labels.
    pub side_tables: Vec<Rc<Source>>,
    /// The id of each, in the order of [`Self::all`].
    pub ids: Vec<super::FileId>,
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

impl Weigh for Dataset {
    fn bytes(&self) -> usize {
        self.memory()
    }
}

impl Files {
    pub fn all(&self) -> impl Iterator<Item = &Rc<Source>> {
        self.data.iter().chain(&self.side_tables)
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

    /// The rows of `dataset` that pass a filter. `place` says where the filter was typed.
    pub async fn matching(&self, dataset: &Dataset, text: &str, place: &str) -> Result<Matches> {
        let inputs = self.inputs();
        let matched = filter::matches(text, &RowFields::new(dataset, &inputs)).await;
        matched.map_err(|problem| Problem(format!("In {place}: {problem}")))
    }
}

impl Run<'_> {
    pub async fn files(&self) -> Result<Rc<Files>> {
        let compute = async {
            let is_overruled = import::SETTINGS.iter().any(|setting| self.settings.is_set(setting));
            let mut sources = Vec::new();
            if let Some(toy) = toy(&self.settings) {
                let points = toy.table(&self.settings);
                sources.push((0, Rc::new(Source::made_up(self.settings.get(&SAMPLE), points))));
            }
            for &id in self.files.iter().filter(|_| toy(&self.settings).is_none()) {
                let Some(mut source) = self.engine.sources.borrow().get(&id).cloned() else {
                    continue;
                };
                if is_overruled && source.is_text() {
                    source = Rc::new(source.read_again(&self.settings).await?);
                }
                sources.push((id, source));
            }
            if sources.is_empty() {
                refuse!("There is no data yet. Drop a capture or a table, or choose a sample.");
            }
            let has_captures = sources.iter().any(|(_, source)| source.capture().is_some());
            let is_side_table = |source: &Source| has_captures && source.table().is_some();
            sources.order_by(|(_, source)| (is_side_table(source), source.name.clone()));
            let (ids, sources): (Vec<_>, Vec<_>) = sources.into_iter().unzip();
            let (side_tables, mut data): (_, Vec<_>) =
                sources.into_iter().partition(|source| is_side_table(source));
            let own_bytes = disguise_all(&mut data, &self.settings).await?;
            Ok(Files { data, side_tables, ids, own_bytes })
        };
        self.cached(Stage::Import, "files", compute).await
    }

    /// What one row is, if the rows are made of packets.
    pub async fn row_kind(&self) -> Result<Option<RowKind>> {
        let files = self.files().await?;
        let wants_windows = self.settings.choice::<RowKind>(&ROWS) == RowKind::Auto
            && matches!(labels::method(&files, &self.settings), Ok(Method::Timeline(_)));
        let inputs = files.inputs();
        let kind = if wants_windows {
            RowKind::Windows
        } else {
            RowKind::resolve(&inputs, &self.settings)
        };
        Ok((!inputs.is_empty()).then_some(kind))
    }

    async fn rows(&self) -> Result<Rc<Dataset>> {
        let (files, kind) = (self.files().await?, self.row_kind().await?);
        let compute = async {
            let mut dataset = match kind {
                Some(kind) => features::build(&files.inputs(), kind, &self.settings).await?,
                None => stack(&files, &self.settings).await?,
            };
            let mut names = Texts::from_iter(files.data.iter().map(|source| Some(&source.name)));
            names.codes =
                dataset.origins.iter().map(|origin| names.codes[origin.file as usize]).collect();
            dataset.table.push(
                Column::texts("file", names)
                    .role(Role::Identifier)
                    .help("The file that it came from."),
            );
            Ok(dataset)
        };
        self.cached(Stage::Rows, &format!("rows {kind:?}"), compute).await
    }

    /// The rows with their changed and added columns, after `where`.
    pub async fn shaped(&self) -> Result<Rc<Dataset>> {
        let rows = self.rows().await?;
        let compute = async {
            let mut dataset = Dataset::clone(&rows);
            retype(&mut dataset, &self.settings);
            for (_, text) in self.settings.indexed(&DERIVE) {
                let derived = formula::derive(text, &dataset.table);
                dataset.table.push(
                    derived.map_err(|problem| Problem(format!("In a new column: {problem}")))?,
                );
            }
            match self.settings.text(&WHERE) {
                Some(text) => {
                    keep_matching(&*self.files().await?, &dataset, text, "the row filter").await
                }
                None => Ok(dataset),
            }
        };
        self.cached(Stage::Shape, &format!("shaped {:?}", self.row_kind().await?), compute).await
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
        *source = Rc::new(source.with_capture(capture.disguised(&captures, settings).await));
    }
    Ok(packets as usize * BYTES_PER_PACKET)
}

/// The made-up sample that is in use, if any.
pub fn toy(settings: &Settings) -> Option<Toy> {
    Toy::from_key(settings.get(&SAMPLE))
}

async fn keep_matching(
    files: &Files,
    dataset: &Dataset,
    text: &str,
    place: &str,
) -> Result<Dataset> {
    if text.trim().is_empty() {
        return Ok(dataset.clone());
    }
    let matched = files.matching(dataset, text, place).await?;
    let (kept, _) = dataset.keep(&matched.rows, features::rows::FILTERED_OUT).await;
    if kept.is_empty() {
        refuse!("No {} passes {place}, {text}. Loosen it.", dataset.noun);
    }
    Ok(kept)
}

fn retype(dataset: &mut Dataset, settings: &Settings) {
    let mut unknown = Vec::new();
    for (index, name) in settings.indexed(&COLUMN_NAME) {
        let Some(position) = dataset.table.position(name) else {
            unknown.push(name);
            continue;
        };
        let column = &mut dataset.table.columns[position];
        for (setting, value) in [&COLUMN_TYPE, &COLUMN_ROLE]
            .into_iter()
            .filter_map(|s| Some((s, settings.at(s, index)?)))
        {
            match (Type::from_key(value), Role::from_key(value)) {
                (Some(wanted), _) if setting.key == COLUMN_TYPE.key => {
                    *column = import::convert(column, wanted)
                }
                (_, Some(role)) if setting.key == COLUMN_ROLE.key => column.role = role,
                _ => unknown.push(value),
            }
        }
    }
    if !unknown.is_empty() {
        dataset.notices.push(Notice::warning(format!(
            "Ignored, as no column, type or role here: {}.",
            list(&unknown)
        )));
    }
}

async fn stack(files: &Files, settings: &Settings) -> Result<Dataset> {
    let tables: Vec<&Table> = files.tables().into_iter().map(|imported| &imported.table).collect();
    crate::table::check_size(
        tables.iter().map(|table| table.row_count()).sum(),
        tables[0].columns.len(),
        8.0,
    )?;
    let mut table = import::stack(&tables);
    for column in table.columns.iter_mut().filter(|column| column.role != Role::Uneven) {
        if let Some(role) = features::nprint::role_of(&column.name) {
            (column.role, column.unit) = (role, crate::base::Unit::Plain);
        }
    }
    let clock = table.columns.iter().find(|column| matches!(*column.values, Values::Times(_)));
    let connections = connections(&table);
    let files_of_rows =
        (0..).zip(&tables).flat_map(|(file, table)| std::iter::repeat_n(file, table.row_count()));
    let origin = |(row, file): (usize, u32)| {
        let time_ns = match clock.map(|column| &*column.values) {
            Some(Values::Times(times)) => times[row],
            _ => NO_TIME,
        };
        let group = connections.as_ref().map_or(row as u64, |connections| connections[row]);
        Origin { file, packets: 0..0, time_ns, end_ns: time_ns, group: Some(group) }
    };
    let mut dataset = Dataset {
        noun: if toy(settings).is_some() { "point" } else { "row" },
        origins: Rc::new(files_of_rows.enumerate().map(origin).collect()),
        accounts: tables.iter().map(|table| Account::new(table.row_count())).collect(),
        has_connections: connections.is_some(),
        table,
        ..Dataset::default()
    };
    let uneven = dataset.table.columns.iter().filter(|column| column.role == Role::Uneven);
    let uneven: Vec<&String> = uneven.map(|column| &column.name).collect();
    if !uneven.is_empty() {
        dataset.notices.push(Notice::warning(format!(
            "Some files lack {}, so models do not use that.",
            list(&uneven)
        )));
    }
    keep_matching(files, &dataset, settings.get(&FILTER), "the filter").await
}

/// For a table with two address columns, a number that the rows of one connection share.
fn connections(table: &Table) -> Option<Vec<u64>> {
    let of_role =
        |role: Role| table.columns.iter().filter(move |column| column.role == role).take(2);
    let hashes = |column: &Column| {
        column.values.to_texts().map(u64::from(NONE), |text| {
            let mut hasher = siphasher::sip::SipHasher13::new();
            hasher.write(text.as_bytes());
            hasher.finish()
        })
    };
    let [sources, destinations] =
        <[_; 2]>::try_from(of_role(Role::Address).map(hashes).collect::<Vec<_>>()).ok()?;
    let ports = <[_; 2]>::try_from(of_role(Role::Port).map(hashes).collect::<Vec<_>>()).ok();
    let end = |host: u64, side: usize, row: usize| {
        host.wrapping_mul(ports.as_ref().map_or(1, |ports| ports[side][row] | 1))
    };
    Some(
        (0..sources.len())
            .map(|row| end(sources[row], 0, row).wrapping_add(end(destinations[row], 1, row)))
            .collect(),
    )
}
