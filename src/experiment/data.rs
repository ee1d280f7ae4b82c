//! Files to rows, and those rows reshaped by hand.

use std::hash::Hasher;
use std::rc::Rc;

use super::catalog::{SAMPLE, Stage};
use super::files::Files;
use super::labels::{self, Method};
use super::{Run, Weigh};
use crate::base::words::{list, shorten};
use crate::base::{NONE, Notice, Problem, Result};
use crate::features::{self, FILTER, ROWS, RowKind};
use crate::refuse;
use crate::settings::{Choices, Setting, Settings};
use crate::source::toys::Toy;
use crate::table::import::{self, COLUMN_NAME, COLUMN_TYPE, Content, Type};
use crate::table::{
    Account, Column, Dataset, NO_TIME, Origin, Role, Table, Texts, Values, formula,
};

pub const COLUMN_ROLE: Setting = Setting::text("column.#.role", "Role")
    .help("Its role: feature, address, port, clock, identifier, text, label or optional.");
pub const DERIVE: Setting = Setting::text("derive.#", "New column").example("share = fwd_bytes / bytes")
    .help("A column made from others by + - * / ^, abs, floor, log, log10, round and sqrt: ratio = fwd_bytes / bytes.");
pub const WHERE: Setting = Setting::text("where", "Keep rows where").example("packets > 3")
    .help("Keeps the rows that match: packets > 3 && duration < 60. A packet's field holds if it does for any of a row's packets.")
    .private();
pub const SETTINGS: &[&Setting] = &[&COLUMN_ROLE, &DERIVE, &WHERE];

impl Weigh for Dataset {
    fn bytes(&self) -> usize {
        self.memory()
    }
}

impl Run<'_> {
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
    let (mut kept, _) = dataset.keep(&matched.rows, features::rows::FILTERED_OUT).await;
    if kept.is_empty() {
        let caveats = String::from_iter(matched.caveats.iter().map(|own| format!("{} ", own.text)));
        refuse!("No {} passes {place}, {text}. {caveats}Loosen it.", dataset.noun);
    }
    kept.notices.extend(matched.caveats);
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
    let is_complete =
        |column: &&Column| (0..column.values.len()).all(|row| !column.values.is_missing(row));
    let clocks =
        || table.columns.iter().filter(|column| matches!(*column.values, Values::Times(_)));
    let clock = clocks().find(is_complete).or(clocks().next());
    let connections = connections(&table);
    let files_of_rows = (0..)
        .zip(&tables)
        .flat_map(|(file, table)| (0..table.row_count() as u32).map(move |record| (file, record)));
    let origin = |(row, (file, record)): (usize, (u32, u32))| {
        let time_ns = match clock.map(|column| &*column.values) {
            Some(Values::Times(times)) => times[row],
            _ => NO_TIME,
        };
        let group = connections.as_ref().map_or(row as u64, |connections| connections[row]);
        Origin { file, packets: 0..0, record, time_ns, end_ns: time_ns, group: Some(group) }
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
    dataset.notices.extend(nearly_numbers(&dataset.table, settings));
    keep_matching(files, &dataset, settings.get(&FILTER), "the filter").await
}

/// Offers to convert the first column that is text only because of a few words among its numbers.
fn nearly_numbers(table: &Table, settings: &Settings) -> Option<Notice> {
    const LOOKED_AT: usize = 200;
    let chosen = import::wanted_types(settings);
    table.columns.iter().find_map(|column| {
        let is_open = matches!(column.role, Role::Feature | Role::Identifier | Role::Text)
            && chosen.iter().all(|own| own.0 != column.name);
        let texts = column.values.as_texts().filter(|_| is_open)?;
        let (numbers, words): (Vec<&String>, Vec<&String>) = texts
            .dictionary
            .iter()
            .take(LOOKED_AT)
            .partition(|text| Content::of(text) == Content::Number);
        let word =
            words.first().filter(|_| words.len() <= 3 && numbers.len() >= 5 * words.len())?;
        let fixed = &mut settings.clone();
        fixed.set_entry(&COLUMN_NAME, &column.name, &COLUMN_TYPE, "number").ok()?;
        let is_of_entry = |&(key, _): &(&str, &str)| {
            settings.iter().all(|own| own.0 != key) && key.starts_with("column.")
        };
        let text = format!(
            "{} is read as text, since \"{}\" stands among its numbers.",
            column.name,
            shorten(word, 30)
        );
        Some(
            Notice::warning(text)
                .with_fix("Read it as numbers", &Vec::from_iter(fixed.iter().filter(is_of_entry))),
        )
    })
}

/// For a table with two address columns, a number that the rows of one connection share.
fn connections(table: &Table) -> Option<Vec<u64>> {
    let hashes = |column: &Column| {
        column.values.to_texts().map(u64::from(NONE), |text| {
            let mut hasher = siphasher::sip::SipHasher13::new();
            hasher.write(text.as_bytes());
            hasher.finish()
        })
    };
    let [sources, destinations] =
        <[_; 2]>::try_from(table.address_columns().into_iter().map(hashes).collect::<Vec<_>>())
            .ok()?;
    let ports =
        <[_; 2]>::try_from(table.port_columns().into_iter().map(hashes).collect::<Vec<_>>()).ok();
    let end = |host: u64, side: usize, row: usize| {
        host.wrapping_mul(ports.as_ref().map_or(1, |ports| ports[side][row] | 1))
    };
    Some(
        (0..sources.len())
            .map(|row| end(sources[row], 0, row).wrapping_add(end(destinations[row], 1, row)))
            .collect(),
    )
}
