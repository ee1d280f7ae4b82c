//! Small pieces of linear algebra that several models share.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1, Axis, CowArray, Ix2, s};
use smartcore::linalg::basic::arrays::{Array, Array2 as _};
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::linalg::traits::evd::EVDDecomposable;

use super::points::Points;
use crate::base::{Pace, Problem, Result};
use crate::refuse;

/// A decomposition cannot pause, and its time grows with the cube of this.
pub const MAX_DECOMPOSED: usize = 600;

/// Matrices of one width, one under another.
pub fn stack(parts: &[Array2<f64>]) -> Array2<f64> {
    let width = parts.first().map_or(0, |part| part.ncols());
    let mut cells = Vec::with_capacity(parts.iter().map(Array2::len).sum());
    parts.iter().for_each(|part| {
        cells.extend_from_slice(row_major(part.view()).as_slice().unwrap_or_default())
    });
    Array2::from_shape_vec((parts.iter().map(|part| part.nrows()).sum(), width), cells)
        .unwrap_or_default()
}

/// In standard layout. ndarray's own copy is several times slower.
#[inline(never)]
pub fn row_major(x: ArrayView2<f64>) -> CowArray<f64, Ix2> {
    if x.is_standard_layout() {
        return x.into();
    }
    let mut cells = Vec::with_capacity(x.len());
    (0..x.nrows()).for_each(|row| cells.extend((0..x.ncols()).map(|column| x[(row, column)])));
    Array2::from_shape_vec(x.dim(), cells).unwrap_or_default().into()
}

/// The rows of a matrix in standard layout, as slices.
pub fn rows<'a>(x: &'a CowArray<f64, Ix2>) -> std::slice::ChunksExact<'a, f64> {
    x.as_slice().unwrap_or_default().chunks_exact(x.ncols().max(1))
}

pub fn column_means(x: ArrayView2<f64>) -> Array1<f64> {
    x.sum_axis(Axis(0)) / x.nrows() as f64
}

/// `(x - means)ᵀ (x - means)`.
pub async fn scatter(x: ArrayView2<'_, f64>, means: &Array1<f64>) -> Result<Array2<f64>> {
    if x.ncols() > MAX_DECOMPOSED {
        refuse!(
            "This model takes up to {MAX_DECOMPOSED} features, and there are {}. Switch some off.",
            x.ncols()
        );
    }
    let sum = products(x.dim(), |rows| {
        Points::centred(x.slice(s![rows, ..]), means.as_slice().unwrap_or_default())
    })
    .await;
    if sum.iter().any(|value| !value.is_finite()) {
        refuse!("The features are too large to square. Switch scaling on.");
    }
    Ok(sum)
}

/// `xᵀ x`, for a matrix that comes in tiles of rows.
pub async fn products(
    (rows, width): (usize, usize),
    tile: impl Fn(Range<usize>) -> Points,
) -> Array2<f64> {
    // A tile of this many rows stays in the processor's cache.
    const TILE: usize = 256;
    let (mut sums, mut pace) = (Array2::zeros((width, width)), Pace::default());
    for first in (0..rows).step_by(TILE) {
        tile(first..rows.min(first + TILE)).add_products(&mut sums);
        pace.spend(TILE * width * (width / 8 + 2)).await;
    }
    Array2::from_shape_fn((width, width), |(a, b)| sums[(a.min(b), a.max(b))])
}

/// Eigenvalues from the largest down, and their vectors as columns.
pub fn symmetric_eigen(matrix: &Array2<f64>) -> Result<(Array1<f64>, Array2<f64>)> {
    let size = matrix.nrows();
    let dense = DenseMatrix::from_iterator(matrix.iter().copied(), size, size, 0);
    let found = dense
        .evd_mut(true)
        .map_err(|error| Problem(format!("The decomposition failed: {error}.")))?;
    Ok((Array1::from(found.d), Array2::from_shape_fn((size, size), |at| *found.V.get(at))))
}

/// Softmax in place; a single score is set against a rival of 0.
#[inline]
pub fn to_probabilities(mut scores: ArrayViewMut1<f64>) -> Divisor {
    let rival = if scores.len() == 1 { 0.0 } else { f64::NEG_INFINITY };
    let top = scores.iter().fold(rival, |top, &score| if score > top { score } else { top });
    if !top.is_finite() {
        let even = 1.0 / scores.len().max(2) as f64;
        scores.fill(even);
        return Divisor { top, total: 1.0 };
    }
    let lifted = |score: f64| match score - top {
        0.0 => 1.0,
        below if below > -700.0 => libm::exp(below),
        _ => 0.0,
    };
    scores.mapv_inplace(lifted);
    let total = scores.sum() + lifted(rival);
    scores /= total;
    Divisor { top, total }
}

/// What a softmax divided by.
pub struct Divisor {
    top: f64,
    total: f64,
}

impl Divisor {
    pub fn log(&self) -> f64 {
        self.top + libm::log(self.total)
    }
}

/// How a model's scores stand for the classes that have training rows: one score for the second of
/// two, or else one each.
#[derive(Clone)]
pub struct ClassOutputs {
    pub classes: Vec<u32>,
    all: usize,
}

impl ClassOutputs {
    pub fn new(labels: &[u32], all: usize) -> Self {
        Self { classes: (0..all as u32).filter(|class| labels.contains(class)).collect(), all }
    }

    pub fn width(&self) -> usize {
        if self.classes.len() == 2 { 1 } else { self.classes.len() }
    }

    /// The score that should be high for a label. The first of two classes has none.
    #[inline]
    pub fn output_of(&self, label: u32) -> Option<usize> {
        self.classes
            .partition_point(|&class| class < label)
            .checked_sub(self.classes.len() - self.width())
    }

    /// A probability for every class, with or without training rows.
    pub fn probabilities(&self, mut scores: Array2<f64>) -> Array2<f64> {
        let mut outputs = Array2::zeros((scores.nrows(), self.all));
        for (mut scores, mut output) in scores.outer_iter_mut().zip(outputs.outer_iter_mut()) {
            to_probabilities(scores.view_mut());
            output[self.classes[0] as usize] = 1.0 - scores[0];
            for (&class, &probability) in self.classes.iter().rev().zip(scores.iter().rev()) {
                output[class as usize] = probability;
            }
        }
        outputs
    }
}
