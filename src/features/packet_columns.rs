//! The columns of a table of packets.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::base::{Dictionary, NONE, Unit, pause};
use crate::capture::{Capture, Marks, Notes, Packet};
use crate::table::{Column, Measures, NO_TIME, Role, Table, Texts, Values};

/// Some of a capture's packets.
pub type Part<'a> = (&'a Capture, &'a [u32]);

pub struct PacketColumn {
    pub name: &'static str,
    role: Role,
    unit: Unit,
    pub help: &'static str,
    values: fn(&Capture, &[u32]) -> Values,
}

macro_rules! packet_columns {
    ($($name:ident, $role:ident, $unit:ident, $help:literal => $values:expr;)*) => {
        &[$(PacketColumn {
            name: stringify!($name),
            role: Role::$role,
            unit: Unit::$unit,
            help: $help,
            values: $values,
        },)*]
    };
}

pub const COLUMNS: &[PacketColumn] = packet_columns! {
    number, Identifier, Code, "Its place in the file, as Wireshark numbers it." => |c, rows| by_index(rows, |index| Some(c.number(index)));
    time, Clock, Clock, "When it was captured." => times;
    length, Feature, Bytes, "Bytes on the wire, headers included." => |c, rows| field(c, rows, Marks::empty(), |p| p.wire_len);
    captured, Identifier, Bytes, "Bytes that the file holds of it." => |c, rows| field(c, rows, Marks::empty(), |p| p.captured_len);
    src_ip, Address, Plain, "The sender's address." => |c, rows| addresses(c, rows.iter().map(|&index| c.packet(index).src));
    dst_ip, Address, Plain, "The receiver's address." => |c, rows| addresses(c, rows.iter().map(|&index| c.packet(index).dst));
    ip_protocol, Feature, Code, "What IP carries: 6 is TCP, 17 is UDP, 1 is ICMP." => |c, rows| {
        by_index(rows, |index| Some(c.packet(index)).filter(|p| p.has(Marks::IP) || p.ip_protocol != 0).map(|p| p.ip_protocol))
    };
    src_port, Port, Code, "The sender's port." => |c, rows| field(c, rows, Marks::PORTS, |p| p.src_port.into());
    dst_port, Port, Code, "The receiver's port." => |c, rows| field(c, rows, Marks::PORTS, |p| p.dst_port.into());
    ttl, Feature, Plain, "How many more routers it may pass." => |c, rows| field(c, rows, Marks::IP, |p| p.ttl.into());
    tcp_flags, Feature, Code, "TCP's flags added up: FIN 1, SYN 2, RST 4, PSH 8, ACK 16." => |c, rows| field(c, rows, Marks::TCP, |p| p.tcp_flags.into());
    protocol, Feature, Plain, "The topmost protocol that could be recognised." => |c, rows| {
        texts(&c.protocols, rows.iter().map(|&index| c.packet(index).protocol.into()))
    };
    elapsed, Clock, Seconds, "Time since the file's first packet." => |c, rows| {
        let start_ns = c.time_span_ns().0;
        by_index(rows, |index| Some(c.packet(index)).filter(|p| p.has(Marks::TIME)).map(|p| (p.time_ns - start_ns) as f64 / 1e9))
    };
    gap, Feature, Seconds, "Time since the row before." => gaps;
    payload, Feature, Bytes, "Bytes of data, without any headers." => |c, rows| {
        field(c, rows, if c.export.is_some() { Marks::TCP } else { Marks::IP }, |p| p.payload_len)
    };
    window, Feature, Plain, "How much more the sender is ready to receive, before scaling." => |c, rows| {
        field(c, rows, Marks::TCP | Marks::IP, |p| p.window.into())
    };
    rtt, Feature, Seconds, "Time since the data that it acknowledges: one round trip." => |c, rows| {
        by_index(rows, |index| c.conversations.rtt_seconds(index))
    };
    retransmission, Feature, Plain, "1 if its TCP data was sent before or came late, a sign of loss." => |c, rows| {
        field(c, rows, Marks::empty(), |p| p.has(Marks::RESENT).into())
    };
    server, Address, Plain, "The name of the server at the far end, from DNS or TLS." => servers;
    dns_response, Feature, Plain, "0 for a DNS question, 1 for a response." => |c, rows| {
        by_index(rows, |index| c.dns_message(index).map(|message| u8::from(message.is_response)))
    };
    dns_name, Address, Plain, "The name that DNS was asked about." => |c, rows| {
        Values::Texts(rows.iter().map(|&index| c.dns_message(index)?.name()).collect())
    };
    dns_answers, Address, Plain, "The addresses that DNS gave." => |c, rows| {
        let answers = |index| Some(c.dns_message(index)?.answers.iter().map(|own| own.address.to_string()).collect::<Vec<_>>().join(" "));
        Values::Texts(rows.iter().map(|&index| answers(index).filter(|text| !text.is_empty())).collect())
    };
    dns_type, Optional, Code, "The type of record that DNS was asked for: 1 is A, 28 is AAAA, 16 is TXT." => |c, rows| {
        by_index(rows, |index| c.dns_message(index)?.questions.first()?.record_type)
    };
    dns_rcode, Optional, Code, "A DNS response's code: 0 is success, 3 is no such name." => |c, rows| {
        by_index(rows, |index| c.dns_message(index).filter(|m| m.is_response).map(|m| m.response_code))
    };
    dns_ttl, Optional, Seconds, "How long a DNS answer may be kept. Of several, the shortest." => |c, rows| {
        by_index(rows, |index| c.dns_message(index)?.ttl)
    };
    recorded_twice, Identifier, Plain, "1 if it is a second recording of another packet, which flows and windows leave out." => |c, rows| {
        by_index(rows, |index| (c.duplicate_count() > 0).then(|| u8::from(c.packet(index).has(Marks::DUPLICATE))))
    };
    tls_name, Address, Plain, "The server name in a ClientHello, of TLS or QUIC." => |c, rows| {
        // As in Wireshark, a hello that is sent again is not read again.
        let conversation = |index: u32| c.conversations.of_packet[index as usize];
        let mut named = FxHashSet::default();
        let is_repeat = |&index: &u32| !named.insert(conversation(index)) && c.packet(index).has(Marks::RESENT);
        let repeats = FxHashSet::from_iter(c.tls_names.iter().map(|own| own.0).filter(is_repeat));
        notes(Some(&c.tls_names), rows).blanked(|row| repeats.contains(&rows[row]))
    };
    comment, Label, Plain, "Its comment in the pcapng file." => |c, rows| notes(Some(&c.comments), rows);
    info, Text, Plain, "Wireshark's summary, from a CSV export." => |c, rows| notes(c.export.as_ref().map(|export| &export.info), rows);
};

