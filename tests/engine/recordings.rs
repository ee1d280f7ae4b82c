//! Captures as people take them: through tunnels, twice over, in several files, from the middle.

use pcaplab::panels::{self, Download, Format, Query, Question, selection::Selection};
use pcaplab::plot::Target;
use serde_json::json;

use crate::support::*;
use crate::wire::*;

type Timed = Vec<(f64, Vec<u8>)>;

type Change<'a> = &'a dyn Fn(&[u8]) -> Vec<u8>;

fn visit(start: f64, port: u16) -> Timed {
    connection(start, (A.0, port), B, &client_hello("inner.example", 0))
}

fn mapped(packets: &Timed, change: impl Fn(&[u8]) -> Vec<u8>) -> Timed {
    packets.iter().map(|(time, packet)| (*time, change(packet))).collect()
}

fn tunnelled(kind: &str, packet: &[u8]) -> Vec<u8> {
    let ends = |port| (([172, 16, 0, 1], 60_000), ([172, 16, 0, 2], port));
    let over_ip = |protocol, header: &[u8], inner: &[u8]| {
        ipv4(ends(0).0, ends(0).1, protocol, &[header, inner].concat())
    };
    let over_udp = |port, header: &[u8], inner: &[u8]| {
        over_ip(17, &datagram(ends(port).0, ends(port).1, &[header, inner].concat()), &[])
    };
    let frame = ethernet(0x0800, packet);
    match kind {
        "VXLAN" => over_udp(4789, &[8, 0, 0, 0, 0, 0, 1, 0], &frame),
        "Geneve" => over_udp(6081, &[1, 0, 0x65, 0x58, 0, 0, 1, 0, 1, 8, 1, 0], &frame),
        "Geneve of IP" => over_udp(6081, &[0, 0, 8, 0, 0, 0, 1, 0], packet),
        "GTP-U" => {
            over_udp(2152, &[0x34, 255, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0x85, 1, 0, 9, 0], packet)
        }
        "GRE" => over_ip(47, &[0x20, 0, 8, 0, 0, 0, 0, 1], packet),
        "ERSPAN I" => over_ip(47, &[0, 0, 0x88, 0xbe], &frame),
        "ERSPAN II" => over_ip(47, &[&[0x10, 0, 0x88, 0xbe][..], &[0; 12]].concat(), &frame),
        "ERSPAN III" => {
            over_ip(47, &[&[0x10, 0, 0x22, 0xeb][..], &[0; 15], &[1], &[0; 8]].concat(), &frame)
        }
        "IP in IP" => over_ip(4, &[], packet),
        "IP in IPv6" => ipv6([1, 2], 4, packet),
        _ => tunnelled("GRE", &tunnelled("VXLAN", packet)),
    }
}

#[test]
fn a_mostly_tunnelled_file_is_read_inside_and_says_so() {
    let inner = [visit(0.0, 50_000), visit(1.0, 50_001), visit(2.0, 50_002)].concat();
    let bits = "rows=packets; features=nprint";
    let plain = Lab::one(pcap(RAW, inner.clone()));
    for kind in [
        "VXLAN",
        "Geneve",
        "Geneve of IP",
        "GTP-U",
        "GRE",
        "ERSPAN I",
        "ERSPAN II",
        "ERSPAN III",
        "IP in IP",
        "IP in IPv6",
        "nested",
    ] {
        let lab = Lab::one(pcap(RAW, mapped(&inner, |packet| tunnelled(kind, packet))));
        for column in ["packets", "src_port", "server", "ip_bytes", "fwd_rtt"] {
            assert_eq!(texts(&lab.table(""), column), texts(&plain.table(""), column), "{kind}");
        }
        assert_eq!(texts(&lab.table(bits), "tcp_syn_0"), texts(&plain.table(bits), "tcp_syn_0"));
        assert_says(&lab.notices(""), &["24 of 24 packets came through a tunnel"]);
        let outer = lab.table(&lab.fix("", "Read the tunnel itself"));
        assert_eq!(numbers(&outer, "packets"), [24.0], "{kind}");
        assert!(outer.find("server").is_none());
    }
}

