//! Labels from a table of connections, whose 5-tuples recur.

use crate::support::*;
use crate::wire::*;

/// Two ports, each used twice: at 12:30, 13:00, 14:00 and 18:30 UTC on 15 November.
const USES: [(u16, f64, &str); 4] = [
    (50_000, 12.5, "BENIGN"),
    (50_001, 13.0, "BENIGN"),
    (50_001, 14.0, "PortScan"),
    (50_000, 18.5, "DDoS"),
];
const MIDNIGHT: f64 = 6400.0;

fn day(header: &str, line: impl Fn(u16, f64, &str) -> String) -> Lab {
    let packets = USES.iter().flat_map(|&(port, hour, _)| {
        connection(MIDNIGHT + hour * 3600.0 + 20.0, (A.0, port), B, b"x")
    });
    let table = USES
        .iter()
        .fold(header.to_string(), |text, own| format!("{text}\n{}", line(own.0, own.1, own.2)));
    Lab::of(&[("day.pcap", &pcap(RAW, packets)), ("labels.csv", table.as_bytes())])
}

fn cicflowmeter(shown_hour: impl Fn(f64) -> f64) -> Lab {
    day(
        "Flow ID, Source IP, Source Port, Destination IP, Destination Port, Protocol, Timestamp, Label",
        |port, hour, label| {
            let minutes = (shown_hour(hour) * 60.0) as u32;
            format!(
                "x{port},10.0.0.1,{port},198.51.100.2,443,6,15/11/2023 {}:{:02},{label}",
                minutes / 60,
                minutes % 60
            )
        },
    )
}

fn labels(lab: &Lab, settings: &str) -> Vec<String> {
    texts(&lab.table(settings), "label")
}

#[test]
fn the_tables_clock_is_proposed_and_can_be_set() {
    let right = USES.map(|own| own.2);
    let lab = cicflowmeter(|hour| hour - 3.0);
    assert_eq!(labels(&lab, ""), right);
    assert_says(&lab.notices(""), &["UTC-3 (proposed)", "4 of the 4 flows"]);
    assert_eq!(labels(&lab, "rows=packets"), right.map(|label| [label; 8]).concat());
    assert_eq!(labels(&lab, "clock_offset=-10800"), right);
    assert_ne!(labels(&lab, "clock_offset=0"), right);
    assert_says(&lab.notices("clock_offset=0"), &["times do not match"]);

    let without_pm = cicflowmeter(|hour| (hour - 3.0) % 12.0);
    assert_eq!(labels(&without_pm, ""), right);
    assert_says(&without_pm.notices(""), &["without AM or PM"]);
    assert_says(&cicflowmeter(|hour| hour * 1.13 - 6.0).notices(""), &["times do not match"]);
}

#[test]
fn nfstreams_table_is_matched_by_its_addresses_and_not_by_its_cards() {
    let header = "id,src_ip,src_mac,src_oui,src_port,dst_ip,dst_mac,dst_oui,dst_port,protocol,bidirectional_first_seen_ms,bidirectional_last_seen_ms,application_name";
    let lab = day(header, |port, hour, label| {
        let ms = (EPOCH_SECONDS + MIDNIGHT + hour * 3600.0 + 20.0) * 1000.0;
        format!(
            "0,10.0.0.1,02:00:00:00:00:01,02:00:00,{port},198.51.100.2,02:00:00:00:00:02,02:00:00,443,6,{ms},{},{label}",
            ms + 70.0
        )
    });
    assert_eq!(labels(&lab, ""), USES.map(|own| own.2));
    assert_says(&lab.notices(""), &["read as UTC (proposed)"]);
}

#[test]
fn each_use_of_a_much_used_tuple_gets_its_own_label() {
    const USES: u32 = 20_000;
    let start = |place: u32| f64::from(place * 200 + place * place % 60);
    let line = |place: u32| {
        format!(
            "{},10.0.0.1,40000,198.51.100.2,443,c{}\n",
            EPOCH_SECONDS + start(place) + 7200.0,
            place % 7
        )
    };
    let table = format!(
        "ts,src_ip,src_port,dst_ip,dst_port,label\n{}",
        String::from_iter((0..USES).map(line))
    );
    let capture = pcap(RAW, (0..USES).map(|place| (start(place), udp(A, B, 1))));
    let lab = Lab::of(&[("a.pcap", &capture), ("b.csv", table.as_bytes())]);
    assert_eq!(labels(&lab, ""), Vec::from_iter((0..USES).map(|place| format!("c{}", place % 7))));
}

#[test]
fn times_of_day_tell_uses_apart_with_or_without_a_date() {
    let with = |heading: &str, cell: &dyn Fn(f64) -> String| {
        let header = format!("{heading}src_ip,src_port,dst_ip,dst_port,label");
        day(&header, |port, hour, label| {
            format!("{}10.0.0.1,{port},198.51.100.2,443,{label}", cell(hour))
        })
    };
    let time = |hour: f64| format!("{}:{:02}:20,", hour as u32 + 1, (hour.fract() * 60.0) as u32);
    for lab in
        [with("time,", &time), with("date,time,", &|hour| format!("2023-11-15,{}", time(hour)))]
    {
        assert_eq!(labels(&lab, ""), USES.map(|own| own.2));
        assert_says(&lab.notices(""), &["UTC+1 (proposed)"]);
    }
    assert_says(&with("", &|_| String::new()).notices(""), &["no times to tell them apart"]);
}
