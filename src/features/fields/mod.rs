//! The fields that filters test: of packets, and of the rows made from them.

mod exports;
mod occurrences;
mod picking;
mod places;
mod rows;
mod wireshark;

use super::Input;
use super::packet_columns::{COLUMNS, PacketColumn};
use crate::base::Result;
use crate::capture::Capture;
use crate::table::filter::{ByteTest, Field, Fields, Kind, Pending};
use crate::table::{Column, Role, Values};
use occurrences::Occurrences;
use wireshark::{Declared, FIELDS};

pub use picking::filter_for;
pub use rows::RowFields;

/// The packets of some files, one file after another.
pub struct PacketFields<'a> {
    inputs: &'a [Input<'a>],
}

impl<'a> PacketFields<'a> {
    pub fn new(inputs: &'a [Input<'a>]) -> Self {
        Self { inputs }
    }

    fn captures(&self) -> impl Iterator<Item = &'a Capture> + use<'a> {
        self.inputs.iter().map(|input| input.capture)
    }

    /// One field from its values in each file. `like` names the columns that tell the same.
    fn joined(&self, kind: Kind, like: &[&str], parts: Vec<Occurrences>) -> Field {
        let mut owners = Vec::with_capacity(parts.iter().map(|part| part.packets.len()).sum());
        let mut rows = 0;
        for (part, capture) in parts.iter().zip(self.captures()) {
            owners.extend(part.packets.iter().map(|packet| rows + packet));
            rows += capture.packets.len() as u32;
        }
        let values = match <[_; 1]>::try_from(parts) {
            Ok([only]) => only.values,
            Err(parts) => Values::concat(&Vec::from_iter(
                parts.iter().map(|own| (Some(&own.values), own.values.len())),
            )),
        };
        let is_address = like
            .first()
            .and_then(|name| PacketColumn::find(name))
            .is_some_and(PacketColumn::is_address);
        let column = Column {
            role: if is_address { Role::Address } else { Role::Feature },
            made_from: like.iter().map(|name| name.to_string()).collect(),
            ..Column::new(like.first().copied().unwrap_or_default(), values)
        };
        Field {
            kind,
            column,
            owners: Some(owners),
            rows: rows as usize,
            of_packets: true,
            caveat: None,
        }
    }

    async fn declared(&self, declared: &Declared) -> Result<Field> {
        let mut parts = Vec::new();
        for input in self.inputs {
            parts.push(match input.capture.export {
                Some(_) => exports::read(input, declared)?,
                None => declared.read(input).await?,
            });
        }
        let caveat = exports::caveat(self.inputs, declared);
        Ok(Field { caveat, ..self.joined(declared.kind, declared.like, parts) })
    }

    fn column(&self, name: &str) -> Option<Field> {
        let declared = PacketColumn::find(name)?;
        let all = Vec::from_iter(0..self.captures().map(|own| own.packets.len() as u32).max()?);
        let parts = Vec::from_iter(self.captures().map(|own| (own, &all[..own.packets.len()])));
        let caveat = exports::caveat_on_ports(self.inputs).filter(|_| name.ends_with("_port"));
        Some(Field { of_packets: true, caveat, ..Field::of_column(declared.build(&parts)) })
    }

    fn place(&self, name: &str) -> Option<Field> {
        let parts =
            self.inputs.iter().map(|input| places::read(name, input)).collect::<Option<_>>()?;
        Some(self.joined(Kind::Column, &[], parts))
    }

    /// A protocol that only the Protocol column of an export knows.
    fn exported_protocol(&self, name: &str) -> Option<Field> {
        let parts = Vec::from_iter(self.captures().map(|own| exports::named(own, name)));
        let is_known = parts.iter().any(|part| !part.packets.is_empty());
        is_known.then(|| self.joined(Kind::Presence, wireshark::PROTOCOL, parts))
    }
}

impl Fields for PacketFields<'_> {
    fn field<'s>(&'s self, name: &'s str) -> Pending<'s, Option<Field>> {
        Box::pin(async move {
            let name = name.to_lowercase();
            match Declared::find(&name) {
                Some(declared) => self.declared(declared).await.map(Some),
                None => Ok(self
                    .column(&name)
                    .or_else(|| self.place(&name))
                    .or_else(|| self.exported_protocol(&name))),
            }
        })
    }

    fn names(&self) -> Vec<String> {
        let declared = FIELDS.iter().map(|field| field.name).chain(places::NAMES);
        declared.chain(COLUMNS.iter().map(|column| column.name)).map(String::from).collect()
    }

    fn search<'s>(&'s self, name: &'s str, test: ByteTest<'s>) -> Pending<'s, Option<Vec<bool>>> {
        Box::pin(async move {
            let Some(span) = wireshark::span(&name.to_lowercase()) else { return Ok(None) };
            let mut marks = Vec::new();
            for &Input { source, capture } in self.inputs {
                let start = marks.len();
                marks.resize(start + capture.packets.len(), false);
                let mut search = capture.search(span, test);
                let mark =
                    |index: u32, frame: &[u8]| marks[start + index as usize] = search(index, frame);
                source.all_frames(capture, mark).await?;
            }
            Ok(Some(marks))
        })
    }
}
