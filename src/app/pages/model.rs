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
use pcaplab::learn::{MODEL, MODELS, Model, STEP, Task};
use pcaplab::panels::overview::Overview;
use pcaplab::settings::{Panel, Setting, UNSET};
use pcaplab::source::toys::{NOISE, POINT, POINTS};

use crate::answers::fact;
use crate::controls::stepper::Stepper;
use crate::controls::{Controls, Options, Select, axis_options, control, plain_options};
use crate::panels::views::shows;
use crate::state::State;

const GROUPS: [(&str, &[Task]); 4] = [
    ("Predict a class or a number", &[Task::Classification, Task::Regression]),
    ("Find clusters", &[Task::Clustering]),
    ("Project", &[Task::Projection, Task::Embedding]),
    ("Find anomalies", &[Task::Anomaly]),
];

#[component]
pub fn ModelSelect(value: Memo<String>) -> impl IntoView {
    let state = State::get();
    let group = |(label, tasks): (&'static str, &[Task])| {
        let models = MODELS.iter().filter(|model| tasks.contains(&model.tasks[0].0));
        let options =
            Vec::from_iter(models.map(|model| (model.key.to_string(), model.label.to_string())));
        view! { <optgroup label=label><Options options value /></optgroup> }
    };
    view! {
        <div class="control">
            <label for=MODEL.key>{MODEL.label}</label>
            <select id=MODEL.key on:change:target=move |event| state.set(MODEL.key, &event.target().value())>{GROUPS.map(group)}</select>
        </div>
    }
}

/// The model that is chosen, or else the one that the data calls for.
pub fn model_key(state: State) -> Memo<String> {
    let (chosen, automatic) = (state.value(&MODEL), fact(|overview| overview.model.clone()));
    Memo::new(move |_| {
        Some(chosen.get())
            .filter(|key| Model::find(key).is_some())
            .unwrap_or_else(|| automatic.get())
    })
}

/// What can be taken as normal.
fn normals(overview: &Overview) -> Vec<(String, String)> {
    let detects_only = Model::find(&overview.model).is_some_and(|model| model.tasks.len() == 1);
    let mut normals = match detects_only {
        true => vec![(String::new(), "All rows".to_string())],
        false => vec![
            (String::new(), "(no search for anomalies)".into()),
            ("all".into(), "All rows".into()),
        ],
    };
    if overview.classes.len() > 1 {
        normals.extend(
            overview.classes.iter().map(|name| (format!("class:{name}"), format!("Class: {name}"))),
        );
    }
    if overview.files.len() > 1 {
        normals.extend(
            overview
                .files
                .iter()
                .map(|file| (format!("file:{}", file.name), format!("File: {}", file.name))),
        );
    }
    normals
}

#[component]
pub fn ModelControls() -> impl IntoView {
    let state = State::get();
    let (key, task, shows) = (model_key(state), fact(|overview| overview.task), shows());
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
        let wanted = [
            (&LOG, !does(Task::Anomaly)),
            (&SCALE, model().is_some_and(|model| model.needs_scaling)),
            (&CLASS_WEIGHT, does(Task::Classification)),
            (&SELECT, is_supervised()),
            (&SELECTED, is_supervised() && ranks),
        ];
        Vec::from_iter(
            wanted.into_iter().filter(|(_, is_wanted)| *is_wanted).map(|(setting, _)| setting),
        )
    });
    let columns = fact(|overview| plain_options(&overview.numeric_columns));
    let targets = Signal::derive(move || {
        let label = can_do(Task::Classification).then(|| (String::new(), "The label".to_string()));
        Vec::from_iter(label.into_iter().chain(columns.get()))
    });
    let (target, axes) = (fact(|overview| overview.target.clone()), fact(axis_options));
    let (x, y) = (
        fact(|overview| overview.axes.0.clone()),
        fact(|overview| {
            Some(overview.axes.1.clone()).filter(|name| !name.is_empty()).unwrap_or(UNSET.into())
        }),
    );
    let heights = Signal::derive(move || {
        let none = (does(Task::Classification) || y.get() == UNSET)
            .then(|| (UNSET.into(), "(none)".into()));
        Vec::from_iter(none.into_iter().chain(axes.get()))
    });
    let is_of_trees = move || {
        model()
            .is_some_and(|model| model.settings.iter().any(|setting| setting.key == MAX_DEPTH.key))
    };
    let stepper = move || {
        let model =
            model().filter(|model| model.readout.iter().any(|setting| setting.key == STEP.key))?;
        Some(view! { <Stepper plays_at_once=model.can_do(Task::Embedding) /> })
    };
    let normals = fact(normals);
    view! {
        <ModelSelect value=key />
        <p class="note">{move || model().map(|model| model.help)}</p>
        <Show when=move || can_do(Task::Regression)><Select setting=&TARGET value=target options=targets /></Show>
        <Show when=move || can_do(Task::Anomaly)><Select setting=&NORMAL value=state.value(&NORMAL) options=normals /></Show>
        <Controls settings more>
            {stepper}
            <Show when=move || is_of_trees() && shows(&[Panel::Importance, Panel::HeaderImportance])>{control(&IMPORTANCE)}</Show>
            <hr />
            <Show when=move || toy(&state.settings.read()).is_some()><ToyControls /></Show>
            <Show when=move || !shows(&[Panel::Projection, Panel::Anomalies]) || shows(&[Panel::Perpendicular]) || inputs.get() == Inputs::Axes>
                <Select setting=&X value=x options=axes />
                <Show when=move || !does(Task::Regression)><Select setting=&Y value=y options=heights /></Show>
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
