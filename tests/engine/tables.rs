//! Reading and writing tables.

use pcaplab::table::import::Type;
use pcaplab::table::{Role, Table, export};

use crate::support::*;
use crate::wire::*;

const CLEAN: &str = "when,bytes,rate,label\n2024-03-15 10:00:00,1200,28.5,web\n2024-03-16 11:30:00,200,,dns\n2024-03-17 12:00:05,35,0.25,\"a, b\"\n";

fn csv(table: &Table) -> String {
    let mut bytes = Vec::new();
    block_on(export::write_csv(table, &Vec::from_iter(0..table.row_count() as u32), &mut bytes))
        .unwrap();
    String::from_utf8(bytes).unwrap()
}

fn imported(text: impl AsRef<[u8]>) -> Table {
    read("file", text.as_ref()).unwrap().table().unwrap().table.clone()
}

#[test]
fn a_file_as_people_save_it_reads_like_the_clean_one() {
    let clean = csv(&imported(CLEAN));
    assert_says(&clean, &["1710496800.000000000,1200,28.5,web"]);
    let european = "when;bytes;rate;label\n15.03.2024 10:00;1.200;28,5;web\n16.03.2024 11:30;200;;dns\n17.03.2024 12:00:05;35;0,25;a, b\n";
    let variants = [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n,,,\n"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.trim_end().into(),
        format!("Traffic report\nMade in March, 2024\n\n{CLEAN}"),
        format!("Traffic report,,,\n,,,\n{CLEAN}"),
        format!("sep=;\n{european}"),
        european.into(),
        CLEAN.replace(',', "\t").replace("\"a\t b\"", "a, b"),
        CLEAN.replace("1200", "\"1,200\"").replace(",,", ",N/A,").replace(",bytes,", ", bytes ,"),
        CLEAN
            .replace("2024-03-15 10:00:00", "3/15/2024 10:00 AM")
            .replace("2024-03-16 11:30:00", "2024-03-16T12:30:00+01:00"),
        CLEAN.replace("label\n", "label\nUTC,B,kB/s,\n"),
        format!("{CLEAN}Total,1435,28.75,\n"),
        format!("{CLEAN},1435,28.75,\n"),
        format!("{CLEAN}\nSummary\nflows,bytes\n3,1435\n"),
        format!("{CLEAN}Summary,,,\nflows,bytes,,\n3,1435,,\n"),
        CLEAN.replace("dns\n", "dns\nSubtotal,1400,28.5,\n"),
        CLEAN.replace("1200", "0x4B0"),
        CLEAN.replace("label\n", "label\n,-,-,\n"),
        (CLEAN.replace("2024-03-15 10:00:00", "45366.4166666667"))
            .replace("2024-03-16 11:30:00", "45367.4791666667")
            .replace("2024-03-17 12:00:05", "45368.5000578704"),
        CLEAN.replace("2024-03-15", "Mar 15, 2024").replace("2024-03-16", "Mar 16, 2024"),
        CLEAN.replace("dns\n", "dns\nwhen,bytes,rate,label\n"),
    ];
    for variant in variants {
        assert_eq!(csv(&imported(&variant)), clean, "{variant:?}");
    }
    let wide = || format!("\u{feff}{CLEAN}").encode_utf16().collect::<Vec<_>>().into_iter();
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(csv(&imported(Vec::from_iter(wide().flat_map(order)))), clean);
    }
    assert_eq!(csv(&imported(gzip(CLEAN.as_bytes()))), clean);
}

#[test]
fn guesses_are_shown_and_can_be_changed() {
    let text = "\u{feff}bytes;rate;label\n100;28,7;web\n200;;dns\n";
    let lab = Lab::one(text);
    assert_eq!(lab.table("").columns[0].name, "bytes");
    assert_close(numbers(&lab.table(""), "rate"), [28.7, f64::NAN], 0.0, "rate");
    assert_eq!(
        read("file", text.as_bytes()).unwrap().table().unwrap().format,
        "semicolons, a header, decimal commas"
    );
    assert_eq!(lab.table("header=no; label=none").row_count(), 3);
    let changed =
        lab.table("column.0.name=bytes; column.0.type=category; column.0.role=identifier");
    assert_eq!(
        (Type::of(&changed.columns[0].values), changed.columns[0].role),
        (Type::Category, Role::Identifier)
    );
}

#[test]
fn what_could_be_read_two_ways_is_said() {
    let lab = Lab::one("day;size\n01/02/2024;1.234\n03/02/2024;2.500\n");
    assert_says(
        &lab.notices(""),
        &["\"01/02/2024\" in day", "dates=dmy", "thousands mark", "decimal=point"],
    );
    assert_eq!(lab.notices("dates=dmy; decimal=point"), "");
    let table = lab.table("dates=dmy; decimal=point");
    assert_eq!([numbers(&table, "day")[0], numbers(&table, "size")[0]], [1_706_745_600.0, 1.234]);
}

