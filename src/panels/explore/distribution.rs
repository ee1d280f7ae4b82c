//! One column's histogram and CDF, by class.

use std::rc::Rc;

use super::Scene;
use crate::base::stats::quantile;
use crate::base::words::{count, percent, thousands};
use crate::base::{Result, Unit, pause};
use crate::experiment::Weigh;
use crate::experiment::catalog::Stage;
use crate::plot::{Area, Axis, Chart, Figure, Ink, LegendEntry, Mark, Paint, Size, Target};
use crate::refuse;
use crate::table::Column;

const MOST_OVERLAID: usize = 3;

/// A column's usable values, ascending, for each entry of the class legend.
struct Sorted(Vec<Vec<f64>>);

impl Weigh for Sorted {
    fn bytes(&self) -> usize {
        self.0.iter().map(Weigh::bytes).sum()
    }
}

struct Distribution {
    column: Column,
    legend: Vec<LegendEntry>,
    sorted: Rc<Sorted>,
    selected: Vec<f64>,
    x: Axis,
    missing: String,
}

impl Distribution {
    async fn new(scene: &Scene<'_>, column: Column, axis: Option<Axis>) -> Result<Self> {
        let legend = scene.class_legend();
        let sort = |mut values: Vec<f64>| {
            values.sort_unstable_by(f64::total_cmp);
            values
        };
        let compute = async {
            let mut classes = Vec::new();
            for entry in &legend {
                let rows = (0..scene.labelled.dataset.len() as u32)
                    .filter(|&row| scene.class_series(row) == entry.series);
                classes.push(sort(column.usable_in(&rows.collect::<Vec<_>>())));
                pause().await;
            }
            Ok(Sorted(classes))
        };
        let sorted = scene
            .run
            .cached(Stage::Columns, &format!("sorted {}", column.identity()), compute)
            .await?;
        let ends = Vec::from_iter(
            sorted.0.iter().flat_map(|values| [values.first(), values.last()]).flatten().copied(),
        );
        if ends.is_empty() {
            refuse!("{} has no values.", column.name);
        }
        let x = match axis {
            Some(axis) => axis,
            None => scene.column_axis(&column, ends.into_iter()).await?,
        };
        let missing =
            match scene.labelled.dataset.len() - sorted.0.iter().map(Vec::len).sum::<usize>() {
                0 => String::new(),
                rows => format!(" {} without a usable value left out.", count(rows, scene.noun())),
            };
        let selected = sort(
            scene
                .selected
                .as_ref()
                .map(|selected| column.usable_in(&selected.rows))
                .unwrap_or_default(),
        );
        Ok(Self { column, legend, sorted, selected, x, missing })
    }

    fn classes(&self) -> impl Iterator<Item = (&LegendEntry, &Vec<f64>)> + Clone {
        self.legend.iter().zip(&self.sorted.0).filter(|(_, values)| !values.is_empty())
    }

    fn summary(&self) -> String {
        let medians = self.classes().take(20).map(|(entry, values)| {
            format!(
                "{} {}",
                entry.name,
                self.column.unit.format(quantile(&mut values.clone(), 0.5))
            )
        });
        format!(
            "The distribution of {}{}. Medians: {}.",
            self.column.name,
            if self.x.log.is_some() { ", on a log axis" } else { "" },
            medians.collect::<Vec<_>>().join("; ")
        )
    }

    /// Whole numbers get whole bins, or the bars would have a comb's gaps.
    fn edges(&self, bins: usize) -> Vec<f64> {
        let is_whole = self
            .sorted
            .0
            .iter()
            .flat_map(|values| values.iter().step_by(values.len() / 500 + 1))
            .all(|value| value.fract() == 0.0);
        let (low, high) = (self.x.at_share(0.0), self.x.at_share(1.0));
        let mut edges: Vec<f64> = match self.x.log {
            None if is_whole => {
                let step = ((high - low) / bins as f64).ceil();
                (0..=bins + 2)
                    .map(|bin| low.floor() - 0.5 + bin as f64 * step)
                    .take_while(|edge| edge - step < high)
                    .collect()
            }
            _ => (0..=bins)
                .map(|bin| self.x.at_share(bin as f64 / bins as f64))
                .map(|edge| if is_whole { edge.round() - 0.5 } else { edge })
                .collect(),
        };
        edges.dedup();
        edges.extend(edges.last().filter(|&&last| last < high).map(|_| high + 0.5));
        edges
    }
}

fn below(sorted: &[f64], edge: f64) -> usize {
    sorted.partition_point(|&value| value < edge)
}

pub async fn histogram(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let column = scene.run.free_axes().await?.x;
    let (name, field, unit) =
        (column.name.clone(), Axis::new(&column.name, column.unit, None, []).field(), column.unit);
    let target = |low: f64, high: f64| Target::Matching {
        filter: format!("{field} >= {low} && {field} < {high}"),
        title: format!("with {name} from {} to {}", unit.format(low), unit.format(high)),
    };
    Ok(histogram_of(scene, column, None, size, target).await?.figure)
}

