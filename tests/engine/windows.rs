use crate::support::*;
use crate::wire::*;

fn lab() -> Lab {
    let (other_host, other_server) = (([10, 0, 0, 2], 1), ([203, 0, 113, 9], 80));
    Lab::one(pcap(
        RAW,
        [
            (0.0, dns("a.example", None)),
            (0.5, udp(A, B, 72)),
            (0.9, udp(other_host, other_server, 72)),
            (3.0, tcp(B, A, ACK, (1, 1), 60)),
            (3.1, tcp(B, A, ACK, (61, 1), 60)),
            (3.2, tcp(B, A, ACK, (121, 1), 0)),
            (4.2, tcp(B, A, ACK, (121, 1), 60)),
        ],
    ))
}

#[test]
fn empty_windows_are_kept_as_zeros() {
    let table = lab().table("rows=windows");
    assert_eq!(numbers(&table, "packets"), [3.0, 0.0, 0.0, 3.0, 1.0]);
    assert_eq!(numbers(&table, "down_bytes_per_s"), [0.0, 0.0, 0.0, 240.0, 100.0]);
    assert_eq!(texts(&table, "peers_change"), ["", "-3", "0", "1", "0"]);
    assert_eq!(numbers(&table, "dns_lookups"), [1.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(numbers(&table, "segments"), [0.0, 0.0, 0.0, 1.0, 1.0]);
}

#[test]
fn windows_can_be_cut_by_packets_bytes_or_host() {
    assert_eq!(
        numbers(&lab().table("rows=windows; window_by=packets; window_packets=3"), "packets"),
        [3.0, 3.0, 1.0]
    );
    assert_eq!(
        numbers(&lab().table("rows=windows; window_by=bytes; window_bytes=200"), "bytes"),
        [255.0, 200.0, 140.0]
    );
    let table = lab().table("rows=windows; window=2; per_host=1");
    assert_eq!(texts(&table, "host"), ["10.0.0.1", "10.0.0.1", "10.0.0.1", "10.0.0.2"]);
    assert_eq!(numbers(&table, "packets"), [2.0, 3.0, 1.0, 1.0]);
}

#[test]
fn groups_do_not_overlap_and_account_for_what_is_left_over() {
    let lab = lab();
    let table = lab.table("rows=windows; group=2");
    assert_eq!(
        [numbers(&table, "packets@1"), numbers(&table, "packets@2")],
        [[3.0, 0.0], [0.0, 3.0]]
    );
    let labelled = block_on(lab.run("rows=windows; group=2").labelled()).unwrap();
    assert_eq!((labelled.dataset.accounts[0].used, labelled.dataset.packets(1).len()), (6, 3));
    assert_says(&lab.refusal("rows=windows; group=9"), &["long enough for 9 windows"]);
}

#[test]
fn too_many_windows_are_refused_before_they_are_made() {
    let lab = Lab::one(pcap(RAW, [(0.0, udp(A, B, 1)), (1e8, udp(A, B, 1))]));
    assert_says(&lab.refusal("rows=windows"), &["more than 5,000,000 windows"]);
}

#[test]
fn a_packet_can_carry_its_senders_recent_activity() {
    let table = lab().table("rows=packets; features=context; window=2");
    assert_eq!(numbers(&table, "sender_peers"), [2.0, 2.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
    assert_eq!(numbers(&table, "sender_bytes_per_s")[3], 120.0);
    assert_close(
        numbers(&table, "sender_gap_change")[5..].to_vec(),
        [0.0, 0.9],
        1e-9,
        "change of gap",
    );
}

#[test]
fn windows_cover_the_whole_file_whatever_the_filter() {
    let table = lab().table("rows=windows; window=2; filter=tcp.len == 0");
    assert_eq!(numbers(&table, "packets"), [0.0, 1.0, 0.0]);
    assert_eq!(texts(&table, "start"), texts(&lab().table("rows=windows; window=2"), "start"));
    let per_host = lab().table("rows=windows; window=2; per_host=1; filter=tcp");
    assert_eq!(numbers(&per_host, "elapsed"), [2.0, 4.0]);
}
