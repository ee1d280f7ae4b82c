//! The scores of the model on show, in words.

use serde::{Deserialize, Serialize};

use super::Scene;
use crate::base::words::{count, decimal, decimals, percent, thousands};
use crate::base::{Result, Unit};
use crate::evaluate::Classification;
use crate::evaluate::split::Part;
use crate::experiment::anomalies::AnomalyScores;
use crate::experiment::axes::{BOUNDARY, Boundary};
use crate::experiment::labels::Method;
use crate::experiment::marking::{SCORING, Scoring};
use crate::experiment::scores::{ClusterScores, NumberScores, Parts, ProjectionScores, Scores};
use crate::learn::dbscan::Dbscan;
use crate::learn::svm::Svm;
use crate::learn::{Task, tree};
use crate::settings::Choices;

const OVERFITTING: &str =
    "On the rows that it learnt from. Far above the validation score, it means overfitting.";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scorecard {
    pub scores: Scores,
    /// Which rows the live scores are of, and how many.
    pub title: String,
    pub rows: String,
    /// The first two are the headline.
    pub facts: Vec<Fact>,
    pub noun: String,
    pub classes: Vec<String>,
    /// What the model saw, and how the rows were split.
    pub method: String,
    pub warning: Option<String>,
    /// How many test rows there are, if the model can be tested, and its score once asked for.
    pub test: Option<(String, Option<String>)>,
    pub last_step: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    pub name: String,
    pub value: String,
    pub help: String,
}

fn fact(name: &str, value: impl ToString, help: &str) -> Fact {
    Fact { name: name.into(), value: value.to_string(), help: help.into() }
}

fn help(term: &str) -> &'static str {
    crate::lessons::terms::meaning(term).unwrap_or_default()
}

fn term(name: &str, value: impl ToString) -> Fact {
    fact(name, value, help(name))
}

pub(super) async fn answer(scene: &Scene<'_>) -> Result<Scorecard> {
    let (run, fit) = (&scene.run, scene.run.fit().await?);
    let (scores, split, prepared) = (run.scores(&fit).await?, run.split().await?, &fit.prepared);
    let (title, rows, mut facts, test) = match &scores {
        Scores::Classes(parts) => {
            let is_by_balance = run.settings.choice::<Scoring>(&SCORING) == Scoring::Balanced;
            let test = |test: &Classification| {
                let [plain, balanced] = [test.accuracy, test.balanced_accuracy].map(decimal);
                match is_by_balance {
                    true => format!("Balanced accuracy {balanced}, plain {plain}"),
                    false => format!("Accuracy {plain}, balanced {balanced}"),
                }
            };
            (
                parts.live().0.choice().label,
                parts.live().1.rows,
                class_facts(parts, is_by_balance),
                parts.test.as_ref().map(test),
            )
        }
        Scores::Numbers(parts) => {
            let test = |test: &NumberScores| {
                format!(
                    "R²{} {}, RMSE {}",
                    if test.on_logs.is_some() { " of logs" } else { "" },
                    decimal(test.fitted().r2),
                    test.unit.format(test.plain.rmse)
                )
            };
            (
                parts.live().0.choice().label,
                parts.live().1.plain.rows,
                number_facts(parts),
                parts.test.as_ref().map(test),
            )
        }
        Scores::Clusters(scores) => ("Clustering", scores.rows, cluster_facts(scores), None),
        Scores::Projection(scores) => ("Projection", scores.rows, projection_facts(scores), None),
        Scores::Anomalies(scores) => {
            ("Anomalies", scores.rows, anomaly_facts(scores, &scene.labelled.classes), None)
        }
    };
    facts.extend(fit.model.as_kind::<Svm>().map(|svm| fact("Support vectors", thousands(svm.support.len()), "The training rows on or inside the margin. The others could go without changing anything.")));
    facts.extend(fit.model.as_kind::<Dbscan>().map(|dbscan| {
        fact(
            "Radius",
            Unit::Plain.format(dbscan.radius),
            "In the features as the model sees them, after logs and scaling.",
        )
    }));

    let learnt = match prepared.rows.len() < prepared.available {
        true => format!(
            "a sample of {} of the {}",
            thousands(prepared.rows.len()),
            count(prepared.available, scene.noun())
        ),
        false => count(prepared.rows.len(), scene.noun()),
    };
    let logged = match prepared
        .recipe
        .features
        .iter()
        .filter(|feature| feature.transform.log.is_some())
        .count()
    {
        0 => String::new(),
        logged => format!(", {logged} of them as logs"),
    };
    let (how, could_score) = match fit.job.task {
        Task::Anomaly => (
            "Those are normal ones; the rest are scored.".into(),
            scene.labelled.dataset.len() - prepared.available,
        ),
        task if task.is_supervised() => (
            run.describe_split().await?,
            fit.job.usable_rows(split.rows(run.live_part().await?)).len(),
        ),
        _ => ("It never sees the labels.".into(), 0),
    };
    let sampled = if rows < could_score {
        format!(
            " It is slow to ask, so it is scored on {} of the {}.",
            thousands(rows),
            thousands(could_score)
        )
    } else {
        String::new()
    };
    let test_rows = split.rows(Part::Test).len();
    // The tree in the picture may have more splits than the one that is scored.
    let picture_steps = match fit.job.model.key == tree::MODEL.key
        && run.settings.choice::<Boundary>(&BOUNDARY) == Boundary::Refit
    {
        true => run.fit_on_axes().await.ok().and_then(|fit| fit.model.last_step()),
        false => None,
    };
    Ok(Scorecard {
        title: title.into(),
        rows: count(rows, scene.noun()),
        facts,
        noun: scene.noun().into(),
        classes: scene.labelled.classes.clone(),
        method: format!(
            "Fitted on {learnt} with {}{logged}. {how}{sampled}",
            count(prepared.recipe.features.len(), "feature")
        ),
        warning: fit.model.warning().or(caveat(scene, &scores).await?),
        test: (fit.job.task.is_supervised() && test_rows > 0)
            .then(|| (count(test_rows, scene.noun()), test)),
        last_step: fit.model.last_step().max(picture_steps),
        scores,
    })
}