#[test]
fn faults_are_named_with_their_line() {
    let rows = "1,a\n".repeat(30);
    assert_says(&Lab::one(format!("n,t\n{rows}oops,b\n")).notices(""), &["\"oops\" in row 31"]);
    assert_says(
        &Lab::one(format!("n,t\n{rows}2,b,c\n")).notices(""),
        &["more than 2 cells", "line 32"],
    );
    assert_says(&Lab::one(format!("n,t\n{rows}2")).notices(""), &["fewer than 2 cells", "line 32"]);
    assert_says(
        &refusal("file", format!("n,t\n{rows}2,\"b\n{rows}").as_bytes()),
        &["line 32 is never closed"],
    );
    assert_says(&refusal("file", b"a\0,\0b\0"), &["not a capture or a table", "CSV UTF-8"]);
    assert_says(&refusal("file", b"a,b\n"), &["no rows"]);
}

#[test]
fn bytes_that_are_not_utf8_are_replaced_with_a_notice() {
    let lab = Lab::one(b"n,label\n1,Web \x96 XSS\n2,b\n");
    assert_eq!(texts(&lab.table(""), "label")[0], "Web \u{fffd} XSS");
    assert_says(&lab.notices(""), &["not UTF-8"]);
    let fixed = lab.fix("", "Read as Windows-1252");
    assert_eq!(texts(&lab.table(&fixed), "label")[0], "Web – XSS");
    assert_eq!(lab.notices(&fixed), "");
}

#[test]
fn missing_infinite_and_impossible_values_are_imputed_or_dropped() {
    let lab = Lab::one(
        "rate,duration,dst port\nInfinity,1,80\nNaN,2,80\n,3,80\n4,-1,80\n6,5,70000\n8,7,80\n",
    );
    let matrix = |settings: &str| {
        block_on(lab.run(&format!("model=kmeans; log=0; scale=0; use=dst port; {settings}")).fit())
            .unwrap()
            .prepared
            .x
            .clone()
    };
    assert_eq!(matrix("").column(0).to_vec(), [6.0, 6.0, 6.0, 4.0, 6.0, 8.0]);
    assert_eq!(matrix("").column(1).to_vec(), [1.0, 2.0, 3.0, 3.0, 5.0, 7.0]);
    assert_eq!(matrix("").ncols(), 2, "without its impossible value, the port is constant");
    assert_eq!(numbers(&lab.table("missing=drop"), "rate"), [6.0, 8.0]);
}

#[test]
fn unquoted_tab_separated_messages_become_word_counts() {
    let messages: String = (0..30)
        .map(|n| format!("ham\t\"See you\" at {n}, ok\nspam\tWIN win {n} prizes\n"))
        .collect();
    let lab = Lab::one(messages);
    assert_eq!(lab.table("").row_count(), 60);
    assert_eq!(numbers(&lab.table(""), "word:win")[..2], [0.0, 2.0]);
    assert_eq!(lab.report("")["classes"], serde_json::json!(["ham", "spam"]));
    // A number that only held-out rows contain is in no vocabulary.
    let (table, parts) = (lab.table(""), texts(&lab.table(""), "split"));
    for (n, pair) in parts.chunks(2).enumerate() {
        assert_eq!(
            table.columns.iter().any(|column| column.name == format!("word:{n}")),
            pair.contains(&"training".into())
        );
    }
}

#[test]
fn arff_is_read_dense_and_sparse() {
    let text = "% flows\n@RELATION x\n@attribute 'mean size' numeric\n@attribute class {1, 'P 2'}\n@data\n?, 1\n2.5,'P 2'\n{0 7}\n";
    let lab = Lab::one(text);
    assert_eq!(
        [texts(&lab.table(""), "mean size"), texts(&lab.table(""), "class")],
        [["", "2.5", "7"], ["1", "P 2", "1"]]
    );
    assert_says(&refusal("file", format!("{text}1,2,3\n").as_bytes()), &["Line 9"]);
}

