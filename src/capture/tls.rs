//! The server name in a TLS ClientHello, however that is cut into records and segments.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::pieces::Pieces;
use super::{Endpoint, Packet, be16, be32};

pub const HANDSHAKE: u8 = 22;
pub const CLIENT_HELLO: u8 = 1;
/// Several times a hello with post-quantum keys.
pub const MAX_HELLO_LEN: usize = 32 << 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClientHello {
    pub server_name: Option<String>,
    /// With Encrypted Client Hello, the name may be only a front for the real one.
    pub offers_ech: bool,
    pub is_whole: bool,
}

impl ClientHello {
    /// What the start of a handshake message tells. `None` if it is no ClientHello.
    pub fn parse(message: &[u8]) -> Option<Self> {
        if message.first().is_some_and(|&kind| kind != CLIENT_HELLO) {
            return None;
        }
        let whole =
            be32(message, 0).and_then(|head| message.get(..4 + (head & 0xff_ffff) as usize));
        let mut hello = Self { is_whole: whole.is_some(), ..Self::default() };
        hello.read_extensions(whole.unwrap_or(message));
        Some(hello)
    }

    fn read_extensions(&mut self, message: &[u8]) -> Option<()> {
        const SESSION_ID_AT: usize = 38;
        const SERVER_NAME: u16 = 0;
        const ENCRYPTED_CLIENT_HELLO: u16 = 0xfe0d;
        let short_len = |at: usize| message.get(at).map(|&len| 1 + usize::from(len));
        let long_len = |at: usize| be16(message, at).map(|len| 2 + usize::from(len));
        let cipher_suites_at = SESSION_ID_AT + short_len(SESSION_ID_AT)?;
        let compression_at = cipher_suites_at + long_len(cipher_suites_at)?;
        let mut at = compression_at + short_len(compression_at)? + 2;
        loop {
            match be16(message, at)? {
                SERVER_NAME => {
                    let name = message.get(at + 9..at + 7 + long_len(at + 7)?)?;
                    self.server_name = Some(String::from_utf8_lossy(name).into());
                }
                ENCRYPTED_CLIENT_HELLO => self.offers_ech = true,
                _ => {}
            }
            at += 2 + long_len(at + 2)?;
        }
    }

    /// The same, from the start of a TCP stream.
    fn from_records(mut stream: &[u8]) -> Option<Self> {
        let mut message = Vec::new();
        while let Some((header, rest)) = stream.split_first_chunk::<5>() {
            if header[..2] != [HANDSHAKE, 3] {
                return Self::parse(&message).filter(|hello| hello.is_whole);
            }
            let (fragment, after) = rest.split_at(rest.len().min(be16(header, 3)?.into()));
            message.extend_from_slice(fragment);
            stream = after;
        }
        Self::parse(&message)
    }
}

/// A hello as far as it has been read, and the first of its packets to be recognised.
pub struct Sighting {
    pub first_packet: u32,
    pub hello: ClientHello,
}

/// Sender, then receiver.
type Direction = (Endpoint, Endpoint);

struct Unfinished {
    first_packet: u32,
    start_seq: u32,
    pieces: Pieces,
}

#[derive(Default)]
pub struct HelloReader {
    unfinished: FxHashMap<Direction, Unfinished>,
    early: EarlySegments,
}

impl HelloReader {
    const MAX_UNFINISHED: usize = 1024;

    /// What is known of a hello once this segment is added to it.
    #[inline]
    pub fn read(&mut self, index: u32, packet: &Packet, payload: &[u8]) -> Option<Sighting> {
        let is_cut_midway =
            payload.len() < packet.payload_len as usize && payload.first() != Some(&HANDSHAKE);
        let is_idle = payload.is_empty() || is_cut_midway && self.unfinished.is_empty();
        if is_idle && !packet.is_opening() { None } else { self.look(index, packet, payload) }
    }

    fn look(&mut self, index: u32, packet: &Packet, payload: &[u8]) -> Option<Sighting> {
        let direction = (packet.sender(), packet.receiver());
        if packet.is_opening() {
            self.unfinished.remove(&direction);
            self.early.forget(direction);
        }
        if payload.is_empty() {
            return None;
        }
        let continues =
            |own: &Unfinished| (packet.seq.wrapping_sub(own.start_seq) as usize) < MAX_HELLO_LEN;
        if self.unfinished.is_empty() || !self.unfinished.get(&direction).is_some_and(continues) {
            let is_start = could_start_hello(payload);
            if is_start {
                self.start(index, packet);
            }
            // What looks like a start can be a later record of the hello.
            self.early.keep(packet, payload);
            if !is_start {
                return None;
            }
        }
        self.add(packet, payload)
    }

