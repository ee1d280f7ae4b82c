use super::Scene;
use crate::base::stats::correlation;
use crate::base::words::{count, thousands};
use crate::base::{Random, Result, pause};
use crate::experiment::axes::{X, Y};
use crate::plot::heatmap::{self, Cell, Heading};
use crate::plot::{Figure, Size, Target};
use crate::refuse;

const MOST_ROWS: usize = 5000;

pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let all = scene
        .selected
        .as_ref()
        .filter(|selected| selected.rows.len() > 2)
        .map_or_else(|| scene.labelled.dataset.all_rows(), |selected| selected.rows.clone());
    let rows = Random::new(0).sample(&all, MOST_ROWS);
    let telling = scene.run.telling_columns(None).await?;
    let columns =
        &telling[..telling.len().min(((size.height * 0.72 / 15.0) as usize).clamp(2, 30))];
    if columns.len() < 2 {
        refuse!("Correlations need two numeric features.");
    }
    let mut values: Vec<Vec<f64>> = Vec::new();
    for column in columns {
        let log = scene.run.log_scale(column).await?;
        values.push(
            rows.iter()
                .map(|&row| column.usable(row))
                .map(|value| log.map_or(value, |log| log.apply(value)))
                .collect(),
        );
    }
    let mut lower: Vec<Vec<f64>> = Vec::new();
    for (place, own) in values.iter().enumerate() {
        lower.push(
            values[..=place]
                .iter()
                .map(|other| correlation(own.iter().copied().zip(other.iter().copied())))
                .collect(),
        );
        pause().await;
    }
    let names: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
    let headings: Vec<Heading> =
        names.iter().map(|name| Heading { name: name.clone(), series: None }).collect();
    let figure = heatmap::draw(size, &names, &headings, 1.0, |row, column| {
        let value = lower[row.max(column)][row.min(column)];
        let target = Target::Set(vec![
            (X.key.into(), names[column].clone()),
            (Y.key.into(), names[row].clone()),
        ]);
        Cell { value, target, tip: format!("{} and {}\nr = {value:.2}", names[column], names[row]) }
    });
    let whose = if all.len() < scene.labelled.dataset.len() { "selected " } else { "" };
    let sampled = if rows.len() < all.len() {
        format!("a sample of {} of ", thousands(rows.len()))
    } else {
        String::new()
    };
    let caption = format!(
        "Pearson's r for {} of {}, over {sampled}{}, on logs where the axes would be. Click a cell to make its pair the axes.",
        names.len(),
        count(telling.len(), "feature"),
        count(all.len(), &format!("{whose}{}", scene.noun()))
    );
    Ok(figure.described(
        "Correlations",
        caption,
        format!("Correlations between {}.", crate::base::words::list(&names)),
    ))
}
