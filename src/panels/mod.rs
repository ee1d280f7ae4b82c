//! Answers the page's questions about an experiment with just what it takes to draw a panel.

pub mod columns;
mod download;
mod evidence;
mod explore;
pub mod grid;
mod judge;
pub mod messages;
mod model;
pub mod overview;
pub mod packet;
mod pen;
pub mod report;
mod scatter;
pub mod scores;
pub mod selection;
mod sheet;

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::base::words::plural;
use crate::base::{Problem, Result};
use crate::experiment::audit::Audit;
use crate::experiment::labels::Labelled;
use crate::experiment::view::SHOW;
use crate::experiment::{Engine, Experiment, Run};
use crate::handover::rerun;
use crate::handover::saved::Saved;
use crate::lessons::practice::{self, Exercise, Topic};
use crate::lessons::{self, Course, Lesson, Quoted, Step};
use crate::plot::{Figure, Size};
use crate::refuse;
use crate::settings::{Choices, Panel};

pub use download::{Download, Format};
pub use judge::confusion::{MOST_CLASSES, Matrix};
use judge::curves::Kind;
pub use model::trial::Trial;
use selection::{Selected, Selection};
pub use sheet::{Sheet, SheetLine};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub experiment: Experiment,
    pub selection: Option<Selection>,
    pub query: Query,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Query {
    Overview,
    Scores,
    Columns,
    Sheet(Panel),
    Trial,
    Selected,
    Figure(Panel, Size),
    Grid(grid::Window),
    /// A packet of a row, by its place in that row.
    Packet {
        row: u32,
        place: u32,
    },
    Download(Format),
    /// Whether every fix is tried, however slow the model is.
    Audit {
        is_thorough: bool,
    },
    ReportPart(usize),
    /// Looks for a saved experiment's inputs among the experiment's files.
    Search(Box<Saved>),
    /// Compares the experiment's results with a package's.
    Verdict(String),
    Course,
    Lesson(LessonSource),
    Quoted(Box<Step>),
    Exercise(Topic, u32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LessonSource {
    BuiltIn(String),
    Markdown(String),
}

impl Query {
    /// Whether the selection changes its answer.
    pub fn follows_selection(&self) -> bool {
        use Query::*;
        matches!(
            self,
            Sheet(_) | Trial | Selected | Figure(..) | Grid(_) | Packet { .. } | Download(_)
        )
    }

    pub fn needs_data(&self) -> bool {
        !matches!(self, Self::Search(_) | Self::Course | Self::Lesson(_) | Self::Exercise(..))
    }

    /// Whether the settings change its answer.
    pub fn follows_settings(&self) -> bool {
        self.needs_data() && !matches!(self, Self::Quoted(_))
    }

    /// Whether it gives way to every other question.
    pub fn is_background(&self) -> bool {
        matches!(self, Self::Audit { is_thorough: false })
    }
}

macro_rules! answers {
    ($($variant:ident($content:ty),)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum Answer { $($variant(Box<$content>),)* }

        $(impl From<$content> for Answer {
            fn from(content: $content) -> Self {
                Self::$variant(Box::new(content))
            }
        }

        impl TryFrom<Answer> for $content {
            type Error = ();

            fn try_from(answer: Answer) -> Result<Self, ()> {
                if let Answer::$variant(content) = answer { Ok(*content) } else { Err(()) }
            }
        })*
    };
}

answers! {
    Overview(overview::Overview),
    Scores(scores::Scorecard),
    Columns(columns::Columns),
    Sheet(Sheet),
    Trial(Trial),
    Selected(selection::Description),
    Figure(Figure),
    Grid(grid::Grid),
    Packet(packet::Dissection),
    Download(Download),
    Audit(Audit),
    Generated(report::Generated),
    Search(rerun::Search),
    Verdict(rerun::Verdict),
    Course(Course),
    Lesson(Lesson),
    Quoted(Quoted),
    Exercise(Exercise),
}

pub async fn answer(engine: &Engine, question: &Question) -> Result<Answer> {
    let run = engine.run(&question.experiment);
    let scene = async || {
        let selected = selection::resolve(engine, &run, question.selection.as_ref()).await;
        Ok::<_, Problem>(Scene { labelled: run.labelled().await?, run: run.clone(), selected })
    };
    Ok(match &question.query {
        Query::Overview => overview::answer(&run).await?.into(),
        Query::Search(saved) => {
            rerun::search(saved, &engine.sources(&question.experiment.files)).await?.into()
        }
        Query::Verdict(results) => rerun::verdict(&run, results).await?.into(),
        Query::Audit { is_thorough } => Audit::clone(&*run.audit(*is_thorough).await?).into(),
        Query::Course => Course::built_in().into(),
        Query::Lesson(LessonSource::Markdown(markdown)) => Lesson::parse(markdown)?.into(),
        Query::Lesson(LessonSource::BuiltIn(name)) => {
            let Some(markdown) = lessons::built_in(name) else {
                refuse!("There is no lesson \"{name}\". Choose one under Lessons.")
            };
            Lesson::parse(&markdown)?.into()
        }
        Query::Quoted(step) => step.quoted(&run).await.into(),
        Query::Exercise(topic, seed) => practice::exercise(*topic, *seed).await?.into(),
        // An experiment can be saved even while its settings give no rows.
        Query::Download(Format::Saved(prose)) => download::saved(&run, prose).await?.into(),
        Query::Download(format) => download::answer(&scene().await?, format).await?.into(),
        Query::Selected => selection::describe(&scene().await?).await?.into(),
        Query::Scores => scores::answer(&scene().await?).await?.into(),
        Query::Columns => columns::answer(&scene().await?).await?.into(),
        Query::Sheet(panel) => sheet(&scene().await?, *panel).await?.into(),
        Query::Trial => model::trial::answer(&scene().await?).await?.into(),
        Query::Figure(panel, size) => figure(&scene().await?, *panel, *size).await?.into(),
        Query::Grid(window) => grid::answer(&scene().await?, window).await?.into(),
        Query::Packet { row, place } => packet::answer(&scene().await?, *row, *place).await?.into(),
        Query::ReportPart(part) => report::part(&scene().await?, *part).await?.into(),
    })
}

/// Why any of the panels on show would stay empty.
pub async fn refusals(engine: &Engine, experiment: &Experiment) -> Vec<String> {
    let mut refusals = Vec::new();
    for panel in experiment.settings.choices::<Panel>(&SHOW) {
        let query = match panel {
            _ if is_figure(panel) => Query::Figure(panel, Size { width: 640.0, height: 400.0 }),
            _ if is_sheet(panel) => Query::Sheet(panel),
            Panel::Files | Panel::Table | Panel::Columns => Query::Columns,
            _ => Query::Scores,
        };
        let answered =
            answer(engine, &Question { experiment: experiment.clone(), selection: None, query })
                .await;
        refusals.extend(answered.err().map(|problem| format!("{}: {problem}", panel.choice().key)));
    }
    refusals
}

async fn figure(scene: &Scene<'_>, panel: Panel, size: Size) -> Result<Figure> {
    let size =
        Size { width: size.width.clamp(120.0, 4000.0), height: size.height.clamp(80.0, 4000.0) };
    let mut figure = match panel {
        Panel::Timeline => explore::timeline::draw(scene, size).await,
        Panel::Histogram => explore::distribution::histogram(scene, size).await,
        Panel::Cdf => explore::distribution::cdf(scene, size).await,
        Panel::Scatter => explore::scatter(scene, size).await,
        Panel::Correlations => explore::correlations::draw(scene, size).await,
        Panel::Protocols => explore::traffic::protocols(scene, size).await,
        Panel::Talkers => explore::traffic::talkers(scene, size).await,
        Panel::Bitmap => explore::bitmap::draw(scene, size).await,
        Panel::Series => explore::series::draw(scene, size).await,
        Panel::Boundary | Panel::Fit | Panel::Clusters => model::draw(scene, size).await,
        Panel::Tree => model::tree::draw(scene, size).await,
        Panel::Impurity => model::splits::impurity(scene, size).await,
        Panel::Members => model::members::draw(scene, size).await,
        Panel::Progress => model::progress::draw(scene, size).await,
        Panel::Coefficients => model::coefficients::draw(scene, size).await,
        Panel::Path => model::coefficients::path(scene, size).await,
        Panel::Densities => model::bayes::densities(scene, size).await,
        Panel::Evidence => model::bayes::evidence(scene, size).await,
        Panel::Network => model::network::draw(scene, size).await,
        Panel::Residuals => model::fit::residuals(scene, size).await,
        Panel::Importance => model::importance::draw(scene, size).await,
        Panel::HeaderImportance => model::importance::on_headers(scene, size).await,
        Panel::Elbow => model::how_many::elbow(scene, size).await,
        Panel::Silhouettes => model::how_many::silhouettes(scene, size).await,
        Panel::KDistance => model::how_many::k_distance(scene, size).await,
        Panel::Dendrogram => model::clusters::dendrogram(scene, size).await,
        Panel::Projection => model::projection::draw(scene, size).await,
        Panel::Scree => model::projection::scree(scene, size).await,
        Panel::Loadings => model::projection::loadings(scene, size).await,
        Panel::Perpendicular => model::projection::perpendicular(scene, size).await,
        Panel::Anomalies => model::anomalies::histogram(scene, size).await,
        Panel::AnomaliesOverTime => model::anomalies::over_time(scene, size).await,
        Panel::Unexpected => model::anomalies::unexpected(scene, size).await,
        Panel::Confusion => judge::confusion::draw(scene, size).await,
        Panel::Roc => judge::curves::draw(scene, Kind::Roc, size).await,
        Panel::PrecisionRecall => judge::curves::draw(scene, Kind::PrecisionRecall, size).await,
        Panel::Folds => judge::sweeps::folds(scene, size).await,
        Panel::Sweep => judge::sweeps::sweep(scene, size).await,
        Panel::Search => judge::sweeps::search(scene, size).await,
        Panel::LearningCurve => judge::sweeps::learning_curve(scene, size).await,
        Panel::CompareRoc => judge::compare::curves(scene, size).await,
        Panel::Predictions => judge::predictions::draw(scene, size).await,
        Panel::BaseRate => evidence::deployment::by_base_rate(scene, size).await,
        Panel::Finding => evidence::finding::chosen(scene, size).await,
        Panel::Splits => evidence::studies::splits(scene, size).await,
        Panel::Seeds => evidence::studies::seeds(scene, size).await,
        Panel::Paired => evidence::studies::paired(scene, size).await,
        Panel::Intervals => evidence::studies::intervals(scene, size).await,
        Panel::Ablation => evidence::studies::ablation(scene, size).await,
        Panel::Breakdown => evidence::studies::breakdown(scene, size).await,
        Panel::Drift => evidence::change::drift(scene, size).await,
        Panel::Moved => evidence::change::moved(scene, size).await,
        Panel::Evasion => evidence::change::evasion(scene, size).await,
        Panel::WhatIf => evidence::change::what_if(scene, size).await,
        _ => refuse!("{} is not a figure.", panel.choice().label),
    }?;
    pen::add_handles(scene, &mut figure);
    Ok(figure)
}

pub fn is_figure(panel: Panel) -> bool {
    use Panel::*;
    !is_sheet(panel)
        && !matches!(panel, Files | Try | Predicted | Columns | Table | Scores | Classes | Audit)
}

pub fn is_sheet(panel: Panel) -> bool {
    use Panel::*;
    matches!(panel, Summary | Rules | Neighbours | Descriptions | Compare | Deployment | Errors)
}

async fn sheet(scene: &Scene<'_>, panel: Panel) -> Result<Sheet> {
    match panel {
        Panel::Summary => explore::summary::answer(scene).await,
        Panel::Rules => model::splits::rules(scene).await,
        Panel::Neighbours => model::trial::neighbours(scene).await,
        Panel::Descriptions => model::descriptions::answer(scene).await,
        Panel::Compare => judge::compare::table(scene).await,
        Panel::Deployment => evidence::deployment::day(scene).await,
        Panel::Errors => evidence::studies::errors(scene).await,
        _ => refuse!("{} is not a small table.", panel.choice().label),
    }
}

/// What every panel starts from.
struct Scene<'a> {
    run: Run<'a>,
    labelled: Rc<Labelled>,
    selected: Option<Rc<Selected>>,
}

impl Scene<'_> {
    fn noun(&self) -> &'static str {
        self.labelled.dataset.noun
    }

    fn nouns(&self) -> String {
        plural(self.noun())
    }

    fn is_selected(&self, row: u32) -> bool {
        self.selected.as_ref().is_some_and(|selected| selected.contains(row))
    }
}
