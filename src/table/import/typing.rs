//! Settles whether a column of texts is really one of numbers or of times.

use super::numbers::{self, Decimal, is_blank_number};
use super::shape::Content;
use super::times::{self, DateOrder, parse_written};
use super::zones::{Zone, zone_name};
use super::{DATES, Type, UTC_OFFSET};
use crate::base::words::{count, shorten};
use crate::base::{NONE, Notice};
use crate::settings::Choices;
use crate::table::{NO_TIME, Texts, Values};

/// A column is numbers or times if at least this share of its filled cells is.
const AGREEMENT: f64 = 0.9;

/// How a file writes its numbers and times.
#[derive(Clone, Copy)]
pub struct Conventions {
    pub decimal: Decimal,
    pub dates: DateOrder,
    /// Hours east of UTC, for a zone whose name does not settle it.
    pub utc_offset: Option<f64>,
}

impl Conventions {
    /// `None` if it is text after all.
    pub fn guess(self, name: &str, texts: &Texts, notices: &mut Vec<Notice>) -> Option<Values> {
        // A maker's prefix such as 00:11:22 is no time of day.
        if name.to_lowercase().ends_with("oui") {
            return None;
        }
        let mut typing = Typing { name, texts, conventions: self, agreement: AGREEMENT, notices };
        typing
            .numbers()
            .or_else(|| typing.stopwatch())
            .or_else(|| typing.times())
            .or_else(|| typing.outermost_addresses())
    }

    /// The cells as the type that was asked for. What does not convert is missing.
    pub fn force(
        self,
        wanted: Type,
        name: &str,
        texts: &Texts,
        notices: &mut Vec<Notice>,
    ) -> Values {
        let mut typing = Typing { name, texts, conventions: self, agreement: 0.0, notices };
        let rows = texts.codes.len();
        let converted = match wanted {
            Type::Category => Values::Texts(texts.clone()),
            Type::Number => (typing.numbers().or_else(|| typing.stopwatch()))
                .or_else(|| {
                    typing.times().map(|times| {
                        Values::Numbers((0..rows).map(|row| times.number(row)).collect())
                    })
                })
                .unwrap_or(Values::Numbers(vec![f64::NAN; rows])),
            Type::Time => match typing
                .times()
                .or_else(|| typing.digits_as_times())
                .or_else(|| typing.numbers())
            {
                Some(Values::Numbers(numbers)) => {
                    Values::Times(numbers.into_iter().map(times::from_number).collect())
                }
                times => times.unwrap_or(Values::Times(vec![NO_TIME; rows])),
            },
        };
        if let Some(first) = texts.dictionary.get(0).filter(|_| converted.is_all_missing()) {
            let kind = wanted.choice().key;
            notices.push(Notice::warning(format!(
                "No cell of {name} is a {kind}, so all are missing. The first is \"{}\".",
                shorten(first, 30)
            )));
        }
        converted
    }

    /// The cells as times in a layout that the file declares, or else in any usual one.
    pub fn times_as(
        self,
        layout: &str,
        name: &str,
        texts: &Texts,
        notices: &mut Vec<Notice>,
    ) -> Values {
        let mut typing = Typing { name, texts, conventions: self, agreement: 0.0, notices };
        match typing.read(|text| times::parse_in_layout(text, layout)) {
            Some(reading) => Values::Times(typing.accept(reading, NO_TIME, "times")),
            None => typing.times().unwrap_or(Values::Texts(texts.clone())),
        }
    }
}

