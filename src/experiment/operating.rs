//! The threshold that a model answers with, and what that comes to in deployment.

use serde::Serialize;

use super::Run;
use super::fit::{Decision, Fit};
use super::scores::THRESHOLD;
use crate::base::Result;
use crate::evaluate::Ranking;
use crate::evaluate::deployment::{Deployment, OPERATE, Outlook, operating_threshold};
use crate::evaluate::split::Part;
use crate::learn::Task;
use crate::refuse;
use crate::settings::{Range, Setting};

const SUPPOSED: Range = Range::real(0.0, 1.0).or_unset("the model's");

pub const RECALL: Setting = Setting::number("recall", "Suppose a recall of", SUPPOSED)
    .help("Works the deployment out for this recall, in place of the one that was measured.");
pub const FPR: Setting = Setting::number("fpr", "Suppose a false-positive rate of", SUPPOSED).help(
    "Works the deployment out for this false-positive rate, in place of the one that was measured.",
);

#[derive(Serialize)]
pub struct AtWork {
    pub positive: String,
    /// `None` while the likeliest class wins.
    pub threshold: Option<f64>,
    #[serde(flatten)]
    pub deployment: Deployment,
    #[serde(flatten)]
    pub outlook: Outlook,
    /// How many rows that are not positive the false-positive rate was measured on.
    pub negatives: usize,
}

impl Run<'_> {
    pub async fn decision(&self, fit: &Fit) -> Result<Decision> {
        let is_chosen = self.settings.is_set(&OPERATE) && fit.job.task == Task::Classification;
        if !is_chosen && !self.settings.is_set(&THRESHOLD) {
            return Ok(None);
        }
        let positive = self.positive_class().await?;
        if !is_chosen {
            return Ok(Some((positive, self.settings.number(&THRESHOLD))));
        }
        let predictions = self.predictions(fit, Part::Validation).await?;
        let ranking = predictions.ranking(positive, &self.labelled().await?.codes);
        if ranking.auc().is_nan() {
            refuse!(
                "An operating point is chosen on validation rows, which need both positive and other rows. Choose another split or positive class, or set the threshold by hand."
            );
        }
        Ok(operating_threshold(&ranking, &self.settings).map(|threshold| (positive, threshold)))
    }

    pub async fn at_work(&self) -> Result<AtWork> {
        let (fit, labelled) = (self.fit().await?, self.labelled().await?);
        let (positive, threshold, alerts) = match fit.job.task {
            Task::Classification => {
                let (class, marked) = (self.positive_class().await?, self.marked().await?);
                let is_positive = |code: f64| code as u32 == class;
                let alerts = marked
                    .answers
                    .iter()
                    .map(|a| (is_positive(a.given).into(), is_positive(a.actual)));
                let threshold = self.decision(&fit).await?.map(|decision| decision.1);
                let ranking = Ranking::new(alerts);
                (labelled.class_name(class), threshold, (ranking.at(1.0), ranking))
            }
            Task::Anomaly => {
                let detection = self.detection(&fit).await?;
                let ranking = detection.ranking(&labelled.codes);
                if ranking.auc().is_nan() && !self.settings.is_set(&RECALL) {
                    refuse!("{}", super::anomalies::NOTHING_TO_DETECT);
                }
                (
                    "anomaly",
                    Some(detection.threshold),
                    (ranking.at(detection.threshold.next_up()), ranking),
                )
            }
            _ => refuse!(
                "This needs a model that raises alerts: a classifier, or a detector of anomalies."
            ),
        };
        let ((cut, ranking), deployment) = (alerts, Deployment::new(&self.settings));
        let supposed =
            |setting, measured| self.settings.optional_number(setting).unwrap_or(measured);
        Ok(AtWork {
            positive: positive.into(),
            threshold,
            deployment,
            outlook: deployment.outlook(
                supposed(&RECALL, ranking.recall(&cut)),
                supposed(&FPR, ranking.false_positive_rate(&cut)),
            ),
            negatives: ranking.at(f64::NEG_INFINITY).false_alarms as usize,
        })
    }
}
