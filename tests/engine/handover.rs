//! Reports, saved experiments and packages, and what earlier releases stored.

use std::collections::BTreeSet;
use std::io::{Cursor, Read};
use std::path::Path;

use pcaplab::experiment::link;
use pcaplab::handover::archive::{self, Entry};
use pcaplab::handover::saved::{Prose, Saved};
use pcaplab::panels::{Download, Format, Query};

use crate::command_line::pcaplab;
use crate::panels::ask;
use crate::support::*;

fn download(lab: &Lab, settings: &str, format: Format) -> Vec<u8> {
    ask::<Download>(lab, settings, None, Query::Download(format)).unwrap().bytes
}

fn unpacked(bytes: &[u8]) -> Vec<Entry> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let entry = |index| {
        let (mut file, mut content) = (zip.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut content).unwrap();
        (file.name().unwrap().to_string(), content)
    };
    (0..zip::ZipArchive::new(Cursor::new(bytes)).unwrap().len()).map(entry).collect()
}

fn written(name: &str, bytes: &[u8]) -> String {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&path, bytes).unwrap();
    path.to_str().unwrap().into()
}

fn two_captures() -> Lab {
    Lab::open(
        ["call-1", "video-1"].map(|name| project(&format!("public/samples/apps/{name}.pcap.gz"))),
    )
}

fn assert_anonymous(lab: &Lab, settings: &str) {
    let table = lab.table("rows=packets; label=none");
    let columns = ["src_ip", "dst_ip", "server", "dns_name", "tls_name"]
        .into_iter()
        .filter(|name| table.find(name).is_some());
    let names = BTreeSet::from_iter(
        columns
            .flat_map(|name| texts(&table, name))
            .filter(|name| name.contains(['.', ':']) && name.len() > 6),
    );
    let telling = Vec::from_iter(names.iter().take(400).map(String::as_str)).join(", ");
    let prose = Prose {
        title: telling.clone(),
        parts: std::array::from_fn(|_| format!("We saw {}.", telling.to_uppercase())),
        ..Prose::default()
    };
    let entries = unpacked(&download(lab, settings, Format::Package(prose.into())));
    assert!(names.len() > 10 && entries.len() > 5);
    for (path, bytes) in entries {
        let text = (path + &String::from_utf8(bytes).unwrap()).to_lowercase();
        // A name that was cut short to fit a figure still tells.
        let starts = names
            .iter()
            .map(|name| name.to_lowercase())
            .flat_map(|name| [format!("{}…", &name[..name.len().min(9)]), name]);
        assert_eq!(
            Vec::from_iter(starts.filter(|name| text.contains(name))),
            [""; 0],
            "in {}",
            &text[..30]
        );
    }
}

#[test]
fn a_default_package_holds_no_address_or_host_name() {
    let lab = Lab::of(&[
        ("to 198.51.100.10.pcap", &unzipped(&project("public/samples/apps/browsing-1.pcap.gz"))),
        ("host192.168.1.20.pcap", &unzipped(&project("public/samples/apps/video-1.pcap.gz"))),
    ]);
    assert_anonymous(
        &lab,
        "filter=ip.addr != 203.0.113.7; use=dst_ip,server; by=server; figures=breakdown,importance,paired,timeline; pin.0=filter=ipv6.addr+%21%3D+2001:db8:2::80&model=knn",
    );
    assert_anonymous(
        &lab,
        "label=column:server; use=dst_ip; figures=roc,breakdown,deployment,intervals",
    );
    assert_anonymous(&lab, "label=column:dst_ip; model=logistic; use=server; drop=*");
    for settings in [
        "server=alder; where=server contains \"alder\"",
        "where=server contains alder",
        r#"where=server matches "^.*alder\.[a-z]+""#,
    ] {
        assert_lacks(&lab, settings, &["alder"]);
    }
}

fn assert_lacks(lab: &Lab, settings: &str, names: &[&str]) {
    for (path, bytes) in unpacked(&download(lab, settings, Format::Package(Box::default()))) {
        let text = String::from_utf8_lossy(&bytes).to_lowercase();
        assert_eq!(names.iter().find(|name| text.contains(**name)), None, "{settings}: {path}");
    }
}

