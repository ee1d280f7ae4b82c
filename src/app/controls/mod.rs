//! Controls, made from the declarations of their settings.

pub mod lists;
mod number;
pub mod pickers;
mod stepper;

use leptos::prelude::*;
use pcaplab::experiment::scores::Scores;
use pcaplab::learn::hierarchical::DISTANCE_THRESHOLD;
use pcaplab::learn::kmeans::N_CLUSTERS;
use pcaplab::settings::{Choice, Kind, Setting};

use crate::answers::{content, scorecard};
use crate::state::State;

/// A choice among no more than this many short options is shown whole.
const MOST_SEGMENTS: usize = 3;
const MOST_SEGMENT_LETTERS: usize = 26;

/// The controls of some settings, with the folded ones and `more` under "More".
#[component]
pub fn Controls(
    #[prop(into)] settings: Signal<Vec<&'static Setting>>,
    #[prop(optional)] children: Option<Children>,
    #[prop(optional, into)] more: Signal<Vec<&'static Setting>>,
) -> impl IntoView {
    let folded = move || {
        settings
            .get()
            .into_iter()
            .filter(|setting| setting.is_folded)
            .chain(more.get())
            .collect::<Vec<_>>()
    };
    // Models declare one key differently, so the declaration itself is the identity.
    let identity = |setting: &&Setting| (setting.key, setting.help, setting.default);
    view! {
        <For each=move || settings.get().into_iter().filter(|setting| !setting.is_folded) key=identity children=control />
        {children.map(|children| children())}
        <details hidden=move || folded().is_empty()>
            <summary>"More"</summary>
            <For each=folded key=identity children=control />
        </details>
    }
}

/// Those of some settings that are wanted.
pub fn wanted(
    settings: impl IntoIterator<Item = (&'static Setting, bool)>,
) -> Vec<&'static Setting> {
    settings.into_iter().filter(|(_, is_wanted)| *is_wanted).map(|(setting, _)| setting).collect()
}

pub fn control(setting: &'static Setting) -> AnyView {
    let state = State::get();
    state.controls.write().push(setting);
    on_cleanup(move || {
        state.controls.try_update(|all| {
            all.iter().position(|own| own.key == setting.key).map(|place| all.remove(place))
        });
    });
    if let Some(picker) = pickers::picker(setting) {
        return picker;
    }
    let value = state.value(setting);
    match setting.kind {
        Kind::Number(range) if setting.key == N_CLUSTERS.key => {
            view! { <number::Number setting range value=cluster_count(value) /> }.into_any()
        }
        Kind::Number(range) => view! { <number::Number setting range value /> }.into_any(),
        Kind::Switch => view! { <Switch setting /> }.into_any(),
        Kind::Text => view! { <TextField setting /> }.into_any(),
        Kind::SomeOf(choices) => {
            view! { <Checklist setting choices=choices.to_vec() /> }.into_any()
        }
        Kind::OneOf(choices)
            if choices.len() <= MOST_SEGMENTS
                && choices.iter().map(|c| c.label.len()).sum::<usize>() <= MOST_SEGMENT_LETTERS =>
        {
            view! { <Segments setting choices /> }.into_any()
        }
        Kind::OneOf(choices) => {
            view! { <Select setting value options=options(choices) /> }.into_any()
        }
    }
}

/// Under a cut by height, the count is whatever that cut leaves.
fn cluster_count(chosen: Memo<String>) -> Signal<String> {
    let (state, latest) = (State::get(), scorecard());
    Signal::derive(move || match content(latest).as_deref().map(|card| &card.scores) {
        Some(Scores::Clusters(scores)) if state.settings.read().is_set(&DISTANCE_THRESHOLD) => {
            scores.sizes.len().to_string()
        }
        _ => chosen.get(),
    })
}

pub fn options(choices: &[Choice]) -> Vec<(String, String)> {
    choices.iter().map(|choice| (choice.key.into(), choice.label.into())).collect()
}

