//! A table of connections, indexed by 5-tuple and by time.

use std::net::IpAddr;

use rustc_hash::FxHashMap;

use super::super::clock::{SECOND_NS, is_dates, is_times_of_day};
use crate::base::{Order, Pace};
use crate::capture::{IP_PROTOCOLS, TCP, UDP};
use crate::table::import::times::DAY_NS;
use crate::table::{Column, NO_TIME, Table, Values, plain_name};

pub const HALF_DAY_NS: i64 = DAY_NS / 2;

pub type End = (IpAddr, u16);

/// Sender, receiver and protocol. 0 stands for any protocol.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tuple(pub End, pub End, pub u8);

/// The columns that identify a connection.
pub struct Keys<'a> {
    addresses: [&'a Column; 2],
    ports: [&'a Column; 2],
    protocol: Option<&'a Column>,
}

impl<'a> Keys<'a> {
    pub fn find(table: &'a Table) -> Option<Self> {
        let names = ["protocol", "proto", "ip_protocol", "ip_proto", "pr"];
        Some(Self {
            addresses: table.address_columns().try_into().ok()?,
            ports: table.port_columns().try_into().ok()?,
            protocol: names.iter().find_map(|name| table.find(name)),
        })
    }

    fn tuple(&self, row: usize) -> Option<Tuple> {
        let protocol = self.protocol.and_then(|column| column.values.text(row)).and_then(|text| {
            let named = IP_PROTOCOLS.iter().find(|own| own.1.eq_ignore_ascii_case(&text));
            named.map(|own| own.0 as u8).or(text.parse().ok())
        });
        // Zeek and Argus put ICMP's type and code where the ports would be.
        let has_ports = matches!(protocol, None | Some(0 | TCP | UDP));
        let end = |side: usize| {
            let port = if has_ports { self.ports[side].usable(row as u32) as u16 } else { 0 };
            Some((self.addresses[side].values.text(row)?.parse().ok()?, port))
        };
        Some(Tuple(end(0)?, end(1)?, protocol.unwrap_or(0)))
    }
}

/// A row of the table, and when it lasted on the table's clock.
#[derive(Clone, Copy)]
pub struct Entry {
    pub row: usize,
    pub start_ns: i64,
    end_ns: i64,
}

/// An entry, and how far a moment is from the time that it lasted.
#[derive(Clone, Copy)]
pub struct Match {
    pub entry: Entry,
    pub distance_ns: u64,
}

pub struct Connections {
    /// Each list ascends by time.
    entries: FxHashMap<Tuple, Vec<Entry>>,
    pub has_times: bool,
    pub lacks_dates: bool,
    /// Whether every hour is from 1 to 12, as on a clock that leaves out AM and PM.
    pub may_lack_pm: bool,
}

impl Connections {
    pub async fn new(table: &Table, keys: &Keys<'_>) -> Self {
        let ends = times_of(table, true);
        let starts = times_of(table, false).or_else(|| ends.clone());
        let [starts, ends] = [starts.as_deref(), ends.as_deref()];
        let known = || starts.into_iter().flatten().filter(|&&time| time != NO_TIME);
        // A time without seconds stands for its whole minute.
        let grain_ns = [60 * SECOND_NS, SECOND_NS, 1_000_000]
            .into_iter()
            .find(|grain| known().all(|time| time % grain == 0));
        let mut entries: FxHashMap<Tuple, Vec<Entry>> = FxHashMap::default();
        let mut pace = Pace::default();
        for row in 0..table.row_count() {
            let start_ns = starts.map_or(NO_TIME, |times| times[row]);
            let end_ns = ends
                .map_or(NO_TIME, |times| times[row])
                .max(start_ns)
                .saturating_add(grain_ns.unwrap_or(1) - 1);
            if let Some(tuple) = keys.tuple(row) {
                entries.entry(tuple).or_default().push(Entry { row, start_ns, end_ns });
            }
            pace.spend(300).await;
        }
        entries.values_mut().for_each(|list| list.order_by(|entry| entry.start_ns));
        let hour = |time_ns: &i64| time_ns.rem_euclid(DAY_NS) / (3600 * SECOND_NS);
        let has_times = known().next().is_some();
        Self {
            entries,
            has_times,
            lacks_dates: known().all(|&time| time < 2 * DAY_NS),
            may_lack_pm: has_times && known().all(|time| (1..=12).contains(&hour(time))),
        }
    }

    /// The entries of a tuple in its own direction, and then those in the other.
    pub fn lists(&self, Tuple(sender, receiver, protocol): Tuple) -> [&[Entry]; 2] {
        [(sender, receiver), (receiver, sender)].map(|(from, to)| {
            let mut found =
                [protocol, 0].into_iter().filter_map(|own| self.entries.get(&Tuple(from, to, own)));
            found.next().map_or(&[][..], Vec::as_slice)
        })
    }
}

/// The entry that is nearest to a moment on the table's clock; of equals, the last to start.
pub fn nearest(entries: &[Entry], time_ns: i64) -> Option<Match> {
    let later = entries.partition_point(|entry| entry.start_ns <= time_ns);
    let measured = |&entry: &Entry| Match {
        entry,
        distance_ns: time_ns.abs_diff(time_ns.clamp(entry.start_ns, entry.end_ns)),
    };
    let around = entries[later.saturating_sub(1)..].iter().take(if later == 0 { 1 } else { 2 });
    around.map(measured).min_by_key(|own| own.distance_ns)
}

/// When each row starts, or when it ends, by the columns' names. Times of day take the date beside them.
fn times_of(table: &Table, wants_end: bool) -> Option<Vec<i64>> {
    let is_end = |name: &str| {
        let name = plain_name(name);
        name == "te"
            || name == "ltime"
            || ["end", "last", "stop"].iter().any(|word| name.contains(word))
    };
    let clocks = || table.columns.iter().filter(|own| matches!(*own.values, Values::Times(_)));
    let times = |column: &Column| match &*column.values {
        Values::Times(times) => Some(times.clone()),
        _ => None,
    };
    let fitting = || clocks().filter(|own| is_end(&own.name) == wants_end);
    let column = fitting().find(|own| !is_dates(own)).or(fitting().next())?;
    let mut found = times(column)?;
    let dates = clocks().find(|own| is_dates(own) && is_times_of_day(column)).and_then(times);
    for (time, date) in found.iter_mut().zip(dates.into_iter().flatten()) {
        *time = if [*time, date].contains(&NO_TIME) { NO_TIME } else { *time + date };
    }
    Some(found)
}
