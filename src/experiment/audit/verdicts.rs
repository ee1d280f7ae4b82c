//! Whether the score itself says much, and of what.

use super::{BY_CHANCE, Case, Finding, LOOKS, Picture};
use crate::base::words::{count, decimal, list, percent};
use crate::base::{NONE, Order, Result, Unit};
use crate::evaluate::split::Part;
use crate::evaluate::{Classification, Measure};
use crate::experiment::scores::Scores;
use crate::learn::tree::MIN_SAMPLES_LEAF;

/// Validation rows.
const FEW_OF_A_CLASS: usize = 10;
const TOO_FEW_OF_A_CLASS: usize = 5;
const TOO_FEW: usize = 20;
const WIDE_GAP: f64 = 0.1;
const SEVERAL_LOOKS: usize = 2;
const MANY_LOOKS: usize = 5;

pub async fn findings(case: &Case<'_>) -> Result<Vec<Finding>> {
    let all = [
        baseline(case),
        units(case).await?,
        few_rows(case),
        missed(case),
        gap(case).await?,
        looks(case),
        captures(case).await?,
    ];
    Ok(all.into_iter().flatten().collect())
}

fn baseline(case: &Case) -> Option<Finding> {
    let is_no_better = |measure| {
        let marked = case.marked.by(measure);
        let margin =
            if measure == Measure::R2 { 0.02 } else { BY_CHANCE * marked.noise(marked.baseline()) };
        marked.score() <= marked.baseline().max(0.0) + margin
    };
    let (measure, answer) = match case.marked.measure {
        Measure::R2 if is_no_better(Measure::R2) => (Measure::R2, "the mean"),
        Measure::R2 => return None,
        _ if is_no_better(Measure::Accuracy) && is_no_better(Measure::BalancedAccuracy) => {
            (Measure::Accuracy, case.labelled.class_name(case.marked.usual as u32))
        }
        _ => return None,
    };
    let marked = case.marked.by(measure);
    let text = format!(
        "The model gets {} {}, and always answering {answer} gets {}. On {}, it has shown no more than chance would.",
        marked.name(),
        decimal(marked.score()),
        decimal(marked.baseline()),
        count(marked.answers.len(), case.labelled.dataset.noun)
    );
    let bars = [("This model", marked.score()), ("Baseline", marked.baseline())];
    let picture =
        Picture::bars(format!("The {} on validation rows.", marked.name()), Unit::Plain, bars);
    Some(
        Finding::note("baseline", "No better than the baseline", text, picture)
            .warning_if(!case.is_toy),
    )
}

/// A model of logs can miss the largest numbers by more than all the others are worth.
async fn units(case: &Case<'_>) -> Result<Option<Finding>> {
    let Scores::Numbers(parts) = case.run.scores(&case.fit).await? else { return Ok(None) };
    let (live, baseline) = (parts.live().1, parts.baseline.plain.rmse);
    let text = format!(
        "It gets {}, but its RMSE is {}, and always answering the mean gives {}. It is right about the order of size, and far off on a few rows. Report both.",
        case.said(case.score),
        live.unit.format(live.plain.rmse),
        live.unit.format(baseline)
    );
    let picture = Picture::bars(
        "The RMSE on validation rows.",
        live.unit,
        [("This model", live.plain.rmse), ("Baseline", baseline)],
    );
    let applies = case.marked.is_of_logs && case.score > 0.0 && live.plain.rmse > baseline;
    Ok(applies.then(|| {
        Finding::note("units", "Without logs, it is worse than the baseline", text, picture)
            .warning_if(live.plain.rmse > 2.0 * baseline)
    }))
}

fn few_rows(case: &Case) -> Option<Finding> {
    let (labelled, rows) = (&case.labelled, case.marked.answers.len());
    let sizes = labelled.class_counts(case.marked.answers.iter().map(|answer| answer.row));
    let mut sizes: Vec<(&str, usize)> =
        labelled.classes.iter().map(String::as_str).zip(sizes).collect();
    sizes.order_by(|size| size.1);
    let has_classes = case.marked.measure != Measure::R2;
    let rare = sizes.iter().filter(|size| has_classes && size.1 < FEW_OF_A_CLASS);
    let rare: Vec<String> = rare.map(|(name, rows)| format!("{name} ({rows})")).collect();
    let judged = sizes.iter().filter(|size| size.1 >= TOO_FEW_OF_A_CLASS).count();
    let text = match rare.is_empty() {
        _ if rows >= TOO_FEW && case.marked.has_one_class() => "All the validation rows are of one class, so the score says nothing of the others. Choose another split.".into(),
        _ if rows < TOO_FEW => format!(
            "The score rests on {}, so each one moves it by {}. Add data, or cross-validate.",
            count(rows, labelled.dataset.noun),
            percent(1.0 / rows as f64)
        ),
        false => format!(
            "These have under {FEW_OF_A_CLASS} validation rows, so their precision and recall are mostly luck: {}.",
            list(&rare)
        ),
        true => return None,
    };
    let picture = Picture::bars(
        "Validation rows of each class.",
        Unit::Plain,
        sizes.iter().map(|&(name, rows)| (name, rows as f64)),
    );
    let is_serious = !case.is_toy && (rows < TOO_FEW || has_classes && judged < 2);
    Some(Finding::note("few_rows", "Too few rows to judge", text, picture).warning_if(is_serious))
}

