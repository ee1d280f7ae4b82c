pub mod base;
pub mod capture;
pub mod features;
pub mod settings;
pub mod source;
pub mod table;
