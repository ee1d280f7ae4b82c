//! Reading capture files and decoding their packets.

use pcaplab::table::Table;

use crate::support::*;
use crate::wire::*;

fn packets(file: impl AsRef<[u8]>) -> std::rc::Rc<Table> {
    Lab::one(file).table("rows=packets")
}

fn exchange() -> Vec<Vec<u8>> {
    vec![
        tcp(A, B, SYN, (0, 0), 0),
        tcp(B, A, SYN | ACK, (0, 1), 0),
        tcp(A, B, ACK, (1, 1), 30),
        tcp(B, A, ACK, (1, 31), 50),
    ]
}

#[test]
fn a_packet_cut_by_the_snap_length_keeps_its_wire_length() {
    let frame = ethernet(0x0800, &tcp(A, B, ACK, (1, 1), 1460));
    let table = packets([pcap_header(ETHERNET, 96), record(0.0, &frame[..96], 1514)].concat());
    assert_eq!(
        ["length", "captured", "payload"].map(|name| numbers(&table, name)),
        [[1514.0], [96.0], [1460.0]]
    );
}

#[test]
fn a_record_over_the_snap_length_is_read_with_one_warning() {
    let records = [60, 2000, 60].map(|len| record(0.0, &udp(A, B, len - 28), len));
    let lab = Lab::one([pcap_header(RAW, 1500), records.concat()].concat());
    assert_eq!(numbers(&lab.table("rows=packets"), "length"), [60.0, 2000.0, 60.0]);
    assert_eq!(lab.notices("").lines().count(), 1);
    assert_says(&lab.notices(""), &["1 packet longer than"]);
}

#[test]
fn each_interface_has_its_own_link_type_and_clock() {
    let packet = udp(A, B, 4);
    let file = [
        section(),
        interface(ETHERNET, &option(2, b"not UTF-8: \xff")),
        interface(RAW, &option(9, &[9])),
        interface(RAW, &[option(9, &[0x80 | 10]), option(14, &100u64.to_le_bytes())].concat()),
        enhanced(0, 1_000_000, &ethernet(0x0800, &packet), &[]),
        enhanced(1, 1_500_000_000, &packet, &[]),
        enhanced(2, 512, &packet, &[]),
        simple(&ethernet(0x0800, &packet)),
    ];
    let table = packets(file.concat());
    assert_eq!(texts(&table, "time"), ["1.000000000", "1.500000000", "100.500000000", ""]);
    assert_eq!(numbers(&table, "dst_port"), [443.0; 4]);
}

#[test]
fn an_impossible_time_is_shown_as_it_is_and_never_used() {
    let packets =
        [1_000_000, u64::MAX, 3_000_000].map(|ticks| enhanced(0, ticks, &udp(A, B, 1), &[]));
    let lab = Lab::one([section(), interface(RAW, &[]), packets.concat()].concat());
    assert_eq!(numbers(&lab.table("rows=packets"), "time"), [1.0, u64::MAX as f64 / 1e6, 3.0]);
    assert_eq!(numbers(&lab.table(""), "duration"), [2.0]);
    assert_says(&lab.notices(""), &["1 packet with an impossible time"]);
}

#[test]
fn every_link_layer_gives_the_same_flow() {
    let snap = [0xaa, 0xaa, 3, 0, 0, 0, 8, 0];
    let wifi = [&[0x88, 1][..], &[0; 24], &snap].concat();
    let pktap =
        [&[108, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0][..], &[0; 96], &ethernet(0x0800, &[])].concat();
    let framings: [(&str, u32, Vec<u8>); 16] = [
        ("Ethernet", ETHERNET, ethernet(0x0800, &[])),
        ("Ethernet with FCS bits", 0x4400_0001, ethernet(0x0800, &[])),
        ("raw", RAW, vec![]),
        ("cooked", 113, [&[0, 0, 3, 4][..], &[0; 10], &[8, 0]].concat()),
        ("cooked 2", 276, [&[8, 0][..], &[0; 18]].concat()),
        ("loopback", 0, vec![2, 0, 0, 0]),
        ("OpenBSD loopback", 108, vec![0, 0, 0, 2]),
        ("two VLAN tags", ETHERNET, ethernet(0x88a8, &[0, 1, 0x81, 0, 0, 2, 8, 0])),
        ("MPLS", ETHERNET, ethernet(0x8847, &[0, 1, 0, 64, 0, 2, 1, 64])),
        ("PPPoE", ETHERNET, ethernet(0x8864, &[0x11, 0, 0, 1, 0, 0, 0, 0x21])),
        ("Wi-Fi", 105, wifi.clone()),
        ("radiotap", 127, [&[0, 0, 9, 0, 2, 0, 0, 0, 0][..], &wifi].concat()),
        ("PPI", 192, [&[0, 0, 8, 0, 105, 0, 0, 0][..], &wifi].concat()),
        ("pktap", 258, pktap),
        ("NFLOG", 239, vec![2, 0, 0, 5, 6, 0, 10, 0, b'x', 0, 0, 0, 0, 1, 9, 0]),
        ("NFLOG, big-endian", 239, vec![2, 0, 0, 5, 0, 8, 0, 1, 8, 0, 3, 0, 1, 0, 0, 9]),
    ];
    for (name, link_type, header) in framings {
        let frames = exchange().into_iter().map(|packet| (0.0, [&header[..], &packet].concat()));
        let table = Lab::one(pcap(link_type, frames)).table("");
        assert_eq!(
            ["packets", "ip_bytes", "dst_port"].map(|column| numbers(&table, column)),
            [[4.0], [240.0], [443.0]],
            "{name}"
        );
    }
}

