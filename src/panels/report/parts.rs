//! What is generated for each of the report's seven parts.

use super::html::Writer;
use crate::base::words::{count, decimal, list, percent, thousands};
use crate::base::{Order, Result, Severity, Unit, date_and_time};
use crate::evaluate::deployment::{Aim, OPERATE};
use crate::evaluate::split::{Part, SPLIT_SEED};
use crate::experiment::audit::LOOKS;
use crate::experiment::catalog::{self, Stage};
use crate::experiment::labels::LABEL;
use crate::experiment::scores::Scores;
use crate::experiment::variants::PIN;
use crate::experiment::view::{FIGURES, REPORT_PANELS};
use crate::handover::saved::{Prose, Saved};
use crate::learn::{SEED, Task};
use crate::panels::{Scene, evidence, overview, scores};
use crate::plot::Size;
use crate::settings::{Choices, Kind, Panel, UNSET};

const FIGURE: Size = Size { width: 680.0, height: 340.0 };
const MOST_LINES: usize = 40;

pub async fn write(scene: &Scene<'_>, part: usize, out: &mut Writer) -> Result<()> {
    match part {
        0 => problem(scene, out).await?,
        1 => data(scene, out).await?,
        2 => method(scene, out).await?,
        3 => protocol(scene, out).await?,
        4 => results(scene, out).await?,
        5 => errors(scene, out).await?,
        _ => scope(scene, out).await?,
    }
    let (settings, job) = (&scene.run.settings, scene.run.job().await?);
    let mut chosen = settings.choices::<Panel>(&FIGURES);
    chosen.extend(
        (!settings.is_set(&FIGURES) && !settings.indexed(&PIN).is_empty()).then_some(Panel::Paired),
    );
    let own = job
        .model
        .panels(job.task)
        .iter()
        .copied()
        .take(2)
        .filter(|&panel| part == 2 && panel != Panel::Try);
    let placed = REPORT_PANELS
        .iter()
        .filter(|(panel, own)| *own == part && chosen.contains(panel))
        .map(|own| own.0);
    for panel in own.chain(placed) {
        // The usual figures are a list for every kind of model, and those that do not apply are left out.
        let written = async {
            match crate::panels::is_sheet(panel) {
                true => out.sheet(crate::panels::sheet(scene, panel).await?),
                false => out
                    .figure(panel.choice().key, crate::panels::figure(scene, panel, FIGURE).await?),
            }
            Ok(())
        };
        let written: Result<()> = written.await;
        if let Some(problem) = written
            .err()
            .filter(|_| !FIGURES.default.split(',').any(|key| key == panel.choice().key))
        {
            out.remark(false, panel.choice().label, &format!("It could not be made. {problem}"));
        }
    }
    Ok(())
}

async fn problem(scene: &Scene<'_>, out: &mut Writer) -> Result<()> {
    let (run, job, noun) = (&scene.run, scene.run.job().await?, scene.noun());
    out.paragraph(match (job.task, &job.target) {
        (_, Some(target)) => format!("The task is to predict {} for each {noun}.", target.name),
        (Task::Classification, _) => format!(
            "The task is to tell, for each {noun}, which of {} it is: {}.",
            count(scene.labelled.classes.len(), "class"),
            list(&scene.labelled.classes)
        ),
        (Task::Anomaly, _) => {
            format!("The task is to flag each {noun} that is unlike the normal ones.")
        }
        (Task::Clustering, _) => {
            format!("The task is to find groups of {} that are alike.", scene.nouns())
        }
        _ => format!("The task is to describe each {noun} by a few numbers."),
    });
    let aim: Aim = run.settings.choice(&OPERATE);
    if let Some(amount) = aim.amount() {
        out.paragraph(format!(
            "The operating point is chosen on validation rows, for {} ({}: {}).",
            aim.choice().label.to_lowercase(),
            amount.label.to_lowercase(),
            run.settings.get(amount)
        ));
    }
    Ok(())
}

