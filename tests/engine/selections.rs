//! Labels given to a selection or to a cluster stay with their traffic.

use pcaplab::experiment::labels::{self, clusters};
use pcaplab::experiment::{Experiment, link};
use pcaplab::panels::selection::{Description, Selection};
use pcaplab::panels::{self, Query, Question};
use pcaplab::plot::Target;
use pcaplab::settings::Settings;
use pcaplab::table::Table;

use crate::support::*;
use crate::wire::*;

/// The settings after the rows that match `filter` are selected and labelled "picked".
fn label_as(lab: &Lab, settings: &str, filter: &str) -> Settings {
    let experiment = lab.experiment(settings);
    let target = Target::Matching { filter: filter.into(), title: String::new() };
    let selection = Some(Selection { experiment: experiment.clone(), target });
    let question = Question { experiment: experiment.clone(), selection, query: Query::Selected };
    let described =
        Description::try_from(block_on(panels::answer(&lab.engine, &question)).unwrap());
    let mut settings = experiment.settings;
    let Description { filter, drawn_on, .. } = described.ok().unwrap();
    labels::add_rule(&mut settings, &filter.unwrap(), &drawn_on, "picked");
    settings
}

fn table(lab: &Lab, settings: &Settings, changes: &str) -> std::rc::Rc<Table> {
    let settings = link::parse(&format!("{}&{changes}", link::write(settings))).0;
    block_on(lab.engine.run(&Experiment { settings, ..lab.experiment("") }).table()).unwrap()
}

fn picked(table: &Table, column: &str) -> Vec<f64> {
    let rows = numbers(table, column).into_iter().zip(texts(table, "label"));
    rows.filter(|own| own.1 == "picked").map(|own| own.0).collect()
}

fn bursts() -> Vec<u8> {
    let size = |second: u16| if (40..45).contains(&second) { 1000 } else { 10 };
    pcap(
        RAW,
        (0..100)
            .filter(|second| *second != 42)
            .map(|second| (f64::from(second), udp((A.0, 50_000 + second / 10), B, size(second)))),
    )
}

#[test]
fn labelled_windows_keep_their_time() {
    let mut lab = Lab::of(&[("m.pcap", &bursts())]);
    let settings = label_as(&lab, "rows=windows", "elapsed >= 40 && elapsed < 45");
    assert_eq!(picked(&table(&lab, &settings, ""), "elapsed"), [40.0, 41.0, 42.0, 43.0, 44.0]);
    assert_eq!(picked(&table(&lab, &settings, "window=2.5"), "elapsed"), [40.0, 42.5]);
    assert_eq!(picked(&table(&lab, &settings, "window=30"), "elapsed"), [30.0]);
    assert_eq!(picked(&table(&lab, &settings, "rows=packets"), "length"), [1028.0; 4]);
    lab.add(read("a.pcap", &bursts()).unwrap());
    assert_eq!(picked(&table(&lab, &settings, ""), "bytes"), [1028.0, 1028.0, 0.0, 1028.0, 1028.0]);
}

#[test]
fn labelled_flows_keep_their_packets() {
    let mut lab = Lab::of(&[("m.pcap", &bursts())]);
    let settings = label_as(&lab, "", "bytes > 1000 || src_port == 50007");
    let usage = block_on(lab.run("").with_settings(settings.clone()).usage()).unwrap();
    assert!(usage.used().all(|column| column.name != "bytes"), "the label was drawn on it");
    lab.add(read("a.pcap", &bursts()).unwrap());
    assert_eq!(picked(&table(&lab, &settings, "min_packets=10"), "src_port"), [50_007.0]);
    assert_eq!(picked(&table(&lab, &settings, "rows=packets"), "src_port").len(), 19);
    let pieces = label_as(&lab, "active_timeout=4.5", "bytes > 1000 && file == \"m.pcap\"");
    assert_eq!(picked(&table(&lab, &pieces, "rows=packets"), "length"), [1028.0; 4]);
}

#[test]
fn one_direction_of_a_long_connection_can_be_labelled() {
    let lab = Lab::one(steady(
        (0..200).map(|step| if step % 2 == 0 { udp(A, B, 1) } else { udp(B, A, 9) }),
    ));
    let settings = label_as(&lab, "direction=one-way", "size_max > 30");
    assert_eq!(picked(&table(&lab, &settings, "rows=packets"), "length"), [37.0; 100]);
}

#[test]
fn labelled_rows_of_a_table_keep_their_lines() {
    let mut lab = Lab::of(&[("m.csv", b"x\n5\n6\n7\n8\n")]);
    let settings = label_as(&lab, "where=x > 5", "row == 2 && split");
    lab.add(read("a.csv", b"x\n1\n2\n3\n").unwrap());
    assert_eq!(picked(&table(&lab, &settings, "where="), "x"), [7.0]);
}

#[test]
fn named_clusters_stay_when_a_file_is_added_or_the_rows_change() {
    let sample = |name: &str| project(&format!("public/samples/apps/{name}.pcap.gz"));
    let mut lab = Lab::open([sample("video-1")]);
    let mut settings = lab.experiment("model=kmeans").settings;
    let files = ["video-1.pcap.gz".to_string()];
    clusters::adopt(&mut settings, &files, 1, "picked");
    let before = table(&lab, &settings, "");
    assert!(!picked(&before, "start").is_empty());
    let packets: f64 = picked(&before, "packets").iter().sum();
    assert_eq!(picked(&table(&lab, &settings, "rows=packets"), "number").len() as f64, packets);

    lab.add(open(&sample("browsing-1")).unwrap());
    assert_eq!(picked(&table(&lab, &settings, ""), "start"), picked(&before, "start"));
    assert!(!clusters::is_adopted(&settings, &["browsing-1.pcap.gz".into(), files[0].clone()]));
    let alone = Lab::open([sample("browsing-1")]);
    let refusal = block_on(alone.run("").with_settings(settings).table()).unwrap_err();
    assert_says(&refusal.0, &["video-1.pcap.gz", "Drop it again"]);
}

#[test]
fn the_newest_label_wins() {
    let lab = Lab::one(bursts());
    let earlier = "rows=windows; rule.0.filter=elapsed < 50; rule.0.class=early";
    let settings = label_as(&lab, earlier, "elapsed == 40");
    let labelled = table(&lab, &settings, "");
    assert_eq!(texts(&labelled, "label")[39..42], ["early", "picked", "early"]);
}

#[test]
fn labels_stay_when_an_earlier_part_of_the_capture_is_added() {
    let part = |seconds: std::ops::Range<u16>| {
        pcap(
            RAW,
            seconds.map(|second| {
                (
                    f64::from(second),
                    udp((A.0, 50_000 + second / 7), B, usize::from(second / 7).pow(2)),
                )
            }),
        )
    };
    let mut lab = Lab::of(&[("dump.pcap1", &part(50..100))]);
    let by_rule = label_as(&lab, "", "src_port == 50007 || src_port == 50009");
    let mut by_cluster = lab.experiment("model=kmeans").settings;
    clusters::adopt(&mut by_cluster, &["dump.pcap1".into()], 0, "picked");
    let clustered = picked(&table(&lab, &by_cluster, ""), "src_port");
    lab.add(read("dump.pcap", &part(0..50)).unwrap());
    assert_eq!(picked(&table(&lab, &by_rule, ""), "packets"), [7.0, 7.0]);
    assert_eq!(picked(&table(&lab, &by_cluster, ""), "src_port"), clustered);
    let joined = label_as(&lab, "", "src_port == 50007");
    assert_eq!(picked(&table(&lab, &joined, "join=never"), "packets"), [1.0, 6.0]);
}
