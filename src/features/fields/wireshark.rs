//! Wireshark's fields: the name, the type and the values of each.

use super::occurrences::Occurrences;
use crate::base::Result;
use crate::capture::dns::{RECORD_TYPES, RESPONSE_CODES};
use crate::capture::wireshark::{
    Application, HANDSHAKE_TYPES, Span, Streams, Verdict, analyse_tcp, number_udp_streams,
};
use crate::capture::{
    Address, Capture, DnsMessage, ICMP, ICMPV6, IP_PROTOCOLS, Marks, Packet, TCP, UDP, tcp_flag,
};
use crate::features::Input;
use crate::table::filter::Kind::{
    self, Column, Flag, Ipv4, Ipv6, Mac, Presence, Seconds, Text, Time,
};
use Ends::{Both, Receiver, Sender};
use Read::*;

pub struct Declared {
    pub name: &'static str,
    pub kind: Kind,
    /// The columns of the packet table that tell the same.
    pub like: &'static [&'static str],
    pub source: Read,
}

#[derive(Clone, Copy)]
pub enum Ends {
    Sender,
    Receiver,
    Both,
}

/// Where a field's values come from.
#[derive(Clone, Copy)]
pub enum Read {
    /// From what any capture has, an export too.
    Frames(fn(&Capture) -> Occurrences),
    /// From what only a real capture has.
    Headers(fn(&Capture) -> Occurrences),
    Macs(Ends),
    /// Of IPv6 or not; `None` for either, by the headers that the rows go by.
    Addresses(Option<bool>, Ends),
    /// A number in the header of IPv6 or of IPv4.
    Ip(bool, fn(&Packet) -> u32),
    /// Of one protocol over IP; `None` for any, by the headers that the rows go by.
    Ports(Option<u8>, Ends),
    /// A number in the header of one protocol over IP, if the packet has these marks.
    Transport(u8, Marks, fn(&Packet) -> u32),
    TcpFlag(u16),
    Tcp(fn(Verdict) -> bool),
    /// The protocol that Pcaplab's own Protocol column names so.
    Topmost(&'static str),
    Carried(Application),
    Payloads(fn(&Streams) -> Occurrences),
}

const fn up_to(most: u32) -> Kind {
    Kind::Whole { most, names: &[] }
}

const fn named(most: u32, names: &'static [(u32, &'static str)]) -> Kind {
    Kind::Whole { most, names }
}

const U8: Kind = up_to(0xff);
const U16: Kind = up_to(0xffff);
const U32: Kind = up_to(u32::MAX);

pub const PROTOCOL: &[&str] = &["protocol", "ip_protocol"];
const ADDRESSES: &[&str] = &["src_ip", "dst_ip"];
const PORTS: &[&str] = &["src_port", "dst_port"];
const FLAGS: &[&str] = &["tcp_flags"];
/// DHCP is BOOTP with options after this many bytes.
const BOOTP_LEN: u32 = 239;
const NO_COLUMN: &[&str] = &[];

macro_rules! fields {
    ($($name:literal, $kind:expr, $like:expr => $source:expr;)*) => {
        &[$(Declared { name: $name, kind: $kind, like: $like, source: $source },)*]
    };
}

