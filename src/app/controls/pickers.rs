//! The controls whose options come from the data.

use leptos::prelude::*;
use pcaplab::experiment::anomalies::NORMAL;
use pcaplab::experiment::axes::{X, Y};
use pcaplab::experiment::evidence::breakdown::BY;
use pcaplab::experiment::evidence::what_if::CHANGED;
use pcaplab::experiment::inputs::WORDS;
use pcaplab::experiment::job::TARGET;
use pcaplab::experiment::labels::timeline::{DATE, END, Layout, START};
use pcaplab::experiment::labels::{LABEL, PREDICT_FILE};
use pcaplab::experiment::scores::POSITIVE;
use pcaplab::experiment::variants::{self, SWEEP, SWEEP_2};
use pcaplab::features::{FEATURES, Family, ROWS, RowKind};
use pcaplab::learn::{MODEL, MODELS, Model, STEP, Task};
use pcaplab::panels::overview::Overview;
use pcaplab::settings::{Choices, Panel, Setting, UNSET};

use super::stepper::Stepper;
use super::{Checklist, Options, Select, options};
use crate::answers::fact;
use crate::panels::views::shows;
use crate::state::State;

type Named = Vec<(String, String)>;

const GROUPS: [(&str, &[Task]); 4] = [
    ("Predict a class or a number", &[Task::Classification, Task::Regression]),
    ("Find clusters", &[Task::Clustering]),
    ("Project", &[Task::Projection, Task::Embedding]),
    ("Find anomalies", &[Task::Anomaly]),
];

pub fn picker(setting: &'static Setting) -> Option<AnyView> {
    let (state, is) = (State::get(), |other: &Setting| other.key == setting.key);
    let stored = || state.value(setting);
    let (value, options): (Memo<String>, Memo<Named>) = match setting {
        _ if is(&MODEL) => return Some(view! { <ModelSelect /> }.into_any()),
        _ if is(&STEP) => return Some(stepper().into_any()),
        _ if is(&FEATURES) => {
            return Some(view! { <Checklist setting choices=fact(families) /> }.into_any());
        }
        _ if is(&X) || is(&Y) => axis(is(&Y)),
        _ if is(&SWEEP) || is(&SWEEP_2) => swept(usize::from(is(&SWEEP_2))),
        _ if is(&LABEL) => (fact(|own| own.label.clone()), fact(|own| own.labels.clone())),
        _ if is(&START) => timeline_column(|own| Some(&own.start), None),
        _ if is(&END) => timeline_column(|own| own.end.as_ref(), Some((UNSET, "(none)"))),
        _ if is(&DATE) => timeline_column(|own| own.date.as_ref(), Some((UNSET, "(none)"))),
        _ if is(&ROWS) => (
            fact(|own| own.row_kind.map_or("", |kind| kind.choice().key).into()),
            fact(|_| options(&RowKind::CHOICES[1..])),
        ),
        _ if is(&WORDS) => (
            fact(|own| own.words.clone()),
            fact(|own| after(Some(("none", "Nothing")), &own.text_columns)),
        ),
        _ if is(&TARGET) => (fact(|own| own.target.clone()), fact(targets)),
        _ if is(&NORMAL) => (stored(), fact(normals)),
        _ if is(&POSITIVE) => {
            (fact(|own| own.positive.clone()), fact(|own| after(None, &own.classes)))
        }
        _ if is(&PREDICT_FILE) => {
            (stored(), fact(|own| after(Some(("", "The validation rows")), &file_names(own))))
        }
        _ if is(&BY) => (stored(), fact(groupings)),
        _ if is(&CHANGED) => {
            (stored(), fact(|own| after(Some(("", "Automatic")), &own.numeric_inputs)))
        }
        _ => return None,
    };
    Some(view! { <Select setting value options /> }.into_any())
}

/// Options that are shown as they are stored, after one that is not.
fn after(first: Option<(&str, &str)>, names: &[String]) -> Named {
    let first = first.map(|(key, name)| (key.into(), name.into()));
    first.into_iter().chain(names.iter().map(|name| (name.clone(), name.clone()))).collect()
}

fn timeline_column(
    pick: fn(&Layout) -> Option<&String>,
    first: Option<(&'static str, &'static str)>,
) -> (Memo<String>, Memo<Named>) {
    let value =
        fact(move |own| own.timeline.as_ref().and_then(pick).map_or(UNSET.into(), String::clone));
    (value, fact(move |own| after(first, own.timeline.as_ref().map_or(&[], |own| &own.candidates))))
}

fn file_names(overview: &Overview) -> Vec<String> {
    overview.files.iter().map(|file| file.name.clone()).collect()
}

