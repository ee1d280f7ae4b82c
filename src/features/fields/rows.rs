//! The fields of a table's rows, and filters that pick some rows out by their traffic.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::PacketFields;
use crate::base::date_and_time;
use crate::capture::{Address, Capture};
use crate::features::{Input, RowKind};
use crate::table::filter::{ByteTest, Field, Fields, Kind, Pending, quoted};
use crate::table::{Column, Dataset, Origin, Texts, Values};

const ROW: &str = "row";
const FILE_NAME: &str = "file.name";
const FILE_ROW: &str = "file.row";
const DURING: &str = "during";

/// A table's columns, where each row is from, and the fields of the packets behind the rows.
pub struct RowFields<'a> {
    pub dataset: &'a Dataset,
    /// One for each file.
    pub file_names: Vec<&'a str>,
    /// Empty if the rows are not made of packets.
    pub inputs: Vec<Input<'a>>,
}

impl RowFields<'_> {
    fn packets(&self) -> Option<PacketFields<'_>> {
        self.dataset.has_packets().then(|| PacketFields::new(&self.inputs))
    }

    fn of_origin(&self, name: &str) -> Option<Field> {
        let origins = self.dataset.origins.iter();
        let column = match name {
            ROW => Column::numbers(name, (1..=origins.len()).map(|row| row as f64)),
            FILE_ROW if !self.dataset.has_packets() => {
                Column::numbers(name, origins.map(|own| f64::from(own.record + 1)))
            }
            FILE_NAME => {
                let mut names = Texts::from_iter(self.file_names.iter().map(Some));
                names.codes = origins.map(|own| names.codes[own.file as usize]).collect();
                Column::texts(name, names)
            }
            DURING if self.dataset.has_times() => {
                let ends =
                    Values::Times(origins.flat_map(|own| [own.time_ns, own.end_ns]).collect());
                let owners =
                    Some((0..self.dataset.len() as u32).flat_map(|row| [row, row]).collect());
                let field = Field::of_column(Column::new(name, ends));
                return Some(Field {
                    kind: Kind::Period,
                    owners,
                    rows: self.dataset.len(),
                    ..field
                });
            }
            _ => return None,
        };
        Some(Field::of_column(column))
    }
}

impl Fields for RowFields<'_> {
    fn field<'s>(&'s self, name: &'s str) -> Pending<'s, Option<Field>> {
        Box::pin(async move {
            let column = self.dataset.table.find(name).cloned().map(Field::of_column);
            // `tcp.flags` is Wireshark's field, although it would also find the column tcp_flags.
            if column.as_ref().is_some_and(|own| own.column.name == name || !name.contains('.')) {
                return Ok(column);
            }
            let field = match (self.of_origin(name), self.packets()) {
                (None, Some(packets)) => packets.field(name).await?,
                (field, _) => field,
            };
            Ok(field.or(column))
        })
    }

    fn names(&self) -> Vec<String> {
        let mut names = self.dataset.table.names();
        names.extend(self.packets().iter().flat_map(Fields::names));
        names
    }

    fn search<'s>(&'s self, name: &'s str, test: ByteTest<'s>) -> Pending<'s, Option<Vec<bool>>> {
        Box::pin(async move { PacketFields::new(&self.inputs).search(name, test).await })
    }

    fn any_packet(&self, marked: Vec<bool>) -> Vec<bool> {
        let mut rest = &marked[..];
        let of_file =
            |input: &Input| rest.split_off(..input.capture.packets.len()).unwrap_or_default();
        let of_files = Vec::from_iter(self.inputs.iter().map(of_file));
        let any = |(row, origin): (u32, &Origin)| {
            self.dataset
                .packets(row)
                .iter()
                .any(|&index| of_files[origin.file as usize][index as usize])
        };
        (0..).zip(self.dataset.origins.iter()).map(any).collect()
    }
}

/// A filter that matches `rows`, which ascend, and goes on matching their traffic when the rows are
/// cut another way or files come and go.
pub fn filter_for(rows: &[u32], fields: &RowFields, kind: Option<RowKind>) -> String {
    let dataset = fields.dataset;
    let origin = |row: u32| &dataset.origins[row as usize];
    let of_file = |rows: &[u32]| {
        let file = origin(rows[0]).file as usize;
        let tests = match kind {
            None => vec![in_set(FILE_ROW, rows.iter().map(|&row| origin(row).record + 1))],
            Some(RowKind::Windows) => by_time(dataset, rows),
            Some(_) => by_packets(dataset, rows, fields.inputs[file].capture),
        };
        let test =
            if tests.len() == 1 { tests.concat() } else { format!("({})", tests.join(" || ")) };
        format!("{FILE_NAME} == {} && {test}", quoted(fields.file_names[file]))
    };
    let by_file = rows.chunk_by(|&a, &b| origin(a).file == origin(b).file);
    Vec::from_iter(by_file.map(of_file)).join(" || ")
}

