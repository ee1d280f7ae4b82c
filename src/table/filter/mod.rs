//! Wireshark's display-filter syntax, over anything that has named fields.

mod compare;
mod cursor;
mod parse;

use std::pin::Pin;

use super::{Column, Table};
use crate::base::{Problem, Result, pause};

pub(super) use cursor::Cursor;
use parse::{Operand, Operator, Test, Tree};

/// A field has one value in each row, or several: `ip.addr` is both the source and the destination.
pub struct Field {
    pub columns: Vec<Column>,
    /// Whether the values are those of the packets behind the rows.
    pub of_packets: bool,
}

pub trait Fields {
    fn field(&self, name: &str) -> Option<Field>;

    /// Names to suggest when one is misspelt.
    fn names(&self) -> Vec<String>;

    /// For each row, whether any of its packets is marked.
    fn any_packet(&self, marked: Vec<bool>) -> Vec<bool> {
        marked
    }
}

impl Fields for Table {
    fn field(&self, name: &str) -> Option<Field> {
        self.find(name).map(|column| Field { columns: vec![column.clone()], of_packets: false })
    }

    fn names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }
}

pub struct Matches {
    pub rows: Vec<bool>,
    /// The names of the columns that were read.
    pub columns: Vec<String>,
}

/// The rows that pass the filter `text`.
pub async fn matches(text: &str, fields: &dyn Fields) -> Result<Matches> {
    let tree = parse::parse(text)?;
    let mut evaluation = Evaluation { text, fields, columns: Vec::new() };
    let marks = evaluation.tree(&tree).await?;
    Ok(Matches { rows: evaluation.on_rows(marks), columns: evaluation.columns })
}

struct Evaluation<'a> {
    text: &'a str,
    fields: &'a dyn Fields,
    columns: Vec<String>,
}

struct Marks {
    marks: Vec<bool>,
    of_packets: bool,
}

impl Evaluation<'_> {
    fn on_rows(&self, marks: Marks) -> Vec<bool> {
        if marks.of_packets { self.fields.any_packet(marks.marks) } else { marks.marks }
    }

    fn tree<'s>(&'s mut self, tree: &'s Tree) -> Pin<Box<dyn Future<Output = Result<Marks>> + 's>> {
        Box::pin(async move {
            pause().await;
            match tree {
                Tree::Test(test) => self.test(test),
                // "Not DNS" means a row without DNS, rather than one with any other packet.
                Tree::Not(inner) => {
                    let inner = self.tree(inner).await?;
                    let marks = self.on_rows(inner).into_iter().map(|mark| !mark).collect();
                    Ok(Marks { marks, of_packets: false })
                }
                Tree::Chain { all, first, others } => {
                    let mut left = self.tree(first).await?;
                    for other in others {
                        let mut right = self.tree(other).await?;
                        if left.of_packets != right.of_packets {
                            left = Marks { marks: self.on_rows(left), of_packets: false };
                            right = Marks { marks: self.on_rows(right), of_packets: false };
                        }
                        for (mark, other) in left.marks.iter_mut().zip(right.marks) {
                            *mark = if *all { *mark & other } else { *mark | other };
                        }
                    }
                    Ok(left)
                }
            }
        })
    }

    fn field(&mut self, name: &str) -> Option<Field> {
        let field = self.fields.field(name)?;
        self.columns.extend(field.columns.iter().flat_map(Column::lineage).cloned());
        Some(field)
    }

    fn test(&mut self, test: &Test) -> Result<Marks> {
        let Some(field) = self.field(&test.field.text) else {
            return Err(unknown_name(self.text, &test.field, &self.fields.names()));
        };
        let rows = field.columns.first().map_or(0, |column| column.values.len());
        let is_present =
            |row: usize| field.columns.iter().any(|column| !column.values.is_missing(row));
        let Some((operator, operands)) = &test.comparison else {
            let marks = (0..rows).map(is_present).collect();
            return Ok(Marks { marks, of_packets: field.of_packets });
        };
        // As in Wireshark, != holds when the field is there and none of its values is equal.
        let is_negated = *operator == Operator::NotEqual;
        let operator = if is_negated { Operator::Equal } else { *operator };
        let mut marks = vec![false; rows];
        for column in &field.columns {
            for operand in operands {
                let other = match operand {
                    Operand::Value(word) if column.is_numeric() && word.could_be_name() => {
                        self.field(&word.text).filter(|other| other.of_packets == field.of_packets)
                    }
                    _ => None,
                };
                match other.as_ref().and_then(|other| other.columns.first()) {
                    Some(other) => compare::columns(column, operator, other, &mut marks),
                    None => compare::literal(column, operator, operand, &mut marks)
                        .map_err(|message| cursor::point_at(self.text, operand.at(), &message))?,
                }
            }
        }
        if is_negated {
            marks.iter_mut().enumerate().for_each(|(row, mark)| *mark = !*mark && is_present(row));
        }
        Ok(Marks { marks, of_packets: field.of_packets })
    }
}

pub(super) fn unknown_name(text: &str, name: &cursor::Word, known: &[String]) -> Problem {
    let likeness =
        |candidate: &String| strsim::normalized_damerau_levenshtein(&name.text, candidate);
    let closest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let hint = closest.filter(|closest| likeness(closest) >= 0.6);
    let hint = hint.map(|closest| format!(" Did you mean {closest}?")).unwrap_or_default();
    cursor::point_at(text, name.at, &format!("Nothing here is called \"{}\".{hint}", name.text))
}
