//! Finds the network layer under any link layer and its tags.

use std::fmt;

use super::{be16, be32};

pub mod link_type {
    pub const NULL: u16 = 0;
    pub const ETHERNET: u16 = 1;
    pub const PPP: u16 = 9;
    pub const PPP_HDLC: u16 = 50;
    pub const PPPOE: u16 = 51;
    pub const RAW: u16 = 101;
    pub const CISCO_HDLC: u16 = 104;
    pub const WIFI: u16 = 105;
    pub const LOOP: u16 = 108;
    pub const LINUX_COOKED: u16 = 113;
    pub const RADIOTAP: u16 = 127;
    pub const PPI: u16 = 192;
    pub const NFLOG: u16 = 239;
    pub const PKTAP: u16 = 258;
    pub const LINUX_COOKED_2: u16 = 276;
}

pub mod ether_type {
    pub const IPV4: u16 = 0x0800;
    pub const ARP: u16 = 0x0806;
    pub const IPV6: u16 = 0x86dd;
    pub const PPP: u16 = 0x880b;
    pub const PPPOE: u16 = 0x8864;
    /// Real EtherTypes start at 0x0600, so small numbers are free to stand for what has none.
    pub const UNKNOWN: u16 = 0;
    pub const LLC: u16 = 4;
    pub const WIFI: u16 = 5;
    pub const ENCRYPTED_WIFI: u16 = 6;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mac(pub [u8; 6]);

impl fmt::Display for Mac {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.0.map(|byte| format!("{byte:02x}")).join(":"))
    }
}

/// A frame with its link headers and tags peeled off.
pub struct Frame<'a> {
    /// Source, then destination.
    pub macs: Option<[Mac; 2]>,
    /// Its Ethernet header without tags. Empty on another kind of link.
    pub ethernet: &'a [u8],
    pub ether_type: u16,
    pub payload: &'a [u8],
}

impl<'a> Frame<'a> {
    #[inline]
    pub fn of_ethernet(bytes: &'a [u8]) -> Option<Self> {
        let (ether_type, payload) = strip_tags(ethernet(bytes)?)?;
        Some(Self { macs: mac_pair(bytes, 6, 0), ethernet: &bytes[..14], ether_type, payload })
    }

    pub fn of_type(number: u16, bytes: &'a [u8]) -> Option<Self> {
        let (ether_type, payload) = strip_tags((number, bytes))?;
        Some(Self { macs: None, ethernet: &[], ether_type, payload })
    }

    pub fn of_ppp(bytes: &'a [u8]) -> Option<Self> {
        let (number, payload) = ppp(bytes.strip_prefix(&[0xff, 0x03]).unwrap_or(bytes))?;
        Self::of_type(number, payload)
    }

    pub fn of_ip(bytes: &'a [u8]) -> Self {
        let (ether_type, payload) = by_ip_version(bytes);
        Self { macs: None, ethernet: &[], ether_type, payload }
    }
}

pub enum LinkError {
    UnknownType(u16),
    CutShort,
}

type Peeled<'a> = Option<(u16, &'a [u8])>;

#[inline]
pub fn peel(mut link_type: u16, mut bytes: &[u8]) -> Result<Frame<'_>, LinkError> {
    use link_type::*;
    let mut padded = false;
    // 149 is what macOS writes for pktap.
    if matches!(link_type, PPI | PKTAP | 149) {
        (link_type, bytes) = unwrap_metadata(link_type, bytes).ok_or(LinkError::CutShort)?;
    }
    if link_type == RADIOTAP {
        (padded, bytes) = radiotap(bytes).ok_or(LinkError::CutShort)?;
        link_type = WIFI;
    }
    let mut macs = None;
    let first = match link_type {
        ETHERNET => return Frame::of_ethernet(bytes).ok_or(LinkError::CutShort),
        NULL | LOOP => bytes.get(4..).map(by_ip_version),
        // 12 and 14 are the BSDs' numbers for raw IP; 228 and 229 fix the version.
        RAW | 12 | 14 | 228 | 229 => Some(by_ip_version(bytes)),
        LINUX_COOKED => typed(bytes, 14, 16),
        LINUX_COOKED_2 => typed(bytes, 0, 20),
        CISCO_HDLC => typed(bytes, 2, 4),
        PPP | PPP_HDLC => ppp(bytes.strip_prefix(&[0xff, 0x03]).unwrap_or(bytes)),
        PPPOE => Some((ether_type::PPPOE, bytes)),
        NFLOG => nflog(bytes),
        WIFI => wifi(bytes, padded, &mut macs),
        other => return Err(LinkError::UnknownType(other)),
    };
    let (ether_type, payload) = first.and_then(strip_tags).ok_or(LinkError::CutShort)?;
    Ok(Frame { macs, ethernet: &[], ether_type, payload })
}

#[inline]
fn typed(bytes: &[u8], type_at: usize, header_len: usize) -> Peeled<'_> {
    Some((be16(bytes, type_at)?, bytes.get(header_len..)?))
}

#[inline]
fn mac_pair(bytes: &[u8], source_at: usize, destination_at: usize) -> Option<[Mac; 2]> {
    let mac = |at: usize| Some(Mac(*bytes.get(at..)?.first_chunk()?));
    Some([mac(source_at)?, mac(destination_at)?])
}

#[inline]
fn ethernet(bytes: &[u8]) -> Peeled<'_> {
    typed(bytes, 12, 14).and_then(length_or_type)
}

