use serde::{Deserialize, Serialize};

use super::{Axis, Hit, Ink, Mark, Series};

/// In CSS pixels, from the top left.
pub type Xy = (f32, f32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Size {
    pub width: f32,
    pub height: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Area {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

/// Drawn in the order of its fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub size: Size,
    pub rasters: Vec<Raster>,
    pub marks: Vec<Mark>,
    pub points: Vec<Point>,
    pub overlay: Vec<Mark>,
    /// Where two overlap, the later one is hit.
    pub hits: Vec<Hit>,
    pub handles: Vec<Handle>,
    pub frame: Option<Frame>,
    /// The width and height of an ellipse that follows the pointer.
    pub halo: Option<Xy>,
    /// What the points' series are called.
    pub names: Vec<(Series, String)>,
    pub title: String,
    /// What it takes to read the picture honestly.
    pub caption: String,
    /// The picture in words, for a screen reader.
    pub summary: String,
}

/// A dense layer, stretched over an area.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Raster {
    pub area: Area,
    pub columns: usize,
    pub inks: Vec<Ink>,
    /// Row by row, two bytes to a cell: an index into `inks`, and an opacity.
    #[serde(with = "serde_bytes")]
    pub cells: Vec<u8>,
    pub is_smooth: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub at: Xy,
    pub row: u32,
    pub series: Series,
    pub style: PointStyle,
    /// What it is on the frame's axes; NaN where it is missing.
    pub values: (f64, f64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PointStyle {
    pub is_hollow: bool,
    /// Something else is selected.
    pub is_faded: bool,
    /// How unsure its series is, from 0 to 3.
    pub doubt: u8,
    pub is_ringed: bool,
    pub is_selected: bool,
}

/// The axes of a plot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub area: Area,
    pub x: Axis,
    pub y: Axis,
}

/// Something that sets a setting when it is dragged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handle {
    pub area: Area,
    pub key: String,
    pub drag: Drag,
    /// Other settings that are set along with it.
    pub also: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Drag {
    /// To the pointer's value on one of the frame's axes.
    ToHeight,
    ToWidth,
    /// To this text, with the pointer's values in place of `{x}` and `{y}`.
    ToPlace(String),
    /// To the value of the nearest of these places.
    Along(Vec<(Xy, f64)>),
    /// From `value`, by whole numbers, as the pointer moves sideways. It snaps to multiples of `notch`.
    Sideways {
        value: f64,
        per_pixel: f64,
        notch: f64,
    },
    Always(String),
}

impl Handle {
    pub fn new(area: Area, key: &str, drag: Drag) -> Self {
        Self { area, key: key.into(), drag, also: Vec::new() }
    }

    /// Whether a press counts before the pointer moves.
    pub fn acts_at_once(&self) -> bool {
        matches!(self.drag, Drag::ToPlace(_) | Drag::Along(_) | Drag::Always(_))
    }
}

impl Figure {
    pub fn new(size: Size) -> Self {
        Self { size, ..Self::default() }
    }

    pub fn add(&mut self, mark: impl Into<Mark>) {
        self.marks.push(mark.into());
    }

    /// Adds another figure's marks and hits, moved by an offset.
    pub fn paste(&mut self, other: Self, (across, down): Xy) {
        self.marks.extend(
            other.marks.into_iter().chain(other.overlay).map(|mark| mark.moved((across, down))),
        );
        self.hits.extend(
            other.hits.into_iter().map(|hit| Hit { area: hit.area.moved((across, down)), ..hit }),
        );
    }

    /// Without the room below that a short list has left empty.
    pub fn trimmed(mut self) -> Self {
        let lowest = |mark: &Mark| match mark {
            Mark::Line { points, .. } | Mark::Polygon { points, .. } => {
                points.iter().map(|at| at.1).fold(0.0, f32::max)
            }
            Mark::Rectangle { area, .. } => area.bottom,
            Mark::Text(text) => text.at.1 + text.size,
        };
        let layers = self.rasters.iter().map(|raster| raster.area.bottom);
        let used =
            self.marks.iter().chain(&self.overlay).map(lowest).chain(layers).fold(0.0, f32::max);
        self.size.height = self.size.height.min(used.ceil() + 4.0);
        self
    }

    /// For a figure that has its summary already.
    pub fn titled(self, title: impl Into<String>, caption: impl Into<String>) -> Self {
        Self { title: title.into(), caption: caption.into(), ..self }
    }

    pub fn described(
        self,
        title: impl Into<String>,
        caption: impl Into<String>,
        summary: impl Into<String>,
    ) -> Self {
        Self { title: title.into(), caption: caption.into(), summary: summary.into(), ..self }
    }
}

impl Frame {
    pub fn place(&self, x: f64, y: f64) -> Xy {
        (self.x.pixel(x), self.y.pixel(y))
    }
}

impl Area {
    pub fn new(left: f32, top: f32, width: f32, height: f32) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub fn around((x, y): Xy, width: f32, height: f32) -> Self {
        Self::new(x - width / 2.0, y - height / 2.0, width, height)
    }

    pub fn between(a: Xy, b: Xy) -> Self {
        Self { left: a.0.min(b.0), top: a.1.min(b.1), right: a.0.max(b.0), bottom: a.1.max(b.1) }
    }

    pub fn width(self) -> f32 {
        self.right - self.left
    }

    pub fn height(self) -> f32 {
        self.bottom - self.top
    }

    pub fn centre(self) -> Xy {
        (f32::midpoint(self.left, self.right), f32::midpoint(self.top, self.bottom))
    }

    pub fn moved(self, (across, down): Xy) -> Self {
        Self::new(self.left + across, self.top + down, self.width(), self.height())
    }

    pub fn inset(self, by: f32) -> Self {
        Self {
            left: self.left + by,
            top: self.top + by,
            right: self.right - by,
            bottom: self.bottom - by,
        }
    }

    pub fn contains(self, (x, y): Xy) -> bool {
        (self.left..=self.right).contains(&x) && (self.top..=self.bottom).contains(&y)
    }

    /// The nearest place inside it.
    pub fn hold(self, (x, y): Xy) -> Xy {
        (x.max(self.left).min(self.right), y.max(self.top).min(self.bottom))
    }
}
