use std::borrow::Cow;
use std::rc::Rc;

use crate::base::{Dictionary, NONE};

/// A missing time.
pub const NO_TIME: i64 = i64::MIN;

#[derive(Clone, Debug)]
pub enum Values {
    /// NaN is missing.
    Numbers(Vec<f64>),
    /// Nanoseconds since 1970.
    Times(Vec<i64>),
    Texts(Texts),
    /// One bit of a byte, counted from the top. Eight columns share the bytes, in which a negative
    /// number stands for an absent header and reads as nPrint's -1.
    Bit(Rc<Vec<i16>>, u8),
    /// Mostly zeros. Holds the number of rows, and each row that is not zero with its count.
    Sparse(usize, Vec<(u32, u32)>),
}

#[derive(Clone, Debug, Default)]
pub struct Texts {
    /// `NONE` is missing.
    pub codes: Vec<u32>,
    pub dictionary: Rc<Dictionary<String>>,
}

impl Texts {
    pub fn get(&self, row: usize) -> Option<&str> {
        self.dictionary.get(self.codes[row]).map(String::as_str)
    }

    /// Works `convert` out once for each distinct text.
    pub fn map<T: Copy>(&self, missing: T, convert: impl FnMut(&String) -> T) -> Vec<T> {
        let converted: Vec<T> = self.dictionary.iter().map(convert).collect();
        self.codes
            .iter()
            .map(|&code| converted.get(code as usize).copied().unwrap_or(missing))
            .collect()
    }

    /// How many of `rows` hold each text.
    pub fn counts(&self, rows: impl Iterator<Item = u32>) -> Vec<usize> {
        let mut counts = vec![0; self.dictionary.len()];
        for code in rows.map(|row| self.codes[row as usize]).filter(|&code| code != NONE) {
            counts[code as usize] += 1;
        }
        counts
    }
}

impl<T: AsRef<str>> FromIterator<Option<T>> for Texts {
    fn from_iter<I: IntoIterator<Item = Option<T>>>(texts: I) -> Self {
        let mut dictionary = Dictionary::default();
        let code = |text: Option<T>| text.map_or(NONE, |text| dictionary.code(text.as_ref()));
        let codes = texts.into_iter().map(code).collect();
        Self { codes, dictionary: Rc::new(dictionary) }
    }
}

impl Values {
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Times(times) => times.len(),
            Self::Texts(texts) => texts.codes.len(),
            Self::Bit(bytes, _) => bytes.len(),
            Self::Sparse(len, _) => *len,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Times in seconds. NaN if it is missing or text.
    #[inline]
    pub fn number(&self, row: usize) -> f64 {
        match self {
            Self::Numbers(numbers) => numbers[row],
            Self::Times(times) if times[row] == NO_TIME => f64::NAN,
            Self::Times(times) => (times[row] / 1000) as f64 / 1e6,
            Self::Texts(_) => f64::NAN,
            Self::Bit(bytes, _) if bytes[row] < 0 => -1.0,
            Self::Bit(bytes, bit) => f64::from(bytes[row] >> (7 - bit) & 1),
            Self::Sparse(_, counts) => {
                let found = counts.binary_search_by_key(&(row as u32), |entry| entry.0);
                found.map_or(0.0, |index| counts[index].1.into())
            }
        }
    }

