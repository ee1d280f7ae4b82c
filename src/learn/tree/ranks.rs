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
    /// Ascending.
    pub distinct: Vec<f64>,
}

impl Ranks {
    pub async fn new(x: ArrayView2<'_, f64>) -> Self {
        let (mut features, mut pace) = (Vec::new(), Pace::default());
        let mut keyed: Vec<(u64, u32)> = Vec::new();
        for column in x.columns() {
            keyed.clear();
            keyed.extend(column.iter().map(|&value| sort_key(value)).zip(0..));
            keyed.sort_unstable_by_key(|&(key, _)| key);
            let mut ranked = Ranked { of_row: vec![0; x.nrows()], distinct: Vec::new() };
            for ties in keyed.chunk_by(|a, b| a.0 == b.0) {
                ties.iter().for_each(|&(_, row)| {
                    ranked.of_row[row as usize] = ranked.distinct.len() as u32
                });
                ranked.distinct.push(column[ties[0].1 as usize]);
            }
            features.push(ranked);
            pace.spend(x.nrows() * 20).await;
        }
        Self { features }
    }
}