/// These are left out of a table in which they would be empty.
const OPTIONAL_FROM: &str = "payload";

/// Whether a packet's column of this name says how it behaves, rather than which packet it is.
pub fn is_behaviour(name: &str) -> bool {
    PacketColumn::find(name).is_some_and(|column| column.role == Role::Feature)
}

impl PacketColumn {
    pub fn find(name: &str) -> Option<&'static Self> {
        COLUMNS.iter().find(|column| column.name == name)
    }

    pub fn is_address(&self) -> bool {
        self.role == Role::Address
    }

    pub fn build(&self, parts: &[Part]) -> Column {
        let values = join(parts, self.values);
        let mut column =
            Column::new(self.name, values).role(self.role).unit(self.unit).help(self.help);
        match self.name {
            "gap" => {
                Column { bounds: (0.0, crate::table::LARGEST), ..column }.measures(Measures::TIMES)
            }
            "time" => Column { bounds: (0.0, 2f64.powi(62) / 1e9), ..column },
            "length" | "payload" => column.measures(Measures::SIZES),
            _ => {
                let is_mixed = parts
                    .windows(2)
                    .any(|pair| pair[0].0.export.is_some() != pair[1].0.export.is_some());
                if is_mixed && self.role == Role::Feature {
                    column.role = Role::Uneven;
                }
                column
            }
        }
    }
}

