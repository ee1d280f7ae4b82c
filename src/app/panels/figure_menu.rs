//! A figure in other forms: as a table, and as a file.

use leptos::html::Details;
use leptos::prelude::*;
use pcaplab::panels::Format;
use pcaplab::plot::Figure;
use pcaplab::settings::{Choices, Panel};

use crate::answers::{Latest, content};
use crate::download::DownloadButton;
use crate::state::State;

#[component]
pub fn Menu(panel: Panel, latest: Latest<Figure>, shows_numbers: RwSignal<bool>) -> impl IntoView {
    let (state, menu) = (State::get(), NodeRef::<Details>::new());
    let format = move || {
        Format::Svg(
            vec![panel],
            content(latest).map(|figure| figure.size).unwrap_or_default(),
            state.theme.get(),
        )
    };
    let close = move |_| menu.get().iter().for_each(|menu| menu.set_open(false));
    view! {
        <details class="menu" node_ref=menu hidden=move || content(latest).is_none()>
            <summary aria-label=format!("More for: {}", panel.choice().label)>"⋯"</summary>
            <div on:click=close>
                <button class="quiet" on:click=move |_| shows_numbers.set(!shows_numbers.get())>
                    {move || if shows_numbers.get() { "Show the picture" } else { "Show the numbers" }}
                </button>
                <DownloadButton format label="Download PNG" as_png=true help="" />
                <DownloadButton format label="Download SVG" help="" />
            </div>
        </details>
    }
}

#[component]
pub fn Numbers(latest: Latest<Figure>) -> impl IntoView {
    move || {
        let figure = content(latest)?;
        let (headings, lines) = figure.numbers();
        let line = |mut cells: Vec<String>| {
            let name = cells.remove(0);
            view! { <tr><th scope="row">{name}</th>{cells.into_iter().map(|cell| view! { <td>{cell}</td> }).collect_view()}</tr> }
        };
        Some(view! {
            <div class="scrolls as-numbers" tabindex="0">
                <table class="sheet">
                    <caption>{figure.summary.clone()}</caption>
                    <thead><tr><td></td>{headings.into_iter().skip(1).map(|name| view! { <th scope="col">{name}</th> }).collect_view()}</tr></thead>
                    <tbody>{lines.into_iter().map(line).collect_view()}</tbody>
                </table>
            </div>
        })
    }
}
