//! Small tables: the files, and those that the worker sends ready to show.

use leptos::prelude::*;
use pcaplab::base::words::{count, thousands};
use pcaplab::base::{NONE, Notice, Severity};
use pcaplab::experiment::axes::{X, Y};
use pcaplab::experiment::catalog::SAMPLE;
use pcaplab::experiment::labels::{CLASS_FROM, CLASS_TO, LABEL, clusters};
use pcaplab::learn::MODEL;
use pcaplab::panels::overview::FileSummary;
use pcaplab::panels::{Query, Sheet, SheetLine};
use pcaplab::plot::Series;
use pcaplab::settings::{Choices, Panel};

use super::Marker;
use crate::answers::{ask, content, fact, problem};
use crate::files;
use crate::messages::{FixButton, Problem};
use crate::state::State;

#[component]
pub fn Files() -> impl IntoView {
    let state = State::get();
    let (summaries, notices) =
        (fact(|overview| overview.files.clone()), fact(|overview| overview.notices.clone()));
    let rows = fact(|overview| {
        (overview.rows > 0).then(|| {
            format!(
                "{}, {}.",
                count(overview.file_names.len(), "file"),
                count(overview.rows, &overview.noun)
            )
        })
    });
    let line = move |FileSummary { ids, name, format, noun, account, .. }| {
        let skipped: Vec<String> = account
            .skipped
            .iter()
            .map(|(reason, number)| format!("{} {reason}", thousands(*number)))
            .collect();
        let remove = match ids.len() {
            0 | 1 => format!("Remove {name}"),
            files => format!("Remove the {files} files from {name} on"),
        };
        view! {
            <tr>
                <th scope="row">{name}</th>
                <td>{format}</td>
                <td class="number">{count(account.read, &noun)}</td>
                <td class="number">{thousands(account.used)}</td>
                <td>{skipped.join("; ")}</td>
                <td><button class="quiet" title=remove.clone() aria-label=remove hidden=move || state.settings.read().is_set(&SAMPLE) on:click=move |_| files::remove(state, &ids)>"✕"</button></td>
            </tr>
        }
    };
    let notice = |Notice { severity, text, fix }| view! { <li class:warning=severity == Severity::Warning>{text}" "<FixButton fix /></li> };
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
pub fn SheetView(panel: Panel) -> impl IntoView {
    let state = State::get();
    let latest = ask::<Sheet>(state, move || Some(Query::Sheet(panel)));
    let sheet = Memo::new(move |_| content(latest).unwrap_or_default());
    let heading = |(name, series): (String, Option<_>)| view! { <th scope="col">{series.map(|series| view! { <Marker series /> })}{name}</th> };
    let line = move |SheetLine { name, series, cells, target }| {
        let naming = match series {
            Some(Series::Cluster(cluster)) if panel == Panel::Descriptions && cluster != NONE => {
                Some(view! { <td><ClusterName cluster /></td> })
            }
            _ => None,
        };
        let name = view! { {series.map(|series| view! { <Marker series /> })}{name} };
        let name = match target {
            Some(target) => view! { <button class="quiet" on:click=move |_| state.activate(target.clone())>{name}</button> }.into_any(),
            None => name.into_any(),
        };
        view! { <tr><th scope="row">{name}</th>{cells.into_iter().map(|cell| view! { <td>{cell}</td> }).collect_view()}{naming}</tr> }
    };
    let title = move || {
        Some(sheet.read().title.clone())
            .filter(|title| !title.is_empty())
            .unwrap_or(panel.choice().label.into())
    };
    view! {
        <div class="heading"><p><strong>{title}</strong><span class="caption">{move || sheet.read().caption.clone()}</span></p></div>
        <div class="scrolls" tabindex="0">
            <table class="sheet" class:numbers=move || !sheet.read().is_prose class:prose=move || sheet.read().is_prose hidden=move || sheet.read().lines.is_empty()>
                <thead hidden=move || sheet.read().headings.is_empty()><tr><td></td>{move || sheet.read().headings.iter().cloned().map(heading).collect_view()}</tr></thead>
                <tbody><For each=move || sheet.read().lines.clone().into_iter().enumerate() key=|(place, line)| (*place, line.name.clone(), line.cells.clone()) children=move |(_, own)| line(own) /></tbody>
            </table>
            <Problem text=Signal::derive(move || problem(latest)) />
        </div>
    }
}

/// Naming a cluster makes the clusters the labels.
#[component]
fn ClusterName(cluster: u32) -> impl IntoView {
    let state = State::get();
    let shown = fact(|overview| (overview.model.clone(), overview.axes.clone()));
    let files = fact(|overview| overview.file_names.clone());
    let given = move || {
        let settings = state.settings.read();
        let given = settings.entry(&CLASS_FROM, &clusters::name(cluster), &CLASS_TO);
        given
            .filter(|_| clusters::is_adopted(&settings, &files.read()))
            .unwrap_or_default()
            .to_string()
    };
    let adopt = move |name: String| {
        state.edit(LABEL.key, |settings| {
            // With labels, the automatic model and axes would be other ones.
            let (model, (x, y)) = shown.get();
            *settings = settings.with(&MODEL, model).with(&X, x).with(&Y, y);
            clusters::adopt(settings, &files.get(), cluster, name.trim());
        })
    };
    view! {
        <input type="text" placeholder="Name it" aria-label=format!("Name of {}", clusters::name(cluster)) prop:value=given
            on:change:target=move |event| adopt(event.target().value()) />
    }
}
