//! Grows a tree level by level.

use std::collections::VecDeque;

use super::search::{Search, Totals};
use super::{Criterion, Node, Ranks, Split, Tree};
use crate::base::Pace;
use crate::learn::Target;

pub struct Limits {
    pub criterion: Criterion,
    pub max_depth: usize,
    pub min_samples_leaf: usize,
}

/// A training row. Gini impurity and squared error are the same sum of squares, if a class is a
/// slot that a row adds its weight to, and a number is one slot that it adds its value to.
#[derive(Clone, Copy)]
pub struct Sample {
    pub row: u32,
    pub slot: u32,
    pub amount: f64,
    pub weight: f64,
}

impl Sample {
    pub fn new(row: u32, target: &Target, weight: f64) -> Self {
        match target {
            Target::Classes(classes, _) => {
                Self { row, slot: classes[row as usize], amount: weight, weight }
            }
            Target::Numbers(numbers) => {
                Self { row, slot: 0, amount: weight * numbers[row as usize], weight }
            }
            Target::None => Self { row, slot: 0, amount: 0.0, weight },
        }
    }
}

/// Of equally good splits, the one on the first feature wins, and then the lowest threshold.
pub async fn grow(
    ranks: &Ranks,
    mut samples: Vec<Sample>,
    classes: Option<usize>,
    limits: &Limits,
) -> Tree {
    let outputs = classes.unwrap_or(1);
    let criterion = if classes.is_some() { limits.criterion } else { Criterion::Gini };
    let mut tree =
        Tree { nodes: Vec::new(), values: Vec::new(), outputs, features: ranks.features.len() };
    let mut search = Search::new(criterion, limits.min_samples_leaf);
    let all_features: Vec<u32> = (0..tree.features as u32).collect();
    // Each waiting node: its samples, its depth, and the features that may still vary in it.
    let mut waiting = VecDeque::from([(0..samples.len(), 0, all_features)]);
    let (mut spilled, mut pace) = (Vec::new(), Pace::default());

    while let Some((range, depth, features)) = waiting.pop_front() {
        let own = &mut samples[range.clone()];
        let totals = Totals::of(own, outputs);
        let impurity = if classes.is_some() {
            totals.class_impurity(criterion)
        } else {
            variance(own, &totals)
        };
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

        let mut varying = Vec::with_capacity(features.len());
        search.start();
        for feature in features {
            if search.try_feature(feature, &ranks.features[feature as usize], own, &totals) {
                varying.push(feature);
            }
            pace.spend(own.len() * 8).await;
        }
        let Some(best) = search.best() else { continue };
        let ranked = &ranks.features[best.feature as usize];
        let middle = range.start
            + partition(own, &mut spilled, |sample| {
                ranked.of_row[sample.row as usize] <= best.below
            });
        let (below, above) =
            (ranked.distinct[best.below as usize], ranked.distinct[best.above as usize]);
        // Between neighbouring floats, the midpoint can round up to the upper one.
        let threshold =
            Some(below / 2.0 + above / 2.0).filter(|&midpoint| midpoint < above).unwrap_or(below);
        let (index, left) = (tree.nodes.len() - 1, (tree.nodes.len() + waiting.len()) as u32);
        tree.nodes[index].split = Some(Split { feature: best.feature, threshold, left });
        waiting.push_back((range.start..middle, depth + 1, varying.clone()));
        waiting.push_back((middle..range.end, depth + 1, varying));
    }
    tree
}

/// Exactly zero if the values differ by no more than rounding.
fn variance(samples: &[Sample], totals: &Totals) -> f64 {
    let mean = totals.slots[0] / totals.weight;
    let square = |sample: &Sample| sample.weight * (sample.amount / sample.weight - mean).powi(2);
    let variance = samples.iter().map(square).sum::<f64>() / totals.weight;
    if variance <= (1e-12 * mean).powi(2) { 0.0 } else { variance }
}

/// Moves the samples that go left to the front, keeping their order, and counts them.
fn partition(
    samples: &mut [Sample],
    spilled: &mut Vec<Sample>,
    goes_left: impl Fn(&Sample) -> bool,
) -> usize {
    spilled.clear();
    let mut left = 0;
    for index in 0..samples.len() {
        let sample = samples[index];
        if goes_left(&sample) {
            samples[left] = sample;
            left += 1;
        } else {
            spilled.push(sample);
        }
    }
    samples[left..].copy_from_slice(spilled);
    left
}
