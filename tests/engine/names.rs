//! The names in TLS hellos and in DNS. QUIC's are tested against aioquic and tshark, in Python.

use crate::support::*;
use crate::wire::*;

const ECH: [u8; 6] = [0xfe, 0x0d, 0, 2, 0, 0];
const RESOLVER: Host = ([10, 0, 0, 53], 53);

/// `bytes` from `from` to `to`, cut at `cuts`, with the segments in `order`.
fn segments(from: Host, to: Host, bytes: &[u8], cuts: &[usize], order: &[usize]) -> Vec<Vec<u8>> {
    let edges = [&[0], cuts, &[bytes.len()]].concat();
    let piece = |&place: &usize| {
        let payload = &bytes[edges[place]..edges[place + 1]];
        ipv4(from, to, 6, &segment(from, to, ACK, (1 + edges[place] as u32, 1), payload))
    };
    order.iter().map(piece).collect()
}

fn servers(packets: impl IntoIterator<Item = Vec<u8>>) -> Vec<String> {
    texts(&Lab::one(steady(packets)).table("filter=!dns && !mdns"), "server")
}

#[test]
fn a_hello_is_read_however_it_is_cut_into_records_and_segments() {
    let message = hello_message("cut.example", 1500, &[]);
    let name_at = message.len() - 5;
    for record_len in [message.len(), name_at, 600, 1] {
        let bytes = Vec::from_iter(message.chunks(record_len).flat_map(tls_record));
        for cuts in [[1, 4], [5, 6], [700, 1400], [20, bytes.len() - 3]] {
            for order in [[0, 1, 2], [1, 0, 2], [2, 1, 0], [0, 2, 1], [1, 2, 0]] {
                let found = servers(segments(A, B, &bytes, &cuts, &order));
                assert_eq!(found, ["cut.example"], "{record_len} {cuts:?} {order:?}");
            }
        }
    }
}

#[test]
fn under_ech_the_name_from_dns_wins_unless_the_hello_only_feigns_it() {
    let hello = |name| segments(A, B, &tls_record(&hello_message(name, 0, &ECH)), &[], &[0]);
    let lookups = |names: &[&str]| Vec::from_iter(names.iter().map(|name| dns(name, Some(B.0))));
    let server = |names: &[&str], name| servers([lookups(names), hello(name)].concat());
    assert_eq!(server(&["shop.example"], "front.example"), ["shop.example"]);
    assert_eq!(server(&["shop.example", "news.example"], "shop.example"), ["shop.example"]);
    assert_eq!(server(&[], "front.example"), ["front.example"]);
    let plain = segments(A, B, &client_hello("own.example", 0), &[], &[0]);
    assert_eq!(servers([lookups(&["shop.example"]), plain].concat()), ["own.example"]);
}

#[test]
fn a_name_belongs_to_its_connection_and_not_to_its_ports() {
    let visit = |start, name| connection(start, A, B, &client_hello(name, 0));
    let lab =
        Lab::one(pcap(RAW, [visit(0.0, "video.example"), visit(70.0, "mail.example")].concat()));
    assert_eq!(texts(&lab.table(""), "server"), ["video.example", "mail.example"]);
    assert_eq!(numbers(&lab.table("server=mail"), "start"), [EPOCH_SECONDS + 70.0]);
    assert_eq!(numbers(&lab.table("direction=one-way"), "packets"), [5.0, 3.0, 5.0, 3.0]);
}

fn message(flags: u16, question: Option<(&str, u16)>, answers: &[(&str, u16, &[u8])]) -> Vec<u8> {
    let counts = [7, flags, question.is_some().into(), answers.len() as u16, 0, 0];
    let typed =
        |name: &str, kind: u16| [dns_name(name), kind.to_be_bytes().into(), vec![0x80, 1]].concat();
    let record = |&(name, kind, data): &(&str, u16, &[u8])| {
        [typed(name, kind), vec![0, 0, 1, 44], sized(data)].concat()
    };
    (counts.into_iter().flat_map(u16::to_be_bytes))
        .chain(question.into_iter().flat_map(|(name, kind)| typed(name, kind)))
        .chain(answers.iter().flat_map(record))
        .collect()
}