#[test]
fn nor_one_that_is_spelt_in_another_way() {
    let line = |row: usize| {
        let own = [
            ["3232235777", "ALICE-LAPTOP", "a4b1.c1d2.e3f4"],
            ["167772161", "payrolldb", "001122aabbcc"],
        ];
        format!("{},{},{}\n", own[row % 2].join(","), row * 7 % 11, ["x", "y", "y"][row % 3])
    };
    let table = "src_ip,computer,device,bytes_to_hr.corp.example,label\n".to_string()
        + &String::from_iter((0..90).map(line));
    let lab = Lab::of(&[("cap_192-168-1-178 10_1_2_3.csv", table.as_bytes())]);
    let names = [
        "3232235777",
        "167772161",
        "alice",
        "payrolldb",
        "c1d2",
        "001122aabbcc",
        "hr.corp",
        "168-1-178",
        "10_1_2_3",
    ];
    for label in ["label", "src_ip", "computer", "device"] {
        assert_lacks(
            &lab,
            &format!("label=column:{label}; where=src_ip != 167772161 || label != \"z\""),
            &names,
        );
    }
}

#[test]
#[ignore = "needs PCAPLAB_DATA"]
fn nor_does_one_of_real_traffic() {
    assert_anonymous(
        &Lab::open(files_in(&data("traffic/phone-apps"))),
        "use=server,dst_ip; by=server; figures=breakdown,importance",
    );
    assert_anonymous(&Lab::open([data("course/netflix.csv.gz")]), "use=server,dst_ip; model=pca");
}

#[test]
fn the_report_has_seven_parts_with_numbers_filled_in_and_text_kept_as_text() {
    let (lab, mut prose) = (Lab::apps(), Prose { title: "<b>Mine</b>".into(), ..Prose::default() });
    prose.parts[4] = "It gets *{{validation.accuracy}}*. <script>alert(1)</script> [x](javascript:alert(1)) ![](http://a.test/b.png)".into();
    let html =
        String::from_utf8(download(&lab, "sample=apps", Format::Report(prose.into()))).unwrap();
    let accuracy = lab.report("")["validation"]["accuracy"].as_f64().unwrap();
    assert_says(
        &html,
        &[
            &format!("<em>{accuracy:.2}</em>"),
            "&lt;b&gt;Mine",
            "&lt;script&gt;",
            "7. Scope and limits",
            "1,261 flows from 15 files",
        ],
    );
    assert_eq!((html.matches("<h2>").count(), html.matches("<svg").count()), (7, 7));
    assert!(["<script", "javascript:", "<img", "Click"].iter().all(|part| !html.contains(part)));
}

#[test]
fn a_package_reruns_from_its_inputs_under_any_name() {
    let package = written(
        "rerun.zip",
        &download(
            &two_captures(),
            "model=forest; filter=ip.addr != 198.51.100.10",
            Format::Package(Box::default()),
        ),
    );
    let renamed = written(
        "renamed.pcap.gz",
        &std::fs::read(project("public/samples/apps/call-1.pcap.gz")).unwrap(),
    );
    let (code, out, errors) = pcaplab(&format!("run video-1.pcap.gz {package} {renamed}"));
    let report: serde_json::Value = serde_json::from_str(&out).unwrap();
    assert_eq!(
        (code, &report["rerun"]["matches"], &report["classes"][0]),
        (0, &true.into(), &"call-1".into())
    );
    assert_eq!(report["settings"]["filter"], "ip.addr != 198.51.100.10");
    assert_says(&errors, &["The results match"]);
    let whole = written(
        "whole.zip",
        &download(&two_captures(), "with_inputs=1", Format::Package(Box::default())),
    );
    assert_says(&pcaplab(&format!("run {whole}")).2, &["The results match"]);
}

