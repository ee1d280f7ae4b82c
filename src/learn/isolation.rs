//! Isolation forests.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::forest::N_ESTIMATORS;
use super::matrices::row_major;
use super::{ANOMALY_PANELS, Fitted, Model, SEED, Task, Training};
use crate::base::stats::{Moments, quantile};
use crate::base::{Random, Result, pause};
use crate::settings::Settings;

pub const MODEL: Model = Model {
    key: "isolation_forest",
    label: "Isolation forest",
    help: "Cuts the rows apart at random, again and again. A row that is alone after only a few cuts is unusual.",
    tasks: &[(Task::Anomaly, ANOMALY_PANELS)],
    needs_scaling: true,
    max_rows: 100_000,
    settings: &[&N_ESTIMATORS, &SEED],
    levels_off: true,
    ..Model::USUAL
};

const ROWS_PER_TREE: usize = 256;

pub struct IsolationForest {
    /// Each tree's root is its last node.
    trees: Vec<Vec<Node>>,
    /// The mean depth in a tree of ordinary rows.
    usual_depth: f64,
    medians: Array1<f64>,
}

enum Node {
    /// Its depth, plus what it would take to part its rows.
    Leaf(f64),
    Cut {
        feature: usize,
        threshold: f64,
        children: [usize; 2],
    },
}

/// The mean depth of a failed search in a binary tree of so many rows.
fn mean_depth(rows: usize) -> f64 {
    const EULER: f64 = 0.577_215_664_901_532_9;
    match rows as f64 {
        ..=1.0 => 0.0,
        2.0 => 1.0,
        rows => 2.0 * (libm::log(rows - 1.0) + EULER) - 2.0 * (rows - 1.0) / rows,
    }
}

pub async fn fit(training: &Training, settings: &Settings) -> Result<IsolationForest> {
    let (x, mut trees) = (training.x.view(), Vec::new());
    let (all, size): (Vec<u32>, _) =
        ((0..x.nrows() as u32).collect(), x.nrows().min(ROWS_PER_TREE));
    let mut random = Random::new(settings.number(&SEED) as u64);
    for _ in 0..settings.whole(&N_ESTIMATORS) {
        let mut nodes = Vec::new();
        grow(
            x,
            random.sample(&all, size),
            (0, size.next_power_of_two().ilog2()),
            &mut random,
            &mut nodes,
        );
        trees.push(nodes);
        pause().await;
    }
    let medians =
        x.columns().into_iter().map(|column| quantile(&mut column.to_vec(), 0.5)).collect();
    Ok(IsolationForest { trees, usual_depth: mean_depth(size), medians })
}

/// Adds a subtree, and returns its root.
fn grow(
    x: ArrayView2<f64>,
    rows: Vec<u32>,
    (depth, deepest): (u32, u32),
    random: &mut Random,
    nodes: &mut Vec<Node>,
) -> usize {
    let mut features: Vec<usize> =
        if depth < deepest && rows.len() > 1 { (0..x.ncols()).collect() } else { Vec::new() };
    random.shuffle(&mut features);
    let span = |feature: usize| {
        (feature, rows.iter().map(|&row| x[(row as usize, feature)]).collect::<Moments>())
    };
    let node = match features.into_iter().map(span).find(|(_, span)| span.min() < span.max()) {
        None => Node::Leaf(f64::from(depth) + mean_depth(rows.len())),
        Some((feature, span)) => {
            let threshold = span.min() + random.fraction() * (span.max() - span.min());
            let sides: (Vec<u32>, Vec<u32>) =
                rows.iter().partition(|&&row| x[(row as usize, feature)] <= threshold);
            let children =
                [sides.0, sides.1].map(|side| grow(x, side, (depth + 1, deepest), random, nodes));
            Node::Cut { feature, threshold, children }
        }
    };
    nodes.push(node);
    nodes.len() - 1
}

impl Fitted for IsolationForest {
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        self.strangeness(x).insert_axis(Axis(1))
    }

    /// It has no picture of a normal row, so the median one stands in.
    fn expected(&self, x: ArrayView2<f64>) -> Array2<f64> {
        Array2::zeros(x.dim()) + &self.medians
    }

    /// From 0 to 1, where ordinary rows lie below a half.
    fn strangeness(&self, x: ArrayView2<f64>) -> Array1<f64> {
        let depth = |nodes: &[Node], row: ndarray::ArrayView1<f64>| {
            let mut node = nodes.len() - 1;
            loop {
                match nodes[node] {
                    Node::Leaf(depth) => return depth,
                    Node::Cut { feature, threshold, children } => {
                        node = children[usize::from(row[feature] > threshold)]
                    }
                }
            }
        };
        let score = |row| {
            libm::exp2(
                -self.trees.iter().map(|nodes| depth(nodes, row)).sum::<f64>()
                    / self.trees.len() as f64
                    / self.usual_depth,
            )
        };
        row_major(x).outer_iter().map(score).collect()
    }

    fn cost(&self) -> usize {
        self.trees.len() * 30
    }

    fn memory(&self) -> usize {
        self.trees.iter().map(|nodes| nodes.len() * size_of::<Node>()).sum()
    }
}
