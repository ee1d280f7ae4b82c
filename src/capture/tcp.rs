//! Follows one TCP connection: its opening and closing, and its sequence numbers.

use std::collections::VecDeque;

use super::tcp_flag::{ACK, FIN, RST, SYN};
use super::{Endpoint, Marks, Packet};

/// Bounds the memory of a capture that holds no acknowledgements.
const MAX_UNACKNOWLEDGED: usize = 8192;

/// How far a connection has come.
#[derive(Default)]
pub struct Lifetime {
    /// Who sent the SYN, and its sequence number.
    opening: Option<(Endpoint, u32)>,
    is_established: bool,
    is_closing: bool,
}

impl Lifetime {
    /// Only the next opening ends it, so that the last packets of a close stay with it.
    #[inline]
    pub fn is_ended_by(&self, packet: &Packet) -> bool {
        packet.has(Marks::REOPENS)
            || packet.is_opening()
                && match self.opening {
                    _ if self.is_closing => true,
                    Some((sender, seq)) if sender == packet.sender() => seq != packet.seq,
                    _ => self.is_established,
                }
    }

    #[inline]
    pub fn add(&mut self, packet: &Packet) {
        if packet.is_opening() {
            self.opening = self.opening.or(Some((packet.sender(), packet.seq)));
        }
        self.is_established |= !packet.has_flag(SYN | RST);
        self.is_closing |= self.is_established && packet.has_flag(FIN | RST);
    }
}

#[derive(Default)]
pub struct Connection {
    sides: [Side; 2],
}

#[derive(Default)]
struct Side {
    opening_seq: Option<u32>,
    next_seq: Option<u32>,
    /// The end of each segment in flight, and when it was sent.
    unacknowledged: VecDeque<(u32, i64)>,
}

pub struct Observation {
    pub is_resent: bool,
    pub rtt_ns: Option<i64>,
}

impl Connection {
    #[inline]
    pub fn observe(&mut self, packet: &Packet, side: usize) -> Observation {
        let acknowledges = packet.has_flag(ACK) && !packet.has_flag(RST);
        Observation {
            is_resent: self.sides[side].send(packet),
            rtt_ns: if acknowledges { self.sides[1 - side].acknowledge(packet) } else { None },
        }
    }
}

/// Sequence numbers wrap around.
#[inline]
pub fn is_after(a: u32, b: u32) -> bool {
    a.wrapping_sub(b).cast_signed() > 0
}

impl Side {
    /// Whether the packet holds nothing beyond what was already sent.
    #[inline]
    fn send(&mut self, packet: &Packet) -> bool {
        if packet.has_flag(SYN) && self.opening_seq != Some(packet.seq) {
            *self = Self { opening_seq: Some(packet.seq), ..Self::default() };
        }
        let is_control = packet.has_flag(SYN | FIN);
        let len = packet.payload_len.saturating_add(is_control.into());
        if len == 0 || packet.has_flag(RST) {
            return false;
        }
        let end = packet.seq.wrapping_add(len);
        if self.next_seq.is_none_or(|next| is_after(end, next)) {
            self.next_seq = Some(end);
            if self.unacknowledged.len() == MAX_UNACKNOWLEDGED {
                self.unacknowledged.pop_front();
            }
            self.unacknowledged.push_back((end, packet.time_ns));
            return false;
        }
        let is_keep_alive = len == 1 && !is_control && self.next_seq == Some(end);
        if !is_keep_alive {
            // Karn's rule: after a loss, an acknowledgement no longer says which copy it answers.
            self.unacknowledged.clear();
        }
        !is_keep_alive
    }

    /// The time since the segment that ends exactly where `packet` acknowledges.
    #[inline]
    fn acknowledge(&mut self, packet: &Packet) -> Option<i64> {
        while let Some(&(end, sent_ns)) = self.unacknowledged.front()
            && !is_after(end, packet.ack)
        {
            self.unacknowledged.pop_front();
            if end == packet.ack {
                return Some(packet.time_ns - sent_ns);
            }
        }
        None
    }
}
