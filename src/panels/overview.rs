//! What the workbench's controls need to know. It needs no fit, and goes as far as the data allows.

use serde::{Deserialize, Serialize};

use crate::base::words::count;
use crate::base::{Notice, Order, Problem, Result};
use crate::experiment::axes::{Axes, X, Y};
use crate::experiment::inputs::text_column;
use crate::experiment::labels::timeline::{DATE, END, Layout, START};
use crate::experiment::labels::{self, Method};
use crate::experiment::reduce::{INPUTS, Inputs, projection_of};
use crate::experiment::{FileId, Run};
use crate::features::RowKind;
use crate::learn::Task;
use crate::table::{Account, Column, Role};

/// More names than this make a list that nobody can use.
const MOST_NAMES: usize = 1200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub files: Vec<FileSummary>,
    /// Each file as it was given.
    pub file_names: Vec<String>,
    /// `None` if the rows come from tables.
    pub row_kind: Option<RowKind>,
    pub notices: Vec<Notice>,
    /// Why the rest is missing, if it is.
    pub problem: Option<Problem>,
    pub noun: String,
    pub rows: usize,
    /// The `label` in force, and all that it could be, each with a name to show.
    pub label: String,
    pub labels: Vec<(String, String)>,
    pub timeline: Option<Layout>,
    pub has_numeric_label: bool,
    pub classes: Vec<String>,
    /// Each class before renaming: its name, its rows, and the class that it became.
    pub originals: Vec<(String, usize, u32)>,
    /// Features first.
    pub numeric_columns: Vec<String>,
    /// Those of them that the model sees.
    pub numeric_inputs: Vec<String>,
    pub text_columns: Vec<String>,
    /// The `words` in force.
    pub words: String,
    pub has_prose: bool,
    pub has_bits: bool,
    pub has_times: bool,
    pub model: String,
    pub task: Option<Task>,
    pub target: String,
    pub positive: String,
    /// The axes of the model's pictures, and those of Explore.
    pub axes: (String, String),
    pub free_axes: (String, String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileSummary {
    /// Several if it was joined from consecutive files.
    pub ids: Vec<FileId>,
    pub name: String,
    /// How it was read.
    pub format: String,
    pub is_text: bool,
    pub noun: String,
    pub account: Account,
}

pub(super) async fn answer(run: &Run<'_>) -> Result<Overview> {
    let files = run.files().await?;
    let summary = |source: &std::rc::Rc<crate::source::Source>| {
        let (format, noun, read) = match (source.capture(), source.table()) {
            (Some(capture), _) if capture.export.is_some() => {
                ("Wireshark CSV export", "packet", capture.packets.len())
            }
            (Some(capture), _) => ("capture", "packet", capture.packets.len()),
            (_, table) => table
                .map_or(("", "row", 0), |found| (&found.format, "row", found.table.row_count())),
        };
        let format = match source.sequels.len() {
            0 => format.into(),
            later => format!("{format}, joined with {}", count(later, "later file")),
        };
        FileSummary {
            ids: source.parts().iter().filter_map(|part| files.id(part.name)).collect(),
            name: source.name.clone(),
            format,
            is_text: source.is_text(),
            noun: noun.into(),
            account: Account::new(read),
        }
    };
    let mut overview = Overview {
        files: files.as_read().map(summary).collect(),
        file_names: files.all().map(|source| source.name.clone()).collect(),
        row_kind: run.row_kind().await?,
        notices: run.notices().await?,
        label: labels::method(&files, &run.settings).map(|method| method.key()).unwrap_or_default(),
        ..Overview::default()
    };
    let columns =
        run.shaped().await.map(|dataset| dataset.table.columns.clone()).unwrap_or_default();
    let of_columns = columns
        .iter()
        .filter(|column| column.family.is_none())
        .take(MOST_NAMES)
        .map(|column| Method::Column(column.name.clone()));
    for method in [Method::File, Method::Name]
        .into_iter()
        .chain(labels::offered(&files, &run.settings))
        .chain([Method::Rules, Method::None])
        .chain(run.settings.is_set(&labels::clusters::CLUSTERING).then_some(Method::Clusters))
        .chain(of_columns)
    {
        if overview.labels.iter().all(|(key, _)| *key != method.key()) {
            overview.labels.push((method.key(), name_of(&method)));
        }
    }
    if overview.label.starts_with("timeline") {
        // Where the chosen columns are at fault, the guessed ones still list what could be chosen.
        let mut guessed = run.settings.clone();
        [&START, &END, &DATE].into_iter().for_each(|setting| guessed.reset(setting));
        let timeline = match run.timeline().await {
            Err(_) => run.with_settings(guessed).timeline().await,
            found => found,
        };
        overview.timeline = timeline.ok().map(|own| own.layout.clone());
    }
    overview.problem = add_later_stages(run, &mut overview).await.err();
    Ok(overview)
}

fn name_of(method: &Method) -> String {
    match method {
        Method::None => "No label".into(),
        Method::File => "The file".into(),
        Method::Name => "The file, without its number".into(),
        Method::Rules => "Rules".into(),
        Method::Clusters => "Named clusters".into(),
        Method::Column(name) => format!("Column: {name}"),
        Method::Comment(name) if name.is_empty() => "Packet comments".into(),
        Method::Comment(name) => format!("Packet comments: {name}"),
        Method::Tuples(name) => format!("Table of connections: {name}"),
        Method::Timeline(name) => format!("Timeline: {name}"),
    }
}

async fn add_later_stages(run: &Run<'_>, overview: &mut Overview) -> Result<()> {
    let labelled = run.labelled().await?;
    overview
        .files
        .iter_mut()
        .zip(&labelled.dataset.accounts)
        .for_each(|(file, account)| file.account = account.clone());
    (overview.noun, overview.rows) = (labelled.dataset.noun.into(), labelled.dataset.len());
    (overview.classes, overview.originals) = (labelled.classes.clone(), labelled.originals.clone());
    overview.has_numeric_label = labelled.number.is_some();

    let table = run.table().await?;
    let mut columns: Vec<&Column> = table.columns.iter().collect();
    columns.order_by(|column| (column.family.is_some(), column.role != Role::Feature));
    let names = |numeric: bool| {
        columns
            .iter()
            .filter(|column| column.is_numeric() == numeric)
            .take(MOST_NAMES)
            .map(|column| column.name.clone())
            .collect()
    };
    (overview.numeric_columns, overview.text_columns) = (names(true), names(false));
    overview.words =
        text_column(&labelled, &run.settings)?.map_or("none".into(), |column| column.name.clone());
    overview.has_prose = columns.iter().any(|column| column.role == Role::Text);
    overview.has_times = labelled.dataset.has_times();
    overview.positive = labelled.class_name(run.positive_class().await?).into();
    overview.has_bits =
        columns.iter().any(|column| matches!(*column.values, crate::table::Values::Bit(..)));

    // What goes wrong from here on concerns the model, whose own panels say so.
    let Ok(job) = run.job().await else { return Ok(()) };
    (overview.model, overview.task) = (job.model.key.into(), Some(job.task));
    overview.target = job.target.map(|column| column.name).unwrap_or_default();
    let usage = run.usage().await?;
    overview.numeric_inputs = usage
        .used()
        .filter(|own| own.is_numeric())
        .take(MOST_NAMES)
        .map(|own| own.name.clone())
        .collect();
    let names = |axes: Axes| (axes.x.name, axes.y.map(|column| column.name).unwrap_or_default());
    // Naming a projection's axis must not wait for the projection.
    let mut plain = run.settings.clone();
    let projected = [&X, &Y]
        .map(|setting| run.settings.text(setting).filter(|name| projection_of(name).is_some()));
    [&X, &Y]
        .into_iter()
        .zip(projected)
        .filter(|(_, name)| name.is_some())
        .for_each(|(setting, _)| plain.reset(setting));
    let stem = match plain.choice(&INPUTS) {
        Inputs::Pca => Some("pc"),
        Inputs::Autoencoder => Some("code"),
        _ => None,
    };
    plain.reset(&INPUTS);
    let chosen = |(x, y): (String, String)| {
        let name = |axis: usize, found: String| match (run.settings.text([&X, &Y][axis]), stem) {
            (None, Some(stem)) => format!("{stem}{}", axis + 1),
            _ => projected[axis].map_or(found, String::from),
        };
        (name(0, x), name(1, y))
    };
    let plain = run.with_settings(plain);
    overview.axes = plain.axes().await.map(names).map(chosen).unwrap_or_default();
    overview.free_axes = plain.free_axes().await.map(names).map(chosen).unwrap_or_default();
    for setting in [&X, &Y] {
        if let Some(name) = run.settings.text(setting).filter(|name| {
            *name != crate::settings::UNSET
                && projection_of(name).is_none()
                && table.find(name).is_none_or(|column| !column.is_numeric())
        }) {
            overview.notices.push(Notice::note(format!(
                "There is no numeric column \"{name}\", so another is on the {} axis.",
                setting.key
            )));
        }
    }
    Ok(())
}
