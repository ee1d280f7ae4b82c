//! Pictures that help to choose the number of clusters, or the radius.

use super::Scene;
use crate::base::{Result, Unit};
use crate::experiment::scores::ClusterScores;
use crate::learn::dbscan::{Dbscan, EPS, MIN_SAMPLES};
use crate::learn::kmeans::{CENTRE, N_CLUSTERS};
use crate::learn::{STEP, Task, mixture};
use crate::plot::lines::{self, Line};
use crate::plot::{Axis, Figure, Ink, Size, Target};
use crate::refuse;

const MOST_CLUSTERS: usize = 10;
/// It takes ten fits, so they are on a sample.
const MOST_ROWS: usize = 3000;

pub async fn elbow(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    if scene.run.job().await?.model.key == mixture::MODEL.key {
        return by_count(
            scene,
            size,
            ("BIC by k", "BIC"),
            "BIC adds a price for each parameter, so its lowest point is the number to prefer.",
            |scores| scores.bic,
        )
        .await;
    }
    let lesson = "Inertia is the sum of squared distances to the centres. It always falls; look for where it stops falling fast.";
    by_count(scene, size, ("Elbow", "Inertia"), lesson, |scores| scores.inertia).await
}

pub async fn silhouettes(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    by_count(
        scene,
        size,
        ("Silhouette by k", "Silhouette"),
        "The highest point is where clusters stand apart best.",
        |scores| Some(scores.silhouette),
    )
    .await
}

async fn by_count(
    scene: &Scene<'_>,
    size: Size,
    (title, name): (&str, &str),
    lesson: &str,
    pick: fn(&ClusterScores) -> Option<f64>,
) -> Result<Figure> {
    let (mut settings, model) = (scene.run.settings.clone(), scene.run.job().await?.model);
    [&STEP, &CENTRE].into_iter().for_each(|setting| settings.reset(setting));
    let (columns, chosen) = (scene.run.input_columns().await?, settings.whole(&N_CLUSTERS));
    let (mut points, mut sampled) = (Vec::new(), String::new());
    for clusters in (1..=MOST_CLUSTERS).chain((chosen > MOST_CLUSTERS).then_some(chosen)) {
        let run = scene.run.with_settings(settings.with(&N_CLUSTERS, clusters));
        let fit = run.fit_on(&columns, MOST_ROWS).await?;
        if clusters > fit.prepared.rows.len() {
            break;
        }
        let has_count = fit.job.task == Task::Clustering
            && model.all_settings().any(|setting| setting.key == N_CLUSTERS.key);
        let value = if has_count {
            pick(&run.cluster_scores(&fit, name == "Silhouette").await?)
        } else {
            None
        };
        let Some(value) = value else {
            refuse!("{} has no {}.", model.label, title.to_lowercase())
        };
        points.push((clusters as f64, value));
        sampled = fit.prepared.sampling(scene.noun());
    }
    let x = Axis::new("Clusters", Unit::Plain, None, points.iter().map(|point| point.0))
        .padded()
        .whole();
    let lines = [Line::new("", Ink::Accent, points)];
    let y = Axis::new(
        name,
        Unit::Plain,
        None,
        lines::values(&lines).chain((name == "Inertia").then_some(0.0)),
    )
    .padded();
    let mut chart = lines::draw(size, x, y, &lines, |clusters| Target::set(&N_CLUSTERS, clusters));
    chart.mark_x(chosen as f64);
    Ok(chart.figure.titled(title, format!("{lesson}{sampled}")))
}

pub async fn k_distance(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let fit = scene.run.fit().await?;
    let Some(dbscan) = fit.model.as_kind::<Dbscan>() else {
        refuse!("The k-distance plot belongs to DBSCAN.")
    };
    let sorted = dbscan.sorted_reaches();
    let x = Axis::new(
        "Rows, from the densest place to the sparsest",
        Unit::Plain,
        None,
        [1.0, sorted.len() as f64],
    )
    .whole();
    let y = Axis::from_zero(
        "Radius needed",
        Unit::Plain,
        sorted.iter().copied().chain([dbscan.radius]),
    );
    let mut chart = lines::draw(
        size,
        x,
        y,
        &[Line::new("", Ink::Text, (1..).map(f64::from).zip(sorted))],
        |_| Target::Nothing,
    );
    chart.add_cut(
        true,
        dbscan.radius,
        &format!("↕ radius {}", Unit::Plain.format(dbscan.radius)),
        &EPS,
    );
    let caption = format!(
        "The radius at which each row has {} neighbours. Rows under the line are core points; drag it.",
        scene.run.settings.get(&MIN_SAMPLES)
    );
    Ok(chart.figure.titled("k-distance", caption))
}
