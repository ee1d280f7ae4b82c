//! Results to pictures. A [`Figure`] is plain data, laid out for one size; [`paint`] draws it on
//! any plotters back end.

mod axis;
pub mod bars;
mod chart;
pub mod confusion;
pub mod dendrogram;
mod figure;
pub mod heatmap;
mod hit;
pub mod lines;
mod marks;
mod numbers;
mod paint;
mod pixels;
pub mod regions;
pub mod spans;
pub mod svg;
mod theme;
pub mod tree;

pub use axis::Axis;
pub use chart::{Chart, LegendEntry};
pub use figure::{Area, Drag, Figure, Frame, Handle, Point, PointStyle, Raster, Size, Xy};
pub use hit::{Hit, Target};
pub use marks::{Align, Mark, Text, text_width};
pub use paint::{Surface, paint};
pub use pixels::Image;
pub use theme::{Ink, Paint, Series, Theme};
