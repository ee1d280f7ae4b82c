//! Splits and scores.

mod classification;
mod clustering;
mod regression;
pub mod split;

pub use classification::{ClassScores, Classification};
pub use clustering::{Agreement, silhouette};
pub use regression::Regression;
