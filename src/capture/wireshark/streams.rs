//! What only the payloads tell: which packets are TLS, HTTP, SSH, QUIC or STUN, and what they say.

use std::iter::Peekable;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bytes::Datagrams;
use super::http::{self, Exchange};
use super::segments::{Segment, Segments};
use super::tls::{self, Handshake};
use super::{Analysis, Verdict, analyse_tcp};
use crate::capture::layers::Level;
use crate::capture::pieces::Pieces;
use crate::capture::quic::initial::{Keys, Kind, LongPacket, Side, crypto_frames};
use crate::capture::tls::MAX_HELLO_LEN;
use crate::capture::transport::Transport;
use crate::capture::{Capture, Notes, UDP, tcp_flag};

const HTTP_PORTS: [u16; 10] = [80, 1900, 2710, 2869, 3128, 3132, 5985, 8080, 8088, 11371];
const TLS_PORTS: [u16; 9] = [443, 465, 636, 853, 993, 995, 5061, 5684, 8883];
const SSH_PORT: u16 = 22;
const SSDP_PORT: u16 = 1900;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Application: u8 {
        const TLS = 1;
        const HTTP = 1 << 1;
        const SSH = 1 << 2;
        const QUIC = 1 << 3;
        const STUN = 1 << 4;
        /// TLS's, encrypted or not.
        const HANDSHAKE = 1 << 5;
    }
}

/// Each list is in packet order.
#[derive(Debug, Default)]
pub struct Streams {
    /// One for each packet.
    pub applications: Vec<Application>,
    pub handshake_types: Vec<(u32, u8)>,
    pub server_names: Notes,
    pub statuses: Vec<(u32, u16)>,
    pub methods: Notes,
    pub uris: Notes,
    pub hosts: Notes,
    pub user_agents: Notes,
}

#[derive(Default)]
struct TcpStream {
    application: Application,
    segments: [Segments; 2],
    handshakes: [Handshake; 2],
    exchange: Exchange,
}

#[derive(Default)]
struct QuicConnection {
    /// The client's side, and the ID that the Initial keys come from.
    client: Option<(usize, Vec<u8>)>,
    handshakes: [Option<(Pieces, Handshake)>; 2],
    /// The hello that follows a Retry counts as sent before.
    was_restarted: bool,
}

type Socket = (std::net::IpAddr, u16);

/// Takes a capture's frames in file order.
pub struct StreamReader<'a> {
    datagrams: Datagrams<'a>,
    found: Streams,
    analyses: Peekable<Box<dyn Iterator<Item = Analysis> + 'a>>,
    tcp: FxHashMap<u32, Box<TcpStream>>,
    quic: FxHashMap<(Socket, Socket), QuicConnection>,
    stun: FxHashSet<(Socket, Socket)>,
}

fn is_stun(payload: &[u8]) -> bool {
    matches!(payload, [0..0x40, _, _, _, 0x21, 0x12, 0xa4, 0x42, ..])
}

impl<'a> StreamReader<'a> {
    pub fn new(capture: &'a Capture) -> Self {
        let applications = vec![Application::empty(); capture.packets.len()];
        let analyses: Box<dyn Iterator<Item = Analysis>> = Box::new(analyse_tcp(capture));
        Self {
            datagrams: Datagrams::new(capture),
            found: Streams { applications, ..Streams::default() },
            analyses: analyses.peekable(),
            tcp: FxHashMap::default(),
            quic: FxHashMap::default(),
            stun: FxHashSet::default(),
        }
    }

    pub fn finish(self) -> Streams {
        self.found
    }

    pub fn read(&mut self, index: u32, frame: &[u8]) {
        while self.analyses.next_if(|own| own.packet < index).is_some() {}
        let mut whole = Vec::new();
        for level in self.datagrams.levels(index, frame, &mut whole) {
            let Level { network: Some(network), transport: Some(transport), .. } = &level else {
                continue;
            };
            let sender = (network.src, transport.ports.0);
            let receiver = (network.dst, transport.ports.1);
            let side = usize::from(sender > receiver);
            if network.protocol == UDP {
                self.read_datagram(
                    index,
                    transport,
                    (sender.min(receiver), sender.max(receiver)),
                    side,
                );
            } else if let Some(tcp) = transport.tcp
                && let Some(analysis) = self.analyses.next_if(|own| own.packet == index)
            {
                let segment = Segment {
                    seq: tcp.seq,
                    payload: transport.payload,
                    is_cut: level.is_quoted || network.payload.len() < network.payload_len as usize,
                    closes: tcp.flags & tcp_flag::FIN != 0,
                    verdict: analysis.verdict,
                };
                let is_empty = segment.payload.is_empty() && !segment.closes;
                if !is_empty && analysis.verdict != Verdict::KeepAlive {
                    let stream = self.tcp.entry(analysis.stream).or_default();
                    stream.read(index, &segment, transport.ports, side, &mut self.found);
                }
            }
        }
    }

