//! Shares the experiment, whole or as a widget. Private settings go in only after they have been shown.

mod outputs;
mod snippets;

use leptos::html::Dialog;
use leptos::prelude::*;
use pcaplab::experiment::catalog::SAMPLE;
use pcaplab::experiment::link;
use pcaplab::experiment::view::SHOW;
use pcaplab::experiment::widget::{self, ALLOW_DROP, CAPTIONS, CONTROLS, EMBED, FILE, THEME};
use pcaplab::settings::{Choice, Choices, Kind, Panel, Settings};

use crate::controls::{Checklist, control};
use crate::panels::views;
use crate::state::State;
use crate::widget::Inset;

#[component]
pub fn Share() -> impl IntoView {
    let (dialog, is_open) = (NodeRef::<Dialog>::new(), RwSignal::new(false));
    let open = move |_| {
        is_open.set(true);
        dialog.get().map(|dialog| dialog.show_modal());
    };
    view! {
        <button class="primary" on:click=open>"Share"</button>
        <dialog class="share" node_ref=dialog aria-labelledby="share-title" on:close=move |_| is_open.set(false)>
            <div class="heading">
                <h2 id="share-title">"Share"</h2>
                <button class="quiet" aria-label="Close" on:click=move |_| dialog.get().iter().for_each(|dialog| dialog.close())>"✕"</button>
            </div>
            <Show when=move || is_open.get()><Choices /></Show>
        </dialog>
    }
}

/// What is on screen, as a widget with its first slider.
fn first_draft(state: State) -> Settings {
    let (settings, controls) = (state.settings.get_untracked(), state.controls.get_untracked());
    if settings.is_set(&CONTROLS) {
        return settings;
    }
    let slider = controls.iter().find(|own| {
        matches!(own.kind, Kind::Number(range) if range.slider.is_some()) && !own.is_folded
    });
    settings
        .with(&SHOW, views::keys(&views::shown_panels().get_untracked()))
        .with(&CONTROLS, slider.map_or("", |own| own.key))
}

#[component]
fn Choices() -> impl IntoView {
    let page = State::get();
    // The dialog's own controls edit a draft, which the preview follows.
    let draft = page.inset("draft", first_draft(page));
    // A lesson's settings are its author's, and a step is nothing without its filter.
    let (is_widget, with_private) = (
        RwSignal::new(page.is_in_lesson()),
        RwSignal::new(page.is_in_lesson() && !untrack(|| page.library.has_dropped())),
    );
    let whole = Memo::new(move |_| match is_widget.get() {
        true => widget::without_lesson(&draft.settings.read()).with(&EMBED, 1),
        false => draft.settings.with(|own| {
            own.indexed(&FILE).into_iter().fold(page.settings.get(), |mut all, (index, path)| {
                all.set_key(&FILE, &FILE.key_at(index), path).ok();
                all
            })
        }),
    });
    let private = Memo::new(move |_| {
        Vec::from_iter(
            link::separate(&whole.read()).1.iter().map(|(key, value)| format!("{key} = {value}")),
        )
    });
    let shared =
        Memo::new(
            move |_| if with_private.get() { whole.get() } else { link::separate(&whole.read()).0 },
        );
    let kind = move |label: &'static str, value: bool| {
        view! {
            <label><input class="unseen" type="radio" name="share-kind" prop:checked=move || is_widget.get() == value on:change=move |_| is_widget.set(value) />{label}</label>
        }
    };
    let (panels, controls) = (offered_panels(page), offered_controls(page));
    view! {
        <div class="share-choices">
            <div class="segments" role="radiogroup" aria-label="What to share">{kind("The workbench", false)}{kind("A widget", true)}</div>
            <p class="note">{move || match page.settings.read().is_set(&SAMPLE) {
                true => "It holds the sample's name and all settings, so everyone sees the same picture.",
                false => "It holds the settings, and none of your data. Viewers drop their own files, unless you put yours on the site.",
            }}</p>
            <leptos::context::Provider value=draft>
                <Show when=move || is_widget.get()>
                    <Checklist setting=&SHOW choices=panels.clone() />
                    {(!controls.is_empty()).then(|| view! { <Checklist setting=&CONTROLS choices=controls.clone() /> })}
                    {[&THEME, &CAPTIONS, &ALLOW_DROP].map(control)}
                </Show>
                <Show when=move || !page.settings.read().is_set(&SAMPLE)><crate::controls::lists::SiteFiles /></Show>
            </leptos::context::Provider>
            <Show when=move || !private.read().is_empty()>
                <div class="private">
                    <p>"These settings may hold names or addresses from your files:"</p>
                    <ul tabindex="0">{move || private.get().into_iter().map(|line| view! { <li><code>{line}</code></li> }).collect_view()}</ul>
                    <label class="switch"><input type="checkbox" bind:checked=with_private />"Put them in the link"</label>
                </div>
            </Show>
        </div>
        <div class="share-results">
            <section class="preview" aria-label="Preview">
                <Inset name="preview" settings=Signal::derive(move || if is_widget.get() { shared.get() } else { widget::unframed(&shared.read()) }) />
            </section>
            <outputs::Outputs shared />
        </div>
    }
}

/// Those on show, those of the page's other tabs, and the scores.
fn offered_panels(state: State) -> Vec<Choice> {
    let others = untrack(|| views::views().get()).into_iter().flat_map(|view| view.1);
    let has_model = !state.is_in_lesson();
    let scores = [Panel::Scores, Panel::Confusion].into_iter().filter(|_| has_model);
    let all = views::shown_panels()
        .get_untracked()
        .into_iter()
        .chain(others.filter(|_| has_model))
        .chain(scores);
    Vec::from_iter(
        indexmap::IndexSet::<Panel, rustc_hash::FxBuildHasher>::from_iter(all)
            .into_iter()
            .map(|panel| panel.choice()),
    )
}

/// Those on the page, without the ones that only steer the workbench.
fn offered_controls(state: State) -> Vec<Choice> {
    let offered = state.controls.get_untracked().into_iter();
    offered
        .filter(|own| widget::is_open_to_others(own.key))
        .map(|own| Choice { key: own.key, label: own.label })
        .collect()
}
