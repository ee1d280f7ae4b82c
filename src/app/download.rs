//! Asks the worker for a file, and hands it to the browser.

use leptos::prelude::*;
use pcaplab::base::Notice;
use pcaplab::panels::{Download, Format, Query, Question};
use wasm_bindgen::JsCast;
use web_sys::Blob;

use crate::boot;
use crate::state::State;

/// With `as_png`, the file is an SVG that the browser turns into pixels.
#[component]
pub fn DownloadButton(
    format: impl Fn() -> Format + 'static,
    label: &'static str,
    help: &'static str,
    #[prop(default = "quiet")] class: &'static str,
    #[prop(optional)] as_png: bool,
) -> impl IntoView {
    let state = State::get();
    let holding = StoredValue::new(None);
    let slot = state.connection.open(move |answer, blob| {
        match answer.map(|own| Download::try_from(own).ok().zip(blob)) {
            Ok(Some((Download { name, .. }, blob))) if as_png => {
                save_when_ready(state, name.replace(".svg", ".png"), boot::rasterise(&blob))
            }
            Ok(Some((Download { name, .. }, blob))) => {
                save(&name, blob);
                holding.get_value().into_iter().for_each(|prose| state.prose.saved.set(prose));
            }
            Ok(None) => {}
            Err(problem) => state.say(Notice::warning(problem.0)),
        }
    });
    let start = move |_| {
        let format = format();
        // A report cannot be opened again, so it does not count as saving.
        holding.set_value(match &format {
            Format::Saved(prose) | Format::Package(prose) => Some((**prose).clone()),
            _ => None,
        });
        let question = Question {
            experiment: state.experiment(),
            selection: state.selection.get(),
            query: Query::Download(format),
        };
        state.connection.ask(slot, question);
    };
    view! { <button class=class data-help=help on:click=start>{label}</button> }
}

pub fn save_when_ready(state: State, name: String, blob: js_sys::Promise) {
    leptos::task::spawn_local(async move {
        match boot::blob(blob).await {
            Ok(blob) => save(&name, blob),
            Err(why) => state.say(Notice::warning(format!("{name} could not be made: {why}."))),
        }
    });
}

pub fn save(name: &str, blob: Blob) {
    const KEPT_FOR_MS: u32 = 60_000;
    let url = gloo::file::ObjectUrl::from(blob);
    if let Ok(link) =
        document().create_element("a").map(JsCast::unchecked_into::<web_sys::HtmlAnchorElement>)
    {
        link.set_href(&url);
        link.set_download(name);
        link.click();
    }
    // The browser reads the blob after the click returns.
    gloo::timers::callback::Timeout::new(KEPT_FOR_MS, move || drop(url)).forget();
}
