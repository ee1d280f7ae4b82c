//! A model in a world that changes: by itself, by an adversary's hand, or by supposition.

use crate::base::stats::Moments;
use crate::base::words::{capitalised, count, decimal, list};
use crate::base::{Result, Unit};
use crate::experiment::axes::X;
use crate::experiment::evidence::drift::{Moved, Period};
use crate::experiment::evidence::evasion::{DISGUISE, Disguise, Level};
use crate::experiment::evidence::what_if::{FACTOR, Point};
use crate::learn::LogScale;
use crate::panels::Scene;
use crate::plot::bars::{self, Bar};
use crate::plot::lines::{self, Line};
use crate::plot::{Axis, Figure, Ink, Series, Size, Target, Text, text_width};
use crate::settings::UNSET;

/// R² has no floor, and one wild score must not squeeze all the others together.
const LOWEST_DRAWN: f64 = -1.0;

fn score_line(name: &str, ink: Ink, points: impl Iterator<Item = (f64, f64)>) -> Line {
    Line::new(name, ink, points.map(|(at, score)| (at, score.clamp(LOWEST_DRAWN, 1.0))))
}

fn spoken(score: f64) -> String {
    if score < LOWEST_DRAWN { "under -1".into() } else { decimal(score) }
}

/// `footroom` is a share of its length to leave free below the lines.
fn score_axis(measure: &str, lines: &[Line], footroom: f64) -> Axis {
    let is_held = lines::values(lines).any(|score| score == LOWEST_DRAWN);
    let name = capitalised(measure) + if is_held { ", held at -1" } else { "" };
    let all: Moments = lines::values(lines).filter(|score| score.is_finite()).collect();
    let foot = all.min() - footroom * (all.max() - all.min());
    Axis::new(&name, Unit::Plain, None, [foot, all.max()]).padded()
}

pub async fn drift(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let drift = scene.run.drift().await?;
    let periods = &drift.periods;
    let line = |name, ink: Ink, score: fn(&Period) -> f64| {
        score_line(name, ink, (0..).map(f64::from).zip(periods.iter().map(score)))
    };
    let lines = [
        line("trained once", Ink::Accent, |period| period.trained_once),
        line("retrained on the past", Ink::Contrast, |period| period.retrained),
        line("trained on itself", Ink::Muted, |period| period.trained_on_itself),
    ];
    let names: Vec<String> = periods.iter().map(|period| period.name.clone()).collect();
    let x =
        Axis::new("Period", Unit::Plain, None, [-0.25, periods.len() as f64 - 0.75]).naming(&names);
    let (first, last) = (&periods[0], &periods[periods.len() - 1]);
    let caveat = match periods.iter().filter(|period| period.has_one_class).count() {
        0 => "The test rows are in no period.".into(),
        lopsided => format!("Mind that there is only one class in {}.", count(lopsided, "period")),
    };
    let caption = format!(
        "Trained on the first period alone, the model goes from {} to {}. Retrained before each period on all earlier ones, it ends at {}. {caveat}",
        spoken(first.trained_once),
        spoken(last.trained_once),
        spoken(last.retrained)
    );
    Ok(lines::draw(size, x, score_axis(drift.measure, &lines, 0.0), &lines, |_| Target::Nothing)
        .figure
        .titled("Drift", caption))
}

pub async fn moved(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let bar = |Moved { feature, distance, medians: [before, after], unit }: Moved| {
        let medians = format!("median {} → {}", unit.format(before), unit.format(after));
        Bar {
            parts: vec![(distance, Ink::Accent.into())],
            value: format!("{distance:.2}   {medians}"),
            target: Target::set(&X, &feature),
            tip: format!("{feature}\ndistance: {distance:.2}\n{medians}"),
            name: feature,
        }
    };
    let bars: Vec<Bar> =
        scene.run.moved().await?.into_iter().take(bars::capacity(size)).map(bar).collect();
    let summary =
        format!("Moved most: {}.", list(&Vec::from_iter(bars.iter().map(|bar| &bar.name))));
    let caption = "From the period that is learnt from to the last. 0 means the same spread of values, and 1 no overlap.";
    Ok(bars::draw(size, &bars, &[]).described("Features that moved", caption, summary))
}