#[test]
fn a_tunnel_among_other_traffic_stays_closed_until_asked() {
    let inside = mapped(&visit(0.0, 50_000), |packet| tunnelled("VXLAN", packet));
    let lab = Lab::one(pcap(RAW, [inside, visit(1.0, 50_001), visit(2.0, 50_002)].concat()));
    assert_eq!(numbers(&lab.table(""), "dst_port"), [4789.0, 443.0, 443.0]);
    assert_eq!(numbers(&lab.table(&lab.fix("", "Look inside")), "dst_port"), [443.0; 3]);
}

fn with_id(packet: &[u8], id: u16) -> Vec<u8> {
    [&packet[..4], &id.to_be_bytes(), &packet[6..]].concat()
}

#[test]
fn packets_recorded_twice_count_once() {
    let cooked =
        |kind: u8, packet: &[u8]| [&[0, kind, 0, 1][..], &[0; 10], &[8, 0], packet].concat();
    let routed = |packet: &[u8]| [&packet[..8], &[63], &packet[9..]].concat();
    let copies: [(&str, bool, Change); 4] = [
        ("with the same identification", true, &|packet| cooked(0, packet)),
        ("without identifications", false, &|packet| cooked(0, packet)),
        ("under another link header", false, &|packet| cooked(4, packet)),
        ("past a router", false, &|packet| cooked(0, &routed(packet))),
    ];
    for (how, has_ids, copy) in copies {
        let mut packets = Vec::new();
        for (id, (time, packet)) in (1..).zip(visit(0.0, 50_000)) {
            let packet = with_id(&packet, if has_ids { id } else { 0 });
            packets.push((time, cooked(0, &packet)));
            packets.extend((packet[12] == A.0[0]).then(|| (time + 5e-6, copy(&packet))));
        }
        let lab = Lab::one(pcap(113, packets));
        let table = lab.table("");
        let found = ["packets", "fwd_retransmissions", "fwd_rtt"].map(|name| numbers(&table, name));
        assert_eq!(found, [[8.0], [0.0], [0.01]], "{how}");
        assert_eq!(numbers(&lab.table("rows=windows"), "packets"), [8.0]);
        assert_eq!(numbers(&lab.table("rows=packets"), "recorded_twice").iter().sum::<f64>(), 5.0);
        assert_eq!(
            block_on(lab.run("").labelled()).unwrap().dataset.accounts[0].skipped,
            [("recorded twice".into(), 5)]
        );
        assert_eq!(numbers(&lab.table(&lab.fix("", "Count each copy")), "packets"), [13.0]);
    }
}

#[test]
fn what_was_really_sent_again_stays() {
    let data = tcp(A, B, ACK, (1, 1), 100);
    let ack = tcp(B, A, ACK, (1, 1), 0);
    let others = (1..9).map(|step| (1.0 + f64::from(step), tcp(B, A, ACK, (1, 1 + step), 0)));
    let cases: [(&str, Timed); 4] = [
        ("a retransmission", vec![(0.0, data.clone()), (0.2, data.clone())]),
        ("a fast one", vec![(0.0, with_id(&data, 1)), (1e-4, with_id(&data, 2))]),
        (
            "duplicate ACKs",
            (0..3).map(|step| (f64::from(step) * 1e-5, ack.clone())).chain(others).collect(),
        ),
        ("a flood", (0..50).map(|step| (f64::from(step) * 1e-5, udp(A, B, 8))).collect()),
    ];
    for (what, packets) in cases {
        let lab = Lab::one(pcap(RAW, packets.clone()));
        assert_eq!(numbers(&lab.table(""), "packets"), [packets.len() as f64], "{what}");
        // Seen on two interfaces, each is still there once.
        let ticks = |time: f64| ((EPOCH_SECONDS + time) * 1e6) as u64;
        let seen = |place| {
            packets
                .iter()
                .flat_map(move |own| enhanced(place, ticks(own.0) + u64::from(place), &own.1, &[]))
        };
        let file =
            [section(), interface(RAW, &[]), interface(RAW, &[]), seen(0).chain(seen(1)).collect()];
        assert_eq!(
            numbers(&Lab::one(file.concat()).table(""), "packets"),
            [packets.len() as f64],
            "{what}"
        );
    }
}

