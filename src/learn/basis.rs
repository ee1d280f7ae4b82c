//! Extra features that let a linear model bend.

use ndarray::{Array2, ArrayView2, CowArray, Ix2};

use super::distances::squared;
use super::kmeans::{self, N_CLUSTERS};
use super::matrices::{MAX_DECOMPOSED, row_major, rows};
use super::{Target, Training};
use crate::base::Result;
use crate::base::stats::Moments;
use crate::refuse;
use crate::settings::{Range, Setting, Settings};

pub const DEGREE: Setting = Setting::number("degree", "Degree", Range::whole(1, 20).slider(1.0, 12.0))
    .help("Adds powers and products of the features up to this degree, so that a line can bend. Too many and it follows the noise.")
    .default("1")
    .replaces("bumps");
pub const BUMPS: Setting =
    Setting::number("bumps", "Radial bases", Range::whole(1, 50).slider(1.0, 50.0).or_zero("none"))
        .help("Replaces the features by this many bell-shaped bumps, centred where the rows are.")
        .folded();

#[derive(Clone)]
pub enum Basis {
    Plain,
    /// Each term is a product of these features.
    Polynomial {
        terms: Vec<Vec<usize>>,
        has_products: bool,
    },
    Radial {
        centres: Array2<f64>,
        width_squared: f64,
    },
}

impl Basis {
    pub async fn fit(training: &Training, settings: &Settings) -> Result<Self> {
        let (features, degree) = (training.x.ncols(), settings.whole(&DEGREE));
        if settings.optional_number(&BUMPS).is_some() {
            let rows = Training::new(training.x.clone(), Target::None);
            let centres =
                kmeans::fit(&rows, &Settings::default().with(&N_CLUSTERS, settings.get(&BUMPS)))
                    .await?
                    .step()
                    .centres
                    .clone();
            // Each bump reaches about as far as its nearest neighbour.
            let all = centres.as_standard_layout();
            let nearest = self::rows(&all).map(|own| {
                self::rows(&all)
                    .map(|other| squared(own, other))
                    .filter(|&d| d > 0.0)
                    .fold(f64::INFINITY, f64::min)
            });
            let width_squared = Some(nearest.collect::<Moments>().mean())
                .filter(|width| width.is_finite())
                .unwrap_or(1.0);
            return Ok(Self::Radial { centres, width_squared });
        }
        if degree == 1 {
            return Ok(Self::Plain);
        }
        let count = (1..=degree)
            .fold(1.0, |count, power| count * (features + power) as f64 / power as f64)
            - 1.0;
        let has_products = count <= MAX_DECOMPOSED as f64;
        if features * degree > MAX_DECOMPOSED {
            refuse!(
                "Degree {degree} of {features} features makes too many terms. Let the model see only the axes, or switch features off."
            );
        }
        let mut terms: Vec<Vec<usize>> = (0..features).map(|feature| vec![feature]).collect();
        let mut next = 0;
        while let Some(term) = terms.get(next).filter(|term| term.len() < degree).cloned() {
            let last = term[term.len() - 1];
            terms.extend(
                (last..if has_products { features } else { last + 1 })
                    .map(|factor| [&term[..], &[factor]].concat()),
            );
            next += 1;
        }
        Ok(Self::Polynomial { terms, has_products })
    }

    pub fn expand<'a>(&self, x: ArrayView2<'a, f64>) -> CowArray<'a, f64, Ix2> {
        match self {
            Self::Plain => x.into(),
            Self::Polynomial { terms, .. } => {
                let product = |(row, term): (usize, usize)| {
                    terms[term].iter().map(|&feature| x[(row, feature)]).product()
                };
                Array2::from_shape_fn((x.nrows(), terms.len()), product).into()
            }
            Self::Radial { centres, width_squared } => {
                let (x, centres) = (row_major(x), centres.as_standard_layout());
                let bump = |row, centre| libm::exp(-squared(row, centre) / (2.0 * width_squared));
                let cells = rows(&x)
                    .flat_map(|row| rows(&centres).map(move |centre| bump(row, centre)))
                    .collect();
                Array2::from_shape_vec((x.nrows(), centres.nrows()), cells)
                    .unwrap_or_default()
                    .into()
            }
        }
    }

    /// What each term is called, given what the features are.
    pub fn names(&self, features: Vec<String>) -> Vec<String> {
        let power = |run: &[usize]| {
            if run.len() == 1 {
                features[run[0]].clone()
            } else {
                format!("{}^{}", features[run[0]], run.len())
            }
        };
        match self {
            Self::Plain => features,
            Self::Polynomial { terms, .. } => terms
                .iter()
                .map(|term| term.chunk_by(|a, b| a == b).map(power).collect::<Vec<_>>().join(" × "))
                .collect(),
            Self::Radial { centres, .. } => {
                (1..=centres.nrows()).map(|bump| format!("bump {bump}")).collect()
            }
        }
    }

    pub fn warning(&self) -> Option<String> {
        matches!(self, Self::Polynomial { has_products: false, .. }).then(|| {
            "With so many features, only their powers are added, and no products of two.".into()
        })
    }
}