    /// In full, as in a CSV file.
    pub fn text(&self, row: usize) -> Option<Cow<'_, str>> {
        match self {
            Self::Texts(texts) => texts.get(row).map(Cow::Borrowed),
            _ => {
                let mut text = String::new();
                self.write_number(row, &mut text);
                (!text.is_empty()).then_some(Cow::Owned(text))
            }
        }
    }

    /// Appends a number or a time in full; nothing if it is missing.
    #[inline]
    pub fn write_number(&self, row: usize, out: &mut String) {
        let mut whole = itoa::Buffer::new();
        match (self, self.number(row)) {
            (_, number) if number.is_nan() => {}
            (Self::Times(times), _) => {
                let (sign, ns) = (if times[row] < 0 { "-" } else { "" }, times[row].unsigned_abs());
                out.extend([sign, whole.format(ns / 1_000_000_000), "."]);
                out.push_str(&whole.format(1_000_000_000 + ns % 1_000_000_000)[1..]);
            }
            (_, number) if number == (number as i64) as f64 && number.abs() < 1e15 => {
                out.push_str(whole.format(number as i64));
            }
            (_, number) => out.push_str(zmij::Buffer::new().format(number)),
        }
    }

    /// Equal for two rows if their values are.
    #[inline]
    pub fn identity(&self, row: usize) -> u64 {
        match self {
            Self::Texts(texts) => texts.codes[row].into(),
            _ if self.is_missing(row) => u64::MAX,
            _ => crate::base::stats::sort_key(self.number(row)),
        }
    }

    pub fn as_texts(&self) -> Option<&Texts> {
        if let Self::Texts(texts) = self { Some(texts) } else { None }
    }

    /// Any values as categories.
    pub fn to_texts(&self) -> Cow<'_, Texts> {
        match self {
            Self::Texts(texts) => Cow::Borrowed(texts),
            _ => Cow::Owned((0..self.len()).map(|row| self.text(row)).collect()),
        }
    }

    pub fn take(&self, rows: &[u32]) -> Self {
        fn pick<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
            rows.iter().map(|&row| values[row as usize]).collect()
        }
        match self {
            Self::Numbers(numbers) => Self::Numbers(pick(numbers, rows)),
            Self::Times(times) => Self::Times(pick(times, rows)),
            Self::Texts(Texts { codes, dictionary }) => {
                Self::Texts(Texts { codes: pick(codes, rows), dictionary: dictionary.clone() })
            }
            Self::Bit(bytes, bit) => Self::Bit(Rc::new(pick(bytes, rows)), *bit),
            Self::Sparse(..) => {
                Self::Numbers(rows.iter().map(|&row| self.number(row as usize)).collect())
            }
        }
    }

    /// A copy that is missing in the rows that pass `is_blanked`.
    pub fn blanked(&self, is_blanked: impl Fn(usize) -> bool) -> Self {
        let rows = 0..self.len();
        match self {
            Self::Texts(Texts { codes, dictionary }) => {
                let codes =
                    rows.map(|row| if is_blanked(row) { NONE } else { codes[row] }).collect();
                Self::Texts(Texts { codes, dictionary: dictionary.clone() })
            }
            _ => Self::Numbers(
                rows.map(|row| if is_blanked(row) { f64::NAN } else { self.number(row) }).collect(),
            ),
        }
    }

    /// The parts, one after another. A part without values is that many missing ones. Times beside
    /// numbers become seconds, and anything beside text becomes text.
    pub fn concat(parts: &[(Option<&Self>, usize)]) -> Self {
        fn join<T: Copy>(
            parts: &[(Option<&Values>, usize)],
            missing: T,
            slice: impl Fn(&Values) -> Option<&Vec<T>>,
        ) -> Option<Vec<T>> {
            let mut joined = Vec::with_capacity(parts.iter().map(|part| part.1).sum());
            for &(values, len) in parts {
                match (values, values.and_then(&slice)) {
                    (_, Some(values)) => joined.extend_from_slice(values),
                    (Some(other), None) if !other.is_all_missing() => return None,
                    _ => joined.resize(joined.len() + len, missing),
                }
            }
            Some(joined)
        }
        let numbers =
            join(parts, f64::NAN, |v| if let Self::Numbers(n) = v { Some(n) } else { None });
        let times =
            || join(parts, NO_TIME, |v| if let Self::Times(t) = v { Some(t) } else { None });
        let seconds = || {
            let number = |&(values, len): &(Option<&Self>, usize)| {
                (0..len)
                    .map(move |row| values.map_or(f64::NAN, |values| values.number(row)))
                    .collect::<Vec<_>>()
            };
            let has_text =
                parts.iter().filter_map(|part| part.0).any(|values| values.as_texts().is_some());
            (!has_text).then(|| Self::Numbers(parts.iter().flat_map(number).collect()))
        };
        numbers
            .map(Self::Numbers)
            .or_else(|| times().map(Self::Times))
            .or_else(seconds)
            .unwrap_or_else(|| {
                let (mut codes, mut dictionary) = (Vec::new(), Dictionary::default());
                for &(values, len) in parts {
                    match values {
                        Some(values) => {
                            codes.extend(values.to_texts().map(NONE, |t| dictionary.code(t)))
                        }
                        None => codes.resize(codes.len() + len, NONE),
                    }
                }
                Self::Texts(Texts { codes, dictionary: Rc::new(dictionary) })
            })
    }

    #[inline]
    pub fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Texts(texts) => texts.codes[row] == NONE,
            _ => self.number(row).is_nan(),
        }
    }

    pub fn is_all_missing(&self) -> bool {
        (0..self.len()).all(|row| self.is_missing(row))
    }

    pub fn memory(&self) -> usize {
        match self {
            Self::Numbers(_) | Self::Times(_) => self.len() * 8,
            Self::Texts(texts) => self.len() * 4 + texts.dictionary.len() * 64,
            Self::Bit(..) => self.len() / 4,
            Self::Sparse(_, counts) => counts.len() * 8,
        }
    }
}
