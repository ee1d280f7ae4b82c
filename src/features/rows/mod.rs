//! Gathers packets into rows.

mod flows;
pub mod netml;
mod windows;

use std::hash::Hasher;

use super::Input;
use crate::base::{Buckets, NONE, Notice, Pace, Result};
use crate::capture::{Address, Capture, Endpoint, Marks, Packet};
use crate::settings::{Range, Setting, Settings};
use crate::table::{Account, Origin};

pub use flows::{ACTIVE_TIMEOUT, DIRECTION, IDLE_TIMEOUT};
pub use windows::{GROUP, PER_HOST, WINDOW, WINDOW_BY, WINDOW_BYTES, WINDOW_PACKETS, WindowBy};

pub const FILTERED_OUT: &str = "filtered out";
const STRAY: &str = "with a stray time";
const NOT_IP: &str = "not IP";

crate::choices! {
    RowKind {
        Auto = "auto", "Automatic";
        Flows = "flows", "Flow";
        Packets = "packets", "Packet";
        Pairs = "pairs", "Pair of addresses";
        Windows = "windows", "Window";
        Netml = "netml", "netml flow";
    }
}

pub const ROWS: Setting = Setting::one_of::<RowKind>("rows", "One row is a").help(
    "A flow is one connection: the packets between two addresses and ports. A pair ignores ports. \
     A window is a stretch of time. Automatic means flows, or pairs if the files have no ports.",
);
pub const MIN_PACKETS: Setting =
    Setting::number("min_packets", "Fewest packets", Range::whole(1, 1_000_000).slider(1.0, 20.0))
        .help("Shorter flows are skipped. netml never keeps a flow of one packet.")
        .default("1");

impl RowKind {
    /// The kind in force: never `Auto`.
    pub fn resolve(inputs: &[Input], settings: &Settings) -> Self {
        match settings.choice(&ROWS) {
            Self::Auto if inputs.iter().all(|input| input.capture.has_ports()) => Self::Flows,
            Self::Auto => Self::Pairs,
            chosen => chosen,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Packets => "packet",
            Self::Pairs => "pair",
            Self::Windows => "window",
            Self::Auto | Self::Flows | Self::Netml => "flow",
        }
    }

    /// About how many columns its table has.
    pub(super) fn usual_width(self) -> usize {
        if matches!(self, Self::Flows | Self::Pairs) { 85 } else { 20 }
    }

    /// The settings that it reads.
    pub fn settings(self, settings: &Settings) -> Vec<&'static Setting> {
        match self {
            Self::Auto | Self::Packets => vec![],
            Self::Flows => vec![&DIRECTION, &MIN_PACKETS, &IDLE_TIMEOUT, &ACTIVE_TIMEOUT],
            Self::Pairs => vec![&DIRECTION, &MIN_PACKETS],
            Self::Netml => {
                vec![&MIN_PACKETS, &netml::Q_INTERVAL, &netml::INTERVAL, &netml::TIMEOUT]
            }
            Self::Windows => {
                vec![&WINDOW_BY, settings.choice::<WindowBy>(&WINDOW_BY).size(), &PER_HOST, &GROUP]
            }
        }
    }
}

/// The rows of all files, one file after another.
pub struct Grouping<'a> {
    pub inputs: &'a [Input<'a>],
    pub kind: RowKind,
    pub origins: Vec<Origin>,
    /// For each row, the end whose packets go "forward". `NONE` stands for any local address.
    pub clients: Vec<Endpoint>,
    pub members: Vec<u32>,
    pub accounts: Vec<Account>,
    pub notices: Vec<Notice>,
}

/// One row's packets.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub capture: &'a Capture,
    pub origin: &'a Origin,
    pub indices: &'a [u32],
    pub client: Endpoint,
}

impl<'a> Row<'a> {
    pub fn packets(self) -> impl ExactSizeIterator<Item = &'a Packet> + Clone {
        self.indices.iter().map(|&index| self.capture.packet(index))
    }

    #[inline]
    pub fn is_forward(&self, packet: &Packet) -> bool {
        match self.client {
            (NONE, _) => self.capture.conversations.local_end(packet) == packet.src,
            (address, port) => {
                packet.src == address && (packet.src != packet.dst || packet.src_port == port)
            }
        }
    }

    pub fn seconds(&self) -> f64 {
        (self.origin.end_ns - self.origin.time_ns) as f64 / 1e9
    }
}

