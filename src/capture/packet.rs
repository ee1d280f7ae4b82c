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
    /// `NONE` without an IP header.
    pub src: u32,
    pub dst: u32,
    /// UDP has none, and keeps here the length that its header states.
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
    pub struct Marks: u16 {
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
        /// A fragment that was captured whole, and so can help to make its datagram whole.
        const PIECE = 1 << 7;
        /// It starts another QUIC connection on ports that had one.
        const REOPENS = 1 << 8;
        /// It ends a ClientHello that offers Encrypted Client Hello.
        const ECH = 1 << 9;
        /// These are a tunnel's headers, around another packet.
        const TUNNEL = 1 << 10;
        /// These are the innermost headers of a tunnelled packet.
        const INNER = 1 << 11;
        /// A second recording of another packet. It is in no flow or window.
        const DUPLICATE = 1 << 12;
        /// Left out for its time.
        const STRAY = 1 << 13;
        /// Made up by a disguise, so it has no bytes in the file.
        const COVER = 1 << 14;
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

    /// How much of its payload the snap length left.
    pub fn captured_payload_len(&self) -> u32 {
        self.payload_len.saturating_sub(self.wire_len.saturating_sub(self.captured_len))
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
    pub const URG: u16 = 1 << 5;
    pub const ECE: u16 = 1 << 6;
    pub const CWR: u16 = 1 << 7;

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
            Self::Ip(address) if address.is_loopback() => true,
            Self::Ip(IpAddr::V4(address)) => {
                let is_behind_carrier_nat = matches!(address.octets(), [100, 64..128, _, _]);
                address.is_private() || address.is_link_local() || is_behind_carrier_nat
            }
            Self::Ip(IpAddr::V6(address)) => {
                address.is_unique_local() || address.is_unicast_link_local()
            }
            Self::Name(name) => name.ends_with(".local") || name.ends_with(".lan"),
        }
    }

    /// Whether an export shows a MAC address here, as it does for a frame without IP.
    pub fn is_of_a_card(&self) -> bool {
        matches!(self, Self::Name(name) if name.contains(':'))
    }

    /// Whether it stands for many hosts.
    pub fn is_group(&self) -> bool {
        match self {
            Self::Ip(IpAddr::V4(address)) => address.is_multicast() || address.is_broadcast(),
            Self::Ip(address) => address.is_multicast(),
            Self::Name(name) => &**name == "Broadcast" || name.ends_with(".mcast.net"),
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
    /// Wi-Fi has addresses too, and a tunnel can carry Ethernet over any link.
    pub is_ethernet: bool,
    /// Source, then destination.
    pub macs: Option<[Mac; 2]>,
}
