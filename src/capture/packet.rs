use std::fmt;
use std::net::IpAddr;

use super::link::Mac;
use crate::base::NONE;

/// What is kept of a packet: 64 bytes. Codes refer to its capture's dictionaries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Packet {
    pub time_ns: i64,
    /// Where its first byte lies in the file, after unzipping.
    pub offset: u64,
    pub wire_len: u32,
    pub captured_len: u32,
    /// Bytes after the transport header, by the IP length: padding is left out, cut bytes count.
    pub payload_len: u32,
    pub link: u32,
    /// The outermost IP header's addresses, or `NONE`.
    pub src: u32,
    pub dst: u32,
    pub seq: u32,
    pub ack: u32,
    /// A later fragment has its datagram's ports here, without [`Marks::PORTS`].
    pub src_port: u16,
    pub dst_port: u16,
    pub tcp_flags: u16,
    pub window: u16,
    /// The IP and transport headers together.
    pub headers_len: u16,
    pub protocol: u16,
    pub ip_protocol: u8,
    pub ttl: u8,
    pub marks: Marks,
}

bitflags::bitflags! {
    /// Which of a packet's fields were there to read, and what its neighbours say of it.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Marks: u8 {
        /// Without it, the time is borrowed from a neighbour.
        const TIME = 1;
        /// `ip_protocol`, `ttl` and the lengths.
        const IP = 1 << 1;
        const PORTS = 1 << 2;
        /// `tcp_flags`, `seq`, `ack` and `window`.
        const TCP = 1 << 3;
        const LATER_FRAGMENT = 1 << 4;
        /// TCP data that was sent before, or that arrives after later data.
        const RESENT = 1 << 5;
        /// Data that follows an empty packet from the same side, as each video segment does.
        const STARTS_RUN = 1 << 6;
    }
}

impl Default for Packet {
    fn default() -> Self {
        Self {
            time_ns: 0,
            offset: 0,
            wire_len: 0,
            captured_len: 0,
            payload_len: 0,
            link: NONE,
            src: NONE,
            dst: NONE,
            seq: 0,
            ack: 0,
            src_port: 0,
            dst_port: 0,
            tcp_flags: 0,
            window: 0,
            headers_len: 0,
            protocol: 0,
            ip_protocol: 0,
            ttl: 0,
            marks: Marks::empty(),
        }
    }
}

impl Packet {
    #[inline]
    pub fn has(&self, marks: Marks) -> bool {
        self.marks.contains(marks)
    }

    #[inline]
    pub fn has_flag(&self, flag: u16) -> bool {
        self.tcp_flags & flag != 0
    }

    pub fn has_addresses(&self) -> bool {
        self.src != NONE && self.dst != NONE
    }

    #[inline]
    pub fn sender(&self) -> Endpoint {
        (self.src, self.src_port)
    }

    #[inline]
    pub fn receiver(&self) -> Endpoint {
        (self.dst, self.dst_port)
    }

    /// The first step of TCP's handshake.
    #[inline]
    pub fn is_opening(&self) -> bool {
        self.has_flag(tcp_flag::SYN) && !self.has_flag(tcp_flag::ACK)
    }

    pub fn ip_len(&self) -> u32 {
        self.payload_len.saturating_add(self.headers_len.into())
    }
}

pub mod tcp_flag {
    pub const FIN: u16 = 1;
    pub const SYN: u16 = 1 << 1;
    pub const RST: u16 = 1 << 2;
    pub const PSH: u16 = 1 << 3;
    pub const ACK: u16 = 1 << 4;

    /// From the lowest bit up.
    pub const NAMES: [&str; 8] = ["FIN", "SYN", "RST", "PSH", "ACK", "URG", "ECE", "CWR"];

    /// "SYN, ACK".
    pub fn names(flags: u16) -> String {
        let set = NAMES.iter().enumerate().filter(|(bit, _)| flags >> bit & 1 == 1);
        set.map(|(_, name)| *name).collect::<Vec<_>>().join(", ")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    Ip(IpAddr),
    /// What Wireshark wrote in an export where it knew a name.
    Name(Box<str>),
}

impl Address {
    pub fn is_private(&self) -> bool {
        match self {
            Self::Ip(IpAddr::V4(address)) => address.is_private() || address.is_link_local(),
            Self::Ip(IpAddr::V6(address)) => {
                address.is_unique_local() || address.is_unicast_link_local()
            }
            Self::Name(name) => name.ends_with(".local") || name.ends_with(".lan"),
        }
    }
}

/// An address code and a port.
pub type Endpoint = (u32, u16);

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Ip(address) => address.fmt(out),
            Self::Name(name) => name.fmt(out),
        }
    }
}

/// How a packet was framed, and between which two cards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    pub link_type: u16,
    /// Source, then destination.
    pub macs: Option<[Mac; 2]>,
}
