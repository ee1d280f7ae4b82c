//! What every stage needs and none owns.

mod dictionary;
pub mod markdown;
mod order;
mod pace;
mod problem;
mod random;
pub mod stats;
mod unit;
pub mod words;

pub use dictionary::{Dictionary, NONE};
pub use order::Order;
pub use pace::{Pace, pause};
pub use problem::{Notice, Problem, Result, Severity};
pub use random::Random;
pub use unit::{Unit, date_and_time};
