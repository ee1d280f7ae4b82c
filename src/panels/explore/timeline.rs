//! Traffic over time, with a timeline's labels drawn over it.

use super::Scene;
use crate::base::stats::Moments;
use crate::base::words::{capitalised, count};
use crate::base::{Pace, Result, Unit};
use crate::experiment::files::Files;
use crate::experiment::labels::clock::{CLOCK_OFFSET, ZONE_STEP_SECONDS};
use crate::experiment::labels::timeline::Timeline;
use crate::experiment::labels::{Labelled, Method};
use crate::experiment::view::{AMOUNT, Amount};
use crate::plot::{
    Area, Axis, Chart, Drag, Figure, Handle, Ink, LegendEntry, Mark, Series, Size, Target, Text,
};
use crate::refuse;
use crate::table::{Dataset, NO_TIME};

const RIBBON_HEIGHT: f32 = 22.0;

/// Places moments on the time axis. Files recorded on different days are compared from their own
/// starts, unless a timeline ties them to the clock.
pub struct Clock {
    pub unit: Unit,
    starts_ns: Vec<i64>,
}

impl Clock {
    pub fn new(files: &Files, labelled: &Labelled) -> Self {
        let inputs = files.inputs();
        if inputs.is_empty() || matches!(labelled.method, Method::Timeline(_)) {
            return Self { unit: Unit::Clock, starts_ns: vec![0; files.data.len()] };
        }
        Self {
            unit: Unit::Seconds,
            starts_ns: inputs.iter().map(|input| input.capture.time_span_ns().0).collect(),
        }
    }

    /// Where a row starts. Without a clock, its number stands in.
    pub fn place_of(&self, dataset: &Dataset, row: u32) -> f64 {
        let origin = &dataset.origins[row as usize];
        if dataset.has_times() {
            self.seconds(origin.file, origin.time_ns)
        } else {
            f64::from(row + 1)
        }
    }

    pub fn axis(&self, dataset: &Dataset, places: impl Iterator<Item = f64>) -> Axis {
        let mut axis = match self.unit {
            _ if !dataset.has_times() => Axis::new("Row", Unit::Packets, None, places),
            Unit::Clock => Axis::new("Time (UTC)", self.unit, None, places),
            _ => Axis::new("Time since the start of the file", self.unit, None, places),
        };
        axis.is_time = true;
        axis
    }

    pub fn axis_of_rows(&self, dataset: &Dataset, rows: &[u32]) -> Axis {
        self.axis(dataset, rows.iter().map(|&row| self.place_of(dataset, row))).padded()
    }

    pub fn seconds(&self, file: u32, time_ns: i64) -> f64 {
        if time_ns == NO_TIME {
            f64::NAN
        } else {
            (time_ns - self.starts_ns[file as usize]) as f64 / 1e9
        }
    }
}

pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (files, dataset) = (scene.run.files().await?, &scene.labelled.dataset);
    let (clock, inputs, legend) =
        (Clock::new(&files, &scene.labelled), files.inputs(), scene.class_legend());
    let ends = dataset.origins.iter().flat_map(|origin| {
        [origin.time_ns, origin.end_ns].map(|time| clock.seconds(origin.file, time))
    });
    if ends.clone().all(f64::is_nan) {
        refuse!("These rows have no times.");
    }
    let last = last_before_silence(ends.clone());
    let (later, ends) = (
        ends.clone().step_by(2).filter(|&start| start > last).count(),
        ends.filter(|&time| time <= last),
    );
    let timeline = if matches!(scene.labelled.method, Method::Timeline(_)) {
        Some(scene.run.timeline().await?)
    } else {
        None
    };
    let x = clock.axis(dataset, ends);
    let (start, span) = (x.at_share(0.0), x.at_share(1.0) - x.at_share(0.0));
    let width = Axis::round_time(span / f64::from(size.width / 4.0));
    let bins = (span / width) as usize + 1;

    // One series for each class, or one for all under a timeline; and one for the selection.
    let in_bytes =
        dataset.has_packets() && scene.run.settings.choice::<Amount>(&AMOUNT) == Amount::Bytes;
    let (mut rates, mut selected, mut pace) =
        (vec![vec![0.0; bins]; legend.len()], vec![0.0; bins], Pace::default());
    for (row, origin) in (0..).zip(dataset.origins.iter()) {
        let series = legend
            .iter()
            .position(|entry| entry.series == scene.class_series(row))
            .filter(|_| timeline.is_none());
        let (rates, is_selected) = (&mut rates[series.unwrap_or(0)], scene.is_selected(row));
        let mut add = |time_ns: i64, amount: f64| {
            let seconds = clock.seconds(origin.file, time_ns);
            let amount = if seconds <= last { amount } else { 0.0 };
            let bin = (((seconds - start) / width) as usize).min(bins - 1);
            rates[bin] += amount / width;
            selected[bin] += if is_selected { amount / width } else { 0.0 };
        };
        match inputs.get(origin.file as usize) {
            Some(input) => {
                dataset.packets(row).iter().map(|&index| input.capture.packet(index)).for_each(
                    |packet| {
                        add(packet.time_ns, if in_bytes { packet.wire_len.into() } else { 1.0 })
                    },
                )
            }
            None if origin.time_ns != NO_TIME => add(origin.time_ns, 1.0),
            None => {}
        }
        pace.spend(20 + 10 * origin.packets.len()).await;
    }

    let what = if in_bytes {
        "bytes".into()
    } else if dataset.has_packets() {
        "packets".into()
    } else {
        scene.nouns()
    };
    let peak = rates.iter().flatten().copied().fold(0.0, f64::max);
    let headroom =
        if timeline.is_some() { 1.0 + 1.5 * f64::from(RIBBON_HEIGHT / size.height) } else { 1.0 };
    let y = Axis::from_zero(
        &capitalised(&format!("{what} per second")),
        if in_bytes { Unit::BytesPerSecond } else { Unit::PerSecond },
        [peak * headroom],
    );
    let mut chart = Chart::new(size, x, y, &legend);
    let frame = chart.frame.clone();
    let steps = |rates: &[f64]| -> Vec<_> {
        let corners = rates.iter().enumerate().flat_map(|(bin, &rate)| {
            [bin, bin + 1]
                .map(|edge| frame.area.hold(frame.place(start + edge as f64 * width, rate)))
        });
        [(frame.area.left, frame.area.bottom)]
            .into_iter()
            .chain(corners)
            .chain([(frame.area.right, frame.area.bottom)])
            .collect()
    };
    for (entry, rates) in
        legend.iter().zip(&rates).filter(|(_, rates)| rates.iter().any(|&rate| rate > 0.0))
    {
        let ink = if timeline.is_some() { Ink::Text } else { entry.series.into() };
        chart.figure.add(Mark::Polygon { points: steps(rates), paint: ink.at(0.15) });
        chart.figure.overlay.push(Mark::line(steps(rates), ink.at(0.9), 1.0));
    }
    if scene.selected.is_some() {
        chart
            .figure
            .overlay
            .push(Mark::Polygon { points: steps(&selected), paint: Ink::Text.at(0.75) });
    }
    for bin in (0..bins).filter(|&bin| rates.iter().any(|rates| rates[bin] > 0.0)) {
        let (from, to) = (start + bin as f64 * width, start + (bin + 1) as f64 * width);
        let named = legend.iter().zip(&rates).filter(|(_, rates)| rates[bin] > 0.0).take(12);
        let lines = named.map(|(entry, rates)| {
            format!(
                "\n{}: {}",
                if timeline.is_some() { "all" } else { &entry.name },
                frame.y.unit.format(rates[bin])
            )
        });
        let area = Area {
            left: frame.x.pixel(from),
            right: frame.x.pixel(to).min(frame.area.right),
            ..frame.area
        };
        chart.figure.add_hit(
            area,
            Target::Period(from, to),
            format!("{}{}", clock.unit.format_to(from, 5), lines.collect::<String>()),
        );
    }
    let mut caption = format!(
        "In bins of {}. Drag over a stretch to select its {}.",
        Unit::Seconds.format(width),
        scene.nouns()
    );
    if later > 0 {
        caption += &format!(" Not drawn: {} after a long silence.", count(later, scene.noun()));
    }
    if let Some(timeline) = timeline {
        add_labels(scene, &timeline, &legend, &mut chart);
        caption = format!(
            "{} Drag the ribbon to move the labels. {caption}",
            timeline.describe(&scene.run.settings)
        );
    }
    let summary = format!(
        "{} over {}, peaking at {}.",
        count(dataset.len(), scene.noun()),
        Unit::Seconds.format(span),
        frame.y.unit.format(peak)
    );
    Ok(chart.figure.described("Traffic over time", caption, summary))
}

