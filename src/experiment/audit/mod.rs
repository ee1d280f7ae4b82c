//! Looks for reasons not to trust a score. A warning is for what has likely inflated it; what is
//! true of most first experiments is a note.

mod columns;
mod overlap;
mod probe;
mod risk;
mod rule;
mod verdicts;

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::catalog::{self, Stage};
use super::fit::Fit;
use super::labels::Labelled;
use super::marking::SCORING;
use super::{Run, Weigh};
use crate::base::{Order, Result, Severity, Unit};
use crate::evaluate::Marked;
use crate::settings::{Range, Setting};

pub const LOOKS: Setting =
    Setting::number("looks", "Looks at the test score", Range::whole(0, 1_000_000))
        .help("How often the test score has been asked for. The page counts this itself.")
        .default("0");
pub const FINDING: Setting = Setting::text("finding", "Finding")
    .help("The finding whose evidence is drawn, by the name of its check. Unset, it is the first.");

pub const SETTINGS: &[&Setting] = &[&LOOKS, &FINDING];

/// A model that learns from no more numbers than this is refitted for every fix unasked.
const QUICK_CELLS: usize = 300_000;
/// Standard errors: one-sided, at 95%.
const BY_CHANCE: f64 = 1.645;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    /// Warnings first.
    pub findings: Vec<Finding>,
    /// What the fixes' scores are.
    pub measure: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub check: String,
    pub severity: Severity,
    pub title: String,
    /// The evidence.
    pub text: String,
    pub columns: Vec<String>,
    pub picture: Picture,
    pub fix: Option<Fix>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Picture {
    /// A column, or the field that it is a bit of, against the label.
    Column(String),
    Bars {
        caption: String,
        unit: Unit,
        bars: Vec<(String, f64)>,
    },
    /// When the training and the validation rows are from.
    Sides,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    pub label: String,
    pub settings: Vec<(String, String)>,
    pub before: f64,
    /// `None` if it was not tried, or leaves nothing to score.
    pub after: Option<f64>,
}

impl Weigh for Audit {}

impl Audit {
    pub fn warnings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.severity == Severity::Warning)
    }
}

impl Finding {
    fn note(
        check: &str,
        title: impl Into<String>,
        text: impl Into<String>,
        picture: Picture,
    ) -> Self {
        let (check, title, text) = (check.into(), title.into(), text.into());
        Self {
            check,
            severity: Severity::Note,
            title,
            text,
            columns: Vec::new(),
            picture,
            fix: None,
        }
    }

    fn warning_if(self, is_serious: bool) -> Self {
        Self { severity: if is_serious { Severity::Warning } else { Severity::Note }, ..self }
    }

    fn fixed_by(self, fix: impl Into<Option<Fix>>) -> Self {
        Self { fix: fix.into(), ..self }
    }
}

impl Fix {
    fn new<V: ToString>(
        label: &str,
        changes: impl IntoIterator<Item = (&'static Setting, V)>,
        before: f64,
    ) -> Self {
        let settings =
            changes.into_iter().map(|(setting, value)| (setting.key.into(), value.to_string()));
        Self { label: label.into(), settings: settings.collect(), before, after: None }
    }

    fn applied_to<'a>(&self, run: &Run<'a>) -> Run<'a> {
        let mut settings = run.settings.clone();
        for (key, value) in &self.settings {
            catalog::set(&mut settings, key, value).ok();
            catalog::clear_outdated(&mut settings, key);
        }
        run.with_settings(settings)
    }
}

impl Picture {
    fn bars<N: Into<String>>(
        caption: impl Into<String>,
        unit: Unit,
        bars: impl IntoIterator<Item = (N, f64)>,
    ) -> Self {
        let bars = bars
            .into_iter()
            .filter(|bar| !bar.1.is_nan())
            .map(|(name, value)| (name.into(), value));
        Self::Bars { caption: caption.into(), unit, bars: bars.collect() }
    }
}

/// What every check starts from.
struct Case<'a> {
    run: Run<'a>,
    labelled: Rc<Labelled>,
    fit: Fit,
    marked: Marked,
    score: f64,
    /// Made-up points separate by design, and are seldom many.
    is_toy: bool,
}

impl<'a> Case<'a> {
    fn fix<V: ToString>(
        &self,
        label: &str,
        changes: impl IntoIterator<Item = (&'static Setting, V)>,
    ) -> Fix {
        Fix::new(label, changes, self.score)
    }

    fn after(&self, fix: &Fix) -> Run<'a> {
        fix.applied_to(&self.run)
    }

    async fn score_after(&self, fix: &Fix) -> Option<f64> {
        let run = self.after(fix);
        let marked = run.marked().await.ok()?;
        let is_held_out = run.live_part().await.ok()? == crate::evaluate::split::Part::Validation;
        Some(marked.score())
            .filter(|score| is_held_out && !marked.has_one_class() && !score.is_nan())
    }

    /// By how much a fix lowers the score; 0 if it leaves nothing to score.
    async fn fall(&self, fix: &Fix) -> f64 {
        self.score_after(fix).await.map_or(0.0, |after| self.score - after)
    }

    /// "accuracy 0.81".
    fn said(&self, score: f64) -> String {
        format!("{} {}", self.marked.name(), crate::base::words::decimal(score))
    }
}

impl Run<'_> {
    /// Unless it `is_thorough`, a slow model is refitted only for the fixes of warnings.
    pub async fn audit(&self, is_thorough: bool) -> Result<Rc<Audit>> {
        let fit = self.fit().await?;
        let is_thorough = is_thorough || fit.prepared.x.len() <= QUICK_CELLS;
        let key = format!("audit {is_thorough} {} {}", self.values(&[&LOOKS, &SCORING]), fit.key);
        let compute = async {
            if !fit.job.task.is_supervised() {
                let mut findings = columns::without_a_label(self).await?;
                findings.order_by(|finding| finding.severity != Severity::Warning);
                return Ok(Audit { findings, measure: "AUC".into() });
            }
            let run = self.judged().await?;
            let (labelled, marked) = (run.labelled().await?, run.marked().await?);
            let is_toy = super::data::toy(&run.settings).is_some();
            let case =
                Case { score: marked.score(), run, labelled, fit: fit.clone(), marked, is_toy };
            let mut findings = columns::seen(&case).await?;
            findings.extend(rule::findings(&case));
            findings.extend(overlap::findings(&case).await?);
            findings.extend(verdicts::findings(&case).await?);
            findings.extend(columns::left_out(&case).await?);
            findings.order_by(|finding| finding.severity != Severity::Warning);
            for finding in &mut findings {
                if let Some(fix) = finding
                    .fix
                    .as_mut()
                    .filter(|_| is_thorough || finding.severity == Severity::Warning)
                {
                    fix.after = case.score_after(fix).await;
                }
            }
            Ok(Audit { findings, measure: case.marked.name().into() })
        };
        self.cached(Stage::Fit, &key, compute).await
    }
}