/// `target` says what the bar between two values selects.
pub async fn histogram_of(
    scene: &Scene<'_>,
    column: Column,
    axis: Option<Axis>,
    size: Size,
    target: impl Fn(f64, f64) -> Target,
) -> Result<Chart> {
    let data = Distribution::new(scene, column, axis).await?;
    let edges = data.edges((size.width / 18.0).clamp(10.0, 60.0) as usize);
    let counts = |values: &[f64]| -> Vec<usize> {
        edges.windows(2).map(|bin| below(values, bin[1]) - below(values, bin[0])).collect()
    };
    // A few classes are compared by shares, since their sizes differ. More would hide each other.
    let as_shares = (2..=MOST_OVERLAID).contains(&data.classes().count());
    let (mut layers, mut floor) = (Vec::new(), vec![0.0; edges.len() - 1]);
    for (entry, values) in data.classes() {
        let whole = if as_shares { values.len() as f64 } else { 1.0 };
        let heights: Vec<f64> = counts(values)
            .iter()
            .zip(&floor)
            .map(|(&rows, floor)| floor + rows as f64 / whole)
            .collect();
        let below =
            if as_shares { floor.clone() } else { std::mem::replace(&mut floor, heights.clone()) };
        layers.push((entry.series, below, heights));
    }
    let tallest = layers.iter().flat_map(|layer| layer.2.iter().copied());
    let y = if as_shares {
        Axis::from_zero("Share of the class", Unit::Share, tallest)
    } else {
        Axis::from_zero(&crate::base::words::capitalised(&scene.nouns()), Unit::Packets, tallest)
    };
    let mut chart = Chart::new(size, data.x.clone(), y, &data.legend);
    let frame = chart.frame.clone();
    let place = |x: f64, y: f64| frame.area.hold(frame.place(x, y));

    let steps = |heights: &[f64]| -> Vec<_> {
        edges
            .windows(2)
            .zip(heights)
            .flat_map(|(bin, &height)| [place(bin[0], height), place(bin[1], height)])
            .collect()
    };
    for (series, below, heights) in &layers {
        let points: Vec<_> =
            steps(heights).into_iter().chain(steps(below).into_iter().rev()).collect();
        chart.figure.overlay.extend(as_shares.then(|| Mark::line(steps(heights), *series, 1.5)));
        chart
            .figure
            .add(Mark::Polygon { points, paint: series.at(if as_shares { 0.2 } else { 0.85 }) });
    }
    let by_class: Vec<(&LegendEntry, Vec<usize>)> =
        data.classes().map(|(entry, values)| (entry, counts(values))).collect();
    for ((bin, edges), selected) in edges.windows(2).enumerate().zip(counts(&data.selected)) {
        let area =
            Area { left: place(edges[0], 0.0).0, right: place(edges[1], 0.0).0, ..frame.area };
        if selected > 0 {
            chart.figure.overlay.push(Mark::rectangle(
                Area { top: area.bottom + 1.0, bottom: area.bottom + 5.0, ..area },
                Ink::Text,
            ));
        }
        let lines: String = by_class
            .iter()
            .filter(|(_, counts)| counts[bin] > 0)
            .take(12)
            .map(|(entry, counts)| format!("\n{}: {}", entry.name, thousands(counts[bin])))
            .collect();
        if !lines.is_empty() {
            let range =
                format!("{} to {}", frame.x.unit.format(edges[0]), frame.x.unit.format(edges[1]));
            chart.figure.add_hit(area, target(edges[0], edges[1]), format!("{range}{lines}"));
        }
    }
    let caption = format!(
        "How often each value occurs. Click a bar to select its {}.{}",
        scene.nouns(),
        data.missing
    );
    Ok(Chart { figure: chart.figure.described("Histogram", caption, data.summary()), frame })
}

pub async fn cdf(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let data = Distribution::new(scene, scene.run.free_axes().await?.x, None).await?;
    let mut chart = Chart::new(
        size,
        data.x.clone(),
        Axis::new("Share at or below", Unit::Share, None, [0.0, 1.02]),
        &data.legend,
    );
    let frame = chart.frame.clone();
    let share = |sorted: &[f64], at: f64| {
        sorted.partition_point(|&value| value <= at) as f64 / sorted.len() as f64
    };
    let across: Vec<f64> = (0..=frame.area.width() as usize)
        .map(|pixel| frame.x.value(frame.area.left + pixel as f32))
        .collect();
    let curves = data.classes().map(|(entry, values)| (Paint::from(entry.series), values, 2.0));
    for (paint, values, width) in
        curves.chain((!data.selected.is_empty()).then(|| (Ink::Text.into(), &data.selected, 3.0)))
    {
        let curve = chart.curve(across.iter().map(|&x| (x, share(values, x))), paint, width);
        chart.figure.overlay.extend(curve);
    }
    // A marker on each median tells the curves apart without colour.
    for (entry, values) in data.classes() {
        let at = frame.place(values[(values.len() - 1) / 2], 0.5);
        chart.figure.overlay.extend([
            Mark::marker(at, entry.series, 6.0, Ink::Surface),
            Mark::marker(at, entry.series, 4.5, entry.series),
        ]);
    }
    for strip in across.chunks(10) {
        let (at, name) = (strip[strip.len() - 1], frame.x.field());
        let lines: String = data
            .classes()
            .take(12)
            .map(|(entry, values)| format!("\n{}: {}", entry.name, percent(share(values, at))))
            .collect();
        let target = Target::Matching {
            filter: format!("{name} <= {at}"),
            title: format!("with {} up to {}", frame.x.name, frame.x.unit.format(at)),
        };
        let area =
            Area { left: frame.x.pixel(strip[0]), right: frame.x.pixel(at) + 1.0, ..frame.area };
        chart.figure.add_hit(area, target, format!("Up to {}{lines}", frame.x.unit.format(at)));
    }
    let selection = if data.selected.is_empty() { "" } else { " The heavy line is the selection." };
    Ok(chart.figure.described(
        "CDF",
        format!(
            "The share of {} at or below each value. Markers are medians.{selection}{}",
            scene.nouns(),
            data.missing
        ),
        data.summary(),
    ))
}
