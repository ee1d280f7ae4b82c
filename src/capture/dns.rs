//! DNS messages. Read here, so that a record of an unknown type or a cut-off end loses nothing
//! that came before it.

use std::net::IpAddr;

use rustc_hash::FxHashMap;

use super::pieces::Pieces;
use super::{Endpoint, Packet, be16, be32};

const HEADER_LEN: usize = 12;
const MAX_NAME_LEN: usize = 255;

const A: u16 = 1;
const AAAA: u16 = 28;
const SVCB: u16 = 64;
const HTTPS: u16 = 65;

/// The common types of record, by number.
pub const RECORD_TYPES: &[(u32, &str)] = &[
    (1, "A"),
    (2, "NS"),
    (5, "CNAME"),
    (6, "SOA"),
    (10, "NULL"),
    (12, "PTR"),
    (13, "HINFO"),
    (15, "MX"),
    (16, "TXT"),
    (25, "KEY"),
    (28, "AAAA"),
    (33, "SRV"),
    (35, "NAPTR"),
    (43, "DS"),
    (44, "SSHFP"),
    (46, "RRSIG"),
    (47, "NSEC"),
    (48, "DNSKEY"),
    (52, "TLSA"),
    (64, "SVCB"),
    (65, "HTTPS"),
    (99, "SPF"),
    (251, "IXFR"),
    (252, "AXFR"),
    (255, "ANY"),
    (257, "CAA"),
];

/// In Wireshark's words.
pub const RESPONSE_CODES: &[(u32, &str)] = &[
    (0, "No error"),
    (1, "Format error"),
    (2, "Server failure"),
    (3, "No such name"),
    (4, "Not implemented"),
    (5, "Refused"),
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DnsMessage {
    /// The index of the packet that carried it, or its end.
    pub packet: u32,
    pub id: u16,
    pub is_response: bool,
    pub response_code: u8,
    pub questions: Vec<Question>,
    /// The addresses that it gives, hints included.
    pub answers: Vec<Answer>,
    /// The shortest time for which one of its answers holds, in seconds.
    pub ttl: Option<u32>,
    /// Whether it lies in an ICMP error or in a tunnel that is left closed. Only filters see it.
    pub is_enclosed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    /// As it was spelt. Empty for the root.
    pub name: String,
    pub record_type: Option<u16>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub address: IpAddr,
    /// The record's own name, if the message has no question that it answers, as in mDNS.
    pub owner: Option<String>,
}

impl DnsMessage {
    /// As much of a message as is whole.
    pub fn decode(packet: u32, bytes: &[u8]) -> Option<Self> {
        let flags = be16(bytes, 2)?;
        let mut message = Self {
            packet,
            id: be16(bytes, 0)?,
            is_response: flags >> 15 == 1,
            response_code: (flags & 0x0f) as u8,
            ..Self::default()
        };
        message.read_sections(bytes);
        Some(message)
    }

    /// What its first question asks about, in lower case.
    pub fn name(&self) -> Option<String> {
        let name = &self.questions.first()?.name;
        (!name.is_empty()).then(|| name.to_lowercase())
    }

    /// Each address that it gives, and the name that it is given for, in lower case.
    pub fn named_addresses(&self) -> impl Iterator<Item = (IpAddr, String)> {
        self.answers.iter().filter_map(|answer| {
            let owner = answer.owner.as_deref().map(str::to_lowercase);
            Some((answer.address, owner.or_else(|| self.name())?))
        })
    }

    /// Stops at the first thing that cannot be read.
    fn read_sections(&mut self, bytes: &[u8]) -> Option<()> {
        let mut at = HEADER_LEN;
        for _ in 0..be16(bytes, 4)? {
            let name = read_name(bytes, at)?;
            at = name_end(bytes, at)?;
            self.questions.push(Question { name, record_type: Some(be16(bytes, at)?) });
            at += 4;
        }
        let answers = usize::from(be16(bytes, 6).filter(|_| self.is_response)?);
        let is_announcement = self.questions.is_empty();
        // mDNS puts a service's addresses among the additional records. Elsewhere those are glue.
        let others = usize::from(be16(bytes, 8)?) + usize::from(be16(bytes, 10)?);
        let records = answers + if is_announcement { others } else { 0 };
        for record in 0..records {
            let fields_at = name_end(bytes, at)?;
            let data_at = fields_at + 10;
            let end = data_at + usize::from(be16(bytes, fields_at + 8)?);
            if record < answers {
                let ttl = be32(bytes, fields_at + 4)?;
                self.ttl = Some(self.ttl.map_or(ttl, |shortest| shortest.min(ttl)));
            }
            for address in addresses(be16(bytes, fields_at)?, bytes.get(data_at..end)?) {
                let owner = if is_announcement { Some(read_name(bytes, at)?) } else { None };
                self.answers.push(Answer { address, owner });
            }
            at = end;
        }
        Some(())
    }
}

fn addresses(record_type: u16, data: &[u8]) -> Vec<IpAddr> {
    match record_type {
        A => data.as_chunks::<4>().0.iter().map(|&octets| octets.into()).collect(),
        AAAA => data.as_chunks::<16>().0.iter().map(|&octets| octets.into()).collect(),
        SVCB | HTTPS => hints(data),
        _ => Vec::new(),
    }
}

/// The addresses among a service binding's parameters, which follow its priority and target.
fn hints(data: &[u8]) -> Vec<IpAddr> {
    const IPV4_HINT: u16 = 4;
    const IPV6_HINT: u16 = 6;
    let mut found = Vec::new();
    let mut at = name_end(data, 2).unwrap_or(data.len());
    while let Some(len) = be16(data, at + 2)
        && let Some(value) = data.get(at + 4..at + 4 + usize::from(len))
    {
        match be16(data, at) {
            Some(IPV4_HINT) => found.extend(addresses(A, value)),
            Some(IPV6_HINT) => found.extend(addresses(AAAA, value)),
            _ => {}
        }
        at += 4 + value.len();
    }
    found
}

/// Where the name at `at` ends, without following its pointer.
fn name_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        match *bytes.get(at)? {
            0 => return Some(at + 1),
            len @ 1..64 => at += 1 + usize::from(len),
            0xc0.. => return Some(at + 2),
            _ => return None,
        }
    }
}