/// What would make the scores mislead.
async fn caveat(scene: &Scene<'_>, scores: &Scores) -> Result<Option<String>> {
    Ok(match (scores, scene.run.decision(&scene.run.fit().await?).await?) {
        (Scores::Classes(_), Some((class, threshold))) => Some(format!(
            "These scores answer {} from a probability of {}, which the picture does not.",
            scene.labelled.class_name(class), Unit::Plain.format(threshold)
        )),
        (Scores::Classes(parts), None) => [one_class, lopsided, one_answer].iter().find_map(|check| check(parts, &scene.labelled.classes)),
        (Scores::Clusters(scores), _) if scores.noise * 2 > scores.rows => Some("Most rows are noise, which the silhouette leaves out. Widen the radius.".into()),
        (Scores::Clusters(_), _) if matches!(scene.labelled.method, Method::Clusters) => {
            Some("The labels are now the clusters that you named, so purity compares with those. Choose a classifier to learn them, or another label under Data.".into())
        }
        (Scores::Clusters(_), _) => crate::experiment::labels::likely_label(&scene.labelled)
            .map(|name| format!("No column is the label. To predict {name}, choose it under Data, in Label from.")),
        _ => None,
    })
}

fn one_class(parts: &Parts<Classification>, classes: &[String]) -> Option<String> {
    let mut present = parts.live().1.per_class.iter().zip(classes).filter(|(own, _)| own.rows > 0);
    let only = present.next().filter(|_| present.next().is_none())?.1;
    Some(format!("Every scored row is {only}, so these scores say nothing of the other classes."))
}

fn one_answer(parts: &Parts<Classification>, classes: &[String]) -> Option<String> {
    let mut given =
        parts.training.per_class.iter().zip(classes).filter(|(own, _)| !own.precision.is_nan());
    let only = given.next().filter(|_| given.next().is_none())?.1;
    Some(format!(
        "It answers {only} every time. If another class is rare, give each class equal weight."
    ))
}

fn lopsided(parts: &Parts<Classification>, classes: &[String]) -> Option<String> {
    let commonest = &classes[crate::base::stats::argmax(
        &parts.baseline.per_class.iter().map(|class| class.rows).collect::<Vec<_>>(),
    )];
    (parts.baseline.accuracy > 0.98).then(|| {
        format!("Nearly every row is {commonest}, so accuracy says little. Go by balanced accuracy, give each class equal weight, or keep fewer of its rows under Data.")
    })
}

