//! A model's scores: the headline, the confusion matrix, and each class.

use leptos::prelude::*;
use pcaplab::base::Unit;
use pcaplab::base::words::{count, percent, thousands};
use pcaplab::evaluate::{ClassScores, Classification};
use pcaplab::experiment::scores::{ClusterScores, NumberScores, Parts, Scores};
use pcaplab::panels::scores::Scorecard;
use pcaplab::plot::{Series, Target};
use pcaplab::settings::Choices;

use super::Marker;
use crate::answers::{content, problem, scorecard};
use crate::help::Term;
use crate::messages::Problem;
use crate::state::State;

/// A larger matrix cannot be read.
const MOST_CLASSES: usize = 40;

pub fn decimal(score: f64) -> String {
    match score {
        _ if score.is_nan() => "–".into(),
        _ if score.abs() >= 1000.0 => Unit::Plain.format(score),
        // Only a perfect score reads as one.
        _ if (0.995..1.0).contains(&score) => format!("{:.4}", score.min(0.9999)),
        _ => format!("{score:.2}"),
    }
}

struct Fact {
    name: &'static str,
    help: &'static str,
    value: String,
}

fn fact(name: &'static str, value: String, help: &'static str) -> Fact {
    Fact { name, help, value }
}

/// The heading, the two scores shown large, and the rest.
type Facts = (String, Vec<Fact>);

fn class_facts(parts: &Parts<Classification>) -> Facts {
    let (part, live) = parts.live();
    let facts = vec![
        fact("Accuracy", decimal(live.accuracy), "The share of rows that got the right class."),
        fact(
            "Baseline",
            decimal(parts.baseline.accuracy),
            "The accuracy of always answering with the commonest class. A model has to beat this.",
        ),
        fact(
            "Balanced accuracy",
            decimal(live.balanced_accuracy),
            "The mean of each class's recall, so that rare classes count as much as common ones.",
        ),
        fact(
            "Training accuracy",
            decimal(parts.training.accuracy),
            "On the rows that it learnt from. Far above the validation score, it means overfitting.",
        ),
    ];
    (part.choice().label.into(), facts)
}

fn number_facts(parts: &Parts<NumberScores>) -> Facts {
    const R2: &str =
        "The share of the variation that is explained. 1 is perfect; 0 is no better than the mean.";
    let (part, live) = parts.live();
    let mut facts = vec![
        fact(
            if live.on_logs.is_some() { "R² of logs" } else { "R²" },
            decimal(live.fitted().r2),
            R2,
        ),
        fact(
            "RMSE",
            live.unit.format(live.plain.rmse),
            "The root of the mean squared error: a typical miss, in which large ones weigh more.",
        ),
        fact(
            "Baseline RMSE",
            live.unit.format(parts.baseline.plain.rmse),
            "The RMSE of always answering with the training rows' mean.",
        ),
        fact("Mean absolute error", live.unit.format(live.plain.mae), "The mean size of a miss."),
    ];
    facts
        .extend(live.on_logs.as_ref().map(|_| fact("R² without logs", decimal(live.plain.r2), R2)));
    facts.push(fact(
        "Training R²",
        decimal(parts.training.fitted().r2),
        "On the rows that it learnt from. Far above the validation score, it means overfitting.",
    ));
    (part.choice().label.into(), facts)
}

fn cluster_facts(scores: &ClusterScores) -> Facts {
    let mut facts = vec![
        fact(
            "Silhouette",
            decimal(scores.silhouette),
            "From -1 to 1: how much nearer rows are to their own cluster than to the next. Above 0.5 is clear structure.",
        ),
        fact("Clusters", scores.sizes.len().to_string(), "How many groups there are."),
    ];
    facts.extend(scores.inertia.map(|inertia| {
        fact(
            "Inertia",
            Unit::Plain.format(inertia),
            "The sum of squared distances from rows to their centres.",
        )
    }));
    if let Some(agreement) = &scores.agreement {
        facts.push(fact(
            "Purity",
            decimal(agreement.purity),
            "The share of rows that are of their cluster's commonest class.",
        ));
        facts.push(fact(
            "Adjusted Rand",
            decimal(agreement.adjusted_rand),
            "How well clusters and classes agree: 1 is perfectly, 0 is by chance.",
        ));
    }
    if scores.silhouette_rows < scores.rows {
        facts.push(fact(
            "Silhouette's sample",
            thousands(scores.silhouette_rows),
            "It compares every row with every other, so it is taken on this many.",
        ));
    }
    ("Clustering".into(), facts)
}

