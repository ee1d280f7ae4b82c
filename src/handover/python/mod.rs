//! The experiment for pandas and scikit-learn: its table, and a script and a notebook that rerun it.

mod estimators;
mod script;

use serde_json::json;

use super::archive::Entry;
use crate::base::{Problem, Result};
use crate::evaluate::split::Part;
use crate::experiment::Run;
use crate::experiment::fit::Fit;
use crate::experiment::reduce::{INPUTS, Inputs};
use crate::learn::{MODEL, STEP, Task};
use crate::settings::{Choices, UNSET};
use crate::table::export::write_csv;
use crate::table::{Column, Table, Values};

const TABLE: &str = "table.csv";
const LABEL: &str = "label";
const SPLIT: &str = "split";

/// What the script is written from.
struct Export<'a> {
    run: Run<'a>,
    fit: Fit,
    /// The fit whose recipe reads the table: a PCA's if the model sees its components.
    reader: Fit,
}

pub async fn files(run: &Run<'_>) -> Result<Vec<Entry>> {
    let run = run.with(&STEP, UNSET).with(&MODEL, run.job().await?.model.key);
    let fit = run.fit().await?;
    let reader = match run.settings.choice(&INPUTS) {
        Inputs::Pca if !["pca", "rule"].contains(&fit.job.model.key) => {
            run.projection("pca").await?
        }
        _ => fit.clone(),
    };
    let export = Export { run, fit, reader };
    let (table, mut csv) = (export.table().await?, Vec::new());
    crate::table::check_size(table.row_count() * 2, table.columns.len(), 8.0)?;
    write_csv(&table, &Vec::from_iter(0..table.row_count() as u32), &mut csv)
        .await
        .map_err(|error| Problem(error.to_string()))?;
    let cells = export.cells().await?;
    let cell = |(place, code): (usize, &String)| json!({"cell_type": "code", "id": format!("cell-{place}"), "metadata": {}, "execution_count": null, "outputs": [], "source": code.trim()});
    let notebook = json!({
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
        "cells": Vec::from_iter(cells.iter().enumerate().map(cell)),
    });
    Ok(vec![
        ("experiment.py".into(), cells.join("\n").into()),
        ("experiment.ipynb".into(), format!("{notebook:#}\n").into()),
        (TABLE.into(), csv),
    ])
}

impl Export<'_> {
    /// The columns that the model is fitted on, under names that leave room for the two added ones.
    fn columns(&self) -> Vec<Column> {
        let features =
            self.reader.recipe().features.chunk_by(|a, b| a.column.name == b.column.name);
        let renamed = |column: &Column| match column.name.as_str() {
            LABEL | SPLIT => {
                Column { name: format!("{} (feature)", column.name), ..column.clone() }
            }
            _ => column.clone(),
        };
        features.map(|own| renamed(&own[0].column)).collect()
    }

    async fn table(&self) -> Result<Table> {
        let (run, fit, labelled) = (&self.run, &self.fit, self.run.labelled().await?);
        let mut parts = vec!["unused"; labelled.dataset.len()];
        let mut mark = |rows: &[u32], name| rows.iter().for_each(|&row| parts[row as usize] = name);
        match fit.job.task {
            Task::Anomaly => mark(&run.detection(fit).await?.scores.rows, "scored"),
            Task::Clustering | Task::Embedding => {}
            _ => {
                mark(
                    &fit.job.usable_rows(run.split().await?.rows(Part::Test)),
                    Part::Test.choice().key,
                );
                mark(
                    &run.predictions(fit, Part::Validation).await?.rows,
                    Part::Validation.choice().key,
                );
            }
        }
        mark(&fit.prepared.rows, Part::Training.choice().key);
        // Values that Pcaplab takes as missing are written as missing.
        let usable = |column: &Column| match *column.values {
            Values::Numbers(_) => {
                column.with_values(column.values.blanked(|row| !column.is_usable(row as u32)))
            }
            _ => column.clone(),
        };
        let label = match &fit.job.target {
            Some(target) => Column { name: LABEL.into(), ..usable(target) },
            None => Column::texts(
                LABEL,
                labelled.codes.iter().map(|&code| labelled.classes.get(code as usize)).collect(),
            ),
        };
        let added = [Column::texts(SPLIT, parts.into_iter().map(Some).collect()), label];
        Ok(Table { columns: added.into_iter().chain(self.columns().iter().map(usable)).collect() })
    }
}
