//! Turns columns into the numbers that a model sees.

use ndarray::{Array2, ShapeBuilder};
use rustc_hash::FxHashMap;

use crate::base::words::{count, thousands};
use crate::base::{NONE, Order, Pace, Result, Unit};
use crate::learn::Transform;
use crate::refuse;
use crate::table::{Column, MAX_TABLE_BYTES, Table, Values};

/// Of a column with more categories, only the commonest get a feature.
const MAX_CATEGORIES: usize = 200;

/// Everything in it was learnt from training rows alone.
#[derive(Clone)]
pub struct Recipe {
    pub features: Vec<Feature>,
}

#[derive(Clone)]
pub struct Feature {
    pub column: Column,
    /// For a one-hot feature, the code of the category that it marks.
    pub category: Option<u32>,
    pub transform: Transform,
}

#[derive(Clone, Copy, Debug)]
pub struct Preparation {
    pub log: bool,
    pub standardise: bool,
    /// Otherwise, what is the same in all training rows says nothing and is left out.
    pub keep_constants: bool,
}

impl Feature {
    pub fn category_name(&self) -> Option<&str> {
        Some(&self.column.values.as_texts()?.dictionary[self.category?])
    }

    pub fn name(&self) -> String {
        match self.category_name() {
            Some(category) => format!("{}={category}", self.column.name),
            None => self.column.name.clone(),
        }
    }

    pub fn unit(&self) -> Unit {
        if self.category.is_some() { Unit::Plain } else { self.column.unit }
    }

    /// Before the transform; NaN if it is missing.
    #[inline]
    pub fn raw(&self, row: u32) -> f64 {
        match (self.category, &*self.column.values) {
            (Some(code), Values::Texts(texts)) => {
                f64::from(u8::from(texts.codes[row as usize] == code))
            }
            _ => self.column.usable(row),
        }
    }
}

impl Recipe {
    pub async fn fit(columns: &[Column], training: &[u32], preparation: Preparation) -> Self {
        let (mut features, mut pace) = (Vec::new(), Pace::default());
        for column in columns {
            let feature =
                |category, transform| Feature { column: column.clone(), category, transform };
            match &*column.values {
                // One-hot features stay 0 or 1: standardised, a rare category would outweigh all else.
                Values::Texts(texts) => {
                    let mut counts: Vec<(u32, usize)> =
                        (0..).zip(texts.counts(training.iter().copied())).collect();
                    counts.retain(|&(_, rows)| {
                        rows > 0 && (preparation.keep_constants || rows < training.len())
                    });
                    counts.order_by(|&(code, rows)| {
                        (std::cmp::Reverse(rows), &texts.dictionary[code])
                    });
                    features.extend(
                        counts
                            .iter()
                            .take(MAX_CATEGORIES)
                            .map(|&(code, _)| feature(Some(code), Transform::IDENTITY)),
                    );
                }
                values => {
                    let mut usable = column.usable_in(training);
                    if usable.iter().any(|&value| preparation.keep_constants || value != usable[0])
                    {
                        let missing = training.len() - usable.len();
                        let transform = match values {
                            Values::Bit(..) | Values::Sparse(..) => Transform::IDENTITY,
                            _ => Transform::fit(
                                &mut usable,
                                missing,
                                preparation.log,
                                preparation.standardise,
                            ),
                        };
                        features.push(feature(None, transform));
                    }
                }
            }
            pace.spend(training.len() * 10).await;
        }
        Self { features }
    }

    /// The same features, taken from another table. What that lacks is missing.
    pub fn reading(&self, table: &Table) -> Self {
        let absent = Column::numbers("", vec![f64::NAN; table.row_count()]);
        let by_name: FxHashMap<&str, &Column> =
            table.columns.iter().map(|own| (own.name.as_str(), own)).collect();
        let feature = |own: &Feature| {
            let column = by_name.get(own.column.name.as_str()).copied().unwrap_or(&absent).clone();
            // No row has this code, not even one with a missing value.
            let code = |name| {
                column
                    .values
                    .as_texts()
                    .and_then(|texts| texts.dictionary.find(name))
                    .unwrap_or(NONE - 1)
            };
            Feature { category: own.category_name().map(code), transform: own.transform, column }
        };
        Self { features: self.features.iter().map(feature).collect() }
    }

    /// That fit in one matrix.
    pub fn most_rows(&self) -> usize {
        (MAX_TABLE_BYTES / 2 / 8) as usize / self.features.len().max(1)
    }

    /// Stored column by column.
    pub async fn matrix(&self, rows: &[u32]) -> Result<Array2<f64>> {
        let width = self.features.len();
        if rows.len() > self.most_rows() {
            refuse!(
                "{} of {} features do not fit in a browser tab. Sample fewer rows of each class, or switch features off.",
                count(rows.len(), "row"),
                thousands(width)
            );
        }
        let (mut matrix, mut pace) = (Array2::zeros((rows.len(), width).f()), Pace::default());
        for (feature, mut cells) in self.features.iter().zip(matrix.columns_mut()) {
            cells
                .iter_mut()
                .zip(rows)
                .for_each(|(cell, &row)| *cell = feature.transform.apply(feature.raw(row)));
            pace.spend(rows.len() * 5).await;
        }
        Ok(matrix)
    }

    /// The feature that is a numeric column itself.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.features
            .iter()
            .position(|feature| feature.category.is_none() && feature.column.name == name)
    }
}
