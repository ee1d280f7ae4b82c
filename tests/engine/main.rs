//! The engine, through its public interface. Tests marked `ignore` read other people's data from
//! the folder that `PCAPLAB_DATA` names; `scripts/test` runs them when it is set.
#![allow(clippy::unwrap_used)]

mod architecture;
mod audit;
mod captures;
mod columns;
mod command_line;
mod estimators;
mod evidence;
mod extremes;
mod filters;
mod flows;
mod formats;
mod fuzzed;
mod goldens;
mod handover;
mod headline;
mod labels;
mod lessons;
mod models;
mod names;
mod panels;
mod pipeline;
mod properties;
mod recordings;
mod selections;
mod support;
mod tables;
mod timelines;
mod tuples;
mod windows;
mod wire;
