//! A model's scores: the headline, the confusion matrix, and each class.

use leptos::prelude::*;
use pcaplab::base::words::{count, decimals, thousands};
use pcaplab::evaluate::ClassScores;
use pcaplab::experiment::scores::Scores;
use pcaplab::experiment::view::SHARES;
use pcaplab::lessons::terms;
use pcaplab::panels::scores::Fact;
use pcaplab::panels::{MOST_CLASSES, Matrix};
use pcaplab::plot::Series;

use super::Marker;
use crate::answers::{content, problem, scorecard};
use crate::help::Term;
use crate::messages::Problem;
use crate::state::State;

#[component]
pub fn Headline(#[prop(optional)] with_test: bool) -> impl IntoView {
    let latest = scorecard();
    let body = move || {
        let card = content(latest)?;
        let fact = |Fact { name, help, value }| {
            let key = name.clone();
            view! { <div data-score=key><dt><Term help>{name}</Term></dt><dd>{value}</dd></div> }
        };
        Some(view! {
            <section class="headline">
                <h2>{card.title.clone()}<small>{card.rows.clone()}</small></h2>
                <dl>{card.facts.iter().cloned().map(fact).collect_view()}</dl>
                {card.test.clone().and_then(|(_, score)| score).filter(|_| with_test).map(|score| view! { <p class="test-score">"Test: "{score}</p> })}
                {card.warning.clone().map(|warning| view! { <p class="caution">{warning}</p> })}
                <p class="note">{card.method.clone()}</p>
            </section>
        })
    };
    view! { {body}<Problem text=Signal::derive(move || problem(latest)) /> }
}

/// Classes down the side, and what the model made of them across the top.
#[component]
pub fn Confusion() -> impl IntoView {
    let (state, latest) = (State::get(), scorecard());
    move || {
        let card = content(latest)?;
        Some(table(state, &Matrix::of(&card.scores, &card.classes, &card.noun)?))
    }
}

fn table(state: State, matrix: &Matrix) -> AnyView {
    let columns = matrix.columns.len();
    if matrix.rows.len() > MOST_CLASSES {
        return view! { <p class="note">{format!("A matrix of {} is too large to show.", count(matrix.rows.len(), "class"))}</p> }.into_any();
    }
    let heading = |(series, name): (Series, String)| view! { <th scope="col" data-help=name.clone()><Marker series /><span class="unseen">{name.clone()}</span></th> };
    let line = |(class, cells): (usize, &Vec<usize>)| {
        let cell = |(column, &rows): (usize, &usize)| {
            let (share, target, help) = (
                matrix.share(class, column),
                matrix.target(class, column),
                matrix.sentence(class, column),
            );
            let is_pressed = Signal::derive({
                let target = target.clone();
                move || state.is_selected(&target).to_string()
            });
            let (is_strong, is_wrong) = (share > 0.6, matrix.is_wrong(class, column));
            let button = view! {
                <button aria-label=help.clone() aria-pressed=is_pressed data-help=help class:wrong=is_wrong class:strong=is_strong
                    style=format!("--share:{share:.2}") on:click=move |_| state.activate(target.clone())>
                    {move || if state.settings.read().is_on(&SHARES) { format!("{:.0}%", 100.0 * share) } else { brief(rows, columns) }}
                </button>
            };
            view! { <td>{(rows > 0).then_some(button)}</td> }
        };
        let (series, name) = matrix.rows[class].clone();
        view! {
            <tr>
                <th scope="row" title=name.clone()><Marker series />{in_a_margin(&name)}</th>
                {cells.iter().enumerate().map(cell).collect_view()}
            </tr>
        }
    };
    let (title, axes) = if matrix.of_clusters {
        ("Clusters", "by class")
    } else {
        ("Confusion matrix", "actual ↓ predicted →")
    };
    let (is_dense, is_crowded) = (columns > 8, columns > 14);
    view! {
        <section class="confusion" class:dense=is_dense class:crowded=is_crowded style=format!("--columns:{columns}")>
            <h2>{title}<small>{axes}</small></h2>
            <table>
                <thead><tr><td></td>{matrix.columns.iter().cloned().map(heading).collect_view()}</tr></thead>
                <tbody>{matrix.counts.iter().enumerate().map(line).collect_view()}</tbody>
            </table>
        </section>
    }
    .into_any()
}

/// The browser cuts a name at its end, where names of several words tend to differ.
fn in_a_margin(name: &str) -> String {
    match Vec::from_iter(name.split(' '))[..] {
        [_, _, .., last] if name.len() > 12 => format!("…{last}"),
        _ => name.into(),
    }
}

/// A count that fits a cell, which is narrow if there are many. The cell's help has it in full.
fn brief(rows: usize, columns: usize) -> String {
    match rows {
        1_000_000.. => format!("{:.1}M", rows as f64 / 1e6),
        _ if rows >= if columns > 8 { 1000 } else { 10_000 } => {
            format!("{:.0}k", rows as f64 / 1e3)
        }
        _ => rows.to_string(),
    }
}

#[component]
pub fn PerClass(#[prop(optional)] is_full: bool) -> impl IntoView {
    let latest = scorecard();
    move || {
        let card = content(latest)?;
        let Scores::Classes(parts) = &card.scores else { return None };
        let heading = |name| view! { <th class="number"><Term help=terms::meaning(name).unwrap_or_default()>{name}</Term></th> };
        let per_class = &parts.live().1.per_class;
        let digits = decimals(
            per_class.iter().flat_map(|scores| [scores.f1, scores.auc]).filter(|_| is_full),
        );
        let line = |(class, scores): (usize, &ClassScores)| {
            // Only a perfect score reads as one.
            let show = |score: f64| {
                if (0.995..1.0).contains(&score) && !is_full {
                    ">.99".into()
                } else {
                    digits(score)
                }
            };
            let mut cells = Vec::from([scores.precision, scores.recall, scores.f1].map(show));
            if is_full {
                cells.extend([
                    format!("{:.4}", scores.false_positive_rate),
                    digits(scores.auc),
                    digits(scores.average_precision),
                ]);
            }
            let cells = cells.into_iter().chain([thousands(scores.rows)]);
            view! {
                <tr>
                    <th scope="row" title=card.classes[class].clone()><Marker series=Series::Class(class as u32) />{if is_full { card.classes[class].clone() } else { in_a_margin(&card.classes[class]) }}</th>
                    {cells.map(|cell| view! { <td class="number">{cell}</td> }).collect_view()}
                </tr>
            }
        };
        Some(view! {
            <table class="sheet per-class">
                <thead><tr>
                    <th>"Class"</th>
                    {heading("Precision")}
                    {heading("Recall")}
                    {heading("F1")}
                    {is_full.then(|| view! {
                        {heading("False-positive rate")}
                        {heading("AUC")}
                        {heading("Average precision")}
                    })}
                    <th class="number">"Rows"</th>
                </tr></thead>
                <tbody>{per_class.iter().enumerate().map(line).collect_view()}</tbody>
            </table>
        })
    }
}
