//! What a pointer or a key does to a figure.

use serde::{Deserialize, Serialize};

use super::{Area, Axis, Drag, Figure, Handle, Point, Xy};
use crate::base::Unit;

/// How near to a point counts as on it.
const REACH: f32 = 7.0;

/// What a click stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Row(u32),
    Class(u32),
    Cluster(u32),
    /// A node of the full tree, or of the one refitted on the axes.
    Node {
        index: u32,
        is_refitted: bool,
    },
    /// A cell of the confusion matrix.
    Cell {
        actual: u32,
        predicted: u32,
    },
    /// A cell of the table of classes against clusters.
    Overlap {
        class: u32,
        cluster: u32,
    },
    /// A node of the dendrogram.
    Branch(u32),
    /// The rows that pass a filter.
    Matching {
        filter: String,
        title: String,
    },
    /// The rows that are active between two places on the time plot's axis.
    Period(f64, f64),
    /// The rows whose anomaly score lies between two values.
    Scored(f64, f64),
    /// The errors in one group of the scores by group, by its place.
    Errors(u32),
    /// Not a selection: changes these settings.
    Set(Vec<(String, String)>),
    /// Only a tip.
    Nothing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub area: Area,
    pub target: Target,
    /// Its first line is a heading. Without one, the area only lights up from another figure.
    pub tip: String,
}

impl Target {
    pub fn set(setting: &crate::settings::Setting, value: impl ToString) -> Self {
        Self::Set(vec![(setting.key.into(), value.to_string())])
    }

    /// The rows whose `column` holds `text`.
    pub fn equal(column: &str, text: &str) -> Self {
        Self::Matching {
            filter: format!("{column} == {}", crate::table::filter::quoted(text)),
            title: format!("with {text}"),
        }
    }
}

impl Figure {
    pub fn add_hit(&mut self, area: Area, target: Target, tip: impl Into<String>) {
        self.hits.push(Hit { area, target, tip: tip.into() });
    }

    /// The nearest point within reach, or else the topmost area.
    pub fn hit(&self, at: Xy) -> Option<Hit> {
        let distance = |point: &Point| libm::hypotf(point.at.0 - at.0, point.at.1 - at.1);
        let near = self.points.iter().rev().filter(|point| distance(point) <= REACH);
        match near.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
            Some(point) => Some(self.point_hit(point)),
            None => self
                .hits
                .iter()
                .rev()
                .find(|hit| !hit.tip.is_empty() && hit.area.contains(at))
                .cloned(),
        }
    }

    /// Everything that can be hit, in the order that the arrow keys visit it.
    pub fn stops(&self) -> impl Iterator<Item = Hit> {
        let areas = self.hits.iter().filter(|hit| !hit.tip.is_empty()).cloned();
        areas.chain(self.points.iter().map(|point| self.point_hit(point)))
    }

    fn point_hit(&self, point: &Point) -> Hit {
        let name = self
            .names
            .iter()
            .find(|(series, _)| *series == point.series)
            .map_or("", |(_, name)| name);
        let mut tip = format!("{name} · row {}", point.row + 1);
        for (axis, value) in self
            .frame
            .iter()
            .flat_map(|frame| [(&frame.x, point.values.0), (&frame.y, point.values.1)])
        {
            let value = if value.is_nan() { "missing".into() } else { axis.format(value) };
            tip += &format!("\n{}: {value}", axis.name);
        }
        Hit { area: Area::around(point.at, 16.0, 16.0), target: Target::Row(point.row), tip }
    }

    pub fn handle(&self, at: Xy) -> Option<&Handle> {
        self.handles.iter().rev().find(|handle| handle.area.contains(at))
    }

    /// The settings that dragging `handle` from one place to another gives.
    pub fn dragged(&self, handle: &Handle, from: Xy, to: Xy) -> Option<Target> {
        let frame = self.frame.as_ref()?;
        let (x, y) = frame.area.hold(to);
        let (x, y) = (rounded(frame.x.value(x)).to_string(), rounded(frame.y.value(y)).to_string());
        let value = match &handle.drag {
            Drag::ToHeight => y,
            Drag::ToWidth => x,
            Drag::ToPlace(text) => text.replace("{x}", &x).replace("{y}", &y),
            Drag::Along(stops) => {
                let distance = |stop: &&(Xy, f64)| libm::hypotf(stop.0.0 - to.0, stop.0.1 - to.1);
                stops.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?.1.to_string()
            }
            Drag::Sideways { value, per_pixel, notch } => {
                let value = value + per_pixel * f64::from(to.0 - from.0);
                let snapped = (value / notch).round() * notch;
                (if (value - snapped).abs() < 5.0 * per_pixel.abs() {
                    snapped
                } else {
                    value.round()
                } + 0.0)
                    .to_string()
            }
            Drag::Always(value) => value.clone(),
        };
        Some(Target::Set(
            handle.also.iter().cloned().chain([(handle.key.clone(), value)]).collect(),
        ))
    }

    /// The area that a drag between two places sweeps, and what it selects.
    pub fn brushed(&self, from: Xy, to: Xy) -> Option<(Area, Target)> {
        let frame = self.frame.as_ref().filter(|frame| frame.area.contains(from))?;
        let mut area = Area::between(from, frame.area.hold(to));
        if !frame.y.is_column {
            (area.top, area.bottom) = (frame.area.top, frame.area.bottom);
        }
        let (x, y) = (
            (frame.x.value(area.left), frame.x.value(area.right)),
            (frame.y.value(area.bottom), frame.y.value(area.top)),
        );
        let ranges: Vec<_> =
            [(&frame.x, x), (&frame.y, y)].into_iter().filter(|(axis, _)| axis.is_column).collect();
        let target = match ranges[..] {
            [] if frame.x.is_time => Target::Period(x.0, x.1),
            [] => return None,
            _ => within(&ranges),
        };
        Some((area, target))
    }
}

fn rounded(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

fn within(ranges: &[(&Axis, (f64, f64))]) -> Target {
    let (mut filters, mut titles) = (Vec::new(), Vec::new());
    for &(axis, (low, high)) in ranges {
        let is_narrow = axis.unit == Unit::Clock || high - low < 0.05 * high.abs();
        let (low, high) = if is_narrow { (low, high) } else { (rounded(low), rounded(high)) };
        let name = axis.field();
        let test = format!("{name} >= {low} && {name} <= {high}");
        // Missing values are drawn where the model is told they are.
        let has_missing = axis.fill.is_some_and(|fill| (low..=high).contains(&fill));
        filters.push(if has_missing { format!("({test} || !{name})") } else { test });
        titles.push(format!(
            "{} from {} to {}",
            axis.name,
            axis.unit.format(low),
            axis.unit.format(high)
        ));
    }
    Target::Matching {
        filter: filters.join(" && "),
        title: format!("with {}", titles.join(" and ")),
    }
}
