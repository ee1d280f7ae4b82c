//! Bytes to packets: containers, link layers and headers.

mod builder;
mod conversations;
pub mod disguise;
mod dissect;
mod dns;
mod link;
mod network;
mod packet;
mod pcap;
mod pcapng;
mod protocol;
mod reader;
mod servers;
mod tcp;
mod tls;
mod transport;
mod write;

use std::net::IpAddr;

use crate::base::{Dictionary, NONE, Notice};

pub use conversations::Conversations;
pub use dissect::{Field, Headers, Layer, dissect};
pub use dns::DnsMessage;
pub use link::Mac;
pub use packet::{Address, Endpoint, Link, Marks, Packet, tcp_flag};
pub use protocol::{ICMP, ICMPV6, TCP, UDP};
pub use reader::CaptureReader;
pub use write::CaptureWriter;

/// The most packets in one file.
pub const MAX_PACKETS: usize = 20_000_000;
/// The longest record. A longer one is damage, and waiting for its end would buffer the whole file.
pub const MAX_RECORD_LEN: usize = 16 << 20;

/// One file's packets in file order, without their payloads.
#[derive(Clone, Debug, Default)]
pub struct Capture {
    pub packets: Vec<Packet>,
    pub addresses: Dictionary<Address>,
    pub links: Dictionary<Link>,
    /// Names of topmost protocols, as in Wireshark's Protocol column.
    pub protocols: Dictionary<String>,
    /// In packet order.
    pub dns: Vec<DnsMessage>,
    /// The server name in each TLS ClientHello.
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
}

impl Capture {
    /// Relates the packets to each other, once all are read.
    pub async fn analysed(mut self) -> Self {
        self.conversations = Conversations::follow(&mut self).await;
        self
    }

    #[inline]
    pub fn packet(&self, index: u32) -> &Packet {
        &self.packets[index as usize]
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

    pub fn dns_message(&self, packet: u32) -> Option<&DnsMessage> {
        let found = self.dns.binary_search_by_key(&packet, |message| message.packet);
        found.ok().map(|index| &self.dns[index])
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
