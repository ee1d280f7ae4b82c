//! The page. Its components edit an experiment and show the worker's answers; they compute nothing.

mod address;
mod answers;
mod canvas;
mod connection;
mod controls;
mod drawer;
mod files;
mod header;
mod help;
mod messages;
mod pages;
mod panels;
mod share;
mod start;
mod state;

use leptos::prelude::*;
use pcaplab::experiment::view::EMBED;

use state::State;

fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(App);
}

#[component]
fn App() -> impl IntoView {
    let state = State::new();
    provide_context(state);
    address::keep_in_step(state);
    files::watch(state);
    provide_context(answers::Shared::new(state));
    let is_embedded = Memo::new(move |_| state.settings.read().is_on(&EMBED));
    let has_data = Memo::new(move |_| state.has_data());

    view! {
        <div class="app" class:embedded=is_embedded>
            <Show when=move || !is_embedded.get()>
                <header::Header has_data />
            </Show>
            <main aria-busy=move || state.is_busy().to_string()>
                <messages::Messages />
                {move || match (has_data.get(), is_embedded.get()) {
                    (false, _) => view! { <start::Start /> }.into_any(),
                    (true, true) => view! { <panels::Stage /> }.into_any(),
                    (true, false) => view! { <pages::Workbench /> }.into_any(),
                }}
            </main>
            <files::DropVeil />
            <help::Tooltip />
        </div>
    }
}
