use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use simple_dns::rdata::RData;
use simple_dns::{Packet, PacketFlag};

#[derive(Clone, Debug, PartialEq)]
pub struct DnsMessage {
    /// The index of the packet that carried it.
    pub packet: u32,
    pub id: u16,
    pub is_response: bool,
    /// The name asked about, in lower case. Empty if the message does not say.
    pub name: String,
    pub answers: Vec<IpAddr>,
}

impl DnsMessage {
    /// As much of a message as is whole: its records, or else its question alone.
    pub fn decode(packet: u32, bytes: &[u8]) -> Option<Self> {
        const RECORD_COUNTS_END: usize = 12;
        const ANSWER_COUNT_AT: usize = 6;
        const AUTHORITY_COUNT_AT: usize = 8;
        let without_records_from = |at: usize| {
            let mut shorter = bytes.to_vec();
            shorter.get_mut(at..RECORD_COUNTS_END)?.fill(0);
            Self::decode_whole(packet, &shorter)
        };
        Self::decode_whole(packet, bytes)
            .or_else(|| without_records_from(AUTHORITY_COUNT_AT))
            .or_else(|| without_records_from(ANSWER_COUNT_AT))
    }

    fn decode_whole(packet: u32, bytes: &[u8]) -> Option<Self> {
        let message = Packet::parse(bytes).ok()?;
        let name = message.questions.first().map(|question| question.qname.to_string());
        let answers = message.answers.iter().filter_map(|record| match &record.rdata {
            RData::A(a) => Some(Ipv4Addr::from(a.address).into()),
            RData::AAAA(aaaa) => Some(Ipv6Addr::from(aaaa.address).into()),
            _ => None,
        });
        Some(Self {
            packet,
            id: message.id(),
            is_response: message.has_flags(PacketFlag::RESPONSE),
            name: name.unwrap_or_default().to_lowercase(),
            answers: answers.collect(),
        })
    }
}
