//! An experiment's results, as the page shows them and the command line prints them.

use serde::{Deserialize, Serialize};

use super::catalog::Stage;
use super::fit::Fit;
use super::{Run, Weigh};
use crate::base::stats::{Moments, argmax};
use crate::base::{NONE, Random, Result, Unit};
use crate::evaluate::split::Part;
use crate::evaluate::{Agreement, Classification, Regression, silhouette};
use crate::learn::kmeans::KMeans;
use crate::learn::{Task, distances};
use crate::settings::Setting;

pub const TEST: Setting = Setting::switch("test", "Show the test score")
    .help("Scores the rows that were put away. Each look that changes your next step makes it less honest.");

/// The silhouette compares every row with every other, so it is taken on a sample.
const SILHOUETTE_ROWS: usize = 1500;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scores {
    Classes(Box<Parts<Classification>>),
    Numbers(Box<Parts<NumberScores>>),
    Clusters(ClusterScores),
}

impl Weigh for Scores {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parts<T> {
    pub training: T,
    /// `None` if there are no such rows.
    pub validation: Option<T>,
    /// `None` unless it was asked for.
    pub test: Option<T>,
    /// Always answering with the training rows' commonest class or their mean, on the live rows.
    pub baseline: T,
}

impl<T> Parts<T> {
    /// The scores that move with the controls, and the rows that they are of.
    pub fn live(&self) -> (Part, &T) {
        self.validation
            .as_ref()
            .map_or((Part::Training, &self.training), |scores| (Part::Validation, scores))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NumberScores {
    /// In the target's own units.
    pub plain: Regression,
    /// Of the logs to base ten, if the model was fitted on those.
    pub on_logs: Option<Regression>,
    pub unit: Unit,
}

impl NumberScores {
    /// On the scale that the model was fitted on.
    pub fn fitted(&self) -> &Regression {
        self.on_logs.as_ref().unwrap_or(&self.plain)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterScores {
    pub rows: usize,
    pub sizes: Vec<usize>,
    pub silhouette: f64,
    pub silhouette_rows: usize,
    pub inertia: Option<f64>,
    /// If there are classes to compare with.
    pub agreement: Option<Agreement>,
}

impl Run<'_> {
    pub async fn scores(&self, fit: &Fit) -> Result<Scores> {
        let compute = async {
            Ok(match fit.job.task {
                Task::Classification => Scores::Classes(Box::new(self.class_scores(fit).await?)),
                Task::Regression => Scores::Numbers(Box::new(self.number_scores(fit).await?)),
                Task::Clustering => Scores::Clusters(self.cluster_scores(fit).await?),
            })
        };
        let key = format!("scores {} {}", self.settings.get(&TEST), fit.key);
        Ok(Scores::clone(&*self.cached(Stage::Columns, &key, compute).await?))
    }

    /// The part that live scores are of: validation, or training if nothing is held out.
    pub async fn live_part(&self) -> Result<Part> {
        Ok(if self.split().await?.rows(Part::Validation).is_empty() {
            Part::Training
        } else {
            Part::Validation
        })
    }

    /// `score` is given predictions, and whether to replace them by the baseline's.
    async fn parts<T>(
        &self,
        fit: &Fit,
        score: impl Fn(&super::fit::Predictions, bool) -> T,
    ) -> Result<Parts<T>> {
        let held_out = async |part| {
            let predictions = self.predictions(fit, part).await?;
            Ok((!predictions.rows.is_empty()).then(|| score(&predictions, false)))
        };
        Ok(Parts {
            training: score(&*self.predictions(fit, Part::Training).await?, false),
            validation: held_out(Part::Validation).await?,
            test: if self.settings.is_on(&TEST) { held_out(Part::Test).await? } else { None },
            baseline: score(&*self.predictions(fit, self.live_part().await?).await?, true),
        })
    }

    async fn class_scores(&self, fit: &Fit) -> Result<Parts<Classification>> {
        let labelled = self.labelled().await?;
        let commonest = argmax(&labelled.class_counts(fit.prepared.rows.iter().copied())) as u32;
        self.parts(fit, |predictions, is_baseline| {
            let pair = |(row, class): (u32, u32)| {
                (labelled.codes[row as usize], if is_baseline { commonest } else { class })
            };
            Classification::score(predictions.classes().map(pair), labelled.classes.len())
        })
        .await
    }

    async fn number_scores(&self, fit: &Fit) -> Result<Parts<NumberScores>> {
        let (target, transform) = (fit.job.target.as_ref(), fit.target_transform);
        let actual = |row: u32| target.map_or(f64::NAN, |column| column.usable(row));
        let mean = fit
            .prepared
            .rows
            .iter()
            .map(|&row| transform.apply(actual(row)))
            .collect::<Moments>()
            .mean();
        self.parts(fit, |predictions, is_baseline| {
            let pairs = || {
                predictions
                    .numbers()
                    .map(|(row, number)| (actual(row), if is_baseline { mean } else { number }))
            };
            NumberScores {
                plain: Regression::score(
                    pairs().map(|(actual, number)| (actual, transform.invert(number))),
                ),
                on_logs: transform.log.map(|_| {
                    Regression::score(
                        pairs().map(|(actual, number)| (transform.apply(actual), number)),
                    )
                }),
                unit: target.map_or(Unit::Plain, |column| column.unit),
            }
        })
        .await
    }

    async fn cluster_scores(&self, fit: &Fit) -> Result<ClusterScores> {
        let (labelled, prepared) = (self.labelled().await?, &fit.prepared);
        let clusters = fit.model.clusters().unwrap_or_default();
        let mut sizes = Vec::new();
        for &cluster in clusters.iter().filter(|&&cluster| cluster != NONE) {
            sizes.resize(sizes.len().max(cluster as usize + 1), 0);
            sizes[cluster as usize] += 1;
        }
        let places =
            Random::new(0).sample(&Vec::from_iter(0..clusters.len() as u32), SILHOUETTE_ROWS);
        let places: Vec<usize> = places.into_iter().map(|place| place as usize).collect();
        let compute = async {
            Ok(distances::pairwise(prepared.x.select(ndarray::Axis(0), &places).view()).await)
        };
        let distances =
            self.cached(Stage::Columns, &format!("distances {}", prepared.key), compute).await?;
        let sampled: Vec<u32> = places.iter().map(|&place| clusters[place]).collect();

        let pairs = prepared
            .rows
            .iter()
            .map(|&row| labelled.codes[row as usize])
            .zip(clusters.iter().copied());
        let pairs = pairs.filter(|&(class, cluster)| class != NONE && cluster != NONE);
        Ok(ClusterScores {
            rows: clusters.len(),
            silhouette: silhouette(&distances, &sampled).await,
            silhouette_rows: sampled.len(),
            inertia: fit.model.as_kind::<KMeans>().map(|kmeans| kmeans.step().inertia),
            agreement: (labelled.classes.len() > 1)
                .then(|| Agreement::score(pairs, labelled.classes.len(), sizes.len())),
            sizes,
        })
    }
}
