//! Reads the values in a filter. Each function says why a word is not of its type.

use std::net::IpAddr;

use ipnet::IpNet;
use regex_lite::{Regex, RegexBuilder};

use super::cursor::Word;
use crate::table::import::times::{DateOrder, parse_time};

pub type Outcome<T> = Result<T, String>;

/// As C reads one, and so Wireshark: 0x10 is 16, and 010 is 8.
pub fn whole(text: &str) -> Option<u64> {
    let lower = text.to_lowercase();
    let (digits, radix) = match lower.as_bytes() {
        [b'0', b'x', ..] => (&lower[2..], 16),
        [b'0', b'b', ..] => (&lower[2..], 2),
        [b'0', _, ..] => (&lower[1..], 8),
        _ => (&lower[..], 10),
    };
    u64::from_str_radix(digits, radix).ok()
}

pub fn named(text: &str, names: &[(u32, &str)]) -> Option<u32> {
    Some(names.iter().find(|(_, name)| name.eq_ignore_ascii_case(text))?.0)
}

pub fn flag(text: &str) -> Option<u32> {
    named(text, &[(1, "true"), (0, "false"), (1, "set"), (0, "not set")])
}

/// A number for a table's column, where a leading zero means nothing.
pub fn number(text: &str) -> Option<f64> {
    let is_prefixed =
        text.len() > 2 && text.as_bytes()[1].is_ascii_alphabetic() && text.starts_with('0');
    let prefixed = || Some(whole(text).filter(|_| is_prefixed)? as f64);
    let plain = text.parse().ok().filter(|number: &f64| !number.is_nan());
    plain.or_else(prefixed).or(flag(text).map(f64::from))
}

/// Seconds, exactly.
pub fn nanoseconds(text: &str) -> Option<i64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_number = is_digits(whole) && is_digits(fraction) && whole.len() + fraction.len() > 0;
    let ns: i64 = is_number.then(|| format!("{whole}{fraction:0<9.9}"))?.parse().ok()?;
    Some(sign * ns)
}

pub fn time_ns(text: &str) -> Outcome<i64> {
    let date = || {
        parse_time(text, DateOrder::Auto).or_else(|| parse_time(text, DateOrder::told_by(text)?))
    };
    (nanoseconds(text).or_else(date))
        .ok_or(format!("Expected a time such as \"2024-03-01 12:00\", not \"{text}\"."))
}

pub fn network(text: &str) -> Option<IpNet> {
    let (address, prefix) = text.split_once('/').map_or((text, None), |(a, b)| (a, Some(b)));
    let address: IpAddr = address.parse().ok()?;
    prefix.map_or(Some(address.into()), |prefix| IpNet::new(address, prefix.parse().ok()?).ok())
}

/// `47:45:54`, with colons, dashes, dots or nothing between the bytes.
pub fn hex_bytes(text: &str) -> Option<Vec<u8>> {
    if let Some(byte) = text.strip_prefix("0x") {
        return Some(vec![u8::from_str_radix(byte, 16).ok()?]);
    }
    let mut bytes = Vec::new();
    for group in text.split([':', '-', '.']) {
        let is_hex = !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !is_hex || group.len() > 1 && group.len() % 2 == 1 {
            return None;
        }
        let byte = |at: usize| u8::from_str_radix(&group[at..group.len().min(at + 2)], 16).ok();
        bytes.extend((0..group.len()).step_by(2).filter_map(byte));
    }
    Some(bytes)
}

pub fn mac(text: &str) -> Option<[u8; 6]> {
    hex_bytes(text)?.try_into().ok()
}

/// A word's bytes under Wireshark's escapes: `\r`, `\n`, `\x47`, `\107` and the like. Any other
/// backslash stays, as a regular expression means it.
pub fn unescaped(word: &Word) -> Vec<u8> {
    let Some(mut rest) = word.escaped.as_deref().map(str::as_bytes) else {
        return word.text.as_bytes().into();
    };
    let coded = |digits: &[u8], radix: u32, most: usize| {
        let len =
            digits.iter().take(most).take_while(|&&own| char::from(own).is_digit(radix)).count();
        Some((u8::from_str_radix(str::from_utf8(&digits[..len]).ok()?, radix).ok()?, len))
    };
    let mut bytes = Vec::new();
    while let Some(&first) = rest.first() {
        let escape = match rest {
            [b'\\', b'x', digits @ ..] => coded(digits, 16, 2).map(|(byte, len)| (byte, 2 + len)),
            [b'\\', b'0'..=b'7', ..] => coded(&rest[1..], 8, 3).map(|(byte, len)| (byte, 1 + len)),
            [b'\\', letter, ..] => {
                let place = b"abtnvfr\\\"'".iter().position(|own| own == letter);
                place.map(|place| (b"\x07\x08\t\n\x0b\x0c\r\\\"'"[place], 2))
            }
            _ => None,
        };
        let (byte, len) = escape.unwrap_or((first, 1));
        bytes.push(byte);
        rest = &rest[len..];
    }
    bytes
}

/// Text in quotation marks, or bytes in hexadecimal.
pub fn bytes(word: &Word) -> Outcome<Vec<u8>> {
    if word.quote.is_some() {
        return Ok(unescaped(word));
    }
    hex_bytes(&word.text).ok_or(format!("Put text in quotation marks: \"{}\".", word.text))
}

pub fn pattern(text: &str) -> Outcome<Regex> {
    let pattern = RegexBuilder::new(text).case_insensitive(true).build();
    pattern.map_err(|error| format!("This is no regular expression: {error}."))
}
