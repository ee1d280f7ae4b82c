//! Labels from a table of times: states, events or measurements, noted on a clock of unknown zone.

mod columns;
mod placing;
mod times;
mod traffic;

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::clock::{self, CLOCK_OFFSET, SECOND_NS, is_times_of_day};
use super::{Method, method, tuples};
use crate::base::words::count;
use crate::base::{Notice, Order, Result, Unit, pause};
use crate::experiment::catalog::Stage;
use crate::experiment::files::Files;
use crate::experiment::{Run, Weigh};
use crate::refuse;
use crate::settings::{Range, Setting, Settings};
use crate::table::import::times::{DAY_NS, from_seconds};
use crate::table::{Column, Dataset, Origin, Table, Values, import};
use columns::Columns;
use placing::{nearest_event, overlapping, stretches};
use times::{Entry, Reading};
use traffic::Traffic;

pub use columns::{DATE, END, START};
pub use times::READING;

crate::choices! {
    Meaning {
        Auto = "auto", "Automatic";
        States = "states", "States";
        Events = "events", "Events";
    }
}

pub const MEANING: Setting = Setting::one_of::<Meaning>("timeline", "Entries are")
    .help("A state or a measurement holds until the next. An event is a moment, and rows far from any are idle.");
pub const EVENT_SECONDS: Setting = Setting::number(
    "event_seconds",
    "Around an event",
    Range::real(0.0, 1e6).log_slider(1.0, 600.0).of(Unit::Seconds),
)
.help("Rows within this time of an event, before or after, take its label.")
.default("10");

const IDLE: &str = "idle";

pub struct Timeline {
    /// By their starts.
    entries: Vec<Entry>,
    /// One for each entry.
    pub values: Column,
    pub layout: Layout,
    reading: Reading,
    /// Whether its times could also be read another way.
    is_ambiguous: bool,
    proposed_offset: f64,
    traffic: Traffic,
}

/// The names of the columns in use, and of all that hold times or numbers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub start: String,
    pub end: Option<String>,
    pub date: Option<String>,
    pub label: String,
    pub candidates: Vec<String>,
}

impl Weigh for Timeline {
    fn bytes(&self) -> usize {
        self.traffic.memory()
    }
}

fn tables<'a>(files: &'a Files, settings: &Settings) -> Vec<&'a Table> {
    let has_times = |table: &Table| {
        Columns::guess(table).is_some()
            || settings.text(&START).is_some_and(|name| table.find(name).is_some())
    };
    let tables = files.side_tables.iter().filter_map(|source| Some(&source.table()?.table));
    tables.filter(|table| has_times(table) && !tuples::has_tuples(table)).collect()
}

/// The columns that could be the label, likeliest first.
pub fn label_columns(files: &Files, settings: &Settings) -> Vec<String> {
    let Some(&table) = tables(files, settings).first() else { return Vec::new() };
    let columns = Columns::chosen(table, settings).ok().flatten().or_else(|| Columns::guess(table));
    let labels = columns.into_iter().flat_map(|columns| columns.labels(table));
    labels.map(|column| column.name.clone()).collect()
}

impl Run<'_> {
    pub async fn timeline(&self) -> Result<Rc<Timeline>> {
        let files = self.files().await?;
        let name = match method(&files, &self.settings)? {
            Method::Timeline(name) if !name.is_empty() => name,
            _ => label_columns(&files, &self.settings).into_iter().next().unwrap_or_default(),
        };
        let key = format!("timeline {name} {}", self.values(&[&START, &END, &DATE, &READING]));
        self.cached(Stage::Import, &key, Timeline::read(&files, &name, &self.settings)).await
    }
}

