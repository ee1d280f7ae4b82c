use leptos::prelude::*;
use pcaplab::experiment::view::{PAGE, Page};
use pcaplab::experiment::widget::LESSON;
use pcaplab::settings::Choices;

use crate::files::{self, FilePicker};
use crate::lessons::CONTENTS;
use crate::share::Share;
use crate::state::State;

#[component]
pub fn Header(has_data: Memo<bool>) -> impl IntoView {
    let state = State::get();
    let open = state.value(&PAGE);
    let is_in_lesson = Memo::new(move |_| state.settings.read().is_set(&LESSON));
    let tab = move |page: &'static pcaplab::settings::Choice| {
        view! {
            <button aria-current=move || (open.get() == page.key).then_some("page") on:click=move |_| state.set(PAGE.key, page.key)>
                {page.label}
            </button>
        }
    };
    view! {
        <header>
            <span class="brand">
                <svg viewBox="0 0 24 24" aria-hidden="true">
                    <path d="M4 21 20 3" />
                    <circle cx="6" cy="7" r="3" />
                    <rect x="15" y="14" width="6" height="6" rx="1" />
                </svg>
                "Pcaplab"
            </span>
            <Show when=move || has_data.get() && !is_in_lesson.get()>
                <nav aria-label="Stages">{Page::CHOICES.iter().map(tab).collect_view()}</nav>
            </Show>
            <div class="actions">
                <Show when=move || has_data.get() || is_in_lesson.get()>
                    <button class="quiet" on:click=move |_| files::start_over(state)>"Start over"</button>
                </Show>
                // A lesson brings its own data, which must not push the student's files out of this tab.
                <a class="quiet" href=format!("#lesson={CONTENTS}") target=move || (state.library.has_dropped() && !is_in_lesson.get()).then_some("_blank")>"Lessons"</a>
                <Show when=move || has_data.get()>
                    <Show when=move || !is_in_lesson.get()><FilePicker label="Add files" /></Show>
                    <Share />
                </Show>
            </div>
        </header>
    }
}
