//! Editors of the settings that are lists: rules, new columns and classes.

use leptos::prelude::*;
use pcaplab::base::words::thousands;
use pcaplab::experiment::data::DERIVE;
use pcaplab::experiment::labels::{
    CLASS_FROM, CLASS_ROWS, CLASS_TO, REST, RULE_CLASS, RULE_FILTER,
};
use pcaplab::experiment::widget::FILE;
use pcaplab::plot::Series;
use pcaplab::settings::Setting;

use super::control;
use crate::answers::fact;
use crate::panels::Marker;
use crate::state::State;

/// The indices in use by any of `parts`, and a free one after them.
fn indices(state: State, parts: &'static [&'static Setting]) -> Memo<Vec<usize>> {
    Memo::new(move |_| {
        let mut indices = state.settings.read().indices(parts);
        indices.push(indices.last().map_or(0, |last| last + 1));
        indices
    })
}

#[component]
fn Item(setting: &'static Setting, index: usize) -> impl IntoView {
    let state = State::get();
    let value = Memo::new(move |_| {
        state.settings.read().at(setting, index).unwrap_or_default().to_string()
    });
    view! {
        <input type="text" spellcheck="false" autocomplete="off" aria-label=format!("{} {}", setting.label, index + 1) placeholder=setting.example
            prop:value=value on:change:target=move |event| state.set(&setting.key_at(index), &event.target().value()) />
    }
}

#[component]
pub fn Rules() -> impl IntoView {
    let indices = indices(State::get(), &[&RULE_FILTER, &RULE_CLASS]);
    view! {
        <fieldset class="control" data-help=RULE_FILTER.help>
            <legend>"Rules"</legend>
            <For each=move || indices.get() key=|index| *index let:index>
                <div class="rule">
                    <span>"If"</span><Item setting=&RULE_FILTER index />
                    <span>"then"</span><Item setting=&RULE_CLASS index />
                </div>
            </For>
        </fieldset>
        {control(&REST)}
    }
}

#[component]
pub fn NewColumns() -> impl IntoView {
    let indices = indices(State::get(), &[&DERIVE]);
    view! {
        <fieldset class="control" data-help=DERIVE.help>
            <legend>"New columns"</legend>
            <For each=move || indices.get() key=|index| *index let:index><Item setting=&DERIVE index /></For>
        </fieldset>
    }
}

#[component]
pub fn SiteFiles() -> impl IntoView {
    let indices = indices(State::get(), &[&FILE]);
    view! {
        <fieldset class="control" data-help=FILE.help>
            <legend>"Load from this site"</legend>
            <For each=move || indices.get() key=|index| *index let:index><Item setting=&FILE index /></For>
        </fieldset>
    }
}

#[component]
pub fn Classes() -> impl IntoView {
    let state = State::get();
    let names = fact(|overview| {
        overview.originals.iter().map(|original| original.0.clone()).collect::<Vec<_>>()
    });
    let originals = fact(|overview| overview.originals.clone());
    let line = move |name: String| {
        let name = StoredValue::new(name);
        let own = Memo::new(move |_| {
            originals
                .read()
                .iter()
                .find(|own| own.0 == *name.read_value())
                .map_or((0, 0), |own| (own.1, own.2))
        });
        let stored = move |setting| {
            state.settings.read().entry(&CLASS_FROM, &name.read_value(), setting).map(String::from)
        };
        let store = move |setting: &'static Setting, value: String| {
            state.set_entry(&CLASS_FROM, &name.get_value(), setting, value.trim())
        };
        let rename = move |event| {
            store(
                &CLASS_TO,
                Some(event_target_value(&event))
                    .filter(|to| *to != name.get_value())
                    .unwrap_or_default(),
            )
        };
        view! {
            <li>
                {move || view! { <Marker series=Series::Class(own.get().1) /> }}
                <input type="text" aria-label=format!("Name of {}", name.get_value()) title=name.get_value()
                    prop:value=move || stored(&CLASS_TO).unwrap_or(name.get_value()) on:change=rename />
                <input type="text" inputmode="numeric" class="rows" aria-label=format!("Rows of {}", name.get_value()) data-help=CLASS_ROWS.help
                    placeholder=move || thousands(own.get().0) prop:value=move || stored(&CLASS_ROWS).unwrap_or_default()
                    on:change=move |event| store(&CLASS_ROWS, event_target_value(&event)) />
            </li>
        }
    };
    view! {
        <h2>"Classes"</h2>
        <p class="note">"Type to rename one. Give two the same name to merge them."</p>
        <ul class="classes"><For each=move || names.get() key=Clone::clone children=line /></ul>
    }
}
