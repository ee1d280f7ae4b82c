//! The panels in the middle of the page.

pub mod audit;
mod columns;
mod figure;
mod figure_menu;
pub mod grid;
pub mod scores;
mod sheets;
mod trial;
pub mod views;

use leptos::prelude::*;
use pcaplab::panels::grid::Rows;
use pcaplab::panels::{Format, is_sheet};
use pcaplab::plot::{Ink, Series, Target};
use pcaplab::settings::{Choices, Panel};

use crate::answers::{Shared, fact, problem};
use crate::download::DownloadButton;
use crate::messages::Problem;
use crate::state::State;

#[component]
pub fn Stage(#[prop(optional)] is_in_widget: bool) -> impl IntoView {
    let shown = views::shown_panels();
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
    let shape = move || match panels.read()[..] {
        [_, Panel::Scores] => "beside-scores",
        [_, Panel::Deployment] | [_, _, Panel::Deployment] => "over-a-line",
        [Panel::Files, _] if is_in_widget => "under-a-list",
        [Panel::Audit, _] => "side-by-side full",
        [Panel::Roc, _] => "side-by-side",
        [
            Panel::Timeline | Panel::Table | Panel::Confusion | Panel::Drift | Panel::Breakdown,
            _,
        ]
        | [_, Panel::Timeline | Panel::Table | Panel::Tree | Panel::AnomaliesOverTime] => "",
        _ if is_in_widget => "side-by-side",
        _ => "",
    };
    view! {
        <div class=move || format!("stage {}", shape()) data-panels=move || panels.read().len().min(5)>
            <Problem text=trouble />
            <For each=move || panels.get() key=|panel| *panel children=panel />
        </div>
    }
}

fn panel(panel: Panel) -> impl IntoView {
    let content = match panel {
        Panel::Files => view! { <sheets::Files /> }.into_any(),
        _ if is_sheet(panel) => view! { <sheets::SheetView panel /> }.into_any(),
        Panel::Audit => view! { <audit::Findings /> }.into_any(),
        Panel::Try => view! { <trial::TrialView /> }.into_any(),
        Panel::Predicted => {
            view! { <WholeTable title="Predictions" rows=Rows::Predicted /> }.into_any()
        }
        Panel::Columns => view! { <columns::Columns /> }.into_any(),
        Panel::Table => view! { <WholeTable title="Table" rows=Rows::All /> }.into_any(),
        Panel::Scores => {
            view! { <div class="scrolls" tabindex="0"><scores::Headline with_test=true /></div> }
                .into_any()
        }
        Panel::Classes => {
            view! { <div class="heading"><p><strong>{panel.choice().label}</strong></p></div><div class="scrolls" tabindex="0"><scores::PerClass is_full=true /></div> }
                .into_any()
        }
        _ => view! { <figure::FigureView panel /> }.into_any(),
    };
    view! { <section class="panel" data-panel=panel.choice().key aria-label=panel.choice().label>{content}</section> }
}

#[component]
fn WholeTable(title: &'static str, rows: Rows) -> impl IntoView {
    let state = State::get();
    let caption = RwSignal::new(String::new());
    let opens = rows == Rows::All;
    view! {
        <div class="heading">
            <p><strong>{title}</strong>{caption} " Click a heading to sort" {opens.then_some(", or a row to open it")} "."</p>
            <DownloadButton format=move || Format::Csv(rows) label="Download CSV" help="Every row and column." />
        </div>
        <grid::GridView rows caption on_pick=move |row| if opens { state.activate(Target::Row(row)) } />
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
