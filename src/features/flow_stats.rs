//! The statistics of a flow or a pair. One that is undefined, such as a gap in a flow of one packet
//! or a rate over no time, is missing.

use super::rows::Grouping;
use super::tally::{Tallies, Tally};
use crate::base::stats::ratio;
use crate::base::{Order, Pace, Unit};
use crate::capture::tcp_flag::{ACK, FIN, PSH, RST, SYN};
use crate::table::{Column, Measures};

const COUNTS: Measures = Measures::COUNTS;
const SIZES: Measures = Measures::SIZES;
const TIMES: Measures = Measures::TIMES;

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Both,
    Forward,
    Backward,
}

const BOTH: &[Way] = &[Way::Both];
const EACH: &[Way] = &[Way::Forward, Way::Backward];
const ALL: &[Way] = &[Way::Both, Way::Forward, Way::Backward];

pub struct Statistic {
    pub name: &'static str,
    ways: &'static [Way],
    unit: Unit,
    measures: Measures,
    /// A CSV export does not hold what it takes.
    needs_headers: bool,
    /// From a direction's tally and the row's duration in seconds.
    value: fn(&Tally, f64) -> f64,
    pub help: &'static str,
}

macro_rules! statistics {
    ($($name:ident, $ways:ident, $unit:ident, $measures:expr, $help:literal, $($headers:ident)? => $value:expr;)*) => {
        &[$(Statistic {
            name: stringify!($name),
            ways: $ways,
            unit: Unit::$unit,
            measures: $measures,
            needs_headers: !stringify!($($headers)?).is_empty(),
            value: $value,
            help: $help,
        },)*]
    };
}

pub const STATISTICS: &[Statistic] = statistics! {
    duration, BOTH, Seconds, TIMES, "Time from the first packet to the last", => |_, seconds| seconds;
    packets, ALL, Packets, COUNTS, "Number of packets", => |t, _| t.sizes.count();
    bytes, ALL, Bytes, SIZES, "Bytes on the wire, headers included", => |t, _| t.sizes.sum();
    packets_per_s, ALL, PerSecond, COUNTS.union(TIMES), "Packets in a second", => |t, seconds| ratio(t.sizes.count(), seconds);
    bytes_per_s, ALL, BytesPerSecond, SIZES.union(TIMES), "Throughput", => |t, seconds| ratio(t.sizes.sum(), seconds);
    size_min, ALL, Bytes, SIZES, "Smallest packet", => |t, _| t.sizes.min();
    size_mean, ALL, Bytes, SIZES, "Mean packet size", => |t, _| t.sizes.mean();
    size_median, ALL, Bytes, SIZES, "Median packet size", => |t, _| t.median_size;
    size_max, ALL, Bytes, SIZES, "Largest packet", => |t, _| t.sizes.max();
    size_std, ALL, Bytes, SIZES, "Spread of packet sizes", => |t, _| t.sizes.std();
    gap_min, ALL, Seconds, TIMES, "Shortest gap between packets", => |t, _| t.gaps.min();
    gap_mean, ALL, Seconds, TIMES, "Mean gap between packets", => |t, _| t.gaps.mean();
    gap_max, ALL, Seconds, TIMES, "Longest gap between packets", => |t, _| t.gaps.max();
    gap_std, ALL, Seconds, TIMES, "Spread of the gaps between packets", => |t, _| t.gaps.std();
    jitter, EACH, Seconds, TIMES, "Mean change from one gap to the next", => |t, _| t.gap_changes.mean();
    ip_bytes, BOTH, Bytes, SIZES, "Bytes without the link layer's headers", headers => |t, _| t.ip_bytes;
    payload_bytes, EACH, Bytes, SIZES, "Bytes of data, without any headers", headers => |t, _| t.payload_bytes;
    payload_mean, BOTH, Bytes, SIZES, "Mean bytes of data in a packet", headers => |t, _| t.payload_bytes / t.sizes.count();
    data_packets, EACH, Packets, COUNTS, "Packets that carry data", => |t, _| t.segments.count();
    segment_min, EACH, Bytes, SIZES, "Least data in a packet that has some", headers => |t, _| t.segments.min();
    segment_mean, EACH, Bytes, SIZES, "Mean data in the packets that have some", headers => |t, _| t.segments.mean();
    runs, EACH, Plain, COUNTS, "Runs of data between empty packets, as video segments make", => |t, _| t.runs;
    initial_bytes, EACH, Bytes, SIZES, "TCP data sent before any was acknowledged", headers => |t, _| t.initial_bytes;
    window, EACH, Bytes, Measures::empty(), "TCP window offered in the handshake", headers => |t, _| t.first_window.map_or(f64::NAN, f64::from);
    rtt, EACH, Seconds, Measures::empty(), "Mean time until data is acknowledged", => |t, _| t.round_trips.mean();
    rtt_samples, EACH, Plain, COUNTS, "Round trips that could be timed", => |t, _| t.round_trips.count();
    retransmissions, EACH, Packets, COUNTS, "TCP packets sent again or late, a sign of loss", => |t, _| t.resent;
    psh, EACH, Packets, COUNTS, "Packets with TCP's PSH flag, which ends a message", headers => |t, _| t.flag_count(PSH);
    syn, BOTH, Packets, COUNTS, "Packets with TCP's SYN flag, which opens a connection", => |t, _| t.flag_count(SYN);
    ack, BOTH, Packets, COUNTS, "Packets with TCP's ACK flag, which confirms data", headers => |t, _| t.flag_count(ACK);
    fin, BOTH, Packets, COUNTS, "Packets with TCP's FIN flag, which closes a connection", => |t, _| t.flag_count(FIN);
    rst, BOTH, Packets, COUNTS, "Packets with TCP's RST flag, which refuses or aborts", => |t, _| t.flag_count(RST);
};

