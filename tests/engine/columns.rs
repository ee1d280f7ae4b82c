//! The types and roles of a table's columns.

use pcaplab::table::Role;

use crate::support::*;

fn german(has_gaps: bool) -> Lab {
    let row = |n: u32| {
        let [duration, bytes] = match has_gaps && n % 4 == 3 {
            true => ["k.A.".into(), "k.A.".into()],
            false => [format!("{n},378"), format!("{}.088", 465 + n)],
        };
        format!("{:02}.03.2024 10:00;{duration};{bytes};{n},5;0106{}\n", 1 + n % 12, 7 + n % 2)
    };
    Lab::one(format!("Datum;Dauer;Bytes;Rate;PLZ\n{}", String::from_iter((0..40).map(row))))
}

fn typed(name: &str, kind: &str) -> String {
    format!("column.0.name={name}; column.0.type={kind}")
}

#[test]
fn a_change_of_type_uses_the_files_decimal_mark() {
    let lab = german(true);
    assert_eq!(
        texts(&lab.table(&lab.fix("", "Read it as numbers")), "Dauer")[..4],
        ["0.378", "1.378", "2.378", ""]
    );
    let table = lab.table(&format!("{}; filter=Bytes > 465088", typed("Bytes", "number")));
    assert_eq!(numbers(&table, "Bytes")[..3], [466_088.0, 467_088.0, 469_088.0]);
    assert_eq!(table.column("Bytes").unwrap().role, Role::Feature);
}

#[test]
fn a_category_keeps_the_cells_own_text() {
    let lab = german(false);
    assert_eq!(numbers(&lab.table(""), "Datum")[0], 1_709_287_200.0, "dots put the day first");
    assert_eq!(lab.notices(""), "");
    assert_eq!(texts(&lab.table(&typed("PLZ", "category")), "PLZ")[0], "01067");
    assert_eq!(texts(&lab.table(&typed("Datum", "category")), "Datum")[0], "01.03.2024 10:00");
    let plain = Lab::one("version,day\n1.10,20240301\n1.1,20240302\n");
    assert_eq!(texts(&plain.table(&typed("version", "category")), "version"), ["1.10", "1.1"]);
    assert_eq!(numbers(&plain.table(&typed("day", "time")), "day")[0], 1_709_251_200.0);
}

#[test]
fn ports_and_clocks_are_known_by_their_values() {
    let row = |n: u64| {
        let answered = if n.is_multiple_of(3) { 0 } else { 1_700_000_000_009 + n * 1000 };
        let service = ["443", "53", "0x0050", "443"][n as usize % 4];
        let window = [65_535, 64_240][n as usize % 2];
        format!(
            "10.0.0.{n},{answered},{answered},{},{service},{},{window},{}\n",
            50_000 + n * 7,
            53 + n * 31,
            n * 40_000_000
        )
    };
    let lab = Lab::one(format!(
        "a,dst2src_first_seen_ms,b,c,d,e,f,g\n{}",
        String::from_iter((0..40).map(row))
    ));
    let table = lab.table("");
    let features = table.columns.iter().filter(|column| column.role == Role::Feature);
    assert_eq!(Vec::from_iter(features.map(|column| &column.name)), ["e", "f", "g"]);
    assert_eq!(texts(&table, "dst2src_first_seen_ms")[..2], ["", "1700000001.009000000"]);
    assert_eq!(lab.table("filter=d < 100").row_count(), 20);
    assert_says(
        &lab.notices(""),
        &["clock times by their values", ": b.", "ports by their values", "c and d"],
    );
}
