//! A capture as Wireshark 4.0 sees it with its default preferences, which is what filters test.
//!
//! Flows and features go by Pcaplab's own reading. That differs on purpose: it takes one set of
//! headers from each packet, follows the clock, and reads a hello that Wireshark gives up on.

mod analysis;
mod bytes;
mod http;
mod segments;
mod streams;
mod tls;

use rustc_hash::FxHashMap;

use super::{Capture, DnsMessage, Mac, Marks, Packet};
use crate::base::Order;

pub use analysis::{Analysis, Verdict, analyse_tcp, number_udp_streams};
pub use bytes::Span;
pub use streams::{Application, StreamReader, Streams};
pub use tls::HANDSHAKE_TYPES;

impl Capture {
    /// Each IP header of each packet, with the packet's index, from the outermost inwards.
    pub fn network_layers(&self) -> impl Iterator<Item = (u32, &Packet)> {
        let mut others = &self.other_layers[..];
        (0..).zip(&self.packets).flat_map(move |(index, shown)| {
            let len = others.iter().take_while(|own| own.0 == index).count();
            let own = others.split_off(..len).unwrap_or_default();
            let is_around =
                |layer: &&(u32, Packet)| shown.has(Marks::INNER) && layer.1.has(Marks::TUNNEL);
            let (around, inside) = own.split_at(own.iter().take_while(is_around).count());
            let layers = (around.iter().map(|own| &own.1))
                .chain([shown])
                .chain(inside.iter().map(|own| &own.1));
            layers.map(move |layer| (index, layer))
        })
    }

    /// The same, for what IP carries. A datagram in fragments shows at the one that makes it whole.
    pub fn transport_layers(&self) -> impl Iterator<Item = (u32, Packet)> {
        let mut reassemblies = self.reassemblies.iter().peekable();
        self.network_layers().filter_map(move |(index, layer)| {
            if !layer.has(Marks::PIECE) {
                return (!layer.has(Marks::LATER_FRAGMENT)).then_some((index, *layer));
            }
            let whole = reassemblies.next_if(|own| own.last == index)?;
            let first = self.first_piece(whole.first)?;
            let payload_len = first.payload_len.saturating_add(whole.later_len);
            Some((index, Packet { payload_len, time_ns: layer.time_ns, ..*first }))
        })
    }

    fn first_piece(&self, index: u32) -> Option<&Packet> {
        let later = &self.other_layers[self.other_layers.partition_point(|own| own.0 < index)..];
        let others = later.iter().take_while(|own| own.0 == index).map(|own| &own.1);
        others.chain([self.packet(index)]).find(|layer| layer.has(Marks::PIECE))
    }

    /// The source and the destination of each Ethernet header.
    pub fn ethernet_layers(&self) -> impl Iterator<Item = (u32, [Mac; 2])> {
        self.network_layers().filter_map(|(index, layer)| {
            let link = self.links.get(layer.link).filter(|link| link.is_ethernet)?;
            Some((index, link.macs?))
        })
    }

    /// Each DNS message, with the packet that Wireshark shows it at.
    pub fn dns_as_shown(&self) -> impl Iterator<Item = (u32, &DnsMessage)> {
        let lasts: FxHashMap<u32, u32> =
            self.reassemblies.iter().map(|own| (own.first, own.last)).collect();
        let shown_at = |index: u32| match self.first_piece(index) {
            Some(_) => lasts.get(&index).copied(),
            None => Some(index),
        };
        let mut shown =
            Vec::from_iter(self.dns.iter().filter_map(|own| Some((shown_at(own.packet)?, own))));
        shown.order_by(|own| own.0);
        shown.into_iter()
    }
}
