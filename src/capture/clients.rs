//! Tells each conversation's client from its server.

use std::cmp::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Capture, Endpoint, Packet, TCP, UDP};

const FIRST_UNPRIVILEGED_PORT: u16 = 1024;
/// Systems pick their clients' ports from here up.
pub const FIRST_EPHEMERAL_PORT: u16 = 32_768;
/// Widely used services above the privileged ports, ascending.
const SERVICE_PORTS: [u16; 62] = [
    1080, 1194, 1433, 1521, 1701, 1723, 1812, 1813, 1883, 1900, 1935, 2049, 2375, 2404, 3128, 3268,
    3306, 3389, 3478, 3479, 3480, 3481, 4500, 4840, 5060, 5061, 5222, 5223, 5228, 5349, 5353, 5355,
    5432, 5671, 5672, 5683, 5900, 5938, 5985, 5986, 6379, 6443, 6667, 8000, 8008, 8009, 8080, 8443,
    8801, 8883, 8888, 9000, 9092, 9100, 9200, 11211, 19302, 20000, 27017, 44818, 47808, 51820,
];

pub fn is_service_port(port: u16) -> bool {
    port < FIRST_UNPRIVILEGED_PORT || SERVICE_PORTS.binary_search(&port).is_ok()
}

/// The outset of a conversation.
#[derive(Clone, Copy, Debug)]
pub struct Outset {
    /// The first packet of the end that spoke first, and of the other if it ever did.
    pub first: u32,
    pub first_reply: Option<u32>,
    /// Whether the end that spoke first is the client. `None` while nothing tells.
    pub starts_with_client: Option<bool>,
}

/// Settles what ports can of the conversations that show no handshake.
pub fn tell_by_ports(capture: &Capture, outsets: &mut [Outset]) {
    let first = |outset: &Outset| capture.packet(outset.first);
    let mut open = Vec::new();
    for (number, outset) in outsets.iter_mut().enumerate() {
        if outset.starts_with_client.is_none() {
            let packet = first(outset);
            let is_privileged = |port| port < FIRST_UNPRIVILEGED_PORT;
            outset.starts_with_client = favours_receiver(packet, |end| is_privileged(end.1));
            if outset.starts_with_client.is_none() && packet.src_port != packet.dst_port {
                open.push(number);
            }
        }
    }
    if open.is_empty() {
        return;
    }
    let mut listening: FxHashSet<(Endpoint, u8)> = FxHashSet::default();
    let mut conversations: FxHashMap<Endpoint, u32> = FxHashMap::default();
    for outset in outsets.iter() {
        let packet = first(outset);
        let ends = [packet.sender(), packet.receiver()];
        let server = outset.starts_with_client.map(|is_client| ends[usize::from(is_client)]);
        listening.extend(server.map(|server| (server, packet.ip_protocol)));
        for end in ends.into_iter().filter(|_| packet.ip_protocol == TCP) {
            *conversations.entry(end).or_default() += 1;
        }
    }
    for number in open {
        let packet = first(&outsets[number]);
        let favours = |is_server: &dyn Fn(Endpoint) -> bool| favours_receiver(packet, is_server);
        // One UDP socket can ask many servers, but a TCP client takes a new port each time.
        let is_shared = |end| packet.ip_protocol == TCP && conversations.get(&end) > Some(&1);
        let is_to_group = capture.addresses[packet.dst].is_group();
        outsets[number].starts_with_client = (is_to_group.then_some(true))
            .or_else(|| favours(&|end| listening.contains(&(end, packet.ip_protocol))))
            .or_else(|| favours(&|end| is_service_port(end.1)))
            .or_else(|| favours(&is_shared));
    }
}

/// Settles what is left, by which port looks picked at random and by which end is local.
pub fn tell_by_place(capture: &Capture, outsets: &mut [Outset], is_local: &[bool]) {
    for outset in outsets.iter_mut().filter(|own| own.starts_with_client.is_none()) {
        let packet = capture.packet(outset.first);
        let by_port = favours_receiver(packet, |end| end.1 < FIRST_EPHEMERAL_PORT);
        let by_place = favours_receiver(packet, |end| !is_local[end.0 as usize]);
        outset.starts_with_client = match packet.ip_protocol {
            TCP => by_port.or(by_place),
            // A datagram's first speaker is mostly right, so it takes both signs to overrule it.
            UDP => by_port.filter(|_| by_place == by_port),
            _ => None,
        };
    }
}

/// Whether it is the packet's receiver that looks like the server, if just one end does.
fn favours_receiver(packet: &Packet, is_server: impl Fn(Endpoint) -> bool) -> Option<bool> {
    let order = is_server(packet.receiver()).cmp(&is_server(packet.sender()));
    (order != Ordering::Equal).then_some(order.is_gt())
}
