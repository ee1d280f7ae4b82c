//! Which packets make a flow, and what is measured of it.

use std::collections::BTreeMap;

use crate::support::*;
use crate::wire::*;

fn first(table: &pcaplab::table::Table, names: &str) -> Vec<f64> {
    names.split(' ').map(|name| numbers(table, name)[0]).collect()
}

#[test]
fn fragments_join_their_datagram_and_never_invent_ports() {
    let whole = datagram(A, B, &[0x46; 40]);
    let fragment = |place: usize| {
        let mut packet = ipv4(A, B, 17, &whole[place * 16..][..16]);
        packet[6..8].copy_from_slice(
            &(if place < 2 { 0x2000 } else { 0 } | (place as u16 * 2)).to_be_bytes(),
        );
        packet
    };
    for order in [[0, 1, 2], [2, 1, 0]] {
        let lab = Lab::one(steady(order.map(fragment)));
        assert_eq!(lab.table("").row_count(), 1);
        assert_eq!(first(&lab.table(""), "packets dst_port fwd_payload_bytes"), [3.0, 443.0, 40.0]);
        assert_eq!(texts(&lab.table("rows=packets"), "src_port").concat(), "40000");
    }
}

#[test]
fn a_close_stays_in_its_flow_and_a_new_syn_starts_another() {
    let connection = [
        tcp(A, B, SYN, (0, 0), 0),
        tcp(B, A, SYN | ACK, (0, 1), 0),
        tcp(A, B, ACK, (1, 1), 0),
        tcp(A, B, ACK | PSH, (1, 1), 10),
        tcp(B, A, FIN | ACK, (1, 11), 0),
        tcp(A, B, ACK, (11, 2), 0),
        tcp(A, B, FIN | ACK, (11, 2), 0),
        tcp(B, A, ACK, (2, 12), 0),
    ];
    let table =
        Lab::one(steady(connection.into_iter().chain([tcp(A, B, SYN, (0, 0), 0)]))).table("");
    assert_eq!([numbers(&table, "packets"), numbers(&table, "fin")], [[8.0, 1.0], [2.0, 0.0]]);
}

#[test]
fn a_refused_syn_that_is_retried_is_one_flow() {
    let attempt = [tcp(A, B, SYN, (9, 0), 0), tcp(B, A, RST | ACK, (0, 10), 0)];
    let table = Lab::one(steady([attempt.clone(), attempt].concat())).table("");
    assert_eq!(first(&table, "packets syn rst fwd_retransmissions"), [4.0, 2.0, 2.0, 1.0]);
}

#[test]
fn the_first_packet_counts_like_any_other() {
    let table = Lab::one(steady([
        tcp(A, B, ACK, (1, 1), 100),
        tcp(A, B, ACK | PSH, (101, 1), 200),
        tcp(B, A, ACK | PSH, (1, 301), 300),
    ]))
    .table("");
    assert_eq!(
        first(&table, "fwd_packets bwd_packets payload_mean fwd_psh bwd_psh"),
        [2.0, 1.0, 200.0, 1.0, 1.0]
    );
    assert_eq!(
        first(&table, "fwd_initial_bytes fwd_segment_min size_median"),
        [300.0, 100.0, 240.0]
    );
}

#[test]
fn records_out_of_order_do_not_swap_client_and_server() {
    let lab = Lab::one(pcap(
        RAW,
        [(1.000_010, tcp(B, A, SYN | ACK, (0, 1), 0)), (1.0, tcp(A, B, SYN, (0, 0), 0))],
    ));
    assert_eq!(texts(&lab.table(""), "src_ip"), ["10.0.0.1"]);
    assert_eq!(first(&lab.table(""), "gap_mean fwd_rtt"), [1e-5, 1e-5]);
    assert_says(&lab.notices(""), &["1 packet stored out of time order"]);
}

#[test]
fn a_capture_that_starts_with_the_server_still_finds_the_client() {
    assert_eq!(
        numbers(&Lab::one(steady([tcp(B, A, ACK, (1, 1), 10)])).table(""), "dst_port"),
        [443.0]
    );
}

#[test]
fn undefined_rates_are_missing_and_never_reach_a_model() {
    let client = |port| (A.0, port);
    let packets = [
        (0.0, tcp(client(2001), B, SYN, (0, 0), 0)),
        (1.0, udp(client(2002), B, 1)),
        (1.0, udp(client(2002), B, 2)),
        (2.0, udp(A, B, 5)),
        (3.0, udp(A, B, 9)),
        (2.0, udp(client(2003), B, 5)),
        (6.0, udp(client(2003), B, 9)),
    ];
    let lab = Lab::one(pcap(RAW, packets));
    assert_eq!(texts(&lab.table(""), "packets_per_s"), ["", "", "2", "0.5"]);
    assert_eq!(texts(&lab.table(""), "gap_mean"), ["", "0", "1", "4"]);
    let fit = block_on(lab.run("model=kmeans; n_clusters=2; log=0; scale=0").fit()).unwrap();
    assert!(fit.prepared.x.iter().all(|value| value.is_finite() && *value >= 0.0));
    assert_eq!(fit.prepared.x[(0, fit.recipe().position("packets_per_s").unwrap())], 1.25);
}

