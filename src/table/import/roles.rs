//! Guesses what each imported column is, from its name and its values.

use std::net::IpAddr;

use super::times;
use crate::base::Unit;
use crate::table::{Column, NO_TIME, Role, Table, Texts, Values, plain_name};

const LABEL_NAMES: [&str; 8] =
    ["label", "class", "target", "labels", "category", "attack_cat", "attack", "app"];
/// More distinct texts than this are not one-hot encoded unless asked for.
const MAX_CATEGORIES: usize = 200;

pub fn guess(column: &mut Column) {
    let name = plain_name(&column.name);
    let words: Vec<&str> = name.split('_').collect();
    let ends_with = |endings: &[&str]| words.last().is_some_and(|last| endings.contains(last));
    let mentions = |known: &[&str]| words.iter().any(|word| known.contains(word));

    let is_clock_name = ends_with(&["timestamp", "date", "datetime", "ts", "stime", "ltime"])
        || ["time", "start_time", "end_time", "starttime", "tv_sec"].contains(&name.as_str());
    if let Values::Numbers(numbers) = &*column.values
        && (is_clock_name
            || mentions(&["time", "timestamp", "ts", "seen", "start", "end", "epoch"]))
        && let Some(times) = epoch_times(numbers)
    {
        *column = Column::new(&column.name, Values::Times(times));
    }
    let is_port = ends_with(&["port", "sport", "dport", "dsport", "srcport", "dstport", "prt"])
        || ["sp", "dp"].contains(&name.as_str())
        || name.ends_with("orig_p")
        || name.ends_with("resp_p");
    let is_address =
        ends_with(&["ip", "addr", "address", "mac", "oui", "srcip", "dstip", "saddr", "daddr"])
            || [
                "source",
                "destination",
                "src",
                "dst",
                "host",
                "hostname",
                "server",
                "server_name",
                "sni",
                "dns_name",
                "dns_answers",
                "tls_name",
            ]
            .contains(&name.as_str());
    let is_identifier = ends_with(&["id", "uid", "index", "idx", "file", "filename"])
        || ["no", "number", "row", "split", "captured"].contains(&name.as_str())
        || words[0] == "unnamed";
    let is_label = name.contains("label") || name == "difficulty";

    column.role = match &*column.values {
        Values::Times(_) => Role::Clock,
        _ if is_label => Role::Label,
        _ if is_clock_name || name == "elapsed" || name.ends_with("time_relative") => Role::Clock,
        _ if is_port => Role::Port,
        _ if is_address => Role::Address,
        _ if is_identifier => Role::Identifier,
        Values::Texts(texts) => role_of_texts(texts),
        Values::Numbers(numbers) if counts_rows(numbers) => Role::Identifier,
        _ => Role::Feature,
    };
    if column.is_numeric() && matches!(column.role, Role::Port | Role::Address | Role::Identifier) {
        column.unit = Unit::Code;
    }
    let is_amount =
        mentions(&["duration", "length", "len", "size", "bytes", "packets", "pkts", "iat"]);
    let is_difference =
        mentions(&["diff", "delta", "change", "skew", "skewness", "kurtosis", "log", "z"]);
    if column.role == Role::Port {
        column.bounds = (0.0, 65535.0);
    } else if is_amount && !is_difference && !has_many_negatives(&column.values) {
        column.bounds.0 = 0.0;
    }
}

/// A column that was standardised, or signed by direction, is negative by design.
fn has_many_negatives(values: &Values) -> bool {
    let negatives =
        (0..values.len()).map(|row| values.number(row)).filter(|&n| n < 0.0 && n != -1.0);
    negatives.count() * 10 > values.len().max(10)
}

fn epoch_times(numbers: &[f64]) -> Option<Vec<i64>> {
    let time =
        |&number: &f64| if number.is_nan() { Some(NO_TIME) } else { times::from_epoch(number) };
    numbers
        .iter()
        .map(time)
        .collect::<Option<Vec<_>>>()
        .filter(|times| times.iter().any(|&t| t != NO_TIME))
}

fn counts_rows(numbers: &[f64]) -> bool {
    numbers.len() > 20
        && numbers[0] <= 1.0
        && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0)
}

fn role_of_texts(texts: &Texts) -> Role {
    let distinct = texts.dictionary.len();
    let most = |test: fn(&str) -> bool| {
        texts.dictionary.iter().take(100).filter(|text| test(text)).count() * 2 > distinct.min(100)
    };
    let is_mac =
        |text: &str| text.len() == 17 && text.split([':', '-']).all(|byte| byte.len() == 2);
    if most(|text| text.parse::<IpAddr>().is_ok()) || most(is_mac) {
        Role::Address
    } else if distinct <= MAX_CATEGORIES && (distinct <= 10 || distinct * 2 <= texts.codes.len()) {
        Role::Feature
    } else if most(|text| text.contains(' ')) {
        Role::Text
    } else {
        Role::Identifier
    }
}

pub fn label_by_name(table: &Table) -> Option<String> {
    LABEL_NAMES.iter().find_map(|name| table.find(name)).map(|column| column.name.clone())
}

/// In a table without names, a last or first column of a few texts.
pub fn label_by_values(table: &Table) -> Option<String> {
    let has_few_texts = |column: &&Column| {
        column.values.as_texts().is_some_and(|texts| (2..=50).contains(&texts.dictionary.len()))
    };
    let ends = [table.columns.last(), table.columns.first()];
    ends.into_iter().flatten().find(has_few_texts).map(|column| column.name.clone())
}
