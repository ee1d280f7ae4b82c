use ndarray::ArrayView2;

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
        let mut keyed: Vec<(u64, u32)> = Vec::new();
        for column in x.columns() {
            keyed.clear();
            keyed.extend(column.iter().map(|&value| sort_key(value)).zip(0..));
            keyed.sort_unstable_by_key(|&(key, _)| key);
            let ties = || keyed.chunk_by(|a, b| a.0 == b.0);
            let rows_per_rank = if bins < x.nrows() && ties().count() > bins {
                x.nrows().div_ceil(bins)
            } else {
                1
            };
            let (mut ranked, mut held) =
                (Ranked { of_row: vec![0; x.nrows()], spans: Vec::new() }, usize::MAX);
            for ties in ties() {
                let value = column[ties[0].1 as usize];
                if held >= rows_per_rank || ties.len() >= rows_per_rank {
                    ranked.spans.push((value, value));
                    held = 0;
                }
                let rank = ranked.spans.len() - 1;
                (ranked.spans[rank].1, held) = (value, held + ties.len());
                ties.iter().for_each(|&(_, row)| ranked.of_row[row as usize] = rank as u32);
            }
            features.push(ranked);
            pace.spend(x.nrows() * 20).await;
        }
        Self { features }
    }
}

impl Ranked {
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
