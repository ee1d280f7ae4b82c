//! ROC and precision-recall curves, with a threshold that can be dragged along them.

use crate::base::words::decimal;
use crate::base::words::list;
use crate::base::{Result, Unit, pause};
use crate::evaluate::{Cut, Ranking};
use crate::experiment::anomalies::{CUTOFF, NOTHING_TO_DETECT};
use crate::experiment::scores::THRESHOLD;
use crate::learn::Task;
use crate::panels::Scene;
use crate::plot::{
    Align, Axis, Chart, Drag, Figure, Handle, Ink, LegendEntry, Mark, Series, Size, Text,
};
use crate::refuse;
use crate::settings::Choices;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Roc,
    PrecisionRecall,
}

impl Kind {
    fn point(self, ranking: &Ranking, cut: &Cut) -> (f64, f64) {
        match self {
            Self::Roc => (ranking.false_positive_rate(cut), ranking.recall(cut)),
            Self::PrecisionRecall => (ranking.recall(cut), ranking.precision(cut)),
        }
    }

    fn area(self, ranking: &Ranking) -> f64 {
        if self == Self::Roc { ranking.auc() } else { ranking.average_precision() }
    }

    /// The cuts that lie visibly apart.
    fn cuts(self, ranking: &Ranking) -> Vec<Cut> {
        let mut cuts = ranking.cuts.clone();
        let coarse = |cut: &Cut| {
            <[f64; 2]>::from(self.point(ranking, cut)).map(|share| (share * 400.0) as i32)
        };
        cuts.dedup_by_key(|cut| coarse(cut));
        cuts
    }

    pub fn curve(self, ranking: &Ranking) -> Vec<(f64, f64)> {
        let points: Vec<_> =
            self.cuts(ranking).iter().map(|cut| self.point(ranking, cut)).collect();
        match self {
            Self::Roc => [(0.0, 0.0)].into_iter().chain(points).collect(),
            // Precision holds from the recall before, which is how its area is taken.
            Self::PrecisionRecall => [0.0]
                .into_iter()
                .chain(points.iter().map(|point| point.0))
                .zip(&points)
                .flat_map(|(from, &to)| [(from, to.1), to])
                .collect(),
        }
    }

    pub fn chart(self, size: Size, legend: &[LegendEntry]) -> Chart {
        let axis = |name: &str| Axis::new(name, Unit::Share, None, [-0.015, 1.015]);
        let (x, y) = if self == Self::Roc {
            ("False-positive rate", "Recall")
        } else {
            ("Recall", "Precision")
        };
        let mut chart = Chart::new(size, axis(x), axis(y), legend);
        if self == Self::Roc {
            chart.figure.marks.extend(Mark::dashes(
                chart.frame.place(0.0, 0.0),
                chart.frame.place(1.0, 1.0),
                Ink::Text.at(0.3),
                1.0,
            ));
        }
        chart
    }
}

