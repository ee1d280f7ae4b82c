//! Filters and formulas.

use crate::support::*;
use crate::wire::*;

const TABLE: &str = "host,Flow Bytes/s,sent,note\n10.0.0.1,10,4,first one\n10.9.0.2,20,40,\n192.0.2.3,,6,\"say \"\"hi\"\"\"\n";

#[test]
fn packet_filters_keep_what_tsharks_keep() {
    let lab = Lab::open([project("public/samples/apps/browsing-3.pcap.gz")]);
    let counts: serde_json::Map<_, _> =
        serde_json::from_slice(&unzipped(&project("tests/fixtures/tshark.filters.json"))).unwrap();
    for (filter, count) in counts {
        let kept = block_on(lab.run(&format!("rows=packets; filter={filter}")).table())
            .map_or_else(
                |problem| {
                    assert_says(&problem.0, &["no packets"]);
                    0
                },
                |table| table.row_count(),
            );
        assert_eq!(kept, count, "{filter}");
    }
}

#[test]
fn the_same_syntax_works_on_columns() {
    let lab = Lab::one(TABLE);
    for (filter, sent) in [
        ("host == 10.0.0.0/8", "4 40"),
        ("`Flow Bytes/s` > sent", "4"),
        ("flow_bytes_s != 10", "40"),
        ("!flow_bytes_s || sent in {1..4}", "4 6"),
        ("note contains \"\\\"hi\"", "6"),
        ("note matches “^FIRST” or sent == 6 and host == 10.0.0.1", "4"),
        ("row in {2, 3}", "40 6"),
    ] {
        assert_eq!(
            texts(&lab.table(&format!("filter={filter}")), "sent").join(" "),
            sent,
            "{filter}"
        );
    }
}

#[test]
fn a_packet_field_holds_for_a_row_if_it_does_for_one_packet() {
    let lab = Lab::one(steady([
        dns("a.example", None),
        tcp(A, B, SYN, (0, 0), 0),
        tcp(B, A, RST | ACK, (0, 1), 0),
    ]));
    assert_eq!(numbers(&lab.table("where=!dns && tcp.flags.reset == 1"), "packets"), [2.0]);
    assert_says(
        &lab.refusal("where=tcp.flags.syn == 1 && tcp.flags.reset == 1"),
        &["No flow passes"],
    );
}

#[test]
fn an_error_points_at_its_place() {
    let lab = Lab::one(steady([udp(A, B, 1)]));
    for (filter, message, place) in [
        ("udp && tcp.prot == 80", "Did you mean tcp.port?", 8),
        ("udp.port ==", "Expected a value", 12),
        ("udp.port == https", "\"https\" is not one", 13),
        ("(udp || dns", "Expected )", 12),
        ("udp 443", "Expected an operator", 5),
        ("ip.src == 10.0.0", "neither an address", 11),
        ("server contains \"né", "never closed", 17),
        ("server matches \"(\"", "no regular expression", 16),
    ] {
        let refusal = lab.refusal(&format!("filter={filter}"));
        assert_says(
            &refusal,
            &[message, &format!("(character {place})\n{filter}\n{}^", " ".repeat(place - 1))],
        );
    }
    assert_says(
        &lab.refusal(&format!("filter={}udp", "(".repeat(10_000))),
        &["nested more than 64"],
    );
}

#[test]
fn a_formula_follows_the_usual_precedence() {
    let table = Lab::one(TABLE).table("derive.0=a = -sent^2 + 2 * (1 + 1e-1); derive.1=b = sqrt(`Flow Bytes/s` - 1) / (a - a + 3)");
    assert_close(numbers(&table, "a"), [-13.8, -1597.8, -33.8], 1e-12, "a");
    assert_close(numbers(&table, "b"), [1.0, 19f64.sqrt() / 3.0, f64::NAN], 1e-12, "b");
    assert_says(&Lab::one(TABLE).refusal("derive.0=a = snt + 1"), &["Did you mean sent?"]);
}

#[test]
fn arithmetic_does_not_launder_a_port() {
    let lab = Lab::one(steady([udp(A, B, 1)]));
    let usage =
        block_on(lab.run("derive.0=service = dst_port + 1; derive.1=twice = bytes * 2").usage())
            .unwrap();
    let is_used = |name: &str| usage.used().any(|column| column.name == name);
    assert_eq!((is_used("service"), is_used("twice")), (false, true));
}

#[test]
fn a_value_of_the_wrong_type_is_an_error_and_never_an_empty_result() {
    let lab = Lab::one(steady([udp(A, B, 1)]));
    for (filter, message) in [
        ("ip.proto == tcp", "cannot be compared"),
        ("udp.port == 70000", "at most 65535"),
        ("udp.port == 44.3", "whole numbers"),
        ("udp.port contains \"44\"", "not text"),
        ("ip.src == ::1", "IPv4 addresses"),
        ("ip.src == 10.0.0.1-10.0.0.9", "neither an address"),
        ("ip.src == udp.port", "cannot be compared"),
        ("ip.addr contains \"10\"", "not text"),
        ("eth.src == 02:00:00", "not a MAC address"),
        ("udp == 1", "either there or not"),
        ("udp contains hello", "quotation marks"),
        ("dns contains \"a\"", "cannot be searched"),
        ("dns.qry.name == dns.resp.name", "Nothing here is called"),
        ("ip.src & 1", "whole numbers"),
        ("udp.port in {}", "Expected a value"),
        ("src_ip == video", "neither an address"),
    ] {
        assert_says(&lab.refusal(&format!("filter={filter}")), &[message]);
    }
    assert_says(&Lab::one(TABLE).refusal("filter=note > 5"), &["holds text, not numbers"]);
}

