//! Thins out labelled rows: incomplete ones, copies, and the surplus of large classes.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashSet;

use super::{CLASS_FROM, Labelled};
use crate::base::{NONE, Pace, Random, Result};
use crate::refuse;
use crate::settings::{Range, Setting, Settings};
use crate::table::{Column, Role};

crate::choices! {
    Missing {
        Impute = "impute", "Fill in";
        Drop = "drop", "Drop the row";
    }
}

const ROWS: Range = Range::whole(0, 1_000_000_000).or_unset("all");

pub const MISSING: Setting = Setting::one_of::<Missing>("missing", "Missing values").help(
    "What to do where a feature is missing, infinite or impossible: fill in the median of the training rows, or drop the row.",
);
pub const UNIQUE: Setting = Setting::switch("unique", "Drop duplicates")
    .help("Keeps only the first of rows that are equal in every feature, text and label.")
    .folded();
pub const PER_CLASS: Setting =
    Setting::number("per_class", "Most rows of a class", ROWS.log_slider(10.0, 100_000.0))
        .help("Draws at most this many rows of each class at random, for balance or for speed.");
pub const CLASS_ROWS: Setting = Setting::number("class.#.rows", "Rows", ROWS)
    .help("The most rows to draw of one class. 0 leaves it out.")
    .private();
pub const SAMPLE_SEED: Setting =
    Setting::number("sample_seed", "Sampling seed", Range::whole(0, u32::MAX))
        .help("Decides which rows are drawn.")
        .default("0")
        .folded();

pub(super) async fn apply(mut labelled: Labelled, settings: &Settings) -> Result<Labelled> {
    if settings.choice::<Missing>(&MISSING) == Missing::Drop {
        let keep = complete_rows(&labelled).await;
        thin(&mut labelled, &keep, "with a missing value").await?;
    }
    if settings.is_on(&UNIQUE) {
        let keep = first_copies(&labelled).await;
        thin(&mut labelled, &keep, "duplicates").await?;
    }
    if let Some(keep) = drawn_rows(&labelled, settings) {
        thin(&mut labelled, &keep, "not drawn in the sample").await?;
    }
    Ok(labelled)
}

async fn thin(labelled: &mut Labelled, keep: &[bool], reason: &str) -> Result<()> {
    let (dataset, rows) = labelled.dataset.keep(keep, reason).await;
    if dataset.is_empty() {
        refuse!(
            "No {} is left: all are {reason}. Change that setting, or switch off the columns with gaps.",
            dataset.noun
        );
    }
    labelled.codes = rows.iter().map(|&row| labelled.codes[row as usize]).collect();
    labelled.shaped_rows = rows.iter().map(|&row| labelled.shaped_rows[row as usize]).collect();
    labelled.dataset = dataset;
    Ok(())
}

fn of_roles<'a>(labelled: &'a Labelled, roles: &'a [Role]) -> impl Iterator<Item = &'a Column> {
    labelled.dataset.table.columns.iter().filter(|column| roles.contains(&column.role))
}

/// A column that is empty throughout is no reason to drop a row.
async fn complete_rows(labelled: &Labelled) -> Vec<bool> {
    let (mut keep, mut pace) = (vec![true; labelled.dataset.len()], Pace::default());
    for column in
        of_roles(labelled, &[Role::Feature]).filter(|column| !column.values.is_all_missing())
    {
        (0..).zip(&mut keep).for_each(|(row, keep)| *keep &= column.is_usable(row));
        pace.spend(keep.len()).await;
    }
    keep
}

async fn first_copies(labelled: &Labelled) -> Vec<bool> {
    let columns: Vec<&Column> =
        of_roles(labelled, &[Role::Feature, Role::Text, Role::Label]).collect();
    let (mut seen, mut keep, mut pace) = (FxHashSet::default(), Vec::new(), Pace::default());
    for (row, class) in labelled.codes.iter().enumerate() {
        let mut hasher = siphasher::sip::SipHasher13::new();
        class.hash(&mut hasher);
        columns.iter().for_each(|column| column.values.identity(row).hash(&mut hasher));
        keep.push(seen.insert(hasher.finish()));
        pace.spend(columns.len() * 10).await;
    }
    keep
}

fn drawn_rows(labelled: &Labelled, settings: &Settings) -> Option<Vec<bool>> {
    let mut limits = vec![settings.whole(&PER_CLASS); labelled.classes.len()];
    for (index, name) in settings.indexed(&CLASS_FROM) {
        let original = labelled.originals.iter().find(|(original, ..)| original == name);
        let limit = settings.at(&CLASS_ROWS, index).and_then(|limit| limit.parse().ok());
        if let Some(((.., class), limit)) = original.zip(limit) {
            limits[*class as usize] = limit;
        }
    }
    limits.iter().find(|&&limit| limit < usize::MAX)?;
    let mut keep: Vec<bool> = labelled.codes.iter().map(|&code| code == NONE).collect();
    for (class, limit) in (0..).zip(limits) {
        let rows: Vec<u32> = (0..)
            .zip(&labelled.codes)
            .filter(|(_, code)| **code == class)
            .map(|(row, _)| row)
            .collect();
        let mut random = Random::stream(settings.number(&SAMPLE_SEED) as u64, class.into());
        random.sample(&rows, limit).into_iter().for_each(|row| keep[row as usize] = true);
    }
    Some(keep)
}
