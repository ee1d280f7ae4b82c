//! Progress, and whatever the user must be told.

use leptos::prelude::*;
use pcaplab::base::{Fix, Notice, Severity};
use pcaplab::panels::overview::Overview;

use crate::answers::fact;
use crate::files::{self, RefusedFiles};
use crate::state::State;

const MOST_SHOWN: usize = 4;

/// What holds for several files is said once.
fn merged_warnings(overview: &Overview) -> Vec<Notice> {
    let mut merged: Vec<(Vec<&str>, Notice)> = Vec::new();
    for notice in overview.notices.iter().filter(|notice| notice.severity == Severity::Warning) {
        let text = &notice.text;
        let of_file = overview.files.iter().find_map(|file| {
            Some((file.name.as_str(), text.strip_prefix(&file.name)?.strip_prefix(": ")?))
        });
        let (name, what) = of_file.map_or((None, text.as_str()), |(name, what)| (Some(name), what));
        match merged.iter_mut().find(|(_, earlier)| earlier.text == what) {
            Some((names, _)) => names.extend(name),
            None => {
                merged.push((Vec::from_iter(name), Notice { text: what.into(), ..notice.clone() }))
            }
        }
    }
    let worded = |(names, notice): (Vec<&str>, Notice)| {
        let text = match names.len() {
            0 => notice.text,
            1 | 2 => format!("{}: {}", names.join(" and "), notice.text),
            files => format!("{files} files: {}", notice.text),
        };
        Notice { text, ..notice }
    };
    merged.into_iter().map(worded).collect()
}

/// Takes the other choice that a notice offers, if it offers one.
#[component]
pub fn FixButton(fix: Option<Fix>) -> impl IntoView {
    let state = State::get();
    fix.map(|fix| {
        let label = fix.label.clone();
        view! { <button class="fix" on:click=move |_| state.apply(&fix)>{label}</button> }
    })
}

#[component]
pub fn Messages() -> impl IntoView {
    let state = State::get();
    let progress = Memo::new(move |_| state.library.progress(&state.files.read()));
    // Warnings about the data come and go with their cause; once dismissed, they stay on the Data page.
    let warnings = fact(merged_warnings);
    let dismissed = RwSignal::new(Vec::<Notice>::new());
    let all = Memo::new(move |_| {
        let current =
            warnings.get().into_iter().filter(|warning| !dismissed.read().contains(warning));
        state.messages.get().into_iter().chain(current).collect::<Vec<_>>()
    });
    let dismiss = move |notices: Vec<Notice>| {
        state.messages.write().retain(|message| !notices.contains(message));
        dismissed.write().extend(notices);
    };
    let message = move |notice: Notice| {
        let (is_warning, text) = (notice.severity == Severity::Warning, notice.text.clone());
        view! {
            <div class="message" class:warning=is_warning role=if is_warning { "alert" } else { "status" }>
                <p>{text}</p>
                <FixButton fix=notice.fix.clone() />
                <button class="quiet" aria-label="Dismiss" on:click=move |_| dismiss(vec![notice.clone()])>"✕"</button>
            </div>
        }
    };

    view! {
        <div class="messages">
            <Show when=move || progress.read().is_some()>
                <div class="message loading" role="status">
                    <p>"Reading " {move || progress.get().map(|(name, _)| name)}</p>
                    <progress aria-label="Reading" max="1" value=move || progress.get().map_or(0.0, |(_, share)| share) />
                    <button on:click=move |_| files::cancel(state)>"Cancel"</button>
                </div>
            </Show>
            <RefusedFiles />
            <For each=move || all.get().into_iter().take(MOST_SHOWN) key=|notice| notice.text.clone() children=message />
            <Show when=move || { all.read().len() > MOST_SHOWN }>
                <div class="message">
                    <p>{move || format!("and {} more", all.read().len().saturating_sub(MOST_SHOWN))}</p>
                    <button class="quiet" on:click=move |_| dismiss(all.get())>"Dismiss all"</button>
                </div>
            </Show>
        </div>
    }
}

/// Stands where a result would, and says why there is none. Later lines point into a filter.
#[component]
pub fn Problem(#[prop(into)] text: Signal<Option<String>>) -> impl IntoView {
    move || {
        let text = text.get()?;
        let (sentence, place) = text
            .split_once('\n')
            .map_or((text.clone(), None), |(a, b)| (a.into(), Some(b.to_string())));
        Some(view! {
            <div class="problem" role="status">
                <p>{sentence}</p>
                {place.map(|place| view! { <pre aria-hidden="true">{place}</pre> })}
            </div>
        })
    }
}
