//! nPrint's bits as an image: a line for each row, a column for each bit.

use super::Scene;
use crate::base::words::count;
use crate::base::{Random, Result};
use crate::plot::{Align, Area, Figure, Ink, Mark, Raster, Size, Target, Text, text_width};
use crate::refuse;
use crate::table::{Column, Values};

pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let table = scene.run.table().await?;
    let all_bits: Vec<&Column> =
        table.columns.iter().filter(|column| matches!(*column.values, Values::Bit(..))).collect();
    if all_bits.is_empty() {
        refuse!("Switch on \"Header bits (nPrint)\" under Features to see them here.");
    }
    let area = Area {
        left: 84.0,
        top: 62.0f32.min(size.height / 3.0),
        right: size.width - 2.0,
        bottom: size.height - 2.0,
    };
    let all = scene
        .selected
        .as_ref()
        .map_or_else(|| scene.labelled.dataset.all_rows(), |selected| selected.rows.clone());
    let legend = scene.class_legend();
    let per_class = ((area.height() / 2.0) as usize / legend.len()).max(1);
    let of_class = |entry: &crate::plot::LegendEntry| {
        let rows: Vec<u32> =
            all.iter().copied().filter(|&row| scene.class_series(row) == entry.series).collect();
        Random::new(0).sample(&rows, per_class)
    };
    let rows: Vec<u32> = legend.iter().flat_map(of_class).collect();
    let bits: Vec<&Column> = all_bits
        .iter()
        .copied()
        .filter(|bit| rows.iter().any(|&row| bit.usable(row) >= 0.0))
        .collect();
    if bits.is_empty() {
        refuse!("None of these {} has the chosen headers.", scene.nouns());
    }

    let mut figure = Figure::new(size);
    let shade = |bit: f64| {
        if bit < 0.0 {
            [1, 70]
        } else if bit > 0.0 {
            [0, 235]
        } else {
            [0, 0]
        }
    };
    let cells =
        rows.iter().flat_map(|&row| bits.iter().flat_map(move |bit| shade(bit.usable(row))));
    figure.rasters.push(Raster {
        area,
        columns: bits.len(),
        inks: vec![Ink::Text, Ink::Contrast],
        cells: cells.collect(),
        is_smooth: false,
    });
    let (bit_width, line) = (area.width() / bits.len() as f32, area.height() / rows.len() as f32);

    let (mut left, mut last_label) = (area.left, f32::MIN);
    for field in bits.chunk_by(|a, b| a.family == b.family) {
        let name = field[0].family.as_deref().unwrap_or_default().trim_end_matches("_*");
        let strip =
            Area { left, right: left + field.len() as f32 * bit_width, top: 0.0, bottom: area.top };
        figure.add(Mark::line(
            [(left, area.top - 4.0), (left, area.bottom)],
            Ink::Accent.at(0.45),
            1.0,
        ));
        let (middle, is_wide) = (strip.centre().0, text_width(name) < strip.width());
        if middle - last_label >= 11.0 && field.len() > 1 {
            let label =
                Text::new((middle, area.top - if is_wide { 10.0 } else { 3.0 }), name).small();
            figure.add(if is_wide {
                label
            } else {
                label.upright().align(Align::Start).within(area.top)
            });
            last_label = middle;
        }
        figure.add_hit(
            strip,
            Target::Nothing,
            format!("{name}: {}\n{}", count(field.len(), "bit"), field[0].help),
        );
        left = strip.right;
    }
    let mut top = area.top;
    for class in rows.chunk_by(|&a, &b| scene.class_series(a) == scene.class_series(b)) {
        let (series, height) = (scene.class_series(class[0]), class.len() as f32 * line);
        let name = scene.labelled.class_name(scene.labelled.codes[class[0] as usize]);
        figure.add(Mark::rectangle(Area::new(area.left - 7.0, top, 5.0, height), series));
        figure.add(
            Text::new((area.left - 11.0, top + height / 2.0), name)
                .small()
                .align(Align::End)
                .within(area.left - 12.0),
        );
        for &row in class {
            figure.add_hit(
                Area::new(area.left, top, area.width(), line),
                Target::Row(row),
                format!("{name} · row {}", row + 1),
            );
            top += line;
        }
    }
    let caption = format!(
        "{} of {}. Inked is 1, blank is 0, tinted is absent (-1). {} that none of them has are hidden.",
        rows.len(),
        count(all.len(), scene.noun()),
        count(all_bits.len() - bits.len(), "bit")
    );
    Ok(figure.described(
        "nPrint bitmap",
        caption,
        format!("{} of {}.", count(bits.len(), "header bit"), count(rows.len(), scene.noun())),
    ))
}
