//! Splits and scores.

mod classification;
mod clustering;
mod ranking;
mod regression;
pub mod split;

pub use classification::{ClassScores, Classification};
pub use clustering::{Agreement, silhouette, trustworthiness};
pub use ranking::{Cut, Ranking};
pub use regression::Regression;
