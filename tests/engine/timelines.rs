//! Timelines as people write them.

use crate::support::*;
use crate::wire::*;

/// The seconds at which a doorbell's events start, from 22:13:20 UTC.
const EVENTS: [(u32, &str); 6] =
    [(60, "ring"), (200, "motion"), (330, "ring"), (470, "motion"), (600, "ring"), (780, "motion")];

/// A quarter of an hour of small packets, with five seconds of large ones at each event.
fn doorbell(timeline: &str) -> Lab {
    let is_burst = |second: u32| EVENTS.iter().any(|own| (own.0..own.0 + 5).contains(&second));
    let packets = (0..900)
        .map(|second| (f64::from(second), udp(A, B, if is_burst(second) { 20_000 } else { 20 })));
    Lab::of(&[("bell.pcap", &pcap(RAW, packets)), ("events.txt", timeline.as_bytes())])
}

/// At UTC-6.
fn clock(second: u32) -> String {
    let time = 16 * 3600 + 13 * 60 + 20 + second;
    format!("{}:{:02}:{:02}", time / 3600, time / 60 % 60, time % 60)
}

fn written(header: &str, line: impl Fn(u32, &str) -> String) -> String {
    EVENTS.iter().fold(header.into(), |text: String, &(second, name)| {
        format!("{text}\n{}", line(second, name))
    })
}

fn labelled(lab: &Lab, settings: &str, class: &str) -> Vec<u32> {
    (0..)
        .zip(texts(&lab.table(settings), "label"))
        .filter(|own| own.1 == class)
        .map(|own| own.0)
        .collect()
}

#[test]
fn columns_are_found_by_their_content_and_events_fall_on_their_bursts() {
    for timeline in [
        written("time,activity", |at, name| format!("{},{name}", clock(at))),
        written("date,time,activity", |at, name| format!("2023-11-14,{},{name}", clock(at))),
        written("activity,when,day", |at, name| format!("{name},{},14.11.2023", clock(at))),
        written("time,activity", |at, name| format!("{}:{:02},{name}", at / 60, at % 60)),
        written("time,activity", |at, name| format!("0:{:02}:{:02},{name}", at / 60, at % 60)),
        written("what,seconds", |at, name| format!("{name},{at}")),
        written("time,activity,notes", |at, name| {
            format!("{},{name},{}", clock(at), if at == 330 { "again" } else { "" })
        }),
        written("time,activity,who", |at, name| format!("{},{name},visitor {at}", clock(at))),
        written("", |at, name| format!("{} {name}", clock(at))),
        written("", |at, name| format!("2023-11-14 {}   {name}", clock(at))),
    ] {
        let lab = doorbell(&timeline);
        assert_says(&lab.notices(""), &["6 of 6 events on a burst"]);
        assert_eq!(
            labelled(&lab, "window=20; event_seconds=1", "motion"),
            [9, 10, 23, 38, 39],
            "{timeline}"
        );
        assert_eq!(lab.report("")["classes"], serde_json::json!(["idle", "motion", "ring"]));
    }
}

#[test]
fn with_an_end_each_label_lasts_until_then() {
    for timeline in [
        written("start,end,activity", |at, name| format!("{},{},{name}", clock(at), clock(at + 5))),
        written("activity,until,from", |at, name| {
            format!("{name},{},{}", clock(at + 5), clock(at))
        }),
        written("start_ms,end_ms,activity", |at, name| format!("{at}000,{}000,{name}", at + 5)),
        written("when,activity", |at, name| format!("{} - {},{name}", clock(at), clock(at + 5))),
        written("when,activity", |at, name| {
            format!("{}:{:02}-{}:{:02},{name}", at / 60, at % 60, (at + 5) / 60, (at + 5) % 60)
        }),
        written("", |at, name| format!("{at}.0\t{}.0\t{name}", at + 5)),
        written("time,duration,activity", |at, name| format!("{},5,{name}", clock(at))),
    ] {
        let rings = Vec::from_iter([60, 330, 600].into_iter().flat_map(|at| at..at + 5));
        assert_eq!(labelled(&doorbell(&timeline), "", "ring"), rings, "{timeline}");
        assert_eq!(labelled(&doorbell(&timeline), "window=100", "ring"), [0, 3, 6]);
    }
    let nested = doorbell("start,end,what\n10,20,outer\n12,14,inner\n");
    assert_eq!(labelled(&nested, "", "outer"), [10, 11, 14, 15, 16, 17, 18, 19]);
}

