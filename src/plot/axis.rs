use serde::{Deserialize, Serialize};

use crate::base::stats::Moments;
use crate::base::{Unit, date_and_time};
use crate::learn::LogScale;
use crate::table::plain_name;

/// Maps values to pixels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    pub name: String,
    /// A few words after the name.
    pub meaning: String,
    pub unit: Unit,
    pub log: Option<LogScale>,
    /// Whether the name is a column's, so that a range of it can be selected.
    pub is_column: bool,
    /// Whether it is the axis of the time plot.
    pub is_time: bool,
    /// Where missing values are drawn, if there are any.
    pub fill: Option<f64>,
    /// Whether points are moved a little along it, so that equal ones can be seen.
    pub is_jittered: bool,
    /// Whether only whole numbers make sense as ticks.
    pub is_whole: bool,
    has_ticks: bool,
    /// In place of the round step that fits.
    tick_step: Option<f64>,
    /// If its values are classes, their names.
    names: Vec<String>,
    /// Its ends, after the log.
    span: (f64, f64),
    pixels: (f32, f32),
}

impl Axis {
    /// Just spans the finite `values`.
    pub fn new(
        name: &str,
        unit: Unit,
        log: Option<LogScale>,
        values: impl IntoIterator<Item = f64>,
    ) -> Self {
        let placed = values
            .into_iter()
            .filter(|value| value.is_finite())
            .map(|value| log.map_or(value, |log| log.apply(value)));
        let all: Moments = placed.map(|value| value.clamp(-1e300, 1e300)).collect();
        let span = match (all.min(), all.max()) {
            (low, high) if high - low > 1e-12 * high.abs() => (low, high),
            (only, _) if only.is_finite() && only != 0.0 => {
                (only - (only.abs() * 1e-9).max(0.5), only + (only.abs() * 1e-9).max(0.5))
            }
            _ => (0.0, 1.0),
        };
        let (name, meaning) = (name.into(), String::new());
        Self {
            name,
            meaning,
            unit,
            log,
            is_column: false,
            is_time: false,
            fill: None,
            is_jittered: false,
            is_whole: unit == Unit::Packets,
            has_ticks: true,
            tick_step: None,
            names: Vec::new(),
            span,
            pixels: (0.0, 1.0),
        }
    }

    /// From zero to a little above the largest value.
    pub fn from_zero(name: &str, unit: Unit, values: impl IntoIterator<Item = f64>) -> Self {
        Self::new(name, unit, None, values.into_iter().map(|value| value * 1.06).chain([0.0]))
    }

    /// With some room at both ends.
    pub fn padded(mut self) -> Self {
        let margin = (self.span.1 - self.span.0) * 0.04;
        self.span = (self.span.0 - margin, self.span.1 + margin);
        self
    }

    pub fn whole(self) -> Self {
        Self { is_whole: true, ..self }
    }

    pub fn naming(self, names: &[String]) -> Self {
        Self { names: names.to_vec(), ..self }
    }

    pub fn format(&self, value: f64) -> String {
        self.names
            .get(value.round() as usize)
            .cloned()
            .unwrap_or_else(|| self.unit.format_to(value, 4))
    }

    pub fn with_ticks_every(self, step: f64) -> Self {
        Self { tick_step: Some(step), ..self }
    }

    pub fn without_ticks(self) -> Self {
        Self { has_ticks: false, ..self }
    }

    pub(super) fn stretch(&mut self, from: f32, to: f32) {
        self.pixels = (from, to);
    }

    /// Far outside the plot, places are capped so that they stay drawable.
    pub fn pixel(&self, value: f64) -> f32 {
        let value = if value.is_nan() { self.fill.unwrap_or(0.0) } else { value };
        let share = (self.log.map_or(value, |log| log.apply(value)) - self.span.0)
            / (self.span.1 - self.span.0);
        self.pixels.0 + share.clamp(-10.0, 10.0) as f32 * (self.pixels.1 - self.pixels.0)
    }

    pub fn value(&self, pixel: f32) -> f64 {
        self.at_share(f64::from(pixel - self.pixels.0) / f64::from(self.pixels.1 - self.pixels.0))
    }

    /// The value this share of the way along.
    pub fn at_share(&self, share: f64) -> f64 {
        let placed = self.span.0 + share * (self.span.1 - self.span.0);
        self.log.map_or(placed, |log| log.invert(placed))
    }

    /// Its name as a filter spells it.
    pub fn field(&self) -> String {
        if plain_name(&self.name) == self.name {
            self.name.clone()
        } else {
            format!("`{}`", self.name.replace('`', "\\`"))
        }
    }

    /// "bytes: bytes on the wire (log scale)". The meaning is dropped if there is no room for it.
    pub fn label(&self, room: f32) -> String {
        let scale = if self.log.is_some() { " (log scale)" } else { "" };
        let full = format!("{}: {}{scale}", self.name, self.meaning);
        if self.meaning.is_empty() || super::text_width(&full) > room {
            format!("{}{scale}", self.name)
        } else {
            full
        }
    }

