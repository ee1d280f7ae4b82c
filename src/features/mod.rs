//! Packets to a table: what one row is, and what is measured of it.

mod context;
mod fields;
mod flow_stats;
mod identity;
pub mod nprint;
mod packet_columns;
pub mod rows;
mod sequences;
mod tally;
mod window_stats;

use std::rc::Rc;

use crate::base::words::{count, list};
use crate::base::{Notice, Problem, Result};
use crate::capture::Capture;
use crate::settings::{Choices, Kind, Setting, Settings};
use crate::source::Source;
use crate::table::{Column, Dataset, Table, check_size, filter};

pub use fields::{PacketFields, RowFields, filter_for};
pub use packet_columns::{is_behaviour, packet_table};
use rows::{Grouping, netml};
pub use rows::{ROWS, RowKind};
pub use sequences::{BIN, FFT, FIRST, HEADER_FIELDS};

crate::choices! {
    Family {
        Stats = "stats", "Statistics";
        Iat = "iat", "First gaps (IAT)";
        Size = "size", "First sizes (SIZE)";
        Direction = "direction", "First directions";
        IatSize = "iat_size", "Gaps and sizes (IAT_SIZE)";
        SampNum = "samp_num", "Packets over time (SAMP_NUM)";
        SampSize = "samp_size", "Bytes over time (SAMP_SIZE)";
        NetmlStats = "netml_stats", "netml's STATS";
        Context = "context", "Sender's recent activity";
        Nprint = "nprint", "Header bits (nPrint)";
    }
}

pub const FEATURES: Setting = Setting::new("features", "Features", Kind::SomeOf(Family::CHOICES))
    .help("What is measured of each row. Families can be combined.")
    .default("stats");
pub const FILTER: Setting = Setting::text("filter", "Filter").example("tcp.port == 443")
    .help("Keeps the packets that match, in Wireshark's style: tcp.port == 443 && !dns. On a table, it tests the columns.")
    .private();
pub const SERVER: Setting = Setting::text("server", "Server name").example("nflx, netflix")
    .help("Keeps the traffic of servers whose name, from DNS or TLS, contains any of these: nflx, netflix.")
    .private();

/// Everything that decides the table.
pub const SETTINGS: &[&Setting] = &[
    &ROWS,
    &FILTER,
    &SERVER,
    &rows::DIRECTION,
    &rows::IDLE_TIMEOUT,
    &rows::ACTIVE_TIMEOUT,
    &rows::MIN_PACKETS,
    &rows::WINDOW_BY,
    &rows::WINDOW,
    &rows::WINDOW_PACKETS,
    &rows::WINDOW_BYTES,
    &rows::PER_HOST,
    &rows::GROUP,
    &netml::Q_INTERVAL,
    &netml::INTERVAL,
    &netml::TIMEOUT,
    &FEATURES,
    &FIRST,
    &BIN,
    &FFT,
    &HEADER_FIELDS,
    &nprint::HEADERS,
    &nprint::PAYLOAD,
    &nprint::PACKETS,
];

/// The name and the help of each column of a flow or a packet.
pub fn column_meanings() -> impl Iterator<Item = (&'static str, &'static str)> {
    let of_flows = flow_stats::STATISTICS.iter().map(|own| (own.name, own.help));
    of_flows.chain(packet_columns::COLUMNS.iter().map(|own| (own.name, own.help)))
}

/// A file that holds packets.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub source: &'a Source,
    pub capture: &'a Capture,
}

impl Family {
    pub fn suits(self, rows: RowKind) -> bool {
        match self {
            Self::Stats | Self::Nprint => true,
            Self::Context => rows == RowKind::Packets,
            Self::NetmlStats if rows == RowKind::Netml => false,
            _ => rows != RowKind::Packets,
        }
    }

    /// The settings that it reads.
    pub fn settings(self, rows: RowKind) -> &'static [&'static Setting] {
        match self {
            Self::Stats if rows != RowKind::Netml => &[],
            Self::Stats | Self::NetmlStats => &[&FFT, &HEADER_FIELDS],
            Self::Iat | Self::Size | Self::Direction | Self::IatSize => {
                &[&FIRST, &FFT, &HEADER_FIELDS]
            }
            Self::SampNum | Self::SampSize if rows == RowKind::Netml => {
                &[&FIRST, &FFT, &HEADER_FIELDS]
            }
            Self::SampNum | Self::SampSize => &[&FIRST, &BIN, &FFT, &HEADER_FIELDS],
            Self::Context => &[&rows::WINDOW],
            Self::Nprint if rows == RowKind::Packets => &[&nprint::HEADERS, &nprint::PAYLOAD],
            Self::Nprint => &[&nprint::HEADERS, &nprint::PAYLOAD, &nprint::PACKETS],
        }
    }
}

