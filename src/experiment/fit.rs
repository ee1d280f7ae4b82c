//! Fits the model, and predicts with it.

use std::cell::Cell;
use std::rc::Rc;

use ndarray::{ArcArray2, Array2, ArrayView1};

use super::catalog::Stage;
use super::inputs::{LOG, SCALE};
use super::job::Job;
use super::recipe::{Preparation, Recipe};
use super::{Run, Weigh};
use crate::base::stats::argmax;
use crate::base::words::{count, plural, thousands};
use crate::base::{Random, Result};
use crate::evaluate::Ranking;
use crate::evaluate::split::Part;
use crate::learn::kmeans::CENTRE;
use crate::learn::{Fitted, Target, Task, Training, Transform, stack};
use crate::refuse;
use crate::settings::Setting;
use crate::table::Column;

crate::choices! {
    ClassWeight {
        Equal = "none", "Each row";
        Balanced = "balanced", "Each class";
    }
}

pub const CLASS_WEIGHT: Setting =
    Setting::one_of::<ClassWeight>("class_weight", "Equal weight for")
        .help("Giving each class the same weight makes a model care about rare ones.")
        .folded();

/// A slow model is scored on a sample of rows that takes about this many operations.
const SCORING_BUDGET: u64 = 2_000_000_000;

/// The training rows as a model sees them.
pub struct Prepared {
    pub recipe: Recipe,
    pub rows: Vec<u32>,
    /// How many rows there were before sampling for a quadratic method, or for lack of room.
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
    /// The time spent learning, which grows as a model is trained further.
    pub seconds: Rc<Cell<f64>>,
}

/// A model's outputs for some rows.
pub struct Predictions {
    pub rows: Vec<u32>,
    pub outputs: Array2<f64>,
    pub seconds: f64,
}

impl Prepared {
    /// What a caption must say if a slow method learnt from only some of the rows.
    pub fn sampling(&self, noun: &str) -> String {
        match self.rows.len() < self.available {
            true => format!(
                " It learnt from a sample of {} of {}.",
                thousands(self.rows.len()),
                count(self.available, noun)
            ),
            false => String::new(),
        }
    }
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

/// A readout shares nearly everything with its model.
impl Weigh for Rc<dyn Fitted> {}

impl Weigh for Predictions {
    fn bytes(&self) -> usize {
        self.outputs.len() * 8
    }
}

/// A class that is answered whenever its probability reaches a threshold, and never otherwise.
pub type Decision = Option<(u32, f64)>;

impl Predictions {
    /// Each row with its class. Without a decision that is the likeliest; of equals, the first.
    pub fn classes(&self, decision: Decision) -> impl Iterator<Item = (u32, u32)> {
        let answer = move |outputs: ArrayView1<f64>| match (
            decision,
            outputs.as_slice().unwrap_or_default(),
        ) {
            (None, outputs) => argmax(outputs) as u32,
            (Some((class, threshold)), outputs) if outputs[class as usize] >= threshold => class,
            (Some((class, _)), outputs) => argmax(
                &(0..)
                    .zip(outputs)
                    .map(|(own, &chance)| if own == class { -1.0 } else { chance })
                    .collect::<Vec<_>>(),
            ) as u32,
        };
        self.rows.iter().copied().zip(self.outputs.outer_iter().map(answer))
    }

    /// How well the probability of `class` ranks its rows, given every row's class.
    pub fn ranking(&self, class: u32, classes: &[u32]) -> Ranking {
        let chances = self.outputs.outer_iter().map(|chances| chances[class as usize]);
        Ranking::new(chances.zip(self.rows.iter().map(|&row| classes[row as usize] == class)))
    }

    /// Each row with its one output: a number on the model's scale, or an anomaly score.
    pub fn numbers(&self) -> impl Iterator<Item = (u32, f64)> + Clone {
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
            let x = self.recipe().matrix(rows).await?;
            parts.push(match self.job.task {
                Task::Anomaly => self.model.strangeness_paced(x.view()).await,
                _ => self.model.predict_paced(x.view()).await,
            });
        }
        Ok(Predictions { rows: rows.to_vec(), outputs: stack(&parts), seconds: 0.0 })
    }

