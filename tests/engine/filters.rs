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
