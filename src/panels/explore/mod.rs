//! Pictures of the data itself.

pub mod bitmap;
pub mod correlations;
pub mod distribution;
pub mod summary;
pub mod timeline;
pub mod traffic;

use super::Scene;
use super::scatter::{jitter, spread_axis};
use crate::base::Result;
use crate::base::stats::correlation;
use crate::base::words::count;
use crate::plot::{Chart, Figure, Size};

pub async fn scatter(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let axes = scene.run.free_axes().await?;
    let shown = scene.sample("all", &scene.labelled.dataset.all_rows()).await?;
    let y = match &axes.y {
        Some(column) => scene.axis(column, &shown.rows).await?,
        None => spread_axis(),
    };
    let mut chart =
        Chart::new(size, scene.axis(&axes.x, &shown.rows).await?, y, &scene.class_legend());
    let height =
        |row: u32| axes.y.as_ref().map_or_else(|| jitter(row), |column| column.usable(row));
    scene.add_points(&mut chart, &shown.rows, |_, row| {
        ((axes.x.usable(row), height(row)), scene.class_series(row), false)
    });
    let drawn = chart.figure.points.iter().map(|point| (point.at.0.into(), (-point.at.1).into()));
    let summary = format!(
        "{} by {} and {}. As drawn, they correlate at {:.2}.",
        count(shown.rows.len(), scene.noun()),
        chart.frame.x.name,
        chart.frame.y.name,
        correlation(drawn)
    );
    let caption = format!(
        "Click a point, or drag over several, to see their {}.{}",
        if scene.labelled.dataset.has_packets() { "packets" } else { "rows" },
        scene.point_notes(&chart, &shown)
    );
    Ok(chart.figure.described("Scatter plot", caption, summary))
}
