//! A rule of the student's own that merely names addresses or ports.

use super::risk::Risk;
use super::{Case, Finding, Picture};
use crate::base::words::list;
use crate::base::{Unit, stats};
use crate::learn::rule::MATCH;
use crate::settings::Choices;

/// A rule that gets this share of the way from the baseline to a perfect score.
const TELLING: f64 = 0.5;

fn risk_of(field: &str) -> Option<Risk> {
    match field.rsplit(['.', '_']).next()? {
        "addr" | "src" | "dst" | "ip" | "host" => Some(Risk::Address),
        "port" | "srcport" | "dstport" | "sport" | "dport" => Some(Risk::Port),
        "start" | "time" | "epoch" => Some(Risk::Clock),
        _ => None,
    }
}

pub fn findings(case: &Case) -> Vec<Finding> {
    let is_rule = case.fit.job.model.is_written;
    let text = if is_rule { case.run.settings.get(&MATCH) } else { "" };
    let words = text.split(|letter: char| !letter.is_alphanumeric() && !"._".contains(letter));
    let baseline = case.marked.baseline();
    let finding = |&risk: &Risk| {
        let mut fields = Vec::from_iter(words.clone().filter(|word| risk_of(word) == Some(risk)));
        fields.dedup();
        let text = format!(
            "It tests {}, and gets {}. {}",
            list(&fields),
            case.said(case.score),
            risk.why()
        );
        let caption = format!("The {} on validation rows.", case.marked.name());
        let picture = Picture::bars(
            caption,
            Unit::Plain,
            [("This rule", case.score), ("Baseline", baseline)],
        );
        let (kind, skill) = (risk.choice(), stats::ratio(case.score - baseline, 1.0 - baseline));
        let finding =
            Finding::note(kind.key, format!("The rule goes by {}", kind.label), text, picture);
        (!fields.is_empty()).then(|| finding.warning_if(skill >= TELLING))
    };
    Risk::ALL.iter().filter_map(finding).collect()
}
