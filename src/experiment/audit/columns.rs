//! Columns that give the label away, seen or left out.

use super::probe::{Alone, Probe};
use super::risk::{self, Risk, field_of};
use super::{Case, Finding, Fix, Picture};
use crate::base::words::{capitalised, decimal, list};
use crate::base::{Result, Severity, Unit};
use crate::evaluate::Measure;
use crate::experiment::Run;
use crate::experiment::reduce::{INPUTS, Inputs};
use crate::experiment::scores::Scores;
use crate::settings::Choices;
use crate::table::{Column, Role, Values};

/// Skills, from 0 for the baseline to 1 for a perfect score.
const RIVALLING: f64 = 0.7;
const TELLING: f64 = 0.85;
const GIVING_AWAY: f64 = 0.95;
/// A number that is made of another follows it closely, without being a leak.
const GIVING_A_NUMBER_AWAY: f64 = 0.98;
/// Falls of the score.
const LEANING: f64 = 0.05;
const NOTICEABLE: f64 = 0.04;
const LARGE: f64 = 0.1;
const FEWEST_ROWS: usize = 20;

/// "start", or "the bits of ipv4_src".
fn spoken(column: &Column) -> String {
    match *column.values {
        Values::Bit(..) => format!("the bits of {}", field_of(column).trim_end_matches("_*")),
        _ => column.name.clone(),
    }
}

fn fields(columns: &[Column]) -> Vec<String> {
    columns
        .chunk_by(|a, b| field_of(a) == field_of(b))
        .map(|own| field_of(&own[0]).into())
        .collect()
}

/// What a model learns from, before any projection. A rule is its author's own choice.
async fn inputs(run: &Run<'_>) -> Result<Vec<Column>> {
    Ok(match run.settings.choice(&INPUTS) {
        _ if run.job().await?.model.is_written => Vec::new(),
        Inputs::Pca | Inputs::Autoencoder => run.usage().await?.used().cloned().collect(),
        _ => run.input_columns().await?,
    })
}

pub async fn seen(case: &Case<'_>) -> Result<Vec<Finding>> {
    let (probe, mut ordinary, mut findings) =
        (Probe::new(case), inputs(&case.run).await?, Vec::new());
    let mut leaking = Vec::new();
    for (risk, columns) in risk::sorted(&case.run, &ordinary).await? {
        ordinary.retain(|own| columns.iter().all(|risky| risky.name != own.name));
        let finding = risky(case, &probe, risk, &columns).await?;
        leaking.extend(
            columns
                .into_iter()
                .filter(|_| finding.as_ref().is_some_and(|own| own.severity == Severity::Warning)),
        );
        findings.extend(finding);
    }
    // Leaks cover for each other, so switching off just one would change nothing.
    if findings.iter().filter(|own| own.severity == Severity::Warning).count() > 1 {
        let fix = case.fix(
            "Switch off all that are warned of",
            risk::switched_off(&case.run.settings, &leaking),
        );
        findings
            .iter_mut()
            .filter(|own| own.severity == Severity::Warning)
            .for_each(|own| own.fix = Some(fix.clone()));
    }
    if case.marked.answers.len() >= FEWEST_ROWS {
        findings.extend(giveaway(case, &probe, &ordinary).await?);
    }
    Ok(findings)
}

