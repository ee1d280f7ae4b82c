//! How the error moves from step to step.

use super::Scene;
use crate::base::stats::Moments;
use crate::base::{Random, Result, Unit};
use crate::evaluate::split::Part;
use crate::experiment::catalog::Stage;
use crate::experiment::fit::Fit;
use crate::learn::forest::Forest;
use crate::learn::tree::Tree;
use crate::learn::{STEP, Task};
use crate::plot::lines::{self, Line};
use crate::plot::{Axis, Figure, Ink, Size, Target};
use crate::refuse;
use crate::settings::UNSET;

const MOST_POINTS: usize = 20;
const MOST_ROWS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Measure {
    Wrong,
    LogLoss,
    Rmse,
    Rebuilding,
}

pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (run, fit) = (&scene.run, scene.run.fit().await?);
    let (Some(last), false) =
        (fit.model.last_step(), matches!(fit.job.task, Task::Clustering | Task::Embedding))
    else {
        refuse!("{} has no error to follow from step to step.", fit.job.model.label);
    };
    let (forest, is_tree) = (fit.model.as_kind::<Forest>(), fit.model.as_kind::<Tree>().is_some());
    let (measure, name, unit) = match &fit.job.target {
        _ if !fit.job.task.is_supervised() => (Measure::Rebuilding, "Squared error", Unit::Plain),
        Some(_) if fit.target_transform.log.is_some() => {
            (Measure::Rmse, "RMSE of logs", Unit::Plain)
        }
        Some(target) => (Measure::Rmse, "RMSE", target.unit),
        None if forest.is_some() || is_tree => (Measure::Wrong, "Wrong", Unit::Share),
        None => (Measure::LogLoss, "Log loss", Unit::Plain),
    };
    let held_out = match fit.job.task {
        Task::Anomaly => run.normal_rows().await?.held_out.clone(),
        _ => fit.job.usable_rows(run.split().await?.rows(Part::Validation)),
    };
    let is_sampled = fit.prepared.rows.len().max(held_out.len()) > MOST_ROWS;
    let samples =
        [&fit.prepared.rows, &held_out].map(|rows| Random::new(0).sample(rows, MOST_ROWS));
    let (first, shown) = (usize::from(forest.is_some()), run.settings.whole(&STEP).min(last));
    // Most happens early on, so the points are densest there.
    let mut steps: Vec<usize> = (0..MOST_POINTS)
        .map(|point| (last * point * point).div_ceil(MOST_POINTS * MOST_POINTS).max(point))
        .collect();
    steps.retain(|step| (first..shown).contains(step));
    steps.push(shown.max(first));

    let mut errors = Vec::new();
    for step in steps {
        let fit = run.with(&STEP, step).fit().await?;
        let compute = async {
            Ok((
                error(scene, &fit, &samples[0], measure).await?,
                error(scene, &fit, &samples[1], measure).await?,
            ))
        };
        errors.push((
            step as f64,
            *run.cached(Stage::Columns, &format!("errors {}", fit.key), compute).await?,
        ));
    }
    let mut lines = vec![
        Line::new(
            "training",
            Ink::Muted,
            errors.iter().map(|&(step, (training, _))| (step, training)),
        ),
        Line::new(
            "validation",
            Ink::Accent,
            errors.iter().map(|&(step, (_, validation))| (step, validation)),
        ),
    ];
    if let Some(forest) = forest {
        let compute =
            async { Ok(forest.out_of_bag(&run.training(&fit.job, &fit.prepared).await?.0).await) };
        let key = format!("out of bag {}", run.with(&STEP, UNSET).fit().await?.key);
        let errors = run.cached(Stage::Columns, &key, compute).await?;
        lines.push(Line::new(
            "out of bag",
            Ink::Contrast,
            (1..=shown.max(1)).map(|trees| (trees as f64, errors[trees - 1])),
        ));
    }
    let (x, y) = (
        Axis::new(fit.job.model.steps, Unit::Plain, None, [0.0, last as f64]).whole(),
        Axis::from_zero(name, unit, lines::values(&lines)),
    );
    let lesson = match forest {
        Some(_) => {
            "Out of bag, each row is judged by the trees that did not draw it: a validation score for free."
        }
        None => {
            "Where the validation error turns up while the training error still falls, overfitting begins."
        }
    };
    let caption = format!(
        "Of the scored model{}. {lesson}",
        if is_sampled { ", on a sample of 1,000 rows" } else { "" }
    );
    Ok(lines::draw(size, x, y, &lines, |step| Target::set(&STEP, step))
        .figure
        .titled("Step by step", caption))
}

async fn error(scene: &Scene<'_>, fit: &Fit, rows: &[u32], measure: Measure) -> Result<f64> {
    if measure == Measure::Rebuilding {
        return Ok(fit
            .model
            .strangeness_paced(fit.recipe().matrix(rows).await?.view())
            .await
            .into_iter()
            .collect::<Moments>()
            .mean());
    }
    let (predictions, class_of) =
        (fit.predict(rows).await?, |row: u32| scene.labelled.codes[row as usize]);
    let actual = |row: u32| {
        fit.job
            .target
            .as_ref()
            .map_or(f64::NAN, |target| fit.target_transform.apply(target.usable(row)))
    };
    Ok(match measure {
        Measure::Wrong => predictions
            .classes(None)
            .map(|(row, class)| f64::from(u8::from(class != class_of(row))))
            .collect::<Moments>()
            .mean(),
        Measure::Rmse => predictions
            .numbers()
            .map(|(row, number)| (number - actual(row)).powi(2))
            .collect::<Moments>()
            .mean()
            .sqrt(),
        _ => {
            let chances = rows
                .iter()
                .zip(predictions.outputs.outer_iter())
                .map(|(&row, chances)| chances[class_of(row) as usize]);
            chances.map(|chance| -libm::log(chance.max(1e-15))).collect::<Moments>().mean()
        }
    })
}
