use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{Color, FontDesc, FontFamily, FontStyle, FontTransform, RGBAColor};
use plotters_backend::{DrawingBackend, DrawingErrorKind};

use super::{Align, Area, Figure, Image, Mark, Paint, Theme, Xy, pixels};

const FONT: &str = "system-ui, sans-serif";

/// A plotters back end that can also take a whole image at once.
pub trait Surface {
    type Backend: DrawingBackend;

    fn backend(&mut self) -> &mut Self::Backend;

    /// Stretches `image` over an area of device pixels.
    fn draw_image(&mut self, image: &Image, area: Area, is_smooth: bool);
}

type Drawn<B> = Result<(), DrawingErrorKind<<B as DrawingBackend>::ErrorType>>;

/// Draws a figure with `scale` device pixels to each of its own.
pub fn paint<S: Surface>(
    figure: &Figure,
    theme: Theme,
    scale: f32,
    surface: &mut S,
) -> Drawn<S::Backend> {
    for raster in &figure.rasters {
        let area = raster.area;
        let area = Area::between(
            (area.left * scale, area.top * scale),
            (area.right * scale, area.bottom * scale),
        );
        surface.draw_image(&raster.image(theme), area, raster.is_smooth);
    }
    figure.marks.iter().try_for_each(|mark| draw(mark, theme, scale, surface.backend()))?;
    if let Some((image, area)) = pixels::stamp(&figure.points, theme, scale) {
        surface.draw_image(&image, area, false);
    }
    figure.overlay.iter().try_for_each(|mark| draw(mark, theme, scale, surface.backend()))
}

fn draw<B: DrawingBackend>(mark: &Mark, theme: Theme, scale: f32, backend: &mut B) -> Drawn<B> {
    let place = |&(x, y): &Xy| ((x * scale).round() as i32, (y * scale).round() as i32);
    let colour = |paint: &Paint| {
        let [red, green, blue] = paint.ink.rgb(theme);
        RGBAColor(red, green, blue, paint.alpha.into())
    };
    match mark {
        Mark::Line { points, paint, width } => backend.draw_path(
            points.iter().map(place),
            &colour(paint).stroke_width((width * scale).round().max(1.0) as u32),
        ),
        Mark::Polygon { points, paint } => {
            backend.fill_polygon(points.iter().map(place), &colour(paint))
        }
        Mark::Rectangle { area, paint } => backend.draw_rect(
            place(&(area.left, area.top)),
            place(&(area.right, area.bottom)),
            &colour(paint),
            true,
        ),
        Mark::Text(text) => {
            let weight = if text.is_bold { FontStyle::Bold } else { FontStyle::Normal };
            let turn = if text.is_upright { FontTransform::Rotate270 } else { FontTransform::None };
            let across = match text.align {
                Align::Start => HPos::Left,
                Align::Centre => HPos::Center,
                Align::End => HPos::Right,
            };
            let font = FontDesc::new(FontFamily::Name(FONT), (text.size * scale).into(), weight);
            let style = font
                .transform(turn)
                .color(&colour(&text.paint))
                .pos(Pos::new(across, VPos::Center));
            backend.draw_text(&text.text, &style, place(&text.at))
        }
    }
}
