//! The audit finds what was planted, and stays quiet where nothing was.

use pcaplab::base::{Random, Severity};
use pcaplab::experiment::audit::Finding;
use pcaplab::source::samples::SAMPLES;

use crate::support::*;

fn findings(lab: &Lab, settings: &str) -> Vec<Finding> {
    block_on(lab.run(settings).audit(true)).unwrap().findings.clone()
}

fn warnings(lab: &Lab, settings: &str) -> Vec<String> {
    findings(lab, settings)
        .into_iter()
        .filter(|own| own.severity == Severity::Warning)
        .map(|own| own.check)
        .collect()
}

fn finding(lab: &Lab, settings: &str, check: &str) -> Finding {
    findings(lab, settings)
        .into_iter()
        .find(|own| own.check == check)
        .unwrap_or_else(|| panic!("no {check} in {settings}"))
}

/// Three features that tell a little of the label, and a fourth column from the row, its class and chance.
fn table(rows: usize, name: &str, fourth: impl Fn(usize, usize, f64) -> f64) -> String {
    let mut random = Random::new(3);
    let line = |row: usize| {
        let class = row * 2 / rows;
        let [a, b, c] = [0.9, 0.6, 0.3].map(|shift| shift * class as f64 + random.normal());
        format!("{a},{b},{c},{},{}\n", fourth(row, class, random.normal()), ["no", "yes"][class])
    };
    format!("a,b,c,{name},label\n{}", String::from_iter((0..rows).map(line)))
}

#[test]
fn ordinary_experiments_get_no_warning() {
    for sample in SAMPLES {
        let lab = Lab::sample(sample.key);
        let settings =
            if sample.key == "stream" { sample.settings.replace('&', ";") } else { String::new() };
        assert_eq!(warnings(&lab, &settings), [""; 0], "{}", sample.key);
    }
    for toy in ["blobs", "rings", "moons", "xor", "spirals", "curve"] {
        assert_eq!(warnings(&Lab::default(), &format!("sample={toy}")), [""; 0], "{toy}");
    }
    let apps = Lab::apps();
    for model in ["forest", "logistic", "knn", "kmeans"] {
        assert_eq!(warnings(&apps, &format!("model={model}")), [""; 0], "{model}");
    }
    assert_eq!(warnings(&Lab::one(table(1000, "d", |_, _, noise| noise)), ""), [""; 0]);
}

#[test]
fn what_holds_of_most_experiments_is_a_note() {
    let lab = Lab::open(
        ["call-1", "video-1"].map(|name| project(&format!("public/samples/apps/{name}.pcap.gz"))),
    );
    let checks =
        Vec::from_iter(findings(&lab, "").into_iter().map(|own| (own.check, own.severity)));
    assert_eq!(
        checks,
        ["hosts", "future", "one_capture", "left_out"].map(|own| (own.to_string(), Severity::Note))
    );
    assert_says(
        &finding(&lab, "", "left_out").text,
        &["start: When a capture", "src_ip", "dst_port: Any program"],
    );
    assert_eq!(finding(&Lab::apps(), "max_depth=none", "gap").severity, Severity::Note);
}

#[test]
fn a_flawed_collection_is_named_and_its_fix_shows_the_honest_score() {
    let lab = Lab::sample("flawed");
    let honest = lab.report("")["validation"]["accuracy"].as_f64().unwrap();
    for (settings, check, name) in [
        ("use=start", "clock", "start"),
        ("use=src_ip", "addresses", "src_ip"),
        ("use=start,src_ip", "addresses", "src_ip"),
    ] {
        let found = finding(&lab, settings, check);
        let fix = found.fix.unwrap();
        assert_eq!((found.severity, &found.columns[0][..]), (Severity::Warning, name));
        assert_eq!((fix.before, fix.after), (1.0, Some(honest)));
    }
    assert_eq!(warnings(&lab, "rows=packets"), ["ttl"]);
    let bits = finding(
        &lab,
        "rows=packets; features=nprint; per_class=2000; use=ipv4_src_*,ipv4_dst_*",
        "addresses",
    );
    assert_eq!(
        (bits.severity, bits.columns),
        (Severity::Warning, vec!["ipv4_src_*".into(), "ipv4_dst_*".into()])
    );
    assert_eq!(warnings(&Lab::apps(), "use=dst_port"), ["ports"]);
}

