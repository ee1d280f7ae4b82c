//! Wireshark's CSV export of the packet list, turned back into packets.

use rustc_hash::FxHashMap;

use crate::base::words::count;
use crate::base::{NONE, Notice, Pace};
use crate::capture::dns::{Answer, Question, RECORD_TYPES, RESPONSE_CODES};
use crate::capture::{
    Address, Capture, DnsMessage, Export, ICMP, ICMPV6, Marks, Packet, TCP, UDP, tcp_flag,
};
use crate::table::import::times::from_seconds;
use crate::table::{Column, NO_TIME, Table, Values};

/// By the start of their names. Only a row that its neighbours say nothing of goes by these.
const OVER_TCP: &str = "TCP MPTCP TLS SSL HTTP SSH FTP SMTP SMB NBSS TELNET IMAP POP MQTT OCSP MySQL PGSQL TDS \
    RDP TPKT COTP S7COMM Modbus DCERPC LDAP WebSocket BGP VNC IRC XMPP AMQP RTSP RTMP BitTorrent";
const OVER_UDP: &str = "UDP HTTP3 DNS MDNS LLMNR NBNS QUIC GQUIC DTLS NTP SSDP DHCP STUN CLASSIC-STUN RTP RTCP \
    SNMP CLDAP TFTP CoAP ISAKMP RADIUS Syslog WireGuard BROWSER NAT-PMP RIP L2TP GTP BACnet IPMI XDMCP";

pub struct Columns<'a> {
    number: Option<&'a Column>,
    time: &'a Column,
    source: &'a Column,
    destination: &'a Column,
    protocol: &'a Column,
    length: &'a Column,
    info: Option<&'a Column>,
    ports: Option<(&'a Column, &'a Column)>,
}

pub fn looks_like_one(table: &Table) -> bool {
    ["Time", "Source", "Destination", "Protocol", "Length"]
        .iter()
        .all(|name| table.find(name).is_some())
}

/// For a table that looks like an export, why its lines are not packets.
pub fn why_a_table(imported: &crate::table::import::Imported) -> Option<Notice> {
    let reason = match &imported.label {
        Some(label) => format!("it has a column of labels, {label}"),
        None => "its Time or Length could not be read".into(),
    };
    looks_like_one(&imported.table).then(|| Notice::warning(format!("It looks like a Wireshark export, but {reason}. So it is read as a plain table, and gives no flows or windows.")))
}

impl<'a> Columns<'a> {
    /// An export with a column of labels added is left as the table that it has become.
    pub fn find(table: &'a Table) -> Option<Self> {
        let any = |names: &[&str]| names.iter().find_map(|name| table.find(name));
        let source_port = any(&["src_port", "source_port", "srcport", "sport"]);
        let destination_port =
            any(&["dst_port", "destination_port", "dest_port", "dstport", "dport"]);
        Some(Self {
            number: table.find("No.").filter(|column| column.is_numeric()),
            time: table.find("Time").filter(|column| column.is_numeric())?,
            source: table.find("Source")?,
            destination: table.find("Destination")?,
            protocol: table.find("Protocol")?,
            length: table.find("Length").filter(|column| column.is_numeric())?,
            info: table.find("Info"),
            ports: source_port.zip(destination_port),
        })
    }

