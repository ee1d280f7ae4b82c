//! A matrix of counts that fills its panel: classes down the side, and answers across the top.

use super::{Align, Area, Figure, Ink, Mark, Series, Size, Target, Text, text_width};

const LARGEST_CELL: Size = Size { width: 190.0, height: 130.0 };

pub struct Cell {
    pub text: String,
    /// Of its row.
    pub share: f32,
    pub is_wrong: bool,
    pub is_selected: bool,
    pub target: Target,
    pub tip: String,
}

/// `cell` gives `None` for an empty one.
pub fn draw(
    size: Size,
    rows: &[(Series, String)],
    columns: &[(Series, String)],
    cell: impl Fn(usize, usize) -> Option<Cell>,
) -> Figure {
    let mut figure = Figure::new(size);
    let longest = rows.iter().map(|row| text_width(&row.1)).fold(0.0, f32::max);
    let names = (longest + 26.0).min(size.width * 0.3);
    let width = ((size.width - names) / columns.len() as f32).min(LARGEST_CELL.width);
    let has_names = width >= 40.0;
    let top = if has_names { 30.0 } else { 16.0 };
    let height = ((size.height - top) / rows.len() as f32).min(LARGEST_CELL.height);
    let left = f32::midpoint(size.width - width * columns.len() as f32, names);
    for (column, (series, name)) in columns.iter().enumerate() {
        let middle = left + (column as f32 + 0.5) * width;
        figure.add(Mark::marker((middle, 7.0), *series, 4.5, *series));
        let name = Text::new((middle, 21.0), name).squeezed(width - 2.0);
        figure.marks.extend(has_names.then(|| name.into()));
    }
    for (row, (series, name)) in rows.iter().enumerate() {
        let y = top + row as f32 * height;
        let name = Text::new((left - 22.0, y + height / 2.0), name).align(Align::End);
        figure.add(Text { size: name.size.min(height), ..name }.within(names - 22.0));
        figure.add(Mark::marker((left - 11.0, y + height / 2.0), *series, 4.5, *series));
        for column in 0..columns.len() {
            let area = Area::new(left + column as f32 * width, y, width, height).inset(1.0);
            match cell(row, column) {
                Some(cell) => fill(&mut figure, area, cell),
                None => figure.add(Mark::card(area, 3.0, Ink::Text.at(0.04))),
            }
        }
    }
    figure
}

fn fill(figure: &mut Figure, area: Area, cell: Cell) {
    let ink = if cell.is_wrong { Ink::Contrast } else { Ink::Accent };
    // Middling shades suit neither dark nor light text.
    let is_strong = cell.share > 0.6;
    let shade = if is_strong { 0.68 + cell.share * 0.32 } else { 0.12 + cell.share * 0.55 };
    figure.add(Mark::card(area, 3.0, ink.at(shade)));
    figure.marks.extend(cell.is_selected.then(|| Mark::outline(area, Ink::Text, 2.0)));
    let text = Text::new(area.centre(), cell.text);
    let fitting = text.size * (area.width() - 2.0) / text_width(&text.text);
    let size = (area.height() * 0.3).max(text.size.min(area.height())).min(fitting).min(26.0);
    let text = Text { size, ..text }.paint(if is_strong { Ink::Surface } else { Ink::Text });
    figure.marks.extend((size >= 7.0).then(|| text.into()));
    figure.add_hit(area, cell.target, cell.tip);
}
