//! The audit's findings: in brief beside the scores, and in full on their own page.

use leptos::prelude::*;
use pcaplab::base::words::{count, decimals};
use pcaplab::base::{Notice, Severity};
use pcaplab::experiment::audit::{Audit, FINDING, Finding, Fix};
use pcaplab::experiment::view::PAGE;
use pcaplab::panels::Query;
use pcaplab::plot::Target;

use crate::answers::{ask, content, problem};
use crate::messages::Problem;
use crate::state::State;

/// It is asked for only once everything else is on screen.
#[component]
pub fn AuditSummary() -> impl IntoView {
    let state = State::get();
    let latest = ask::<Audit>(state, move || {
        (!state.is_busy()).then_some(Query::Audit { is_thorough: false })
    });
    let last = Memo::new(move |last: Option<&Option<_>>| {
        latest.get().map_or(last.cloned().flatten(), Result::ok)
    });
    let open = move |check: &str| {
        state.set(PAGE.key, "audit");
        state.set(FINDING.key, check);
    };
    let lines = move || {
        let audit: std::sync::Arc<Audit> = last.get()?;
        let warning = |finding: &Finding| {
            let check = finding.check.clone();
            view! { <button class="flag warning" data-help=finding.text.clone() on:click=move |_| open(&check)>{finding.title.clone()}</button> }
        };
        let (warnings, notes) =
            (audit.warnings().count(), audit.findings.len() - audit.warnings().count());
        let calm = if notes == 0 {
            "The audit found nothing".into()
        } else {
            format!("The audit has no warning, and {}", count(notes, "note"))
        };
        Some(view! {
            {audit.warnings().map(warning).collect_view()}
            {(warnings == 0).then(|| view! { <button class="flag" on:click=move |_| open("")>{calm}</button> })}
        })
    };
    view! { <section class="audit-summary" aria-label="Audit" aria-busy=move || latest.read().is_none().to_string()>{lines}</section> }
}

#[component]
pub fn Findings() -> impl IntoView {
    let state = State::get();
    let (latest, chosen) =
        (ask::<Audit>(state, || Some(Query::Audit { is_thorough: true })), state.value(&FINDING));
    let audit = Memo::new(move |_| content(latest));
    let card = move |finding: &Finding, audit: &Audit| {
        let (check, checks) = (
            finding.check.clone(),
            Vec::from_iter(audit.findings.iter().map(|own| own.check.clone())),
        );
        let is_shown = Memo::new({
            let check = check.clone();
            move |_| *checks.iter().find(|own| **own == chosen.get()).unwrap_or(&checks[0]) == check
        });
        let is_warning = finding.severity == Severity::Warning;
        view! {
            <li class:warning=is_warning class:shown=is_shown data-check=finding.check.clone()>
                <button class="flag" class:warning=is_warning class:remark=!is_warning aria-pressed=move || is_shown.get().to_string() on:click=move |_| state.set(FINDING.key, &check)>
                    <span class="unseen">{if is_warning { "Warning: " } else { "Note: " }}</span>{finding.title.clone()}
                </button>
                <p>{finding.text.clone()}</p>
                {finding.fix.clone().map(|fix| view! { <FixButton fix measure=audit.measure.clone() /> })}
            </li>
        }
    };
    let caption = move || {
        audit.get().map(|audit| match audit.warnings().count() {
            0 => "Nothing is likely to have inflated this score. Notes are what holds of most first experiments.".into(),
            warnings => format!("{}: what has likely inflated this score. Click a finding for its picture.", count(warnings, "warning")),
        })
    };
    view! {
        <div class="heading"><p><strong>"Findings"</strong><span class="caption">{caption}</span></p></div>
        <div class="scrolls" tabindex="0">
            <ul class="findings">{move || audit.get().map(|audit| audit.findings.iter().map(|finding| card(finding, &audit)).collect_view())}</ul>
            <Problem text=Signal::derive(move || problem(latest)) />
        </div>
    }
}

#[component]
fn FixButton(fix: Fix, measure: String) -> impl IntoView {
    let state = State::get();
    let format = decimals(fix.after.into_iter().chain([fix.before]));
    let change =
        fix.after.map(|after| format!("{measure} {} → {}", format(fix.before), format(after)));
    let (label, said) = (fix.label.clone(), change.clone());
    let apply = move |_| {
        state.activate(Target::Set(fix.settings.clone()));
        said.iter().for_each(|change| state.say(Notice::note(format!("{}: {change}.", fix.label))));
    };
    view! { <div class="fix"><button on:click=apply>{label}</button><span>{change.unwrap_or("leaves nothing to score".into())}</span></div> }
}