async fn data(scene: &Scene<'_>, out: &mut Writer) -> Result<()> {
    let (run, labelled) = (&scene.run, &scene.labelled);
    let (overview, saved, dataset) =
        (overview::answer(run).await?, Saved::of(run, &Prose::default()).await?, &labelled.dataset);
    let times = || dataset.origins.iter().filter(|origin| origin.time_ns != crate::table::NO_TIME);
    let span =
        times().map(|origin| origin.time_ns).min().zip(times().map(|origin| origin.end_ns).max());
    let span = span.map(|(from, to)| {
        format!(
            ", over {} from {} UTC",
            Unit::Seconds.format(to.saturating_sub(from) as f64 / 1e9),
            date_and_time(from, "%F %H:%M")
        )
    });
    let source = overview
        .labels
        .iter()
        .find(|(key, _)| *key == overview.label)
        .map_or(run.settings.get(&LABEL), |own| &own.1);
    let source =
        source.strip_prefix("The ").map_or(format!("“{source}”"), |rest| format!("the {rest}"));
    out.paragraph(format!(
        "There are {} from {}{}. The label comes from {source}.",
        count(dataset.len(), scene.noun()),
        count(overview.files.len(), "file"),
        span.unwrap_or_default()
    ));
    let file = |(file, input): (&overview::FileSummary, &crate::handover::saved::Input)| {
        let skipped = file
            .account
            .skipped
            .iter()
            .map(|(why, number)| format!("{} {why}", thousands(*number)));
        vec![
            file.name.clone(),
            count(file.account.read, &file.noun),
            Vec::from_iter(skipped).join("; "),
            input.sha256[..16].into(),
        ]
    };
    if !saved.inputs.is_empty() {
        out.table(
            "The inputs",
            &["File", "Read", "Skipped", "SHA-256 starts with"],
            overview.files.iter().zip(&saved.inputs).map(file),
        );
    }
    let sizes = labelled.class_counts(0..dataset.len() as u32);
    if labelled.number.is_none() && sizes.len() > 1 {
        let all = sizes.iter().sum::<usize>() as f64;
        let class = |(name, &rows): (&String, &usize)| {
            vec![name.clone(), thousands(rows), percent(rows as f64 / all)]
        };
        out.table(
            "The classes, and their base rates in this data",
            &["Class", "Rows", "Share"],
            labelled.classes.iter().zip(&sizes).take(MOST_LINES).map(class),
        );
    }
    for notice in overview
        .notices
        .iter()
        .filter(|notice| notice.severity == Severity::Warning)
        .take(MOST_LINES)
    {
        out.paragraph(&notice.text);
    }
    Ok(())
}

async fn method(scene: &Scene<'_>, out: &mut Writer) -> Result<()> {
    let (run, fit) = (&scene.run, scene.run.fit().await?);
    let (model, features) = (fit.job.model, &fit.recipe().features);
    let mut names = Vec::from_iter(
        features.iter().map(|own| own.column.family.as_deref().unwrap_or(&own.column.name)),
    );
    names.dedup();
    let more = names.split_off(names.len().min(100)).len();
    out.remark(false, model.label, model.help);
    out.paragraph(format!(
        "It sees {}: {}{}.",
        count(features.len(), "feature"),
        names.join(", "),
        if more > 0 { format!(" and {more} more") } else { String::new() }
    ));
    let settings = out.pseudonyms.settings(&run.settings);
    let changed = settings.iter().filter(|(key, _)| {
        catalog::stage_of(key) < Stage::View && model.all_settings().all(|own| own.key != *key)
    });
    let own = model
        .all_settings()
        .filter(|own| !own.key.contains('#'))
        .map(|own| (own.key, settings.get(own)));
    let line = |(key, value): (&str, &str)| {
        let setting = catalog::find(&settings, key);
        let meaning = match setting.map(|own| own.kind) {
            Some(Kind::Number(range)) if value == UNSET => range.unset,
            _ => None,
        };
        vec![
            key.into(),
            setting.map_or("", |own| own.label).into(),
            meaning.unwrap_or(value).into(),
        ]
    };
    out.table(
        "The model's settings, and all others that are not at their defaults",
        &["Key", "Setting", "Value"],
        own.chain(changed).take(100).map(line),
    );
    Ok(())
}

