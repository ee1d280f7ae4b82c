//! Reading a confusion matrix, and choosing between two detectors.

use serde_json::json;

use super::{Exercise, Task, between};
use crate::base::{Random, Unit};
use crate::evaluate::deployment::Deployment;
use crate::plot::lines::Line;
use crate::plot::{Axis, Ink, LegendEntry, Series, Size};

pub fn matrix(random: &mut Random) -> Exercise {
    let (attacks, normal) = (between(random, 4, 20) * 10.0, between(random, 8, 40) * 100.0);
    let (found, false_alerts) =
        ((attacks * between(random, 55, 95) / 100.0).round(), between(random, 12, 90));
    let (recall, rate, one_in) =
        (found / attacks, false_alerts / normal, [500.0, 1000.0, 5000.0][random.below(3)]);
    let at_work =
        Deployment { base_rate: 1.0 / one_in, per_day: 1.0 }.outlook(recall, rate).precision;
    let (precision, show) = (found / (found + false_alerts), |number| Unit::Plain.format(number));
    let tasks = vec![
        Task::number(
            "What is its precision for attacks?",
            precision,
            format!(
                "Of the flagged flows, {found} / ({found} + {false_alerts}) = {} are attacks.",
                show(precision)
            ),
        ),
        Task::number(
            "What is its recall?",
            recall,
            format!("Of the attacks, {found} / {attacks} = {} are flagged.", show(recall)),
        ),
        Task::number(
            "What is its false-positive rate?",
            rate,
            format!("Of the normal flows, {false_alerts} / {normal} = {} are flagged.", show(rate)),
        ),
        Task::number(
            format!("What will its precision be where 1 flow in {one_in} is an attack?"),
            at_work,
            format!(
                "Each attack brings {0} true alerts and {1} × {2} false ones: {0} / ({0} + {3}) = {4}.",
                show(recall),
                one_in - 1.0,
                show(rate),
                show((one_in - 1.0) * rate),
                show(at_work)
            ),
        ),
    ];
    let counts = [[found, attacks - found], [false_alerts, normal - false_alerts]];
    let line = |(name, cells): (&str, [f64; 2])| {
        vec![name.into(), cells[0].to_string(), cells[1].to_string()]
    };
    let headings = ["Actually", "Flagged", "Not flagged"].map(String::from).to_vec();
    let table = [headings]
        .into_iter()
        .chain(["an attack", "normal"].into_iter().zip(counts).map(line))
        .collect();
    Exercise {
        table,
        ..Exercise::new(
            "A detector of attacks was tried on some flows.",
            &json!({"counts": counts, "one_in": one_in}),
            tasks,
        )
    }
}

pub fn curves(random: &mut Random) -> Exercise {
    // In percent. One is quick off the mark, and the other gets further.
    let (start, late) = (between(random, 10, 13) * 5.0, between(random, 12, 16) * 5.0);
    let quick = [(0.0, 0.0), (5.0, start), (10.0, start + 5.0), (late, 90.0), (100.0, 100.0)];
    let early = between(random, 5, 8) * 5.0;
    let thorough = [
        (0.0, 0.0),
        (5.0, 15.0),
        (10.0, 35.0),
        (early, 90.0),
        (early + 20.0, 98.0),
        (100.0, 100.0),
    ];
    let (quick_place, limit) = (random.below(2), [5.0, 10.0][random.below(2)]);
    let mut curves = [quick.to_vec(), thorough.to_vec()];
    curves.swap(0, quick_place);
    let names = ["A", "B"];
    let recall = |curve: &[(f64, f64)]| {
        curve.iter().find(|point| point.0 == limit).map_or(0.0, |point| point.1)
    };
    let (first, second) = (names[quick_place], names[1 - quick_place]);
    let tasks = vec![
        Task::choice(
            format!(
                "Analysts can bear a false-positive rate of {limit}% at most. Which detector finds more?"
            ),
            &names,
            quick_place,
            format!(
                "{first}. At {limit}% across, it is {}% up, and {second} only {}%.",
                recall(&quick),
                recall(&thorough)
            ),
        ),
        Task::choice(
            "A first filter must pass on 90% of the attacks. Which raises fewer false alerts doing that?",
            &names,
            1 - quick_place,
            format!(
                "{second}. It reaches 90% at a false-positive rate of {early}%, and {first} only at {late}%. Where curves cross, the area under them decides nothing."
            ),
        ),
    ];
    let (axis, size) = (
        |name| Axis::new(name, Unit::Share, None, [0.0, 1.0]),
        Size { width: 480.0, height: 440.0 },
    );
    let legend = Vec::from_iter((0..).zip(names).map(|(class, name)| LegendEntry {
        series: Series::Class(class),
        name: name.into(),
        rows: 0,
    }));
    let mut chart =
        crate::plot::Chart::new(size, axis("False-positive rate"), axis("Recall"), &legend);
    let lines = Vec::from_iter((0..).zip(&curves).map(|(class, curve)| {
        Line::new(
            names[class as usize],
            Ink::Series(Series::Class(class)),
            curve.iter().map(|&(x, y)| (x / 100.0, y / 100.0)),
        )
    }));
    for (class, line) in (0..).zip(&lines) {
        chart.figure.overlay.extend(chart.curve(line.points.iter().copied(), line.ink, 2.5));
        let marker = |&(x, y): &(f64, f64)| {
            crate::plot::Mark::marker(chart.frame.place(x, y), Series::Class(class), 4.0, line.ink)
        };
        chart.figure.overlay.extend(Vec::from_iter(line.points.iter().map(marker)));
    }
    let spelt = |place: usize| {
        Vec::from_iter(curves[place].iter().map(|(x, y)| format!("{y}% at {x}%"))).join(", ")
    };
    let summary = format!("Recall at each false-positive rate. A: {}. B: {}.", spelt(0), spelt(1));
    let exercise = Exercise::new(
        "Two detectors have these ROC curves.",
        &json!({"curves": curves, "limit": limit}),
        tasks,
    );
    Exercise { figures: vec![chart.figure.described("", "", summary)], ..exercise }
}
