//! netml 0.7.1's flows, quirks included, so that the numbers are the course's.

use super::{Buckets, FileRows, MIN_PACKETS};
use crate::base::stats::quantile;
use crate::base::{NONE, Notice, Order, Pace, Unit};
use crate::capture::{Address, Capture, ICMP, ICMPV6, Marks, Packet};
use crate::settings::{Range, Setting, Settings};

pub const Q_INTERVAL: Setting =
    Setting::number("q_interval", "Quantile", Range::real(0.01, 1.0).slider(0.05, 1.0))
        .help("netml cuts flows at gaps longer than this quantile of their durations, and makes vectors as long as this quantile of their packet counts.")
        .default("0.9");
pub const INTERVAL: Setting = Setting::number(
    "interval",
    "Cut at gaps over",
    Range::real(0.000_001, 1e9).or_unset("from the quantile").of(Unit::Seconds),
)
.help("One gap for all files, in place of the one that netml works out for each.")
.folded();
pub const TIMEOUT: Setting =
    Setting::number("netml_timeout", "Timeout", Range::real(0.000_001, 1e9).of(Unit::Seconds))
        .help("netml's first cut: its tcp_timeout and udp_timeout.")
        .default("600")
        .folded();

const LAST_PIECE: &str = "in the last piece of a cut flow, which netml loses";
const TOO_SHORT: &str = "in flows too short for netml";

/// netml subtracts times as floats, and exact arithmetic would move packets across its cuts.
pub fn seconds(packet: &Packet) -> f64 {
    match packet.time_ns {
        ns if ns % 1000 == 0 => (ns / 1000) as f64 / 1e6,
        ns => (ns / 1_000_000_000) as f64 + (ns % 1_000_000_000) as f64 / 1e9,
    }
}

/// Python's `//` on floats, which can differ from `floor(a / b)` at exact multiples.
pub fn floor_divide(a: f64, b: f64) -> f64 {
    ((a - a % b) / b).round()
}

/// netml takes all IPv6 traffic for one flow.
pub fn has_blank_key(capture: &Capture, packet: &Packet) -> bool {
    capture.export.is_none()
        && matches!(capture.addresses[packet.src], Address::Ip(address) if address.is_ipv6())
}

pub(super) async fn add(file: &mut FileRows<'_, '_>, mut packets: Vec<u32>, settings: &Settings) {
    let capture = file.capture;
    file.keep(&mut packets, "not TCP or UDP", |index| {
        let packet = capture.packet(index);
        let may_be = || {
            ![ICMP, ICMPV6].contains(&packet.ip_protocol) && capture.protocol_name(packet) != "ARP"
        };
        packet.has_addresses()
            && if capture.has_ports() { packet.has(Marks::PORTS) } else { may_be() }
    });
    warn(file, &packets);
    let key = |index| match capture.packet(index) {
        packet if has_blank_key(capture, packet) => ((NONE, 0), (NONE, 0), 0),
        packet if !capture.has_ports() => ((packet.src, 0), (packet.dst, 0), 0),
        packet => (packet.sender(), packet.receiver(), packet.ip_protocol),
    };
    let time = |index: u32| seconds(capture.packet(index));
    let mut keyed: Vec<Vec<u32>> =
        Buckets::by_key(&packets, key).await.iter().map(<[u32]>::to_vec).collect();
    let (timeout, min_packets) = (settings.number(&TIMEOUT), settings.whole(&MIN_PACKETS).max(2));
    let mut pace = Pace::default();

    let mut flows = Vec::new();
    for packets in &mut keyed {
        packets.smallest_first(|&own| time(own));
        let pieces = packets.chunk_by(|&a, &b| time(b) - time(a) <= timeout);
        flows.extend(survivors(file, pieces.collect(), min_packets));
        pace.spend(100).await;
    }
    let mut durations: Vec<f64> =
        flows.iter().map(|flow| time(flow[flow.len() - 1]) - time(flow[0])).collect();
    let interval = (settings.optional_number(&INTERVAL))
        .unwrap_or_else(|| quantile(&mut durations, settings.number(&Q_INTERVAL)));
    let note = match interval {
        0.0 => Notice::warning(format!(
            "{}: most flows last no time at all, so none is cut. netml itself would fail.",
            file.name
        )),
        _ => Notice::note(format!(
            "{}: netml cuts flows at gaps over {}.",
            file.name,
            Unit::Seconds.format_to(interval, 7)
        )),
    };
    file.grouping.notices.extend((!flows.is_empty()).then_some(note));

    for flow in flows {
        let (mut grid, mut reference) = (time(flow[0]), time(flow[0]));
        let joins = |_: &u32, &next: &u32| {
            let joins = interval == 0.0 || time(next) - reference <= interval;
            if !joins {
                grid += floor_divide(time(next) - grid, interval) * interval;
            }
            reference = if joins { time(next) } else { grid };
            joins
        };
        for row in survivors(file, flow.chunk_by(joins).collect(), min_packets) {
            file.push(row, capture.packet(row[0]).sender());
        }
        pace.spend(100 + flow.len() * 10).await;
    }
}

/// What netml keeps of the pieces that it cut one flow into.
fn survivors<'p>(
    file: &mut FileRows,
    mut pieces: Vec<&'p [u32]>,
    min_packets: usize,
) -> Vec<&'p [u32]> {
    if pieces.len() > 1 {
        file.skip(LAST_PIECE, pieces.pop().map_or(0, <[u32]>::len));
    }
    pieces
        .extract_if(.., |piece| piece.len() < min_packets)
        .for_each(|piece| file.skip(TOO_SHORT, piece.len()));
    pieces
}

fn warn(file: &mut FileRows, packets: &[u32]) {
    let capture = file.capture;
    let any =
        |test: &dyn Fn(&Packet) -> bool| packets.iter().any(|&index| test(capture.packet(index)));
    let warnings = [
        (
            any(&|packet| has_blank_key(capture, packet)),
            "netml merges all IPv6 traffic into one flow",
        ),
        (
            any(&|packet| packet.captured_len < packet.wire_len),
            "packets were cut short, and netml counts only the captured bytes",
        ),
    ];
    for (_, text) in warnings.into_iter().filter(|(applies, _)| *applies) {
        let text = format!("{}: {text}. Ordinary flows (rows=flows) do not.", file.name);
        file.grouping.notices.push(Notice::warning(text));
    }
}
