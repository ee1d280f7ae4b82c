//! Works out a delimited file's separator and header from its first records.

use crate::base::Order;
use std::cmp::Reverse;
use std::ops::Range;

use csv::{Reader, ReaderBuilder, StringRecord};

use super::numbers::{self, is_blank};
use super::shape::Content;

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
        AfterRowNames = "row_names", "Names all but the first column";
    }
}

impl Delimiter {
    fn byte(self) -> u8 {
        match self {
            Self::Auto | Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Bar => b'|',
            Self::Space => b' ',
        }
    }
}

#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: Delimiter,
    quoting: bool,
    /// Whether a run of spaces is one separator, as where columns are lined up.
    pub merges_spaces: bool,
    /// If each line is some times and then words, how many cells come before the words.
    cells_before_words: Option<usize>,
}

impl Dialect {
    /// A chosen separator gives way only in a file that it does not divide at all.
    pub fn of(text: &str, chosen: Delimiter) -> Self {
        let head = &text[..text.floor_char_boundary(1 << 20)];
        let divides =
            || Self::with(head, chosen).first_records(head).iter().any(|own| own.len() > 1);
        let delimiter = match chosen {
            Delimiter::Auto => Self::detect(head).unwrap_or(Delimiter::Comma),
            _ if divides() => chosen,
            _ => Self::detect(head).filter(|&own| own != Delimiter::Space).unwrap_or(chosen),
        };
        Self { quoting: quotes_are_meant(text, delimiter), ..Self::with(head, delimiter) }
    }

    fn with(head: &str, delimiter: Delimiter) -> Self {
        let quoting = quotes_are_meant(head, delimiter);
        let mut dialect =
            Self { delimiter, quoting, merges_spaces: false, cells_before_words: None };
        if delimiter == Delimiter::Space {
            let records = dialect.first_records(head);
            let is_even = records.iter().all(|own| own.len() == records[0].len());
            dialect.merges_spaces =
                !is_even || records.iter().take(1).flatten().skip(1).any(str::is_empty);
            dialect.cells_before_words = cells_before_words(&dialect.first_records(head));
        }
        dialect
    }

    /// The separator that cuts the most records into the same number of cells.
    fn detect(head: &str) -> Option<Delimiter> {
        const STEPS: usize = 20;
        let records = |delimiter: Delimiter| Self::with(head, delimiter).first_records(head);
        let evenness = |records: &[StringRecord]| {
            let width = usual_width(records);
            let agreeing = records.iter().filter(|record| record.len() == width).count();
            if width < 2 { 0 } else { agreeing * STEPS / records.len() }
        };
        // Of equals the last wins: commas also turn up inside numbers and sentences.
        let candidates = [Delimiter::Comma, Delimiter::Bar, Delimiter::Semicolon, Delimiter::Tab];
        let (score, best) = candidates
            .into_iter()
            .map(|own| (evenness(&records(own)), own))
            .max_by_key(|own| own.0)?;
        let by_best = records(best);
        let first_is_whole = by_best.first()?.len() == 1;
        if score > 0 && !first_is_whole {
            return Some(best);
        }
        // Spaces are in prose and in dates too, so they must divide values, and do it evenly.
        let spaced = records(Delimiter::Space);
        let rows = spaced.get(1..).filter(|rows| !rows.is_empty())?;
        let has_values =
            rows.iter().filter(|row| row.iter().any(is_value)).count() * 2 > rows.len();
        let is_one_value = by_best.last()?.len() == 1 && is_value(&by_best.last()?[0]);
        // Decimal commas cut spaced rows evenly too, but leave pieces such as "5 2" and no header.
        let is_false_cut = spaced[0].len() == usual_width(rows)
            && has_header(&spaced)
            && !by_best.get(1)?.iter().all(is_value)
            && !has_header(&by_best[1..]);
        let is_spaced = has_values
            && !is_one_value
            && evenness(rows) * 2 > STEPS
            && (score == 0 || is_false_cut);
        if is_spaced { Some(Delimiter::Space) } else { (score > 0).then_some(best) }
    }

    pub fn reader(self, text: &str) -> Reader<&[u8]> {
        (ReaderBuilder::new().delimiter(self.delimiter.byte()).quoting(self.quoting))
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(text.len().clamp(1, 1 << 16))
            .from_reader(text.as_bytes())
    }

