//! What naive Bayes has learnt of each feature.

use super::{Scene, trial};
use crate::base::stats::argmax;
use crate::base::words::{count, list, percent};
use crate::base::{Order, Result, Unit};
use crate::experiment::fit::Fit;
use crate::learn::bayes::Bayes;
use crate::plot::bars::{self, Bar};
use crate::plot::{Area, Axis, Chart, Figure, Mark, Series, Size, Target};
use crate::refuse;

const BINS: usize = 40;

fn bayes_of(fit: &Fit) -> Result<&Bayes> {
    let Some(bayes) = fit.model.as_kind::<Bayes>() else { refuse!("This belongs to naive Bayes.") };
    Ok(bayes)
}

pub async fn densities(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (fit, column) = (scene.run.fit().await?, scene.run.axes().await?.x);
    let bayes = bayes_of(&fit)?;
    let Some(feature) = fit.recipe().position(&column.name).filter(|_| !bayes.is_of_counts())
    else {
        refuse!(
            "The model has no density for {}. Put one of its features on the horizontal axis.",
            column.name
        );
    };
    let (x, transform) =
        (scene.axis(&column, &fit.prepared.rows).await?, fit.recipe().features[feature].transform);
    let seen = |share: f64| transform.apply(x.at_share(share));
    let (low, width) = (seen(0.0), (seen(1.0) - seen(0.0)) / BINS as f64);
    let mut bins = vec![[0.0; BINS]; bayes.priors.len()];
    for (&row, value) in fit.prepared.rows.iter().zip(fit.prepared.x.column(feature)) {
        bins[scene.labelled.codes[row as usize] as usize]
            [(((value - low) / width) as usize).min(BINS - 1)] += 1.0;
    }
    let is_shown = |class: usize| {
        scene.selected.as_ref().is_none_or(
            |selected| !matches!(selected.target, Target::Class(own) if own as usize != class),
        )
    };
    let shares = |own: &[f64; BINS]| own.map(|rows| rows / own.iter().sum::<f64>());
    let classes = || {
        bins.iter().enumerate().filter(|(class, _)| bayes.priors[*class] > 0.0 && is_shown(*class))
    };
    let y = Axis::from_zero(
        "Share of the class",
        Unit::Share,
        classes().flat_map(|(_, own)| shares(own)),
    );
    let mut chart = Chart::new(size, x.clone(), y, &scene.class_legend());
    for (class, own) in classes() {
        let (series, frame) = (Series::Class(class as u32), chart.frame.clone());
        for (bin, share) in shares(own).into_iter().enumerate().filter(|(_, share)| *share > 0.0) {
            let corner = |edge: usize, height: f64| {
                frame.place(x.at_share(edge as f64 / BINS as f64), height)
            };
            chart.figure.add(Mark::rectangle(
                Area::between(corner(bin, 0.0), corner(bin + 1, share)),
                series.at(0.2),
            ));
        }
        let along = (0..=400).map(|step| f64::from(step) / 400.0);
        let curve = chart.curve(
            along.map(|share| {
                (
                    x.at_share(share),
                    width * libm::exp(bayes.log_likelihood(class, feature, seen(share))),
                )
            }),
            series,
            2.0,
        );
        chart.figure.overlay.extend(curve);
    }
    let caption = "Bars are the training rows; curves are what the model believes. Click a class in the legend to see it alone.";
    Ok(chart.figure.described(
        "Densities",
        caption,
        format!("Each class's fitted density of {}, over its histogram.", column.name),
    ))
}

/// For the typed or selected row, each feature's say between its two likeliest classes. Without
/// one, a model of counts shows its most telling words.
pub async fn evidence(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let fit = scene.run.fit().await?;
    let (bayes, features) = (bayes_of(&fit)?, &fit.recipe().features);
    let (row, whose) = trial::subject(scene, &fit)?;
    let is_general = whose.is_none() && bayes.is_of_counts();
    let mut chances = if is_general {
        bayes.priors.clone()
    } else {
        fit.model.predict(row.view()).into_iter().collect()
    };
    let first = argmax(&chances);
    let confidence = std::mem::replace(&mut chances[first], -1.0);
    let second = argmax(
        &chances
            .iter()
            .zip(&bayes.priors)
            .map(|(&chance, &prior)| if prior > 0.0 { chance } else { -1.0 })
            .collect::<Vec<_>>(),
    );
    let log_likelihoods = |feature: usize| {
        [first, second].map(|class| {
            bayes.log_likelihood(class, feature, if is_general { 1.0 } else { row[(0, feature)] })
        })
    };
    let say = |feature: usize| {
        ((log_likelihoods(feature)[0] - log_likelihoods(feature)[1]) / std::f64::consts::LN_10)
            .clamp(-1e6, 1e6)
    };
    let mut order: Vec<usize> =
        (0..features.len()).filter(|&feature| say(feature) != 0.0).collect();
    order.largest_first(|&own| say(own).abs());
    order.truncate(bars::capacity(size) - 1);
    order.largest_first(|&own| say(own));

    let names = [first, second].map(|class| scene.labelled.class_name(class as u32));
    let bar = |name: String, say: f64, tip: String| {
        let (side, odds) =
            (usize::from(say < 0.0), Unit::Plain.format(libm::pow(10.0, say.abs().min(99.0))));
        let paint = Series::Class([first, second][side] as u32).into();
        Bar {
            tip: format!("{name}\n{tip}"),
            name,
            parts: vec![(say, paint)],
            value: format!("{odds} × for {}", names[side]),
            target: Target::Nothing,
        }
    };
    let shares = format!(
        "{}: {}\n{}: {}",
        names[0],
        percent(bayes.priors[first]),
        names[1],
        percent(bayes.priors[second])
    );
    let prior =
        bar("the prior".into(), libm::log10(bayes.priors[first] / bayes.priors[second]), shares);
    let of_feature = |&feature: &usize| {
        let likelihoods = log_likelihoods(feature).map(|log| Unit::Plain.format(libm::exp(log)));
        let name = features[feature]
            .name()
            .trim_start_matches(crate::table::word_counts::PREFIX)
            .to_string();
        bar(
            name,
            say(feature),
            format!(
                "likelihood in {}: {}\nin {}: {}",
                names[0], likelihoods[0], names[1], likelihoods[1]
            ),
        )
    };
    let bars: Vec<Bar> = [prior].into_iter().chain(order.iter().map(of_feature)).collect();
    let caption = match is_general {
        true => format!(
            "The {} that best tell {} from {}. Type a message, or select a row, to see its own.",
            count(order.len(), "word"),
            names[0],
            names[1]
        ),
        false => format!(
            "Why {} is taken for {} ({}) rather than {}. The factors multiply.",
            whose.as_deref().unwrap_or("a median row"),
            names[0],
            percent(confidence),
            names[1]
        ),
    };
    let summary = format!(
        "The strongest evidence: {}.",
        list(&bars.iter().map(|bar| format!("{} ({})", bar.name, bar.value)).collect::<Vec<_>>())
    );
    Ok(bars::draw(size, &bars, &[]).described("Evidence", caption, summary))
}
