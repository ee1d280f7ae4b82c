//! A detector's scores, and why it flagged a row.

use super::Scene;
use crate::base::words::{count, list, thousands};
use crate::base::{Order, Random, Result, Unit};
use crate::experiment::anomalies::{CUTOFF, Detection};
use crate::experiment::fit::Fit;
use crate::learn::{LogScale, Task};
use crate::panels::explore::distribution;
use crate::panels::explore::timeline::Clock;
use crate::plot::bars::{self, Bar};
use crate::plot::{Axis, Chart, Figure, Ink, Size, Target};
use crate::refuse;
use crate::table::Column;

pub async fn detect(scene: &Scene<'_>) -> Result<(Fit, Detection)> {
    let fit = scene.run.fit().await?;
    if fit.job.task != Task::Anomaly {
        refuse!("Choose what is normal, and a model that can look for anomalies.");
    }
    let detection = scene.run.detection(&fit).await?;
    Ok((fit, detection))
}

/// Scores can span many powers of ten, and a likelihood's can be negative.
fn score_axis(detection: &Detection) -> Axis {
    let sizes: Vec<f64> = detection
        .scores
        .outputs
        .iter()
        .step_by(detection.scores.rows.len() / 5000 + 1)
        .map(|score| score.abs())
        .collect();
    let scores = detection.scores.outputs.iter().copied().chain([detection.threshold]);
    Axis::new(
        "Anomaly score",
        Unit::Plain,
        LogScale::if_heavy_tailed(&sizes).or_else(|| LogScale::if_wide(&sizes)),
        scores,
    )
    .padded()
}

fn flagged(detection: &Detection) -> impl Iterator<Item = u32> {
    detection.scores.numbers().filter(|&(_, score)| score > detection.threshold).map(|(row, _)| row)
}

fn sampling(scene: &Scene, fit: &Fit, detection: &Detection) -> String {
    let (scored, unlearnt) =
        (detection.scores.rows.len(), scene.labelled.dataset.len() - fit.prepared.available);
    fit.prepared.sampling(scene.noun())
        + &if scored < unlearnt {
            format!(" A sample of {} of {} is scored.", thousands(scored), thousands(unlearnt))
        } else {
            String::new()
        }
}

pub async fn histogram(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (fit, detection) = detect(scene).await?;
    let mut scores = vec![f64::NAN; scene.labelled.dataset.len()];
    detection.scores.numbers().for_each(|(row, score)| scores[row as usize] = score);
    let column =
        Column { made_from: vec![fit.key.clone()], ..Column::numbers("anomaly score", scores) };
    let mut chart = distribution::histogram_of(
        scene,
        column,
        Some(score_axis(&detection)),
        size,
        Target::Scored,
    )
    .await?;
    let label = format!("{} flagged", thousands(flagged(&detection).count()));
    chart.add_cut(false, detection.threshold, &format!("↔ {label}"), &CUTOFF);
    let caption = format!(
        "How unlike the normal {} each of the others is. Drag the threshold, or click a bar.{}",
        scene.nouns(),
        sampling(scene, &fit, &detection)
    );
    Ok(chart.figure.titled("Anomaly scores", caption))
}

pub async fn over_time(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (fit, detection) = detect(scene).await?;
    let (rows, clock) =
        (&detection.scores.rows, Clock::new(&*scene.run.files().await?, &scene.labelled));
    let mut shown = scene.sample(&format!("scored {}", fit.key), rows).await?;
    // The few that are flagged are the point, so sampling must not lose them.
    shown.rows.extend(Random::new(0).sample(&flagged(&detection).collect::<Vec<_>>(), 300));
    shown.rows.sort_unstable();
    shown.rows.dedup();
    let score = |row: u32| {
        rows.binary_search(&row).map_or(f64::NAN, |place| detection.scores.outputs[(place, 0)])
    };
    let mut chart = Chart::new(
        size,
        clock.axis_of_rows(&scene.labelled.dataset, &shown.rows),
        score_axis(&detection),
        &scene.class_legend(),
    );
    let time = |row: u32| clock.place_of(&scene.labelled.dataset, row);
    scene.add_points(&mut chart, &shown.rows, |_, row| {
        ((time(row), score(row)), scene.class_series(row), score(row) <= detection.threshold)
    });
    chart.add_cut(true, detection.threshold, "↕ threshold", &CUTOFF);
    let caption = format!(
        "Filled points are flagged. Click one to see what was unexpected.{}",
        scene.point_notes(&chart, &shown)
    );
    Ok(chart.figure.described(
        "Scores over time",
        caption,
        format!(
            "{} of {} are flagged.",
            thousands(flagged(&detection).count()),
            count(rows.len(), scene.noun())
        ),
    ))
}

/// For the selected row with the highest score, or else the highest of all.
pub async fn unexpected(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (fit, detection) = detect(scene).await?;
    let ranked =
        detection.scores.numbers().map(|(row, score)| (scene.is_selected(row), score, row));
    let Some((is_selected, score, row)) =
        ranked.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
    else {
        refuse!("No row is left to score.")
    };
    let (seen, features) = (fit.recipe().matrix(&[row]).await?, &fit.recipe().features);
    let expected = fit.model.expected(seen.view());
    let surprise = |feature: usize| seen[(0, feature)] - expected[(0, feature)];
    let mut order: Vec<usize> = (0..features.len()).collect();
    order.largest_first(|&own| surprise(own).abs());
    let bar = |&place: &usize| {
        let feature = &features[place];
        let [actual, usual] =
            [seen[(0, place)], expected[(0, place)]].map(|value| feature.transform.invert(value));
        let has_negatives =
            (0..scene.labelled.dataset.len() as u32).any(|row| feature.column.usable(row) < 0.0);
        let usual = if has_negatives { usual } else { usual.max(0.0) };
        let value =
            format!("{}, not {}", feature.unit().format(actual), feature.unit().format(usual));
        let ink = if surprise(place) < 0.0 { Ink::Accent } else { Ink::Contrast };
        Bar {
            name: feature.name(),
            parts: vec![(surprise(place), ink.into())],
            tip: format!("{}: {value}\nClick to open this row", feature.name()),
            value,
            target: Target::Row(row),
        }
    };
    let bars: Vec<Bar> = order.iter().take(bars::capacity(size)).map(bar).collect();
    let whose = if is_selected { "the selected row" } else { "the strangest row" };
    let caption = format!(
        "Where {whose}, number {} with a score of {}, differs most from what the model expected. Click to open it.",
        row + 1,
        Unit::Plain.format(score)
    );
    let summary = format!(
        "Most unexpected: {}.",
        list(&bars.iter().map(|bar| format!("{} ({})", bar.name, bar.value)).collect::<Vec<_>>())
    );
    Ok(bars::draw(size, &bars, &[]).described("What was unexpected", caption, summary))
}
