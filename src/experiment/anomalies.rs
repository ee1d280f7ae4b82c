//! Which rows are normal, and how unlike them the others are.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::catalog::Stage;
use super::fit::{Fit, Predictions};
use super::{Run, Weigh};
use crate::base::stats::{Moments, quantile};
use crate::base::{NONE, Result, Unit};
use crate::evaluate::Ranking;
use crate::evaluate::deployment::{OPERATE, operating_threshold};
use crate::evaluate::split::Part;
use crate::refuse;
use crate::settings::{Range, Setting};

const SHARES: Range = Range::real(0.0, 1.0).slider(0.0, 1.0).of(Unit::Share);

pub const NORMAL: Setting = Setting::text("normal", "Normal is")
    .help("The rows that a detector of anomalies learns from: all, class:NAME, file:NAME or a filter. Setting it turns a model into such a detector.")
    .private();
pub const NORMAL_FROM: Setting =
    Setting::number("normal_from", "From this share of its time", SHARES)
        .help("Narrows what is normal to a stretch of its time, from here on.")
        .default("0")
        .folded();
pub const NORMAL_UNTIL: Setting =
    Setting::number("normal_until", "Up to this share of its time", SHARES)
        .help("Narrows what is normal to a stretch of its time: 0.6 is its first 60%.")
        .default("1");
pub const CUTOFF: Setting = Setting::number("cutoff", "Flag scores over", Range::real(-1e300, 1e300).or_unset("automatic"))
    .help("Rows that score higher are flagged. Unset, 99% of held-out normal rows stay under it; with fewer than 1,000 of those, it is put well beyond the strangest normal row.")
.replaces("operate");
pub const NOTHING_TO_DETECT: &str =
    "This needs a class that is not normal. Under Model, set Normal is to one class.";
pub const NORMAL_SETTINGS: &[&Setting] = &[&NORMAL, &NORMAL_FROM, &NORMAL_UNTIL];

/// With fewer held-out normal rows, the threshold is taken from the learnt ones too.
const FEWEST_HELD_OUT: usize = 10;
const ENOUGH_FOR_A_PERCENTILE: usize = 1000;

/// Both lists are ascending.
pub struct NormalRows {
    pub learnt: Vec<u32>,
    /// Normal rows that the detector never saw.
    pub held_out: Vec<u32>,
}

impl Weigh for NormalRows {}

impl NormalRows {
    pub fn contains(&self, row: u32) -> bool {
        self.learnt.binary_search(&row).is_ok() || self.held_out.binary_search(&row).is_ok()
    }
}

pub struct Detection {
    pub normal: Rc<NormalRows>,
    /// Of the rows that were not learnt from, or a sample of them if the model is slow.
    pub scores: Rc<Predictions>,
    pub threshold: f64,
    /// For each class, whether none of the normal rows is of it.
    pub is_foreign: Vec<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AnomalyScores {
    pub rows: usize,
    pub threshold: f64,
    pub flagged: usize,
    /// For each class, how many rows were scored and how many flagged.
    pub per_class: Vec<(usize, usize)>,
    /// For telling the classes that are not normal from those that are; NaN without both.
    pub auc: f64,
    pub average_precision: f64,
}

impl Run<'_> {
    pub async fn normal_rows(&self) -> Result<Rc<NormalRows>> {
        let compute = async {
            let (files, labelled, split) =
                (self.files().await?, self.labelled().await?, self.split().await?);
            let (origins, text) = (&labelled.dataset.origins, self.settings.get(&NORMAL));
            let marks: Vec<bool> = match text.split_once(':') {
                _ if ["", "all"].contains(&text) => vec![true; origins.len()],
                Some(("class", name)) => labelled
                    .codes
                    .iter()
                    .map(|&code| code != NONE && labelled.class_name(code) == name)
                    .collect(),
                Some(("file", name)) => origins
                    .iter()
                    .map(|origin| files.data[origin.file as usize].name == name)
                    .collect(),
                _ => self.matching(text, "what is normal").await?,
            };
            let mut rows: Vec<u32> =
                (0..).zip(marks).filter(|(_, is_normal)| *is_normal).map(|(row, _)| row).collect();
            // Without a clock, the order of the rows stands in for time.
            let time = |row: u32| {
                if labelled.dataset.has_times() {
                    origins[row as usize].time_ns as f64
                } else {
                    row.into()
                }
            };
            let span: Moments = rows.iter().map(|&row| time(row)).collect();
            let [from, until] = [&NORMAL_FROM, &NORMAL_UNTIL]
                .map(|share| self.settings.number(share) * (span.max() - span.min()));
            rows.retain(|&row| (from..=until).contains(&(time(row) - span.min())));
            if rows.is_empty() {
                refuse!(
                    "No {} is normal by that choice. Choose a class, a file or a longer stretch of time.",
                    labelled.dataset.noun
                );
            }
            let (held_out, learnt) = rows.into_iter().partition(|&row| {
                matches!(split.of_row[row as usize], Some(Part::Validation | Part::Test))
            });
            Ok(NormalRows { learnt, held_out })
        };
        self.cached(Stage::Columns, &format!("normal {}", self.values(NORMAL_SETTINGS)), compute)
            .await
    }

