//! What every stage needs and none owns.

mod buckets;
mod dictionary;
pub mod markdown;
mod order;
mod pace;
mod problem;
mod random;
mod room;
pub mod stats;
mod unit;
pub mod words;

pub use buckets::Buckets;
pub use dictionary::{Dictionary, NONE};
pub use order::Order;
pub use pace::{Pace, pause};
pub use problem::{Fix, Notice, Problem, Result, Severity};
pub use random::Random;
pub use room::make_room;
pub use unit::{Unit, date_and_time};
