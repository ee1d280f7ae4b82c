//! Agglomerative clustering, by kodama.

use std::rc::Rc;

use ndarray::{Array2, ArrayView2};

use super::kmeans::N_CLUSTERS;
use super::{Fitted, Model, Task, Training, distances};
use crate::base::{NONE, Result, pause};
use crate::refuse;
use crate::settings::{Panel, Range, Setting, Settings};

crate::choices! {
    Linkage {
        Ward = "ward", "Ward";
        Average = "average", "Average";
        Complete = "complete", "Complete";
        Single = "single", "Single";
    }
}

pub const LINKAGE: Setting = Setting::one_of::<Linkage>("linkage", "Linkage").help(
    "How far apart two clusters are: by the spread that merging adds (Ward), or by their average, farthest or nearest rows.",
);
pub const DISTANCE_THRESHOLD: Setting = Setting::number(
    "distance_threshold",
    "Cut at height",
    Range::real(0.0, 1e300).or_unset("by count"),
)
.help("Merges at this height and above are undone. Dragging the cut sets it.")
.folded();

pub const MODEL: Model = Model {
    key: "hierarchical",
    label: "Hierarchical clustering",
    help: "Starts with each row alone and keeps merging the two nearest clusters. Cutting the tree of merges gives any number of them.",
    tasks: &[(
        Task::Clustering,
        &[Panel::Dendrogram, Panel::Clusters, Panel::Descriptions, Panel::Silhouettes],
    )],
    needs_scaling: true,
    max_rows: 3000,
    settings: &[&LINKAGE],
    readout: &[&N_CLUSTERS, &DISTANCE_THRESHOLD],
    ..Model::USUAL
};

/// A lower cut is raised to give this many.
const MAX_CLUSTERS: usize = 50;

/// As in SciPy, the rows are nodes `0..n`, and merge `i` makes node `n + i`.
#[derive(Clone)]
pub struct Hierarchy {
    /// From the lowest up.
    pub merges: Rc<Vec<Merge>>,
    /// How many clusters the cut leaves.
    pub cluster_count: usize,
}

#[derive(Clone, Copy)]
pub struct Merge {
    pub children: [usize; 2],
    pub height: f64,
    pub rows: usize,
}

pub async fn fit(training: &Training, settings: &Settings) -> Result<Hierarchy> {
    let mut distances = distances::pairwise(training.x.view()).await;
    if distances.iter().any(|&distance| distance > 1e150) {
        refuse!("The features are too large to square. Switch scaling on.");
    }
    let method = match settings.choice(&LINKAGE) {
        Linkage::Ward => kodama::Method::Ward,
        Linkage::Average => kodama::Method::Average,
        Linkage::Complete => kodama::Method::Complete,
        Linkage::Single => kodama::Method::Single,
    };
    pause().await;
    let dendrogram = kodama::linkage(&mut distances, training.x.nrows(), method);
    let merge = |step: &kodama::Step<f64>| Merge {
        children: [step.cluster1, step.cluster2],
        height: step.dissimilarity,
        rows: step.size,
    };
    Ok(Hierarchy {
        merges: Rc::new(dendrogram.steps().iter().map(merge).collect()),
        cluster_count: 1,
    })
}

impl Hierarchy {
    pub fn row_count(&self) -> usize {
        self.merges.len() + 1
    }

    pub fn root(&self) -> usize {
        2 * self.merges.len()
    }

    /// `None` for a single row.
    pub fn merge(&self, node: usize) -> Option<&Merge> {
        self.merges.get(node.checked_sub(self.row_count())?)
    }

    /// The rows under a node, from left to right.
    pub fn rows_under(&self, node: usize) -> Vec<usize> {
        let (mut rows, mut waiting) = (Vec::new(), vec![node]);
        while let Some(node) = waiting.pop() {
            match self.merge(node) {
                Some(merge) => waiting.extend(merge.children.iter().rev()),
                None => rows.push(node),
            }
        }
        rows
    }

    /// The cluster of every node, numbered from the left; `NONE` above the cut.
    pub fn node_clusters(&self) -> Vec<u32> {
        let mut clusters = vec![NONE; self.root() + 1];
        let (mut waiting, mut next) = (vec![(self.root(), NONE)], 0);
        while let Some((node, mut cluster)) = waiting.pop() {
            if cluster == NONE && node + self.cluster_count <= self.root() + 1 {
                (cluster, next) = (next, next + 1);
            }
            clusters[node] = cluster;
            waiting.extend(
                self.merge(node)
                    .into_iter()
                    .flat_map(|merge| merge.children.iter().rev().map(|&child| (child, cluster))),
            );
        }
        clusters
    }

    /// How many clusters a cut at this height leaves.
    pub fn clusters_at(&self, height: f64) -> usize {
        self.row_count() - self.merges.partition_point(|merge| merge.height < height)
    }

    /// Halfway between the last merge that is kept and the first that is undone.
    pub fn cut_height(&self) -> f64 {
        let kept = self.row_count() - self.cluster_count;
        let below = kept.checked_sub(1).map_or(0.0, |last| self.merges[last].height);
        self.merges.get(kept).map_or(below * 1.03, |above| f64::midpoint(below, above.height))
    }
}

impl Fitted for Hierarchy {
    /// A hierarchy says nothing of rows that it was not fitted on.
    fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        Array2::zeros((x.nrows(), 0))
    }

    fn cost(&self) -> usize {
        1
    }

    fn read_out(&self, settings: &Settings) -> Option<Box<dyn Fitted>> {
        let count = match settings.optional_number(&DISTANCE_THRESHOLD) {
            Some(height) => self.clusters_at(height),
            None => settings.whole(&N_CLUSTERS),
        };
        Some(Box::new(Self {
            cluster_count: count.min(self.row_count()).min(MAX_CLUSTERS),
            ..self.clone()
        }))
    }

    fn clusters(&self) -> Option<Vec<u32>> {
        Some(self.node_clusters()[..self.row_count()].to_vec())
    }

    fn memory(&self) -> usize {
        self.merges.len() * size_of::<Merge>()
    }
}