    pub async fn detection(&self, fit: &Fit) -> Result<Detection> {
        let (labelled, normal) = (self.labelled().await?, self.normal_rows().await?);
        let has_few = normal.held_out.len() < FEWEST_HELD_OUT;
        let compute = async {
            let mut rows = labelled.dataset.all_rows();
            rows.retain(|row| has_few || normal.learnt.binary_search(row).is_err());
            fit.predict(&fit.affordable(&rows, 1)).await
        };
        let scores =
            self.cached(Stage::Columns, &format!("strangeness {}", fit.key), compute).await?;
        let usual = async {
            let mut own: Vec<f64> = scores
                .numbers()
                .filter(|&(row, _)| normal.contains(row))
                .map(|(_, score)| score)
                .collect();
            let sizes =
                labelled.class_counts(normal.learnt.iter().chain(&normal.held_out).copied());
            let is_all_normal =
                normal.learnt.len() + normal.held_out.len() == labelled.dataset.len();
            let threshold = if is_all_normal
                || fit.job.model.levels_off
                || own.len() >= ENOUGH_FOR_A_PERCENTILE
            {
                quantile(&mut own, 0.99)
            } else {
                let learnt = fit.predict(&fit.affordable(&normal.learnt, 1)).await?;
                own.extend(learnt.numbers().filter(|_| !has_few).map(|(_, score)| score));
                // So few rows have not shown how strange normal gets, so their edge gets as much room again.
                2.0 * quantile(&mut own, 0.999) - quantile(&mut own, 0.5)
            };
            Ok((threshold, sizes.into_iter().map(|size| size == 0).collect::<Vec<_>>()))
        };
        let (usual, is_foreign) = self
            .cached(Stage::Columns, &format!("usual {}", fit.key), usual)
            .await?
            .as_ref()
            .clone();
        let mut chosen = self.settings.optional_number(&CUTOFF);
        if chosen.is_none() && self.settings.is_set(&OPERATE) {
            let split = self.split().await?;
            let validating = scores
                .numbers()
                .filter(|&(row, _)| split.of_row[row as usize] == Some(Part::Validation));
            let ranking =
                Ranking::new(validating.map(|(row, score)| {
                    (score, is_foreign[labelled.codes[row as usize] as usize])
                }));
            chosen = operating_threshold(&ranking, &self.settings).map(f64::next_down);
        }
        Ok(Detection { threshold: chosen.unwrap_or(usual), normal, scores, is_foreign })
    }

    pub(super) async fn anomaly_scores(&self, fit: &Fit) -> Result<AnomalyScores> {
        let (labelled, detection) = (self.labelled().await?, self.detection(fit).await?);
        let mut per_class = vec![(0, 0); labelled.classes.len()];
        for (row, score) in detection.scores.numbers() {
            if let Some((scored, flagged)) =
                per_class.get_mut(labelled.codes[row as usize] as usize)
            {
                (*scored, *flagged) =
                    (*scored + 1, *flagged + usize::from(score > detection.threshold));
            }
        }
        let ranking = detection.ranking(&labelled.codes);
        Ok(AnomalyScores {
            rows: detection.scores.rows.len(),
            threshold: detection.threshold,
            flagged: detection
                .scores
                .numbers()
                .filter(|&(_, score)| score > detection.threshold)
                .count(),
            per_class,
            auc: ranking.auc(),
            average_precision: ranking.average_precision(),
        })
    }
}

impl Detection {
    pub fn ranking(&self, classes: &[u32]) -> Ranking {
        Ranking::new(self.scores.numbers().filter_map(|(row, score)| {
            Some((score, *self.is_foreign.get(classes[row as usize] as usize)?))
        }))
    }
}
