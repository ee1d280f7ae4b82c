//! netml's and nPrint's formats.

use pcaplab::table::{Role, Table, Values};

use crate::support::*;
use crate::wire::*;

const CAPTURES: [(&str, &str); 3] =
    [("demo-668", "pcapng"), ("edge", "pcap"), ("port80-400", "pcap")];

fn bits(table: &Table, field: &str, row: usize) -> u64 {
    let columns = table
        .columns
        .iter()
        .filter(|column| column.family.as_deref() == Some(&format!("{field}_*")));
    columns.fold(0, |number, column| {
        number * 2 + u64::try_from(column.values.number(row) as i64).unwrap()
    })
}

#[test]
fn nprint_finds_tcp_under_tags_and_ip_options() {
    let (from, to) = ((A.0, 1234), (B.0, 80));
    let plain = tcp(from, to, ACK, (0xaabb_ccdd, 0), 3);
    let mut with_options = ipv4(from, to, 6, &[&[1, 1, 1, 0], &plain[20..]].concat());
    with_options[0] = 0x46;
    let frames = [
        ethernet(0x0800, &plain),
        ethernet(0x8100, &[&[0, 5, 8, 0][..], &plain].concat()),
        ethernet(0x0800, &with_options),
    ];
    let table = Lab::one(pcap(ETHERNET, frames.map(|frame| (0.0, frame))))
        .table("rows=packets; features=nprint; nprint=eth,ipv4,ipv6,tcp,udp,icmp; payload=4");
    for row in 0..3 {
        assert_eq!(
            ["tcp_sprt", "tcp_dprt", "tcp_seq"].map(|field| bits(&table, field, row)),
            [1234, 80, 0xaabb_ccdd]
        );
    }
    assert_eq!(
        table.columns.iter().filter(|column| matches!(*column.values, Values::Bit(..))).count(),
        1520 + 32
    );
    assert_eq!(
        [numbers(&table, "ipv4_opt_7"), numbers(&table, "udp_len_0")],
        [[-1.0, -1.0, 1.0], [-1.0; 3]]
    );
    assert_eq!(
        [numbers(&table, "payload_bit_23"), numbers(&table, "payload_bit_24")],
        [[1.0; 3], [-1.0; 3]]
    );
}

#[test]
fn nprint_of_a_flow_puts_its_first_packets_side_by_side() {
    let file =
        gzip(&steady([tcp(A, B, SYN, (0, 0), 0), udp(A, B, 1), tcp(B, A, SYN | ACK, (0, 1), 0)]));
    let table = Lab::one(file).table("features=nprint; nprint_packets=2");
    assert_eq!(
        [numbers(&table, "pkt1_tcp_ackf_0"), numbers(&table, "pkt2_tcp_ackf_0")],
        [[0.0, -1.0], [1.0, -1.0]]
    );
    assert_eq!(
        ["pkt1_ipv4_src_0", "pkt2_tcp_dprt_3"].map(|name| table.column(name).unwrap().role),
        [Role::Address, Role::Port]
    );
}

#[test]
fn netml_rows_keep_its_quirks_and_say_what_they_cost() {
    let v6 = |port| ipv6([1, 2], 17, &datagram((A.0, port), B, b"x"));
    let cut_flow = [0.0, 1.0, 700.0, 701.0, 702.0].map(|time| (time, udp(A, B, 10)));
    let others =
        [(0.0, v6(1)), (0.1, v6(1)), (0.2, v6(2)), (0.3, v6(2)), (5.0, tcp(A, B, SYN, (0, 0), 0))];
    let lab = Lab::one(pcap(RAW, cut_flow.into_iter().chain(others)));
    let table = lab.table("rows=netml; q_interval=1");
    assert_eq!(
        [texts(&table, "num_pkts"), texts(&table, "src_ip")],
        [["2", "4"], ["10.0.0.1", ""]]
    );
    let account =
        &block_on(lab.run("rows=netml; q_interval=1").labelled()).unwrap().dataset.accounts[0];
    assert_eq!(
        (account.used, account.skipped.iter().map(|skip| skip.1).collect::<Vec<_>>()),
        (6, vec![3, 1])
    );
    assert_says(&lab.notices("rows=netml"), &["merges all IPv6"]);
    // Times are floats before they are subtracted.
    assert_eq!(
        numbers(&lab.table("rows=netml; q_interval=1; features=iat"), "iat_1")[1],
        (EPOCH_SECONDS + 0.1) - EPOCH_SECONDS
    );
}

#[test]
fn netml_widths_that_differ_by_file_do_not_give_the_file_away() {
    let flow = |packets| steady((0..packets).map(|place| udp(A, B, place)));
    let lab = Lab::of(&[("a", &flow(3)), ("b", &flow(5))]);
    let usage = block_on(lab.run("rows=netml; features=size").usage()).unwrap();
    assert_eq!(
        usage.used().map(|column| column.name.as_str()).collect::<Vec<_>>(),
        ["size_1", "size_2", "size_3"]
    );
    assert_eq!(numbers(&lab.table("rows=netml; features=size; first=5"), "size_5"), [0.0, 32.0]);
}