async fn risky(
    case: &Case<'_>,
    probe: &Probe<'_, '_>,
    risk: Risk,
    columns: &[Column],
) -> Result<Option<Finding>> {
    let Some(alone) = probe.alone(columns).await? else { return Ok(None) };
    let (leaning, kind) = (probe.leaning(columns).await?, risk.choice());
    let fix = case.fix("Switch off", risk::switched_off(&case.run.settings, columns));
    let (gives_away, leans) = (alone.skill >= TELLING, leaning >= LEANING);
    // What is on unasked is only suspect if the other features cannot do without it.
    let is_unasked =
        risk != Risk::Label && columns.iter().all(|column| column.role == Role::Feature);
    if is_unasked && !gives_away && !leans {
        return Ok(None);
    }
    let is_serious = (gives_away || leans) && (!is_unasked || case.fall(&fix).await >= NOTICEABLE);
    let title = match risk {
        Risk::Label => "A column restates the label".into(),
        _ if gives_away => format!("The label is given away by {}", kind.label),
        _ if leans => format!("The model leans on {}", kind.label),
        _ => format!("The model sees {}", kind.label),
    };
    let names = fields(columns);
    let what = match names.len() {
        1 => format!("{} alone", spoken(&alone.column)),
        _ => format!("{} alone, and above all {}", kind.label, spoken(&alone.column)),
    };
    let use_made = match leans {
        true => format!("Shuffling that costs the model {}.", decimal(leaning)),
        false => "This model makes little use of that, but another would.".into(),
    };
    let text = format!(
        "From {what}, a small tree gets {}. {use_made} {}",
        case.said(alone.score),
        risk.why()
    );
    let finding = Finding::note(kind.key, title, text, Picture::Column(alone.column.name));
    Ok(Some(Finding { columns: names, ..finding }.warning_if(is_serious).fixed_by(fix)))
}

async fn giveaway(
    case: &Case<'_>,
    probe: &Probe<'_, '_>,
    columns: &[Column],
) -> Result<Option<Finding>> {
    let least = if case.marked.measure == Measure::R2 { GIVING_A_NUMBER_AWAY } else { TELLING };
    let (mut telling, mut best, mut runner_up) = (Vec::new(), None::<Alone>, 0f64);
    for field in columns.chunk_by(|a, b| field_of(a) == field_of(b)) {
        match probe.alone(field).await? {
            Some(alone) if alone.skill >= least => {
                telling.extend_from_slice(field);
                best = best.filter(|best| best.skill >= alone.skill).or(Some(alone));
            }
            other => runner_up = runner_up.max(other.map_or(0.0, |alone| alone.skill)),
        }
    }
    let Some(best) = best else { return Ok(None) };
    let names = fields(&telling);
    let has_others = telling.len() < columns.len() && !case.is_toy;
    let fix = has_others
        .then(|| case.fix("Switch off", risk::switched_off(&case.run.settings, &telling)));
    // A stray column leaks alone. Where many agree, the classes really differ.
    let is_stray = match best.sure_skill >= TELLING {
        true => names.len() <= 3,
        false => names.len() == 1 && runner_up < RIVALLING,
    };
    let fall = match &fix {
        Some(fix) if is_stray => case.fall(fix).await,
        _ => 0.0,
    };
    let noise = case.marked.noise(case.score - fall);
    let is_serious = fall
        >= if best.skill >= GIVING_AWAY { NOTICEABLE.max(noise) } else { LARGE.max(2.0 * noise) };
    if !is_serious && best.skill < GIVING_AWAY {
        return Ok(None);
    }
    let meaning = match names.len() {
        _ if is_serious && follows_rows(&best.column) => "It rises from row to row, so it may only count the rows or tell the time.".into(),
        2.. if is_serious => format!("Only {} do so well. Ask whether they were made from the label, and whether they would be known in time.", list(&names)),
        _ if is_serious => "The other features fall well short. Ask whether it was made from the label, and whether it would be known in time.".into(),
        1 => "The task is an easy one, and a rule may be all that it needs.".into(),
        all => format!("{all} features do about as well, so the task is an easy one, or the recordings differ in more than their class."),
    };
    let title =
        if is_serious { "One feature gives the label away" } else { "One feature is enough" };
    let text = format!(
        "From {} alone, a small tree gets {}. {meaning}",
        spoken(&best.column),
        case.said(best.score)
    );
    let finding = Finding::note("one_feature", title, text, Picture::Column(best.column.name));
    Ok(Some(Finding { columns: names, ..finding }.warning_if(is_serious).fixed_by(fix)))
}

fn follows_rows(column: &Column) -> bool {
    let rows = column.values.len() as u32;
    (1..rows).filter(|&row| column.usable(row) > column.usable(row - 1)).count() as f64
        > 0.95 * f64::from(rows)
}

