//! Labels from a table of times: states, events or measurements, noted on a clock of unknown zone.

use std::rc::Rc;

use super::{Method, method, tuples};
use crate::base::stats::quantile;
use crate::base::words::count;
use crate::base::{Notice, Order, Result, Unit, pause};
use crate::experiment::catalog::Stage;
use crate::experiment::data::Files;
use crate::experiment::{Run, Weigh};
use crate::refuse;
use crate::settings::{Range, Setting, Settings};
use crate::table::import::times::{DAY_NS, from_seconds};
use crate::table::{Column, Dataset, NO_TIME, Origin, Role, Table, Values, import};

crate::choices! {
    Meaning {
        Auto = "auto", "Automatic";
        States = "states", "States";
        Events = "events", "Events";
    }
}

pub const MEANING: Setting = Setting::one_of::<Meaning>("timeline", "Entries are")
    .help("A state or a measurement holds until the next. An event is a moment, and rows far from any are idle.");
pub const CLOCK_OFFSET: Setting = Setting::number("clock_offset", "Clock offset, in seconds", Range::real(-4e9, 4e9).or_unset("proposed"))
    .help("How far the timeline's clock is ahead of the capture's UTC: -18000 is UTC-5. Unset, it is proposed from the traffic.");
pub const EVENT_SECONDS: Setting = Setting::number(
    "event_seconds",
    "Around an event",
    Range::real(0.0, 1e6).log_slider(1.0, 600.0).of(Unit::Seconds),
)
.help("Rows within this time of an event, before or after, take its label.")
.default("10");

const SECOND_NS: i64 = 1_000_000_000;
/// Every time zone is a multiple of this.
pub const ZONE_STEP_SECONDS: i64 = 900;
/// The zones in use that are not a whole number of hours from UTC.
const ODD_ZONE_MINUTES: [i64; 13] =
    [-570, -210, -150, 210, 270, 330, 345, 390, 525, 570, 630, 765, 825];
/// How far from an entry its burst may lie.
const BURST_REACH_NS: i64 = 15 * SECOND_NS;
/// A burst holds more bytes than this share of all stretches as long.
const BURST_QUANTILE: f64 = 0.98;

pub struct Timeline {
    /// On the timeline's own clock, ascending.
    pub times_ns: Vec<i64>,
    pub values: Column,
    pub proposed_offset: f64,
    traffic: Traffic,
}

impl Weigh for Timeline {
    fn bytes(&self) -> usize {
        self.traffic.times_ns.len() * 16
    }
}

fn clock(table: &Table) -> Option<&Column> {
    let is_clock = |column: &&Column| column.role == Role::Clock && column.is_numeric();
    let counts_seconds = |column: &&Column| match &*column.values {
        Values::Numbers(numbers) => table.columns.len() <= 3 && numbers.is_sorted(),
        _ => false,
    };
    table.columns.iter().find(is_clock).or(table.columns.first().filter(counts_seconds))
}

fn tables(files: &Files) -> Vec<&Table> {
    let tables = files.side_tables.iter().filter_map(|source| Some(&source.table()?.table));
    tables.filter(|table| clock(table).is_some() && !tuples::has_tuples(table)).collect()
}

/// The columns that could be the label, from the last to the first.
pub fn label_columns(files: &Files) -> Vec<String> {
    let Some(&table) = tables(files).first() else { return Vec::new() };
    let others = table
        .columns
        .iter()
        .rev()
        .filter(|column| clock(table).is_some_and(|clock| clock.name != column.name));
    others.map(|column| column.name.clone()).collect()
}

impl Run<'_> {
    pub async fn timeline(&self) -> Result<Rc<Timeline>> {
        let files = self.files().await?;
        let name = match method(&files, &self.settings)? {
            Method::Timeline(name) if !name.is_empty() => name,
            _ => label_columns(&files).into_iter().next().unwrap_or_default(),
        };
        self.cached(Stage::Import, &format!("timeline {name}"), Timeline::read(&files, &name)).await
    }
}

