//! An experiment's results, as the page shows them and the command line prints them.

use serde::{Deserialize, Serialize};

use super::anomalies::{AnomalyScores, CUTOFF};
use super::catalog::Stage;
use super::fit::{Fit, Predictions};
use super::{Run, Weigh};
use crate::base::stats::{Moments, argmax, ratio};
use crate::base::{NONE, Random, Result, Unit, pause};
use crate::evaluate::split::Part;
use crate::evaluate::{
    Agreement, Classification, Regression, deployment, silhouette, trustworthiness,
};
use crate::learn::kmeans::KMeans;
use crate::learn::mixture::Mixture;
use crate::learn::tsne::Tsne;
use crate::learn::{Task, distances};
use crate::settings::{Range, Setting};

pub const TEST: Setting = Setting::switch("test", "Show the test score")
    .help("Scores the rows that were put away. Each look that changes your next step makes it less honest.");

pub const POSITIVE: Setting = Setting::text("positive", "Positive class")
    .help("The class that the threshold is for. Unset, it is the rarest.")
    .private();
pub const THRESHOLD: Setting = Setting::number("threshold", "Threshold", Range::real(0.0, 1.0).slider(0.0, 1.0).or_zero("the likeliest"))
    .help("The positive class is answered whenever its probability reaches this. Lower finds more of it, and raises more false alarms.")
.replaces("operate");

