//! Pictures of a clustering.

use super::{Relation, Scene, View};
use crate::base::words::{capitalised, count, thousands};
use crate::base::{NONE, Result, Unit};
use crate::experiment::fit::Fit;
use crate::learn::hierarchical::{DISTANCE_THRESHOLD, Hierarchy};
use crate::learn::kmeans::{KMeans, N_CLUSTERS, STEP};
use crate::panels::scatter::{jitter, spread_axis};
use crate::plot::{
    self, Area, Axis, Chart, Figure, Ink, LegendEntry, Mark, Series, Size, Target, Xy, regions,
};
use crate::refuse;
use crate::settings::UNSET;

const ELBOW_CLUSTERS: usize = 10;
/// The elbow takes ten fits, so it is found on a sample.
const ELBOW_ROWS: usize = 5000;

pub fn name(cluster: u32) -> String {
    if cluster == NONE { "noise".into() } else { format!("cluster {}", cluster + 1) }
}

fn legend(clusters: &[u32]) -> Vec<LegendEntry> {
    let mut sorted = clusters.to_vec();
    sorted.sort_unstable();
    let entry = |run: &[u32]| LegendEntry {
        series: Series::Cluster(run[0]),
        name: capitalised(&name(run[0])),
        rows: run.len(),
    };
    sorted.chunk_by(|a, b| a == b).map(entry).collect()
}

pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (fit, axes) = (scene.run.fit().await?, scene.run.axes().await?);
    let (rows, clusters) = (&fit.prepared.rows, fit.model.clusters().unwrap_or_default());
    let mut shown = scene.sample(&format!("clustered {}", rows.len()), rows).await?;
    shown.of = fit.prepared.available;
    let y = match &axes.y {
        Some(column) => scene.axis(column, &shown.rows).await?,
        None => spread_axis(),
    };
    let legend = legend(&clusters);
    let mut chart = Chart::new(size, scene.axis(&axes.x, &shown.rows).await?, y, &legend);
    scene.add_points(&mut chart, &shown.rows, |_, row| {
        let height = axes.y.as_ref().map_or_else(|| jitter(row), |column| column.usable(row));
        (
            (axes.x.usable(row), height),
            Series::Cluster(rows.binary_search(&row).map_or(NONE, |place| clusters[place])),
            false,
        )
    });

    let view = View { fit, axes, relation: Relation::Whole };
    let features = view.fit.recipe().features.len();
    let is_whole = view.positions().iter().flatten().count() == features;
    let mut caption = match is_whole {
        true => "The model sees only the axes, so this is all of it.".into(),
        false => format!(
            "Clustered on {} and drawn on two, so clusters that overlap here may lie apart.",
            count(features, "feature")
        ),
    };
    if let Some(kmeans) = view.fit.model.as_kind::<KMeans>() {
        if is_whole {
            let (frame, anchor) = (chart.frame.clone(), vec![0.0; features]);
            let predict = async |places: &[Xy]| {
                let values: Vec<_> =
                    places.iter().map(|&(x, y)| (frame.x.value(x), frame.y.value(y))).collect();
                view.predict(&anchor, &values).await * 0.4
            };
            let series: Vec<Series> =
                (0..kmeans.step().centres.nrows() as u32).map(Series::Cluster).collect();
            chart.figure.raster = Some(regions::raster(frame.area, &series, 1.0, predict).await);
        }
        add_centres(&view, kmeans, &mut chart);
        let state = if kmeans.shown + 1 == kmeans.steps.len() { ": settled" } else { "" };
        caption = format!(
            "Step {} of {}{state}. {caption} Large markers are the centres, with their trails.",
            kmeans.shown,
            kmeans.steps.len() - 1
        );
    }
    let caption = caption + &scene.point_notes(&chart, &shown);
    let sizes: Vec<String> = legend.iter().map(|entry| thousands(entry.rows)).collect();
    let summary = format!(
        "{} of {} {}, by {} and {}.",
        count(legend.len(), "cluster"),
        crate::base::words::list(&sizes),
        scene.nouns(),
        chart.frame.x.name,
        chart.frame.y.name
    );
    Ok(chart.figure.described("Clusters", caption, summary))
}

fn add_centres(view: &View, kmeans: &KMeans, chart: &mut Chart) {
    let ([Some(across), up], features) = (view.positions(), &view.fit.recipe().features) else {
        return;
    };
    if up.is_none() && view.axes.y.is_some() {
        return;
    }
    for cluster in 0..kmeans.step().centres.nrows() {
        let trail = kmeans.steps[..=kmeans.shown].iter().map(|step| {
            let value = |feature: usize| {
                features[feature].transform.invert(step.centres[(cluster, feature)])
            };
            chart.frame.area.hold(chart.frame.place(value(across), up.map_or(0.5, value)))
        });
        let (trail, series): (Vec<Xy>, _) = (trail.collect(), Series::Cluster(cluster as u32));
        let at = trail[kmeans.shown];
        chart
            .figure
            .overlay
            .extend(trail.iter().map(|&earlier| Mark::dot(earlier, 2.0, Ink::Text.at(0.7))));
        chart.figure.overlay.extend([
            Mark::line(trail, Ink::Text.at(0.7), 1.5),
            Mark::marker(at, series, 11.5, Ink::Text),
            Mark::marker(at, series, 9.0, Ink::Surface),
            Mark::marker(at, series, 7.0, series),
        ]);
    }
}

