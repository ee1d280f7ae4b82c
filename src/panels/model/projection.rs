//! Pictures of PCA, the autoencoder's code and t-SNE.

use ndarray::Array2;

use super::Scene;
use crate::base::stats::Moments;
use crate::base::words::{count, list, percent};
use crate::base::{Order, Random, Result, Unit};
use crate::experiment::fit::Fit;
use crate::learn::pca::{self, N_COMPONENTS, Pca};
use crate::learn::{Fitted, STEP, Target as Wanted, Task, Training, Transform, linear};
use crate::plot::heatmap::{self, Cell, Heading};
use crate::plot::lines::{self, Line};
use crate::plot::{Axis, Chart, Figure, Ink, Mark, Size, Target, Text, bars};
use crate::refuse;
use crate::settings::Settings;

fn pca_of(fit: &Fit) -> Result<&Pca> {
    let Some(pca) = fit.model.as_kind::<Pca>() else { refuse!("This belongs to PCA.") };
    Ok(pca)
}

pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let fit = scene.run.fit().await?;
    if !matches!(fit.job.task, Task::Projection | Task::Embedding) {
        refuse!("This belongs to PCA, the autoencoder and t-SNE.");
    }
    let mut columns = scene.run.projected(fit.job.model.key).await?.to_vec();
    for (column, share) in columns.iter_mut().zip(pca_of(&fit).map(Pca::shares).unwrap_or_default())
    {
        column.help = format!("{} of the variance", percent(share)).into();
    }
    let (mut chart, notes) = scene.plain_scatter(size, &columns[0], columns.get(1)).await?;
    let step = fit
        .model
        .last_step()
        .map(|last| format!("Step {} of {last}. ", scene.run.settings.whole(&STEP).min(last)))
        .unwrap_or_default();
    let coloured = if scene.labelled.classes.len() > 1 {
        ", coloured by a label that it never saw"
    } else {
        ""
    };
    let sampled = fit.prepared.sampling(scene.noun());
    let caption = format!(
        "{step}{} drawn in two dimensions{coloured}.{sampled}{notes}",
        count(fit.recipe().features.len(), "feature")
    );
    chart.figure.summary = format!(
        "{} by {}.",
        count(chart.figure.points.len(), scene.noun()),
        list(&columns.iter().take(2).map(|column| &column.name).collect::<Vec<_>>())
    );
    Ok(chart.figure.titled("Projection", caption))
}

pub async fn scree(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let fit = scene.run.fit().await?;
    let (shares, kept) = (pca_of(&fit)?.shares(), pca_of(&fit)?.components.ncols());
    let numbered = || (1..).map(f64::from).zip(shares.iter().copied()).take(kept.max(20));
    let running = numbered().scan(0.0, |total, (number, share)| {
        *total += share;
        Some((number, *total))
    });
    let lines =
        [Line::new("together", Ink::Accent, running), Line::new("each", Ink::Contrast, numbered())];
    let x =
        Axis::new("Component", Unit::Plain, None, numbered().map(|point| point.0)).padded().whole();
    let mut chart =
        lines::draw(size, x, Axis::from_zero("Variance", Unit::Share, [1.0]), &lines, |number| {
            Target::set(&N_COMPONENTS, number)
        });
    chart.mark_x(kept as f64);
    Ok(chart.figure.titled(
        "Scree plot",
        "Each component's share of the variance, and the running total. Click to keep that many.",
    ))
}

pub async fn loadings(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let fit = scene.run.fit().await?;
    let (components, features) = (&pca_of(&fit)?.components, &fit.recipe().features);
    let shown = components.ncols().min(10);
    let strength = |feature: usize| {
        components
            .row(feature)
            .iter()
            .take(shown)
            .fold(0.0, |most: f64, loading| most.max(loading.abs()))
    };
    let mut order: Vec<usize> = (0..features.len()).collect();
    order.largest_first(|&own| strength(own));
    order.truncate(bars::capacity(Size { height: size.height * 1.25 - 24.0, ..size }));
    let names: Vec<String> = order.iter().map(|&feature| features[feature].name()).collect();
    let headings: Vec<Heading> =
        (1..=shown).map(|number| Heading { name: format!("pc{number}"), series: None }).collect();
    let figure = heatmap::draw(size, &names, &headings, strength(order[0]), |row, column| {
        let value = components[(order[row], column)];
        Cell {
            value,
            target: Target::Nothing,
            tip: format!("{} in pc{}: {value:.3}", names[row], column + 1),
        }
    });
    let caption = format!(
        "How much of each feature goes into each component: the strongest {} of {}.",
        names.len(),
        features.len()
    );
    Ok(figure.described(
        "Loadings",
        caption,
        format!("The strongest loadings are those of {}.", list(&names)),
    ))
}

