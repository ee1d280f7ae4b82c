//! Scores with their intervals, one to a line, over a common axis.

use super::{Align, Area, Axis, Figure, Ink, Mark, Size, Target, Text, text_width};
use crate::base::Unit;

const LEAST_LINE: f32 = 17.0;

pub struct Span {
    pub name: String,
    pub value: Option<f64>,
    pub interval: Option<[f64; 2]>,
    /// The values that it is the mean of.
    pub dots: Vec<f64>,
    /// Marked with an upright stroke.
    pub baseline: Option<f64>,
    /// Written at the right, the second in grey. Without a value, the second stands in its place.
    pub texts: (String, String),
    /// The line that the others are compared with.
    pub is_main: bool,
    pub target: Target,
    pub tip: String,
}

pub fn draw(size: Size, axis_name: &str, spans: &[Span]) -> Figure {
    let mut figure = Figure::new(size);
    let spans = &spans[..spans.len().min(((size.height - 42.0) / LEAST_LINE).max(1.0) as usize)];
    let measured = || spans.iter().filter(|span| span.value.is_some());
    let widest = |texts: &mut dyn Iterator<Item = &String>| {
        texts.map(|text| text_width(text)).fold(0.0, f32::max)
    };
    let names = (widest(&mut spans.iter().map(|span| &span.name)) + 8.0).min(size.width * 0.3);
    let values = widest(&mut measured().map(|span| &span.texts.0)) + 12.0;
    let remarks = if size.width < 480.0 {
        0.0
    } else {
        widest(&mut measured().map(|span| &span.texts.1)).min(size.width * 0.22)
    };
    let line = ((size.height - 42.0) / spans.len().max(1) as f32).min(110.0);
    let area = Area {
        left: names + 12.0,
        top: 2.0,
        right: size.width - values - remarks - 14.0,
        bottom: 2.0 + line * spans.len() as f32,
    };
    let reach = measured().flat_map(|span| {
        span.value
            .into_iter()
            .chain(span.baseline)
            .chain(span.interval.into_iter().flatten())
            .chain(span.dots.iter().copied())
    });
    // One wild R² must not squeeze all the others together.
    let reach: Vec<f64> = reach.map(|value| value.clamp(-1.0, 1.0)).collect();
    let margins = reach
        .first()
        .into_iter()
        .flat_map(|first| [first - 0.01, (first + 0.01).min(first.max(1.0))]);
    let mut axis =
        Axis::new(axis_name, Unit::Plain, None, reach.iter().copied().chain(margins)).padded();
    axis.stretch(area.left, area.right);
    let pixel = |value: f64| axis.pixel(value).clamp(area.left, area.right.max(area.left));
    for (value, label) in axis.ticks(70.0) {
        figure.add(Mark::line(
            [(pixel(value), area.top), (pixel(value), area.bottom)],
            Ink::Text.at(0.08),
            1.0,
        ));
        figure.add(Text::new((pixel(value), area.bottom + 11.0), label).muted());
    }
    figure.add(Text::new((area.centre().0, area.bottom + 30.0), axis_name));
    for value in
        spans.iter().filter(|span| span.is_main && spans.len() > 1).filter_map(|span| span.value)
    {
        figure.marks.extend(Mark::dashes(
            (pixel(value), area.top),
            (pixel(value), area.bottom),
            Ink::Accent.at(0.45),
            1.0,
        ));
    }
    for (place, span) in spans.iter().enumerate() {
        let row = Area::new(0.0, area.top + place as f32 * line, size.width, line);
        let y = row.centre().1;
        let name = Text { is_bold: span.is_main, ..Text::new((names, y), &span.name) };
        figure.add(name.align(Align::End).within(names));
        figure.add_hit(row, span.target.clone(), &span.tip);
        let Some(value) = span.value else {
            figure.add(
                Text::new((area.left + 4.0, y), &span.texts.1)
                    .muted()
                    .align(Align::Start)
                    .within(size.width - area.left),
            );
            continue;
        };
        let half = (line * 0.3).min(9.0).max(line * 0.14);
        figure.marks.extend(
            span.baseline.map(|at| {
                Mark::line([(pixel(at), y - half), (pixel(at), y + half)], Ink::Muted, 2.0)
            }),
        );
        let band = |[low, high]: [f64; 2]| {
            Area::between((pixel(low), y - half * 0.55), (pixel(high), y + half * 0.55))
        };
        figure.marks.extend(
            span.interval.map(|interval| Mark::card(band(interval), 5.0, Ink::Accent.at(0.3))),
        );
        figure.marks.extend(
            span.dots
                .iter()
                .map(|&dot| Mark::dot((pixel(dot), y - half * 1.4), 2.8, Ink::Text.at(0.55))),
        );
        figure.add(Mark::dot((pixel(value), y), half.min(5.5), Ink::Accent));
        figure.add(Text::new((area.right + 12.0, y), &span.texts.0).bold().align(Align::Start));
        let remark =
            Text::new((area.right + 12.0 + values, y), &span.texts.1).muted().align(Align::Start);
        figure.marks.extend((remarks > 0.0).then(|| remark.within(remarks).into()));
    }
    figure
}
