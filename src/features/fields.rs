//! Wireshark's names for packet fields, for filters.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::Input;
use super::packet_columns::{COLUMNS, PacketColumn, Part, by_index, field, join};
use crate::capture::{Address, Capture, ICMP, ICMPV6, Marks, Packet, TCP, UDP, tcp_flag};
use crate::table::filter::{Field, Fields};
use crate::table::{Column, Dataset, Role, Values};

/// A field, and the columns that hold its values. It exists only in packets of the protocol that
/// its name starts with.
const ALIASES: &[(&str, &[&str])] = &[
    ("frame.number", &["number"]),
    ("frame.len", &["length"]),
    ("frame.cap_len", &["captured"]),
    ("frame.time", &["time"]),
    ("frame.time_epoch", &["time"]),
    ("frame.time_relative", &["elapsed"]),
    ("frame.time_delta", &["gap"]),
    ("frame.comment", &["comment"]),
    ("addr", &["src_ip", "dst_ip"]),
    ("port", &["src_port", "dst_port"]),
    ("ip.addr", &["src_ip", "dst_ip"]),
    ("ip.src", &["src_ip"]),
    ("ip.dst", &["dst_ip"]),
    ("ip.proto", &["ip_protocol"]),
    ("ip.ttl", &["ttl"]),
    ("ipv6.addr", &["src_ip", "dst_ip"]),
    ("ipv6.src", &["src_ip"]),
    ("ipv6.dst", &["dst_ip"]),
    ("ipv6.hlim", &["ttl"]),
    ("tcp.port", &["src_port", "dst_port"]),
    ("tcp.srcport", &["src_port"]),
    ("tcp.dstport", &["dst_port"]),
    ("tcp.len", &["payload"]),
    ("tcp.flags", &["tcp_flags"]),
    ("tcp.window_size_value", &["window"]),
    ("tcp.analysis.ack_rtt", &["rtt"]),
    ("udp.port", &["src_port", "dst_port"]),
    ("udp.srcport", &["src_port"]),
    ("udp.dstport", &["dst_port"]),
    ("dns.qry.name", &["dns_name"]),
    ("dns.flags.response", &["dns_response"]),
    ("tls.handshake.extensions_server_name", &["tls_name"]),
];
/// Fields that no column holds as they are.
const COMPUTED: [&str; 6] =
    ["eth.addr", "eth.src", "eth.dst", "ip.len", "udp.length", "tcp.analysis.retransmission"];
const FLAGS: [&str; 8] = ["fin", "syn", "reset", "push", "ack", "urg", "ece", "cwr"];
/// Known by the name in the protocol column. An export may hold others.
const TOPMOST: [&str; 19] = [
    "arp", "dhcp", "dns", "eapol", "esp", "gre", "gtp", "http", "igmp", "lldp", "llmnr", "mdns",
    "ntp", "quic", "sctp", "ssdp", "ssh", "stun", "vxlan",
];
const LAYERS: [&str; 8] = ["ip", "ipv6", "tcp", "udp", "icmp", "icmpv6", "tls", "ssl"];

pub struct PacketFields<'a> {
    parts: Vec<(&'a Capture, Cow<'a, [u32]>)>,
}

impl<'a> PacketFields<'a> {
    pub fn whole(capture: &'a Capture) -> Self {
        Self { parts: vec![(capture, (0..capture.packets.len() as u32).collect())] }
    }

    fn parts(&self) -> Vec<Part<'_>> {
        self.parts.iter().map(|(capture, rows)| (*capture, &**rows)).collect()
    }

    /// 1 in the packets of a protocol, and missing in the others.
    fn presence(&self, protocol: &str) -> Option<Values> {
        let is_named = |name: &String| {
            name.to_lowercase().split(['v', '/']).next() == Some(protocol)
                || name.eq_ignore_ascii_case(protocol)
        };
        let is_known = TOPMOST.contains(&protocol)
            || LAYERS.contains(&protocol)
            || self.parts.iter().any(|(capture, _)| capture.protocols.iter().any(is_named));
        let of_capture = |capture: &Capture, rows: &[u32]| {
            let is_tls = |name: &String| name.starts_with("TLS") || name.starts_with("SSL");
            let names = capture.protocols.iter();
            let topmost: Vec<bool> =
                names
                    .map(|name| {
                        if matches!(protocol, "tls" | "ssl") {
                            is_tls(name)
                        } else {
                            is_named(name)
                        }
                    })
                    .collect();
            let is_version = |packet: &Packet, six: bool| match capture.addresses.get(packet.src) {
                Some(Address::Ip(address)) => address.is_ipv6() == six,
                name => name.is_some() && capture.protocol_name(packet) != "ARP",
            };
            let carries = |packet: &Packet, number| {
                packet.ip_protocol == number && !packet.has(Marks::LATER_FRAGMENT)
            };
            let test: &dyn Fn(&Packet) -> bool = match protocol {
                "ip" => &|packet| is_version(packet, false),
                "ipv6" => &|packet| is_version(packet, true),
                "tcp" => &|packet| carries(packet, TCP),
                "udp" => &|packet| carries(packet, UDP),
                "icmp" => &|packet| carries(packet, ICMP),
                "icmpv6" => &|packet| carries(packet, ICMPV6),
                _ => &|packet| topmost[usize::from(packet.protocol)],
            };
            by_index(rows, |index| test(capture.packet(index)).then_some(1))
        };
        is_known.then(|| join(&self.parts(), of_capture))
    }

    /// Named after the column of the table that tells the same, so that a label made from the
    /// field keeps that column out of the model.
    fn computed(&self, name: &str) -> Option<Vec<Column>> {
        let column = |like: &str, values: &dyn Fn(&Capture, &[u32]) -> Values| {
            Column::new(like, join(&self.parts(), values))
        };
        let mac = |end: usize| {
            let macs = |capture: &Capture, rows: &[u32]| {
                let mac = |link: &crate::capture::Link| link.macs.map(|macs| macs[end].to_string());
                let spelt: Vec<_> = capture.links.iter().map(mac).collect();
                Values::Texts(
                    rows.iter()
                        .map(|&index| spelt.get(capture.packet(index).link as usize)?.as_ref())
                        .collect(),
                )
            };
            column(name, &macs).role(Role::Address)
        };
        Some(match name {
            "eth.addr" => vec![mac(0), mac(1)],
            "eth.src" => vec![mac(0)],
            "eth.dst" => vec![mac(1)],
            "ip.len" => {
                vec![column("length", &|c, rows| field(c, rows, Marks::IP, Packet::ip_len))]
            }
            "udp.length" => vec![column("payload", &|c, rows| {
                field(c, rows, Marks::IP, |p| p.payload_len.saturating_add(8))
            })],
            "tcp.analysis.retransmission" => {
                vec![column("retransmission", &|c, rows| field(c, rows, Marks::RESENT, |_| 1))]
            }
            _ => {
                let flag = name.strip_prefix("tcp.flags.")?;
                let bit = (0..FLAGS.len()).find(|&bit| {
                    FLAGS[bit] == flag || tcp_flag::NAMES[bit].eq_ignore_ascii_case(flag)
                })?;
                vec![column("tcp_flags", &|c, rows| {
                    field(c, rows, Marks::TCP, |p| u32::from(p.tcp_flags >> bit & 1))
                })]
            }
        })
    }
}