/// What the two directions are called: the prefix of a name, and the end of its help.
pub type Directions = [(&'static str, &'static str); 2];

pub async fn columns(grouping: &Grouping<'_>) -> Vec<Column> {
    let directions = [("fwd_", ", client to server"), ("bwd_", ", server to client")];
    measure(grouping, directions, |_| true).await
}

/// The columns of the `wanted` statistics.
pub async fn measure(
    grouping: &Grouping<'_>,
    directions: Directions,
    wanted: impl Fn(&Statistic) -> bool,
) -> Vec<Column> {
    let has_headers = grouping.has_headers();
    let chosen = STATISTICS
        .iter()
        .filter(|statistic| wanted(statistic) && (has_headers || !statistic.needs_headers));
    let mut columns: Vec<(&Statistic, Way, Vec<f64>)> = chosen
        .flat_map(|statistic| statistic.ways.iter().map(move |&way| (statistic, way)))
        .map(|(statistic, way)| (statistic, way, Vec::with_capacity(grouping.origins.len())))
        .collect();
    // Totals lead the table.
    columns.order_by(|(_, way, _)| *way != Way::Both);

    let (mut tallies, mut pace) = (Tallies::default(), Pace::default());
    for row in grouping.rows() {
        tallies.count(row);
        let seconds = row.seconds();
        for (statistic, way, values) in &mut columns {
            let tally = [&tallies.both, &tallies.forward, &tallies.backward][*way as usize];
            values.push((statistic.value)(tally, seconds));
        }
        pace.spend(300 + row.indices.len() * 20).await;
    }
    let column = |(statistic, way, values): (&Statistic, Way, Vec<f64>)| {
        let (prefix, ending) = [("", ""), directions[0], directions[1]][way as usize];
        Column::numbers(format!("{prefix}{}", statistic.name), values)
            .help(format!("{}{ending}.", statistic.help))
            .unit(statistic.unit)
            .measures(statistic.measures)
    };
    columns.into_iter().map(column).collect()
}
