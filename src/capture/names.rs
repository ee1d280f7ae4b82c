//! Collects the names that packets carry: DNS messages, and the hellos of TLS and QUIC.

use rustc_hash::FxHashMap;

use super::dns::DnsStreams;
use super::layers::Level;
use super::protocol::Protocol;
use super::quic::QuicReader;
use super::quic::initial::LongPacket;
use super::tls::{ClientHello, HelloReader, Sighting};
use super::{Capture, DnsMessage, Marks, Packet, TCP, UDP};
use crate::base::Order;

#[derive(Default)]
pub struct NameReader {
    dns: Vec<DnsMessage>,
    dns_streams: DnsStreams,
    tls: HelloReader,
    quic: QuicReader,
    /// Each hello that has a name, with its last packet so far.
    hellos: Vec<(u32, ClientHello)>,
    /// The place in `hellos` of each that is not whole, by its first packet.
    unfinished: FxHashMap<u32, usize>,
}

#[inline]
fn is_dns(packet: &Packet) -> bool {
    [Protocol::Dns, Protocol::Mdns, Protocol::Llmnr]
        .iter()
        .any(|&own| own as u16 == packet.protocol)
}

impl NameReader {
    #[inline]
    pub fn read(&mut self, index: u32, packet: &mut Packet, payload: &[u8]) {
        const DNS_PORT: u16 = 53;
        let sighting = match packet.ip_protocol {
            TCP if is_dns(packet)
                || payload.is_empty() && [packet.src_port, packet.dst_port].contains(&DNS_PORT) =>
            {
                return self.dns.extend(self.dns_streams.read(index, packet, payload));
            }
            TCP => self.tls.read(index, packet, payload),
            _ if is_dns(packet) => return self.dns.extend(DnsMessage::decode(index, payload)),
            _ if LongPacket::first_in(payload).is_some() => self.quic.read(index, packet, payload),
            _ => None,
        };
        if let Some(sighting) = sighting {
            self.note(index, sighting);
        }
    }

    pub fn read_quoted(&mut self, index: u32, quoted: &Packet, level: &Level) {
        let transport =
            level.transport.as_ref().filter(|_| is_dns(quoted) && quoted.ip_protocol == UDP);
        let message = transport.and_then(|own| DnsMessage::decode(index, own.payload));
        self.dns.extend(message.map(|message| DnsMessage { is_enclosed: true, ..message }));
    }

    fn note(&mut self, index: u32, Sighting { first_packet, hello }: Sighting) {
        if hello.server_name.is_none() {
            return;
        }
        let place = self.unfinished.remove(&first_packet).unwrap_or(self.hellos.len());
        if !hello.is_whole {
            self.unfinished.insert(first_packet, place);
        }
        match self.hellos.get_mut(place) {
            Some(known) => *known = (index, hello),
            None => self.hellos.push((index, hello)),
        }
    }

    /// What lies in a tunnel that stays closed names nothing.
    pub fn finish(mut self, capture: &mut Capture) {
        for message in &mut self.dns {
            message.is_enclosed |= capture.packet(message.packet).has(Marks::TUNNEL);
        }
        capture.dns = self.dns;
        self.hellos.order_by(|&(index, _)| index);
        for (index, hello) in self.hellos {
            let packet = &mut capture.packets[index as usize];
            if let Some(name) = hello.server_name.filter(|_| !packet.has(Marks::TUNNEL)) {
                packet.marks.set(Marks::ECH, hello.offers_ech);
                capture.tls_names.push(index, &name.to_lowercase());
            }
        }
    }
}
