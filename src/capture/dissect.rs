//! One packet's bytes, taken apart for a reader or for nPrint.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::dns::{RECORD_TYPES, RESPONSE_CODES};
use super::layers::Level;
use super::protocol::{ICMP, ICMPV6, TCP, UDP};
use super::{Capture, Mac, Marks, tcp_flag};
use crate::base::words::count;

/// What was captured of each part of a frame. A part that it lacks is empty.
#[derive(Default)]
pub struct Headers<'a> {
    pub ethernet: &'a [u8],
    pub ipv4: &'a [u8],
    pub ipv6: &'a [u8],
    pub tcp: &'a [u8],
    pub udp: &'a [u8],
    pub icmp: &'a [u8],
    pub payload: &'a [u8],
}

impl<'a> Headers<'a> {
    /// `bytes` are those of packet `index`. Of a tunnel that is looked into, the innermost headers count.
    pub fn locate(capture: &Capture, index: u32, bytes: &'a [u8]) -> Self {
        let packet = capture.packet(index);
        let mut headers = Self::default();
        let Some(link) = capture.links.get(packet.link) else { return headers };
        let Ok(mut level) = Level::outermost(link.link_type, bytes, packet.wire_len) else {
            return headers;
        };
        while packet.has(Marks::INNER)
            && let Some(inner) = level.inner().filter(|inner| !inner.is_quoted)
        {
            level = inner;
        }
        headers.ethernet = level.ethernet;
        let Some(network) = level.network else { return headers };
        *if network.src.is_ipv4() { &mut headers.ipv4 } else { &mut headers.ipv6 } = network.header;
        headers.payload = network.payload;
        match (level.transport, network.protocol) {
            (Some(found), TCP) => (headers.tcp, headers.payload) = (found.header, found.payload),
            (Some(found), UDP) => (headers.udp, headers.payload) = (found.header, found.payload),
            (None, ICMP | ICMPV6) if !network.is_later_fragment() => {
                (headers.icmp, headers.payload) =
                    network.payload.split_at(network.payload.len().min(8));
            }
            _ => {}
        }
        headers
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub value: String,
    /// Where it lies in the frame.
    pub bytes: Range<usize>,
}

#[derive(Clone, Copy)]
enum Reads {
    /// A number, under this mask.
    Number(u32),
    Hex,
    Mac,
    Ip,
    TcpFlags,
    /// A count of four-byte words, under this mask.
    Words(u32),
}

const WHOLE: Reads = Reads::Number(u32::MAX);
type Layout = &'static [(&'static str, Range<usize>, Reads)];

const ETHERNET: Layout = &[
    ("Destination", 0..6, Reads::Mac),
    ("Source", 6..12, Reads::Mac),
    ("Type", 12..14, Reads::Hex),
];
const IPV4: Layout = &[
    ("Header length", 0..1, Reads::Words(0x0f)),
    ("Type of service", 1..2, Reads::Hex),
    ("Total length", 2..4, WHOLE),
    ("Identification", 4..6, Reads::Hex),
    ("Don't fragment", 6..7, Reads::Number(0x40)),
    ("More fragments", 6..7, Reads::Number(0x20)),
    ("Fragment offset, in 8 bytes", 6..8, Reads::Number(0x1fff)),
    ("Time to live", 8..9, WHOLE),
    ("Protocol", 9..10, WHOLE),
    ("Checksum", 10..12, Reads::Hex),
    ("Source", 12..16, Reads::Ip),
    ("Destination", 16..20, Reads::Ip),
    ("Options", 20..60, Reads::Hex),
];
const IPV6: Layout = &[
    ("Traffic class", 0..2, Reads::Number(0x0ff0)),
    ("Flow label", 1..4, Reads::Number(0x0f_ffff)),
    ("Payload length", 4..6, WHOLE),
    ("Next header", 6..7, WHOLE),
    ("Hop limit", 7..8, WHOLE),
    ("Source", 8..24, Reads::Ip),
    ("Destination", 24..40, Reads::Ip),
    ("Extension headers", 40..104, Reads::Hex),
];
const TCP_LAYOUT: Layout = &[
    ("Source port", 0..2, WHOLE),
    ("Destination port", 2..4, WHOLE),
    ("Sequence number", 4..8, WHOLE),
    ("Acknowledgement number", 8..12, WHOLE),
    ("Header length", 12..13, Reads::Words(0xf0)),
    ("Flags", 13..14, Reads::TcpFlags),
    ("Window", 14..16, WHOLE),
    ("Checksum", 16..18, Reads::Hex),
    ("Options", 20..60, Reads::Hex),
];
const UDP_LAYOUT: Layout = &[
    ("Source port", 0..2, WHOLE),
    ("Destination port", 2..4, WHOLE),
    ("Length", 4..6, WHOLE),
    ("Checksum", 6..8, Reads::Hex),
];
const ICMP_LAYOUT: Layout =
    &[("Type", 0..1, WHOLE), ("Code", 1..2, WHOLE), ("Checksum", 2..4, Reads::Hex)];

