//! The bytes of each protocol in a frame, with fragments put together.

use std::net::IpAddr;

use rustc_hash::FxHashMap;

use crate::capture::Capture;
use crate::capture::layers::Level;
use crate::capture::pieces::Pieces;

const LONGEST_DATAGRAM: usize = 1 << 16;
const MOST_UNFINISHED: usize = 1024;

/// A part of a frame. Each but a payload starts with its header, and holds all that it carries.
#[derive(Clone, Copy)]
pub enum Span {
    Frame,
    Ethernet,
    Ip {
        is_v6: bool,
    },
    /// By IP's number for the protocol.
    Transport(u8),
    Payload(u8),
}

/// Takes a capture's frames in file order.
pub struct Datagrams<'a> {
    capture: &'a Capture,
    unfinished: FxHashMap<(IpAddr, IpAddr, u32), Pieces>,
}

impl<'a> Datagrams<'a> {
    pub fn new(capture: &'a Capture) -> Self {
        Self { capture, unfinished: FxHashMap::default() }
    }

    /// The headers in `frame`, from the outermost inwards. A fragment has no transport, unless it
    /// makes its datagram whole. That is then written to `whole`.
    pub fn levels<'f>(
        &mut self,
        index: u32,
        frame: &'f [u8],
        whole: &'f mut Vec<u8>,
    ) -> Vec<Level<'f>> {
        let packet = self.capture.packet(index);
        let link = self.capture.links.get(packet.link);
        let mut next =
            link.and_then(|own| Level::outermost(own.link_type, frame, packet.wire_len).ok());
        let mut whole = Some(whole).filter(|_| self.capture.first_piece(index).is_some());
        let mut levels = Vec::new();
        while let Some(mut level) = next.take() {
            if let Some(network) = level.network
                && let Some(fragment) = network.fragment
                && let Some(whole) = whole.take()
            {
                if self.unfinished.len() == MOST_UNFINISHED {
                    self.unfinished.clear();
                }
                let key = (network.src, network.dst, fragment.datagram);
                let pieces =
                    self.unfinished.entry(key).or_insert_with(|| Pieces::new(LONGEST_DATAGRAM));
                pieces.add(fragment.offset as usize, network.payload);
                if self.capture.reassemblies.binary_search_by_key(&index, |own| own.last).is_err() {
                    levels.push(Level { transport: None, ..level });
                    break;
                }
                whole.extend_from_slice(pieces.unbroken());
                self.unfinished.remove(&key);
                level = level.with_payload(whole);
            }
            next = level.inner();
            levels.push(level);
        }
        levels
    }
}

impl Capture {
    /// Takes the frames in file order, and says of each whether `test` holds for the bytes of a span.
    pub fn search<'a>(
        &'a self,
        span: Span,
        test: &'a dyn Fn(&[u8]) -> bool,
    ) -> impl FnMut(u32, &[u8]) -> bool + 'a {
        let mut datagrams = Datagrams::new(self);
        move |index, frame| {
            // Headers inside a datagram that was put together do not lie in the frame.
            let from = |start: &[u8], len: usize| {
                let rest =
                    frame.get(start.as_ptr().addr().checked_sub(frame.as_ptr().addr())?..)?;
                Some(test(&rest[..len.min(rest.len())]))
            };
            let holds = |level: &Level| {
                let carried = level.network.as_ref().zip(level.transport.as_ref());
                match (span, &level.network, carried) {
                    (Span::Ethernet, ..) if !level.ethernet.is_empty() => {
                        from(level.ethernet, frame.len())
                    }
                    (Span::Ip { is_v6 }, Some(ip), _) if ip.src.is_ipv6() == is_v6 => {
                        from(ip.header, ip.header.len() + ip.payload.len())
                    }
                    (Span::Transport(number), _, Some((ip, _))) if ip.protocol == number => {
                        Some(test(ip.payload))
                    }
                    (Span::Payload(number), _, Some((ip, own))) if ip.protocol == number => {
                        Some(!own.payload.is_empty() && test(own.payload))
                    }
                    _ => None,
                }
            };
            match span {
                Span::Frame => test(frame),
                _ => datagrams
                    .levels(index, frame, &mut Vec::new())
                    .iter()
                    .any(|own| holds(own) == Some(true)),
            }
        }
    }
}
