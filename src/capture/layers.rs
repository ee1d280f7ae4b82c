//! A frame's headers, from the outermost inwards: through tunnels, and into what ICMP errors quote.

use super::link::{self, Frame, LinkError, Mac, ether_type};
use super::network::Network;
use super::protocol::{ICMP, ICMPV6};
use super::transport::Transport;
use super::tunnels;

/// Deeper tunnels are left closed.
const MAX_DEPTH: u8 = 4;

/// One IP header, with the link header before it and the transport header after it.
pub struct Level<'a> {
    /// Source, then destination.
    pub macs: Option<[Mac; 2]>,
    pub ethernet: &'a [u8],
    pub ether_type: u16,
    pub network: Option<Network<'a>>,
    pub transport: Option<Transport<'a>>,
    /// Whether it is only the copy of another packet's start, in an ICMP error.
    pub is_quoted: bool,
    pub depth: u8,
}

impl<'a> Level<'a> {
    #[inline(always)]
    pub fn outermost(link_type: u16, bytes: &'a [u8], wire_len: u32) -> Result<Self, LinkError> {
        let cut_off = (wire_len as usize).saturating_sub(bytes.len());
        Ok(Self::of_frame(&link::peel(link_type, bytes)?, cut_off))
    }

    /// `cut_off` is how many of the frame's bytes were not captured.
    #[inline(always)]
    fn of_frame(frame: &Frame<'a>, cut_off: usize) -> Self {
        let network = match frame.ether_type {
            ether_type::IPV4 | ether_type::IPV6 => {
                Network::decode(frame.payload, frame.payload.len() + cut_off)
            }
            _ => None,
        };
        Self {
            macs: frame.macs,
            ethernet: frame.ethernet,
            ether_type: frame.ether_type,
            transport: network.as_ref().and_then(Transport::decode),
            network,
            is_quoted: false,
            depth: 0,
        }
    }

    /// The same headers in front of a whole datagram, put together from its fragments.
    pub fn with_payload(self, payload: &'a [u8]) -> Self {
        let payload_len = payload.len() as u32;
        let network =
            self.network.map(|own| Network { payload, payload_len, fragment: None, ..own });
        Self { transport: network.as_ref().and_then(Transport::decode), network, ..self }
    }

    /// Whether it announces an IP header that cannot be read.
    #[inline]
    pub fn is_damaged(&self) -> bool {
        self.network.is_none() && matches!(self.ether_type, ether_type::IPV4 | ether_type::IPV6)
    }

    /// A quick test that rules most packets out of [`Self::inner`].
    #[inline]
    pub fn may_have_inner(&self) -> bool {
        self.transport.as_ref().is_none_or(|own| own.tcp.is_none() && tunnels::has_port(own.ports))
    }

    /// What it carries as a tunnel, or quotes as an error.
    pub fn inner(&self) -> Option<Self> {
        let network = self.network.as_ref()?;
        if network.is_later_fragment() || self.depth == MAX_DEPTH {
            return None;
        }
        let (frame, is_quoted) = match (network.protocol, network.payload.first()) {
            (ICMP, Some(3 | 4 | 5 | 11 | 12)) | (ICMPV6, Some(1..=4)) => {
                (Frame::of_ip(network.payload.get(8..)?), true)
            }
            _ => (tunnels::contents(network, self.transport.as_ref())?, self.is_quoted),
        };
        let cut_off = network.payload_len as usize - network.payload.len();
        let inner = Self { is_quoted, depth: self.depth + 1, ..Self::of_frame(&frame, cut_off) };
        (inner.network.is_some() || inner.macs.is_some() && !inner.is_damaged()).then_some(inner)
    }
}