    /// As many of `rows` as it can predict in a few seconds, divided by `thrift`.
    pub fn affordable(&self, rows: &[u32], thrift: u64) -> Vec<u32> {
        let limit = SCORING_BUDGET / thrift / self.model.cost().max(1) as u64;
        Random::new(0).sample(rows, limit.clamp(1000, u32::MAX.into()) as usize)
    }
}

impl Run<'_> {
    /// The experiment's model: the one that is scored.
    pub async fn fit(&self) -> Result<Fit> {
        self.fit_on(&self.input_columns().await?, usize::MAX).await
    }

    /// The same model, fitted on just what the picture's axes show.
    pub async fn fit_on_axes(&self) -> Result<Fit> {
        self.fit_on(&self.axes().await?.inputs(), usize::MAX).await
    }

    /// On at most `max_rows` of the training rows.
    pub async fn fit_on(&self, columns: &[Column], max_rows: usize) -> Result<Fit> {
        let job = self.job().await?;
        self.check_label(&job).await?;
        let prepared = self.prepared(&job, columns, max_rows).await?;
        let key = format!(
            "{} {} {} on {}",
            job.model.key,
            self.values(job.model.settings),
            self.settings.get(&CLASS_WEIGHT),
            prepared.key
        );
        let compute = async {
            let (training, target_transform) = self.training(&job, &prepared).await?;
            let (model, seconds) =
                self.engine.timed(job.model.fit(&training, &self.settings)).await;
            let (job, prepared, seconds) =
                (job.clone(), prepared.clone(), Rc::new(Cell::new(seconds)));
            Ok(Fit {
                job,
                prepared,
                model: model?.into(),
                target_transform,
                key: key.clone(),
                seconds,
            })
        };
        let fit = self.cached(Stage::Columns, &key, compute).await?;
        let key = format!("{} of {key}", self.values(job.model.readout));
        let read_out = async {
            let ((), seconds) = self.engine.timed(fit.model.advance(&self.settings)).await;
            fit.seconds.set(fit.seconds.get() + seconds);
            Ok(fit.model.read_out(&self.settings).map_or(fit.model.clone(), Rc::from))
        };
        let model =
            Rc::clone(&*self.cached::<Rc<dyn Fitted>>(Stage::Columns, &key, read_out).await?);
        Ok(Fit { model, key, ..Fit::clone(&fit) })
    }

    /// A fit from another run, made to read this run's rows by the names of their columns.
    pub(super) async fn carry_over(&self, fit: &Fit) -> Result<Fit> {
        if fit
            .recipe()
            .features
            .iter()
            .any(|feature| super::reduce::projection_of(&feature.column.name).is_some())
        {
            refuse!(
                "This needs a model that sees the features themselves, and not a projection of them."
            );
        }
        let mut table = crate::table::Table::clone(&*self.table().await?);
        if fit.job.model.is_written {
            table.columns = self.input_columns().await?;
        }
        let prepared = Prepared {
            recipe: fit.recipe().reading(&table),
            rows: Vec::new(),
            available: 0,
            x: ArcArray2::default((0, 0)),
            key: String::new(),
        };
        Ok(Fit { job: self.job().await?, prepared: Rc::new(prepared), ..fit.clone() })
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
        // Logs would flatten the very excess that a detector looks for.
        let log = log && job.task != Task::Anomaly;
        // What never varies in normal rows may be just what gives an anomaly away.
        let preparation =
            Preparation { log, standardise, keep_constants: job.task == Task::Anomaly };
        let names: Vec<String> = columns.iter().map(Column::identity).collect();
        let key =
            format!("{preparation:?} {} {max_rows} {}", self.training_key(job), names.join(","));
        let compute = async {
            let (noun, all) = (self.labelled().await?.dataset.noun, self.training_rows(job).await?);
            if all.len() < 2 {
                refuse!(
                    "There is only {} to learn from. Add a longer capture, or make each packet a row.",
                    count(all.len(), noun)
                );
            }
            let mut rows = Random::new(0).sample(&all, max_rows);
            let mut recipe = Recipe::fit(columns, &rows, preparation).await;
            if rows.len() > recipe.most_rows() {
                // A model needs about as much again for itself, beside a table that is already large.
                rows = Random::new(0).sample(&all, recipe.most_rows() / 3);
                recipe = Recipe::fit(columns, &rows, preparation).await;
            }
            if recipe.features.is_empty() {
                refuse!(
                    "All the training {} are alike in what the model sees. Choose other features, or another rule.",
                    plural(noun)
                );
            }
            let x = recipe.matrix(&rows).await?.into_shared();
            Ok(Prepared { recipe, rows, available: all.len(), x, key: key.clone() })
        };
        self.cached(Stage::Columns, &format!("prepared {key}"), compute).await
    }

    /// What a model learns from, and what was done to a number to predict.
    pub async fn training(&self, job: &Job, prepared: &Prepared) -> Result<(Training, Transform)> {
        let (labelled, rows) = (self.labelled().await?, &prepared.rows);
        let mut training = Training {
            starts: self.starts(&prepared.recipe),
            is_normal: job.task == Task::Anomaly,
            ..Training::new(prepared.x.clone(), Target::None)
        };
        let mut transform = Transform::IDENTITY;
        if let Some(column) = &job.target {
            transform = Transform::fit(
                &mut column.usable_in(rows),
                0,
                job.model.needs_scaling && self.settings.is_on(&LOG),
                false,
            );
            training.target = Target::Numbers(
                rows.iter().map(|&row| transform.apply(column.usable(row))).collect(),
            );
        } else if job.task == Task::Classification {
            let codes: Vec<u32> = rows.iter().map(|&row| labelled.codes[row as usize]).collect();
            let sizes = labelled.class_counts(rows.iter().copied());
            let present = sizes.iter().filter(|&&size| size > 0).count();
            if present < 2 {
                refuse!(
                    "All the training rows are of one class, {}. Add data, or choose another split.",
                    labelled.class_name(codes[0])
                );
            }
            if self.settings.choice::<ClassWeight>(&CLASS_WEIGHT) == ClassWeight::Balanced {
                training.weights = codes
                    .iter()
                    .map(|&code| rows.len() as f64 / present as f64 / sizes[code as usize] as f64)
                    .collect();
            }
            training.target = Target::Classes(codes, labelled.classes.len());
        }
        Ok((training, transform))
    }

    /// The centres that were dragged, in the features that the model has.
    fn starts(&self, recipe: &Recipe) -> Vec<(usize, usize, f64)> {
        let parts = self
            .settings
            .indexed(&CENTRE)
            .into_iter()
            .flat_map(|(centre, text)| text.split(',').map(move |part| (centre, part)));
        let start = |(centre, part): (usize, &str)| {
            let (name, value) = part.rsplit_once('=')?;
            let (feature, value) = (
                recipe.position(name)?,
                value.parse().ok().filter(|value: &f64| value.is_finite())?,
            );
            Some((centre, feature, recipe.features[feature].transform.apply(value)))
        };
        parts.filter_map(start).collect()
    }

    pub async fn predictions(&self, fit: &Fit, part: Part) -> Result<Rc<Predictions>> {
        let compute = async {
            let rows = match part {
                Part::Training => fit.affordable(&fit.prepared.rows, 10),
                _ => fit.affordable(&fit.job.usable_rows(self.split().await?.rows(part)), 1),
            };
            let (predictions, seconds) = self.engine.timed(fit.predict(&rows)).await;
            Ok(Predictions { seconds, ..predictions? })
        };
        self.cached(Stage::Columns, &format!("predictions {part:?} {}", fit.key), compute).await
    }
}
