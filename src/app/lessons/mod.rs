//! The course: its list, a lesson step by step, guides, and practice.

mod practice;
mod steps;

use leptos::prelude::*;
use pcaplab::base::Notice;
use pcaplab::experiment::widget::LESSON;
use pcaplab::lessons::{Course, Lesson, MAX_BYTES};
use pcaplab::panels::{LessonSource, Query};
use web_sys::Blob;

use crate::answers::{ask, content, problem};
use crate::boot;
use crate::files::FilePicker;
use crate::messages::Problem;
use crate::state::State;

/// Values of `lesson` that are not lessons.
pub const CONTENTS: &str = "all";
const PRACTICE: &str = "practice";
const DROPPED: &str = "dropped";

#[component]
pub fn Lessons(name: String) -> impl IntoView {
    match name.as_str() {
        CONTENTS => view! { <div class="start"><h1>"Lessons"</h1><Contents /></div> }.into_any(),
        PRACTICE => view! { <practice::Practice /> }.into_any(),
        _ => view! { <Reader name /> }.into_any(),
    }
}

#[component]
pub fn Contents() -> impl IntoView {
    let latest = ask::<Course>(State::get(), || Some(Query::Course));
    let cards = move || {
        let card = |lesson: &pcaplab::lessons::Listed| {
            view! {
                <li><a class="sample" href=format!("#lesson={}", lesson.name)><strong>{lesson.title.clone()}</strong><span>{lesson.summary.clone()}</span></a></li>
            }
        };
        content(latest).map(|course| course.lessons.iter().map(card).collect_view())
    };
    view! {
        <p class="toys">
            <a class="button" href="#lesson=practice">"Practice questions"</a>
            <a class="button" href="#lesson=capturing">"Capture your own traffic"</a>
            <a class="button" href="#lesson=glossary">"Glossary"</a>
            <a class="button" href="#lesson=hands-ons">"The course's hands-ons"</a>
        </p>
        <ol class="samples course">{cards}</ol>
    }
}

async fn text_of(blob: Blob) -> Result<String, String> {
    // One byte too many is enough for the refusal.
    let start = blob
        .slice_with_f64_and_f64(0.0, MAX_BYTES as f64 + 1.0)
        .map_err(|_| "it cannot be read")?;
    gloo::file::futures::read_as_text(&start.into()).await.map_err(|_| "it cannot be read".into())
}

pub fn open_dropped(state: State, file: Blob) {
    leptos::task::spawn_local(async move {
        match text_of(file).await {
            Ok(markdown) => {
                state.dropped_lesson.set(Some(markdown));
                state.settings.update(|settings| *settings = settings.with(&LESSON, DROPPED));
            }
            Err(why) => {
                state.say(Notice::warning(format!("The lesson could not be opened: {why}.")))
            }
        }
    });
}

#[component]
fn Reader(name: String) -> impl IntoView {
    let state = State::get();
    let (fetched, is_dropped) =
        (RwSignal::new(None::<Result<LessonSource, String>>), name == DROPPED);
    if name.contains(['.', '/']) {
        leptos::task::spawn_local(async move {
            let markdown =
                async { text_of(boot::blob(boot::fetch_file(&name)).await?).await }.await;
            fetched.try_set(Some(
                markdown
                    .map(LessonSource::Markdown)
                    .map_err(|why| format!("{name} could not be loaded: {why}.")),
            ));
        });
    } else {
        fetched.set(Some(Ok(LessonSource::BuiltIn(name))));
    }
    let source = move || match is_dropped {
        true => state.dropped_lesson.get().map(LessonSource::Markdown).map(Ok),
        false => fetched.get(),
    };
    let latest = ask::<Lesson>(state, move || source()?.ok().map(Query::Lesson));
    let lesson = Memo::new(move |_| content(latest));
    Effect::new(move || {
        lesson
            .read()
            .iter()
            .flat_map(|lesson| &lesson.complaints)
            .for_each(|complaint| state.say(Notice::warning(complaint)));
    });
    move || {
        match lesson.get() {
        None if is_dropped && source().is_none() => view! {
            <div class="problem"><p>"Drop the lesson's Markdown file here again."</p><FilePicker label="Choose it" /></div>
        }.into_any(),
        None => view! { <Problem text=Signal::derive(move || source()?.err().or(problem(latest))) /> }.into_any(),
        Some(lesson) if lesson.is_guide() => view! { <Guide lesson /> }.into_any(),
        Some(lesson) => view! { <steps::Steps lesson /> }.into_any(),
    }
    }
}

#[component]
fn Guide(lesson: std::sync::Arc<Lesson>) -> impl IntoView {
    let section = |step: &pcaplab::lessons::Step| view! { <h2>{step.title.clone()}</h2><div inner_html=step.text.clone() + &step.explanation></div> };
    view! {
        <div class="guide" tabindex="0">
            <article class="reading">
                <h1>{lesson.title.clone()}</h1>
                <div inner_html=lesson.introduction.clone()></div>
                {lesson.steps.iter().map(section).collect_view()}
            </article>
        </div>
    }
}
