//! A model that learns from one period, followed over the later ones.

use serde::Serialize;

use crate::base::stats::ks_distance;
use crate::base::{NONE, Order, Random, Result, Unit, date_and_time, pause};
use crate::evaluate::split::{Method, Part, SPLIT};
use crate::experiment::Run;
use crate::refuse;
use crate::settings::{Range, Setting};

crate::choices! {
    Cut {
        Auto = "auto", "Automatic";
        Time = "time", "Time";
        File = "file", "File";
    }
}

pub const DRIFT_BY: Setting = Setting::one_of::<Cut>("drift_by", "Periods by").help(
    "By file, each file is a period; if files are the classes, a period holds one file of each. By time, periods hold equally many rows. Automatic goes by file where it can.",
);
pub const PERIODS: Setting =
    Setting::number("periods", "Periods", Range::whole(2, 30).slider(2.0, 12.0))
        .help("Into how many periods the rows are cut by time.")
        .default("5");
pub const FIRST_PERIOD: Setting =
    Setting::number("first_period", "Learn from period", Range::whole(1, 100).slider(1.0, 11.0))
        .help("The period that the model learns from. Earlier ones are left out.")
        .default("1");

const MOST_FILE_PERIODS: usize = 30;
const ROWS_COMPARED: usize = 3000;

pub struct Periods {
    pub names: Vec<String>,
    pub of_row: Vec<u32>,
}

#[derive(Serialize)]
pub struct Drift {
    pub measure: &'static str,
    pub periods: Vec<Period>,
}

/// A score is NaN where there were too few rows or classes to learn from.
#[derive(Serialize)]
pub struct Period {
    pub name: String,
    pub rows: usize,
    /// Its scores then say nothing of the other classes.
    pub has_one_class: bool,
    pub trained_once: f64,
    /// On all the periods before it.
    pub retrained: f64,
    /// On its own training rows: what is still possible.
    pub trained_on_itself: f64,
}

#[derive(Serialize)]
pub struct Moved {
    pub feature: String,
    /// Kolmogorov and Smirnov's: from 0 for the same spread of values to 1 for no overlap.
    pub distance: f64,
    pub medians: [f64; 2],
    #[serde(skip)]
    pub unit: Unit,
}