impl Timeline {
    async fn read(files: &Files, name: &str) -> Result<Self> {
        let table = import::stack(&tables(files));
        let Some(clock) = clock(&table) else {
            refuse!(
                "Drop a timeline beside the captures: a table with a time and a label on each line."
            );
        };
        let traffic = Traffic::new(files);
        pause().await;
        let times_ns = anchored(clock, traffic.times_ns[0]);
        let mut rows: Vec<u32> =
            (0..times_ns.len() as u32).filter(|&row| times_ns[row as usize] != NO_TIME).collect();
        rows.order_by(|&row| times_ns[row as usize]);
        let values = table.column(name)?;
        let mut timeline = Self {
            times_ns: rows.iter().map(|&row| times_ns[row as usize]).collect(),
            values: Column { name: String::new(), ..values.with_values(values.values.take(&rows)) },
            proposed_offset: 0.0,
            traffic,
        };
        timeline.propose(!is_times_of_day(clock)).await;
        Ok(timeline)
    }

    /// Picks the zone that puts most entries inside the capture and on bursts; of equals, the
    /// nearest to UTC.
    async fn propose(&mut self, has_dates: bool) {
        let zones = (0..=14 * 3600 / ZONE_STEP_SECONDS)
            .flat_map(|step| [step, -step])
            .map(|step| step * ZONE_STEP_SECONDS)
            .filter(|zone| zone % 3600 == 0 || ODD_ZONE_MINUTES.contains(&(zone / 60)));
        // Where the clock is, it may be the day before or after the capture's.
        let days: &[i64] = if has_dates { &[0] } else { &[0, 1, -1] };
        let (mut best, mut best_day) = (0, 0);
        for (zone, &day) in zones.flat_map(|zone| days.iter().map(move |day| (zone, day))) {
            let (inside, on_bursts) = self.fit((zone - day * 86_400) as f64);
            if inside + on_bursts > best {
                (best, best_day, self.proposed_offset) = (inside + on_bursts, day, zone as f64);
            }
            pause().await;
        }
        self.times_ns.iter_mut().for_each(|time| *time += best_day * DAY_NS);
    }

    /// How many entries lie inside the capture, and how many on a burst of traffic.
    pub fn fit(&self, offset: f64) -> (usize, usize) {
        let traffic = &self.traffic;
        let span = traffic.times_ns[0] - BURST_REACH_NS
            ..=traffic.times_ns[traffic.times_ns.len() - 1] + BURST_REACH_NS;
        let inside = || self.utc_times_ns(offset).filter(|time| span.contains(time));
        (
            inside().count(),
            inside().filter(|&time| traffic.bytes_around(time) > traffic.burst_bytes).count(),
        )
    }

    pub fn utc_times_ns(&self, offset: f64) -> impl Iterator<Item = i64> {
        self.times_ns.iter().map(move |time| time.saturating_sub(from_seconds(offset)))
    }

    pub fn offset(&self, settings: &Settings) -> f64 {
        settings.optional_number(&CLOCK_OFFSET).unwrap_or(self.proposed_offset)
    }

    /// Left to itself, a timeline of words holds events if most of them fall on bursts.
    pub fn holds_events(&self, settings: &Settings) -> bool {
        let on_bursts = || self.fit(self.proposed_offset).1 * 3 >= self.times_ns.len() * 2;
        let meaning: Meaning = settings.choice(&MEANING);
        !self.values.is_numeric()
            && (meaning == Meaning::Events || meaning == Meaning::Auto && on_bursts())
    }

    /// "The timeline's clock is read as UTC-5 (proposed), which puts ..."
    pub fn describe(&self, settings: &Settings) -> String {
        let offset = self.offset(settings);
        let how = if settings.is_set(&CLOCK_OFFSET) { "" } else { " (proposed)" };
        let (inside, on_bursts) = self.fit(offset);
        let outcome = match self.holds_events(settings) {
            true => format!("{on_bursts} of {} on a burst", count(self.times_ns.len(), "event")),
            false => format!("{inside} of its {} lines inside the capture", self.times_ns.len()),
        };
        format!("The timeline's clock is read as {}{how}, which puts {outcome}.", zone_name(offset))
    }

