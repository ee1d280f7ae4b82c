//! The same experiment over several seeds, alone or against another.

use super::{Estimate, Study};
use crate::base::Result;
use crate::base::words::shorten;
use crate::evaluate::intervals::Mean;
use crate::evaluate::split::{self, REDEAL};
use crate::experiment::catalog::SAMPLE;
use crate::experiment::marking::SCORING;
use crate::experiment::variants::{PIN, frozen, run_names};
use crate::experiment::{Run, link};
use crate::learn::SEED;
use crate::refuse;
use crate::settings::{Range, Setting};

crate::choices! {
    Vary {
        Both = "both", "Model and rows";
        Model = "model", "Model only";
    }
}

pub const REPEATS: Setting =
    Setting::number("repeats", "Seeds", Range::whole(2, 100).slider(2.0, 20.0))
        .help("How many times the model is fitted, each time with another seed.")
        .default("5");
pub const VARY: Setting = Setting::one_of::<Vary>("vary", "A seed redraws").help(
    "Each seed makes the model's random choices anew. It can also deal the training and validation rows again. The test rows stay put.",
);
pub const TYPED: Setting = Setting::text("scores", "Scores from elsewhere")
    .example("0.61, 0.64, 0.59")
    .help("Scores that you measured some other way, separated by commas, to get their mean and interval.");

fn mean_of(name: impl Into<String>, runs: Vec<f64>) -> Estimate {
    let mean = Mean::of(&runs);
    Estimate {
        name: name.into(),
        score: Some(mean.mean),
        interval: mean.interval(),
        remark: format!("{:.3} ± {:.3}", mean.mean, mean.margin),
        runs,
        ..Estimate::default()
    }
}

impl Run<'_> {
    /// The score of `run` under each of this run's seeds.
    async fn over_seeds(&self, run: &Run<'_>) -> Result<Vec<f64>> {
        let (first, mut scores) = (self.settings.number(&SEED) as u32, Vec::new());
        for repeat in 0..self.settings.whole(&REPEATS) as u32 {
            let deal = if self.settings.choice::<Vary>(&VARY) == Vary::Both { repeat } else { 0 };
            let variant = run.with(&SEED, first.wrapping_add(repeat)).with(&REDEAL, deal);
            scores.push(variant.marked().await?.score());
        }
        Ok(scores)
    }

    pub async fn seeds(&self) -> Result<Study> {
        let run = self.judged().await?;
        let marked = run.marked().await?;
        let own = mean_of(run.job().await?.model.label, run.over_seeds(&run).await?);
        let mut estimates = vec![Estimate { baseline: Some(marked.baseline()), ..own }];
        let mut typed = Vec::new();
        for text in self.settings.names(&TYPED).map(str::trim).filter(|text| !text.is_empty()) {
            match text.parse::<f64>() {
                Ok(score) if score.is_finite() => typed.push(score),
                _ => refuse!("scores: \"{}\" is not a number.", shorten(text, 40)),
            }
        }
        estimates.extend((typed.len() > 1).then(|| mean_of("From elsewhere", typed)));
        Ok(Study { measure: marked.name(), estimates })
    }

    /// This run, the last other one that was pinned, and their difference, seed by seed.
    pub async fn paired(&self) -> Result<Study> {
        let run = self.judged().await?;
        let (own, pins) = (frozen(&run.settings), self.settings.indexed(&PIN));
        let Some((_, pinned)) = pins.into_iter().rev().find(|(_, pinned)| *pinned != own) else {
            refuse!("Pin a run, and then change the model or its features. This compares the two.");
        };
        let mut other = link::parse(pinned).0;
        // A pair is only a pair on the same rows.
        for setting in split::SETTINGS.iter().chain(&[&SAMPLE, &SCORING]) {
            other = other.with(setting, run.settings.get(setting));
        }
        let other = run.with_settings(other).judged().await?;
        let measure = run.marked().await?.name();
        let asked = async |run: &Run<'_>| {
            Ok((run.labelled().await?.classes.clone(), run.job().await?.target.map(|own| own.name)))
        };
        if asked(&run).await? != asked(&other).await? {
            refuse!(
                "The pinned run predicts something else, so their scores cannot be compared. Pin one with the same label."
            );
        }
        let names = run_names(&[&run, &other].map(|run| link::parse(&frozen(&run.settings)).0));
        let (first, second) = (run.over_seeds(&run).await?, run.over_seeds(&other).await?);
        let differences = first.iter().zip(&second).map(|(a, b)| a - b).collect();
        let estimates = vec![
            mean_of(&names[0], first),
            mean_of(format!("{} (pinned)", names[1]), second),
            mean_of("Difference", differences),
        ];
        Ok(Study { measure, estimates })
    }
}
