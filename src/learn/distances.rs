//! Euclidean distances, summed in one fixed order so that every platform gets the same bits.

use ndarray::ArrayView2;
use wide::f64x4;

use super::points::{LANES, Points, squared_distances};
use crate::base::Pace;

#[inline]
pub fn squared(a: &[f64], b: &[f64]) -> f64 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let square = |(a, b): (&[f64; 4], &[f64; 4])| {
        let difference = f64x4::from_array(*a) - f64x4::from_array(*b);
        difference * difference
    };
    let lanes = a_blocks
        .iter()
        .zip(b_blocks)
        .map(square)
        .fold(f64x4::ZERO, |sum, own| sum + own)
        .to_array();
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| (a - b) * (a - b)).sum();
    (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]) + rest
}

/// The distance between every two rows, in SciPy's condensed order: (0, 1), (0, 2) ... (1, 2) ...
pub async fn pairwise(x: ArrayView2<'_, f64>) -> Vec<f64> {
    let (points, mut pace) = (Points::new(x), Pace::default());
    let mut distances = Vec::with_capacity(x.nrows() * x.nrows().saturating_sub(1) / 2 + LANES);
    for row in 0..points.len() {
        let own = points.row(row);
        points.measure(row + 1, &mut distances, |block| squared_distances(block, &own).sqrt());
        pace.spend((points.len() - row) * (own.len() / 2 + 4)).await;
    }
    distances
}

/// One entry of [`pairwise`] distances among `rows` rows.
#[inline]
pub fn between(distances: &[f64], rows: usize, a: usize, b: usize) -> f64 {
    let (first, second) = (a.min(b), a.max(b));
    if a == b { 0.0 } else { distances[first * (2 * rows - first - 1) / 2 + second - first - 1] }
}
