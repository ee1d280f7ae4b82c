//! Weka's ARFF.

use super::Imported;
use super::cells::{Collector, Declared, Pass};
use super::numbers::Decimal;
use crate::base::words::count;
use crate::base::{Notice, Result};
use crate::refuse;

fn lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    text.lines()
        .map(str::trim)
        .zip(1..)
        .filter(|(line, _)| !line.is_empty() && !line.starts_with('%'))
}

fn after<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then(|| rest.trim_start())
}

pub fn recognise(text: &str) -> bool {
    lines(text).next().is_some_and(|(line, _)| after(line, "@relation").is_some())
}

/// The first item, quoted or running up to a character that passes `is_end`, and what follows it.
fn item(text: &str, is_end: impl Fn(char) -> bool) -> (String, &str) {
    let text = text.trim_start();
    let Some(quote) = text.chars().next().filter(|first| matches!(first, '\'' | '"')) else {
        let (bare, rest) = text.split_at(text.find(is_end).unwrap_or(text.len()));
        return (bare.trim_end().into(), rest);
    };
    let (mut unquoted, mut letters) = (String::new(), text[1..].chars());
    while let Some(letter) = letters.next().filter(|&letter| letter != quote) {
        unquoted.extend(if letter == '\\' { letters.next() } else { Some(letter) });
    }
    (unquoted, letters.as_str().trim_start())
}

/// A row without the weight that may follow it: `, {5}`.
fn without_weight(line: &str) -> Option<&str> {
    let (row, weight) = line.strip_suffix('}')?.rsplit_once('{')?;
    let row = row.trim_end().trim_end_matches(',');
    (weight.trim().parse::<f64>().is_ok() && !row.is_empty()).then_some(row)
}

/// Java's pattern for dates as a `strftime` layout.
fn date_layout(pattern: &str) -> String {
    let letters = Vec::from_iter(pattern.chars());
    let mut is_quoted = false;
    let mut layout = String::new();
    for run in letters.chunk_by(|a, b| a == b) {
        is_quoted ^= run[0] == '\'' && run.len() % 2 == 1;
        layout += &match (run[0], run.len()) {
            ('\'', len) => "'".repeat(len / 2),
            ('%', len) => "%%".repeat(len),
            _ if is_quoted => String::from_iter(run),
            ('y', 2) => "%y".into(),
            ('M', 3) => "%b".into(),
            ('M', 4..) => "%B".into(),
            ('E', 4..) => "%A".into(),
            ('X', 3) => "%:z".into(),
            (letter, _) => match "yMdHhmsSaEDZX".find(letter) {
                Some(place) => format!("%{}", &"YmdHIMSfpajzz"[place..=place]),
                None => String::from_iter(run),
            },
        };
    }
    layout
}

/// One row, whose values end at what passes `is_separator`. A sparse one, `{1 5, 3 x}`, starts from `zeros`.
fn cells(line: &str, zeros: &[String], is_separator: fn(char) -> bool) -> Option<Vec<String>> {
    let sparse = line.strip_prefix('{').and_then(|inner| Some(inner.rsplit_once('}')?.0.trim()));
    let mut cells = if sparse.is_some() { zeros.to_vec() } else { Vec::new() };
    let mut rest = sparse.unwrap_or(line);
    while !rest.is_empty() {
        let mut index = None;
        if sparse.is_some() {
            let (number, after) = item(rest, char::is_whitespace);
            (index, rest) = (Some(number.parse::<usize>().ok()?), after);
        }
        let (value, after) = item(rest, |letter| is_separator(letter) || letter == '%');
        let after = after.trim_start();
        match index {
            Some(index) => *cells.get_mut(index)? = value,
            None => cells.push(value),
        }
        rest = if after.is_empty() || after.starts_with('%') {
            ""
        } else {
            after.strip_prefix(',').or(is_separator('\t').then_some(after))?
        };
    }
    (cells.len() == zeros.len()).then_some(cells)
}

pub async fn read(pass: &mut Pass<'_>) -> Result<Imported> {
    let text = pass.text;
    let mut collector = Collector::new(pass, Decimal::Point);
    let mut zeros = Vec::new();
    let mut lines = lines(text);
    for (line, _) in lines.by_ref().take_while(|(line, _)| after(line, "@data").is_none()) {
        if let Some(declaration) = after(line, "@attribute") {
            let (name, kind) = item(declaration, |letter| letter.is_whitespace() || letter == '{');
            let values = kind.trim_start().strip_prefix('{');
            let declared = match after(kind.trim_start(), "date") {
                _ if values.is_some() => Declared::Category,
                Some(pattern) => {
                    Declared::Time(date_layout(&item(pattern, |letter| letter == '%').0))
                }
                None => Declared::Nothing,
            };
            collector.add_declared(&name, declared)?;
            zeros
                .push(values.map_or("0".into(), |values| item(values, |l| l == ',' || l == '}').0));
        }
    }
    let mut weighted = 0;
    for (line, number) in lines {
        let row = without_weight(line).inspect(|_| weighted += 1).unwrap_or(line);
        let separators: [fn(char) -> bool; 3] = [
            |own| own == ',',
            |own| own == ',' || own == '\t',
            |own| own == ',' || own.is_whitespace(),
        ];
        let Some(cells) = separators.into_iter().find_map(|own| cells(row, &zeros, own)) else {
            refuse!(
                "Line {number} does not hold one value for each of the {} attributes.",
                zeros.len()
            );
        };
        collector.add_row(cells.iter().map(String::as_str)).await?;
    }
    let mut imported = collector.finish("ARFF").await;
    imported.notices.extend((weighted > 0).then(|| {
        Notice::warning(format!(
            "The weights of {} are not used: each row counts once.",
            count(weighted, "row")
        ))
    }));
    imported.label = imported.table.columns.last().map(|column| column.name.clone());
    Ok(imported)
}
