//! Pcaplab's engine: files in, figures out. It has no browser types.
//!
//! Each module uses only those above it in this list. `docs/architecture.md` has the map.

pub mod base;

pub mod settings;

pub mod capture;

pub mod table;

pub mod source;

pub mod features;

pub mod learn;

pub mod evaluate;

pub mod experiment;

pub mod plot;

pub mod handover;

pub mod lessons;

pub mod panels;
