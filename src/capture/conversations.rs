//! What only a packet's neighbours can tell: its conversation, round-trip time and server.

use rustc_hash::FxHashMap;

use super::servers::Servers;
use super::tcp::Connection;
use super::{Capture, Marks, Packet};
use crate::base::stats::argmax;
use crate::base::{Dictionary, NONE, Pace};

/// A conversation is all that passes between two endpoints over one protocol, in either direction.
#[derive(Clone, Debug, Default)]
pub struct Conversations {
    /// Packet indices by time. Equal times keep their file order.
    pub time_order: Vec<u32>,
    /// Each packet's conversation, or `NONE` if it has no addresses.
    pub of_packet: Vec<u32>,
    /// For each packet, the time since the data that it acknowledges, or `NONE`.
    rtt_us: Vec<u32>,
    /// For each conversation, a code in `server_names` or `NONE`.
    server: Vec<u32>,
    pub server_names: Dictionary<String>,
    /// For each address: whether it is private, or the public address of the capturing host.
    is_local: Vec<bool>,
}

/// Numbers the conversations in order of appearance.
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

impl Conversations {
    /// Also marks the packets that are resent or start a run.
    pub(super) async fn follow(capture: &mut Capture) -> Self {
        let packet_count = capture.packets.len();
        let mut time_order: Vec<u32> = (0..packet_count as u32).collect();
        time_order.sort_by_key(|&index| capture.packet(index).time_ns);
        let mut found = Self {
            of_packet: vec![NONE; packet_count],
            rtt_us: vec![NONE; packet_count],
            is_local: local_addresses(capture),
            ..Self::default()
        };
        let (has_ports, is_export) = (capture.has_ports(), capture.export.is_some());
        let (mut conversations, mut connections_by_port) = <(Numbering, Numbering)>::default();
        let mut first_packets = Vec::new();
        let mut in_run: Vec<[bool; 2]> = Vec::new();
        let mut connections: Vec<Option<Box<Connection>>> = Vec::new();
        let mut pace = Pace::default();
        for batch in time_order.chunks(4096) {
            for &index in batch {
                let packet = &mut capture.packets[index as usize];
                if !packet.has_addresses() {
                    continue;
                }
                let mut number = conversations.number(packet, has_ports) as usize;
                found.of_packet[index as usize] = number as u32;
                if number == first_packets.len() {
                    first_packets.push(index);
                    in_run.push([false; 2]);
                }
                let side = usize::from(packet.sender() > packet.receiver());
                mark_run(packet, &mut in_run[number]);
                if !packet.has(Marks::TCP) {
                    continue;
                }
                if !has_ports {
                    number = connections_by_port.number(packet, true) as usize;
                }
                if number >= connections.len() {
                    connections.resize_with(number + 1, || None);
                }
                let seen = connections[number].get_or_insert_default().observe(packet, side);
                // An export lacks many sequence numbers, and carries Wireshark's own verdict.
                if !is_export {
                    packet.marks.set(Marks::RESENT, seen.is_resent);
                }
                let rtt_us = seen.rtt_ns.and_then(|ns| u32::try_from((ns + 500) / 1000).ok());
                found.rtt_us[index as usize] = rtt_us.unwrap_or(NONE);
            }
            pace.spend(batch.len() * 20).await;
        }
        found.time_order = time_order;
        let servers = Servers::name(capture, &found, &first_packets);
        (found.server, found.server_names) = (servers.of_conversation, servers.names);
        found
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

fn local_addresses(capture: &Capture) -> Vec<bool> {
    let mut is_local: Vec<bool> =
        capture.addresses.iter().map(|found| found.is_private()).collect();
    // Of the packets between two public addresses, the commonest end is the capturing host. Counting
    // changes of peer, not packets, keeps one large download from electing its server.
    let mut peers = vec![0u32; is_local.len()];
    let mut last_peer = vec![NONE; is_local.len()];
    for packet in capture.packets.iter().filter(|packet| packet.has_addresses()) {
        if !is_local[packet.src as usize] && !is_local[packet.dst as usize] {
            for (end, peer) in [(packet.src, packet.dst), (packet.dst, packet.src)] {
                peers[end as usize] += u32::from(last_peer[end as usize] != peer);
                last_peer[end as usize] = peer;
            }
        }
    }
    if peers.iter().any(|&count| count > 0) {
        is_local[argmax(&peers)] = true;
    }
    is_local
}
