//! Decodes each record into a [`Packet`], and keeps count of what was odd.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::link::{self, LinkError, ether_type};
use super::network::{Fragment, Network};
use super::protocol::{self, Protocol};
use super::tls::HelloReader;
use super::transport::Transport;
use super::{Capture, DnsMessage, Link, Marks, Packet, TCP};
use crate::base::Notice;
use crate::base::words::count;

/// A packet as its container holds it.
pub struct Record<'a> {
    /// Wide enough for whatever a file may claim.
    pub time_ns: Option<i128>,
    pub offset: u64,
    pub wire_len: u32,
    pub link_type: u16,
    pub bytes: &'a [u8],
    pub comment: Option<&'a [u8]>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Oddity {
    UnknownLinkType(u16),
    EncryptedWifi,
    Undecodable,
    OverSnapLength,
    Untimed,
    ImpossibleTime,
    OutOfOrder,
    Offloaded,
}

impl Oddity {
    fn notice(self, packets: usize) -> Notice {
        let packets = count(packets, "packet");
        match self {
            Self::UnknownLinkType(number) => {
                let name = format!("{:?}", pcap_file::DataLink::from(u32::from(number)));
                let name = if name.starts_with("Unknown") { "unregistered" } else { &name };
                Notice::warning(format!(
                    "{packets} of link type {number} ({name}), which Pcaplab cannot decode. \
                     Only times and lengths were read."
                ))
            }
            Self::EncryptedWifi => Notice::warning(format!(
                "{packets} of encrypted Wi-Fi, with no IP header to read. \
                 Capture on the device itself, not in monitor mode."
            )),
            Self::Undecodable => Notice::warning(format!(
                "{packets} damaged or cut off before the end of the IP header."
            )),
            Self::OverSnapLength => Notice::warning(format!(
                "{packets} longer than the file's own snap length allows, read in full."
            )),
            Self::Untimed => Notice::note(format!(
                "{packets} without a time stamp. Flows use the time of the packet before."
            )),
            Self::ImpossibleTime => Notice::warning(format!(
                "{packets} with an impossible time stamp. Flows use the time of the packet before."
            )),
            Self::OutOfOrder => Notice::note(format!(
                "{packets} stored out of time order. Flows and windows follow the clock."
            )),
            Self::Offloaded => Notice::note(format!(
                "{packets} with an IP length of 0 (segmentation offload). \
                 The frame's length was used."
            )),
        }
    }
}

/// What is known of a fragmented datagram.
enum Datagram {
    Ports(u16, u16),
    /// Later fragments that came before the first.
    Waiting(Vec<u32>),
}

pub struct Builder {
    capture: Capture,
    oddities: BTreeMap<Oddity, usize>,
    datagrams: FxHashMap<(u32, u32, u32, u8), Datagram>,
    hellos: HelloReader,
    last_time_ns: Option<i64>,
}

impl Builder {
    pub fn new() -> Self {
        let mut capture = Capture::default();
        for name in protocol::NAMES {
            capture.protocols.code(*name);
        }
        Self {
            capture,
            oddities: BTreeMap::new(),
            datagrams: FxHashMap::default(),
            hellos: HelloReader::default(),
            last_time_ns: None,
        }
    }

    pub fn packet_count(&self) -> usize {
        self.capture.packets.len()
    }

    pub fn make_room(&mut self, share_read: f64) {
        crate::base::make_room(&mut self.capture.packets, share_read, super::MAX_PACKETS);
    }

    #[cold]
    pub fn report(&mut self, oddity: Oddity) {
        *self.oddities.entry(oddity).or_default() += 1;
    }

    pub fn add(&mut self, record: &Record) {
        let captured_len = record.bytes.len() as u32;
        let mut packet = Packet {
            offset: record.offset,
            wire_len: record.wire_len.max(captured_len),
            captured_len,
            ..Packet::default()
        };
        self.stamp(&mut packet, record.time_ns);
        packet.protocol = self.decode_link(&mut packet, record) as u16;
        if let Some(comment) = record.comment {
            let index = self.packet_count() as u32;
            self.capture.comments.push(index, &String::from_utf8_lossy(comment));
        }
        self.capture.packets.push(packet);
    }

    pub fn finish(mut self) -> Capture {
        let notices = self.oddities.iter().map(|(oddity, &packets)| oddity.notice(packets));
        self.capture.notices.extend(notices);
        self.capture.packets.shrink_to_fit();
        self.capture
    }

