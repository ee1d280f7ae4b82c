use std::process::Command;

use crate::support::*;

/// The exit code, standard output and standard error.
pub fn pcaplab(arguments: &str) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_pcaplab"))
        .current_dir(project("public/samples/apps"))
        .args(arguments.split(' '))
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn run_prints_the_engines_results_as_json() {
    let (code, out, errors) = pcaplab("run --set sample=apps --set max_depth=3");
    let mut expected = Lab::apps().report("sample=apps; max_depth=3");
    assert_eq!((code, errors.as_str()), (0, ""));
    assert_eq!(serde_json::from_str::<serde_json::Value>(&out).unwrap(), expected);
    assert!(
        expected["validation"]["accuracy"].take().as_f64()
            > expected["baseline"]["accuracy"].as_f64()
    );
}

#[test]
fn table_prints_data_to_standard_output_and_notices_to_standard_error() {
    let (code, out, errors) =
        pcaplab("table browsing-3.pcap.gz --set rows=packets --set filter=dns --set n_clusters=99");
    assert_eq!(code, 0);
    assert!(out.starts_with(
        "number,time,length,captured,src_ip,dst_ip,ip_protocol,src_port,dst_port,ttl,tcp_flags,"
    ));
    assert_says(
        &errors,
        &[
            "so 50 is used",
            &format!(
                "browsing-3.pcap.gz: 4,{} packets skipped (filtered out)",
                572 - (out.lines().count() - 1)
            ),
        ],
    );
}

#[test]
fn a_refusal_exits_with_one_and_prints_no_data() {
    for (arguments, cause) in [
        ("run", "Name at least one file"),
        ("run missing.pcap call-1.pcap.gz", "missing.pcap: It cannot be read"),
        ("table ../../icon.svg", "icon.svg: It is not a capture"),
        ("run call-1.pcap.gz --set depth=3", "depth: there is no such setting"),
        ("run call-1.pcap.gz --set model", "expected KEY=VALUE"),
        ("run call-1.pcap.gz --set model=tree", "two classes"),
    ] {
        let (code, out, errors) = pcaplab(arguments);
        assert_eq!((code, out.as_str()), (1, ""), "{arguments}");
        assert_says(&errors, &[cause]);
    }
}
