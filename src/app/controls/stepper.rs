use gloo::timers::callback::Interval;
use leptos::prelude::*;
use pcaplab::learn::STEP;
use pcaplab::settings::UNSET;

use crate::answers::{content, scorecard};
use crate::state::State;

/// A play-through takes about this long, within the limits of a step that can be followed.
const PLAY_MS: usize = 6000;

/// Steps through a model's fit, forwards and back, or plays it.
#[component]
pub fn Stepper(plays_at_once: bool) -> impl IntoView {
    let setting = &STEP;
    let (state, scorecard) = (State::get(), scorecard());
    let last = Memo::new(move |_| content(scorecard).and_then(|card| card.last_step).unwrap_or(0));
    let step = Memo::new(move |_| state.settings.read().whole(setting).min(last.get()));
    let go = move |step: usize| {
        state.set(
            setting.key,
            &if step >= last.get_untracked() { UNSET.into() } else { step.to_string() },
        )
    };
    let is_calm = window()
        .match_media("(prefers-reduced-motion: reduce)")
        .ok()
        .flatten()
        .is_some_and(|query| query.matches());
    let is_playing = RwSignal::new(
        plays_at_once && !is_calm && !state.settings.read_untracked().is_set(setting),
    );
    if is_playing.get_untracked() {
        state.set(setting.key, "0");
    }
    Effect::new(move |_: Option<Option<Interval>>| {
        let advance = move || match step.get_untracked() {
            _ if untrack(|| state.is_busy()) => {}
            step if step >= last.get_untracked() => is_playing.set(false),
            step => go(step + 1),
        };
        (is_playing.get() && !state.is_paused.get()).then(|| {
            Interval::new((PLAY_MS / last.get_untracked().max(1)).clamp(60, 600) as u32, advance)
        })
    });
    let place = move || {
        // Read first: if `step` refreshed it and itself stayed the same, this would not be redrawn.
        let last = last.get();
        format!("{} of {last}", step.get())
    };
    let play = move |_| {
        if !is_playing.get() && step.get() == last.get() {
            go(0);
        }
        is_playing.set(!is_playing.get());
    };
    view! {
        <div class="control number" data-help=setting.help>
            <label for=state.id(setting)>{setting.label}</label>
            <span class="value">{place}</span>
            <input id=state.id(setting) type="range" min="0" max=last prop:value=move || { last.track(); step.get() }
                on:input:target=move |event| go(event.target().value().parse().unwrap_or(0)) />
            <div class="steps">
                <button aria-label="Back a step" on:click=move |_| go(step.get().saturating_sub(1))>"‹ Back"</button>
                <button on:click=play>{move || if is_playing.get() { "Pause" } else { "Play" }}</button>
                <button aria-label="Next step" on:click=move |_| go(step.get() + 1)>"Next ›"</button>
            </div>
        </div>
    }
}
