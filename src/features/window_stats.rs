//! The statistics of a window, and rows made of several windows.

use rustc_hash::FxHashSet;

use super::flow_stats;
use super::rows::{Grouping, Row};
use crate::base::{Pace, Result};
use crate::capture::Marks;
use crate::refuse;
use crate::table::{Column, Origin, check_size};

const SHARED_WITH_FLOWS: [&str; 11] = [
    "packets",
    "bytes",
    "packets_per_s",
    "bytes_per_s",
    "size_mean",
    "size_max",
    "size_std",
    "gap_mean",
    "retransmissions",
    "syn",
    "rst",
];

pub async fn columns(grouping: &Grouping<'_>) -> Vec<Column> {
    let directions = [("up_", ", from the local network"), ("down_", ", to the local network")];
    let is_shared = |statistic: &flow_stats::Statistic| SHARED_WITH_FLOWS.contains(&statistic.name);
    let mut columns = flow_stats::measure(grouping, directions, is_shared).await;

    let mut counts: [Vec<f64>; 4] = Default::default();
    let (mut peers, mut ports, mut pace) =
        (FxHashSet::default(), FxHashSet::default(), Pace::default());
    for row in grouping.rows() {
        peers.clear();
        ports.clear();
        let (mut lookups, mut segments) = (0, 0);
        for (&index, packet) in
            row.indices.iter().zip(row.packets()).filter(|(_, p)| p.has_addresses())
        {
            let is_up = row.is_forward(packet);
            peers.insert(if is_up { packet.dst } else { packet.src });
            ports.extend(packet.has(Marks::PORTS).then_some(packet.dst_port));
            lookups += row.capture.dns_messages(index).filter(|dns| !dns.is_response).count();
            segments += usize::from(!is_up && packet.has(Marks::STARTS_RUN));
        }
        for (column, count) in counts.iter_mut().zip([peers.len(), ports.len(), lookups, segments])
        {
            column.push(count as f64);
        }
        pace.spend(50 + row.indices.len() * 30).await;
    }
    let [peers, ports, lookups, segments] = counts;
    let (peers_change, ports_change) = (changes(grouping, &peers), changes(grouping, &ports));
    let own = [
        ("peers", peers, "Distinct addresses at the far end."),
        ("peers_change", peers_change, "Peers, less those of the window before."),
        ("ports", ports, "Distinct destination ports. A scan has many."),
        ("ports_change", ports_change, "Destination ports, less those of the window before."),
        ("dns_lookups", lookups, "DNS questions asked."),
        (
            "segments",
            segments,
            "Runs of incoming data between empty packets, as video segments make.",
        ),
    ];
    columns.extend(own.map(|(name, values, help)| Column::numbers(name, values).help(help)));
    columns
}

/// A series is the windows of one file, or of one host in it.
fn series_of(row: Row) -> (u32, u32) {
    (row.origin.file, row.client.0)
}

/// Missing in the first window of a series.
fn changes(grouping: &Grouping, values: &[f64]) -> Vec<f64> {
    let mut previous = None;
    let change = |(row, &value): (Row, &f64)| match previous.replace((series_of(row), value)) {
        Some((series, before)) if series == series_of(row) => value - before,
        _ => f64::NAN,
    };
    grouping.rows().zip(values).map(change).collect()
}

/// Joins each `size` consecutive windows into one row, with their columns side by side.
pub fn group(grouping: &mut Grouping, columns: Vec<Column>, size: usize) -> Result<Vec<Column>> {
    if size == 1 {
        return Ok(columns);
    }
    check_size(1, columns.len() * size, 8.0)?;
    let numbered: Vec<(u32, (u32, u32))> = (0..).zip(grouping.rows().map(series_of)).collect();
    let mut firsts = Vec::new();
    for windows in numbered.chunk_by(|a, b| a.1 == b.1).flat_map(|series| series.chunks(size)) {
        if windows.len() == size {
            firsts.push(windows[0].0);
            continue;
        }
        for origin in windows.iter().map(|&(window, _)| &grouping.origins[window as usize]) {
            grouping.accounts[origin.file as usize]
                .skip("in windows left over from the last group", origin.packets.len());
        }
    }
    if firsts.is_empty() {
        refuse!(
            "No file is long enough for {size} windows. Choose shorter windows, or fewer in a row."
        );
    }
    let joined = |&first: &u32| {
        let (first, last) =
            (&grouping.origins[first as usize], &grouping.origins[first as usize + size - 1]);
        Origin { packets: first.packets.start..last.packets.end, end_ns: last.end_ns, ..*first }
    };
    grouping.origins = firsts.iter().map(joined).collect();
    grouping.clients = firsts.iter().map(|&first| grouping.clients[first as usize]).collect();

    let mut spread = Vec::new();
    for column in &columns {
        let family = format!("{}@*", column.name).into();
        for place in 0..size as u32 {
            let windows: Vec<u32> = firsts.iter().map(|first| first + place).collect();
            let name = format!("{}@{}", column.name, place + 1);
            spread.push(Column {
                name,
                ..column.with_values(column.values.take(&windows)).family(&family)
            });
        }
    }
    Ok(spread)
}
