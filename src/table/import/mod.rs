//! Text to a table: CSV and its kin, ARFF and Zeek logs.

mod arff;
mod cells;
mod convert;
mod delimited;
mod dialect;
mod json_lines;
mod kdd;
mod numbers;
mod roles;
pub mod times;
mod typing;
mod zeek;

use super::{Column, Role, Table, Values};
use crate::base::{Notice, Result};
use crate::refuse;
use crate::settings::{Setting, Settings};

use cells::Pass;
pub use convert::{Type, convert};
use dialect::{Delimiter, Header};
use numbers::Decimal;
use times::DateOrder;

/// The longest text that is read as a table, after unzipping.
pub const MAX_TEXT_BYTES: usize = 1_000_000_000;

pub const DELIMITER: Setting = Setting::one_of::<Delimiter>("delimiter", "Separator")
    .help("The character between the cells of a table file.")
    .folded();
pub const HEADER: Setting = Setting::one_of::<Header>("header", "First row")
    .help("Whether a table's first row names its columns.")
    .folded();
pub const DECIMAL: Setting = Setting::one_of::<Decimal>("decimal", "Decimal mark")
    .help("Whether 1,234 is a little over one, or over a thousand.")
    .folded();
pub const DATES: Setting = Setting::one_of::<DateOrder>("dates", "Dates")
    .help("Whether 01/02/2024 is in January or in February.")
    .folded();
pub const SETTINGS: &[&Setting] = &[&DELIMITER, &HEADER, &DECIMAL, &DATES];

#[derive(Clone, Debug, Default)]
pub struct Imported {
    pub table: Table,
    /// How the file was read, in words: "semicolons, a header, decimal commas".
    pub format: String,
    /// The column that the format itself marks as the label.
    pub label: Option<String>,
    pub notices: Vec<Notice>,
}

pub async fn read(bytes: &[u8], settings: &Settings) -> Result<Imported> {
    // The strict check is ten times as fast.
    let decoded = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
    let text = decoded.trim_start_matches('\u{feff}');
    let mut pass = Pass { text, settings, mixed: Vec::new() };
    let mut imported = read_once(&mut pass).await?;
    if !pass.mixed.is_empty() {
        drop(imported);
        imported = read_once(&mut pass).await?;
    }
    if imported.table.row_count() == 0 {
        refuse!("It is not a capture, and as a table it has no rows.");
    }
    if matches!(decoded, std::borrow::Cow::Owned(_)) {
        imported.notices.push(Notice::warning(
            "Some bytes are not UTF-8 and were replaced by \u{fffd}. Save it as \"CSV UTF-8\" to keep them.",
        ));
    }
    imported.table.columns.iter_mut().for_each(roles::guess);
    imported.label = imported.label.or_else(|| roles::label_by_name(&imported.table));
    Ok(imported)
}

async fn read_once(pass: &mut Pass<'_>) -> Result<Imported> {
    if zeek::recognise(pass.text) {
        zeek::read(pass).await
    } else if arff::recognise(pass.text) {
        arff::read(pass).await
    } else if json_lines::recognise(pass.text) {
        json_lines::read(pass).await
    } else {
        delimited::read(pass).await
    }
}

/// Tables one under another, with columns matched by name.
pub fn stack(tables: &[&Table]) -> Table {
    if let [only] = tables {
        return (*only).clone();
    }
    let mut columns: Vec<Column> = Vec::new();
    let mut seen = rustc_hash::FxHashSet::default();
    let by_name: Vec<rustc_hash::FxHashMap<String, &Column>> = (tables.iter())
        .map(|table| {
            table.columns.iter().map(|column| (column.name.to_lowercase(), column)).collect()
        })
        .collect();
    for first in tables.iter().flat_map(|table| &table.columns) {
        let name = first.name.to_lowercase();
        let parts: Vec<_> = (by_name.iter().zip(tables))
            .map(|(columns, table)| {
                (columns.get(&name).map(|found| &*found.values), table.row_count())
            })
            .collect();
        if seen.insert(name) {
            let mut column = first.with_values(Values::concat(&parts));
            if column.role == Role::Feature && parts.iter().any(|part| part.0.is_none()) {
                column.role = Role::Uneven;
            }
            columns.push(column);
        }
    }
    Table { columns }
}