#[test]
fn the_columns_are_shown_and_can_be_changed() {
    let lab = doorbell(&written("start,end,activity", |at, name| {
        format!("{},{},{name}", clock(at), clock(at + 5))
    }));
    assert_says(&lab.notices(""), &["gives activity from start, ending by end"]);
    let from_the_end =
        "timeline_start=end; timeline_end=none; timeline=events; event_seconds=0; rows=packets";
    assert_eq!(labelled(&lab, from_the_end, "ring"), [65, 335, 605]);
    assert_says(&lab.refusal("timeline_end=activity"), &["activity holds text"]);
    let in_seconds = doorbell("what,start,end\nplay,2,5\npause,8,10\n");
    assert_says(&in_seconds.notices("timeline_end=none"), &["gives what from start"]);
}

#[test]
fn a_stopwatch_may_pass_24_minutes_and_a_label_may_have_several_words() {
    let packets = (0..200).map(|step| (f64::from(step * 10), udp(A, B, 1)));
    let lab = Lab::of(&[
        ("a.pcap", &pcap(RAW, packets)),
        ("b.txt", b"0:00 idle\n10:00 video call\n25:00 idle\n"),
    ]);
    assert_eq!(labelled(&lab, "window=300", "video call"), [2, 3, 4]);
}

#[test]
fn states_that_last_are_no_events() {
    let is_busy = |second: u32| second / 60 % 2 == 1;
    let packets = (0..360)
        .map(|second| (f64::from(second), udp(A, B, if is_busy(second) { 1400 } else { 20 })));
    let states = String::from_iter((0..6).map(|minute| {
        format!("{},{}\n", clock(minute * 60), ["quiet", "live"][minute as usize % 2])
    }));
    let lab = Lab::of(&[("a.pcap", &pcap(RAW, packets)), ("b.csv", states.as_bytes())]);
    assert_eq!(labelled(&lab, "window=30", "live"), [2, 3, 6, 7, 10, 11]);
}

#[test]
fn a_number_is_in_the_unit_that_its_heading_or_the_setting_names() {
    let playing =
        |lab: &Lab, settings: &str| labelled(lab, &format!("window=60; {settings}"), "music");
    assert_eq!(playing(&doorbell("minute,what\n0,idle\n2,music\n4,idle\n"), ""), [2, 3]);
    let unnamed = doorbell("t,what\n0,idle\n2,music\n4,idle\n");
    assert_says(&unnamed.notices(""), &["read as seconds"]);
    assert_eq!(playing(&unnamed, "timeline_times=minutes"), [2, 3]);
}

#[test]
fn a_slip_in_a_timeline_is_named() {
    let lines = "start,end,what\n16:14:20,16:14:25,a\n16:16:40,16:16:4S,b\n16:18:50,16:18:45,a\n";
    assert_says(
        &doorbell(lines).notices(""),
        &["\"16:16:4S\" in row 2", "Row 3 of the timeline ends before"],
    );
    let mut lab = doorbell(lines);
    lab.add(read("more.csv", b"time,event\n16:20:00,c\n").unwrap());
    assert_says(&lab.refusal(""), &["different columns"]);
    assert_says(&doorbell("time,what\n16:14:20,\n16:16:40,\n").refusal(""), &["what is empty"]);
}
