//! Curves over one axis, each named at its end.

use super::{Align, Area, Axis, Chart, Ink, Mark, Size, Target, Text, text_width};
use crate::base::Order;

pub struct Line {
    pub name: String,
    pub ink: Ink,
    pub points: Vec<(f64, f64)>,
}

/// With so few points, each gets a dot.
const MOST_DOTTED: usize = 30;

impl Line {
    pub fn new(
        name: impl Into<String>,
        ink: impl Into<Ink>,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        Self {
            name: name.into(),
            ink: ink.into(),
            points: points.into_iter().filter(|point| point.1.is_finite()).collect(),
        }
    }
}

pub fn values(lines: &[Line]) -> impl Iterator<Item = f64> {
    lines.iter().flat_map(|line| line.points.iter().map(|point| point.1))
}

/// `target` says what a click at a place of the first line does.
pub fn draw(size: Size, x: Axis, y: Axis, lines: &[Line], target: impl Fn(f64) -> Target) -> Chart {
    let names_width =
        lines.iter().map(|line| text_width(&line.name)).fold(0.0, f32::max).min(size.width / 4.0);
    let mut chart = Chart::new(Size { width: size.width - names_width, ..size }, x, y, &[]);
    chart.figure.size = size;
    let frame = chart.frame.clone();
    let mut ends = Vec::new();
    for line in lines {
        let curve = chart.curve(line.points.iter().copied(), line.ink, 2.0);
        let places = line
            .points
            .iter()
            .map(|&(x, y)| frame.place(x, y))
            .filter(|&at| frame.area.inset(-1.0).contains(at));
        chart.figure.overlay.extend(
            curve.into_iter().chain(
                places
                    .filter(|_| line.points.len() <= MOST_DOTTED)
                    .map(|at| Mark::dot(at, 3.0, line.ink)),
            ),
        );
        ends.extend(line.points.last().map(|&(x, y)| (frame.area.hold(frame.place(x, y)).1, line)));
    }
    ends.largest_first(|own| own.0.into());
    let mut floor = size.height;
    for (place, (height, line)) in ends.iter().enumerate() {
        floor = height.max(8.0 + 14.0 * (ends.len() - 1 - place) as f32).min(floor - 14.0);
        let name = Text::new((frame.area.right + 6.0, floor), &line.name)
            .paint(line.ink)
            .align(Align::Start);
        chart.figure.overlay.push(name.within(names_width + 8.0).into());
    }
    let first = lines.first().map_or(&[][..], |line| &line.points);
    let stops: Vec<f64> = first.iter().step_by(first.len() / 60 + 1).map(|point| point.0).collect();
    for (place, &at) in stops.iter().enumerate() {
        let halfway = |other: Option<&f64>, edge: f32| {
            other.map_or(edge, |&other| f32::midpoint(frame.x.pixel(other), frame.x.pixel(at)))
        };
        let area = Area {
            left: halfway(stops.get(place.wrapping_sub(1)), frame.area.left),
            right: halfway(stops.get(place + 1), frame.x.pixel(at) + 8.0),
            ..frame.area
        };
        let reading = |line: &Line| {
            let (_, value) = line.points.iter().find(|point| point.0 == at)?;
            Some(format!(
                "\n{}: {}",
                if line.name.is_empty() { &frame.y.name } else { &line.name },
                frame.y.unit.format(*value)
            ))
        };
        let readings: String = lines.iter().filter_map(reading).collect();
        chart.figure.add_hit(
            area,
            target(at),
            format!("{}: {}{readings}", frame.x.name, frame.x.format(at)),
        );
    }
    let ends = lines.iter().filter_map(|line| {
        Some(format!(
            "{} {} to {}",
            line.name,
            frame.y.unit.format(line.points.first()?.1),
            frame.y.unit.format(line.points.last()?.1)
        ))
    });
    chart.figure.summary = format!(
        "{} against {}: {}.",
        frame.y.name,
        frame.x.name,
        ends.collect::<Vec<_>>().join("; ")
    );
    chart
}
