//! A table as CSV.

use std::io::{self, Write};

use super::Table;
use crate::base::Pace;

pub async fn write_csv(table: &Table, rows: &[u32], out: impl Write) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out);
    writer.write_record(table.columns.iter().map(|column| defused(&column.name)))?;
    let mut record = csv::ByteRecord::new();
    let mut number = String::new();
    let mut pace = Pace::default();
    let texts: Vec<Option<Vec<String>>> = (table.columns.iter())
        .map(|column| {
            Some(column.values.as_texts()?.dictionary.iter().map(|t| defused(t)).collect())
        })
        .collect();
    for &row in rows {
        record.clear();
        for (column, defused) in table.columns.iter().zip(&texts) {
            let cell = match column.values.as_texts().zip(defused.as_ref()) {
                Some((texts, defused)) => defused.get(texts.codes[row as usize] as usize),
                None => {
                    number.clear();
                    column.values.write_number(row as usize, &mut number);
                    Some(&number)
                }
            };
            record.push_field(cell.map_or(b"", |cell| cell.as_bytes()));
        }
        writer.write_byte_record(&record)?;
        pace.spend(table.columns.len() * 20).await;
    }
    writer.flush()
}

/// Text that a spreadsheet would run as a formula gets an apostrophe in front.
pub fn defused(text: &str) -> String {
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && text.parse::<f64>().is_err() { format!("'{text}") } else { text.into() }
}
