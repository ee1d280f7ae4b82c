//! Opens a saved experiment or a package: asks for its inputs, restores it, and checks its results.

use leptos::prelude::*;
use pcaplab::base::Notice;
use pcaplab::experiment::audit::LOOKS;
use pcaplab::experiment::catalog::SAMPLE;
use pcaplab::experiment::widget::FILE;
use pcaplab::handover::archive::Opened;
use pcaplab::handover::rerun::{Found, Restored, Search, Verdict};
use pcaplab::panels::{Query, Question};

use crate::answers::{ask, content, problem};
use crate::files::{self, FilePicker};
use crate::messages::Problem;
use crate::state::State;

/// Returns what takes a package's results, and says whether they come out again.
pub fn verifier(state: State) -> WriteSignal<Option<String>> {
    let (waiting, set_waiting) = signal(None::<String>);
    let slot = state.connection.open(move |answer, _| match answer.map(Verdict::try_from) {
        Ok(Ok(Verdict { matches: true, summary, .. })) => state.say(Notice::note(summary)),
        Ok(verdict) => {
            verdict.into_iter().for_each(|verdict| state.say(Notice::warning(verdict.summary)))
        }
        Err(problem) => {
            state.say(Notice::warning(format!("The package could not be rerun. {problem}")))
        }
    });
    Effect::new(move || {
        if let Some(results) = waiting.get().filter(|_| !state.library.is_loading()) {
            set_waiting.set(None);
            let question = Question {
                experiment: untrack(|| state.experiment()),
                selection: None,
                query: Query::Verdict(results),
            };
            state.connection.ask(slot, question);
        }
    });
    set_waiting
}

#[component]
pub fn Opening(opened: Opened, verify: WriteSignal<Option<String>>) -> impl IntoView {
    let state = State::get();
    let Opened { saved, results } = opened;
    let sample = saved.parsed_settings().0.get(&SAMPLE).to_string();
    if !sample.is_empty() {
        state.set(SAMPLE.key, &sample);
    }
    let latest = ask::<Search>(state, move || {
        (!state.library.is_loading()).then(|| Query::Search(Box::new(saved.clone())))
    });
    let is_package = results.is_some();
    Effect::new(move |_| {
        let Restored { settings, complaints, prose, files } = content(latest)?.restored.clone()?;
        untrack(|| {
            state.opening.set(None);
            if prose != state.prose.text.get() && !state.prose.may_be_replaced() {
                return;
            }
            complaints.into_iter().for_each(|complaint| {
                state.say(Notice::warning(format!("In the saved experiment, {complaint}")))
            });
            state.prose.replace(prose);
            state.looks.update(|looks| *looks = settings.whole(&LOOKS).max(*looks));
            state.selection.set(None);
            // The files at hand are its inputs, wherever they first came from.
            let mut settings = settings.with(&LOOKS, 0);
            if state.library.has_dropped() {
                settings.reset(&FILE);
            }
            state.settings.set(settings);
            files::keep_only(state, &files);
            verify.set(results.clone());
        });
        Some(())
    });
    let inputs = move || {
        let search = content(latest).filter(|search| search.restored.is_none())?;
        let input = |(name, found): &(String, Found)| {
            let (class, word) = match found {
                Found::Here => ("flag", "is here"),
                Found::Changed => ("flag warning", "has changed since: its SHA-256 is another"),
                Found::Missing => ("flag remark", "is needed"),
            };
            view! { <li class=class><span><code>{name.clone()}</code>" "{word}</span></li> }
        };
        let strangers = search.strangers.iter().filter(|_| !state.settings.read().is_set(&SAMPLE));
        let stranger = |name: &String| view! { <li class="flag warning"><span><code>{name.clone()}</code>" has changed, or is not one of its inputs"</span></li> };
        Some(
            view! { <ul class="inputs">{search.inputs.iter().map(input).collect_view()}{strangers.map(stranger).collect_view()}</ul> },
        )
    };
    view! {
        <div class="start opening">
            <h1>{if is_package { "Drop this package's inputs" } else { "Drop this experiment's inputs" }}</h1>
            <p class="lead">"It holds their digests, and not the files. They are recognised by their content, under any name."</p>
            <section class="drop-zone">
                {inputs}
                <Problem text=Signal::derive(move || problem(latest)) />
                <FilePicker label="Choose files" is_primary=true />
                <button class="quiet" on:click=move |_| state.opening.set(None)>"Do not open it"</button>
            </section>
        </div>
    }
}
