//! One comparison, over all of a field's values. A value of the wrong type is an error.

use std::cmp::Ordering;
use std::net::IpAddr;

use ipnet::IpNet;

use super::cursor::Word;
use super::field::{Field, Kind};
use super::literals::{self, Outcome};
use super::parse::{Operand, Operator};
use super::ranges::Ranges;
use crate::capture::IP_PROTOCOLS;
use crate::table::{NO_TIME, Role, Texts, Values};

/// Why a comparison cannot be made, and the byte of the filter that it concerns.
pub type Fault = (String, usize);

impl Operator {
    pub fn accepts(self, order: Option<Ordering>) -> bool {
        order.is_some_and(|order| match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::AtLeast => order.is_ge(),
            Self::AtMost => order.is_le(),
            Self::Above => order.is_gt(),
            Self::Below => order.is_lt(),
            Self::Contains | Self::Matches => false,
        })
    }

    pub fn searches(self) -> bool {
        matches!(self, Self::Contains | Self::Matches)
    }
}

/// A field, under the name that the filter gives it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub name: &'a str,
    pub field: &'a Field,
}

impl Subject<'_> {
    pub fn holds(self) -> &'static str {
        match (self.field.kind, &*self.field.column.values) {
            (Kind::Presence, _) => "no value",
            (Kind::Seconds, _) => "seconds",
            (Kind::Period, _) => "stretches of time",
            (Kind::Ipv4, _) => "IPv4 addresses",
            (Kind::Ipv6, _) => "IPv6 addresses",
            (Kind::Mac, _) => "MAC addresses",
            (_, Values::Texts(_)) => "text",
            (_, Values::Times(_)) => "times",
            _ => "numbers",
        }
    }

    /// For each row, whether one of its values passes against one of the operands.
    pub fn against(self, operator: Operator, operands: &[&Operand]) -> Result<Vec<bool>, Fault> {
        let field = self.field;
        let values = &*field.column.values;
        let unfit = |message: String| Err((message, operands.first().map_or(0, |own| own.at())));
        match (field.kind, values) {
            (Kind::Presence, _) => {
                unfit(format!("{} is either there or not. Write it alone, or after !.", self.name))
            }
            (Kind::Column, _) if operator.searches() => {
                self.texts(&values.to_texts(), operator, operands)
            }
            (_, Values::Texts(texts)) => self.texts(texts, operator, operands),
            _ if operator.searches() => {
                unfit(format!("{} holds {}, not text.", self.name, self.holds()))
            }
            (Kind::Period, Values::Times(_)) if operator != Operator::Equal => {
                unfit(format!("Write {} in {{FROM..TO}}.", self.name))
            }
            (Kind::Period, Values::Times(times)) => {
                let wanted = Ranges::read(operands, |word| literals::time_ns(&word.text))?;
                Ok(times.chunks(2).map(|ends| wanted.overlap(ends[0], ends[1])).collect())
            }
            (Kind::Seconds | Kind::Time, Values::Times(times)) => {
                let wanted = Ranges::read(operands, |word| self.nanoseconds(word))?;
                Ok(field
                    .any(|place| times[place] != NO_TIME && wanted.accept(operator, times[place])))
            }
            _ => {
                let wanted = Ranges::read(operands, |word| self.number(word))?;
                Ok(field.any(|place| wanted.accept(operator, values.number(place))))
            }
        }
    }

    fn nanoseconds(self, word: &Word) -> Outcome<i64> {
        if self.field.kind == Kind::Time {
            return literals::time_ns(&word.text);
        }
        literals::nanoseconds(&word.text).ok_or(self.misfit(word))
    }

    fn misfit(self, word: &Word) -> String {
        format!("{} holds {}, and \"{}\" is not one.", self.name, self.holds(), word.text)
    }

    pub fn number(self, word: &Word) -> Outcome<f64> {
        let text = word.text.as_str();
        let whole = literals::whole(text).filter(|_| word.quote.is_none());
        let number = match self.field.kind {
            Kind::Whole { most, .. } if whole > Some(most.into()) => {
                return Err(format!("{} is at most {most}.", self.name));
            }
            Kind::Whole { .. } if whole.is_none() && text.parse::<f64>().is_ok() => {
                return Err(format!(
                    "{} holds whole numbers from 0 up. Write one in plain digits.",
                    self.name
                ));
            }
            Kind::Whole { names, .. } => {
                whole.map(|own| own as f64).or(literals::named(text, names).map(f64::from))
            }
            Kind::Flag => {
                whole.map(|own| own.min(1) as f64).or(literals::flag(text).map(f64::from))
            }
            _ if matches!(*self.field.column.values, Values::Times(_)) => {
                let date = || Ok((literals::time_ns(text)? / 1000) as f64 / 1e6);
                return literals::number(text).map_or_else(date, Ok);
            }
            _ => {
                let is_protocol = self.field.column.name.to_lowercase().contains("proto");
                let protocol = literals::named(text, IP_PROTOCOLS).filter(|_| is_protocol);
                literals::number(text).or(protocol.map(f64::from))
            }
        };
        number.ok_or(self.misfit(word))
    }

    fn texts(
        self,
        texts: &Texts,
        operator: Operator,
        operands: &[&Operand],
    ) -> Result<Vec<bool>, Fault> {
        let mut tests = Vec::new();
        for operand in operands {
            let test = |operator, word| {
                self.text_test(texts, operator, word).map_err(|why| (why, word.at))
            };
            tests.push(match operand {
                Operand::Value(word) => test(operator, word)?,
                Operand::Range(low, high) => {
                    let [low, high] =
                        [test(Operator::AtLeast, low)?, test(Operator::AtMost, high)?];
                    Box::new(move |text: &str| low(text) && high(text))
                }
            });
        }
        let passed = texts.map(false, |text| tests.iter().any(|test| test(text)));
        Ok(self.field.any(|place| passed[place]))
    }

    fn text_test(self, texts: &Texts, operator: Operator, word: &Word) -> Outcome<TextTest> {
        let kind = self.field.kind;
        let wanted = match kind {
            Kind::Column => word.text.clone(),
            _ => String::from_utf8_lossy(&literals::unescaped(word)).into(),
        };
        let all_are = |test: fn(&str) -> bool| {
            !texts.dictionary.is_empty() && texts.dictionary.iter().all(|text| test(text))
        };
        let is_address = self.field.column.role == Role::Address;
        let is_ip_field = matches!(kind, Kind::Ipv4 | Kind::Ipv6);
        // An export shows some hosts by name.
        let has_names = texts.dictionary.iter().any(|text| text.parse::<IpAddr>().is_err());
        Ok(match (operator, literals::network(&wanted).filter(|_| kind != Kind::Text)) {
            (Operator::Contains, _) if kind == Kind::Mac => {
                let wanted = literals::bytes(word)?;
                Box::new(move |text| literals::mac(text).is_some_and(|own| contains(&own, &wanted)))
            }
            _ if operator.searches() && (kind == Kind::Mac || is_ip_field && !has_names) => {
                return Err(format!("{} holds {}, not text.", self.name, self.holds()));
            }
            (Operator::Contains, _) if kind == Kind::Text && wanted.is_empty() => {
                Box::new(|_| false)
            }
            (Operator::Contains, _) => Box::new(move |text| text.contains(&wanted)),
            (Operator::Matches, _) => {
                let pattern = literals::pattern(&wanted)?;
                Box::new(move |text| pattern.is_match(text))
            }
            _ if kind == Kind::Mac || kind == Kind::Column && is_address && all_are(is_mac) => {
                let wanted =
                    literals::mac(&wanted).ok_or(format!("\"{wanted}\" is not a MAC address."))?;
                Box::new(move |text| {
                    operator.accepts(literals::mac(text).map(|own| own.cmp(&wanted)))
                })
            }
            (_, Some(network))
                if is_ip_field && network.addr().is_ipv6() != (kind == Kind::Ipv6) =>
            {
                return Err(self.misfit(word));
            }
            (_, Some(network)) => Box::new(move |text| {
                let mut addresses = text.split([',', ' ']).filter_map(|own| own.parse().ok());
                operator == Operator::Equal && text == wanted
                    || addresses.any(|own| operator.accepts(place_in(own, network)))
            }),
            _ if is_ip_field && !has_names
                || kind == Kind::Column
                    && is_address
                    && (looks_like_ipv4(&wanted) || all_are(is_ip)) =>
            {
                return Err(format!(
                    "\"{wanted}\" is neither an address nor a network such as 10.0.0.0/8."
                ));
            }
            (Operator::Equal, _) if is_address && kind != Kind::Text => {
                Box::new(move |text| text.eq_ignore_ascii_case(&wanted))
            }
            _ => match wanted
                .parse::<f64>()
                .ok()
                .filter(|_| kind == Kind::Column && operator != Operator::Equal)
            {
                Some(number) if all_are(|text| text.parse::<f64>().is_ok()) => {
                    Box::new(move |text| {
                        operator.accepts(
                            text.parse().ok().and_then(|own: f64| own.partial_cmp(&number)),
                        )
                    })
                }
                Some(_) if word.quote.is_none() => {
                    return Err(format!(
                        "{} holds text, not numbers. Change its type under Features.",
                        self.name
                    ));
                }
                _ => Box::new(move |text| operator.accepts(Some(text.cmp(&wanted)))),
            },
        })
    }

    /// For each row, whether one of its values passes against one of `other`'s.
    pub fn against_field(self, operator: Operator, other: Self) -> Outcome<Vec<bool>> {
        let family = |own: Self| match own.field.kind {
            Kind::Flag => "flags",
            _ => own.holds(),
        };
        let is_loose = [self, other].iter().any(|own| own.field.kind == Kind::Column);
        let [left, right] = [self, other].map(|own| &*own.field.column.values);
        let is_alike = family(self) == family(other)
            || is_loose && left.as_texts().is_some() == right.as_texts().is_some();
        let has_values = |own: &Self| !matches!(own.field.kind, Kind::Presence | Kind::Period);
        if !is_alike
            || ![self, other].iter().all(has_values)
            || self.field.of_packets != other.field.of_packets
        {
            return Err(format!(
                "{} ({}) cannot be compared with {} ({}).",
                self.name,
                self.holds(),
                other.name,
                other.holds()
            ));
        }
        let addresses = |values: &Values| {
            let texts = values.as_texts().filter(|_| self.field.kind != Kind::Text);
            texts.map(|texts| texts.map(None, |text| text.parse::<IpAddr>().ok()))
        };
        let [left_addresses, right_addresses] = [left, right].map(addresses);
        let passes = |own: usize, theirs: usize| match (left, right, operator) {
            (Values::Texts(left), Values::Texts(right), _) => {
                let both = left_addresses.as_ref().zip(right_addresses.as_ref());
                match (
                    both.and_then(|(a, b)| a[own].zip(b[theirs])),
                    left.get(own).zip(right.get(theirs)),
                ) {
                    (_, Some((a, b))) if operator == Operator::Contains => a.contains(b),
                    (Some((a, b)), _) => operator.accepts(Some(a.cmp(&b))),
                    (_, texts) => operator.accepts(texts.map(|(a, b)| a.cmp(b))),
                }
            }
            (Values::Times(left), Values::Times(right), _) => {
                let is_known = left[own] != NO_TIME && right[theirs] != NO_TIME;
                operator.accepts(is_known.then(|| left[own].cmp(&right[theirs])))
            }
            _ => operator.accepts(left.number(own).partial_cmp(&right.number(theirs))),
        };
        if operator == Operator::Matches || operator == Operator::Contains && family(self) != "text"
        {
            return Err(format!(
                "Put \"{}\" in quotation marks to look for that text.",
                other.name
            ));
        }
        Ok(self.field.any(|own| {
            let row = self.field.owner(own);
            let first = other
                .field
                .owners
                .as_ref()
                .map_or(row, |owners| owners.partition_point(|&owner| (owner as usize) < row));
            let mut places =
                (first..right.len()).take_while(|&place| other.field.owner(place) == row);
            places.any(|theirs| passes(own, theirs))
        }))
    }
}

type TextTest = Box<dyn Fn(&str) -> bool>;

pub fn contains(bytes: &[u8], wanted: &[u8]) -> bool {
    !wanted.is_empty() && memchr::memmem::find(bytes, wanted).is_some()
}

fn is_mac(text: &str) -> bool {
    text.len() > 12 && literals::mac(text).is_some()
}

fn is_ip(text: &str) -> bool {
    text.parse::<IpAddr>().is_ok()
}

fn looks_like_ipv4(text: &str) -> bool {
    text.contains('.')
        && text.chars().all(|letter| letter.is_ascii_digit() || "./-*".contains(letter))
}

/// Whether an address lies before a network, in it or after it.
fn place_in(address: IpAddr, network: IpNet) -> Option<Ordering> {
    let order =
        if network.contains(&address) { Ordering::Equal } else { address.cmp(&network.addr()) };
    (address.is_ipv6() == network.addr().is_ipv6()).then_some(order)
}
