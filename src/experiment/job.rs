//! What a model is asked to do, and which rows it learns from.

use super::Run;
use super::anomalies::NORMAL;
use super::inputs::text_column;
use crate::base::Result;
use crate::evaluate::split::Part;
use crate::learn::{MODEL, Model, Task, bayes, kmeans, linear, network, tree};
use crate::refuse;
use crate::settings::Setting;
use crate::table::{Column, Role};

pub const TARGET: Setting = Setting::text("target", "Predict")
    .help("The numeric column that a regression predicts. Unset, it is the label if that is a number, or else the bytes.");

#[derive(Clone)]
pub struct Job {
    pub model: &'static Model,
    pub task: Task,
    /// The column that a regression predicts.
    pub target: Option<Column>,
}

impl Job {
    /// Those of `rows` that it can use: the ones with a number, if it predicts one.
    pub fn usable_rows(&self, rows: &[u32]) -> Vec<u32> {
        rows.iter()
            .copied()
            .filter(|&row| self.target.as_ref().is_none_or(|target| target.is_usable(row)))
            .collect()
    }
}

impl Run<'_> {
    pub async fn job(&self) -> Result<Job> {
        let (labelled, table) = (self.labelled().await?, self.table().await?);
        let (target, has_normal) = (
            self.settings.text(&TARGET).or(labelled.number.as_deref()),
            self.settings.is_set(&NORMAL),
        );
        let model =
            Model::find(self.settings.get(&MODEL)).unwrap_or(match labelled.classes.len() {
                _ if has_normal => &network::autoencoder::MODEL,
                _ if target.is_some() => &linear::MODEL,
                1 => &kmeans::MODEL,
                _ if matches!(text_column(&labelled, &self.settings), Ok(Some(_))) => {
                    &bayes::MULTINOMIAL
                }
                _ => &tree::MODEL,
            });
        let asked = [(Task::Anomaly, has_normal), (Task::Regression, target.is_some())];
        let task = asked
            .into_iter()
            .find(|&(task, is_asked)| is_asked && model.can_do(task))
            .map_or(model.tasks[0].0, |(task, _)| task);
        let usual = || {
            let numeric = || {
                table
                    .columns
                    .iter()
                    .rev()
                    .find(|column| column.is_numeric() && column.role == Role::Feature)
            };
            table.bytes_column().or(table.find("src_bytes")).or_else(numeric)
        };
        let target = match (task, target) {
            (Task::Regression, Some(name)) => Some(table.column(name)?),
            (Task::Regression, None) => usual(),
            _ => None,
        };
        if task == Task::Regression && target.is_none_or(|column| !column.is_numeric()) {
            refuse!("A regression predicts a number. Choose a numeric column to predict.");
        }
        Ok(Job { model, task, target: target.cloned() })
    }

    /// Clusters and embeddings use no labels and predict nothing, so they hold nothing back.
    pub async fn training_rows(&self, job: &Job) -> Result<Vec<u32>> {
        Ok(match job.task {
            Task::Clustering | Task::Embedding => self.labelled().await?.dataset.all_rows(),
            Task::Anomaly => self.normal_rows().await?.learnt.clone(),
            _ => job.usable_rows(self.split().await?.rows(Part::Training)),
        })
    }

    /// Tells apart the sets of rows that [`Self::training_rows`] can give on one split.
    pub(super) fn training_key(&self, job: &Job) -> String {
        let normal = if job.task == Task::Anomaly {
            self.values(super::anomalies::NORMAL_SETTINGS)
        } else {
            String::new()
        };
        format!("{:?} {:?} {normal}", job.task, job.target.as_ref().map(|column| &column.name))
    }

    /// Refuses a classifier that has nothing to tell apart.
    pub(super) async fn check_label(&self, job: &Job) -> Result<()> {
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
}
