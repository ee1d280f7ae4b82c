//! Dates and times as people and programs write them. One without a zone is read as UTC.

use jiff::civil::{Date, Time};
use jiff::tz::Offset;

use super::zones::Zone;

pub const DAY_NS: i64 = 86_400_000_000_000;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

crate::choices! {
    DateOrder {
        Auto = "auto", "Automatic";
        MonthFirst = "mdy", "Month first";
        DayFirst = "dmy", "Day first";
    }
}

impl DateOrder {
    /// Dates with dots are day first wherever they are written.
    pub fn told_by(text: &str) -> Option<Self> {
        let after_day = text.trim().trim_start_matches(|letter: char| letter.is_ascii_digit());
        after_day.starts_with('.').then_some(Self::DayFirst)
    }
}

/// A time as it is written.
pub struct Written {
    /// Nanoseconds since 1970 on its own clock. A time without a date falls on the first day of 1970.
    local_ns: i64,
    pub zone: Zone,
    /// The zone's name, in lower case.
    pub zone_name: String,
}

impl Written {
    /// `assumed_hours` east of UTC stand for a zone whose name does not settle it.
    pub fn utc_ns(&self, assumed_hours: Option<f64>) -> i64 {
        let minutes = match (self.zone, assumed_hours) {
            (Zone::Plain(minutes), _) | (Zone::Ambiguous([(minutes, _), _]), None) => minutes,
            (_, hours) => (hours.unwrap_or(0.0) * 60.0).round() as i32,
        };
        self.local_ns - i64::from(minutes) * 60_000_000_000
    }
}

/// Nanoseconds since 1970. With [`DateOrder::Auto`], a date that could be read either way is not read.
pub fn parse_time(text: &str, order: DateOrder) -> Option<i64> {
    Some(parse_written(text, order)?.utc_ns(None))
}

pub fn parse_written(text: &str, order: DateOrder) -> Option<Written> {
    let text = text.trim().to_lowercase();
    let Some(colon) = text.find(':') else {
        return Some(Written {
            local_ns: parse_date(&text, order)?,
            zone: Zone::Plain(0),
            zone_name: String::new(),
        });
    };
    let hour_at = text[..colon].trim_end_matches(|letter: char| letter.is_ascii_digit()).len();
    let (date, clock) = text.split_at(hour_at);
    let is_clock_part = |letter: char| letter.is_ascii_digit() || matches!(letter, ':' | '.' | ',');
    let (clock, suffix) = clock.split_at(clock.find(|l| !is_clock_part(l)).unwrap_or(clock.len()));

    let mut parts = clock.splitn(3, ':');
    let (mut hour, minute): (i8, i8) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    let seconds = parts.next().unwrap_or("0");
    let (second, fraction) = seconds.split_once(['.', ',']).unwrap_or((seconds, ""));
    let nanosecond = format!("{fraction:0<9.9}").parse().ok()?;
    let mut date = date.to_string();
    let mut zone_words = Vec::new();
    for word in suffix.split_whitespace() {
        match word {
            "am" | "pm" if (1..=12).contains(&hour) => {
                hour = hour % 12 + if word == "pm" { 12 } else { 0 }
            }
            // As in "Mon Mar 8 17:17:26 2021".
            year if year.len() == 4 && year.bytes().all(|byte| byte.is_ascii_digit()) => {
                date = format!("{date} {year}");
            }
            word => zone_words.push(word),
        }
    }
    let time = Time::new(hour, minute, second.parse().ok()?, nanosecond).ok()?;
    let since_midnight = time.duration_since(Time::midnight()).as_nanos() as i64;
    let midnight = if date.is_empty() { 0 } else { parse_date(&date, order)? };
    let zone_name = zone_words.join(" ");
    let zone = if zone_name.is_empty() { Zone::Plain(0) } else { Zone::named(&zone_name)? };
    // After a bare time of day, a word that is no known zone is more likely a label.
    (zone != Zone::Unknown || !date.is_empty()).then_some(Written {
        local_ns: midnight + since_midnight,
        zone,
        zone_name,
    })
}

