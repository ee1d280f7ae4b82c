//! The weights of a linear or logistic model.

use ndarray::Axis;

use super::Scene;
use crate::base::{Result, Unit};
use crate::experiment::axes::X;
use crate::experiment::inputs::SCALE;
use crate::learn::linear::Linear;
use crate::learn::logistic::Logistic;
use crate::plot::bars::{self, Bar};
use crate::plot::heatmap::{self, Cell, Heading};
use crate::plot::{Figure, Ink, Series, Size, Target};
use crate::refuse;

pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let fit = scene.run.fit().await?;
    let (weights, classes) = match (fit.model.as_kind::<Logistic>(), fit.model.as_kind::<Linear>())
    {
        (Some(logistic), _) => (logistic.weights.view(), &logistic.classes[..]),
        (_, Some(linear)) => (linear.weights.view().insert_axis(Axis(1)), &[][..]),
        _ => refuse!("{} has no coefficients.", fit.job.model.label),
    };
    let features = &fit.recipe().features;
    let strength = |feature: usize| {
        weights.row(feature).iter().fold(0.0, |most: f64, weight| most.max(weight.abs()))
    };
    let mut order: Vec<usize> = (0..features.len()).collect();
    order.sort_by(|&a, &b| strength(b).total_cmp(&strength(a)));
    order.truncate(bars::capacity(if weights.ncols() > 1 {
        Size { height: size.height - 24.0, ..size }
    } else {
        size
    }));
    let names: Vec<String> = order.iter().map(|&feature| features[feature].name()).collect();
    let target = |place: usize| {
        if features[order[place]].category.is_none() {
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
            let tip = format!("{}: {value}\n{}", names[place], features[feature].column.help);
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
