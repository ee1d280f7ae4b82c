//! CSV and TSV.

use csv::StringRecord;

use super::cells::{Collector, Pass};
use super::dialect::{self, Delimiter, Header};
use super::numbers::Decimal;
use super::{DELIMITER, HEADER, Imported, kdd};
use crate::base::words::{count, shorten};
use crate::base::{Notice, Problem, Result};
use crate::refuse;
use crate::settings::Choices;

/// A quoted cell with more line breaks than this has most likely lost its closing mark.
const MAX_LINES_IN_A_CELL: u64 = 100;

pub async fn read(pass: &mut Pass<'_>) -> Result<Imported> {
    let Pass { text, settings, .. } = *pass;
    let chosen = settings.choice(&DELIMITER);
    let delimiter = if chosen == Delimiter::Auto { Delimiter::detect(text) } else { chosen };
    let quoting = dialect::quotes_are_meant(text, delimiter);
    let head = dialect::first_records(text, delimiter, quoting);
    let (title, head) = head.split_at(dialect::title_len(&head));
    let Some(first) = head.first() else { refuse!("The file holds only blank lines.") };
    let has_header = match settings.choice(&HEADER) {
        Header::Auto => dialect::has_header(head),
        chosen => chosen == Header::Names,
    };

    let usual_decimal =
        if delimiter == Delimiter::Semicolon { Decimal::Comma } else { Decimal::Point };
    let mut collector = Collector::new(pass, usual_decimal);
    let kdd_names = kdd::names(first).filter(|_| !has_header);
    let width = dialect::usual_width(head).max(if has_header { first.len() } else { 0 });
    // R names the rows in a first column, and gives that column no heading.
    let is_full =
        |record: &StringRecord| record.get(width - 1).is_some_and(|cell| !cell.trim().is_empty());
    let has_row_names = has_header && first.len() + 1 == width && head[1..].iter().all(is_full);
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
    let body = Body { text, delimiter, quoting, header: has_header.then_some(first) };
    let mut notices = body.read(title.len() + usize::from(has_header), &mut collector).await?;

    let names = if has_header {
        "a header"
    } else if kdd_names.is_some() {
        "KDD's columns"
    } else {
        "no header"
    };
    let mut imported =
        collector.finish(&format!("{}, {names}", delimiter.choice().label.to_lowercase())).await;
    if let Some(line) = title.first() {
        let (lines, start) =
            (count(title.len(), "line"), shorten(line.get(0).unwrap_or_default(), 40));
        notices.push(Notice::note(format!("{lines} above the table skipped, from \"{start}\".")));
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
            "It is not a capture, and not a table either: no comma, semicolon or tab divides its lines."
        );
    }
    if !has_header && kdd_names.is_none() {
        imported.label = super::roles::label_by_values(&imported.table);
    }
    Ok(imported)
}

struct Body<'a> {
    text: &'a str,
    delimiter: Delimiter,
    quoting: bool,
    header: Option<&'a StringRecord>,
}

impl Body<'_> {
    async fn read(&self, mut to_skip: usize, collector: &mut Collector<'_>) -> Result<Vec<Notice>> {
        let mut reader = dialect::reader(self.text, self.delimiter, self.quoting);
        let mut record = StringRecord::new();
        let width = collector.width();
        let (mut short, mut long, mut repeated) = (Vec::new(), Vec::new(), Vec::new());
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
            if to_skip > 0 {
                to_skip -= 1;
            } else if self.header == Some(&record) {
                repeated.push(line);
            } else if record.len() > width
                && record.iter().skip(width).any(|cell| !cell.trim().is_empty())
            {
                long.push(line);
            } else {
                if record.len() + 1 < width || record.len() < width.min(2) {
                    short.push(line);
                }
                collector.add_row(record.iter()).await?;
            }
        }
        if long.len() + short.len() > collector.rows().max(2) / 2 {
            refuse!(
                "It is not a capture, and its lines have too uneven a number of cells for a table."
            );
        }
        let about = |lines: &[u64], what: &str| {
            let first = lines.first()?;
            Some(format!("{} {what} (the first is line {first}).", count(lines.len(), "line")))
        };
        let long = about(
            &long,
            &format!("with more than {width} cells skipped: a separator may lack its quotes"),
        );
        let short =
            about(&short, &format!("with fewer than {width} cells, filled with missing values"));
        let repeated = about(&repeated, "repeating the header skipped");
        Ok([long, short]
            .into_iter()
            .flatten()
            .map(Notice::warning)
            .chain(repeated.map(Notice::note))
            .collect())
    }

    fn swallows_lines(&self, record: &StringRecord, lines: u64, end: u64) -> bool {
        let start = record.position().map_or(0, csv::Position::byte);
        let raw = self.text.get(start as usize..end as usize).unwrap_or_default();
        let has_breaks = record.iter().any(|cell| cell.contains('\n'));
        has_breaks && (lines > MAX_LINES_IN_A_CELL || raw.matches('"').count() % 2 == 1)
    }
}