impl Reads {
    fn text(self, bytes: &[u8]) -> Option<String> {
        let masked = |mask: u32| {
            let number = bytes.iter().fold(0u32, |number, &byte| number << 8 | u32::from(byte));
            (number & mask) >> mask.trailing_zeros()
        };
        Some(match self {
            Self::Number(mask) => masked(mask).to_string(),
            Self::Words(mask) => count(masked(mask) as usize * 4, "byte"),
            Self::TcpFlags => tcp_flag::names(masked(0xff) as u16),
            Self::Mac => Mac(bytes.try_into().ok()?).to_string(),
            Self::Ip => match <[u8; 4]>::try_from(bytes) {
                Ok(short) => std::net::IpAddr::from(short).to_string(),
                Err(_) => std::net::IpAddr::from(<[u8; 16]>::try_from(bytes).ok()?).to_string(),
            },
            Self::Hex => bytes.iter().fold("0x".into(), |text, byte| format!("{text}{byte:02x}")),
        })
    }
}

/// The fields of packet `index`, whose bytes are `frame`.
pub fn dissect(capture: &Capture, index: u32, frame: &[u8]) -> Vec<Layer> {
    let packet = capture.packet(index);
    let headers = Headers::locate(capture, index, frame);
    let start_of = |part: &[u8]| part.as_ptr().addr().saturating_sub(frame.as_ptr().addr());
    let known = [
        ("Ethernet", headers.ethernet, ETHERNET),
        ("IPv4", headers.ipv4, IPV4),
        ("IPv6", headers.ipv6, IPV6),
        ("TCP", headers.tcp, TCP_LAYOUT),
        ("UDP", headers.udp, UDP_LAYOUT),
        ("ICMP", headers.icmp, ICMP_LAYOUT),
    ];
    let mut layers = Vec::new();
    for (name, header, layout) in known.into_iter().filter(|layer| !layer.1.is_empty()) {
        let fields = layout.iter().filter_map(|(name, at, reads)| {
            let end = if matches!(reads, Reads::Hex) { at.end.min(header.len()) } else { at.end };
            let bytes = header.get(at.start..end).filter(|bytes| !bytes.is_empty())?;
            let at = start_of(bytes)..start_of(bytes) + bytes.len();
            Some(Field { name: name.to_string(), value: reads.text(bytes)?, bytes: at })
        });
        layers.push(Layer { name: name.into(), fields: fields.collect() });
    }
    if packet.payload_len > 0 {
        let start = if headers.payload.is_empty() { 0 } else { start_of(headers.payload) };
        let bytes = start..start + headers.payload.len();
        let fields = payload_fields(capture, index, headers.payload.len()).into_iter();
        let fields =
            fields.map(|(name, value)| Field { name: name.into(), value, bytes: bytes.clone() });
        let name = format!("Payload ({})", capture.protocol_name(packet));
        layers.push(Layer { name, fields: fields.collect() });
    }
    layers
}

fn payload_fields(capture: &Capture, index: u32, captured: usize) -> Vec<(&'static str, String)> {
    let len = count(capture.packet(index).payload_len as usize, "byte");
    let mut fields = vec![("Length", format!("{len}, {captured} captured"))];
    fields.extend(capture.tls_names.get(index).map(|name| ("Server name", name.into())));
    let spelt = |names: &[(u32, &str)], number: u32| {
        let name = names.iter().find(|own| own.0 == number);
        name.map_or(number.to_string(), |(_, name)| format!("{name} ({number})"))
    };
    for message in capture.dns_messages(index) {
        fields.push(("Transaction", format!("{:#06x}", message.id)));
        for question in &message.questions {
            let what = if message.is_response { "Response for" } else { "Query" };
            fields.push((what, question.name.clone()));
            fields
                .extend(question.record_type.map(|own| ("Type", spelt(RECORD_TYPES, own.into()))));
        }
        if message.is_response {
            fields.push(("Response code", spelt(RESPONSE_CODES, message.response_code.into())));
        }
        fields.extend(message.answers.iter().map(|answer| ("Answer", answer.address.to_string())));
        fields.extend(message.ttl.map(|ttl| ("Time to live", format!("{ttl} s"))));
    }
    fields
}
