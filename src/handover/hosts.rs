//! Tells addresses and host names by their form.

use std::net::{IpAddr, Ipv4Addr};

use crate::table::{Column, Role, plain_name};

pub fn is_separator(letter: char) -> bool {
    ['.', ':', '-', '_'].contains(&letter)
}

pub fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || is_separator(letter)
}

/// Also as a file's name spells it, with dashes or underscores.
pub fn is_address(text: &str) -> bool {
    let is_hex = |part: &str, len: usize| {
        part.len() == len && part.chars().all(|digit| digit.is_ascii_hexdigit())
    };
    let is_mac = match text.len() {
        17 => text.split([':', '-', '_']).all(|part| is_hex(part, 2)),
        14 => text.split('.').all(|part| is_hex(part, 4)),
        _ => is_hex(text, 12) && text.contains(char::is_alphabetic),
    };
    let is_spelt_with =
        |separator| text.len() < 16 && text.replace(separator, ".").parse::<Ipv4Addr>().is_ok();
    is_mac
        || text.len() > 3 && text.parse::<IpAddr>().is_ok()
        || is_spelt_with('-')
        || is_spelt_with('_')
}

/// Whether its values name machines, whatever they look like.
pub fn holds_hosts(column: &Column) -> bool {
    const ENDINGS: [&str; 9] = [
        "computer",
        "workstation",
        "machine",
        "hostname",
        "host",
        "domain",
        "fqdn",
        "query",
        "qname",
    ];
    let name = plain_name(&column.name);
    column.role == Role::Address
        || name
            .trim_end_matches("_name")
            .rsplit('_')
            .next()
            .is_some_and(|last| ENDINGS.contains(&last))
}

/// In a column's name, where `tcp.flags` is no host.
pub fn has_a_known_domain(text: &str) -> bool {
    const DOMAINS: [&str; 14] = [
        "com", "net", "org", "edu", "gov", "io", "uk", "de", "local", "lan", "internal", "corp",
        "home", "example",
    ];
    text.split('.').skip(1).any(|part| DOMAINS.contains(&part))
}

pub fn looks_like_a_host(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|(rest, last)| {
        !rest.is_empty() && last.len() > 1 && last.chars().all(char::is_alphabetic)
    })
}
