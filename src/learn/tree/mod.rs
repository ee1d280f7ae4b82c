//! CART, for classes or numbers. It is ours because smartcore's skips valid splits on tied values,
//! and keeps its nodes private.

mod grow;
mod histogram;
mod prune;
mod ranks;
mod search;

use ndarray::{Array2, ArrayView1, ArrayView2, CowArray, Ix2};

use super::{Fitted, Model, STEP, Task, Training};
use crate::base::Result;
use crate::base::stats::argmax;
use crate::settings::{Panel, Range, Setting, Settings};

pub use grow::{Limits, Sample, grow};
pub use ranks::Ranks;
pub use search::impurity_along;

crate::choices! {
    Criterion {
        Gini = "gini", "Gini";
        Entropy = "entropy", "Entropy";
    }
}

pub const MAX_DEPTH: Setting = Setting::number(
    "max_depth",
    "Depth",
    Range::whole(1, 1000).slider(1.0, 20.0).or_unset("no limit"),
)
.help("The most questions asked of any row. Deep trees learn their training rows by heart.")
.default("4");
pub const CRITERION: Setting = Setting::one_of::<Criterion>("criterion", "Split by")
    .help("How the mix of classes in a node is measured. A tree for numbers uses squared error.");
pub const MIN_SAMPLES_LEAF: Setting = Setting::number(
    "min_samples_leaf",
    "Smallest leaf",
    Range::whole(1, 1_000_000).log_slider(1.0, 200.0),
)
.help("The fewest training rows that a leaf may hold.")
.default("1")
.folded();

pub const CCP_ALPHA: Setting =
    Setting::number("ccp_alpha", "Pruning", Range::real(0.0, 1e300).log_slider(0.0001, 0.2).or_zero("none"))
        .help("The price of a leaf: a branch is cut unless it lowers the impurity by more than this for each leaf that it adds.")
        .folded();

pub const MODEL: Model = Model {
    key: "tree",
    label: "Decision tree",
    help: "Asks one yes-or-no question after another, each about a single feature, picking the one that best separates the rows.",
    tasks: &[
        (
            Task::Classification,
            &[Panel::Boundary, Panel::Tree, Panel::Rules, Panel::Impurity, Panel::Progress],
        ),
        (
            Task::Regression,
            &[Panel::Fit, Panel::Tree, Panel::Rules, Panel::Impurity, Panel::Progress],
        ),
    ],
    settings: &[&MAX_DEPTH, &CRITERION, &MIN_SAMPLES_LEAF, &CCP_ALPHA],
    readout: &[&STEP],
    steps: "Splits",
    ..Model::USUAL
};

/// Nodes are in breadth-first order, so the root is first and children follow their parents.
#[derive(Clone, Debug)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// For each node, its share of each class or its mean.
    values: Vec<f64>,
    outputs: usize,
    features: usize,
    /// How many splits it has when it is fully grown.
    all_splits: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub split: Option<Split>,
    pub rows: u32,
    pub weight: f64,
    pub impurity: f64,
    pub depth: u32,
}

/// Rows at or below the threshold go to `left`, and the others to the node after it.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    pub feature: u32,
    pub threshold: f64,
    pub left: u32,
}

impl Split {
    #[inline]
    fn child(self, value: f64) -> usize {
        self.left as usize + usize::from(value > self.threshold)
    }

    pub fn children(self) -> [usize; 2] {
        [self.left as usize, self.left as usize + 1]
    }
}

pub async fn fit(training: &Training, settings: &Settings) -> Result<Tree> {
    let ranks = Ranks::new(training.x.view()).await;
    let limits = Limits::new(settings, &MAX_DEPTH);
    let samples =
        (0..training.x.nrows()).map(|row| Sample::new(row, &training.target, training.weight(row)));
    let tree =
        grow(&ranks, &mut Vec::from_iter(samples), training.class_count(), &limits, None).await;
    Ok(settings
        .optional_number(&CCP_ALPHA)
        .map_or_else(|| tree.clone(), |price| tree.pruned(price)))
}

impl Tree {
    pub fn value(&self, node: usize) -> &[f64] {
        &self.values[node * self.outputs..][..self.outputs]
    }

    pub(super) fn set_value(&mut self, node: usize, value: f64) {
        self.values[node * self.outputs] = value;
    }

    /// The commonest class; of equals, the first.
    pub fn class(&self, node: usize) -> u32 {
        argmax(self.value(node)) as u32
    }

