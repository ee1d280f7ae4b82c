//! A network's weights, and each unit's response over the picture's plane.

use super::{Relation, Scene, View};
use crate::base::words::count;
use crate::base::{Result, Unit, pause};
use crate::learn::network::Trained;
use crate::plot::{Align, Area, Figure, Ink, Mark, Raster, Series, Size, Target, Text, Xy};
use crate::refuse;

/// A response is drawn from this many values across and down.
const GRID: usize = 20;
const LABEL_WIDTH: f32 = 96.0;

pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let view = View::new(scene).await?;
    let Some(network) = view
        .fit
        .model
        .as_kind::<Trained>()
        .filter(|_| view.fit.job.task.is_supervised())
        .map(|model| &model.network)
    else {
        refuse!("This belongs to the neural network.")
    };
    let (anchor, [x, y]) = (view.anchor(scene).await?, view.plane(scene).await?);
    let share = |cell: usize| (cell as f64 + 0.5) / GRID as f64;
    let values: Vec<_> = (0..GRID * GRID)
        .map(|cell| (x.at_share(share(cell % GRID)), y.at_share(1.0 - share(cell / GRID))))
        .collect();
    let inputs = view.inputs(&anchor, &values);

    let (depth, room) = (network.layers.len(), size.height - 18.0);
    let widths: Vec<usize> = [inputs.ncols()]
        .into_iter()
        .chain(network.layers.iter().map(|layer| layer.biases.len()))
        .collect();
    let most = ((room / 20.0) as usize).clamp(2, 16);
    // Of a slice's many inputs, the two that vary are the ones to show.
    let units = |layer: usize| -> Vec<usize> {
        if layer == 0 {
            view.positions().into_iter().flatten().collect()
        } else {
            (0..widths[layer].min(most)).collect()
        }
    };
    let tile = |layer: usize, place: usize| {
        let pitch = (room / units(layer).len() as f32).min(60.0);
        let across = LABEL_WIDTH
            + 24.0
            + (size.width - 2.0 * LABEL_WIDTH - 48.0) * layer as f32 / depth as f32;
        Area::around(
            (
                across,
                18.0 + room / 2.0 + (place as f32 - (units(layer).len() - 1) as f32 / 2.0) * pitch,
            ),
            pitch.min(48.0) - 3.0,
            pitch.min(48.0) - 3.0,
        )
    };

    let mut figure = Figure::new(size);
    let classes: Vec<u32> = (0..)
        .zip(scene.labelled.class_counts(view.fit.prepared.rows.iter().copied()))
        .filter(|(_, rows)| *rows > 0)
        .map(|(class, _)| class)
        .collect();
    for layer in 0..=depth {
        let responses = network.respond(inputs.view(), layer);
        let heading = match layer {
            0 => "inputs".into(),
            _ if widths[layer] > most => format!("{most} of {}", count(widths[layer], "unit")),
            _ if layer == depth => "output".into(),
            _ => count(widths[layer], "unit"),
        };
        figure.add(Text::new((tile(layer, 0).centre().0, 7.0), heading).small().muted());
        for (place, unit) in units(layer).into_iter().enumerate() {
            let (area, response) = (tile(layer, place), responses.column(unit));
            let strongest = response.iter().fold(1.0, |most: f64, value| most.max(value.abs()));
            let cells = response
                .iter()
                .flat_map(|value| [u8::from(*value < 0.0), (value.abs() / strongest * 230.0) as u8])
                .collect();
            figure.rasters.push(Raster {
                area,
                columns: GRID,
                inks: vec![Ink::Accent, Ink::Contrast],
                cells,
                is_smooth: true,
            });
            figure.overlay.push(Mark::outline(area, Ink::Text.at(0.45), 1.0));
            if layer == 0 {
                figure.add(
                    Text::new(
                        (area.left - 6.0, area.centre().1),
                        view.fit.recipe().features[unit].name(),
                    )
                    .small()
                    .align(Align::End)
                    .within(LABEL_WIDTH),
                );
                continue;
            }
            let (weights, bias) =
                (&network.layers[layer - 1].weights, network.layers[layer - 1].biases[unit]);
            let mut tip = format!(
                "Unit {} of layer {layer}\nbias {}",
                unit + 1,
                Unit::Plain.format(bias.into())
            );
            for (from_place, from) in units(layer - 1).into_iter().enumerate() {
                let (source, weight) = (tile(layer - 1, from_place), weights[(from, unit)]);
                figure.add(link(
                    (source.right, source.centre().1),
                    (area.left, area.centre().1),
                    weight,
                ));
                tip += &format!(
                    "{}{}",
                    if from_place == 0 { "\nweights " } else { ", " },
                    Unit::Plain.format_to(weight.into(), 2)
                );
            }
            figure.add_hit(area, Target::Nothing, tip);
            if layer == depth {
                let class = classes
                    .get(unit + usize::from(widths[depth] == 1))
                    .filter(|_| view.fit.job.target.is_none());
                let name = class
                    .map_or(view.axes.y.as_ref().map_or("", |target| &target.name), |&class| {
                        scene.labelled.class_name(class)
                    });
                figure.marks.extend(class.map(|&class| {
                    Mark::marker(
                        (area.right + 10.0, area.centre().1),
                        Series::Class(class),
                        4.0,
                        Series::Class(class),
                    )
                }));
                figure.add(
                    Text::new((area.right + 19.0, area.centre().1), name)
                        .small()
                        .align(Align::Start)
                        .within(LABEL_WIDTH - 16.0),
                );
            }
        }
        pause().await;
    }
    let title = if view.relation == Relation::Refitted {
        "The network behind the picture"
    } else {
        "The network"
    };
    let sizes: Vec<String> = widths.iter().map(usize::to_string).collect();
    let caption = "Each square is a unit's output over the picture's plane, and each line a weight. Blue is positive, orange negative.";
    Ok(figure.described(
        title,
        caption,
        format!("A network of {} units, layer by layer.", sizes.join(", ")),
    ))
}

fn link(from: Xy, to: Xy, weight: f32) -> Mark {
    let strength = (weight.abs() / 2.5).min(1.0);
    let curve = (0..=12).map(|step| step as f32 / 12.0).map(|along| {
        (
            from.0 + (to.0 - from.0) * along,
            from.1 + (to.1 - from.1) * along * along * (3.0 - 2.0 * along),
        )
    });
    Mark::line(
        curve,
        if weight < 0.0 { Ink::Contrast } else { Ink::Accent }.at(0.1 + 0.65 * strength),
        0.5 + 3.0 * strength,
    )
}
