//! What a detector's scores come to where its target is rare.

use crate::base::words::thousands;
use crate::base::{Result, Unit};
use crate::evaluate::deployment::{BASE_RATE, Deployment};
use crate::experiment::operating::FPR;
use crate::learn::LogScale;
use crate::panels::{Scene, Sheet, SheetLine};
use crate::plot::lines::{self, Line};
use crate::plot::{Axis, Figure, Ink, Size, Target};

fn alerts(number: f64) -> String {
    if number >= 100.0 { thousands(number.round() as usize) } else { Unit::Plain.format(number) }
}

pub async fn day(scene: &Scene<'_>) -> Result<Sheet> {
    let work = scene.run.at_work().await?;
    let (outlook, deployment) = (work.outlook, work.deployment);
    let cells = vec![
        work.threshold.map_or("likeliest".into(), |threshold| Unit::Plain.format(threshold)),
        Unit::Plain.format(outlook.recall),
        Unit::Plain.format(outlook.false_positive_rate),
        alerts(outlook.true_alerts_per_day),
        alerts(outlook.false_alerts_per_day),
        alerts(outlook.misses_per_day),
        if outlook.precision.is_nan() { "–".into() } else { format!("{:.3}", outlook.precision) },
    ];
    let mut caption = format!(
        "Of {} {} a day, {} are {}.",
        alerts(deployment.per_day),
        scene.nouns(),
        alerts(deployment.per_day * deployment.base_rate),
        work.positive
    );
    if outlook.false_positive_rate == 0.0 && !scene.run.settings.is_set(&FPR) {
        // The rule of three: the 95% upper limit after no event in n trials.
        let most = deployment
            .outlook(outlook.recall, (3.0 / work.negatives as f64).min(1.0))
            .false_alerts_per_day;
        caption += &format!(
            " No false alert among {} rows does not mean none: there could be {} a day.",
            thousands(work.negatives),
            alerts(most)
        );
    }
    let headings = [
        "Threshold",
        "Recall",
        "False-positive rate",
        "True alerts",
        "False alerts",
        "Missed",
        "Precision",
    ];
    Ok(Sheet::new(
        "A day at work",
        caption,
        &headings,
        [SheetLine { name: work.positive, cells, ..SheetLine::default() }],
    ))
}

pub async fn by_base_rate(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let work = scene.run.at_work().await?;
    let (outlook, chosen) = (work.outlook, work.deployment.base_rate);
    let precision = |base_rate| {
        Deployment { base_rate, ..work.deployment }
            .outlook(outlook.recall, outlook.false_positive_rate)
            .precision
    };
    let rates = (0..=50).map(|step| 0.5 * libm::pow(10.0, f64::from(step - 50) * 0.094));
    let lines = [Line::new("", Ink::Accent, rates.clone().map(|rate| (rate, precision(rate))))];
    let x = Axis::new("Base rate", Unit::Share, Some(LogScale::below(1e-5)), rates);
    let mut chart = lines::draw(
        size,
        x,
        Axis::new("Precision", Unit::Share, None, [0.0, 1.03]),
        &lines,
        |_| Target::Nothing,
    );
    chart.add_cut(false, chosen, &format!("1 in {}", alerts(1.0 / chosen.max(1e-12))), &BASE_RATE);
    let caption = format!(
        "Recall and the false-positive rate stay as they are, yet the rarer {} is, the fewer alerts are right: {} at the line, which can be dragged.",
        work.positive,
        Unit::Share.format_to(outlook.precision, 2)
    );
    Ok(chart.figure.titled("Precision by base rate", caption))
}