impl Fields for PacketFields<'_> {
    fn field(&self, name: &str) -> Option<Field> {
        let name = name.to_lowercase();
        let alias = ALIASES.iter().find(|(alias, _)| *alias == name).map(|(_, columns)| *columns);
        let stored = |names: &[&str]| -> Option<Vec<Column>> {
            names.iter().map(|name| Some(PacketColumn::find(name)?.build(&self.parts()))).collect()
        };
        let mut columns =
            (stored(alias.unwrap_or(&[&name]))).or_else(|| self.computed(&name)).or_else(|| {
                let present = Column::new("protocol", self.presence(&name)?);
                Some(vec![Column { made_from: vec!["ip_protocol".into()], ..present }])
            })?;
        let layer = name
            .split_once('.')
            .map(|(layer, _)| layer)
            .filter(|layer| LAYERS[..4].contains(layer) || *layer == "dns");
        if let Some(present) = layer.and_then(|layer| self.presence(layer)) {
            for column in &mut columns {
                *column = column.with_values(column.values.blanked(|row| present.is_missing(row)));
            }
        }
        Some(Field { columns, of_packets: false })
    }

    fn names(&self) -> Vec<String> {
        let plain = (ALIASES.iter().map(|(alias, _)| *alias))
            .chain(COLUMNS.iter().map(|column| column.name))
            .chain(COMPUTED)
            .chain(TOPMOST)
            .chain(LAYERS);
        plain.map(String::from).chain(FLAGS.map(|flag| format!("tcp.flags.{flag}"))).collect()
    }
}

/// A table's columns, the number of each row, and the fields of the packets behind the rows.
pub struct RowFields<'a> {
    dataset: &'a Dataset,
    inputs: &'a [Input<'a>],
    packets: OnceCell<PacketFields<'a>>,
}

impl<'a> RowFields<'a> {
    pub fn new(dataset: &'a Dataset, inputs: &'a [Input<'a>]) -> Self {
        Self { dataset, inputs, packets: OnceCell::new() }
    }

    fn packets(&self) -> Option<&PacketFields<'a>> {
        let gather = || {
            let mut lists = vec![Vec::new(); self.inputs.len()];
            for (row, origin) in (0..).zip(self.dataset.origins.iter()) {
                lists[origin.file as usize].extend_from_slice(self.dataset.packets(row));
            }
            let parts = self
                .inputs
                .iter()
                .zip(lists)
                .map(|(input, list)| (input.capture, Cow::Owned(list)));
            PacketFields { parts: parts.collect() }
        };
        self.dataset.has_packets().then(|| self.packets.get_or_init(gather))
    }
}

impl Fields for RowFields<'_> {
    fn field(&self, name: &str) -> Option<Field> {
        let row_number = || {
            let numbers = || Column::numbers("row", (1..=self.dataset.len()).map(|row| row as f64));
            (name == "row").then(|| Field { columns: vec![numbers()], of_packets: false })
        };
        let of_packets = || Some(Field { of_packets: true, ..self.packets()?.field(name)? });
        self.dataset.table.field(name).or_else(row_number).or_else(of_packets)
    }

    fn names(&self) -> Vec<String> {
        let mut names = self.dataset.table.names();
        names.extend(self.packets().map(Fields::names).unwrap_or_default());
        names
    }

    fn any_packet(&self, marked: Vec<bool>) -> Vec<bool> {
        let mut rest = &marked[..];
        let any = |origin: &crate::table::Origin| {
            rest.split_off(..origin.packets.len()).is_some_and(|own| own.contains(&true))
        };
        self.dataset.origins.iter().map(any).collect()
    }
}
