//! Typed columns: reading them from text, filtering them and writing them out.

mod column;
mod dataset;
mod ends;
pub mod export;
pub mod filter;
pub mod formula;
pub mod import;
mod values;
pub mod word_counts;

use std::rc::Rc;

pub use column::{Column, LARGEST, Measures, Role};
pub use dataset::{Account, Dataset, Origin};
pub use values::{NO_TIME, Texts, Values};

use crate::base::words::{shorten, thousands};
use crate::base::{Pace, Problem, Result};
use crate::refuse;

/// The most bytes of cells in one table.
pub const MAX_TABLE_BYTES: u64 = 2_000_000_000;
pub const MAX_COLUMNS: usize = 20_000;

/// Columns of equal length. A copy shares their values.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub columns: Vec<Column>,
}

impl Table {
    pub fn row_count(&self) -> usize {
        self.columns.first().map_or(0, |column| column.values.len())
    }

    /// By its exact name, or else regardless of case and punctuation: `flow_bytes_s` finds
    /// "Flow Bytes/s".
    pub fn position(&self, name: &str) -> Option<usize> {
        let names = || self.columns.iter().map(|column| &column.name);
        names().position(|own| own == name).or_else(|| {
            let wanted = plain_name(name);
            names().position(|own| !wanted.is_empty() && plain_name(own) == wanted)
        })
    }

    pub fn find(&self, name: &str) -> Option<&Column> {
        self.position(name).map(|position| &self.columns[position])
    }

    /// The column that holds a row's size, under any of its usual names.
    pub fn bytes_column(&self) -> Option<&Column> {
        ["bytes", "num_bytes", "length"].iter().find_map(|name| self.find(name))
    }

    pub fn column(&self, name: &str) -> Result<&Column> {
        self.find(name)
            .ok_or_else(|| Problem(format!("There is no column \"{}\".", shorten(name, 60))))
    }

    /// Adds a column, numbering its name if that is taken.
    pub fn push(&mut self, mut column: Column) {
        let wanted = column.name.clone();
        for copy in 2.. {
            if self.columns.iter().all(|other| other.name != column.name) {
                break;
            }
            column.name = format!("{wanted}_{copy}");
        }
        self.columns.push(column);
    }

    pub async fn take(&self, rows: &[u32]) -> Self {
        let mut columns: Vec<Column> = Vec::with_capacity(self.columns.len());
        let mut pace = Pace::default();
        for (index, column) in self.columns.iter().enumerate() {
            let previous =
                index.checked_sub(1).map(|i| (&*self.columns[i].values, &*columns[i].values));
            let values = match (&*column.values, previous) {
                // The bits of one byte go on sharing it.
                (Values::Bit(bytes, bit), Some((Values::Bit(same, _), Values::Bit(taken, _))))
                    if Rc::ptr_eq(bytes, same) =>
                {
                    Values::Bit(taken.clone(), *bit)
                }
                (values, _) => values.take(rows),
            };
            columns.push(column.with_values(values));
            pace.spend(rows.len()).await;
        }
        Self { columns }
    }

    /// The bytes of the values that no other table shares.
    pub fn memory(&self) -> usize {
        let own = self.columns.iter().filter(|column| Rc::strong_count(&column.values) == 1);
        own.map(|column| column.values.memory()).sum()
    }
}

/// Lower case, with one underscore between words.
pub fn plain_name(name: &str) -> String {
    let words =
        name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

/// Refuses a table that would not fit, before it is allocated.
pub fn check_size(rows: usize, columns: usize, bytes_per_cell: f64) -> Result<()> {
    if columns > MAX_COLUMNS {
        refuse!(
            "That makes {} columns, and the limit is {}. Choose fewer features.",
            thousands(columns),
            thousands(MAX_COLUMNS)
        );
    }
    if rows as f64 * columns as f64 * bytes_per_cell > MAX_TABLE_BYTES as f64 {
        refuse!(
            "{} rows of {} columns do not fit in a browser tab. \
             Filter the data, or choose fewer features.",
            thousands(rows),
            thousands(columns)
        );
    }
    Ok(())
}