#[test]
fn big_endian_nanosecond_and_modified_pcap_are_read() {
    let packet = udp(A, B, 4);
    let file = |magic: u32, extra: &[u8]| {
        let words = [magic, 0x0002_0004, 0, 0, 65_535, RAW, 5, 250, 32, 32];
        [&words.map(u32::to_be_bytes).concat(), extra, &packet].concat()
    };
    assert_eq!(texts(&packets(file(0xa1b2_3c4d, &[])), "time"), ["5.000000250"]);
    let modified = packets(file(0xa1b2_cd34, &[0; 8]));
    assert_eq!(
        [texts(&modified, "time"), texts(&modified, "src_ip")],
        [["5.000250000"], ["10.0.0.1"]]
    );
}

#[test]
fn what_cannot_be_read_is_refused_by_name_and_cause() {
    let refusals: [(&[u8], &str); 9] = [
        (b"", "empty"),
        (&pcap(RAW, []), "has no packets"),
        (&pcap_header(RAW, 96)[..10], "cut short inside its header"),
        (b"snoop\0\0\0\0\0\0\x02", "editcap"),
        (b"GMBU\0\x02", "Network Monitor"),
        (b"\n<!DOCTYPE html><html>", "web page"),
        (b"Dear diary.\nNothing happened today.\n", "not a capture"),
        (&[7, 0, 1, 2, 200], "not a capture"),
        (&gzip(&steady(exchange()))[..12], "gzip"),
    ];
    for (bytes, cause) in refusals {
        assert_says(&refusal("mine.pcap", bytes), &["mine.pcap: ", cause]);
    }
}

#[test]
fn an_unknown_link_type_is_named_and_its_packets_are_counted() {
    let lab = Lab::one(pcap(253, [(0.0, vec![1; 20]), (1.0, vec![2; 20])]));
    assert_says(&lab.notices(""), &["2 packets of link type 253 (NETLINK)"]);
    assert_says(&lab.refusal(""), &["no flows", "2 packets: not IP", "rows=packets"]);
    assert_eq!(numbers(&lab.table("rows=packets"), "length"), [20.0, 20.0]);
}

#[test]
fn a_file_cut_short_or_damaged_gives_what_came_before() {
    let whole = steady(exchange());
    let cut = Lab::one(&whole[..whole.len() - 5]);
    assert_eq!(cut.table("rows=packets").row_count(), 3);
    assert_says(&cut.notices(""), &["file: It is cut short inside packet 4", "first 3 packets"]);

    let damaged = Lab::one([whole, vec![0xff; 64]].concat());
    assert_eq!(damaged.table("rows=packets").row_count(), 4);
    assert_says(&damaged.notices(""), &["damaged at byte 328", "4.29 GB"]);
}

#[test]
fn a_cut_gzip_gives_every_packet_that_can_be_unzipped() {
    let zipped = std::fs::read(project("public/samples/apps/call-1.pcap.gz")).unwrap();
    let cut = &zipped[..zipped.len() / 2];
    let mut plain = Vec::new();
    std::io::Read::read_to_end(&mut flate2::read::GzDecoder::new(cut), &mut plain).unwrap_err();
    assert_eq!(packets(cut).row_count(), packets(plain).row_count());
    assert_says(&Lab::one(cut).notices(""), &["gzip data ends early"]);
}

#[test]
fn gzip_members_are_joined() {
    let whole = steady(exchange());
    assert_eq!(packets([gzip(&whole[..70]), gzip(&whole[70..])].concat()).row_count(), 4);
}

#[test]
fn padding_is_not_payload() {
    let frame = [ethernet(0x0800, &tcp(A, B, ACK, (1, 1), 0)), vec![0; 6], vec![0xde; 4]].concat();
    assert_eq!(numbers(&packets(pcap(ETHERNET, [(0.0, frame)])), "payload"), [0.0]);
}

#[test]
fn an_offloaded_segment_takes_its_length_from_the_frame() {
    let mut packet = tcp(A, B, ACK, (1, 1), 2920);
    packet[2..4].fill(0);
    let lab = Lab::one(
        [pcap_header(ETHERNET, 96), record(0.0, &ethernet(0x0800, &packet)[..96], 2974)].concat(),
    );
    assert_eq!(numbers(&lab.table("rows=packets"), "payload"), [2920.0]);
    assert_says(&lab.notices(""), &["segmentation offload"]);
}

