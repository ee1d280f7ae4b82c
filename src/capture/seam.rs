//! Whether one capture goes on where another stops.

use rustc_hash::FxHashMap;

use super::{Capture, Endpoint, Marks, Packet, tcp_flag};

/// Threads that capture side by side can write a few packets to the wrong side of a cut.
const LONGEST_OVERLAP_NS: i64 = 100_000_000;
/// Nobody stops a capture and starts another this fast.
const BRIEF_GAP_NS: i64 = 1_000_000_000;
/// How many of the earlier capture's last packets are looked at.
const REACH: usize = 200_000;

/// The place where a capture follows another.
pub struct Seam {
    /// Whether the time between them is too short for a new recording.
    pub is_brief: bool,
    /// The share of conversations that cross it without losing a byte, of the side that has fewer.
    pub continued_share: f64,
}

impl Seam {
    pub fn is_in_order(earlier: &Capture, later: &Capture) -> bool {
        let (start_ns, end_ns) = earlier.time_span_ns();
        let next_ns = later.time_span_ns().0;
        next_ns >= end_ns - LONGEST_OVERLAP_NS.min((end_ns - start_ns) / 100)
            && later.time_span_ns().1 > end_ns
    }

    /// `None` unless traffic runs across it, with no longer a silence than the captures have anyway.
    pub fn between(earlier: &Capture, later: &Capture) -> Option<Self> {
        let gap_ns = later.time_span_ns().0 - earlier.time_span_ns().1;
        let is_brief = gap_ns <= BRIEF_GAP_NS;
        let is_usual = || [earlier, later].iter().any(|own| has_silence(own, gap_ns / 2));
        if !Self::is_in_order(earlier, later) || !is_brief && !is_usual() {
            return None;
        }
        let next_seqs = next_seqs(earlier);
        let known = |(address, port): Endpoint| {
            Some((earlier.addresses.find(&later.addresses[address])?, port))
        };
        let mut continued = 0;
        let mut broken = 0;
        for first in later.conversations.first_packets().map(|index| later.packet(index)) {
            let Some((sender, receiver)) = known(first.sender()).zip(known(first.receiver()))
            else {
                continue;
            };
            let [own, other] = [(sender, receiver), (receiver, sender)]
                .map(|ends| next_seqs.get(&(ends, first.ip_protocol)).copied());
            if first.is_opening() || own.or(other).is_none() {
                continue;
            }
            if !first.has(Marks::TCP) {
                // Without sequence numbers, only a brief gap shows that nothing was missed.
                continued += usize::from(is_brief);
            } else if own.map_or(other == Some(first.ack), |next| next.wrapping_sub(first.seq) <= 1)
            {
                continued += 1;
            } else {
                broken += 1;
            }
        }
        let fewer = earlier.conversations.count().min(later.conversations.count());
        let continued_share = continued as f64 / fewer as f64;
        (continued > broken).then_some(Self { is_brief, continued_share })
    }
}

fn has_silence(capture: &Capture, length_ns: i64) -> bool {
    let (start_ns, end_ns) = capture.time_span_ns();
    let time = |index: u32| capture.packet(index).time_ns;
    let mut pairs = capture.conversations.time_order.windows(2);
    end_ns - start_ns >= length_ns && pairs.any(|pair| time(pair[1]) - time(pair[0]) >= length_ns)
}

/// By sender, receiver and protocol, where the last packet's data ends.
fn next_seqs(capture: &Capture) -> FxHashMap<((Endpoint, Endpoint), u8), u32> {
    let order = &capture.conversations.time_order;
    let last =
        order[order.len().saturating_sub(REACH)..].iter().map(|&index| capture.packet(index));
    let entry = |packet: &Packet| {
        let len =
            packet.payload_len.wrapping_add(packet.has_flag(tcp_flag::SYN | tcp_flag::FIN).into());
        (((packet.sender(), packet.receiver()), packet.ip_protocol), packet.seq.wrapping_add(len))
    };
    last.filter(|packet| packet.has_addresses() && !packet.has(Marks::RESENT)).map(entry).collect()
}
