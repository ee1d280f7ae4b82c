//! Picks features by symmetrical uncertainty, on values cut into bins.

use crate::base::{Order, Pace, stats::sort_key};

const BINS: usize = 10;

/// A feature or a label as small whole numbers.
pub struct Binned {
    bins: Vec<u32>,
    count: usize,
    entropy: f64,
}

impl Binned {
    /// One bin for each distinct value.
    pub fn of_categories(values: impl Iterator<Item = u64>) -> Self {
        let mut seen = crate::base::Dictionary::default();
        let bins: Vec<u32> = values.map(|value| seen.code(&value)).collect();
        let mut sizes = vec![0u32; seen.len()];
        bins.iter().for_each(|&bin| sizes[bin as usize] += 1);
        Self { entropy: entropy(sizes.into_iter(), bins.len()), count: seen.len(), bins }
    }

    /// Cut at the deciles, with one more bin for missing values.
    pub fn of_numbers(values: &[f64]) -> Self {
        let mut keys: Vec<u64> =
            values.iter().filter(|value| !value.is_nan()).map(|&value| sort_key(value)).collect();
        keys.sort_unstable();
        let edges: Vec<u64> = (1..BINS)
            .filter_map(|bin| {
                keys.get((keys.len() * bin).div_ceil(BINS).saturating_sub(1)).copied()
            })
            .collect();
        let bin = |&value: &f64| if value.is_nan() { BINS } else { edges.partition_point(|&edge| edge < sort_key(value)) } as u64;
        Self::of_categories(values.iter().map(bin))
    }

    /// 2 I(X;Y) / (H(X) + H(Y)): 0 if the two are independent, and 1 if each determines the other.
    pub fn symmetrical_uncertainty(&self, other: &Self) -> f64 {
        let mut pairs: Vec<u64> = self
            .bins
            .iter()
            .zip(&other.bins)
            .map(|(&a, &b)| u64::from(a) * other.count as u64 + u64::from(b))
            .collect();
        let joint = if self.count.saturating_mul(other.count) <= 4 * pairs.len() {
            let mut sizes = vec![0u32; self.count * other.count];
            pairs.iter().for_each(|&pair| sizes[pair as usize] += 1);
            entropy(sizes.into_iter(), pairs.len())
        } else {
            pairs.sort_unstable();
            entropy(pairs.chunk_by(|a, b| a == b).map(|run| run.len() as u32), pairs.len())
        };
        let apart = self.entropy + other.entropy;
        if apart > 0.0 { 2.0 * (apart - joint) / apart } else { 0.0 }
    }
}

fn entropy(sizes: impl Iterator<Item = u32>, total: usize) -> f64 {
    sizes
        .filter(|&size| size > 0)
        .map(|size| f64::from(size) / total as f64)
        .map(|share| -share * libm::log2(share))
        .sum()
}

/// Each feature that tells anything of the label, with its uncertainty; the most telling first.
pub async fn rank(features: &[Binned], label: &Binned) -> Vec<(usize, f64)> {
    let (mut ranked, mut pace) = (Vec::new(), Pace::default());
    for (place, feature) in features.iter().enumerate() {
        ranked.extend(
            Some((place, feature.symmetrical_uncertainty(label)))
                .filter(|(_, merit)| *merit > 1e-12),
        );
        pace.spend(label.bins.len() * 4).await;
    }
    ranked.largest_first(|own| own.1);
    ranked
}

/// The fast correlation-based filter: drops each feature that is more closely tied to a
/// better-ranked kept one than to the label.
pub async fn fcbf(features: &[Binned], label: &Binned) -> Vec<(usize, f64)> {
    let (mut kept, mut pace): (Vec<(usize, f64)>, _) = (Vec::new(), Pace::default());
    for (place, merit) in rank(features, label).await {
        if kept
            .iter()
            .all(|&(better, _)| features[better].symmetrical_uncertainty(&features[place]) < merit)
        {
            kept.push((place, merit));
        }
        pace.spend(kept.len() * label.bins.len() * 4).await;
    }
    kept
}
