//! Pinned runs beside the one on screen.

use super::curves::Kind;
use crate::base::words::decimal;
use crate::base::words::{list, shorten};
use crate::base::{Result, Unit};
use crate::experiment::catalog::SAMPLE;
use crate::experiment::fit::Fit;
use crate::experiment::scores::Scores;
use crate::experiment::variants::{PIN, frozen, run_names};
use crate::experiment::{Run, link};
use crate::learn::{MODEL, Task};
use crate::panels::{Scene, Sheet, SheetLine};
use crate::plot::{Figure, LegendEntry, Series, Size, Target};
use crate::refuse;

struct Entry<'a> {
    name: String,
    /// The index of its pin; `None` for the run on screen.
    pin: Option<usize>,
    run: Run<'a>,
    fit: Result<Fit>,
}

async fn entries<'a>(scene: &Scene<'a>) -> Result<Vec<Entry<'a>>> {
    let settings = &scene.run.settings;
    let current = frozen(&settings.with(&MODEL, scene.run.job().await?.model.key));
    let mut fragments: Vec<(Option<usize>, &str)> = settings
        .indexed(&PIN)
        .into_iter()
        .map(|(index, fragment)| (Some(index), fragment))
        .collect();
    fragments.extend(
        fragments.iter().all(|(_, pinned)| *pinned != current).then_some((None, current.as_str())),
    );
    let all: Vec<_> = fragments
        .iter()
        .map(|(_, fragment)| link::parse(fragment).0.with(&SAMPLE, settings.get(&SAMPLE)))
        .collect();
    let mut entries = Vec::new();
    for (((pin, _), own), name) in fragments.iter().zip(&all).zip(run_names(&all)) {
        let run = scene.run.with_settings(own.clone());
        entries.push(Entry { name, pin: *pin, fit: run.fit().await, run });
    }
    Ok(entries)
}

pub async fn table(scene: &Scene<'_>) -> Result<Sheet> {
    let mut lines = Vec::new();
    for (place, Entry { name, pin, run, fit }) in (0..).zip(entries(scene).await?) {
        let cells = match &fit {
            Err(problem) => vec![shorten(&problem.0, 60)],
            Ok(fit) => {
                let scores = match run.scores(fit).await? {
                    Scores::Classes(parts) => [
                        parts.live().1.accuracy,
                        parts.live().1.balanced_accuracy,
                        parts.live().1.auc,
                    ]
                    .map(decimal),
                    Scores::Numbers(parts) => [
                        format!("R² {}", decimal(parts.live().1.fitted().r2)),
                        String::new(),
                        String::new(),
                    ],
                    Scores::Clusters(scores) => [
                        format!("silhouette {}", decimal(scores.silhouette)),
                        String::new(),
                        String::new(),
                    ],
                    Scores::Projection(scores) => [
                        format!("kept {}", decimal(scores.training_kept)),
                        String::new(),
                        String::new(),
                    ],
                    Scores::Anomalies(scores) => {
                        [format!("{} flagged", scores.flagged), String::new(), decimal(scores.auc)]
                    }
                };
                let predictions = run.predictions(fit, run.live_part().await?).await?;
                let per_row = if fit.job.task.is_supervised() {
                    predictions.seconds / predictions.rows.len() as f64
                } else {
                    f64::NAN
                };
                scores
                    .into_iter()
                    .chain([fit.seconds.get(), per_row].map(|seconds| {
                        if seconds == 0.0 {
                            "too short to time".into()
                        } else {
                            Unit::Seconds.format_to(seconds, 3)
                        }
                    }))
                    .collect()
            }
        };
        let name = if pin.is_some() { name } else { format!("{name} (on screen)") };
        lines.push(SheetLine {
            name,
            series: Some(Series::Cluster(place)),
            cells,
            target: pin.map(|index| Target::Set(vec![(PIN.key_at(index), String::new())])),
        });
    }
    let caption = "Validation scores, and times on this computer. Pin a run, change the model, and pin again. Click a pinned one to drop it.";
    Ok(Sheet::new(
        "Pinned runs",
        caption,
        &["Accuracy", "Balanced", "AUC", "To train", "To predict a row"],
        lines,
    ))
}

pub async fn curves(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let class = scene.labelled.class_name(scene.run.positive_class().await?);
    let (mut legend, mut curves) = (Vec::new(), Vec::new());
    for (place, Entry { name, run, fit, .. }) in (0..).zip(entries(scene).await?) {
        let Some(fit) = fit.ok().filter(|fit| fit.job.task == Task::Classification) else {
            continue;
        };
        let labelled = run.labelled().await?;
        let Some(code) = labelled.classes.iter().position(|own| own == class) else { continue };
        let predictions = run.predictions(&fit, run.live_part().await?).await?;
        let ranking = predictions.ranking(code as u32, &labelled.codes);
        legend.push(LegendEntry {
            series: Series::Cluster(place),
            name: format!("{} {name}", decimal(ranking.auc())),
            rows: predictions.rows.len(),
        });
        curves.push(Kind::Roc.curve(&ranking));
    }
    if curves.is_empty() {
        refuse!("This compares models that predict classes.");
    }
    let mut chart = Kind::Roc.chart(size, &legend);
    chart.figure.hits.iter_mut().for_each(|hit| hit.target = Target::Nothing);
    for (entry, curve) in legend.iter().zip(curves) {
        chart.figure.marks.extend(chart.curve(curve, entry.series, 2.0));
    }
    let summary = format!(
        "AUC of each run: {}.",
        list(&legend.iter().map(|entry| &entry.name).collect::<Vec<_>>())
    );
    Ok(chart.figure.described(
        "ROC of the pinned runs",
        format!("For {class} against the rest."),
        summary,
    ))
}