fn class_facts(parts: &Parts<Classification>, is_by_balance: bool) -> Vec<Fact> {
    let live = parts.live().1;
    let decimal = decimals([live.accuracy, parts.baseline.accuracy, live.balanced_accuracy]);
    let mut facts = vec![
        term("Accuracy", decimal(live.accuracy)),
        term("Baseline", decimal(parts.baseline.accuracy)),
        term("Balanced accuracy", decimal(live.balanced_accuracy)),
        fact("Training accuracy", decimal(parts.training.accuracy), OVERFITTING),
        fact(
            "Accuracy by bytes",
            decimal(live.byte_accuracy),
            "The share of all bytes that are in rows with the right class.",
        ),
        term("AUC", decimal(live.auc)),
    ];
    if is_by_balance {
        facts.swap(0, 2);
        facts[1] = fact(
            "Baseline",
            decimal(parts.baseline.balanced_accuracy),
            "The balanced accuracy of always giving the same answer.",
        );
    }
    facts.retain(|fact| fact.value != "–");
    facts
}

fn number_facts(parts: &Parts<NumberScores>) -> Vec<Fact> {
    let live = parts.live().1;
    let mut facts = vec![
        fact(
            if live.on_logs.is_some() { "R² of logs" } else { "R²" },
            decimal(live.fitted().r2),
            help("R²"),
        ),
        term("RMSE", live.unit.format(live.plain.rmse)),
        fact(
            "Baseline RMSE",
            live.unit.format(parts.baseline.plain.rmse),
            "The RMSE of always answering with the training rows' mean.",
        ),
        fact("Mean absolute error", live.unit.format(live.plain.mae), "The mean size of a miss."),
    ];
    facts.extend(
        live.on_logs.as_ref().map(|_| fact("R² without logs", decimal(live.plain.r2), help("R²"))),
    );
    facts.push(fact("Training R²", decimal(parts.training.fitted().r2), OVERFITTING));
    facts
}

fn cluster_facts(scores: &ClusterScores) -> Vec<Fact> {
    let mut facts = vec![
        term("Silhouette", decimal(scores.silhouette)),
        fact("Clusters", scores.sizes.len(), "How many groups there are."),
    ];
    facts.extend((scores.noise > 0).then(|| {
        fact(
            "Noise",
            thousands(scores.noise),
            "Rows in no cluster. The silhouette leaves them out, and purity counts them as wrong.",
        )
    }));
    facts.extend(scores.inertia.map(|inertia| term("Inertia", Unit::Plain.format(inertia))));
    facts.extend(scores.bic.map(|bic| term("BIC", Unit::Plain.format(bic))));
    if let Some(agreement) = &scores.agreement {
        facts.push(term("Purity", decimal(agreement.purity)));
        facts.push(term("Adjusted Rand", decimal(agreement.adjusted_rand)));
    }
    if scores.silhouette_rows < scores.rows {
        facts.push(fact(
            "Silhouette's sample",
            thousands(scores.silhouette_rows),
            "It compares every row with every other, so it is taken on this many.",
        ));
    }
    facts
}

fn projection_facts(scores: &ProjectionScores) -> Vec<Fact> {
    const KEPT: &str =
        "The share of the features' variance that can be rebuilt from the projection.";
    let mut facts = vec![
        fact("Variance kept", decimal(scores.training_kept), KEPT),
        term("Trustworthiness", decimal(scores.trustworthiness)),
        fact("Kept of validation rows", decimal(scores.validation_kept), KEPT),
    ];
    facts.retain(|fact| fact.value != "–");
    facts
}

fn anomaly_facts(scores: &AnomalyScores, classes: &[String]) -> Vec<Fact> {
    let mut facts = vec![fact(
        "Flagged",
        thousands(scores.flagged),
        "The scored rows that are over the threshold.",
    )];
    facts.extend((!scores.auc.is_nan()).then(|| {
        fact(
            "AUC",
            decimal(scores.auc),
            "The chance that a row of a class that is not normal outranks one that is.",
        )
    }));
    facts.push(fact(
        "Threshold",
        Unit::Plain.format(scores.threshold),
        "Unless you drag it, it comes from the scores of the normal rows alone.",
    ));
    for (class, &(scored, flagged)) in classes
        .iter()
        .zip(&scores.per_class)
        .filter(|(_, (scored, _))| *scored > 0 && classes.len() > 1)
    {
        let value = format!(
            "{} of {} ({})",
            thousands(flagged),
            thousands(scored),
            percent(flagged as f64 / scored as f64)
        );
        facts.push(fact(class, value, "How many of this class's scored rows are flagged."));
    }
    facts
}