fn read_name(bytes: &[u8], mut at: usize) -> Option<String> {
    let mut name = Vec::with_capacity(32);
    // Pointers can form a loop, which the limit on steps ends.
    for _ in 0..MAX_NAME_LEN {
        match *bytes.get(at)? {
            _ if name.len() > MAX_NAME_LEN => return None,
            0 => return Some(String::from_utf8_lossy(name.get(1..).unwrap_or_default()).into()),
            len @ 1..64 => {
                name.push(b'.');
                name.extend_from_slice(bytes.get(at + 1..at + 1 + usize::from(len))?);
                at += 1 + usize::from(len);
            }
            0xc0.. => at = usize::from(be16(bytes, at)? & 0x3fff),
            _ => return None,
        }
    }
    None
}

/// Cuts TCP streams into messages, each of which follows its length.
#[derive(Default)]
pub struct DnsStreams(FxHashMap<(Endpoint, Endpoint), Stream>);

struct Stream {
    /// The sequence number at which the next message starts.
    start_seq: u32,
    pieces: Pieces,
}

impl DnsStreams {
    const MAX_STREAMS: usize = 1024;
    const MAX_MESSAGE_LEN: usize = 2 + u16::MAX as usize;

    /// The messages that this segment completes.
    pub fn read(&mut self, index: u32, packet: &Packet, payload: &[u8]) -> Vec<DnsMessage> {
        let key = (packet.sender(), packet.receiver());
        if self.0.len() == Self::MAX_STREAMS {
            self.0.retain(|own, _| *own == key);
        }
        let starting_at =
            |start_seq| Stream { start_seq, pieces: Pieces::new(3 * Self::MAX_MESSAGE_LEN) };
        let is_syn = packet.has_flag(super::tcp_flag::SYN);
        let seq = packet.seq.wrapping_add(is_syn.into());
        let stream = self.0.entry(key).or_insert_with(|| starting_at(seq));
        let offset = seq.wrapping_sub(stream.start_seq).cast_signed();
        if is_syn || offset.unsigned_abs() as usize > Self::MAX_MESSAGE_LEN {
            *stream = starting_at(seq);
        } else if offset < 0 {
            return Vec::new();
        } else if offset as usize > stream.pieces.unbroken_len()
            && be16(payload, 0).is_some_and(|len| usize::from(len) + 2 == payload.len())
        {
            // What the gap before it holds may never come, and a whole message need not wait.
            return Vec::from_iter(DnsMessage::decode(index, &payload[2..]));
        }
        stream.pieces.add(
            seq.wrapping_sub(stream.start_seq) as usize,
            &payload[..payload.len().min(Self::MAX_MESSAGE_LEN)],
        );

        let mut messages = Vec::new();
        let mut rest = stream.pieces.unbroken();
        while let Some(len) = be16(rest, 0)
            && let Some((message, after)) = rest[2..].split_at_checked(len.into())
        {
            messages.extend(DnsMessage::decode(index, message));
            rest = after;
        }
        let used = stream.pieces.unbroken().len() - rest.len();
        if payload.len() < packet.payload_len as usize {
            // The snap length cut it, so the rest will never come.
            messages.extend(rest.get(2..).and_then(|start| DnsMessage::decode(index, start)));
            *stream = starting_at(seq.wrapping_add(packet.payload_len));
        } else if used > 0 {
            stream.pieces.drop_start(used);
            stream.start_seq = stream.start_seq.wrapping_add(used as u32);
        }
        messages
    }
}
