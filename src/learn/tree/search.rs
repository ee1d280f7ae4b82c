//! Finds the best split of one node.

use super::histogram::Histogram;
use super::ranks::{Ranked, Sorter};
use super::{Criterion, Sample};
use crate::base::Order;

/// Scores that differ by less than this share differ by rounding, and count as tied.
const TIE: f64 = 1e-13;
const BATCH: usize = 256;

pub struct Totals {
    pub slots: Vec<f64>,
    pub weight: f64,
}

impl Totals {
    pub fn of(samples: &[Sample], outputs: usize) -> Self {
        let mut all = Histogram::default();
        all.count(samples, outputs, |sample| sample.slot as usize);
        let part = |part: usize| all.cells.iter().map(move |cell| cell.as_array()[part]);
        Self { slots: part(0).collect(), weight: part(1).sum() }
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
                let square = |&Sample { sums: [amount, weight], .. }| {
                    weight * (amount / weight - mean).powi(2)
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
}

pub struct Search {
    criterion: Criterion,
    min_leaf: usize,
    best: Option<Cut>,
    /// The score that a better cut must pass.
    bar: f64,
    /// The node's mean, if it is of numbers.
    mean: Option<f64>,
    left: Vec<f64>,
    /// Less weight than this in a histogram is what rounding left of none.
    negligible: f64,
    histogram: Histogram,
    /// For each rank, its rows. Only counted if leaves have a least size.
    rows: Vec<usize>,
    sorter: Sorter,
    batch: Vec<Sample>,
    /// `n log n` for small whole `n`, which is nearly all that entropy asks for.
    logs: Vec<f64>,
}

impl Search {
    pub fn new(criterion: Criterion, min_leaf: usize, lightest_weight: f64) -> Self {
        let table_len = if criterion == Criterion::Entropy { 8192 } else { 0 };
        let logs = (0..table_len).map(|whole| x_log_x(whole.into())).collect();
        Self {
            criterion,
            min_leaf,
            best: None,
            bar: f64::NEG_INFINITY,
            mean: None,
            left: vec![],
            negligible: lightest_weight / 2.0,
            histogram: Histogram::default(),
            rows: vec![],
            sorter: Sorter::default(),
            batch: vec![],
            logs,
        }
    }

    pub fn start(&mut self, totals: &Totals) {
        (self.best, self.bar) = (None, f64::NEG_INFINITY);
        self.mean = if let [sum] = totals.slots[..] { Some(sum / totals.weight) } else { None };
    }

    pub fn best(&self) -> Option<Cut> {
        self.best
    }

    /// Tries every cut of a feature. Returns whether the feature varies among the samples.
    /// `kept` may hold its histogram already, and gets it if it is worth handing down.
    #[inline(never)]
    pub fn try_feature(
        &mut self,
        feature: u32,
        ranked: &Ranked,
        samples: &[Sample],
        totals: &Totals,
        kept: Option<&mut Histogram>,
    ) -> bool {
        self.left.clear();
        self.left.resize(totals.slots.len(), 0.0);
        let (cells, mut own) =
            (ranked.len() * totals.slots.len(), std::mem::take(&mut self.histogram));
        own.cells.clear();
        let varies = match kept.filter(|kept| !kept.cells.is_empty() || 2 * cells <= samples.len())
        {
            Some(kept) => self.by_counting(feature, ranked, samples, totals, kept),
            None if cells <= 3 * samples.len() => {
                self.by_counting(feature, ranked, samples, totals, &mut own)
            }
            None => self.by_sorting(feature, ranked, samples, totals),
        };
        self.histogram = own;
        varies
    }

    fn by_counting(
        &mut self,
        feature: u32,
        ranked: &Ranked,
        samples: &[Sample],
        totals: &Totals,
        histogram: &mut Histogram,
    ) -> bool {
        if histogram.cells.is_empty() {
            ranked.count(samples, totals.slots.len(), histogram);
        }
        if self.min_leaf > 1 {
            self.rows.clear();
            self.rows.resize(ranked.len(), 0);
            samples
                .iter()
                .for_each(|sample| self.rows[ranked.of_row[sample.row as usize] as usize] += 1);
        }
        let (mut rows, mut weight, mut previous, mut varies) = (0, 0.0, None, false);
        for (rank, cells) in (0..).zip(histogram.cells.chunks_exact(totals.slots.len())) {
            let own: f64 = cells.iter().map(|cell| cell.as_array()[1]).sum();
            if own <= self.negligible {
                continue;
            }
            if let Some(below) = previous.replace(rank) {
                self.consider(
                    Cut { feature, below, above: rank },
                    (rows, samples.len() - rows),
                    weight,
                    totals,
                );
                varies = true;
            }
            rows += self.rows.get(rank as usize).unwrap_or(&1);
            weight += own;
            self.left.iter_mut().zip(cells).for_each(|(left, cell)| *left += cell.as_array()[0]);
        }
        varies
    }

    fn by_sorting(
        &mut self,
        feature: u32,
        ranked: &Ranked,
        samples: &[Sample],
        totals: &Totals,
    ) -> bool {
        let mut sorter = std::mem::take(&mut self.sorter);
        let keys = sorter.sort(ranked, samples);
        let (first, mut weight) = ((keys[0] >> 32) as u32, 0.0);
        let mut below = first;
        let mut batch = std::mem::take(&mut self.batch);
        for (rows, &key) in keys.iter().enumerate() {
            // Fetching many samples in one go lets the waits for memory overlap.
            if rows % BATCH == 0 {
                batch.clear();
                batch.extend(
                    keys[rows..].iter().take(BATCH).map(|&key| samples[key as u32 as usize]),
                );
            }
            let (above, sample) = ((key >> 32) as u32, &batch[rows % BATCH]);
            if above != below {
                self.consider(
                    Cut { feature, below, above },
                    (rows, samples.len() - rows),
                    weight,
                    totals,
                );
                below = above;
            }
            weight += sample.sums[1];
            self.left[sample.slot as usize] += sample.sums[0];
        }
        (self.sorter, self.batch) = (sorter, batch);
        below != first
    }

    #[inline(always)]
    fn consider(&mut self, cut: Cut, rows: (usize, usize), left_weight: f64, totals: &Totals) {
        if rows.0.min(rows.1) < self.min_leaf {
            return;
        }
        let right_weight = totals.weight - left_weight;
        let sides = self.left.iter().zip(&totals.slots).map(|(&left, total)| (left, total - left));
        // The higher the score, the lower the impurity that is left.
        let score = match (self.mean, self.criterion) {
            // Squaring the sums themselves would drown a small spread in a large mean.
            (Some(mean), _) => {
                let excess = self.left[0] - mean * left_weight;
                excess * excess * totals.weight / (left_weight * right_weight)
            }
            (None, Criterion::Gini) => {
                let (left, right) =
                    sides.fold((0.0, 0.0), |sum, (l, r)| (sum.0 + l * l, sum.1 + r * r));
                left / left_weight + right / right_weight
            }
            (None, Criterion::Entropy) => {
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
        if score > self.bar || self.best.is_none() {
            let rounding = self.mean.map_or(0.0, |mean| TIE * mean.abs() * totals.weight.sqrt());
            let size = score.abs();
            self.bar = score + TIE * size + rounding * (size.sqrt() + rounding);
            self.best = Some(cut);
        }
    }
}

fn x_log_x(x: f64) -> f64 {
    if x > 0.0 { x * libm::log2(x) } else { 0.0 }
}