#[test]
fn leaks_in_a_table_are_found_whatever_their_name() {
    let leak = Lab::one(table(1000, "innocent", |_, class, noise| class as f64 + noise / 5.0));
    assert_eq!(
        (warnings(&leak, ""), finding(&leak, "", "one_feature").columns),
        (vec!["one_feature".into()], vec!["innocent".into()])
    );
    let counter = Lab::one(table(1000, "serial", |row, _, noise| row as f64 * 7.0 + noise));
    assert_says(&finding(&counter, "", "one_feature").text, &["serial", "rises from row to row"]);
    assert_eq!(
        warnings(&Lab::one(table(1000, "id", |row, _, _| row as f64)), "use=id"),
        ["identifiers"]
    );
    let restated = Lab::one(table(1000, "code", |_, class, _| class as f64));
    assert_eq!(
        (warnings(&restated, ""), warnings(&restated, "use=code")),
        (vec![], vec!["restates_label".into()])
    );
}

#[test]
fn copies_are_told_from_rows_that_are_alike_by_chance() {
    let once = table(300, "d", |_, _, noise| noise);
    let lab = Lab::one(once.clone() + &once.split_once('\n').unwrap().1.repeat(3));
    let found = finding(&lab, "model=forest", "duplicates");
    let fix = found.fix.unwrap();
    assert_eq!(found.severity, Severity::Warning);
    assert!(fix.before > 0.95 && fix.after < Some(0.8), "{fix:?}");
    let mut random = Random::new(0);
    let coarse = (0..2000)
        .map(|_| [3, 4, 5].map(|values| random.below(values)))
        .map(|[a, b, c]| format!("{a},{b},{c},{}\n", a + b > 2));
    assert_eq!(
        warnings(&Lab::one(format!("a,b,c,label\n{}", String::from_iter(coarse))), ""),
        [""; 0]
    );
}

#[test]
fn a_split_that_flatters_is_a_warning() {
    let apps = Lab::apps();
    let packets = "rows=packets; max_depth=none; drop=ttl";
    assert!(warnings(&apps, &format!("{packets}; split=random")).contains(&"connections".into()));
    assert!(!warnings(&apps, packets).contains(&"connections".into()));
    assert_eq!(warnings(&apps, "split=none"), ["no_split"]);
    // The rule turns round after 60% of the time, which only a model that has seen the future can know.
    let line = |row: usize| {
        let (x, is_late) = (row % 7, row >= 600);
        format!(
            "{},{},{},{}\n",
            1_700_000_000 + row,
            x as f64 + row as f64 / 1e4,
            u8::from(is_late) as f64 + (row % 11) as f64 / 20.0,
            (x > 2) != is_late
        )
    };
    let turning =
        Lab::one(format!("timestamp,x,load,label\n{}", String::from_iter((0..1000).map(line))));
    assert_eq!(warnings(&turning, "split=random"), ["future"]);
}

#[test]
fn a_score_that_says_little_is_a_warning() {
    let mut random = Random::new(1);
    let noise = (0..1000)
        .map(|_| format!("{},{},{}\n", random.normal(), random.normal(), random.below(10) == 0));
    assert_eq!(
        warnings(&Lab::one(format!("a,b,label\n{}", String::from_iter(noise))), ""),
        ["baseline"]
    );
    assert!(
        warnings(&Lab::one(table(40, "d", |_, _, noise| noise)), "").contains(&"few_rows".into())
    );
    let apps = Lab::apps();
    assert_eq!(
        (warnings(&apps, "looks=2"), warnings(&apps, "looks=5")),
        (vec![], vec!["looks".into()])
    );
}

