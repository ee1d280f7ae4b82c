//! Bytes to packets: containers, link layers and headers.

mod builder;
mod clients;
mod conversations;
pub mod disguise;
mod dissect;
pub mod dns;
mod duplicates;
mod fragments;
mod layers;
mod link;
mod locality;
mod names;
mod network;
mod oddities;
pub mod options;
mod packet;
mod pcap;
mod pcapng;
mod pieces;
mod protocol;
mod quic;
mod reader;
mod seam;
mod servers;
mod strays;
mod tcp;
mod tls;
mod transport;
mod tunnels;
pub mod wireshark;
mod write;

use std::cell::OnceCell;
use std::net::IpAddr;
use std::ops::Range;
use std::rc::Rc;

use crate::base::{Dictionary, NONE, Notice};
use crate::settings::Settings;
use duplicates::Print;
use fragments::Reassembly;
use options::{DUPLICATES, Duplicates, STRAY_TIMES, StrayTimes};

pub use clients::{FIRST_EPHEMERAL_PORT, is_service_port};
pub use conversations::Conversations;
pub use dissect::{Field, Headers, Layer, dissect};
pub use dns::DnsMessage;
pub use link::Mac;
pub use packet::{Address, Endpoint, Link, Marks, Packet, tcp_flag};
pub use protocol::{ICMP, ICMPV6, IP_PROTOCOLS, TCP, UDP};
pub use reader::CaptureReader;
pub use seam::Seam;
pub use write::CaptureWriter;

/// The most packets in one file.
pub const MAX_PACKETS: usize = 20_000_000;
/// The longest record. A longer one is damage, and waiting for its end would buffer the whole file.
pub const MAX_RECORD_LEN: usize = 16 << 20;

/// One file's packets in file order, without their payloads.
#[derive(Clone, Debug, Default)]
pub struct Capture {
    pub packets: Vec<Packet>,
    /// The headers that a packet has besides those in `packets`, in packet order and from the
    /// outermost inwards: a tunnel's or its contents', and what an ICMP error quotes.
    other_layers: Vec<(u32, Packet)>,
    reassemblies: Vec<Reassembly>,
    /// Each packet that was recorded again, and the packet that it is a copy of.
    duplicates: Vec<(u32, u32)>,
    /// Whether it holds packets with stray times that were not left out.
    pub has_strays: bool,
    /// Read from the file the first time that a filter needs it.
    pub streams: OnceCell<Rc<wireshark::Streams>>,
    pub addresses: Dictionary<Address>,
    pub links: Dictionary<Link>,
    /// Names of topmost protocols, as in Wireshark's Protocol column.
    pub protocols: Dictionary<String>,
    /// In packet order.
    pub dns: Vec<DnsMessage>,
    /// The server name in each ClientHello, of TLS or QUIC, at the packet that ends it.
    pub tls_names: Notes,
    pub comments: Notes,
    /// Packets that claim a time before 1970 or after 2116, and the seconds that they claim.
    pub impossible_times: Vec<(u32, f64)>,
    /// Set if the packets came from Wireshark's CSV export, which has no bytes and few fields.
    pub export: Option<Export>,
    pub conversations: Conversations,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, Default)]
pub struct Export {
    /// Wireshark's Info column.
    pub info: Notes,
    /// Whether ports have columns of their own. Those in Info cover too few packets to form flows.
    pub has_ports: bool,
    /// Its No. column, if that rises. An export of the displayed packets skips some numbers.
    pub numbers: Vec<u32>,
}

impl Capture {
    /// Relates an export's packets to each other, once all are read.
    pub async fn finished(self, settings: &Settings) -> Self {
        self.screened(&[], settings).await
    }

    /// Marks the packets that flows and windows leave out, and relates the others.
    async fn screened(mut self, prints: &[Print], settings: &Settings) -> Self {
        let mut order = self.by_time();
        let kept = strays::main_stretch(&self.packets, &order);
        if kept.len() < order.len() {
            self.handle_strays(&mut order, kept, settings.choice(&STRAY_TIMES));
        }
        if !prints.is_empty() && settings.choice::<Duplicates>(&DUPLICATES) == Duplicates::Drop {
            self.duplicates = duplicates::find(&self.packets, prints, &order).await;
        }
        if !self.duplicates.is_empty() {
            self.notices.push(options::duplicate_notice(self.duplicates.len(), self.packets.len()));
            for &(copy, _) in &self.duplicates {
                self.packets[copy as usize].marks |= Marks::DUPLICATE;
            }
            order.retain(|&index| !self.packet(index).has(Marks::DUPLICATE));
        }
        self.conversations = Conversations::follow(&mut self, order).await;
        self
    }

