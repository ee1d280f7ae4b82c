//! What a sender can do to hide from a model: pad packets, delay them, or add cover traffic.

use super::{Capture, Conversations, Marks, Packet, tcp_flag};
use crate::base::{NONE, Pace, Random, Unit};
use crate::settings::{Range, Setting, Settings};

pub const PAD: Setting = Setting::number(
    "pad",
    "Pad to a multiple of",
    Range::whole(1, 65_535).log_slider(10.0, 2000.0).or_zero("no padding").of(Unit::Bytes),
)
.help("Fills each packet up to the next multiple of this size, but not beyond a full frame. At 1514 they are all of one size.");
pub const DELAY: Setting = Setting::number(
    "delay",
    "Delay by up to",
    Range::real(0.000_001, 3600.0).log_slider(0.001, 5.0).or_zero("no delay").of(Unit::Seconds),
)
.help("Holds each packet back for a random time. The packets of a connection keep their order.");
pub const COVER: Setting = Setting::number(
    "cover",
    "Cover packets for each real one",
    Range::real(0.001, 10.0).log_slider(0.05, 10.0).or_zero("no cover"),
)
.help("Adds dummy packets to open connections, as replays of bursts from any of the files, at random moments.");

pub const SETTINGS: &[&Setting] = &[&PAD, &DELAY, &COVER];

const FULL_FRAME: u32 = 1514;
/// A connection that has been silent for longer counts as closed, and gets no cover.
const LONGEST_SILENCE_NS: i64 = 60_000_000_000;
const LONGEST_BURST_NS: i64 = 2_000_000_000;
const MOST_BURST_PACKETS: usize = 200;

pub fn is_asked_for(settings: &Settings) -> bool {
    SETTINGS.iter().any(|setting| settings.is_set(setting))
}

impl Capture {
    /// A changed copy. Real packets keep their indices, and cover comes after them. It imitates
    /// `models`, since replays of its own traffic would only make a file more like itself.
    pub async fn disguised(&self, models: &[&Self], settings: &Settings) -> Self {
        let mut changed = Self {
            conversations: Conversations::default(),
            streams: Default::default(),
            ..self.clone()
        };
        let cover = match settings.optional_number(&COVER) {
            Some(share) => self.cover(models, (share * self.packets.len() as f64) as usize).await,
            None => Vec::new(),
        };
        // TCP's sequence numbers count real data only, so they are followed before anything is filled.
        changed.packets.extend(cover.iter().map(|&dummy| Packet { payload_len: 0, ..dummy }));
        if let Some(seconds) = settings.optional_number(&DELAY) {
            changed = changed.analysed().await;
            changed.delay(seconds * 1e9);
        }
        changed = changed.analysed().await;
        for (packet, dummy) in changed.packets[self.packets.len()..].iter_mut().zip(cover) {
            packet.payload_len = dummy.payload_len;
        }
        if let Some(block) = settings.optional_number(&PAD) {
            changed.packets.iter_mut().for_each(|packet| pad(packet, block as u32));
        }
        changed.conversations.mark_runs(&mut changed.packets);
        changed
    }

    fn delay(&mut self, most_ns: f64) {
        let mut random = Random::new(self.packets.len() as u64);
        let mut last_sent = vec![i64::MIN; self.conversations.count()];
        for &index in &self.conversations.time_order {
            let conversation = self.conversations.of_packet[index as usize];
            let Some(last_ns) = last_sent.get_mut(conversation as usize) else { continue };
            let time_ns = &mut self.packets[index as usize].time_ns;
            *last_ns =
                (*time_ns + (random.fraction() * most_ns) as i64).max(last_ns.saturating_add(1));
            *time_ns = *last_ns;
        }
    }

    /// Each gap within an open connection: the packet before it, and the open time up to its end.
    fn open_gaps(&self) -> (Vec<(u32, i64)>, Vec<i64>) {
        let mut last = vec![NONE; self.conversations.count()];
        let (mut gaps, mut open_ns) = (Vec::new(), 0i64);
        for &index in &self.conversations.time_order {
            let conversation = self.conversations.of_packet[index as usize];
            let Some(last) = last.get_mut(conversation as usize) else { continue };
            let before = std::mem::replace(last, index);
            let gap_ns =
                self.packets.get(before as usize).map(|p| self.packet(index).time_ns - p.time_ns);
            if let Some(gap_ns @ 1..=LONGEST_SILENCE_NS) = gap_ns {
                open_ns += gap_ns;
                gaps.push((before, open_ns));
            }
        }
        (gaps, last.into_iter().map(|index| self.packet(index).time_ns).collect())
    }

    async fn cover(&self, models: &[&Self], wanted: usize) -> Vec<Packet> {
        let (gaps, ends_ns) = self.open_gaps();
        let Some(&(_, open_ns)) = gaps.last() else { return Vec::new() };
        let is_outgoing = |own: &Self, packet: &Packet| {
            own.conversations.is_local(packet.src)
                && (!own.conversations.is_local(packet.dst) || packet.src_port >= packet.dst_port)
        };
        let (mut random, mut pace) =
            (Random::stream(self.packets.len() as u64, 1), Pace::default());
        let mut cover = Vec::with_capacity(wanted);
        while cover.len() < wanted {
            let moment = (random.fraction() * open_ns as f64) as i64;
            let gap = gaps.partition_point(|gap| gap.1 <= moment).min(gaps.len() - 1);
            let host = self.packet(gaps[gap].0);
            let start_ns =
                host.time_ns + moment - gap.checked_sub(1).map_or(0, |last| gaps[last].1);
            let end_ns = ends_ns[self.conversations.of_packet[gaps[gap].0 as usize] as usize];
            let model = models[random.below(models.len())];
            let order = &model.conversations.time_order;
            let burst = &order[random.below(order.len())..];
            for real in burst.iter().take(MOST_BURST_PACKETS).map(|&index| model.packet(index)) {
                let offset_ns = real.time_ns - model.packet(burst[0]).time_ns;
                if offset_ns > LONGEST_BURST_NS.min(end_ns - start_ns) || cover.len() == wanted {
                    break;
                }
                let is_reply = is_outgoing(model, real) != is_outgoing(self, host);
                cover.push(dummy(host, is_reply, start_ns + offset_ns, real.wire_len));
            }
            pace.spend(2000).await;
        }
        cover
    }
}

/// A packet of `host`'s connection that carries nothing of use.
fn dummy(host: &Packet, is_reply: bool, time_ns: i64, wire_len: u32) -> Packet {
    let headers_len = host.wire_len.saturating_sub(host.payload_len);
    let mut dummy = Packet {
        time_ns,
        wire_len: wire_len.max(headers_len),
        payload_len: wire_len.saturating_sub(headers_len),
        tcp_flags: if host.has(Marks::TCP) { tcp_flag::ACK } else { 0 },
        marks: (host.marks - Marks::REOPENS) | Marks::COVER,
        ..*host
    };
    if is_reply {
        ((dummy.src, dummy.src_port), (dummy.dst, dummy.dst_port)) =
            (host.receiver(), host.sender());
        (dummy.seq, dummy.ack) = (host.ack, host.seq);
    }
    dummy
}

fn pad(packet: &mut Packet, block: u32) {
    let limit = if packet.wire_len <= FULL_FRAME { FULL_FRAME } else { u32::MAX };
    let padded =
        packet.wire_len.checked_next_multiple_of(block).unwrap_or(packet.wire_len).min(limit);
    packet.payload_len = packet.payload_len.saturating_add(padded - packet.wire_len);
    packet.wire_len = padded;
}
