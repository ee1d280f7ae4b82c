//! Labels from a table with a row for each connection.

use std::net::IpAddr;

use rustc_hash::FxHashMap;

use crate::base::{NONE, Result};
use crate::capture::{Address, ICMP, TCP, UDP};
use crate::experiment::data::Files;
use crate::refuse;
use crate::table::{Column, Dataset, NO_TIME, Role, Table, Values, import, plain_name};

type End = (IpAddr, u16);

/// The columns that identify a connection.
struct Keys<'a> {
    addresses: [&'a Column; 2],
    ports: [&'a Column; 2],
    protocol: Option<&'a Column>,
}

impl<'a> Keys<'a> {
    fn find(table: &'a Table) -> Option<Self> {
        let two = |role: Role| {
            let mut columns = table.columns.iter().filter(|column| column.role == role);
            Some([columns.next()?, columns.next()?])
        };
        let protocol =
            ["protocol", "proto", "ip_protocol"].iter().find_map(|name| table.find(name));
        Some(Self { addresses: two(Role::Address)?, ports: two(Role::Port)?, protocol })
    }

    fn ends(&self, row: usize) -> Option<[End; 2]> {
        let end = |side: usize| {
            Some((
                self.addresses[side].values.text(row)?.parse().ok()?,
                self.ports[side].usable(row as u32) as u16,
            ))
        };
        Some([end(0)?, end(1)?])
    }

    fn protocol(&self, row: usize) -> Option<u8> {
        match self.protocol?.values.text(row)?.to_lowercase().as_str() {
            "tcp" => Some(TCP),
            "udp" => Some(UDP),
            "icmp" => Some(ICMP),
            number => number.parse().ok(),
        }
    }
}

pub fn has_tuples(table: &Table) -> bool {
    Keys::find(table).is_some()
}

fn tables(files: &Files) -> Vec<&import::Imported> {
    files
        .side_tables
        .iter()
        .filter_map(|source| source.table())
        .filter(|found| has_tuples(&found.table))
        .collect()
}

/// The columns that could be the label, likeliest first.
pub fn label_columns(files: &Files) -> Vec<String> {
    let Some(&first) = tables(files).first() else { return Vec::new() };
    let is_category = |column: &&Column| {
        !column.is_numeric()
            && matches!(column.role, Role::Feature | Role::Label)
            && !plain_name(&column.name).starts_with("proto")
    };
    let others = first.table.columns.iter().filter(is_category).map(|column| column.name.clone());
    first
        .label
        .clone()
        .into_iter()
        .chain(others.filter(|name| Some(name) != first.label.as_ref()))
        .collect()
}

/// A row is matched by its first packet, in that packet's direction if the table has it and in the
/// other if not. Of several matches, the nearest in time wins; without times, the last.
pub fn label(files: &Files, dataset: &Dataset, name: &str) -> Result<Column> {
    let table = import::stack(&tables(files).iter().map(|found| &found.table).collect::<Vec<_>>());
    let (Some(keys), Some(default)) = (Keys::find(&table), label_columns(files).into_iter().next())
    else {
        refuse!(
            "Drop a table with two address columns, two port columns and a label beside the captures."
        );
    };
    let labels =
        table.column(if name.is_empty() { &default } else { name })?.values.to_texts().into_owned();
    let mut entries: FxHashMap<[End; 2], Vec<usize>> = FxHashMap::default();
    for (row, ends) in (0..table.row_count()).filter_map(|row| Some((row, keys.ends(row)?))) {
        entries.entry(ends).or_default().push(row);
    }
    let times = table.columns.iter().find_map(|column| {
        if let Values::Times(times) = &*column.values { Some(times) } else { None }
    });

    let inputs = files.inputs();
    let of_row = |(row, origin): (u32, &crate::table::Origin)| {
        let capture = inputs[origin.file as usize].capture;
        let packet = capture.packet(*dataset.packets(row).first()?);
        let end = |(address, port): (u32, u16)| match capture.addresses.get(address)? {
            Address::Ip(address) => Some((*address, port)),
            Address::Name(_) => None,
        };
        let (sender, receiver) = (end(packet.sender())?, end(packet.receiver())?);
        let distance = |&entry: &usize| {
            times
                .filter(|times| times[entry] != NO_TIME)
                .map_or(0, |times| times[entry].abs_diff(packet.time_ns))
        };
        [[sender, receiver], [receiver, sender]].iter().find_map(|ends| {
            let candidates = entries.get(ends)?.iter().rev().copied();
            candidates
                .filter(|&entry| {
                    keys.protocol(entry).is_none_or(|number| number == packet.ip_protocol)
                })
                .min_by_key(distance)
        })
    };
    let codes = (0..)
        .zip(dataset.origins.iter())
        .map(|row| of_row(row).map_or(NONE, |entry| labels.codes[entry]));
    Ok(Column::texts(
        "",
        crate::table::Texts { codes: codes.collect(), dictionary: labels.dictionary.clone() },
    ))
}