/// In 802.3 the type field holds a length, and an LLC header follows.
#[inline]
fn length_or_type((number, rest): (u16, &[u8])) -> Peeled<'_> {
    if number <= 1500 { llc(rest) } else { Some((number, rest)) }
}

fn llc(bytes: &[u8]) -> Peeled<'_> {
    match bytes {
        [0xaa, 0xaa, 0x03, 0, 0, 0 | 0xf8, ..] => typed(bytes, 6, 8),
        _ => Some((ether_type::LLC, bytes)),
    }
}

fn by_ip_version(bytes: &[u8]) -> (u16, &[u8]) {
    match bytes.first().map(|byte| byte >> 4) {
        Some(4) => (ether_type::IPV4, bytes),
        Some(6) => (ether_type::IPV6, bytes),
        _ => (ether_type::UNKNOWN, bytes),
    }
}

#[inline]
fn strip_tags((mut number, mut bytes): (u16, &[u8])) -> Peeled<'_> {
    loop {
        (number, bytes) = match number {
            0x8100 | 0x88a8 | 0x9100 => typed(bytes, 2, 4).and_then(length_or_type)?,
            0x8847 | 0x8848 => mpls(bytes)?,
            ether_type::PPPOE => ppp(bytes.get(6..)?)?,
            _ => return Some((number, bytes)),
        };
    }
}

fn mpls(mut bytes: &[u8]) -> Peeled<'_> {
    const BOTTOM_OF_STACK: u32 = 0x100;
    while be32(bytes, 0)? & BOTTOM_OF_STACK == 0 {
        bytes = &bytes[4..];
    }
    match &bytes[4..] {
        // A pseudowire's control word, before a whole Ethernet frame.
        [0, _, _, _, frame @ ..] => ethernet(frame),
        payload => Some(by_ip_version(payload)),
    }
}

fn ppp(bytes: &[u8]) -> Peeled<'_> {
    // An odd first byte is a protocol number compressed to one byte.
    let (protocol, rest) = match *bytes.first()? {
        short if short & 1 == 1 => (u16::from(short), &bytes[1..]),
        _ => typed(bytes, 0, 2)?,
    };
    let number = match protocol {
        0x0021 => ether_type::IPV4,
        0x0057 => ether_type::IPV6,
        0x0281 => 0x8847,
        _ => ether_type::PPP,
    };
    Some((number, rest))
}

/// Netfilter's log is a list of attributes, one of which is the packet.
fn nflog(bytes: &[u8]) -> Peeled<'_> {
    const PAYLOAD: u16 = 9;
    // They are in the byte order of the host that wrote them, and a type is a small number.
    let is_little_endian = be16(bytes, 6)? > 0xff;
    let number =
        |at| be16(bytes, at).map(|own| if is_little_endian { own.swap_bytes() } else { own });
    let mut at = 4;
    while number(at + 2)? != PAYLOAD {
        at += usize::from(number(at)?).max(4).next_multiple_of(4);
    }
    Some(by_ip_version(&bytes[at + 4..]))
}

/// PPI and pktap put a little-endian header of their own before a frame of another link type.
fn unwrap_metadata(link_type: u16, bytes: &[u8]) -> Option<(u16, &[u8])> {
    let (header_len, inner_at) = match link_type {
        link_type::PPI => (usize::from(be16(bytes, 2)?.swap_bytes()), 4),
        _ => (be32(bytes, 0)?.swap_bytes() as usize, 8),
    };
    Some((be16(bytes, inner_at)?.swap_bytes(), bytes.get(header_len..)?))
}

/// Whether the 802.11 header is padded to four bytes, and the frame.
fn radiotap(bytes: &[u8]) -> Option<(bool, &[u8])> {
    let present = be32(bytes, 4)?.swap_bytes();
    let mut at = 4;
    while be32(bytes, at)?.swap_bytes() >> 31 == 1 {
        at += 4;
    }
    at += 4;
    let (has_timer, has_flags) = (present & 1 != 0, present & 2 != 0);
    if has_timer {
        at = at.next_multiple_of(8) + 8;
    }
    let padded = has_flags && bytes.get(at)? & 0x20 != 0;
    Some((padded, bytes.get(usize::from(be16(bytes, 2)?.swap_bytes())..)?))
}

fn wifi<'a>(bytes: &'a [u8], padded: bool, macs: &mut Option<[Mac; 2]>) -> Peeled<'a> {
    let &[kind, flags] = bytes.first_chunk()?;
    let carries_data = kind & 0x4c == 0x08;
    if !carries_data {
        return Some((ether_type::WIFI, bytes));
    }
    let (source_at, destination_at, mut header_len) = match flags & 3 {
        0 => (10, 4, 24usize),
        1 => (10, 16, 24),
        2 => (16, 4, 24),
        _ => (24, 16, 30),
    };
    *macs = mac_pair(bytes, source_at, destination_at);
    if flags & 0x40 != 0 {
        return Some((ether_type::ENCRYPTED_WIFI, bytes));
    }
    let has_qos = kind & 0x80 != 0;
    let is_aggregate = has_qos && bytes.get(header_len)? & 0x80 != 0;
    if has_qos {
        let has_ht_control = flags & 0x80 != 0;
        header_len += if has_ht_control { 6 } else { 2 };
    }
    if padded {
        header_len = header_len.next_multiple_of(4);
    }
    // Of an aggregate, the first subframe stands for the packet.
    llc(bytes.get(header_len + if is_aggregate { 14 } else { 0 }..)?)
}
