//! The first screen.

use leptos::prelude::*;
use pcaplab::base::words::shorten;
use pcaplab::experiment::catalog::{self, SAMPLE};
use pcaplab::experiment::link;
use pcaplab::settings::{Choice, Choices};
use pcaplab::source::samples::{SAMPLES, Sample};
use pcaplab::source::toys::Toy;

use crate::files::FilePicker;
use crate::state::State;

#[component]
pub fn Start() -> impl IntoView {
    let state = State::get();
    let card = move |sample: &&'static Sample| {
        let settings = link::parse(sample.settings).0.with(&SAMPLE, sample.key);
        // Settings that were chosen in the address are kept.
        let open = move |_| {
            let chosen = state.settings.get();
            state.settings.set(catalog::read(settings.iter().chain(chosen.iter())).0);
        };
        view! {
            <button class="sample" on:click=open>
                <strong>{sample.title}</strong>
                <span>{sample.description}</span>
            </button>
        }
    };
    let kept = move || {
        let settings = state.settings.read();
        let pairs = settings.iter().filter(|(key, _)| {
            catalog::stage_of(key) < catalog::Stage::View && !settings.is_set(&SAMPLE)
        });
        shorten(&Vec::from_iter(pairs.map(|(key, value)| format!("{key}={value}"))).join("  "), 200)
    };
    let toy = move |toy: &'static Choice| view! { <button on:click=move |_| state.set(SAMPLE.key, toy.key)>{toy.label}</button> };
    view! {
        <div class="start" class:waiting=move || state.library.is_loading()>
            <h1>"See what a model learns from network traffic"</h1>
            <p class="lead">"Everything runs in this tab. Your files never leave your computer."</p>
            <p class="in-force" hidden=move || kept().is_empty()>
                <span>"These settings are waiting for your files: "<code>{kept}</code></span>
                <button class="quiet" on:click=move |_| state.settings.set(Default::default())>"Clear"</button>
            </p>
            <p class="in-force" hidden=move || state.prose.text.read().is_empty()>"Your report's text is kept. Drop its files again to go on."</p>
            <section class="drop-zone">
                <svg viewBox="0 0 160 72" aria-hidden="true">
                    <path class="edge" d="M62 70 98 2" />
                    <g class="first">
                        <circle cx="14" cy="44" r="5" /><circle cx="30" cy="18" r="5" /><circle cx="36" cy="56" r="5" />
                        <circle cx="48" cy="34" r="5" /><circle cx="66" cy="14" r="5" />
                    </g>
                    <path class="second" d="m92 50 6 11H86zm18-24 6 11h-12zm12 24 6 11h-12zm12-40 6 11h-12zm13 25 6 11h-12z" />
                </svg>
                <h2>"Drop captures anywhere on this page"</h2>
                <p>"Two or more give a tree that tells them apart. One gives its clusters."</p>
                <FilePicker label="Choose files" is_primary=true />
                <p class="formats">"pcap, pcapng, Wireshark's CSV export, CSV, ARFF and Zeek logs, gzipped or not"</p>
            </section>
            <h2 class="or">"No capture at hand?"</h2>
            <div class="samples">{SAMPLES.iter().map(card).collect_view()}</div>
            <p class="toys">"Or play with made-up points:"{Toy::CHOICES.iter().map(toy).collect_view()}</p>
            <h2 class="or">"Or follow the course, fifteen minutes at a time"</h2>
            <crate::lessons::Contents />
        </div>
    }
}
