//! The classes side by side, in numbers.

use rustc_hash::FxHashSet;

use super::Scene;
use crate::base::stats::{Moments, quantile};
use crate::base::words::{capitalised, thousands};
use crate::base::{Pace, Result, Unit};
use crate::capture::Marks;
use crate::experiment::files::Files;
use crate::panels::Sheet;
use crate::table::Column;

pub async fn answer(scene: &Scene<'_>) -> Result<Sheet> {
    let (files, all) = (scene.run.files().await?, scene.labelled.dataset.all_rows());
    let column = scene.run.free_axes().await.ok().map(|axes| axes.x);
    let mut groups = Vec::new();
    groups.extend(
        scene.selected.as_ref().map(|selected| (("Selected".into(), None), selected.rows.clone())),
    );
    for entry in scene.class_legend() {
        let rows =
            all.iter().copied().filter(|&row| scene.class_series(row) == entry.series).collect();
        groups.push(((entry.name, Some(entry.series)), rows));
    }
    if scene.class_legend().len() > 1 {
        groups.push((("All".into(), None), all));
    }
    let mut sheet = Sheet::new("Summary", "The classes side by side, over all rows.", &[], []);
    for (heading, rows) in groups {
        let mut facts = vec![(capitalised(&scene.nouns()), thousands(rows.len()))];
        if scene.labelled.dataset.has_packets() {
            facts.extend(
                traffic_facts(scene, &files, &rows)
                    .await
                    .into_iter()
                    .skip(usize::from(scene.noun() == "packet")),
            );
        }
        facts.extend(column.iter().flat_map(|column| column_facts(column, &rows)));
        sheet.lines.resize_with(facts.len(), Default::default);
        for (line, (name, value)) in sheet.lines.iter_mut().zip(facts) {
            line.name = name;
            line.cells.push(value);
        }
        sheet.headings.push(heading);
    }
    Ok(sheet)
}

async fn traffic_facts(scene: &Scene<'_>, files: &Files, rows: &[u32]) -> Vec<(String, String)> {
    let (dataset, inputs) = (&scene.labelled.dataset, files.inputs());
    let (mut packets, mut bytes, mut resent, mut round_trips) = (0, 0u64, 0, Vec::new());
    // For each file: its first and last time, and the addresses that sent and that received.
    let mut spans = vec![(i64::MAX, i64::MIN); inputs.len()];
    let mut seen: Vec<[Vec<bool>; 2]> = inputs
        .iter()
        .map(|input| [0, 1].map(|_| vec![false; input.capture.addresses.len()]))
        .collect();
    let mut pace = Pace::default();
    for &row in rows {
        let file = dataset.origins[row as usize].file as usize;
        let capture = inputs[file].capture;
        for &index in dataset.packets(row) {
            let packet = capture.packet(index);
            (packets, bytes, resent) = (
                packets + 1,
                bytes + u64::from(packet.wire_len),
                resent + usize::from(packet.has(Marks::RESENT)),
            );
            spans[file] = (spans[file].0.min(packet.time_ns), spans[file].1.max(packet.time_ns));
            round_trips.extend(capture.conversations.rtt_seconds(index));
            if packet.has_addresses() {
                (seen[file][0][packet.src as usize], seen[file][1][packet.dst as usize]) =
                    (true, true);
            }
        }
        pace.spend(10 + 10 * dataset.packets(row).len()).await;
    }
    let distinct = |end: usize| {
        let addresses = inputs
            .iter()
            .zip(&seen)
            .flat_map(|(input, seen)| input.capture.addresses.iter().zip(&seen[end]));
        thousands(
            addresses
                .filter(|(_, is_seen)| **is_seen)
                .map(|(address, _)| address)
                .collect::<FxHashSet<_>>()
                .len(),
        )
    };
    let seconds: f64 = spans
        .iter()
        .filter(|span| span.0 <= span.1)
        .map(|span| (span.1 - span.0) as f64 / 1e9)
        .sum();
    let facts = [
        ("Packets", thousands(packets)),
        ("Bytes", Unit::Bytes.format_to(bytes as f64, 4)),
        ("Duration", Unit::Seconds.format_to(seconds, 4)),
        ("Distinct sources", distinct(0)),
        ("Distinct destinations", distinct(1)),
        ("Retransmissions", thousands(resent)),
        ("Median round trip", Unit::Seconds.format_to(quantile(&mut round_trips, 0.5), 4)),
    ];
    facts.map(|(name, value)| (name.into(), value)).into()
}

fn column_facts(column: &Column, rows: &[u32]) -> Vec<(String, String)> {
    let mut values = column.usable_in(rows);
    let all: Moments = values.iter().copied().collect();
    let [median, high] = [0.5, 0.9].map(|q| quantile(&mut values, q));
    let facts = [
        ("mean", all.mean()),
        ("smallest", all.min()),
        ("median", median),
        ("90th percentile", high),
        ("largest", all.max()),
    ];
    facts
        .map(|(name, value)| (format!("{}: {name}", column.name), column.unit.format_to(value, 4)))
        .into()
}
