//! Puts one direction of a TCP stream together as Wireshark does: a message shows at the segment
//! that makes it whole, and a segment that continues no known message is taken to start one.

use std::collections::BTreeMap;

use super::Verdict;
use crate::capture::pieces::Pieces;

/// Enough for any TLS record, and for the head of an HTTP message.
const MOST_KEPT: usize = 1 << 16;
/// Messages that a loss left unfinished are forgotten beyond this many.
const MOST_UNFINISHED: usize = 64;

/// When a message that has begun will be whole.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    AtLength(usize),
    /// Too little has come to tell.
    Unknown,
    AtLastChunk,
    AtClose,
}

/// Reads the messages in some bytes. If told that it may wait, it can stop at an unfinished one,
/// and returns where that starts and when it ends.
pub type Dissector<'a> = &'a mut dyn FnMut(&[u8], bool) -> Option<(usize, End)>;

pub struct Segment<'a> {
    pub seq: u32,
    pub payload: &'a [u8],
    /// Whether the snap length cut it. Nothing is then put together.
    pub is_cut: bool,
    pub closes: bool,
    pub verdict: Verdict,
}

struct Message {
    pieces: Pieces,
    end: End,
}

#[derive(Default)]
pub struct Segments {
    /// Positions count from a little before this.
    first_seq: Option<u32>,
    unfinished: BTreeMap<u32, Message>,
}

impl Segments {
    pub fn add(&mut self, segment: &Segment, dissect: Dissector) {
        const MARGIN: u32 = 1 << 24;
        let first_seq = *self.first_seq.get_or_insert(segment.seq);
        let mut at = segment.seq.wrapping_sub(first_seq).wrapping_add(MARGIN);
        let is_shown = matches!(segment.verdict, Verdict::Ordinary | Verdict::FastRetransmission);
        let mut rest = segment.payload;
        if segment.is_cut {
            if is_shown && !rest.is_empty() {
                dissect(rest, false);
            }
            return;
        }
        if segment.verdict == Verdict::SpuriousRetransmission {
            return;
        }
        if let Some((start, mut message)) = self.take_continued(at) {
            let offset = (at - start) as usize;
            let len = match message.end {
                End::AtLength(len) => rest.len().min(len - offset),
                _ => rest.len(),
            };
            message.pieces.add(offset, &rest[..len]);
            let is_whole = match message.end {
                End::AtLength(len) => message.pieces.unbroken_len() >= len,
                End::Unknown => len > 0,
                End::AtLastChunk => {
                    rest.ends_with(b"0\r\n\r\n") && message.pieces.unbroken_len() >= offset + len
                }
                End::AtClose => segment.closes,
            };
            if !is_whole {
                self.unfinished.insert(start, message);
            } else if is_shown {
                self.show(start, message.pieces.unbroken(), message.end == End::Unknown, dissect);
            }
            rest = &rest[len..];
            at = at.wrapping_add(len as u32);
        }
        if is_shown && !rest.is_empty() {
            self.show(at, rest, true, dissect);
        }
    }

    fn take_continued(&mut self, at: u32) -> Option<(u32, Message)> {
        let (&start, message) = self.unfinished.range(..at).next_back()?;
        let offset = (at - start) as usize;
        let continues = match message.end {
            End::AtLength(len) => offset < len,
            End::Unknown => offset <= message.pieces.unbroken_len(),
            End::AtLastChunk | End::AtClose => true,
        };
        continues.then(|| self.unfinished.remove_entry(&start))?
    }

    fn show(&mut self, at: u32, bytes: &[u8], may_wait: bool, dissect: Dissector) {
        let Some((from, end)) = dissect(bytes, may_wait && bytes.len() < MOST_KEPT) else { return };
        let mut pieces = Pieces::new(MOST_KEPT);
        pieces.add(0, &bytes[from..]);
        if self.unfinished.len() == MOST_UNFINISHED {
            self.unfinished.pop_first();
        }
        self.unfinished.insert(at.wrapping_add(from as u32), Message { pieces, end });
    }
}
