//! Guesses what each imported column is, from its name and its values.

use std::net::{IpAddr, SocketAddr};

use super::convert::retyped;
use super::times;
use crate::base::words::list;
use crate::base::{Notice, Unit};
use crate::capture::{FIRST_EPHEMERAL_PORT, is_service_port};
use crate::table::{Column, NO_TIME, Role, Table, Texts, Values, plain_name};

const LABEL_NAMES: [&str; 8] =
    ["label", "class", "target", "labels", "category", "attack_cat", "attack", "app"];
/// More distinct texts than this are not one-hot encoded unless asked for.
const MAX_CATEGORIES: usize = 200;

const AMOUNTS: [&str; 8] = ["duration", "length", "len", "size", "bytes", "packets", "pkts", "iat"];

/// Says which columns only their values gave away.
pub fn guess_all(table: &mut Table) -> Vec<Notice> {
    let mut notices = Vec::from_iter(table.columns.iter_mut().filter_map(read_day_numbers));
    table.columns.iter_mut().for_each(guess);
    let has_addresses = table.columns.iter().any(|column| column.role == Role::Address);
    let mut clocks = Vec::new();
    let mut ports = Vec::new();
    for column in table.columns.iter_mut().filter(|column| column.role == Role::Feature) {
        let Values::Numbers(numbers) = &*column.values else { continue };
        let name = spaced_name(&column.name);
        let is_measure = |word: &str| {
            AMOUNTS.contains(&word)
                || ["win", "byt", "pkt", "rate", "bps", "ttl", "count", "seq"]
                    .iter()
                    .any(|own| word.contains(own))
        };
        if name.split('_').any(is_measure) {
            continue;
        }
        if let Some(times) = evident_times(numbers) {
            *column = Column::new(&column.name, Values::Times(times));
            clocks.push(column.name.clone());
        } else if are_ports(numbers, has_addresses) {
            *column = Column {
                bounds: (0.0, 65535.0),
                ..column.clone().role(Role::Port).unit(Unit::Code)
            };
            ports.push(column.name.clone());
        }
    }
    let found =
        [(clocks, "clock times"), (ports, "ports")].into_iter().filter(|own| !own.0.is_empty());
    let note = |(names, what): (Vec<String>, &str)| {
        Notice::note(format!(
            "Taken for {what} by their values, and so kept from models: {}. Roles can be changed under Features.",
            list(&names)
        ))
    };
    notices.extend(found.map(note));
    notices
}

/// A spreadsheet saves a date without a format as the days since the last but one of 1899.
fn read_day_numbers(column: &mut Column) -> Option<Notice> {
    const DAYS_BEFORE_1970: f64 = 25_569.0;
    let Values::Numbers(numbers) = &*column.values else { return None };
    let name = spaced_name(&column.name);
    let is_named = name
        .split('_')
        .any(|word| ["date", "datum", "datetime", "day", "when", "timestamp"].contains(&word));
    let years_2000_to_2050 = 36_526.0..54_789.0;
    let first = *numbers.iter().find(|own| is_named && !own.is_nan())?;
    let is_near = |days: &f64| {
        days.is_nan() || years_2000_to_2050.contains(days) && (days - first).abs() < 1100.0
    };
    let milliseconds = |days: f64| ((days - DAYS_BEFORE_1970) * 86_400_000.0).round();
    let times = numbers
        .iter()
        .all(is_near)
        .then(|| numbers.iter().map(|&days| times::from_number(milliseconds(days))))?;
    *column = Column::new(&column.name, Values::Times(times.collect()));
    Some(Notice::note(format!(
        "{} is read as a spreadsheet's dates: {first} is {}. Types can be changed under Features.",
        column.name,
        crate::base::date_and_time(times::from_number(milliseconds(first)), "%F")
    )))
}

/// Gives a column the values of another type. Text that becomes numbers gets its role anew.
pub fn retype(column: &mut Column, values: Values) {
    let was_text = !column.is_numeric();
    let keeps_type = super::Type::of(&values) == super::Type::of(&column.values);
    if keeps_type {
        return;
    }
    *column = retyped(column, values.clone());
    if was_text && matches!(values, Values::Numbers(_)) {
        guess(column);
        *column = column.with_values(values);
    }
}

/// As [`plain_name`], with `srcPort` as two words.
fn spaced_name(name: &str) -> String {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    plain_name(&spaced)
}

/// Whether a heading is one that a column of row numbers would have.
pub fn names_a_counter(name: &str) -> bool {
    let name = spaced_name(name);
    let last = name.rsplit('_').next().unwrap_or_default();
    ["id", "index", "idx", "no", "nr", "number", "row", "n"].contains(&last)
}

