use ndarray::ArrayView2;

use super::Sample;
use super::histogram::Histogram;
use crate::base::Pace;
use crate::base::stats::sort_key;

/// Each feature's values replaced by their rank among its distinct values. Ties are then exact, and
/// a split can be found by counting.
pub struct Ranks {
    pub features: Vec<Ranked>,
}

pub struct Ranked {
    pub of_row: Vec<u32>,
    /// The lowest and the highest value of each rank.
    spans: Vec<(f64, f64)>,
}

impl Ranks {
    pub async fn new(x: ArrayView2<'_, f64>) -> Self {
        Self::binned(x, usize::MAX).await
    }

    /// A feature with more distinct values than `bins` gets ranks of about equally many rows.
    pub async fn binned(x: ArrayView2<'_, f64>, bins: usize) -> Self {
        let (mut features, mut pace) = (Vec::new(), Pace::default());
        let mut keyed = Vec::new();
        for column in x.columns() {
            features.push(Ranked::new(
                column.as_standard_layout().as_slice().unwrap_or_default(),
                bins,
                &mut keyed,
            ));
            pace.spend(x.nrows() * 20).await;
        }
        Self { features }
    }
}

impl Ranked {
    #[inline(never)]
    fn new(values: &[f64], bins: usize, keyed: &mut Vec<(u64, u32)>) -> Self {
        // Many features of traffic are mostly zeros, so one of those is sorted for all.
        let (all, zero) = (|| values.iter().zip(0..), sort_key(0.0));
        keyed.clear();
        keyed.extend(all().filter(|own| *own.0 != 0.0).map(|(&value, row)| (sort_key(value), row)));
        let zeros = values.len() - keyed.len();
        keyed.extend(all().find(|own| *own.0 == 0.0).map(|(_, row)| (zero, row)));
        keyed.sort_unstable_by_key(|&(key, _)| key);
        let ties = || keyed.chunk_by(|a, b| a.0 == b.0);
        let rows_of = |ties: &[(u64, u32)]| if ties[0].0 == zero { zeros } else { ties.len() };
        let rows_per_rank = if bins < values.len() && ties().count() > bins {
            // A value that fills a bin takes just one, and leaves the others to the rest of the rows.
            let full =
                Vec::from_iter(ties().map(rows_of).filter(|&rows| rows > values.len() / bins));
            (values.len() - full.iter().sum::<usize>()).div_ceil(bins - full.len())
        } else {
            1
        };
        let (mut ranked, mut held) =
            (Self { of_row: vec![0; values.len()], spans: Vec::new() }, usize::MAX);
        for ties in ties() {
            let (value, rows) = (values[ties[0].1 as usize], rows_of(ties));
            if held >= rows_per_rank || rows >= rows_per_rank {
                ranked.spans.push((value, value));
                held = 0;
            }
            let rank = ranked.spans.len() - 1;
            (ranked.spans[rank].1, held) = (value, held + rows);
            ties.iter().for_each(|&(_, row)| ranked.of_row[row as usize] = rank as u32);
            if value == 0.0 && rank > 0 {
                all()
                    .filter(|own| *own.0 == 0.0)
                    .for_each(|(_, row)| ranked.of_row[row as usize] = rank as u32);
            }
        }
        ranked
    }

    pub(super) fn count(&self, samples: &[Sample], slots: usize, histogram: &mut Histogram) {
        let ranks = &self.of_row[..];
        histogram.count(samples, self.len() * slots, move |sample| {
            ranks[sample.row as usize] as usize * slots + sample.slot as usize
        });
    }

    pub(super) fn len(&self) -> usize {
        self.spans.len()
    }

    /// Halfway between two ranks.
    pub(super) fn threshold(&self, below: u32, above: u32) -> f64 {
        let (below, above) = (self.spans[below as usize].1, self.spans[above as usize].0);
        // Between neighbouring floats, the midpoint can round up to the upper one.
        Some(below / 2.0 + above / 2.0).filter(|&midpoint| midpoint < above).unwrap_or(below)
    }
}

/// Sorts samples by rank, and keeps its buffers.
#[derive(Default)]
pub(super) struct Sorter {
    keys: Vec<u64>,
    spare: Vec<u64>,
    starts: Vec<u32>,
}

impl Sorter {
    /// Each sample's rank in the top half, over its place. Many are sorted digit by digit.
    #[inline(never)]
    pub fn sort(&mut self, ranked: &Ranked, samples: &[Sample]) -> &[u64] {
        let key = |(sample, place): (&Sample, u64)| {
            u64::from(ranked.of_row[sample.row as usize]) << 32 | place
        };
        self.keys.clear();
        self.keys.extend(samples.iter().zip(0..).map(key));
        if samples.len() < 100 {
            self.keys.sort_unstable();
            return &self.keys;
        }
        let bits = ranked.len().ilog2() + 1;
        let width = bits.div_ceil(bits.div_ceil(samples.len().ilog2().min(11)));
        self.spare.resize(samples.len(), 0);
        for shift in (32..32 + bits).step_by(width as usize) {
            let digit = |key: u64| (key >> shift) as usize & ((1 << width) - 1);
            self.starts.clear();
            self.starts.resize(1 << width, 0);
            let (starts, spare, mut total) = (&mut self.starts[..], &mut self.spare[..], 0);
            self.keys.iter().for_each(|&key| starts[digit(key)] += 1);
            starts.iter_mut().for_each(|start| total += std::mem::replace(start, total));
            for &key in &self.keys {
                spare[starts[digit(key)] as usize] = key;
                starts[digit(key)] += 1;
            }
            std::mem::swap(&mut self.keys, &mut self.spare);
        }
        &self.keys
    }
}
