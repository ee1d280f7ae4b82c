//! The page. Its components edit an experiment and show the worker's answers; they compute nothing.

mod address;
mod answers;
mod boot;
mod canvas;
mod connection;
mod controls;
mod download;
mod drawer;
mod files;
mod header;
mod help;
mod later;
mod lessons;
mod messages;
mod opening;
mod pages;
mod panels;
mod prose;
mod share;
mod start;
mod state;
mod widget;

use leptos::prelude::*;
use pcaplab::experiment::widget::{EMBED, LESSON, THEME};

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
    if !state.is_embedded() {
        address::keep_looks(state.looks);
        state.prose.keep();
    }
    widget::follow_host(state);
    files::watch(state);
    provide_context(answers::Shared::new(state));
    let is_embedded = Memo::new(move |_| state.settings.read().is_on(&EMBED));
    let has_data = Memo::new(move |_| state.has_data());
    let lesson = state.value(&LESSON);

    let (verify, look) = (opening::verifier(state), state.value(&THEME));
    Effect::new(move |_| {
        let root = document().document_element()?;
        root.set_attribute("data-theme", state.theme_name())
            .and(root.set_attribute("data-look", &look.read()))
            .ok()
    });
    view! {
        <div class="app" class:embedded=is_embedded>
            <Show when=move || !is_embedded.get()>
                <header::Header has_data />
            </Show>
            <main aria-busy=move || state.is_busy().to_string()>
                <messages::Messages />
                {move || match state.opening.get() {
                    Some(opened) => view! { <opening::Opening opened verify /> }.into_any(),
                    None if is_embedded.get() => view! { <widget::Embedded /> }.into_any(),
                    None if !lesson.read().is_empty() => view! { <lessons::Lessons name=lesson.get() /> }.into_any(),
                    None if has_data.get() => view! { <pages::Workbench /> }.into_any(),
                    None => view! { <start::Start /> }.into_any(),
                }}
            </main>
            <files::DropVeil />
            <help::Tooltip />
        </div>
    }
}