    /// The nodes that a row passes, from the root to its leaf.
    #[inline]
    pub fn path(&self, row: ArrayView1<f64>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(0), move |&node: &usize| {
            let split = self.nodes[node].split?;
            Some(split.child(row[split.feature as usize]))
        })
    }

    #[inline]
    pub fn leaf(&self, row: ArrayView1<f64>) -> usize {
        self.path(row).last().unwrap_or(0)
    }

    /// Adds the values of each row's leaf to that row of `sums`, from its `first` column on.
    #[inline(never)]
    pub(super) fn add_answers(&self, x: &CowArray<f64, Ix2>, sums: &mut Array2<f64>, first: usize) {
        // Rows descend side by side, so that their waits for memory overlap.
        const ABREAST: usize = 8;
        let (width, outputs) = (x.ncols(), sums.ncols());
        let groups = x.as_slice().unwrap_or_default().chunks(ABREAST * width);
        for (rows, sums) in
            groups.zip(sums.as_slice_mut().unwrap_or_default().chunks_mut(ABREAST * outputs))
        {
            let (mut places, mut has_moved) = ([0; ABREAST], true);
            while std::mem::take(&mut has_moved) {
                for (place, row) in places.iter_mut().zip(rows.chunks_exact(width)) {
                    if let Some(split) = self.nodes[*place].split {
                        (*place, has_moved) = (split.child(row[split.feature as usize]), true);
                    }
                }
            }
            for (&leaf, sums) in places.iter().zip(sums.chunks_exact_mut(outputs)) {
                sums[first..]
                    .iter_mut()
                    .zip(self.value(leaf))
                    .for_each(|(sum, value)| *sum += value);
            }
        }
    }

    /// From left to right.
    pub(super) fn leaves(&self) -> Vec<usize> {
        let (mut leaves, mut waiting) = (Vec::new(), vec![0]);
        while let Some(node) = waiting.pop() {
            match self.nodes[node].split {
                Some(split) => waiting.extend(split.children().iter().rev()),
                None => leaves.push(node),
            }
        }
        leaves
    }

    /// The root is its own parent.
    pub fn parents(&self) -> Vec<usize> {
        let mut parents = vec![0; self.nodes.len()];
        for (parent, node) in self.nodes.iter().enumerate() {
            node.split
                .into_iter()
                .flat_map(Split::children)
                .for_each(|child| parents[child] = parent);
        }
        parents
    }

    /// How many leaves lie under each node.
    pub fn leaf_counts(&self) -> Vec<usize> {
        let mut counts = vec![1; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if let Some(split) = node.split {
                counts[index] = split.children().iter().map(|&child| counts[child]).sum();
            }
        }
        counts
    }

    pub fn depth(&self) -> u32 {
        self.nodes.last().map_or(0, |node| node.depth)
    }

    /// By how much a node's split lowers the impurity of the whole tree.
    pub fn decrease(&self, node: usize) -> f64 {
        let total = |node: usize| self.nodes[node].weight * self.nodes[node].impurity;
        let after = |split: Split| split.children().map(total).iter().sum::<f64>();
        self.nodes[node]
            .split
            .map_or(0.0, |split| (total(node) - after(split)) / self.nodes[0].weight)
    }

    /// By how much each feature's splits lower the impurity.
    pub(super) fn decreases(&self) -> Vec<f64> {
        let mut decreases = vec![0.0; self.features];
        for (index, node) in self.nodes.iter().enumerate() {
            node.split.inspect(|split| decreases[split.feature as usize] += self.decrease(index));
        }
        decreases
    }
}

/// The sum of several lists, as shares of its total.
pub(super) fn shares(lists: impl Iterator<Item = Vec<f64>>) -> Option<Vec<f64>> {
    let sums =
        lists.reduce(|sums, list| sums.iter().zip(list).map(|(sum, own)| sum + own).collect())?;
    let total: f64 = sums.iter().sum();
    Some(sums.iter().map(|sum| if total > 0.0 { sum / total } else { 0.0 }).collect())
}

impl Fitted for Tree {
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let mut outputs = Array2::zeros((x.nrows(), self.outputs));
        for (row, mut output) in x.outer_iter().zip(outputs.outer_iter_mut()) {
            output.assign(&ArrayView1::from(self.value(self.leaf(row))));
        }
        outputs
    }

    fn cost(&self) -> usize {
        self.depth() as usize * 4 + self.outputs
    }

    fn last_step(&self) -> Option<usize> {
        Some(self.all_splits)
    }

    fn importances(&self) -> Option<Vec<f64>> {
        shares([self.decreases()].into_iter())
    }

    fn read_out(&self, settings: &Settings) -> Option<Box<dyn Fitted>> {
        let splits = Some(settings.whole(&STEP)).filter(|&splits| splits < self.all_splits)?;
        // Splits were made in the order of their children.
        let early = self.keeping(|node| {
            self.nodes[node].split.is_some_and(|split| (split.left as usize) < 2 * splits)
        });
        Some(Box::new(Self { all_splits: self.all_splits, ..early }))
    }

    fn memory(&self) -> usize {
        self.nodes.len() * size_of::<Node>() + self.values.len() * 8
    }
}
