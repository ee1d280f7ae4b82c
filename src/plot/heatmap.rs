//! A grid of numbers, shaded by sign and size.

use super::{Align, Area, Figure, Ink, Mark, Series, Size, Target, Text, text_width};
use crate::base::Unit;

pub struct Heading {
    pub name: String,
    pub series: Option<Series>,
}

pub struct Cell {
    pub value: f64,
    pub target: Target,
    pub tip: String,
}

/// A cell whose size is `strongest` gets the full shade.
pub fn draw(
    size: Size,
    rows: &[String],
    columns: &[Heading],
    strongest: f64,
    cell: impl Fn(usize, usize) -> Cell,
) -> Figure {
    shaded(size, rows, columns, |value| value.abs() / strongest, cell)
}

/// `shade` gives a value's shade, from 0 to 1.
pub fn shaded(
    size: Size,
    rows: &[String],
    columns: &[Heading],
    shade: impl Fn(f64) -> f64,
    cell: impl Fn(usize, usize) -> Cell,
) -> Figure {
    let mut figure = Figure::new(size);
    let left = (rows.iter().map(|name| text_width(name)).fold(0.0, f32::max) + 10.0)
        .min(size.width * 0.35);
    let width = ((size.width - left) / columns.len() as f32).min(120.0);
    let longest = columns.iter().map(|heading| text_width(&heading.name)).fold(0.0, f32::max);
    let has_markers = columns.iter().all(|heading| heading.series.is_some());
    let is_upright = !has_markers && longest > width;
    let top = if is_upright {
        (longest * 0.9 + 8.0).min(size.height * 0.3)
    } else if has_markers {
        32.0
    } else {
        20.0
    };
    let height = ((size.height - top) / rows.len() as f32).min(84.0);
    let has_numbers = width >= 34.0 && height >= 14.0;

    for (column, heading) in columns.iter().enumerate() {
        let middle = left + (column as f32 + 0.5) * width;
        let text = Text::new((middle, top - 9.0), &heading.name).small();
        figure.add(if is_upright {
            Text { at: (middle, top - 4.0), ..text }.upright().align(Align::Start).within(top - 4.0)
        } else {
            text.within(width)
        });
        figure
            .marks
            .extend(heading.series.map(|series| Mark::marker((middle, 8.0), series, 4.5, series)));
    }
    for (row, name) in rows.iter().enumerate() {
        let y = top + row as f32 * height;
        figure.add(
            Text::new((left - 8.0, y + height / 2.0), name)
                .small()
                .align(Align::End)
                .within(left - 8.0),
        );
        for column in 0..columns.len() {
            let Cell { value, target, tip } = cell(row, column);
            let area = Area::new(left + column as f32 * width, y, width, height);
            let shade = if value.is_nan() { 0.0 } else { shade(value).min(1.0) as f32 };
            let ink = if value < 0.0 { Ink::Contrast } else { Ink::Accent };
            // Any stronger, and the numbers could not be read in both themes.
            let strongest = if has_numbers { 0.55 } else { 0.85 };
            figure.add(Mark::rectangle(area.inset(0.5), ink.at(0.03 + shade * strongest)));
            if has_numbers {
                let text = if (0.001..100.0).contains(&value.abs()) {
                    format!("{value:.2}")
                } else {
                    Unit::Plain.format_to(value, 2)
                };
                let text = Text::new(area.centre(), text);
                figure.add(if width < 60.0 || height < 30.0 { text.small() } else { text });
            }
            figure.add_hit(area, target, tip);
        }
    }
    figure
}