#[component]
pub fn Select(
    setting: &'static Setting,
    /// What is in force, which for an automatic setting is not what is stored.
    #[prop(into)]
    value: Signal<String>,
    /// Each value, and its name.
    #[prop(into)]
    options: Signal<Vec<(String, String)>>,
) -> impl IntoView {
    let state = State::get();
    view! {
        <div class="control" data-help=setting.help>
            <label for=state.id(setting)>{setting.label}</label>
            <select id=state.id(setting) on:change:target=move |event| state.set(setting.key, &event.target().value())>
                <Options options value />
            </select>
        </div>
    }
}

#[component]
pub fn Options(
    #[prop(into)] options: Signal<Vec<(String, String)>>,
    #[prop(into)] value: Signal<String>,
) -> impl IntoView {
    let option = move |(key, name): (String, String)| view! { <option value=key.clone() prop:selected=move || *value.read() == key>{name}</option> };
    view! { <For each=move || options.get() key=Clone::clone children=option /> }
}

#[component]
fn Segments(setting: &'static Setting, choices: &'static [Choice]) -> impl IntoView {
    let state = State::get();
    let value = state.value(setting);
    let segment = move |choice: &'static Choice| {
        view! {
            <label>
                <input class="unseen" type="radio" name=state.id(setting) prop:checked=move || value.get() == choice.key on:change=move |_| state.set(setting.key, choice.key) />
                {choice.label}
            </label>
        }
    };
    view! {
        <fieldset class="control" data-help=setting.help>
            <legend>{setting.label}</legend>
            <div class="segments">{choices.iter().map(segment).collect_view()}</div>
        </fieldset>
    }
}

#[component]
fn Switch(setting: &'static Setting) -> impl IntoView {
    let state = State::get();
    let flip =
        move |event| state.set(setting.key, if event_target_checked(&event) { "1" } else { "0" });
    view! {
        <label class="control switch" data-help=setting.help>
            <input type="checkbox" prop:checked=move || state.settings.read().is_on(setting) on:change=flip />
            {setting.label}
        </label>
    }
}

/// Acts on Enter or on leaving, since half a filter is an error.
#[component]
fn TextField(setting: &'static Setting) -> impl IntoView {
    let state = State::get();
    view! {
        <div class="control" data-help=setting.help>
            <label for=state.id(setting)>{setting.label}</label>
            <input id=state.id(setting) type="text" spellcheck="false" autocomplete="off" placeholder=setting.example
                prop:value=state.value(setting) on:change:target=move |event| state.set(setting.key, &event.target().value()) />
        </div>
    }
}

#[component]
pub fn Checklist(
    setting: &'static Setting,
    #[prop(into)] choices: Signal<Vec<Choice>>,
    /// What is in force while the setting is empty.
    #[prop(optional, into)]
    usual: Signal<String>,
) -> impl IntoView {
    let state = State::get();
    let chosen = Memo::new(move |_| {
        let text = state.settings.read().text(setting).map_or_else(|| usual.get(), String::from);
        text.split(',').filter(|key| !key.is_empty()).map(String::from).collect::<Vec<_>>()
    });
    let item = move |Choice { key, label }| {
        let flip = move |event| {
            let mut keys = chosen.get();
            keys.retain(|own| own != key);
            keys.extend(event_target_checked(&event).then(|| key.into()));
            state.set(setting.key, &keys.join(","));
        };
        let is_chosen = move || {
            state.settings.track();
            chosen.read().iter().any(|own| own == key)
        };
        view! { <label><input class="unseen" type="checkbox" prop:checked=is_chosen on:change=flip />{label}</label> }
    };
    view! {
        <fieldset class="control" data-help=setting.help>
            <legend>{setting.label}</legend>
            <div class="chips"><For each=move || choices.get() key=|choice| choice.key children=item /></div>
        </fieldset>
    }
}
