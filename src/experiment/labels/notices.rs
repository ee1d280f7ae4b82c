//! What a student should know about the labels that their files were given.

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::{Labelled, Method};
use crate::base::Notice;
use crate::base::words::{count, list};
use crate::experiment::files::Files;
use crate::features::rows::FILTERED_OUT;
use crate::table::{Account, Role};

pub(super) fn about(labelled: &Labelled, files: &Files, unlabelled: usize) -> Vec<Notice> {
    let dataset = &labelled.dataset;
    let mut notices = Vec::from_iter((unlabelled > 0).then(|| {
        let rows = count(unlabelled, dataset.noun);
        Notice::note(format!("{rows} without a label: not used to train or to score."))
    }));
    let is_by_file = matches!(labelled.method, Method::File | Method::Name);
    let unused = super::own_label(files).filter(|_| is_by_file);
    notices.extend(unused.and_then(|name| {
        let only = super::constant_label(files, &name)?;
        Some(Notice::note(format!("{name} is \"{only}\" throughout, so each file is a class.")))
    }));
    // Whoever filters a file away knows that it is gone.
    let is_lost =
        |own: &Account| own.used == 0 && own.skipped.iter().all(|(why, _)| why != FILTERED_OUT);
    let lost =
        files.data.iter().zip(&dataset.accounts).filter(|(_, own)| is_by_file && is_lost(own));
    notices.extend(lost.map(|(source, _)| {
        Notice::warning(format!(
            "{}: No {} was found, so its class is missing. The Data page says why.",
            source.name, dataset.noun
        ))
    }));
    notices.extend(twins(&labelled.classes).map(|pair| {
        Notice::warning(format!(
            "The classes {} are spelt almost alike. To merge them, give them one name under Data.",
            list(&pair)
        ))
    }));
    notices
}

/// Two names that differ only in capitals, a final full stop, or the way a letter is encoded.
fn twins(classes: &[String]) -> Option<[&String; 2]> {
    let mut by_spelling = FxHashMap::default();
    classes.iter().find_map(|class| {
        let spelling = String::from_iter(class.trim_end_matches('.').nfkd()).to_lowercase();
        Some([by_spelling.insert(spelling, class)?, class])
    })
}

/// Of a lone table that is clustered for want of a label, a column that may be meant as one.
pub fn likely_label(labelled: &Labelled) -> Option<&str> {
    let is_unlabelled = labelled.method == Method::File && labelled.classes.len() == 1;
    let dataset = Some(&labelled.dataset).filter(|own| is_unlabelled && !own.has_packets())?;
    let mut categories = dataset.table.columns.iter().filter(|column| {
        column.role == Role::Feature
            && column
                .values
                .as_texts()
                .is_some_and(|texts| (2..=20).contains(&texts.dictionary.len()))
    });
    categories.next_back().map(|column| column.name.as_str())
}
