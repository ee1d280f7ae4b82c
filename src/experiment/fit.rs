//! Fits the model, and predicts with it.

use std::rc::Rc;

use ndarray::{ArcArray2, Array2};

use super::catalog::Stage;
use super::inputs::{INPUTS, Inputs, Job, LOG, SCALE, usable_rows};
use super::recipe::{Preparation, Recipe};
use super::{Run, Weigh};
use crate::base::stats::argmax;
use crate::base::words::{count, plural};
use crate::base::{Random, Result};
use crate::evaluate::split::Part;
use crate::learn::{Fitted, Target, Task, Training, Transform, stack};
use crate::refuse;
use crate::table::Column;

/// The training rows as a model sees them.
pub struct Prepared {
    pub recipe: Recipe,
    pub rows: Vec<u32>,
    /// How many rows there were before sampling for a quadratic method.
    pub available: usize,
    pub x: ArcArray2<f64>,
    /// Identifies it in the keys of later stages.
    pub key: String,
}

/// A fitted model, with all that it takes to use it.
#[derive(Clone)]
pub struct Fit {
    pub job: Job,
    pub prepared: Rc<Prepared>,
    pub model: Rc<dyn Fitted>,
    /// What was done to the number to predict. A model works on that scale.
    pub target_transform: Transform,
    /// Equal for two fits of one run's table if they are the same model.
    pub key: String,
}

impl Weigh for Prepared {
    fn bytes(&self) -> usize {
        self.x.len() * 8
    }
}

impl Weigh for Fit {
    fn bytes(&self) -> usize {
        self.model.memory()
    }
}

/// A model's outputs for some rows.
pub struct Predictions {
    pub rows: Vec<u32>,
    pub outputs: Array2<f64>,
}

impl Weigh for Predictions {
    fn bytes(&self) -> usize {
        self.outputs.len() * 8
    }
}

impl Predictions {
    /// Each row with its likeliest class; of equals, the first.
    pub fn classes(&self) -> impl Iterator<Item = (u32, u32)> {
        let best = |outputs: ndarray::ArrayView1<f64>| {
            argmax(outputs.as_slice().unwrap_or_default()) as u32
        };
        self.rows.iter().copied().zip(self.outputs.outer_iter().map(best))
    }

    /// Each row with its predicted number, on the model's scale.
    pub fn numbers(&self) -> impl Iterator<Item = (u32, f64)> {
        self.rows.iter().copied().zip(self.outputs.iter().copied())
    }
}

impl Fit {
    pub fn recipe(&self) -> &Recipe {
        &self.prepared.recipe
    }

    /// A few thousand rows at a time, so that no second large matrix is needed.
    pub async fn predict(&self, rows: &[u32]) -> Result<Predictions> {
        let mut parts = Vec::new();
        for rows in rows.chunks(4096) {
            parts.push(self.model.predict_paced(self.recipe().matrix(rows).await?.view()).await);
        }
        Ok(Predictions { rows: rows.to_vec(), outputs: stack(&parts) })
    }
}

