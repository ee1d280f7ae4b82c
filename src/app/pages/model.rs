//! The controls of the Model page.

use leptos::prelude::*;
use pcaplab::experiment::anomalies::{CUTOFF, NORMAL, NORMAL_FROM, NORMAL_UNTIL};
use pcaplab::experiment::axes::{BOUNDARY, X, Y};
use pcaplab::experiment::data::toy;
use pcaplab::experiment::fit::CLASS_WEIGHT;
use pcaplab::experiment::inputs::{LOG, SCALE};
use pcaplab::experiment::job::TARGET;
use pcaplab::experiment::reduce::{INPUTS, Inputs, SELECT, SELECTED, Selection};
use pcaplab::experiment::view::{IMPORTANCE, PEN};
use pcaplab::learn::kmeans::CENTRE;
use pcaplab::learn::network::autoencoder::CODE_SIZE;
use pcaplab::learn::pca::N_COMPONENTS;
use pcaplab::learn::tree::{CRITERION, MAX_DEPTH};
use pcaplab::learn::{MODEL, Model, STEP, Task};
use pcaplab::settings::{Panel, Setting};
use pcaplab::source::toys::{NOISE, POINT, POINTS};

use crate::answers::fact;
use crate::controls::pickers::model_key;
use crate::controls::{Controls, control, wanted};
use crate::panels::views::shows;
use crate::state::State;

#[component]
pub fn ModelControls() -> impl IntoView {
    let state = State::get();
    let (key, task, shows) = (model_key(), fact(|overview| overview.task), shows());
    let model = move || Model::find(&key.read());
    let can_do = move |task| model().is_some_and(|model| model.can_do(task));
    let does = move |own| task.get() == Some(own);
    let is_supervised = move || task.get().is_some_and(Task::is_supervised);
    let inputs = Memo::new(move |_| state.settings.read().choice::<Inputs>(&INPUTS));
    let has_times = fact(|overview| overview.has_times);
    let settings = Signal::derive(move || {
        let own = model().into_iter().flat_map(Model::all_settings);
        let mut settings: Vec<&Setting> =
            own.filter(|setting| ![STEP.key, CENTRE.key].contains(&setting.key)).collect();
        settings.retain(|setting| setting.key != CRITERION.key || !does(Task::Regression));
        if does(Task::Anomaly) {
            settings.extend([&NORMAL_UNTIL, &NORMAL_FROM].into_iter().filter(|_| has_times.get()));
            settings.push(&CUTOFF);
        }
        settings
    });
    let more = Signal::derive(move || {
        let ranks = state.settings.read().choice::<Selection>(&SELECT) == Selection::Rank;
        wanted([
            (&LOG, !does(Task::Anomaly)),
            (&SCALE, model().is_some_and(|model| model.needs_scaling)),
            (&CLASS_WEIGHT, does(Task::Classification)),
            (&SELECT, is_supervised()),
            (&SELECTED, is_supervised() && ranks),
        ])
    });
    let has_steps =
        move || model().is_some_and(|model| model.readout.iter().any(|own| own.key == STEP.key));
    let is_of_trees = move || {
        model()
            .is_some_and(|model| model.settings.iter().any(|setting| setting.key == MAX_DEPTH.key))
    };
    view! {
        {control(&MODEL)}
        <p class="note">{move || model().map(|model| model.help)}</p>
        <Show when=move || can_do(Task::Regression)>{control(&TARGET)}</Show>
        <Show when=move || can_do(Task::Anomaly)>{control(&NORMAL)}</Show>
        <Controls settings more>
            <Show when=has_steps>{control(&STEP)}</Show>
            <Show when=move || is_of_trees() && shows(&[Panel::Importance, Panel::HeaderImportance])>{control(&IMPORTANCE)}</Show>
            <hr />
            <Show when=move || toy(&state.settings.read()).is_some()><ToyControls /></Show>
            <Show when=move || !shows(&[Panel::Projection, Panel::Anomalies]) || shows(&[Panel::Perpendicular]) || inputs.get() == Inputs::Axes>
                {control(&X)}
                <Show when=move || !does(Task::Regression)>{control(&Y)}</Show>
            </Show>
            {control(&INPUTS)}
            <Show when=move || inputs.get() == Inputs::Pca && key.get() != "pca">{control(&N_COMPONENTS)}</Show>
            <Show when=move || inputs.get() == Inputs::Autoencoder && key.get() != "autoencoder">{control(&CODE_SIZE)}</Show>
            <Show when=move || inputs.get() != Inputs::Axes && is_supervised()>{control(&BOUNDARY)}</Show>
        </Controls>
    }
}

#[component]
fn ToyControls() -> impl IntoView {
    let state = State::get();
    let undo = move |_| state.edit(&POINT.key_at(0), |settings| settings.reset(&POINT));
    view! {
        {[&POINTS, &NOISE, &PEN].map(control)}
        <button hidden=move || state.settings.read().indexed(&POINT).is_empty() on:click=undo>"Put the points back"</button>
    }
}