async fn protocol(scene: &Scene<'_>, out: &mut Writer) -> Result<()> {
    let (run, split, settings) = (&scene.run, scene.run.split().await?, &scene.run.settings);
    out.paragraph(scores::answer(scene).await?.method);
    if run.job().await?.task.is_supervised() {
        let [training, validation, test] = [Part::Training, Part::Validation, Part::Test]
            .map(|part| thousands(split.rows(part).len()));
        out.paragraph(format!(
            "{training} rows train, {validation} validate and {test} test. Scaling, imputing and selection are fitted on the training rows alone. \
             The split's seed is {}, and the model's {}. The test score has been shown {}.",
            settings.get(&SPLIT_SEED), settings.get(&SEED), count(settings.whole(&LOOKS), "time")
        ));
    }
    let audit = run.audit(false).await?;
    out.paragraph(format!(
        "The audit has {} and {}.",
        count(audit.warnings().count(), "warning"),
        count(audit.findings.len() - audit.warnings().count(), "note")
    ));
    for finding in &audit.findings {
        let fix = finding.fix.as_ref().and_then(|fix| {
            Some(format!(
                " {}: {} {} becomes {}.",
                fix.label,
                audit.measure,
                decimal(fix.before),
                decimal(fix.after?)
            ))
        });
        let is_warning = finding.severity == Severity::Warning;
        out.remark(is_warning, &finding.title, &(finding.text.clone() + &fix.unwrap_or_default()));
        if is_warning {
            out.figure(
                &format!("finding-{}", finding.check),
                evidence::finding::draw(scene, finding, Size { height: 220.0, ..FIGURE }).await?,
            );
        }
    }
    Ok(())
}

async fn results(scene: &Scene<'_>, out: &mut Writer) -> Result<()> {
    let card = scores::answer(scene).await?;
    out.table(
        &format!("{}: {}", card.title, card.rows),
        &["Score", "Value"],
        card.facts.into_iter().map(|fact| vec![fact.name, fact.value]),
    );
    card.warning.inspect(|warning| out.paragraph(warning));
    match card.test {
        Some((rows, Some(score))) => {
            out.remark(false, &format!("On the {rows} of the test set"), &format!("{score}."))
        }
        Some((rows, None)) => out.paragraph(format!(
            "The {rows} of the test set have not been scored with these settings."
        )),
        None => {}
    }
    Ok(())
}

async fn errors(scene: &Scene<'_>, out: &mut Writer) -> Result<()> {
    let Scores::Classes(parts) = scene.run.scores(&scene.run.fit().await?).await? else {
        return Ok(());
    };
    let (live, classes) = (parts.live().1, &scene.labelled.classes);
    let line = |(name, own): (&String, &crate::evaluate::ClassScores)| {
        [
            vec![name.clone()],
            [own.precision, own.recall, own.f1].map(decimal).into(),
            vec![thousands(own.rows)],
        ]
        .concat()
    };
    out.table(
        "Each class",
        &["Class", "Precision", "Recall", "F1", "Rows"],
        classes.iter().zip(&live.per_class).take(MOST_LINES).map(line),
    );
    let cells = live.confusion.iter().enumerate().flat_map(|(actual, row)| {
        row.iter().enumerate().map(move |(given, &rows)| (rows, actual, given))
    });
    let mut mistakes =
        Vec::from_iter(cells.filter(|&(rows, actual, given)| rows > 0 && actual != given));
    mistakes.order_by(|mistake| std::cmp::Reverse(mistake.0));
    let mistake = |&(rows, actual, given): &(usize, usize, usize)| {
        vec![classes[actual].clone(), classes[given].clone(), thousands(rows)]
    };
    if classes.len() <= 8 {
        let headings = [&["Actual ↓ predicted →".to_string()], &classes[..]].concat();
        let line = |(name, row): (&String, &Vec<usize>)| {
            [vec![name.clone()], row.iter().map(|&rows| thousands(rows)).collect()].concat()
        };
        out.table("The confusion matrix", &headings, classes.iter().zip(&live.confusion).map(line));
    } else if !mistakes.is_empty() {
        out.table(
            "The commonest mistakes",
            &["Is", "Taken for", "Rows"],
            mistakes.iter().take(10).map(mistake),
        );
    }
    Ok(())
}

async fn scope(scene: &Scene<'_>, out: &mut Writer) -> Result<()> {
    let audit = scene.run.audit(false).await?;
    let open = Vec::from_iter(audit.warnings().map(|finding| finding.title.to_lowercase()));
    if !open.is_empty() {
        out.remark(
            true,
            "The audit's warnings still stand",
            &format!("They are: {}.", list(&open)),
        );
    }
    out.paragraph("The intervals cover chance within this data. They say nothing of another network, another time, or an adversary who adapts.");
    Ok(())
}
