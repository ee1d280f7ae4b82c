//! Rows laid out for SIMD: in blocks of eight, with each feature's eight values side by side.

use ndarray::{Array2, ArrayView2};
pub use wide::f64x8 as Lanes;

pub const LANES: usize = 8;

/// The last block is filled up with zeros.
#[derive(Clone)]
pub struct Points {
    lanes: Vec<Lanes>,
    rows: usize,
    width: usize,
}

impl Points {
    pub fn new(x: ArrayView2<f64>) -> Self {
        Self::from_fn(x.dim(), |row, feature| x[(row, feature)])
    }

    #[inline(never)]
    pub fn from_fn((rows, width): (usize, usize), value: impl Fn(usize, usize) -> f64) -> Self {
        let mut lanes = Vec::with_capacity(rows.div_ceil(LANES) * width);
        for first in (0..rows).step_by(LANES) {
            let cell = |row: usize, feature| if row < rows { value(row, feature) } else { 0.0 };
            let feature = |feature| {
                Lanes::from_array(std::array::from_fn(|lane| cell(first + lane, feature)))
            };
            lanes.extend((0..width).map(feature));
        }
        Self { lanes, rows, width }
    }

    pub fn len(&self) -> usize {
        self.rows
    }

    pub fn cells(&self) -> usize {
        self.rows * self.width
    }

    pub fn blocks(&self) -> std::slice::ChunksExact<'_, Lanes> {
        self.lanes.chunks_exact(self.width.max(1))
    }

    pub fn row(&self, row: usize) -> Vec<f64> {
        let block = &self.lanes[row / LANES * self.width..][..self.width];
        block.iter().map(|feature| feature.as_array()[row % LANES]).collect()
    }

    /// Appends `measure` of each row from `first` on.
    #[inline(never)]
    pub fn measure(
        &self,
        first: usize,
        out: &mut Vec<f64>,
        mut measure: impl FnMut(&[Lanes]) -> Lanes,
    ) {
        let (end, mut blocks) = (out.len() + self.rows - first, self.blocks().skip(first / LANES));
        out.extend(
            blocks.next().iter().flat_map(|block| measure(block).to_array()).skip(first % LANES),
        );
        blocks.for_each(|block| out.extend_from_slice(measure(block).as_array()));
        out.truncate(end);
    }

    /// Adds the product of every two features, summed over the rows, to the upper triangle of `sums`.
    #[inline(never)]
    pub fn add_products(&self, sums: &mut Array2<f64>) {
        for first in (0..self.width).step_by(2) {
            let second = (first + 1).min(self.width - 1);
            for other in first..self.width {
                let mut pair = [Lanes::ZERO; 2];
                for block in self.blocks() {
                    pair = [
                        pair[0] + block[first] * block[other],
                        pair[1] + block[second] * block[other],
                    ];
                }
                sums[(first, other)] += pair[0].reduce_add();
                if first < second && second <= other {
                    sums[(second, other)] += pair[1].reduce_add();
                }
            }
        }
    }
}

#[inline]
pub fn squared_distances(block: &[Lanes], point: &[f64]) -> Lanes {
    block
        .iter()
        .zip(point)
        .fold(Lanes::ZERO, |sum, (&own, &other)| sum + (own - other) * (own - other))
}

#[inline]
pub fn weighted_sums(block: &[Lanes], weights: &[f64]) -> Lanes {
    block.iter().zip(weights).fold(Lanes::ZERO, |sum, (&own, &weight)| sum + own * weight)
}

/// [`super::matrices::to_probabilities`] for a block.
#[inline]
pub fn to_probabilities(scores: &mut [Lanes]) -> Lanes {
    let has_rival = scores.len() == 1;
    let top = scores
        .iter()
        .fold(if has_rival { Lanes::ZERO } else { scores[0] }, |top, &own| top.fast_max(own));
    // Lower still, the powers would be subnormal, which is very slow.
    let lifted = |score: Lanes| (score - top).fast_max(Lanes::splat(-300.0)).exp();
    scores.iter_mut().for_each(|score| *score = lifted(*score));
    let total = scores
        .iter()
        .fold(if has_rival { lifted(Lanes::ZERO) } else { Lanes::ZERO }, |sum, &own| sum + own);
    scores.iter_mut().for_each(|score| *score /= total);
    top + total.ln()
}
