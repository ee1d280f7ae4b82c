//! One comparison, over a whole column. Each function adds to the marks already set.

use std::cmp::Ordering;
use std::net::IpAddr;

use ipnet::IpNet;
use regex_lite::RegexBuilder;

use super::parse::{Operand, Operator};
use crate::table::import::times::{DateOrder, parse_time};
use crate::table::{Column, Role, Values};

impl Operator {
    fn accepts(self, order: Option<Ordering>) -> bool {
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
}

fn mark_numbers(column: &Column, marks: &mut [bool], test: impl Fn(usize, f64) -> bool) {
    for (row, mark) in marks.iter_mut().enumerate() {
        *mark |= test(row, column.values.number(row));
    }
}

pub fn columns(left: &Column, operator: Operator, right: &Column, marks: &mut [bool]) {
    mark_numbers(left, marks, |row, own| {
        operator.accepts(own.partial_cmp(&right.values.number(row)))
    });
}

pub fn literal(
    column: &Column,
    operator: Operator,
    operand: &Operand,
    marks: &mut [bool],
) -> Result<(), String> {
    let is_textual = matches!(operator, Operator::Contains | Operator::Matches);
    match operand {
        Operand::Range(..) if !column.is_numeric() => {
            return Err(format!("A range needs numbers, and {} holds text.", column.name));
        }
        Operand::Range(low, high) => {
            let range = number(column, &low.text)?..=number(column, &high.text)?;
            mark_numbers(column, marks, |_, own| range.contains(&own));
        }
        Operand::Value(word) if column.is_numeric() && !is_textual => {
            let wanted = number(column, &word.text)?;
            mark_numbers(column, marks, |_, own| operator.accepts(own.partial_cmp(&wanted)));
        }
        Operand::Value(word) => {
            let test = text_test(column.role, operator, &word.text)?;
            let passed = column.values.to_texts().map(false, |text| test(text));
            marks.iter_mut().zip(passed).for_each(|(mark, passed)| *mark |= passed);
        }
    }
    Ok(())
}

fn number(column: &Column, text: &str) -> Result<f64, String> {
    let parsed = match text.to_lowercase().as_str() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        lower => match lower.strip_prefix("0x") {
            Some(hex) => u64::from_str_radix(hex, 16).ok().map(|number| number as f64),
            None => lower.parse().ok(),
        },
    };
    if matches!(*column.values, Values::Times(_)) {
        let date = || Some((parse_time(text, DateOrder::Auto)? / 1000) as f64 / 1e6);
        return parsed
            .or_else(date)
            .ok_or(format!("Expected a time such as \"2024-03-01 12:00\", not \"{text}\"."));
    }
    parsed.ok_or(format!("{} holds numbers, and \"{text}\" is not one.", column.name))
}

type TextTest<'a> = Box<dyn Fn(&str) -> bool + 'a>;

fn text_test(role: Role, operator: Operator, wanted: &str) -> Result<TextTest<'_>, String> {
    let network = wanted.parse::<IpNet>().ok().or(wanted.parse::<IpAddr>().ok().map(IpNet::from));
    let looks_like_ipv4 = wanted.contains('.')
        && wanted.chars().all(|letter| letter.is_ascii_digit() || matches!(letter, '.' | '/'));
    Ok(match (operator, network) {
        (Operator::Contains, _) => Box::new(move |text| text.contains(wanted)),
        (Operator::Matches, _) => {
            let pattern = RegexBuilder::new(wanted).case_insensitive(true).build();
            let pattern =
                pattern.map_err(|error| format!("This is no regular expression: {error}."))?;
            Box::new(move |text| pattern.is_match(text))
        }
        (Operator::Equal, Some(network)) => Box::new(move |text| {
            text == wanted || text.parse::<IpAddr>().is_ok_and(|address| network.contains(&address))
        }),
        (_, Some(network)) => Box::new(move |text| {
            operator
                .accepts(text.parse::<IpAddr>().ok().map(|address| address.cmp(&network.addr())))
        }),
        (_, None) if role == Role::Address && looks_like_ipv4 => {
            return Err(format!(
                "\"{wanted}\" is neither an address nor a network such as 10.0.0.0/8."
            ));
        }
        (Operator::Equal, None) if role == Role::Address => {
            Box::new(move |text| text.eq_ignore_ascii_case(wanted))
        }
        (_, None) => Box::new(move |text| operator.accepts(Some(text.cmp(wanted)))),
    })
}