/// A good overall score can hide a class that is never found.
fn missed(case: &Case) -> Option<Finding> {
    if case.marked.measure == Measure::R2 {
        return None;
    }
    let classes = &case.labelled.classes;
    let pairs = case.marked.answers.iter().map(|own| (own.actual as u32, own.given as u32));
    let scores = classes.iter().zip(Classification::score(pairs, classes.len()).per_class);
    let judged = scores.filter(|(_, own)| own.rows >= FEW_OF_A_CLASS);
    let recalls = Vec::from_iter(judged.map(|(name, own)| (name.as_str(), own.recall)));
    let lost = Vec::from_iter(recalls.iter().filter(|own| own.1 == 0.0).map(|own| own.0));
    let text = format!(
        "It finds no validation row of {}, which {} hides. Report the recall of each class. Equal class weights or a richer model may help.",
        list(&lost),
        case.said(case.score)
    );
    let picture = Picture::bars("The recall of each class.", Unit::Plain, recalls.iter().copied());
    (!lost.is_empty() && recalls.len() > lost.len() + 1)
        .then(|| Finding::note("missed_class", "Some classes are never found", text, picture))
}

async fn gap(case: &Case<'_>) -> Result<Option<Finding>> {
    let (run, fit) = (&case.run, &case.fit);
    let learnt = run.predictions(fit, Part::Training).await?;
    let training = run.mark(fit, &learnt, run.decision(fit).await?).await?.score();
    let text = format!(
        "It gets {} on the rows that it learnt from, and {} on the others. It has learnt their quirks too: a plainer model or more data may do as well or better.",
        case.said(training),
        decimal(case.score)
    );
    let bars =
        [("Training", training), ("Validation", case.score), ("Baseline", case.marked.baseline())];
    let picture = Picture::bars(
        format!("The {} on both sides of the split.", case.marked.name()),
        Unit::Plain,
        bars,
    );
    let has_leaves =
        fit.job.model.settings.iter().any(|setting| setting.key == MIN_SAMPLES_LEAF.key);
    let leaf = run.settings.whole(&MIN_SAMPLES_LEAF) * 5;
    let fix = has_leaves
        .then(|| case.fix(&format!("Ask for leaves of {leaf} rows"), [(&MIN_SAMPLES_LEAF, leaf)]));
    Ok((training - case.score >= WIDE_GAP)
        .then(|| Finding::note("gap", "The model overfits", text, picture).fixed_by(fix)))
}

fn looks(case: &Case) -> Option<Finding> {
    let looks = case.run.settings.whole(&LOOKS);
    // The expected best of that many normal draws, roughly.
    let luck = |looks: usize| {
        (2.0 * libm::log(looks as f64)).sqrt() * 0.75 * case.marked.noise(case.score)
    };
    let text = format!(
        "The test score has been shown {}. Keeping the best of that many adds about {} by luck alone, so say so in your report, or test on new data.",
        count(looks, "time"),
        decimal(luck(looks.max(1)))
    );
    let mut counts = vec![1, 2, 5, 10, 20, looks.max(1)];
    counts.order_by(|&own| own);
    counts.dedup();
    let bars = counts.into_iter().map(|own| (count(own, "look"), luck(own)));
    let picture = Picture::bars(
        "What the luckiest of several equally good models gains on this many rows.",
        Unit::Plain,
        bars,
    );
    (looks >= SEVERAL_LOOKS).then(|| {
        Finding::note("looks", "The test rows have been used again", text, picture)
            .warning_if(looks >= MANY_LOOKS)
    })
}

async fn captures(case: &Case<'_>) -> Result<Option<Finding>> {
    let (labelled, files) = (&case.labelled, case.run.files().await?);
    let sources = labelled
        .codes
        .iter()
        .zip(labelled.dataset.origins.iter())
        .filter(|(class, _)| **class != NONE);
    let mut sources: Vec<(u32, u32)> =
        sources.map(|(&class, origin)| (class, origin.file)).collect();
    sources.dedup();
    sources.order_by(|&own| own);
    sources.dedup();
    let of_classes = || sources.chunk_by(|a, b| a.0 == b.0);
    let is_alone = |file: u32| sources.iter().filter(|source| source.1 == file).count() == 1;
    let lonely = of_classes().filter(|own| own.len() == 1 && is_alone(own[0].1));
    let lonely: Vec<&str> = lonely.map(|own| labelled.class_name(own[0].0)).collect();
    if lonely.is_empty() || files.data.len() < 2 || case.marked.measure == Measure::R2 {
        return Ok(None);
    }
    let (title, who) = match lonely.len() == labelled.classes.len() {
        true => ("Each class comes from one capture", "Each class".into()),
        false => ("Some classes come from one capture", format!("Each of {}", list(&lonely))),
    };
    let text = format!(
        "{who} is a file of its own, so the model may be telling networks, devices or days apart. Record each class again as NAME-2, label by the file without its number, and split by file."
    );
    let bars = of_classes().map(|own| (labelled.class_name(own[0].0), own.len() as f64));
    Ok(Some(Finding::note(
        "one_capture",
        title,
        text,
        Picture::bars("Files that hold each class.", Unit::Plain, bars),
    )))
}