#[component]
pub fn Headline() -> impl IntoView {
    let latest = scorecard();
    let body = move || {
        let card = content(latest)?;
        let ((title, facts), rows) = match &card.scores {
            Scores::Classes(parts) => (class_facts(parts), parts.live().1.rows),
            Scores::Numbers(parts) => (number_facts(parts), parts.live().1.plain.rows),
            Scores::Clusters(scores) => (cluster_facts(scores), scores.rows),
        };
        let fact = |Fact { name, help, value }| view! { <div data-score=name><dt><Term help>{name}</Term></dt><dd>{value}</dd></div> };
        Some(view! {
            <section class="headline">
                <h2>{title}<small>{count(rows, &card.noun)}</small></h2>
                <dl>{facts.into_iter().map(fact).collect_view()}</dl>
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
        Some(match &card.scores {
            Scores::Classes(parts) => matrix(state, &card, &parts.live().1.confusion, false),
            Scores::Clusters(ClusterScores { agreement: Some(agreement), .. }) => {
                matrix(state, &card, &agreement.counts, true)
            }
            Scores::Clusters(scores) => {
                matrix(state, &card, std::slice::from_ref(&scores.sizes), true)
            }
            Scores::Numbers(_) => return None,
        })
    }
}

fn matrix(state: State, card: &Scorecard, counts: &[Vec<usize>], of_clusters: bool) -> AnyView {
    if counts.len() > MOST_CLASSES {
        return view! { <p class="note">{format!("A matrix of {} is too large to show.", count(counts.len(), "class"))}</p> }.into_any();
    }
    let columns = counts.first().map_or(0, Vec::len);
    let column_name = |column: usize| {
        if of_clusters { format!("cluster {}", column + 1) } else { card.classes[column].clone() }
    };
    let heading = |column: usize| {
        let series =
            if of_clusters { Series::Cluster(column as u32) } else { Series::Class(column as u32) };
        view! { <th scope="col" data-help=column_name(column)><Marker series /><span class="unseen">{column_name(column)}</span></th> }
    };
    let line = |(class, cells): (usize, &Vec<usize>)| {
        let total: usize = cells.iter().sum();
        let cell = |(column, &rows): (usize, &usize)| {
            let (own, other, share) =
                (class as u32, column as u32, rows as f64 / total.max(1) as f64);
            let target = if of_clusters {
                Target::Overlap { class: own, cluster: other }
            } else {
                Target::Cell { actual: own, predicted: other }
            };
            let verb = if of_clusters { "in" } else { "predicted as" };
            let help = format!(
                "{} of {} ({}) {verb} {}",
                count(rows, &card.noun),
                card.classes[class],
                percent(share),
                column_name(column)
            );
            let is_pressed = Signal::derive({
                let target = target.clone();
                move || state.is_selected(&target).to_string()
            });
            let is_strong = share > 0.6;
            let button = view! {
                <button aria-label=help.clone() aria-pressed=is_pressed data-help=help class:wrong=!of_clusters && class != column class:strong=is_strong
                    style=format!("--share:{share:.2}") on:click=move |_| state.activate(target.clone())>
                    {if rows < 10_000 { rows.to_string() } else { format!("{}k", rows / 1000) }}
                </button>
            };
            view! { <td>{(rows > 0).then_some(button)}</td> }
        };
        view! {
            <tr>
                <th scope="row" title=card.classes[class].clone()><Marker series=Series::Class(class as u32) />{card.classes[class].clone()}</th>
                {cells.iter().enumerate().map(cell).collect_view()}
            </tr>
        }
    };
    let (title, axes) = if of_clusters {
        ("Clusters", "by class")
    } else {
        ("Confusion matrix", "actual ↓ predicted →")
    };
    let is_dense = columns > 8;
    view! {
        <section class="confusion" class:dense=is_dense style=format!("--columns:{columns}")>
            <h2>{title}<small>{axes}</small></h2>
            <table>
                <thead><tr><td></td>{(0..columns).map(heading).collect_view()}</tr></thead>
                <tbody>{counts.iter().enumerate().map(line).collect_view()}</tbody>
            </table>
        </section>
    }
    .into_any()
}

#[component]
pub fn PerClass() -> impl IntoView {
    let latest = scorecard();
    move || {
        let card = content(latest)?;
        let Scores::Classes(parts) = &card.scores else { return None };
        let line = |(class, scores): (usize, &ClassScores)| {
            let cells = [
                decimal(scores.precision),
                decimal(scores.recall),
                decimal(scores.f1),
                thousands(scores.rows),
            ];
            view! {
                <tr>
                    <th scope="row"><Marker series=Series::Class(class as u32) />{card.classes[class].clone()}</th>
                    {cells.map(|cell| view! { <td class="number">{cell}</td> }).collect_view()}
                </tr>
            }
        };
        Some(view! {
            <table class="sheet per-class">
                <thead><tr>
                    <th>"Class"</th>
                    <th class="number"><Term help="Of the rows given this class, the share that belong to it. A dash means that none was.">"Precision"</Term></th>
                    <th class="number"><Term help="Of the rows of this class, the share that were found.">"Recall"</Term></th>
                    <th class="number"><Term help="The harmonic mean of precision and recall: high only if both are.">"F1"</Term></th>
                    <th class="number">"Rows"</th>
                </tr></thead>
                <tbody>{parts.live().1.per_class.iter().enumerate().map(line).collect_view()}</tbody>
            </table>
        })
    }
}
