//! What a table's rows look like, and the lines among them that are no rows: units, totals, a summary.

use csv::StringRecord;

use super::numbers::{self, Decimal, is_blank_number};
use super::times::{DateOrder, parse_time};
use crate::table::{Table, Values};

/// The words that a line of totals starts with.
const SUMS: [&str; 20] = [
    "total",
    "totals",
    "subtotal",
    "grand total",
    "sum",
    "summary",
    "average",
    "avg",
    "mean",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "ergebnis",
    "mittelwert",
    "somme",
    "totale",
    "totaal",
    "suma",
    "итого",
    "合计",
];

fn names_a_sum(cell: &str) -> bool {
    SUMS.contains(&cell.split([':', '(']).next().unwrap_or_default().trim().to_lowercase().as_str())
}

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Blank,
    Number,
    Time,
    Address,
    Text,
}

impl Content {
    pub fn of(cell: &str) -> Self {
        let cell = cell.trim();
        if is_blank_number(cell) {
            Self::Blank
        } else if cell.parse::<std::net::IpAddr>().is_ok() {
            Self::Address
        } else if [Decimal::Point, Decimal::Comma]
            .iter()
            .any(|&mark| numbers::parse(cell, mark).is_some())
        {
            Self::Number
        } else if parse_time(cell, DateOrder::MonthFirst)
            .or(parse_time(cell, DateOrder::DayFirst))
            .is_some()
            || numbers::parse_minutes(cell).is_some()
        {
            Self::Time
        } else {
            Self::Text
        }
    }

    pub fn is_value(self) -> bool {
        !matches!(self, Self::Blank | Self::Text)
    }
}

/// The first rows of a table, and what each of its columns mostly holds.
pub struct Shape<'a> {
    rows: &'a [StringRecord],
    columns: Vec<Content>,
}

impl<'a> Shape<'a> {
    pub fn of(rows: &'a [StringRecord], width: usize) -> Self {
        const ROWS_LOOKED_AT: usize = 40;
        let is_sum = |row: &StringRecord| row.get(0).is_some_and(names_a_sum);
        let above_sums = rows.iter().take(ROWS_LOOKED_AT).position(is_sum).filter(|&len| len > 0);
        let usual = |column: usize| {
            let cells = rows
                .iter()
                .take(above_sums.unwrap_or(ROWS_LOOKED_AT))
                .filter_map(|row| row.get(column));
            let filled =
                Vec::from_iter(cells.map(Content::of).filter(|&own| own != Content::Blank));
            let is_usual = |kind: &Content| {
                filled.iter().filter(|own| *own == kind).count() * 2 > filled.len()
            };
            [Content::Number, Content::Time, Content::Address].into_iter().find(is_usual)
        };
        Self {
            rows,
            columns: (0..width).map(|column| usual(column).unwrap_or(Content::Text)).collect(),
        }
    }

    /// Whether each cell holds what its column does.
    pub fn fits(&self, record: &StringRecord) -> bool {
        let fits = |(cell, &usual): (&str, &Content)| {
            usual == Content::Text || [usual, Content::Blank].contains(&Content::of(cell))
        };
        record.iter().zip(&self.columns).all(fits)
    }

    /// Whether other rows have this text in this column too.
    fn recurs(&self, column: usize, cell: &str) -> bool {
        self.rows.iter().filter(|row| row.get(column) == Some(cell)).count() > 1
    }

    /// Whether a record under the header only says more of the columns: it has words where they have
    /// numbers, and nothing that a row has.
    pub fn is_units(&self, record: &StringRecord) -> bool {
        let cells =
            || record.iter().zip(&self.columns).map(|(cell, usual)| (Content::of(cell), usual));
        let is_data = |(column, cell): (usize, &str)| match Content::of(cell) {
            Content::Text => {
                self.recurs(column, cell) || cell.bytes().filter(u8::is_ascii_digit).count() > 2
            }
            content => content.is_value(),
        };
        let says_none =
            record.len() > 1 && record.iter().all(|cell| ["", "-"].contains(&cell.trim()));
        let has_words = cells().any(|(own, usual)| own == Content::Text && usual.is_value());
        says_none || has_words && !record.iter().enumerate().any(is_data)
    }

    /// Whether a record's first word says that it sums others up, where no row has that word.
    pub fn is_total(&self, record: &StringRecord) -> bool {
        let Some((column, cell)) = record.iter().enumerate().find(|own| !own.1.trim().is_empty())
        else {
            return false;
        };
        let is_out_of_place = self.columns.get(column).is_some_and(|usual| usual.is_value());
        names_a_sum(cell) && (is_out_of_place || !self.recurs(column, cell))
    }

    /// The same, quickly and anywhere in the table: where the first column holds no words.
    #[inline]
    pub fn is_subtotal(&self, record: &StringRecord) -> bool {
        record.as_slice().starts_with(char::is_alphabetic)
            && self.columns[0].is_value()
            && self.is_total(record)
    }

    /// Whether the last records of a file are a footer: a total or a heading, and then no more rows.
    pub fn is_footer(
        &self,
        first: &StringRecord,
        rest: impl IntoIterator<Item = StringRecord>,
    ) -> bool {
        let width = self.columns.len();
        let mut filled = first.iter().filter(|cell| !cell.trim().is_empty());
        let is_heading = width > 2
            && filled
                .next()
                .is_some_and(|cell| Content::of(cell) == Content::Text && !self.recurs(0, cell))
            && filled.next().is_none()
            && (first.len() < width || !self.fits(first));
        let is_row = |record: StringRecord| {
            let is_lone =
                width > 2 && record.iter().filter(|cell| !cell.trim().is_empty()).count() < 2;
            record.len() >= width && !is_lone && self.fits(&record) && !self.is_total(&record)
        };
        (is_heading || self.is_total(first)) && !rest.into_iter().any(is_row)
    }
}

/// Whether the last row has no text, and numbers that are the sums of those above them.
pub fn ends_in_sums(table: &Table) -> bool {
    let Some(last) = table.row_count().checked_sub(1).filter(|&last| last >= 3) else {
        return false;
    };
    let (blank, filled): (Vec<_>, Vec<_>) =
        table.columns.iter().partition(|own| own.values.is_missing(last));
    let is_sum = |values: &Values| {
        let Values::Numbers(numbers) = values else { return false };
        let sum: f64 = numbers[..last].iter().filter(|number| !number.is_nan()).sum();
        (sum - numbers[last]).abs() <= 1e-6 * sum.abs()
    };
    let telling = filled.iter().filter(|own| own.values.number(last) > 1.0).count();
    telling > 0 && telling + blank.len() > 1 && filled.iter().all(|own| is_sum(&own.values))
}
