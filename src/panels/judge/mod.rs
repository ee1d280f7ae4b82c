//! Pictures that judge a model: curves, variants of it, and its predictions.

pub mod compare;
pub mod confusion;
pub mod curves;
pub mod predictions;
pub mod sweeps;
