//! TCP and UDP. Read here, because etherparse gives up on a header whose options were cut off.

use super::network::Network;
use super::protocol::{TCP, UDP};
use super::{be16, be32};

pub struct Transport<'a> {
    /// Source, then destination.
    pub ports: (u16, u16),
    pub tcp: Option<TcpFields>,
    /// What was captured of the header.
    pub header: &'a [u8],
    pub header_len: u16,
    pub payload: &'a [u8],
}

#[derive(Clone, Copy)]
pub struct TcpFields {
    pub seq: u32,
    pub ack: u32,
    /// All twelve bits.
    pub flags: u16,
    pub window: u16,
}

impl<'a> Transport<'a> {
    #[inline(always)]
    pub fn decode(network: &Network<'a>) -> Option<Self> {
        if network.is_later_fragment() {
            return None;
        }
        let bytes = network.payload;
        let (header_len, tcp) = match network.protocol {
            UDP => (8, None),
            TCP => (be16(bytes, 12).map_or(20, |word| (word >> 12).max(5) * 4), tcp_fields(bytes)),
            _ => return None,
        };
        let (header, payload) = bytes.split_at(bytes.len().min(header_len.into()));
        Some(Self { ports: (be16(bytes, 0)?, be16(bytes, 2)?), tcp, header, header_len, payload })
    }
}

#[inline]
fn tcp_fields(bytes: &[u8]) -> Option<TcpFields> {
    Some(TcpFields {
        seq: be32(bytes, 4)?,
        ack: be32(bytes, 8)?,
        flags: be16(bytes, 12)? & 0x0fff,
        window: be16(bytes, 14).unwrap_or(0),
    })
}
