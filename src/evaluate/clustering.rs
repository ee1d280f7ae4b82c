use serde::{Deserialize, Serialize};

use crate::base::stats::ratio;
use crate::base::{NONE, Pace};
use crate::learn::distances::between;

/// The mean silhouette, from condensed pairwise distances. Rows in cluster `NONE` are left out.
/// It is NaN unless there are at least two clusters, and fewer than rows.
pub async fn silhouette(distances: &[f64], clusters: &[u32]) -> f64 {
    let count = clusters
        .iter()
        .filter(|&&cluster| cluster != NONE)
        .max()
        .map_or(0, |&last| last as usize + 1);
    let slot = |row: usize| (clusters[row] as usize).min(count);
    let mut sizes = vec![0.0; count + 1];
    (0..clusters.len()).for_each(|row| sizes[slot(row)] += 1.0);
    // For each row, the sum of its distances to each cluster.
    let mut sums = vec![0.0; clusters.len() * (count + 1)];
    let (mut distances, mut pace) = (distances.iter(), Pace::default());
    for row in 0..clusters.len() {
        for (other, distance) in (row + 1..clusters.len()).zip(distances.by_ref()) {
            sums[row * (count + 1) + slot(other)] += distance;
            sums[other * (count + 1) + slot(row)] += distance;
        }
        pace.spend(clusters.len()).await;
    }
    let of_row = |(row, sums): (usize, &[f64])| {
        let own = slot(row);
        let within = sums[own] / (sizes[own] - 1.0);
        let others = (0..count).filter(|&other| other != own && sizes[other] > 0.0);
        let between = others.map(|other| sums[other] / sizes[other]).fold(f64::INFINITY, f64::min);
        let score = (between - within) / within.max(between);
        if score.is_nan() { 0.0 } else { score }
    };
    let scored: f64 = sizes[..count].iter().sum();
    let found = sizes[..count].iter().filter(|&&size| size > 0.0).count();
    if found < 2 || found as f64 == scored {
        return f64::NAN;
    }
    sums.chunks(count + 1)
        .enumerate()
        .filter(|(row, _)| slot(*row) < count)
        .map(of_row)
        .sum::<f64>()
        / scored
}

/// Venna and Kaski's measure, for five neighbours, from the condensed distances among `rows` rows
/// before and after a projection. NaN for ten rows or fewer.
pub async fn trustworthiness(before: &[f64], after: &[f64], rows: usize) -> f64 {
    const NEIGHBOURS: usize = 5;
    if rows <= 2 * NEIGHBOURS {
        return f64::NAN;
    }
    let (mut penalty, mut pace) = (0, Pace::default());
    for row in 0..rows {
        let others = || (0..rows).filter(|&other| other != row);
        let mut near: Vec<(f64, usize)> =
            others().map(|other| (between(after, rows, row, other), other)).collect();
        near.select_nth_unstable_by(NEIGHBOURS, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let distances: Vec<f64> = others().map(|other| between(before, rows, row, other)).collect();
        for limit in near[..NEIGHBOURS].iter().map(|&(_, other)| between(before, rows, row, other))
        {
            penalty += (distances.iter().filter(|&&distance| distance < limit).count() + 1)
                .saturating_sub(NEIGHBOURS);
        }
        pace.spend(rows * 20).await;
    }
    1.0 - 2.0 * penalty as f64 / (rows * NEIGHBOURS * (2 * rows - 3 * NEIGHBOURS - 1)) as f64
}

/// How well clusters line up with classes that the clustering never saw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agreement {
    /// The share of rows that are of their cluster's commonest class.
    pub purity: f64,
    pub adjusted_rand: f64,
    /// `counts[class][cluster]`.
    pub counts: Vec<Vec<usize>>,
}

impl Agreement {
    /// From each row's class and cluster.
    pub fn score(pairs: impl Iterator<Item = (u32, u32)>, classes: usize, clusters: usize) -> Self {
        // Noise is one more cluster to the Rand index, as in scikit-learn, and is never pure.
        let mut counts = vec![vec![0; clusters + 1]; classes];
        pairs.for_each(|(class, cluster)| {
            counts[class as usize][clusters.min(cluster as usize)] += 1
        });
        let in_cluster = |cluster: usize| counts.iter().map(move |class| class[cluster]);
        let pairs_of = |rows: usize| rows as f64 * (rows as f64 - 1.0) / 2.0;
        let rows: usize = counts.iter().flatten().sum();
        let together: f64 = counts.iter().flatten().map(|&cell| pairs_of(cell)).sum();
        let by_class: f64 = counts.iter().map(|class| pairs_of(class.iter().sum())).sum();
        let by_cluster: f64 =
            (0..=clusters).map(|cluster| pairs_of(in_cluster(cluster).sum())).sum();
        let expected = by_class * by_cluster / pairs_of(rows);
        let most = f64::midpoint(by_class, by_cluster);
        let commonest: usize = (0..clusters).filter_map(|cluster| in_cluster(cluster).max()).sum();
        counts.iter_mut().for_each(|class| class.truncate(clusters));
        Self {
            purity: ratio(commonest as f64, rows as f64),
            adjusted_rand: if most > expected {
                (together - expected) / (most - expected)
            } else {
                1.0
            },
            counts,
        }
    }
}
