//! Euclidean distances, summed in one fixed order so that every platform gets the same bits.

use ndarray::ArrayView2;

use crate::base::Pace;

#[inline]
pub fn squared(a: &[f64], b: &[f64]) -> f64 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut lanes = [0.0; 4];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..4 {
            lanes[lane] += (a[lane] - b[lane]) * (a[lane] - b[lane]);
        }
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| (a - b) * (a - b)).sum();
    (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]) + rest
}

/// The distance between every two rows, in SciPy's condensed order: (0, 1), (0, 2) ... (1, 2) ...
pub async fn pairwise(x: ArrayView2<'_, f64>) -> Vec<f64> {
    let x = x.as_standard_layout();
    let mut distances = Vec::with_capacity(x.nrows() * x.nrows().saturating_sub(1) / 2);
    let (mut rows, mut pace) = (super::matrices::rows(&x), Pace::default());
    while let Some(row) = rows.next() {
        distances.extend(rows.clone().map(|later| squared(row, later).sqrt()));
        pace.spend(rows.len() * (row.len() / 2 + 4)).await;
    }
    distances
}

/// One entry of [`pairwise`] distances among `rows` rows.
#[inline]
pub fn between(distances: &[f64], rows: usize, a: usize, b: usize) -> f64 {
    let (first, second) = (a.min(b), a.max(b));
    if a == b { 0.0 } else { distances[first * (2 * rows - first - 1) / 2 + second - first - 1] }
}
