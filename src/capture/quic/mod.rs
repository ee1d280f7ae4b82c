//! The ClientHello in a QUIC client's Initial packets.

pub mod initial;

use rustc_hash::FxHashMap;

use super::pieces::Pieces;
use super::tls::{ClientHello, MAX_HELLO_LEN, Sighting};
use super::{Endpoint, Marks, Packet};
use initial::{Keys, Kind, LongPacket, Side, crypto_frames};

const MAX_CLIENTS: usize = 4096;
const MAX_UNOPENED: usize = 4;
/// An unfinished hello that has been silent for longer was given up.
const PATIENCE_NS: i64 = 10_000_000_000;

#[derive(Default)]
pub struct QuicReader {
    /// By client and server.
    clients: FxHashMap<(Endpoint, Endpoint), Client>,
}

#[derive(Default)]
struct Client {
    /// What its keys come from. They stay when it moves on to an ID that the server chose.
    first_id: Option<Vec<u8>>,
    /// What has come of its hello, until that is whole.
    hello: Option<Pieces>,
    first_packet: u32,
    last_ns: i64,
    must_restart: bool,
    /// Packets that came before the one that gives their keys.
    unopened: Vec<Vec<u8>>,
}

impl QuicReader {
    /// What is known of a hello once this datagram is added. Marks the packet if it opens a connection.
    pub fn read(&mut self, index: u32, packet: &mut Packet, datagram: &[u8]) -> Option<Sighting> {
        let reverse = self.clients.get_mut(&(packet.receiver(), packet.sender()));
        if let Some(client) = reverse.filter(|client| client.first_id.is_some()) {
            client.must_restart |= LongPacket::first_in(datagram)?.kind == Kind::Restart;
            return None;
        }
        let initials = LongPacket::all_in(datagram)
            .filter(|own| own.kind == Kind::Initial && own.whole().is_some());
        initials.filter_map(|initial| self.client(packet).read(index, packet, &initial)).last()
    }

    fn client(&mut self, packet: &Packet) -> &mut Client {
        if self.clients.len() == MAX_CLIENTS {
            self.clients.retain(|_, own| packet.time_ns - own.last_ns < PATIENCE_NS / 10);
            if self.clients.len() > MAX_CLIENTS / 2 {
                self.clients.clear();
            }
        }
        self.clients.entry((packet.sender(), packet.receiver())).or_default()
    }
}

fn open(initial: &LongPacket, connection_id: &[u8]) -> Option<Vec<u8>> {
    Keys::derive(initial.version, connection_id, Side::Client)?.open(initial)
}

impl Client {
    fn read(&mut self, index: u32, packet: &mut Packet, initial: &LongPacket) -> Option<Sighting> {
        let silence_ns = packet.time_ns - std::mem::replace(&mut self.last_ns, packet.time_ns);
        let id = initial.destination_id;
        if self.hello.is_none() && self.first_id.as_deref() == Some(id) && !self.must_restart {
            return None;
        }
        let mut opened = Vec::from_iter(self.first_id.as_ref().and_then(|id| open(initial, id)));
        if opened.is_empty() {
            let Some(frames) = open(initial, id) else {
                if self.unopened.len() < MAX_UNOPENED {
                    self.unopened.extend(initial.whole().map(<[u8]>::to_vec));
                }
                return None;
            };
            let unopened = std::mem::take(&mut self.unopened);
            opened.extend(unopened.iter().filter_map(|own| open(&LongPacket::first_in(own)?, id)));
            let has_start = crypto_frames(&frames).any(|(offset, _)| offset == 0);
            opened.push(frames);
            let goes_on = silence_ns < PATIENCE_NS
                && self.hello.as_ref().is_some_and(|hello| !has_start || hello.unbroken_len() == 0);
            if self.first_id.is_some() && !goes_on && !self.must_restart {
                packet.marks |= Marks::REOPENS;
            }
            if !goes_on || self.must_restart {
                self.hello = Some(Pieces::new(MAX_HELLO_LEN));
                self.first_packet = index;
            }
            self.first_id = Some(id.to_vec());
        }
        self.must_restart = false;
        let pieces = self.hello.as_mut()?;
        let known_len = pieces.unbroken_len();
        for (offset, data) in opened.iter().flat_map(|frames| crypto_frames(frames)) {
            if offset < MAX_HELLO_LEN {
                pieces.add(offset, data);
            }
        }
        let has_grown = pieces.unbroken_len() > known_len;
        let hello = ClientHello::parse(pieces.unbroken()).filter(|_| has_grown)?;
        if hello.is_whole {
            self.hello = None;
        }
        Some(Sighting { first_packet: self.first_packet, hello })
    }
}
