//! One column over time, as trend, season and residual.

use super::Scene;
use super::timeline::Clock;
use crate::base::stats::{Moments, quantile};
use crate::base::words::{count, list};
use crate::base::{Result, Unit, pause};
use crate::experiment::view::{BAND, PERIOD, SERIES_STEP};
use crate::learn::series::{decompose, interpolate, likely_period};
use crate::plot::{Area, Axis, Chart, Figure, Ink, Mark, Size, Target};
use crate::refuse;

const MOST_STEPS: f64 = 5000.0;

pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (settings, dataset, column) =
        (&scene.run.settings, &scene.labelled.dataset, scene.run.free_axes().await?.x);
    let clock = Clock::new(&*scene.run.files().await?, &scene.labelled);
    let known = dataset
        .all_rows()
        .into_iter()
        .map(|row| (clock.place_of(dataset, row), column.usable(row)));
    let mut known: Vec<(f64, f64)> =
        known.filter(|(time, value)| !time.is_nan() && !value.is_nan()).collect();
    known.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut gaps: Vec<f64> =
        known.windows(2).map(|pair| pair[1].0 - pair[0].0).filter(|&gap| gap > 0.0).collect();
    if gaps.len() < 7 {
        refuse!("A series needs values of {} at eight or more times.", column.name);
    }
    let span = known[known.len() - 1].0 - known[0].0;
    let step = settings
        .optional_number(&SERIES_STEP)
        .unwrap_or_else(|| Axis::round_time((quantile(&mut gaps, 0.5) * 0.999).max(span / 1000.0)));
    if !(7.0..MOST_STEPS).contains(&(span / step)) {
        refuse!(
            "A series needs from 8 to 5,000 steps, and this spans {}. Choose another length to take the mean over.",
            Unit::Seconds.format(span)
        );
    }
    let (start, slot) =
        ((known[0].0 / step + 1e-6).floor(), |time: f64| (time / step + 1e-6).floor());
    let mut bins = vec![Moments::default(); (slot(known[known.len() - 1].0) - start) as usize + 1];
    known.iter().for_each(|&(time, value)| bins[(slot(time) - start) as usize].add(value));
    let mut values: Vec<f64> = bins.iter().map(Moments::mean).collect();
    interpolate(&mut values);
    pause().await;
    let period = settings
        .optional_number(&PERIOD)
        .map(|period| period as usize)
        .or_else(|| likely_period(&values));
    if period.is_some_and(|period| 2 * period > values.len()) {
        refuse!(
            "The series is {} long, and a season must fit in twice. Choose a shorter period.",
            count(values.len(), "step")
        );
    }
    let parts =
        decompose(&values, period.unwrap_or((values.len() / 10).max(2) | 1), period.is_some());
    let reach = settings.number(&BAND) * parts.spread;
    let (time, expected) = (
        |place: usize| (start + place as f64) * step,
        |place: usize| parts.trend[place] + parts.season[place],
    );
    let outside: Vec<usize> =
        (0..values.len()).filter(|&place| parts.residuals[place].abs() > reach).collect();

    let x = clock.axis(dataset, [time(0), time(values.len() - 1)].into_iter());
    let along = |values: &[f64]| -> Vec<(f64, f64)> {
        values.iter().enumerate().map(|(place, &value)| (time(place), value)).collect()
    };
    let has_room = size.height >= 330.0;
    let strips = [
        (
            column.name.as_str(),
            &values,
            match period {
                _ if !has_room => 1.0,
                Some(_) => 0.5,
                None => 0.72,
            },
        ),
        ("Season", &parts.season, 0.22),
        ("Residual", &parts.residuals, 0.28),
    ];
    let (mut figure, mut top) = (Figure::new(size), 0.0);
    for (strip, (name, own, share)) in strips
        .into_iter()
        .take(if has_room { 3 } else { 1 })
        .enumerate()
        .filter(|(strip, _)| *strip != 1 || period.is_some())
    {
        let centre = |place: usize| if strip == 0 { expected(place) } else { 0.0 };
        let edges = |sign: f64| {
            (0..values.len())
                .filter(|_| strip != 1)
                .map(move |place| (time(place), centre(place) + sign * reach))
        };
        let y = Axis::new(
            name,
            column.unit,
            None,
            own.iter().copied().chain(edges(1.0).chain(edges(-1.0)).map(|point| point.1)),
        )
        .padded();
        let is_last = strip == 2 || !has_room;
        let mut chart = Chart::strip(
            Size { height: size.height * share + if is_last { 0.0 } else { 32.0 }, ..size },
            x.clone(),
            y,
            is_last,
        );
        let band =
            edges(1.0).chain(edges(-1.0).rev()).map(|(x, y)| chart.frame.place(x, y)).collect();
        chart.figure.add(Mark::Polygon { points: band, paint: Ink::Accent.at(0.15) });
        chart.figure.marks.extend(chart.curve(along(own), Ink::Text, 1.0));
        chart.figure.marks.extend(chart.curve(
            along(&parts.trend).into_iter().filter(|_| strip == 0),
            Ink::Accent,
            2.0,
        ));
        for &place in outside.iter().filter(|_| strip != 1) {
            let at = chart.frame.place(time(place), own[place]);
            chart.figure.add(Mark::dot(at, 3.5, Ink::Contrast));
            let tip = format!(
                "{}\n{}, not {}",
                x.unit.format(time(place)),
                column.unit.format(values[place]),
                column.unit.format(expected(place))
            );
            chart.figure.hits.extend((strip == 0).then(|| crate::plot::Hit {
                area: Area::around(at, 12.0, 12.0),
                target: Target::Period(time(place), (time(place) + step).next_down()),
                tip,
            }));
        }
        figure.paste(chart.figure, (0.0, top));
        top += size.height * share;
    }
    let season = period
        .map_or("no season".into(), |period| format!("a season of {}", count(period, "step")));
    let filled = bins.iter().filter(|bin| bin.count() == 0.0).count();
    let step_name =
        if dataset.has_times() { Unit::Seconds.format(step) } else { count(step as usize, "row") };
    let caption = format!(
        "Means over {step_name}, with {} interpolated, and {season}. The heavy line is the trend; {} outside the band.",
        count(filled, "gap"),
        count(outside.len(), "point")
    );
    let when: Vec<String> = outside.iter().map(|&place| x.unit.format(time(place))).collect();
    Ok(figure.described(
        "Trend and season",
        caption,
        format!(
            "{} over time. Outside the band: {}.",
            column.name,
            if when.is_empty() { "nothing".into() } else { list(&when) }
        ),
    ))
}
