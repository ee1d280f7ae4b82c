//! Pictures of the data itself.

pub mod bitmap;
pub mod correlations;
pub mod distribution;
pub mod series;
pub mod summary;
pub mod timeline;
pub mod traffic;

use super::Scene;
use crate::base::Result;
use crate::base::stats::correlation;
use crate::base::words::count;
use crate::plot::{Figure, Size};

pub async fn scatter(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let axes = scene.run.free_axes().await?;
    let (chart, notes) = scene.plain_scatter(size, &axes.x, axes.y.as_ref()).await?;
    let drawn = chart.figure.points.iter().map(|point| (point.at.0.into(), (-point.at.1).into()));
    let summary = format!(
        "{} by {} and {}. As drawn, they correlate at {:.2}.",
        count(chart.figure.points.len(), scene.noun()),
        chart.frame.x.name,
        chart.frame.y.name,
        correlation(drawn)
    );
    let caption = format!(
        "Click a point, or drag over several, to see their {}.{}",
        if scene.labelled.dataset.has_packets() { "packets" } else { "rows" },
        notes
    );
    Ok(chart.figure.described("Scatter plot", caption, summary))
}
