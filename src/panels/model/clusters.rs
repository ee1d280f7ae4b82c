//! Pictures of a clustering.

use super::{Relation, Scene, View};
use crate::base::words::{capitalised, count, thousands};
use crate::base::{NONE, Result, Unit};
use crate::experiment::labels::clusters::name;
use crate::learn::STEP;
use crate::learn::dbscan::Dbscan;
use crate::learn::hierarchical::{DISTANCE_THRESHOLD, Hierarchy};
use crate::learn::kmeans::{CENTRE, KMeans};
use crate::learn::mixture::Mixture;
use crate::panels::scatter::{jitter, spread_axis};
use crate::plot::{
    self, Area, Chart, Drag, Figure, Handle, Ink, LegendEntry, Mark, Series, Size, Xy,
};
use crate::refuse;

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
    let (model, place_of) =
        (&view.fit.model, |row: u32| view.fit.prepared.rows.binary_search(&row).unwrap_or(0));
    if let Some(last) = model.last_step() {
        let step = scene.run.settings.whole(&STEP).min(last);
        caption = format!(
            "Step {step} of {last}{}. {caption}",
            if step == last { ": settled" } else { "" }
        );
        if is_whole {
            let series: Vec<Series> =
                (0..scene.run.settings.whole(&crate::learn::kmeans::N_CLUSTERS) as u32)
                    .map(Series::Cluster)
                    .collect();
            let raster = view.regions(&vec![0.0; features], &chart.frame, &series, &[], 0.4).await;
            chart.figure.rasters.push(raster);
        }
    }
    if let Some(kmeans) = model.as_kind::<KMeans>() {
        add_centres(&view, kmeans, &mut chart);
        caption += " Large markers are the centres: drag one to start again from there.";
    }
    if let Some(mixture) = model.as_kind::<Mixture>() {
        let shares = view
            .fit
            .predict(&chart.figure.points.iter().map(|point| point.row).collect::<Vec<_>>())
            .await?
            .outputs;
        for (point, shares) in chart.figure.points.iter_mut().zip(shares.outer_iter()) {
            point.style.doubt = [0.95, 0.8, 0.65]
                .iter()
                .filter(|&&level| shares.iter().all(|&share| share < level))
                .count() as u8;
        }
        add_ellipses(&view, mixture, &mut chart);
        caption += " Ellipses reach one and two deviations; pale points belong partly elsewhere.";
    }
    if let Some(dbscan) = model.as_kind::<Dbscan>() {
        chart
            .figure
            .points
            .iter_mut()
            .for_each(|point| point.style.is_hollow = !dbscan.is_core(place_of(point.row)));
        let corners = [0.0, 2.0 * dbscan.radius]
            .map(|offset| view.values_at([offset; 2]).map(|(x, y)| chart.frame.place(x, y)));
        chart.figure.halo =
            corners[0].zip(corners[1]).map(|(from, to)| (to.0 - from.0, from.1 - to.1));
        caption += " Filled points are core, hollow ones border, grey ones noise. The ring at the pointer is the radius.";
    }
    caption += &view.fit.prepared.sampling(scene.noun());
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

impl View {
    /// The axes' values where the model's features for them are `seen`, if it has both.
    fn values_at(&self, seen: [f64; 2]) -> Option<(f64, f64)> {
        let ([across, up], features) = (self.positions(), &self.fit.recipe().features);
        let height =
            if self.axes.y.is_none() { 0.5 } else { features[up?].transform.invert(seen[1]) };
        Some((features[across?].transform.invert(seen[0]), height))
    }
}

fn add_centres(view: &View, kmeans: &KMeans, chart: &mut Chart) -> Option<()> {
    let values = |centre: ndarray::ArrayView1<f64>| {
        view.values_at(
            view.positions().map(|feature| feature.map_or(0.0, |feature| centre[feature])),
        )
    };
    let spelt = |x: &str, y: &str| format!("{}={x},{}={y}", chart.frame.x.name, chart.frame.y.name);
    // The others start again from where they are now.
    let mut also = vec![(STEP.key.to_string(), "0".to_string())];
    for (cluster, centre) in kmeans.step().centres.outer_iter().enumerate() {
        let (x, y) = values(centre)?;
        also.push((CENTRE.key_at(cluster), spelt(&format!("{x:.3e}"), &format!("{y:.3e}"))));
    }
    for cluster in 0..kmeans.step().centres.nrows() {
        let trail = kmeans.steps[..=kmeans.shown]
            .iter()
            .filter_map(|step| values(step.centres.row(cluster)));
        let trail: Vec<Xy> =
            trail.map(|(x, y)| chart.frame.area.hold(chart.frame.place(x, y))).collect();
        let (at, series) = (trail[kmeans.shown], Series::Cluster(cluster as u32));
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
        let handle = Handle::new(
            Area::around(at, 26.0, 26.0),
            &CENTRE.key_at(cluster),
            Drag::ToPlace(spelt("{x}", "{y}")),
        );
        chart.figure.handles.push(Handle { also: also.clone(), ..handle });
    }
    Some(())
}

/// A bell's shadow on two axes is a bell too, with that part of its covariance.
fn add_ellipses(view: &View, mixture: &Mixture, chart: &mut Chart) -> Option<()> {
    let [Some(across), Some(up)] = view.positions() else { return None };
    for (cluster, bell) in (0..).zip(&mixture.step().bells) {
        let width = bell.covariance[(across, across)].sqrt();
        let lean = bell.covariance[(across, up)] / width;
        let height = (bell.covariance[(up, up)] - lean * lean).max(0.0).sqrt();
        for (reach, thickness) in [(1.0, 2.5), (2.0, 1.2)] {
            let ring =
                (0..=72).map(|step| libm::sincos(f64::from(step) / 72.0 * std::f64::consts::TAU));
            let ring = ring.filter_map(|(sin, cos)| {
                view.values_at([
                    bell.mean[across] + reach * width * cos,
                    bell.mean[up] + reach * (lean * cos + height * sin),
                ])
            });
            let curve = chart.curve(ring, Series::Cluster(cluster), thickness);
            chart.figure.overlay.extend(curve);
        }
    }
    Some(())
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
    let sampled = fit.prepared.sampling(scene.noun());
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
