//! Keeps the settings in the address bar. Browsers sync their history, so private settings go to
//! `sessionStorage`, which ends with the tab.

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use pcaplab::base::Notice;
use pcaplab::experiment::link;
use pcaplab::experiment::widget::{EMBED, LESSON, LESSON_STEP, PRACTICE_SEED, TOPIC};
use pcaplab::settings::Settings;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::HashChangeEvent;

use crate::state::State;

const STORAGE_KEY: &str = "pcaplab.settings";
/// Safari throws if the address changes more than a hundred times in half a minute.
const PAUSE_MS: u32 = 320;

/// Frames and private windows may refuse storage. All that is lost then is a reload's memory.
pub fn session_storage() -> Option<web_sys::Storage> {
    window().session_storage().ok()?
}

pub fn keep_in_step(state: State) {
    read(state);
    // By the time of the event, a write of ours may have put the old address back.
    EventListener::new(&window(), "hashchange", move |event| {
        follow(state, &event.unchecked_ref::<HashChangeEvent>().new_url())
    })
    .forget();

    let is_pausing = RwSignal::new(false);
    Effect::new(move |written: Option<Option<Settings>>| {
        let (settings, written) = (state.settings.get(), written.flatten());
        // A widget keeps its first address, which is what a reset returns to. It must also leave
        // the storage alone, which it may share with other frames of the tab.
        if settings.is_on(&EMBED) || is_pausing.get() || written.as_ref() == Some(&settings) {
            return written;
        }
        write(&settings);
        is_pausing.set(true);
        Timeout::new(PAUSE_MS, move || is_pausing.set(false)).forget();
        Some(settings)
    });
}

/// The count of looks at the test score belongs to the tab, and not to a link.
pub fn keep_looks(looks: RwSignal<usize>) {
    const KEY: &str = "pcaplab.looks";
    looks.set(
        session_storage()
            .and_then(|storage| storage.get_item(KEY).ok()??.parse().ok())
            .unwrap_or(0),
    );
    Effect::new(move || {
        _ = session_storage().map(|storage| storage.set_item(KEY, &looks.get().to_string()))
    });
}

fn public_fragment(settings: &Settings) -> String {
    let mut public = link::separate(settings).0;
    // A step sets its experiment up by itself.
    if public.is_set(&LESSON) {
        public.retain(|key| {
            [&LESSON, &LESSON_STEP, &TOPIC, &PRACTICE_SEED].iter().any(|own| own.key == key)
        });
    }
    link::write(&public)
}

pub fn read(state: State) {
    follow(state, &window().location().href().unwrap_or_default());
}

fn follow(state: State, url: &str) {
    let built_in = crate::boot::built_in_view();
    let fragment =
        url.split_once('#').map(|(_, own)| own).filter(|own| !own.is_empty()).unwrap_or(&built_in);
    // What was stored belongs to this address only: another link must show what it says.
    let stored = session_storage()
        .and_then(|storage| storage.get_item(STORAGE_KEY).ok()?)
        .map(|all| link::parse(&all).0);
    let (settings, complaints) =
        match stored.filter(|stored| !fragment.is_empty() && public_fragment(stored) == fragment) {
            Some(stored) => (stored, Vec::new()),
            None => link::parse(fragment),
        };
    complaints
        .into_iter()
        .for_each(|complaint| state.say(Notice::warning(format!("In the link, {complaint}"))));
    if !settings.is_on(&EMBED) {
        write(&settings);
    }
    state.selection.set(None);
    state.settings.set(settings);
}

fn write(settings: &Settings) {
    session_storage().map(|storage| storage.set_item(STORAGE_KEY, &link::write(settings)));
    let url = format!("{}#{}", base_url(), public_fragment(settings));
    // Assigning the hash would add to the history of a slide deck around the page.
    window()
        .history()
        .and_then(|history| {
            history.replace_state_with_url(&JsValue::NULL, "", Some(url.trim_end_matches('#')))
        })
        .ok();
}

/// The page's address without its fragment.
pub fn base_url() -> String {
    window().location().href().unwrap_or_default().split('#').next().unwrap_or_default().into()
}
