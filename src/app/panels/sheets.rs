//! Small tables: the files, and the summary.

use leptos::prelude::*;
use pcaplab::base::words::{count, thousands};
use pcaplab::base::{Notice, Severity};
use pcaplab::experiment::catalog::SAMPLE;
use pcaplab::panels::overview::FileSummary;
use pcaplab::panels::{Query, Sheet};

use super::Marker;
use crate::answers::{ask, content, fact, problem};
use crate::files;
use crate::messages::Problem;
use crate::state::State;

#[component]
pub fn Files() -> impl IntoView {
    let state = State::get();
    let (summaries, notices) =
        (fact(|overview| overview.files.clone()), fact(|overview| overview.notices.clone()));
    let rows = fact(|overview| {
        (overview.rows > 0).then(|| {
            format!(
                "{} make {}.",
                count(overview.files.len(), "file"),
                count(overview.rows, &overview.noun)
            )
        })
    });
    let line = move |FileSummary { id, name, format, noun, account, .. }| {
        let skipped: Vec<String> = account
            .skipped
            .iter()
            .map(|(reason, number)| format!("{} {reason}", thousands(*number)))
            .collect();
        let remove = format!("Remove {name}");
        view! {
            <tr>
                <th scope="row">{name}</th>
                <td>{format}</td>
                <td class="number">{count(account.read, &noun)}</td>
                <td class="number">{thousands(account.used)}</td>
                <td>{skipped.join("; ")}</td>
                <td><button class="quiet" aria-label=remove hidden=move || state.settings.read().is_set(&SAMPLE) on:click=move |_| files::remove(state, id)>"✕"</button></td>
            </tr>
        }
    };
    let notice = |Notice { severity, text }| view! { <li class:warning=severity == Severity::Warning>{text}</li> };
    view! {
        <div class="heading"><p><strong>"Files"</strong>{rows}</p></div>
        <div class="scrolls" tabindex="0">
            <table class="sheet">
                <thead><tr><th>"File"</th><th>"Read as"</th><th class="number">"Read"</th><th class="number">"Used"</th><th>"Skipped"</th><td></td></tr></thead>
                <tbody>{move || summaries.get().into_iter().map(line).collect_view()}</tbody>
            </table>
            <ul class="notices">{move || notices.get().into_iter().map(notice).collect_view()}</ul>
        </div>
    }
}

#[component]
pub fn Summary() -> impl IntoView {
    let latest = ask::<Sheet>(State::get(), || Some(Query::Summary));
    let table = move || {
        let Sheet { headings, lines } = Sheet::clone(&*content(latest)?);
        let heading = |(name, series): (String, Option<_>)| view! { <th scope="col" class="number">{series.map(|series| view! { <Marker series /> })}{name}</th> };
        let line = |(name, cells): (String, Vec<String>)| {
            view! { <tr><th scope="row">{name}</th>{cells.into_iter().map(|cell| view! { <td class="number">{cell}</td> }).collect_view()}</tr> }
        };
        Some(view! {
            <table class="sheet">
                <thead><tr><td></td>{headings.into_iter().map(heading).collect_view()}</tr></thead>
                <tbody>{lines.into_iter().map(line).collect_view()}</tbody>
            </table>
        })
    };
    view! {
        <div class="heading"><p><strong>"Summary"</strong>"The classes side by side, over all rows."</p></div>
        <div class="scrolls" tabindex="0">{table}<Problem text=Signal::derive(move || problem(latest)) /></div>
    }
}
