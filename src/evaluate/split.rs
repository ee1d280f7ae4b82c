//! Divides rows into training, validation and test.

use std::collections::{BTreeMap, BTreeSet};

use super::dealing::{deal, rows_by_class};
use crate::base::{NONE, Random, Unit};
use crate::settings::{Range, Setting, Settings};
use crate::table::Origin;

crate::choices! {
    Method {
        Auto = "auto", "Automatic";
        Group = "group", "By connection";
        Host = "host", "By host";
        Random = "random", "At random";
        Time = "time", "By time";
        File = "file", "By file";
        None = "none", "No split";
    }
}

crate::choices! {
    Part {
        Training = "training", "Training";
        Validation = "validation", "Validation";
        Test = "test", "Test";
    }
}

const SHARES: Range = Range::real(0.0, 0.45).slider(0.0, 0.45).of(Unit::Share);

pub const SPLIT: Setting = Setting::one_of::<Method>("split", "Split").help(
    "How rows are set aside for judging. Automatic keeps each connection on one side, and uses blocks of time where that cannot work.",
);
pub const SPLIT_SEED: Setting =
    Setting::number("split_seed", "Split seed", Range::whole(0, u32::MAX).slider(0.0, 20.0))
        .help("Draws another split. Scores that move a lot with it rest on too few rows.")
        .default("0");
pub const VALIDATION_SHARE: Setting = Setting::number("validation_share", "Validation", SHARES)
    .help("The share of rows on which the live scores are measured.")
    .default("0.2")
    .folded();
pub const TEST_SHARE: Setting = Setting::number("test_share", "Test", SHARES)
    .help("The share of rows put away for one last, honest score.")
    .default("0.2")
    .folded();
pub const FOLDS: Setting = Setting::number("folds", "Folds", Range::whole(2, 50).slider(2.0, 10.0))
    .help("Cross-validation divides all but the test rows into this many parts, and validates on each in turn. By time, each is trained on the rows before it.")
    .default("5");
pub const FOLD: Setting =
    Setting::number("fold", "Fold", Range::whole(1, 50).or_unset("the usual split"))
        .help("Validates on this fold of the cross-validation.");
pub const TRAIN_SHARE: Setting = Setting::number(
    "train_share",
    "Training rows used",
    Range::real(0.001, 1.0).slider(0.05, 1.0).of(Unit::Share),
)
.help("Learns from only this share of each class's training rows.")
.default("1")
.folded();
pub const REDEAL: Setting = Setting::number("redeal", "Deal again", Range::whole(0, 1000))
    .help("Deals the training and validation rows anew, in the way of this number. The test rows stay put.")
    .default("0")
    .folded();

pub const SETTINGS: &[&Setting] =
    &[&SPLIT, &SPLIT_SEED, &VALIDATION_SHARE, &TEST_SHARE, &TRAIN_SHARE, &REDEAL, &FOLDS, &FOLD];

pub struct Split {
    /// `None` for a row that has no label, or is not used.
    pub of_row: Vec<Option<Part>>,
    rows: [Vec<u32>; 3],
    /// The classes that were split in blocks of time, although connections were asked for.
    pub by_blocks: Vec<u32>,
}

impl Split {
    pub fn rows(&self, part: Part) -> &[u32] {
        &self.rows[part as usize]
    }

    /// Aims at the same shares of each class.
    pub async fn new(origins: &[Origin], classes: &[u32], settings: &Settings) -> Self {
        let (validation, test) = (settings.number(&VALIDATION_SHARE), settings.number(&TEST_SHARE));
        let shares = [1.0 - validation - test, validation, test];
        let (sides, by_blocks) = deal(origins, classes, &shares, settings).await;
        let mut of_row: Vec<_> = sides
            .into_iter()
            .map(|side| [Part::Training, Part::Validation, Part::Test].get(side as usize).copied())
            .collect();
        if settings.choice::<Method>(&SPLIT) == Method::File && validation > 0.0 {
            hold_out_a_file(origins, classes, &mut of_row);
        }
        if settings.is_set(&REDEAL) {
            let seed = (settings.number(&SPLIT_SEED) as u32)
                .wrapping_add(settings.whole(&REDEAL) as u32 * 1000);
            let shares = [shares[0], shares[1]].map(|share| share / (1.0 - test));
            let (sides, _) = deal(
                origins,
                &untested(classes, &of_row),
                &shares,
                &settings.with(&SPLIT_SEED, seed),
            )
            .await;
            for (part, side) in of_row.iter_mut().zip(sides).filter(|(_, side)| *side != NONE) {
                *part = Some(if side == 0 { Part::Training } else { Part::Validation });
            }
        }
        if let Some(fold) = settings.optional_number(&FOLD) {
            refold(origins, classes, &mut of_row, fold as u32, settings).await;
        }
        thin_training(classes, &mut of_row, settings);
        Self { by_blocks, ..Self::of_parts(of_row) }
    }

