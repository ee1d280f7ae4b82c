//! A forest's first trees beside their vote.

use super::{Scene, View};
use crate::base::Result;
use crate::base::words::count;
use crate::learn::forest::Forest;
use crate::learn::{Fitted, STEP};
use crate::plot::{Area, Figure, Ink, Mark, Series, Size, Text, Xy, regions};
use crate::refuse;

pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let view = View::new(scene).await?;
    let Some(forest) = view.fit.model.as_kind::<Forest>().filter(|_| view.fit.job.target.is_none())
    else {
        refuse!("This shows the trees of a forest that predicts classes.");
    };
    let (anchor, [x, y]) = (view.anchor(scene).await?, view.plane(scene).await?);
    let voters = scene.run.settings.whole(&STEP).clamp(1, forest.trees.len());
    let shown = ((size.width / size.height.max(130.0)) as usize).clamp(1, 6).min(voters);
    let members = forest
        .trees
        .iter()
        .take(shown)
        .enumerate()
        .map(|(place, tree)| (format!("Tree {}", place + 1), tree as &dyn Fitted));
    let classes: Vec<Series> =
        (0..scene.labelled.classes.len() as u32).map(Series::Class).collect();

    let (mut figure, width) = (Figure::new(size), size.width / (shown + 1) as f32);
    for (place, (name, model)) in
        members.chain([(format!("The vote of {voters}"), forest as &dyn Fitted)]).enumerate()
    {
        let area = Area::new(place as f32 * width, 16.0, width, size.height - 16.0).inset(4.0);
        let predict = async |places: &[Xy]| {
            let value = |&(across, down): &Xy| {
                (
                    x.at_share(((across - area.left) / area.width()).into()),
                    y.at_share(((area.bottom - down) / area.height()).into()),
                )
            };
            model
                .predict_paced(
                    view.inputs(&anchor, &places.iter().map(value).collect::<Vec<_>>()).view(),
                )
                .await
        };
        let mut raster =
            regions::raster(area, &classes, &[], model.cost() + anchor.len(), predict).await;
        raster
            .cells
            .iter_mut()
            .skip(1)
            .step_by(2)
            .for_each(|opacity| *opacity = opacity.saturating_mul(2).min(180));
        figure.rasters.push(raster);
        figure.add(Mark::outline(area, Ink::Text.at(if place == shown { 1.0 } else { 0.2 }), 1.0));
        figure.add(Text { is_bold: place == shown, ..Text::new((area.centre().0, 9.0), name) });
    }
    let summary = format!("The regions of {} and of their vote.", count(shown, "tree"));
    Ok(figure.described(
        "Single trees",
        "On the picture's axes. Each has its own quirks, which the vote smooths away.",
        summary,
    ))
}
