//! One JSON object to a line, as Zeek and Suricata write them.

use serde_json::{Map, Value};

use super::Imported;
use super::cells::{Collector, Pass};
use super::numbers::Decimal;
use crate::base::words::count;
use crate::base::{Dictionary, Notice, Result};
use crate::refuse;

pub fn recognise(text: &str) -> bool {
    let start = text.trim_start();
    let start = start.strip_prefix('[').map_or(start, str::trim_start);
    start.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
}

pub async fn read(pass: &mut Pass<'_>) -> Result<Imported> {
    let text = pass.text;
    let mut collector = Collector::new(pass, Decimal::Point);
    let mut names = Dictionary::<String>::default();
    let mut unreadable = Vec::new();
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let object = match serde_json::from_str::<Map<String, Value>>(line) {
            Ok(object) => object,
            Err(_) if collector.rows() == 0 => refuse!(
                "It is JSON, but line {number} is not a whole object. \
                 Pcaplab reads one object to a line, as Zeek, Suricata and tshark -T ek write them. For a list, jq -c '.[]' does that."
            ),
            Err(_) => {
                unreadable.push(number);
                continue;
            }
        };
        // `tshark -T ek` puts a line for Elasticsearch before each packet's.
        if object.len() == 1 && object.get("index").is_some_and(|own| own.get("_index").is_some()) {
            continue;
        }
        let mut cells = vec![String::new(); collector.width()];
        let mut leaves = Vec::new();
        object.into_iter().for_each(|(name, value)| flatten(name, value, &mut leaves));
        for (name, text) in leaves {
            let index = names.code(&name) as usize;
            if index == cells.len() {
                collector.add_column(&name)?;
                cells.push(String::new());
            }
            match &mut cells[index] {
                empty if empty.is_empty() => *empty = text,
                list => list.extend([",", &text]),
            }
        }
        collector.add_row(cells.iter().map(String::as_str)).await?;
    }
    let mut imported = collector.finish("JSON lines").await;
    imported.notices.extend(unreadable.first().map(|first| {
        let lines = count(unreadable.len(), "line");
        Notice::warning(format!("{lines} of broken JSON skipped (the first is line {first})."))
    }));
    Ok(imported)
}

/// Adds each value inside `value` under its dotted name, spelt as Zeek's tab-separated log has it.
/// The items of a list share a name.
fn flatten(name: String, value: Value, leaves: &mut Vec<(String, String)>) {
    match value {
        Value::Object(fields) => {
            fields.into_iter().for_each(|(key, own)| flatten(format!("{name}.{key}"), own, leaves))
        }
        Value::Array(items) if !items.is_empty() => {
            items.into_iter().for_each(|own| flatten(name.clone(), own, leaves))
        }
        Value::Null | Value::Array(_) => leaves.push((name, String::new())),
        Value::Bool(flag) => leaves.push((name, if flag { "T" } else { "F" }.into())),
        Value::String(text) => leaves.push((name, text)),
        Value::Number(number) => leaves.push((name, number.to_string())),
    }
}
