//! CSV and its kin.

use csv::StringRecord;

use super::cells::{Collector, Pass};
use super::dialect::{self, Delimiter, Dialect, Header};
use super::numbers::Decimal;
use super::shape::{self, Content, Shape};
use super::{DELIMITER, HEADER, Imported, kdd};
use crate::base::words::{count, shorten};
use crate::base::{Notice, Problem, Result};
use crate::refuse;
use crate::settings::Choices;

/// A quoted cell with more line breaks than this has most likely lost its closing mark.
const MAX_LINES_IN_A_CELL: u64 = 100;
/// Totals and summaries lie within this many bytes of the end.
const LONGEST_FOOTER: usize = 4096;

pub async fn read(pass: &mut Pass<'_>) -> Result<Imported> {
    let Pass { text, settings, .. } = *pass;
    let chosen = settings.choice(&DELIMITER);
    let dialect = Dialect::of(text, chosen);
    let mut records = dialect.first_records(text);
    let title = Vec::from_iter(records.drain(..dialect::title_len(&records)));
    let Some(first) = records.first().cloned() else { refuse!("The file holds only blank lines.") };
    let header: Header = settings.choice(&HEADER);
    let has_header = match header {
        Header::Auto => dialect::has_header(&records),
        chosen => chosen != Header::Data,
    };
    let rows = &mut records[usize::from(has_header)..];
    let header_row = has_header.then_some(&first);
    if let Some(header) = header_row {
        rows.iter_mut().for_each(|row| dialect.join_dates(row, header));
    }
    let usual_width = dialect::usual_width(rows);
    let has_row_names = has_header
        && first.len() + 1 == usual_width
        && (header == Header::AfterRowNames || has_row_names(text, dialect, &first, rows));
    let width = if has_header { first.len() + usize::from(has_row_names) } else { usual_width };

    let is_european = dialect.delimiter == Delimiter::Semicolon;
    let mut collector =
        Collector::new(pass, if is_european { Decimal::Comma } else { Decimal::Point });
    let kdd_names = kdd::names(&first).filter(|_| !has_header);
    if has_row_names {
        collector.add_column("row")?;
    }
    for index in 0..width - usize::from(has_row_names) {
        let name = match &kdd_names {
            Some(names) => names.get(index).copied(),
            None => first.get(index).filter(|_| has_header),
        };
        collector.add_column(name.unwrap_or_default())?;
    }
    let header = header_row.filter(|_| !has_row_names);
    let body = Body { text, dialect, header, usual_width, shape: Shape::of(rows, width) };
    let odd_lines = body.read(title.len() + usize::from(has_header), &mut collector).await?;
    let mut notices = odd_lines.notices(width, collector.rows(), has_header)?;

    let names = match kdd_names {
        _ if has_row_names => "a header, row names",
        _ if has_header => "a header",
        Some(_) => "KDD's columns",
        None => "no header",
    };
    let separators = dialect.delimiter.choice().label.to_lowercase();
    let mut imported = collector.finish(&format!("{separators}, {names}")).await;
    if let Some(line) = title.first() {
        let lines = count(title.len(), "line");
        let start = shorten(line.get(0).unwrap_or_default(), 40);
        notices.push(Notice::note(format!("{lines} above the table skipped, from \"{start}\".")));
    }
    if ![Delimiter::Auto, dialect.delimiter].contains(&chosen) {
        notices.push(Notice::note(format!(
            "It lacks the chosen separator, and is cut at {separators}."
        )));
    }
    imported.notices.append(&mut notices);
    // Separators at the ends of lines make columns with neither a name nor a value.
    let mut position = 0;
    imported.table.columns.retain(|column| {
        position += 1;
        column.name != format!("column{position}") || !column.values.is_all_missing()
    });
    if width == 1
        && chosen == Delimiter::Auto
        && imported.table.columns.iter().all(|c| !c.is_numeric())
    {
        refuse!(
            "It is not a capture, and not a table either: no comma, semicolon, tab or space divides its lines evenly. If it is one, choose its separator (delimiter)."
        );
    }
    if shape::ends_in_sums(&imported.table) {
        imported.table =
            imported.table.take(&Vec::from_iter(0..imported.table.row_count() as u32 - 1)).await;
        imported
            .notices
            .push(Notice::warning("The last line holds the sums of the others, and was skipped."));
    }
    if !has_header && kdd_names.is_none() {
        imported.label = super::roles::label_by_values(&imported.table);
    }
    Ok(imported)
}

/// R names the rows in a first column, and gives that column no heading. An unquoted separator in
/// each row would look much the same, so this asks for the signs that R leaves.
fn has_row_names(
    text: &str,
    dialect: Dialect,
    header: &StringRecord,
    rows: &[StringRecord],
) -> bool {
    let names = Vec::from_iter(rows.iter().map(|row| row.get(0).unwrap_or_default()));
    let are_distinct = names.iter().enumerate().all(|(row, name)| !names[..row].contains(name));
    let is_quoted = |row: &StringRecord| {
        let start = row.position().and_then(|own| text.get(own.byte() as usize..));
        start.is_some_and(|line| line.trim_start().starts_with('"'))
    };
    let counts_rows = names.iter().zip(1..).all(|(name, number)| name.parse() == Ok(number));
    let is_full =
        |row: &StringRecord| row.get(header.len()).is_some_and(|cell| !cell.trim().is_empty());
    let are_names = counts_rows
        || names.iter().all(|name| Content::of(name) == Content::Text)
        || rows.iter().all(is_quoted) && names.iter().all(|name| name.parse::<u32>().is_ok());
    are_distinct
        && are_names
        && rows.iter().all(is_full)
        && !super::roles::names_a_counter(header.get(0).unwrap_or_default())
        && (rows.iter().all(is_quoted) || counts_rows && dialect.delimiter == Delimiter::Tab)
}