/// One column from the values of each part.
pub fn join(parts: &[Part], values: impl Fn(&Capture, &[u32]) -> Values) -> Values {
    if let [(capture, rows)] = parts {
        return values(capture, rows);
    }
    let built: Vec<Values> = parts.iter().map(|(capture, rows)| values(capture, rows)).collect();
    Values::concat(&built.iter().map(|values| (Some(values), values.len())).collect::<Vec<_>>())
}

pub async fn packet_table(parts: &[Part<'_>]) -> Table {
    let (mut columns, mut is_optional) = (Vec::new(), false);
    for declared in COLUMNS {
        is_optional |= declared.name == OPTIONAL_FROM;
        let column = declared.build(parts);
        if !is_optional || !column.values.is_all_missing() {
            columns.push(column);
        }
        pause().await;
    }
    Table { columns }
}

pub fn by_index<T: Into<f64>>(rows: &[u32], value: impl Fn(u32) -> Option<T>) -> Values {
    Values::Numbers(rows.iter().map(|&index| value(index).map_or(f64::NAN, Into::into)).collect())
}

/// Missing in the packets that lack the `marks`.
pub fn field(
    capture: &Capture,
    rows: &[u32],
    marks: Marks,
    value: impl Fn(&Packet) -> u32,
) -> Values {
    by_index(rows, |index| {
        Some(capture.packet(index)).filter(|packet| packet.has(marks)).map(&value)
    })
}

/// An impossible time does not fit in nanoseconds, so a file with one gets plain seconds.
fn times(capture: &Capture, rows: &[u32]) -> Values {
    let time = |packet: &Packet| if packet.has(Marks::TIME) { packet.time_ns } else { NO_TIME };
    let times = Values::Times(rows.iter().map(|&index| time(capture.packet(index))).collect());
    let impossible = &capture.impossible_times;
    if impossible.is_empty() {
        return times;
    }
    let claimed = |index: &u32| {
        impossible.binary_search_by_key(index, |entry| entry.0).map(|at| impossible[at].1)
    };
    Values::Numbers(
        rows.iter()
            .enumerate()
            .map(|(row, index)| claimed(index).unwrap_or(times.number(row)))
            .collect(),
    )
}

fn gaps(capture: &Capture, rows: &[u32]) -> Values {
    let mut previous_ns = None;
    let gap = |&index: &u32| {
        let packet = capture.packet(index);
        let previous_ns = previous_ns.replace(packet.time_ns).filter(|_| packet.has(Marks::TIME));
        previous_ns.map_or(f64::NAN, |previous_ns| (packet.time_ns - previous_ns) as f64 / 1e9)
    };
    Values::Numbers(rows.iter().map(gap).collect())
}

/// Spells out only the entries of `source` that are used.
pub fn texts<T: ToString>(source: &Dictionary<T>, codes: impl Iterator<Item = u32>) -> Values {
    let (mut dictionary, mut recoded) = (Dictionary::default(), vec![NONE; source.len()]);
    let recode = |code: u32| match recoded.get_mut(code as usize) {
        None => NONE,
        Some(known) if *known != NONE => *known,
        Some(new) => {
            *new = dictionary.code(&source[code].to_string());
            *new
        }
    };
    let codes = codes.map(recode).collect();
    Values::Texts(Texts { codes, dictionary: Rc::new(dictionary) })
}

pub fn addresses(capture: &Capture, codes: impl Iterator<Item = u32>) -> Values {
    texts(&capture.addresses, codes)
}

pub fn servers(capture: &Capture, rows: &[u32]) -> Values {
    let conversations = &capture.conversations;
    texts(&conversations.server_names, rows.iter().map(|&index| conversations.server_code(index)))
}

fn notes(notes: Option<&Notes>, rows: &[u32]) -> Values {
    match notes {
        Some(notes) => texts(&notes.texts, rows.iter().map(|&index| notes.code(index))),
        None => texts(&Dictionary::<String>::default(), rows.iter().map(|_| NONE)),
    }
}
