//! Reading a filter or a formula piece by piece.

use crate::base::{Problem, Result};

/// How deep brackets and negations may nest.
const MAX_DEPTH: usize = 64;
/// Word processors curl quotation marks.
const OPENING_QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”')];

pub struct Word {
    pub text: String,
    /// Its byte offset in the source.
    pub at: usize,
    pub quote: Option<char>,
    /// What stands between its quotation marks, unless `r` before them turns escapes off.
    pub escaped: Option<String>,
}

impl Word {
    pub fn could_be_name(&self) -> bool {
        self.quote == Some('`')
            || self.quote.is_none() && self.text.starts_with(char::is_alphabetic)
    }
}

pub struct Cursor<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
}

/// A message, and under it the text with a caret at byte `at`.
pub fn point_at(text: &str, at: usize, message: &str) -> Problem {
    const AROUND: usize = 24;
    let before: Vec<char> = text[..at].chars().collect();
    let skipped = before.len().saturating_sub(AROUND);
    let shown: String =
        before[skipped..].iter().copied().chain(text[at..].chars().take(AROUND)).collect();
    let indent = " ".repeat(before.len() - skipped);
    Problem(format!("{message} (character {})\n{shown}\n{indent}^", before.len() + 1))
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, depth: 0 }
    }

    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    pub fn is_at_end(&mut self) -> bool {
        self.rest().is_empty()
    }

    pub fn fail<T>(&mut self, message: &str) -> Result<T> {
        self.rest();
        Err(point_at(self.text, self.at, message))
    }

    /// Moves past the first of `spellings` that comes next. One made of letters must be a whole word.
    pub fn take(&mut self, spellings: &[&str]) -> bool {
        let rest = self.rest();
        let found = spellings.iter().find(|spelling| {
            rest.split_at_checked(spelling.len()).is_some_and(|(start, after)| {
                let runs_on =
                    spelling.starts_with(char::is_alphabetic) && after.starts_with(is_name_part);
                start.eq_ignore_ascii_case(spelling) && !runs_on
            })
        });
        self.at += found.map_or(0, |spelling| spelling.len());
        found.is_some()
    }

    pub fn comes_next(&mut self, symbol: &str) -> bool {
        self.rest().starts_with(symbol)
    }

    pub fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.take(&[symbol]) { Ok(()) } else { self.fail(&format!("Expected {symbol} here.")) }
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return self.fail(&format!("This is nested more than {MAX_DEPTH} deep."));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// The name of a field or column.
    pub fn name(&mut self, expected: &str) -> Result<Word> {
        self.word(is_name_part, expected)
    }

    /// Quoted text, or a run of characters that pass `is_part`.
    pub fn word(&mut self, is_part: impl Fn(char) -> bool, expected: &str) -> Result<Word> {
        let rest = self.rest();
        let at = self.at;
        if rest.starts_with("r\"") || rest.starts_with("R\"") {
            self.at += 1;
            let word = self.quoted('"', '"')?;
            let text = word.escaped.unwrap_or_default().replace("\\\"", "\"");
            return Ok(Word { text, at, quote: word.quote, escaped: None });
        }
        if let Some(&(open, close)) =
            OPENING_QUOTES.iter().find(|(open, _)| rest.starts_with(*open))
        {
            return self.quoted(open, close);
        }
        let len = rest.find(|letter| !is_part(letter)).unwrap_or(rest.len());
        if len == 0 {
            return self.fail(&format!("Expected {expected} here."));
        }
        self.at += len;
        Ok(Word { text: rest[..len].into(), at, quote: None, escaped: None })
    }

    /// A [`Self::word`] that stops short of `symbol`, unless that is quoted.
    pub fn word_before(
        &mut self,
        symbol: &str,
        is_part: fn(char) -> bool,
        expected: &str,
    ) -> Result<Word> {
        let mut word = self.word(is_part, expected)?;
        if let Some(len) = word.text.find(symbol).filter(|&len| word.quote.is_none() && len > 0) {
            word.text.truncate(len);
            self.at = word.at + len;
        }
        Ok(word)
    }

    fn quoted(&mut self, open: char, close: char) -> Result<Word> {
        let (at, mut text) = (self.at, String::new());
        let mut letters = self.text[at..].char_indices().skip(1).peekable();
        while let Some((offset, letter)) = letters.next() {
            if letter == close {
                self.at += offset + close.len_utf8();
                let escaped = Some(self.text[at + open.len_utf8()..at + offset].into());
                return Ok(Word { text, at, quote: Some(open), escaped });
            }
            let escaped =
                letters.next_if(|&(_, next)| letter == '\\' && (next == close || next == '\\'));
            text.push(escaped.map_or(letter, |(_, next)| next));
        }
        self.fail("This quotation is never closed.")
    }
}

fn is_name_part(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '.' | '@')
}
