//! Tables as other tools write them.

use pcaplab::table::Role;

use crate::support::*;

fn roles(lab: &Lab, names: &str) -> Vec<Role> {
    names.split(' ').map(|name| lab.table("").column(name).unwrap().role).collect()
}

#[test]
fn spaces_separate_cells_singly_or_lined_up() {
    let single = "version srcaddr srcport bytes start action\n2 10.0.0.1 50000 99 1700000000 ACCEPT\n2 10.0.0.22 443 - 1700000001 REJECT\n";
    let lined_up = "  version  srcaddr    srcport  bytes  start                action\n        2  10.0.0.1     50000     99  2023-11-14 22:13:20  ACCEPT \n        2  10.0.0.22      443      -  2023-11-14 22:13:21  REJECT\n";
    for text in [single, lined_up] {
        let lab = Lab::one(text);
        assert_eq!(
            roles(&lab, "srcaddr srcport bytes start"),
            [Role::Address, Role::Port, Role::Feature, Role::Clock]
        );
        assert_eq!(numbers(&lab.table(""), "start"), [1_700_000_000.0, 1_700_000_001.0]);
        assert_eq!(texts(&lab.table(""), "action"), ["ACCEPT", "REJECT"]);
    }
    assert_says(
        &refusal("notes", b"Dear reader\nthis is no table at all\nbut a letter\n"),
        &["delimiter"],
    );
}

#[test]
fn a_setting_rescues_a_refused_file_and_spoils_no_other() {
    let words = b"colour shape\nred round\nblue square\n";
    assert_says(&refusal("words", words), &["delimiter"]);
    let mut lab = Lab::one("colour,shape\ngreen,flat\n");
    let settings = lab.experiment("delimiter=space").settings;
    let rescued = pcaplab::source::Source::read_with(
        "words",
        std::rc::Rc::new(words.to_vec()),
        &settings,
        |_| Ok(()),
    );
    lab.add(block_on(rescued).unwrap());
    assert_eq!(texts(&lab.table("delimiter=space"), "shape"), ["flat", "round", "square"]);
    assert_eq!(texts(&lab.table(""), "shape"), ["flat", "round", "square"]);
    assert_says(&lab.notices(""), &["words:", "still read as it was"]);
}

#[test]
fn rows_with_more_cells_than_the_header_are_never_shifted() {
    let file = |header: &str, row: &dyn Fn(u32) -> String| {
        format!("{header}\n{}", String::from_iter((1..=20).map(row)))
    };
    let dated = file("frame.number,frame.time,frame.len,tcp.flags", &|n| {
        format!(
            "{n},Nov 14, 2023 22:13:20.000000000 UTC,54,{}\n",
            if n % 2 == 0 { "0x0002" } else { "" }
        )
    });
    let table = Lab::one(dated).table("");
    assert_eq!(
        ["frame.number", "frame.time", "frame.len"].map(|name| numbers(&table, name)[2]),
        [3.0, 1.7e9, 54.0]
    );
    for (header, extra) in
        [("id,info,size", "a, b"), ("size,info,kind", "a, b"), ("id,info,size", "a, b, c")]
    {
        let text = file(header, &|n| format!("{n},{extra},{}\n", n * 10));
        assert_says(&refusal("file", text.as_bytes()), &["Line 2", "the header names 3", "quot"]);
    }
    let hidden = file("info,size,note", &|n| {
        if n == 9 { "a, b,90,\n".into() } else { format!("x{n},{n},\n") }
    });
    let lab = Lab::one(hidden);
    assert_eq!(lab.table("").row_count(), 19);
    assert_says(&lab.notices(""), &["more than 3 cells", "line 10"]);
}