struct Body<'a> {
    text: &'a str,
    dialect: Dialect,
    header: Option<&'a StringRecord>,
    /// Of its first records, with the empty cells that separators at their ends make.
    usual_width: usize,
    shape: Shape<'a>,
}

/// The numbers of the lines that are not plain rows.
#[derive(Default)]
struct OddLines {
    short: Vec<u64>,
    /// Skipped, since their cells would land in the wrong columns.
    uneven: Vec<u64>,
    /// The cells in the first of those.
    uneven_width: usize,
    headers: Vec<u64>,
    units: Vec<u64>,
    totals: Vec<u64>,
}

impl Body<'_> {
    async fn read(&self, mut to_skip: usize, collector: &mut Collector<'_>) -> Result<OddLines> {
        let mut reader = self.dialect.reader(self.text);
        let mut record = StringRecord::new();
        let width = collector.width();
        let mut odd = OddLines::default();
        while reader.read_record(&mut record).map_err(|error| Problem(error.to_string()))? {
            let line = record.position().map_or(0, csv::Position::line);
            let lines = reader.position().line() - line;
            if lines > 1 && self.swallows_lines(&record, lines, reader.position().byte()) {
                refuse!(
                    "The quotation mark in line {line} is never closed, so it swallows the lines after it."
                );
            }
            if dialect::is_empty(&record) {
                continue;
            }
            self.dialect.tidy(&mut record);
            if let Some(header) = self.header.filter(|_| record.len() > width) {
                self.dialect.join_dates(&mut record, header);
            }
            let rest = self.text.get(reader.position().byte() as usize..).unwrap_or_default();
            if to_skip > 0 {
                to_skip -= 1;
            } else if self.header == Some(&record) {
                odd.headers.push(line);
            } else if rest.len() < LONGEST_FOOTER
                && collector.rows() > 0
                && self.shape.is_footer(&record, self.dialect.records(rest))
            {
                odd.totals.extend(line..=line + self.dialect.records(rest).count() as u64);
                break;
            } else if self.shape.is_subtotal(&record) {
                odd.totals.push(line);
            } else if collector.rows() == 0 && self.header.is_some() && self.shape.is_units(&record)
            {
                odd.units.push(line);
            } else if record.len() != width && self.would_shift(&record, width) {
                odd.uneven_width =
                    if odd.uneven.is_empty() { record.len() } else { odd.uneven_width };
                odd.uneven.push(line);
            } else {
                if record.len() + 1 < width || record.len() < width.min(2) {
                    odd.short.push(line);
                }
                collector.add_row(record.iter()).await?;
            }
        }
        Ok(odd)
    }

    fn would_shift(&self, record: &StringRecord, width: usize) -> bool {
        if record.len() < width {
            // Between runs of spaces, an empty cell leaves no trace of where it was.
            return self.dialect.merges_spaces;
        }
        // An empty last cell can hide a separator too many.
        record.iter().skip(width).any(|cell| !cell.trim().is_empty())
            || record.len() != self.usual_width && !self.shape.fits(record)
    }

    fn swallows_lines(&self, record: &StringRecord, lines: u64, end: u64) -> bool {
        let start = record.position().map_or(0, csv::Position::byte);
        let raw = self.text.get(start as usize..end as usize).unwrap_or_default();
        let has_breaks = record.iter().any(|cell| cell.contains('\n'));
        has_breaks && (lines > MAX_LINES_IN_A_CELL || raw.matches('"').count() % 2 == 1)
    }
}

impl OddLines {
    fn notices(&self, width: usize, rows: usize, has_header: bool) -> Result<Vec<Notice>> {
        let are_many = |lines: usize| lines > rows.max(2) / 2 || lines > 0 && rows == 0;
        if has_header && are_many(self.uneven.len()) {
            let advice = match self.uneven_width == width + 1 {
                true => {
                    "If the first cell of each row is its name, say so under First row (header=row_names)."
                }
                false => "Or read its first row as data (header=no).",
            };
            refuse!(
                "Line {} has {} cells, and the header names {width}, so its columns would shift. A cell may hold the separator without quotation marks: save it with quotes (for tshark, -E quote=d). {advice}",
                self.uneven[0],
                self.uneven_width
            );
        }
        if are_many(self.uneven.len() + self.short.len()) {
            refuse!(
                "It is not a capture, and its lines have too uneven a number of cells for a table. If it is one, choose its separator (delimiter)."
            );
        }
        let about = |lines: &[u64], what: &str| {
            let first = lines.first()?;
            Some(format!("{} {what} (the first is line {first}).", count(lines.len(), "line")))
        };
        let uneven = match self.uneven_width > width {
            true => {
                format!("with more than {width} cells skipped: a separator may lack its quotes")
            }
            false => format!("with fewer than {width} cells skipped"),
        };
        let warnings = [
            about(&self.uneven, &uneven),
            about(
                &self.short,
                &format!("with fewer than {width} cells, filled with missing values"),
            ),
        ];
        let notes = [
            about(&self.headers, "repeating the header skipped"),
            about(&self.units, "of units under the header skipped"),
            about(&self.totals, "of totals or a summary skipped"),
        ];
        let warnings = warnings.into_iter().flatten().map(Notice::warning);
        Ok(warnings.chain(notes.into_iter().flatten().map(Notice::note)).collect())
    }
}
