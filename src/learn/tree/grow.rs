//! Grows a tree level by level.

use std::collections::VecDeque;

use super::search::{Search, Totals};
use super::{CRITERION, Criterion, MIN_SAMPLES_LEAF, Node, Ranks, Split, Tree};
use crate::base::{Pace, Random};
use crate::learn::Target;
use crate::settings::{Setting, Settings};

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
    pub amount: f64,
    pub weight: f64,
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
        Self { row: row as u32, slot: 0, amount: weight * number, weight }
    }
}

/// Of equally good splits, the one on the first feature wins, and then the lowest threshold.
/// With a `draw`, each split tries only that many features that vary, picked at random.
pub async fn grow(
    ranks: &Ranks,
    mut samples: Vec<Sample>,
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
    let mut search = Search::new(criterion, limits.min_samples_leaf);
    let all_features: Vec<u32> = (0..tree.features as u32).collect();
    // Each waiting node: its samples, its depth, and the features that may still vary in it.
    let mut waiting = VecDeque::from([(0..samples.len(), 0, all_features)]);
    let (mut spilled, mut pace) = (Vec::new(), Pace::default());

    while let Some((range, depth, mut features)) = waiting.pop_front() {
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

        search.start();
        let mut tried = 0;
        while tried < features.len().min(draw.as_ref().map_or(usize::MAX, |(wanted, _)| *wanted)) {
            if let Some((_, random)) = &mut draw {
                let drawn = tried + random.below(features.len() - tried);
                features.swap(tried, drawn);
            }
            if search.try_feature(
                features[tried],
                &ranks.features[features[tried] as usize],
                own,
                &totals,
            ) {
                tried += 1;
            } else {
                features.remove(tried);
            }
            pace.spend(own.len() * 8).await;
        }
        let Some(best) = search.best() else { continue };
        let ranked = &ranks.features[best.feature as usize];
        let middle = range.start
            + partition(own, &mut spilled, |sample| {
                ranked.of_row[sample.row as usize] <= best.below
            });
        let threshold = ranked.threshold(best.below, best.above);
        let (index, left) = (tree.nodes.len() - 1, (tree.nodes.len() + waiting.len()) as u32);
        tree.nodes[index].split = Some(Split { feature: best.feature, threshold, left });
        waiting.push_back((range.start..middle, depth + 1, features.clone()));
        waiting.push_back((middle..range.end, depth + 1, features));
    }
    Tree { all_splits: tree.nodes.len() / 2, ..tree }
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
