//! Wireshark's numbers for TCP and UDP streams, and its verdicts on TCP segments.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::capture::tcp::is_after;
use crate::capture::tcp_flag::{ACK, FIN, RST, SYN};
use crate::capture::{Capture, Endpoint, Marks, Packet, TCP, UDP};

const MAX_UNACKNOWLEDGED: usize = 10_000;
const FAST_RETRANSMISSION_NS: i64 = 20_000_000;
/// Stands in for the round trip where no handshake timed it.
const USUAL_REORDERING_NS: i64 = 3_000_000;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Verdict {
    #[default]
    Ordinary,
    KeepAlive,
    OutOfOrder,
    Retransmission,
    FastRetransmission,
    SpuriousRetransmission,
}

impl Verdict {
    pub fn is_retransmission(self) -> bool {
        matches!(
            self,
            Self::Retransmission | Self::FastRetransmission | Self::SpuriousRetransmission
        )
    }
}

/// Of one TCP header.
#[derive(Clone, Copy)]
pub struct Analysis {
    pub packet: u32,
    pub stream: u32,
    pub verdict: Verdict,
    pub ack_rtt_ns: Option<i64>,
}

fn ends(packet: &Packet) -> (Endpoint, Endpoint) {
    (packet.sender().min(packet.receiver()), packet.sender().max(packet.receiver()))
}

/// Each UDP header's packet and stream.
pub fn number_udp_streams(capture: &Capture) -> impl Iterator<Item = (u32, u32)> {
    let mut numbers = FxHashMap::default();
    let datagrams = capture.transport_layers();
    datagrams.filter(|(_, own)| own.ip_protocol == UDP && own.has(Marks::PORTS)).map(
        move |(index, own)| {
            let next = numbers.len() as u32;
            (index, *numbers.entry(ends(&own)).or_insert(next))
        },
    )
}

pub fn analyse_tcp(capture: &Capture) -> impl Iterator<Item = Analysis> {
    let mut streams: FxHashMap<_, Box<Stream>> = FxHashMap::default();
    let mut count = 0;
    let mut last_packet = None;
    capture.transport_layers().filter_map(move |(index, segment)| {
        let is_quoted =
            last_packet.replace((index, segment.ip_protocol)).is_some_and(|(before, protocol)| {
                before == index
                    && [crate::capture::ICMP, crate::capture::ICMPV6].contains(&protocol)
            });
        if segment.ip_protocol != TCP || !segment.has(Marks::TCP) {
            return None;
        }
        let mut start = || {
            count += 1;
            Box::new(Stream { number: count - 1, ..Stream::default() })
        };
        let side = usize::from(segment.sender() > segment.receiver());
        let stream = streams.entry(ends(&segment)).or_insert_with(&mut start);
        if segment.is_opening()
            && stream.sides[side].first_seq.is_some_and(|seq| seq != segment.seq)
        {
            *stream = start();
        }
        let (verdict, ack_rtt_ns) =
            if is_quoted { Default::default() } else { stream.observe(&segment, side) };
        Some(Analysis { packet: index, stream: stream.number, verdict, ack_rtt_ns })
    })
}

#[derive(Default)]
struct Stream {
    number: u32,
    sides: [Side; 2],
    syn_ns: Option<i64>,
    handshake_ns: Option<i64>,
}

#[derive(Default)]
struct Side {
    first_seq: Option<u32>,
    next_seq: Option<u32>,
    last_ack: Option<u32>,
    last_ack_ns: i64,
    window: Option<u16>,
    duplicate_acks: u32,
    last_was_keep_alive: bool,
    /// When `next_seq` last moved on.
    next_seq_ns: i64,
    /// The end of each segment in flight, and when it was sent.
    unacknowledged: VecDeque<(u32, i64)>,
}

