//! How well a score ranks positive rows above the others, whatever the threshold.

use crate::base::stats::{ratio, sort_key};

/// What calling everything at or above a threshold positive would give.
#[derive(Clone, Copy)]
pub struct Cut {
    pub threshold: f64,
    pub hits: f64,
    pub false_alarms: f64,
}

pub struct Ranking {
    /// One for each distinct score, from the highest down.
    pub cuts: Vec<Cut>,
    positives: f64,
    negatives: f64,
}

impl Ranking {
    /// From each row's score, and whether it is positive.
    pub fn new(rows: impl Iterator<Item = (f64, bool)>) -> Self {
        let mut rows: Vec<(f64, bool)> = rows.collect();
        rows.sort_unstable_by_key(|row| !sort_key(row.0));
        let (mut cuts, mut positives, mut negatives) = (Vec::new(), 0.0, 0.0);
        for ties in rows.chunk_by(|a, b| a.0 == b.0) {
            let hits = ties.iter().filter(|row| row.1).count() as f64;
            (positives, negatives) = (positives + hits, negatives + ties.len() as f64 - hits);
            cuts.push(Cut { threshold: ties[0].0, hits: positives, false_alarms: negatives });
        }
        Self { cuts, positives, negatives }
    }

    pub fn recall(&self, cut: &Cut) -> f64 {
        ratio(cut.hits, self.positives)
    }

    pub fn false_positive_rate(&self, cut: &Cut) -> f64 {
        ratio(cut.false_alarms, self.negatives)
    }

    pub fn precision(&self, cut: &Cut) -> f64 {
        ratio(cut.hits, cut.hits + cut.false_alarms)
    }

    /// The cut that a threshold makes.
    pub fn at(&self, threshold: f64) -> Cut {
        let passed = self.cuts.partition_point(|cut| cut.threshold >= threshold);
        passed
            .checked_sub(1)
            .map_or(Cut { threshold, hits: 0.0, false_alarms: 0.0 }, |last| self.cuts[last])
    }

    fn steps(&self) -> impl Iterator<Item = (Cut, &Cut)> {
        [self.at(f64::INFINITY)].into_iter().chain(self.cuts.iter().copied()).zip(&self.cuts)
    }

    /// The area under the ROC curve. NaN without rows of both kinds.
    pub fn auc(&self) -> f64 {
        let area = self.steps().map(|(from, to)| {
            (to.false_alarms - from.false_alarms) * f64::midpoint(from.hits, to.hits)
        });
        ratio(area.sum(), self.positives * self.negatives)
    }

    /// The area under the precision-recall curve, taken in steps as scikit-learn takes it.
    pub fn average_precision(&self) -> f64 {
        ratio(
            self.steps().map(|(from, to)| (to.hits - from.hits) * self.precision(to)).sum(),
            self.positives,
        )
    }
}
