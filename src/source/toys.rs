//! Made-up points in a plane, for intuition.

use std::f64::consts::{PI, TAU};

use crate::base::Random;
use crate::settings::{Choices, Range, Setting, Settings, UNSET};
use crate::table::import::Imported;
use crate::table::{Column, Role, Table};

crate::choices! {
    Toy {
        Blobs = "blobs", "Blobs";
        Rings = "rings", "Rings";
        Moons = "moons", "Moons";
        Xor = "xor", "XOR";
        Spirals = "spirals", "Spirals";
        Curve = "curve", "A noisy curve";
    }
}

pub const POINTS: Setting =
    Setting::number("points", "Points", Range::whole(10, 2000).log_slider(10.0, 2000.0))
        .help("How many points a toy sample has.")
        .default("300");
pub const NOISE: Setting =
    Setting::number("noise", "Noise", Range::real(0.0, 1.0).slider(0.0, 1.0))
        .help("How far a toy's points stray from their shape.")
        .default("0.2");
pub const POINT: Setting = Setting::text("point.#", "Point").help(
    "A toy's point as it was moved or added by hand, as X,Y,CLASS, or none if it was deleted.",
);
pub const SETTINGS: &[&Setting] = &[&POINTS, &NOISE, &POINT];

pub const CLASSES: [&str; 3] = ["a", "b", "c"];
/// All points lie within this of zero, so that the axes never move.
const REACH: f64 = 1.4;
/// Points added by hand are numbered from here, whatever the number of generated ones.
pub const FIRST_ADDED: usize = 2000;

impl Toy {
    /// A point depends on its number alone, so more points keep the earlier ones.
    fn point(self, number: usize, noise: f64) -> (f64, f64, usize) {
        let mut random = Random::stream(7, number as u64);
        let (along, side) = (random.fraction(), number % 2);
        let sign = if side == 0 { 1.0 } else { -1.0 };
        let polar =
            |radius: f64, angle: f64| (radius * libm::cos(angle), radius * libm::sin(angle));
        let ((x, y), class, spread) = match self {
            Self::Blobs => (polar(0.7, TAU * (number % 3) as f64 / 3.0 + 0.5), number % 3, 1.0),
            // The outer ring is longer, and gets two points in three.
            Self::Rings if number.is_multiple_of(3) => {
                (polar(0.4, TAU * golden(number / 3)), 0, 0.25)
            }
            Self::Rings => (polar(1.05, TAU * golden(number - number / 3)), 1, 0.25),
            Self::Moons => {
                let (x, y) = polar(0.75, PI * golden(number / 2));
                ((sign * (x - 0.375), sign * (y - 0.19)), side, 0.35)
            }
            Self::Xor => {
                let (x, y) = (2.2 * along - 1.1, 2.2 * random.fraction() - 1.1);
                ((x, y), usize::from(x * y < 0.0), 0.4)
            }
            Self::Spirals => {
                (polar(sign * (0.1 + 1.1 * along.sqrt()), 1.5 * TAU * along.sqrt()), side, 0.2)
            }
            Self::Curve => (
                (
                    2.4 * along - 1.2,
                    0.7 * libm::sin(3.2 * (2.4 * along - 1.2)) + noise * random.normal(),
                ),
                0,
                0.0,
            ),
        };
        (x + spread * noise * random.normal(), y + spread * noise * random.normal(), class)
    }

    pub fn table(self, settings: &Settings) -> Imported {
        let edited = settings.indexed(&POINT);
        let numbers = (0..settings.whole(&POINTS))
            .chain(edited.iter().map(|edit| edit.0).filter(|&number| number >= FIRST_ADDED));
        let point = |number: usize| match settings.at(&POINT, number) {
            Some(text) => parse(text).map(|point| (number, point)),
            None => Some((number, self.point(number, settings.number(&NOISE)))),
        };
        let points: Vec<_> = numbers.filter_map(point).collect();
        let axis = |name: &str, values: Vec<f64>| Column {
            bounds: (-REACH, REACH),
            ..Column::numbers(name, values.into_iter().map(|value| value.clamp(-REACH, REACH)))
        };
        let mut columns = vec![
            axis("x", points.iter().map(|(_, point)| point.0).collect()),
            axis("y", points.iter().map(|(_, point)| point.1).collect()),
            Column::numbers("point", points.iter().map(|&(number, _)| number as f64))
                .role(Role::Identifier),
        ];
        let classes = points.iter().map(|(_, point)| Some(CLASSES[point.2]));
        columns.extend(
            (self != Self::Curve)
                .then(|| Column::texts("class", classes.collect()).role(Role::Label)),
        );
        let label = if self == Self::Curve { "y" } else { "class" };
        Imported {
            table: Table { columns },
            format: format!("made up: {}", self.choice().key),
            label: Some(label.into()),
            notices: Vec::new(),
        }
    }
}

/// From 0 to 1, and evenly spread however many are taken, so that a shape has no chance gaps.
fn golden(number: usize) -> f64 {
    (number as f64 * 0.618_033_988_749_895).fract()
}

fn parse(text: &str) -> Option<(f64, f64, usize)> {
    let mut parts = text.split(',').filter(|_| text != UNSET);
    let mut number = || parts.next()?.trim().parse().ok().filter(|value: &f64| value.is_finite());
    let (x, y, class) = (number()?, number()?, parts.next());
    Some((x, y, CLASSES.iter().position(|own| Some(*own) == class).unwrap_or(0)))
}
