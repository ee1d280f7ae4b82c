//! The clock of a table of labels, whose zone is seldom written down.

use crate::settings::{Range, Setting, Settings};
use crate::table::import::times::DAY_NS;
use crate::table::import::zones::zone_name;
use crate::table::{Column, NO_TIME, Values};

pub const CLOCK_OFFSET: Setting = Setting::number("clock_offset", "Clock offset, in seconds", Range::real(-4e9, 4e9).or_unset("proposed"))
    .help("How far the clock of a timeline or a table of connections is ahead of the capture's UTC: -18000 is UTC-5. Unset, it is proposed from the traffic.");

pub const SECOND_NS: i64 = 1_000_000_000;
/// Every time zone is a multiple of this.
pub const ZONE_STEP_SECONDS: i64 = 900;
/// The zones in use that are not a whole number of hours from UTC.
const ODD_ZONE_MINUTES: [i64; 13] =
    [-570, -210, -150, 210, 270, 330, 345, 390, 525, 570, 630, 765, 825];

/// In seconds east of UTC, from the nearest to it outwards.
pub fn zones() -> impl Iterator<Item = i64> {
    let steps = (1..=14 * 3600 / ZONE_STEP_SECONDS).flat_map(|step| [step, -step]);
    ([0].into_iter().chain(steps))
        .map(|step| step * ZONE_STEP_SECONDS)
        .filter(|zone| zone % 3600 == 0 || ODD_ZONE_MINUTES.contains(&(zone / 60)))
}

/// "UTC-5 (proposed)".
pub fn describe(offset: f64, settings: &Settings) -> String {
    zone_name(offset) + if settings.is_set(&CLOCK_OFFSET) { "" } else { " (proposed)" }
}

/// Its times that are there, if it holds times.
fn times(column: &Column) -> Option<impl Iterator<Item = i64>> {
    let Values::Times(times) = &*column.values else { return None };
    Some(times.iter().copied().filter(|&time| time != NO_TIME))
}

pub fn is_times_of_day(column: &Column) -> bool {
    times(column).is_some_and(|mut times| times.all(|time| time < 2 * DAY_NS))
}

pub fn is_dates(column: &Column) -> bool {
    !is_times_of_day(column)
        && times(column).is_some_and(|mut times| times.all(|time| time % DAY_NS == 0))
}
