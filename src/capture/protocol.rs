//! Names for protocol numbers, and a guess at what a payload holds.

use super::link::ether_type;
use super::transport::Transport;

pub const TCP: u8 = 6;
pub const UDP: u8 = 17;
pub const ICMP: u8 = 1;
pub const ICMPV6: u8 = 58;
pub const GRE: u8 = 47;

/// The common protocols over IP, by number, in Wireshark's words.
pub const IP_PROTOCOLS: &[(u32, &str)] = &[
    (1, "ICMP"),
    (2, "IGMP"),
    (4, "IPIP"),
    (6, "TCP"),
    (17, "UDP"),
    (41, "IPv6"),
    (47, "GRE"),
    (50, "ESP"),
    (51, "AH"),
    (58, "ICMPv6"),
    (89, "OSPF"),
    (112, "VRRP"),
    (132, "SCTP"),
];

macro_rules! protocols {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub enum Protocol { $($variant,)* }

        /// In the order of [`Protocol`], so that a variant is its own code.
        pub const NAMES: &[&str] = &[$($name,)*];
    };
}

protocols! {
    Other = "Other", Arp = "ARP", Eapol = "EAPOL", Lldp = "LLDP", Llc = "LLC", Wifi = "802.11",
    Ppp = "PPP", Ip = "IP", Icmp = "ICMP", Icmpv6 = "ICMPv6", Igmp = "IGMP", Gre = "GRE",
    Esp = "ESP", Sctp = "SCTP", Tcp = "TCP", Udp = "UDP", Dns = "DNS", Mdns = "MDNS",
    Llmnr = "LLMNR", Tls = "TLS", Http = "HTTP", Ssh = "SSH", Quic = "QUIC", Dhcp = "DHCP",
    Ntp = "NTP", Ssdp = "SSDP", Stun = "STUN", Vxlan = "VXLAN", Gtp = "GTP",
    Geneve = "Geneve",
}

impl Protocol {
    pub fn of_ether_type(number: u16) -> Self {
        match number {
            ether_type::ARP | 0x8035 => Self::Arp,
            ether_type::LLC => Self::Llc,
            ether_type::WIFI | ether_type::ENCRYPTED_WIFI => Self::Wifi,
            ether_type::PPP | 0x8863 => Self::Ppp,
            0x888e => Self::Eapol,
            0x88cc => Self::Lldp,
            _ => Self::Other,
        }
    }

    pub fn of_ip_number(number: u8) -> Self {
        match number {
            ICMP => Self::Icmp,
            2 => Self::Igmp,
            TCP => Self::Tcp,
            UDP => Self::Udp,
            GRE => Self::Gre,
            50 => Self::Esp,
            ICMPV6 => Self::Icmpv6,
            132 => Self::Sctp,
            _ => Self::Ip,
        }
    }

    /// By the payload's first bytes where they tell, and otherwise by well-known port.
    pub fn of_payload(ip_number: u8, transport: &Transport, payload_len: u32) -> Self {
        let (src, dst) = transport.ports;
        let by_port = |port| match (ip_number, port) {
            (_, 53) => Some(Self::Dns),
            (TCP, 22) => Some(Self::Ssh),
            (TCP, 80) => Some(Self::Http),
            (TCP, 443) => Some(Self::Tls),
            (UDP, 67 | 68 | 546 | 547) => Some(Self::Dhcp),
            (UDP, 123) => Some(Self::Ntp),
            (UDP, 443) => Some(Self::Quic),
            (UDP, 1900) => Some(Self::Ssdp),
            (UDP, 2123 | 2152) => Some(Self::Gtp),
            (UDP, 4789) => Some(Self::Vxlan),
            (UDP, 6081) => Some(Self::Geneve),
            (UDP, 5353) => Some(Self::Mdns),
            (UDP, 5355) => Some(Self::Llmnr),
            _ => None,
        };
        let by_content = match (ip_number, transport.payload) {
            _ if payload_len == 0 => return Self::of_ip_number(ip_number),
            (TCP, [20..=23, 3, 0..=4, ..]) => Some(Self::Tls),
            (TCP, [b'G', b'E', b'T', b' ', ..] | [b'P', b'O', b'S', b'T', b' ', ..])
            | (TCP, [b'H', b'T', b'T', b'P', b'/', ..]) => Some(Self::Http),
            (UDP, [_, _, _, _, 0x21, 0x12, 0xa4, 0x42, ..]) => Some(Self::Stun),
            _ => None,
        };
        by_content
            .or_else(|| by_port(src.min(dst)))
            .or_else(|| by_port(src.max(dst)))
            .unwrap_or_else(|| Self::of_ip_number(ip_number))
    }
}
