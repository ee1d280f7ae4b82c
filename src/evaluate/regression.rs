use serde::{Deserialize, Serialize};
use smartcore::metrics::{mean_absolute_error, mean_squared_error, r2};

/// R² is NaN where the actual values are all the same, and so is everything without rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Regression {
    pub rows: usize,
    pub r2: f64,
    pub rmse: f64,
    pub mae: f64,
}

impl Regression {
    /// From each row's actual and predicted number.
    pub fn score(pairs: impl Iterator<Item = (f64, f64)>) -> Self {
        let (actual, predicted): (Vec<f64>, Vec<f64>) = pairs.unzip();
        let varies = actual.iter().any(|&value| value != actual[0]);
        let measure = |metric: fn(&Vec<f64>, &Vec<f64>) -> f64| {
            if actual.is_empty() { f64::NAN } else { metric(&actual, &predicted) }
        };
        Self {
            rows: actual.len(),
            r2: if varies { measure(r2) } else { f64::NAN },
            rmse: measure(mean_squared_error).sqrt(),
            mae: measure(mean_absolute_error),
        }
    }
}