    pub fn of_parts(of_row: Vec<Option<Part>>) -> Self {
        let rows = [Part::Training, Part::Validation, Part::Test].map(|part| {
            (0..).zip(&of_row).filter(|(_, own)| **own == Some(part)).map(|(row, _)| row).collect()
        });
        Self { of_row, rows, by_blocks: Vec::new() }
    }
}

/// A training file and a test file of like sizes are nearest to the shares if both train. Then the
/// smallest validates after all, unless it has no class in common with the others.
fn hold_out_a_file(origins: &[Origin], classes: &[u32], parts: &mut [Option<Part>]) {
    if parts.iter().flatten().any(|&part| part != Part::Training) {
        return;
    }
    let mut files = BTreeMap::<u32, (usize, BTreeSet<u32>)>::new();
    for (origin, &class) in origins.iter().zip(classes).filter(|(_, class)| **class != NONE) {
        let (rows, held) = files.entry(origin.file).or_default();
        *rows += 1;
        held.insert(class);
    }
    let can_be_judged = |(file, (_, held)): &(&u32, &(usize, BTreeSet<u32>))| {
        files.iter().any(|(other, (_, theirs))| other != *file && !held.is_disjoint(theirs))
    };
    let smallest = files.iter().filter(can_be_judged).min_by_key(|(_, (rows, _))| rows);
    for (part, origin) in parts.iter_mut().zip(origins) {
        if smallest.is_some_and(|(&file, _)| file == origin.file) {
            *part = part.and(Some(Part::Validation));
        }
    }
}

/// The classes, with `NONE` for the test rows.
fn untested(classes: &[u32], parts: &[Option<Part>]) -> Vec<u32> {
    let class = |(&class, part): (&u32, &Option<Part>)| {
        if *part == Some(Part::Test) { NONE } else { class }
    };
    classes.iter().zip(parts).map(class).collect()
}

/// Deals all but the test rows into folds, by the same method as the split.
async fn refold(
    origins: &[Origin],
    classes: &[u32],
    parts: &mut [Option<Part>],
    fold: u32,
    settings: &Settings,
) {
    let method: Method = settings.choice(&SPLIT);
    let settings =
        settings.with(&SPLIT, if method == Method::None { "random" } else { settings.get(&SPLIT) });
    // By time there is one more part, before the first fold, that only ever trains.
    let (count, own) = if method == Method::Time {
        (settings.whole(&FOLDS) + 1, fold)
    } else {
        (settings.whole(&FOLDS), fold - 1)
    };
    let classes = untested(classes, parts);
    let (folds, _) = deal(origins, &classes, &vec![1.0 / count as f64; count], &settings).await;
    for (part, fold) in parts.iter_mut().zip(folds).filter(|(_, fold)| *fold != NONE) {
        *part = match fold {
            _ if fold == own => Some(Part::Validation),
            _ if fold > own && method == Method::Time => None,
            _ => Some(Part::Training),
        };
    }
}

/// A larger share keeps all the rows of a smaller one.
fn thin_training(classes: &[u32], parts: &mut [Option<Part>], settings: &Settings) {
    let share = settings.number(&TRAIN_SHARE);
    for (class, mut rows) in if share < 1.0 { rows_by_class(classes, false) } else { Vec::new() } {
        rows.retain(|&row| parts[row as usize] == Some(Part::Training));
        Random::stream(settings.number(&SPLIT_SEED) as u64, class.into()).shuffle(&mut rows);
        rows.iter()
            .skip((rows.len() as f64 * share).ceil() as usize)
            .for_each(|&row| parts[row as usize] = None);
    }
}