#[test]
fn without_a_handshake_the_server_is_told_by_more_than_low_ports() {
    let client = ([192, 168, 1, 20], 51_234);
    let first =
        |packets: Vec<Vec<u8>>| texts(&Lab::one(steady(packets)).table(""), "src_ip").remove(0);
    for port in [3389, 7777, 51_820, 60_001] {
        let server = ([192, 0, 2, 10], port);
        assert_eq!(first(vec![tcp(server, client, ACK, (1, 1), 1400)]), "192.168.1.20", "{port}");
        assert_eq!(first(vec![tcp(client, server, ACK, (1, 1), 0)]), "192.168.1.20", "{port}");
    }
    assert_eq!(first(vec![udp(([192, 0, 2, 10], 3478), client, 100)]), "192.168.1.20");
    // Here the local end serves, as a later handshake or a second client shows.
    let visitor = |port| ([192, 0, 2, 10], port);
    let opening = tcp(client, visitor(7777), ACK, (1, 1), 9);
    assert_eq!(
        first(vec![opening.clone(), tcp(visitor(7778), client, SYN, (0, 0), 0)]),
        "192.0.2.10"
    );
    assert_eq!(first(vec![opening, tcp(visitor(7778), client, ACK, (1, 1), 9)]), "192.0.2.10");
}

#[test]
fn several_hosts_are_local_over_both_versions_of_ip() {
    let in_ipv6 = |packet: &[u8]| ipv6([packet[15], packet[19]], 6, &packet[20..]);
    let of_host =
        |start, host: [u8; 4]| connection(start, (host, 50_000), ([192, 0, 2, 99], 443), &[0; 100]);
    let packets = [
        of_host(0.0, [100, 72, 0, 7]),
        of_host(1.0, [203, 0, 113, 1]),
        of_host(2.0, [203, 0, 113, 2]),
        mapped(&of_host(3.0, [0, 0, 0, 7]), in_ipv6),
        mapped(&of_host(4.0, [0, 0, 0, 8]), in_ipv6),
    ];
    let lab = Lab::one(pcap(RAW, packets.concat()));
    assert_eq!(
        numbers(&lab.table("rows=windows"), "up_bytes_per_s"),
        [300.0, 300.0, 300.0, 400.0, 400.0]
    );
    assert_eq!(
        texts(&lab.table("rows=windows; per_host=1"), "host"),
        ["100.72.0.7", "203.0.113.1", "203.0.113.2", "2001:db8::7", "2001:db8::8"]
    );
}

#[test]
fn a_capture_taken_at_a_server_finds_it_local() {
    let routed = |packet: &[u8]| match packet[12..16] == B.0 {
        true => packet.to_vec(),
        false => [&packet[..8], &[52], &packet[9..]].concat(),
    };
    let from = |network: u8| connection(network.into(), ([203, 0, network, 1], 50_000), B, b"x");
    let by_hops = mapped(&from(1), routed);
    let by_peers = Vec::from_iter((1..9).flat_map(from));
    for packets in [by_hops, by_peers] {
        let table = Lab::one(pcap(RAW, packets)).table("rows=windows; per_host=1; window=60");
        assert_eq!(texts(&table, "host"), ["198.51.100.2"]);
    }
}

/// Ten connections at once, whose hellos take two segments, cut into three files.
fn thirds() -> (Timed, [Vec<u8>; 3]) {
    let mut packets = Vec::new();
    for place in 0..10 {
        let client = (A.0, 50_000 + place);
        let start = f64::from(place) * 1e-4;
        let hello = client_hello("whole.example", 1500);
        let mut own = connection(start, client, B, &hello);
        let half = |from: usize, to: usize| {
            ipv4(client, B, 6, &segment(client, B, ACK, (1 + from as u32, 1), &hello[from..to]))
        };
        own.splice(3..4, [(start + 0.03, half(0, 1000)), (start + 0.035, half(1000, hello.len()))]);
        packets.extend(own);
    }
    packets.sort_by(|a, b| a.0.total_cmp(&b.0));
    let files = [0..40, 40..60, 60..90].map(|range| pcap(RAW, packets[range].to_vec()));
    (packets, files)
}

