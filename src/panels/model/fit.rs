//! A regression's line, and what it gets wrong.

use super::{FILLED_AND_HOLLOW, Relation, Scene, View};
use crate::base::words::count;
use crate::base::{Result, Unit};
use crate::evaluate::split::Part;
use crate::experiment::fit::Fit;
use crate::experiment::scores::Scores;
use crate::learn::LogScale;
use crate::learn::basis::Basis;
use crate::learn::linear::Linear;
use crate::panels::scatter::Shown;
use crate::plot::{Axis, Chart, Figure, Ink, Mark, Size};
use crate::refuse;
use crate::settings::Choices;

/// With more, the residuals would hide the points.
const MOST_STEMS: usize = 400;

async fn shown(scene: &Scene<'_>, fit: &Fit) -> Result<Shown> {
    let shown = scene.sample_seen().await?;
    let rows = fit.job.usable_rows(&shown.rows);
    Ok(Shown { of: shown.of - (shown.rows.len() - rows.len()), rows })
}

pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (view, split) = (View::new(scene).await?, scene.run.split().await?);
    let (shown, anchor) = (shown(scene, &view.fit).await?, view.anchor(scene).await?);
    let Some(target) = &view.fit.job.target else { refuse!("There is no number to predict.") };
    let (x, y) =
        (scene.axis(&view.axes.x, &shown.rows).await?, scene.axis(target, &shown.rows).await?);
    let mut chart = Chart::new(size, x, y, &scene.class_legend());
    let is_held_out = |row: u32| split.of_row[row as usize] == Some(Part::Validation);
    scene.add_points(&mut chart, &shown.rows, |_, row| {
        ((view.axes.x.usable(row), target.usable(row)), scene.class_series(row), is_held_out(row))
    });

    let fitted = async |across: Vec<f64>| -> Vec<(f64, f64)> {
        let outputs =
            view.predict(&anchor, &across.iter().map(|&x| (x, 0.0)).collect::<Vec<_>>()).await;
        across
            .into_iter()
            .zip(outputs.iter().map(|&output| view.fit.target_transform.invert(output)))
            .collect()
    };
    let stemmed: Vec<_> = chart
        .figure
        .points
        .iter()
        .rev()
        .filter(|point| !point.style.is_faded)
        .take(MOST_STEMS)
        .copied()
        .collect();
    for (point, (_, value)) in
        stemmed.iter().zip(fitted(stemmed.iter().map(|point| point.values.0).collect()).await)
    {
        let foot = chart.frame.area.hold((point.at.0, chart.frame.y.pixel(value)));
        chart.figure.add(Mark::line([point.at, foot], Ink::Text.at(0.22), 1.0));
    }
    let line =
        fitted((0..=600).map(|step| chart.frame.x.at_share(f64::from(step) / 600.0)).collect())
            .await;
    chart.figure.overlay =
        [chart.curve(line.clone(), Ink::Surface.at(0.8), 5.0), chart.curve(line, Ink::Text, 2.0)]
            .concat();

    let score = match scene.run.scores(&view.fit).await? {
        Scores::Numbers(parts) => {
            format!("{} R² {:.2}", parts.live().0.choice().key, parts.live().1.fitted().r2)
        }
        _ => String::new(),
    };
    let equation = equation(&view).map(|equation| format!(" {equation}.")).unwrap_or_default();
    let caption = format!(
        "{}{equation} Thin lines are residuals.{FILLED_AND_HOLLOW}{}",
        view.caption(scene, &score),
        scene.point_notes(&chart, &shown)
    );
    let summary = format!(
        "{} against {} for {}, with the fitted line.{equation}",
        target.name,
        view.axes.x.name,
        count(shown.rows.len(), scene.noun())
    );
    Ok(chart.figure.described("Fitted line", caption, summary))
}

/// "bytes = 1,103 × packets − 5,515", for a straight line through one feature.
fn equation(view: &View) -> Option<String> {
    let linear = view.fit.model.as_kind::<Linear>().filter(|linear| {
        linear.weights.len() == 1
            && matches!(linear.basis, Basis::Plain)
            && view.relation != Relation::Slice
    })?;
    let (input, target) = (&view.fit.recipe().features[0], view.fit.job.target.as_ref()?);
    let slope = linear.weights[0] / input.transform.std;
    let intercept = linear.intercept - slope * input.transform.mean;
    let number = |value: f64| Unit::Plain.format_to(value, 6);
    Some(match (input.transform.log, view.fit.target_transform.log) {
        (None, None) => format!(
            "{} = {} × {} {} {}",
            target.name,
            number(slope),
            input.name(),
            if intercept < 0.0 { "−" } else { "+" },
            number(intercept.abs())
        ),
        (Some(_), Some(_)) => format!(
            "On logs: ten times the {} means about {} times the {}",
            input.name(),
            Unit::Plain.format(libm::pow(10.0, slope)),
            target.name
        ),
        _ => return None,
    })
}

pub async fn residuals(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (fit, split) = (scene.run.fit().await?, scene.run.split().await?);
    let Some(target) = &fit.job.target else { refuse!("Only a regression has residuals.") };
    let (shown, transform) = (shown(scene, &fit).await?, fit.target_transform);
    let predictions = fit.predict(&shown.rows).await?;
    let values: Vec<(f64, f64)> = predictions
        .numbers()
        .map(|(row, number)| {
            (transform.invert(number), transform.apply(target.usable(row)) - number)
        })
        .collect();
    let x = Axis::new(
        &format!("Predicted {}", target.name),
        target.unit,
        scene.run.log_scale(target).await?,
        values.iter().map(|value| value.0),
    );
    let (name, unit) = match transform.log {
        Some(LogScale { .. }) => ("Error in log₁₀", Unit::Plain),
        None => ("Error", target.unit),
    };
    let y = Axis::new(name, unit, None, values.iter().flat_map(|value| [value.1, -value.1]));
    let mut chart = Chart::new(size, x.padded(), y.padded(), &scene.class_legend());
    scene.add_points(&mut chart, &shown.rows, |place, row| {
        (
            values[place],
            scene.class_series(row),
            split.of_row[row as usize] == Some(Part::Validation),
        )
    });
    let (area, zero) = (chart.frame.area, chart.frame.y.pixel(0.0));
    chart.figure.overlay.push(Mark::line([(area.left, zero), (area.right, zero)], Ink::Text, 1.5));
    let caption = format!(
        "Actual less predicted, for the scored model. A pattern here is something that it missed.{}",
        scene.point_notes(&chart, &shown)
    );
    Ok(chart.figure.described(
        "Residuals",
        caption,
        format!(
            "The errors of {} against their predictions.",
            count(shown.rows.len(), scene.noun())
        ),
    ))
}
