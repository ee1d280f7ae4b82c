//! The one selection that all views share.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::explore::timeline::Clock;
use super::{Scene, model};
use crate::base::words::count;
use crate::base::{Result, Unit};
use crate::experiment::catalog::Stage;
use crate::experiment::labels::{RULE_FILTER, clusters};
use crate::experiment::{Engine, Experiment, Run, Weigh};
use crate::features::filter_for;
use crate::learn::hierarchical::Hierarchy;
use crate::plot::Target;
use crate::refuse;

/// What was clicked, in which experiment. It keeps its rows while the model changes, and lapses when
/// the rows themselves do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub experiment: Experiment,
    pub target: Target,
}

pub(super) struct Selected {
    /// Ascending.
    pub rows: Vec<u32>,
    pub target: Target,
    /// The key of the fit that a node belongs to.
    pub fit_key: Option<String>,
    /// Tells one selection from another in cache keys.
    pub key: String,
    title: String,
    marks: Vec<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// "14 flows in the leaf where ...".
    pub title: String,
    pub first_row: Option<u32>,
    pub has_packets: bool,
    /// A filter that matches just these rows and stays with their traffic, unless it would be too long.
    pub filter: Option<String>,
    /// The columns whose values picked the rows, which a label made of them would give away.
    pub drawn_on: Vec<String>,
}

impl Weigh for Selected {
    fn bytes(&self) -> usize {
        self.rows.len() * 4 + self.marks.len()
    }
}

impl Selected {
    pub fn contains(&self, row: u32) -> bool {
        self.marks.get(row as usize) == Some(&true)
    }
}

pub(super) async fn resolve(
    engine: &Engine,
    current: &Run<'_>,
    selection: Option<&Selection>,
) -> Option<Rc<Selected>> {
    let Selection { experiment, target } = selection?;
    let run = engine.run(experiment);
    if run.key(Stage::Labels) != current.key(Stage::Labels) {
        return None;
    }
    let key = format!("selection {target:?} in {}", run.key(Stage::View));
    let compute = async {
        let labelled = run.labelled().await?;
        let (mut rows, about, fit_key) = rows_of(&run, target).await?;
        rows.sort_unstable();
        rows.retain(|&row| (row as usize) < labelled.dataset.len());
        let mut marks = vec![false; labelled.dataset.len()];
        rows.iter().for_each(|&row| marks[row as usize] = true);
        let title = format!("{} {about}", count(rows.len(), labelled.dataset.noun));
        Ok(Selected { rows, target: target.clone(), fit_key, key: key.clone(), title, marks })
    };
    run.cached(Stage::Labels, &key, compute).await.ok()
}

