//! What the model answers, row by row, over time.

use crate::base::words::count;
use crate::base::{Random, Result, Unit};
use crate::experiment::labels::PREDICT_FILE;
use crate::panels::Scene;
use crate::panels::explore::timeline::Clock;
use crate::panels::scatter::{Shown, jitter};
use crate::plot::{Axis, Chart, Figure, Series, Size};
use crate::refuse;

const MOST_POINTS: usize = 4000;

pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (run, fit, dataset) = (&scene.run, scene.run.fit().await?, &scene.labelled.dataset);
    let all = run.rows_to_predict(&fit).await?;
    if all.is_empty() {
        refuse!("That file has no rows here. Choose another to apply the model to.");
    }
    let shown = Shown { rows: Random::new(0).sample(&all, MOST_POINTS), of: all.len() };
    let (predictions, clock) =
        (fit.predict(&shown.rows).await?, Clock::new(&*run.files().await?, &scene.labelled));
    let (y, answers): (Axis, Vec<(f64, Series)>) = match &fit.job.target {
        Some(target) => {
            let answers: Vec<_> = predictions
                .numbers()
                .map(|(row, number)| (fit.target_transform.invert(number), scene.class_series(row)))
                .collect();
            (
                Axis::new(
                    &format!("Predicted {}", target.name),
                    target.unit,
                    run.log_scale(target).await?,
                    answers.iter().map(|answer| answer.0),
                )
                .padded(),
                answers,
            )
        }
        None => {
            let classes = &scene.labelled.classes;
            let answers = predictions.classes(run.decision(&fit).await?).map(|(row, class)| {
                (f64::from(class) + (jitter(row) - 0.5) * 0.4, Series::Class(class))
            });
            (
                Axis::new("Predicted", Unit::Plain, None, [-0.5, classes.len() as f64 - 0.5])
                    .naming(classes),
                answers.collect(),
            )
        }
    };
    let mut chart = Chart::new(size, clock.axis_of_rows(dataset, &shown.rows), y, &[]);
    chart.figure.names =
        scene.class_legend().into_iter().map(|entry| (entry.series, entry.name)).collect();
    let is_wrong = |place: usize, row: u32| {
        fit.job.target.is_none()
            && !run.settings.is_set(&PREDICT_FILE)
            && answers[place].1 != scene.class_series(row)
    };
    scene.add_points(&mut chart, &shown.rows, |place, row| {
        ((clock.place_of(dataset, row), answers[place].0), answers[place].1, is_wrong(place, row))
    });
    let about = match run.settings.text(&PREDICT_FILE) {
        Some(name) => {
            format!("The {} of {name}, which the model never saw.", count(all.len(), scene.noun()))
        }
        None => "The rows that the scores are of; wrong classes are hollow.".into(),
    };
    let caption = about + &scene.point_notes(&chart, &shown);
    Ok(chart.figure.described(
        "Predictions over time",
        caption,
        format!(
            "The model's answers for {}, in order of time.",
            count(shown.rows.len(), scene.noun())
        ),
    ))
}
