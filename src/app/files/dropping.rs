//! The two ways that a user's files come in: the picker, and a drop anywhere on the page.

use gloo::events::{EventListener, EventListenerOptions};
use leptos::prelude::*;
use pcaplab::experiment::catalog::SAMPLE;
use pcaplab::experiment::widget::{ALLOW_DROP, EMBED, FILE};
use wasm_bindgen::JsCast;
use web_sys::DragEvent;

use super::add_files;
use crate::state::State;

/// A widget that has data of its own takes none unless its author allows that.
pub fn takes_drops(state: State) -> bool {
    let settings = state.settings.read();
    let has_data = settings.is_set(&SAMPLE) || !settings.indexed(&FILE).is_empty();
    !settings.is_on(&EMBED) || settings.is_on(&ALLOW_DROP) || !has_data
}

#[component]
pub fn FilePicker(label: &'static str, #[prop(optional)] is_primary: bool) -> impl IntoView {
    let state = State::get();
    let pick = move |event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        add_files(state, input.files());
        // So that picking the same file again counts as a change.
        input.set_value("");
    };
    view! {
        <label class="button" class:primary=is_primary>
            {label}
            <input class="unseen" type="file" multiple on:change=pick />
        </label>
    }
}

/// Makes the whole page a place to drop files.
#[component]
pub fn DropVeil() -> impl IntoView {
    let state = State::get();
    let (is_over, set_is_over) = signal(false);
    for name in ["dragover", "dragleave", "drop"] {
        let handle = move |event: &web_sys::Event| {
            let event: &DragEvent = event.unchecked_ref();
            let Some(transfer) = event
                .data_transfer()
                .filter(|transfer| transfer.types().includes(&"Files".into(), 0))
            else {
                return;
            };
            // Even a refused file must not make the browser leave the page for it.
            event.prevent_default();
            if !untrack(|| takes_drops(state)) {
                return transfer.set_drop_effect("none");
            }
            set_is_over
                .set(name == "dragover" || name == "dragleave" && event.related_target().is_some());
            if name == "drop" {
                add_files(state, transfer.files());
            }
        };
        EventListener::new_with_options(
            &window(),
            name,
            EventListenerOptions::enable_prevent_default(),
            handle,
        )
        .forget();
    }
    view! { <div class="veil" hidden=move || !is_over.get()><p>"Drop to add. Files stay on this computer."</p></div> }
}
