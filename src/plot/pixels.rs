//! Dense layers as pixel buffers, which a canvas takes in one call.

use rustc_hash::FxHashMap;

use super::{Area, Ink, Paint, Point, PointStyle, Raster, Series, Theme, Xy};

/// RGBA, row by row, not premultiplied.
pub struct Image {
    pub width: usize,
    pub pixels: Vec<u8>,
}

impl Raster {
    pub(super) fn image(&self, theme: Theme) -> Image {
        let colours: Vec<[u8; 3]> = self.inks.iter().map(|ink| ink.rgb(theme)).collect();
        let pixel = |&[ink, alpha]: &[u8; 2]| {
            let [red, green, blue] = colours.get(usize::from(ink)).copied().unwrap_or_default();
            [red, green, blue, alpha]
        };
        let pixels: Vec<[u8; 4]> = self.cells.as_chunks().0.iter().map(pixel).collect();
        Image { width: self.columns, pixels: pixels.into_flattened() }
    }
}

/// Smaller markers for more points.
pub(super) fn radius(points: usize) -> f32 {
    match points {
        ..=150 => 4.4,
        151..=1200 => 3.4,
        _ => 2.6,
    }
}

/// The image of some points, and the device pixels that it covers.
pub(super) fn stamp(points: &[Point], theme: Theme, scale: f32) -> Option<(Image, Area)> {
    let radius = radius(points.len()) * scale;
    let reach = (radius * 2.4).ceil();
    let places =
        points.iter().map(|point| ((point.at.0 * scale).round(), (point.at.1 * scale).round()));
    let corners = places.clone().map(|at| Area::between(at, at));
    let bounds = corners.reduce(|a, b| {
        Area::between(
            (a.left.min(b.left), a.top.min(b.top)),
            (a.right.max(b.right), a.bottom.max(b.bottom)),
        )
    })?;
    let side = 2 * reach as usize;
    let (width, height) = (bounds.width() as usize + side, bounds.height() as usize + side);
    let mut pixels = vec![[0u8; 4]; width * height];
    let mut sprites = FxHashMap::default();
    for (point, (x, y)) in points.iter().zip(places) {
        let sprite = sprites
            .entry((point.series, point.style))
            .or_insert_with(|| sprite(point.series, point.style, radius, side, theme));
        let corner = (y - bounds.top) as usize * width + (x - bounds.left) as usize;
        for &(column, row, colour) in &*sprite {
            let below = &mut pixels[corner + row * width + column];
            *below = over(colour, *below);
        }
    }
    Some((
        Image { width, pixels: pixels.into_flattened() },
        Area::new(bounds.left - reach, bounds.top - reach, width as f32, height as f32),
    ))
}

#[inline]
fn over(top: [u8; 4], below: [u8; 4]) -> [u8; 4] {
    if below[3] == 0 || top[3] == 255 {
        return top;
    }
    let (own, through) = (u32::from(top[3]) * 255, u32::from(below[3]) * u32::from(255 - top[3]));
    let mix = |channel: usize| {
        ((u32::from(top[channel]) * own + u32::from(below[channel]) * through) / (own + through))
            as u8
    };
    [mix(0), mix(1), mix(2), ((own + through) / 255) as u8]
}

/// How a marker is drawn: a rim, and a body inside it.
pub(super) struct Look {
    pub radius: f32,
    pub rim_width: f32,
    pub rim: Paint,
    pub body: Paint,
    pub body_inset: f32,
    pub strength: f32,
}

impl Look {
    pub fn new(series: Series, style: PointStyle, radius: f32) -> Self {
        let own = Ink::Series(series);
        let (radius, rim_width) = if style.is_selected || style.is_ringed {
            (radius * 1.15, radius * 0.3)
        } else {
            (radius, radius * 0.2)
        };
        let (rim, body, body_inset) = match style {
            PointStyle { is_selected: true, .. } | PointStyle { is_ringed: true, .. } => {
                (Ink::Text.at(1.0), own.at(1.0), 0.0)
            }
            PointStyle { is_hollow: true, .. } => {
                (own.at(1.0), Ink::Surface.at(1.0), radius * 0.25)
            }
            _ => (Ink::Surface.at(0.75), own.at(0.92), 0.0),
        };
        let strength = if style.is_faded { 0.16 } else { 1.0 - 0.23 * f32::from(style.doubt) };
        Self { radius, rim_width, rim, body, body_inset, strength }
    }
}

/// The pixels of one marker that are not clear.
fn sprite(
    series: Series,
    style: PointStyle,
    radius: f32,
    side: usize,
    theme: Theme,
) -> Vec<(usize, usize, [u8; 4])> {
    let Look { radius, rim_width, rim, body, body_inset, strength } =
        Look::new(series, style, radius);
    let outline: Vec<Xy> =
        series.outline().into_iter().map(|(x, y)| (x * radius, y * radius)).collect();
    let pixel = |index: usize| {
        let (column, row) = (index % side, index / side);
        let centred = |place: usize| place as f32 + 0.5 - side as f32 / 2.0;
        let distance = signed_distance((centred(column), centred(row)), &outline);
        let layer = |paint: Paint, edge: f32| {
            let [red, green, blue] = paint.ink.rgb(theme);
            [
                red,
                green,
                blue,
                ((edge - distance + 0.5).clamp(0.0, 1.0) * paint.alpha * 255.0) as u8,
            ]
        };
        let mut colour = over(layer(body, -body_inset), layer(rim, rim_width));
        colour[3] = (f32::from(colour[3]) * strength) as u8;
        (colour[3] > 0).then_some((column, row, colour))
    };
    (0..side * side).filter_map(pixel).collect()
}

/// To the nearest edge of a polygon; negative inside it.
fn signed_distance((x, y): Xy, outline: &[Xy]) -> f32 {
    let (mut nearest, mut is_inside) = (f32::INFINITY, false);
    for (a, b) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        let (edge, offset) = ((b.0 - a.0, b.1 - a.1), (x - a.0, y - a.1));
        let along = ((offset.0 * edge.0 + offset.1 * edge.1) / (edge.0 * edge.0 + edge.1 * edge.1))
            .clamp(0.0, 1.0);
        nearest =
            nearest.min((offset.0 - edge.0 * along).powi(2) + (offset.1 - edge.1 * along).powi(2));
        is_inside ^= (a.1 > y) != (b.1 > y) && offset.0 < edge.0 * offset.1 / edge.1;
    }
    if is_inside { -nearest.sqrt() } else { nearest.sqrt() }
}