#[test]
fn ports_and_flags_survive_cut_options() {
    let mut packet = tcp(A, B, SYN, (0, 0), 20);
    packet[32] = 0xa0;
    let table = packets([pcap_header(RAW, 44), record(0.0, &packet[..44], 60)].concat());
    assert_eq!(
        ["src_port", "tcp_flags", "payload"].map(|name| numbers(&table, name)),
        [[40_000.0], [2.0], [0.0]]
    );
}

#[test]
fn ipv6_extension_headers_are_skipped() {
    let hop_by_hop = [&[17, 0, 1, 4, 0, 0, 0, 0][..], &datagram(A, B, b"data")].concat();
    let table = packets(steady([ipv6([1, 2], 0, &hop_by_hop)]));
    assert_eq!(texts(&table, "dst_ip"), ["2001:db8::2"]);
    assert_eq!(
        ["ip_protocol", "dst_port", "payload"].map(|name| numbers(&table, name)),
        [[17.0], [443.0], [4.0]]
    );
}

#[test]
fn tunnels_and_quoted_headers_give_no_ports() {
    let inner = udp(A, B, 4);
    let table = packets(steady([
        ipv4(B, A, 47, &[&[0, 0, 8, 0][..], &inner].concat()),
        ipv4(B, A, 1, &[&[3, 3, 0, 0, 0, 0, 0, 0][..], &inner].concat()),
    ]));
    assert_eq!([texts(&table, "protocol"), texts(&table, "src_port")], [["GRE", "ICMP"], ["", ""]]);
}

#[test]
fn servers_are_named_by_tls_first_and_then_by_the_latest_dns_answer() {
    let hello = client_hello("Shop.example", 1600);
    let client = |port| (A.0, port);
    let file = steady([
        dns("old.example", Some(B.0)),
        tcp(client(1001), B, SYN, (0, 0), 0),
        dns("new.example", Some(B.0)),
        tcp(client(1002), B, SYN, (0, 0), 0),
        ipv4(A, B, 6, &segment(A, B, ACK, (1, 1), &hello[..1400])),
        ipv4(A, B, 6, &segment(A, B, ACK, (1401, 1), &hello[1400..])),
    ]);
    let lab = Lab::one(file);
    assert_eq!(texts(&lab.table(""), "server"), ["", "old.example", "new.example", "shop.example"]);
    assert_eq!(texts(&lab.table("rows=packets"), "dns_answers")[0], "198.51.100.2");
    assert_eq!(lab.table("rows=packets; server=SHOP, old").row_count(), 3);
}

#[test]
fn the_sample_reads_as_it_does_in_tshark() {
    let expected = Expected::read(&project("tests/fixtures/tshark.tsv.gz"), '\t');
    let table =
        Lab::open([project("public/samples/apps/browsing-3.pcap.gz")]).table("rows=packets");
    for name in &expected.names[..15] {
        assert!(texts(&table, name) == expected.column(name), "{name}");
    }
    // Karn's rule drops some round trips that tshark times, but every one that is kept must agree.
    let timed = numbers(&table, "rtt")
        .into_iter()
        .zip(expected.column("ack_rtt"))
        .filter(|(own, _)| !own.is_nan());
    let (own, theirs): (Vec<f64>, Vec<f64>) =
        timed.map(|(own, theirs)| (own, theirs.parse().unwrap_or(f64::NAN))).unzip();
    assert!(
        own.len() * 10
            > 9 * expected.column("ack_rtt").iter().filter(|rtt| !rtt.is_empty()).count()
    );
    assert_close(own, theirs, 1e-6, "round trips");
}

#[test]
#[ignore = "needs PCAPLAB_DATA"]
fn every_public_capture_agrees_with_tshark_cell_by_cell() {
    let mut compared = 0;
    for path in files_in(&data("captures")).iter().filter(|path| !path.ends_with("SOURCES.tsv")) {
        let name = path.file_name().unwrap().to_str().unwrap();
        let cause = [
            ("refuse-snoop", "snoop"),
            ("refuse-netmon", "Network Monitor"),
            ("ng-no-packets", "no packets"),
        ];
        if let Some((_, cause)) = cause.iter().find(|(start, _)| name.starts_with(start)) {
            assert_says(&open(path).err().unwrap().0, &[name, cause]);
            continue;
        }
        let expected = Expected::read(&data(&format!("captures/expected/{name}.tsv.gz")), '\t');
        let table = Lab::open([path]).table("rows=packets; tunnels=outer");
        assert_eq!(table.row_count(), expected.rows.len(), "{name}");
        for column in &expected.names {
            for (row, (own, theirs)) in
                texts(&table, column).iter().zip(expected.column(column)).enumerate()
            {
                // A file with times that are millennia away has them as floats.
                let is_same_float = column == "time"
                    && name.starts_with("ng-sll")
                    && (own.parse::<f64>().unwrap() - theirs.parse::<f64>().unwrap()).abs() < 1e-6;
                assert!(
                    own == theirs || is_same_float,
                    "{column} of packet {} in {name}: {own}, not {theirs}",
                    row + 1
                );
            }
        }
        compared += 1;
    }
    assert!(compared >= 42);
}
