//! The scores of the model on show, with what it takes to word them.

use serde::{Deserialize, Serialize};

use super::Scene;
use crate::base::Result;
use crate::base::words::{count, thousands};
use crate::evaluate::split::Part;
use crate::experiment::scores::Scores;
use crate::learn::Task;
use crate::learn::kmeans::KMeans;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scorecard {
    pub scores: Scores,
    pub noun: String,
    pub classes: Vec<String>,
    pub target: String,
    /// What the model saw, and how the rows were split.
    pub method: String,
    pub warning: Option<String>,
    pub test_rows: usize,
    /// The last step of a model that has steps.
    pub last_step: Option<usize>,
}

pub(super) async fn answer(scene: &Scene<'_>) -> Result<Scorecard> {
    let (run, fit) = (&scene.run, scene.run.fit().await?);
    let (features, prepared) = (&fit.recipe().features, &fit.prepared);
    let rows = match prepared.rows.len() < prepared.available {
        true => format!(
            "a sample of {} of the {}",
            thousands(prepared.rows.len()),
            count(prepared.available, scene.noun())
        ),
        false => count(prepared.rows.len(), scene.noun()),
    };
    let logged = match features.iter().filter(|feature| feature.transform.log.is_some()).count() {
        0 => String::new(),
        logged => format!(", {logged} of them as logs"),
    };
    let split = if fit.job.task == Task::Clustering {
        "It never sees the labels.".into()
    } else {
        run.describe_split().await?
    };
    Ok(Scorecard {
        scores: run.scores(&fit).await?,
        noun: scene.noun().into(),
        classes: scene.labelled.classes.clone(),
        target: fit.job.target.as_ref().map(|column| column.name.clone()).unwrap_or_default(),
        method: format!(
            "Fitted on {rows} with {}{logged}. {split}",
            count(features.len(), "feature")
        ),
        warning: fit.model.warning(),
        test_rows: run.split().await?.rows(Part::Test).len(),
        last_step: fit.model.as_kind::<KMeans>().map(|kmeans| kmeans.steps.len() - 1),
    })
}
