//! Finds a timeline's columns by what they hold.

use super::super::clock::{is_dates, is_times_of_day};
use crate::base::{Order, Result, Unit};
use crate::settings::{Setting, Settings, UNSET};
use crate::table::{Column, Role, Table, Values, plain_name};

pub const START: Setting = Setting::text("timeline_start", "Starts at").help(
    "The timeline's column that says when each entry begins. Unset, it is found by what it holds.",
);
pub const END: Setting = Setting::text("timeline_end", "Ends at").help(
    "The timeline's column that says when each entry ends, or how many seconds it lasts; or none.",
);
pub const DATE: Setting = Setting::text("timeline_date", "On the date")
    .help("The timeline's column of dates, beside one of times of day; or none.")
    .folded();

const ENDS: [&str; 8] = ["end", "ended", "stop", "stopped", "finish", "until", "to", "ende"];
const DURATIONS: [&str; 3] = ["duration", "lasts", "dauer"];
const NOTES: [&str; 8] =
    ["note", "notes", "comment", "comments", "remark", "remarks", "description", "details"];

#[derive(Clone, Copy)]
pub struct Columns<'a> {
    pub start: &'a Column,
    pub end: Option<&'a Column>,
    pub date: Option<&'a Column>,
}

fn is_named(column: &Column, words: &[&str]) -> bool {
    plain_name(&column.name).split('_').any(|word| words.contains(&word))
}

pub fn is_duration(column: &Column) -> bool {
    column.is_numeric()
        && plain_name(&column.name).split('_').next().is_some_and(|word| DURATIONS.contains(&word))
}

/// The seconds in the unit that a column of numbers names, as `start_ms` does.
pub fn named_unit(column: &Column) -> Option<f64> {
    let units: [(&[&str], f64); 3] = [
        (&["ms", "millis", "milliseconds"], 0.001),
        (&["min", "mins", "minute", "minutes"], 60.0),
        (&["h", "hour", "hours"], 3600.0),
    ];
    let is_plain = matches!(*column.values, Values::Numbers(_)) && column.unit != Unit::Seconds;
    Some(units.iter().find(|own| is_plain && is_named(column, own.0))?.1)
}

impl<'a> Columns<'a> {
    /// `None` if the table has no times.
    pub fn guess(table: &'a Table) -> Option<Self> {
        let is_clock = |column: &&Column| column.role == Role::Clock && column.is_numeric();
        let mut clocks = Vec::from_iter(table.columns.iter().filter(is_clock));
        if clocks.is_empty() {
            clocks.extend(seconds_column(table));
        }
        let has_times_of_day = clocks.iter().any(|column| is_times_of_day(column));
        clocks.order_by(|column| (has_times_of_day && is_dates(column), is_named(column, &ENDS)));
        Some(Self::around(table, clocks.first()?))
    }

    fn around(table: &'a Table, start: &'a Column) -> Self {
        let others =
            || table.columns.iter().filter(|own| own.name != start.name && own.is_numeric());
        let rows = table.row_count();
        let follows = |column: &&Column| {
            let is_later = |&row: &usize| column.values.number(row) > start.values.number(row);
            is_times_of_day(column) == is_times_of_day(start)
                && (0..rows).filter(is_later).count() * 2 > rows
        };
        let precedes_the_next = |column: &&Column| {
            (1..rows).all(|row| column.values.number(row - 1) <= start.values.number(row))
        };
        let has_words = table.columns.iter().any(|own| !own.is_numeric());
        let end = (others().find(|own| {
            is_named(own, &ENDS) && !is_dates(own) && (own.role == Role::Clock || follows(own))
        }))
        .or_else(|| others().filter(|own| own.role == Role::Clock).find(follows))
        .or_else(|| {
            others().filter(|_| has_words && rows > 1).filter(follows).find(precedes_the_next)
        })
        .or_else(|| others().find(|own| has_words && is_duration(own)));
        Self { start, end, date: others().find(|own| is_times_of_day(start) && is_dates(own)) }
    }

    /// As guessed, unless the settings choose.
    pub fn chosen(table: &'a Table, settings: &Settings) -> Result<Option<Self>> {
        let guessed = match settings.text(&START) {
            Some(name) => Some(Self::around(table, table.column(name)?)),
            None => Self::guess(table),
        };
        let Some(guessed) = guessed else { return Ok(None) };
        let choose = |setting: &Setting, usual| match settings.text(setting) {
            None => Ok(usual),
            Some(UNSET) => Ok(None),
            Some(name) => table.column(name).map(Some),
        };
        let chosen =
            Self { end: choose(&END, guessed.end)?, date: choose(&DATE, guessed.date)?, ..guessed };
        match chosen.all().find(|column| !column.is_numeric()) {
            Some(column) => crate::refuse!(
                "The timeline's column {} holds text, not times. Choose another under Data.",
                column.name
            ),
            None => Ok(Some(chosen)),
        }
    }

    fn all(self) -> impl Iterator<Item = &'a Column> {
        [Some(self.start), self.end, self.date].into_iter().flatten()
    }

    /// The columns that could be the label, likeliest first. Of equals, the last comes first.
    pub fn labels(self, table: &'a Table) -> Vec<&'a Column> {
        let rows = table.row_count();
        let is_other = |column: &&Column| self.all().all(|own| own.name != column.name);
        let mut labels = Vec::from_iter(table.columns.iter().rev().filter(is_other));
        labels.order_by(|column| {
            let filled = (0..rows).filter(|&row| !column.values.is_missing(row)).count();
            let texts = column.values.as_texts();
            let is_notes = is_named(column, &NOTES) || filled * 2 < rows;
            let is_constant = rows > 1
                && (1..rows).all(|row| column.values.identity(row) == column.values.identity(0));
            let never_repeats = rows > 3 && texts.is_some_and(|own| own.dictionary.len() == filled);
            let is_time = is_named(column, &ENDS) || is_duration(column);
            let is_no_label = column.is_numeric()
                && (is_time || matches!(column.role, Role::Clock | Role::Identifier));
            (is_no_label, is_notes, column.role != Role::Label, never_repeats, is_constant)
        });
        labels
    }
}

/// In a narrow table, a column of numbers that only rise.
fn seconds_column(table: &Table) -> Option<&Column> {
    const WIDEST: usize = 5;
    let rises = |column: &&Column| matches!(&*column.values, Values::Numbers(numbers) if numbers.is_sorted() && (numbers.len() == 1 || numbers.first() < numbers.last()));
    let mut rising = Vec::from_iter(table.columns.iter().filter(rises));
    rising.order_by(|column| (column.role == Role::Identifier, is_named(column, &ENDS)));
    rising.first().copied().filter(|_| table.columns.len() <= WIDEST)
}