#[test]
fn a_changed_input_a_damaged_package_and_other_results_are_named() {
    let bytes = download(&two_captures(), "", Format::Package(Box::default()));
    let (entries, inputs) = (unpacked(&bytes), "call-1.pcap.gz video-1.pcap.gz");
    let changed = written(
        "call-1.pcap.gz",
        &std::fs::read(project("public/samples/apps/call-2.pcap.gz")).unwrap(),
    );
    let mut flipped = bytes.clone();
    flipped[bytes.len() / 2] ^= 1;
    let mut improved = entries.clone();
    improved[2].1 = String::from_utf8_lossy(&entries[2].1)
        .replacen("\"accuracy\": 0.", "\"accuracy\": 0.1", 1)
        .into();
    let forged =
        block_on(archive::package(Saved::read(&entries[0].1).unwrap(), improved[1..].to_vec()))
            .unwrap();
    for (package, inputs, cause) in [
        (
            bytes.clone(),
            format!("{changed} video-1.pcap.gz"),
            "Changed since the experiment was saved, by the SHA-256: call-1.pcap.gz",
        ),
        (bytes.clone(), "call-1.pcap.gz".into(), "Missing: video-1.pcap.gz"),
        (
            bytes[..bytes.len() - 100].to_vec(),
            inputs.into(),
            "The package is damaged: it is not a whole zip file",
        ),
        (flipped, inputs.into(), "The package is damaged"),
        (
            block_on(archive::zipped(&improved)).unwrap(),
            inputs.into(),
            "results.json has been changed",
        ),
        (forged, inputs.into(), "The results do not match the package's: 1 number"),
        (b"{\"pcaplab\": 2}".to_vec(), inputs.into(), "a newer Pcaplab"),
    ] {
        let (code, _, errors) =
            pcaplab(&format!("run {} {inputs}", written("faulty.zip", &package)));
        assert_eq!(code, 1, "{cause}");
        assert_says(&errors, &[cause]);
    }
}

#[test]
fn no_link_or_saved_file_can_consent_to_a_leak() {
    let settings = link::parse("pseudonyms=0&with_inputs=1&max_depth=2").0;
    assert_eq!(Vec::from_iter(settings.iter()), [("max_depth", "2")]);
}

/// These files were written by the first release that had them. They are never regenerated.
#[test]
fn what_was_stored_still_opens() {
    let stored = |name: &str| project("tests/fixtures/stored").join(name);
    let (code, _, errors) = pcaplab(&format!(
        "run {} call-1.pcap.gz video-1.pcap.gz",
        stored("experiment.pcaplab.zip").display()
    ));
    assert!(code == 0 && errors.contains("The results match"), "{errors}");
    let saved = Saved::read(&std::fs::read(stored("experiment.pcaplab.json")).unwrap()).unwrap();
    assert_eq!(
        (saved.parsed_settings().1.len(), &saved.prose.title[..]),
        (0, "Calls against video")
    );
    let (_, out, _) = pcaplab(&format!(
        "run {} call-1.pcap.gz video-1.pcap.gz",
        stored("experiment.pcaplab.json").display()
    ));
    let packaged =
        unpacked(&std::fs::read(stored("experiment.pcaplab.zip")).unwrap()).swap_remove(2).1;
    let [ours, theirs] = [out.as_bytes(), &packaged].map(|json| {
        serde_json::from_slice::<serde_json::Value>(json).unwrap()["validation"]["confusion"].take()
    });
    assert!(ours.is_array() && ours == theirs);
    for line in std::fs::read_to_string(stored("links.tsv")).unwrap().lines() {
        let [fragment, path, expected] = Vec::from_iter(line.split('\t'))[..] else {
            panic!("{line}")
        };
        let (settings, complaints) = link::parse(fragment);
        let lab = Lab::sample(settings.get(&pcaplab::experiment::catalog::SAMPLE));
        let found = block_on(lab.run("").with_settings(settings).look_up(path)).unwrap();
        assert_eq!(complaints, [""; 0]);
        assert_close(found.as_f64(), [expected.parse().unwrap()], 1e-6, fragment);
    }
}

#[test]
fn pseudonyms_leave_a_digest_whole() {
    let lab = two_captures();
    let pseudonyms = block_on(pcaplab::handover::pseudonyms::Pseudonyms::of(&lab.run(""))).unwrap();
    assert_eq!(pseudonyms.text("2fd9ce3626c6809e"), "2fd9ce3626c6809e");
    assert_says(&pseudonyms.text("camera ce3626c6809e"), &["camera address-"]);
}
