//! Rows laid out for SIMD: in blocks of eight, with each feature's eight values side by side.

use ndarray::{Array2, ArrayView2, ArrayViewMut1, Axis};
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
        Self::centred(x, &vec![0.0; x.ncols()])
    }

    /// Features beyond those of `x` are 0, less their mean.
    #[inline(never)]
    pub fn centred(x: ArrayView2<f64>, means: &[f64]) -> Self {
        const TILE: usize = 32 * LANES;
        let (rows, width) = (x.nrows(), means.len());
        let (mut lanes, mut column) =
            (Vec::with_capacity(rows.div_ceil(LANES) * width), [0.0; TILE]);
        for tile in x.axis_chunks_iter(Axis(0), TILE) {
            let start = lanes.len();
            lanes.resize(start + tile.nrows().div_ceil(LANES) * width, Lanes::ZERO);
            for (feature, &mean) in means.iter().enumerate() {
                let (own, rest) = column.split_at_mut(tile.nrows());
                rest.fill(mean);
                if feature < x.ncols() {
                    ArrayViewMut1::from(own).assign(&tile.column(feature))
                } else {
                    own.fill(0.0)
                }
                for (block, &values) in
                    lanes[start..].chunks_exact_mut(width).zip(column.as_chunks().0)
                {
                    block[feature] = Lanes::from_array(values) - mean;
                }
            }
        }
        Self { lanes, rows, width }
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

    #[inline]
    pub fn block(&self, block: usize) -> &[Lanes] {
        &self.lanes[block * self.width..][..self.width]
    }

    pub fn row(&self, row: usize) -> Vec<f64> {
        self.block(row / LANES).iter().map(|feature| feature.as_array()[row % LANES]).collect()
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
    // Lower still, the powers would be subnormal, which is very slow.
    let lifted = |below_top: Lanes| below_top.fast_max(Lanes::splat(-300.0)).exp();
    if let [score] = scores {
        let (top, lesser) = (score.fast_max(Lanes::ZERO), lifted(-score.abs()));
        *score = score.simd_gt(Lanes::ZERO).select(Lanes::ONE, lesser) / (lesser + 1.0);
        return top + (lesser + 1.0).ln();
    }
    let top = scores.iter().fold(scores[0], |top, &own| top.fast_max(own));
    scores.iter_mut().for_each(|score| *score = lifted(*score - top));
    let total = scores.iter().fold(Lanes::ZERO, |sum, &own| sum + own);
    scores.iter_mut().for_each(|score| *score /= total);
    top + total.ln()
}
