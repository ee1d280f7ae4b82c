//! The controls of the Evaluate page.

use leptos::prelude::*;
use pcaplab::base::words::count;
use pcaplab::evaluate::split::{self, FOLD, FOLDS};
use pcaplab::experiment::anomalies::CUTOFF;
use pcaplab::experiment::labels::PREDICT_FILE;
use pcaplab::experiment::scores::{POSITIVE, TEST, THRESHOLD};
use pcaplab::experiment::variants::{self, PIN, SWEEP, SWEEP_2};
use pcaplab::experiment::view::SHARES;
use pcaplab::learn::{Model, Task};
use pcaplab::settings::Panel;

use super::model::{ModelSelect, model_key};
use crate::address::session_storage;
use crate::answers::{content, fact, scorecard};
use crate::controls::{Controls, Select, control, plain_options};
use crate::panels::views::shows;
use crate::state::State;

#[component]
pub fn EvaluateControls() -> impl IntoView {
    let state = State::get();
    let (key, task, shows) = (model_key(state), fact(|overview| overview.task), shows());
    let (positive, classes) = (
        fact(|overview| overview.positive.clone()),
        fact(|overview| plain_options(&overview.classes)),
    );
    let files = fact(|overview| {
        let names = Vec::from_iter(overview.files.iter().map(|file| file.name.clone()));
        [vec![(String::new(), "The validation rows".into())], plain_options(&names)].concat()
    });
    let sweepable = Signal::derive(move || {
        let settings = Model::find(&key.read()).map(variants::sweepable).unwrap_or_default();
        Vec::from_iter(
            settings.iter().map(|setting| (setting.key.to_string(), setting.label.to_string())),
        )
    });
    let swept = move |place: usize| {
        Signal::derive(move || {
            let swept = Model::find(&key.read())
                .map(|model| variants::swept(model, &state.settings.read()));
            swept.and_then(|swept| Some(swept.get(place)?.key.to_string())).unwrap_or_default()
        })
    };
    let of_split = Vec::from_iter(
        split::SETTINGS
            .iter()
            .copied()
            .filter(|setting| ![FOLD.key, FOLDS.key].contains(&setting.key)),
    );
    let classifies = move || task.get() == Some(Task::Classification);
    view! {
        <ModelSelect value=key />
        <Show when=move || task.get() == Some(Task::Anomaly)>{control(&CUTOFF)}</Show>
        <Show when=move || classifies() && shows(&[Panel::Confusion])>{control(&SHARES)}</Show>
        <Show when=move || classifies() && shows(&[Panel::Roc, Panel::PrecisionRecall, Panel::CompareRoc])>
            <Select setting=&POSITIVE value=positive options=classes />
            {control(&THRESHOLD)}
        </Show>
        <Show when=move || shows(&[Panel::Folds])>{control(&FOLDS)}</Show>
        <Show when=move || shows(&[Panel::Sweep, Panel::Search])><Select setting=&SWEEP value=swept(0) options=sweepable /></Show>
        <Show when=move || shows(&[Panel::Search])><Select setting=&SWEEP_2 value=swept(1) options=sweepable /></Show>
        <Show when=move || shows(&[Panel::Predictions, Panel::Predicted])><Select setting=&PREDICT_FILE value=state.value(&PREDICT_FILE) options=files /></Show>
        <Show when=move || !matches!(task.get(), Some(Task::Clustering | Task::Embedding))><hr /><Controls settings=of_split.clone() /></Show>
    }
}

#[component]
pub fn PinButton() -> impl IntoView {
    let state = State::get();
    let (key, task) = (model_key(state), fact(|overview| overview.task));
    let pin = move |_| state.edit(&PIN.key_at(0), |settings| variants::pin(settings, &key.read()));
    let pinned = move || {
        Some(state.settings.read().indexed(&PIN).len())
            .filter(|&runs| runs > 0)
            .map(|runs| format!("{runs} pinned"))
    };
    view! {
        <p class="pin" hidden=move || !task.get().is_some_and(Task::is_supervised)>
            <button data-help="Keeps this run, to compare with others under Evaluate." on:click=pin>"Pin this run"</button>
            <span class="note" aria-live="polite">{pinned}</span>
        </p>
    }
}

/// The test score, on request, and a count of the requests in this tab.
#[component]
pub fn TestScore() -> impl IntoView {
    const STORAGE_KEY: &str = "pcaplab.looks";
    let (state, scorecard) = (State::get(), scorecard());
    let stored =
        session_storage().and_then(|storage| storage.get_item(STORAGE_KEY).ok()??.parse().ok());
    let looks = RwSignal::new(stored.unwrap_or(0usize));
    let look = move |_| {
        looks.update(|looks| *looks += 1);
        session_storage().map(|storage| storage.set_item(STORAGE_KEY, &looks.get().to_string()));
        state.set(TEST.key, "1");
    };
    move || {
        let (rows, score) = content(scorecard)?.test.clone()?;
        let score = match score {
            Some(score) => view! { <p class="test-score">{score}</p> }.into_any(),
            None => view! { <button on:click=look>{TEST.label}</button> }.into_any(),
        };
        Some(view! {
            <section class="test">
                <h2>"Test" <small>{rows}</small></h2>
                <p class="note">{TEST.help}</p>
                {score}
                <p class="note">{move || (looks.get() > 0).then(|| format!("You have looked {}.", count(looks.get(), "time")))}</p>
            </section>
        })
    }
}