pub async fn elbow(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (run, job) = (&scene.run, scene.run.job().await?);
    if job.model.key != crate::learn::kmeans::MODEL.key {
        refuse!("The elbow belongs to k-means.");
    }
    let (columns, chosen) = (run.input_columns().await?, run.settings.whole(&N_CLUSTERS));
    let mut inertias = Vec::new();
    let mut last: Option<Fit> = None;
    for clusters in (1..=ELBOW_CLUSTERS).chain((chosen > ELBOW_CLUSTERS).then_some(chosen)) {
        let fit = run
            .with(&N_CLUSTERS, clusters)
            .with(&STEP, UNSET)
            .fit_on_sample(&columns, ELBOW_ROWS)
            .await?;
        inertias.extend(
            fit.model.as_kind::<KMeans>().map(|kmeans| (clusters as f64, kmeans.step().inertia)),
        );
        last = Some(fit);
    }
    let x = Axis::new("Clusters", Unit::Plain, None, inertias.iter().map(|point| point.0))
        .padded()
        .whole();
    let mut chart = Chart::new(
        size,
        x,
        Axis::from_zero("Inertia", Unit::Plain, inertias.iter().map(|point| point.1)),
        &[],
    );
    chart.figure.overlay = chart.curve(inertias.iter().copied(), Ink::Accent, 2.0);
    for &(clusters, inertia) in &inertias {
        let at = chart.frame.place(clusters, inertia);
        let radius = if clusters as usize == chosen { 7.0 } else { 3.5 };
        chart.figure.overlay.extend([
            Mark::dot(at, radius + 1.5, Ink::Surface),
            Mark::dot(at, radius, Ink::Accent),
        ]);
        let tip = format!(
            "{}\ninertia {}",
            count(clusters as usize, "cluster"),
            Unit::Plain.format(inertia)
        );
        let area = Area { left: at.0 - 14.0, right: at.0 + 14.0, ..chart.frame.area };
        chart.figure.add_hit(area, Target::set(&N_CLUSTERS, clusters), tip);
    }
    let sampled = last.filter(|fit| fit.prepared.rows.len() < fit.prepared.available);
    let sampled = sampled
        .map(|fit| format!(" From a sample of {}.", count(fit.prepared.rows.len(), scene.noun())))
        .unwrap_or_default();
    let caption = format!(
        "Inertia is the sum of squared distances to the centres. It always falls; look for where it stops falling fast.{sampled}"
    );
    let values: Vec<String> = inertias.iter().map(|point| Unit::Plain.format(point.1)).collect();
    Ok(chart.figure.described(
        "Elbow",
        caption,
        format!("The inertia for 1 cluster and up: {}.", values.join("; ")),
    ))
}

pub async fn dendrogram(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let fit = scene.run.fit().await?;
    let Some(hierarchy) = fit.model.as_kind::<Hierarchy>() else {
        refuse!("Only hierarchical clustering has a dendrogram.")
    };
    let (rows, labelled) = (&fit.prepared.rows, &scene.labelled);
    let chosen = scene.run.settings.optional_number(&DISTANCE_THRESHOLD);
    let cut = chosen
        .filter(|&height| hierarchy.clusters_at(height) == hierarchy.cluster_count)
        .unwrap_or(hierarchy.cut_height());
    let class_of = |place: usize| {
        Some(labelled.codes[rows[place] as usize])
            .filter(|&class| class != NONE && labelled.classes.len() > 1)
    };
    let figure = plot::dendrogram::draw(size, hierarchy, cut, scene.noun(), class_of, |place| {
        scene.is_selected(rows[place])
    });
    let sampled = match rows.len() < fit.prepared.available {
        true => format!(
            " A sample of {} of {} is clustered.",
            thousands(rows.len()),
            count(fit.prepared.available, scene.noun())
        ),
        false => String::new(),
    };
    let caption = format!(
        "Drag the cut, or click a branch. Tall stems mean clusters that lie far apart.{sampled}"
    );
    let summary = format!(
        "{} merged step by step, and cut at {} into {}.",
        count(rows.len(), scene.noun()),
        Unit::Plain.format(cut),
        count(hierarchy.cluster_count, "cluster")
    );
    Ok(figure.described("Dendrogram", caption, summary))
}
