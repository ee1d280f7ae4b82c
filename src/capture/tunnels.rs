//! Finds the frame inside VXLAN, Geneve, GRE, ERSPAN, GTP-U and IP in IP.

use super::be16;
use super::link::{Frame, ether_type};
use super::network::Network;
use super::protocol::{GRE, UDP};
use super::transport::Transport;

const IPV4_IN_IP: u8 = 4;
const IPV6_IN_IP: u8 = 41;

const VXLAN: u16 = 4789;
/// Linux took this port before VXLAN was given one.
const LINUX_VXLAN: u16 = 8472;
const GENEVE: u16 = 6081;
const GTP_U: u16 = 2152;

const BRIDGED_ETHERNET: u16 = 0x6558;
const ERSPAN: u16 = 0x88be;
const ERSPAN_3: u16 = 0x22eb;

/// Whether UDP between these ports may be a tunnel.
#[inline]
pub fn has_port(ports: (u16, u16)) -> bool {
    matches!(ports, (_, VXLAN | LINUX_VXLAN | GENEVE | GTP_U) | (GTP_U, _))
}

pub fn contents<'a>(network: &Network<'a>, transport: Option<&Transport<'a>>) -> Option<Frame<'a>> {
    match network.protocol {
        IPV4_IN_IP | IPV6_IN_IP => Some(Frame::of_ip(network.payload)),
        GRE => gre(network.payload),
        UDP => match (transport?.ports, transport?.payload) {
            ((_, VXLAN | LINUX_VXLAN), payload) => vxlan(payload),
            ((_, GENEVE), payload) => geneve(payload),
            ((_, GTP_U) | (GTP_U, _), payload) => gtp(payload),
            _ => None,
        },
        _ => None,
    }
}

fn vxlan(bytes: &[u8]) -> Option<Frame<'_>> {
    const HAS_NETWORK_ID: u8 = 0x08;
    // A DNS or QUIC client can pick this port by chance, and its replies then arrive there.
    let is_vxlan = bytes.first()? & 0x7f == HAS_NETWORK_ID && *bytes.get(7)? == 0;
    Frame::of_ethernet(bytes.get(8..).filter(|_| is_vxlan)?)
}

fn geneve(bytes: &[u8]) -> Option<Frame<'_>> {
    let option_words = *bytes.first().filter(|&first| first >> 6 == 0)?;
    typed(be16(bytes, 2)?, bytes.get(8 + 4 * usize::from(option_words)..)?)
}

fn gre(bytes: &[u8]) -> Option<Frame<'_>> {
    const CHECKSUM: u16 = 0x8000;
    const KEY: u16 = 0x2000;
    const SEQUENCE: u16 = 0x1000;
    /// Only in PPTP's version of GRE.
    const ACKNOWLEDGEMENT: u16 = 0x0080;
    let flags = be16(bytes, 0)?;
    let optional_words = (flags & (CHECKSUM | KEY | SEQUENCE | ACKNOWLEDGEMENT)).count_ones();
    let rest = bytes.get(4 + 4 * optional_words as usize..)?;
    match be16(bytes, 2)? {
        // Type I has no header of its own, and is told from type II by having no sequence number.
        ERSPAN if flags & SEQUENCE == 0 => Frame::of_ethernet(rest),
        ERSPAN => Frame::of_ethernet(rest.get(8..)?),
        ERSPAN_3 => {
            let has_subheader = rest.get(11)? & 1 == 1;
            Frame::of_ethernet(rest.get(if has_subheader { 20 } else { 12 }..)?)
        }
        ether_type::PPP => Frame::of_ppp(rest),
        other => typed(other, rest),
    }
}

fn gtp(bytes: &[u8]) -> Option<Frame<'_>> {
    const USER_DATA: u8 = 255;
    const HAS_OPTIONAL_WORD: u8 = 0x07;
    const HAS_EXTENSION: u8 = 0x04;
    let &[flags, USER_DATA] = bytes.first_chunk()? else { return None };
    let mut end = if flags & HAS_OPTIONAL_WORD == 0 { 8 } else { 12 };
    // Each header's last byte says whether another follows.
    while flags & HAS_EXTENSION != 0 && *bytes.get(end - 1)? != 0 {
        end += 4 * usize::from(*bytes.get(end).filter(|&&words| words > 0)?);
    }
    Some(Frame::of_ip(bytes.get(end..).filter(|_| flags >> 5 == 1)?))
}

fn typed(number: u16, bytes: &[u8]) -> Option<Frame<'_>> {
    match number {
        BRIDGED_ETHERNET => Frame::of_ethernet(bytes),
        _ => Frame::of_type(number, bytes),
    }
}
