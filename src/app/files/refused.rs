//! Text that could not be read as a table. It waits beside the settings that could rescue it.

use leptos::prelude::*;
use pcaplab::table::import::{self, DELIMITER, HEADER};

use super::{Entry, supply};
use crate::controls::control;
use crate::state::State;

#[derive(Clone)]
pub struct Refused {
    pub entry: Entry,
    pub why: String,
}

/// Tries the files again whenever a setting for tables changes.
pub fn watch(state: State) {
    let reading = Memo::new(move |_| {
        let settings = state.settings.read();
        Vec::from_iter(import::SETTINGS.iter().map(|own| settings.get(own).to_string()))
    });
    Effect::new(move || {
        reading.get();
        untrack(|| {
            let waiting = std::mem::take(&mut *state.library.refused.write());
            for Entry { name, blob, modified, .. } in waiting.into_iter().map(|own| own.entry) {
                blob.inspect(|blob| {
                    supply(state, state.library.add(name, None, None, modified), blob.clone())
                });
            }
        });
    });
}

#[component]
pub fn RefusedFiles() -> impl IntoView {
    const MOST_SHOWN: usize = 3;
    let state = State::get();
    let refused = state.library.refused;
    let reasons = move || {
        let all = refused.read();
        let more = all
            .len()
            .checked_sub(MOST_SHOWN + 1)
            .map(|_| format!("and {} more", all.len() - MOST_SHOWN));
        let shown = all.iter().take(MOST_SHOWN).map(|own| own.why.clone());
        shown.chain(more).map(|why| view! { <p>{why}</p> }).collect_view()
    };
    // The Data page may show the same controls, and two cannot share an id.
    let controls = move || {
        provide_context(state.named("refused-"));
        [&DELIMITER, &HEADER].map(control)
    };
    view! {
        <Show when=move || !refused.read().is_empty()>
            <div class="message warning" role="alert">
                <div class="refused">{reasons}<div class="rescue">{controls}</div></div>
                <button class="quiet" aria-label="Dismiss" on:click=move |_| refused.set(Vec::new())>"✕"</button>
            </div>
        </Show>
    }
}