    /// A state is the one in force when the row starts.
    pub fn label(&self, dataset: &mut Dataset, settings: &Settings) -> Column {
        let (inside, on_bursts) = self.fit(self.offset(settings));
        let fitting = if self.holds_events(settings) { on_bursts } else { inside };
        dataset.notices.push(match fitting * 2 < self.times_ns.len() {
            true => Notice::warning(format!(
                "{} That is a poor fit: check the clock on the plot of traffic over time.",
                self.describe(settings)
            )),
            false => Notice::note(self.describe(settings)),
        });
        let times_ns: Vec<i64> = self.utc_times_ns(self.offset(settings)).collect();
        let reach_ns = from_seconds(settings.number(&EVENT_SECONDS));
        let in_force = |origin: &Origin| {
            times_ns.partition_point(|&time| time <= origin.time_ns).checked_sub(1)
        };
        let nearest_event = |origin: &Origin| {
            let first = times_ns.partition_point(|&time| time + reach_ns < origin.time_ns);
            let near = (first..times_ns.len())
                .take_while(|&event| times_ns[event] - reach_ns <= origin.end_ns);
            near.min_by_key(|&event| times_ns[event].abs_diff(origin.time_ns))
        };
        let (values, origins) = (&self.values, dataset.origins.iter());
        let text = |entry: usize| values.values.text(entry);
        values.with_values(if values.is_numeric() {
            Values::Numbers(
                origins
                    .map(|origin| {
                        in_force(origin).map_or(f64::NAN, |entry| values.usable(entry as u32))
                    })
                    .collect(),
            )
        } else if self.holds_events(settings) {
            Values::Texts(
                origins
                    .map(|origin| nearest_event(origin).map_or(Some("idle".into()), text))
                    .collect(),
            )
        } else {
            Values::Texts(origins.map(|origin| in_force(origin).and_then(text)).collect())
        })
    }
}

fn is_times_of_day(clock: &Column) -> bool {
    matches!(&*clock.values, Values::Times(times) if times.iter().all(|&time| time < 2 * DAY_NS))
}

/// Seconds count from the first packet, and times of day fall on its date.
fn anchored(clock: &Column, start_ns: i64) -> Vec<i64> {
    let Values::Times(times) = &*clock.values else {
        let seconds = (0..clock.values.len() as u32).map(|row| clock.usable(row));
        return seconds
            .map(
                |seconds| if seconds.is_nan() { NO_TIME } else { start_ns + from_seconds(seconds) },
            )
            .collect();
    };
    if !is_times_of_day(clock) {
        return times.clone();
    }
    let (mut midnight_ns, mut previous) = (start_ns - start_ns.rem_euclid(DAY_NS), i64::MIN / 2);
    let dated = |&time: &i64| {
        if time == NO_TIME {
            return time;
        }
        midnight_ns +=
            if std::mem::replace(&mut previous, time) - time > DAY_NS / 2 { DAY_NS } else { 0 };
        midnight_ns + time
    };
    times.iter().map(dated).collect()
}

/// "UTC-5", "UTC+5:30", "UTC-4:00:03".
fn zone_name(offset: f64) -> String {
    let (sign, seconds) = (if offset < 0.0 { "-" } else { "+" }, offset.abs().round() as u64);
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, 0, 0) => "UTC".into(),
        (hours, 0, 0) => format!("UTC{sign}{hours}"),
        (hours, minutes, 0) => format!("UTC{sign}{hours}:{minutes:02}"),
        (hours, minutes, seconds) => format!("UTC{sign}{hours}:{minutes:02}:{seconds:02}"),
    }
}

/// All packets in time order, with a running total of their bytes.
struct Traffic {
    times_ns: Vec<i64>,
    bytes_before: Vec<u64>,
    burst_bytes: f64,
}

impl Traffic {
    fn new(files: &Files) -> Self {
        let inputs = files.inputs();
        let mut packets: Vec<_> = inputs
            .iter()
            .flat_map(|input| &input.capture.packets)
            .map(|p| (p.time_ns, p.wire_len))
            .collect();
        packets.order_by(|&(time_ns, _)| time_ns);
        let totals = packets.iter().scan(0, |total, &(_, len)| {
            *total += u64::from(len);
            Some(*total)
        });
        let bytes_before = [0].into_iter().chain(totals).collect();
        let mut traffic = Self {
            times_ns: packets.iter().map(|packet| packet.0).collect(),
            bytes_before,
            burst_bytes: 0.0,
        };
        const PROBES: i64 = 20_000;
        let (first, last) = (packets[0].0, packets[packets.len() - 1].0);
        let mut usual: Vec<f64> = (0..PROBES)
            .map(|probe| traffic.bytes_around(first + (last - first) / PROBES * probe))
            .collect();
        traffic.burst_bytes = quantile(&mut usual, BURST_QUANTILE);
        traffic
    }

    fn bytes_around(&self, time_ns: i64) -> f64 {
        let before =
            |edge: i64| self.bytes_before[self.times_ns.partition_point(|&time| time < edge)];
        (before(time_ns + BURST_REACH_NS) - before(time_ns - BURST_REACH_NS)) as f64
    }
}
