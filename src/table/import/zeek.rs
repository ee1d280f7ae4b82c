//! Zeek's tab-separated logs.

use super::Imported;
use super::cells::{Collector, Pass};
use super::numbers::Decimal;
use crate::base::words::count;
use crate::base::{Notice, Result};
use crate::refuse;

pub fn recognise(text: &str) -> bool {
    let start = text.trim_start();
    start.starts_with("#separator") || start.starts_with("#fields")
}

pub async fn read(pass: &mut Pass<'_>) -> Result<Imported> {
    let text = pass.text;
    // The IoT-23 logs set their labels off with three spaces.
    const LABEL_GAP: &str = "   ";
    let mut collector = Collector::new(pass, Decimal::Point);
    let mut fields: Option<&str> = None;
    let mut uneven = Vec::new();
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        match (line.strip_prefix("#fields\t"), fields) {
            (Some(names), None) => {
                fields = Some(names);
                for name in names.split('\t').flat_map(|name| name.split(LABEL_GAP)) {
                    collector.add_column(name)?;
                }
            }
            (Some(names), Some(earlier)) if names != earlier => {
                refuse!(
                    "Line {number} starts a Zeek log with other fields. Drop each log as its own file."
                )
            }
            _ if line.starts_with('#') => {}
            (_, None) => refuse!("Line {number} comes before the Zeek log's #fields line."),
            (_, Some(names)) => {
                let gaps = names.matches(LABEL_GAP).count();
                let cells: Vec<&str> =
                    line.split('\t').flat_map(|cell| cell.splitn(gaps + 1, LABEL_GAP)).collect();
                if cells.len() != collector.width() {
                    uneven.push(number);
                }
                collector.add_row(cells.into_iter()).await?;
            }
        }
    }
    let mut imported = collector.finish("Zeek log").await;
    imported.notices.extend(uneven.first().map(|first| {
        let lines = count(uneven.len(), "line");
        Notice::warning(format!(
            "{lines} with more or fewer cells than fields (the first is line {first})."
        ))
    }));
    Ok(imported)
}
