//! nPrint: every header bit in a column of its own, under nPrint 1.2.1's names, with -1 where a
//! packet has no such bit.

use std::rc::Rc;

use super::rows::{Grouping, RowKind};
use crate::base::{Pace, Result};
use crate::capture::{Headers, Packet, disguise};
use crate::refuse;
use crate::settings::{Choices, Kind, Range, Setting, Settings};
use crate::table::Role::{self, Address, Feature, Identifier, Port};
use crate::table::{Column, Values, check_size};

crate::choices! {
    Header {
        Ethernet = "eth", "Ethernet";
        Ipv4 = "ipv4", "IPv4";
        Ipv6 = "ipv6", "IPv6";
        Tcp = "tcp", "TCP";
        Udp = "udp", "UDP";
        Icmp = "icmp", "ICMP";
    }
}

pub const HEADERS: Setting = Setting::new("nprint", "Headers", Kind::SomeOf(Header::CHOICES))
    .help("The headers whose bits become columns.")
    .default("ipv4,tcp");
pub const PAYLOAD: Setting =
    Setting::number("payload", "Payload bytes", Range::whole(0, 1500).slider(0.0, 100.0))
        .help("How many bytes after the headers become columns too.")
        .default("0");
pub const PACKETS: Setting =
    Setting::number("nprint_packets", "Packets of each row", Range::whole(1, 20).slider(1.0, 10.0))
        .help("The bits of this many first packets stand side by side.")
        .default("3");

/// A name, a width in bits, a role, and help. Checksums, identifiers and sequence numbers are left
/// out of models because they tell one capture or connection from another.
type Field = (&'static str, usize, Role, &'static str);

#[rustfmt::skip]
fn fields(header: Header) -> &'static [Field] {
    match header {
        Header::Ethernet => &[
            ("dhost", 48, Address, "destination address"), ("shost", 48, Address, "source address"),
            ("ethertype", 16, Feature, "type of payload"),
        ],
        Header::Ipv4 => &[
            ("ver", 4, Feature, "version"), ("hl", 4, Feature, "header length"),
            ("tos", 8, Feature, "type of service"), ("tl", 16, Feature, "total length"),
            ("id", 16, Identifier, "identification"), ("rbit", 1, Feature, "reserved flag"),
            ("dfbit", 1, Feature, "don't-fragment flag"), ("mfbit", 1, Feature, "more-fragments flag"),
            ("foff", 13, Feature, "fragment offset"), ("ttl", 8, Feature, "time to live"),
            ("proto", 8, Feature, "protocol"), ("cksum", 16, Identifier, "checksum"),
            ("src", 32, Address, "source address"), ("dst", 32, Address, "destination address"),
            ("opt", 320, Feature, "options"),
        ],
        Header::Ipv6 => &[
            ("ver", 4, Feature, "version"), ("tc", 8, Feature, "traffic class"),
            ("fl", 20, Identifier, "flow label"), ("len", 16, Feature, "payload length"),
            ("nh", 8, Feature, "next header"), ("hl", 8, Feature, "hop limit"),
            ("src", 128, Address, "source address"), ("dst", 128, Address, "destination address"),
        ],
        Header::Tcp => &[
            ("sprt", 16, Port, "source port"), ("dprt", 16, Port, "destination port"),
            ("seq", 32, Identifier, "sequence number"), ("ackn", 32, Identifier, "acknowledgement number"),
            ("doff", 4, Feature, "header length"), ("res", 3, Feature, "reserved bits"),
            ("ns", 1, Feature, "NS flag"), ("cwr", 1, Feature, "CWR flag"), ("ece", 1, Feature, "ECE flag"),
            ("urg", 1, Feature, "URG flag"), ("ackf", 1, Feature, "ACK flag"), ("psh", 1, Feature, "PSH flag"),
            ("rst", 1, Feature, "RST flag"), ("syn", 1, Feature, "SYN flag"), ("fin", 1, Feature, "FIN flag"),
            ("wsize", 16, Feature, "window"), ("cksum", 16, Identifier, "checksum"),
            ("urp", 16, Feature, "urgent pointer"), ("opt", 320, Role::Clock, "options, which hold the sender's clock"),
        ],
        Header::Udp => &[
            ("sport", 16, Port, "source port"), ("dport", 16, Port, "destination port"),
            ("len", 16, Feature, "length"), ("cksum", 16, Identifier, "checksum"),
        ],
        Header::Icmp => &[
            ("type", 8, Feature, "type"), ("code", 8, Feature, "code"),
            ("cksum", 16, Identifier, "checksum"), ("roh", 32, Feature, "rest of header"),
        ],
    }
}

/// The role of a column that nPrint or Pcaplab wrote, such as `pkt2_ipv4_src_7`.
pub fn role_of(name: &str) -> Option<Role> {
    let mut words = name.rsplit('_');
    let (_bit, field) = (words.next()?.parse::<u16>().ok()?, words.next()?);
    let mut fields = fields(Header::from_key(words.next()?)?).iter();
    fields.find(|own| own.0 == field).map(|own| own.2)
}

/// A header, or the payload if there is none.
struct Block {
    header: Option<Header>,
    fields: Vec<Field>,
    bytes: usize,
}

