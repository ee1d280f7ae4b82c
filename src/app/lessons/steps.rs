//! One step of a lesson: its text, a prediction, its live experiment, and then why.

use std::sync::Arc;

use leptos::prelude::*;
use pcaplab::experiment::catalog::{self, SAMPLE};
use pcaplab::experiment::view::SHOW;
use pcaplab::experiment::widget::{self, FILE, LESSON, LESSON_STEP};
use pcaplab::lessons::{Course, Lesson, Quoted, Step};
use pcaplab::panels::Query;
use wasm_bindgen::JsCast;

use crate::answers::{ask, content};
use crate::drawer::Drawer;
use crate::state::State;
use crate::widget::Widget;

#[component]
pub fn Steps(lesson: Arc<Lesson>) -> impl IntoView {
    let (state, lesson) = (State::get(), StoredValue::new(lesson));
    let count = lesson.read_value().steps.len();
    let number = Memo::new(move |_| state.settings.read().whole(&LESSON_STEP).min(count));
    let go = move |number: usize| {
        state.settings.update(|settings| *settings = settings.with(&LESSON_STEP, number))
    };
    let dot = move |own: usize| {
        view! {
            <button aria-label=format!("Step {own}: {}", lesson.read_value().steps[own - 1].title) aria-current=move || (number.get() == own).then_some("step")
                class:done=move || own < number.get() on:click=move |_| go(own)></button>
        }
    };
    let course = ask::<Course>(state, || Some(Query::Course));
    let onwards = move || {
        let course = content(course)?;
        let mut later = course
            .lessons
            .iter()
            .skip_while(|own| own.name != state.settings.read().get(&LESSON))
            .skip(1);
        later.next().map(|next| view! { <a class="button primary" href=format!("#lesson={}", next.name)>"Next lesson ›"</a> })
    };
    view! {
        <div class="lesson">
            <div class="lesson-head">
                <h1>{lesson.read_value().title.clone()}</h1>
                <div class="dots" role="group" aria-label="Steps">{(1..=count).map(dot).collect_view()}</div>
            </div>
            {move || {
                let (number, lesson) = (number.get(), lesson.get_value());
                let lead = if number == 1 { lesson.introduction.clone() } else { String::new() };
                view! { <StepView step=lesson.steps[number - 1].clone() lead /> }
            }}
            <div class="lesson-foot">
                <button hidden=move || number.get() == 1 on:click=move |_| go(number.get() - 1)>"‹ Back"</button>
                <span class="note">{move || format!("Step {} of {count}", number.get())}</span>
                <Show when=move || number.get() < count fallback=onwards><button class="primary" on:click=move |_| go(number.get() + 1)>"Continue ›"</button></Show>
            </div>
        </div>
    }
}

#[component]
fn StepView(step: Step, lead: String) -> impl IntoView {
    let (state, has_experiment) = (State::get(), step.experiment.is_some());
    let step = StoredValue::new(step);
    let reset = move || {
        let (current, own) = (
            state.settings.get_untracked(),
            step.read_value().experiment.clone().unwrap_or_default(),
        );
        state.selection.set(None);
        state.settings.set(
            own.with(&LESSON, current.get(&LESSON)).with(&LESSON_STEP, current.get(&LESSON_STEP)),
        );
    };
    // Following a link to this very step leaves only the lesson's name in the settings.
    let is_set_up = Memo::new(move |_| state.settings.read().is_set(&SHOW));
    Effect::new(move |is_later: Option<()>| {
        if is_later.is_none() | (has_experiment && !is_set_up.get()) {
            reset();
        }
    });
    // The text's numbers are of the step's own data, whatever is dropped in its place.
    let has_own_data = move || {
        let (own, settings) =
            (step.read_value().experiment.clone().unwrap_or_default(), state.settings.read());
        own.get(&SAMPLE) == settings.get(&SAMPLE)
            && own.indexed(&FILE) == settings.indexed(&FILE)
            && !state.library.is_loading()
    };
    let latest = ask::<Quoted>(state, move || {
        has_own_data().then(|| Query::Quoted(Box::new(step.get_value())))
    });
    let quoted = Memo::new(move |last: Option<&Arc<Quoted>>| {
        content(latest).or(last.cloned()).unwrap_or(Arc::new(Quoted(Vec::new())))
    });
    let filled =
        move |pick: fn(&Step) -> &String| move || quoted.read().fill(pick(&step.read_value()));
    let (guess, is_explained) = (RwSignal::new(None), RwSignal::new(false));
    let prediction = move |place: usize| {
        let is_right = step.read_value().predictions[place].1;
        let verdict = move || match is_explained.get() {
            true if is_right => "right",
            true if guess.get() == Some(place) => "wrong",
            _ => "",
        };
        view! {
            <label class=verdict>
                <input type="radio" name="prediction" disabled=is_explained on:change=move |_| guess.set(Some(place)) />
                <div inner_html=move || quoted.read().fill(&step.read_value().predictions[place].0)></div>
                <strong>{move || match verdict() { "right" => "✓ Yes", "wrong" => "✕ No", _ => "" }}</strong>
            </label>
        }
    };
    let (predictions, has_explanation) =
        (step.read_value().predictions.len(), !step.read_value().explanation.is_empty());
    let explanation = NodeRef::<leptos::html::Div>::new();
    Effect::new(move || {
        explanation.get().filter(|_| is_explained.get()).into_iter().for_each(|own| _ = own.focus())
    });
    view! {
        <article class="reading" class:alone=!has_experiment tabindex="0" on:click=move |event| { follow_link(state, &event); }>
            <div class="lead" inner_html=lead></div>
            <h2>{step.read_value().title.clone()}</h2>
            <div inner_html=filled(|step| &step.text)></div>
            <fieldset class="predictions" hidden=predictions == 0><legend>"Predict first, then try it"</legend>{(0..predictions).map(prediction).collect_view()}</fieldset>
            <button class="explain" hidden=move || is_explained.get() || !has_explanation on:click=move |_| is_explained.set(true)>"Explain"</button>
            <div class="explanation" tabindex="-1" node_ref=explanation hidden=move || !is_explained.get() inner_html=filled(|step| &step.explanation)></div>
        </article>
        {has_experiment.then(|| view! {
            <div class="bench">
                <Show when=move || is_set_up.get()><Widget reset stands_alone=true /><Drawer /></Show>
            </div>
        })}
    }
}

/// A link such as `#max_depth=9` changes the step's experiment. One to a lesson is followed as usual.
fn follow_link(state: State, event: &web_sys::MouseEvent) -> Option<()> {
    let link = event
        .target()?
        .dyn_into::<web_sys::Element>()
        .ok()?
        .closest("a")
        .ok()??
        .get_attribute("href")?;
    let mut pairs = Vec::from_iter(form_urlencoded::parse(link.strip_prefix('#')?.as_bytes()));
    if pairs.iter().all(|(key, _)| key != LESSON.key) {
        event.prevent_default();
        pairs.retain(|(key, _)| widget::is_open_to_others(key));
        catalog::in_order(&mut pairs);
        pairs.iter().for_each(|(key, value)| state.set(key, value));
    }
    Some(())
}
