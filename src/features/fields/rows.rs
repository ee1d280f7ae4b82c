//! The fields of a table's rows.

use super::{PacketFields, places};
use crate::features::Input;
use crate::table::filter::{ByteTest, Field, Fields, Kind, Pending};
use crate::table::{Column, Dataset, Origin, Values};

const ROW: &str = "row";
pub const FILE_NAME: &str = "file.name";
pub const DURING: &str = "during";

/// A table's columns, where each row is from, and the fields of the packets behind the rows.
pub struct RowFields<'a> {
    pub dataset: &'a Dataset,
    /// For each file its name, and those of the files that were joined to it.
    pub file_names: Vec<Vec<&'a str>>,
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
            places::ROW if !self.dataset.has_packets() => {
                Column::numbers(name, origins.map(|own| f64::from(own.record + 1)))
            }
            FILE_NAME => {
                let names = (0..).zip(origins).flat_map(|(row, own)| {
                    self.file_names[own.file as usize].iter().map(move |name| (row, Some(name)))
                });
                let (owners, names): (Vec<u32>, Vec<_>) = names.unzip();
                let field = Field::of_column(Column::texts(name, names.into_iter().collect()));
                return Some(Field { owners: Some(owners), rows: self.dataset.len(), ..field });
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
