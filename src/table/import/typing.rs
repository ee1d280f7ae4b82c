//! Settles whether a column of texts is really one of numbers or of times.

use super::numbers::{self, Decimal, is_blank_number};
use super::times::{DateOrder, parse_time};
use crate::base::words::{count, shorten};
use crate::base::{NONE, Notice};
use crate::table::{NO_TIME, Texts, Values};

/// A column is numbers or times if at least this share of its filled cells is.
const AGREEMENT: f64 = 0.9;

/// `None` if it is text after all.
pub fn typed(
    name: &str,
    texts: &Texts,
    decimal: Decimal,
    dates: DateOrder,
    notices: &mut Vec<Notice>,
) -> Option<Values> {
    let mut typing = Typing { name, texts, notices };
    typing.numbers(decimal).or_else(|| typing.times(dates))
}

/// Twelve digits in four groups would otherwise pass for a number.
pub fn is_address(text: &str) -> bool {
    text.parse::<std::net::Ipv4Addr>().is_ok()
}

pub fn is_tshark_field(name: &str) -> bool {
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