    fn stamp(&mut self, packet: &mut Packet, claimed_ns: Option<i128>) {
        // From 1970 to 2116. Differences between other times could overflow.
        let Some(time_ns) = claimed_ns.filter(|ns| (0..1 << 62).contains(ns)).map(|ns| ns as i64)
        else {
            packet.time_ns = self.last_time_ns.unwrap_or(0);
            let index = self.packet_count() as u32;
            self.capture.impossible_times.extend(claimed_ns.map(|ns| (index, nearest_seconds(ns))));
            return self.report(if claimed_ns.is_some() {
                Oddity::ImpossibleTime
            } else {
                Oddity::Untimed
            });
        };
        match self.last_time_ns.replace(time_ns) {
            None => self.capture.packets.iter_mut().for_each(|untimed| untimed.time_ns = time_ns),
            Some(last) if time_ns < last => self.report(Oddity::OutOfOrder),
            Some(_) => {}
        }
        packet.time_ns = time_ns;
        packet.marks |= Marks::TIME;
    }

    fn decode_link(&mut self, packet: &mut Packet, record: &Record) -> Protocol {
        let frame = link::peel(record.link_type, record.bytes);
        let macs = frame.as_ref().ok().and_then(|frame| frame.macs);
        packet.link = self.capture.links.code(&Link { link_type: record.link_type, macs });
        let oddity = match frame {
            Err(LinkError::UnknownType(number)) => Oddity::UnknownLinkType(number),
            Err(LinkError::CutShort) => Oddity::Undecodable,
            Ok(frame) => match frame.ether_type {
                ether_type::IPV4 | ether_type::IPV6 => {
                    let link_len = record.bytes.len() - frame.payload.len();
                    match Network::decode(frame.payload, packet.wire_len as usize - link_len) {
                        Some(network) => return self.decode_ip(packet, &network),
                        None => Oddity::Undecodable,
                    }
                }
                ether_type::ENCRYPTED_WIFI => {
                    self.report(Oddity::EncryptedWifi);
                    return Protocol::Wifi;
                }
                other => return Protocol::of_ether_type(other),
            },
        };
        self.report(oddity);
        Protocol::Other
    }

    fn decode_ip(&mut self, packet: &mut Packet, network: &Network) -> Protocol {
        packet.marks |= Marks::IP;
        packet.src = self.capture.address_code(network.src);
        packet.dst = self.capture.address_code(network.dst);
        packet.ip_protocol = network.protocol;
        packet.ttl = network.ttl;
        packet.headers_len = network.header.len() as u16;
        packet.payload_len = network.payload_len;
        if network.offloaded {
            self.report(Oddity::Offloaded);
        }
        let protocol = match Transport::decode(network) {
            Some(transport) => self.decode_transport(packet, &transport),
            None => Protocol::of_ip_number(network.protocol),
        };
        if let Some(fragment) = network.fragment {
            self.share_ports(packet, fragment);
        }
        protocol
    }

    fn decode_transport(&mut self, packet: &mut Packet, transport: &Transport) -> Protocol {
        let index = self.packet_count() as u32;
        let header_len = packet.payload_len.min(transport.header_len.into());
        packet.marks |= Marks::PORTS;
        (packet.src_port, packet.dst_port) = transport.ports;
        packet.headers_len = packet.headers_len.saturating_add(header_len as u16);
        packet.payload_len -= header_len;
        if let Some(tcp) = transport.tcp {
            packet.marks |= Marks::TCP;
            (packet.seq, packet.ack) = (tcp.seq, tcp.ack);
            (packet.tcp_flags, packet.window) = (tcp.flags, tcp.window);
            if let Some(name) = self.hellos.server_name(packet, transport.payload) {
                self.capture.tls_names.push(index, &name);
            }
        }
        let protocol = Protocol::of_payload(packet.ip_protocol, transport, packet.payload_len);
        if matches!(protocol, Protocol::Dns | Protocol::Mdns | Protocol::Llmnr) {
            let length_prefix = if packet.ip_protocol == TCP { 2 } else { 0 };
            let bytes = transport.payload.get(length_prefix..).unwrap_or_default();
            self.capture.dns.extend(DnsMessage::decode(index, bytes));
        }
        protocol
    }

    /// Gives later fragments the ports of their first, so that they join its flow.
    fn share_ports(&mut self, packet: &mut Packet, fragment: Fragment) {
        let key = (packet.src, packet.dst, fragment.datagram, packet.ip_protocol);
        if fragment.is_first {
            let ports = Datagram::Ports(packet.src_port, packet.dst_port);
            if let Some(Datagram::Waiting(early)) = self.datagrams.insert(key, ports) {
                for index in early {
                    let early = &mut self.capture.packets[index as usize];
                    (early.src_port, early.dst_port) = (packet.src_port, packet.dst_port);
                }
            }
            return;
        }
        packet.marks |= Marks::LATER_FRAGMENT;
        let index = self.packet_count() as u32;
        match self.datagrams.entry(key).or_insert(Datagram::Waiting(Vec::new())) {
            Datagram::Ports(src, dst) => (packet.src_port, packet.dst_port) = (*src, *dst),
            Datagram::Waiting(early) => early.push(index),
        }
    }
}

/// Dividing as floats would round twice.
fn nearest_seconds(ns: i128) -> f64 {
    format!("{ns}e-9").parse().unwrap_or(f64::NAN)
}