/// The two axes, standardised and drawn to one scale so that right angles look right.
pub async fn perpendicular(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    const POINTS: usize = 60;
    let axes = scene.run.free_axes().await?;
    let Some(y) = &axes.y else { refuse!("This needs two numeric features.") };
    let mut rows = scene.labelled.dataset.all_rows();
    rows.retain(|&row| axes.x.is_usable(row) && y.is_usable(row));
    let rows = Random::new(0).sample(&rows, POINTS);
    if rows.len() < 3 {
        refuse!("Too few rows have both of these features.");
    }
    let logs = scene.run.settings.is_on(&crate::experiment::inputs::LOG);
    let transforms =
        [&axes.x, y].map(|column| Transform::fit(&mut column.usable_in(&rows), 0, logs, true));
    let points = Array2::from_shape_fn((rows.len(), 2), |(place, axis)| {
        transforms[axis].apply([&axes.x, y][axis].usable(rows[place]))
    });
    let along = pca::fit(
        &Training::new(points.clone(), Wanted::None),
        &Settings::default().with(&N_COMPONENTS, 1),
    )
    .await?
    .expected(points.view());
    let inputs = points.slice(ndarray::s![.., ..1]).to_owned();
    let line = linear::fit(
        &Training::new(inputs.clone(), Wanted::Numbers(points.column(1).to_vec())),
        &Settings::default(),
    )
    .await?;
    let above = ndarray::concatenate![ndarray::Axis(1), inputs, line.predict(inputs.view())];

    let (half, reach) = (
        Size { width: size.width / 2.0, ..size },
        points.iter().map(|value| value.abs()).collect::<Moments>().max() * 1.1,
    );
    let mut figure = Figure::new(size);
    for (side, (title, feet)) in
        [("PCA: at right angles", along), ("Regression: straight up", above)]
            .into_iter()
            .enumerate()
    {
        let ratio = f64::from((half.width - 60.0) / (half.height - 48.0)).max(0.1);
        let axis = |name: &str, reach: f64| {
            Axis::new(name, Unit::Plain, None, [-reach, reach]).without_ticks()
        };
        let mut chart = Chart::new(
            half,
            axis(&axes.x.name, reach * ratio.max(1.0)),
            axis(&y.name, reach / ratio.min(1.0)),
            &[],
        );
        let far = feet
            .outer_iter()
            .max_by(|a, b| a.dot(a).total_cmp(&b.dot(b)))
            .map_or((1.0, 0.0), |foot| (foot[0] * 3.0, foot[1] * 3.0));
        chart.figure.marks.extend(chart.curve([(-far.0, -far.1), far], Ink::Text, 2.0));
        for (point, foot) in points.outer_iter().zip(feet.outer_iter()) {
            let at = chart.frame.place(point[0], point[1]);
            chart.figure.marks.extend(chart.curve(
                [(point[0], point[1]), (foot[0], foot[1])],
                Ink::Contrast,
                1.0,
            ));
            chart.figure.add(Mark::dot(at, 2.5, Ink::Accent));
        }
        chart.figure.add(Text::new((chart.frame.area.centre().0, 18.0), title).bold());
        figure.paste(chart.figure, (side as f32 * half.width, 0.0));
    }
    let caption = format!(
        "{} on two standardised features. PCA makes the distances to its line small; regression, only the vertical ones.",
        count(rows.len(), scene.noun())
    );
    Ok(figure.described(
        "PCA or regression",
        caption,
        format!(
            "The first principal component of {} and {}, beside the regression line.",
            axes.x.name, y.name
        ),
    ))
}