/// The risky columns that no model sees, other than the label and those that the pipeline adds.
async fn unseen(run: &Run<'_>) -> Result<Vec<(Risk, Vec<Column>)>> {
    let (usage, labelled, seen) = (run.usage().await?, run.labelled().await?, inputs(run).await?);
    let label = match &labelled.method {
        crate::experiment::labels::Method::Column(name) => {
            usage.table.find(name).map(|column| column.name.as_str())
        }
        _ => None,
    };
    let seen: rustc_hash::FxHashSet<&str> =
        seen.iter().map(|column| column.name.as_str()).collect();
    let is_unseen = |column: &&Column| {
        let name = column.name.as_str();
        !seen.contains(name)
            && !["label", "file", "split", "point"].contains(&name)
            && label != Some(name)
            && labelled.number.as_deref() != Some(name)
    };
    let mut risks =
        risk::sorted(run, &Vec::from_iter(usage.table.columns.iter().filter(is_unseen).cloned()))
            .await?;
    risks.retain(|(risk, _)| *risk != Risk::Ttl);
    Ok(risks)
}

fn left_out_note(risks: &[(Risk, Vec<Column>)], picture: Picture) -> Option<Finding> {
    let sentence = |(risk, columns): &(Risk, Vec<Column>)| {
        let why = match columns[0].role.why_left_out() {
            Some(why) if *risk != Risk::Label => why,
            _ => "It was used to make the label, or each of its values has just one class.",
        };
        let names = fields(columns);
        format!("{}{}: {why}", if names.len() > 1 { "Each of " } else { "" }, list(&names))
    };
    let text = Vec::from_iter(risks.iter().map(sentence)).join("\n");
    let columns = risks.iter().flat_map(|(_, columns)| fields(columns)).collect();
    (!risks.is_empty()).then(|| Finding {
        columns,
        ..Finding::note("left_out", "Risky columns are left out", text, picture)
    })
}

pub async fn left_out(case: &Case<'_>) -> Result<Option<Finding>> {
    if case.fit.job.model.is_written {
        return Ok(None);
    }
    let (risks, probe) = (unseen(&case.run).await?, Probe::new(case));
    let mut bars = vec![("This model".to_string(), case.score)];
    for (risk, columns) in &risks {
        let alone = probe.alone(columns).await?;
        bars.extend(alone.map(|alone| (capitalised(risk.choice().label) + " alone", alone.score)));
    }
    bars.push(("Baseline".into(), case.marked.baseline()));
    let caption =
        format!("The {} that a small tree would get from what was left out.", case.marked.name());
    Ok(left_out_note(&risks, Picture::bars(caption, Unit::Plain, bars)))
}

/// How well a detector tells the normal classes from the others, if there are both.
async fn auc(run: &Run<'_>) -> Option<f64> {
    let Scores::Anomalies(scores) = run.scores(&run.fit().await.ok()?).await.ok()? else {
        return None;
    };
    Some(scores.auc).filter(|auc| !auc.is_nan())
}

/// What a model sees that learns from no label. Only a detector has a score to inflate.
pub async fn without_a_label(run: &Run<'_>) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for (risk, columns) in risk::sorted(run, &inputs(run).await?).await? {
        let (kind, names) = (risk.choice(), fields(&columns));
        let text = format!("What it finds may be no more than {}. {}", list(&names), risk.why());
        let finding = Finding::note(
            kind.key,
            format!("The model sees {}", kind.label),
            text,
            Picture::Column(columns[0].name.clone()),
        );
        let mut fix = None;
        if let Some(before) = auc(run).await {
            let own = Fix::new("Switch off", risk::switched_off(&run.settings, &columns), before);
            fix = Some(Fix { after: auc(&own.applied_to(run)).await, ..own });
        }
        // With nothing left to see, it could only guess.
        let is_serious =
            fix.as_ref().is_some_and(|fix| fix.before - fix.after.unwrap_or(0.5) >= LEANING);
        findings.push(Finding { columns: names, ..finding }.warning_if(is_serious).fixed_by(fix));
    }
    let risks = unseen(run).await?;
    let sizes = risks
        .iter()
        .map(|(risk, columns)| (capitalised(risk.choice().label), columns.len() as f64));
    findings.extend(left_out_note(
        &risks,
        Picture::bars("Columns left out, by kind.", Unit::Plain, sizes),
    ));
    Ok(findings)
}
