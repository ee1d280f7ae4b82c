//! Weka's ARFF.

use super::Imported;
use super::cells::{Collector, Pass};
use super::convert::{Type, convert};
use super::numbers::Decimal;
use super::times::DateOrder;
use crate::base::Result;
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

/// One row. A sparse one, `{1 5, 3 x}`, starts from `zeros`.
fn cells(line: &str, zeros: &[String]) -> Option<Vec<String>> {
    let sparse = line.strip_prefix('{').and_then(|inner| Some(inner.rsplit_once('}')?.0.trim()));
    let mut cells = if sparse.is_some() { zeros.to_vec() } else { Vec::new() };
    let mut rest = sparse.unwrap_or(line);
    while !rest.is_empty() {
        let mut index = None;
        if sparse.is_some() {
            let (number, after) = item(rest, char::is_whitespace);
            (index, rest) = (Some(number.parse::<usize>().ok()?), after);
        }
        let (value, after) = item(rest, |letter| letter == ',' || letter == '%');
        match index {
            Some(index) => *cells.get_mut(index)? = value,
            None => cells.push(value),
        }
        rest = if after.is_empty() || after.starts_with('%') {
            ""
        } else {
            after.strip_prefix(',')?
        };
    }
    (cells.len() == zeros.len()).then_some(cells)
}

pub async fn read(pass: &mut Pass<'_>) -> Result<Imported> {
    let text = pass.text;
    let mut collector = Collector::new(pass, Decimal::Point);
    let (mut is_nominal, mut zeros) = (Vec::new(), Vec::new());
    let mut lines = lines(text);
    for (line, _) in lines.by_ref().take_while(|(line, _)| after(line, "@data").is_none()) {
        if let Some(declaration) = after(line, "@attribute") {
            let (name, kind) = item(declaration, |letter| letter.is_whitespace() || letter == '{');
            let values = kind.trim_start().strip_prefix('{');
            collector.add_column(&name)?;
            match after(kind.trim_start(), "date")
                .map(|format| format.trim_start_matches(['\'', '"']))
            {
                Some(format) if format.starts_with('d') => {
                    collector.expect_dates(DateOrder::DayFirst)
                }
                Some(format) if format.starts_with('M') => {
                    collector.expect_dates(DateOrder::MonthFirst)
                }
                _ => {}
            }
            is_nominal.push(values.is_some());
            zeros
                .push(values.map_or("0".into(), |values| item(values, |l| l == ',' || l == '}').0));
        }
    }
    for (line, number) in lines {
        let Some(cells) = cells(line, &zeros) else {
            refuse!(
                "Line {number} does not hold one value for each of the {} attributes.",
                zeros.len()
            );
        };
        collector.add_row(cells.iter().map(String::as_str)).await?;
    }
    let mut imported = collector.finish("ARFF").await;
    for (column, _) in
        imported.table.columns.iter_mut().zip(is_nominal).filter(|(_, nominal)| *nominal)
    {
        *column = convert(column, Type::Category);
    }
    imported.label = imported.table.columns.last().map(|column| column.name.clone());
    Ok(imported)
}
