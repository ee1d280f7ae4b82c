//! Decodes each record into a [`Packet`], and keeps count of what was odd.

use std::collections::BTreeMap;

use super::duplicates::Print;
use super::fragments::Fragments;
use super::layers::Level;
use super::link::{LinkError, ether_type, link_type};
use super::names::NameReader;
use super::network::Network;
use super::oddities::Oddity;
use super::options::{TUNNELS, Tunnels, tunnel_notice};
use super::protocol::{self, Protocol};
use super::transport::Transport;
use super::{Capture, Link, Marks, Packet, UDP, be16};
use crate::settings::Settings;

/// A packet as its container holds it.
pub struct Record<'a> {
    /// Wide enough for whatever a file may claim.
    pub time_ns: Option<i128>,
    pub offset: u64,
    pub wire_len: u32,
    pub interface: u32,
    pub link_type: u16,
    pub bytes: &'a [u8],
    pub comment: Option<&'a [u8]>,
}

#[derive(Default)]
pub struct Builder {
    capture: Capture,
    oddities: BTreeMap<Oddity, usize>,
    fragments: Fragments,
    names: NameReader,
    /// One for each packet.
    prints: Vec<Print>,
    tunnelled: usize,
    last_time_ns: Option<i64>,
}

impl Builder {
    pub fn new() -> Self {
        let mut builder = Self::default();
        for name in protocol::NAMES {
            builder.capture.protocols.code(*name);
        }
        builder
    }

    /// In packets. One in a tunnel weighs as two.
    pub fn weight(&self) -> usize {
        self.capture.weight()
    }

    pub fn packet_count(&self) -> usize {
        self.capture.packets.len()
    }

    pub fn make_room(&mut self, share_read: f64) {
        crate::base::make_room(&mut self.capture.packets, share_read, super::MAX_PACKETS);
        crate::base::make_room(&mut self.prints, share_read, super::MAX_PACKETS);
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
        let print = self.decode(&mut packet, record);
        self.prints.push(print);
        if let Some(comment) = record.comment {
            let index = self.packet_count() as u32;
            self.capture.comments.push(index, &String::from_utf8_lossy(comment));
        }
        self.capture.packets.push(packet);
    }

