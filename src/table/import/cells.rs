//! Collects cells as they are read, and then settles each column's type.

use std::rc::Rc;

use super::numbers::{self, Decimal, is_blank, is_blank_number};
use super::times::{self, DateOrder, parse_time};
use super::{DATES, DECIMAL, Imported};
use crate::base::words::{count, shorten};
use crate::base::{Dictionary, NONE, Notice, Result, Unit, pause};
use crate::settings::Settings;
use crate::table::{Column, LARGEST, NO_TIME, Role, Texts, Values, check_size};

/// A column is numbers or times if at least this share of its filled cells is.
const AGREEMENT: f64 = 0.9;
const ROWS_PER_STEP: usize = 512;

crate::choices! {
    Type {
        Number = "number", "Number";
        Category = "category", "Category";
        Time = "time", "Time";
    }
}

impl Type {
    pub fn of(values: &Values) -> Self {
        match values {
            Values::Numbers(_) | Values::Bit(..) | Values::Sparse(..) => Self::Number,
            Values::Times(_) => Self::Time,
            Values::Texts(_) => Self::Category,
        }
    }
}

/// A column under another type. What does not convert is missing.
pub fn convert(column: &Column, wanted: Type) -> Column {
    let values = &*column.values;
    let numbers = || match values {
        Values::Texts(texts) => texts.map(f64::NAN, |text| {
            let either = [Decimal::Point, Decimal::Comma];
            either.iter().find_map(|&decimal| numbers::parse(text, decimal)).unwrap_or(f64::NAN)
        }),
        _ => (0..values.len()).map(|row| values.number(row)).collect(),
    };
    let converted = match (wanted, values) {
        _ if wanted == Type::of(values) => return column.clone(),
        (Type::Number, _) => Values::Numbers(numbers()),
        (Type::Category, _) => Values::Texts(values.to_texts().into_owned()),
        (Type::Time, Values::Texts(texts)) => Values::Times(texts.map(NO_TIME, |text| {
            let epoch = || times::from_epoch(text.parse().ok()?);
            parse_time(text, DateOrder::MonthFirst).or_else(epoch).unwrap_or(NO_TIME)
        })),
        (Type::Time, _) => {
            let time =
                |number: f64| times::from_epoch(number).unwrap_or(times::from_seconds(number));
            Values::Times(
                numbers()
                    .into_iter()
                    .map(|n| if n.is_finite() { time(n) } else { NO_TIME })
                    .collect(),
            )
        }
    };
    let (unit, role) =
        if wanted == Type::Time { (Unit::Clock, Role::Clock) } else { (Unit::Plain, column.role) };
    Column { bounds: (-LARGEST, LARGEST), ..column.with_values(converted).unit(unit).role(role) }
}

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
    names: Vec<String>,
    columns: Vec<Cells>,
    rows: usize,
    /// Of the whole text.
    lines: usize,
    text_len: usize,
    decimal: Decimal,
    /// What to assume of a file whose numbers could be read either way.
    usual_decimal: Decimal,
    dates: DateOrder,
}

impl<'a> Collector<'a> {
    pub fn new(Pass { text, settings, mixed }: &'a mut Pass, usual_decimal: Decimal) -> Self {
        let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count();
        let (decimal, dates) = (settings.choice(&DECIMAL), settings.choice(&DATES));
        Self {
            mixed,
            names: Vec::new(),
            columns: Vec::new(),
            rows: 0,
            lines,
            text_len: text.len(),
            decimal,
            usual_decimal,
            dates,
        }
    }

