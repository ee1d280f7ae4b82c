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
mod shape;
pub mod times;
mod typing;
mod zeek;
pub mod zones;

use super::{Column, Role, Table, Values};
use crate::base::{Notice, Result};
use crate::refuse;
use crate::settings::{Choices, Range, Setting, Settings};

use cells::Pass;
pub use convert::{Type, convert};
use dialect::{Delimiter, Header};
use numbers::Decimal;
pub use shape::Content;
use times::DateOrder;

/// The longest text that is read as a table, after unzipping.
pub const MAX_TEXT_BYTES: usize = 1_000_000_000;

crate::choices! {
    Encoding {
        Utf8 = "utf-8", "UTF-8";
        Windows1252 = "windows-1252", "Windows-1252";
    }
}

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
pub const UTC_OFFSET: Setting = Setting::number(
    "utc_offset",
    "Zone, in hours east of UTC",
    Range::real(-12.0, 14.0).or_unset("by its name"),
)
.help("For times whose zone has an unknown name, or one with several meanings, such as CST.")
.folded();
pub const ENCODING: Setting = Setting::one_of::<Encoding>("encoding", "Encoding")
    .help("How a table's letters are stored. A byte-order mark, which UTF-16 has, overrules it.")
    .folded();
pub const SETTINGS: &[&Setting] = &[&DELIMITER, &HEADER, &DECIMAL, &DATES, &UTC_OFFSET, &ENCODING];

pub const COLUMN_NAME: Setting =
    Setting::text("column.#.name", "Column").help("A column whose type or role is changed.");
pub const COLUMN_TYPE: Setting =
    Setting::text("column.#.type", "Type").help("Its type: number, category or time.");

/// The columns whose type is chosen, by name.
pub fn wanted_types(settings: &Settings) -> Vec<(&str, Type)> {
    let typed = |(index, name)| Some((name, Type::from_key(settings.at(&COLUMN_TYPE, index)?)?));
    settings.indexed(&COLUMN_NAME).into_iter().filter_map(typed).collect()
}

#[derive(Clone, Debug, Default)]
pub struct Imported {
    pub table: Table,
    /// How the file was read, in words: "semicolons, a header, decimal commas".
    pub format: String,
    /// The column that the format itself marks as the label.
    pub label: Option<String>,
    pub notices: Vec<Notice>,
}

pub async fn read(bytes: &[u8], settings: &Settings, types: &[(&str, Type)]) -> Result<Imported> {
    let encoding = match settings.choice(&ENCODING) {
        Encoding::Utf8 => encoding_rs::UTF_8,
        Encoding::Windows1252 => encoding_rs::WINDOWS_1252,
    };
    let (text, _, has_errors) = encoding.decode(bytes);
    let mut pass = Pass { text: &text, settings, mixed: Vec::new(), types, converted: Vec::new() };
    let mut imported = read_once(&mut pass).await?;
    if !pass.mixed.is_empty() {
        drop(imported);
        pass.converted.clear();
        imported = read_once(&mut pass).await?;
    }
    if imported.table.row_count() == 0 {
        refuse!("It is not a capture, and as a table it has no rows.");
    }
    if has_errors {
        let unreadable =
            Notice::warning("Some letters are not UTF-8, and were replaced by \u{fffd}.");
        imported
            .notices
            .push(unreadable.with_fix("Read as Windows-1252", &[(ENCODING.key, "windows-1252")]));
    }
    imported.notices.extend(roles::guess_all(&mut imported.table));
    for (name, values) in pass.converted {
        let rows = Vec::from_iter(0..imported.table.row_count() as u32);
        if let Some(column) = imported.table.columns.iter_mut().find(|own| own.name == name) {
            roles::retype(column, values.take(&rows));
        }
    }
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
