//! Labels from a table with a row for each connection.

mod connections;

use super::clock::{self, CLOCK_OFFSET, SECOND_NS};
use crate::base::words::{count, thousands};
use crate::base::{NONE, Notice, Order, Pace, Result};
use crate::capture::{Address, TCP};
use crate::experiment::files::Files;
use crate::refuse;
use crate::settings::Settings;
use crate::table::import::times::{DAY_NS, from_seconds};
use crate::table::{Column, Dataset, Role, Table, Texts, import, plain_name};
use connections::{Connections, Entry, HALF_DAY_NS, Keys, Match, Tuple, nearest};

/// A row and an entry further apart than this are not of one time. Flow meters cut long
/// connections at about this length.
const TOLERANCE_NS: u64 = 120 * SECOND_NS as u64;
/// An offset is judged on this many rows.
const MOST_ROWS_TRIED: usize = 2000;

pub fn has_tuples(table: &Table) -> bool {
    Keys::find(table).is_some()
}

fn tables(files: &Files) -> Vec<&import::Imported> {
    files
        .side_tables
        .iter()
        .filter_map(|source| source.table())
        .filter(|found| has_tuples(&found.table))
        .collect()
}

/// The columns that could be the label, likeliest first.
pub fn label_columns(files: &Files) -> Vec<String> {
    let Some(&first) = tables(files).first() else { return Vec::new() };
    let is_category = |column: &&Column| {
        !column.is_numeric()
            && matches!(column.role, Role::Feature | Role::Label)
            && !plain_name(&column.name).starts_with("proto")
    };
    // NFStream's, which can have too many values to pass for a category.
    let own_label =
        first.label.clone().or(first.table.find("application_name").map(|own| own.name.clone()));
    let others = first.table.columns.iter().filter(is_category).map(|column| column.name.clone());
    own_label
        .clone()
        .into_iter()
        .chain(others.filter(|name| Some(name) != own_label.as_ref()))
        .collect()
}

/// A row's time in UTC, and the entries that have its 5-tuple: in its direction, and in the other.
#[derive(Clone, Copy)]
struct Candidates<'a> {
    time_ns: i64,
    lists: [&'a [Entry]; 2],
}

/// How the table's times are read.
#[derive(Clone, Copy)]
struct Clock {
    offset_ns: i64,
    lacks_pm: bool,
    lacks_dates: bool,
}

impl Candidates<'_> {
    /// The nearest in time. The row's own direction wins unless only the other is of its time.
    fn best(&self, clock: Clock) -> Option<Match> {
        let mut time_ns = self.time_ns.saturating_add(clock.offset_ns);
        if clock.lacks_pm {
            // Such a clock shows the hours from 1 to 12, on the same date.
            match time_ns.rem_euclid(DAY_NS) / (3600 * SECOND_NS) {
                0 => time_ns += HALF_DAY_NS,
                13.. => time_ns -= HALF_DAY_NS,
                _ => {}
            }
        }
        if clock.lacks_dates {
            time_ns = time_ns.rem_euclid(DAY_NS);
        }
        let found = self.lists.into_iter().filter_map(|entries| nearest(entries, time_ns));
        found.min_by_key(|own| own.distance_ns > TOLERANCE_NS)
    }

    fn is_on_time(&self, clock: Clock) -> bool {
        self.best(clock).is_some_and(|own| own.distance_ns <= TOLERANCE_NS)
    }
}

/// A row is matched by its first packet. Without times, the last of several entries wins.
pub async fn label(
    files: &Files,
    dataset: &mut Dataset,
    name: &str,
    settings: &Settings,
) -> Result<Column> {
    let table = import::stack(&tables(files).iter().map(|found| &found.table).collect::<Vec<_>>());
    let (Some(keys), Some(default), true) =
        (Keys::find(&table), label_columns(files).into_iter().next(), dataset.has_packets())
    else {
        refuse!(
            "Drop a table with two address columns, two port columns and a label beside the captures."
        );
    };
    let labels = table.column(if name.is_empty() { &default } else { name })?.values.to_texts();
    let connections = Connections::new(&table, &keys).await;
    let rows = candidates(files, dataset, &connections).await;
    let known = Vec::from_iter(rows.iter().flatten().copied());
    let clock = propose(&known, &connections, settings).await;
    if connections.has_times && !known.is_empty() {
        dataset.notices.push(describe(&known, clock, dataset.noun, settings));
    }
    let is_contested = |row: &&Candidates| {
        let differ = |list: &&[Entry]| {
            list.first()
                .zip(list.last())
                .is_some_and(|(a, b)| labels.codes[a.row] != labels.codes[b.row])
        };
        row.lists.iter().any(differ)
    };
    let contested = known.iter().filter(is_contested).count();
    if !connections.has_times && contested > 0 {
        dataset.notices.push(Notice::warning(format!(
            "The table of connections has several labels for the 5-tuple of {}, and no times to tell them apart. The last is used.",
            count(contested, dataset.noun)
        )));
    }
    let code = |row: &Option<Candidates>| Some(labels.codes[row.as_ref()?.best(clock)?.entry.row]);
    let codes = rows.iter().map(|row| code(row).unwrap_or(NONE)).collect();
    Ok(Column::texts("", Texts { codes, dictionary: labels.dictionary.clone() }))
}