impl Block {
    fn new(header: Option<Header>, fields: Vec<Field>) -> Self {
        Self { header, bytes: fields.iter().map(|field| field.1).sum::<usize>() / 8, fields }
    }

    fn slice<'a>(&self, headers: &Headers<'a>) -> &'a [u8] {
        let Headers { ethernet, ipv4, ipv6, tcp, udp, icmp, payload } = *headers;
        self.header
            .map_or(payload, |header| [ethernet, ipv4, ipv6, tcp, udp, icmp][header as usize])
    }

    /// Where the header states the packet's length, and what it would say of `packet`.
    fn length_field(&self, headers: &Headers, packet: &Packet) -> Option<(usize, u16)> {
        let (place, len) = match self.header.filter(|_| self.slice(headers).len() >= 8)? {
            Header::Ipv4 => (2, packet.ip_len()),
            Header::Ipv6 => (4, packet.ip_len().saturating_sub(40)),
            Header::Udp => (4, packet.payload_len.saturating_add(8)),
            _ => return None,
        };
        Some((place, u16::try_from(len).unwrap_or(u16::MAX)))
    }
}

pub async fn columns(grouping: &Grouping<'_>, settings: &Settings) -> Result<Vec<Column>> {
    let chosen = settings.choices::<Header>(&HEADERS);
    let in_wire_order = Header::ALL.iter().filter(|header| chosen.contains(header));
    let mut blocks: Vec<Block> =
        in_wire_order.map(|&header| Block::new(Some(header), fields(header).into())).collect();
    blocks.push(Block::new(None, vec![("bit", settings.whole(&PAYLOAD) * 8, Feature, "bytes")]));
    let packet_bytes: usize = blocks.iter().map(|block| block.bytes).sum();
    if packet_bytes == 0 {
        refuse!("nPrint has nothing to show. Choose a header, or some payload bytes.");
    }
    let is_per_packet = grouping.kind == RowKind::Packets;
    let packets = if is_per_packet { 1 } else { settings.whole(&PACKETS) };
    check_size(grouping.origins.len(), packets * packet_bytes * 8, 0.25)?;

    let mut bytes = read_bytes(grouping, &blocks, packets, packet_bytes, settings)
        .await?
        .into_iter()
        .map(Rc::new);
    let mut columns = Vec::new();
    for packet in 1..=packets {
        let prefix = if is_per_packet { String::new() } else { format!("pkt{packet}_") };
        for block in &blocks {
            let own: Vec<_> = bytes.by_ref().take(block.bytes).collect();
            let (key, label) =
                block.header.map_or(("payload", "payload"), |h| (h.choice().key, h.choice().label));
            let mut at = 0;
            for &(field, width, role, meaning) in &block.fields {
                let family = Rc::from(format!("{prefix}{key}_{field}_*"));
                for bit in 0..width {
                    let values = Values::Bit(own[(at + bit) / 8].clone(), ((at + bit) % 8) as u8);
                    let column = Column::new(format!("{prefix}{key}_{field}_{bit}"), values);
                    columns.push(
                        column
                            .role(role)
                            .family(&family)
                            .help(format!("A bit of the {label} {meaning}; -1 if absent.")),
                    );
                }
                at += width;
            }
        }
    }
    Ok(columns)
}

/// For each byte of each block of each of a row's first packets, its value in every row.
async fn read_bytes(
    grouping: &Grouping<'_>,
    blocks: &[Block],
    packets: usize,
    packet_bytes: usize,
    settings: &Settings,
) -> Result<Vec<Vec<i16>>> {
    let is_disguised = disguise::is_asked_for(settings);
    let mut bytes = vec![vec![-1i16; grouping.origins.len()]; packets * packet_bytes];
    // For each file: a packet, its row, and its place in the row.
    let mut wanted: Vec<Vec<(u32, u32, u32)>> = vec![Vec::new(); grouping.inputs.len()];
    let mut pace = Pace::default();
    for (number, row) in (0..).zip(grouping.rows()) {
        let firsts = row.indices.iter().zip(0..packets as u32);
        wanted[row.origin.file as usize]
            .extend(firsts.map(|(&index, place)| (index, number, place)));
        pace.spend(10).await;
    }
    for (input, mut wanted) in grouping.inputs.iter().zip(wanted) {
        // Cover traffic borrows the bytes of real packets, so indices need not follow the file.
        wanted.sort_unstable_by_key(|entry| input.capture.packet(entry.0).offset);
        let mut places = wanted.iter();
        let store = |index, frame: &[u8]| {
            let packet = input.capture.packet(index);
            let Some(&(_, row, place)) = places.next() else { return };
            let headers = Headers::locate(input.capture, index, frame);
            let mut at = place as usize * packet_bytes;
            for block in blocks {
                for (column, &byte) in
                    bytes[at..at + block.bytes].iter_mut().zip(block.slice(&headers))
                {
                    column[row as usize] = byte.into();
                }
                if let Some((place, len)) =
                    block.length_field(&headers, packet).filter(|_| is_disguised)
                {
                    for (column, byte) in bytes[at + place..].iter_mut().zip(len.to_be_bytes()) {
                        column[row as usize] = byte.into();
                    }
                }
                at += block.bytes;
            }
        };
        input.source.frames(input.capture, wanted.iter().map(|entry| entry.0), store).await?;
    }
    Ok(bytes)
}
