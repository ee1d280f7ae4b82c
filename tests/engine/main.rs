//! The engine, through its public interface. Tests marked `ignore` read other people's data from
//! the folder that `PCAPLAB_DATA` names; `scripts/test` runs them when it is set.
#![allow(clippy::unwrap_used)]

mod captures;
mod command_line;
mod estimators;
mod filters;
mod flows;
mod goldens;
mod headline;
mod labels;
mod models;
mod panels;
mod pipeline;
mod properties;
mod support;
mod tables;
mod windows;
mod wire;
