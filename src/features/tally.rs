//! The running sums from which a row's statistics are read.

use super::rows::Row;
use crate::base::stats::{Moments, quantile};
use crate::capture::tcp_flag::{ACK, SYN};
use crate::capture::{Marks, Packet};

/// Of one direction, or of both together.
#[derive(Default)]
pub struct Tally {
    pub sizes: Moments,
    pub gaps: Moments,
    /// How much each gap differs from the one before.
    pub gap_changes: Moments,
    pub payload_bytes: f64,
    /// The payloads that are not empty.
    pub segments: Moments,
    pub ip_bytes: f64,
    /// From data sent in this direction to its acknowledgement.
    pub round_trips: Moments,
    /// How many packets had each TCP flag, from the lowest bit up.
    pub flags: [u32; 8],
    pub resent: f64,
    pub runs: f64,
    /// Payload sent before any was acknowledged.
    pub initial_bytes: f64,
    pub first_window: Option<u16>,
    pub median_size: f64,
    all_sizes: Vec<f64>,
    last_ns: Option<i64>,
    last_gap: Option<f64>,
    first_data_seq: Option<u32>,
    is_acknowledged: bool,
}

#[derive(Default)]
pub struct Tallies {
    pub both: Tally,
    pub forward: Tally,
    pub backward: Tally,
}

impl Tallies {
    /// Starts afresh on `row`, keeping its buffers.
    pub fn count(&mut self, row: Row) {
        for tally in [&mut self.both, &mut self.forward, &mut self.backward] {
            let mut all_sizes = std::mem::take(&mut tally.all_sizes);
            all_sizes.clear();
            *tally = Tally { all_sizes, ..Tally::default() };
        }
        for (&index, packet) in row.indices.iter().zip(row.packets()) {
            let (own, other) = match row.is_forward(packet) {
                true => (&mut self.forward, &mut self.backward),
                false => (&mut self.backward, &mut self.forward),
            };
            self.both.add(packet);
            own.add(packet);
            if packet.has(Marks::TCP) {
                own.add_tcp(packet, other);
                if let Some(seconds) = row.capture.conversations.rtt_seconds(index) {
                    other.round_trips.add(seconds);
                }
            }
        }
        self.both.flags =
            std::array::from_fn(|bit| self.forward.flags[bit] + self.backward.flags[bit]);
        for tally in [&mut self.both, &mut self.forward, &mut self.backward] {
            let is_uniform = tally.sizes.min() == tally.sizes.max();
            tally.median_size =
                if is_uniform { tally.sizes.min() } else { quantile(&mut tally.all_sizes, 0.5) };
        }
    }
}

impl Tally {
    #[inline]
    fn add(&mut self, packet: &Packet) {
        self.sizes.add(packet.wire_len.into());
        self.all_sizes.push(packet.wire_len.into());
        self.ip_bytes += f64::from(packet.ip_len());
        self.resent += f64::from(u8::from(packet.has(Marks::RESENT)));
        self.runs += f64::from(u8::from(packet.has(Marks::STARTS_RUN)));
        if packet.payload_len > 0 {
            self.payload_bytes += f64::from(packet.payload_len);
            self.segments.add(packet.payload_len.into());
        }
        if let Some(last_ns) = self.last_ns.replace(packet.time_ns) {
            let gap = (packet.time_ns - last_ns) as f64 / 1e9;
            self.gaps.add(gap);
            if let Some(last_gap) = self.last_gap.replace(gap) {
                self.gap_changes.add((gap - last_gap).abs());
            }
        }
    }

    #[inline]
    fn add_tcp(&mut self, packet: &Packet, other: &mut Self) {
        for (bit, count) in self.flags.iter_mut().enumerate() {
            *count += u32::from(packet.tcp_flags >> bit & 1);
        }
        if packet.has_flag(SYN) {
            self.first_window = self.first_window.or(Some(packet.window));
        }
        if !self.is_acknowledged && packet.payload_len > 0 && !packet.has(Marks::RESENT) {
            self.first_data_seq.get_or_insert(packet.seq);
            self.initial_bytes += f64::from(packet.payload_len);
        }
        let covers = |seq: u32| packet.ack.wrapping_sub(seq).cast_signed() > 0;
        other.is_acknowledged |= packet.has_flag(ACK) && other.first_data_seq.is_some_and(covers);
    }

    pub fn flag_count(&self, flag: u16) -> f64 {
        self.flags[flag.trailing_zeros() as usize].into()
    }
}