fn families(overview: &Overview) -> Vec<pcaplab::settings::Choice> {
    let suited = Family::ALL
        .iter()
        .filter(|family| overview.row_kind.is_some_and(|kind| family.suits(kind)));
    suited.map(|family| family.choice()).collect()
}

fn targets(overview: &Overview) -> Named {
    let classifies =
        Model::find(&overview.model).is_some_and(|model| model.can_do(Task::Classification));
    after(classifies.then_some(("", "The label")), &overview.numeric_columns)
}

fn groupings(overview: &Overview) -> Named {
    let codes = overview
        .numeric_columns
        .iter()
        .filter(|name| name.ends_with("port") || name.ends_with("protocol"));
    let columns = overview
        .text_columns
        .iter()
        .filter(|name| !["label", "split", "class"].contains(&name.as_str()));
    after(
        None,
        &[vec!["class".into(), "period".into()], columns.chain(codes).cloned().collect()].concat(),
    )
}

/// What can be taken as normal.
fn normals(overview: &Overview) -> Named {
    let detects_only = Model::find(&overview.model).is_some_and(|model| model.tasks.len() == 1);
    let mut normals = match detects_only {
        true => vec![(String::new(), "All rows".to_string())],
        false => vec![
            (String::new(), "(no search for anomalies)".into()),
            ("all".into(), "All rows".into()),
        ],
    };
    for (key, kind, names) in
        [("class", "Class", overview.classes.clone()), ("file", "File", file_names(overview))]
    {
        let several = names.iter().filter(|_| names.len() > 1);
        normals.extend(several.map(|name| (format!("{key}:{name}"), format!("{kind}: {name}"))));
    }
    normals
}

fn axis(is_upright: bool) -> (Memo<String>, Memo<Named>) {
    let (shows, both) = (shows(), fact(|own| (own.axes.clone(), own.free_axes.clone())));
    let (columns, classifies) = (
        fact(|own| own.numeric_columns.clone()),
        fact(|own| own.task == Some(Task::Classification)),
    );
    let is_exploring = Memo::new(move |_| {
        shows(&[Panel::Scatter, Panel::Histogram, Panel::Cdf, Panel::Summary, Panel::Series])
    });
    let value = Memo::new(move |_| {
        let (x, y) = if is_exploring.get() { both.get().1 } else { both.get().0 };
        Some(if is_upright { y } else { x }).filter(|name| !name.is_empty()).unwrap_or(UNSET.into())
    });
    let options = Memo::new(move |_| {
        let may_be_none =
            value.get() == UNSET || is_upright && classifies.get() && !is_exploring.get();
        let projected = ["pc1", "pc2", "pc3", "code1", "code2", "tsne1", "tsne2"].map(String::from);
        after(may_be_none.then_some((UNSET, "(none)")), &[&columns.read()[..], &projected].concat())
    });
    (value, options)
}

fn swept(place: usize) -> (Memo<String>, Memo<Named>) {
    let (state, key) = (State::get(), model_key());
    let value = Memo::new(move |_| {
        let swept =
            Model::find(&key.read()).map(|model| variants::swept(model, &state.settings.read()));
        swept.and_then(|swept| Some(swept.get(place)?.key.to_string())).unwrap_or_default()
    });
    let options = Memo::new(move |_| {
        let settings = Model::find(&key.read()).map(variants::sweepable).unwrap_or_default();
        settings.iter().map(|setting| (setting.key.into(), setting.label.into())).collect()
    });
    (value, options)
}

/// The model that is chosen, or else the one that the data calls for.
pub fn model_key() -> Memo<String> {
    let (chosen, automatic) = (State::get().value(&MODEL), fact(|overview| overview.model.clone()));
    Memo::new(move |_| {
        Some(chosen.get())
            .filter(|key| Model::find(key).is_some())
            .unwrap_or_else(|| automatic.get())
    })
}

fn stepper() -> impl IntoView {
    let key = model_key();
    move || {
        let model = Model::find(&key.read())
            .filter(|model| model.readout.iter().any(|setting| setting.key == STEP.key))?;
        Some(view! { <Stepper plays_at_once=model.can_do(Task::Embedding) /> })
    }
}

#[component]
fn ModelSelect() -> impl IntoView {
    let (state, value) = (State::get(), model_key());
    let group = |(label, tasks): (&'static str, &[Task])| {
        let models = MODELS.iter().filter(|model| tasks.contains(&model.tasks[0].0));
        let options =
            Vec::from_iter(models.map(|model| (model.key.to_string(), model.label.to_string())));
        view! { <optgroup label=label><Options options value /></optgroup> }
    };
    view! {
        <div class="control">
            <label for=state.id(&MODEL)>{MODEL.label}</label>
            <select id=state.id(&MODEL) on:change:target=move |event| state.set(MODEL.key, &event.target().value())>{GROUPS.map(group)}</select>
        </div>
    }
}
