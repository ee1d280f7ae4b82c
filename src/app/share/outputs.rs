//! What Share gives: a link, a QR code, snippets, an image and a single file.

use js_sys::Array;
use leptos::prelude::*;
use pcaplab::base::words::list;
use pcaplab::experiment::catalog::SAMPLE;
use pcaplab::experiment::link;
use pcaplab::experiment::view::SHOW;
use pcaplab::experiment::widget::{FILE, Look, THEME};
use pcaplab::panels::{Format, is_figure};
use pcaplab::plot::{Size, Theme};
use pcaplab::settings::{Choices, Panel, Settings};

use super::snippets;
use crate::address::base_url;
use crate::boot;
use crate::download::{DownloadButton, save_when_ready};
use crate::panels::views::shown_panels;
use crate::state::State;

const FORMS: [&str; 6] = ["Link", "QR code", "iframe", "Quarto", "Image", "Single file"];

#[component]
pub fn Outputs(shared: Memo<Settings>) -> impl IntoView {
    let (form, on_page) = (RwSignal::new(FORMS[0]), shown_panels());
    let url = Signal::derive(move || format!("{}#{}", base_url(), link::write(&shared.read())));
    let panels = Signal::derive(move || {
        Some(shared.read().choices::<Panel>(&SHOW))
            .filter(|own| !own.is_empty())
            .unwrap_or(on_page.get())
    });
    let title = move || {
        format!(
            "Pcaplab: {}",
            list(&Vec::from_iter(panels.get().iter().map(|panel| panel.choice().label)))
        )
    };
    let tab = move |name: &'static str| view! { <button aria-pressed=move || (form.get() == name).to_string() on:click=move |_| form.set(name)>{name}</button> };
    let output = move || {
        match form.get() {
        "Link" => view! { <Copyable label="Link" text=url note="For a message or a course page. In PowerPoint and Google Slides, put it on an image." /> }.into_any(),
        "QR code" => view! { <QrCode url /> }.into_any(),
        "iframe" => view! { <Copyable label="iframe snippet" text=Signal::derive(move || snippets::iframe(&url.read(), &title())) note="For a reveal.js slide, or Canvas's HTML editor." /> }.into_any(),
        "Quarto" => view! { <Copyable label="Quarto snippet" text=Signal::derive(move || snippets::quarto(&url.read(), &title())) note="For a .qmd file. It survives embed-resources." /> }.into_any(),
        "Image" => view! { <Image shared panels /> }.into_any(),
        _ => view! { <SingleFile shared /> }.into_any(),
    }
    };
    let is_local = ["file:", "http://localhost"].iter().any(|start| base_url().starts_with(start));
    view! {
        <div class="tabs" role="group" aria-label="Forms">{FORMS.map(tab)}</div>
        <div class="output">{output}</div>
        <p class="note" hidden=!is_local>"This copy runs on your own computer, so its links work only here. Share from a hosted copy, or take the single file."</p>
    }
}

#[component]
fn Copyable(label: &'static str, text: Signal<String>, note: &'static str) -> impl IntoView {
    let copied = RwSignal::new(None);
    let copy = move |_| {
        // There is no clipboard on plain HTTP, and frames may refuse it. The text can still be selected.
        let (clipboard, text) = (window().navigator().clipboard(), text.get());
        if !clipboard.is_undefined() {
            let written = wasm_bindgen_futures::JsFuture::from(clipboard.write_text(&text));
            leptos::task::spawn_local(async move {
                _ = copied.try_set(written.await.ok().map(|_| text))
            });
        }
    };
    view! {
        <textarea readonly aria-label=label prop:value=text on:focus:target=|event| event.target().select()></textarea>
        <div class="beside">
            <button class="primary" on:click=copy>{move || if copied.get() == Some(text.get()) { "Copied" } else { "Copy" }}</button>
            <p class="note">{note}</p>
        </div>
    }
}

#[component]
fn QrCode(url: Signal<String>) -> impl IntoView {
    let state = State::get();
    move || match snippets::qr_code(&url.read()) {
        None => view! { <p>"The link is too long for a QR code."</p> }.into_any(),
        Some(svg) => {
            let shown = svg.clone();
            let save = move |_| {
                save_when_ready(
                    state,
                    "qr-code.png".into(),
                    boot::rasterise(gloo::file::Blob::new(&*svg).as_ref()),
                )
            };
            view! {
                <div class="qr-code" inner_html=shown></div>
                <div class="beside"><button class="primary" on:click=save>"Download"</button><p class="note">"On a slide, it opens the same picture on everyone's phone."</p></div>
            }.into_any()
        }
    }
}

#[component]
fn Image(shared: Memo<Settings>, panels: Signal<Vec<Panel>>) -> impl IntoView {
    let state = State::get();
    let figures =
        move || Vec::from_iter(panels.get().into_iter().filter(|&panel| is_figure(panel)));
    let left_out = move || {
        let tables = panels.get().into_iter().filter(|&panel| !is_figure(panel));
        let names = Vec::from_iter(tables.map(|panel| panel.choice().label));
        (!names.is_empty()).then(|| format!(" Tables are left out: {}.", list(&names)))
    };
    let format = move || {
        let theme = shared
            .read()
            .choice::<Look>(&THEME)
            .theme_is_dark()
            .map_or(state.theme.get(), |is_dark| if is_dark { Theme::Dark } else { Theme::Light });
        Format::Svg(
            figures(),
            Size { width: if figures().len() > 1 { 620.0 } else { 900.0 }, height: 460.0 },
            theme,
        )
    };
    view! {
        <Show when=move || !figures().is_empty() fallback=|| view! { <p>"These panels are tables, so there is no image of them."</p> }>
            <p>"The figures side by side, with their captions, and with your names for the classes."{left_out}</p>
            <div class="beside">
                <DownloadButton format label="PNG" class="primary" as_png=true help="For PowerPoint, Keynote and Google Slides." />
                <DownloadButton format label="SVG" class="" help="Sharp at any size, and editable." />
            </div>
        </Show>
    }
}

#[component]
fn SingleFile(shared: Memo<Settings>) -> impl IntoView {
    let (state, with_data) = (State::get(), RwSignal::new(false));
    let is_sample = move || shared.read().is_set(&SAMPLE);
    let save = move |_| {
        let (mut settings, files) = (shared.get(), Array::new());
        settings.reset(&FILE);
        for (index, (path, blob)) in
            state.library.blobs().into_iter().filter(|_| is_sample() || with_data.get()).enumerate()
        {
            (!is_sample()).then(|| settings.set_key(&FILE, &FILE.key_at(index), &path));
            files.push(&Array::of2(&path.into(), &blob));
        }
        save_when_ready(
            state,
            "pcaplab.html".into(),
            boot::single_file(&link::write(&settings), files),
        );
    };
    view! {
        <div>
            <p>"One HTML file that holds the app and this view. It needs no network and no server."</p>
            <label class="switch" hidden=is_sample><input type="checkbox" bind:checked=with_data />"Put my data in the file, whole, with its addresses and names"</label>
        </div>
        <div class="beside"><button class="primary" on:click=save>"Download"</button></div>
    }
}
