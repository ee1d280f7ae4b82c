//! Predictions for what the model was not trained on: a typed row, or another file.

use std::rc::Rc;

use ndarray::Array2;

use super::Run;
use super::catalog::Stage;
use super::fit::Fit;
use super::labels::PREDICT_FILE;
use super::recipe::Feature;
use crate::base::Result;
use crate::base::stats::argmax;
use crate::refuse;
use crate::settings::Setting;
use crate::table::{Column, Role, Table, word_counts};

pub const TRY_NAME: Setting = Setting::text("try.#.name", "Column")
    .help("A column of a row that is typed in to be predicted.")
    .private();
pub const TRY_VALUE: Setting = Setting::text("try.#.value", "Value")
    .help("Its value, or its text. Columns that are not typed take the training rows' usual value.")
    .private();
pub const SETTINGS: &[&Setting] = &[&TRY_NAME, &TRY_VALUE];

/// The column that one would type to set a feature: for a word, the text that it was counted in.
pub fn typed_column(feature: &Feature) -> &str {
    let is_word = feature.column.name.starts_with(word_counts::PREFIX);
    feature.column.made_from.first().filter(|_| is_word).unwrap_or(&feature.column.name)
}

impl Run<'_> {
    /// One row as the model sees it. What is not typed comes from row `base`, or is the usual value.
    pub fn typed_row(&self, fit: &Fit, base: Option<u32>) -> Result<Array2<f64>> {
        let features = &fit.recipe().features;
        let mut values = Vec::new();
        for (place, feature) in features.iter().enumerate() {
            let (name, typed) = (
                typed_column(feature),
                self.settings.entry(&TRY_NAME, typed_column(feature), &TRY_VALUE),
            );
            let word = feature.column.name.strip_prefix(word_counts::PREFIX);
            let raw = match (typed.map(str::trim), word, feature.category_name()) {
                (Some(text), Some(word), _) => word_counts::words(&text.to_lowercase())
                    .filter(|own| *own == word)
                    .count() as f64,
                (Some(text), _, Some(category)) => f64::from(u8::from(text == category)),
                (Some(text), ..) => match text.parse::<f64>() {
                    Ok(number) if number.is_finite() => number,
                    _ => refuse!("{name} takes a number, and \"{text}\" is not one."),
                },
                (None, ..) if let Some(row) = base => feature.raw(row),
                // A column's commonest category comes first.
                (None, _, Some(_)) => f64::from(u8::from(
                    place == 0 || features[place - 1].column.name != feature.column.name,
                )),
                (None, ..) => f64::NAN,
            };
            values.push(feature.transform.apply(raw));
        }
        Ok(Array2::from_shape_vec((1, values.len()), values).unwrap_or_default())
    }

    /// The rows of the file to predict, or else those that the live scores are of.
    pub async fn rows_to_predict(&self, fit: &Fit) -> Result<Vec<u32>> {
        if !fit.job.task.is_supervised() {
            refuse!("This needs a model that predicts a class or a number.");
        }
        let (files, labelled) = (self.files().await?, self.labelled().await?);
        Ok(match self.settings.text(&PREDICT_FILE) {
            Some(name) => (0..)
                .zip(labelled.dataset.origins.iter())
                .filter(|(_, origin)| files.data[origin.file as usize].name == name)
                .map(|(row, _)| row)
                .collect(),
            None => self.predictions(fit, self.live_part().await?).await?.rows.clone(),
        })
    }

    /// Those rows, with the model's answer in front.
    pub async fn predicted_table(&self) -> Result<Rc<Table>> {
        let fit = self.fit().await?;
        let decision = self.decision(&fit).await?;
        let compute = async {
            let (labelled, rows) = (self.labelled().await?, self.rows_to_predict(&fit).await?);
            let predictions = fit.predict(&rows).await?;
            let mut columns = match &fit.job.target {
                Some(target) => vec![
                    Column::numbers(
                        "predicted",
                        predictions
                            .numbers()
                            .map(|(_, number)| fit.target_transform.invert(number)),
                    )
                    .unit(target.unit),
                ],
                None => vec![
                    Column::texts(
                        "predicted",
                        predictions
                            .classes(decision)
                            .map(|(_, class)| Some(labelled.class_name(class)))
                            .collect(),
                    ),
                    Column::numbers(
                        "confidence",
                        predictions
                            .outputs
                            .outer_iter()
                            .map(|chances| chances[argmax(&chances.to_vec())]),
                    )
                    .unit(crate::base::Unit::Share)
                    .help("The probability of the likeliest class."),
                ],
            };
            columns[0].help = "The model's answer.".into();
            let mut table = Table { columns };
            let shown = self
                .table()
                .await?
                .columns
                .iter()
                .filter(|column| column.family.is_none() || column.role == Role::Label)
                .cloned()
                .collect();
            Table { columns: shown }
                .take(&rows)
                .await
                .columns
                .into_iter()
                .for_each(|column| table.push(column));
            Ok(table)
        };
        self.cached(Stage::Columns, &format!("predicted {decision:?} {}", fit.key), compute).await
    }
}
