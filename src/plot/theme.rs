//! The only place that knows a figure's colours and marker shapes.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::Xy;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Theme {
    Light,
    Dark,
}

/// A colour by its job, so that one figure serves both themes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ink {
    Text,
    Muted,
    Grid,
    Surface,
    Accent,
    /// The opposite of the accent, for negative values and errors.
    Contrast,
    Series(Series),
}

/// Something with one colour and one marker shape everywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Series {
    Class(u32),
    Cluster(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Paint {
    pub ink: Ink,
    pub alpha: f32,
}

/// Light and dark. Okabe and Ito's colours come first, since they survive colour blindness.
const CLASS_COLOURS: [(u32, u32); 13] = [
    (0x0072b2, 0x4aa8e8),
    (0xe69f00, 0xf2b33d),
    (0x009e73, 0x2cc79b),
    (0xcc79a7, 0xe59ac3),
    (0xd55e00, 0xf57c35),
    (0x56b4e9, 0x9ad6f7),
    (0x5b3f9e, 0xa78bfa),
    (0x8c6d31, 0xc4a265),
    (0x9aa500, 0xd4dd4a),
    (0x882255, 0xe0608f),
    (0x117777, 0x5fd4d4),
    (0x444b55, 0xc3cad4),
    (0xee3377, 0xff8fa3),
];
/// Other hues than the classes', as a cluster is not a class. From Paul Tol's muted scheme.
const CLUSTER_COLOURS: [(u32, u32); 9] = [
    (0x4b3fb0, 0x9b92f0),
    (0x44aa99, 0x5fcdbb),
    (0xcc6677, 0xec8a9a),
    (0xc9b037, 0xe6d574),
    (0xaa4499, 0xd879c8),
    (0x117733, 0x58b873),
    (0x66b2dd, 0x99d5f5),
    (0x882255, 0xc75c8f),
    (0x777722, 0xb3b34d),
];

impl Ink {
    pub fn at(self, alpha: f32) -> Paint {
        Paint { ink: self, alpha }
    }

    pub fn rgb(self, theme: Theme) -> [u8; 3] {
        let (light, dark) = match self {
            Self::Text => (0x1b2330, 0xe7ebf1),
            Self::Muted | Self::Series(Series::Class(u32::MAX) | Series::Cluster(u32::MAX)) => {
                (0x5d6878, 0x9aa5b5)
            }
            Self::Grid => (0xe4e8ee, 0x2b333f),
            Self::Surface => (0xffffff, 0x181d25),
            Self::Accent => (0x2757d6, 0x7ea2ff),
            Self::Contrast => (0xc2410c, 0xfb9a5b),
            Self::Series(Series::Class(index)) => {
                CLASS_COLOURS[index as usize % CLASS_COLOURS.len()]
            }
            Self::Series(Series::Cluster(index)) => {
                CLUSTER_COLOURS[index as usize % CLUSTER_COLOURS.len()]
            }
        };
        let [_, red, green, blue] =
            u32::to_be_bytes(if theme == Theme::Light { light } else { dark });
        [red, green, blue]
    }
}

impl<T: Into<Ink>> From<T> for Paint {
    fn from(ink: T) -> Self {
        ink.into().at(1.0)
    }
}

impl From<Series> for Ink {
    fn from(series: Series) -> Self {
        Self::Series(series)
    }
}

impl Series {
    pub fn at(self, alpha: f32) -> Paint {
        Ink::Series(self).at(alpha)
    }

    /// Its marker, around the origin and about as large as a unit circle. Seven shapes and
    /// thirteen colours repeat together only after 91 classes.
    pub fn outline(self) -> Vec<Xy> {
        let ring = |corners: usize, turn: f32, radius: &dyn Fn(usize) -> f32| {
            let corner = |index: usize| {
                let (sin, cos) = libm::sincosf((index as f32 / corners as f32 + turn) * TAU);
                (sin * radius(index), -cos * radius(index))
            };
            (0..corners).map(corner).collect()
        };
        let (Self::Class(index) | Self::Cluster(index)) = self;
        match if index == u32::MAX { 0 } else { index % 7 } {
            0 => ring(20, 0.0, &|_| 1.0),
            1 => ring(3, 0.0, &|_| 1.35),
            2 => ring(4, 0.125, &|_| 1.25),
            3 => ring(4, 0.0, &|_| 1.25),
            4 => ring(3, 0.5, &|_| 1.35),
            5 => ring(10, 0.0, &|corner| [1.4, 0.7][corner % 2]),
            _ => ring(12, -0.05, &|corner| [1.25, 1.25, 0.62][corner % 3]),
        }
    }
}