pub async fn draw(scene: &Scene<'_>, kind: Kind, size: Size) -> Result<Figure> {
    let (run, fit, labelled) = (&scene.run, scene.run.fit().await?, &scene.labelled);
    // The last curve is the one that the threshold is on.
    let mut curves: Vec<(Option<u32>, Ranking)> = Vec::new();
    let (setting, threshold, about) = match fit.job.task {
        Task::Anomaly => {
            let detection = run.detection(&fit).await?;
            curves.push((None, detection.ranking(&labelled.codes)));
            (
                &CUTOFF,
                detection.threshold.next_up(),
                "The classes that are not normal against those that are".into(),
            )
        }
        Task::Classification => {
            let (part, positive) = (run.live_part().await?, run.positive_class().await?);
            let predictions = run.predictions(&fit, part).await?;
            let others = (0..labelled.classes.len() as u32)
                .filter(|&class| class != positive && labelled.classes.len() > 2);
            for class in others.chain([positive]) {
                curves.push((Some(class), predictions.ranking(class, &labelled.codes)));
                pause().await;
            }
            let is_idle = labelled.classes.len() > 2 && run.decision(&fit).await?.is_none();
            let idle = if is_idle {
                "The likeliest class wins until you set a threshold, so the scores elsewhere differ from the dot's. "
            } else {
                ""
            };
            let about = format!(
                "{idle}Each class against the rest, on {} rows; the heavy curve is {}",
                part.choice().key,
                labelled.class_name(positive)
            );
            (&THRESHOLD, run.decision(&fit).await?.map_or(0.5, |decision| decision.1), about)
        }
        _ => refuse!("This needs a model that scores classes."),
    };
    let is_scored = |(_, ranking): &(Option<u32>, Ranking)| !ranking.auc().is_nan();
    if !curves.last().is_some_and(is_scored) {
        if fit.job.task == Task::Anomaly {
            refuse!("{NOTHING_TO_DETECT}");
        }
        refuse!(
            "The scored rows need both positive and other rows. Add labels, or choose another positive class."
        );
    }
    curves.retain(is_scored);
    let entry = |(class, ranking): &(Option<u32>, Ranking)| {
        let name = format!("{} {}", decimal(kind.area(ranking)), labelled.class_name((*class)?));
        Some(LegendEntry {
            series: Series::Class((*class)?),
            name,
            rows: ranking.cuts.last()?.hits as usize,
        })
    };
    let legend: Vec<LegendEntry> = curves.iter().filter_map(entry).collect();
    let mut chart = kind.chart(size, &legend);
    for (place, (class, ranking)) in curves.iter().enumerate() {
        let ink = class.map_or(Ink::Accent, |class| Series::Class(class).into());
        let curve = if place + 1 == curves.len() {
            chart.curve(kind.curve(ranking), ink, 3.0)
        } else {
            chart.curve(kind.curve(ranking), ink.at(0.7), 1.2)
        };
        chart.figure.marks.extend(curve);
    }

    let (ranking, frame) = (&curves[curves.len() - 1].1, &chart.frame);
    let place = |cut: &Cut| {
        let (x, y) = kind.point(ranking, cut);
        frame.place(x, if y.is_nan() { 1.0 } else { y })
    };
    let (cut, is_anomaly) = (ranking.at(threshold), fit.job.task == Task::Anomaly);
    let (at, is_right) = (place(&cut), place(&cut).0 > frame.area.centre().0);
    let label = Text::new(
        (at.0 + if is_right { -12.0 } else { 12.0 }, (at.1 + 14.0).min(frame.area.bottom - 8.0)),
        format!("threshold {}", Unit::Plain.format(threshold)),
    );
    chart.figure.overlay.extend([
        Mark::dot(at, 8.0, Ink::Surface),
        Mark::dot(at, 6.0, Ink::Text),
        label.bold().align(if is_right { Align::End } else { Align::Start }).into(),
    ]);
    let stops = kind
        .cuts(ranking)
        .iter()
        .map(|cut| (place(cut), if is_anomaly { cut.threshold.next_down() } else { cut.threshold }))
        .collect();
    chart.figure.handles.push(Handle::new(frame.area, setting.key, Drag::Along(stops)));

    let (title, area) = if kind == Kind::Roc {
        ("ROC", "AUC")
    } else {
        ("Precision and recall", "average precision")
    };
    let [recall, precision, rate] =
        [ranking.recall(&cut), ranking.precision(&cut), ranking.false_positive_rate(&cut)]
            .map(|share| Unit::Share.format(share));
    let caption = format!(
        "{about}, with {area} {}. At the dot, which can be dragged: recall {recall}, precision {precision}, false positives {rate}.",
        decimal(kind.area(ranking))
    );
    let summary = format!(
        "{title} curves, with their areas: {}.",
        list(&curves.iter().map(|(_, ranking)| decimal(kind.area(ranking))).collect::<Vec<_>>())
    );
    Ok(chart.figure.described(title, caption, summary))
}
