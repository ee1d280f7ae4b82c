//! A few panels and controls that fill whatever holds them: a frame, a lesson, or Share's preview.

use leptos::html::Div;
use leptos::prelude::*;
use pcaplab::base::Notice;
use pcaplab::base::words::list;
use pcaplab::experiment::catalog::{self, SAMPLE};
use pcaplab::experiment::link;
use pcaplab::experiment::widget::{self, CAPTIONS, THEME};
use pcaplab::settings::{Setting, Settings};
use wasm_bindgen::closure::Closure;

use crate::address::{self, base_url};
use crate::answers::Shared;
use crate::controls::control;
use crate::files::{self, FilePicker};
use crate::panels::Stage;
use crate::state::State;
use crate::{boot, canvas};

/// It is laid out for about this size and then magnified, so that its text grows with it.
const USUAL_SIZE: (f32, f32) = (800.0, 480.0);

#[component]
pub fn Widget(
    reset: impl Fn() + Copy + Send + Sync + 'static,
    /// Whether it has files of its own to take, and a workbench to lead to.
    #[prop(optional)]
    stands_alone: bool,
) -> impl IntoView {
    let (state, holder) = (State::get(), NodeRef::<Div>::new());
    let size = canvas::size_of(holder);
    let fitted = move || {
        let size = size.get()?;
        let zoom = (size.width / USUAL_SIZE.0).min(size.height / USUAL_SIZE.1).clamp(0.85, 4.0);
        Some(format!("width:{}px;height:{}px;scale:{zoom}", size.width / zoom, size.height / zoom))
    };
    let unknown = Memo::new(move |_| widget::controls(&state.settings.read()).1);
    Effect::new(move || {
        let keys = unknown.get();
        (!keys.is_empty()).then(|| {
            state.say(Notice::warning(format!(
                "In the link, controls: there is none for {}.",
                list(&keys)
            )))
        });
    });
    let controls = move || widget::controls(&state.settings.read()).0;
    let has_data = Memo::new(move |_| state.has_data());
    // The settings that it came with are its author's to give, private or not.
    let workbench = move || {
        let settings = widget::unframed(&state.settings.read());
        format!(
            "{}#{}",
            base_url(),
            link::write(&if state.library.has_dropped() {
                link::separate(&settings).0
            } else {
                settings
            })
        )
    };
    // Another tab would not have the files that were dropped here.
    let open_here = move |event: leptos::ev::MouseEvent| {
        if state.is_in_lesson() && state.library.has_dropped() {
            event.prevent_default();
            state.settings.update(|settings| *settings = widget::unframed(settings));
        }
    };
    view! {
        <div class="widget-holder" node_ref=holder data-theme=move || state.theme_name() data-look=state.value(&THEME)>
            <div class="widget" class:bare=move || !state.settings.read().is_on(&CAPTIONS) style=fitted>
                <Show when=move || has_data.get() fallback=move || (stands_alone && !state.library.is_loading()).then(|| view! {
                    <div class="problem"><p>"Drop a capture or a table here. It stays on your computer."</p><FilePicker label="Choose files" is_primary=true /></div>
                })>
                    <Stage is_in_widget=true />
                    <div class="widget-bar">
                        <For each=controls key=|own: &&Setting| (own.key, own.help, own.default) children=control />
                        <div class="actions">
                            <Show when=move || stands_alone && files::takes_drops(state) && (!state.is_in_lesson() || state.library.has_dropped())><FilePicker label="Your capture" /></Show>
                            <button class="quiet" on:click=move |_| reset()>"Reset"</button>
                            {stands_alone.then(|| view! { <a href=workbench target="_blank" on:click=open_here aria-label="Open in the workbench">"Open ↗"</a> })}
                        </div>
                    </div>
                </Show>
            </div>
        </div>
    }
}

/// The whole page as a widget.
#[component]
pub fn Embedded() -> impl IntoView {
    let state = State::get();
    view! { <h1 class="unseen">"Pcaplab"</h1><Widget reset=move || reset(state) stands_alone=true /> }
}

fn reset(state: State) {
    state.messages.set(Vec::new());
    files::forget_dropped(state);
    address::read(state);
}

/// Pauses the page while it is out of sight, and lets a widget's host change its settings.
pub fn follow_host(state: State) {
    let on_sight = Closure::new(move |is_seen: bool| state.is_paused.set(!is_seen));
    let on_settings = Closure::new(move |fragment: Option<String>| match fragment {
        _ if !state.is_embedded() => {}
        None => reset(state),
        Some(fragment) => {
            let mut pairs = Vec::from_iter(form_urlencoded::parse(fragment.as_bytes()));
            pairs.retain(|(key, _)| widget::is_open_to_others(key));
            catalog::in_order(&mut pairs);
            pairs.iter().for_each(|(key, value)| state.set(key, value));
        }
    });
    boot::listen_to_host(&on_sight, &on_settings);
    on_sight.forget();
    on_settings.forget();
}

/// A widget inside the page, on the page's files, whose controls leave the page's settings alone.
#[component]
pub fn Inset(#[prop(into)] settings: Signal<Settings>, name: &'static str) -> impl IntoView {
    let outer = State::get();
    let reset = move |state: State| {
        state.selection.set(None);
        state
            .settings
            .set(settings.get().with(&SAMPLE, outer.settings.read_untracked().get(&SAMPLE)));
    };
    let state = outer.inset(name, settings.get_untracked());
    Effect::new(move || reset(state));
    view! {
        <leptos::context::Provider value=state>
            <leptos::context::Provider value=Shared::new(state)><Widget reset=move || reset(state) /></leptos::context::Provider>
        </leptos::context::Provider>
    }
}