pub async fn evasion(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (evasion, disguise) =
        (scene.run.evasion().await?, scene.run.settings.choice::<Disguise>(&DISGUISE));
    let (levels, last) = (&evasion.levels, &evasion.levels[evasion.levels.len() - 1]);
    let line = |name, ink: Ink, score: &dyn Fn(&Level) -> f64| {
        score_line(name, ink, levels.iter().map(|own| (own.overhead, score(own))))
    };
    let lines = [
        line("as trained", Ink::Accent, &|level| level.as_trained),
        line("retrained", Ink::Contrast, &|level| level.retrained),
        line("baseline", Ink::Muted, &|_| evasion.baseline),
    ];
    let overheads = levels.iter().map(|level| level.overhead);
    let x = match disguise {
        Disguise::Delay => Axis::new(
            "Mean delay of a packet",
            Unit::Seconds,
            Some(LogScale { knee: 0.001 }),
            overheads,
        ),
        _ => Axis::new("Extra bytes", Unit::Share, None, overheads),
    };
    let caption = format!(
        "The features are measured again from the changed packets. At a cost of {}, the model goes from {} to {}; an observer who retrains on such traffic gets {}. Click to apply a level.",
        x.unit.format_to(last.overhead, 2),
        spoken(levels[0].as_trained),
        spoken(last.as_trained),
        spoken(last.retrained)
    );
    let apply = |overhead: f64| {
        let amount = levels
            .iter()
            .find(|level| level.overhead == overhead)
            .map(|level| level.amount)
            .filter(|&own| own > 0.0);
        Target::set(disguise.setting(), amount.map_or(UNSET.into(), |amount| amount.to_string()))
    };
    let mut chart =
        lines::draw(size, x.padded(), score_axis(evasion.measure, &lines, 0.1), &lines, apply);
    let unit = [Unit::Bytes, Unit::Seconds, Unit::Share][disguise as usize];
    let mut last_label = f32::NEG_INFINITY;
    for level in &levels[1..] {
        let (x, amount) = (chart.frame.x.pixel(level.overhead), unit.format(level.amount));
        if x - last_label > text_width(&amount) {
            let at = (
                x.min(chart.frame.area.right - text_width(&amount) / 2.0),
                chart.frame.area.bottom - 9.0,
            );
            chart.figure.add(Text::new(at, amount).small().muted());
            last_label = x;
        }
    }
    let in_force = scene.run.settings.optional_number(disguise.setting());
    levels
        .iter()
        .filter(|level| Some(level.amount) == in_force)
        .for_each(|level| chart.mark_x(level.overhead));
    Ok(chart.figure.titled("Evasion", caption))
}

pub async fn what_if(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let selected =
        scene.selected.as_ref().map(|selected| &selected.rows[..]).filter(|rows| !rows.is_empty());
    let (found, fit) = (scene.run.what_if(selected).await?, scene.run.fit().await?);
    let (name, unit) = fit
        .job
        .target
        .as_ref()
        .map(|target| (target.name.as_str(), target.unit))
        .unwrap_or_default();
    let line = |name, ink: Ink, value: fn(&Point) -> f64| {
        Line::new(name, ink, found.curve.iter().map(|own| (own.factor, value(own))))
    };
    let lines = [
        line("carried through", Ink::Accent, |own| own.carried),
        line("changed alone", Series::Class(1).into(), |own| own.alone),
    ];
    let x = Axis::new(
        &format!("{}, as a multiple of what it is", found.input),
        Unit::Plain,
        Some(LogScale::below(0.01)),
        [0.24, 4.1],
    );
    let y = Axis::new(
        &format!("Predicted {name}"),
        unit,
        fit.target_transform.log,
        lines::values(&lines),
    )
    .padded();
    let mut chart = lines::draw(size, x, y, &lines, |_| Target::Nothing);
    chart.add_cut(
        false,
        found.asked.factor,
        &format!("× {}", Unit::Plain.format(found.asked.factor)),
        &FACTOR,
    );
    let carried = match found.carried.is_empty() {
        true => "No other input follows it.".into(),
        false => format!(
            "Carried through {}, it goes to {}.",
            list(&found.carried),
            unit.format(found.asked.carried)
        ),
    };
    let caption = format!(
        "With {} alone changed, the {} goes from {} to {}. {carried} Beyond the values that it was trained on, a model only guesses.",
        found.input,
        if found.rows == 1 {
            "prediction for the selected row".into()
        } else {
            format!("median prediction for {}", count(found.rows, scene.noun()))
        },
        unit.format(found.now),
        unit.format(found.asked.alone)
    );
    Ok(chart.figure.titled("What if", caption))
}
