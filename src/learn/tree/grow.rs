//! Grows a tree level by level.

use std::collections::VecDeque;
use std::ops::Range;

use super::histogram::Histogram;
use super::ranks::Ranked;
use super::search::{Search, Totals};
use super::{CRITERION, Criterion, MIN_SAMPLES_LEAF, Node, Ranks, Split, Tree};
use crate::base::{Pace, Random};
use crate::learn::Target;
use crate::settings::{Setting, Settings};

/// In a smaller node, counting again is quicker than keeping histograms.
const FEWEST_TO_HAND_DOWN: usize = 256;

pub struct Limits {
    pub criterion: Criterion,
    pub max_depth: usize,
    pub min_samples_leaf: usize,
}

impl Limits {
    /// Models differ in their default depth.
    pub fn new(settings: &Settings, max_depth: &Setting) -> Self {
        Self {
            criterion: settings.choice(&CRITERION),
            max_depth: settings.whole(max_depth),
            min_samples_leaf: settings.whole(&MIN_SAMPLES_LEAF),
        }
    }
}

/// A training row. Gini impurity and squared error are the same sum of squares, if a class is a
/// slot that a row adds its weight to, and a number is one slot that it adds its value to.
#[derive(Clone, Copy)]
pub struct Sample {
    pub row: u32,
    pub slot: u32,
    /// What it adds to its slot, and its weight.
    pub sums: [f64; 2],
}

impl Sample {
    pub fn new(row: usize, target: &Target, weight: f64) -> Self {
        match target {
            Target::Classes(classes, _) => {
                Self { slot: classes[row], ..Self::of_number(row, 1.0, weight) }
            }
            Target::Numbers(numbers) => Self::of_number(row, numbers[row], weight),
            Target::None => Self::of_number(row, 0.0, weight),
        }
    }

    pub fn of_number(row: usize, number: f64, weight: f64) -> Self {
        Self { row: row as u32, slot: 0, sums: [weight * number, weight] }
    }
}

/// A node that is yet to be grown.
struct Bud {
    samples: Range<usize>,
    depth: u32,
    /// Those that may still vary in it.
    features: Vec<u32>,
    /// By feature, those that its parent could hand down.
    histograms: Vec<Histogram>,
}

/// Of equally good splits, the one on the first feature wins, and then the lowest threshold.
/// With a `draw`, each split tries only that many features that vary, picked at random.
/// The samples end up leaf by leaf, from left to right.
pub async fn grow(
    ranks: &Ranks,
    samples: &mut [Sample],
    classes: Option<usize>,
    limits: &Limits,
    mut draw: Option<(usize, &mut Random)>,
) -> Tree {
    let outputs = classes.unwrap_or(1);
    let criterion = if classes.is_some() { limits.criterion } else { Criterion::Gini };
    let mut tree = Tree {
        nodes: Vec::new(),
        values: Vec::new(),
        outputs,
        features: ranks.features.len(),
        all_splits: 0,
    };
    let lightest = samples.iter().map(|sample| sample.sums[1]).fold(f64::INFINITY, f64::min);
    let mut search = Search::new(criterion, limits.min_samples_leaf, lightest);
    let wanted = draw.as_ref().map_or(usize::MAX, |(wanted, _)| *wanted).min(tree.features);
    let features = (0..tree.features as u32).collect();
    let mut buds = VecDeque::from([Bud {
        samples: 0..samples.len(),
        depth: 0,
        features,
        histograms: Vec::new(),
    }]);
    let (mut spilled, mut pace) = (samples.to_vec(), Pace::default());
    while let Some(Bud { samples: range, depth, mut features, mut histograms }) = buds.pop_front() {
        let own = &mut samples[range.clone()];
        let totals = Totals::of(own, outputs);
        let impurity = totals.impurity(own, classes.map(|_| criterion));
        tree.values.extend(totals.slots.iter().map(|amount| amount / totals.weight));
        tree.nodes.push(Node {
            split: None,
            rows: own.len() as u32,
            weight: totals.weight,
            impurity,
            depth,
        });
        if depth as usize >= limits.max_depth
            || own.len() / 2 < limits.min_samples_leaf
            || impurity <= 0.0
        {
            continue;
        }
        histograms.resize_with(
            if own.len() >= FEWEST_TO_HAND_DOWN { tree.features } else { 0 },
            Histogram::default,
        );
        search.start(&totals);
        let mut tried = 0;
        while tried < features.len().min(wanted) {
            if let Some((_, random)) = &mut draw {
                let drawn = tried + random.below(features.len() - tried);
                features.swap(tried, drawn);
            }
            let feature = features[tried];
            let (ranked, kept) =
                (&ranks.features[feature as usize], histograms.get_mut(feature as usize));
            if search.try_feature(feature, ranked, own, &totals, kept) {
                tried += 1;
            } else {
                features.remove(tried);
            }
            pace.spend(own.len() * 3 + 50).await;
        }
        let Some(best) = search.best() else { continue };
        let ranked = &ranks.features[best.feature as usize];
        let middle = range.start + partition(own, &mut spilled, ranked, best.below);
        let threshold = ranked.threshold(best.below, best.above);
        let (index, left) = (tree.nodes.len() - 1, (tree.nodes.len() + buds.len()) as u32);
        tree.nodes[index].split = Some(Split { feature: best.feature, threshold, left });
        let bud = |samples| Bud {
            samples,
            depth: depth + 1,
            features: features.clone(),
            histograms: Vec::new(),
        };
        let mut children = [bud(range.start..middle), bud(middle..range.end)];
        let [first, second] = &mut children;
        let (small, large) = if first.samples.len() < second.samples.len() {
            (first, second)
        } else {
            (second, first)
        };
        // Counting the small child must cost less than the large one stands to save.
        let pays = small.samples.len() as u64 * tree.features as u64
            <= large.samples.len() as u64 * wanted as u64;
        if pays && (depth as usize + 1) < limits.max_depth {
            for (histogram, ranked) in histograms.iter_mut().zip(&ranks.features) {
                let mut part = Histogram::default();
                if !histogram.cells.is_empty() {
                    ranked.count(&samples[small.samples.clone()], outputs, &mut part);
                    histogram.subtract(&part);
                }
                small.histograms.push(part);
                pace.spend(small.samples.len() * 3).await;
            }
            large.histograms = histograms;
        }
        buds.extend(children);
    }
    Tree { all_splits: tree.nodes.len() / 2, ..tree }
}

/// Moves the samples up to a rank to the front, keeping their order, and counts them.
#[inline(never)]
fn partition(samples: &mut [Sample], spilled: &mut [Sample], ranked: &Ranked, below: u32) -> usize {
    let mut left = 0;
    for index in 0..samples.len() {
        // Writing it to both sides is quicker than a branch that cannot be predicted.
        let sample = samples[index];
        (samples[left], spilled[index - left]) = (sample, sample);
        left += usize::from(ranked.of_row[sample.row as usize] <= below);
    }
    let right = &mut samples[left..];
    right.copy_from_slice(&spilled[..right.len()]);
    left
}
