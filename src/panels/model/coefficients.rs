//! The weights of a linear or logistic model.

use ndarray::ArrayView2;

use super::Scene;
use crate::base::{Order, Result, Unit};
use crate::experiment::axes::X;
use crate::experiment::fit::Fit;
use crate::experiment::inputs::SCALE;
use crate::experiment::variants::trial_values;
use crate::learn::linear::{self, Linear};
use crate::learn::logistic::{self, Logistic};
use crate::learn::{LogScale, STEP};
use crate::plot::bars::{self, Bar};
use crate::plot::heatmap::{self, Cell, Heading};
use crate::plot::lines::{self, Line};
use crate::plot::{Axis, Figure, Ink, Series, Size, Target};
use crate::refuse;
use crate::settings::UNSET;

/// A model's weights, with a row for each term; the classes of its columns; and the terms' names.
fn weights_of(fit: &Fit) -> Result<(ArrayView2<'_, f64>, &[u32], Vec<String>)> {
    let (weights, classes, basis) =
        match (fit.model.as_kind::<Logistic>(), fit.model.as_kind::<Linear>()) {
            (Some(logistic), _) => {
                (logistic.weights(), &logistic.outputs.classes[..], &logistic.basis)
            }
            (_, Some(linear)) => {
                (linear.weights.view().insert_axis(ndarray::Axis(1)), &[][..], &linear.basis)
            }
            _ => refuse!("{} has no weights to show.", fit.job.model.label),
        };
    Ok((
        weights,
        classes,
        basis.names(fit.recipe().features.iter().map(|feature| feature.name()).collect()),
    ))
}

/// The largest weights as the penalty changes. Of many classes, those of the positive one.
pub async fn path(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    const MOST_LINES: usize = 8;
    let (fit, positive) = (scene.run.fit().await?, scene.run.positive_class().await?);
    let (weights, classes, names) = weights_of(&fit)?;
    let output = classes
        .iter()
        .position(|&class| class == positive)
        .filter(|_| weights.ncols() > 1)
        .unwrap_or(0);
    let setting = if classes.is_empty() { &linear::ALPHA } else { &logistic::C };
    let mut steps: Vec<(f64, Vec<f64>)> = Vec::new();
    for value in trial_values(setting, 13) {
        let fit = scene.run.with(&STEP, UNSET).with(setting, &value).fit().await?;
        steps
            .push((value.parse().unwrap_or(f64::NAN), weights_of(&fit)?.0.column(output).to_vec()));
    }
    let size_of =
        |term: usize| steps.iter().map(|(_, weights)| weights[term].abs().sqrt()).sum::<f64>();
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.largest_first(|&own| size_of(own));
    let line = |(place, &term): (u32, &usize)| {
        Line::new(
            &names[term],
            Series::Cluster(place),
            steps.iter().map(|(value, weights)| (*value, weights[term])),
        )
    };
    let lines: Vec<Line> = (0..).zip(order.iter().take(MOST_LINES)).map(line).collect();
    let x = Axis::new(
        setting.label,
        Unit::Plain,
        Some(LogScale::below(steps[0].0)),
        steps.iter().map(|step| step.0),
    )
    .padded();
    let y = Axis::new("Weight", Unit::Plain, None, lines::values(&lines).chain([0.0])).padded();
    let mut chart = lines::draw(size, x, y, &lines, |value| Target::set(setting, value));
    scene.run.settings.optional_number(setting).inspect(|&chosen| chart.mark_x(chosen));
    let whose = if weights.ncols() > 1 {
        format!(" for {}", scene.labelled.class_name(classes[output]))
    } else {
        String::new()
    };
    let caption = format!(
        "The {} largest of {}{whose}. Ridge shrinks them smoothly; lasso drops them one by one.",
        lines.len(),
        names.len()
    );
    Ok(chart.figure.titled("Weights by penalty", caption))
}

pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let fit = scene.run.fit().await?;
    let (weights, classes, features) = weights_of(&fit)?;
    let strength = |feature: usize| {
        weights.row(feature).iter().fold(0.0, |most: f64, weight| most.max(weight.abs()))
    };
    let mut order: Vec<usize> = (0..features.len()).collect();
    order.largest_first(|&own| strength(own));
    order.truncate(bars::capacity(if weights.ncols() > 1 {
        Size { height: size.height - 24.0, ..size }
    } else {
        size
    }));
    let names: Vec<String> = order.iter().map(|&feature| features[feature].clone()).collect();
    let target = |place: usize| {
        if fit.recipe().position(&names[place]).is_some() {
            Target::set(&X, &names[place])
        } else {
            Target::Nothing
        }
    };
    let class_name = |place: usize| scene.labelled.class_name(classes[place]);

    let (figure, meaning) = if weights.ncols() > 1 {
        let heading = |place: usize| Heading {
            name: class_name(place).into(),
            series: Some(Series::Class(classes[place])),
        };
        let cell = |row: usize, column: usize| {
            let value = weights[(order[row], column)];
            let tip = format!(
                "{}: {}\nA larger value speaks {} {}",
                names[row],
                Unit::Plain.format(value),
                if value < 0.0 { "against" } else { "for" },
                class_name(column)
            );
            Cell { value, target: target(row), tip }
        };
        let headings: Vec<Heading> = (0..classes.len()).map(heading).collect();
        (
            heatmap::draw(size, &names, &headings, strength(order[0]), cell),
            "Positive speaks for a class, negative against it.".into(),
        )
    } else {
        let bar = |(place, &feature): (usize, &usize)| {
            let weight = weights[(feature, 0)];
            let ink = match classes.get(usize::from(weight > 0.0)) {
                Some(&class) => Series::Class(class).into(),
                None if weight < 0.0 => Ink::Contrast,
                None => Ink::Accent,
            };
            let value = Unit::Plain.format_to(weight, 4);
            let tip = format!("{}: {value}", names[place]);
            Bar {
                name: names[place].clone(),
                parts: vec![(weight, ink.into())],
                value,
                target: target(place),
                tip,
            }
        };
        let meaning = if classes.is_empty() {
            String::new()
        } else {
            format!("Positive speaks for {}, negative for {}.", class_name(1), class_name(0))
        };
        (bars::draw(size, &order.iter().enumerate().map(bar).collect::<Vec<_>>(), &[]), meaning)
    };
    let per = if scene.run.settings.is_on(&SCALE) { "standard deviation" } else { "unit" };
    let caption = format!(
        "The {} largest of the scored model's {}, per {per} of the feature. {meaning}",
        order.len(),
        features.len()
    );
    Ok(figure.described(
        "Weights",
        caption,
        format!("The largest weights are those of {}.", crate::base::words::list(&names)),
    ))
}