#[test]
#[ignore = "needs PCAPLAB_DATA"]
fn every_netml_golden_is_reproduced() {
    let mut compared = 0;
    for (capture, ending) in CAPTURES {
        let lab = Lab::open([data(&format!("golden/{capture}.{ending}"))]);
        for path in files_in(&data("golden")) {
            let name = path.file_name().unwrap().to_str().unwrap();
            let Some(kind) = name
                .strip_prefix(&format!("{capture}.netml."))
                .and_then(|rest| rest.strip_suffix(".csv"))
            else {
                continue;
            };
            let settings = kind.replace("-fft", "; fft=1").replace("-header", "; header_fields=1");
            let (table, expected) = (
                lab.table(&format!("rows=netml; features={settings}")),
                Expected::read(&path, ','),
            );
            let parsed = |column: &str| {
                expected
                    .column(column)
                    .iter()
                    .map(|cell| cell.parse::<f64>().unwrap())
                    .collect::<Vec<_>>()
            };
            assert_eq!(texts(&table, "src_ip"), expected.column("src"), "{name}");
            assert_close(
                numbers(&table, "dst_port").into_iter().map(|port| port.max(-1.0)),
                parsed("dport"),
                0.0,
                name,
            );
            assert_close(numbers(&table, "start"), parsed("first_time"), 1e-15, name);
            let features: Vec<_> =
                table.columns.iter().filter(|column| column.role == Role::Feature).collect();
            assert_eq!(features.len(), expected.names.len() - 6, "{name}");
            for (own, theirs) in features.iter().zip(&expected.names[6..]) {
                assert_close(
                    numbers(&table, &own.name),
                    parsed(theirs),
                    1e-9,
                    &format!("{} in {name}", own.name),
                );
            }
            compared += 1;
        }
    }
    assert_eq!(compared, 23);
}

#[test]
#[ignore = "needs PCAPLAB_DATA"]
fn netml_rows_of_the_course_captures_match_the_reference() {
    for (name, rows, packets, width) in [
        ("port443", 4, 2496, 1404),
        ("port80", 148, 2347, 31),
        ("uchicagocs-20220922", 2, 2544, 2026),
    ] {
        let table = Lab::open([data(&format!("course/{name}.pcap"))])
            .table("rows=netml; features=stats,size");
        assert_eq!(
            (table.row_count(), numbers(&table, "num_pkts").iter().sum::<f64>()),
            (rows, f64::from(packets)),
            "{name}"
        );
        assert_eq!(
            table.columns.iter().filter(|column| column.name.starts_with("size_")).count(),
            width,
            "{name}"
        );
    }
}

/// The packets of edge.pcap, by number, where nPrint has a quirk that is not copied.
mod edge {
    /// nPrint gives these no row: VLAN tags, ICMPv6 and ARP.
    pub const DROPPED: &[usize] = &[49, 50, 53, 55];
    /// nPrint reads their payload from the wrong place.
    pub const IPV6_TCP: &[usize] = &[52];
    /// nPrint reads their data as a transport header.
    pub const LATER_FRAGMENTS: &[usize] = &[58, 59];
}

#[test]
#[ignore = "needs PCAPLAB_DATA"]
fn every_nprint_golden_is_reproduced() {
    for ((capture, ending), (kind, settings)) in CAPTURES.into_iter().flat_map(|capture| {
        [("4t", ""), ("all", "nprint=eth,ipv4,ipv6,tcp,udp,icmp; payload=20")]
            .map(|kind| (capture, kind))
    }) {
        let table = Lab::open([data(&format!("golden/{capture}.{ending}"))])
            .table(&format!("rows=packets; features=nprint; {settings}"));
        let expected =
            Expected::read(&data(&format!("golden/{capture}.nprint.{kind}.csv.gz")), ',');
        let bits: Vec<_> = table
            .columns
            .iter()
            .filter(|column| matches!(*column.values, Values::Bit(..)))
            .collect();
        let first_bit = expected.names.len() - bits.len();
        assert_eq!(
            bits.iter().map(|column| &column.name).collect::<Vec<_>>(),
            expected.names[first_bit..].iter().collect::<Vec<_>>()
        );

        let is_in = |list: &[usize], row: usize| capture == "edge" && list.contains(&(row + 1));
        let protocols = numbers(&table, "ip_protocol");
        let rows: Vec<usize> = (0..table.row_count())
            .filter(|&row| [1.0, 6.0, 17.0].contains(&protocols[row]) && !is_in(edge::DROPPED, row))
            .collect();
        assert_eq!(rows.len(), expected.rows.len(), "{capture}");
        for (&row, line) in rows.iter().zip(&expected.rows) {
            for (column, cell) in bits.iter().zip(&line[first_bit..]) {
                let is_above_ip =
                    !["eth", "ipv4", "ipv6"].iter().any(|header| column.name.starts_with(header));
                let is_quirk = is_in(edge::IPV6_TCP, row) && column.name.starts_with("payload")
                    || is_in(edge::LATER_FRAGMENTS, row) && is_above_ip;
                assert!(
                    is_quirk || column.values.text(row).unwrap() == *cell,
                    "{} of packet {} in {capture}",
                    column.name,
                    row + 1
                );
            }
        }
        if kind == "all" {
            let stamps = expected
                .column("tv_sec")
                .into_iter()
                .zip(expected.column("tv_usec"))
                .map(|(seconds, micros)| format!("{seconds}.{micros:0>6}000"));
            let times = texts(&table, "time");
            assert!(rows.iter().map(|&row| times[row].clone()).eq(stamps), "times of {capture}");
        }
    }
}