fn guess(column: &mut Column) {
    let name = plain_name(&column.name);
    let spaced = spaced_name(&column.name);
    let words: Vec<&str> = spaced.split('_').collect();
    let ends_with = |endings: &[&str]| words.last().is_some_and(|last| endings.contains(last));
    let mentions = |known: &[&str]| words.iter().any(|word| known.contains(word));

    let is_clock_name = ends_with(&["timestamp", "date", "datetime", "ts", "stime", "ltime"])
        || ["time", "start_time", "end_time", "starttime", "tv_sec"].contains(&name.as_str());
    if let Values::Numbers(numbers) = &*column.values
        && (is_clock_name
            || mentions(&[
                "time",
                "timestamp",
                "ts",
                "seen",
                "start",
                "end",
                "epoch",
                "first",
                "last",
            ]))
        && let Some(times) = epoch_times(numbers)
    {
        *column = Column::new(&column.name, Values::Times(times));
    }
    let is_port = ends_with(&["port", "sport", "dport", "dsport", "srcport", "dstport", "prt"])
        || ["sp", "dp"].contains(&name.as_str())
        || words[0] == "port"
            && ends_with(&["src", "dst", "source", "destination", "number", "no", "a", "b"])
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
    let is_identifier = ends_with(&["id", "uid", "index", "idx", "file", "filename", "checksum"])
        || ["no", "number", "row", "split", "captured", "recorded_twice"].contains(&name.as_str())
        || words[0] == "unnamed";
    let is_label = name.contains("label") || name == "difficulty";

    column.role = match &*column.values {
        Values::Times(_) => Role::Clock,
        _ if is_label => Role::Label,
        _ if is_clock_name || name == "elapsed" || name.ends_with("time_relative") => Role::Clock,
        _ if is_port => Role::Port,
        _ if is_address => Role::Address,
        _ if is_identifier => Role::Identifier,
        _ if ["dns_type", "dns_rcode", "dns_ttl"].contains(&name.as_str()) => Role::Optional,
        Values::Texts(texts) => role_of_texts(texts),
        Values::Numbers(numbers) if counts_rows(numbers) => Role::Identifier,
        _ => Role::Feature,
    };
    if column.is_numeric() && matches!(column.role, Role::Port | Role::Address | Role::Identifier) {
        column.unit = Unit::Code;
    }
    let is_amount = mentions(&AMOUNTS);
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

/// Flow meters write 0 or -1 where a time never came.
fn epoch_times(numbers: &[f64]) -> Option<Vec<i64>> {
    let time = |&number: &f64| {
        if number.is_nan() || number == 0.0 || number == -1.0 {
            Some(NO_TIME)
        } else {
            times::from_epoch(number)
        }
    };
    numbers
        .iter()
        .map(time)
        .collect::<Option<Vec<_>>>()
        .filter(|times| times.iter().any(|&t| t != NO_TIME))
}

/// Numbers that, whatever their name, can hardly be anything but dates: all in a few recent years.
fn evident_times(numbers: &[f64]) -> Option<Vec<i64>> {
    const YEAR_NS: i64 = 365 * times::DAY_NS;
    let as_digits = |&number: &f64| {
        if number.is_nan() { Some(NO_TIME) } else { times::parse_digits(&number.to_string()) }
    };
    let times = epoch_times(numbers).or_else(|| numbers.iter().map(as_digits).collect())?;
    let known = || times.iter().copied().filter(|&time| time != NO_TIME);
    let (first, last) = known().min().zip(known().max())?;
    // A rate of exactly a billion a second is no date.
    let are_round = numbers.iter().all(|number| number.is_nan() || number % 1e7 == 0.0);
    (first > 28 * YEAR_NS && last < 70 * YEAR_NS && last - first < 3 * YEAR_NS && !are_round)
        .then_some(times)
}

/// Nearly all are a service's port or one that a client picks at random, as no measurement would be.
fn are_ports(numbers: &[f64], has_addresses: bool) -> bool {
    const LOOKED_AT: usize = 2000;
    const FAMOUS: [u16; 10] = [22, 25, 53, 80, 123, 443, 445, 993, 3389, 8080];
    let spread = numbers.iter().step_by(numbers.len().div_ceil(LOOKED_AT).max(1));
    let port = |&number: &f64| Some(number as u16).filter(|&port| f64::from(port) == number);
    let Some(mut ports) =
        spread.filter(|own| !own.is_nan() && **own != 0.0).map(port).collect::<Option<Vec<u16>>>()
    else {
        return false;
    };
    let all = ports.len();
    let how_many = |test: fn(u16) -> bool| ports.iter().filter(|&&port| test(port)).count();
    let famous = how_many(|port| FAMOUS.contains(&port));
    let random = how_many(|port| port >= FIRST_EPHEMERAL_PORT);
    let services = how_many(|port| port > 20 && is_service_port(port));
    ports.sort_unstable();
    ports.dedup();
    let has_secure_web = ports.contains(&443) && ports.len() > 1;
    let famous_kinds = FAMOUS.iter().filter(|port| ports.contains(port)).count();
    let are_services = (has_secure_web || famous_kinds >= 3 || famous_kinds == 2 && has_addresses)
        && (famous + random) * 5 >= all * 3
        && famous * 5 >= all;
    let are_clients = has_addresses && random * 10 >= all * 8 && ports.len() * 4 >= all.min(100);
    all >= 10 && (services + random) * 10 >= all * 9 && (are_services || are_clients)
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
    let is_addresses = |text: &str| {
        let mut listed = text.split([',', ';', ' ']).filter(|own| !own.is_empty());
        listed.all(|own| own.parse::<IpAddr>().is_ok() || own.parse::<SocketAddr>().is_ok())
    };
    if most(is_addresses) || most(is_mac) {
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
