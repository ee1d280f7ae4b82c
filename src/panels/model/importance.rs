//! Which features the scored model leans on.

use std::ops::Range;
use std::rc::Rc;

use ndarray::{Array2, Axis, s};

use super::Scene;
use crate::base::stats::argmax;
use crate::base::words::{count, list, percent};
use crate::base::{Order, Random, Result, Unit};
use crate::evaluate::Regression;
use crate::experiment::axes::X;
use crate::experiment::catalog::Stage;
use crate::experiment::fit::Fit;
use crate::experiment::view::{IMPORTANCE, Importance};
use crate::plot::bars::{self, Bar};
use crate::plot::{Align, Area, Figure, Ink, Mark, Size, Target, Text};
use crate::refuse;
use crate::settings::Choices;
use crate::table::{Column, Values};

const MOST_ROWS: usize = 1000;
/// The operations that all the shuffles may take together.
const BUDGET: f64 = 1.5e9;

/// Features that are judged together: the categories of one column, or the bits of one field.
struct Group {
    name: String,
    features: Range<usize>,
}

struct Measured {
    groups: Vec<(Group, f64)>,
    /// By impurity, each feature's own share.
    features: Option<Vec<f64>>,
    method: String,
}

impl crate::experiment::Weigh for Measured {}

fn group_name(column: &Column) -> &str {
    column
        .family
        .as_deref()
        .filter(|_| matches!(*column.values, Values::Bit(..)))
        .map_or(&column.name, |field| field.trim_end_matches("_*"))
}

async fn measure(scene: &Scene<'_>, fit: &Fit) -> Result<Rc<Measured>> {
    if !fit.job.task.is_supervised() {
        refuse!("This needs a model that predicts a class or a number.");
    }
    let shares = fit
        .model
        .importances()
        .filter(|_| scene.run.settings.choice::<Importance>(&IMPORTANCE) == Importance::Impurity);
    let key = format!("importance {} {}", shares.is_some(), fit.key);
    let compute = async {
        let mut groups: Vec<Group> = Vec::new();
        for run in
            fit.recipe().features.chunk_by(|a, b| group_name(&a.column) == group_name(&b.column))
        {
            let start = groups.last().map_or(0, |last| last.features.end);
            groups.push(Group {
                name: group_name(&run[0].column).into(),
                features: start..start + run.len(),
            });
        }
        let (values, method) = match &shares {
            Some(shares) => (
                groups.iter().map(|group| shares[group.features.clone()].iter().sum()).collect(),
                "Each one's share of the decrease in impurity.".into(),
            ),
            None => by_shuffling(scene, fit, &groups).await?,
        };
        Ok(Measured {
            groups: groups.into_iter().zip(values).collect(),
            features: shares.clone(),
            method,
        })
    };
    scene.run.cached(Stage::Columns, &key, compute).await
}

async fn by_shuffling(
    scene: &Scene<'_>,
    fit: &Fit,
    groups: &[Group],
) -> Result<(Vec<f64>, String)> {
    let part = scene.run.live_part().await?;
    let affordable =
        BUDGET / (groups.len() * (fit.model.cost() + fit.recipe().features.len())) as f64;
    let rows = Random::new(0).sample(
        &scene.run.predictions(fit, part).await?.rows,
        (affordable as usize).clamp(50, MOST_ROWS),
    );
    let repeats = ((affordable / rows.len() as f64) as usize).clamp(1, 5);
    let score = async |x: &Array2<f64>| {
        let outputs = fit.model.predict_paced(x.view()).await;
        match &fit.job.target {
            Some(target) => {
                Regression::score(
                    rows.iter()
                        .map(|&row| fit.target_transform.apply(target.usable(row)))
                        .zip(outputs),
                )
                .r2
            }
            None => {
                let is_right = |(row, chances): &(&u32, ndarray::ArrayView1<f64>)| {
                    argmax(&chances.to_vec()) == scene.labelled.codes[**row as usize] as usize
                };
                rows.iter().zip(outputs.outer_iter()).filter(is_right).count() as f64
                    / rows.len() as f64
            }
        }
    };
    let mut x = fit.recipe().matrix(&rows).await?;
    let (whole, mut random, mut order, mut falls) =
        (score(&x).await, Random::new(0), Vec::from_iter(0..rows.len()), Vec::new());
    for Group { features, .. } in groups {
        let (own, mut fall) = (x.slice(s![.., features.clone()]).to_owned(), 0.0);
        for _ in 0..repeats {
            random.shuffle(&mut order);
            x.slice_mut(s![.., features.clone()]).assign(&own.select(Axis(0), &order));
            fall += (whole - score(&x).await) / repeats as f64;
        }
        x.slice_mut(s![.., features.clone()]).assign(&own);
        falls.push(if fall.is_finite() { fall } else { 0.0 });
    }
    let method = format!(
        "How far {} falls on {} when each is shuffled. Features that repeat each other cover for each other.",
        if fit.job.target.is_some() { "R²" } else { "accuracy" },
        count(rows.len(), &format!("{} {}", part.choice().key, scene.noun()))
    );
    Ok((falls, method))
}

impl Measured {
    fn format(&self, value: f64) -> String {
        if self.features.is_some() { percent(value) } else { Unit::Plain.format_to(value, 2) }
    }

    fn ranked(&self) -> Vec<&(Group, f64)> {
        let mut ranked: Vec<_> = self.groups.iter().collect();
        ranked.largest_first(|own| own.1);
        ranked
    }

    fn summary(&self) -> String {
        format!(
            "Most important: {}.",
            list(
                &self
                    .ranked()
                    .iter()
                    .take(5)
                    .map(|(group, value)| format!("{} ({})", group.name, self.format(*value)))
                    .collect::<Vec<_>>()
            )
        )
    }
}

pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let fit = scene.run.fit().await?;
    let measured = measure(scene, &fit).await?;
    let bar = |(group, value): &(Group, f64)| {
        let column = &fit.recipe().features[group.features.start].column;
        let target = if column.is_numeric() && column.name == group.name {
            Target::set(&X, &column.name)
        } else {
            Target::Nothing
        };
        let tip = format!("{}: {}\n{}", group.name, measured.format(*value), column.help);
        Bar {
            name: group.name.clone(),
            parts: vec![(*value, Ink::Accent.into())],
            value: measured.format(*value),
            target,
            tip,
        }
    };
    let bars: Vec<Bar> = measured
        .ranked()
        .into_iter()
        .enumerate()
        .take_while(|(place, own)| *place < 3 || own.1 != 0.0)
        .take(bars::capacity(size))
        .map(|(_, own)| bar(own))
        .collect();
    let caption =
        format!("The top {} of {}. {}", bars.len(), measured.groups.len(), measured.method);
    Ok(bars::draw(size, &bars, &[]).described("Importance", caption, measured.summary()))
}

/// Each header as the RFCs draw it, 32 bits to a line, shaded by importance.
pub async fn on_headers(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (fit, usage) = (scene.run.fit().await?, scene.run.usage().await?);
    let measured = measure(scene, &fit).await?;
    let mut of_bit = rustc_hash::FxHashMap::default();
    for ((group, value), feature) in measured
        .groups
        .iter()
        .flat_map(|group| group.0.features.clone().map(move |feature| (group, feature)))
    {
        let own = measured
            .features
            .as_ref()
            .map_or(value / group.features.len() as f64, |shares| shares[feature]);
        of_bit.insert(fit.recipe().features[feature].column.name.as_str(), own);
    }
    let bits: Vec<(&Column, bool)> = usage
        .table
        .columns
        .iter()
        .zip(&usage.left_out)
        .filter(|(column, _)| matches!(*column.values, Values::Bit(..)))
        .map(|(column, why)| (column, why.is_some()))
        .collect();
    let header_of = |column: &Column| {
        group_name(column).rsplit_once('_').map_or(String::new(), |(header, _)| header.into())
    };
    let mut headers: Vec<_> = bits.chunk_by(|a, b| header_of(a.0) == header_of(b.0)).collect();
    let (all, room) = (headers.len(), (size.width / 220.0).max(1.0) as usize);
    let mut choice = String::new();
    if all > room {
        let weight = |header: &[(&Column, bool)]| {
            header.iter().filter_map(|(column, _)| of_bit.get(column.name.as_str())).sum::<f64>()
        };
        headers.largest_first(|own| weight(own));
        headers.truncate(room);
        choice = format!("The top {room} of {all} headers. ");
    }
    if headers.is_empty() {
        refuse!("Switch on \"Header bits (nPrint)\" under Features to see them here.");
    }
    let strongest = bits
        .iter()
        .filter_map(|(column, _)| of_bit.get(column.name.as_str()))
        .fold(1e-12, |most: f64, &value| most.max(value));

    let (mut figure, width) = (Figure::new(size), size.width / headers.len() as f32);
    for (place, header) in headers.into_iter().enumerate() {
        let (cell, line) = (
            (width - 10.0) / 32.0,
            ((size.height - 18.0) / header.len().div_ceil(32) as f32).min(30.0),
        );
        let area = |bit: usize, bits: usize| {
            Area::new(
                place as f32 * width + (bit % 32) as f32 * cell,
                16.0 + (bit / 32) as f32 * line,
                bits as f32 * cell,
                line,
            )
        };
        figure.add(
            Text::new((area(0, 1).left, 7.0), header_of(header[0].0)).bold().align(Align::Start),
        );
        for (bit, (column, is_left_out)) in header.iter().enumerate() {
            let value = of_bit.get(column.name.as_str()).copied().unwrap_or(0.0).max(0.0);
            figure.add(Mark::rectangle(
                area(bit, 1),
                if *is_left_out {
                    Ink::Text.at(0.08)
                } else {
                    Ink::Accent.at((value / strongest).sqrt() as f32 * 0.85)
                },
            ));
        }
        let numbered: Vec<(usize, &str)> =
            header.iter().map(|(column, _)| group_name(column)).enumerate().collect();
        for piece in numbered.chunk_by(|a, b| a.1 == b.1 && a.0 / 32 == b.0 / 32) {
            let (area, name) = (area(piece[0].0, piece.len()), piece[0].1);
            let value = measured
                .groups
                .iter()
                .find(|(group, _)| group.name == name)
                .map(|(_, value)| measured.format(*value));
            let value = value.unwrap_or(
                if header[piece[0].0].1 {
                    "not a feature"
                } else {
                    "the same in all training rows"
                }
                .into(),
            );
            figure.overlay.push(Mark::outline(area, Ink::Text.at(0.3), 1.0));
            let label = Text {
                size: (line - 1.0).min(11.0),
                ..Text::new(area.centre(), name.rsplit('_').next().unwrap_or_default())
            };
            figure.overlay.extend(
                (piece.len() > 2 && line >= 8.0).then(|| label.within(area.width()).into()),
            );
            figure.add_hit(
                area,
                Target::Nothing,
                format!("{name}: {value}\n{}", header[piece[0].0].0.help),
            );
        }
    }
    Ok(figure.described(
        "Importance by bit",
        format!("{choice}Darker bits matter more; grey ones are switched off. {}", measured.method),
        measured.summary(),
    ))
}