#[test]
#[ignore = "needs PCAPLAB_DATA"]
fn the_courses_pitfalls_are_named() {
    let scans = Lab::open(["course/http.csv.gz", "course/log4j.csv.gz"].map(data));
    assert_eq!(
        (warnings(&scans, ""), warnings(&scans, "use=start")),
        (vec![], vec!["clock".into()])
    );
    assert_says(&finding(&scans, "use=start", "clock").text, &["From start alone", "1.00"]);
    let (ports, bits) = (
        Lab::open(["course/port80.pcap", "course/port443.pcap"].map(data)),
        "rows=packets; features=nprint",
    );
    assert_eq!(warnings(&ports, bits), [""; 0]);
    let found = finding(&ports, &format!("{bits}; use=ipv4_src_*,ipv4_dst_*"), "addresses");
    assert!(found.severity == Severity::Warning && found.text.contains("the bits of ipv4_src"));
    assert_eq!(
        warnings(&Lab::open([data("tables/kddcup.data_10_percent.gz")]), "split=random"),
        ["duplicates"]
    );
}

#[test]
#[ignore = "needs PCAPLAB_DATA"]
fn public_data_without_pitfalls_gets_no_warning() {
    assert_eq!(warnings(&Lab::open([data("tables/sms-spam.tsv.gz")]), "unique=1"), [""; 0]);
    assert_eq!(warnings(&Lab::open(files_in(&data("traffic/phone-apps"))), ""), [""; 0]);
    for table in [
        "nsl-kdd/KDDTrain+_20Percent.txt.gz",
        "cicids2017-web-attacks.csv.gz",
        "zeek-conn.log.labeled",
    ] {
        assert_eq!(warnings(&Lab::open([data("tables").join(table)]), ""), [""; 0], "{table}");
    }
}

#[test]
fn a_rule_or_a_detector_that_goes_by_address_or_clock_is_warned_of() {
    let line = |row: usize| {
        format!(
            "10.0.0.{},{},{},{}\n",
            row / 300,
            1_700_000_000 + row * 9,
            row * 7 % 11,
            ["no", "yes"][row / 300]
        )
    };
    let lab = Lab::one(format!("src_ip,stime,a,label\n{}", String::from_iter((0..600).map(line))));
    assert_eq!(warnings(&lab, "model=rule; match=src_ip == 10.0.0.1"), ["addresses"]);
    assert_eq!(warnings(&lab, "model=knn; normal=class:no; use=stime"), ["clock"]);
    assert_eq!(warnings(&lab, "model=knn; normal=class:no"), [""; 0]);
}

#[test]
fn a_good_score_on_logs_does_not_hide_a_bad_one_without() {
    // The largest inputs lie far beyond where the number levels off.
    let line = |row: i32| {
        let size = if row % 100 == 0 { 1e9 } else { 1.02f64.powi(row % 400) };
        format!("{size},{}\n", size.min(3000.0))
    };
    let lab = Lab::one(format!("a,b\n{}", String::from_iter((0..2000).map(line))));
    assert_says(&finding(&lab, "target=b; model=linear", "units").text, &["R² of logs"]);
}

#[test]
fn two_honest_features_on_few_rows_are_no_leak() {
    let mut random = Random::new(1);
    let line = |row: usize| {
        let [a, b, c, d] = [4.2, 3.8, 0.8, 0.4].map(|gap| gap * (row % 3) as f64 + random.normal());
        format!("{a},{b},{c},{d},{}\n", ["x", "y", "z"][row % 3])
    };
    let lab = Lab::one(format!("a,b,c,d,label\n{}", String::from_iter((0..150).map(line))));
    for seed in 0..8 {
        assert_eq!(warnings(&lab, &format!("split_seed={seed}")), [""; 0], "{seed}");
    }
}

#[test]
fn a_class_that_is_never_found_is_named() {
    let line = |row: usize| match row % 10 {
        0 => "0,hidden\n",
        1..6 => "0,common\n",
        _ => "1,other\n",
    };
    let lab = Lab::one(format!("x,label\n{}", String::from_iter((0..1000).map(line))));
    assert_says(&finding(&lab, "", "missed_class").text, &["no validation row of hidden", "0.90"]);
}