/// The silhouette compares every row with every other, so it is taken on a sample.
const SILHOUETTE_ROWS: usize = 1500;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scores {
    Classes(Box<Parts<Classification>>),
    Numbers(Box<Parts<NumberScores>>),
    Clusters(ClusterScores),
    Projection(ProjectionScores),
    Anomalies(AnomalyScores),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProjectionScores {
    pub rows: usize,
    /// The share of the variance that survives projecting and rebuilding, in training and in
    /// validation rows. NaN for an embedding.
    pub training_kept: f64,
    pub validation_kept: f64,
    /// From 0 to 1: how far each row's five nearest neighbours in the projection were near before.
    pub trustworthiness: f64,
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
    pub noise: usize,
    pub inertia: Option<f64>,
    pub bic: Option<f64>,
    /// If there are classes to compare with.
    pub agreement: Option<Agreement>,
}

impl Run<'_> {
    pub async fn scores(&self, fit: &Fit) -> Result<Scores> {
        let compute = async {
            Ok(match fit.job.task {
                Task::Classification => Scores::Classes(Box::new(self.class_scores(fit).await?)),
                Task::Regression => Scores::Numbers(Box::new(self.number_scores(fit).await?)),
                Task::Clustering => Scores::Clusters(self.cluster_scores(fit, true).await?),
                Task::Projection | Task::Embedding => {
                    Scores::Projection(self.projection_scores(fit).await?)
                }
                Task::Anomaly => Scores::Anomalies(self.anomaly_scores(fit).await?),
            })
        };
        let thresholds = [&[&TEST, &THRESHOLD, &POSITIVE, &CUTOFF], deployment::SETTINGS].concat();
        let key = format!("scores {} {}", self.values(&thresholds), fit.key);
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
        score: impl Fn(&Predictions, bool) -> T,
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
        let (decision, class_of) =
            (self.decision(fit).await?, |row: u32| labelled.codes[row as usize]);
        let bytes = labelled.dataset.table.bytes_column();
        let score = |predictions: &Predictions, is_baseline: bool| {
            let answers = || {
                predictions
                    .classes(decision)
                    .map(|(row, class)| (row, if is_baseline { commonest } else { class }))
            };
            let mut scores = Classification::score(
                answers().map(|(row, class)| (class_of(row), class)),
                labelled.classes.len(),
            );
            let size =
                |(row, _): (u32, u32)| bytes.map_or(0.0, |column| column.usable(row).max(0.0));
            scores.byte_accuracy = ratio(
                answers().filter(|&(row, class)| class_of(row) == class).map(size).sum(),
                answers().map(size).sum(),
            );
            scores
        };
        let mut parts = self.parts(fit, score).await?;
        for (part, scores) in
            [(Part::Validation, &mut parts.validation), (Part::Test, &mut parts.test)]
        {
            let Some(scores) = scores else { continue };
            let predictions = self.predictions(fit, part).await?;
            for class in 0..labelled.classes.len() {
                scores.set_ranking(class, &predictions.ranking(class as u32, &labelled.codes));
                pause().await;
            }
        }
        Ok(parts)
    }

    /// The class that the threshold is for.
    pub async fn positive_class(&self) -> Result<u32> {
        let (labelled, split) = (self.labelled().await?, self.split().await?);
        let sizes = labelled.class_counts(split.rows(Part::Training).iter().copied());
        let rarest = (0..sizes.len())
            .rev()
            .filter(|&class| sizes[class] > 0)
            .min_by_key(|&class| sizes[class]);
        Ok(labelled
            .classes
            .iter()
            .position(|name| name == self.settings.get(&POSITIVE))
            .or(rarest)
            .unwrap_or(0) as u32)
    }

    async fn projection_scores(&self, fit: &Fit) -> Result<ProjectionScores> {
        const ROWS: usize = 1000;
        let kept = async |rows: &[u32]| -> Result<f64> {
            if fit.job.task == Task::Embedding {
                return Ok(f64::NAN);
            }
            let rows = Random::new(0).sample(&fit.affordable(rows, 4), fit.recipe().most_rows());
            let x = match rows == fit.prepared.rows {
                true => fit.prepared.x.clone(),
                false => fit.recipe().matrix(&rows).await?.into_shared(),
            };
            let variance: f64 = x
                .columns()
                .into_iter()
                .map(|column| column.iter().copied().collect::<Moments>().std().powi(2))
                .sum();
            let error = fit.model.strangeness_paced(x.view()).await.sum() * x.ncols() as f64
                / x.nrows() as f64;
            Ok(1.0 - ratio(error, variance))
        };
        let places =
            Random::new(0).sample(&Vec::from_iter(0..fit.prepared.rows.len() as u32), ROWS);
        let places: Vec<usize> = places.into_iter().map(|place| place as usize).collect();
        let before = fit.prepared.x.select(ndarray::Axis(0), &places);
        let after = match fit.model.as_kind::<Tsne>() {
            Some(tsne) => tsne.places().select(ndarray::Axis(0), &places),
            None => fit.model.predict_paced(before.view()).await,
        };
        let compute = async { Ok(distances::pairwise(before.view()).await) };
        let before = self
            .cached(
                Stage::Columns,
                &format!("distances {} {}", places.len(), fit.prepared.key),
                compute,
            )
            .await?;
        Ok(ProjectionScores {
            rows: fit.prepared.rows.len(),
            training_kept: kept(&fit.prepared.rows).await?,
            validation_kept: kept(self.split().await?.rows(Part::Validation)).await?,
            trustworthiness: trustworthiness(
                &before,
                &distances::pairwise(after.view()).await,
                places.len(),
            )
            .await,
        })
    }

    async fn number_scores(&self, fit: &Fit) -> Result<Parts<NumberScores>> {
        let (target, transform) = (fit.job.target.as_ref(), fit.target_transform);
        let actual = |row: u32| target.map_or(f64::NAN, |column| column.usable(row));
        let learnt = || fit.prepared.rows.iter().map(|&row| actual(row));
        let plain_mean = learnt().collect::<Moments>().mean();
        let mean = learnt().map(|number| transform.apply(number)).collect::<Moments>().mean();
        self.parts(fit, |predictions, is_baseline| {
            let pairs = || {
                predictions
                    .numbers()
                    .map(|(row, number)| (actual(row), if is_baseline { mean } else { number }))
            };
            NumberScores {
                plain: Regression::score(pairs().map(|(actual, number)| {
                    (actual, if is_baseline { plain_mean } else { transform.invert(number) })
                })),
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

    /// The silhouette is the slow one, and is NaN unless it is wanted.
    pub async fn cluster_scores(&self, fit: &Fit, with_silhouette: bool) -> Result<ClusterScores> {
        let (labelled, prepared) = (self.labelled().await?, &fit.prepared);
        let clusters = fit.model.clusters().unwrap_or_default();
        let mut sizes = Vec::new();
        for &cluster in clusters.iter().filter(|&&cluster| cluster != NONE) {
            sizes.resize(sizes.len().max(cluster as usize + 1), 0);
            sizes[cluster as usize] += 1;
        }
        let places = Random::new(0).sample(
            &Vec::from_iter(0..clusters.len() as u32),
            if with_silhouette { SILHOUETTE_ROWS } else { 0 },
        );
        let places: Vec<usize> = places.into_iter().map(|place| place as usize).collect();
        let compute = async {
            Ok(distances::pairwise(prepared.x.select(ndarray::Axis(0), &places).view()).await)
        };
        let distances = self
            .cached(
                Stage::Columns,
                &format!("distances {} {}", places.len(), prepared.key),
                compute,
            )
            .await?;
        let sampled: Vec<u32> = places.iter().map(|&place| clusters[place]).collect();

        let pairs = prepared
            .rows
            .iter()
            .map(|&row| labelled.codes[row as usize])
            .zip(clusters.iter().copied());
        let pairs = pairs.filter(|&(class, _)| class != NONE);
        Ok(ClusterScores {
            rows: clusters.len(),
            silhouette: silhouette(&distances, &sampled).await,
            silhouette_rows: sampled.len(),
            noise: clusters.len() - sizes.iter().sum::<usize>(),
            bic: fit.model.as_kind::<Mixture>().map(Mixture::bic),
            inertia: fit.model.as_kind::<KMeans>().map(|kmeans| kmeans.step().inertia),
            agreement: (labelled.classes.len() > 1)
                .then(|| Agreement::score(pairs, labelled.classes.len(), sizes.len())),
            sizes,
        })
    }
}