#[test]
fn nested_json_gives_dotted_columns() {
    let lab = Lab::one(concat!(
        r#"{"timestamp":"2023-11-14T23:13:20.000000+0100","dest_port":53,"flow":{"bytes":70},"dns":{"answers":[{"ttl":5,"rdata":"192.0.2.1"},{"rdata":"192.0.2.2"}]}}"#,
        "\n",
        r#"{"timestamp":"2023-11-14T23:13:21.000000+0100","dest_port":80,"flow":{"bytes":900,"tcp":{"syn":true}}}"#,
    ));
    let table = lab.table("");
    assert_eq!(
        [numbers(&table, "timestamp"), numbers(&table, "flow.bytes")],
        [[1.7e9, 1.7e9 + 1.0], [70.0, 900.0]]
    );
    assert_eq!(texts(&table, "flow.tcp.syn"), ["", "T"]);
    assert_eq!(texts(&table, "dns.answers.rdata"), ["192.0.2.1,192.0.2.2", ""]);
    assert_eq!(roles(&lab, "dns.answers.rdata"), [Role::Address]);
}

#[test]
fn arff_has_date_formats_weights_and_tabs() {
    let lab = Lab::one(
        "@relation t\n@attribute a date \"yyyyMMdd\"\n@attribute b date 'yy-MM-dd'\n@attribute c date \"d MMM yyyy 'at' hh:mm a\"\n@attribute d date\n@attribute class {01,02}\n@data\n\
         20200102,20-01-02,'2 Jan 2020 at 12:00 AM',2020-01-02T00:00:00,01,{2.5}\n20200102\t20-01-02\t'2 Jan 2020 at 12:00 AM'\t2020-01-02T00:00:00\t02\n",
    );
    for name in ["a", "b", "c", "d"] {
        assert_eq!(numbers(&lab.table(""), name), [1_577_923_200.0; 2], "{name}");
    }
    assert_eq!(texts(&lab.table(""), "class"), ["01", "02"]);
    assert_says(&lab.notices(""), &["weights of 1 row"]);
}

#[test]
fn of_several_addresses_in_a_header_field_the_first_is_used() {
    let lab = Lab::one("ip.src\tframe.len\n10.0.0.1,192.0.2.9\t70\n10.0.0.2\t60\n");
    assert_eq!(texts(&lab.table(""), "ip.src"), ["10.0.0.1", "10.0.0.2"]);
    assert_says(&lab.notices(""), &["the first is used"]);
}

#[test]
fn a_zone_is_understood_or_named_in_a_warning() {
    let at = |time: &str| Lab::one(format!("frame.time\tframe.len\n{time}\t54\n"));
    let time = |lab: &Lab, settings: &str| numbers(&lab.table(settings), "frame.time")[0];
    for text in [
        "Nov 14, 2023 16:13:20.0 Central Standard Time",
        "Nov 15, 2023 06:13:20 China Standard Time",
        "Nov 15, 2023 09:13:20 AEDT",
    ] {
        assert_eq!((time(&at(text), ""), at(text).notices("")), (1.7e9, String::new()), "{text}");
    }
    let shanghai = at("Nov 15, 2023 06:13:20.000000000 CST");
    assert_says(&shanghai.notices(""), &["CST", "North America's Central Time, UTC-6"]);
    assert_eq!(time(&shanghai, &shanghai.fix("", "Take it for China, UTC+8")), 1.7e9);
    assert_says(&at("Nov 15, 2023 03:43:20 IST").notices(""), &["IST", "India, UTC+5:30"]);
    let unknown = at("2023-11-14 23:13:20 Europe/Berlin");
    assert_says(&unknown.notices(""), &["BERLIN", "taken for UTC", "utc_offset"]);
    assert_eq!(time(&unknown, "utc_offset=1"), 1.7e9);
}

#[test]
fn a_constant_label_gives_way_to_the_file() {
    let file = |label: &str| format!("size,Label\n1,{label}\n2,{label}\n");
    let classes = |first: &str, second: &str| {
        let lab = Lab::of(&[
            ("benign.csv", file(first).as_bytes()),
            ("malware.csv", file(second).as_bytes()),
        ]);
        block_on(lab.run("").labelled()).unwrap().classes.clone()
    };
    assert_eq!(classes("No Label", "No Label"), ["benign", "malware"]);
    assert_eq!(classes("good", "bad"), ["bad", "good"]);
}
