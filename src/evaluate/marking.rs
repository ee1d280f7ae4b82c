//! A model's answers beside the right ones, so that any part of them can be scored.

use super::{Classification, Regression};
use crate::base::Order;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Accuracy,
    BalancedAccuracy,
    MacroF1,
    Precision(u32),
    Recall(u32),
    R2,
}

/// Classes are their codes. Numbers are on the scale that the model was fitted on.
#[derive(Clone, Copy)]
pub struct Answer {
    pub row: u32,
    pub actual: f64,
    pub given: f64,
}

#[derive(Clone)]
pub struct Marked {
    pub measure: Measure,
    pub classes: usize,
    pub answers: Vec<Answer>,
    /// The baseline's one answer: the training rows' commonest class, or their mean.
    pub usual: f64,
    pub is_of_logs: bool,
}

impl Measure {
    pub fn name(self) -> &'static str {
        match self {
            Self::Accuracy => "accuracy",
            Self::BalancedAccuracy => "balanced accuracy",
            Self::MacroF1 => "macro F1",
            Self::Precision(_) => "precision",
            Self::Recall(_) => "recall",
            Self::R2 => "R²",
        }
    }

    /// Whether each class counts the same, however rare.
    fn is_over_classes(self) -> bool {
        matches!(self, Self::BalancedAccuracy | Self::MacroF1)
    }

    pub fn score(self, answers: &[Answer], classes: usize) -> f64 {
        let pairs = answers.iter().map(|answer| (answer.actual, answer.given));
        let of_classes =
            || Classification::score(pairs.clone().map(|(a, b)| (a as u32, b as u32)), classes);
        match self {
            Self::Accuracy => of_classes().accuracy,
            Self::BalancedAccuracy => of_classes().balanced_accuracy,
            Self::MacroF1 => of_classes().macro_f1,
            Self::Precision(class) => of_classes().per_class[class as usize].precision,
            Self::Recall(class) => of_classes().per_class[class as usize].recall,
            Self::R2 => Regression::score(pairs.clone()).r2,
        }
    }
}

impl Marked {
    pub fn name(&self) -> &'static str {
        if self.is_of_logs { "R² of logs" } else { self.measure.name() }
    }

    /// Whether there is nothing among its rows to tell apart.
    pub fn has_one_class(&self) -> bool {
        self.measure != Measure::R2
            && self.answers.iter().all(|own| own.actual == self.answers[0].actual)
    }

    pub fn score(&self) -> f64 {
        self.measure.score(&self.answers, self.classes)
    }

    /// A mean over classes must stay one over the same classes, so any that was not drawn counts as it is.
    pub fn score_of_resample(&self, drawn: &[Answer]) -> f64 {
        if !self.measure.is_over_classes() {
            return self.measure.score(drawn, self.classes);
        }
        let mut is_drawn = vec![false; self.classes];
        drawn.iter().for_each(|answer| is_drawn[answer.actual as usize] = true);
        let absent = self.answers.iter().filter(|answer| !is_drawn[answer.actual as usize]);
        self.measure.score(&Vec::from_iter(drawn.iter().chain(absent).copied()), self.classes)
    }

    pub fn baseline(&self) -> f64 {
        let answers = self.answers.iter().map(|&answer| Answer { given: self.usual, ..answer });
        self.measure.score(&Vec::from_iter(answers), self.classes)
    }

    pub fn only(&self, keep: impl Fn(u32) -> bool) -> Self {
        let answers = self.answers.iter().copied().filter(|answer| keep(answer.row)).collect();
        Self { answers, ..*self }
    }

    pub fn by(&self, measure: Measure) -> Self {
        Self { measure, ..self.clone() }
    }

    /// The rows that got the wrong class, or the tenth whose numbers are farthest off.
    pub fn errors(&self) -> Vec<Answer> {
        let miss = |answer: &Answer| (answer.given - answer.actual).abs();
        let mut errors = Vec::from_iter(self.answers.iter().copied().filter(|a| miss(a) > 0.0));
        if self.measure == Measure::R2 {
            errors.largest_first(|own| miss(own));
            errors.truncate(self.answers.len().div_ceil(10));
        }
        errors
    }

    /// Roughly how far chance moves a score of `level` on this many rows: one standard error.
    pub fn noise(&self, level: f64) -> f64 {
        let mut sizes = vec![0.0; self.classes];
        let rows = if self.measure.is_over_classes() {
            self.answers.iter().for_each(|answer| sizes[answer.actual as usize] += 1.0);
            sizes.retain(|&size| size > 0.0);
            (sizes.len() as f64).powi(2) / sizes.iter().map(|size| 1.0 / size).sum::<f64>()
        } else {
            self.answers.len() as f64
        };
        let level = level.clamp(0.02, 0.98);
        (level * (1.0 - level) / rows).sqrt()
    }
}
