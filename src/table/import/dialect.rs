//! Works out a delimited file's separator and header from its first records.

use crate::base::Order;
use std::cmp::Reverse;

use csv::{Reader, ReaderBuilder, StringRecord};

use super::numbers::{self, Decimal, is_blank};
use super::times::{DateOrder, parse_time};

const RECORDS_LOOKED_AT: usize = 200;
/// A title block is no longer than this.
const MAX_TITLE_RECORDS: usize = 30;

crate::choices! {
    Delimiter {
        Auto = "auto", "Automatic";
        Comma = "comma", "Commas";
        Semicolon = "semicolon", "Semicolons";
        Tab = "tab", "Tabs";
        Bar = "bar", "Bars";
        Space = "space", "Spaces";
    }
}

crate::choices! {
    Header {
        Auto = "auto", "Automatic";
        Names = "yes", "Names the columns";
        Data = "no", "Is data";
    }
}

impl Delimiter {
    pub fn byte(self) -> u8 {
        match self {
            Self::Auto | Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Bar => b'|',
            Self::Space => b' ',
        }
    }

    /// The one that cuts the most records into the same number of cells.
    pub fn detect(text: &str) -> Self {
        let head = &text[..text.floor_char_boundary(1 << 20)];
        let evenness = |delimiter: Self| {
            let records = first_records(head, delimiter, quotes_are_meant(head, delimiter));
            let width = usual_width(&records);
            let agreeing = records.iter().filter(|record| record.len() == width).count();
            if width < 2 { 0 } else { agreeing * 20 / records.len() }
        };
        // Of equals the last wins: commas also turn up inside numbers and sentences.
        let candidates = [Self::Comma, Self::Bar, Self::Semicolon, Self::Tab];
        let best = candidates.into_iter().max_by_key(|&delimiter| evenness(delimiter));
        best.filter(|&best| evenness(best) > 0).unwrap_or(Self::Comma)
    }
}

pub fn reader(text: &str, delimiter: Delimiter, quoting: bool) -> Reader<&[u8]> {
    (ReaderBuilder::new().delimiter(delimiter.byte()).quoting(quoting))
        .has_headers(false)
        .flexible(true)
        .buffer_capacity(1 << 16)
        .from_reader(text.as_bytes())
}

/// Tab-separated files often have no quoting, and then a cell may well start with a quotation mark.
pub fn quotes_are_meant(text: &str, delimiter: Delimiter) -> bool {
    if delimiter != Delimiter::Tab {
        return true;
    }
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|byte| matches!(byte, b'\t' | b'\r' | b'\n'));
    let bytes = text.as_bytes();
    let mut quotes = text.match_indices('"').map(|(at, _)| at).peekable();
    let mut inside = false;
    while let Some(at) = quotes.next() {
        if !inside {
            inside = at == 0 || is_edge(bytes.get(at - 1));
        } else if quotes.next_if_eq(&(at + 1)).is_none() {
            if !is_edge(bytes.get(at + 1)) {
                return false;
            }
            inside = false;
        }
    }
    !inside
}

pub fn is_empty(record: &StringRecord) -> bool {
    record.iter().all(|cell| cell.trim().is_empty())
}

pub fn first_records(text: &str, delimiter: Delimiter, quoting: bool) -> Vec<StringRecord> {
    let records = reader(text, delimiter, quoting).into_records().map_while(Result::ok);
    records.filter(|record| !is_empty(record)).take(RECORDS_LOOKED_AT).collect()
}

/// The commonest number of cells; of equals, the largest.
pub fn usual_width(records: &[StringRecord]) -> usize {
    let share = |width: usize| records.iter().filter(|record| record.len() == width).count();
    records.iter().map(StringRecord::len).max_by_key(|&width| (share(width), width)).unwrap_or(0)
}

fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|cell| !cell.trim().is_empty()).count()
}

/// How many records at the top are a title rather than the table.
pub fn title_len(records: &[StringRecord]) -> usize {
    let width = usual_width(records);
    let mut fills: Vec<usize> = records.iter().map(filled).collect();
    fills.order_by(|&fill| Reverse(fill));
    let usual_fill = fills.get(fills.len() / 2).copied().unwrap_or(0);
    let is_title = |record: &StringRecord| {
        let is_comment =
            record.get(0).is_some_and(|cell| cell.starts_with('#')) && record.len() != width;
        let is_sparse = filled(record) * 2 <= usual_fill && !record.get(0).is_some_and(is_value);
        is_comment
            || record.len() + 1 < width
            || record.len() == 1 && width > 1
            || is_sparse && filled(record) <= 2
    };
    let len = records.iter().take_while(|record| is_title(record)).count();
    if len > MAX_TITLE_RECORDS || len == records.len() { 0 } else { len }
}

fn is_value(cell: &str) -> bool {
    let cell = cell.trim();
    [Decimal::Point, Decimal::Comma].iter().any(|&mark| numbers::parse(cell, mark).is_some())
        || parse_time(cell, DateOrder::MonthFirst).is_some()
        || cell.parse::<std::net::IpAddr>().is_ok()
}

/// Whether the first of `records` names the columns of the rest.
pub fn has_header(records: &[StringRecord]) -> bool {
    let Some((first, rest)) = records.split_first() else { return false };
    let column =
        |index: usize| rest.iter().filter_map(move |record| record.get(index)).map(str::trim);
    let named = || first.iter().map(str::trim).enumerate().filter(|(_, cell)| !is_blank(cell));
    let heads_values = |(index, cell): (usize, &str)| {
        let below: Vec<&str> = column(index).filter(|cell| !is_blank(cell)).collect();
        !is_value(cell)
            && !numbers::is_blank_number(cell)
            && below.iter().filter(|cell| is_value(cell)).count() * 2 > below.len()
    };
    // pandas numbers the columns that have no names.
    let counted = named().zip(0..).take_while(|((_, cell), n)| cell.parse() == Ok(*n)).count();
    let is_own_name =
        |(index, cell): (usize, &str)| !is_value(cell) && column(index).all(|below| below != cell);
    let counts_up = first.len() > 3 && counted >= 3 && named().skip(counted).all(is_own_name);
    let could_be_name = |named: (usize, &str)| is_own_name(named) && named.1.len() <= 60;
    named().any(heads_values) || counts_up || named().all(could_be_name)
}
