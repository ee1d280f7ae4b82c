//! Which panels are on show, and the tabs that change them.

use leptos::prelude::*;
use pcaplab::experiment::view::{PAGE, Page, SHOW};
use pcaplab::learn::{Model, Task};
use pcaplab::panels::overview::Overview;
use pcaplab::settings::{Choices, Panel};

use crate::answers::{Shared, content};
use crate::state::State;

/// A tab's name, and its panels.
type View = (&'static str, Vec<Panel>);

fn alone(panel: Panel) -> View {
    (panel.choice().label, vec![panel])
}

/// The model's main picture, above each of its other panels in turn.
fn of_model(overview: &Overview) -> Vec<View> {
    let Some((model, task)) = Model::find(&overview.model).zip(overview.task) else {
        // The main picture is there to say why there is no model.
        return vec![alone(Panel::Boundary)];
    };
    let mut panels = model.panels(task).to_vec();
    if task.is_supervised() {
        let general = [Panel::Importance, Panel::Try];
        panels.extend(Vec::from_iter(general.into_iter().filter(|own| !panels.contains(own))));
        panels.extend(overview.has_bits.then_some(Panel::HeaderImportance));
    }
    panels.retain(|&panel| overview.has_times || panel != Panel::AnomaliesOverTime);
    let views = panels[1..].iter().map(|&other| (other.choice().label, vec![panels[0], other]));
    let main = [("Picture alone", vec![panels[0]])];
    match model.panels(task).len() {
        1 => main.into_iter().chain(views).collect(),
        _ => views.chain(main).collect(),
    }
}

fn of_evaluation(overview: &Overview) -> Vec<View> {
    use Panel::*;
    let curves = ("ROC and precision", vec![Roc, PrecisionRecall]);
    let (mut views, pinned) = match overview.task {
        Some(Task::Clustering) => return vec![alone(Confusion), alone(Descriptions)],
        Some(Task::Projection | Task::Embedding) => return vec![alone(Projection)],
        Some(Task::Anomaly) if overview.classes.len() > 1 => {
            return vec![curves, alone(Anomalies)];
        }
        Some(Task::Anomaly) => return vec![alone(Anomalies)],
        Some(Task::Regression) => (vec![alone(Residuals)], vec![Compare]),
        _ => (vec![("Confusion", vec![Confusion, Classes]), curves], vec![CompareRoc, Compare]),
    };
    let predictions = overview.has_times.then_some(Predictions).into_iter().chain([Predicted]);
    views.extend([
        alone(Folds),
        ("By setting", vec![Sweep]),
        ("Search", vec![Search]),
        ("By amount", vec![LearningCurve]),
        ("Compare", pinned),
        ("Predictions", predictions.collect()),
    ]);
    views
}

fn of_audit(overview: &Overview) -> Vec<View> {
    use Panel::*;
    let mut views = vec![("Findings", vec![Audit, Finding])];
    let raises_alerts = matches!(overview.task, Some(Task::Classification | Task::Anomaly))
        && overview.classes.len() > 1;
    views.extend(raises_alerts.then(|| ("Operating point", vec![Roc, BaseRate, Deployment])));
    if overview.task.is_some_and(Task::is_supervised) {
        views.extend([
            ("Splits", vec![Splits]),
            ("Intervals", vec![Intervals, Seeds]),
            ("Paired", vec![Paired]),
            alone(Ablation),
            ("Errors", vec![Breakdown, Errors]),
            ("Drift", vec![Drift, Moved]),
        ]);
        views.extend(overview.row_kind.map(|_| alone(Evasion)));
        views.push(alone(WhatIf));
    }
    views
}

/// The first is the usual one.
pub fn views() -> Memo<Vec<View>> {
    let (state, overview) = (State::get(), expect_context::<Shared>().overview);
    Memo::new(move |_| {
        let overview = content(overview);
        let has_times = overview.as_ref().is_some_and(|overview| overview.has_times);
        let only = |panels: &[Panel]| vec![("", panels.to_vec())];
        match state.settings.read().choice(&PAGE) {
            Page::Data if has_times => only(&[Panel::Files, Panel::Timeline]),
            Page::Data => only(&[Panel::Files]),
            Page::Features => only(&[Panel::Table, Panel::Columns]),
            Page::Explore => only(&[Panel::Scatter, Panel::Histogram]),
            Page::Audit => overview.as_deref().map(of_audit).unwrap_or_default(),
            Page::Model | Page::Report => overview.as_deref().map(of_model).unwrap_or_default(),
            Page::Evaluate => overview.as_deref().map(of_evaluation).unwrap_or_default(),
        }
    })
}

/// Those asked for, or else the usual ones for the page and the model.
pub fn shown_panels() -> Memo<Vec<Panel>> {
    let (state, views) = (State::get(), views());
    Memo::new(move |_| match state.settings.read() {
        settings if settings.is_set(&SHOW) => settings.choices(&SHOW),
        _ => views.read().first().map(|(_, panels)| panels.clone()).unwrap_or_default(),
    })
}

/// Tells whether any of some panels is on show.
pub fn shows() -> impl Fn(&[Panel]) -> bool + Copy + Send + Sync {
    let shown = shown_panels();
    move |panels| shown.read().iter().any(|panel| panels.contains(panel))
}

pub fn keys(panels: &[Panel]) -> String {
    Vec::from_iter(panels.iter().map(|panel| panel.choice().key)).join(",")
}

#[component]
pub fn Tabs() -> impl IntoView {
    let (state, views, shown) = (State::get(), views(), shown_panels());
    let tab = move |(name, panels): View| {
        let keys = keys(&panels);
        view! {
            <button aria-pressed=move || (*shown.read() == panels).to_string() on:click=move |_| state.set(SHOW.key, &keys)>{name}</button>
        }
    };
    view! {
        <div class="tabs" role="group" aria-label="Views" hidden=move || views.read().len() < 2>
            <For each=move || views.get() key=|(name, panels)| (*name, keys(panels)) children=tab />
        </div>
    }
}
