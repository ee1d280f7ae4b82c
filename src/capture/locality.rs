//! Which hosts are on the network where the capture was taken.

use std::cmp::Ordering;
use std::net::IpAddr;

use rustc_hash::FxHashSet;

use super::clients::Outset;
use super::{Address, Capture, Marks};
use crate::base::Dictionary;

/// A host that talks to this many networks, and to far more than its peer does, is the one watched.
const FEWEST_FOR_A_HUB: u32 = 5;

/// For each address, whether it is local. Private ones are. Of two public ones in a conversation,
/// one must be, and an address is local if it is the nearer in most of its own.
pub fn local_addresses(capture: &Capture, outsets: &[Outset]) -> Vec<bool> {
    let mut is_local = Vec::from_iter(capture.addresses.iter().map(Address::is_private));
    let is_public = |outset: &&Outset| {
        let first = capture.packet(outset.first);
        !is_local[first.src as usize] && !is_local[first.dst as usize]
    };
    let public: Vec<&Outset> = outsets.iter().filter(is_public).collect();
    let reach = networks_reached(capture, &public);
    let mut votes = vec![0i64; is_local.len()];
    for outset in public {
        let first = capture.packet(outset.first);
        let vote = if is_sender_nearer(capture, outset, &reach) { 1 } else { -1 };
        votes[first.src as usize] += vote;
        votes[first.dst as usize] -= if first.src == first.dst { 0 } else { vote };
    }
    for ((is_local, votes), address) in is_local.iter_mut().zip(votes).zip(capture.addresses.iter())
    {
        *is_local |= votes > 0 && !address.is_group();
    }
    is_local
}

fn is_sender_nearer(capture: &Capture, outset: &Outset, reach: &[u32]) -> bool {
    let first = capture.packet(outset.first);
    if capture.addresses[first.dst].is_group() {
        return true;
    }
    // Systems start a packet with one of these times to live, and each router takes one off.
    let is_unrouted = |index: u32| {
        let packet = capture.packet(index);
        packet.has(Marks::IP) && matches!(packet.ttl, 64 | 128 | 255)
    };
    let by_hops =
        outset.first_reply.map(|reply| is_unrouted(outset.first).cmp(&is_unrouted(reply)));
    let [own, other] = [first.src, first.dst].map(|address| reach[address as usize]);
    let is_hub = |own: u32, other: u32| own >= FEWEST_FOR_A_HUB && own > 2 * other;
    let by_role = outset.starts_with_client.map(|is_client| is_client.cmp(&!is_client));
    (by_hops.unwrap_or(Ordering::Equal))
        .then(is_hub(own, other).cmp(&is_hub(other, own)))
        .then(by_role.unwrap_or(Ordering::Equal))
        .then(own.cmp(&other))
        .is_ge()
}

/// For each address, how many /24 or /48 networks its peers are in.
fn networks_reached(capture: &Capture, outsets: &[&Outset]) -> Vec<u32> {
    let mut reach = vec![0; capture.addresses.len()];
    let mut networks: Dictionary<(u8, u64)> = Dictionary::default();
    let mut contacts = FxHashSet::default();
    for first in outsets.iter().map(|outset| capture.packet(outset.first)) {
        for (end, peer) in [(first.src, first.dst), (first.dst, first.src)] {
            let network = networks.code(&match capture.addresses[peer] {
                Address::Ip(IpAddr::V4(short)) => (4, u64::from(short.to_bits() >> 8)),
                Address::Ip(IpAddr::V6(long)) => (6, (long.to_bits() >> 80) as u64),
                Address::Name(_) => (0, peer.into()),
            });
            reach[end as usize] += u32::from(contacts.insert((end, network)));
        }
    }
    reach
}