/// The last time worth drawing. A few stragglers after a silence that takes up nearly the whole
/// span would squeeze everything else into one bin.
fn last_before_silence(times: impl Iterator<Item = f64> + Clone) -> f64 {
    let all: Moments = times.clone().filter(|time| !time.is_nan()).collect();
    let (early, late) =
        (all.min() + 0.02 * (all.max() - all.min()), all.max() - 0.02 * (all.max() - all.min()));
    let before: Moments = times.clone().filter(|&time| time <= early).collect();
    let is_silent = times.clone().all(|time| !(early < time && time < late));
    if is_silent && before.count() > 0.8 * all.count() && before.max() > before.min() {
        before.max()
    } else {
        all.max()
    }
}

/// States as bands, events as pins, and numbers as a line, on a ribbon that can be dragged.
fn add_labels(scene: &Scene, timeline: &Timeline, legend: &[LegendEntry], chart: &mut Chart) {
    let (settings, frame, figure) = (&scene.run.settings, &chart.frame, &mut chart.figure);
    let (offset, area) = (timeline.offset(settings), frame.area);
    let ribbon = Area { bottom: area.top + RIBBON_HEIGHT, ..area };
    figure.add(Mark::rectangle(ribbon, Ink::Text.at(0.06)));
    let pixel = |time_ns: i64| frame.x.pixel(time_ns as f64 / 1e9);
    let (places, ends): (Vec<f32>, Vec<Option<f32>>) =
        timeline.utc_spans_ns(offset).map(|(start, end)| (pixel(start), end.map(pixel))).unzip();
    let holds_events = timeline.holds_events(settings) && timeline.layout.end.is_none();
    if timeline.values.is_numeric() {
        let values = timeline.values.usable_in(&Vec::from_iter(0..places.len() as u32));
        let (low, high) = values
            .iter()
            .fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)));
        let height = |entry: usize| {
            area.bottom
                - ((timeline.values.usable(entry as u32) - low) / (high - low).max(1e-300)) as f32
                    * (area.height() - RIBBON_HEIGHT - 4.0)
        };
        let line = places
            .iter()
            .enumerate()
            .map(|(entry, &x)| (x, height(entry)))
            .filter(|&at| area.contains(at));
        figure.overlay.push(Mark::line(line, Ink::Accent, 2.0));
        let range = format!(
            "↔ the label, from {} to {}",
            Unit::Plain.format(low),
            Unit::Plain.format(high)
        );
        figure.overlay.push(Text::new(ribbon.centre(), range).paint(Ink::Accent).into());
    }
    for (entry, &x) in
        places.iter().enumerate().filter(|_| !timeline.values.is_numeric()).take(2000)
    {
        let name = timeline.values.values.text(entry).unwrap_or_default();
        let class = scene
            .labelled
            .originals
            .iter()
            .find(|original| original.0 == name)
            .map(|original| Series::Class(original.2));
        let series = class
            .filter(|class| legend.iter().any(|entry| entry.series == *class))
            .unwrap_or(Series::Class(u32::MAX));
        if holds_events && area.contains((x, area.top)) {
            figure.add(Mark::line([(x, area.top), (x, area.bottom)], series.at(0.35), 1.0));
            figure.overlay.push(Mark::marker((x, ribbon.centre().1), series, 5.0, series));
        } else if !holds_events {
            let end = ends[entry].map(|end| end.max(x + 2.0)).or(places.get(entry + 1).copied());
            let band = Area::between(
                area.hold((x, area.top)),
                area.hold((end.unwrap_or(area.right), area.bottom)),
            );
            figure.marks.extend([
                Mark::rectangle(band, series.at(0.1)),
                Mark::rectangle(Area { bottom: ribbon.bottom, ..band }, series.at(0.35)),
            ]);
            figure.overlay.extend((band.width() > 30.0).then(|| {
                Text::new((band.centre().0, ribbon.centre().1), name)
                    .small()
                    .within(band.width())
                    .into()
            }));
        }
    }
    let per_pixel =
        (frame.x.value(area.left) - frame.x.value(area.right)) / f64::from(area.width());
    // Over days of traffic, the labels trail the pointer, or one pixel would jump a whole zone.
    let drag = Drag::Sideways {
        value: offset,
        per_pixel: per_pixel.max(-120.0),
        notch: ZONE_STEP_SECONDS as f64,
    };
    figure.handles.push(Handle::new(ribbon, CLOCK_OFFSET.key, drag));
}
