//! A table as CSV.

use std::io::{self, Write};
use std::rc::Rc;

use super::{Column, Table, Values};
use crate::base::Pace;

const BUFFER_LEN: usize = 1 << 16;

/// Columns in the form that is quickest to write. Only texts need quoting, and each is quoted once.
enum Cells<'a> {
    Numbers(&'a Values),
    Texts(&'a [u32], Vec<String>),
    /// All eight bits of a byte.
    Bits(&'a [i16]),
}

fn quoted(text: &str) -> String {
    match defused(text) {
        text if text.contains(['"', ',', '\n', '\r']) => {
            format!("\"{}\"", text.replace('"', "\"\""))
        }
        text => text,
    }
}

fn cells_of(mut columns: &[Column]) -> Vec<Cells<'_>> {
    let mut all = Vec::new();
    while let Some(column) = columns.first() {
        let are_bits_of = |bytes| {
            let is_next = |(own, bit): (&Column, u8)| matches!(&*own.values, Values::Bit(same, place) if Rc::ptr_eq(same, bytes) && *place == bit);
            columns.len() >= 8 && columns.iter().zip(0..8).all(is_next)
        };
        let (cells, taken) = match &*column.values {
            Values::Bit(bytes, _) if are_bits_of(bytes) => (Cells::Bits(bytes), 8),
            Values::Texts(texts) => (
                Cells::Texts(
                    &texts.codes,
                    texts.dictionary.iter().map(|own| quoted(own)).collect(),
                ),
                1,
            ),
            values => (Cells::Numbers(values), 1),
        };
        all.push(cells);
        columns = &columns[taken..];
    }
    all
}

/// `bits` spells each byte, and then an absent one.
#[inline(never)]
fn write_line(all: &[Cells], bits: &[String], row: usize, out: &mut String) {
    let start = out.len();
    for cells in all {
        match cells {
            Cells::Numbers(values) => values.write_number(row, out),
            Cells::Texts(codes, texts) => {
                out.push_str(texts.get(codes[row] as usize).map_or("", |own| own))
            }
            Cells::Bits(bytes) => out.push_str(&bits[usize::try_from(bytes[row]).unwrap_or(256)]),
        }
        out.push(',');
    }
    out.pop();
    // Readers skip a line that is empty.
    out.push_str(if out.len() == start { "\"\"\n" } else { "\n" });
}

pub async fn write_csv(table: &Table, rows: &[u32], mut out: impl Write) -> io::Result<()> {
    let spelt = |byte: u16| {
        [7, 6, 5, 4, 3, 2, 1, 0]
            .map(|bit| if byte == 256 { "-1" } else { ["0", "1"][usize::from(byte >> bit & 1)] })
            .join(",")
    };
    let (cells, bits) = (cells_of(&table.columns), Vec::from_iter((0..=256).map(spelt)));
    let mut lines =
        Vec::from_iter(table.columns.iter().map(|column| quoted(&column.name))).join(",") + "\n";
    let mut pace = Pace::default();
    for &row in rows {
        write_line(&cells, &bits, row as usize, &mut lines);
        if lines.len() >= BUFFER_LEN {
            out.write_all(lines.as_bytes())?;
            lines.clear();
            pace.spend(BUFFER_LEN * 2).await;
        }
    }
    out.write_all(lines.as_bytes())?;
    out.flush()
}

/// Text that a spreadsheet would run as a formula gets an apostrophe in front.
pub fn defused(text: &str) -> String {
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && text.parse::<f64>().is_err() { format!("'{text}") } else { text.into() }
}
