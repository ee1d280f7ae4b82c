//! How far a score can be trusted: over seeds, and over the rows that happened to be drawn.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::base::stats::{Moments, quantile};
use crate::base::{Pace, Random};

/// With fewer groups, resampling them says nothing.
const FEWEST_GROUPS: usize = 5;
/// About how many rows all the resamples of one bootstrap hold together.
const BOOTSTRAP_ROWS: usize = 5_000_000;

/// A mean with its 95% t interval.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Mean {
    pub mean: f64,
    /// NaN for fewer than two values.
    pub margin: f64,
}

impl Mean {
    pub fn of(values: &[f64]) -> Self {
        let all: Moments = values.iter().copied().filter(|value| !value.is_nan()).collect();
        let freedom = all.count() - 1.0;
        let t = StudentsT::new(0.0, 1.0, freedom).map_or(f64::NAN, |t| t.inverse_cdf(0.975));
        Self { mean: all.mean(), margin: t * all.std() / freedom.sqrt() }
    }

    pub fn interval(self) -> Option<[f64; 2]> {
        self.margin.is_finite().then_some([self.mean - self.margin, self.mean + self.margin])
    }
}

/// The middle 95% of `score` over resamples of whole groups.
pub async fn bootstrap<T: Copy>(
    groups: &[Vec<T>],
    score: impl Fn(&[T]) -> f64,
) -> Option<[f64; 2]> {
    if groups.len() < FEWEST_GROUPS {
        return None;
    }
    let rows: usize = groups.iter().map(Vec::len).sum();
    let (mut random, mut pace) = (Random::new(0), Pace::default());
    let (mut drawn, mut scores) = (Vec::new(), Vec::new());
    for _ in 0..(BOOTSTRAP_ROWS / rows.max(1)).clamp(200, 1000) {
        drawn.clear();
        groups.iter().for_each(|_| drawn.extend_from_slice(&groups[random.below(groups.len())]));
        scores.extend(Some(score(&drawn)).filter(|score| !score.is_nan()));
        pace.spend(rows * 20).await;
    }
    (!scores.is_empty()).then(|| [0.025, 0.975].map(|share| quantile(&mut scores, share)))
}