    fn start(&mut self, first_packet: u32, packet: &Packet) {
        if self.unfinished.len() == Self::MAX_UNFINISHED {
            let mut ages = Vec::from_iter(self.unfinished.values().map(|own| own.first_packet));
            let median = *ages.select_nth_unstable(Self::MAX_UNFINISHED / 2).1;
            self.unfinished.retain(|_, own| own.first_packet > median);
        }
        let direction = (packet.sender(), packet.receiver());
        let mut pieces = Pieces::new(MAX_HELLO_LEN);
        for segment in self.early.segments.iter().filter(|own| own.direction == direction) {
            let offset = segment.seq.wrapping_sub(packet.seq) as usize;
            if (1..MAX_HELLO_LEN).contains(&offset) {
                pieces.add(offset, &segment.payload);
            }
        }
        self.unfinished
            .insert(direction, Unfinished { first_packet, start_seq: packet.seq, pieces });
    }

    fn add(&mut self, packet: &Packet, payload: &[u8]) -> Option<Sighting> {
        let direction = (packet.sender(), packet.receiver());
        let own = self.unfinished.get_mut(&direction)?;
        let known_len = own.pieces.unbroken_len();
        own.pieces.add(packet.seq.wrapping_sub(own.start_seq) as usize, payload);
        if own.pieces.unbroken_len() == known_len {
            return None;
        }
        let first_packet = own.first_packet;
        let hello = ClientHello::from_records(own.pieces.unbroken());
        let is_cut = payload.len() < packet.payload_len as usize;
        if is_cut || hello.as_ref().is_none_or(|hello| hello.is_whole) {
            self.unfinished.remove(&direction);
        }
        Some(Sighting { first_packet, hello: hello? })
    }
}

#[inline]
fn could_start_hello(payload: &[u8]) -> bool {
    matches!(
        payload,
        [HANDSHAKE]
            | [HANDSHAKE, 3]
            | [HANDSHAKE, 3, 0..=4]
            | [HANDSHAKE, 3, 0..=4, _]
            | [HANDSHAKE, 3, 0..=4, _, _]
            | [HANDSHAKE, 3, 0..=4, _, _, CLIENT_HELLO]
            | [HANDSHAKE, 3, 0..=4, _, _, CLIENT_HELLO, 0 | HANDSHAKE, ..]
    )
}

/// The latest segments that clients sent early in a connection. Any of them may have overtaken
/// the start of a hello.
#[derive(Default)]
struct EarlySegments {
    segments: VecDeque<Segment>,
    /// The sequence number at which each client was first seen sending.
    first_seqs: FxHashMap<Direction, u32>,
}

struct Segment {
    direction: Direction,
    seq: u32,
    payload: Vec<u8>,
}

impl EarlySegments {
    const MAX_SEGMENTS: usize = 256;
    const MAX_CLIENTS: usize = 4096;
    const EARLY_BYTES: u32 = 16 << 10;

    fn forget(&mut self, direction: Direction) {
        if self.first_seqs.remove(&direction).is_some() {
            self.segments.retain(|segment| segment.direction != direction);
        }
    }

    #[inline]
    fn keep(&mut self, packet: &Packet, payload: &[u8]) {
        let may_be_client = packet.dst_port < packet.src_port
            || packet.src_port >= 1024 && packet.dst_port < super::clients::FIRST_EPHEMERAL_PORT;
        if !may_be_client || payload.len() < packet.payload_len as usize {
            return;
        }
        if self.first_seqs.len() == Self::MAX_CLIENTS {
            self.first_seqs.clear();
        }
        let direction = (packet.sender(), packet.receiver());
        let first_seq = self.first_seqs.entry(direction).or_insert(packet.seq);
        match packet.seq.wrapping_sub(*first_seq).cast_signed().unsigned_abs() {
            0..Self::EARLY_BYTES => {}
            Self::EARLY_BYTES..0x0100_0000 => return,
            // So far off, it is likely a new connection on the same ports.
            _ => *first_seq = packet.seq,
        }
        let is_full = self.segments.len() == Self::MAX_SEGMENTS;
        let oldest = if is_full { self.segments.pop_front() } else { None };
        let mut buffer = oldest.map(|segment| segment.payload).unwrap_or_default();
        buffer.clear();
        buffer.extend_from_slice(&payload[..payload.len().min(MAX_HELLO_LEN)]);
        self.segments.push_back(Segment { direction, seq: packet.seq, payload: buffer });
    }
}
