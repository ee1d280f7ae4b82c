//! Quick measurements of what some columns are worth, on a sample of the rows.

use ndarray::Axis;

use super::{BY_CHANCE, Case};
use crate::base::{Random, Result};
use crate::evaluate::Measure;
use crate::experiment::Recipe;
use crate::experiment::fit::Predictions;
use crate::experiment::recipe::Preparation;
use crate::learn::tree::{self, MAX_DEPTH, MIN_SAMPLES_LEAF};
use crate::learn::{Fitted, Target, Training};
use crate::settings::Settings;
use crate::table::Column;

const MOST_ROWS: usize = 2000;

pub struct Probe<'c, 'a> {
    case: &'c Case<'a>,
    learnt: Vec<u32>,
    asked: Vec<u32>,
    /// The case's marks, on the rows asked.
    marked: crate::evaluate::Marked,
}

/// What a small tree makes of some columns and nothing else.
pub struct Alone {
    pub score: f64,
    /// The share of the way from the baseline to a perfect score.
    pub skill: f64,
    /// The least that is likely, given how few rows it was measured on.
    pub sure_skill: f64,
    /// The one that it made the most of.
    pub column: Column,
}

impl<'c, 'a> Probe<'c, 'a> {
    pub fn new(case: &'c Case<'a>) -> Self {
        // Where each class counts the same, a rare one must not be sampled away.
        let sample = |rows: &[u32]| match case.marked.measure {
            Measure::Accuracy | Measure::R2 => Random::new(0).sample(rows, MOST_ROWS),
            _ => {
                let mut by_class = vec![Vec::new(); case.marked.classes];
                rows.iter().for_each(|&row| {
                    by_class[case.labelled.codes[row as usize] as usize].push(row)
                });
                let limit = MOST_ROWS / by_class.len();
                let mut rows = Vec::from_iter(
                    by_class.iter().flat_map(|own| Random::new(0).sample(own, limit)),
                );
                rows.sort_unstable();
                rows
            }
        };
        let asked = sample(&Vec::from_iter(case.marked.answers.iter().map(|answer| answer.row)));
        let marked = case.marked.only(|row| asked.binary_search(&row).is_ok());
        Self { case, learnt: sample(&case.fit.prepared.rows), asked, marked }
    }

    fn score(
        &self,
        outputs: ndarray::Array2<f64>,
        decision: crate::experiment::fit::Decision,
    ) -> f64 {
        let (predictions, mut marked) =
            (Predictions { rows: self.asked.clone(), outputs, seconds: 0.0 }, self.marked.clone());
        let given: Vec<f64> = match marked.measure {
            Measure::R2 => predictions.numbers().map(|(_, number)| number).collect(),
            _ => predictions.classes(decision).map(|(_, class)| class.into()).collect(),
        };
        marked.answers.iter_mut().zip(given).for_each(|(answer, given)| answer.given = given);
        marked.score()
    }

    /// `None` if none of them varies.
    pub async fn alone(&self, columns: &[Column]) -> Result<Option<Alone>> {
        let Case { fit, labelled, .. } = self.case;
        let plain = Preparation { log: false, standardise: false, keep_constants: false };
        let recipe = Recipe::fit(columns, &self.learnt, plain).await;
        if recipe.features.is_empty() {
            return Ok(None);
        }
        let rows = self.learnt.iter().copied();
        let target = match &fit.job.target {
            Some(target) => Target::Numbers(
                rows.map(|row| fit.target_transform.apply(target.usable(row))).collect(),
            ),
            None => Target::Classes(
                rows.map(|row| labelled.codes[row as usize]).collect(),
                labelled.classes.len(),
            ),
        };
        // Each category or bit takes a question of its own, and so does each class along a number.
        let depth = if recipe.features.len() > 1 { 30 } else { 5 + labelled.classes.len().min(25) };
        let settings = Settings::default().with(&MAX_DEPTH, depth).with(&MIN_SAMPLES_LEAF, 3);
        let tree = tree::fit(&Training::new(recipe.matrix(&self.learnt).await?, target), &settings)
            .await?;
        let score = self.score(tree.predict(recipe.matrix(&self.asked).await?.view()), None);
        let best = crate::base::stats::argmax(&tree.importances().unwrap_or_default());
        let baseline = self.marked.baseline();
        let skill =
            |score: f64| crate::base::stats::ratio(score - baseline, 1.0 - baseline).max(0.0);
        // Agresti and Coull's bound: even a perfect score on few rows leaves room for doubt.
        let rows = self.asked.len() as f64;
        let shrunk = (score * rows + 2.0) / (rows + 4.0);
        let sure_skill =
            skill(shrunk - BY_CHANCE * (shrunk * (1.0 - shrunk) / (rows + 4.0)).sqrt());
        Ok(Some(Alone {
            score,
            skill: skill(score),
            sure_skill,
            column: recipe.features[best].column.clone(),
        }))
    }

    /// How far the model's score falls when the values of `columns` are shuffled among the rows.
    pub async fn leaning(&self, columns: &[Column]) -> Result<f64> {
        let (fit, decision) = (&self.case.fit, self.case.run.decision(&self.case.fit).await?);
        let (mut x, mut order) =
            (fit.recipe().matrix(&self.asked).await?, Vec::from_iter(0..self.asked.len()));
        Random::new(0).shuffle(&mut order);
        let names: rustc_hash::FxHashSet<&str> =
            columns.iter().map(|column| column.name.as_str()).collect();
        for (feature, mut cells) in fit.recipe().features.iter().zip(x.columns_mut()) {
            if names.contains(feature.column.name.as_str()) {
                let shuffled = cells.select(Axis(0), &order);
                cells.assign(&shuffled);
            }
        }
        Ok(self.marked.score() - self.score(fit.model.predict_paced(x.view()).await, decision))
    }
}
