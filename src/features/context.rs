//! What a packet's sender was doing around it, for spotting floods packet by packet.

use rustc_hash::{FxHashMap, FxHashSet};

use super::rows::{Grouping, WINDOW};
use crate::base::{Pace, Unit};
use crate::settings::Settings;
use crate::table::{Column, Measures};

#[derive(Default)]
struct Activity {
    bytes: f64,
    peers: f64,
}

/// A sender's last time, gap, and change of gap.
type Rhythm = (i64, f64, f64);

pub async fn columns(grouping: &Grouping<'_>, settings: &Settings) -> Vec<Column> {
    let seconds = settings.number(&WINDOW);
    let width_ns = (seconds * 1e9).round() as i64;
    let keyed = || {
        grouping.rows().map(|row| {
            let packet = row.capture.packet(row.indices[0]);
            let window = (packet.time_ns - row.capture.time_span_ns().0) / width_ns;
            ((row.origin.file, packet.src), window, packet)
        })
    };
    let mut activities: FxHashMap<_, Activity> = FxHashMap::default();
    let (mut contacts, mut pace) = (FxHashSet::default(), Pace::default());
    for (sender, window, packet) in keyed() {
        let activity = activities.entry((sender, window)).or_default();
        activity.bytes += f64::from(packet.wire_len);
        activity.peers += f64::from(u8::from(contacts.insert((sender, window, packet.dst))));
        pace.spend(50).await;
    }

    let mut values: [Vec<f64>; 6] = Default::default();
    let mut rhythms: FxHashMap<_, Rhythm> = FxHashMap::default();
    for (sender, window, packet) in keyed() {
        let now = &activities[&(sender, window)];
        let peers_before = activities.get(&(sender, window - 1)).map_or(0.0, |before| before.peers);
        let last = rhythms.get(&sender);
        let gap = last.map_or(f64::NAN, |last| (packet.time_ns - last.0) as f64 / 1e9);
        let change = gap - last.map_or(f64::NAN, |last| last.1);
        let second_change = change - last.map_or(f64::NAN, |last| last.2);
        rhythms.insert(sender, (packet.time_ns, gap, change));
        let row =
            [now.bytes / seconds, now.peers, now.peers - peers_before, gap, change, second_change];
        values.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
        pace.spend(80).await;
    }
    let described = [
        (
            "sender_bytes_per_s",
            Unit::BytesPerSecond,
            Measures::SIZES,
            "The sender's throughput in this window.",
        ),
        (
            "sender_peers",
            Unit::Plain,
            Measures::empty(),
            "Distinct addresses that it sent to in this window.",
        ),
        (
            "sender_peers_change",
            Unit::Plain,
            Measures::empty(),
            "Its peers, less those of the window before.",
        ),
        ("sender_gap", Unit::Seconds, Measures::TIMES, "Time since its previous packet."),
        ("sender_gap_change", Unit::Seconds, Measures::TIMES, "That gap, less the one before it."),
        (
            "sender_gap_change2",
            Unit::Seconds,
            Measures::TIMES,
            "That change, less the one before it.",
        ),
    ];
    let column =
        |((name, unit, measures, help), values): ((&str, _, _, &'static str), Vec<f64>)| {
            Column::numbers(name, values).unit(unit).measures(measures).help(help)
        };
    described.into_iter().zip(values).map(column).collect()
}
