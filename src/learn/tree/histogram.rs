//! A node's samples, summed up by rank and slot.

use wide::f64x2;

use super::Sample;

/// Neighbouring samples often share a cell. Taking turns among copies spares each the wait for the last.
const COPIES: usize = 4;

/// Without cells, it has not been counted.
#[derive(Default)]
pub struct Histogram {
    /// An amount and a weight, for each slot of each rank.
    pub cells: Vec<f64x2>,
}

impl Histogram {
    #[inline(never)]
    pub fn count(&mut self, samples: &[Sample], len: usize, cell_of: impl Fn(&Sample) -> usize) {
        let has_copies = samples.len() >= 8 * COPIES * len;
        let (stride, (turns, rest)) =
            (if has_copies { len } else { 0 }, samples.as_chunks::<COPIES>());
        self.cells.clear();
        self.cells.resize(len + stride * (COPIES - 1), f64x2::ZERO);
        let cells = &mut self.cells[..];
        let mut add = |start: usize, sample: &Sample| {
            cells[start + cell_of(sample)] += f64x2::from_array(sample.sums)
        };
        for turn in turns {
            (0..COPIES).for_each(|copy| add(copy * stride, &turn[copy]));
        }
        rest.iter().for_each(|sample| add(0, sample));
        let (sums, copies) = cells.split_at_mut(len);
        for copy in copies.chunks_exact(len) {
            sums.iter_mut().zip(copy).for_each(|(sum, cell)| *sum += *cell);
        }
        self.cells.truncate(len);
    }

    pub fn subtract(&mut self, part: &Self) {
        self.cells.iter_mut().zip(&part.cells).for_each(|(cell, part)| *cell -= *part);
    }
}
