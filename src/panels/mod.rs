//! Answers the page's questions about an experiment with just what it takes to draw a panel.

pub mod columns;
mod download;
mod explore;
pub mod grid;
pub mod messages;
mod model;
pub mod overview;
pub mod packet;
mod scatter;
pub mod scores;
pub mod selection;

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::base::Result;
use crate::base::words::plural;
use crate::experiment::labels::Labelled;
use crate::experiment::{Engine, Experiment, Run};
use crate::plot::{Figure, Size};
use crate::refuse;
use crate::settings::{Choices, Panel};

pub use download::{Download, Format};
pub use explore::summary::Sheet;
use selection::{Selected, Selection};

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
    Summary,
    Selected,
    Figure(Panel, Size),
    Grid(grid::Window),
    /// A packet of a row, by its place in that row.
    Packet {
        row: u32,
        place: u32,
    },
    Download(Format),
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
    Selected(selection::Description),
    Figure(Figure),
    Grid(grid::Grid),
    Packet(packet::Dissection),
    Download(Download),
}

pub async fn answer(engine: &Engine, question: &Question) -> Result<Answer> {
    let run = engine.run(&question.experiment);
    if question.query == Query::Overview {
        return Ok(overview::answer(&run).await?.into());
    }
    let selected = selection::resolve(engine, &run, question.selection.as_ref()).await;
    let scene = Scene { labelled: run.labelled().await?, run, selected };
    Ok(match &question.query {
        Query::Overview | Query::Selected => selection::describe(&scene)?.into(),
        Query::Scores => scores::answer(&scene).await?.into(),
        Query::Columns => columns::answer(&scene).await?.into(),
        Query::Summary => explore::summary::answer(&scene).await?.into(),
        Query::Figure(panel, size) => figure(&scene, *panel, *size).await?.into(),
        Query::Grid(window) => grid::answer(&scene, window).await?.into(),
        Query::Packet { row, place } => packet::answer(&scene, *row, *place).await?.into(),
        Query::Download(format) => download::answer(&scene, *format).await?.into(),
    })
}

async fn figure(scene: &Scene<'_>, panel: Panel, size: Size) -> Result<Figure> {
    let size =
        Size { width: size.width.clamp(120.0, 4000.0), height: size.height.clamp(80.0, 4000.0) };
    match panel {
        Panel::Timeline => explore::timeline::draw(scene, size).await,
        Panel::Histogram => explore::distribution::histogram(scene, size).await,
        Panel::Cdf => explore::distribution::cdf(scene, size).await,
        Panel::Scatter => explore::scatter(scene, size).await,
        Panel::Correlations => explore::correlations::draw(scene, size).await,
        Panel::Protocols => explore::traffic::protocols(scene, size).await,
        Panel::Talkers => explore::traffic::talkers(scene, size).await,
        Panel::Bitmap => explore::bitmap::draw(scene, size).await,
        Panel::Boundary | Panel::Fit | Panel::Clusters => model::draw(scene, size).await,
        Panel::Tree => model::tree::draw(scene, size).await,
        Panel::Coefficients => model::coefficients::draw(scene, size).await,
        Panel::Residuals => model::fit::residuals(scene, size).await,
        Panel::Elbow => model::clusters::elbow(scene, size).await,
        Panel::Dendrogram => model::clusters::dendrogram(scene, size).await,
        Panel::Files
        | Panel::Table
        | Panel::Columns
        | Panel::Summary
        | Panel::Scores
        | Panel::Confusion
        | Panel::Classes => {
            refuse!("{} is not a figure.", panel.choice().label)
        }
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