    pub async fn finish(mut self, settings: &Settings) -> Capture {
        let mut capture = self.capture;
        let notices = self.oddities.iter().map(|(oddity, &packets)| oddity.notice(packets));
        capture.notices.extend(notices);
        capture.packets.shrink_to_fit();
        capture.reassemblies = self.fragments.reassemblies;
        let tunnels: Tunnels = settings.choice(&TUNNELS);
        let is_mostly_tunnelled = self.tunnelled * 2 > capture.packets.len();
        if tunnels == Tunnels::Auto && self.tunnelled > 0 {
            let notice = tunnel_notice(self.tunnelled, capture.packets.len(), is_mostly_tunnelled);
            capture.notices.push(notice);
        }
        if tunnels == Tunnels::Outer || tunnels == Tunnels::Auto && !is_mostly_tunnelled {
            close_tunnels(&mut capture, &mut self.prints);
        }
        self.names.finish(&mut capture);
        capture.screened(&self.prints, settings).await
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

    /// Fills `packet` in from the innermost headers, and keeps those around them beside it.
    #[inline]
    fn decode(&mut self, packet: &mut Packet, record: &Record) -> Print {
        let mut level = match Level::outermost(record.link_type, record.bytes, packet.wire_len) {
            Ok(level) => level,
            Err(error) => {
                let link = Link { link_type: record.link_type, is_ethernet: false, macs: None };
                packet.link = self.capture.links.code(&link);
                self.report(match error {
                    LinkError::UnknownType(number) => Oddity::UnknownLinkType(number),
                    LinkError::CutShort => Oddity::Undecodable,
                });
                return Print::default();
            }
        };
        self.read_headers(packet, &level, record.link_type);
        self.check(&level);
        let link_header = steady_link_header(record, &level);
        let mut place = record.interface.rotate_right(8) ^ packet.link;
        if let Some(network) = level.network.as_ref().filter(|own| own.fragment.is_some()) {
            self.fragments.add(&mut self.capture.packets, packet, network);
        }
        if level.may_have_inner() {
            self.look_inside(packet, &mut level, record.link_type);
            place ^= packet.link.rotate_left(12);
        }
        if let Some(transport) = &level.transport {
            self.names.read(self.capture.packets.len() as u32, packet, transport.payload);
        }
        Print::of(packet, &level, place, link_header)
    }

    /// Moves `packet` and `level` on to the innermost headers.
    #[inline(never)]
    fn look_inside(&mut self, packet: &mut Packet, level: &mut Level, link_type: u16) {
        let index = self.packet_count() as u32;
        let Packet { time_ns, offset, wire_len, captured_len, marks, .. } = *packet;
        let marks = marks & Marks::TIME;
        while let Some(inner) = level.inner() {
            let mut inside =
                Packet { time_ns, offset, wire_len, captured_len, marks, ..Packet::default() };
            self.read_headers(&mut inside, &inner, link_type);
            if inner.is_quoted {
                self.names.read_quoted(index, &inside, &inner);
                return self.capture.other_layers.push((index, inside));
            }
            self.tunnelled += usize::from(!packet.has(Marks::INNER));
            packet.marks = (packet.marks - Marks::INNER) | Marks::TUNNEL;
            self.capture.other_layers.push((index, *packet));
            *packet = Packet { marks: inside.marks | Marks::INNER, ..inside };
            if let Some(network) = &inner.network {
                self.fragments.add(&mut self.capture.packets, packet, network);
            }
            *level = inner;
        }
    }

    #[inline]
    fn check(&mut self, level: &Level) {
        match &level.network {
            Some(network) if network.offloaded => self.report(Oddity::Offloaded),
            Some(_) => {}
            None if level.is_damaged() => self.report(Oddity::Undecodable),
            None if level.ether_type == ether_type::ENCRYPTED_WIFI => {
                self.report(Oddity::EncryptedWifi)
            }
            None => {}
        }
    }

    #[inline(always)]
    fn read_headers(&mut self, packet: &mut Packet, level: &Level, link_type: u16) {
        let is_ethernet = !level.ethernet.is_empty();
        packet.link = self.capture.links.code(&Link { link_type, is_ethernet, macs: level.macs });
        let protocol = match (&level.network, &level.transport) {
            (None, _) => Protocol::of_ether_type(level.ether_type),
            (Some(network), transport) => {
                self.read_ip(packet, network);
                match transport {
                    Some(transport) => read_transport(packet, transport),
                    None => Protocol::of_ip_number(network.protocol),
                }
            }
        };
        packet.protocol = protocol as u16;
    }

    #[inline]
    fn read_ip(&mut self, packet: &mut Packet, network: &Network) {
        packet.marks |= Marks::IP;
        packet.src = self.capture.address_code(network.src);
        packet.dst = self.capture.address_code(network.dst);
        packet.ip_protocol = network.protocol;
        packet.ttl = network.ttl;
        packet.headers_len = network.header.len() as u16;
        packet.payload_len = network.payload_len;
    }
}

#[inline]
fn read_transport(packet: &mut Packet, transport: &Transport) -> Protocol {
    let header_len = packet.payload_len.min(transport.header_len.into());
    packet.marks |= Marks::PORTS;
    (packet.src_port, packet.dst_port) = transport.ports;
    packet.headers_len = packet.headers_len.saturating_add(header_len as u16);
    packet.payload_len -= header_len;
    if let Some(tcp) = transport.tcp {
        packet.marks |= Marks::TCP;
        packet.seq = tcp.seq;
        packet.ack = tcp.ack;
        packet.tcp_flags = tcp.flags;
        packet.window = tcp.window;
    } else if packet.ip_protocol == UDP {
        packet.seq = be16(transport.header, 4).unwrap_or(0).into();
    }
    Protocol::of_payload(packet.ip_protocol, transport, packet.payload_len)
}

/// The link header and its tags, where those say only where a packet was seen. Others hold
/// lengths, times or signal levels too.
#[inline]
fn steady_link_header<'a>(record: &Record<'a>, level: &Level) -> &'a [u8] {
    use link_type::{ETHERNET, LINUX_COOKED, LINUX_COOKED_2};
    match (record.link_type, &level.network) {
        (ETHERNET | LINUX_COOKED | LINUX_COOKED_2, Some(network)) => {
            &record.bytes[..network.header.as_ptr().addr() - record.bytes.as_ptr().addr()]
        }
        _ => &[],
    }
}

/// Shows each tunnelled packet by its outermost headers.
fn close_tunnels(capture: &mut Capture, prints: &mut [Print]) {
    for layers in capture.other_layers.chunk_by_mut(|a, b| a.0 == b.0) {
        let index = layers[0].0 as usize;
        // Each header moves one place outwards, so the others stay in their order.
        for (_, outer) in layers.iter_mut().rev().filter(|own| own.1.has(Marks::TUNNEL)) {
            std::mem::swap(&mut capture.packets[index], outer);
            // What a tunnel carries twice, it has really sent twice.
            prints[index] = Print::default();
        }
    }
}

/// Dividing as floats would round twice.
fn nearest_seconds(ns: i128) -> f64 {
    format!("{ns}e-9").parse().unwrap_or(f64::NAN)
}