    /// What the file itself declares, unless the settings overrule it.
    pub fn expect_dates(&mut self, order: DateOrder) {
        if self.dates == DateOrder::Auto {
            self.dates = order;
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
        check_size(self.rows, self.width() + 1, 8.0)?;
        // Commas separate the names in a setting.
        let name = name.replace(',', " ").split_whitespace().collect::<Vec<_>>().join(" ");
        self.names.push(if name.is_empty() { format!("column{}", self.width() + 1) } else { name });
        let has_commas = self.decimal == Decimal::Comma || self.usual_decimal == Decimal::Comma;
        self.columns.push(if has_commas || self.mixed.contains(&self.columns.len()) {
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
        for (name, cells) in self.names.into_iter().zip(self.columns) {
            let values = match cells {
                Cells::Numbers(numbers) => Values::Numbers(numbers),
                Cells::Mixed => {
                    self.mixed.push(imported.table.columns.len());
                    Values::Numbers(vec![f64::NAN; self.rows])
                }
                Cells::Texts(codes, dictionary) => {
                    let texts = Texts { codes, dictionary: Rc::new(dictionary) };
                    let mut typing =
                        Typing { name: &name, texts: &texts, notices: &mut imported.notices };
                    let typed = typing.numbers(decimal).or_else(|| typing.times(self.dates));
                    typed.unwrap_or(Values::Texts(texts))
                }
            };
            imported.table.push(Column::new(name, values));
            pause().await;
        }
        imported
    }

    /// One mark for the whole file, going by the numbers that can be read only one way.
    fn decimal_mark(&self, notices: &mut Vec<Notice>) -> Decimal {
        if self.decimal != Decimal::Auto {
            return self.decimal;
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
            Some(text) => notices.push(Notice::warning(format!(
                "\"{text}\" could have a decimal mark or a thousands mark, and was read as {}. \
                 If that is wrong, set the decimal mark (decimal=point or decimal=comma).",
                numbers::parse(text, self.usual_decimal).unwrap_or(f64::NAN)
            ))),
        }
        self.usual_decimal
    }
}

/// Twelve digits in four groups would otherwise pass for a number.
fn is_address(text: &str) -> bool {
    text.parse::<std::net::Ipv4Addr>().is_ok()
}

fn is_tshark_field(name: &str) -> bool {
    const PROTOCOLS: [&str; 12] =
        ["frame", "eth", "vlan", "ip", "ipv6", "tcp", "udp", "icmp", "dns", "tls", "quic", "http"];
    name.split_once('.').is_some_and(|(protocol, _)| PROTOCOLS.contains(&protocol))
}

struct Typing<'a> {
    name: &'a str,
    texts: &'a Texts,
    notices: &'a mut Vec<Notice>,
}

/// What came of reading every distinct text of a column in one way.
struct Reading<T> {
    parsed: Vec<Option<T>>,
    failed_rows: Vec<usize>,
}

impl Typing<'_> {
    fn read<T: Copy>(&self, parse: impl Fn(&str) -> Option<T>) -> Option<Reading<T>> {
        let dictionary = &self.texts.dictionary;
        if dictionary.iter().take(50).all(|text| parse(text).is_none()) && !dictionary.is_empty() {
            return None;
        }
        let parsed: Vec<Option<T>> = dictionary.iter().map(|text| parse(text)).collect();
        let (mut filled, mut failed_rows) = (0, Vec::new());
        for (row, &code) in self.texts.codes.iter().enumerate().filter(|(_, code)| **code != NONE) {
            if parsed[code as usize].is_some() {
                filled += 1;
            } else if !is_blank_number(&dictionary[code]) {
                filled += 1;
                failed_rows.push(row);
            }
        }
        (failed_rows.len() as f64 <= f64::from(filled) * (1.0 - AGREEMENT))
            .then_some(Reading { parsed, failed_rows })
    }

    fn accept<T: Copy>(&mut self, reading: Reading<T>, missing: T, kind: &str) -> Vec<T> {
        if let Some(&row) = reading.failed_rows.first() {
            self.notices.push(Notice::warning(format!(
                "{} holds {kind}, except for {} now missing, such as \"{}\" in row {}.",
                self.name,
                count(reading.failed_rows.len(), "cell"),
                shorten(self.texts.get(row).unwrap_or_default(), 30),
                row + 1
            )));
        }
        let value =
            |&code: &u32| reading.parsed.get(code as usize).copied().flatten().unwrap_or(missing);
        self.texts.codes.iter().map(value).collect()
    }

    fn numbers(&mut self, decimal: Decimal) -> Option<Values> {
        if is_tshark_field(self.name) && decimal == Decimal::Point {
            return self.outermost_numbers();
        }
        let parse =
            |text: &str, decimal| numbers::parse(text, decimal).filter(|_| !is_address(text));
        let other = if decimal == Decimal::Comma { Decimal::Point } else { Decimal::Comma };
        let reading = self
            .read(|text| parse(text, decimal))
            .or_else(|| self.read(|text| parse(text, other)))?;
        Some(Values::Numbers(self.accept(reading, f64::NAN, "numbers")))
    }

    /// tshark lists a field that a packet has twice, as an ICMP error has `ip.ttl`: "128,64".
    fn outermost_numbers(&mut self) -> Option<Values> {
        let reading = self.read(|text| numbers::parse_plain(text.split(',').next()?))?;
        self.notices.extend(self.texts.dictionary.iter().find(|text| text.contains(',')).map(
            |text| {
                Notice::note(format!(
                    "Where {} lists several values, as in \"{}\", the first is used.",
                    self.name,
                    shorten(text, 30)
                ))
            },
        ));
        Some(Values::Numbers(self.accept(reading, f64::NAN, "numbers")))
    }

    fn times(&mut self, order: DateOrder) -> Option<Values> {
        let in_order = |order| self.read(|text| parse_time(text, order));
        let plain = in_order(order)
            .filter(|found| order != DateOrder::Auto || found.failed_rows.is_empty());
        let reading = match plain {
            Some(reading) => reading,
            None if order != DateOrder::Auto => return None,
            None => match (in_order(DateOrder::MonthFirst), in_order(DateOrder::DayFirst)) {
                (Some(us), Some(other)) if other.failed_rows.len() < us.failed_rows.len() => other,
                (Some(us), Some(other)) if other.failed_rows.len() == us.failed_rows.len() => {
                    let differs = us.parsed.iter().zip(&other.parsed).position(|(a, b)| a != b);
                    self.notices.extend(differs.map(|code| {
                        Notice::warning(format!(
                            "\"{}\" in {} could have its day or its month first, and was read month \
                             first. If that is wrong, set the order of dates (dates=dmy).",
                            self.texts.dictionary[code as u32], self.name
                        ))
                    }));
                    us
                }
                (us, other) => us.or(other)?,
            },
        };
        Some(Values::Times(self.accept(reading, NO_TIME, "times")))
    }
}
