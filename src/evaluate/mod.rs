//! Splits and scores.

mod classification;
mod clustering;
mod dealing;
pub mod deployment;
pub mod intervals;
mod marking;
mod ranking;
mod regression;
pub mod split;

pub use classification::{ClassScores, Classification};
pub use clustering::{Agreement, silhouette, trustworthiness};
pub use marking::{Answer, Marked, Measure};
pub use ranking::{Cut, Ranking};
pub use regression::Regression;