pub const FIELDS: &[Declared] = fields! {
    "frame", Presence, NO_COLUMN => Frames(|c| frames(c, |_, _| 1));
    "frame.number", U32, &["number"] => Frames(|c| frames(c, |index, _| c.number(index)));
    "frame.len", U32, &["length"] => Frames(|c| frames(c, |_, p| p.wire_len));
    "frame.cap_len", U32, &["captured"] => Frames(|c| frames(c, |_, p| p.captured_len));
    "frame.time", Time, &["time"] => Frames(|c| times(c, |_| 0));
    "frame.time_epoch", Time, &["time"] => Frames(|c| times(c, |_| 0));
    "frame.time_relative", Seconds, &["elapsed"] => Frames(|c| times(c, |_| c.packet(0).time_ns));
    "frame.time_delta", Seconds, &["gap"] => Frames(|c| times(c, |index| c.packet(index.saturating_sub(1)).time_ns));
    "frame.comment", Text, &["comment"] => Frames(|c| Occurrences::notes(&c.comments));

    // Not Wireshark's.
    "addr", Column, ADDRESSES => Addresses(None, Both);
    "host", Column, ADDRESSES => Addresses(None, Both);
    "port", Column, PORTS => Ports(None, Both);

    "eth", Presence, NO_COLUMN => Headers(|c| Occurrences::presence(c.ethernet_layers().map(|own| own.0)));
    "eth.addr", Mac, NO_COLUMN => Macs(Both);
    "eth.src", Mac, NO_COLUMN => Macs(Sender);
    "eth.dst", Mac, NO_COLUMN => Macs(Receiver);

    "ip", Presence, PROTOCOL => Frames(|c| Occurrences::presence(of_version(c, false).map(|own| own.0)));
    "ip.addr", Ipv4, ADDRESSES => Addresses(Some(false), Both);
    "ip.src", Ipv4, &["src_ip"] => Addresses(Some(false), Sender);
    "ip.dst", Ipv4, &["dst_ip"] => Addresses(Some(false), Receiver);
    "ip.proto", named(0xff, IP_PROTOCOLS), &["ip_protocol"] => Frames(|c| {
        let is_known = |(_, p): &(u32, &Packet)| p.has(Marks::IP) || p.ip_protocol != 0;
        Occurrences::numbers(of_version(c, false).filter(is_known).map(|(index, p)| (index, p.ip_protocol.into())))
    });
    "ip.ttl", U8, &["ttl"] => Ip(false, |p| p.ttl.into());
    "ip.len", U16, &["length"] => Ip(false, Packet::ip_len);
    "ipv6", Presence, PROTOCOL => Frames(|c| Occurrences::presence(of_version(c, true).map(|own| own.0)));
    "ipv6.addr", Ipv6, ADDRESSES => Addresses(Some(true), Both);
    "ipv6.src", Ipv6, &["src_ip"] => Addresses(Some(true), Sender);
    "ipv6.dst", Ipv6, &["dst_ip"] => Addresses(Some(true), Receiver);
    "ipv6.hlim", U8, &["ttl"] => Ip(true, |p| p.ttl.into());
    "icmp", Presence, PROTOCOL => Transport(ICMP, Marks::empty(), |_| 1);
    "icmpv6", Presence, PROTOCOL => Transport(ICMPV6, Marks::empty(), |_| 1);

    "tcp", Presence, PROTOCOL => Transport(TCP, Marks::empty(), |_| 1);
    "tcp.port", U16, PORTS => Ports(Some(TCP), Both);
    "tcp.srcport", U16, &["src_port"] => Ports(Some(TCP), Sender);
    "tcp.dstport", U16, &["dst_port"] => Ports(Some(TCP), Receiver);
    "tcp.stream", U32, NO_COLUMN => Headers(|c| Occurrences::numbers(analyse_tcp(c).map(|own| (own.packet, own.stream))));
    "tcp.len", U32, &["payload"] => Transport(TCP, Marks::TCP, |p| p.payload_len);
    "tcp.payload", Presence, &["payload"] => Headers(|c| payloads(c, TCP));
    "tcp.window_size_value", U16, &["window"] => Transport(TCP, Marks::TCP.union(Marks::IP), |p| p.window.into());
    "tcp.flags", U16, FLAGS => Transport(TCP, Marks::TCP, |p| p.tcp_flags.into());
    "tcp.flags.fin", Flag, FLAGS => TcpFlag(tcp_flag::FIN);
    "tcp.flags.syn", Flag, FLAGS => TcpFlag(tcp_flag::SYN);
    "tcp.flags.reset", Flag, FLAGS => TcpFlag(tcp_flag::RST);
    "tcp.flags.push", Flag, FLAGS => TcpFlag(tcp_flag::PSH);
    "tcp.flags.ack", Flag, FLAGS => TcpFlag(tcp_flag::ACK);
    "tcp.flags.urg", Flag, FLAGS => TcpFlag(tcp_flag::URG);
    "tcp.flags.ece", Flag, FLAGS => TcpFlag(tcp_flag::ECE);
    "tcp.flags.cwr", Flag, FLAGS => TcpFlag(tcp_flag::CWR);
    "tcp.analysis.retransmission", Presence, &["retransmission"] => Tcp(Verdict::is_retransmission);
    "tcp.analysis.out_of_order", Presence, &["retransmission"] => Tcp(|verdict| verdict == Verdict::OutOfOrder);
    "tcp.analysis.ack_rtt", Seconds, &["rtt"] => Headers(|c| {
        Occurrences::nanoseconds(analyse_tcp(c).filter_map(|own| Some((own.packet, own.ack_rtt_ns?))))
    });

    "udp", Presence, PROTOCOL => Transport(UDP, Marks::empty(), |_| 1);
    "udp.port", U16, PORTS => Ports(Some(UDP), Both);
    "udp.srcport", U16, &["src_port"] => Ports(Some(UDP), Sender);
    "udp.dstport", U16, &["dst_port"] => Ports(Some(UDP), Receiver);
    "udp.stream", U32, NO_COLUMN => Headers(|c| Occurrences::numbers(number_udp_streams(c)));
    "udp.length", U16, &["payload"] => Transport(UDP, Marks::PORTS.union(Marks::IP), |p| p.seq);
    "udp.payload", Presence, &["payload"] => Headers(|c| payloads(c, UDP));

    "dns", Presence, PROTOCOL => Topmost("DNS");
    "dns.id", U16, NO_COLUMN => Frames(|c| dns(c, |m| Some(m.id.into())));
    "dns.flags.response", Flag, &["dns_response"] => Frames(|c| dns(c, |m| Some(m.is_response.into())));
    "dns.flags.rcode", named(0xffff, RESPONSE_CODES), &["dns_rcode", "dns_response"] => Frames(|c| {
        dns(c, |m| m.is_response.then_some(m.response_code.into()))
    });
    "dns.qry.name", Text, &["dns_name"] => Frames(|c| {
        let questions = c.dns_as_shown().flat_map(|(index, m)| m.questions.iter().map(move |own| (index, own)));
        Occurrences::texts(questions.map(|(index, own)| (index, if own.name.is_empty() { "<Root>" } else { &own.name })))
    });
    "dns.qry.type", named(0xffff, RECORD_TYPES), &["dns_type"] => Frames(|c| {
        let questions = c.dns_as_shown().flat_map(|(index, m)| m.questions.iter().map(move |own| (index, own)));
        Occurrences::numbers(questions.filter_map(|(index, own)| Some((index, own.record_type?.into()))))
    });

    "tls", Presence, PROTOCOL => Carried(Application::TLS);
    "tls.handshake", Presence, PROTOCOL => Carried(Application::HANDSHAKE);
    "tls.handshake.type", named(0xff, HANDSHAKE_TYPES), NO_COLUMN => Payloads(|s| {
        Occurrences::numbers(s.handshake_types.iter().map(|&(index, own)| (index, own.into())))
    });
    "tls.handshake.extensions_server_name", Text, &["tls_name"] => Payloads(|s| Occurrences::notes(&s.server_names));
    "http", Presence, PROTOCOL => Carried(Application::HTTP);
    "http.request", Flag, PROTOCOL => Payloads(|s| Occurrences::presence(s.methods.iter().map(|own| own.0)));
    "http.request.method", Text, PROTOCOL => Payloads(|s| Occurrences::notes(&s.methods));
    "http.request.uri", Text, PROTOCOL => Payloads(|s| Occurrences::notes(&s.uris));
    "http.host", Text, PROTOCOL => Payloads(|s| Occurrences::notes(&s.hosts));
    "http.user_agent", Text, PROTOCOL => Payloads(|s| Occurrences::notes(&s.user_agents));
    "http.response", Flag, PROTOCOL => Payloads(|s| Occurrences::presence(s.statuses.iter().map(|own| own.0)));
    "http.response.code", U32, PROTOCOL => Payloads(|s| {
        Occurrences::numbers(s.statuses.iter().map(|&(index, own)| (index, own.into())))
    });
    "quic", Presence, PROTOCOL => Carried(Application::QUIC);
    "ssh", Presence, PROTOCOL => Carried(Application::SSH);
    "stun", Presence, PROTOCOL => Carried(Application::STUN);

    "arp", Presence, PROTOCOL => Topmost("ARP");
    "dhcp", Presence, PROTOCOL => Headers(|c| on_port(c, 67..=68, BOOTP_LEN));
    "dhcpv6", Presence, PROTOCOL => Headers(|c| on_port(c, 546..=547, 0));
    "eapol", Presence, PROTOCOL => Topmost("EAPOL");
    "esp", Presence, PROTOCOL => Topmost("ESP");
    "geneve", Presence, PROTOCOL => Topmost("Geneve");
    "gre", Presence, PROTOCOL => Topmost("GRE");
    "gtp", Presence, PROTOCOL => Topmost("GTP");
    "igmp", Presence, PROTOCOL => Topmost("IGMP");
    "lldp", Presence, PROTOCOL => Topmost("LLDP");
    "llmnr", Presence, PROTOCOL => Topmost("LLMNR");
    "mdns", Presence, PROTOCOL => Topmost("MDNS");
    "ntp", Presence, PROTOCOL => Topmost("NTP");
    "sctp", Presence, PROTOCOL => Topmost("SCTP");
    "ssdp", Presence, PROTOCOL => Topmost("SSDP");
    "vxlan", Presence, PROTOCOL => Topmost("VXLAN");
};

