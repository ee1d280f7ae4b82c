//! What a step's text says of its experiment, in a form that can be checked: `deep.validation.accuracy < 0.8`.

use std::cmp::Ordering;

use serde_json::Value;

use super::Step;
use crate::base::Result;
use crate::experiment::Run;
use crate::refuse;

const TESTS: [(&str, &[Ordering]); 6] = [
    (" <= ", &[Ordering::Less, Ordering::Equal]),
    (" >= ", &[Ordering::Greater, Ordering::Equal]),
    (" == ", &[Ordering::Equal]),
    (" != ", &[Ordering::Less, Ordering::Greater]),
    (" < ", &[Ordering::Less]),
    (" > ", &[Ordering::Greater]),
];

impl Step {
    /// A number, a text in quotes, or a path; and then perhaps a number to add, subtract or multiply by.
    async fn side(&self, files: &Run<'_>, text: &str) -> Result<Value> {
        if let Ok(literal) = serde_json::from_str(text) {
            return Ok(literal);
        }
        let step = [" + ", " - ", " * "].into_iter().find_map(|sign| {
            let (path, number) = text.rsplit_once(sign)?;
            Some((path, sign, number.trim().parse::<f64>().ok()?))
        });
        let Some((path, sign, number)) = step else { return self.value(files, text).await };
        let value = self.value(files, path).await?.as_f64().unwrap_or(f64::NAN);
        Ok(Value::from(match sign {
            " + " => value + number,
            " - " => value - number,
            _ => value * number,
        }))
    }

    /// Refuses a claim that does not hold, with the values on its two sides.
    pub async fn check(&self, files: &Run<'_>, claim: &str) -> Result<()> {
        let test =
            TESTS.iter().find_map(|(sign, orders)| Some((claim.split_once(sign)?, sign, orders)));
        let Some(((left, right), sign, orders)) = test else {
            refuse!("\"{claim}\" compares nothing.")
        };
        let (left, right) = (self.side(files, left).await?, self.side(files, right).await?);
        let order = match (&left, &right) {
            (Value::String(a), Value::String(b)) => Some(a.cmp(b)),
            _ => left.as_f64().zip(right.as_f64()).and_then(|(a, b)| a.partial_cmp(&b)),
        };
        if !order.is_some_and(|order| orders.contains(&order)) {
            refuse!("\"{claim}\" does not hold: it says {left}{sign}{right}.");
        }
        Ok(())
    }

    /// Everything that is wrong with it: claims that fail, and quotes that lead nowhere.
    pub async fn faults(&self, files: &Run<'_>) -> Vec<String> {
        let quotes = self.quoted(files).await.0.into_iter();
        let mut faults = Vec::from_iter(
            quotes.filter_map(|(quote, text)| Some(format!("{{{{{quote}}}}}: {}", text.err()?))),
        );
        for claim in &self.claims {
            faults.extend(self.check(files, claim).await.err().map(|problem| problem.0));
        }
        faults
    }
}
