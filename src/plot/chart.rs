//! Lays out axes and a legend, and leaves the inside to its caller.

use super::{
    Align, Area, Axis, Drag, Figure, Frame, Handle, Ink, Mark, Paint, Series, Size, Target, Text,
    Xy, text_width,
};
use crate::base::words::count;
use crate::settings::Setting;

const LEGEND_LINE: f32 = 18.0;
const WIDEST_LEGEND: f32 = 150.0;
/// In a narrower figure, the legend goes above the plot.
const NARROW: f32 = 460.0;

pub struct LegendEntry {
    pub series: Series,
    pub name: String,
    pub rows: usize,
}

pub struct Chart {
    pub figure: Figure,
    pub frame: Frame,
}

impl Chart {
    /// A legend of one entry is left out.
    pub fn new(size: Size, x: Axis, y: Axis, legend: &[LegendEntry]) -> Self {
        Self::lay_out(size, x, y, legend, None)
    }

    /// One of a stack that shares its horizontal axis, which only the last one shows.
    pub fn strip(size: Size, mut x: Axis, y: Axis, is_last: bool) -> Self {
        if !is_last {
            x = x.without_ticks();
            (x.name, x.meaning) = Default::default();
        }
        Self::lay_out(size, x, y, &[], Some(84.0))
    }

    fn lay_out(
        size: Size,
        mut x: Axis,
        mut y: Axis,
        legend: &[LegendEntry],
        left: Option<f32>,
    ) -> Self {
        let mut figure = Figure::new(size);
        figure.names = legend.iter().map(|entry| (entry.series, entry.name.clone())).collect();
        let mut area =
            Area { left: 0.0, top: 8.0, right: size.width - 14.0, bottom: size.height - 40.0 };
        if legend.len() > 1 {
            add_legend(&mut figure, &mut area, legend);
        }
        area.bottom = area.bottom.max(area.top + 10.0);
        y.stretch(area.bottom, area.top);
        let y_ticks = y.ticks(38.0);
        area.left = left.unwrap_or(
            30.0 + y_ticks.iter().map(|(_, label)| text_width(label)).fold(16.0, f32::max),
        );
        area.right = area.right.max(area.left + 10.0);
        x.stretch(area.left, area.right);

        let grid = Ink::Text.at(0.07);
        for (value, label) in y_ticks {
            let at = y.pixel(value);
            figure.add(Mark::line([(area.left, at), (area.right, at)], grid, 1.0));
            figure.add(Text::new((area.left - 7.0, at), label).muted().align(Align::End));
        }
        for (value, label) in x.ticks(if x.is_time { 100.0 } else { 72.0 }) {
            let at = x.pixel(value);
            figure.add(Mark::line([(at, area.top), (at, area.bottom)], grid, 1.0));
            let half = text_width(&label) / 2.0;
            figure.add(Text::new((at.min(size.width - half), area.bottom + 12.0), label).muted());
        }
        figure.add(Mark::outline(area, Ink::Text.at(0.18), 1.0));
        figure.add(
            Text::new((area.centre().0, size.height - 9.0), x.label(area.width()))
                .within(area.width() + 40.0),
        );
        figure.add(
            Text::new((9.0, area.centre().1), y.label(area.height()))
                .within(area.height() + 20.0)
                .upright(),
        );
        let frame = Frame { area, x, y };
        figure.frame = Some(frame.clone());
        Self { figure, frame }
    }

    /// Marks the value that is in force on the horizontal axis.
    pub fn mark_x(&mut self, value: f64) {
        let (area, x) = (self.frame.area, self.frame.x.pixel(value));
        self.figure.marks.extend(
            Mark::dashes((x, area.top), (x, area.bottom), Ink::Text.at(0.5), 1.0)
                .filter(|_| area.contains((x, area.top))),
        );
    }

    /// A line at `value`, level or upright, that sets `setting` when it is dragged.
    pub fn add_cut(&mut self, is_level: bool, value: f64, label: &str, setting: &Setting) {
        let (area, width) = (self.frame.area, text_width(label) + 16.0);
        let (x, y) = area.hold(self.frame.place(value, value));
        let (ends, middle, drag) = match is_level {
            true => (
                [(area.left, y), (area.right, y)],
                (area.right - width / 2.0 - 4.0, y),
                Drag::ToHeight,
            ),
            false => (
                [(x, area.top), (x, area.bottom)],
                area.inset(width / 2.0).hold((x, 0.0)),
                Drag::ToWidth,
            ),
        };
        let grip =
            Area::around(if is_level { middle } else { (middle.0, area.top + 13.0) }, width, 22.0);
        self.figure.overlay.extend(Mark::dashes(ends[0], ends[1], Ink::Accent, 2.0));
        self.figure.overlay.extend([
            Mark::card(grip, 11.0, Ink::Accent),
            Text::new(grip.centre(), label).paint(Ink::Surface).small().bold().into(),
        ]);
        self.figure.handles.extend(
            [Area::between(ends[0], ends[1]).inset(-8.0), grip]
                .map(|area| Handle::new(area, setting.key, drag.clone())),
        );
    }

