//! Collects cells as they are read, and makes columns of them.

use std::rc::Rc;

use super::numbers::{self, Decimal, is_blank};
use super::typing::{Conventions, is_address, is_tshark_field, split_stretches};
use super::{DATES, DECIMAL, Imported, Type, UTC_OFFSET};
use crate::base::{Dictionary, NONE, Notice, Result, Unit, pause};
use crate::settings::{Choices, Settings};
use crate::table::{Column, Texts, Values, check_size, plain_name};

const ROWS_PER_STEP: usize = 512;

enum Cells {
    /// Every cell so far is a number as programs write it. This is much the faster way.
    Numbers(Vec<f64>),
    Texts(Vec<u32>, Dictionary<String>),
    /// Left for the second [`Pass`].
    Mixed,
}

/// What one pass over a text is given, and what it leaves for a second.
pub struct Pass<'a> {
    pub text: &'a str,
    pub settings: &'a Settings,
    /// Columns where text followed numbers, whose spelling was lost by then: 007 is not 7.
    pub mixed: Vec<usize>,
    /// The types that were chosen for some columns, by name.
    pub types: &'a [(&'a str, Type)],
    /// Those columns under those types.
    pub converted: Vec<(String, Values)>,
}

/// What a file says of one of its columns.
#[derive(Clone)]
pub enum Declared {
    Nothing,
    Category,
    /// In a `strftime` layout.
    Time(String),
}

impl Cells {
    #[inline]
    fn push(&mut self, cell: &str) {
        match (&mut *self, cell.as_bytes()) {
            (Self::Numbers(numbers), &[digit @ b'0'..=b'9']) => numbers.push((digit - b'0').into()),
            (_, [b'!'..=b'~', .., b'!'..=b'~']) => self.push_trimmed(cell),
            _ => self.push_trimmed(cell.trim()),
        }
    }

    fn reserve(&mut self, rows: usize) {
        match self {
            Self::Numbers(numbers) => numbers.reserve_exact(rows),
            Self::Texts(codes, _) => codes.reserve_exact(rows),
            Self::Mixed => {}
        }
    }

    fn push_trimmed(&mut self, cell: &str) {
        match self {
            Self::Texts(codes, _) if is_blank(cell) => codes.push(NONE),
            Self::Texts(codes, dictionary) => codes.push(dictionary.code(cell)),
            Self::Numbers(numbers) => match numbers::parse_plain(cell) {
                Some(number) => numbers.push(number),
                None if is_blank(cell) => numbers.push(f64::NAN),
                None if numbers.iter().any(|number| !number.is_nan()) => *self = Self::Mixed,
                None => {
                    *self = Self::Texts(vec![NONE; numbers.len()], Dictionary::default());
                    self.push(cell);
                }
            },
            Self::Mixed => {}
        }
    }
}

pub struct Collector<'a> {
    mixed: &'a mut Vec<usize>,
    types: &'a [(&'a str, Type)],
    converted: &'a mut Vec<(String, Values)>,
    names: Vec<String>,
    declared: Vec<Declared>,
    columns: Vec<Cells>,
    rows: usize,
    /// Of the whole text.
    lines: usize,
    text_len: usize,
    conventions: Conventions,
    /// What to assume of a file whose numbers could be read either way.
    usual_decimal: Decimal,
}

impl<'a> Collector<'a> {
    pub fn new(
        Pass { text, settings, mixed, types, converted }: &'a mut Pass,
        usual_decimal: Decimal,
    ) -> Self {
        let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count();
        let conventions = Conventions {
            decimal: settings.choice(&DECIMAL),
            dates: settings.choice(&DATES),
            utc_offset: settings.optional_number(&UTC_OFFSET),
        };
        Self {
            mixed,
            types,
            converted,
            names: Vec::new(),
            declared: Vec::new(),
            columns: Vec::new(),
            rows: 0,
            lines,
            text_len: text.len(),
            conventions,
            usual_decimal,
        }
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Lines may be blank, but each cell takes a byte.
    fn expected_rows(&self) -> usize {
        self.lines.min(self.text_len / self.width().max(1))
    }

    /// Adds a column that is missing in the rows so far.
    pub fn add_column(&mut self, name: &str) -> Result<()> {
        self.add_declared(name, Declared::Nothing)
    }

    pub fn add_declared(&mut self, name: &str, declared: Declared) -> Result<()> {
        check_size(self.rows, self.width() + 1, 8.0)?;
        // Commas separate the names in a setting.
        let name = name.replace(',', " ").split_whitespace().collect::<Vec<_>>().join(" ");
        let name = if name.is_empty() { format!("column{}", self.width() + 1) } else { name };
        let needs_text = [self.conventions.decimal, self.usual_decimal].contains(&Decimal::Comma)
            || self.mixed.contains(&self.columns.len())
            || !matches!(declared, Declared::Nothing)
            || wanted_type(self.types, &name).is_some();
        self.names.push(name);
        self.declared.push(declared);
        self.columns.push(if needs_text {
            Cells::Texts(vec![NONE; self.rows], Dictionary::default())
        } else {
            Cells::Numbers(vec![f64::NAN; self.rows])
        });
        Ok(())
    }

    /// Adds a row. Cells that it lacks are missing.
    #[inline]
    pub async fn add_row<'c>(&mut self, cells: impl Iterator<Item = &'c str>) -> Result<()> {
        self.push(cells);
        if self.rows.is_multiple_of(ROWS_PER_STEP) {
            check_size(self.rows.max(self.expected_rows()), self.width(), 8.0)?;
            // By now, the columns of text have shown themselves.
            let rows = if self.rows == ROWS_PER_STEP { self.expected_rows() } else { 0 };
            self.columns.iter_mut().for_each(|column| column.reserve(rows));
            pause().await;
        }
        Ok(())
    }

