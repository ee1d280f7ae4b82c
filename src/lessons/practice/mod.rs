//! Questions of the kinds that the course examines, with fresh numbers for each seed.

mod clustering;
mod detection;
mod regions;
mod trace;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::{Random, Result};
use crate::plot::Figure;

crate::choices! {
    Topic {
        Trace = "trace", "Throughput and latency";
        Matrix = "matrix", "A confusion matrix";
        Regions = "regions", "A tree to its regions";
        Tree = "tree", "Regions to their tree";
        Dendrogram = "dendrogram", "Cutting a dendrogram";
        Elbow = "elbow", "Reading an elbow";
        Roc = "roc", "Two ROC curves";
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Exercise {
    pub text: String,
    /// Its first line holds the headings.
    pub table: Vec<Vec<String>>,
    pub figures: Vec<Figure>,
    pub tasks: Vec<Task>,
    /// The numbers behind the table and the figures, as JSON.
    pub given: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub question: String,
    /// Without any, a number is typed.
    pub options: Vec<String>,
    /// The number, or the place of the right option.
    pub answer: f64,
    /// The answer, and how to get there.
    pub working: String,
}

impl Task {
    fn number(question: impl Into<String>, answer: f64, working: String) -> Self {
        Self { question: question.into(), options: Vec::new(), answer, working }
    }

    fn choice(
        question: impl Into<String>,
        options: &[&str],
        answer: usize,
        working: String,
    ) -> Self {
        Self {
            options: options.iter().map(|option| option.to_string()).collect(),
            ..Self::number(question, answer as f64, working)
        }
    }

    /// Rounding to two significant digits is forgiven, and so are a percent sign and a decimal comma.
    /// `None` if it is no number at all.
    pub fn accepts(&self, typed: &str) -> Option<bool> {
        let digits = typed.trim().trim_end_matches(|letter: char| !letter.is_ascii_digit());
        let number = digits.replace(',', ".").parse::<f64>().ok()?
            / if typed.contains('%') { 100.0 } else { 1.0 };
        let last_digit = libm::pow(10.0, libm::log10(self.answer.abs()).floor() - 1.0);
        let allowed = if self.answer.fract() == 0.0 { 0.0 } else { last_digit / 2.0 + 1e-12 };
        Some((number - self.answer).abs() <= allowed)
    }
}

impl Exercise {
    fn new(text: impl Into<String>, given: &Value, tasks: Vec<Task>) -> Self {
        Self { text: text.into(), given: given.to_string(), tasks, ..Self::default() }
    }
}

/// A whole number from `from` to `to`.
fn between(random: &mut Random, from: usize, to: usize) -> f64 {
    (from + random.below(to - from + 1)) as f64
}

pub async fn exercise(topic: Topic, seed: u32) -> Result<Exercise> {
    let random =
        &mut Random::stream(u64::from(seed).wrapping_mul(0x9e37_79b9_7f4a_7c15), topic as u64);
    Ok(match topic {
        Topic::Trace => trace::exercise(random),
        Topic::Matrix => detection::matrix(random),
        Topic::Regions => regions::from_a_tree(random),
        Topic::Tree => regions::to_a_tree(random),
        Topic::Dendrogram => clustering::dendrogram(random).await?,
        Topic::Elbow => clustering::elbow(random).await?,
        Topic::Roc => detection::curves(random),
    })
}