/// `numbers` ascend.
fn in_set(field: &str, numbers: impl Iterator<Item = u32>) -> String {
    let numbers = Vec::from_iter(numbers);
    in_ranges(field, numbers.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run[run.len() - 1])))
}

fn in_ranges(field: &str, ranges: impl Iterator<Item = (u32, u32)>) -> String {
    let spelt = ranges
        .map(|(low, high)| if low == high { low.to_string() } else { format!("{low}..{high}") });
    format!("{field} in {{{}}}", Vec::from_iter(spelt).join(","))
}

fn by_time(dataset: &Dataset, rows: &[u32]) -> Vec<String> {
    let host = |row: u32| dataset.table.find("host").and_then(|own| own.values.text(row as usize));
    let time = |time_ns: i64| quoted(&date_and_time(time_ns, "%F %T%.f"));
    let stretch = |run: &[u32]| {
        let [first, last] = [run[0], run[run.len() - 1]].map(|row| &dataset.origins[row as usize]);
        format!("{}..{}", time(first.time_ns), time(last.end_ns))
    };
    // Where windows between two rows were left out or sampled away, they were not selected.
    let touches = |&a: &u32, &b: &u32| {
        dataset.origins[a as usize].end_ns >= dataset.origins[b as usize].time_ns
    };
    let of_host = |rows: &[u32]| {
        let stretches = Vec::from_iter(rows.chunk_by(touches).map(stretch));
        let whose = host(rows[0]).map(|host| format!("host == {} && ", quoted(&host)));
        format!("{}{DURING} in {{{}}}", whose.unwrap_or_default(), stretches.join(","))
    };
    rows.chunk_by(|&a, &b| host(a) == host(b)).map(of_host).collect()
}

/// Whole connections go by their first packet's number, and parts of one by their own packets'.
fn by_packets(dataset: &Dataset, rows: &[u32], capture: &Capture) -> Vec<String> {
    /// A longer part of a connection is given by its ends.
    const MOST_LISTED: usize = 50;
    let conversations = &capture.conversations;
    let conversation = |index: u32| conversations.of_packet[index as usize] as usize;
    let mut unselected = vec![0usize; conversations.count()];
    for &index in &conversations.time_order {
        unselected.get_mut(conversation(index)).into_iter().for_each(|count| *count += 1);
    }
    for &index in rows.iter().flat_map(|&row| dataset.packets(row)) {
        let count = unselected
            .get_mut(conversation(index))
            .filter(|_| !capture.packet(index).has(crate::capture::Marks::DUPLICATE));
        count.into_iter().for_each(|count| *count -= 1);
    }
    let is_whole = |index: u32| unselected.get(conversation(index)) == Some(&0);

    let mut firsts = Vec::from_iter(conversations.first_packets());
    firsts.sort_unstable();
    let runs = firsts.chunk_by(|&a, &b| is_whole(a) == is_whole(b)).filter(|run| is_whole(run[0]));
    let whole = Vec::from_iter(runs.map(|run| (run[0] + 1, run[run.len() - 1] + 1)));
    let mut tests =
        Vec::from_iter((!whole.is_empty()).then(|| in_ranges("connection", whole.into_iter())));
    let mut listed = Vec::new();
    for &row in rows {
        let mut part =
            Vec::from_iter(dataset.packets(row).iter().copied().filter(|&own| !is_whole(own)));
        part.sort_unstable();
        if part.len() <= MOST_LISTED
            || part.iter().any(|&own| conversation(own) != conversation(part[0]))
        {
            listed.extend(part);
            continue;
        }
        let connection = conversations.first_packet(part[0]).unwrap_or_default() + 1;
        let ends = [(part[0] + 1, part[part.len() - 1] + 1)];
        let mut test = format!(
            "connection == {connection} && {}",
            in_ranges("frame.number", ends.into_iter())
        );
        let senders = FxHashSet::from_iter(part.iter().map(|&own| capture.packet(own).src));
        if senders.len() == 1 {
            let sender = &capture.addresses[capture.packet(part[0]).src];
            let version =
                if matches!(sender, Address::Ip(own) if own.is_ipv6()) { "ipv6" } else { "ip" };
            write!(test, " && {version}.src == {}", quoted(&sender.to_string())).ok();
        }
        tests.push(test);
    }
    listed.sort_unstable();
    tests.extend(
        (!listed.is_empty()).then(|| in_set("frame.number", listed.into_iter().map(|own| own + 1))),
    );
    tests
}
