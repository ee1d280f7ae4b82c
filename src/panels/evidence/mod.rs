//! Pictures of how far a score carries.

pub mod change;
pub mod deployment;
pub mod finding;
pub mod studies;
