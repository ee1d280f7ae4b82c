//! An experiment as files that someone else can open, rerun or read in Python.

pub mod archive;
mod hosts;
pub mod pseudonyms;
pub mod python;
pub mod rerun;
pub mod saved;
pub mod seal;