    fn read_datagram(&mut self, index: u32, udp: &Transport, ends: (Socket, Socket), side: usize) {
        if udp.ports.0 == SSDP_PORT || udp.ports.1 == SSDP_PORT {
            let before = self.found.applications[index as usize];
            Exchange::default().read_messages(udp.payload, false, index, &mut self.found);
            // SSDP has HTTP's fields, but is a protocol of its own.
            return self.found.applications[index as usize] = before;
        }
        if is_stun(udp.payload) {
            self.stun.insert(ends);
        }
        // TURN relays data on a numbered channel.
        let is_relayed = matches!(udp.payload, [0x40..0x80, _, high, low, rest @ ..] if usize::from(u16::from_be_bytes([*high, *low])) <= rest.len());
        if is_stun(udp.payload) || is_relayed && self.stun.contains(&ends) {
            return self.found.applications[index as usize] |= Application::STUN;
        }
        if LongPacket::first_in(udp.payload).is_some_and(|own| own.version != 0) {
            self.quic.entry(ends).or_default();
        }
        let Some(connection) = self.quic.get_mut(&ends).filter(|_| !udp.payload.is_empty()) else {
            return;
        };
        self.found.applications[index as usize] |= Application::QUIC;
        for packet in LongPacket::all_in(udp.payload) {
            connection.was_restarted |= packet.kind == Kind::Restart;
            if packet.kind == Kind::Initial {
                connection.read(index, &packet, side, &mut self.found);
            }
        }
    }
}

impl TcpStream {
    fn read(
        &mut self,
        index: u32,
        segment: &Segment,
        ports: (u16, u16),
        side: usize,
        found: &mut Streams,
    ) {
        let uses = |known: &[u16]| known.contains(&ports.0) || known.contains(&ports.1);
        if self.application.is_empty() || self.exchange.is_tunnel {
            self.application = match segment.payload {
                payload if is_stun(payload) => Application::STUN,
                _ if self.exchange.is_tunnel || uses(&TLS_PORTS) => Application::TLS,
                _ if uses(&[SSH_PORT]) => Application::SSH,
                _ if uses(&HTTP_PORTS) => Application::HTTP,
                payload if http::names_its_version(payload) => Application::HTTP,
                payload if tls::starts_record(payload) => Application::TLS,
                payload if payload.starts_with(b"SSH-") => Application::SSH,
                _ => return,
            };
        }
        let application = self.application;
        self.segments[side].add(segment, &mut |bytes, may_wait| {
            if application == Application::HTTP {
                return self.exchange.read_messages(bytes, may_wait, index, found);
            }
            let is_text =
                bytes.len() > 4 && bytes[..4].iter().all(|byte| (b' '..=b'~').contains(byte));
            if application == Application::TLS && is_text {
                return None;
            }
            found.applications[index as usize] |= application;
            found.applications[index as usize].set(Application::HTTP, self.exchange.is_tunnel);
            let handshake =
                Some(&mut self.handshakes[side]).filter(|_| application == Application::TLS);
            handshake?.read_records(bytes, may_wait, index, found)
        });
    }
}

impl QuicConnection {
    fn read(
        &mut self,
        index: u32,
        initial: &LongPacket,
        side: usize,
        found: &mut Streams,
    ) -> Option<()> {
        let open = |id: &[u8], whose| Keys::derive(initial.version, id, whose)?.open(initial);
        let known = self.client.as_ref().and_then(|(client, id)| {
            open(id, if *client == side { Side::Client } else { Side::Server })
        });
        let frames = known.or_else(|| {
            let frames = open(initial.destination_id, Side::Client)?;
            self.client = Some((side, initial.destination_id.to_vec()));
            if !std::mem::take(&mut self.was_restarted) {
                self.handshakes = Default::default();
            }
            Some(frames)
        })?;
        let (pieces, handshake) = self.handshakes[side]
            .get_or_insert_with(|| (Pieces::new(MAX_HELLO_LEN), Handshake::default()));
        for (offset, data) in crypto_frames(&frames).filter(|own| own.0 < MAX_HELLO_LEN) {
            let known_len = pieces.unbroken().len();
            pieces.add(offset, data);
            let fresh = &pieces.unbroken()[known_len..];
            if !fresh.is_empty() {
                found.applications[index as usize] |= Application::TLS | Application::HANDSHAKE;
                handshake.read_messages(fresh, fresh.len(), index, found);
            }
        }
        Some(())
    }
}