impl Run<'_> {
    /// The experiment's model: the one that is scored.
    pub async fn fit(&self) -> Result<Fit> {
        self.fit_on(&self.input_columns().await?).await
    }

    pub async fn input_columns(&self) -> Result<Vec<Column>> {
        Ok(match self.settings.choice(&INPUTS) {
            Inputs::Axes => self.axes().await?.inputs(),
            Inputs::All => self.usage().await?.used().cloned().collect(),
        })
    }

    /// The same model, fitted on just what the picture's axes show.
    pub async fn fit_on_axes(&self) -> Result<Fit> {
        self.fit_on(&self.axes().await?.inputs()).await
    }

    pub async fn fit_on(&self, columns: &[Column]) -> Result<Fit> {
        self.fit_on_sample(columns, usize::MAX).await
    }

    /// On at most `max_rows` of the training rows.
    pub async fn fit_on_sample(&self, columns: &[Column], max_rows: usize) -> Result<Fit> {
        let job = self.job().await?;
        self.check_label(&job).await?;
        let prepared = self.prepared(&job, columns, max_rows).await?;
        let values = |settings: &[&crate::settings::Setting]| {
            settings.iter().map(|setting| self.settings.get(setting)).collect::<Vec<_>>().join(" ")
        };
        let key = format!(
            "{} {:?} {} on {}",
            job.model.key,
            job.task,
            values(job.model.settings),
            prepared.key
        );
        let compute = async {
            let (target, target_transform) = self.target(&job, &prepared.rows).await?;
            let model =
                (job.model.fit)(Training { x: prepared.x.clone(), target }, self.settings.clone())
                    .await?;
            Ok(Fit {
                job: job.clone(),
                prepared: prepared.clone(),
                model: model.into(),
                target_transform,
                key: key.clone(),
            })
        };
        let mut fit = Fit::clone(&*self.cached(Stage::Columns, &key, compute).await?);
        if let Some(model) = fit.model.read_out(&self.settings) {
            (fit.model, fit.key) =
                (model.into(), format!("{} of {key}", values(job.model.readout)));
        }
        Ok(fit)
    }

    /// The rows that a job learns from. Clustering uses no labels, so it holds nothing back.
    pub async fn training_rows(&self, job: &Job) -> Result<Vec<u32>> {
        Ok(match job.task {
            Task::Clustering => self.labelled().await?.dataset.all_rows(),
            _ => usable_rows(job, self.split().await?.rows(Part::Training)),
        })
    }

    async fn prepared(
        &self,
        job: &Job,
        columns: &[Column],
        max_rows: usize,
    ) -> Result<Rc<Prepared>> {
        let max_rows = max_rows.min(job.model.max_rows).min(self.labelled().await?.dataset.len());
        let [log, standardise] =
            [&LOG, &SCALE].map(|setting| job.model.needs_scaling && self.settings.is_on(setting));
        let preparation = Preparation { log, standardise };
        let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
        let target = job.target.as_ref().map(|column| &column.name);
        let key =
            format!("{preparation:?} {:?} {target:?} {max_rows} {}", job.task, names.join(","));
        let compute = async {
            let noun = self.labelled().await?.dataset.noun;
            let all = self.training_rows(job).await?;
            if all.len() < 2 {
                refuse!(
                    "There is only {} to learn from. Add a longer capture, or make each packet a row.",
                    count(all.len(), noun)
                );
            }
            if columns.is_empty() {
                refuse!("No column is a feature. Switch one on, under Features.");
            }
            let rows = Random::new(0).sample(&all, max_rows);
            let recipe = Recipe::fit(columns, &rows, preparation).await;
            if recipe.features.is_empty() {
                refuse!(
                    "All the training {} are alike in the features that the model sees. Choose others.",
                    plural(noun)
                );
            }
            let x = recipe.matrix(&rows).await?.into_shared();
            Ok(Prepared { recipe, rows, available: all.len(), x, key: key.clone() })
        };
        self.cached(Stage::Columns, &format!("prepared {key}"), compute).await
    }

    pub async fn target(&self, job: &Job, rows: &[u32]) -> Result<(Target, Transform)> {
        let labelled = self.labelled().await?;
        if let Some(column) = &job.target {
            let log = job.model.needs_scaling && self.settings.is_on(&LOG);
            let transform = Transform::fit(&mut column.usable_in(rows), 0, log, false);
            return Ok((
                Target::Numbers(
                    rows.iter().map(|&row| transform.apply(column.usable(row))).collect(),
                ),
                transform,
            ));
        }
        if job.task == Task::Clustering {
            return Ok((Target::None, Transform::IDENTITY));
        }
        let codes: Vec<u32> = rows.iter().map(|&row| labelled.codes[row as usize]).collect();
        if codes.iter().all(|&code| code == codes[0]) {
            refuse!(
                "All the training rows are of one class, {}. Add data, or choose another split.",
                labelled.class_name(codes[0])
            );
        }
        Ok((Target::Classes(codes, labelled.classes.len()), Transform::IDENTITY))
    }

    async fn check_label(&self, job: &Job) -> Result<()> {
        let (labelled, model) = (self.labelled().await?, job.model.label);
        match &labelled.number {
            _ if job.task != Task::Classification => Ok(()),
            Some(name) => refuse!(
                "{model} tells classes apart, and {name} is a number. Cut it into bands under Data, or choose a regression."
            ),
            None if labelled.classes.len() < 2 => refuse!(
                "{model} needs two classes to tell apart, and there is one. \
                 Drop a second file, label the rows under Data, or choose a clustering."
            ),
            None => Ok(()),
        }
    }

    pub async fn predictions(&self, fit: &Fit, part: Part) -> Result<Rc<Predictions>> {
        let compute =
            async { fit.predict(&usable_rows(&fit.job, self.split().await?.rows(part))).await };
        self.cached(Stage::Columns, &format!("predictions {part:?} {}", fit.key), compute).await
    }
}