#[test]
fn zeek_logs_read_alike_as_text_and_as_json() {
    let plain = "#separator \\x09\n#fields\tts\tid.orig_h\tid.resp_p\tservice\tlocal\n#types\ttime\taddr\tport\tstring\tbool\n1700000000.5\t10.0.0.1\t53\t-\tT\n1700000001.0\t10.0.0.2\t80\thttp\tF\n#close\n";
    let json = "{\"ts\":1700000000.5,\"id.orig_h\":\"10.0.0.1\",\"id.resp_p\":53,\"service\":null,\"local\":true}\n{\"local\":false,\"ts\":1700000001,\"id.orig_h\":\"10.0.0.2\",\"id.resp_p\":80,\"service\":\"http\"}\n";
    assert_eq!(csv(&imported(plain)), csv(&imported(json)));
    assert_eq!(
        imported(plain).columns.iter().map(|column| column.role).collect::<Vec<_>>(),
        [Role::Clock, Role::Address, Role::Port, Role::Feature, Role::Feature]
    );
}

#[test]
fn kdd_rows_get_their_column_names() {
    let row = |label: &str| format!("0,tcp,http,SF,181,{}{label},21\n", "0,".repeat(36));
    let table = imported(row("normal") + &row("smurf"));
    assert_eq!(
        [numbers(&table, "src_bytes"), numbers(&table, "difficulty")],
        [[181.0; 2], [21.0; 2]]
    );
    assert_eq!(
        (texts(&table, "label"), table.column("difficulty").unwrap().role),
        (vec!["normal".into(), "smurf".into()], Role::Label)
    );
}

#[test]
fn tables_stack_by_column_name() {
    let lab = Lab::of(&[("a.csv", b"x,y,only\n1,2,3\n"), ("b.csv", b"Y,x\n4,5\n")]);
    assert_eq!(
        [texts(&lab.table(""), "x"), texts(&lab.table(""), "only"), texts(&lab.table(""), "label")],
        [["1", "5"], ["3", ""], ["a", "b"]]
    );
    assert_eq!(lab.table("").column("only").unwrap().role, Role::Uneven);
}

#[test]
fn a_wireshark_export_becomes_packets() {
    let lines = [
        "No.,Time,Source,Destination,Protocol,Length,Info",
        "1,0.0,10.0.0.1,resolver,DNS,70,Standard query 0x0a0b A video.example",
        "2,0.1,resolver,10.0.0.1,DNS,90,Standard query response 0x0a0b A 192.0.2.7[Packet size limited during capture]",
        "3,0.2,10.0.0.1,192.0.2.7,TCP,74,50000 → 443 [SYN] Seq=0 Win=65535 Len=0",
        "4,0.25,192.0.2.7,10.0.0.1,TCP,74,\"443 > 50000 [SYN, ACK] Seq=0 Ack=1 Win=100 Len=0\"",
        "5,0.3,edge.video.example,10.0.0.1,TLSv1.2,1514,[TCP Retransmission] Application Data",
    ];
    let lab = Lab::one(lines.join("\n"));
    let table = lab.table("rows=packets");
    assert_eq!(
        [texts(&table, "tcp_flags"), texts(&table, "rtt"), texts(&table, "retransmission")],
        [["", "", "2", "18", ""], ["", "", "", "0.05", ""], ["0", "0", "0", "0", "1"]]
    );
    assert_eq!(
        numbers(&lab.table("rows=packets; server=video.example"), "number"),
        [3.0, 4.0, 5.0]
    );
    assert_eq!(block_on(lab.run("").labelled()).unwrap().dataset.noun, "pair");
    assert_says(&lab.refusal("features=nprint"), &["no packet bytes"]);
}

#[test]
fn text_stays_text_in_a_csv_and_numbers_are_never_escaped() {
    let lab =
        Lab::of(&[("=1+1.pcap", &steady([dns("=1+1.example", None), dns("<img src=x>", None)]))]);
    assert_says(
        &csv(&lab.table("rows=packets; features=nprint")),
        &[",'=1+1.example,", ",<img src=x>,", ",'=1+1.pcap,'=1+1,", ",-1,-1,"],
    );
    assert_eq!(csv(&imported("@n,t\n-5,-x\n2,+1\n3,b\n")), "'@n,t\n-5,'-x\n2,+1\n3,b\n");
}

