//! A text column as one column of counts for each common word.

use std::cmp::Reverse;
use std::rc::Rc;

use super::{Column, Values};
use crate::base::{Dictionary, Order, Pace};

/// What the name of a word's column starts with.
pub const PREFIX: &str = "word:";

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}

/// Counts, in every row, the `size` words that occur in the most `training` rows. Of equally common
/// words, the first in the alphabet are kept.
pub async fn count(text: &Column, training: &[u32], size: usize) -> Vec<Column> {
    let texts = text.values.to_texts();
    let mut words = Dictionary::<String>::default();
    let mut pace = Pace::default();
    // For each distinct text, its words in order of their codes.
    let mut contents: Vec<Vec<u32>> = Vec::new();
    for text in texts.dictionary.iter() {
        let lower = text.to_lowercase();
        let mut codes: Vec<u32> = self::words(&lower).map(|word| words.code(word)).collect();
        codes.sort_unstable();
        contents.push(codes);
        pace.spend(text.len() * 10).await;
    }
    let runs = |row: u32| {
        let codes = contents.get(texts.codes[row as usize] as usize).map_or(&[][..], Vec::as_slice);
        codes.chunk_by(|a, b| a == b).map(|run| (run[0] as usize, run.len() as u32))
    };

    let mut rows_with = vec![0u32; words.len()];
    training.iter().flat_map(|&row| runs(row)).for_each(|(word, _)| rows_with[word] += 1);
    let mut vocabulary: Vec<usize> = (0..words.len()).filter(|&word| rows_with[word] > 0).collect();
    vocabulary.order_by(|&word| (Reverse(rows_with[word]), &words[word as u32]));
    vocabulary.truncate(size);

    let mut counts: Vec<Option<Vec<(u32, u32)>>> = vec![None; words.len()];
    vocabulary.iter().for_each(|&word| counts[word] = Some(Vec::new()));
    for row in 0..texts.codes.len() as u32 {
        for (word, count) in runs(row) {
            counts[word].iter_mut().for_each(|entries| entries.push((row, count)));
        }
        pace.spend(50).await;
    }
    let family = Rc::from(format!("{PREFIX}*"));
    let column = |word: usize| {
        let values = Values::Sparse(texts.codes.len(), counts[word].take().unwrap_or_default());
        let column = Column::new(format!("{PREFIX}{}", words[word as u32]), values).family(&family);
        Column { made_from: vec![text.name.clone()], ..column }
            .help("How often the word occurs in the text.")
    };
    vocabulary.into_iter().map(column).collect()
}