/// Other spellings, and the field that each stands for.
const ALIASES: [(&str, &str); 4] = [
    ("ssl", "tls"),
    ("tcp.flags.rst", "tcp.flags.reset"),
    ("tcp.flags.psh", "tcp.flags.push"),
    ("tcp.flags.ecn", "tcp.flags.ece"),
];

/// The bytes that `contains` and `matches` search for a name.
pub fn span(name: &str) -> Option<Span> {
    Some(match name {
        "frame" => Span::Frame,
        "eth" => Span::Ethernet,
        "ip" => Span::Ip { is_v6: false },
        "ipv6" => Span::Ip { is_v6: true },
        "tcp" => Span::Transport(TCP),
        "udp" => Span::Transport(UDP),
        "tcp.payload" => Span::Payload(TCP),
        "udp.payload" => Span::Payload(UDP),
        _ => return None,
    })
}

impl Ends {
    fn of<T>(self, index: u32, [sender, receiver]: [T; 2]) -> impl Iterator<Item = (u32, T)> {
        let sender = (!matches!(self, Receiver)).then_some((index, sender));
        let receiver = (!matches!(self, Sender)).then_some((index, receiver));
        sender.into_iter().chain(receiver)
    }
}

impl Declared {
    pub fn find(name: &str) -> Option<&'static Self> {
        let name = ALIASES.iter().find(|own| own.0 == name).map_or(name, |own| own.1);
        FIELDS.iter().find(|field| field.name == name)
    }

    pub async fn read(&self, &Input { source, capture }: &Input<'_>) -> Result<Occurrences> {
        Ok(match self.source {
            Payloads(read) => read(&*source.streams(capture).await?),
            Carried(application) => {
                let streams = source.streams(capture).await?;
                let carries =
                    |&index: &u32| streams.applications[index as usize].contains(application);
                Occurrences::presence((0..capture.packets.len() as u32).filter(carries))
            }
            _ => self.read_stored(capture),
        })
    }

    /// Empty for a field that needs the payloads.
    pub fn read_stored(&self, capture: &Capture) -> Occurrences {
        let shown = || (0..).zip(&capture.packets);
        let over_ip = |number: u8, marks: Marks| {
            capture.transport_layers().filter(move |(_, p)| p.ip_protocol == number && p.has(marks))
        };
        match self.source {
            Frames(read) | Headers(read) => read(capture),
            Macs(ends) => Occurrences::macs(
                capture.ethernet_layers().flat_map(|(index, macs)| ends.of(index, macs)),
            ),
            Addresses(version, ends) => {
                let of_packet = |(index, p): (u32, &Packet)| ends.of(index, [p.src, p.dst]);
                match version {
                    Some(is_v6) => Occurrences::addresses(
                        capture,
                        of_version(capture, is_v6).flat_map(of_packet),
                    ),
                    None => Occurrences::addresses(capture, shown().flat_map(of_packet)),
                }
            }
            Ip(is_v6, value) => {
                Occurrences::numbers(of_version(capture, is_v6).map(|(index, p)| (index, value(p))))
            }
            Ports(number, ends) => {
                let of_packet =
                    |index, p: &Packet| ends.of(index, [p.src_port.into(), p.dst_port.into()]);
                match number {
                    Some(number) => Occurrences::numbers(
                        over_ip(number, Marks::PORTS).flat_map(|(index, p)| of_packet(index, &p)),
                    ),
                    None => Occurrences::numbers(
                        shown()
                            .filter(|own| own.1.has(Marks::PORTS))
                            .flat_map(|(index, p)| of_packet(index, p)),
                    ),
                }
            }
            Transport(number, marks, value) => {
                Occurrences::numbers(over_ip(number, marks).map(|(index, p)| (index, value(&p))))
            }
            TcpFlag(flag) => Occurrences::numbers(
                over_ip(TCP, Marks::TCP).map(|(index, p)| (index, p.has_flag(flag).into())),
            ),
            Tcp(test) => Occurrences::presence(
                analyse_tcp(capture).filter(|own| test(own.verdict)).map(|own| own.packet),
            ),
            Topmost(name) => topmost(capture, name),
            Carried(_) | Payloads(_) => Occurrences::presence([].into_iter()),
        }
    }
}

