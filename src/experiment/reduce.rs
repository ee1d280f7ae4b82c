//! From the columns that are switched on to those that a model is fitted on: selection, projection,
//! or a rule.

use std::rc::Rc;

use super::Run;
use super::anomalies::NORMAL;
use super::catalog::Stage;
use super::job::TARGET;
use crate::base::{Pace, Random, Result};
use crate::evaluate::split::Part;
use crate::learn::selection::{self, Binned};
use crate::learn::tsne::Tsne;
use crate::learn::{MODEL, STEP, Task, rule};
use crate::refuse;
use crate::settings::{Choices, Range, Setting};
use crate::table::Column;

crate::choices! {
    Inputs {
        All = "all", "All features";
        Axes = "axes", "Only the axes";
        Pca = "pca", "Principal components";
        Autoencoder = "autoencoder", "An autoencoder's code";
    }
}

crate::choices! {
    Selection {
        None = "none", "None";
        Rank = "rank", "By rank";
        Fcbf = "fcbf", "FCBF";
    }
}

pub const INPUTS: Setting = Setting::one_of::<Inputs>("inputs", "The model sees").help(
    "With only the axes, the picture shows the whole model and nothing is hidden. A projection is fitted on the training rows first.",
);
pub const SELECT: Setting = Setting::one_of::<Selection>("select", "Feature selection")
    .help("Ranks the features by how much they tell of the label on the training rows. FCBF also drops those that only repeat a better one.")
    .folded();
pub const SELECTED: Setting =
    Setting::number("selected", "Features kept", Range::whole(1, 20_000).log_slider(1.0, 200.0))
        .help("How many of the best-ranked features are kept.")
        .default("10")
        .folded();

/// Each projection's model, and what its columns' names start with.
const PROJECTIONS: [(&str, &str); 3] = [("pca", "pc"), ("autoencoder", "code"), ("tsne", "tsne")];
const ROWS_FOR_SELECTION: usize = 20_000;

/// The model whose projection has a column of this name.
pub fn projection_of(name: &str) -> Option<&'static str> {
    let is_numbered =
        |stem: &str| name.strip_prefix(stem).is_some_and(|number| number.parse::<u8>().is_ok());
    PROJECTIONS.iter().find(|(_, stem)| is_numbered(stem)).map(|(model, _)| *model)
}

