//! Flows and address pairs.

use super::{Buckets, FileRows, MIN_PACKETS, NOT_IP, RowKind};
use crate::base::{Notice, Pace, Unit};
use crate::capture::{Capture, Endpoint, Packet};
use crate::settings::{Range, Setting, Settings};

crate::choices! {
    Direction {
        TwoWay = "two-way", "Both ways";
        OneWay = "one-way", "One way";
    }
}

const TIMEOUTS: Range =
    Range::real(0.000_001, 1e9).log_slider(0.1, 3600.0).or_unset("never").of(Unit::Seconds);

pub const DIRECTION: Setting = Setting::one_of::<Direction>("direction", "Direction")
    .help("Whether requests and their replies share a row, or each direction has its own.");
pub const IDLE_TIMEOUT: Setting = Setting::number("idle_timeout", "End after silence of", TIMEOUTS)
    .help("A packet after a longer gap starts a new flow.")
    .default("120")
    .folded();
pub const ACTIVE_TIMEOUT: Setting =
    Setting::number("active_timeout", "End after lasting", TIMEOUTS)
        .help("A flow that has lasted longer is cut, and goes on as a new one.")
        .folded();

/// The flow that a conversation's next packet would join.
#[derive(Clone, Copy)]
struct Open {
    row: u32,
    first_ns: i64,
    last_ns: i64,
}

pub(super) async fn add(file: &mut FileRows<'_, '_>, mut packets: Vec<u32>, settings: &Settings) {
    let capture = file.capture;
    file.keep(&mut packets, NOT_IP, |index| capture.packet(index).has_addresses());
    let is_one_way = settings.choice::<Direction>(&DIRECTION) == Direction::OneWay;
    let is_pairs = file.grouping.kind == RowKind::Pairs;
    let buckets = if is_pairs {
        let pair = |Packet { src, dst, .. }: Packet| {
            if is_one_way { (src, dst) } else { (src.min(dst), src.max(dst)) }
        };
        Buckets::by_key(&packets, |index| pair(*capture.packet(index))).await
    } else {
        cut_conversations(capture, &packets, is_one_way, settings).await
    };
    if !is_pairs && !capture.has_ports() {
        file.grouping.notices.push(Notice::warning(format!(
            "{}: this export has no port columns, so a flow holds all connections between two addresses.",
            file.name
        )));
    }
    let min_packets = settings.whole(&MIN_PACKETS);
    let too_short = format!("in {}s of under {min_packets} packets", file.grouping.kind.noun());
    let mut pace = Pace::default();
    for row in buckets.iter() {
        if row.len() < min_packets {
            file.skip(&too_short, row.len());
        } else if is_one_way {
            file.push(row, capture.packet(row[0]).sender());
        } else {
            file.push(row, client(capture, row[0], is_pairs));
        }
        pace.spend(50 + row.len()).await;
    }
}

/// A capture can start in the middle of a connection, so the first to speak may be the server.
fn client(capture: &Capture, first: u32, is_pairs: bool) -> Endpoint {
    let packet = capture.packet(first);
    match capture.conversations.local_end(packet) {
        _ if !is_pairs && capture.has_ports() => capture.conversations.client(capture, first),
        local if local == packet.src => packet.sender(),
        _ => packet.receiver(),
    }
}

async fn cut_conversations(
    capture: &Capture,
    packets: &[u32],
    is_one_way: bool,
    settings: &Settings,
) -> Buckets {
    let [idle_ns, active_ns] = [&IDLE_TIMEOUT, &ACTIVE_TIMEOUT]
        .map(|timeout| (settings.number(timeout) * 1e9).round() as i64);
    let sides = 1 + usize::from(is_one_way);
    let mut open: Vec<Option<Open>> = vec![None; capture.conversations.count() * sides];
    let (mut row_of, mut rows) = (Vec::with_capacity(packets.len()), 0);
    let mut pace = Pace::default();
    for batch in packets.chunks(4096) {
        for &index in batch {
            let packet = capture.packet(index);
            let side = usize::from(is_one_way && packet.sender() > packet.receiver());
            let slot =
                &mut open[capture.conversations.of_packet[index as usize] as usize * sides + side];
            slot.take_if(|flow| {
                packet.time_ns - flow.last_ns > idle_ns
                    || packet.time_ns - flow.first_ns > active_ns
            });
            let flow = slot.get_or_insert_with(|| {
                rows += 1;
                let now = packet.time_ns;
                Open { row: rows - 1, first_ns: now, last_ns: now }
            });
            flow.last_ns = packet.time_ns;
            row_of.push(flow.row);
        }
        pace.spend(batch.len() * 10).await;
    }
    Buckets::new(packets, &row_of, rows as usize)
}
