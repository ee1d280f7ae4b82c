//! Scores side by side: under other splits, over seeds, without features, and group by group.

use crate::base::words::{capitalised, count, decimals, percent, thousands};
use crate::base::{Order, Result, Unit};
use crate::evaluate::split::{Method, SPLIT};
use crate::evaluate::{Answer, Measure};
use crate::experiment::evidence::breakdown::BY;
use crate::experiment::evidence::seeds::{VARY, Vary};
use crate::experiment::evidence::{COMPARED_SPLITS, Estimate, Study};
use crate::panels::{Scene, Sheet, SheetLine};
use crate::plot::lines::{self, Line};
use crate::plot::spans::{self, Span};
use crate::plot::{Axis, Figure, Ink, Size, Target};
use crate::settings::Choices;

const MOST_ERRORS: usize = 100;
const BANDS: &str = "Bands are 95% bootstrap intervals";

/// `main` is the place of the line that the others are compared with.
fn draw(
    size: Size,
    study: &Study,
    main: Option<usize>,
    target: impl Fn(usize) -> Target,
) -> Figure {
    let lowest = study.estimates.iter().filter_map(|estimate| estimate.score).fold(1.0, f64::min);
    let format = decimals([lowest]);
    let span = |(place, own): (usize, &Estimate)| {
        let score = own.score.map(format).unwrap_or_default();
        let facts = [
            own.score.map(|_| format!("{}: {score}", study.measure)),
            own.interval
                .map(|[low, high]| format!("95% interval: {} to {}", format(low), format(high))),
            own.baseline.map(|baseline| format!("baseline: {}", format(baseline))),
            Some(own.remark.clone()),
        ];
        Span {
            name: own.name.clone(),
            value: own.score,
            interval: own.interval,
            dots: own.runs.clone(),
            baseline: own.baseline,
            texts: if own.runs.is_empty() {
                (score, own.remark.clone())
            } else {
                (own.remark.clone(), String::new())
            },
            is_main: main == Some(place),
            target: if own.score.is_some() { target(place) } else { Target::Nothing },
            tip: Vec::from_iter([Some(own.name.clone())].into_iter().chain(facts).flatten())
                .join("\n"),
        }
    };
    let spans: Vec<Span> = study.estimates.iter().enumerate().map(span).collect();
    let scores = spans
        .iter()
        .filter(|span| span.value.is_some())
        .map(|span| format!("{} {}", span.name, span.texts.0));
    let summary = format!("{}: {}.", capitalised(study.measure), Vec::from_iter(scores).join("; "));
    Figure { summary, ..spans::draw(size, &capitalised(study.measure), &spans) }
}

pub async fn splits(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (study, chosen) = (scene.run.splits().await?, scene.run.settings.choice::<Method>(&SPLIT));
    let main = COMPARED_SPLITS.iter().position(|&method| method == chosen);
    let figure =
        draw(size, &study, main, |place| Target::set(&SPLIT, COMPARED_SPLITS[place].choice().key));
    let caption = format!(
        "The same model, each time with another kind of row held out. The one to report is the one most like real use. {BANDS}, and grey strokes the baseline."
    );
    Ok(figure.titled("Other splits", caption))
}

pub async fn intervals(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let dataset = &scene.labelled.dataset;
    let units = match dataset.origins[0].group {
        None => "runs of neighbouring rows",
        Some(_) if dataset.has_connections => "whole connections",
        Some(_) => "rows",
    };
    let caption = format!(
        "How far each score would move on another draw of validation rows. {BANDS}, from resampling {units}. Grey strokes are the baseline."
    );
    Ok(draw(size, &scene.run.intervals().await?, None, |_| Target::Nothing)
        .titled("Intervals", caption))
}

pub async fn seeds(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let study = scene.run.seeds().await?;
    let own = &study.estimates[0];
    let covers = match scene.run.settings.choice(&VARY) {
        Vary::Both => "It covers the model's chance and the dealing of rows",
        Vary::Model => "It covers the model's own chance, which some models lack",
    };
    let caption = format!(
        "Mean {} {} over {}, as a 95% t interval. {covers}, and not another day or network.",
        study.measure,
        own.remark,
        count(own.runs.len(), "seed")
    );
    Ok(draw(size, &study, None, |_| Target::Nothing).titled("Over seeds", caption))
}

