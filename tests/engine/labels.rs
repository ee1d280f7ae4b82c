//! Every source of labels, and sampling by class.

use serde_json::json;

use crate::support::*;
use crate::wire::*;

fn labels(lab: &Lab, settings: &str) -> Vec<String> {
    texts(&lab.table(settings), "label")
}

#[test]
fn numbered_files_can_be_one_class() {
    let names = ["call-1.pcap", "call 2.pcap", "web (3).pcap", "7.pcap"];
    let lab = Lab::of(&names.map(|name| (name, &b"x\n1\n2\n"[..])));
    assert_eq!(block_on(lab.run("label=name").labelled()).unwrap().classes, ["7", "call", "web"]);
}

#[test]
fn classes_are_renamed_merged_and_sampled() {
    let lab = Lab::apps();
    let merged = "class.0.from=video; class.0.to=web; class.1.from=browsing; class.1.to=web";
    assert_eq!(lab.report(merged)["classes"], json!(["call", "shell", "transfer", "web"]));
    let counts = |settings: &str| {
        let labelled = block_on(lab.run(&format!("{merged}; {settings}")).labelled()).unwrap();
        labelled.class_counts(labelled.dataset.all_rows().into_iter())
    };
    let all = counts("");
    assert_eq!(counts("per_class=200; class.2.from=shell; class.2.rows=7"), [200, 7, all[2], 200]);
    let starts =
        |seed: u32| texts(&lab.table(&format!("per_class=20; sample_seed={seed}")), "start");
    assert_ne!(starts(1), starts(2));
}

#[test]
fn the_first_matching_rule_wins_and_its_fields_stay_out_of_the_model() {
    let lab = Lab::one(steady([
        dns("a.example", None),
        dns("a.example", Some(B.0)),
        udp(A, B, 900),
        udp(A, B, 1),
    ]));
    let rules = "rows=packets; rule.0.filter=dns.flags.response == 1; rule.0.class=response; rule.5.filter=dns; rule.5.class=query";
    assert_eq!(labels(&lab, rules), ["query", "response", "other", "other"]);
    assert_eq!(labels(&lab, &format!("{rules}; rest=")), ["query", "response", "", ""]);
    let usage = block_on(lab.run(rules).usage()).unwrap();
    let is_used = |name: &str| usage.used().any(|column| column.name == name);
    assert_eq!(["dns_response", "protocol", "length"].map(is_used), [false, false, true]);
}

#[test]
fn a_rule_that_labels_nothing_is_named_unless_rows_are_left_out() {
    let lab = Lab::one(steady([udp(A, B, 1), dns("a.example", None)]));
    let rules = "rows=packets; rule.0.filter=udp; rule.1.filter=dns; rule.2.filter=tcp";
    assert_says(&lab.notices(rules), &["Rule 2", "earlier rules take", "Rule 3", "none matches"]);
    assert!(!lab.notices(&format!("{rules}; where=number < 2")).contains("Rule"));
}

#[test]
fn pcapng_comments_are_labels() {
    let file = |comments: [&str; 2]| {
        let packets = comments.iter().zip(1..).map(|(comment, port)| {
            enhanced(0, 0, &udp((A.0, port), B, 1), &option(1, comment.as_bytes()))
        });
        Lab::one(
            [section(), interface(RAW, &[])]
                .into_iter()
                .chain(packets)
                .collect::<Vec<_>>()
                .concat(),
        )
    };
    assert_eq!(labels(&file(["17,windows-10", "18,mac-os"]), ""), ["windows-10", "mac-os"]);
    let named = file(["s=0,proc=curl,dst=a.example", "s=1,proc=ssh,dst=b.example"]);
    assert_eq!(
        [labels(&named, ""), labels(&named, "label=comment:dst")],
        [["curl", "ssh"], ["a.example", "b.example"]]
    );
}

#[test]
fn a_table_of_five_tuples_labels_flows_in_either_direction() {
    let capture = steady([udp(A, B, 1), tcp(A, B, SYN, (0, 0), 0), udp((A.0, 2000), B, 1)]);
    let tuples = "Source IP, Source Port, Destination IP, Destination Port, Protocol, Label\n198.51.100.2,443,10.0.0.1,40000,17,quic\n10.0.0.1,40000,198.51.100.2,443,6,scan\n";
    let lab = Lab::of(&[("a.pcap", &capture), ("labels.csv", tuples.as_bytes())]);
    assert_eq!(labels(&lab, ""), ["quic", "scan", ""]);
    assert_says(&lab.notices(""), &["1 flow without a label"]);
}

/// A packet each second for ten minutes from 22:13:20 UTC, and large ones at some seconds.
fn with_timeline(bursts: &[u32], timeline: &str) -> Lab {
    let packets = (0..600).map(|second| {
        (f64::from(second), udp(A, B, if bursts.contains(&second) { 1400 } else { 1 }))
    });
    Lab::of(&[("camera.pcap", &pcap(RAW, packets)), ("labels.txt", timeline.as_bytes())])
}

