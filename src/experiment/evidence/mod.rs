//! Variants of an experiment that show how far its score carries.

mod ablation;
pub mod breakdown;
pub mod drift;
pub mod evasion;
pub mod seeds;
pub mod what_if;

use indexmap::IndexMap;
use serde::Serialize;

use super::Run;
use super::operating::{FPR, RECALL};
use crate::base::Result;
use crate::evaluate::intervals::bootstrap;
use crate::evaluate::split::{Method, Part, SPLIT};
use crate::evaluate::{Answer, Marked, Measure};
use crate::settings::{Choices, Setting};

pub const SETTINGS: &[&Setting] = &[
    &super::marking::SCORING,
    &RECALL,
    &FPR,
    &seeds::REPEATS,
    &seeds::VARY,
    &seeds::TYPED,
    &breakdown::BY,
    &drift::DRIFT_BY,
    &drift::PERIODS,
    &drift::FIRST_PERIOD,
    &evasion::DISGUISE,
    &what_if::CHANGED,
    &what_if::FACTOR,
    &what_if::CARRY,
];

/// Rows that depend on their neighbours in time are resampled in runs of this many.
const BLOCK_ROWS: usize = 10;
const FEWEST_ROWS: usize = 30;

/// Scores that belong side by side.
#[derive(Serialize)]
pub struct Study {
    pub measure: &'static str,
    pub estimates: Vec<Estimate>,
}

#[derive(Default, Serialize)]
pub struct Estimate {
    pub name: String,
    /// `None` if it could not be measured. The remark then says why.
    pub score: Option<f64>,
    /// 95%.
    pub interval: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<f64>,
    /// The scores that it is the mean of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<f64>,
    pub remark: String,
}

impl Estimate {
    fn impossible(name: impl Into<String>, why: impl Into<String>) -> Self {
        Self { name: name.into(), remark: why.into(), ..Self::default() }
    }
}

impl Run<'_> {
    /// A score with its bootstrap interval. Rows of one connection are drawn together.
    async fn estimate(&self, name: impl Into<String>, marked: &Marked) -> Result<Estimate> {
        let dataset = &self.labelled().await?.dataset;
        let mut groups: IndexMap<u64, Vec<Answer>, rustc_hash::FxBuildHasher> = IndexMap::default();
        for (place, &answer) in marked.answers.iter().enumerate() {
            let group = dataset.origins[answer.row as usize].group;
            groups.entry(group.unwrap_or((place / BLOCK_ROWS) as u64)).or_default().push(answer);
        }
        let groups: Vec<_> = groups.into_values().collect();
        Ok(Estimate {
            name: name.into(),
            score: Some(marked.score()).filter(|score| !score.is_nan()),
            interval: bootstrap(&groups, |drawn| marked.score_of_resample(drawn)).await,
            remark: crate::base::words::count(marked.answers.len(), dataset.noun),
            ..Estimate::default()
        })
    }

    /// Each of the usual scores, with its interval.
    pub async fn intervals(&self) -> Result<Study> {
        let marked = self.judged().await?.marked().await?;
        let (labelled, positive) = (self.labelled().await?, self.positive_class().await?);
        let measures = match marked.measure {
            Measure::R2 => vec![Measure::R2],
            _ => vec![
                Measure::Accuracy,
                Measure::BalancedAccuracy,
                Measure::MacroF1,
                Measure::Precision(positive),
                Measure::Recall(positive),
            ],
        };
        let mut estimates = Vec::new();
        for measure in measures {
            let own = marked.by(measure);
            let name = own.name();
            estimates.push(match measure {
                Measure::Precision(class) | Measure::Recall(class) => {
                    let is_counted = |answer: &&Answer| {
                        f64::from(class)
                            == if measure == Measure::Recall(class) {
                                answer.actual
                            } else {
                                answer.given
                            }
                    };
                    let rows = own.answers.iter().filter(is_counted).count();
                    let estimate = self
                        .estimate(format!("{name} of {}", labelled.class_name(class)), &own)
                        .await?;
                    // Resampling a few rows that agree would claim certainty.
                    let interval =
                        estimate.interval.filter(|[low, high]| low < high || rows >= FEWEST_ROWS);
                    Estimate {
                        remark: crate::base::words::count(rows, labelled.dataset.noun),
                        interval,
                        ..estimate
                    }
                }
                _ => {
                    Estimate { baseline: Some(own.baseline()), ..self.estimate(name, &own).await? }
                }
            });
        }
        Ok(Study { measure: "score", estimates })
    }

    /// The same model under each of [`COMPARED_SPLITS`].
    pub async fn splits(&self) -> Result<Study> {
        let run = self.judged().await?;
        let (measure, mut estimates) = (run.marked().await?.name(), Vec::new());
        let dataset = &run.labelled().await?.dataset;
        for method in COMPARED_SPLITS {
            let (variant, name) = (run.with(&SPLIT, method.choice().key), method.choice().label);
            let estimate = async {
                if variant.split().await?.rows(Part::Validation).is_empty() {
                    crate::refuse!("too few to hold any out");
                }
                let marked = variant.marked().await?;
                let mut estimate = variant.estimate(name, &marked).await?;
                let unseen = variant.unseen_classes(&marked).await?;
                if unseen > 0 {
                    estimate.remark =
                        crate::base::words::count(unseen, "class") + " not in training";
                }
                if marked.has_one_class() {
                    estimate.remark = "only one class is held out".into();
                }
                Ok(Estimate { baseline: Some(marked.baseline()), ..estimate })
            };
            let is_grouped = dataset.has_connections && dataset.origins[0].group.is_some();
            estimates.push(match method {
                Method::Group if !is_grouped => {
                    Estimate::impossible(name, "these rows have no connections")
                }
                Method::Host if super::hosts::of_rows(dataset).is_none() => {
                    Estimate::impossible(name, "these rows have no addresses")
                }
                Method::Time if !dataset.has_times() => {
                    Estimate::impossible(name, "these rows have no times")
                }
                _ => estimate.await.unwrap_or_else(|problem| {
                    Estimate::impossible(name, problem.0.split('.').next().unwrap_or_default())
                }),
            });
        }
        Ok(Study { measure, estimates })
    }

    /// How many of the classes in `marked` have no training row.
    pub(super) async fn unseen_classes(&self, marked: &Marked) -> Result<usize> {
        let (labelled, split) = (self.labelled().await?, self.split().await?);
        let learnt = labelled.class_counts(split.rows(Part::Training).iter().copied());
        let asked = labelled.class_counts(marked.answers.iter().map(|answer| answer.row));
        let unseen = learnt.iter().zip(asked).filter(|&(&learnt, asked)| learnt == 0 && asked > 0);
        Ok(if marked.measure == Measure::R2 { 0 } else { unseen.count() })
    }
}

pub const COMPARED_SPLITS: [Method; 5] =
    [Method::Random, Method::Group, Method::Host, Method::File, Method::Time];