    pub async fn to_capture(&self) -> Capture {
        let mut capture = Capture::default();
        let mut export = Export { has_ports: self.ports.is_some(), ..Export::default() };
        let mut addresses = |column: &Column| {
            column.values.to_texts().map(NONE, |text| {
                let address =
                    text.parse().map_or_else(|_| Address::Name(text.as_str().into()), Address::Ip);
                capture.addresses.code(&address)
            })
        };
        let (sources, destinations) = (addresses(self.source), addresses(self.destination));
        let protocols = self.protocol.values.to_texts();
        let ip_protocols = protocols.map(0, |name| ip_protocol(name));
        let mut questions = FxHashMap::default();
        let (mut untimed, mut disordered, mut pace) = (0, 0, Pace::default());
        let mut unmeasured = 0;
        for row in 0..sources.len() {
            let name = protocols.get(row).unwrap_or("Other");
            let info = self.info.and_then(|info| info.values.text(row)).unwrap_or_default();
            let info = if info.is_ascii() { info } else { info.replace('\u{a0}', " ").into() };
            unmeasured += usize::from(!self.length.is_usable(row as u32));
            let length = self.length.usable(row as u32) as u32;
            let previous_ns = capture.packets.last().map(|packet| packet.time_ns);
            let time_ns = self.time_ns(row);
            untimed += usize::from(time_ns.is_none());
            disordered += usize::from(time_ns.is_some() && time_ns < previous_ns);
            let mut packet = Packet {
                time_ns: time_ns.or(previous_ns).unwrap_or(0),
                wire_len: length,
                captured_len: length,
                src: sources[row],
                dst: destinations[row],
                protocol: capture.protocols.code(name).min(u16::MAX.into()) as u16,
                ip_protocol: ip_protocols[row],
                marks: if time_ns.is_some() { Marks::TIME } else { Marks::empty() },
                ..Packet::default()
            };
            read_info(&mut packet, &info);
            if let Some((source, destination)) = self.ports {
                let ports = [source, destination].map(|column| column.usable(row as u32));
                packet.marks.set(Marks::PORTS, !ports.iter().any(|port| port.is_nan()));
                [packet.src_port, packet.dst_port] = ports.map(|port| port as u16);
            }
            if let Some(mut message) = dns_message(row as u32, &info) {
                // A reply cut short by the snap length names nothing: its question does.
                if !message.is_response {
                    questions.insert((message.id, packet.src), message.questions.clone());
                } else if let Some(asked) = questions.get(&(message.id, packet.dst)) {
                    message.questions.clone_from(asked);
                }
                capture.dns.push(message);
            }
            if let Some(name) =
                info.split_once("(SNI=").and_then(|(_, rest)| rest.split(')').next())
            {
                capture.tls_names.push(row as u32, name);
            }
            export.info.push(row as u32, &info);
            capture.packets.push(packet);
            pace.spend(400).await;
        }
        for (packets, what) in [(untimed, "without a time"), (disordered, "out of time order")] {
            capture.notices.extend(
                (packets > 0)
                    .then(|| Notice::note(format!("{} {what}.", count(packets, "packet")))),
            );
        }
        capture.notices.extend((unmeasured > 0).then(|| {
            Notice::warning(format!(
                "{} without a length, counted as 0 bytes.",
                count(unmeasured, "packet")
            ))
        }));
        share_transports(&mut capture, export.has_ports);
        let numbers = self
            .number
            .iter()
            .flat_map(|own| (0..sources.len() as u32).map(|row| own.usable(row) as u32));
        export.numbers = Some(Vec::from_iter(numbers))
            .filter(|own| own.is_sorted_by(|a, b| a < b))
            .unwrap_or_default();
        capture.export = Some(export);
        capture
    }

    fn time_ns(&self, row: usize) -> Option<i64> {
        match &*self.time.values {
            Values::Times(times) => Some(times[row]).filter(|&time| time != NO_TIME),
            values => {
                Some(values.number(row)).filter(|seconds| seconds.is_finite()).map(from_seconds)
            }
        }
    }
}

/// The export names only the topmost protocol. 0 stands for unknown.
fn ip_protocol(name: &str) -> u8 {
    let is_among = |names: &str| {
        let is_start = |known: &str| {
            name.get(..known.len()).is_some_and(|own| own.eq_ignore_ascii_case(known))
        };
        names.split(' ').any(is_start)
    };
    match name {
        "ICMP" => ICMP,
        "ICMPv6" => ICMPV6,
        _ if is_among(OVER_UDP) => UDP,
        _ if is_among(OVER_TCP) => TCP,
        _ => 0,
    }
}

/// Whether a protocol is known to run over neither TCP nor UDP.
pub fn has_no_transport(name: &str) -> bool {
    ["ARP", "ICMP", "IGMP", "ESP", "GRE", "SCTP", "IPv", "OSPF", "VRRP"]
        .iter()
        .any(|own| name.starts_with(own))
}

