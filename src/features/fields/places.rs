//! Where a packet is in the file that it came from. That stays when files are joined or parted.

use super::occurrences::Occurrences;
use crate::base::NONE;
use crate::features::Input;
use crate::source::series::Part;

pub const FILE: &str = "frame.file";
pub const ROW: &str = "file.row";
pub const CONNECTION: &str = "connection";
pub const NAMES: [&str; 3] = [FILE, ROW, CONNECTION];

pub fn read(name: &str, input: &Input) -> Option<Occurrences> {
    let parts = input.source.parts();
    let packets =
        || parts.iter().flat_map(|part| part.packets.clone().map(move |index| (index, part)));
    Some(match name {
        FILE => Occurrences::texts(packets().map(|(index, part)| (index, part.name))),
        ROW => Occurrences::numbers(packets().map(|(index, part)| (index, part.row(index)))),
        CONNECTION => {
            let of_part = |part: &Part| {
                let firsts = first_rows(input, part);
                let conversation =
                    move |index: u32| input.capture.conversations.of_packet[index as usize];
                part.packets.clone().filter_map(move |index| {
                    Some((index, *firsts.get(conversation(index) as usize)?))
                })
            };
            Occurrences::numbers(parts.iter().flat_map(of_part))
        }
        _ => return None,
    })
}

/// For each conversation, the row of its first packet in this file, or `NONE`.
pub fn first_rows(input: &Input, part: &Part) -> Vec<u32> {
    let conversations = &input.capture.conversations;
    let mut rows = vec![NONE; conversations.count()];
    for index in part.packets.clone().rev() {
        if let Some(row) = rows.get_mut(conversations.of_packet[index as usize] as usize) {
            *row = part.row(index);
        }
    }
    rows
}
