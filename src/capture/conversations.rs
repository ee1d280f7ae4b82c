//! What only a packet's neighbours can tell: its conversation, round-trip time and server.

use rustc_hash::FxHashMap;

use super::clients::{self, Outset};
use super::locality::local_addresses;
use super::servers::Servers;
use super::tcp::{Connection, Lifetime};
use super::{Capture, Endpoint, Marks, Packet, tcp_flag};
use crate::base::{Dictionary, NONE, Pace};

/// A conversation is all that passes between two endpoints over one protocol, in either direction,
/// until a new TCP or QUIC connection takes their ports.
#[derive(Clone, Debug, Default)]
pub struct Conversations {
    /// Packet indices by time. Equal times keep their file order. Duplicates and strays are left out.
    pub time_order: Vec<u32>,
    /// Each packet's conversation, or `NONE` if it has no addresses.
    pub of_packet: Vec<u32>,
    /// For each packet, the time since the data that it acknowledges, or `NONE`.
    rtt_us: Vec<u32>,
    /// For each conversation, a code in `server_names` or `NONE`.
    server: Vec<u32>,
    pub server_names: Dictionary<String>,
    outsets: Vec<Outset>,
    /// For each address, whether it is on the network where the capture was taken.
    is_local: Vec<bool>,
}

/// Numbers the pairs of endpoints in order of appearance.
#[derive(Default)]
struct Numbering {
    numbers: FxHashMap<(u64, u64), u32>,
    last: Option<((u64, u64), u32)>,
}

impl Numbering {
    #[inline]
    fn number(&mut self, packet: &Packet, with_ports: bool) -> u32 {
        let transport_mask = if with_ports { u32::MAX } else { 0 };
        let end = |(address, port): (u32, u16)| {
            let transport = u32::from(packet.ip_protocol) << 16 | u32::from(port);
            u64::from(address) << 32 | u64::from(transport & transport_mask)
        };
        let (sender, receiver) = (end(packet.sender()), end(packet.receiver()));
        let key = (sender.min(receiver), sender.max(receiver));
        if let Some((last_key, number)) = self.last
            && last_key == key
        {
            return number;
        }
        let next = self.numbers.len() as u32;
        let number = *self.numbers.entry(key).or_insert(next);
        self.last = Some((key, number));
        number
    }
}

/// What is going on between a pair of endpoints.
#[derive(Default)]
struct Current {
    conversation: u32,
    /// Of the end that spoke first.
    first_address: u32,
    first_port: u16,
    has_reply: bool,
    lifetime: Lifetime,
    /// For each side, whether its last packet had data.
    in_run: [bool; 2],
}

/// Takes the packets in order of time.
#[derive(Default)]
struct Follower {
    found: Conversations,
    pairs: Numbering,
    current: Vec<Current>,
    /// TCP is followed by port even where conversations cannot be.
    pairs_by_port: Numbering,
    connections: Vec<Option<Box<Connection>>>,
}

impl Follower {
    #[inline(never)]
    fn follow(&mut self, capture: &mut Capture, batch: &[u32]) {
        let has_ports = capture.has_ports();
        let is_export = capture.export.is_some();
        for &index in batch {
            let packet = &mut capture.packets[index as usize];
            if !packet.has_addresses() {
                continue;
            }
            let mut pair = self.pairs.number(packet, has_ports) as usize;
            let current = self.join(packet, index, pair, has_ports);
            mark_run(packet, &mut current.in_run);
            if packet.has(Marks::TCP) {
                if !has_ports {
                    pair = self.pairs_by_port.number(packet, true) as usize;
                }
                let is_resent = self.time(packet, index, pair);
                // An export lacks many sequence numbers, and carries Wireshark's own verdict.
                if !is_export {
                    packet.marks.set(Marks::RESENT, is_resent);
                }
            }
        }
    }

    /// Adds a packet to its pair's conversation, or to a new one.
    #[inline]
    fn join(&mut self, packet: &Packet, index: u32, pair: usize, has_ports: bool) -> &mut Current {
        let outsets = &mut self.found.outsets;
        let is_new_pair = pair == self.current.len();
        if is_new_pair {
            self.current.push(Current::default());
        }
        let current = &mut self.current[pair];
        if is_new_pair || has_ports && current.lifetime.is_ended_by(packet) {
            let conversation = outsets.len() as u32;
            *current = Current {
                conversation,
                first_address: packet.src,
                first_port: packet.src_port,
                ..Current::default()
            };
            outsets.push(Outset { first: index, first_reply: None, starts_with_client: None });
        }
        current.lifetime.add(packet);
        self.found.of_packet[index as usize] = current.conversation;
        let is_from_first = packet.src == current.first_address
            && (!has_ports || packet.src_port == current.first_port);
        if !is_from_first && !std::mem::replace(&mut current.has_reply, true) {
            outsets[current.conversation as usize].first_reply = Some(index);
        }
        if packet.has_flag(tcp_flag::SYN) {
            let outset = &mut outsets[current.conversation as usize];
            outset.starts_with_client.get_or_insert(is_from_first == packet.is_opening());
        }
        current
    }

