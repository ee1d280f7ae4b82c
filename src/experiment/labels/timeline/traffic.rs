//! The captures' bytes over time, and which moments lie on a burst of them.

use super::super::clock::SECOND_NS;
use crate::base::Order;
use crate::base::stats::quantile;
use crate::experiment::files::Files;

/// How far from an entry its burst may lie.
const REACH_NS: i64 = 15 * SECOND_NS;
/// A burst holds more bytes than this share of all stretches as long.
const BURST_QUANTILE: f64 = 0.98;
/// Or it has this many times the rate that follows it.
const BURST_FACTOR: f64 = 3.0;

/// All packets in time order, with a running total of their bytes.
pub struct Traffic {
    times_ns: Vec<i64>,
    bytes_before: Vec<u64>,
    burst_bytes: f64,
}

impl Traffic {
    /// `None` without packets.
    pub fn new(files: &Files) -> Option<Self> {
        const PROBES: i64 = 20_000;
        let mut packets = Vec::new();
        for capture in files.inputs().iter().map(|input| input.capture) {
            let used = capture.conversations.time_order.iter().map(|&index| capture.packet(index));
            packets.extend(used.map(|packet| (packet.time_ns, packet.wire_len)));
        }
        packets.order_by(|&(time_ns, _)| time_ns);
        let totals = packets.iter().scan(0, |total, &(_, len)| {
            *total += u64::from(len);
            Some(*total)
        });
        let mut traffic = Self {
            times_ns: packets.iter().map(|packet| packet.0).collect(),
            bytes_before: [0].into_iter().chain(totals).collect(),
            burst_bytes: 0.0,
        };
        let first_ns = packets.first()?.0;
        let step_ns = (traffic.end_ns() - first_ns) / PROBES;
        let mut usual = Vec::from_iter(
            (0..PROBES).map(|probe| traffic.bytes_around(first_ns + step_ns * probe)),
        );
        traffic.burst_bytes = quantile(&mut usual, BURST_QUANTILE);
        Some(traffic)
    }

    pub fn start_ns(&self) -> i64 {
        self.times_ns[0]
    }

    fn end_ns(&self) -> i64 {
        self.times_ns[self.times_ns.len() - 1]
    }

    pub fn memory(&self) -> usize {
        self.times_ns.len() * 16
    }

    /// How many of some ascending moments lie inside the captures, and how many on a burst.
    pub fn fit(&self, moments_ns: impl Iterator<Item = i64>) -> (usize, usize) {
        let span = self.start_ns() - REACH_NS..=self.end_ns() + REACH_NS;
        let inside = Vec::from_iter(moments_ns.filter(|time| span.contains(time)));
        // Where bursts take up more than the quantile leaves, it cannot tell them from the rest.
        let are_dense = inside.len() as f64 * 2.0 * REACH_NS as f64
            > (1.0 - BURST_QUANTILE) / 2.0 * (self.end_ns() - self.start_ns()) as f64;
        let is_on_burst = |&place: &usize| {
            let next_ns = inside.get(place + 1).copied().unwrap_or(self.end_ns());
            self.bytes_around(inside[place]) > self.burst_bytes
                || are_dense && self.dies_down(inside[place], next_ns)
        };
        (inside.len(), (0..inside.len()).filter(is_on_burst).count())
    }

    /// Whether traffic is heavy at a moment, and light well before the next. That of a state lasts.
    fn dies_down(&self, time_ns: i64, next_ns: i64) -> bool {
        let gap_ns = next_ns - time_ns;
        let margin_ns = (gap_ns / 5).min(REACH_NS);
        let near = self.rate(time_ns - margin_ns / 3, time_ns + (gap_ns / 2).min(REACH_NS));
        let later = self.rate(time_ns + gap_ns / 2, next_ns - margin_ns);
        let before = self.rate(time_ns - 2 * margin_ns, time_ns - margin_ns);
        gap_ns > 2 * SECOND_NS
            && near > BURST_FACTOR * later
            && near > before.max(self.rate(self.start_ns(), self.end_ns()) / 4.0)
    }

    fn bytes(&self, from_ns: i64, to_ns: i64) -> f64 {
        let before =
            |edge: i64| self.bytes_before[self.times_ns.partition_point(|&time| time < edge)];
        before(to_ns).saturating_sub(before(from_ns)) as f64
    }

    fn rate(&self, from_ns: i64, to_ns: i64) -> f64 {
        self.bytes(from_ns, to_ns) / (to_ns - from_ns).max(1) as f64
    }

    fn bytes_around(&self, time_ns: i64) -> f64 {
        self.bytes(time_ns - REACH_NS, time_ns + REACH_NS)
    }
}
