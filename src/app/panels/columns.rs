//! The list of columns, where they are switched on and off and their types are changed.

use leptos::prelude::*;
use pcaplab::base::words::{count, thousands};
use pcaplab::experiment::data::COLUMN_ROLE;
use pcaplab::experiment::inputs::{self, DROP, USE};
use pcaplab::panels::Query;
use pcaplab::panels::columns::{self, Line};
use pcaplab::settings::{Choice, Choices, Setting};
use pcaplab::table::Role;
use pcaplab::table::import::{COLUMN_NAME, COLUMN_TYPE, Type};

use crate::answers::{ask, content, problem};
use crate::controls::{Options, options};
use crate::messages::Problem;
use crate::state::State;

#[component]
pub fn Columns() -> impl IntoView {
    let state = State::get();
    let latest = ask::<columns::Columns>(state, || Some(Query::Columns));
    let lines =
        Memo::new(move |_| content(latest).map(|columns| columns.0.clone()).unwrap_or_default());
    let seen = move || {
        lines
            .read()
            .iter()
            .filter(|line| line.left_out.is_none())
            .map(|line| line.columns)
            .sum::<usize>()
    };
    let switch_all = move |dropped: &str| {
        state.edit(USE.key, |settings| *settings = settings.with(&USE, "").with(&DROP, dropped))
    };
    let row = move |(place, name): (usize, String)| view! { <Row name line=Memo::new(move |_| lines.read().get(place).cloned()) /> };
    view! {
        <div class="heading">
            <p><strong>"Columns"</strong>{move || format!("Models see the {} that {} ticked.", count(seen(), "column"), if seen() == 1 { "is" } else { "are" })}</p>
            <button class="quiet" on:click=move |_| switch_all("")>"Usual ones"</button>
            <button class="quiet" on:click=move |_| switch_all("*")>"None"</button>
        </div>
        <div class="scrolls">
            <table class="sheet columns">
                <thead><tr><th>"Column"</th><th>"Type"</th><th>"Role"</th><th>"Values"</th><th>"Faults"</th><th>"Meaning"</th></tr></thead>
                <tbody><For each=move || lines.get().into_iter().map(|line| line.name).enumerate() key=Clone::clone children=row /></tbody>
            </table>
            <Problem text=Signal::derive(move || problem(latest)) />
        </div>
    }
}

#[component]
fn Row(name: String, line: Memo<Option<Line>>) -> impl IntoView {
    let state = State::get();
    let name = StoredValue::new(name);
    let read = move |pick: fn(&Line) -> String| {
        Signal::derive(move || line.read().as_ref().map(pick).unwrap_or_default())
    };
    let is_seen = move || line.read().as_ref().is_some_and(|line| line.left_out.is_none());
    let flip = move |event| {
        state.edit(USE.key, |settings| {
            inputs::switch(settings, &name.read_value(), event_target_checked(&event))
        })
    };
    let editor = move |setting: &'static Setting,
                       choices: &'static [Choice],
                       value: Signal<String>| {
        if !line.read_untracked().as_ref().is_some_and(|line| line.is_editable) {
            return (move || {
                choices.iter().find(|choice| choice.key == value.get()).map(|choice| choice.label)
            })
            .into_any();
        }
        let change = move |event| {
            state.set_entry(&COLUMN_NAME, &name.get_value(), setting, &event_target_value(&event))
        };
        view! { <select aria-label=format!("{} of {}", setting.label, name.get_value()) on:change=change><Options options=options(choices) value /></select> }.into_any()
    };
    let faults = read(|line| {
        let counts = [
            (line.missing, "missing"),
            (line.infinite, "infinite"),
            (line.impossible, "impossible"),
        ];
        counts
            .iter()
            .filter(|(cells, _)| *cells > 0)
            .map(|(cells, kind)| format!("{} {kind}", thousands(*cells)))
            .collect::<Vec<_>>()
            .join(", ")
    });
    view! {
        <tr class:aside=move || !is_seen()>
            <th scope="row"><label class="switch" data-help=read(|line| line.help.clone())><input type="checkbox" prop:checked=is_seen on:change=flip />{name.get_value()}</label></th>
            <td>{editor(&COLUMN_TYPE, Type::CHOICES, read(|line| line.kind.choice().key.into()))}</td>
            <td>{editor(&COLUMN_ROLE, Role::CHOICES, read(|line| line.role.choice().key.into()))}</td>
            <td>{read(|line| if line.columns > 1 { count(line.columns, "column") } else { line.range.clone() })}</td>
            <td>{faults}</td>
            <td class="meaning">{read(|line| line.left_out.as_ref().map_or(line.help.clone(), |why| format!("Left out. {why}")))}</td>
        </tr>
    }
}
