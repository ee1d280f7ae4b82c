//! A stream of bytes, put together from pieces that come in any order.

use std::ops::Range;

pub struct Pieces {
    bytes: Vec<u8>,
    /// Ascending, and apart from each other.
    filled: Vec<Range<usize>>,
    /// Bytes beyond this are counted, but not kept.
    most_kept: usize,
}

impl Pieces {
    pub fn new(most_kept: usize) -> Self {
        Self { bytes: Vec::new(), filled: Vec::new(), most_kept }
    }

    pub fn add(&mut self, offset: usize, piece: &[u8]) {
        let Some(end) = offset.checked_add(piece.len()).filter(|_| !piece.is_empty()) else {
            return;
        };
        if offset < self.most_kept {
            let kept_end = end.min(self.most_kept);
            self.bytes.resize(self.bytes.len().max(kept_end), 0);
            self.bytes[offset..kept_end].copy_from_slice(&piece[..kept_end - offset]);
        }
        let first = self.filled.partition_point(|range| range.end < offset);
        let last = self.filled.partition_point(|range| range.start <= end);
        let touched = self.filled[first..last].iter();
        let merged =
            touched.fold(offset..end, |all, own| all.start.min(own.start)..all.end.max(own.end));
        self.filled.splice(first..last, [merged]);
    }

    /// Moves its start on by `len`, which must not pass the first gap.
    pub fn drop_start(&mut self, len: usize) {
        self.bytes.drain(..len);
        self.filled.retain(|range| range.end > len);
        self.filled.iter_mut().for_each(|own| *own = own.start.saturating_sub(len)..own.end - len);
    }

    /// How far it reaches from its start without a gap.
    pub fn unbroken_len(&self) -> usize {
        self.filled.first().filter(|range| range.start == 0).map_or(0, |range| range.end)
    }

    /// What is kept of the bytes before the first gap.
    pub fn unbroken(&self) -> &[u8] {
        &self.bytes[..self.unbroken_len().min(self.most_kept)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_join_in_any_order_and_may_overlap() {
        let mut pieces = Pieces::new(5);
        pieces.add(4, b"efg");
        pieces.add(0, b"ab");
        assert_eq!(pieces.unbroken(), b"ab");
        pieces.add(1, b"bcd");
        assert_eq!((pieces.unbroken(), pieces.unbroken_len()), (&b"abcde"[..], 7));
    }
}