    /// Notes the round trip that a segment ends, and returns whether it was sent before.
    #[inline]
    fn time(&mut self, packet: &Packet, index: u32, pair: usize) -> bool {
        if pair >= self.connections.len() {
            self.connections.resize_with(pair + 1, || None);
        }
        let side = usize::from(packet.sender() > packet.receiver());
        let seen = self.connections[pair].get_or_insert_default().observe(packet, side);
        let rtt_us = seen.rtt_ns.and_then(|ns| u32::try_from((ns + 500) / 1000).ok());
        self.found.rtt_us[index as usize] = rtt_us.unwrap_or(NONE);
        seen.is_resent
    }
}

impl Conversations {
    /// Also marks the packets that are resent or start a run.
    pub(super) async fn follow(capture: &mut Capture, time_order: Vec<u32>) -> Self {
        let mut follower = Follower::default();
        follower.found.of_packet = vec![NONE; capture.packets.len()];
        follower.found.rtt_us = vec![NONE; capture.packets.len()];
        let mut pace = Pace::default();
        for batch in time_order.chunks(4096) {
            follower.follow(capture, batch);
            pace.spend(batch.len() * 20).await;
        }
        let mut found = Self { time_order, ..follower.found };
        for &(copy, original) in capture.duplicates.iter().rev() {
            found.of_packet[copy as usize] = found.of_packet[original as usize];
        }
        found.find_ends(capture);
        let servers = Servers::name(capture, &found, &found.outsets);
        found.server = servers.of_conversation;
        found.server_names = servers.names;
        found
    }

    /// Settles which end of each conversation is the client, and which hosts are local.
    fn find_ends(&mut self, capture: &Capture) {
        for (index, _) in capture.tls_names.iter() {
            if let Some(outset) = self.outsets.get_mut(self.of_packet[index as usize] as usize) {
                let [hello, first] = [index, outset.first].map(|own| capture.packet(own));
                let is_from_first = hello.src == first.src
                    && (!capture.has_ports() || hello.src_port == first.src_port);
                outset.starts_with_client.get_or_insert(is_from_first);
            }
        }
        clients::tell_by_ports(capture, &mut self.outsets);
        self.is_local = local_addresses(capture, &self.outsets);
        clients::tell_by_place(capture, &mut self.outsets, &self.is_local);
    }

    /// Marks the starts of runs again, after packets have changed their sizes.
    pub(super) fn mark_runs(&self, packets: &mut [Packet]) {
        let mut in_run = vec![[false; 2]; self.count()];
        for index in self.time_order.iter().map(|&index| index as usize) {
            if let Some(in_run) = in_run.get_mut(self.of_packet[index] as usize) {
                mark_run(&mut packets[index], in_run);
            }
        }
    }

    pub fn count(&self) -> usize {
        self.server.len()
    }

    /// The first packet of the conversation that `packet` is in.
    pub fn first_packet(&self, packet: u32) -> Option<u32> {
        Some(self.outsets.get(self.of_packet[packet as usize] as usize)?.first)
    }

    /// Each conversation's first packet.
    pub fn first_packets(&self) -> impl Iterator<Item = u32> {
        self.outsets.iter().map(|outset| outset.first)
    }

    /// The client of `packet`'s conversation. Where nothing tells, that packet's sender.
    pub fn client(&self, capture: &Capture, packet: u32) -> Endpoint {
        match self.outsets.get(self.of_packet[packet as usize] as usize) {
            Some(&Outset { first, starts_with_client: Some(is_client), .. }) => {
                let first = capture.packet(first);
                if is_client { first.sender() } else { first.receiver() }
            }
            _ => capture.packet(packet).sender(),
        }
    }

    #[inline]
    pub fn rtt_seconds(&self, packet: u32) -> Option<f64> {
        let rtt_us = self.rtt_us[packet as usize];
        (rtt_us != NONE).then(|| f64::from(rtt_us) / 1e6)
    }

    /// A code in `server_names`, or `NONE`.
    pub fn server_code(&self, packet: u32) -> u32 {
        self.server.get(self.of_packet[packet as usize] as usize).copied().unwrap_or(NONE)
    }

    #[inline]
    pub fn is_local(&self, address: u32) -> bool {
        self.is_local.get(address as usize).is_some_and(|&local| local)
    }

    /// The end on the local network; where both or neither are, the sender.
    #[inline]
    pub fn local_end(&self, packet: &Packet) -> u32 {
        if self.is_local(packet.dst) && !self.is_local(packet.src) {
            packet.dst
        } else {
            packet.src
        }
    }
}

/// `in_run` says, for each side of the packet's conversation, whether its last packet had data.
#[inline]
fn mark_run(packet: &mut Packet, in_run: &mut [bool; 2]) {
    let (side, has_data) =
        (usize::from(packet.sender() > packet.receiver()), packet.payload_len > 0);
    let was_in_run = std::mem::replace(&mut in_run[side], has_data);
    packet.marks.set(Marks::STARTS_RUN, has_data && !was_in_run);
}
