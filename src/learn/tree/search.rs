//! Finds the best split of one node.

use super::ranks::Ranked;
use super::{Criterion, Sample};
use crate::base::Order;

/// Scores that differ by less than this share differ by rounding, and count as tied.
const TIE: f64 = 1e-13;

pub struct Totals {
    pub slots: Vec<f64>,
    pub weight: f64,
}

impl Totals {
    pub fn of(samples: &[Sample], outputs: usize) -> Self {
        let mut totals = Self { slots: vec![0.0; outputs], weight: 0.0 };
        for sample in samples {
            totals.slots[sample.slot as usize] += sample.amount;
            totals.weight += sample.weight;
        }
        totals
    }

    /// By a criterion for classes, or else the variance: exactly zero if only rounding varies.
    pub fn impurity(&self, samples: &[Sample], criterion: Option<Criterion>) -> f64 {
        let shares =
            self.slots.iter().filter(|&&amount| amount > 0.0).map(|amount| amount / self.weight);
        match criterion {
            Some(Criterion::Gini) => 1.0 - shares.map(|share| share * share).sum::<f64>(),
            Some(Criterion::Entropy) => shares.map(|share| -share * libm::log2(share)).sum(),
            None => {
                let mean = self.slots[0] / self.weight;
                let square = |sample: &Sample| {
                    sample.weight * (sample.amount / sample.weight - mean).powi(2)
                };
                let variance = samples.iter().map(square).sum::<f64>() / self.weight;
                if variance <= (1e-12 * mean).powi(2) { 0.0 } else { variance }
            }
        }
    }
}

/// For showing the search: up to `points` thresholds along one feature, each with the impurity that
/// it would leave. `values` are the samples' values of that feature.
pub fn impurity_along(
    samples: &[Sample],
    values: &[f64],
    outputs: usize,
    criterion: Option<Criterion>,
    points: usize,
) -> Vec<(f64, f64)> {
    let mut order: Vec<usize> = (0..samples.len()).collect();
    order.smallest_first(|&own| values[own]);
    let sorted: Vec<Sample> = order.iter().map(|&place| samples[place]).collect();
    let cuts: Vec<usize> =
        (1..order.len()).filter(|&cut| values[order[cut - 1]] < values[order[cut]]).collect();
    let left_over = |side: &[Sample]| {
        let totals = Totals::of(side, outputs);
        totals.weight * totals.impurity(side, criterion)
    };
    let weight = Totals::of(samples, outputs).weight;
    let at = |&cut: &usize| {
        (
            f64::midpoint(values[order[cut - 1]], values[order[cut]]),
            (left_over(&sorted[..cut]) + left_over(&sorted[cut..])) / weight,
        )
    };
    cuts.iter().step_by(cuts.len().div_ceil(points).max(1)).map(at).collect()
}

/// A cut between two ranks that occur in the node.
#[derive(Clone, Copy)]
pub struct Cut {
    pub feature: u32,
    pub below: u32,
    pub above: u32,
    score: f64,
}

pub struct Search {
    criterion: Criterion,
    min_leaf: usize,
    best: Option<Cut>,
    left: Vec<f64>,
    keys: Vec<u64>,
    bins: Vec<f64>,
    /// `n log n` for small whole `n`, which is nearly all that entropy asks for.
    logs: Vec<f64>,
}

impl Search {
    pub fn new(criterion: Criterion, min_leaf: usize) -> Self {
        let table_len = if criterion == Criterion::Entropy { 8192 } else { 0 };
        let logs = (0..table_len).map(|whole| x_log_x(whole.into())).collect();
        Self { criterion, min_leaf, best: None, left: vec![], keys: vec![], bins: vec![], logs }
    }

    pub fn start(&mut self) {
        self.best = None;
    }

    pub fn best(&self) -> Option<Cut> {
        self.best
    }

