//! The same model over folds, settings and amounts of data.

use crate::base::words::{count, list};
use crate::base::words::{decimal, decimals};
use crate::base::{Result, Unit};
use crate::evaluate::split::{FOLD, Part, TRAIN_SHARE};
use crate::experiment::Run;
use crate::experiment::variants::trial_values;
use crate::learn::{LogScale, STEP};
use crate::panels::Scene;
use crate::plot::bars::{self, Bar};
use crate::plot::heatmap::{self, Cell, Heading};
use crate::plot::lines::{self, Line};
use crate::plot::{Axis, Figure, Ink, Size, Target};
use crate::refuse;
use crate::settings::{Kind, Setting, UNSET};

/// The run at its last step, the name of its score, and the name and unit of its error.
async fn start<'a>(scene: &Scene<'a>) -> Result<(Run<'a>, &'static str, (&'static str, Unit))> {
    let run = scene.run.with(&STEP, UNSET);
    run.outcome().await?;
    let fit = run.fit().await?;
    Ok(match &fit.job.target {
        None => (run, "accuracy", ("Wrong", Unit::Share)),
        Some(_) if fit.target_transform.log.is_some() => {
            (run, "R² of logs", ("RMSE of logs", Unit::Plain))
        }
        Some(target) => (run, "R²", ("RMSE", target.unit)),
    })
}

async fn check_validation(run: &Run<'_>) -> Result<()> {
    if run.split().await?.rows(Part::Validation).is_empty() {
        refuse!("This needs validation rows. Choose a split.");
    }
    Ok(())
}

pub async fn folds(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (run, score, _) = start(scene).await?;
    let result = run.cross_validate().await?;
    let format = decimals(result.scores.iter().copied());
    let bar = |(fold, &value): (usize, &f64)| Bar {
        name: format!("Fold {}", fold + 1),
        // One wild fold must not flatten the others.
        parts: vec![(value.max(-1.0), Ink::Accent.into())],
        value: format(value),
        target: Target::set(&FOLD, fold + 1),
        tip: format!("Fold {}: {}\nClick to look at this fold", fold + 1, format(value)),
    };
    let bars: Vec<Bar> = result.scores.iter().enumerate().map(bar).collect();
    let caption = format!(
        "Mean {score} {} ± {} over {}. Everything is refitted for each; the test rows are in none.",
        format(result.mean),
        format(result.std),
        count(bars.len(), "fold")
    );
    Ok(bars::draw(size, &bars, &[]).described(
        "Cross-validation",
        caption,
        format!(
            "The folds score {}.",
            list(&bars.iter().map(|bar| &bar.value).collect::<Vec<_>>())
        ),
    ))
}

/// Training and validation error at each value. Values that the model refuses are skipped.
async fn errors(
    run: &Run<'_>,
    setting: &Setting,
    values: Vec<String>,
) -> Vec<(String, (f64, f64))> {
    let mut errors = Vec::new();
    for value in values {
        errors.extend(
            run.with(setting, &value).outcome().await.ok().map(|outcome| (value, outcome.errors)),
        );
    }
    errors
}

fn error_chart(
    size: Size,
    x: Axis,
    (name, unit): (&str, Unit),
    errors: &[(f64, (f64, f64))],
    target: impl Fn(f64) -> Target,
) -> crate::plot::Chart {
    let lines = [
        Line::new(
            "validation",
            Ink::Accent,
            errors.iter().map(|&(at, (_, validation))| (at, validation)),
        ),
        Line::new("training", Ink::Muted, errors.iter().map(|&(at, (training, _))| (at, training))),
    ];
    let values: Vec<f64> = lines::values(&lines).collect();
    let y = match LogScale::if_wide(&values).filter(|_| unit != Unit::Share) {
        Some(log) => Axis::new(name, unit, Some(log), values).padded(),
        None => Axis::from_zero(name, unit, values),
    };
    lines::draw(size, x.padded(), y, &lines, target)
}

pub async fn sweep(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (run, _, error) = start(scene).await?;
    check_validation(&run).await?;
    let setting = run.swept().await?[0];
    let errors = errors(&run, setting, trial_values(setting, 12)).await;
    let caption = "Too plain a model is wrong on both; too free a one only on validation rows. Click to choose a value.";
    let Kind::Number(range) = setting.kind else {
        let bar = |(value, (training, validation)): &(String, (f64, f64))| Bar {
            name: value.clone(),
            parts: vec![(*validation, Ink::Accent.into())],
            value: format!(
                "{} (training {})",
                error.1.format(*validation),
                error.1.format(*training)
            ),
            target: Target::set(setting, value),
            tip: format!("{}: {value}", setting.label),
        };
        let bars: Vec<Bar> = errors.iter().map(bar).collect();
        let summary = format!(
            "Validation error: {}.",
            list(&bars.iter().map(|bar| format!("{} {}", bar.name, bar.value)).collect::<Vec<_>>())
        );
        return Ok(bars::draw(size, &bars, &[]).described(
            format!("Error by {}", setting.key),
            caption,
            summary,
        ));
    };
    let errors: Vec<(f64, (f64, f64))> = errors
        .into_iter()
        .filter_map(|(value, errors)| Some((value.parse().ok()?, errors)))
        .collect();
    let log = range.slider.filter(|_| range.is_logarithmic).map(|(from, _)| LogScale::below(from));
    let mut x = Axis::new(setting.label, Unit::Plain, log, errors.iter().map(|point| point.0));
    x.is_whole = range.is_whole;
    let mut chart = error_chart(size, x, error, &errors, |value| Target::set(setting, value));
    run.settings.optional_number(setting).inspect(|&chosen| chart.mark_x(chosen));
    Ok(chart.figure.titled(format!("Error by {}", setting.key), caption))
}

pub async fn learning_curve(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (run, _, error) = start(scene).await?;
    check_validation(&run).await?;
    let mut points = Vec::new();
    for (share, errors) in errors(
        &run,
        &TRAIN_SHARE,
        [0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0].map(|share| share.to_string()).into(),
    )
    .await
    {
        points.push((
            run.with(&TRAIN_SHARE, share).split().await?.rows(Part::Training).len() as f64,
            errors,
        ));
    }
    let x = Axis::new(
        &format!("Training {}", scene.nouns()),
        Unit::Packets,
        None,
        points.iter().map(|point| point.0),
    );
    let chart = error_chart(size, x, error, &points, |_| Target::Nothing);
    Ok(chart.figure.titled(
        "Error by amount of data",
        "If the validation error is still falling at the right, more data would help.",
    ))
}

pub async fn search(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (run, score, _) = start(scene).await?;
    check_validation(&run).await?;
    let [across, down, ..] = run.swept().await?[..] else {
        refuse!("This model has only one setting to vary.")
    };
    let (columns, rows) = (trial_values(across, 7), trial_values(down, 5));
    let mut scores = Vec::new();
    for (row, column) in rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column)))
    {
        scores.push(
            run.with(across, column)
                .with(down, row)
                .outcome()
                .await
                .map_or(f64::NAN, |outcome| outcome.validation),
        );
    }
    let best = crate::base::stats::argmax(
        &scores.iter().map(|score| score.max(f64::MIN)).collect::<Vec<_>>(),
    );
    let worst = scores.iter().copied().fold(scores[best], f64::min).max(scores[best] - 0.5);
    let names: Vec<String> = rows.iter().map(|value| format!("{} {value}", down.key)).collect();
    let headings: Vec<Heading> =
        columns.iter().map(|value| Heading { name: value.clone(), series: None }).collect();
    let figure = heatmap::shaded(
        size,
        &rows,
        &headings,
        |value| (value - worst).max(0.0) / (scores[best] - worst).max(1e-9),
        |row, column| {
            let (value, changes) = (
                scores[row * columns.len() + column],
                [(across, &columns[column]), (down, &rows[row])],
            );
            let tip = format!(
                "{} {}, {}\n{score} {}",
                across.key,
                columns[column],
                names[row],
                decimal(value)
            );
            Cell {
                value,
                target: Target::Set(
                    changes.map(|(setting, value)| (setting.key.into(), value.clone())).into(),
                ),
                tip,
            }
        },
    );
    let summary = format!(
        "Best: {} at {} {} and {}.",
        decimal(scores[best]),
        across.key,
        columns[best % columns.len()],
        names[best / columns.len()]
    );
    let caption = format!(
        "Validation {score}, with {} across and {} down. {summary} Click a cell to choose it; the best of many tries flatters a little.",
        across.key, down.key
    );
    Ok(figure.described("Search", caption, summary))
}
