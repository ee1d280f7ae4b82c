use serde::{Deserialize, Serialize};

use super::words::thousands;

/// What a number measures, which decides how it reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    #[default]
    Plain,
    /// A number that names something, such as a port: never rounded or grouped.
    Code,
    Packets,
    Bytes,
    Seconds,
    PerSecond,
    BytesPerSecond,
    /// From 0 to 1.
    Share,
    /// Seconds since 1970.
    Clock,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain | Self::Code => "",
            Self::Packets => "packets",
            Self::Bytes => "bytes",
            Self::Seconds => "seconds",
            Self::PerSecond => "per second",
            Self::BytesPerSecond => "bytes per second",
            Self::Share => "share",
            Self::Clock => "UTC",
        }
    }

    /// To three significant digits: "1.5 kB", "20 ms".
    pub fn format(self, value: f64) -> String {
        self.format_to(value, 3)
    }

    pub fn format_to(self, value: f64, digits: i32) -> String {
        const MULTIPLES: [(f64, &str); 5] =
            [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"), (1.0, "")];
        const FRACTIONS: [(f64, &str); 4] = [(1.0, ""), (1e-3, "m"), (1e-6, "µ"), (1e-9, "n")];
        if value.is_nan() {
            return "–".into();
        }
        if value.is_infinite() {
            return if value > 0.0 { "∞" } else { "-∞" }.into();
        }
        let scaled = |prefixes: &[(f64, &str)], symbol: &str| {
            let fits = |(size, _): &&(f64, &str)| round(value, digits).abs() >= *size;
            let (size, prefix) = prefixes.iter().find(fits).unwrap_or(&(1.0, ""));
            format!("{} {prefix}{symbol}", significant(value / size, digits))
        };
        match self {
            Self::Code if value.fract() == 0.0 => value.to_string(),
            Self::Bytes => scaled(&MULTIPLES, "B"),
            Self::BytesPerSecond => scaled(&MULTIPLES, "B/s"),
            Self::Seconds if value.abs() >= 172_800.0 => {
                format!("{} days", significant(value / 86_400.0, digits))
            }
            Self::Seconds if value.abs() >= 7200.0 => {
                format!("{} h", significant(value / 3600.0, digits))
            }
            Self::Seconds => scaled(&FRACTIONS, "s"),
            Self::PerSecond => format!("{}/s", Self::Plain.format_to(value, digits)),
            Self::Share => format!("{}%", significant(value * 100.0, digits)),
            Self::Clock if value.abs() < 9e9 => date_and_time((value * 1e9) as i64, "%F %T"),
            _ if (1e6..1e15).contains(&value.abs()) => scaled(&MULTIPLES, "").replace(' ', ""),
            _ => significant(value, digits),
        }
    }
}

/// Nanoseconds since 1970 in a `strftime` layout, in UTC.
pub fn date_and_time(time_ns: i64, layout: &str) -> String {
    jiff::Timestamp::from_nanosecond(time_ns.into())
        .map_or_else(|_| "–".into(), |time| time.strftime(layout).to_string())
}

fn decimals(value: f64, digits: i32) -> i32 {
    digits - 1 - libm::log10(value.abs()).floor() as i32
}

fn round(value: f64, digits: i32) -> f64 {
    format!("{value:.*e}", digits.max(1) as usize - 1).parse().unwrap_or(value)
}

/// Whole digits are never rounded away, and trailing zeros are dropped.
fn significant(value: f64, digits: i32) -> String {
    if value == 0.0 {
        return "0".into();
    }
    if !(1e-4..1e9).contains(&value.abs()) {
        return format!("{:e}", round(value, digits));
    }
    let decimals = decimals(value, digits).max(0) as usize;
    if decimals == 0 {
        let sign = if value < 0.0 { "-" } else { "" };
        return format!("{sign}{}", thousands(value.abs().round() as usize));
    }
    format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_read_with_their_units() {
        for (unit, value, text) in [
            (Unit::Bytes, 1500.0, "1.5 kB"),
            (Unit::Bytes, 999_999.0, "1 MB"),
            (Unit::Bytes, 0.0, "0 B"),
            (Unit::Seconds, 0.02, "20 ms"),
            (Unit::Seconds, 0.001, "1 ms"),
            (Unit::Seconds, -0.0000125, "-12.5 µs"),
            (Unit::Packets, 12345.0, "12,345"),
            (Unit::Plain, 2_500_000.0, "2.5M"),
            (Unit::Plain, 0.000012, "1.2e-5"),
            (Unit::Code, 57256.0, "57256"),
            (Unit::Share, 0.25, "25%"),
            (Unit::Clock, 86400.0, "1970-01-02 00:00:00"),
            (Unit::Bytes, f64::NAN, "–"),
        ] {
            assert_eq!(unit.format(value), text);
        }
    }
}
