//! Practice questions, with their answers hidden.

use leptos::prelude::*;
use pcaplab::experiment::widget::{PRACTICE_SEED, TOPIC};
use pcaplab::lessons::practice::{Exercise, Task, Topic};
use pcaplab::panels::Query;
use pcaplab::plot::Figure;
use pcaplab::settings::{Choice, Choices};

use crate::answers::{ask, content};
use crate::state::State;

#[component]
pub fn Practice() -> impl IntoView {
    let state = State::get();
    let topic = Memo::new(move |_| {
        Topic::from_key(state.settings.read().get(&TOPIC)).unwrap_or(Topic::Trace)
    });
    let seed = Memo::new(move |_| state.settings.read().whole(&PRACTICE_SEED) as u32);
    let latest = ask::<Exercise>(state, move || Some(Query::Exercise(topic.get(), seed.get())));
    let exercise = Memo::new(move |_| content(latest));
    let tab = move |choice: &'static Choice| {
        view! {
            <button aria-pressed=move || (topic.get().choice() == *choice).to_string() on:click=move |_| state.set(TOPIC.key, choice.key)>{choice.label}</button>
        }
    };
    let shown = move || {
        let exercise = exercise.get()?;
        let figure = |figure: &Figure| {
            let (own, width) = (figure.clone(), format!("{}px", figure.size.width));
            view! { <figure style:width=width><figcaption>{figure.title.clone()}</figcaption><div inner_html=move || own.svg(state.theme.get())></div></figure> }
        };
        let line = |cells: &Vec<String>| view! { <tr>{cells.iter().map(|cell| view! { <td>{cell.clone()}</td> }).collect_view()}</tr> };
        let table = exercise.table.split_first().map(|(headings, lines)| view! {
            <table>
                <thead><tr>{headings.iter().map(|name| view! { <th scope="col">{name.clone()}</th> }).collect_view()}</tr></thead>
                <tbody>{lines.iter().map(line).collect_view()}</tbody>
            </table>
        });
        Some(view! {
            <div class="given"><p>{exercise.text.clone()}</p>{table}<div class="figures">{exercise.figures.iter().map(figure).collect_view()}</div></div>
            <ol class="tasks">{exercise.tasks.iter().cloned().map(|task| view! { <TaskView task /> }).collect_view()}</ol>
        })
    };
    view! {
        <div class="guide">
            <article class="reading practice">
                <div class="heading">
                    <h1>"Practice"</h1>
                    <span class="note">"Set "{seed}</span>
                    <button class="primary" on:click=move |_| state.set(PRACTICE_SEED.key, &(seed.get() + 1).to_string())>"New numbers"</button>
                </div>
                <div class="tabs" role="group" aria-label="Topics">{Topic::CHOICES.iter().map(tab).collect_view()}</div>
                <div class="exercise">{shown}</div>
            </article>
        </div>
    }
}

#[component]
fn TaskView(task: Task) -> impl IntoView {
    let (task, typed, is_shown) =
        (StoredValue::new(task), RwSignal::new(String::new()), RwSignal::new(false));
    let verdict = Memo::new(move |_| {
        (!typed.read().is_empty()).then(|| task.read_value().accepts(&typed.read()))
    });
    let option = move |(place, name): (usize, String)| {
        view! {
            <button aria-pressed=move || (typed.get() == place.to_string()).to_string() on:click=move |_| typed.set(place.to_string())>{name}</button>
        }
    };
    let Task { question, options, working, .. } = task.get_value();
    view! {
        <li>
            <p>{question.clone()}</p>
            <div class="answer">
                {options.is_empty().then(|| view! { <input type="text" inputmode="decimal" autocomplete="off" prop:value=typed aria-label=question on:change:target=move |event| typed.set(event.target().value()) /> })}
                {options.into_iter().enumerate().map(option).collect_view()}
                <strong role="status">{move || verdict.get().map(|own| own.map_or("Type a number", |is_right| if is_right { "✓ Right" } else { "✕ Not yet" }))}</strong>
                <button class="quiet" hidden=is_shown on:click=move |_| is_shown.set(true)>"Show the answer"</button>
            </div>
            {move || (is_shown.get() || verdict.get() == Some(Some(true))).then(|| view! { <p class="explanation">{working.clone()}</p> })}
        </li>
    }
}
