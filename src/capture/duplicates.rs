//! Finds the packets that were recorded twice, as `-i any`, a bridge or a mirror port does.
//!
//! Equal bytes are not enough: a sender can really repeat itself. A repeat is a copy if it was
//! seen at another place, if it shares an IP identification that its sender otherwise changes, or
//! if most packets between its two hosts are repeated as often.

use std::hash::{BuildHasher, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

use super::layers::Level;
use super::{Packet, be16, tcp_flag};
use crate::base::{Buckets, NONE, Pace};

/// No copy comes later than this, and hardly any retransmission sooner.
const LONGEST_DELAY_NS: i64 = 10_000_000;
/// The limit for a copy that only its neighbours show to be one.
const SHORT_DELAY_NS: i64 = 1_000_000;
/// More sightings than this at one place are a flood.
const MOST_SIGHTINGS: usize = 4;
/// How many packets back an original is looked for.
const REACH: usize = 1 << 14;

/// What tells a packet from others, and where it was seen.
#[derive(Clone, Copy, Default)]
pub struct Print {
    /// A hash of what stays the same along its way. 0 if it is not IP.
    content: u32,
    /// A hash of its interface and link header.
    place: u16,
    /// IPv4's identification, or 0.
    id: u16,
}

impl Print {
    /// `place` stands for its interface and its link.
    #[inline]
    pub fn of(packet: &Packet, level: &Level, place: u32, link_header: &[u8]) -> Self {
        const PAYLOAD_BYTES: usize = 64;
        let Some(network) = &level.network else { return Self::default() };
        let id = if network.src.is_ipv4() { be16(network.header, 4).unwrap_or(0) } else { 0 };
        // Checksums are left out, since a card may fill them in between two sightings.
        let bytes = match &level.transport {
            // A router may lower the segment size that a SYN offers.
            Some(_) if packet.has_flag(tcp_flag::SYN) => &[],
            Some(own) if own.tcp.is_some() => own.header.get(20..).unwrap_or_default(),
            Some(own) => own.payload,
            None => network.payload,
        };
        let mut content = FxHasher::default();
        content.write_u32(packet.src.rotate_left(16) ^ packet.dst);
        content.write_u32(packet.seq);
        content.write_u32(packet.ack);
        content.write_u32(u32::from(id) << 16 | u32::from(packet.src_port));
        content.write_u32(packet.payload_len << 16 | u32::from(packet.dst_port));
        content.write_u32(network.fragment.map_or(0, |own| own.datagram ^ own.offset << 16));
        content.write(&bytes[..bytes.len().min(PAYLOAD_BYTES)]);
        let place = FxBuildHasher.hash_one((place, link_header)) as u32;
        Self { content: content.finish() as u32 | 1, place: (place ^ place >> 16) as u16, id }
    }
}

fn is_same(a: &Packet, b: &Packet) -> bool {
    let fields = |own: &Packet| {
        let numbers = (own.seq, own.ack, own.tcp_flags, own.window, own.payload_len);
        (own.sender(), own.receiver(), own.ip_protocol, numbers)
    };
    fields(a) == fields(b)
}

/// Each copy and its original. `order` lists the packets by time.
pub async fn find(packets: &[Packet], prints: &[Print], order: &[u32]) -> Vec<(u32, u32)> {
    let Some(runs) = runs(packets, prints, order).await else { return Vec::new() };
    let mut copies = Vec::new();
    let mut repeats: Vec<Vec<u32>> = Vec::new();
    let mut pace = Pace::default();
    for run in runs.iter() {
        let sent = seen_elsewhere(packets, prints, run, &mut copies);
        if sent.len() > 1 {
            repeats.push(sent);
        }
        pace.spend(50 * run.len()).await;
    }
    if repeats.iter().any(|sent| sent.len() <= 2 * MOST_SIGHTINGS) {
        seen_at_one_place(packets, prints, &repeats, &mut copies);
    }
    copies
}

/// The groups of like packets that follow closely on each other, if there are any.
async fn runs(packets: &[Packet], prints: &[Print], order: &[u32]) -> Option<Buckets> {
    const BATCH_LEN: usize = 4096;
    let recent = Recent { latest: vec![NONE; REACH], ring: vec![Seen::default(); REACH] };
    let mut runs = Runs { recent, members: Vec::new(), run_of_member: Vec::new(), count: 0 };
    let mut pace = Pace::default();
    for start in (0..order.len()).step_by(BATCH_LEN) {
        runs.add(packets, prints, &order[..order.len().min(start + BATCH_LEN)], start);
        pace.spend(10 * BATCH_LEN).await;
    }
    (runs.count > 0).then(|| Buckets::new(&runs.members, &runs.run_of_member, runs.count as usize))
}

struct Runs {
    recent: Recent,
    members: Vec<u32>,
    run_of_member: Vec<u32>,
    count: u32,
}

impl Runs {
    /// Adds the packets from position `start` in `order` on.
    #[inline(never)]
    fn add(&mut self, packets: &[Packet], prints: &[Print], order: &[u32], start: usize) {
        for (position, &index) in (start as u32..).zip(&order[start..]) {
            let packet = &packets[index as usize];
            let content = prints[index as usize].content;
            let mut run = NONE;
            if let Some(earlier) = self.recent.find(position, content, packet.time_ns)
                && is_same(packet, &packets[order[earlier] as usize])
            {
                run = self.recent.ring[earlier % REACH].run;
                if run == NONE {
                    run = self.count;
                    self.count += 1;
                    self.members.push(order[earlier]);
                    self.run_of_member.push(run);
                }
                self.members.push(index);
                self.run_of_member.push(run);
            }
            self.recent.add(position, Seen { time_ns: packet.time_ns, content, run, before: NONE });
        }
    }
}

/// The last [`REACH`] packets, chained by their hashes.
struct Recent {
    /// For each slot, the position in time of its latest packet.
    latest: Vec<u32>,
    ring: Vec<Seen>,
}

#[derive(Clone, Copy, Default)]
struct Seen {
    time_ns: i64,
    content: u32,
    run: u32,
    /// The position of the packet before it in its slot.
    before: u32,
}

impl Recent {
    #[inline]
    fn slot(content: u32) -> usize {
        (content >> 1) as usize % REACH
    }

    #[inline]
    fn find(&self, now: u32, content: u32, time_ns: i64) -> Option<usize> {
        let mut position = self.latest[Self::slot(content)];
        while content != 0 && position != NONE && now - position < REACH as u32 {
            let seen = &self.ring[position as usize % REACH];
            if time_ns - seen.time_ns > LONGEST_DELAY_NS {
                break;
            }
            if seen.content == content {
                return Some(position as usize);
            }
            position = seen.before;
        }
        None
    }

    #[inline]
    fn add(&mut self, position: u32, seen: Seen) {
        let before = std::mem::replace(&mut self.latest[Self::slot(seen.content)], position);
        self.ring[position as usize % REACH] = Seen { before, ..seen };
    }
}

/// A run holds as many real packets as its busiest place saw. Returns those, and adds the rest
/// to `copies`.
fn seen_elsewhere(
    packets: &[Packet],
    prints: &[Print],
    run: &[u32],
    copies: &mut Vec<(u32, u32)>,
) -> Vec<u32> {
    let first_ttl = packets[run[0] as usize].ttl;
    let mut sent: Vec<u32> = Vec::new();
    let mut sightings: FxHashMap<(u16, u8), usize> = FxHashMap::default();
    for &index in run {
        // A router's two sides differ in the time to live. Where that rises, it is a traceroute.
        let ttl = packets[index as usize].ttl.min(first_ttl);
        let count = sightings.entry((prints[index as usize].place, ttl)).or_default();
        match sent.get(*count) {
            Some(&original) => copies.push((index, original)),
            None => sent.push(index),
        }
        *count += 1;
    }
    sent
}

/// What passes from one address to another.
#[derive(Default)]
struct Path {
    packets: usize,
    /// How many of its packets came twice, three times and so on in quick succession.
    repeated: [usize; MOST_SIGHTINGS + 1],
}

impl Path {
    /// How many times it shows most of its packets, if that is more than once.
    fn usual_sightings(&self) -> Option<usize> {
        let times = (2..=MOST_SIGHTINGS).rev().max_by_key(|&times| self.repeated[times])?;
        (self.repeated[times] * times * 2 > self.packets).then_some(times)
    }
}

fn seen_at_one_place(
    packets: &[Packet],
    prints: &[Print],
    repeats: &[Vec<u32>],
    copies: &mut Vec<(u32, u32)>,
) {
    const FEWEST_FOR_A_HABIT: usize = 3;
    let packet = |index: u32| &packets[index as usize];
    let ends = |index: u32| (packet(index).src, packet(index).dst);
    let is_quick =
        |sent: &[u32]| packet(sent[1]).time_ns - packet(sent[0]).time_ns <= SHORT_DELAY_NS;

    let mut paths: FxHashMap<(u32, u32), Path> = FxHashMap::default();
    let mut quick_repeats = 0;
    for sent in repeats.iter().filter(|sent| sent.len() <= MOST_SIGHTINGS && is_quick(sent)) {
        paths.entry(ends(sent[0])).or_default().repeated[sent.len()] += 1;
        quick_repeats += 1;
    }
    // For each sender of a repeat, the first identification that it used, and whether it ever used another.
    let senders = repeats.iter().map(|sent| packet(sent[0]).src as usize);
    let mut ids: Vec<Option<(u16, bool)>> =
        vec![None; senders.clone().max().map_or(0, |last| last + 1)];
    senders.for_each(|sender| ids[sender] = Some((0, false)));
    for (own, print) in packets.iter().zip(prints) {
        let Some(Some((first, varies))) = ids.get_mut(own.src as usize) else { continue };
        if let Some(path) = paths.get_mut(&(own.src, own.dst)) {
            path.packets += 1;
        }
        *first = if *first == 0 { print.id } else { *first };
        *varies |= print.id != 0 && print.id != *first;
    }

    for sent in repeats {
        let has_own_id = prints[sent[0] as usize].id != 0
            && ids[packet(sent[0]).src as usize].is_some_and(|own| own.1);
        let path = paths.get(&ends(sent[0])).filter(|_| quick_repeats >= FEWEST_FOR_A_HABIT);
        let sightings = match path.and_then(Path::usual_sightings) {
            _ if has_own_id && sent.len() <= MOST_SIGHTINGS => sent.len(),
            Some(usual) => usual,
            None => 1,
        };
        for same in sent.chunks(sightings) {
            copies.extend(same[1..].iter().map(|&copy| (copy, same[0])));
        }
    }
}
