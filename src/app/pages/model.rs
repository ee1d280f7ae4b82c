//! The controls of the Model and Evaluate pages.

use leptos::prelude::*;
use pcaplab::base::words::count;
use pcaplab::evaluate::split;
use pcaplab::experiment::axes::{BOUNDARY, X, Y};
use pcaplab::experiment::inputs::{INPUTS, Inputs, LOG, SCALE, TARGET};
use pcaplab::experiment::scores::{Scores, TEST};
use pcaplab::learn::kmeans::STEP;
use pcaplab::learn::{MODEL, MODELS, Model, Task};
use pcaplab::settings::Setting;

use crate::address::session_storage;
use crate::answers::{content, fact, scorecard};
use crate::controls::stepper::Stepper;
use crate::controls::{Controls, Select, control, plain_options};
use crate::panels::scores::decimal;
use crate::state::State;

#[component]
fn ModelSelect(value: Memo<String>) -> impl IntoView {
    let options: Vec<_> =
        MODELS.iter().map(|model| (model.key.to_string(), model.label.to_string())).collect();
    view! { <Select setting=&MODEL value options /> }
}

/// The model that is chosen, or else the one that the data calls for.
fn model_key(state: State) -> Memo<String> {
    let (chosen, automatic) = (state.value(&MODEL), fact(|overview| overview.model.clone()));
    Memo::new(move |_| {
        Some(chosen.get())
            .filter(|key| Model::find(key).is_some())
            .unwrap_or_else(|| automatic.get())
    })
}

#[component]
pub fn ModelControls() -> impl IntoView {
    let state = State::get();
    let (key, task) = (model_key(state), fact(|overview| overview.task));
    let model = move || Model::find(&key.read());
    let settings = Signal::derive(move || {
        model()
            .into_iter()
            .flat_map(Model::all_settings)
            .filter(|setting| setting.key != STEP.key)
            .collect::<Vec<_>>()
    });
    let more = Signal::derive(move || {
        [&LOG]
            .into_iter()
            .chain(model().filter(|model| model.needs_scaling).map(|_| &SCALE))
            .collect::<Vec<&Setting>>()
    });
    let columns = fact(|overview| plain_options(&overview.numeric_columns));
    let targets = Signal::derive(move || {
        let can_classify = model().is_some_and(|model| model.can_do(Task::Classification));
        can_classify
            .then(|| (String::new(), "The label".to_string()))
            .into_iter()
            .chain(columns.get())
            .collect::<Vec<_>>()
    });
    let (target, x, y) = (
        fact(|overview| overview.target.clone()),
        fact(|overview| overview.axes.0.clone()),
        fact(|overview| overview.axes.1.clone()),
    );
    let sees_all = move || state.settings.read().choice::<Inputs>(&INPUTS) == Inputs::All;
    view! {
        <ModelSelect value=key />
        <p class="note">{move || model().map(|model| model.help)}</p>
        <Show when=move || task.get() == Some(Task::Regression)><Select setting=&TARGET value=target options=targets /></Show>
        <Controls settings more>
            <Show when=move || model().is_some_and(|model| model.readout.iter().any(|setting| setting.key == STEP.key))><Stepper setting=&STEP /></Show>
            <hr />
            <Select setting=&X value=x options=columns />
            <Show when=move || task.get() != Some(Task::Regression)><Select setting=&Y value=y options=columns /></Show>
            {control(&INPUTS)}
            <Show when=move || sees_all() && task.get() != Some(Task::Clustering)>{control(&BOUNDARY)}</Show>
        </Controls>
    }
}

#[component]
pub fn EvaluateControls() -> impl IntoView {
    let (key, task) = (model_key(State::get()), fact(|overview| overview.task));
    view! {
        <ModelSelect value=key />
        <Show when=move || task.get() != Some(Task::Clustering)><Controls settings=split::SETTINGS.to_vec() /></Show>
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
    let body = move || {
        let card = content(scorecard).filter(|card| card.test_rows > 0)?;
        let score = match &card.scores {
            Scores::Classes(parts) => parts.test.as_ref().map(|test| {
                format!(
                    "Accuracy {}, balanced {}",
                    decimal(test.accuracy),
                    decimal(test.balanced_accuracy)
                )
            }),
            Scores::Numbers(parts) => parts.test.as_ref().map(|test| {
                format!(
                    "R² {}, RMSE {}",
                    decimal(test.fitted().r2),
                    test.unit.format(test.plain.rmse)
                )
            }),
            Scores::Clusters(_) => return None,
        };
        let score = match score {
            Some(score) => view! { <p class="test-score">{score}</p> }.into_any(),
            None => view! { <button on:click=look>{TEST.label}</button> }.into_any(),
        };
        Some(view! {
            <section class="test">
                <h2>"Test" <small>{count(card.test_rows, &card.noun)}</small></h2>
                <p class="note">{TEST.help}</p>
                {score}
                <p class="note">{move || (looks.get() > 0).then(|| format!("You have looked {}.", count(looks.get(), "time")))}</p>
            </section>
        })
    };
    view! { {body} }
}
