//! Whose traffic a row is.

use crate::base::{Dictionary, NONE};
use crate::table::Dataset;

/// A number for each row's host, or `NONE`. Of its two ends that is the one with fewer rows, since
/// the capturing machine is in nearly all of them.
pub fn of_rows(dataset: &Dataset) -> Option<Vec<u32>> {
    let mut hosts = Dictionary::<String>::default();
    let ends: Vec<Vec<u32>> = (dataset.table.address_columns().into_iter())
        .map(|column| column.values.to_texts().map(NONE, |name| hosts.code(name)))
        .collect();
    let mut sizes = vec![0usize; hosts.len()];
    ends.iter().flatten().filter(|&&host| host != NONE).for_each(|&host| sizes[host as usize] += 1);
    let rarer = |row: usize| {
        let size = |host: &u32| (sizes.get(*host as usize).copied().unwrap_or(usize::MAX), *host);
        ends.iter().map(|end| end[row]).min_by_key(size).unwrap_or(NONE)
    };
    (!hosts.is_empty()).then(|| (0..dataset.len()).map(rarer).collect())
}