    fn handle_strays(&mut self, order: &mut Vec<u32>, kept: Range<usize>, choice: StrayTimes) {
        let strays = [&order[..kept.start], &order[kept.end..]].concat();
        if choice == StrayTimes::Drop {
            strays.iter().for_each(|&stray| self.packets[stray as usize].marks |= Marks::STRAY);
            *order = order[kept].to_vec();
        } else {
            let [stray, other] = [strays[0], order[kept.start]].map(|own| self.packet(own).time_ns);
            self.notices.push(options::stray_notice(strays.len(), stray, other));
            self.has_strays = true;
        }
    }

    /// Relates the packets to each other anew.
    async fn analysed(mut self) -> Self {
        let mut order = self.by_time();
        order
            .retain(|&index| !self.packet(index).marks.intersects(Marks::DUPLICATE | Marks::STRAY));
        self.conversations = Conversations::follow(&mut self, order).await;
        self
    }

    fn by_time(&self) -> Vec<u32> {
        let mut order = Vec::from_iter(0..self.packets.len() as u32);
        order.sort_by_key(|&index| self.packet(index).time_ns);
        order
    }

    pub fn duplicate_count(&self) -> usize {
        self.duplicates.len()
    }

    /// What it takes of memory, in packets. One in a tunnel weighs as two.
    pub fn weight(&self) -> usize {
        self.packets.len() + self.other_layers.len()
    }

    #[inline]
    pub fn packet(&self, index: u32) -> &Packet {
        &self.packets[index as usize]
    }

    /// As Wireshark numbers it.
    pub fn number(&self, index: u32) -> u32 {
        let exported = self.export.as_ref().and_then(|export| export.numbers.get(index as usize));
        exported.copied().unwrap_or(index + 1)
    }

    pub fn has_ports(&self) -> bool {
        self.export.as_ref().is_none_or(|export| export.has_ports)
    }

    /// The times of the first and the last packet.
    pub fn time_span_ns(&self) -> (i64, i64) {
        let time = |index: Option<&u32>| index.map_or(0, |&index| self.packet(index).time_ns);
        (time(self.conversations.time_order.first()), time(self.conversations.time_order.last()))
    }

    pub fn protocol_name(&self, packet: &Packet) -> &str {
        &self.protocols[u32::from(packet.protocol)]
    }

    pub fn dns_messages(&self, packet: u32) -> impl Iterator<Item = &DnsMessage> {
        let later = &self.dns[self.dns.partition_point(|message| message.packet < packet)..];
        later.iter().take_while(move |own| own.packet == packet).filter(|own| !own.is_enclosed)
    }

    /// The first, if it has several.
    pub fn dns_message(&self, packet: u32) -> Option<&DnsMessage> {
        self.dns_messages(packet).next()
    }

    pub fn address_code(&mut self, address: IpAddr) -> u32 {
        self.addresses.code(&Address::Ip(address))
    }
}

/// Text that some packets carry.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// Packet index and code of its text, in packet order.
    entries: Vec<(u32, u32)>,
    pub texts: Dictionary<String>,
}

impl Notes {
    pub fn push(&mut self, packet: u32, text: &str) {
        self.entries.push((packet, self.texts.code(text)));
    }

    pub fn code(&self, packet: u32) -> u32 {
        let found = self.entries.binary_search_by_key(&packet, |entry| entry.0);
        found.map_or(NONE, |index| self.entries[index].1)
    }

    pub fn get(&self, packet: u32) -> Option<&str> {
        self.texts.get(self.code(packet)).map(String::as_str)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &str)> {
        self.entries.iter().map(|&(packet, code)| (packet, self.texts[code].as_str()))
    }
}

/// The big-endian number at `at`, if the bytes reach that far.
#[inline]
fn be16(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

#[inline]
fn be32(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}