/// For each row, `None` if the table lacks its 5-tuple.
async fn candidates<'a>(
    files: &Files,
    dataset: &Dataset,
    connections: &'a Connections,
) -> Vec<Option<Candidates<'a>>> {
    let inputs = files.inputs();
    let of_row = |row: u32| {
        let capture = inputs[dataset.origins[row as usize].file as usize].capture;
        let index = *dataset.packets(row).first()?;
        let packet = capture.packet(index);
        let end = |(address, port): (u32, u16)| match capture.addresses.get(address)? {
            Address::Ip(address) => Some((*address, port)),
            Address::Name(_) => None,
        };
        let lists = connections.lists(Tuple(
            end(packet.sender())?,
            end(packet.receiver())?,
            packet.ip_protocol,
        ));
        // A table gives the time that a connection began, which its later packets are far from.
        let first = capture.conversations.first_packet(index).map(|first| capture.packet(first));
        let opening = first.filter(|own| own.ip_protocol == TCP && dataset.noun != "flow");
        let time_ns = opening.unwrap_or(packet).time_ns;
        lists.iter().any(|list| !list.is_empty()).then_some(Candidates { time_ns, lists })
    };
    let mut rows = Vec::with_capacity(dataset.len());
    let mut pace = Pace::default();
    for row in 0..dataset.len() as u32 {
        rows.push(of_row(row));
        pace.spend(300).await;
    }
    rows
}

/// The clock under which most rows meet an entry of their time; of equals, the one under which
/// they meet closest, and then the nearest to UTC.
async fn propose(rows: &[Candidates<'_>], connections: &Connections, settings: &Settings) -> Clock {
    let tried = Vec::from_iter(rows.iter().step_by(rows.len().div_ceil(MOST_ROWS_TRIED).max(1)));
    let mut offsets_ns = match settings.optional_number(&CLOCK_OFFSET) {
        Some(seconds) => vec![from_seconds(seconds)],
        None => clock::zones().map(|zone| zone * SECOND_NS).collect(),
    };
    let zones = offsets_ns.len();
    offsets_ns.extend(
        usual_lead_ns(&tried).filter(|_| connections.has_times && !settings.is_set(&CLOCK_OFFSET)),
    );
    let lacks_dates = connections.lacks_dates;
    let mut best = Clock { offset_ns: offsets_ns[0], lacks_pm: false, lacks_dates };
    let mut best_score = (0, 0);
    for lacks_pm in [false, true].into_iter().filter(|&own| !own || connections.may_lack_pm) {
        for (place, &offset_ns) in offsets_ns.iter().enumerate() {
            let clock = Clock { offset_ns, lacks_pm, lacks_dates };
            let within = |reach_ns: u64| {
                tried
                    .iter()
                    .filter(|row| row.best(clock).is_some_and(|own| own.distance_ns <= reach_ns))
                    .count()
            };
            let score = (within(TOLERANCE_NS), within(2 * SECOND_NS as u64));
            // Any offset fits one row, so one that is no zone must fit most, and several.
            let is_credible = place < zones || score.1 >= 3 && score.1 * 2 > tried.len();
            if score > best_score && is_credible {
                best = clock;
                best_score = score;
            }
            crate::base::pause().await;
        }
    }
    best
}

/// How far the table's clock is usually ahead, to the second, by the 5-tuples that it has once.
fn usual_lead_ns(rows: &[&Candidates]) -> Option<i64> {
    let lead = |row: &&Candidates| match row.lists {
        [[only], _] | [[], [only]] => only.start_ns.checked_sub(row.time_ns),
        _ => None,
    };
    let mut leads = Vec::from_iter(rows.iter().filter_map(lead));
    leads.order_by(|&lead| lead);
    Some(from_seconds((*leads.get(leads.len() / 2)? as f64 / 1e9).round()))
}

fn describe(rows: &[Candidates], clock: Clock, noun: &str, settings: &Settings) -> Notice {
    let on_time = rows.iter().filter(|row| row.is_on_time(clock)).count();
    let is_in_doubt =
        |row: &&Candidates| row.lists.iter().any(|list| list.len() > 1) && !row.is_on_time(clock);
    let zone = clock::describe(clock.offset_ns as f64 / 1e9, settings);
    let hours = if clock.lacks_pm { ", in 12 hours without AM or PM" } else { "" };
    let text = format!(
        "The clock of the table of connections is read as {zone}{hours}. Its times then match for {} of the {} whose 5-tuple it has.",
        thousands(on_time),
        count(rows.len(), noun)
    );
    match on_time * 2 < rows.len() || rows.iter().filter(is_in_doubt).count() * 10 > rows.len() {
        true => Notice::warning(format!(
            "{text} The other times do not match, so a 5-tuple that recurs may get the wrong label. Check the clock offset and the order of dates under Data."
        )),
        false => Notice::note(text),
    }
}