/// Gives each row the transport of the rows around it that Wireshark calls plain TCP or UDP: those
/// of its ports, or without port columns those of its addresses, if they all agree.
fn share_transports(capture: &mut Capture, has_ports: bool) {
    let ends = |packet: &Packet| {
        let [a, b] = [packet.sender(), packet.receiver()]
            .map(|(host, port)| (host, if has_ports { port } else { 0 }));
        (a.min(b), a.max(b))
    };
    let is_plain =
        |name: &String| name.eq_ignore_ascii_case("TCP") || name.eq_ignore_ascii_case("UDP");
    let plain = Vec::from_iter(capture.protocols.iter().map(is_plain));
    let without_transport =
        Vec::from_iter(capture.protocols.iter().map(|name| has_no_transport(name)));
    let mut transports = FxHashMap::default();
    for packet in capture.packets.iter().filter(|packet| plain[usize::from(packet.protocol)]) {
        let known = transports.entry(ends(packet)).or_insert(Some(packet.ip_protocol));
        known.take_if(|known| *known != packet.ip_protocol);
    }
    for packet in &mut capture.packets {
        let may_change = if has_ports { packet.has(Marks::PORTS) } else { packet.ip_protocol == 0 };
        if may_change && !without_transport[usize::from(packet.protocol)] {
            packet.ip_protocol =
                transports.get(&ends(packet)).copied().flatten().unwrap_or(packet.ip_protocol);
        }
    }
}

/// Reads what Info holds of `443 → 57256 [ACK] Seq=1 Ack=44 Win=270 Len=0`.
fn read_info(packet: &mut Packet, info: &str) {
    let value = |key: &str| {
        let (_, rest) = info.split_once(key)?;
        rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse::<u32>().ok()
    };
    // Wireshark names an application protocol only where there is a payload, though not how much.
    packet.payload_len = value(" Len=").unwrap_or(1);
    packet
        .marks
        .set(Marks::RESENT, info.contains("Retransmission]") || info.contains("Out-Of-Order]"));
    if packet.ip_protocol == 0 && info.contains(" Seq=") && info.contains(" Win=") {
        packet.ip_protocol = TCP;
    }
    let arrow = info.split_once(" > ").or_else(|| info.split_once('→'));
    let Some((before, after)) = arrow.filter(|_| matches!(packet.ip_protocol, TCP | UDP)) else {
        return;
    };
    let ports = [before.split_whitespace().next_back(), after.split_whitespace().next()];
    if let [Some(source), Some(destination)] = ports.map(|port| port?.parse().ok()) {
        (packet.src_port, packet.dst_port) = (source, destination);
        packet.marks |= Marks::PORTS;
    }
    let flags = after.split_once('[').and_then(|(_, rest)| rest.split(']').next());
    if let (Some(flags), Some(seq)) = (flags, value(" Seq=")) {
        let bits = tcp_flag::NAMES.iter().enumerate().filter(|(_, name)| flags.contains(**name));
        packet.tcp_flags = bits.map(|(bit, _)| 1 << bit).sum();
        (packet.seq, packet.ack) = (seq, value(" Ack=").unwrap_or(0));
        packet.marks |= Marks::TCP;
    }
}

/// Reads `Standard query response 0x7776 A example.com A 192.0.2.1`.
fn dns_message(packet: u32, info: &str) -> Option<DnsMessage> {
    let rest = info.strip_prefix("Standard query ")?;
    let response = rest.strip_prefix("response ");
    let mut words = response.unwrap_or(rest).split([' ', '[']).filter(|word| !word.is_empty());
    let id = u16::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok()?;
    let rest = words.collect::<Vec<_>>().join(" ");
    let named_code =
        RESPONSE_CODES.iter().find_map(|&(code, name)| Some((code, rest.strip_prefix(name)?)));
    let (response_code, rest) = named_code.unwrap_or((0, &rest));
    let words: Vec<&str> = rest.split_whitespace().collect();
    let answers =
        words.iter().filter_map(|word| Some(Answer { address: word.parse().ok()?, owner: None }));
    // A response in mDNS has no question, and starts with a record such as "A, cache flush".
    let asked = words
        .first_chunk()
        .filter(|[kind, name]| !kind.ends_with(',') && name.parse::<std::net::IpAddr>().is_err());
    let question = asked.map(|&[kind, name]| Question {
        name: name.trim_end_matches(',').into(),
        record_type: RECORD_TYPES.iter().find(|own| own.1 == kind).map(|own| own.0 as u16),
    });
    Some(DnsMessage {
        packet,
        id,
        is_response: response.is_some(),
        response_code: response_code as u8,
        questions: Vec::from_iter(question),
        answers: answers.collect(),
        ..DnsMessage::default()
    })
}