    /// A line through `values`, broken where it leaves the plot.
    pub fn curve(
        &self,
        values: impl IntoIterator<Item = (f64, f64)>,
        paint: impl Into<Paint>,
        width: f32,
    ) -> Vec<Mark> {
        let (area, paint) = (self.frame.area.inset(-0.5), paint.into());
        let finite = values.into_iter().filter(|(x, y)| !x.is_nan() && !y.is_nan());
        let places: Vec<Xy> = finite.map(|(x, y)| self.frame.place(x, y)).collect();
        let mut lines: Vec<Vec<Xy>> = Vec::new();
        for (from, to) in places.windows(2).filter_map(|pair| clip(pair[0], pair[1], area)) {
            match lines.last_mut() {
                Some(line) if line.last() == Some(&from) => line.push(to),
                _ => lines.push(vec![from, to]),
            }
        }
        lines.into_iter().map(|line| Mark::line(line, paint, width)).collect()
    }
}

/// The part of a segment that lies in `area`.
fn clip(from: Xy, to: Xy, area: Area) -> Option<(Xy, Xy)> {
    let (mut enters, mut leaves) = (0.0f32, 1.0f32);
    for (start, step, low, high) in [
        (from.0, to.0 - from.0, area.left, area.right),
        (from.1, to.1 - from.1, area.top, area.bottom),
    ] {
        if step == 0.0 && !(low..=high).contains(&start) {
            return None;
        }
        if step != 0.0 {
            let (a, b) = ((low - start) / step, (high - start) / step);
            (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
        }
    }
    let along = |share: f32| {
        if share == 1.0 {
            to
        } else {
            (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share)
        }
    };
    (enters <= leaves).then(|| (along(enters), along(leaves)))
}

/// Takes its room out of `area`.
pub(super) fn add_legend(figure: &mut Figure, area: &mut Area, entries: &[LegendEntry]) {
    let size = figure.size;
    let width = entries
        .iter()
        .map(|entry| text_width(&entry.name) + 26.0)
        .fold(70.0, f32::max)
        .min(WIDEST_LEGEND);
    let lines = |room: f32| ((room / LEGEND_LINE) as usize).max(1);
    let (columns, rows, left);
    if size.width < NARROW {
        columns = ((size.width / width) as usize).max(1);
        (rows, left) = (entries.len().div_ceil(columns).min(lines(size.height / 4.0)), 0.0);
        area.top += rows as f32 * LEGEND_LINE + 4.0;
    } else {
        columns = entries
            .len()
            .div_ceil(lines(size.height - 8.0))
            .min((size.width / 3.0 / width) as usize)
            .max(1);
        (rows, left) = (
            entries.len().div_ceil(columns).min(lines(size.height - 8.0)),
            size.width - columns as f32 * width,
        );
        area.right = left - 10.0;
    }
    let shown = if entries.len() > rows * columns { rows * columns - 1 } else { entries.len() };
    let cell = |place: usize| {
        Area::new(
            left + (place / rows) as f32 * width,
            6.0 + (place % rows) as f32 * LEGEND_LINE,
            width,
            LEGEND_LINE,
        )
    };
    for (place, entry) in entries.iter().take(shown).enumerate() {
        let (cell, middle) = (cell(place), cell(place).centre().1);
        figure.add(Mark::marker((cell.left + 9.0, middle), entry.series, 4.5, entry.series));
        figure.add(
            Text::new((cell.left + 21.0, middle), &entry.name)
                .align(Align::Start)
                .within(width - 24.0),
        );
        let target = match entry.series {
            Series::Class(class) => Target::Class(class),
            Series::Cluster(cluster) => Target::Cluster(cluster),
        };
        figure.add_hit(cell, target, format!("{}\n{}", entry.name, count(entry.rows, "row")));
    }
    if shown < entries.len() {
        let cell = cell(shown);
        figure.add(
            Text::new(
                (cell.left + 4.0, cell.centre().1),
                format!("{} more", entries.len() - shown),
            )
            .muted()
            .align(Align::Start),
        );
    }
}
