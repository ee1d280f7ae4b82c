//! The controls of the Evaluate page.

use leptos::prelude::*;
use pcaplab::base::words::count;
use pcaplab::evaluate::deployment::OPERATE;
use pcaplab::evaluate::split::{self, FOLD, FOLDS};
use pcaplab::experiment::anomalies::CUTOFF;
use pcaplab::experiment::labels::PREDICT_FILE;
use pcaplab::experiment::scores::{POSITIVE, TEST, THRESHOLD};
use pcaplab::experiment::variants::{self, PIN, SWEEP, SWEEP_2};
use pcaplab::experiment::view::SHARES;
use pcaplab::learn::{MODEL, Task};
use pcaplab::settings::Panel;

use crate::answers::{content, fact, scorecard};
use crate::controls::pickers::model_key;
use crate::controls::{Controls, wanted};
use crate::panels::views::shows;
use crate::state::State;

#[component]
pub fn EvaluateControls() -> impl IntoView {
    let state = State::get();
    let (task, shows) = (fact(|overview| overview.task), shows());
    let of_split = Vec::from_iter(
        split::SETTINGS
            .iter()
            .copied()
            .filter(|setting| ![FOLD.key, FOLDS.key].contains(&setting.key)),
    );
    let settings = Signal::derive(move || {
        let classifies = task.get() == Some(Task::Classification);
        let has_curves =
            classifies && shows(&[Panel::Roc, Panel::PrecisionRecall, Panel::CompareRoc]);
        wanted([
            (&MODEL, true),
            (&SHARES, classifies && shows(&[Panel::Confusion])),
            (&POSITIVE, has_curves),
            (&OPERATE, state.settings.read().is_set(&OPERATE)),
            (&THRESHOLD, has_curves),
            (&CUTOFF, task.get() == Some(Task::Anomaly)),
            (&FOLDS, shows(&[Panel::Folds])),
            (&SWEEP, shows(&[Panel::Sweep, Panel::Search])),
            (&SWEEP_2, shows(&[Panel::Search])),
            (&PREDICT_FILE, shows(&[Panel::Predictions, Panel::Predicted])),
        ])
    });
    view! {
        <Controls settings />
        <Show when=move || !matches!(task.get(), Some(Task::Clustering | Task::Embedding))><hr /><Controls settings=of_split.clone() /></Show>
    }
}

#[component]
pub fn PinButton() -> impl IntoView {
    let state = State::get();
    let (key, task) = (model_key(), fact(|overview| overview.task));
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
    let (state, scorecard) = (State::get(), scorecard());
    let looks = state.looks;
    let look = move |_| state.set(TEST.key, "1");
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