#[test]
fn times_of_day_are_placed_in_the_zone_where_they_overlap_the_capture() {
    // In Tokyo it is already the next day.
    for (timeline, zone) in [
        ("18:13:17, live\n18:15:20, motion\n18:20:20, live", "UTC-4"),
        ("07:13:17, live\n07:15:20, motion\n07:20:20, live", "UTC+9"),
    ] {
        let lab = with_timeline(&[], timeline);
        assert_says(&lab.notices(""), &[&format!("{zone} (proposed)")]);
        assert_eq!(labels(&lab, "window=120"), ["live", "motion", "motion", "motion", "live"]);
    }
    let dragged = with_timeline(&[], "18:13:17, live\n18:15:20, motion");
    assert_eq!(
        labels(&dragged, "window=120; clock_offset=-14410"),
        ["", "live", "motion", "motion", "motion"]
    );
}

#[test]
fn events_are_placed_on_bursts() {
    let day = (0..17_280).map(|step| {
        (f64::from(step * 5), udp(A, B, if [1000, 5000, 9000].contains(&step) { 1400 } else { 1 }))
    });
    // 5,000, 25,000 and 45,000 seconds in, on a clock five and a half hours ahead.
    let events = "2023-11-15 05:06:40,lock\n2023-11-15 10:40:00,unlock\n2023-11-15 16:13:20,lock\n";
    let lab = Lab::of(&[("lock.pcap", &pcap(RAW, day)), ("events.csv", events.as_bytes())]);
    assert_says(&lab.notices("window=60"), &["UTC+5:30 (proposed)", "3 of 3 events on a burst"]);
    let found = labels(&lab, "window=100; event_seconds=0");
    assert_eq!([&found[50], &found[250], &found[100]], ["lock", "unlock", "idle"]);
}

#[test]
fn a_timeline_of_numbers_is_a_target_or_bands() {
    let lab = with_timeline(&[], "time_ms,buffer_s\n1700000100000,2.5\n1700000300000,40.5\n");
    assert_eq!(texts(&lab.table("window=200"), "buffer_s"), ["", "2.5", "40.5"]);
    assert_eq!(labels(&lab, "window=200; bands=10"), ["", "< 10", "≥ 10"]);
    assert_eq!(block_on(lab.run("").job()).unwrap().model.key, "linear");
    assert_says(&lab.refusal("model=logistic"), &["Cut it into bands"]);
}

#[test]
fn a_column_that_restates_the_label_is_left_out() {
    let row = |n: usize| {
        format!(
            "{},{},{},{}\n",
            n * 7 % 11,
            ["dos", "scan", "none"][n % 3],
            u8::from(n % 3 == 2),
            ["attack", "attack", "normal"][n % 3]
        )
    };
    let report =
        Lab::one(format!("size,kind,code,label\n{}", (0..90).map(row).collect::<String>()))
            .report("");
    assert_eq!(report["features"], json!(["size"]));
    assert_eq!(
        [&report["left_out"]["kind"], &report["left_out"]["code"]],
        ["Each of its values has one class, so it only restates the label."; 2]
    );
}

#[test]
#[ignore = "needs PCAPLAB_DATA"]
fn public_timelines_and_tuples_line_up() {
    let lock = Lab::open(files_in(&data("traffic/iot-activity")));
    assert_says(&lock.notices("window=60"), &["UTC-5 (proposed)", "33 of 37 events on a burst"]);

    let video = Lab::open(files_in(&data("traffic/video-qoe"))).table("window=10");
    let playback = Expected::read(&data("traffic/video-qoe/requet-youtube.playback.csv"), ',');
    let level_at = |start: f64| {
        playback
            .rows
            .iter()
            .rfind(|row| row[0].parse::<f64>().unwrap() <= start * 1000.0)
            .map_or(f64::NAN, |row| row[2].parse().unwrap())
    };
    assert_eq!(video.row_count(), 60);
    assert_close(
        numbers(&video, "buffer_s"),
        numbers(&video, "start").into_iter().map(level_at),
        0.0,
        "buffer level",
    );

    let services = Lab::open(
        ["pcap.gz", "labels.csv"]
            .map(|ending| data(&format!("traffic/apps/tls-services.{ending}"))),
    );
    assert!(labels(&services, "label=tuples:category").iter().all(|label| !label.is_empty()));
    assert_eq!(
        labels(&Lab::open([data("captures/ng-pcapml-labels.pcapng")]), "rows=packets")[0],
        "windows-10"
    );
}

#[test]
fn a_file_without_rows_and_classes_that_are_spelt_alike_are_named() {
    let mut lab = Lab::open(
        ["call-1", "video-1"].map(|name| project(&format!("public/samples/apps/{name}.pcap.gz"))),
    );
    assert_eq!(lab.notices("where=file contains \"call\""), "");
    lab.add(read("arp.pcap", &pcap(1, [(1.0, ethernet(0x0806, &[0; 28]))])).unwrap());
    assert_says(&lab.notices(""), &["arp.pcap: No flow was found"]);
    let table = |a: &str, b: &str| Lab::one(format!("x,label\n1,{a}\n2,{b}\n3,normal\n"));
    for (a, b) in [("WEB", "web"), ("web", "web."), ("web", "ｗｅｂ"), ("cafe\u{301}", "caf\u{e9}")]
    {
        assert_says(&table(a, b).notices(""), &[&format!("{a} and {b} are spelt almost alike")]);
    }
    assert!(!table("cafe", "caf\u{e9}").notices("").contains("alike"));
}
