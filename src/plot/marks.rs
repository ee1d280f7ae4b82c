use serde::{Deserialize, Serialize};

use super::{Area, Ink, Paint, Series, Xy};
use crate::base::words::shorten_name;

pub const FONT_SIZE: f32 = 12.5;
/// The worker has no fonts to measure with. This is a generous mean for system fonts.
const LETTER_WIDTH: f32 = 0.56;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mark {
    Line { points: Vec<Xy>, paint: Paint, width: f32 },
    Polygon { points: Vec<Xy>, paint: Paint },
    Rectangle { area: Area, paint: Paint },
    Text(Text),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Text {
    /// The middle of the line, at its start, centre or end.
    pub at: Xy,
    pub text: String,
    pub paint: Paint,
    pub size: f32,
    pub align: Align,
    pub is_bold: bool,
    /// Reads from the bottom up.
    pub is_upright: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Align {
    Start,
    Centre,
    End,
}

pub fn text_width(text: &str) -> f32 {
    text.chars().count() as f32 * FONT_SIZE * LETTER_WIDTH
}

impl Text {
    pub fn new(at: Xy, text: impl Into<String>) -> Self {
        let (paint, align) = (Ink::Text.into(), Align::Centre);
        Self {
            at,
            text: text.into(),
            paint,
            size: FONT_SIZE,
            align,
            is_bold: false,
            is_upright: false,
        }
    }

    pub fn paint(self, paint: impl Into<Paint>) -> Self {
        Self { paint: paint.into(), ..self }
    }

    pub fn muted(self) -> Self {
        self.paint(Ink::Muted)
    }

    pub fn align(self, align: Align) -> Self {
        Self { align, ..self }
    }

    pub fn small(self) -> Self {
        Self { size: 11.0, ..self }
    }

    pub fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    pub fn upright(self) -> Self {
        Self { is_upright: true, ..self }
    }

    /// A little smaller if need be, and then shortened to fit.
    pub fn squeezed(self, width: f32) -> Self {
        let size = (width / text_width(&self.text) * FONT_SIZE).min(self.size).max(9.0);
        Self { size, ..self }.within(width)
    }

    /// Shortened to fit.
    pub fn within(self, width: f32) -> Self {
        Self {
            text: shorten_name(&self.text, (width / (self.size * LETTER_WIDTH) + 0.01) as usize),
            ..self
        }
    }
}

impl From<Text> for Mark {
    fn from(text: Text) -> Self {
        Self::Text(text)
    }
}

impl Mark {
    pub fn line(points: impl IntoIterator<Item = Xy>, paint: impl Into<Paint>, width: f32) -> Self {
        Self::Line { points: points.into_iter().collect(), paint: paint.into(), width }
    }

    pub fn moved(mut self, by: Xy) -> Self {
        let shift = |at: &mut Xy| *at = (at.0 + by.0, at.1 + by.1);
        match &mut self {
            Self::Line { points, .. } | Self::Polygon { points, .. } => {
                points.iter_mut().for_each(shift)
            }
            Self::Rectangle { area, .. } => *area = area.moved(by),
            Self::Text(text) => shift(&mut text.at),
        }
        self
    }

    pub fn rectangle(area: Area, paint: impl Into<Paint>) -> Self {
        Self::Rectangle { area, paint: paint.into() }
    }

    pub fn outline(area: Area, paint: impl Into<Paint>, width: f32) -> Self {
        let Area { left, top, right, bottom } = area;
        Self::line(
            [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)],
            paint,
            width,
        )
    }

    pub fn dashes(
        from: Xy,
        to: Xy,
        paint: impl Into<Paint>,
        width: f32,
    ) -> impl Iterator<Item = Self> {
        let (paint, dashes) =
            (paint.into(), (libm::hypotf(to.0 - from.0, to.1 - from.1) / 10.0).ceil().max(1.0));
        let along = move |dash: f32| {
            (from.0 + (to.0 - from.0) * dash / dashes, from.1 + (to.1 - from.1) * dash / dashes)
        };
        (0..dashes as usize).map(move |dash| {
            Self::line([along(dash as f32), along(dash as f32 + 0.6)], paint, width)
        })
    }

    pub fn marker(at: Xy, series: Series, radius: f32, paint: impl Into<Paint>) -> Self {
        let points =
            series.outline().into_iter().map(|(x, y)| (at.0 + x * radius, at.1 + y * radius));
        Self::Polygon { points: points.collect(), paint: paint.into() }
    }

    pub fn dot(at: Xy, radius: f32, paint: impl Into<Paint>) -> Self {
        Self::marker(at, Series::Class(0), radius, paint)
    }

    /// A rectangle with round corners.
    pub fn card(area: Area, radius: f32, paint: impl Into<Paint>) -> Self {
        let inner = area.inset(radius.min(area.width() / 2.0).min(area.height() / 2.0));
        let radius = inner.left - area.left;
        let centres = [
            (inner.right, inner.bottom),
            (inner.left, inner.bottom),
            (inner.left, inner.top),
            (inner.right, inner.top),
        ];
        let points = centres.into_iter().enumerate().flat_map(|(corner, (x, y))| {
            (0..=4).map(move |step| {
                let (sin, cos) = libm::sincosf(
                    (corner as f32 + step as f32 / 4.0) * std::f32::consts::FRAC_PI_2,
                );
                (x + cos * radius, y + sin * radius)
            })
        });
        Self::Polygon { points: points.collect(), paint: paint.into() }
    }
}