#[test]
fn columns_compare_with_each_other_and_with_addresses_in_any_spelling() {
    let lab = Lab::one(
        "n,src,dst,mac,proto,flags,answers\n1,10.0.0.1,10.0.0.1,02:AA:00:00:00:01,6,0x12,\"192.0.2.1,192.0.2.2\"\n2,10.0.0.9,10.0.0.2,02:aa:00:00:00:02,17,0x10,192.0.2.3\n",
    );
    for (filter, kept) in [
        ("src == dst", "1"),
        ("src > dst", "2"),
        ("src in {10.0.0.2..10.0.0.10}", "2"),
        ("src not in {10.0.0.0/30}", "2"),
        ("mac == 02-aa-00-00-00-01", "1"),
        ("proto == UDP", "2"),
        ("flags & 0x02", "1"),
        ("answers == 192.0.2.2", "1"),
    ] {
        assert_eq!(texts(&lab.table(&format!("filter={filter}")), "n").concat(), kept, "{filter}");
    }
}

const EXPORT: &str = "No.,Time,Source,Destination,Protocol,Length,Info,Src_port,Dst_port
1,0.0,10.0.0.1,10.0.0.2,TCP,74,50000 > 3306 [SYN] Seq=0 Win=1 Len=0,50000,3306
2,0.1,10.0.0.2,10.0.0.1,Unheard-of,140,Server Greeting,3306,50000
3,0.2,10.0.0.1,10.0.0.2,TCP,66,50000 > 3306 [ACK] Seq=1 Ack=75 Win=1 Len=0,50000,3306
4,0.3,10.0.0.1,10.0.0.53,DNS,70,Standard query 0x0001 AAAA a.example,50001,53
5,0.4,10.0.0.53,10.0.0.1,DNS,70,Standard query response 0x0001 No such name AAAA a.example,53,50001
";

#[test]
fn an_unlisted_protocol_stays_in_its_connection() {
    let lab = Lab::one(EXPORT);
    assert_eq!(numbers(&lab.table(""), "packets"), [3.0, 2.0]);
    assert_eq!(numbers(&lab.table("filter=tcp.port == 3306"), "packets"), [3.0]);
    let failed = lab.table("rows=packets; filter=dns.flags.rcode == 3 && dns.qry.type == 28");
    assert_eq!(texts(&failed, "dns_name"), ["a.example"]);
    assert_eq!(lab.notices("filter=udp.port == 53").lines().count(), 0);
}

#[test]
fn an_export_says_what_a_filter_cannot_see_in_it() {
    let lines = EXPORT.lines().map(|line| line.rsplitn(3, ',').last().unwrap());
    let lab = Lab::one(Vec::from_iter(lines).join("\n"));
    assert_says(&lab.refusal("filter=udp.port == 53"), &["does not show ports in 2 rows (2 DNS)"]);
    assert_says(&lab.notices("filter=tcp.port == 3306"), &["ports in 1 row (1 Unheard-of)"]);
    assert_says(&lab.notices("where=tcp.port == 3306"), &["does not show ports"]);
    for filter in ["ip.ttl > 1", "http.host", "tcp.stream == 0", "tcp contains \"GET\""] {
        assert_says(&lab.refusal(&format!("filter={filter}")), &["CSV export"]);
    }
}

#[test]
fn an_export_that_was_edited_reads_alike_or_says_what_is_missing() {
    let packets = |text: &str| Lab::one(text).table("rows=packets");
    let edited = EXPORT.replace("TCP", "tcp").replace("query ", "query\u{a0}");
    for column in ["ip_protocol", "tcp_flags", "dns_name"] {
        assert_eq!(texts(&packets(&edited), column), texts(&packets(EXPORT), column));
    }
    assert_says(
        &Lab::one(EXPORT.replace(",140,", ",,")).notices(""),
        &["1 packet without a length"],
    );
}

#[test]
fn an_export_of_the_displayed_packets_keeps_their_numbers_and_times() {
    let lab = Lab::one(
        "No.,Time,Source,Destination,Protocol,Length,Info\n1000,48.9,10.0.0.1,10.0.0.2,TLSv1.2,99,Client Hello\n1200,61.0,Cisco_01:02:03,Spanning-tree_00,STP,60,Conf\n",
    );
    let kept =
        |filter: &str| numbers(&lab.table(&format!("rows=packets; filter={filter}")), "number");
    for filter in ["frame.number <= 1100", "frame.time_relative < 60", "ip"] {
        assert_eq!(kept(filter), [1000.0], "{filter}");
    }
    assert_says(&lab.refusal("filter=frame.time_delta > 1"), &["only some"]);
    assert_says(&lab.refusal("filter=gre"), &["topmost"]);
    assert_says(
        &lab.refusal("filter=tls.handshake.extensions_server_name"),
        &["does not show the server name"],
    );
}
