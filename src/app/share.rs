//! A link to the experiment. Private settings go in only after they have been shown.

use leptos::html::Dialog;
use leptos::prelude::*;
use pcaplab::experiment::catalog::SAMPLE;
use pcaplab::experiment::link;

use crate::address::base_url;
use crate::state::State;

#[component]
pub fn Share() -> impl IntoView {
    let state = State::get();
    let dialog = NodeRef::<Dialog>::new();
    let (with_private, is_copied) = (RwSignal::new(false), RwSignal::new(false));
    let parts = Memo::new(move |_| link::separate(&state.settings.read()));
    let url = move || {
        let settings = if with_private.get() { state.settings.get() } else { parts.get().0 };
        format!("{}#{}", base_url(), link::write(&settings))
    };
    let private = move || {
        parts.read().1.iter().map(|(key, value)| format!("{key} = {value}")).collect::<Vec<_>>()
    };
    let open = move |_| {
        with_private.set(false);
        is_copied.set(false);
        dialog.get().map(|dialog| dialog.show_modal());
    };
    let copy = move |_| {
        // There is no clipboard on plain HTTP, and frames may refuse it. The link can still be selected.
        let clipboard = window().navigator().clipboard();
        if !clipboard.is_undefined() {
            let written = wasm_bindgen_futures::JsFuture::from(clipboard.write_text(&url()));
            leptos::task::spawn_local(async move { is_copied.set(written.await.is_ok()) });
        }
    };

    view! {
        <button class="primary" on:click=open>"Share"</button>
        <dialog node_ref=dialog aria-labelledby="share-title">
            <h2 id="share-title">"Share this experiment"</h2>
            <p>
                {move || match state.settings.read().is_set(&SAMPLE) {
                    true => "The link holds the sample's name and all settings, so everyone sees the same picture.",
                    false => "The link holds the settings, and none of your data. Whoever opens it drops their own files.",
                }}
            </p>
            <Show when=move || !private().is_empty()>
                <div class="private">
                    <p>"These settings may hold names or addresses from your files:"</p>
                    <ul>{move || private().into_iter().map(|line| view! { <li><code>{line}</code></li> }).collect_view()}</ul>
                    <label class="switch"><input type="checkbox" bind:checked=with_private />"Put them in the link"</label>
                </div>
            </Show>
            <input type="text" readonly aria-label="Link" prop:value=url on:focus:target=|event| event.target().select() />
            <div class="actions">
                <button on:click=move |_| dialog.get().iter().for_each(|dialog| dialog.close())>"Close"</button>
                <button class="primary" on:click=copy>{move || if is_copied.get() { "Copied" } else { "Copy link" }}</button>
            </div>
        </dialog>
    }
}
