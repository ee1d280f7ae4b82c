//! Marks a fit's answers, for the audit and the evidence to score any part of them.

use super::Run;
use super::fit::{Decision, Fit, Predictions};
use crate::base::Result;
use crate::base::stats::{Moments, argmax};
use crate::evaluate::{Answer, Marked, Measure};
use crate::refuse;
use crate::settings::{Choices, Setting};

crate::choices! {
    Scoring {
        Auto = "auto", "Automatic";
        Accuracy = "accuracy", "Accuracy";
        Balanced = "balanced_accuracy", "Balanced accuracy";
        MacroF1 = "macro_f1", "Macro F1";
    }
}

pub const SCORING: Setting = Setting::one_of::<Scoring>("scoring", "Judge by").help(
    "The score that the audit and the evidence compare. Automatic is accuracy, or balanced accuracy if one class has over 80% of the rows. Numbers go by R².",
);

const LOPSIDED: f64 = 0.8;

impl Run<'_> {
    async fn scoring(&self) -> Result<Scoring> {
        let labelled = self.labelled().await?;
        let sizes = labelled.class_counts(0..labelled.dataset.len() as u32);
        let largest = sizes[argmax(&sizes)] as f64 / sizes.iter().sum::<usize>() as f64;
        Ok(match self.settings.choice(&SCORING) {
            Scoring::Auto if largest > LOPSIDED => Scoring::Balanced,
            Scoring::Auto => Scoring::Accuracy,
            chosen => chosen,
        })
    }

    /// This run with its model and its measure spelt out, so that its variants share both.
    pub async fn judged(&self) -> Result<Self> {
        let job = self.job().await?;
        if !job.task.is_supervised() {
            refuse!("This needs a model that predicts a class or a number.");
        }
        let run = self.with(&SCORING, self.scoring().await?.choice().key);
        Ok(run.with(&crate::learn::MODEL, job.model.key))
    }

    /// The answers of this run's model on the rows that live scores are of.
    pub async fn marked(&self) -> Result<Marked> {
        self.marked_of(&self.fit().await?).await
    }

    pub async fn marked_of(&self, fit: &Fit) -> Result<Marked> {
        let predictions = self.predictions(fit, self.live_part().await?).await?;
        self.mark(fit, &predictions, self.decision(fit).await?).await
    }

    /// `predictions` are for this run's rows. The baseline comes from its training rows.
    pub async fn mark(
        &self,
        fit: &Fit,
        predictions: &Predictions,
        decision: Decision,
    ) -> Result<Marked> {
        let (labelled, training) = (self.labelled().await?, self.training_rows(&fit.job).await?);
        let actual = |row: u32| match &fit.job.target {
            Some(target) => fit.target_transform.apply(target.usable(row)),
            None => labelled.codes[row as usize].into(),
        };
        let answer = |row: u32, given: f64| Answer { row, actual: actual(row), given };
        let classes = labelled.classes.len();
        if fit.job.target.is_some() {
            let answers = predictions.numbers().map(|(row, given)| answer(row, given)).collect();
            let usual = training.into_iter().map(actual).collect::<Moments>().mean();
            let is_of_logs = fit.target_transform.log.is_some();
            return Ok(Marked { measure: Measure::R2, classes, answers, usual, is_of_logs });
        }
        Ok(Marked {
            measure: match self.scoring().await? {
                Scoring::Balanced => Measure::BalancedAccuracy,
                Scoring::MacroF1 => Measure::MacroF1,
                _ => Measure::Accuracy,
            },
            classes,
            answers: predictions
                .classes(decision)
                .map(|(row, class)| answer(row, class.into()))
                .collect(),
            is_of_logs: false,
            usual: argmax(&labelled.class_counts(training.into_iter())) as f64,
        })
    }
}