    /// Round values with their labels, at least `spacing` pixels apart.
    pub fn ticks(&self, spacing: f32) -> Vec<(f64, String)> {
        let (low, high) = (self.at_share(0.0), self.at_share(1.0));
        let most = f64::from((self.pixels.1 - self.pixels.0).abs() / spacing).max(2.0);
        let (values, step) = match self.log {
            _ if !self.has_ticks => return Vec::new(),
            _ if !self.names.is_empty() => {
                return (0..)
                    .map(f64::from)
                    .zip(self.names.iter().map(|name| crate::base::words::shorten_name(name, 16)))
                    .collect();
            }
            Some(log) => (self.log_ticks(log, spacing), 0.0),
            None => {
                let step = self.tick_step.unwrap_or(self.round_step((high - low) / most));
                let first = (low / step - 1e-9).ceil();
                ((0..100).map(|index| (first + f64::from(index)) * step + 0.0).collect(), step)
            }
        };
        let label = |value: f64| match self.unit {
            Unit::Clock => {
                let layout = match step {
                    86_400.0.. => "%b %-d",
                    _ if high - low > 86_400.0 => "%b %-d %H:%M",
                    60.0.. => "%H:%M",
                    1.0.. => "%T",
                    _ => "%M:%S%.3f",
                };
                date_and_time(crate::table::import::times::from_seconds(value), layout)
            }
            Unit::Seconds if (3600.0..172_800.0).contains(&step) => {
                format!("{} h", Unit::Plain.format(value / 3600.0))
            }
            Unit::Seconds if (120.0..3600.0).contains(&step) => {
                format!("{} min", Unit::Plain.format(value / 60.0))
            }
            unit if step > 0.0 => {
                unit.format_to(value, (libm::log10(value.abs() / step + 1.0) as i32 + 2).max(3))
            }
            unit => unit.format(value),
        };
        let slack = (high - low) * 1e-9;
        values
            .into_iter()
            .filter(|value| (low - slack..=high + slack).contains(value))
            .map(|value| (value, label(value)))
            .collect()
    }

    fn round_step(&self, least: f64) -> f64 {
        match self.unit {
            Unit::Clock | Unit::Seconds => Self::round_time(least),
            _ if self.is_whole => round_decimal(least).max(1.0),
            _ => round_decimal(least),
        }
    }

    /// The shortest round span of seconds that is at least `least`.
    pub fn round_time(least: f64) -> f64 {
        const STEPS: [f64; 11] =
            [15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0, 10_800.0, 21_600.0, 43_200.0];
        const DAY: f64 = 86_400.0;
        match STEPS.into_iter().find(|&step| step >= least) {
            _ if least <= 10.0 => round_decimal(least),
            Some(step) => step,
            None => round_decimal(least / DAY).max(1.0) * DAY,
        }
    }

    /// Zero and the powers of ten, with 2s and 5s where there is room.
    fn log_ticks(&self, log: LogScale, spacing: f32) -> Vec<f64> {
        let decade = (self.pixels.1 - self.pixels.0).abs() / (self.span.1 - self.span.0) as f32;
        let digits: &[f64] = if decade > 3.0 * spacing { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let stride = (spacing / decade).ceil().max(1.0) as usize;
        let lowest = libm::log10(log.knee).round();
        let powers =
            (0..40).step_by(stride).map(|power| libm::pow(10.0, lowest + f64::from(power)));
        let mut ticks = vec![0.0];
        for value in powers.flat_map(|power| digits.iter().map(move |digit| digit * power)) {
            if (self.pixel(value) - self.pixel(ticks[ticks.len() - 1])).abs() >= spacing * 0.6 {
                ticks.push(value);
            }
        }
        ticks
            .iter()
            .rev()
            .filter(|&&tick| tick > 0.0)
            .map(|tick| -tick)
            .chain(ticks.iter().copied())
            .collect()
    }
}

/// The smallest of 1, 2 and 5 times a power of ten that is at least `least`.
fn round_decimal(least: f64) -> f64 {
    let power = libm::pow(10.0, libm::log10(least).floor());
    [1.0, 2.0, 5.0]
        .iter()
        .map(|digit| digit * power)
        .find(|&step| step >= least)
        .unwrap_or(10.0 * power)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(mut axis: Axis) -> Vec<String> {
        axis.stretch(0.0, 400.0);
        axis.ticks(70.0).into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round_and_carry_units() {
        assert_eq!(
            labels(Axis::new("", Unit::Bytes, None, [0.0, 2100.0])),
            ["0 B", "500 B", "1 kB", "1.5 kB", "2 kB"]
        );
        let log = Some(LogScale { knee: 0.001 });
        assert_eq!(
            labels(Axis::new("", Unit::Seconds, log, [0.0, 20.0])),
            ["0 s", "10 ms", "100 ms", "1 s", "10 s"]
        );
    }

    #[test]
    fn close_ticks_get_enough_digits_to_differ() {
        let labels = labels(Axis::new("", Unit::Bytes, None, [1500.0, 1514.0]));
        assert_eq!(labels, ["1.5 kB", "1.505 kB", "1.51 kB"]);
    }

    #[test]
    fn one_value_still_makes_an_axis() {
        let mut axis = Axis::new("", Unit::Plain, None, [7.0, 7.0, f64::NAN]);
        axis.stretch(0.0, 100.0);
        assert_eq!(axis.pixel(7.0), 50.0);
    }
}