impl Run<'_> {
    /// Without a clock, the order of the rows stands in for time.
    pub(super) async fn equal_periods(&self, count: usize) -> Result<Periods> {
        let dataset = &self.labelled().await?.dataset;
        let (mut rows, time) =
            (dataset.all_rows(), |row: u32| dataset.origins[row as usize].time_ns);
        rows.order_by(|&row| time(row));
        let day = |row: u32| date_and_time(time(row), "%F");
        let mut last_day = Some(day(rows[0])).filter(|first| *first == day(rows[rows.len() - 1]));
        let mut periods = Periods { names: Vec::new(), of_row: vec![NONE; rows.len()] };
        for (period, rows) in (0..).zip(rows.chunks(rows.len().div_ceil(count))) {
            rows.iter().for_each(|&row| periods.of_row[row as usize] = period);
            periods.names.push(match dataset.has_times() {
                true if last_day.replace(day(rows[0])) != last_day => {
                    date_and_time(time(rows[0]), "%F %H:%M")
                }
                true => format!("from {}", date_and_time(time(rows[0]), "%T")),
                false => format!("from row {}", rows[0] + 1),
            });
        }
        Ok(periods)
    }

    async fn file_periods(&self) -> Result<Periods> {
        let (files, labelled) = (self.files().await?, self.labelled().await?);
        let (origins, files_are_classes) =
            (&labelled.dataset.origins, labelled.number.is_none() && labelled.files_are_classes());
        let mut firsts: Vec<usize> = (0..origins.len()).collect();
        firsts.dedup_by_key(|row| origins[*row].file);
        firsts.order_by(|&row| origins[row].time_ns);
        let (mut of_file, mut names) = (vec![NONE; files.data.len()], Vec::new());
        for (place, &row) in firsts.iter().enumerate() {
            let is_peer = |&&other: &&usize| {
                !files_are_classes || labelled.codes[other] == labelled.codes[row]
            };
            let (file, period) =
                (origins[row].file as usize, firsts[..place].iter().filter(is_peer).count());
            of_file[file] = period as u32;
            if period == names.len() {
                let name = &files.data[file].name;
                names.push(if files_are_classes {
                    format!("recording {}", period + 1)
                } else {
                    name.clone()
                });
            }
        }
        Ok(Periods {
            names,
            of_row: origins.iter().map(|origin| of_file[origin.file as usize]).collect(),
        })
    }

    /// The periods, and the place of the one to learn from.
    async fn periods(&self) -> Result<(Periods, u32)> {
        let by_file = self.file_periods().await?;
        let can_go_by_file = (2..=MOST_FILE_PERIODS).contains(&by_file.names.len());
        let periods = match self.settings.choice(&DRIFT_BY) {
            Cut::File if !can_go_by_file => refuse!(
                "Going by file takes from 2 to {MOST_FILE_PERIODS} files, or as many of each class. Add a later capture, or go by time."
            ),
            Cut::Auto | Cut::File if can_go_by_file => by_file,
            _ => self.equal_periods(self.settings.whole(&PERIODS)).await?,
        };
        let first =
            (self.settings.whole(&FIRST_PERIOD) - 1).min(periods.names.len().saturating_sub(2));
        Ok((periods, first as u32))
    }

    pub async fn drift(&self) -> Result<Drift> {
        let mut run = self.judged().await?;
        if matches!(run.settings.choice(&SPLIT), Method::Time | Method::File | Method::None) {
            run = run.with(&SPLIT, SPLIT.default);
        }
        let ((periods, first), split) = (run.periods().await?, run.split().await?);
        let cut = run.values(&[&DRIFT_BY, &PERIODS]);
        // The test rows are in no period. One that both trains and is scored keeps its usual split.
        let marked = async |learnt: std::ops::RangeInclusive<u32>, scored: u32| {
            let part = |(&period, &usual): (&u32, &Option<Part>)| match usual
                .filter(|&part| part != Part::Test)?
            {
                usual if learnt.contains(&period) && period == scored => Some(usual),
                Part::Training if learnt.contains(&period) => Some(Part::Training),
                _ => (period == scored).then_some(Part::Validation),
            };
            let parts = periods.of_row.iter().zip(&split.of_row).map(part).collect();
            let variant = run.with_split(format!("{cut} {learnt:?} {scored}"), parts);
            if variant.live_part().await? != Part::Validation {
                refuse!("It has no validation rows.");
            }
            variant.marked().await
        };
        let start = marked(first..=first, first).await.map_err(|problem| {
            crate::base::Problem(format!(
                "Drift needs every class in the period that the model learns from, and this one lacks some. {problem}"
            ))
        })?;
        let mut results = Vec::new();
        for (period, name) in (0..).zip(&periods.names).skip(first as usize) {
            let score =
                async |learnt| marked(learnt, period).await.map_or(f64::NAN, |own| own.score());
            results.push(Period {
                name: name.clone(),
                rows: periods.of_row.iter().filter(|&&own| own == period).count(),
                has_one_class: marked(first..=first, period)
                    .await
                    .is_ok_and(|own| own.has_one_class()),
                trained_once: score(first..=first).await,
                retrained: score(first..=period.saturating_sub(1).max(first)).await,
                trained_on_itself: score(period..=period).await,
            });
        }
        Ok(Drift { measure: start.name(), periods: results })
    }

    /// How far each feature has moved from the period learnt from to the last, farthest first.
    pub async fn moved(&self) -> Result<Vec<Moved>> {
        let (fit, (periods, first)) = (self.fit().await?, self.periods().await?);
        let rows_of = |period: u32| {
            let rows = (0..).zip(&periods.of_row).filter(|(_, own)| **own == period);
            Random::new(0).sample(&Vec::from_iter(rows.map(|(row, _)| row)), ROWS_COMPARED)
        };
        let (rows, mut moved) = ([first, periods.names.len() as u32 - 1].map(rows_of), Vec::new());
        for feature in &fit.recipe().features {
            let mut values = rows.each_ref().map(|rows| {
                Vec::from_iter(
                    rows.iter().map(|&row| feature.raw(row)).filter(|value| !value.is_nan()),
                )
            });
            let [before, after] = &mut values;
            moved.push(Moved {
                feature: feature.name(),
                distance: ks_distance(before, after),
                medians: values.each_mut().map(|own| crate::base::stats::quantile(own, 0.5)),
                unit: feature.unit(),
            });
            pause().await;
        }
        moved.retain(|own| !own.distance.is_nan());
        moved.largest_first(|own| own.distance);
        Ok(moved)
    }
}
