//! The panels in the middle of the page.

mod columns;
mod figure;
pub mod grid;
pub mod scores;
mod sheets;

use leptos::prelude::*;
use pcaplab::experiment::view::{EMBED, PAGE, Page, SHOW};
use pcaplab::learn::{Model, Task};
use pcaplab::panels::Format;
use pcaplab::panels::grid::Rows;
use pcaplab::plot::{Ink, Series, Target};
use pcaplab::settings::{Choices, Panel};

use crate::answers::{DownloadButton, Shared, fact, problem};
use crate::messages::Problem;
use crate::state::State;

/// Those asked for, or else the usual ones for the page and the model.
pub fn shown_panels() -> Memo<Vec<Panel>> {
    let state = State::get();
    let job = fact(|overview| overview.task.map(|task| (overview.model.clone(), task)));
    let (has_files, has_times) =
        (fact(|overview| !overview.files.is_empty()), fact(|overview| overview.has_times));
    Memo::new(move |_| {
        let settings = state.settings.read();
        let of_model =
            || job.get().and_then(|(key, task)| Some(Model::find(&key)?.panels(task).to_vec()));
        match settings.choice(&PAGE) {
            _ if settings.is_set(&SHOW) => settings.choices(&SHOW),
            Page::Data => [Panel::Files]
                .into_iter()
                .chain(has_times.get().then_some(Panel::Timeline))
                .collect(),
            Page::Features => vec![Panel::Table, Panel::Columns],
            Page::Explore => vec![Panel::Scatter, Panel::Histogram],
            // Without a job, the main picture is there to say why.
            Page::Model => of_model()
                .unwrap_or_else(|| Vec::from_iter(has_files.get().then_some(Panel::Boundary))),
            Page::Evaluate => match job.get().map(|(_, task)| task) {
                Some(Task::Regression) => vec![Panel::Residuals],
                Some(Task::Clustering) => vec![Panel::Confusion],
                _ => vec![Panel::Confusion, Panel::Classes],
            },
        }
    })
}

#[component]
pub fn Stage() -> impl IntoView {
    let state = State::get();
    let shown = shown_panels();
    // What stops the rows from being made stops nearly every panel, and is said once.
    let (overview, rows_problem) = (
        expect_context::<Shared>().overview,
        fact(|overview| overview.problem.clone().map(|problem| problem.0)),
    );
    let trouble = Memo::new(move |_| problem(overview).or(rows_problem.get()));
    let panels = Memo::new(move |_| {
        shown
            .get()
            .into_iter()
            .filter(|&panel| trouble.read().is_none() || panel == Panel::Files)
            .collect::<Vec<_>>()
    });
    let is_wide = move || {
        panels.read().first() == Some(&Panel::Confusion)
            || state.settings.read().is_on(&EMBED) && panels.read().contains(&Panel::Scores)
    };
    view! {
        <div class="stage" class:side-by-side=is_wide data-panels=move || panels.read().len().min(5)>
            <Problem text=trouble />
            <For each=move || panels.get() key=|panel| *panel children=panel />
        </div>
    }
}

fn panel(panel: Panel) -> impl IntoView {
    let content = match panel {
        Panel::Files => view! { <sheets::Files /> }.into_any(),
        Panel::Summary => view! { <sheets::Summary /> }.into_any(),
        Panel::Columns => view! { <columns::Columns /> }.into_any(),
        Panel::Table => view! { <WholeTable /> }.into_any(),
        Panel::Scores => view! { <div class="scrolls"><scores::Headline /></div> }.into_any(),
        Panel::Confusion => view! { <div class="scrolls"><scores::Confusion /></div> }.into_any(),
        Panel::Classes => view! { <div class="scrolls"><scores::PerClass /></div> }.into_any(),
        _ => view! { <figure::FigureView panel /> }.into_any(),
    };
    view! { <section class="panel" data-panel=panel.choice().key aria-label=panel.choice().label>{content}</section> }
}

#[component]
fn WholeTable() -> impl IntoView {
    let state = State::get();
    let caption = RwSignal::new(String::new());
    view! {
        <div class="heading">
            <p><strong>"Table"</strong>{caption} " Click a heading to sort, or a row to open it."</p>
            <DownloadButton format=Format::Csv(Rows::All) label="Download CSV" help="Every row and column." />
        </div>
        <grid::GridView rows=Rows::All caption on_pick=move |row| state.activate(Target::Row(row)) />
    }
}

/// A series' colour in the current theme, for CSS.
pub fn colour(state: State, ink: Ink) -> String {
    let [red, green, blue] = ink.rgb(state.theme.get());
    format!("rgb({red} {green} {blue})")
}

/// A class's or a cluster's shape and colour, as in the figures.
#[component]
pub fn Marker(series: Series) -> impl IntoView {
    let state = State::get();
    let points: Vec<String> =
        series.outline().iter().map(|(x, y)| format!("{x:.2},{y:.2}")).collect();
    view! {
        <svg class="marker" viewBox="-1.5 -1.5 3 3" aria-hidden="true">
            <polygon points=points.join(" ") fill=move || colour(state, series.into()) />
        </svg>
    }
}
