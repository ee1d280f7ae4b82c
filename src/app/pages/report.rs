//! The report as it will print, with a box for the prose of each part; and what there is to hand in.

use leptos::prelude::*;
use pcaplab::experiment::catalog::SAMPLE;
use pcaplab::experiment::view::{FIGURES, PSEUDONYMS, REPORT_PANELS, WITH_INPUTS};
use pcaplab::handover::saved::Prose;
use pcaplab::panels::report::{Generated, PARTS};
use pcaplab::panels::{Format, Query};
use pcaplab::settings::Choices;

use crate::answers::{ask, content, problem};
use crate::controls::{Checklist, control};
use crate::download::DownloadButton;
use crate::files::FilePicker;
use crate::messages::Problem;
use crate::state::State;

#[component]
pub fn ReportControls() -> impl IntoView {
    let state = State::get();
    let prose = move || Box::new(state.prose.text.get_untracked());
    let has_own_files = move || !state.settings.read().is_set(&SAMPLE);
    view! {
        <div class="hand-in">
            <DownloadButton format=move || Format::Report(prose()) label="HTML report" class="primary" help="One HTML file. To get a PDF, open it and print." />
            <DownloadButton format=move || Format::Package(prose()) label="Package" class="" help="A zip file with the report, the results, the settings and the inputs' digests, which reruns on any machine." />
            <DownloadButton format=|| Format::Python label="Python" class="" help="The table with its split, and a script and a notebook that do the same with pandas and scikit-learn." />
        </div>
        {control(&PSEUDONYMS)}
        <Show when=has_own_files>{control(&WITH_INPUTS)}</Show>
        <p class="caution" hidden=move || !state.settings.read().is_on(&WITH_INPUTS)>{WITH_INPUTS.help}</p>
        <hr />
        <div class="hand-in">
            <DownloadButton format=move || Format::Saved(prose()) label="Save" class="" help="Your settings and your prose, as they are, to go on another day. The captures are not in it." />
            <FilePicker label="Open" />
        </div>
        <p class="note" role="status">{move || state.prose.is_unsaved().then_some("Your text is not saved. It survives a reload, but not closing the tab.")}</p>
        <hr />
        <Checklist setting=&FIGURES choices=REPORT_PANELS.map(|own| own.0.choice()).to_vec() />
    }
}

#[component]
pub fn Paper() -> impl IntoView {
    let text = State::get().prose.text;
    let line = move |class: &'static str,
                     label: &'static str,
                     field: fn(&mut Prose) -> &mut String| {
        view! {
            <input type="text" class=class aria-label=label placeholder=label prop:value=move || std::mem::take(field(&mut text.get()))
                on:input:target=move |event| *field(&mut text.write()) = event.target().value() />
        }
    };
    view! {
        <div class="desk">
            <article class="paper" data-theme="light">
                {line("title", "Title", |prose| &mut prose.title)}
                {line("author", "Your name", |prose| &mut prose.author)}
                {(0..PARTS.len()).map(|place| view! { <Part place /> }).collect_view()}
            </article>
        </div>
    }
}

#[component]
fn Part(place: usize) -> impl IntoView {
    let (state, (title, prompt)) = (State::get(), PARTS[place]);
    let (latest, text) =
        (ask::<Generated>(state, move || Some(Query::ReportPart(place))), state.prose.text);
    let own = Memo::new(move |_| text.read().parts[place].clone());
    view! {
        <section>
            <h2>{format!("{}. {title}", place + 1)}</h2>
            <textarea class="prose" rows="3" aria-label=title placeholder=prompt prop:value=own on:input:target=move |event| text.write().parts[place] = event.target().value()></textarea>
            <div inner_html=move || content(latest).map(|generated| generated.0.clone())></div>
            <Problem text=Signal::derive(move || problem(latest)) />
        </section>
    }
}
