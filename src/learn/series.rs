//! A series as trend, season and residual: the classical additive decomposition.

use crate::base::stats::{Moments, argmax, correlation};

pub struct Decomposition {
    pub trend: Vec<f64>,
    pub season: Vec<f64>,
    pub residuals: Vec<f64>,
    /// The residuals' standard deviation.
    pub spread: f64,
}

/// Joins the values on both sides of each gap by a line, and holds the first and last ones.
pub fn interpolate(values: &mut [f64]) {
    let known: Vec<usize> = (0..values.len()).filter(|&place| !values[place].is_nan()).collect();
    let (Some(&first), Some(&last)) = (known.first(), known.last()) else { return };
    for (from, to) in known.iter().zip(&known[1..]).map(|(&from, &to)| (from, to)) {
        for place in from + 1..to {
            values[place] = values[from]
                + (values[to] - values[from]) * (place - from) as f64 / (to - from) as f64;
        }
    }
    let (start, end) = (values[first], values[last]);
    values[..first].fill(start);
    values[last..].fill(end);
}

/// Centred, and NaN within half a period of each end.
fn moving_average(values: &[f64], period: usize) -> Vec<f64> {
    let half = period / 2;
    let average = |place: usize| {
        let window = values.get(place.checked_sub(half)?..=place + half)?;
        // With an even period the window is one longer, and its two ends count half.
        let excess =
            if period.is_multiple_of(2) { f64::midpoint(window[0], window[2 * half]) } else { 0.0 };
        Some((window.iter().sum::<f64>() - excess) / period as f64)
    };
    (0..values.len()).map(|place| average(place).unwrap_or(f64::NAN)).collect()
}

/// The lag at which the series, less its slow drift, is most like itself, if it clearly is at any.
pub fn likely_period(values: &[f64]) -> Option<usize> {
    let mut drift = moving_average(values, (values.len() / 3) | 1);
    interpolate(&mut drift);
    let rest: Vec<f64> = values.iter().zip(drift).map(|(value, drift)| value - drift).collect();
    let likeness =
        |lag: usize| correlation(rest.iter().copied().zip(rest[lag..].iter().copied())).max(-1.0);
    let likenesses: Vec<f64> = (0..=(values.len() / 3).min(500)).map(likeness).collect();
    let start = likenesses.iter().position(|&likeness| likeness < 0.0)?;
    let best = likenesses[start + argmax(&likenesses[start..])];
    // Every multiple of the period does about as well as the period itself.
    let is_peak = |&lag: &usize| {
        likenesses[lag] >= 0.9 * best
            && likenesses.get(lag + 1).is_none_or(|&next| next <= likenesses[lag])
    };
    (start..likenesses.len()).find(is_peak).filter(|_| best > 0.3)
}

/// `values` has no gaps. Without a season, `period` only sets how smooth the trend is.
pub fn decompose(values: &[f64], period: usize, has_season: bool) -> Decomposition {
    let mut trend = moving_average(values, period);
    let phase_mean = |phase: usize| {
        let own = values
            .iter()
            .zip(&trend)
            .skip(phase)
            .step_by(period)
            .map(|(value, trend)| value - trend);
        if has_season { own.filter(|rest| !rest.is_nan()).collect::<Moments>().mean() } else { 0.0 }
    };
    let phases: Vec<f64> = (0..period).map(phase_mean).collect();
    let level = phases.iter().sum::<f64>() / period as f64;
    let season: Vec<f64> = (0..values.len()).map(|place| phases[place % period] - level).collect();
    interpolate(&mut trend);
    let residuals: Vec<f64> =
        (0..values.len()).map(|place| values[place] - trend[place] - season[place]).collect();
    Decomposition {
        spread: residuals.iter().copied().collect::<Moments>().std(),
        trend,
        season,
        residuals,
    }
}