pub async fn paired(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let study = scene.run.paired().await?;
    let line = |own: &Estimate, ink| {
        Line::new(&own.name, ink, (1..).map(f64::from).zip(own.runs.iter().copied()))
    };
    let (lines, difference) = (
        [line(&study.estimates[0], Ink::Accent), line(&study.estimates[1], Ink::Contrast)],
        &study.estimates[2],
    );
    let verdict = match difference.interval {
        Some([low, _]) if low > 0.0 => "so it is better",
        Some([_, high]) if high < 0.0 => "so it is worse",
        _ => "which may be chance",
    };
    let x =
        Axis::new("Seed", Unit::Plain, None, [1.0, difference.runs.len() as f64]).whole().padded();
    let y =
        Axis::new(&capitalised(study.measure), Unit::Plain, None, lines::values(&lines)).padded();
    let caption = format!(
        "On the same rows and seeds, the run on screen gains {} (95%), {verdict}.",
        difference.remark
    );
    Ok(lines::draw(size, x, y, &lines, |_| Target::Nothing)
        .figure
        .titled("Against a pinned run", caption))
}

pub async fn ablation(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let caption = format!(
        "The model refitted without each family of features, and on each alone. A family that is not missed may only be covered by another. {BANDS}."
    );
    Ok(draw(size, &scene.run.ablation().await?, Some(0), |_| Target::Nothing)
        .titled("Ablation", caption))
}

pub async fn breakdown(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let figure =
        draw(size, &scene.run.breakdown().await?, None, |place| Target::Errors(place as u32));
    let caption = format!(
        "An average hides where a model fails. {BANDS}. Click a line to select its errors."
    );
    Ok(figure.titled(format!("Scores by {}", scene.run.settings.get(&BY)), caption))
}

/// The worst first: classes that the model was surest of, or numbers that are farthest off.
pub async fn errors(scene: &Scene<'_>) -> Result<Sheet> {
    let run = scene.run.judged().await?;
    let (fit, marked) = (run.fit().await?, run.marked().await?);
    let predictions = run.predictions(&fit, run.live_part().await?).await?;
    let sureness = |answer: &Answer| {
        let place = predictions.rows.binary_search(&answer.row).unwrap_or(0);
        predictions.outputs[(place, answer.given as usize)]
    };
    let mut errors = marked.errors();
    let (all, is_number) = (errors.len(), marked.measure == Measure::R2);
    if !is_number {
        errors.largest_first(|own| sureness(own));
    }
    let (files, dataset) = (run.files().await?, &scene.labelled.dataset);
    let line = |answer: &Answer| {
        let mut cells = match &fit.job.target {
            Some(target) => vec![
                target.display(answer.row),
                target.unit.format(fit.target_transform.invert(answer.given)),
            ],
            None => {
                let [actual, given] = [answer.actual, answer.given]
                    .map(|class| scene.labelled.class_name(class as u32).into());
                vec![actual, given, percent(sureness(answer))]
            }
        };
        cells.push(files.data[dataset.origins[answer.row as usize].file as usize].name.clone());
        let (name, series) =
            (format!("{} {}", scene.noun(), answer.row + 1), Some(scene.class_series(answer.row)));
        SheetLine { name, series, cells, target: Some(Target::Row(answer.row)) }
    };
    let (headings, what): (&[&str], _) = match is_number {
        true => (&["Is", "Predicted", "File"], "The largest misses".into()),
        false => (
            &["Is", "Taken for", "How sure", "File"],
            format!(
                "{} of {} are wrong. Those that the model was surest of come first",
                thousands(all),
                count(marked.answers.len(), scene.noun())
            ),
        ),
    };
    let opens = if dataset.has_packets() { "its packets" } else { "it" };
    Ok(Sheet::new(
        "Errors",
        format!("{what}. Click one to see {opens}."),
        headings,
        errors.iter().take(MOST_ERRORS).map(line),
    ))
}