impl Timeline {
    async fn read(files: &Files, name: &str, settings: &Settings) -> Result<Self> {
        let table = import::stack(&tables(files, settings));
        let (Some(mut columns), Some(traffic)) =
            (Columns::chosen(&table, settings)?, Traffic::new(files))
        else {
            refuse!(
                "Drop a timeline beside the captures: a table with a time and a label on each line."
            );
        };
        let values = table.column(name)?;
        let lacks = |table: &&Table| {
            [columns.start, values].iter().any(|own| table.find(&own.name).is_none())
        };
        if tables(files, settings).iter().any(lacks) {
            refuse!(
                "The timelines have different columns: not all have {} and {}. Give them the same headings, or remove one.",
                columns.start.name,
                values.name
            );
        }
        if (0..table.row_count()).all(|row| values.values.is_missing(row)) {
            refuse!("The timeline's column {name} is empty. Choose another label under Data.");
        }
        columns.end.take_if(|end| end.name == values.name);
        let mut readings = columns.readings();
        let is_ambiguous = readings.len() > 1;
        match settings.choice(&READING) {
            chosen if columns.allows(chosen) => readings = vec![chosen],
            _ => {}
        }
        let (reading, entries, proposed_offset) = propose(&columns, &readings, &traffic).await;
        let rows = Vec::from_iter(entries.iter().map(|entry| entry.row));
        let name_of = |column: &Column| column.name.clone();
        let layout = Layout {
            start: name_of(columns.start),
            end: columns.end.map(name_of),
            date: columns.date.map(name_of),
            label: name_of(values),
            candidates: table.columns.iter().filter(|own| own.is_numeric()).map(name_of).collect(),
        };
        let values =
            Column { name: String::new(), ..values.with_values(values.values.take(&rows)) };
        Ok(Self { entries, values, layout, reading, is_ambiguous, proposed_offset, traffic })
    }

    /// How many entries lie inside the capture, and how many on a burst of traffic.
    fn fit(&self, offset: f64) -> (usize, usize) {
        self.traffic.fit(self.utc_spans_ns(offset).map(|(start_ns, _)| start_ns))
    }

    /// Each entry's start, and its end if it has one.
    pub fn utc_spans_ns(&self, offset: f64) -> impl Iterator<Item = (i64, Option<i64>)> {
        let utc = move |time_ns: i64| time_ns.saturating_sub(from_seconds(offset));
        self.entries.iter().map(move |entry| (utc(entry.start_ns), entry.end_ns.map(utc)))
    }

    pub fn offset(&self, settings: &Settings) -> f64 {
        settings.optional_number(&CLOCK_OFFSET).unwrap_or(self.proposed_offset)
    }

    /// Left to itself, a timeline of words holds events if most of them fall on bursts.
    pub fn holds_events(&self, settings: &Settings) -> bool {
        let on_bursts = || self.fit(self.proposed_offset).1 * 3 >= self.entries.len() * 2;
        let meaning: Meaning = settings.choice(&MEANING);
        !self.values.is_numeric()
            && (meaning == Meaning::Events || meaning == Meaning::Auto && on_bursts())
    }

    /// "The timeline's clock is read as UTC-5 (proposed), which puts ..."
    pub fn describe(&self, settings: &Settings) -> String {
        let offset = self.offset(settings);
        let (inside, on_bursts) = self.fit(offset);
        let outcome = match self.holds_events(settings) {
            true => format!("{on_bursts} of {} on a burst", count(self.entries.len(), "event")),
            false => format!("{inside} of its {} lines inside the capture", self.entries.len()),
        };
        let moved = match offset {
            0.0 => String::new(),
            _ => format!(", less {}", Unit::Seconds.format(offset)),
        };
        let how = match self.reading {
            Reading::Hours => format!("times are read as hours from the first packet{moved}"),
            Reading::Minutes => format!("times are read as minutes from the first packet{moved}"),
            Reading::Seconds => format!("times are read as seconds from the first packet{moved}"),
            _ => format!("clock is read as {}", clock::describe(offset, settings)),
        };
        format!("The timeline's {how}, which puts {outcome}.")
    }

