//! Puts a timeline's entries on a calendar.

use super::super::clock::{SECOND_NS, is_times_of_day};
use super::columns::{Columns, is_duration, named_unit};
use crate::base::Unit;
use crate::settings::Setting;
use crate::table::import::times::{DAY_NS, from_seconds};
use crate::table::{Column, NO_TIME, Values};

crate::choices! {
    Reading {
        Auto = "auto", "Automatic";
        Clock = "clock", "Time of day";
        Hours = "hours", "Hours since the start";
        Minutes = "minutes", "Minutes since the start";
        Seconds = "seconds", "Seconds since the start";
    }
}

pub const READING: Setting = Setting::one_of::<Reading>("timeline_times", "Times are")
    .help("3:20 can be on the clock, or count hours or minutes from the first packet: automatic takes what fits the traffic. A plain number is in the unit that its heading names, or else in seconds.")
    .folded();

/// An entry on the timeline's own clock, and its row in the table.
#[derive(Clone, Copy)]
pub struct Entry {
    pub row: u32,
    pub start_ns: i64,
    pub end_ns: Option<i64>,
}

impl Columns<'_> {
    /// The ways in which its times could be meant, likeliest first.
    pub fn readings(&self) -> Vec<Reading> {
        let are_whole_minutes = |column: &Column| match &*column.values {
            Values::Times(times) => {
                times.iter().all(|&time| time == NO_TIME || time % (60 * SECOND_NS) == 0)
            }
            _ => true,
        };
        match &*self.start.values {
            Values::Times(_) if self.date.is_some() || !is_times_of_day(self.start) => {
                vec![Reading::Clock]
            }
            Values::Times(_)
                if are_whole_minutes(self.start) && self.end.is_none_or(are_whole_minutes) =>
            {
                vec![Reading::Clock, Reading::Minutes, Reading::Hours]
            }
            Values::Times(_) => vec![Reading::Clock, Reading::Hours],
            // A stopwatch's minutes and seconds were read as seconds.
            _ if self.start.unit == Unit::Seconds => vec![Reading::Minutes],
            _ => vec![match named_unit(self.start) {
                Some(60.0) => Reading::Minutes,
                Some(3600.0) => Reading::Hours,
                _ => Reading::Seconds,
            }],
        }
    }

    /// Whether its times can be read in this way at all.
    pub fn allows(&self, reading: Reading) -> bool {
        let is_plain =
            matches!(*self.start.values, Values::Numbers(_)) && self.start.unit != Unit::Seconds;
        self.readings().contains(&reading)
            || is_plain && ![Reading::Auto, Reading::Clock].contains(&reading)
    }

    /// Those that have a time, in the table's order. Times of day fall on the date of `first_ns`,
    /// which is the first packet's time.
    pub fn entries(&self, reading: Reading, first_ns: i64) -> Vec<Entry> {
        let mut midnight_ns = first_ns - first_ns.rem_euclid(DAY_NS);
        let mut previous_ns = i64::MIN / 2;
        let mut entries = Vec::new();
        for row in 0..self.start.values.len() {
            let Some(written_ns) = nanoseconds(self.start, row, reading) else { continue };
            let origin_ns = match self.date.and_then(|date| nanoseconds(date, row, Reading::Clock))
            {
                _ if reading != Reading::Clock => first_ns,
                _ if !is_of_a_day(written_ns) => 0,
                Some(date_ns) => {
                    midnight_ns = date_ns - date_ns.rem_euclid(DAY_NS);
                    midnight_ns
                }
                None => {
                    midnight_ns += if previous_ns - written_ns > DAY_NS / 2 { DAY_NS } else { 0 };
                    midnight_ns
                }
            };
            previous_ns = written_ns;
            let start_ns = origin_ns.saturating_add(written_ns);
            let end = |column: &Column| {
                Some(match nanoseconds(column, row, reading)? {
                    length_ns if is_duration(column) => start_ns.saturating_add(length_ns),
                    end_ns if reading == Reading::Clock && is_of_a_day(end_ns) => {
                        // It may be past midnight, but hardly by more than half a day.
                        let length_ns = (end_ns - start_ns).rem_euclid(DAY_NS);
                        let is_backwards = end_ns < written_ns
                            && length_ns > DAY_NS / 2
                            && is_of_a_day(written_ns);
                        start_ns + length_ns - if is_backwards { DAY_NS } else { 0 }
                    }
                    end_ns => origin_ns.saturating_add(end_ns),
                })
            };
            entries.push(Entry { row: row as u32, start_ns, end_ns: self.end.and_then(end) });
        }
        entries
    }
}

fn is_of_a_day(time_ns: i64) -> bool {
    time_ns < 2 * DAY_NS
}

fn nanoseconds(column: &Column, row: usize, reading: Reading) -> Option<i64> {
    match &*column.values {
        Values::Times(times) if times[row] == NO_TIME => None,
        // The table's reader took 3:20 for hours and minutes.
        Values::Times(times) if reading == Reading::Minutes && is_of_a_day(times[row]) => {
            Some(times[row] / 60)
        }
        Values::Times(times) => Some(times[row]),
        _ => {
            let unit_seconds = match (reading, named_unit(column)) {
                _ if column.unit == Unit::Seconds => 1.0,
                (_, named) if is_duration(column) && named.is_some() => named?,
                (Reading::Hours, _) if !is_duration(column) => 3600.0,
                (Reading::Minutes, _) if !is_duration(column) => 60.0,
                (_, named) => named.filter(|&own| own < 1.0).unwrap_or(1.0),
            };
            Some(column.usable(row as u32) * unit_seconds)
                .filter(|own| !own.is_nan())
                .map(from_seconds)
        }
    }
}
