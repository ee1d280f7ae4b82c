//! Wireshark's display-filter syntax, over anything that has named fields.

mod compare;
mod cursor;
mod field;
mod literals;
mod parse;
mod ranges;

use super::Values;
use crate::base::{Notice, Problem, Result, pause};

use compare::Subject;
pub(super) use cursor::Cursor;
use cursor::Word;
pub use field::{ByteTest, Field, Fields, Kind, Pending};
use parse::{Operand, Operator, Test, Tree};

type OwnByteTest = Box<dyn Fn(&[u8]) -> bool>;

pub struct Matches {
    pub rows: Vec<bool>,
    /// The names of the columns that were read.
    pub columns: Vec<String>,
    /// Why it may have missed rows.
    pub caveats: Vec<Notice>,
}

/// Text as a filter takes it.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The rows that pass the filter `text`.
pub async fn matches(text: &str, fields: &dyn Fields) -> Result<Matches> {
    let tree = parse::parse(text)?;
    let mut evaluation = Evaluation { text, fields, columns: Vec::new(), caveats: Vec::new() };
    let marks = evaluation.tree(&tree).await?;
    let rows = evaluation.on_rows(marks);
    Ok(Matches { rows, columns: evaluation.columns, caveats: evaluation.caveats })
}

struct Evaluation<'a> {
    text: &'a str,
    fields: &'a dyn Fields,
    columns: Vec<String>,
    caveats: Vec<Notice>,
}

struct Marks {
    marks: Vec<bool>,
    of_packets: bool,
}

