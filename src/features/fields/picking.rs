//! Filters that pick some rows out by their traffic.

use std::fmt::Write;

use super::places::{self, CONNECTION, FILE, ROW};
use super::rows::{DURING, FILE_NAME, RowFields};
use crate::base::{NONE, date_and_time};
use crate::capture::{Address, Marks};
use crate::features::{Input, RowKind};
use crate::source::series::Part;
use crate::table::Dataset;
use crate::table::filter::quoted;

/// A longer piece of a connection is given by its ends.
const MOST_LISTED: usize = 50;

/// A filter that matches `rows`, which ascend, and goes on matching their traffic when the rows are
/// cut another way or files come and go.
pub fn filter_for(rows: &[u32], fields: &RowFields, kind: Option<RowKind>) -> String {
    let dataset = fields.dataset;
    let origin = |row: u32| &dataset.origins[row as usize];
    let mut clauses = Vec::new();
    for rows in rows.chunk_by(|&a, &b| origin(a).file == origin(b).file) {
        let file = origin(rows[0]).file as usize;
        let names = Vec::from_iter(fields.file_names[file].iter().map(|name| quoted(name)));
        let in_file = match &names[..] {
            [only] => format!("{FILE_NAME} == {only}"),
            _ => format!("{FILE_NAME} in {{{}}}", names.join(",")),
        };
        match kind {
            None => clauses.extend(both(
                &[in_set(ROW, rows.iter().map(|&row| origin(row).record + 1))],
                &in_file,
            )),
            Some(RowKind::Windows) => clauses.extend(both(&by_time(dataset, rows), &in_file)),
            Some(_) => {
                let input = &fields.inputs[file];
                let is_whole = whole_conversations(dataset, rows, input);
                for part in input.source.parts() {
                    let tests = by_packets(dataset, rows, input, &part, &is_whole);
                    clauses.extend(both(&tests, &format!("{FILE} == {}", quoted(part.name))));
                }
            }
        }
    }
    clauses.join(" || ")
}

/// One of `tests`, and `place`. The tests come first, since they tell one rule from another.
fn both(tests: &[String], place: &str) -> Option<String> {
    match tests {
        [] => None,
        [only] => Some(format!("{only} && {place}")),
        _ => Some(format!("({}) && {place}", tests.join(" || "))),
    }
}

/// `numbers` ascend.
fn in_set(field: &str, numbers: impl Iterator<Item = u32>) -> String {
    let numbers = Vec::from_iter(numbers);
    in_ranges(field, numbers.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run[run.len() - 1])))
}

fn in_ranges(field: &str, ranges: impl IntoIterator<Item = (u32, u32)>) -> String {
    let spell = |(low, high)| if low == high { format!("{low}") } else { format!("{low}..{high}") };
    format!("{field} in {{{}}}", Vec::from_iter(ranges.into_iter().map(spell)).join(","))
}

fn by_time(dataset: &Dataset, rows: &[u32]) -> Vec<String> {
    let origin = |row: u32| &dataset.origins[row as usize];
    let host = |row: u32| dataset.table.find("host").and_then(|own| own.values.text(row as usize));
    let time = |time_ns: i64| quoted(&date_and_time(time_ns, "%F %T%.f"));
    let stretch = |run: &[u32]| {
        format!("{}..{}", time(origin(run[0]).time_ns), time(origin(run[run.len() - 1]).end_ns))
    };
    // Where windows between two rows were left out or sampled away, they were not selected.
    let touches = |&a: &u32, &b: &u32| origin(a).end_ns >= origin(b).time_ns;
    let of_host = |rows: &[u32]| {
        let stretches = Vec::from_iter(rows.chunk_by(touches).map(stretch));
        let whose = host(rows[0]).map(|host| format!("host == {} && ", quoted(&host)));
        format!("{}{DURING} in {{{}}}", whose.unwrap_or_default(), stretches.join(","))
    };
    rows.chunk_by(|&a, &b| host(a) == host(b)).map(of_host).collect()
}

/// For each conversation, whether `rows` hold all of it.
fn whole_conversations(dataset: &Dataset, rows: &[u32], input: &Input) -> Vec<bool> {
    let conversations = &input.capture.conversations;
    let mut unselected = vec![0i64; conversations.count()];
    let selected = rows.iter().flat_map(|&row| dataset.packets(row));
    let selected = selected.filter(|&&index| !input.capture.packet(index).has(Marks::DUPLICATE));
    let changes = (conversations.time_order.iter().map(|index| (index, 1)))
        .chain(selected.map(|index| (index, -1)));
    for (&index, change) in changes {
        if let Some(count) = unselected.get_mut(conversations.of_packet[index as usize] as usize) {
            *count += change;
        }
    }
    unselected.into_iter().map(|count| count == 0).collect()
}

/// Whole connections go by the row of their first packet, and pieces of one by their own packets'.
fn by_packets(
    dataset: &Dataset,
    rows: &[u32],
    input: &Input,
    part: &Part,
    is_whole: &[bool],
) -> Vec<String> {
    let capture = input.capture;
    let conversation = |index: u32| capture.conversations.of_packet[index as usize] as usize;
    let first_rows = places::first_rows(input, part);
    let mut firsts = Vec::from_iter(first_rows.iter().zip(is_whole).filter(|own| *own.0 != NONE));
    firsts.sort_unstable();
    let runs = firsts.chunk_by(|a, b| a.1 == b.1).filter(|run| *run[0].1);
    let whole = Vec::from_iter(runs.map(|run| (*run[0].0, *run[run.len() - 1].0)));
    let mut tests = Vec::from_iter((!whole.is_empty()).then(|| in_ranges(CONNECTION, whole)));

    let is_loose = |index: &u32| {
        part.packets.contains(index) && is_whole.get(conversation(*index)) != Some(&true)
    };
    let mut listed = Vec::new();
    for &row in rows {
        let mut piece = Vec::from_iter(dataset.packets(row).iter().copied().filter(is_loose));
        piece.sort_unstable();
        let first_row = piece.first().and_then(|&first| first_rows.get(conversation(first)));
        let is_of_one = piece.iter().all(|&own| conversation(own) == conversation(piece[0]));
        let Some(first_row) = first_row.filter(|_| is_of_one && piece.len() > MOST_LISTED) else {
            listed.extend(piece);
            continue;
        };
        let ends = (part.row(piece[0]), part.row(piece[piece.len() - 1]));
        let mut test = format!("{CONNECTION} == {first_row} && {}", in_ranges(ROW, [ends]));
        let sender = capture.packet(piece[0]).src;
        if piece.iter().all(|&own| capture.packet(own).src == sender) {
            let address = &capture.addresses[sender];
            let version =
                if matches!(address, Address::Ip(own) if own.is_ipv6()) { "ipv6" } else { "ip" };
            write!(test, " && {version}.src == {}", quoted(&address.to_string())).ok();
        }
        tests.push(test);
    }
    listed.sort_unstable();
    tests.extend(
        (!listed.is_empty()).then(|| in_set(ROW, listed.into_iter().map(|own| part.row(own)))),
    );
    tests
}
