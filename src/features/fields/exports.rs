//! The fields of a Wireshark export, which has a line of text for each packet and no bytes.

use super::occurrences::Occurrences;
use super::wireshark::{Declared, Read, times};
use crate::base::words::{count, list, thousands};
use crate::base::{Notice, Result};
use crate::capture::{Capture, Marks, Packet, TCP, UDP};
use crate::features::Input;
use crate::refuse;
use crate::table::filter::Kind;
use crate::table::import::times::DAY_NS;

pub fn read(&Input { source, capture }: &Input, declared: &Declared) -> Result<Occurrences> {
    let info = |wanted: &'static str| {
        let lines = capture.export.iter().flat_map(|export| export.info.iter());
        Occurrences::presence(lines.filter(move |own| own.1.contains(wanted)).map(|own| own.0))
    };
    let last = capture.packets.len() as u32 - 1;
    let has_gaps = capture.number(last) != last + 1;
    let counts_seconds = capture.time_span_ns().0 < DAY_NS;
    Ok(match (declared.name, declared.source) {
        ("frame.time_relative", _) if has_gaps && counts_seconds => times(capture, |_| 0),
        (name @ ("frame.time_relative" | "frame.time_delta"), _)
            if capture.number(0) != 1 || has_gaps && name == "frame.time_delta" =>
        {
            refuse!(
                "{} holds only some of its capture's packets, so {name} is not known. The columns elapsed and gap count from those that it has.",
                source.name
            )
        }
        ("tcp.analysis.retransmission", _) => info("Retransmission]"),
        ("tcp.analysis.out_of_order", _) => info("Out-Of-Order]"),
        ("tcp.analysis.ack_rtt", _) => {
            let rtt_ns = |index| {
                Some((index, (capture.conversations.rtt_seconds(index)? * 1e9).round() as i64))
            };
            Occurrences::nanoseconds((0..capture.packets.len() as u32).filter_map(rtt_ns))
        }
        ("tls.handshake.extensions_server_name", _) => Occurrences::notes(&capture.tls_names),
        (name, Read::Carried(_) | Read::Topmost(_) | Read::Headers(_))
            if declared.kind == Kind::Presence && !name.contains('.') && name != "eth" =>
        {
            named(capture, name)
        }
        (_, Read::Frames(_) | Read::Addresses(..) | Read::Ports(..) | Read::TcpFlag(_)) => {
            declared.read_stored(capture)
        }
        (_, Read::Transport(_, marks, _)) if !marks.contains(Marks::IP) => {
            declared.read_stored(capture)
        }
        (name, _) => refuse!(
            "{} is a CSV export, which does not hold {name}. Drop the capture itself.",
            source.name
        ),
    })
}

/// The packets whose Protocol column starts with `protocol`: TLSv1.2 is `tls`, and HTTP/XML is `http`.
pub fn named(capture: &Capture, protocol: &str) -> Occurrences {
    let is_named = |name: &String| {
        let name = name.to_lowercase().replacen("ssl", "tls", 1);
        let version = name.strip_prefix(protocol);
        version.is_some_and(|own| own.is_empty() || own.starts_with(['v', '/']) && own != "v6")
    };
    let matching = Vec::from_iter(
        capture.protocols.iter().map(|name| capture.export.is_some() && is_named(name)),
    );
    let packets =
        (0..).zip(&capture.packets).filter(|(_, own)| matching[usize::from(own.protocol)]);
    Occurrences::presence(packets.map(|own| own.0))
}

/// What is said if some rows that should have a field do not show it.
pub fn caveat(inputs: &[Input], declared: &Declared) -> Option<Notice> {
    let lacks = |number: u8, marks: Marks| {
        move |packet: &Packet| packet.ip_protocol == number && !packet.has(marks)
    };
    match declared.source {
        Read::Topmost("GRE" | "VXLAN" | "Geneve" | "GTP") => {
            inputs.iter().any(|input| input.capture.export.is_some()).then(|| {
                Notice::warning(format!(
                    "An export names only each packet's topmost protocol, so {} misses the packets that carry another. {USE_THE_CAPTURE}",
                    declared.name
                ))
            })
        }
        Read::Payloads(_) => lacking(inputs, "the server name", USE_THE_CAPTURE, |capture, index, _| {
            let info = capture.export.as_ref().and_then(|export| export.info.get(index));
            info.is_some_and(|own| own.contains("Client Hello") && !own.contains("SNI="))
        }),
        Read::Ports(None, _) => caveat_on_ports(inputs),
        Read::Ports(Some(number), _) => lacking(inputs, "ports", ADD_PORTS, |capture, _, own| {
            lacks(number, Marks::PORTS)(own) || is_unknown(capture, own)
        }),
        Read::TcpFlag(_) | Read::Transport(TCP, Marks::TCP, _) => {
            lacking(inputs, "TCP's flags and lengths", USE_THE_CAPTURE, |_, _, own| {
                lacks(TCP, Marks::TCP)(own)
            })
        }
        Read::Transport(TCP | UDP, ..) => {
            lacking(inputs, "whether they are TCP or UDP", USE_THE_CAPTURE, |capture, _, own| is_unknown(capture, own))
        }
        _ => None,
    }
}

const ADD_PORTS: &str =
    "Export it again with columns for the source and destination port, or drop the capture itself.";
const USE_THE_CAPTURE: &str = "The capture itself would have that.";

pub fn caveat_on_ports(inputs: &[Input]) -> Option<Notice> {
    lacking(inputs, "ports", ADD_PORTS, |capture, _, own| {
        matches!(own.ip_protocol, TCP | UDP) && !own.has(Marks::PORTS) || is_unknown(capture, own)
    })
}

/// Whether it could be TCP or UDP, and the export does not tell.
fn is_unknown(capture: &Capture, packet: &Packet) -> bool {
    let may_have_ports = packet.has(Marks::PORTS) || !capture.has_ports();
    let is_ip = |code| matches!(capture.addresses.get(code), Some(crate::capture::Address::Ip(_)));
    packet.ip_protocol == 0
        && may_have_ports
        && (is_ip(packet.src) || is_ip(packet.dst))
        && !crate::source::has_no_transport(capture.protocol_name(packet))
}

fn lacking(
    inputs: &[Input],
    what: &str,
    advice: &str,
    lacks: impl Fn(&Capture, u32, &Packet) -> bool,
) -> Option<Notice> {
    let mut protocols: indexmap::IndexMap<&str, usize, rustc_hash::FxBuildHasher> =
        Default::default();
    for capture in inputs.iter().map(|input| input.capture).filter(|own| own.export.is_some()) {
        for (_, packet) in (0..).zip(&capture.packets).filter(|own| lacks(capture, own.0, own.1)) {
            *protocols.entry(capture.protocol_name(packet)).or_default() += 1;
        }
    }
    protocols.sort_by_cached_key(|_, &rows| std::cmp::Reverse(rows));
    let shares =
        Vec::from_iter(protocols.iter().map(|(name, &rows)| format!("{} {name}", thousands(rows))));
    let rows = count(protocols.values().sum(), "row");
    (!protocols.is_empty()).then(|| {
        Notice::warning(format!(
            "The export does not show {what} in {rows} ({}), so the filter cannot match those by it. {advice}",
            list(&shares)
        ))
    })
}
