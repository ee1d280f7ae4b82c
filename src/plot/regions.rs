//! Paints where a model gives which answer.

use ndarray::Array2;

use super::{Area, Ink, Raster, Series, Xy};
use crate::base::stats::argmax;

/// The model is asked at the corners of cells this wide, and then at every pixel of those cells
/// whose corners disagree. Edges come out sharp for a fraction of the work.
const CELL: usize = 6;
const EDGE_OPACITY: u8 = 190;
const CONTOUR_OPACITY: u8 = 115;
/// The operations that a picture may take before it is painted coarser.
const BUDGET: f32 = 6e7;

/// How strongly a region is tinted, by how sure the model is.
pub fn tint(confidence: f64) -> f32 {
    0.05 + 0.25 * confidence as f32
}

/// `predict` gives a row of scores, one for each series, for each of some places, at `cost`
/// operations a place: a slow model is painted coarser. Contours are drawn where the best score
/// passes one of the `levels`.
pub async fn raster(
    area: Area,
    series: &[Series],
    levels: &[f64],
    cost: usize,
    predict: impl AsyncFn(&[Xy]) -> Array2<f64>,
) -> Raster {
    let coarseness =
        (area.width() * area.height() / 8.0 * cost as f32 / BUDGET).sqrt().clamp(1.0, 6.0);
    let cells = |length: f32| ((length / coarseness / CELL as f32).ceil() as usize).max(1);
    let (across, down) = (cells(area.width()), cells(area.height()));
    let (columns, rows) = (across * CELL, down * CELL);
    let place = |column: f32, row: f32| {
        (
            area.left + area.width() * column / columns as f32,
            area.top + area.height() * row / rows as f32,
        )
    };
    let answers = async |places: &[Xy]| -> Vec<((u8, u8), f32)> {
        let answer = |scores: ndarray::ArrayView1<f64>| {
            let best = argmax(scores.as_slice().unwrap_or_default());
            (
                (best as u8, levels.partition_point(|&level| level <= scores[best]) as u8),
                tint(scores[best]) * 255.0,
            )
        };
        predict(places).await.outer_iter().map(answer).collect()
    };
    let corners = (0..=down).flat_map(|row| {
        (0..=across).map(move |column| place((column * CELL) as f32, (row * CELL) as f32))
    });
    let corners = answers(&corners.collect::<Vec<_>>()).await;

    // Each pixel's series and band between levels, and its opacity.
    let mut pixels = vec![((0u8, 0u8), 0u8); columns * rows];
    let (mut unsure, mut unsure_places) = (Vec::new(), Vec::new());
    for (row, column) in (0..down).flat_map(|row| (0..across).map(move |column| (row, column))) {
        let [a, b, c, d] = [0, 1, across + 1, across + 2]
            .map(|offset| corners[row * (across + 1) + column + offset]);
        let agree = a.0 == b.0 && a.0 == c.0 && a.0 == d.0;
        for (y, x) in (0..CELL).flat_map(|y| (0..CELL).map(move |x| (y, x))) {
            let (pixel_column, pixel_row) = (column * CELL + x, row * CELL + y);
            let (right, lower) = (x as f32 / CELL as f32, y as f32 / CELL as f32);
            if agree {
                let (top, bottom) = (a.1 + (b.1 - a.1) * right, c.1 + (d.1 - c.1) * right);
                pixels[pixel_row * columns + pixel_column] =
                    (a.0, (top + (bottom - top) * lower) as u8);
            } else {
                unsure.push(pixel_row * columns + pixel_column);
                unsure_places.push(place(pixel_column as f32 + 0.5, pixel_row as f32 + 0.5));
            }
        }
    }
    for (&pixel, (best, opacity)) in unsure.iter().zip(answers(&unsure_places).await) {
        pixels[pixel] = (best, opacity as u8);
    }
    for &pixel in unsure.iter().filter(|_| coarseness < 2.5) {
        let (own, neighbours) = (
            pixels[pixel].0,
            [(pixel % columns + 1 < columns).then_some(pixel + 1), Some(pixel + columns)],
        );
        if let Some(other) = neighbours
            .into_iter()
            .flatten()
            .filter_map(|next| Some(pixels.get(next)?.0))
            .find(|&other| other != own)
        {
            pixels[pixel].1 =
                if other.0 != own.0 && coarseness < 1.5 { EDGE_OPACITY } else { CONTOUR_OPACITY };
        }
    }
    let cells = pixels.into_iter().flat_map(|((series, _), opacity)| [series, opacity]).collect();
    let inks = series.iter().map(|&series| Ink::Series(series)).collect();
    Raster { area, columns, inks, cells, is_smooth: true }
}