impl Evaluation<'_> {
    fn on_rows(&self, marks: Marks) -> Vec<bool> {
        if marks.of_packets { self.fields.any_packet(marks.marks) } else { marks.marks }
    }

    fn tree<'s>(&'s mut self, tree: &'s Tree) -> Pending<'s, Marks> {
        Box::pin(async move {
            pause().await;
            match tree {
                Tree::Test(test) => self.test(test).await,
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

    fn fail<T>(&self, at: usize, message: &str) -> Result<T> {
        Err(cursor::point_at(self.text, at, message))
    }

    async fn find(&self, name: &Word) -> Result<Option<Field>> {
        self.fields.field(&name.text).await.or_else(|problem| self.fail(name.at, &problem.0))
    }

    fn note_use(&mut self, field: &Field) {
        self.columns.extend(field.column.lineage().cloned());
        let caveat = field.caveat.clone().filter(|caveat| !self.caveats.contains(caveat));
        self.caveats.extend(caveat);
    }

    async fn test(&mut self, test: &Test) -> Result<Marks> {
        let Some(mut field) = self.find(&test.field).await? else {
            return Err(unknown_name(self.text, &test.field, &self.fields.names()));
        };
        self.note_use(&field);
        if let Some(mask) = &test.mask {
            field.column = field.column.with_values(self.masked(&test.field.text, &field, mask)?);
        }
        let subject = Subject { name: &test.field.text, field: &field };
        let marks = match &test.comparison {
            None if test.mask.is_some() => {
                field.any(|place| field.column.values.number(place) > 0.0)
            }
            None => field.presence(),
            Some((operator, operands)) => match &operands[..] {
                [Operand::Value(word)] if field.kind == Kind::Presence && operator.searches() => {
                    self.search(&test.field, *operator, word).await?
                }
                _ => self.compare(subject, *operator, operands).await?,
            },
        };
        Ok(Marks { marks, of_packets: field.of_packets })
    }

    fn masked(&self, name: &str, field: &Field, mask: &Word) -> Result<Values> {
        let subject = Subject { name, field };
        if subject.holds() != "numbers" || field.kind == Kind::Flag {
            return self
                .fail(mask.at, &format!("& needs a field of whole numbers, which {name} is not."));
        }
        let bits = subject.number(mask).or_else(|why| self.fail(mask.at, &why))? as u64;
        let numbers = (0..field.column.values.len()).map(|place| field.column.values.number(place));
        let masked =
            |number: f64| if number.is_nan() { number } else { (number as u64 & bits) as f64 };
        Ok(Values::Numbers(numbers.map(masked).collect()))
    }

    async fn compare(
        &mut self,
        subject: Subject<'_>,
        operator: Operator,
        operands: &[Operand],
    ) -> Result<Vec<bool>> {
        // As in Wireshark, != holds when both sides are there and none of their values are equal.
        let is_negated = operator == Operator::NotEqual;
        let operator = if is_negated { Operator::Equal } else { operator };
        let mut is_there = subject.field.presence();
        let mut literals = Vec::new();
        let mut by_fields = Vec::new();
        for operand in operands {
            let Some((name, other)) = self.other_field(subject, operand).await? else {
                literals.push(operand);
                continue;
            };
            self.note_use(&other);
            let marks = subject.against_field(operator, Subject { name, field: &other });
            by_fields.push(marks.or_else(|why| self.fail(operand.at(), &why))?);
            is_there.iter_mut().zip(other.presence()).for_each(|(own, theirs)| *own &= theirs);
        }
        let mut marks = match by_fields.pop_if(|_| literals.is_empty()) {
            Some(marks) => marks,
            None => {
                subject.against(operator, &literals).or_else(|(why, at)| self.fail(at, &why))?
            }
        };
        for others in by_fields {
            marks.iter_mut().zip(others).for_each(|(mark, other)| *mark |= other);
        }
        if is_negated {
            marks.iter_mut().zip(is_there).for_each(|(mark, is_there)| *mark = !*mark && is_there);
        }
        Ok(marks)
    }

    /// The field that an operand names, unless it is meant as a value.
    async fn other_field<'w>(
        &self,
        subject: Subject<'_>,
        operand: &'w Operand,
    ) -> Result<Option<(&'w str, Field)>> {
        let word = match operand {
            Operand::Value(word) if word.could_be_name() => word,
            _ => return Ok(None),
        };
        let field = subject.field;
        let texts = field.column.values.as_texts();
        let is_value = match (field.kind, texts) {
            _ if word.quote.is_some() => false,
            (Kind::Column, Some(texts)) => texts.dictionary.find(&word.text).is_some(),
            // Wireshark's fields are in lower case, so TCP is a value and tcp is not.
            (Kind::Whole { .. }, _) => word.text.contains(char::is_uppercase),
            (_, None) => subject.number(word).is_ok(),
            _ => false,
        };
        let other = if is_value { None } else { self.find(word).await? };
        let is_loose_text = field.kind == Kind::Column && texts.is_some() && word.quote.is_none();
        let other = other.filter(|other| !is_loose_text || !other.column.is_numeric());
        let is_field_like = word.text.split_once('.').is_some_and(|(protocol, _)| {
            self.fields
                .names()
                .iter()
                .any(|name| name.split_once('.').is_some_and(|own| own.0 == protocol))
        });
        if other.is_none() && field.kind == Kind::Text && is_field_like {
            return self.fail(
                word.at,
                &format!("Nothing here is called {0}. For the text, write \"{0}\".", word.text),
            );
        }
        Ok(other.map(|other| (word.text.as_str(), other)))
    }

    /// `contains` or `matches` in the bytes of a protocol.
    async fn search(&self, name: &Word, operator: Operator, word: &Word) -> Result<Vec<bool>> {
        let as_letters =
            |bytes: &[u8]| String::from_iter(bytes.iter().map(|&byte| char::from(byte)));
        let test: OwnByteTest = if operator == Operator::Contains {
            let wanted = literals::bytes(word).or_else(|why| self.fail(word.at, &why))?;
            Box::new(move |bytes| compare::contains(bytes, &wanted))
        } else {
            let pattern = literals::pattern(&as_letters(&literals::unescaped(word)));
            let pattern = pattern.or_else(|why| self.fail(word.at, &why))?;
            Box::new(move |bytes| pattern.is_match(&as_letters(bytes)))
        };
        match self.fields.search(&name.text, &*test).await {
            Ok(Some(marks)) => Ok(marks),
            Ok(None) => self.fail(
                name.at,
                &format!(
                    "The bytes of {} cannot be searched. Those of frame, ip, tcp and udp can.",
                    name.text
                ),
            ),
            Err(problem) => self.fail(name.at, &problem.0),
        }
    }
}

pub(super) fn unknown_name(text: &str, name: &Word, known: &[String]) -> Problem {
    let likeness =
        |candidate: &String| strsim::normalized_damerau_levenshtein(&name.text, candidate);
    let closest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let hint = closest.filter(|closest| likeness(closest) >= 0.6);
    let hint = hint.map(|closest| format!(" Did you mean {closest}?")).unwrap_or_default();
    cursor::point_at(text, name.at, &format!("Nothing here is called \"{}\".{hint}", name.text))
}
