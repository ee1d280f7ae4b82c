//! What is done to one feature before a model sees it. Fitted on training rows only.

use serde::{Deserialize, Serialize};

use crate::base::stats::{Moments, quantile};

/// `log10(1 + x / knee)`: a logarithm that takes zero in its stride. It is odd, so negative numbers
/// mirror positive ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogScale {
    /// A power of ten at the small end of the values, below which the scale is linear.
    pub knee: f64,
}

impl LogScale {
    /// A scale for `values` if they are heavy-tailed: none negative, spread over more than a factor
    /// of twenty, and skewed to the right.
    pub fn if_heavy_tailed(values: &[f64]) -> Option<Self> {
        const MIN_SKEW: f64 = 1.5;
        let all: Moments = values.iter().copied().collect();
        if values.is_empty() || all.min() < 0.0 || all.std() == 0.0 {
            return None;
        }
        let (mean, std) = (all.mean(), all.std());
        let cubes: f64 = values.iter().map(|value| (value - mean) / std).map(|z| z * z * z).sum();
        if cubes / all.count() <= MIN_SKEW {
            return None;
        }
        let mut positive: Vec<f64> = values.iter().copied().filter(|&value| value > 0.0).collect();
        let small = quantile(&mut positive, 0.02);
        // Without zeros to make room for, a lower knee brings it closer to a plain logarithm.
        let power = libm::log10(small).floor() - if all.min() > 0.0 { 1.0 } else { 0.0 };
        (all.max() > 20.0 * small).then(|| Self { knee: libm::pow(10.0, power) })
    }

    /// A scale for values that span more than three powers of ten, however they are spread.
    pub fn if_wide(values: &[f64]) -> Option<Self> {
        let positive: Moments = values.iter().copied().filter(|&value| value > 0.0).collect();
        (positive.max() > 1000.0 * positive.min())
            .then(|| Self::below(positive.min().max(positive.max() * 1e-12)))
    }

    /// A scale that is logarithmic from `least` on.
    pub fn below(least: f64) -> Self {
        Self { knee: libm::pow(10.0, libm::log10(least).floor() - 1.0) }
    }

    #[inline]
    pub fn apply(self, value: f64) -> f64 {
        if value == 0.0 { 0.0 } else { libm::log10(1.0 + value.abs() / self.knee).copysign(value) }
    }

    pub fn invert(self, logged: f64) -> f64 {
        ((libm::pow(10.0, logged.abs().min(100.0)) - 1.0) * self.knee).copysign(logged)
    }
}

/// Impute, then take the log, then standardise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// The median, which stands in for a missing value.
    pub fill: f64,
    pub log: Option<LogScale>,
    pub mean: f64,
    pub std: f64,
}

impl Transform {
    pub const IDENTITY: Self = Self { fill: 0.0, log: None, mean: 0.0, std: 1.0 };

    /// From the training rows' `usable` values and the count of their `missing` ones.
    pub fn fit(usable: &mut [f64], missing: usize, may_log: bool, standardise: bool) -> Self {
        let log = may_log.then(|| LogScale::if_heavy_tailed(usable)).flatten();
        let mut transform = Self { log, ..Self::IDENTITY };
        // Sums are taken first, since finding the median reorders the values.
        let mut moments = Moments::default();
        if standardise {
            moments = usable.iter().map(|&value| transform.apply(value)).collect();
        }
        transform.fill = if usable.is_empty() { 0.0 } else { quantile(usable, 0.5) };
        if standardise {
            let filled = transform.apply(f64::NAN);
            (0..missing).for_each(|_| moments.add(filled));
            transform.mean = moments.mean();
            transform.std = if moments.std() > 0.0 { moments.std() } else { 1.0 };
        }
        transform
    }

    #[inline]
    pub fn apply(&self, value: f64) -> f64 {
        let value = if value.is_nan() { self.fill } else { value };
        (self.log.map_or(value, |log| log.apply(value)) - self.mean) / self.std
    }

    pub fn invert(&self, transformed: f64) -> f64 {
        let logged = transformed * self.std + self.mean;
        self.log.map_or(logged, |log| log.invert(logged))
    }
}