fn parse_date(text: &str, order: DateOrder) -> Option<i64> {
    let is_start_of = |word: &str, name: &str| word.len() >= 3 && name.starts_with(word);
    let mut numbers: Vec<(i16, usize)> = Vec::new();
    let mut named_month = None;
    for word in text.split([' ', '-', '/', '.', ',']).filter(|word| !word.is_empty()) {
        let digits = word.trim_end_matches(char::is_alphabetic);
        if let Ok(number) = digits.parse()
            && ["", "t", "st", "nd", "rd", "th"].contains(&&word[digits.len()..])
        {
            numbers.push((number, digits.len()));
        } else if let Some(index) = MONTHS.iter().position(|name| is_start_of(word, name)) {
            named_month = Some(index as i16 + 1);
        } else if word != "at" && !WEEKDAYS.iter().any(|name| is_start_of(word, name)) {
            return None;
        }
    }
    let (year, month, day) = match (named_month, &numbers[..]) {
        (Some(month), &[(year, 4), (day, _)] | &[(day, _), (year, 2 | 4)]) => (year, month, day),
        (None, &[(year, 4), (month, _), (day, _)]) => (year, month, day),
        (None, &[(first, _), (second, _), (year, 2 | 4)]) => match order {
            DateOrder::MonthFirst => (year, first, second),
            DateOrder::DayFirst => (year, second, first),
            DateOrder::Auto if first == second || second > 12 => (year, first, second),
            DateOrder::Auto if first > 12 => (year, second, first),
            DateOrder::Auto => return None,
        },
        _ => return None,
    };
    let year = match year {
        0..=68 => year + 2000,
        69..=99 => year + 1900,
        1900..=2100 => year,
        _ => return None,
    };
    let date = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    Some(Offset::UTC.to_timestamp(date.to_datetime(Time::midnight())).ok()?.as_nanosecond() as i64)
}

/// A time in a `strftime` layout. What the layout leaves out is the start of 1970.
pub fn parse_in_layout(text: &str, layout: &str) -> Option<i64> {
    let parts = jiff::fmt::strtime::parse(layout, text).ok()?;
    let date = parts.to_date().or_else(|_| {
        Date::new(
            parts.year().unwrap_or(1970),
            parts.month().unwrap_or(1),
            parts.day().unwrap_or(1),
        )
    });
    let time = date.ok()?.to_datetime(parts.to_time().unwrap_or(Time::midnight()));
    parts.offset().unwrap_or(Offset::UTC).to_timestamp(time).ok()?.as_nanosecond().try_into().ok()
}

/// 20240301, 202403011200 or 20240301120000.
pub fn parse_digits(text: &str) -> Option<i64> {
    let layout = match text.len() {
        8 => "%Y%m%d",
        12 => "%Y%m%d%H%M",
        14 => "%Y%m%d%H%M%S",
        _ => return None,
    };
    parse_in_layout(text, layout).filter(|_| text.starts_with("199") || text.starts_with("20"))
}

/// A number as a time: since 1970 in whichever unit fits, or else in seconds.
pub fn from_number(number: f64) -> i64 {
    if number.is_finite() {
        from_epoch(number).unwrap_or(from_seconds(number))
    } else {
        crate::table::NO_TIME
    }
}

/// Seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by size.
pub fn from_epoch(number: f64) -> Option<i64> {
    let years_1990_to_2100 = 6.3e8..4.1e9;
    let per_second = [1.0, 1e3, 1e6, 1e9]
        .into_iter()
        .find(|unit| years_1990_to_2100.contains(&(number / unit)))?;
    Some(from_seconds(number / per_second))
}

/// To the microsecond, which is all that an `f64` holds of a date.
pub fn from_seconds(seconds: f64) -> i64 {
    ((seconds * 1e6).round() as i64).clamp(-(1 << 52), 1 << 52) * 1000
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_moment_agree() {
        for text in [
            "2021-03-18 17:07:26",
            "2021-03-18T17:07:26Z",
            "2021-03-18T12:07:26.000-05:00",
            "2021/3/18 17:07:26,0",
            "March 18, 2021 at 05:07:26PM",
            "Mar 18, 2021 12:07:26.000000000 CDT",
            "Thu Mar 18 17:07:26 2021",
            "18.03.2021 17:07:26",
            "3/18/21 5:07:26 pm",
            "18-Mar-2021 17:07:26",
            "Mar 18, 2021 12:07:26.000000000 Central Daylight Time",
            "Mar 18, 2021 18:07:26.000000000 W. Europe Standard Time",
            "Mar 18, 2021 18:07:26.000000000 Mitteleuropäische Zeit",
            "Mar 19, 2021 02:07:26 JST",
            "2021-03-18T18:07:26+01:00[Europe/Berlin]",
            "2021-03-18 17:07:26 +0000 UTC",
        ] {
            assert_eq!(
                parse_time(text, DateOrder::Auto),
                Some(1_616_087_246_000_000_000),
                "{text}"
            );
        }
    }

    #[test]
    fn an_ambiguous_date_needs_an_order() {
        assert_eq!(parse_time("01/02/1970", DateOrder::Auto), None);
        assert_eq!(parse_time("01/02/1970", DateOrder::MonthFirst), Some(DAY_NS));
        assert_eq!(parse_time("01/02/1970", DateOrder::DayFirst), Some(31 * DAY_NS));
    }

    #[test]
    fn addresses_are_not_times() {
        for text in ["10.0.0.1", "10:11:12:13:14:15", "2001:4:5::1", "1.2.3", "10.1.1.1:80"] {
            assert_eq!(parse_time(text, DateOrder::MonthFirst), None, "{text}");
        }
    }
}