#[test]
fn consecutive_files_join_up_and_are_one_class() {
    let (packets, files) = thirds();
    let whole = Lab::one(pcap(RAW, packets));
    for (names, class) in [
        (
            [
                "ring_00009_20231114221320.pcap",
                "ring_00010_20231114221321.pcap",
                "ring_00011_20231114221322.pcap",
            ],
            "ring",
        ),
        (["dump.pcap", "dump.pcap1", "dump.pcap2"], "dump"),
        (["part-9.pcap", "part-10.pcap", "part-11.pcap"], "part"),
        (["start.pcap", "middle.pcap", "end.pcap"], "start"),
    ] {
        let lab =
            Lab::of(&[(names[2], &files[2]), (names[0], &files[0]), (names[1], &gzip(&files[1]))]);
        for column in ["packets", "server", "fwd_rtt", "duration"] {
            assert_eq!(texts(&lab.table(""), column), texts(&whole.table(""), column), "{class}");
        }
        assert_eq!(block_on(lab.run("").labelled()).unwrap().classes, [class]);
        assert_eq!(lab.table(&lab.fix("", "Keep them apart")).row_count(), 30);
        let downloaded = |lab: &Lab| {
            let experiment = lab.experiment("");
            let selection =
                Some(Selection { experiment: experiment.clone(), target: Target::Class(0) });
            let question =
                Question { experiment, selection, query: Query::Download(Format::Capture) };
            Download::try_from(block_on(panels::answer(&lab.engine, &question)).unwrap())
                .ok()
                .unwrap()
                .bytes
        };
        assert_eq!(downloaded(&lab), downloaded(&whole));
    }
}

#[test]
fn recordings_that_only_follow_each_other_stay_classes() {
    let background = |time: f64, seq| (time, tcp((A.0, 40_001), B, ACK, (seq, 1), 10));
    let recording = |start: f64, seq: u32| {
        let own = (0..5)
            .flat_map(|place| visit(start + f64::from(place) / 10.0, 50_000 + seq as u16 + place));
        pcap(RAW, [background(start, seq)].into_iter().chain(own))
    };
    let classes = |names: [&str; 2], start, seq| {
        let lab = Lab::of(&[(names[0], &recording(0.0, 1)), (names[1], &recording(start, seq))]);
        (lab.report("")["classes"].clone(), lab.notices(""))
    };
    assert_eq!(
        classes(["take-1", "take-2"], 60.0, 11),
        (json!(["take-1", "take-2"]), String::new())
    );
    assert_eq!(
        classes(["take-1", "take-2"], 0.6, 900),
        (json!(["take-1", "take-2"]), String::new())
    );
    let (apps, notices) = classes(["chat", "video"], 0.6, 11);
    assert_eq!(apps, json!(["chat", "video"]));
    assert_says(&notices, &["video starts where chat stops", "join=all"]);
}

#[test]
fn a_packet_with_a_stray_time_gets_a_notice_and_a_fix() {
    for (stray, date) in [(-EPOCH_SECONDS, "1970-01-01"), (4e8, "2036-07-18")] {
        let file = pcap(RAW, [visit(0.0, 50_000), visit(2.0, 50_001)].concat());
        let seconds = ((EPOCH_SECONDS + stray) as u32).to_le_bytes();
        let lab = Lab::one([&file[..], &seconds, &record(0.0, &udp(A, B, 1), 29)[4..]].concat());
        assert_says(&lab.notices(""), &[&format!("1 packet dated {date}")]);
        assert_says(&lab.refusal("rows=windows"), &["stray_times=drop"]);
        let fixed = lab.fix("rows=windows", "Leave it out");
        assert_eq!(numbers(&lab.table(&fixed), "packets"), [8.0, 0.0, 8.0]);
        assert_eq!(
            block_on(lab.run(&fixed).labelled()).unwrap().dataset.accounts[0].skipped,
            [("with a stray time".into(), 1)]
        );
    }
}