    #[inline(never)]
    fn push<'c>(&mut self, mut cells: impl Iterator<Item = &'c str>) {
        self.columns.iter_mut().for_each(|column| column.push(cells.next().unwrap_or_default()));
        self.rows += 1;
    }

    pub async fn finish(self, format: &str) -> Imported {
        let mut imported = Imported { format: format.into(), ..Imported::default() };
        let decimal = self.decimal_mark(&mut imported.notices);
        if decimal == Decimal::Comma {
            imported.format.push_str(", decimal commas");
        }
        let conventions = Conventions { decimal, ..self.conventions };
        let notices = &mut imported.notices;
        let columns = self.names.into_iter().zip(self.declared).zip(self.columns);
        for (place, ((name, declared), cells)) in columns.enumerate() {
            match cells {
                Cells::Numbers(numbers) => {
                    imported.table.push(Column::new(name, Values::Numbers(numbers)))
                }
                Cells::Mixed => {
                    self.mixed.push(place);
                    imported.table.push(Column::numbers(name, vec![f64::NAN; self.rows]));
                }
                Cells::Texts(codes, dictionary) => {
                    let texts = Texts { codes, dictionary: Rc::new(dictionary) };
                    let wanted = wanted_type(self.types, &name);
                    if let Some([starts, ends]) =
                        split_stretches(&texts).filter(|_| wanted.is_none())
                    {
                        let end_name = format!("{name} end");
                        imported.table.push(typed(name, starts, &declared, conventions, notices));
                        imported.table.push(typed(end_name, ends, &declared, conventions, notices));
                        continue;
                    }
                    let said = notices.len();
                    let own_texts = wanted.map(|wanted| (wanted, texts.clone()));
                    let column = typed(name, texts, &declared, conventions, notices);
                    // A column of numbers can still turn out to hold times, so those are converted too.
                    let is_other = |own: &(Type, Texts)| {
                        own.0 != Type::of(&column.values) || own.0 == Type::Number
                    };
                    if let Some((wanted, texts)) = own_texts.filter(is_other) {
                        notices.truncate(said);
                        let values = conventions.force(wanted, &column.name, &texts, notices);
                        self.converted.push((column.name.clone(), values));
                    }
                    imported.table.push(column);
                }
            }
            pause().await;
        }
        imported
    }

    /// One mark for the whole file, going by the numbers that can be read only one way.
    fn decimal_mark(&self, notices: &mut Vec<Notice>) -> Decimal {
        if self.conventions.decimal != Decimal::Auto {
            return self.conventions.decimal;
        }
        let (mut points, mut commas, mut ambiguous) = (0, 0, None);
        for (name, column) in self.names.iter().zip(&self.columns) {
            let dictionary = match column {
                Cells::Texts(..)
                    if is_tshark_field(name) && self.usual_decimal == Decimal::Point =>
                {
                    continue;
                }
                Cells::Numbers(numbers) => {
                    points += numbers
                        .iter()
                        .filter(|number| number.fract().abs() > 0.0)
                        .take(200)
                        .count();
                    continue;
                }
                Cells::Texts(_, dictionary) => dictionary,
                Cells::Mixed => continue,
            };
            for text in dictionary.iter().take(200).filter(|text| !is_address(text)) {
                match (numbers::parse(text, Decimal::Point), numbers::parse(text, Decimal::Comma)) {
                    (Some(_), None) => points += 1,
                    (None, Some(_)) => commas += 1,
                    (Some(a), Some(b)) if a != b && text.len() < 11 => ambiguous = Some(text),
                    _ => {}
                }
            }
        }
        match ambiguous {
            _ if points != commas => {
                return if points > commas { Decimal::Point } else { Decimal::Comma };
            }
            None => return Decimal::Point,
            Some(text) => {
                let read = |decimal| numbers::parse(text, decimal).unwrap_or(f64::NAN);
                let other = self.usual_decimal.other();
                let doubt = format!(
                    "\"{text}\" could have a decimal mark or a thousands mark, and was read as {}.",
                    read(self.usual_decimal)
                );
                let fix = [(DECIMAL.key, other.choice().key)];
                notices.push(
                    Notice::warning(doubt).with_fix(format!("Read it as {}", read(other)), &fix),
                );
            }
        }
        self.usual_decimal
    }
}

fn typed(
    name: String,
    texts: Texts,
    declared: &Declared,
    conventions: Conventions,
    notices: &mut Vec<Notice>,
) -> Column {
    let values = match declared {
        Declared::Nothing => conventions.guess(&name, &texts, notices),
        Declared::Category => None,
        Declared::Time(layout) => Some(conventions.times_as(layout, &name, &texts, notices)),
    };
    let is_stopwatch = matches!(values, Some(Values::Numbers(_)))
        && texts.dictionary.get(0).is_some_and(|text| text.contains(':'));
    let column = Column::new(name, values.unwrap_or(Values::Texts(texts)));
    if is_stopwatch { column.unit(Unit::Seconds) } else { column }
}

fn wanted_type(types: &[(&str, Type)], name: &str) -> Option<Type> {
    let is_meant = |own: &str| {
        own == name || !plain_name(own).is_empty() && plain_name(own) == plain_name(name)
    };
    types.iter().rfind(|own| is_meant(own.0)).map(|own| own.1)
}
