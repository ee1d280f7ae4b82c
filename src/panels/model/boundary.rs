//! A classifier's regions, under its points.

use super::{FILLED_AND_HOLLOW, Scene, View, tree};
use crate::base::stats::argmax;
use crate::base::words::{count, list};
use crate::base::{Result, Unit};
use crate::evaluate::split::Part;
use crate::experiment::scores::Scores;
use crate::learn::neighbours::Neighbours;
use crate::learn::svm::Svm;
use crate::learn::tree::Tree;
use crate::panels::scatter::jitter;
use crate::plot::{Align, Axis, Chart, Figure, Ink, Mark, Point, Series, Size, Text};
use crate::settings::Choices;

pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (view, shown, split) =
        (View::new(scene).await?, scene.sample_seen().await?, scene.run.split().await?);
    let anchor = view.anchor(scene).await?;
    let x = scene.axis(&view.axes.x, &shown.rows).await?;
    let y = match &view.axes.y {
        Some(column) => scene.axis(column, &shown.rows).await?,
        None => Axis::new("Probability", Unit::Share, None, [-0.08, 1.08]),
    };
    let mut chart = Chart::new(size, x, y, &scene.class_legend());
    let frame = chart.frame.clone();
    let classes: Vec<Series> =
        (0..scene.labelled.classes.len() as u32).map(Series::Class).collect();
    let (model, is_pair) = (&view.fit.model, classes.len() == 2);
    let (levels, mut marks): (&[f64], &str) = match view.fit.job.model.key {
        _ if view.axes.y.is_none() => (&[], ""),
        "logistic" => (&[0.75, 0.95], " Thin lines are 75% and 95% sure."),
        // Where the decision is 1, after the squeeze that makes it a score.
        "svm" if is_pair => (
            &[0.731_058_578_630_005],
            " Thin lines are the margin, and ringed points the support vectors.",
        ),
        "svm" => (&[], " Ringed points are support vectors."),
        _ => (&[], ""),
    };
    match model.as_kind::<Tree>() {
        Some(fitted) => tree::add_regions(scene, &view, fitted, &anchor, &mut chart),
        None => {
            chart.figure.rasters.push(view.regions(&anchor, &frame, &classes, levels, 1.0).await)
        }
    }
    let crossings = if view.axes.y.is_none() {
        add_probabilities(&view, &anchor, &classes, &mut chart).await
    } else {
        String::new()
    };
    scene.add_points(&mut chart, &shown.rows, |_, row| {
        let class = f64::from(scene.labelled.codes[row as usize]) / (classes.len() - 1) as f64;
        let height = view
            .axes
            .y
            .as_ref()
            .map_or_else(|| class + (jitter(row) - 0.5) * 0.08, |column| column.usable(row));
        (
            (view.axes.x.usable(row), height),
            scene.class_series(row),
            split.of_row[row as usize] == Some(Part::Validation),
        )
    });

    if let Some(svm) = model.as_kind::<Svm>() {
        let is_support = |row: u32| {
            view.fit
                .prepared
                .rows
                .binary_search(&row)
                .is_ok_and(|place| svm.support.binary_search(&place).is_ok())
        };
        chart
            .figure
            .points
            .iter_mut()
            .for_each(|point| point.style.is_ringed = is_support(point.row));
    }
    if let Some(neighbours) = model.as_kind::<Neighbours>() {
        add_voters(&view, neighbours, &mut chart).await?;
        marks = " Click a point to see who voted on it.";
    }

    let score = match scene.run.scores(&view.fit).await? {
        Scores::Classes(parts) => {
            format!("{} accuracy {:.2}", parts.live().0.choice().key, parts.live().1.accuracy)
        }
        _ => String::new(),
    };
    let caption = view.caption(scene, &score)
        + &crossings
        + marks
        + FILLED_AND_HOLLOW
        + &scene.point_notes(&chart, &shown);
    let summary = format!(
        "{} of {}, by {} and {}, over the regions where the model predicts each class.",
        count(shown.rows.len(), scene.noun()),
        list(&scene.labelled.classes),
        frame.x.name,
        frame.y.name
    );
    Ok(chart.figure.described("Decision boundary", caption, summary))
}

/// Joins a single selected point to the neighbours that voted on it.
async fn add_voters(view: &View, neighbours: &Neighbours, chart: &mut Chart) -> Result<()> {
    let selected: Vec<Point> =
        chart.figure.points.iter().filter(|point| point.style.is_selected).copied().collect();
    let ([point], Some(y)) = (&selected[..], &view.axes.y) else { return Ok(()) };
    let values: Vec<f64> = view.fit.recipe().matrix(&[point.row]).await?.into_iter().collect();
    for row in neighbours.voters(&values).iter().map(|voter| view.fit.prepared.rows[voter.row]) {
        let at = chart.frame.area.hold(chart.frame.place(view.axes.x.usable(row), y.usable(row)));
        chart.figure.add(Mark::line([point.at, at], Ink::Text, 1.5));
        chart
            .figure
            .points
            .iter_mut()
            .filter(|own| own.row == row)
            .for_each(|own| own.style.is_ringed = true);
    }
    Ok(())
}

/// With one feature, height is free to show each class's probability. Says where the answer changes.
async fn add_probabilities(
    view: &View,
    anchor: &[f64],
    classes: &[Series],
    chart: &mut Chart,
) -> String {
    const STEPS: usize = 4000;
    let (x, area) = (chart.frame.x.clone(), chart.frame.area);
    let values: Vec<(f64, f64)> =
        (0..=STEPS).map(|step| (x.at_share(step as f64 / STEPS as f64), 0.0)).collect();
    let outputs = view.predict(anchor, &values).await;
    // Of two classes, one curve tells all.
    for (&series, probabilities) in
        classes.iter().zip(outputs.columns()).skip(usize::from(classes.len() == 2))
    {
        let curve = chart.curve(
            values.iter().map(|value| value.0).zip(probabilities.iter().copied()).step_by(8),
            series,
            2.5,
        );
        chart.figure.overlay.extend(curve);
    }
    let answers: Vec<usize> = outputs.outer_iter().map(|row| argmax(&row.to_vec())).collect();
    let changes = (0..STEPS).filter(|&step| answers[step] != answers[step + 1]);
    let changes: Vec<f64> =
        changes.map(|step| f64::midpoint(values[step].0, values[step + 1].0)).collect();
    if let [only] = changes[..] {
        chart.figure.overlay.extend(Mark::dashes(
            (x.pixel(only), area.top),
            (x.pixel(only), area.bottom),
            Ink::Text.at(0.6),
            1.0,
        ));
        chart.figure.overlay.push(
            Text::new((x.pixel(only) + 6.0, area.centre().1 + 24.0), x.unit.format(only))
                .align(Align::Start)
                .bold()
                .into(),
        );
    }
    let places: Vec<String> = changes.iter().map(|&change| x.unit.format(change)).collect();
    if places.is_empty() {
        String::new()
    } else {
        format!(" The answer changes at {}.", list(&places))
    }
}