/// The starts and the ends in a column of stretches such as 18:00-18:05. A zone's offset would
/// look the same, but does not change from row to row.
pub fn split_stretches(texts: &Texts) -> Option<[Texts; 2]> {
    fn halves(text: &str) -> Option<[&str; 2]> {
        let (start, end) = text.split_once(['-', '–']).or(text.split_once(" to "))?;
        let halves = [start.trim(), end.trim()];
        halves
            .iter()
            .all(|half| half.contains(':') && Content::of(half) == Content::Time)
            .then_some(halves)
    }
    let ends =
        texts.dictionary.iter().map(|text| Some(halves(text)?[1])).collect::<Option<Vec<_>>>()?;
    let distinct = Texts::from_iter(ends.iter().map(Some)).dictionary.len();
    let half = |place: usize| {
        (0..texts.codes.len()).map(|row| Some(halves(texts.get(row)?)?[place])).collect()
    };
    (distinct > 1 && distinct * 2 > ends.len()).then(|| [half(0), half(1)])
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
    conventions: Conventions,
    /// The share of its filled cells that a reading must cover.
    agreement: f64,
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
        let tried = if self.agreement > 0.0 { 50 } else { usize::MAX };
        if dictionary.iter().take(tried).all(|text| parse(text).is_none()) && !dictionary.is_empty()
        {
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
        let allowed = (f64::from(filled) * (1.0 - self.agreement)).max(self.slips(filled));
        (failed_rows.len() as f64 <= allowed).then_some(Reading { parsed, failed_rows })
    }

    /// A short list of times is typed by hand, and one slip should not make it text.
    fn slips(&self, filled: u32) -> f64 {
        let are_times =
            self.texts.dictionary.iter().take(10).filter(|text| text.contains(':')).count() > 1;
        if are_times && filled > 2 { 1.0 } else { 0.0 }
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

    fn numbers(&mut self) -> Option<Values> {
        let decimal = self.conventions.decimal;
        if is_tshark_field(self.name) && decimal == Decimal::Point {
            return self.outermost_numbers();
        }
        let parse =
            |text: &str, decimal| numbers::parse(text, decimal).filter(|_| !is_address(text));
        let reading = self
            .read(|text| parse(text, decimal))
            .or_else(|| self.read(|text| parse(text, decimal.other())))?;
        Some(Values::Numbers(self.accept(reading, f64::NAN, "numbers")))
    }

    /// tshark lists a field that a packet has twice, as an ICMP error has `ip.ttl`: "128,64".
    fn outermost_numbers(&mut self) -> Option<Values> {
        let reading = self.read(|text| numbers::parse_plain(text.split(',').next()?))?;
        self.note_lists();
        Some(Values::Numbers(self.accept(reading, f64::NAN, "numbers")))
    }

    /// The same for addresses, as in a tunnel's `ip.src`. A list of DNS answers stays whole.
    fn outermost_addresses(&mut self) -> Option<Values> {
        let dictionary = &self.texts.dictionary;
        let is_of_a_header = ["ip.", "ipv6.", "eth."].iter().any(|own| self.name.starts_with(own));
        if !is_of_a_header
            || self.name.ends_with(".addr")
            || !dictionary.iter().any(|text| text.contains(','))
        {
            return None;
        }
        self.note_lists();
        let first = |row: usize| self.texts.get(row)?.split(',').next();
        Some(Values::Texts((0..self.texts.codes.len()).map(first).collect()))
    }

    fn note_lists(&mut self) {
        let list = self.texts.dictionary.iter().find(|text| text.contains(','));
        self.notices.extend(list.map(|text| {
            let example = shorten(text, 40);
            Notice::note(format!(
                "Where {} lists several values, as in \"{example}\", the first is used.",
                self.name
            ))
        }));
    }

    /// Minutes and seconds, as seconds, if some of them could not be hours and minutes.
    fn stopwatch(&mut self) -> Option<Values> {
        let reading = self.read(numbers::parse_minutes)?;
        let is_no_clock = |(text, parsed): (&String, &Option<f64>)| {
            parsed.is_some() && parse_written(text, DateOrder::Auto).is_none() && text != "24:00"
        };
        let is_stopwatch = self.texts.dictionary.iter().zip(&reading.parsed).any(is_no_clock);
        is_stopwatch.then(|| Values::Numbers(self.accept(reading, f64::NAN, "minutes and seconds")))
    }

    /// 20240301, or 20240301120000.
    fn digits_as_times(&mut self) -> Option<Values> {
        let reading = self.read(times::parse_digits).filter(|own| own.failed_rows.is_empty())?;
        Some(Values::Times(self.accept(reading, NO_TIME, "times")))
    }

    fn times(&mut self) -> Option<Values> {
        let Conventions { dates, utc_offset, .. } = self.conventions;
        let in_order =
            |order| self.read(|text| Some(parse_written(text, order)?.utc_ns(utc_offset)));
        let plain = in_order(dates)
            .filter(|found| dates != DateOrder::Auto || found.failed_rows.is_empty());
        let reading = match plain {
            Some(reading) => reading,
            None if dates != DateOrder::Auto => return None,
            None => match (in_order(DateOrder::MonthFirst), in_order(DateOrder::DayFirst)) {
                (Some(us), Some(other)) if other.failed_rows.len() < us.failed_rows.len() => other,
                (Some(us), Some(other)) if other.failed_rows.len() == us.failed_rows.len() => {
                    self.settle_order(us, other)
                }
                (us, other) => us.or(other)?,
            },
        };
        self.notices.extend(self.doubt_about_zone().filter(|_| utc_offset.is_none()));
        Some(Values::Times(self.accept(reading, NO_TIME, "times")))
    }

    fn settle_order(&mut self, month_first: Reading<i64>, day_first: Reading<i64>) -> Reading<i64> {
        let differs = month_first.parsed.iter().zip(&day_first.parsed).position(|(a, b)| a != b);
        let Some(text) = differs.map(|code| &self.texts.dictionary[code as u32]) else {
            return month_first;
        };
        if DateOrder::told_by(text).is_some() {
            return day_first;
        }
        let doubt = format!(
            "\"{text}\" in {} could have its day or its month first, and was read month first.",
            self.name
        );
        self.notices.push(Notice::warning(doubt).with_fix("Read day first", &[(DATES.key, "dmy")]));
        month_first
    }

    fn doubt_about_zone(&self) -> Option<Notice> {
        const MOST_TRIED: usize = 500;
        let dictionary = &self.texts.dictionary;
        let tried = dictionary.iter().step_by(dictionary.len().div_ceil(MOST_TRIED).max(1));
        let mut written = tried.filter_map(|text| {
            parse_written(text, DateOrder::MonthFirst)
                .or_else(|| parse_written(text, DateOrder::DayFirst))
        });
        let doubtful = written.find(|own| !matches!(own.zone, Zone::Plain(_)))?;
        let name = format!("The time zone {} in {}", doubtful.zone_name.to_uppercase(), self.name);
        let utc = |minutes: i32| zone_name(f64::from(minutes * 60));
        Some(match doubtful.zone {
            Zone::Ambiguous([(taken, place), (other, other_place)]) => Notice::warning(format!(
                "{name} has several meanings, and was taken for {place}, {}.",
                utc(taken)
            ))
            .with_fix(
                format!("Take it for {other_place}, {}", utc(other)),
                &[(UTC_OFFSET.key, &(f64::from(other) / 60.0).to_string())],
            ),
            _ => Notice::warning(format!(
                "{name} is not known, and was taken for UTC. Give its hours east of UTC under Data (utc_offset)."
            )),
        })
    }
}