impl Stream {
    fn observe(&mut self, segment: &Packet, side: usize) -> (Verdict, Option<i64>) {
        if segment.is_opening() {
            self.syn_ns = Some(segment.time_ns);
        } else if segment.tcp_flags & (SYN | ACK) == ACK && self.handshake_ns.is_none() {
            self.handshake_ns = self.syn_ns.map(|syn_ns| segment.time_ns - syn_ns);
        }
        let [first, second] = &mut self.sides;
        let (own, other) = if side == 0 { (first, second) } else { (second, first) };
        let reordering_ns = self.handshake_ns.filter(|&ns| ns != 0).unwrap_or(USUAL_REORDERING_NS);
        own.count_duplicate_acks(segment, other);
        let verdict = own.judge(segment, other, reordering_ns);
        own.send(segment, other, verdict);
        let acknowledges = segment.has_flag(ACK);
        if acknowledges && segment.has_flag(SYN) {
            other.first_seq.get_or_insert(segment.ack.wrapping_sub(1));
        }
        (verdict, other.acknowledge(segment).filter(|_| acknowledges))
    }
}

impl Side {
    fn count_duplicate_acks(&mut self, segment: &Packet, other: &Self) {
        let says_nothing_new = segment.payload_len == 0
            && !segment.has_flag(SYN | FIN | RST)
            && segment.window != 0
            && self.window == Some(segment.window)
            && self.next_seq == Some(segment.seq);
        if self.last_ack != Some(segment.ack) {
            self.duplicate_acks = 0;
        } else if says_nothing_new && !other.last_was_keep_alive {
            self.duplicate_acks += 1;
        }
    }

    fn judge(&self, segment: &Packet, other: &Self, reordering_ns: i64) -> Verdict {
        let len = segment.payload_len;
        let is_one_behind = self.next_seq == Some(segment.seq.wrapping_add(1));
        if len <= 1 && is_one_behind && !segment.has_flag(SYN | FIN | RST) {
            return Verdict::KeepAlive;
        }
        if len == 0 && !segment.has_flag(SYN | FIN) {
            return Verdict::Ordinary;
        }
        let end = segment.seq.wrapping_add(len);
        if len > 0 && other.last_ack.is_some_and(|ack| ack != 0 && !is_after(end, ack)) {
            return Verdict::SpuriousRetransmission;
        }
        let is_behind = self.next_seq.is_some_and(|next| is_after(next, segment.seq));
        if !is_behind || len > 1 && is_one_behind {
            return Verdict::Ordinary;
        }
        let since_ack_ns = segment.time_ns - other.last_ack_ns;
        let was_asked_for = other.duplicate_acks >= 2 && other.last_ack == Some(segment.seq);
        if was_asked_for && since_ack_ns < FAST_RETRANSMISSION_NS {
            return Verdict::FastRetransmission;
        }
        let is_latest = self.next_seq == Some(end.wrapping_add(segment.has_flag(SYN | FIN).into()));
        if (0..reordering_ns).contains(&(segment.time_ns - self.next_seq_ns)) && !is_latest {
            return Verdict::OutOfOrder;
        }
        Verdict::Retransmission
    }

    fn send(&mut self, segment: &Packet, other: &Self, verdict: Verdict) {
        let len = segment.payload_len.saturating_add(segment.has_flag(SYN | FIN).into());
        let end = segment.seq.wrapping_add(len);
        self.first_seq.get_or_insert(segment.seq.wrapping_sub((!segment.has_flag(SYN)).into()));
        if len > 0 && self.unacknowledged.len() < MAX_UNACKNOWLEDGED {
            self.unacknowledged.push_back((end, segment.time_ns));
        }
        let probes_window = segment.payload_len == 1
            && self.next_seq == Some(segment.seq)
            && other.window == Some(0);
        if self.next_seq.is_none_or(|next| is_after(end, next)) {
            self.next_seq_ns = segment.time_ns;
            if !probes_window {
                self.next_seq = Some(end);
            }
        }
        self.window = Some(segment.window);
        self.last_ack = Some(segment.ack);
        self.last_ack_ns = segment.time_ns;
        self.last_was_keep_alive = verdict == Verdict::KeepAlive;
    }

    /// The time since the first segment that ends exactly where `packet` acknowledges.
    fn acknowledge(&mut self, packet: &Packet) -> Option<i64> {
        if self.unacknowledged.is_empty() || !packet.has_flag(ACK) {
            return None;
        }
        let exact = self.unacknowledged.iter().find(|own| own.0 == packet.ack);
        let rtt_ns = exact.map(|own| packet.time_ns - own.1);
        self.unacknowledged.retain(|own| is_after(own.0, packet.ack));
        rtt_ns.filter(|&ns| ns != 0)
    }
}
