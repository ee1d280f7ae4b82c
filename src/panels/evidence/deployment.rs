//! What a detector's scores come to where its target is rare.

use crate::base::words::thousands;
use crate::base::{Result, Unit};
use crate::evaluate::deployment::{BASE_RATE, Deployment};
use crate::experiment::operating::{AtWork, FPR};
use crate::learn::LogScale;
use crate::panels::{Scene, Sheet, SheetLine};
use crate::plot::lines::{self, Line};
use crate::plot::{Axis, Figure, Ink, Size, Target};
use crate::refuse;

fn alerts(number: f64) -> String {
    if number >= 100.0 { thousands(number.round() as usize) } else { Unit::Plain.format(number) }
}

/// Where no false alert was seen, the most that their rate could be: the rule of three, at 95%.
fn unseen_rate(scene: &Scene, work: &AtWork) -> Option<f64> {
    (work.outlook.false_positive_rate == 0.0 && !scene.run.settings.is_set(&FPR))
        .then(|| (3.0 / work.negatives as f64).min(1.0))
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
    if let Some(rate) = unseen_rate(scene, &work) {
        caption += &format!(
            " No false alert among {} rows does not mean none: there could be {} a day.",
            thousands(work.negatives),
            alerts(deployment.outlook(outlook.recall, rate).false_alerts_per_day)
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
    if outlook.precision.is_nan() {
        refuse!(
            "It raises no alert for {}, so there is no precision. Lower the threshold, or choose another positive class.",
            work.positive
        );
    }
    let precision = |base_rate, false_positive_rate| {
        Deployment { base_rate, ..work.deployment }
            .outlook(outlook.recall, false_positive_rate)
            .precision
    };
    let rates = (0..=50).map(|step| 0.5 * libm::pow(10.0, f64::from(step - 50) * 0.094));
    let line = |name, ink: Ink, own| {
        Line::new(name, ink, rates.clone().map(|rate| (rate, precision(rate, own))))
    };
    let worst = unseen_rate(scene, &work);
    let lines = match worst {
        Some(rate) => {
            vec![line("as measured", Ink::Accent, 0.0), line("at worst", Ink::Contrast, rate)]
        }
        None => vec![line("", Ink::Accent, outlook.false_positive_rate)],
    };
    let x = Axis::new("Base rate", Unit::Share, Some(LogScale::below(1e-5)), rates.clone());
    let mut chart = lines::draw(
        size,
        x,
        Axis::new("Precision", Unit::Share, None, [0.0, 1.03]),
        &lines,
        |_| Target::Nothing,
    );
    chart.add_cut(false, chosen, &format!("1 in {}", alerts(1.0 / chosen.max(1e-12))), &BASE_RATE);
    let caption = match worst {
        Some(rate) => format!(
            "No false alert was seen, but {} rows cannot rule out a rate of {}. Then {} of the alerts would be right at the line, which can be dragged.",
            thousands(work.negatives),
            Unit::Share.format_to(rate, 2),
            Unit::Share.format_to(precision(chosen, rate), 2)
        ),
        None => format!(
            "Recall and the false-positive rate stay as they are, yet the rarer {} is, the fewer alerts are right: {} at the line, which can be dragged.",
            work.positive,
            Unit::Share.format_to(outlook.precision, 2)
        ),
    };
    Ok(chart.figure.titled("Precision by base rate", caption))
}
