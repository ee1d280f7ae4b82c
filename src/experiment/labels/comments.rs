//! Labels in pcapng comments, as pcapML writes them: `1820,windows-10` or `s=0,proc=curl`.

use crate::base::Result;
use crate::experiment::files::Files;
use crate::refuse;
use crate::table::{Column, Dataset};

/// The fields that could be the label, if most packets have a comment. An empty name stands for a
/// comment without named fields.
pub fn fields(files: &Files) -> Vec<String> {
    let inputs = files.inputs();
    let is_labelled =
        |capture: &crate::capture::Capture| capture.comments.len() * 2 > capture.packets.len();
    let first = inputs.first().filter(|_| inputs.iter().all(|input| is_labelled(input.capture)));
    let Some((_, comment)) = first.and_then(|input| input.capture.comments.iter().next()) else {
        return Vec::new();
    };
    let names =
        comment.split(',').filter_map(|field| field.split_once('=')).map(|(name, _)| name.trim());
    let names: Vec<String> = names.filter(|&name| name != "s").map(String::from).collect();
    if names.is_empty() { vec![String::new()] } else { names }
}

fn field<'a>(comment: &'a str, name: &str) -> Option<&'a str> {
    if name.is_empty() {
        let after_id =
            comment.split_once(',').filter(|(id, _)| id.bytes().all(|byte| byte.is_ascii_digit()));
        return Some(after_id.map_or(comment, |(_, label)| label).trim());
    }
    comment.split(',').find_map(|field| field.trim().strip_prefix(name)?.strip_prefix('='))
}

/// A row takes the label of its first packet that has one.
pub fn label(files: &Files, dataset: &Dataset, name: &str) -> Result<Column> {
    let inputs = files.inputs();
    if inputs.iter().all(|input| input.capture.comments.is_empty()) {
        refuse!("No packet has a comment. Only pcapng files can hold them.");
    }
    let of_row = |(row, origin): (u32, &crate::table::Origin)| {
        let comments = &inputs[origin.file as usize].capture.comments;
        dataset.packets(row).iter().find_map(|&packet| field(comments.get(packet)?, name))
    };
    Ok(Column::texts("comment", (0..).zip(dataset.origins.iter()).map(of_row).collect()))
}