fn frames(capture: &Capture, value: impl Fn(u32, &Packet) -> u32) -> Occurrences {
    Occurrences::numbers((0..).zip(&capture.packets).map(|(index, p)| (index, value(index, p))))
}

pub fn times(capture: &Capture, since_ns: impl Fn(u32) -> i64) -> Occurrences {
    let timed = (0..).zip(&capture.packets).filter(|(_, packet)| packet.has(Marks::TIME));
    Occurrences::nanoseconds(timed.map(|(index, p)| (index, p.time_ns - since_ns(index))))
}

/// A host that an export shows by name could be of either version.
fn of_version(capture: &Capture, is_v6: bool) -> impl Iterator<Item = (u32, &Packet)> {
    capture.network_layers().filter(move |(_, packet)| {
        let version = |code: u32| match capture.addresses.get(code)? {
            Address::Ip(address) => Some(address.is_ipv6()),
            Address::Name(_) => None,
        };
        let is_host =
            |code: u32| capture.addresses.get(code).is_some_and(|own| !own.is_of_a_card());
        let is_ip =
            || is_host(packet.src) && is_host(packet.dst) && capture.protocol_name(packet) != "ARP";
        version(packet.src).or_else(|| version(packet.dst)).map_or_else(is_ip, |own| own == is_v6)
    })
}

