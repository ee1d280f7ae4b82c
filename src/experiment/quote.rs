//! Numbers in prose, taken from an experiment's results: `{{validation.accuracy}}`.

use serde_json::Value;

use crate::base::Unit;
use crate::base::words::{decimal, thousands};

/// The value at a path such as `validation.per_class.0.recall`. A step into a list can also be the
/// `name` or `check` of an entry, or `length`.
pub fn look_up(results: &Value, path: &str) -> Option<Value> {
    let mut value = results;
    for step in path.trim().split('.') {
        value = match value {
            Value::Array(items) if step == "length" => return Some(items.len().into()),
            Value::Array(items) => match step.parse::<usize>() {
                Ok(place) => items.get(place)?,
                Err(_) => {
                    items.iter().find(|item| item["name"] == step || item["check"] == step)?
                }
            },
            other => other.get(step)?,
        };
    }
    Some(value.clone())
}

/// A path, and after a `|` one of `percent`, `bytes`, `seconds` or `3` (decimals).
fn spell(results: &Value, quoted: &str) -> Option<String> {
    let (path, form) = quoted.split_once('|').unwrap_or((quoted, ""));
    let value = look_up(results, path)?;
    let Some(number) = value.as_f64() else { return value.as_str().map(String::from) };
    Some(match form.trim() {
        "percent" => Unit::Share.format_to(number, 2),
        "bytes" => Unit::Bytes.format(number),
        "seconds" => Unit::Seconds.format_to(number, 2),
        "3" => format!("{number:.3}"),
        _ if let Some(whole) = value.as_u64() => thousands(whole as usize),
        _ if number.abs() >= 10.0 => Unit::Plain.format(number),
        _ => decimal(number),
    })
}

/// `text` with its numbers filled in, and the paths that lead nowhere. Those read "(unknown)".
pub fn fill(text: &str, results: &Value) -> (String, Vec<String>) {
    let (mut filled, mut unknown, mut rest) = (String::new(), Vec::new(), text);
    while let Some((before, (quoted, after))) =
        rest.split_once("{{").and_then(|(a, b)| Some((a, b.split_once("}}")?)))
    {
        let spelt = spell(results, quoted);
        unknown.extend(spelt.is_none().then(|| quoted.into()));
        filled.extend([before, spelt.as_deref().unwrap_or("(unknown)")]);
        rest = after;
    }
    (filled + rest, unknown)
}