    /// Those that are not empty.
    pub fn records(self, text: &str) -> impl Iterator<Item = StringRecord> {
        let reader = std::iter::once_with(move || self.reader(text));
        let records = reader.flat_map(|own| own.into_records().map_while(Result::ok));
        records.filter(|record| !is_empty(record)).map(move |mut record| {
            self.tidy(&mut record);
            record
        })
    }

    pub fn first_records(self, text: &str) -> Vec<StringRecord> {
        self.records(text).take(RECORDS_LOOKED_AT).collect()
    }

    /// Gives a record of spaces the cells that were meant.
    #[inline]
    pub fn tidy(self, record: &mut StringRecord) {
        if self.merges_spaces && record.iter().any(str::is_empty) {
            let position = record.position().cloned();
            *record = record.iter().filter(|cell| !cell.is_empty()).collect();
            record.set_position(position);
        }
        if let Some(before) = self.cells_before_words.filter(|&before| record.len() > before + 1) {
            self.join(record, before..record.len());
        }
    }

    /// In a record with more cells than the header, puts together the dates that a separator cut:
    /// "Nov 14, 2023 22:13:20" at its comma, or "2023-11-14 22:13:20" at its space.
    pub fn join_dates(self, record: &mut StringRecord, header: &StringRecord) {
        let mut place = 0;
        while record.len() > header.len() && place + 1 < record.len() {
            if self.is_cut_date(&record[place], &record[place + 1], header.get(place + 1)) {
                self.join(record, place..place + 2);
            }
            place += 1;
        }
    }

    /// A whole date before a time is no cut one where it could have a column of its own.
    fn is_cut_date(self, start: &str, rest: &str, next_heading: Option<&str>) -> bool {
        let is_time = |text: &str| Content::of(text) == Content::Time;
        let stands_alone = || match self.delimiter {
            Delimiter::Space => next_heading.is_some_and(|name| name.eq_ignore_ascii_case("time")),
            _ => is_time(start),
        };
        rest.contains(':')
            && !start.is_empty()
            && !start.contains(':')
            && !stands_alone()
            && is_time(&format!("{start}{}{rest}", char::from(self.delimiter.byte())))
    }

    fn join(self, record: &mut StringRecord, places: Range<usize>) {
        let cells = Vec::from_iter(record.iter());
        let joined = cells[places.clone()].join(&char::from(self.delimiter.byte()).to_string());
        let mut mended =
            StringRecord::from([&cells[..places.start], &[&joined], &cells[places.end..]].concat());
        mended.set_position(record.position().cloned());
        *record = mended;
    }
}

/// For a timeline as people type one, such as "14:01:00 door opened".
fn cells_before_words(records: &[StringRecord]) -> Option<usize> {
    let times = |record: &StringRecord| {
        record.iter().take_while(|cell| Content::of(cell) == Content::Time).count()
    };
    let before = Some(times(records.last()?)).filter(|&before| before > 0)?;
    let is_entry = |record: &StringRecord| {
        times(record) == before && record.get(before).is_some_and(|cell| !is_value(cell))
    };
    let has_values = |record: &StringRecord| record.iter().skip(before).any(is_value);
    let may_start = is_entry(&records[0]) || records[0].len() == before + 1;
    (may_start && records[1..].iter().all(is_entry) && !records.iter().all(has_values))
        .then_some(before)
}

/// Tab-separated files often have no quoting, and then a cell may well start with a quotation mark.
fn quotes_are_meant(text: &str, delimiter: Delimiter) -> bool {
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
    if len > MAX_TITLE_RECORDS || len == records.len() {
        return 0;
    }
    // Above rows that have too many cells, the header itself would pass for a title.
    let is_header = |record: &StringRecord| {
        filled(record) > 1
            && filled(record) == record.len()
            && record.len() * 2 >= width
            && !record[0].starts_with('#')
            && !record.iter().any(is_value)
            && !has_header(&records[len..])
    };
    len - usize::from(records[..len].last().is_some_and(is_header))
}

fn is_value(cell: &str) -> bool {
    Content::of(cell).is_value()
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