fn payloads(capture: &Capture, number: u8) -> Occurrences {
    let has_data = |(_, p): &(u32, Packet)| p.ip_protocol == number && p.captured_payload_len() > 0;
    Occurrences::presence(capture.transport_layers().filter(has_data).map(|own| own.0))
}

/// The datagrams of some ports, of which more than `len` bytes were captured.
fn on_port(capture: &Capture, ports: std::ops::RangeInclusive<u16>, len: u32) -> Occurrences {
    let uses = |(_, p): &(u32, Packet)| {
        p.ip_protocol == UDP
            && p.captured_payload_len() > len
            && (ports.contains(&p.src_port) || ports.contains(&p.dst_port))
    };
    Occurrences::presence(capture.transport_layers().filter(uses).map(|own| own.0))
}

fn dns(capture: &Capture, value: fn(&DnsMessage) -> Option<u32>) -> Occurrences {
    Occurrences::numbers(capture.dns_as_shown().filter_map(|(index, m)| Some((index, value(m)?))))
}

fn topmost(capture: &Capture, name: &str) -> Occurrences {
    let code = capture.protocols.find(name);
    let with_dns = Vec::from_iter(capture.dns_as_shown().map(|own| own.0));
    let is_shown = |(index, p): &(u32, Packet)| match p.ip_protocol {
        _ if Some(p.protocol.into()) != code => false,
        // Over TCP, a DNS message shows at the segment that ends it.
        TCP | UDP if name == "DNS" => with_dns.binary_search(index).is_ok(),
        UDP => p.captured_payload_len() > 0,
        _ => true,
    };
    Occurrences::presence(capture.transport_layers().filter(is_shown).map(|own| own.0))
}
