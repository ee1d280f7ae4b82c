//! Lets a toy's points be added, moved and deleted on any picture of its plane.

use super::Scene;
use crate::experiment::data::toy;
use crate::experiment::view::{PEN, Pen};
use crate::plot::{Area, Drag, Figure, Handle};
use crate::settings::{Choices, UNSET};
use crate::source::toys::{FIRST_ADDED, POINT};

pub fn add_handles(scene: &Scene, figure: &mut Figure) -> Option<()> {
    let (settings, table) = (&scene.run.settings, &scene.labelled.dataset.table);
    toy(settings)?;
    let frame = figure.frame.as_ref().filter(|frame| frame.x.name == "x" && frame.y.name == "y")?;
    let place = |class: &str| Drag::ToPlace(format!("{{x}},{{y}},{class}"));
    match settings.choice(&PEN) {
        Pen::Select => {}
        pen @ (Pen::Move | Pen::Erase) => {
            for point in &figure.points {
                let class = table
                    .find("class")
                    .and_then(|column| column.values.text(point.row as usize))
                    .unwrap_or_default();
                let drag =
                    if pen == Pen::Move { place(&class) } else { Drag::Always(UNSET.into()) };
                let key = POINT.key_at(table.find("point")?.usable(point.row) as usize);
                figure.handles.push(Handle::new(Area::around(point.at, 14.0, 14.0), &key, drag));
            }
        }
        class => {
            let next = settings
                .indexed(&POINT)
                .last()
                .map_or(0, |(number, _)| number + 1)
                .max(FIRST_ADDED);
            figure.handles.push(Handle::new(
                frame.area,
                &POINT.key_at(next),
                place(class.choice().key),
            ));
        }
    }
    Some(())
}