impl<'a> Grouping<'a> {
    pub fn new(inputs: &'a [Input<'a>], kind: RowKind) -> Self {
        Self {
            inputs,
            kind,
            origins: vec![],
            clients: vec![],
            members: vec![],
            accounts: vec![],
            notices: vec![],
        }
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        self.origins.iter().zip(&self.clients).map(|(origin, &client)| Row {
            capture: self.inputs[origin.file as usize].capture,
            origin,
            indices: &self.members[origin.packets.start as usize..origin.packets.end as usize],
            client,
        })
    }

    /// Whether every file has real headers, which a CSV export has not.
    pub fn has_headers(&self) -> bool {
        self.inputs.iter().all(|input| input.capture.export.is_none())
    }

    /// Adds the next file's rows, made of the packets that `passes` marks.
    pub async fn add(&mut self, passes: &[bool], settings: &Settings) -> Result<()> {
        let input = self.inputs[self.accounts.len()];
        let capture = input.capture;
        let mut file = FileRows::new(self, input);
        let mut packets: Vec<u32> = match file.grouping.kind {
            RowKind::Packets | RowKind::Netml => {
                let mut packets = (0..passes.len() as u32).collect();
                file.keep(&mut packets, STRAY, |index| !capture.packet(index).has(Marks::STRAY));
                packets
            }
            _ => {
                let order = capture.conversations.time_order.clone();
                let copies = capture.duplicate_count();
                file.skip("recorded twice", copies);
                file.skip(STRAY, passes.len() - order.len() - copies);
                order
            }
        };
        file.keep(&mut packets, FILTERED_OUT, |index| passes[index as usize]);
        match file.grouping.kind {
            RowKind::Packets => {
                let mut pace = Pace::default();
                for index in packets {
                    file.push(&[index], capture.packet(index).sender());
                    pace.spend(20).await;
                }
            }
            RowKind::Windows => windows::add(&mut file, packets, settings).await?,
            RowKind::Netml => netml::add(&mut file, packets, settings).await,
            _ => flows::add(&mut file, packets, settings).await,
        }
        Ok(())
    }
}

/// Adds one file's rows to a grouping.
struct FileRows<'g, 'a> {
    grouping: &'g mut Grouping<'a>,
    name: &'a str,
    capture: &'a Capture,
    file: usize,
    /// The same for an address in every file, so that a connection cut in two stays one group.
    address_hashes: Vec<u64>,
}

impl<'g, 'a> FileRows<'g, 'a> {
    fn new(grouping: &'g mut Grouping<'a>, Input { source, capture }: Input<'a>) -> Self {
        let hash = |address: &Address| {
            // Fixed keys and fixed-width input: the same on every platform.
            let mut hasher = siphasher::sip::SipHasher13::new();
            match address {
                Address::Ip(std::net::IpAddr::V4(short)) => hasher.write(&short.octets()),
                Address::Ip(std::net::IpAddr::V6(long)) => hasher.write(&long.octets()),
                Address::Name(name) => hasher.write(name.as_bytes()),
            }
            hasher.finish()
        };
        let file = grouping.accounts.len();
        grouping.accounts.push(Account::new(capture.packets.len()));
        Self {
            grouping,
            name: &source.name,
            capture,
            file,
            address_hashes: capture.addresses.iter().map(hash).collect(),
        }
    }

    fn skip(&mut self, reason: &str, packets: usize) {
        self.grouping.accounts[self.file].skip(reason, packets);
    }

    fn keep(&mut self, packets: &mut Vec<u32>, reason: &str, test: impl Fn(u32) -> bool) {
        let before = packets.len();
        packets.retain(|&index| test(index));
        self.skip(reason, before - packets.len());
    }

    /// Adds a row of at least one packet.
    fn push(&mut self, packets: &[u32], client: Endpoint) {
        let (first, last) =
            (self.capture.packet(packets[0]), self.capture.packet(packets[packets.len() - 1]));
        self.push_span(
            packets,
            client,
            (first.time_ns, last.time_ns),
            Some(self.connection(first)),
        );
    }

    fn push_span(
        &mut self,
        packets: &[u32],
        client: Endpoint,
        (time_ns, end_ns): (i64, i64),
        group: Option<u64>,
    ) {
        let Grouping { origins, clients, members, .. } = &mut *self.grouping;
        let start = members.len() as u32;
        members.extend_from_slice(packets);
        origins.push(Origin {
            file: self.file as u32,
            packets: start..members.len() as u32,
            record: 0,
            time_ns,
            end_ns,
            group,
        });
        clients.push(client);
    }

    /// Equal for both directions of a connection.
    fn connection(&self, packet: &Packet) -> u64 {
        let with_ports = self.capture.has_ports() && self.grouping.kind != RowKind::Pairs;
        let end = |(address, port): Endpoint| {
            let host = self.address_hashes.get(address as usize).copied().unwrap_or(0);
            let transport =
                if with_ports { u64::from(port) << 8 | u64::from(packet.ip_protocol) } else { 0 };
            let mixed = (host ^ transport).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            mixed ^ mixed >> 29
        };
        end(packet.sender()).wrapping_add(end(packet.receiver()))
    }
}
