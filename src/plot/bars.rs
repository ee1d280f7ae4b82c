//! Horizontal bars, one to a line.

use super::chart::add_legend;
use super::{Align, Area, Figure, Ink, LegendEntry, Mark, Paint, Size, Target, Text, text_width};

const LINE: f32 = 20.0;

pub struct Bar {
    pub name: String,
    /// Stacked from zero. A negative one runs to the left.
    pub parts: Vec<(f64, Paint)>,
    /// Written at its end.
    pub value: String,
    pub target: Target,
    pub tip: String,
}

/// How many bars fit.
pub fn capacity(size: Size) -> usize {
    (((size.height - 4.0) / LINE) as usize).max(1)
}

/// The first of `bars`, as many as fit.
pub fn draw(size: Size, bars: &[Bar], legend: &[LegendEntry]) -> Figure {
    let mut figure = Figure::new(size);
    let mut area = Area::new(0.0, 2.0, size.width, size.height - 2.0);
    if legend.len() > 1 {
        add_legend(&mut figure, &mut area, legend);
    }
    let bars = &bars[..bars.len().min(capacity(Size { height: area.height(), ..size }))];
    let widest =
        |text: fn(&Bar) -> &str| bars.iter().map(|bar| text_width(text(bar))).fold(0.0, f32::max);
    let names_width = (widest(|bar| &bar.name) + 4.0).min(area.width() * 0.45);
    let totals = || bars.iter().map(|bar| bar.parts.iter().map(|part| part.0).sum::<f64>());
    let (low, high) = (totals().fold(0.0, f64::min), totals().fold(0.0, f64::max));
    let room = (area.width() - names_width - widest(|bar| &bar.value) - 22.0).max(10.0);
    let pixel =
        |value: f64| names_width + 10.0 + ((value - low) / (high - low).max(1e-300)) as f32 * room;
    let line = (area.height() / bars.len() as f32).min(56.0);
    for (place, bar) in bars.iter().enumerate() {
        let row = Area::new(0.0, area.top + place as f32 * line, area.width(), line);
        let (middle, mut reached) = (row.centre().1, 0.0);
        figure
            .add(Text::new((names_width, middle), &bar.name).align(Align::End).within(names_width));
        for &(value, paint) in &bar.parts {
            let corners = (
                (pixel(reached), middle - line * 0.32),
                (pixel(reached + value), middle + line * 0.32),
            );
            figure.add(Mark::rectangle(Area::between(corners.0, corners.1), paint));
            reached += value;
        }
        figure.add(
            Text::new((pixel(reached.max(0.0)) + 6.0, middle), &bar.value)
                .muted()
                .align(Align::Start),
        );
        figure.add_hit(row, bar.target.clone(), &bar.tip);
    }
    let bottom = area.top + bars.len() as f32 * line;
    figure.add(Mark::line([(pixel(0.0), area.top), (pixel(0.0), bottom)], Ink::Text.at(0.3), 1.0));
    figure
}