    /// Tries every cut of a feature. Returns whether the feature varies among the samples.
    pub fn try_feature(
        &mut self,
        feature: u32,
        ranked: &Ranked,
        samples: &[Sample],
        totals: &Totals,
    ) -> bool {
        self.left.clear();
        self.left.resize(totals.slots.len(), 0.0);
        let rank = |sample: &Sample| ranked.of_row[sample.row as usize];
        if ranked.len() * (totals.slots.len() + 2) <= 8 * samples.len() {
            self.by_counting(feature, ranked.len(), samples, totals, rank)
        } else {
            self.by_sorting(feature, samples, totals, rank)
        }
    }

    fn by_counting(
        &mut self,
        feature: u32,
        distinct: usize,
        samples: &[Sample],
        totals: &Totals,
        rank: impl Fn(&Sample) -> u32,
    ) -> bool {
        // A bin holds its count, its weight, and then its slots.
        let width = totals.slots.len() + 2;
        let mut bins = std::mem::take(&mut self.bins);
        bins.clear();
        bins.resize(distinct * width, 0.0);
        for sample in samples {
            let bin = &mut bins[rank(sample) as usize * width..][..width];
            bin[0] += 1.0;
            bin[1] += sample.weight;
            bin[2 + sample.slot as usize] += sample.amount;
        }
        let (mut rows, mut weight, mut previous, mut varies) = (0, 0.0, None, false);
        for (rank, bin) in (0..).zip(bins.chunks_exact(width)).filter(|(_, bin)| bin[0] > 0.0) {
            if let Some(below) = previous.replace(rank) {
                self.consider(
                    Cut { feature, below, above: rank, score: 0.0 },
                    (rows, samples.len() - rows),
                    weight,
                    totals,
                );
                varies = true;
            }
            rows += bin[0] as usize;
            weight += bin[1];
            self.left.iter_mut().zip(&bin[2..]).for_each(|(left, amount)| *left += amount);
        }
        self.bins = bins;
        varies
    }

    fn by_sorting(
        &mut self,
        feature: u32,
        samples: &[Sample],
        totals: &Totals,
        rank: impl Fn(&Sample) -> u32,
    ) -> bool {
        let mut keys = std::mem::take(&mut self.keys);
        keys.clear();
        keys.extend(
            samples.iter().zip(0..).map(|(sample, place)| u64::from(rank(sample)) << 32 | place),
        );
        keys.sort_unstable();
        let (first, mut weight) = ((keys[0] >> 32) as u32, 0.0);
        let mut below = first;
        for (rows, &key) in keys.iter().enumerate() {
            let (above, sample) = ((key >> 32) as u32, &samples[key as u32 as usize]);
            if above != below {
                self.consider(
                    Cut { feature, below, above, score: 0.0 },
                    (rows, samples.len() - rows),
                    weight,
                    totals,
                );
                below = above;
            }
            weight += sample.weight;
            self.left[sample.slot as usize] += sample.amount;
        }
        self.keys = keys;
        below != first
    }

    #[inline]
    fn consider(&mut self, cut: Cut, rows: (usize, usize), left_weight: f64, totals: &Totals) {
        if rows.0.min(rows.1) < self.min_leaf {
            return;
        }
        let right_weight = totals.weight - left_weight;
        let sides = self.left.iter().zip(&totals.slots).map(|(&left, total)| (left, total - left));
        // The higher the score, the lower the impurity that is left.
        let score = match self.criterion {
            Criterion::Gini => {
                let (left, right) =
                    sides.fold((0.0, 0.0), |sum, (l, r)| (sum.0 + l * l, sum.1 + r * r));
                left / left_weight + right / right_weight
            }
            Criterion::Entropy => {
                let term = |x: f64| {
                    self.logs
                        .get(x as usize)
                        .filter(|_| x.fract() == 0.0)
                        .map_or_else(|| x_log_x(x), |&known| known)
                };
                sides.map(|(l, r)| term(l) + term(r)).sum::<f64>()
                    - term(left_weight)
                    - term(right_weight)
            }
        };
        if self.best.is_none_or(|best| score > best.score + TIE * best.score.abs()) {
            self.best = Some(Cut { score, ..cut });
        }
    }
}

fn x_log_x(x: f64) -> f64 {
    if x > 0.0 { x * libm::log2(x) } else { 0.0 }
}
