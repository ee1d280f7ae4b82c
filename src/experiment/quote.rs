//! Numbers in prose, taken from an experiment's results: `{{validation.accuracy}}`.

use serde_json::{Value, json};

use super::Run;
use crate::base::stats::{Moments, correlation, quantile};
use crate::base::words::{decimal, shorten, thousands};
use crate::base::{Order, Problem, Result, Unit};
use crate::learn::tree::Tree;
use crate::refuse;
use crate::settings::{Choices, Panel};

/// `text`, with each `{{quote}}` replaced.
pub fn replace(text: &str, mut spell: impl FnMut(&str) -> String) -> String {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, (quoted, after))) =
        rest.split_once("{{").and_then(|(a, b)| Some((a, b.split_once("}}")?)))
    {
        filled.extend([before, &spell(quoted)]);
        rest = after;
    }
    filled + rest
}

/// `form` is what follows a `|`: `percent`, `bytes`, `seconds`, `rate`, or `3` for three decimals.
pub fn spelt(value: &Value, form: &str) -> Result<String> {
    let Some(number) = value.as_f64() else {
        return value
            .as_str()
            .map(String::from)
            .ok_or(Problem(format!("It is not one number: {}", shorten(&value.to_string(), 300))));
    };
    Ok(match form.trim() {
        "percent" => Unit::Share.format_to(number, 2),
        "bytes" => Unit::Bytes.format(number),
        "rate" => Unit::BytesPerSecond.format_to(number, 2),
        "seconds" => Unit::Seconds.format_to(number, 2),
        "3" => format!("{number:.3}"),
        _ if let Some(whole) = value.as_u64() => thousands(whole as usize),
        _ if number.abs() >= 2.0 => Unit::Plain.format(number),
        _ => decimal(number),
    })
}

impl Run<'_> {
    /// The value at a path in the results, such as `validation.per_class.0.recall`. A step into a list
    /// can also be a class, an entry's `name` or `check`, or `length`.
    pub async fn look_up(&self, path: &str) -> Result<Value> {
        let (labelled, steps) = (self.labelled().await?, Vec::from_iter(path.trim().split('.')));
        let (mut value, rest) = match steps[..] {
            ["rows"] => return Ok(labelled.dataset.len().into()),
            ["column", name, ref rest @ ..] => (self.describe_column(name).await?, rest),
            ["correlation", a, b] => {
                let table = self.table().await?;
                let (a, b) = (table.column(a)?, table.column(b)?);
                return Ok(correlation(
                    (0..table.row_count() as u32).map(|row| (a.usable(row), b.usable(row))),
                )
                .into());
            }
            ["tree" | "importance", ..] => (self.describe_trees().await?, &steps[..]),
            ["audit", ..] => (self.report().await?, &steps[..]),
            ["warnings"] => return Ok(self.audit(false).await?.warnings().count().into()),
            _ => {
                let panel = if steps[0] == "cross_validation" {
                    Some(Panel::Folds)
                } else {
                    Panel::from_key(steps[0])
                };
                match self.numbers_behind(panel.unwrap_or(Panel::Scores)).await? {
                    Some((_, numbers)) => (numbers, &steps[1..]),
                    None => (self.results().await?, &steps[..]),
                }
            }
        };
        for &step in rest {
            let next = match &value {
                Value::Array(items) if step == "length" => return Ok(items.len().into()),
                Value::Array(items) => {
                    let named =
                        items.iter().position(|item| item["name"] == step || item["check"] == step);
                    let class = labelled.classes.iter().position(|class| class == step);
                    step.parse().ok().or(named).or(class).and_then(|place| items.get(place))
                }
                other => other.get(step),
            };
            let Some(next) = next.cloned() else {
                refuse!("The results have no \"{}\" there.", shorten(step, 40))
            };
            value = next;
        }
        Ok(value)
    }

    /// `text` with its numbers in. One that cannot be found says so.
    pub async fn fill_in(&self, text: &str) -> String {
        let (mut quotes, mut spellings) = (Vec::new(), Vec::new());
        replace(text, |quoted| {
            quotes.push(quoted.to_string());
            String::new()
        });
        for quoted in quotes.iter().rev() {
            let (path, form) = quoted.split_once('|').unwrap_or((quoted, ""));
            spellings.push(
                self.look_up(path)
                    .await
                    .and_then(|value| spelt(&value, form))
                    .unwrap_or(format!("(no number for `{}`)", path.trim())),
            );
        }
        replace(text, |_| spellings.pop().unwrap_or_default())
    }

    async fn describe_column(&self, name: &str) -> Result<Value> {
        let table = self.table().await?;
        let (column, rows) = (table.column(name)?, Vec::from_iter(0..table.row_count() as u32));
        let usable = rows.iter().filter(|&&row| column.is_usable(row));
        let distinct = rustc_hash::FxHashSet::from_iter(
            usable.clone().map(|&row| column.values.identity(row as usize)),
        );
        let mut values = column.usable_in(&rows);
        let all: Moments = values.iter().copied().collect();
        let whole = |number: f64| {
            if number.fract() == 0.0 && number >= 0.0 {
                json!(number as u64)
            } else {
                json!(number)
            }
        };
        Ok(json!({
            "count": usable.count(), "distinct": distinct.len(), "sum": whole(all.sum()), "mean": all.mean(), "std": all.std(),
            "min": whole(all.min()), "max": whole(all.max()), "median": whole(quantile(&mut values, 0.5)),
        }))
    }

    async fn describe_trees(&self) -> Result<Value> {
        let fit = self.fit().await?;
        let name = |feature: usize| fit.recipe().features[feature].name();
        let mut shares =
            Vec::from_iter(fit.model.importances().unwrap_or_default().into_iter().enumerate());
        shares.largest_first(|own| own.1);
        let tree = fit.model.as_kind::<Tree>().map(|tree| {
            let root = tree.nodes[0].split;
            json!({
                "leaves": tree.leaf_counts()[0], "depth": tree.depth(),
                "feature": root.map(|split| name(split.feature as usize)), "threshold": root.map(|split| split.threshold),
            })
        });
        let importance = shares
            .into_iter()
            .map(|(feature, share)| json!({"name": name(feature), "share": share}));
        Ok(json!({"tree": tree, "importance": Vec::from_iter(importance)}))
    }
}
