//! A figure as SVG. Only the dense layers are pixels.

use base64::Engine;

use super::pixels::{Look, radius};
use super::{Align, Figure, Image, Ink, Mark, Paint, Point, Raster, Text, Theme, Xy};
use crate::base::markdown::escaped;

const MARGIN: f32 = 14.0;
const TITLE_LINE: f32 = 28.0;
const CAPTION_LINE: f32 = 17.0;

impl Figure {
    /// The picture alone, to stand in a page.
    pub fn svg(&self, theme: Theme) -> String {
        let (width, height) = (self.size.width, self.size.height);
        wrapped(&format!("viewBox=\"0 0 {width} {height}\""), &self.summary, &self.layers(theme))
    }

    /// Between its title and its caption, which start at the origin; and the height of all that.
    fn titled_layers(&self, theme: Theme) -> (String, f32) {
        let (height, lines) = (self.size.height, self.caption_lines());
        let title =
            Text { size: 16.0, ..Text::new((0.0, -18.0), &self.title) }.bold().align(Align::Start);
        let all = TITLE_LINE + height + 6.0 + lines.len() as f32 * CAPTION_LINE;
        let caption = (0u8..).zip(lines).map(|(place, line)| {
            Text::new((0.0, height + 14.0 + f32::from(place) * CAPTION_LINE), line)
                .muted()
                .align(Align::Start)
        });
        let texts: String =
            [title].into_iter().chain(caption).map(|own| mark(&own.into(), theme)).collect();
        (texts + &self.layers(theme), all)
    }

    fn caption_lines(&self) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in self.caption.split_whitespace() {
            match lines.last_mut() {
                Some(line)
                    if super::text_width(line) + super::text_width(word) < self.size.width =>
                {
                    line.extend([" ", word])
                }
                _ => lines.push(word.into()),
            }
        }
        lines
    }

    fn layers(&self, theme: Theme) -> String {
        let rasters = self.rasters.iter().map(|own| raster(own, theme));
        let marks = |marks: &[Mark]| marks.iter().map(|own| mark(own, theme)).collect::<String>();
        let points = self.points.iter().map(|own| point(own, radius(self.points.len()), theme));
        rasters.chain([marks(&self.marks)]).chain(points).chain([marks(&self.overlay)]).collect()
    }
}

/// A file of its own: figures two to a line, on a background.
pub fn file(figures: &[Figure], theme: Theme) -> String {
    let (mut content, mut width, mut top) = (String::new(), 0.0f32, MARGIN);
    for line in figures.chunks(2) {
        let (mut left, mut tallest) = (MARGIN, 0.0f32);
        for figure in line {
            let (layers, height) = figure.titled_layers(theme);
            content +=
                &format!("<g transform=\"translate({left} {})\">{layers}</g>", top + TITLE_LINE);
            (left, tallest) = (left + figure.size.width + 2.0 * MARGIN, tallest.max(height));
        }
        (width, top) = (width.max(left - MARGIN), top + tallest + MARGIN);
    }
    let background =
        mark(&Mark::rectangle(super::Area::new(0.0, 0.0, width, top), Ink::Surface), theme);
    let summary = Vec::from_iter(figures.iter().map(|figure| figure.summary.as_str())).join(" ");
    wrapped(
        &format!("width=\"{width}\" height=\"{top}\" viewBox=\"0 0 {width} {top}\""),
        &summary,
        &(background + &content),
    )
}

fn wrapped(size: &str, summary: &str, content: &str) -> String {
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" {size} role=\"img\" aria-label=\"{}\" font-family=\"system-ui, sans-serif\" stroke-linejoin=\"round\">{content}</svg>",
        escaped(summary)
    )
}

/// The attributes that give a shape's `fill` or `stroke`.
fn painted(attribute: &str, paint: Paint, theme: Theme) -> String {
    let [red, green, blue] = paint.ink.rgb(theme);
    let opacity = if paint.alpha < 1.0 {
        format!(" {attribute}-opacity=\"{:.2}\"", paint.alpha)
    } else {
        String::new()
    };
    format!("{attribute}=\"#{red:02x}{green:02x}{blue:02x}\"{opacity}")
}

fn places(points: impl IntoIterator<Item = Xy>) -> String {
    Vec::from_iter(points.into_iter().map(|(x, y)| format!("{x:.1},{y:.1}"))).join(" ")
}

fn mark(mark: &Mark, theme: Theme) -> String {
    match mark {
        Mark::Line { points, paint, width } => format!(
            "<polyline points=\"{}\" fill=\"none\" {} stroke-width=\"{width}\"/>",
            places(points.iter().copied()),
            painted("stroke", *paint, theme)
        ),
        Mark::Polygon { points, paint } => {
            format!(
                "<polygon points=\"{}\" {}/>",
                places(points.iter().copied()),
                painted("fill", *paint, theme)
            )
        }
        Mark::Rectangle { area, paint } => format!(
            "<rect x=\"{:.1}\" y=\"{:.1}\" width=\"{:.1}\" height=\"{:.1}\" {}/>",
            area.left,
            area.top,
            area.width().max(0.0),
            area.height().max(0.0),
            painted("fill", *paint, theme)
        ),
        Mark::Text(Text { at: (x, y), text, paint, size, align, is_bold, is_upright }) => format!(
            "<text transform=\"translate({x:.1} {y:.1}){}\" y=\"{:.1}\" font-size=\"{size}\" text-anchor=\"{}\"{} {}>{}</text>",
            if *is_upright { " rotate(-90)" } else { "" },
            size * 0.35,
            ["start", "middle", "end"][*align as usize],
            if *is_bold { " font-weight=\"bold\"" } else { "" },
            painted("fill", *paint, theme),
            escaped(text)
        ),
    }
}

fn point(point: &Point, radius: f32, theme: Theme) -> String {
    let look = Look::new(point.series, point.style, radius);
    // A stroke straddles its line, which so lies in the middle of the rim.
    let (middle, (x, y)) = (look.radius + (look.rim_width - look.body_inset) / 2.0, point.at);
    let shape = match point.series.outline() {
        outline if outline.len() > 12 => {
            format!("circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{middle:.1}\"")
        }
        outline => format!(
            "polygon points=\"{}\"",
            places(outline.into_iter().map(|at| (x + at.0 * middle, y + at.1 * middle)))
        ),
    };
    let faded = |paint: Paint| paint.ink.at(paint.alpha * look.strength);
    format!(
        "<{shape} {} {} stroke-width=\"{:.1}\"/>",
        painted("fill", faded(look.body), theme),
        painted("stroke", faded(look.rim), theme),
        look.rim_width + look.body_inset
    )
}

fn raster(raster: &Raster, theme: Theme) -> String {
    let (area, png) = (raster.area, png(&raster.image(theme)).unwrap_or_default());
    format!(
        "<image x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" preserveAspectRatio=\"none\"{} href=\"data:image/png;base64,{}\"/>",
        area.left,
        area.top,
        area.width(),
        area.height(),
        if raster.is_smooth { "" } else { " style=\"image-rendering:pixelated\"" },
        base64::engine::general_purpose::STANDARD.encode(png)
    )
}

fn png(image: &Image) -> Result<Vec<u8>, png::EncodingError> {
    let (mut bytes, height) = (Vec::new(), image.pixels.len() / 4 / image.width.max(1));
    let mut encoder = png::Encoder::new(&mut bytes, image.width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&image.pixels)?;
    Ok(bytes)
}
