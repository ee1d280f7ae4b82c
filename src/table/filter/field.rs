//! What a filter can test.

use std::pin::Pin;

use crate::base::{Notice, Result};
use crate::table::{Column, Table};

pub type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + 'a>>;
pub type ByteTest<'a> = &'a dyn Fn(&[u8]) -> bool;

/// A field's type, which decides what it can be compared with.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A table's column: its values tell.
    Column,
    /// Up to `most`. Some values have names.
    Whole {
        most: u32,
        names: &'static [(u32, &'static str)],
    },
    Flag,
    /// Held in nanoseconds, as times are.
    Seconds,
    Time,
    /// A stretch of time, whose start and end are two values of one row.
    Period,
    Ipv4,
    Ipv6,
    Mac,
    Text,
    /// It is there or not, and has no value.
    Presence,
}

/// A field can have no value in a row, one, or several: `ip.addr` is the source and the destination.
pub struct Field {
    pub kind: Kind,
    /// Its lineage names the columns that tell the same, which a label made from it gives away.
    pub column: Column,
    /// The row that each value is of, ascending. `None` if each row has one.
    pub owners: Option<Vec<u32>>,
    pub rows: usize,
    /// Whether its rows are the packets behind the table's.
    pub of_packets: bool,
    /// Why a test of it may miss rows.
    pub caveat: Option<Notice>,
}

impl Field {
    pub fn of_column(column: Column) -> Self {
        let rows = column.values.len();
        Self { kind: Kind::Column, column, owners: None, rows, of_packets: false, caveat: None }
    }

    #[inline]
    pub(super) fn owner(&self, place: usize) -> usize {
        self.owners.as_ref().map_or(place, |owners| owners[place] as usize)
    }

    /// For each row, whether any of its values passes.
    pub(super) fn any(&self, passes: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut marks = vec![false; self.rows];
        (0..self.column.values.len()).for_each(|place| marks[self.owner(place)] |= passes(place));
        marks
    }

    pub(super) fn presence(&self) -> Vec<bool> {
        self.any(|place| !self.column.values.is_missing(place))
    }
}

pub trait Fields {
    /// `None` if nothing is called that.
    fn field<'a>(&'a self, name: &'a str) -> Pending<'a, Option<Field>>;

    /// Names to suggest when one is misspelt.
    fn names(&self) -> Vec<String>;

    /// For each packet, whether its bytes of protocol `name` pass. `None` if that is not offered.
    fn search<'a>(&'a self, _name: &'a str, _test: ByteTest<'a>) -> Pending<'a, Option<Vec<bool>>> {
        Box::pin(async { Ok(None) })
    }

    /// For each row, whether any of its packets is marked.
    fn any_packet(&self, marked: Vec<bool>) -> Vec<bool> {
        marked
    }
}

impl Fields for Table {
    fn field<'a>(&'a self, name: &'a str) -> Pending<'a, Option<Field>> {
        Box::pin(async { Ok(self.find(name).cloned().map(Field::of_column)) })
    }

    fn names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }
}
