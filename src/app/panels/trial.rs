//! A row or a message that is typed in, and the model's answer.

use leptos::prelude::*;
use pcaplab::base::words::percent;
use pcaplab::experiment::trial::{TRY_NAME, TRY_VALUE};
use pcaplab::panels::{Query, Trial};
use pcaplab::plot::Series;

use super::{Marker, colour};
use crate::answers::{ask, content, problem};
use crate::messages::Problem;
use crate::state::State;

#[component]
pub fn TrialView() -> impl IntoView {
    let state = State::get();
    let latest = ask::<Trial>(state, || Some(Query::Trial));
    let fields =
        Memo::new(move |_| content(latest).map(|trial| trial.fields.clone()).unwrap_or_default());
    let is_message = move || content(latest).is_some_and(|trial| trial.is_message);
    let field = move |(name, usual): (String, String)| {
        let own = StoredValue::new(name.clone());
        let typed = move || {
            state
                .settings
                .read()
                .entry(&TRY_NAME, &own.read_value(), &TRY_VALUE)
                .unwrap_or_default()
                .to_string()
        };
        view! {
            <label>
                <span>{name}</span>
                <input type="text" autocomplete="off" placeholder=usual prop:value=typed
                    on:change:target=move |event| state.set_entry(&TRY_NAME, &own.get_value(), &TRY_VALUE, &event.target().value()) />
            </label>
        }
    };
    let verdict = move || {
        let trial = content(latest)?;
        let chance = |(class, name, chance): &(u32, String, f64)| {
            let series = Series::Class(*class);
            let bar = format!("--chance:{chance};--ink:{}", colour(state, series.into()));
            view! { <li style=bar><span><Marker series />{name.clone()}</span>{percent(*chance)}</li> }
        };
        Some(view! {
            <p class="answer" class:caution=trial.answer.is_err()>{trial.answer.clone().unwrap_or_else(|problem| problem.0)}</p>
            <ul>{trial.chances.iter().map(chance).collect_view()}</ul>
        })
    };
    let clear = move |_| {
        state.edit(&TRY_NAME.key_at(0), |settings| {
            [&TRY_NAME, &TRY_VALUE].into_iter().for_each(|setting| settings.reset(setting))
        })
    };
    view! {
        <div class="heading">
            <p><strong>"Try a row"</strong>{move || if is_message() { "Type a message, then Enter." } else { "Type values, then Enter. The others are the selected row's, or else the usual ones." }}</p>
            <button class="quiet" on:click=clear>"Clear"</button>
        </div>
        <div class="trial">
            <div class="typed" class:prose=is_message><For each=move || fields.get() key=Clone::clone children=field /></div>
            <div class="verdict" aria-live="polite">{verdict}<Problem text=Signal::derive(move || problem(latest)) /></div>
        </div>
    }
}