#[test]
#[ignore = "needs PCAPLAB_DATA"]
fn public_tables_load_whole_with_sensible_types() {
    use Role::*;
    let zeek = [
        ("ts", Type::Time, Clock),
        ("id.orig_h", Type::Category, Address),
        ("id.resp_p", Type::Number, Port),
        ("uid", Type::Category, Identifier),
        ("duration", Type::Number, Feature),
    ];
    let cic = [
        ("Flow Bytes/s", Type::Number, Feature),
        ("Source Port", Type::Number, Port),
        ("Label", Type::Category, Label),
    ];
    let kdd = [
        ("service", Type::Category, Feature),
        ("dst_host_same_src_port_rate", Type::Number, Feature),
        ("label", Type::Category, Label),
    ];
    let sms = [("column2", Type::Category, Text)];
    let tables: [(&str, usize, &[_]); 10] = [
        ("cicids2017-friday-head.csv", 299, &cic),
        ("cicids2017-web-attacks-cp1252.csv", 909, &cic),
        ("cicids2017-web-attacks.csv.gz", 7267, &cic),
        ("kddcup.data_10_percent.gz", 494_021, &kdd),
        ("nsl-kdd/KDDTest+.txt.gz", 22_544, &kdd),
        ("nsl-kdd/KDDTrain+_20Percent.txt.gz", 25_192, &kdd),
        ("sms-spam.tsv.gz", 5574, &sms),
        ("zeek-conn-json.log", 50, &zeek),
        ("zeek-conn.log", 360, &zeek),
        ("zeek-conn.log.labeled", 766, &zeek),
    ];
    for (name, rows, columns) in tables {
        let table = open(&data("tables").join(name)).unwrap().table().unwrap().table.clone();
        assert_eq!(table.row_count(), rows, "{name}");
        for &(column, kind, role) in columns {
            let found = table.column(column).unwrap();
            assert_eq!((Type::of(&found.values), found.role), (kind, role), "{column} in {name}");
        }
    }
    for (name, packets) in [
        ("http", 24_798),
        ("log4j", 80_843),
        ("netflix", 141_471),
        ("normal-iot", 35_177),
        ("http_flood", 126_328),
    ] {
        assert_eq!(
            open(&data(&format!("course/{name}.csv.gz"))).unwrap().capture().unwrap().packets.len(),
            packets,
            "{name}"
        );
    }
    let labels =
        open(&data("course/nestcam_live_labels.txt")).unwrap().table().unwrap().table.clone();
    assert_eq!((labels.row_count(), Type::of(&labels.columns[0].values)), (10, Type::Time));
}

#[test]
fn tables_read_as_the_programs_that_wrote_them_meant() {
    let pandas = imported("0,1,2,label\n0.5,1.5,2.5,a\n0.1,0.2,0.3,b\n");
    assert_eq!(numbers(&pandas, "2"), [2.5, 0.3]);
    let from_r =
        imported("\"size\"\t\"label\"\n\"1\"\t60\t\"a\"\n\"2\"\t90\t\"b\"\n\"3\"\t70\t\"a\"\n");
    assert_eq!(numbers(&from_r, "size"), [60.0, 90.0, 70.0]);
    let tshark = imported("ip.ttl,frame.len\n\"128,64\",70\n\"64\",60\n\"255,1\",70\n");
    assert_eq!(numbers(&tshark, "ip.ttl"), [128.0, 64.0, 255.0]);
    let arff = imported(
        "@relation r\n@attribute at date \"dd/MM/yyyy HH:mm\"\n@attribute n numeric\n@data\n\"02/01/1970 00:00\",5 % one\n",
    );
    assert_eq!([numbers(&arff, "at"), numbers(&arff, "n")], [[86_400.0], [5.0]]);
    let hexadecimal = imported("device,n\n0011223344e5,1\n001122334455,2\n00112233aabb,3\n");
    assert_eq!(texts(&hexadecimal, "device")[..2], ["0011223344e5", "001122334455"]);
    let labelled_export =
        Lab::one("No.,Time,Source,Destination,Protocol,Length,Label\n1,0.5,a,b,TCP,60,x\n");
    assert_says(&labelled_export.notices(""), &["Wireshark export", "Label"]);
}

#[test]
fn a_downloaded_table_gives_a_model_no_column_that_the_captures_did_not() {
    let lab = Lab::open(
        ["call-1", "shell-1"].map(|name| project(&format!("public/samples/apps/{name}.pcap.gz"))),
    );
    for settings in ["features=stats,nprint; nprint_packets=1", "rows=packets", "rows=windows"] {
        let own = lab.table(settings);
        for column in Lab::one(csv(&own))
            .table("")
            .columns
            .iter()
            .filter(|column| column.role == Role::Feature)
        {
            assert_eq!(
                own.column(&column.name).unwrap().role,
                Role::Feature,
                "{} with {settings}",
                column.name
            );
        }
    }
}

#[test]
fn numbers_above_a_columns_first_text_keep_their_spelling() {
    let table =
        Lab::one("version,size\n1.10,1\n007,2\n,3\n1e3,4\nQUIC,5\nssh,6\n1.10,7\n").table("");
    assert_eq!(texts(&table, "version"), ["1.10", "007", "", "1e3", "QUIC", "ssh", "1.10"]);
    assert_eq!(numbers(&table, "size"), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
}