    fn notices(&self, settings: &Settings) -> Vec<Notice> {
        let Layout { start, end, date, label, .. } = &self.layout;
        let date = date.as_ref().map(|date| format!(" on the date in {date}")).unwrap_or_default();
        let end = end.as_ref().map(|end| format!(", ending by {end}")).unwrap_or_default();
        let layout = Notice::note(format!("The timeline gives {label} from {start}{date}{end}."));
        let (inside, on_bursts) = self.fit(self.offset(settings));
        let fitting = if self.holds_events(settings) { on_bursts } else { inside };
        let mut fit = match fitting * 2 < self.entries.len() {
            true => Notice::warning(format!(
                "{} That is a poor fit: check the clock on the plot of traffic over time.",
                self.describe(settings)
            )),
            false => Notice::note(self.describe(settings)),
        };
        if self.is_ambiguous && self.reading != Reading::Clock {
            fit = fit.with_fix("Read as times of day", &[(READING.key, "clock")]);
        }
        let backwards =
            self.entries.iter().find(|own| own.end_ns.is_some_and(|end| end < own.start_ns));
        let backwards = backwards.map(|entry| {
            Notice::warning(format!(
                "Row {} of the timeline ends before it starts, so it labels only its start.",
                entry.row + 1
            ))
        });
        [layout, fit].into_iter().chain(backwards).collect()
    }

    pub fn label(&self, dataset: &mut Dataset, settings: &Settings) -> Column {
        dataset.notices.extend(self.notices(settings));
        let spans = Vec::from_iter(self.utc_spans_ns(self.offset(settings)));
        let reach_ns = from_seconds(settings.number(&EVENT_SECONDS));
        let has_ends = self.layout.end.is_some();
        let holds_events = self.holds_events(settings);
        let stretches =
            if has_ends { stretches(&spans, holds_events.then_some(reach_ns)) } else { Vec::new() };
        let entry_of = |origin: &Origin| {
            if has_ends {
                overlapping(&stretches, origin)
            } else if holds_events {
                nearest_event(&spans, reach_ns, origin)
            } else {
                // A state is the one in force when the row starts.
                spans.partition_point(|span| span.0 <= origin.time_ns).checked_sub(1)
            }
        };
        let entries = dataset.origins.iter().map(entry_of);
        let values = &self.values;
        values.with_values(if values.is_numeric() {
            Values::Numbers(
                entries
                    .map(|entry| entry.map_or(f64::NAN, |own| values.usable(own as u32)))
                    .collect(),
            )
        } else {
            let between = (has_ends || holds_events).then_some(IDLE.into());
            Values::Texts(
                entries
                    .map(|entry| entry.map_or(between.clone(), |own| values.values.text(own)))
                    .collect(),
            )
        })
    }
}

/// The reading and the zone that put most entries inside the capture and on bursts; of equals, the
/// first reading and the zone nearest to UTC. Returns them with the entries.
async fn propose(
    columns: &Columns<'_>,
    readings: &[Reading],
    traffic: &Traffic,
) -> (Reading, Vec<Entry>, f64) {
    let mut best = (readings[0], Vec::new(), 0.0);
    let mut best_score = None;
    for &reading in readings {
        let mut entries = columns.entries(reading, traffic.start_ns());
        entries.order_by(|entry| entry.start_ns);
        let is_clock = reading == Reading::Clock;
        // Where the clock is, it may be the day before or after the capture's.
        let lacks_dates = is_clock && columns.date.is_none() && is_times_of_day(columns.start);
        let days: &[i64] = if lacks_dates { &[0, 1, -1] } else { &[0] };
        for zone in clock::zones().take(if is_clock { usize::MAX } else { 1 }) {
            for day_ns in days.iter().map(|day| day * DAY_NS) {
                let starts = entries
                    .iter()
                    .map(|own| own.start_ns.saturating_add(day_ns - zone * SECOND_NS));
                let (inside, on_bursts) = traffic.fit(starts);
                if Some(inside + on_bursts) > best_score {
                    let moved = |own: &Entry| Entry {
                        start_ns: own.start_ns + day_ns,
                        end_ns: own.end_ns.map(|end| end + day_ns),
                        ..*own
                    };
                    best = (reading, entries.iter().map(moved).collect(), zone as f64);
                    best_score = Some(inside + on_bursts);
                }
                pause().await;
            }
        }
    }
    best
}
