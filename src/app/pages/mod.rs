//! The workbench: controls on the left, panels in the middle, and the selection below.

mod audit;
mod data;
mod evaluate;
mod model;
mod report;

use leptos::prelude::*;
use pcaplab::capture::disguise;
use pcaplab::experiment::data::WHERE;
use pcaplab::experiment::view::{PAGE, Page};
use pcaplab::features::{FILTER, SERVER};
use pcaplab::settings::Setting;

use crate::answers::fact;
use crate::controls::lists::Classes;
use crate::drawer::Drawer;
use crate::later::Later;
use crate::panels::Stage;
use crate::panels::audit::AuditSummary;
use crate::panels::scores::{Confusion, Headline, PerClass};
use crate::panels::views::Tabs;
use crate::state::State;

#[component]
pub fn Workbench() -> impl IntoView {
    let state = State::get();
    let page = Memo::new(move |_| state.settings.read().choice::<Page>(&PAGE));
    let controls = move || match page.get() {
        Page::Data => view! { <data::DataControls /> }.into_any(),
        Page::Features => view! { <data::FeatureControls /> }.into_any(),
        Page::Explore => view! { <data::ExploreControls /> }.into_any(),
        Page::Model => view! { <model::ModelControls /> }.into_any(),
        Page::Evaluate => view! { <evaluate::EvaluateControls /> }.into_any(),
        Page::Audit => view! { <audit::AuditControls /> }.into_any(),
        Page::Report => view! { <report::ReportControls /> }.into_any(),
    };
    let has_classes =
        fact(|overview| !overview.originals.is_empty() && !overview.has_numeric_label);
    let side = move || {
        match page.get() {
        Page::Data if has_classes.get() => Some(view! { <aside class="side" aria-label="Classes"><Classes /></aside> }.into_any()),
        Page::Model => Some(view! { <aside class="side" aria-label="Scores"><Later><Headline /><AuditSummary /><Confusion /><PerClass /><evaluate::PinButton /></Later></aside> }.into_any()),
        Page::Evaluate => Some(view! { <aside class="side" aria-label="Scores"><Headline /><AuditSummary /><evaluate::PinButton /><evaluate::TestScore /></aside> }.into_any()),
        _ => None,
    }
    };
    view! {
        <div class="workbench">
            <h1 class="unseen">"Workbench"</h1>
            <aside class="controls" aria-label="Settings">
                <Show when=move || !matches!(page.get(), Page::Features | Page::Explore)>{[&FILTER, &SERVER, &WHERE].map(|own| in_force("Only", own))}</Show>
                {disguise::SETTINGS.iter().map(|own| in_force(own.label, own)).collect_view()}
                <Later>{controls}</Later>
            </aside>
            <Show when=move || page.get() != Page::Report fallback=report::Paper><Tabs /><Stage /></Show>
            {side}
            <Drawer />
        </div>
    }
}

/// Filters and disguises shape every page, so they show on those that have no box for them.
fn in_force(lead: &'static str, setting: &'static Setting) -> impl IntoView {
    let state = State::get();
    let text = state.value(setting);
    view! {
        <p class="in-force" hidden=move || text.get() == setting.default>
            <span>{lead}" "<code>{text}</code></span>
            <button class="quiet" aria-label=format!("Clear: {}", setting.label) on:click=move |_| state.set(setting.key, setting.default)>"✕"</button>
        </p>
    }
}
