//! The columns that say which packet, flow or window a row is.

use super::packet_columns::{self, Part, addresses, packet_table, servers};
use super::rows::{Grouping, Row, RowKind, netml};
use crate::base::{NONE, Unit};
use crate::capture::{Capture, Endpoint};
use crate::table::{Column, Role, Values};

/// With `fields_are_features`, those that describe behaviour are offered to models.
pub async fn columns(grouping: &Grouping<'_>, fields_are_features: bool) -> Vec<Column> {
    let start = || {
        let times = grouping.origins.iter().map(|origin| origin.time_ns).collect();
        Column::new("start", Values::Times(times)).help("When it starts.")
    };
    let mut columns = match grouping.kind {
        RowKind::Packets => packet_table(&parts(grouping, &grouping.members)).await.columns,
        RowKind::Windows => [start()].into_iter().chain(window_columns(grouping)).collect(),
        _ => [start()].into_iter().chain(flow_columns(grouping)).collect(),
    };
    if !fields_are_features || grouping.kind == RowKind::Netml {
        let features = columns.iter_mut().filter(|column| column.role == Role::Feature);
        features.for_each(|column| column.role = Role::Identifier);
    }
    columns
}

/// `per_row`, cut into each file's share.
fn parts<'a>(grouping: &'a Grouping, mut per_row: &'a [u32]) -> Vec<Part<'a>> {
    let files = grouping.origins.chunk_by(|a, b| a.file == b.file);
    let part = |origins: &[crate::table::Origin]| {
        let rows = per_row.split_off(..origins.len()).unwrap_or_default();
        (grouping.inputs[origins[0].file as usize].capture, rows)
    };
    files.map(part).collect()
}

fn address_column(grouping: &Grouping, name: &str, code: impl Fn(Row) -> u32) -> Column {
    let codes: Vec<u32> = grouping.rows().map(code).collect();
    let spell = |capture: &Capture, codes: &[u32]| addresses(capture, codes.iter().copied());
    Column::new(name, packet_columns::join(&parts(grouping, &codes), spell)).role(Role::Address)
}

fn window_columns(grouping: &Grouping) -> Vec<Column> {
    let elapsed = |row: Row| (row.origin.time_ns - row.capture.time_span_ns().0) as f64 / 1e9;
    let elapsed = Column::numbers("elapsed", grouping.rows().map(elapsed)).unit(Unit::Seconds);
    let mut columns = vec![elapsed.role(Role::Clock).help("Time since the file's first packet.")];
    if grouping.clients.iter().any(|&(host, _)| host != NONE) {
        columns
            .push(address_column(grouping, "host", |row| row.client.0).help("Whose window it is."));
    }
    columns
}

fn flow_columns(grouping: &Grouping) -> Vec<Column> {
    let first = |row: Row| *row.capture.packet(row.indices[0]);
    let ends = |row: Row| -> [Endpoint; 2] {
        match first(row) {
            packet
                if grouping.kind == RowKind::Netml
                    && netml::has_blank_key(row.capture, &packet) =>
            {
                [(NONE, 0); 2]
            }
            packet if packet.sender() == row.client => [packet.sender(), packet.receiver()],
            packet => [packet.receiver(), packet.sender()],
        }
    };
    let mut columns = vec![
        address_column(grouping, "src_ip", |row| ends(row)[0].0)
            .help("The address of the client, which started it."),
        address_column(grouping, "dst_ip", |row| ends(row)[1].0).help("The address of the server."),
    ];
    if grouping.kind != RowKind::Pairs
        && grouping.inputs.iter().all(|input| input.capture.has_ports())
    {
        let port = |name: &str, end: usize| {
            let port = |row: Row| {
                if ends(row).iter().all(|end| end.1 == 0) {
                    f64::NAN
                } else {
                    ends(row)[end].1.into()
                }
            };
            Column::numbers(name, grouping.rows().map(port)).role(Role::Port).unit(Unit::Code)
        };
        let protocols = grouping.rows().map(|row| first(row).ip_protocol.into());
        columns.extend([
            port("src_port", 0).help("The client's port, which is mostly picked at random."),
            port("dst_port", 1)
                .help("The server's port, which hints at the service: 443 is HTTPS."),
            Column::numbers("ip_protocol", protocols)
                .unit(Unit::Code)
                .help("What IP carries: 6 is TCP, 17 is UDP, 1 is ICMP."),
        ]);
    }
    let named = |row: Row| {
        let is_named = |&index: &u32| row.capture.conversations.server_code(index) != NONE;
        let searched =
            if grouping.kind == RowKind::Pairs { row.indices } else { &row.indices[..1] };
        searched.iter().copied().find(is_named).unwrap_or(row.indices[0])
    };
    let named: Vec<u32> = grouping.rows().map(named).collect();
    let names = packet_columns::join(&parts(grouping, &named), servers);
    if !names.is_all_missing() {
        columns.push(
            Column::new("server", names)
                .role(Role::Address)
                .help("The server's name, from DNS or TLS."),
        );
    }
    columns
}