/// The rows, words that describe them, and the key of the tree that they came from.
async fn rows_of(run: &Run<'_>, target: &Target) -> Result<(Vec<u32>, String, Option<String>)> {
    let labelled = run.labelled().await?;
    let (dataset, class_of) = (&labelled.dataset, |row: u32| labelled.codes[row as usize]);
    let all_where = |test: &dyn Fn(u32) -> bool| {
        (0..dataset.len() as u32).filter(|&row| test(row)).collect::<Vec<_>>()
    };
    let in_cluster = async |cluster: u32| -> Result<Vec<u32>> {
        let fit = run.fit().await?;
        let clustered = fit.prepared.rows.iter().zip(fit.model.clusters().unwrap_or_default());
        Ok(clustered.filter(|(_, own)| *own == cluster).map(|(&row, _)| row).collect())
    };
    let (rows, about) = match *target {
        Target::Row(row) => (vec![row], format!("(row {})", row + 1)),
        Target::Class(class) => {
            (all_where(&|row| class_of(row) == class), format!("of {}", labelled.class_name(class)))
        }
        Target::Cluster(cluster) => {
            (in_cluster(cluster).await?, format!("in {}", clusters::name(cluster)))
        }
        Target::Overlap { class, cluster } => {
            let rows = in_cluster(cluster).await?.into_iter().filter(|&row| class_of(row) == class);
            (
                rows.collect(),
                format!("of {} in {}", labelled.class_name(class), clusters::name(cluster)),
            )
        }
        Target::Cell { actual, predicted } => {
            let fit = run.fit().await?;
            let decision = run.decision(&fit).await?;
            let predictions = run.predictions(&fit, run.live_part().await?).await?;
            let rows = predictions
                .classes(decision)
                .filter(|&(row, class)| class_of(row) == actual && class == predicted);
            let verdict = if actual == predicted {
                "recognised".into()
            } else {
                format!("taken for {}", labelled.class_name(predicted))
            };
            (
                rows.map(|(row, _)| row).collect(),
                format!("of {}, {verdict}", labelled.class_name(actual)),
            )
        }
        Target::Node { index, is_refitted } => {
            let fit = if is_refitted { run.fit_on_axes().await? } else { run.fit().await? };
            let (rows, rule) = model::tree::rows_of_node(&fit, index as usize)?;
            return Ok((rows, format!("of the training set, {rule}"), Some(fit.key)));
        }
        Target::Branch(node) => {
            let fit = run.fit().await?;
            let Some(hierarchy) = fit.model.as_kind::<Hierarchy>() else {
                refuse!("There is no dendrogram.")
            };
            let places = hierarchy.rows_under(node as usize).into_iter();
            (
                places.filter_map(|place| fit.prepared.rows.get(place).copied()).collect(),
                "under one branch".into(),
            )
        }
        Target::Matching { ref filter, ref title } => {
            let matched = run.matching(filter, "the selection").await?;
            (all_where(&|row| matched[row as usize]), title.clone())
        }
        Target::Scored(low, high) => {
            let scores = run.detection(&run.fit().await?).await?.scores;
            let rows = scores
                .numbers()
                .filter(|(_, score)| (low..high).contains(score))
                .map(|(row, _)| row);
            (
                rows.collect(),
                format!("scored from {} to {}", Unit::Plain.format(low), Unit::Plain.format(high)),
            )
        }
        Target::Period(from, to) => {
            let clock = Clock::new(&*run.files().await?, &labelled);
            let is_active = |row: u32| {
                let origin = &dataset.origins[row as usize];
                let start = clock.place_of(dataset, row);
                start <= to && start.max(clock.seconds(origin.file, origin.end_ns)) >= from
            };
            (
                all_where(&is_active),
                format!("active from {} to {}", clock.unit.format(from), clock.unit.format(to)),
            )
        }
        Target::Errors(place) => {
            let groups = run.grouped_answers().await?;
            let Some((name, marked)) = groups.get(place as usize) else {
                refuse!("There is no such group.")
            };
            (
                marked.errors().iter().map(|error| error.row).collect(),
                format!("that the model gets wrong, in {name}"),
            )
        }
        Target::Set(_) | Target::Nothing => refuse!("That selects nothing."),
    };
    Ok((rows, about, None))
}

pub(super) async fn describe(scene: &Scene<'_>) -> Result<Description> {
    let Some(selected) = &scene.selected else { refuse!("Nothing is selected.") };
    let dataset = &scene.labelled.dataset;
    let files = scene.run.files().await?;
    let is_storable =
        |filter: &String| !filter.is_empty() && RULE_FILTER.check(filter).value.is_some();
    let kind = scene.run.row_kind().await?;
    let by_traffic =
        || Some(filter_for(&selected.rows, &files.fields(dataset), kind)).filter(is_storable);
    // A test of a column that is added after the labels cannot be a rule.
    let by_values = match &selected.target {
        Target::Matching { filter, .. } => {
            let matched =
                files.matching(&*scene.run.shaped().await?, filter, "the selection").await;
            matched.ok().map(|own| (filter.clone(), own.columns))
        }
        _ => None,
    };
    // Other measures of a row change with the way that packets are cut into rows.
    let is_lasting =
        |name: &String| kind.is_none() || ["src_ip", "dst_ip", "protocol"].contains(&name.as_str());
    let (filter, drawn_on) = match by_values {
        Some((filter, columns)) if columns.iter().all(is_lasting) => (Some(filter), Vec::new()),
        Some((filter, columns)) => {
            (by_traffic().or(Some(filter)), Vec::from_iter(BTreeSet::from_iter(columns)))
        }
        None => (by_traffic(), Vec::new()),
    };
    Ok(Description {
        title: selected.title.clone(),
        first_row: selected.rows.first().copied(),
        has_packets: dataset.has_packets(),
        filter,
        drawn_on,
    })
}