#[test]
fn timeouts_directions_and_pairs() {
    let times = [0.0, 1.0, 700.0, 701.0, 702.0];
    let packets = times
        .iter()
        .enumerate()
        .map(|(place, &time)| (time, if place % 2 == 0 { udp(A, B, 1) } else { udp(B, A, 1) }));
    let lab = Lab::one(pcap(RAW, packets.chain([(703.0, udp((A.0, 5000), B, 1))])));
    let packets = |settings| numbers(&lab.table(settings), "packets");
    assert_eq!(packets(""), [2.0, 3.0, 1.0]);
    assert_eq!(packets("idle_timeout=none"), [5.0, 1.0]);
    assert_eq!(packets("idle_timeout=none; active_timeout=701.5"), [4.0, 1.0, 1.0]);
    assert_eq!(packets("idle_timeout=none; direction=one-way"), [3.0, 2.0, 1.0]);
    assert_eq!(packets("min_packets=3"), [3.0]);
    assert_eq!(packets("rows=pairs"), [6.0]);
    assert_eq!(packets("rows=pairs; direction=one-way"), [4.0, 2.0]);
}

#[test]
fn round_trips_skip_what_was_resent_and_keep_alives_are_no_loss() {
    let packets = [
        (0.00, tcp(A, B, ACK, (u32::MAX - 4, 1), 10)),
        (0.02, tcp(B, A, ACK, (1, 5), 0)),
        (1.00, tcp(A, B, ACK, (5, 1), 10)),
        (1.50, tcp(A, B, ACK, (5, 1), 10)),
        (1.52, tcp(B, A, ACK, (1, 15), 0)),
        (9.00, tcp(A, B, ACK, (14, 1), 1)),
    ];
    let table = Lab::one(pcap(RAW, packets)).table("");
    assert_eq!(first(&table, "fwd_rtt fwd_rtt_samples fwd_retransmissions"), [0.02, 1.0, 1.0]);
    assert_close(first(&table, "fwd_jitter"), [(0.5 + 7.0) / 2.0], 1e-12, "jitter");
}

#[test]
fn sequences_have_one_width_and_mark_their_padding() {
    let short = steady([udp(A, B, 2), udp(B, A, 12)]);
    let long = steady((0..6).map(|place| udp(A, B, place)));
    let lab = Lab::of(&[("a", &short), ("b", &long)]);
    let table = lab.table("features=iat,size,direction,samp_num; first=4; bin=0.15");
    assert_eq!(
        [texts(&table, "size_2"), texts(&table, "size_3"), texts(&table, "iat_1")],
        [["40", "29"], ["", "30"], ["0.1", "0.1"]]
    );
    assert_eq!(
        [texts(&table, "direction_2"), texts(&table, "samp_num_1"), texts(&table, "samp_num_2")],
        [["-1", "1"], ["2", "2"], ["0", "1"]]
    );
    assert!(table.find("size_5").is_none());
    // Of 30, 40, 0, 0, the first frequency is 30 - 40i.
    assert_close(
        first(&lab.table("features=size; first=4; fft=1"), "size_fft_0 size_fft_1"),
        [70.0, 50.0],
        1e-12,
        "magnitudes",
    );
}

#[test]
fn the_samples_connections_match_tsharks() {
    let packets = Expected::read(&project("tests/fixtures/tshark.tsv.gz"), '\t');
    let [streams, lengths, times, payloads, ports] =
        ["tcp_stream", "length", "time", "tcp_len", "dst_port"].map(|name| packets.column(name));
    let mut by_stream: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    streams
        .iter()
        .enumerate()
        .filter(|(_, stream)| !stream.is_empty())
        .for_each(|(row, stream)| by_stream.entry(stream.parse().unwrap()).or_default().push(row));
    let number = |column: &[&str], row: usize| column[row].parse::<f64>().unwrap();
    let expected = |measure: &dyn Fn(&[usize]) -> f64| {
        by_stream.values().map(|rows| measure(rows)).collect::<Vec<_>>()
    };
    let bytes = |rows: &[usize]| rows.iter().map(|&row| number(&lengths, row)).sum::<f64>();
    let spread = |rows: &[usize]| {
        (rows
            .iter()
            .map(|&row| (number(&lengths, row) - bytes(rows) / rows.len() as f64).powi(2))
            .sum::<f64>()
            / rows.len() as f64)
            .sqrt()
    };
    let sent = |rows: &[usize]| {
        rows.iter().filter(|&&row| ports[row] == "443").map(|&row| number(&payloads, row)).sum()
    };

    let table = Lab::open([project("public/samples/apps/browsing-3.pcap.gz")]).table("filter=tcp");
    assert_eq!(numbers(&table, "packets"), expected(&|rows| rows.len() as f64));
    assert_eq!(numbers(&table, "bytes"), expected(&bytes));
    assert_eq!(numbers(&table, "fwd_payload_bytes"), expected(&sent));
    assert_close(numbers(&table, "size_std"), expected(&spread), 1e-9, "size_std");
    assert_close(
        numbers(&table, "duration"),
        expected(&|rows| number(&times, rows[rows.len() - 1]) - number(&times, rows[0])),
        1e-6,
        "duration",
    );
}
