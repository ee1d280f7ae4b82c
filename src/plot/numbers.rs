//! A figure's numbers as a table, for those who cannot see it or want them exactly.

use super::{Figure, Ink, Mark};

const MOST_LINES: usize = 500;
const PLACES_ON_A_CURVE: usize = 25;

impl Figure {
    /// Headings, and lines of as many cells. They say what the figure's tips say.
    pub fn numbers(&self) -> (Vec<String>, Vec<Vec<String>>) {
        let is_of_legend = |hit: &super::Hit| {
            self.frame
                .as_ref()
                .is_some_and(|frame| !frame.area.inset(-9.0).contains(hit.area.centre()))
        };
        let mut tips = Vec::from_iter(
            self.stops().filter(|hit| !is_of_legend(hit)).take(MOST_LINES).map(|hit| hit.tip),
        );
        if tips.is_empty() {
            tips = self.along_curves();
        }
        let (mut headings, mut lines) = (vec![String::new()], Vec::new());
        for tip in &tips {
            let mut parts = tip.lines().filter(|line| !line.starts_with("Click"));
            let mut cells = vec![parts.next().unwrap_or_default().to_string()];
            for part in parts {
                let named = part.rsplit_once(": ").filter(|(name, _)| {
                    headings.len() < 12 || headings.iter().any(|own| own == name)
                });
                let (name, value) = named.unwrap_or(("Details", part));
                let place = headings.iter().position(|own| own == name).unwrap_or(headings.len());
                headings.extend((place == headings.len()).then(|| name.into()));
                cells.resize(cells.len().max(place + 1), String::new());
                let separator = if cells[place].is_empty() { "" } else { "; " };
                cells[place].extend([separator, value]);
            }
            lines.push(cells);
        }
        lines.iter_mut().for_each(|cells| cells.resize(headings.len(), String::new()));
        (headings, lines)
    }

    /// Curves without tips are read off the axes.
    fn along_curves(&self) -> Vec<String> {
        let Some(frame) = &self.frame else { return Vec::new() };
        let curves = self.marks.iter().chain(&self.overlay).filter_map(|mark| match mark {
            Mark::Line { points, paint, .. } if paint.ink != Ink::Text => Some((points, paint.ink)),
            _ => None,
        });
        let tips = curves.flat_map(|(points, ink)| {
            let name = self
                .names
                .iter()
                .find(|(series, _)| Ink::Series(*series) == ink)
                .map_or("curve", |own| &own.1);
            points.iter().step_by(points.len().div_ceil(PLACES_ON_A_CURVE).max(1)).map(
                move |&(x, y)| {
                    let read = |axis: &super::Axis, pixel| {
                        format!(
                            "{}: {}",
                            axis.name,
                            axis.unit.format((axis.value(pixel) * 1e6).round() / 1e6)
                        )
                    };
                    format!("{name}\n{}\n{}", read(&frame.x, x), read(&frame.y, y))
                },
            )
        });
        tips.take(MOST_LINES).collect()
    }
}