fn over_udp(from: Host, to: Host, message: &[u8]) -> Vec<u8> {
    ipv4(from, to, 17, &datagram(from, to, message))
}

#[test]
fn questions_of_every_type_keep_their_name_type_code_and_ttl() {
    let asked = [99, 52, 255, 65_280]
        .map(|kind| over_udp(A, RESOLVER, &message(0x100, Some(("Rare.example", kind)), &[])));
    let answered = [
        message(0x8183, Some(("gone.example", 1)), &[]),
        message(
            0x8180,
            Some(("new.example", 1)),
            &[("new.example", 65_000, b"?"), ("new.example", 1, &B.0)],
        ),
    ];
    let lab =
        Lab::one(steady(asked.into_iter().chain(answered.map(|own| over_udp(RESOLVER, A, &own)))));
    let table = lab.table("rows=packets");
    assert_eq!(texts(&table, "dns_name")[3..], ["rare.example", "gone.example", "new.example"]);
    assert_eq!(texts(&table, "dns_type"), ["99", "52", "255", "65280", "1", "1"]);
    assert_eq!(texts(&table, "dns_rcode")[3..], ["", "3", "0"]);
    assert_eq!(texts(&table, "dns_ttl")[4..], ["", "300"]);
    assert_eq!(texts(&table, "dns_answers")[5], "198.51.100.2");
    let usage = block_on(lab.run("rows=packets").usage()).unwrap();
    assert!(usage.used().all(|column| column.name != "dns_rcode"), "old links keep their features");
}

#[test]
fn hints_multicast_and_tcp_all_name_addresses() {
    let server = |last: u8| ([192, 0, 2, last], 443);
    let answer =
        |name, last: u8| sized(&message(0x8180, Some((name, 1)), &[(name, 1, &server(last).0)]));
    let hint = [&[0, 1, 0, 0, 1, 0, 3, 2, b'h', b'2', 0, 4, 0, 4][..], &server(1).0].concat();
    let hinted = message(0x8180, Some(("hint.example", 65)), &[("hint.example", 65, &hint)]);
    let announced = message(0x8400, None, &[("printer.local", 1, &server(2).0)]);
    let stream =
        [answer("first.example", 3), answer("second.example", 4), answer("third.example", 5)]
            .concat();
    let packets = [
        vec![
            over_udp(RESOLVER, A, &hinted),
            over_udp((server(2).0, 5353), ([224, 0, 0, 251], 5353), &announced),
        ],
        segments(RESOLVER, A, &stream, &[2, 30, stream.len() - 9], &[0, 2, 1, 3]),
        (1..=5).map(|last| udp(A, server(last), 1)).collect(),
    ];
    let lab = Lab::one(steady(packets.concat()));
    assert_eq!(
        texts(&lab.table("filter=udp.dstport == 443"), "server"),
        ["hint.example", "printer.local", "first.example", "second.example", "third.example"]
    );
}

#[test]
fn a_lost_segment_costs_only_its_own_message() {
    let asked = ["a.example", "b.example", "c.example"]
        .map(|name| sized(&message(0, Some((name, 1)), &[])));
    let cuts = [asked[0].len(), 2 * asked[0].len()];
    let lab = Lab::one(steady(segments(A, RESOLVER, &asked.concat(), &cuts, &[0, 2])));
    assert_eq!(texts(&lab.table("rows=packets"), "dns_name"), ["a.example", "c.example"]);
}

#[test]
fn a_name_that_points_at_itself_ends() {
    let looped =
        [&[0, 7, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0][..], &[1, b'a', 0xc0, 12, 0, 1, 0, 1]].concat();
    let table = Lab::one(steady([over_udp(A, RESOLVER, &looped)])).table("rows=packets");
    assert_eq!(texts(&table, "dns_response"), ["0"]);
    assert!(table.find("dns_name").is_none());
}