impl Run<'_> {
    pub async fn input_columns(&self) -> Result<Vec<Column>> {
        let job = self.job().await?;
        if job.model.is_written {
            return Ok(self.rule_column().await?.to_vec());
        }
        match self.settings.choice(&INPUTS) {
            Inputs::Axes => Ok(self.axes().await?.inputs()),
            way @ (Inputs::Pca | Inputs::Autoencoder) if way.choice().key != job.model.key => {
                Ok(self.projected(way.choice().key).await?.to_vec())
            }
            _ => self.selected_columns(job.task.is_supervised()).await,
        }
    }

    async fn rule_column(&self) -> Result<Rc<Vec<Column>>> {
        let Some(text) = self.settings.text(&rule::MATCH) else {
            refuse!("Write a rule, such as size_max > 1000 or tcp.port == 22.")
        };
        let compute = async {
            let matched = self.matching(text, "the rule").await?;
            let column = Column::numbers(
                "matches",
                matched.into_iter().map(|matches| f64::from(u8::from(matches))),
            );
            Ok(vec![
                Column { made_from: vec![text.into()], ..column }.help(format!("1 where {text}.")),
            ])
        };
        self.cached(Stage::Columns, &format!("rule {text}"), compute).await
    }

    /// For each row, whether it passes a filter on any column or packet field.
    pub async fn matching(&self, text: &str, place: &str) -> Result<Vec<bool>> {
        let (mut table, labelled) =
            (crate::table::Table::clone(&*self.table().await?), self.labelled().await?);
        for name in text
            .split(|letter: char| !letter.is_alphanumeric())
            .filter(|name| projection_of(name).is_some())
        {
            table.columns.extend(self.column(name).await?);
        }
        let dataset = crate::table::Dataset { table, ..labelled.dataset.clone() };
        Ok(self.files().await?.matching(&dataset, text, place).await?.rows)
    }

    async fn selected_columns(&self, has_label: bool) -> Result<Vec<Column>> {
        let columns: Vec<Column> = self.usage().await?.used().cloned().collect();
        if columns.is_empty()
            && self.labelled().await?.dataset.table.columns.len() <= 4
            && self.files().await?.inputs().is_empty()
        {
            refuse!(
                "No column is a feature. If this file holds labels, drop its capture beside it; if not, switch a column on under Features."
            );
        } else if columns.is_empty() {
            refuse!("No column is a feature. Switch one on, under Features.");
        }
        let (way, job) = (self.settings.choice::<Selection>(&SELECT), self.job().await?);
        if way == Selection::None || !has_label {
            return Ok(columns);
        }
        let compute = async {
            let (labelled, training) =
                (self.labelled().await?, job.usable_rows(self.split().await?.rows(Part::Training)));
            let rows = Random::new(0).sample(&training, ROWS_FOR_SELECTION);
            let binned = |column: &Column| match column.is_numeric() {
                true => Binned::of_numbers(
                    &rows.iter().map(|&row| column.usable(row)).collect::<Vec<_>>(),
                ),
                false => Binned::of_categories(
                    rows.iter().map(|&row| column.values.identity(row as usize)),
                ),
            };
            let label = job.target.as_ref().map_or_else(
                || {
                    Binned::of_categories(
                        rows.iter().map(|&row| labelled.codes[row as usize].into()),
                    )
                },
                binned,
            );
            let (mut features, mut pace) = (Vec::new(), Pace::default());
            for column in &columns {
                features.push(binned(column));
                pace.spend(rows.len() * 30).await;
            }
            Ok(if way == Selection::Fcbf {
                selection::fcbf(&features, &label).await
            } else {
                selection::rank(&features, &label).await
            })
        };
        let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
        let ranked = self
            .cached(
                Stage::Columns,
                &format!("selection {way:?} {} {names:?}", self.training_key(&job)),
                compute,
            )
            .await?;
        if ranked.is_empty() {
            refuse!("No feature tells anything of the label, so none was selected.");
        }
        let kept = if way == Selection::Rank { self.settings.whole(&SELECTED) } else { usize::MAX };
        Ok(ranked.iter().take(kept).map(|&(place, _)| columns[place].clone()).collect())
    }

    /// A projection, fitted on the features that this experiment uses.
    pub async fn projection(&self, model: &str) -> Result<super::fit::Fit> {
        let mut settings = self.settings.with(&MODEL, model);
        settings.reset(&NORMAL);
        if self.settings.get(&MODEL) != model {
            [&STEP, &INPUTS, &TARGET].into_iter().for_each(|setting| settings.reset(setting));
        }
        // A regression's target must not come back in through the projection.
        let columns = match self.settings.get(&MODEL) == model
            && self.settings.choice::<Inputs>(&INPUTS) != Inputs::Axes
        {
            true => Box::pin(self.input_columns()).await?,
            false => self.selected_columns(false).await?,
        };
        self.with_settings(settings).fit_on(&columns, usize::MAX).await
    }

    /// Every row's coordinates under that projection.
    pub async fn projected(&self, model: &str) -> Result<Rc<Vec<Column>>> {
        let fit = self.projection(model).await?;
        let compute = async {
            let all = self.labelled().await?.dataset.all_rows();
            let (rows, places) =
                match fit.model.as_kind::<Tsne>().filter(|_| fit.job.task == Task::Embedding) {
                    Some(tsne) => (&fit.prepared.rows, tsne.places()),
                    None => (&all, fit.predict(&all).await?.outputs),
                };
            let stem =
                PROJECTIONS.iter().find(|(key, _)| *key == model).map_or(model, |(_, stem)| stem);
            let column = |(axis, own): (usize, ndarray::ArrayView1<f64>)| {
                let mut values = vec![f64::NAN; all.len()];
                rows.iter().zip(own).for_each(|(&row, &value)| values[row as usize] = value);
                Column {
                    made_from: vec![fit.key.clone()],
                    ..Column::numbers(format!("{stem}{}", axis + 1), values)
                }
            };
            Ok(places.columns().into_iter().enumerate().map(column).collect::<Vec<_>>())
        };
        self.cached(Stage::Columns, &format!("projected {}", fit.key), compute).await
    }

    /// A column of the table, or of a projection: `pc1`, `code2`, `tsne1`.
    pub async fn column(&self, name: &str) -> Result<Option<Column>> {
        if let Some(column) = self.table().await?.find(name) {
            return Ok(Some(column.clone()));
        }
        let Some(model) = projection_of(name) else { return Ok(None) };
        Ok(Box::pin(self.projected(model))
            .await?
            .iter()
            .find(|column| column.name == name)
            .cloned())
    }
}