pub async fn build(inputs: &[Input<'_>], kind: RowKind, settings: &Settings) -> Result<Dataset> {
    let mut grouping = Grouping::new(inputs, kind);
    let filtered = filter_packets(inputs, settings).await?;
    let mut rest = &filtered.rows[..];
    grouping.notices = filtered.caveats;
    for input in inputs {
        let mut passes = rest.split_off(..input.capture.packets.len()).unwrap_or_default().to_vec();
        keep_servers(input.capture, settings, &mut passes);
        grouping.add(&passes, settings).await?;
    }
    if grouping.origins.is_empty() {
        return Err(why_empty(&grouping, settings));
    }
    check_size(grouping.origins.len(), kind.usual_width(), 8.0)?;

    let (mut families, unsuited): (Vec<Family>, Vec<Family>) =
        settings.choices::<Family>(&FEATURES).into_iter().partition(|family| family.suits(kind));
    let mut notices = std::mem::take(&mut grouping.notices);
    if !unsuited.is_empty() {
        let keys: Vec<_> = unsuited.iter().map(|family| family.choice().key).collect();
        notices.push(Notice::warning(format!(
            "Left out, as not made for {}s: {}.",
            kind.noun(),
            list(&keys)
        )));
    }
    if families.is_empty() {
        families.push(Family::Stats);
    }
    let mut features = Vec::new();
    for &family in &families {
        features.extend(measure(family, &grouping, settings, &mut notices).await?);
    }
    if kind == RowKind::Windows {
        features = window_stats::group(&mut grouping, features, settings.whole(&rows::GROUP))?;
    }
    check_size(1, features.len(), 8.0)?;

    let mut columns = identity::columns(&grouping, families.contains(&Family::Stats)).await;
    columns.append(&mut features);
    Ok(Dataset {
        noun: kind.noun(),
        table: Table { columns },
        origins: Rc::new(grouping.origins),
        members: Rc::new(grouping.members),
        has_connections: true,
        accounts: grouping.accounts,
        notices,
    })
}

async fn measure(
    family: Family,
    grouping: &Grouping<'_>,
    settings: &Settings,
    notices: &mut Vec<Notice>,
) -> Result<Vec<Column>> {
    match (family, grouping.kind) {
        // A packet's own fields are always there; `stats` makes them features.
        (Family::Stats, RowKind::Packets) => Ok(Vec::new()),
        (Family::Stats, RowKind::Windows) => Ok(window_stats::columns(grouping).await),
        (Family::Stats, RowKind::Flows | RowKind::Pairs) => Ok(flow_stats::columns(grouping).await),
        (Family::Context, _) => Ok(context::columns(grouping, settings).await),
        (Family::Nprint, _) => nprint::columns(grouping, settings).await,
        _ => sequences::columns(family, grouping, settings, notices).await,
    }
}

/// For each packet of each file in turn, whether it passes the filter.
async fn filter_packets(inputs: &[Input<'_>], settings: &Settings) -> Result<filter::Matches> {
    let Some(text) = settings.text(&FILTER).filter(|text| !text.trim().is_empty()) else {
        let rows = vec![true; inputs.iter().map(|input| input.capture.packets.len()).sum()];
        return Ok(filter::Matches { rows, columns: Vec::new(), caveats: Vec::new() });
    };
    let matched = filter::matches(text, &PacketFields::new(inputs)).await;
    matched.map_err(|problem| Problem(format!("In the filter: {problem}")))
}

fn keep_servers(capture: &Capture, settings: &Settings, passes: &mut [bool]) {
    let parts: Vec<String> = settings
        .names(&SERVER)
        .map(|part| part.trim().to_lowercase())
        .filter(|part| !part.is_empty())
        .collect();
    if !parts.is_empty() {
        let names = capture.conversations.server_names.iter().map(|name| name.to_lowercase());
        let wanted: Vec<bool> =
            names.map(|name| parts.iter().any(|part| name.contains(part))).collect();
        for (packet, passes) in (0..).zip(passes) {
            *passes &=
                wanted.get(capture.conversations.server_code(packet) as usize) == Some(&true);
        }
    }
}

fn why_empty(grouping: &Grouping, settings: &Settings) -> Problem {
    let mut total =
        crate::table::Account::new(grouping.accounts.iter().map(|account| account.read).sum());
    for (reason, packets) in grouping.accounts.iter().flat_map(|account| &account.skipped) {
        total.skip(reason, *packets);
    }
    let reasons: Vec<_> = total
        .skipped
        .iter()
        .map(|(reason, packets)| format!("{}: {reason}", count(*packets, "packet")))
        .collect();
    let was_filtered = total.skipped.iter().any(|(reason, _)| reason == rows::FILTERED_OUT);
    let advice = if was_filtered {
        let filters = [&FILTER, &SERVER].into_iter().filter_map(|setting| settings.text(setting));
        format!("Loosen the filter: {}.", Vec::from_iter(filters).join(" and "))
    } else {
        "Choose packets as the rows (rows=packets) to see what is there.".into()
    };
    let caveats = String::from_iter(grouping.notices.iter().map(|own| format!("{} ", own.text)));
    let noun = grouping.kind.noun();
    Problem(format!("There are no {noun}s ({}). {caveats}{advice}", reasons.join("; ")))
}
