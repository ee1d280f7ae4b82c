use serde::{Deserialize, Serialize};

use super::Ranking;
use crate::base::stats::{Moments, ratio};

/// A score that is undefined, such as the precision of a class that is never predicted, is NaN
/// here and `null` in JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classification {
    pub rows: usize,
    pub accuracy: f64,
    /// The mean recall of the classes that occur.
    pub balanced_accuracy: f64,
    /// The mean F1 of the classes that occur or are predicted.
    pub macro_f1: f64,
    /// The share of the bytes that are in rows given the right class, if rows have bytes.
    pub byte_accuracy: f64,
    /// The mean over the classes, each against the rest. It is worked out for held-out rows only.
    pub auc: f64,
    pub per_class: Vec<ClassScores>,
    /// `confusion[actual][predicted]`.
    pub confusion: Vec<Vec<usize>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassScores {
    pub rows: usize,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    pub false_positive_rate: f64,
    pub auc: f64,
    pub average_precision: f64,
}

impl Classification {
    /// From each row's actual and predicted class.
    pub fn score(pairs: impl Iterator<Item = (u32, u32)>, classes: usize) -> Self {
        let mut confusion = vec![vec![0; classes]; classes];
        pairs.for_each(|(actual, predicted)| confusion[actual as usize][predicted as usize] += 1);
        let rows: usize = confusion.iter().flatten().sum();
        let of_class = |class: usize| {
            let right = confusion[class][class] as f64;
            let actual: usize = confusion[class].iter().sum();
            let predicted = confusion.iter().map(|row| row[class]).sum::<usize>() as f64;
            ClassScores {
                rows: actual,
                precision: ratio(right, predicted),
                recall: ratio(right, actual as f64),
                f1: ratio(2.0 * right, actual as f64 + predicted),
                false_positive_rate: ratio(predicted - right, (rows - actual) as f64),
                auc: f64::NAN,
                average_precision: f64::NAN,
            }
        };
        let per_class: Vec<ClassScores> = (0..classes).map(of_class).collect();
        let mean = |score| mean_where_defined(&per_class, score);
        let right: usize = (0..classes).map(|class| confusion[class][class]).sum();
        Self {
            rows,
            accuracy: ratio(right as f64, rows as f64),
            balanced_accuracy: mean(|class| class.recall),
            macro_f1: mean(|class| class.f1),
            byte_accuracy: f64::NAN,
            auc: f64::NAN,
            per_class,
            confusion,
        }
    }

    pub fn set_ranking(&mut self, class: usize, ranking: &Ranking) {
        (self.per_class[class].auc, self.per_class[class].average_precision) =
            (ranking.auc(), ranking.average_precision());
        self.auc = mean_where_defined(&self.per_class, |class| class.auc);
    }
}

fn mean_where_defined(classes: &[ClassScores], score: fn(&ClassScores) -> f64) -> f64 {
    classes.iter().map(score).filter(|score| !score.is_nan()).collect::<Moments>().mean()
}
