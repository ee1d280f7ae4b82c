//! A column made from others by arithmetic: `ratio = fwd_bytes / (bwd_bytes + 1)`.

use super::filter::{Cursor, Fields, unknown_name};
use super::{Column, Measures, Role, Table};
use crate::base::Result;

type Function = fn(f64) -> f64;

const FUNCTIONS: [(&str, Function); 6] = [
    ("abs", f64::abs),
    ("floor", f64::floor),
    ("log", libm::log),
    ("log10", libm::log10),
    ("round", f64::round),
    ("sqrt", f64::sqrt),
];

pub fn derive(text: &str, table: &Table) -> Result<Column> {
    let mut formula = Formula { text, table, inputs: Vec::new() };
    let mut cursor = Cursor::new(text);
    let name = cursor.name("a name for the column, as in ratio = a / b,")?;
    cursor.expect("=")?;
    let values = formula.sum(&mut cursor)?;
    if !cursor.is_at_end() {
        return cursor.fail("Expected one of + - * / ^ here.");
    }
    // Arithmetic on an address, a port or a clock is no safer than the original.
    let risky = formula.inputs.iter().map(|input| input.role).find(|&role| role != Role::Feature);
    let measures = formula.inputs.iter().fold(Measures::empty(), |all, input| all | input.measures);
    let lineage = formula.inputs.iter().flat_map(|input| input.lineage());
    let column = Column {
        made_from: lineage.cloned().collect(),
        ..Column::numbers(name.text.replace(',', " "), values)
    };
    Ok(column.help(text.to_string()).role(risky.unwrap_or(Role::Feature)).measures(measures))
}

/// Works the value out as it parses.
struct Formula<'a> {
    text: &'a str,
    table: &'a Table,
    inputs: Vec<&'a Column>,
}

fn combine(mut left: Vec<f64>, right: &[f64], operation: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    left.iter_mut().zip(right).for_each(|(a, &b)| *a = operation(*a, b));
    left
}

impl Formula<'_> {
    fn sum(&mut self, cursor: &mut Cursor) -> Result<Vec<f64>> {
        let mut total = self.product(cursor)?;
        loop {
            total = if cursor.take(&["+"]) {
                combine(total, &self.product(cursor)?, |a, b| a + b)
            } else if cursor.take(&["-"]) {
                combine(total, &self.product(cursor)?, |a, b| a - b)
            } else {
                return Ok(total);
            };
        }
    }

    fn product(&mut self, cursor: &mut Cursor) -> Result<Vec<f64>> {
        let mut total = self.power(cursor)?;
        loop {
            total = if cursor.take(&["*"]) {
                combine(total, &self.power(cursor)?, |a, b| a * b)
            } else if cursor.take(&["/"]) {
                combine(total, &self.power(cursor)?, |a, b| a / b)
            } else {
                return Ok(total);
            };
        }
    }

    fn power(&mut self, cursor: &mut Cursor) -> Result<Vec<f64>> {
        if cursor.take(&["-"]) {
            return Ok(cursor
                .nested(|cursor| self.power(cursor))?
                .into_iter()
                .map(|v| -v)
                .collect());
        }
        let base = self.atom(cursor)?;
        if !cursor.take(&["^", "**"]) {
            return Ok(base);
        }
        Ok(combine(base, &cursor.nested(|cursor| self.power(cursor))?, libm::pow))
    }

    fn bracketed(&mut self, cursor: &mut Cursor) -> Result<Vec<f64>> {
        let inner = cursor.nested(|cursor| self.sum(cursor))?;
        cursor.expect(")")?;
        Ok(inner)
    }

    fn atom(&mut self, cursor: &mut Cursor) -> Result<Vec<f64>> {
        if cursor.take(&["("]) {
            return self.bracketed(cursor);
        }
        let mut word = cursor.name("a column or a number")?;
        let function = FUNCTIONS.iter().find(|(name, _)| *name == word.text);
        if let Some((_, function)) = function.filter(|_| cursor.take(&["("])) {
            return Ok(self.bracketed(cursor)?.into_iter().map(function).collect());
        }
        let is_numeral = word.quote.is_none() && !word.could_be_name();
        if is_numeral && word.text.ends_with(['e', 'E']) && cursor.take(&["-"]) {
            word.text = format!("{}-{}", word.text, cursor.name("an exponent")?.text);
        }
        if let Some(number) = word.text.parse().ok().filter(|_| is_numeral) {
            return Ok(vec![number; self.table.row_count()]);
        }
        match self.table.find(&word.text) {
            None => Err(unknown_name(self.text, &word, &self.table.names())),
            Some(column) if !column.is_numeric() => {
                cursor.fail(&format!("{} holds text, not numbers.", column.name))
            }
            Some(column) => {
                self.inputs.push(column);
                Ok((0..self.table.row_count() as u32).map(|row| column.usable(row)).collect())
            }
        }
    }
}
