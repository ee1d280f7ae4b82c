//! A row that is typed in or selected, and what the model makes of it.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::Scene;
use crate::base::words::percent;
use crate::base::{Order, Result, Unit};
use crate::experiment::fit::Fit;
use crate::experiment::trial::{TRY_NAME, TRY_VALUE, typed_column};
use crate::learn::neighbours::Neighbours;
use crate::panels::{Sheet, SheetLine};
use crate::plot::Target;
use crate::refuse;

const MOST_FIELDS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// Each column that can be typed, and the value that it has until then.
    pub fields: Vec<(String, String)>,
    /// Whether the one field is a whole message.
    pub is_message: bool,
    pub answer: Result<String>,
    /// The likeliest classes: code, name and probability.
    pub chances: Vec<(u32, String, f64)>,
}

fn selected_row(scene: &Scene) -> Option<u32> {
    scene
        .selected
        .as_ref()
        .filter(|selected| selected.rows.len() == 1)
        .map(|selected| selected.rows[0])
}

/// The row in question as the model sees it, and what to call it unless it is just the usual one.
pub(super) fn subject(scene: &Scene, fit: &Fit) -> Result<(Array2<f64>, Option<String>)> {
    let name = match selected_row(scene) {
        _ if !scene.run.settings.indexed(&TRY_VALUE).is_empty() => Some("the typed row".into()),
        row => row.map(|row| format!("row {}", row + 1)),
    };
    Ok((scene.run.typed_row(fit, selected_row(scene))?, name))
}

pub(in crate::panels) async fn answer(scene: &Scene<'_>) -> Result<Trial> {
    let fit = scene.run.fit().await?;
    if !fit.job.task.is_supervised() {
        refuse!("This needs a model that predicts a class or a number.");
    }
    let (features, mut untyped) = (&fit.recipe().features, scene.run.settings.clone());
    untyped.reset(&TRY_NAME);
    let usual = scene.run.with_settings(untyped).typed_row(&fit, selected_row(scene))?;
    let mut order: Vec<usize> = (0..features.len()).collect();
    fit.model.importances().inspect(|shares| order.largest_first(|&own| shares[own]));
    let mut fields: Vec<(String, String)> = Vec::new();
    for (feature, value) in order.into_iter().map(|place| (&features[place], usual[(0, place)])) {
        let shown = match feature.category_name() {
            _ if typed_column(feature) != feature.column.name => String::new(),
            Some(_) if value == 0.0 => continue,
            Some(category) => category.into(),
            None => Unit::Plain.format_to(feature.transform.invert(value), 4).replace(',', ""),
        };
        if fields.len() < MOST_FIELDS
            && fields.iter().all(|(name, _)| name != typed_column(feature))
        {
            fields.push((typed_column(feature).into(), shown));
        }
    }

    let outputs = subject(scene, &fit).map(|(row, _)| fit.model.predict(row.view()));
    let mut chances: Vec<_> = (0..)
        .zip(outputs.iter().flatten())
        .map(|(class, &chance)| (class, scene.labelled.class_name(class).to_string(), chance))
        .collect();
    chances.retain(|_| fit.job.target.is_none());
    chances.largest_first(|own| own.2);
    chances.truncate(5);
    let decision = scene.run.decision(&fit).await?;
    let answer = outputs.map(|outputs| match &fit.job.target {
        Some(target) => format!(
            "{} {}",
            target.name,
            target.unit.format_to(fit.target_transform.invert(outputs[(0, 0)]), 4)
        ),
        None => {
            let predictions =
                crate::experiment::fit::Predictions { rows: vec![0], outputs, seconds: 0.0 };
            predictions
                .classes(decision)
                .map(|(_, class)| scene.labelled.class_name(class))
                .collect()
        }
    });
    Ok(Trial {
        is_message: features.iter().all(|feature| typed_column(feature) != feature.column.name),
        fields,
        answer,
        chances,
    })
}

pub async fn neighbours(scene: &Scene<'_>) -> Result<Sheet> {
    let fit = scene.run.fit().await?;
    let Some(model) = fit.model.as_kind::<Neighbours>() else {
        refuse!("This belongs to nearest neighbours.")
    };
    let (row, whose) = subject(scene, &fit)?;
    let line = |voter: crate::learn::neighbours::Voter| {
        let row = fit.prepared.rows[voter.row];
        let says = fit.job.target.as_ref().map_or_else(
            || scene.labelled.class_name(scene.labelled.codes[row as usize]).into(),
            |target| target.display(row),
        );
        let cells = vec![says, Unit::Plain.format(voter.distance), percent(voter.share)];
        SheetLine {
            name: format!("row {}", row + 1),
            series: Some(scene.class_series(row)),
            cells,
            target: Some(Target::Row(row)),
        }
    };
    let caption = match whose {
        Some(name) => format!(
            "The training rows nearest to {name} in all the features that the scored model sees."
        ),
        None => "The training rows nearest to a median row. Click a point to see its own.".into(),
    };
    let voters = model.voters(row.as_slice().unwrap_or_default());
    Ok(Sheet::new(
        "Neighbours",
        caption,
        &["Says", "Distance", "Share of the vote"],
        voters.into_iter().map(line),
    ))
}
