//! The numbers or times that a comparison asks for.

use std::cmp::Ordering;

use super::compare::Fault;
use super::cursor::Word;
use super::literals::Outcome;
use super::parse::{Operand, Operator};
use crate::table::NO_TIME;

/// Operands as ranges, ascending and apart. A set made from a selection can have thousands.
pub struct Ranges<T>(Vec<(T, T)>);

impl<T: Copy + PartialOrd> Ranges<T> {
    pub fn read(operands: &[&Operand], read: impl Fn(&Word) -> Outcome<T>) -> Result<Self, Fault> {
        let read = |word: &Word| read(word).map_err(|why| (why, word.at));
        let mut ranges = Vec::new();
        for operand in operands {
            ranges.push(match operand {
                Operand::Value(word) => (read(word)?, read(word)?),
                Operand::Range(low, high) => (read(low)?, read(high)?),
            });
        }
        ranges.retain(|(low, high)| low <= high);
        ranges.sort_unstable_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
        ranges.dedup_by(|next, last| {
            let joins = next.0 <= last.1;
            if joins && next.1 > last.1 {
                last.1 = next.1;
            }
            joins
        });
        Ok(Self(ranges))
    }

    #[inline]
    pub fn accept(&self, operator: Operator, value: T) -> bool {
        match &self.0[..] {
            [(only, _)] if operator != Operator::Equal => operator.accepts(value.partial_cmp(only)),
            ranges => ranges
                .get(ranges.partition_point(|own| own.1 < value))
                .is_some_and(|own| own.0 <= value),
        }
    }
}

impl Ranges<i64> {
    /// Neither stretch includes its end, unless it is a single moment.
    pub fn overlap(&self, start: i64, end: i64) -> bool {
        let beyond = |(start, end): (i64, i64)| end.max(start.saturating_add(1));
        let next = self.0.get(self.0.partition_point(|&own| beyond(own) <= start));
        start != NO_TIME && next.is_some_and(|own| own.0 < beyond((start, end)))
    }
}
