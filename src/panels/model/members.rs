//! A forest's first trees beside their vote.

use super::{Scene, View};
use crate::base::Result;
use crate::base::words::count;
use crate::learn::forest::Forest;
use crate::learn::tree::Tree;
use crate::learn::{Fitted, STEP};
use crate::plot::{Area, Chart, Figure, Ink, Mark, Series, Size, Text, Xy, regions};
use crate::refuse;

pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let view = View::new(scene).await?;
    let Some(forest) = view.fit.model.as_kind::<Forest>() else {
        refuse!("This shows the trees of a forest.");
    };
    let (anchor, [x, y]) = (view.anchor(scene).await?, view.plane(scene).await?);
    let voters = scene.run.settings.whole(&STEP).clamp(1, forest.trees.len());
    if view.fit.job.target.is_some() {
        return Ok(
            curves(&view, &anchor, &forest.trees[..voters], Chart::new(size, x, y, &[])).await
        );
    }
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

/// For a number, the trees are curves over one another.
async fn curves(view: &View, anchor: &[f64], trees: &[Tree], mut chart: Chart) -> Figure {
    const STEPS: usize = 400;
    let values = Vec::from_iter(
        (0..=STEPS).map(|step| (chart.frame.x.at_share(step as f64 / STEPS as f64), 0.0)),
    );
    let (inputs, shown) = (view.inputs(anchor, &values), trees.len().min(4));
    let members = (0..)
        .zip(&trees[..shown])
        .map(|(place, tree)| (tree as &dyn Fitted, Ink::from(Series::Cluster(place)), 1.0));
    for (model, ink, width) in members.chain([(&*view.fit.model, Ink::Text, 2.5)]) {
        let outputs = model.predict_paced(inputs.view()).await;
        let points =
            values.iter().zip(outputs).map(|(&(x, _), y)| (x, view.fit.target_transform.invert(y)));
        chart.figure.marks.extend(chart.curve(points, ink, width));
    }
    let caption = format!(
        "Thin lines are the first {}; the heavy one is the mean of {}.",
        count(shown, "tree"),
        trees.len()
    );
    chart.figure.described("Single trees", &caption, &caption)
}
