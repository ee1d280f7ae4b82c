//! The controls of the pages that come before the model.

use leptos::prelude::*;
use pcaplab::capture::options;
use pcaplab::experiment::axes::{X, Y};
use pcaplab::experiment::data::WHERE;
use pcaplab::experiment::inputs::{LOG, VOCABULARY, WORDS};
use pcaplab::experiment::labels::clock::CLOCK_OFFSET;
use pcaplab::experiment::labels::timeline::{DATE, END, EVENT_SECONDS, MEANING, READING, START};
use pcaplab::experiment::labels::{BANDS, LABEL, MISSING, PER_CLASS, SAMPLE_SEED, UNIQUE};
use pcaplab::experiment::view::{AMOUNT, BAND, PERIOD, SERIES_STEP, SHOW};
use pcaplab::features::{FEATURES, FILTER, Family, ROWS, SERVER};
use pcaplab::settings::{Choices, Panel, Setting};
use pcaplab::source::series::JOIN;
use pcaplab::table::import;

use crate::answers::fact;
use crate::controls::lists::{NewColumns, Rules};
use crate::controls::{Checklist, Controls, control};
use crate::panels::views::{keys, shown_panels, shows};
use crate::state::State;

#[component]
pub fn DataControls() -> impl IntoView {
    let state = State::get();
    let label = fact(|overview| overview.label.clone());
    let (is_number, has_text) = (
        fact(|overview| overview.has_numeric_label),
        fact(|overview| overview.files.iter().any(|file| file.is_text)),
    );
    let has_packets = fact(|overview| overview.row_kind.is_some());
    let timeline = fact(|overview| overview.timeline.clone());
    let has_bands = Memo::new(move |_| is_number.get() || state.settings.read().is_set(&BANDS));
    let settings = Signal::derive(move || {
        let mut settings: Vec<&Setting> = Vec::new();
        if label.read().starts_with("timeline") {
            let has_ends = timeline.read().as_ref().is_some_and(|own| own.end.is_some());
            settings.extend([&START, &END, &DATE, &CLOCK_OFFSET, &READING]);
            settings.extend(
                [&MEANING, &EVENT_SECONDS].into_iter().filter(|_| !has_bands.get() && !has_ends),
            );
        }
        settings.extend(label.read().starts_with("tuples").then_some(&CLOCK_OFFSET));
        settings.extend(has_bands.get().then_some(&BANDS));
        settings.extend([&PER_CLASS, &MISSING, &SAMPLE_SEED, &UNIQUE]);
        settings.extend(options::SETTINGS.iter().chain([&&JOIN]).filter(|_| has_packets.get()));
        settings.extend(import::SETTINGS.iter().filter(|_| has_text.get()));
        settings
    });
    view! {
        {control(&LABEL)}
        <Show when=move || label.get() == "rules"><Rules /></Show>
        <Controls settings />
    }
}

#[component]
fn Filters() -> impl IntoView {
    let has_packets = fact(|overview| overview.row_kind.is_some());
    view! {
        {control(&FILTER)}
        <Show when=move || has_packets.get()>{control(&SERVER)}</Show>
    }
}

#[component]
pub fn FeatureControls() -> impl IntoView {
    let state = State::get();
    let kind = fact(|overview| overview.row_kind);
    let word_source = fact(|overview| overview.words.clone());
    let settings = Signal::derive(move || {
        let current = state.settings.read();
        let mut settings = kind.get().map(|kind| kind.settings(&current)).unwrap_or_default();
        for family in current.choices::<Family>(&FEATURES) {
            for &setting in kind
                .get()
                .filter(|&kind| family.suits(kind))
                .map_or(&[][..], |kind| family.settings(kind))
            {
                settings
                    .extend(settings.iter().all(|own| own.key != setting.key).then_some(setting));
            }
        }
        settings.extend((word_source.get() != "none").then_some(&VOCABULARY));
        settings
    });
    let has_prose = fact(|overview| overview.has_prose);
    view! {
        <Show when=move || kind.get().is_some()>
            {control(&ROWS)}
        </Show>
        <Filters />
        <Show when=move || kind.get().is_some()>{control(&FEATURES)}</Show>
        <Show when=move || has_prose.get() || word_source.get() != "none">{control(&WORDS)}</Show>
        <Controls settings more=vec![&WHERE]><NewColumns /></Controls>
    }
}

#[component]
pub fn ExploreControls() -> impl IntoView {
    use Panel::*;
    let (has_packets, has_bits) =
        (fact(|overview| overview.row_kind.is_some()), fact(|overview| overview.has_bits));
    let choices = Signal::derive(move || {
        let of_packets = [Protocols, Talkers].into_iter().filter(|_| has_packets.get());
        let panels = [Scatter, Histogram, Cdf, Summary, Timeline, Series, Correlations]
            .into_iter()
            .chain(of_packets);
        panels
            .chain(has_bits.get().then_some(Bitmap))
            .chain([Table])
            .map(Choices::choice)
            .collect::<Vec<_>>()
    });
    let (shown, shows) = (shown_panels(), shows());
    view! {
        <Checklist setting=&SHOW choices usual=Signal::derive(move || keys(&shown.read())) />
        <Show when=move || shows(&[Scatter, Histogram, Cdf, Summary, Series])>{control(&X)}</Show>
        <Show when=move || shows(&[Scatter])>{control(&Y)}</Show>
        <Show when=move || has_packets.get() && shows(&[Timeline, Protocols, Talkers])>{control(&AMOUNT)}</Show>
        <Show when=move || shows(&[Series])>{[&SERIES_STEP, &PERIOD, &BAND].map(control)}</Show>
        {control(&LOG)}
        <Filters />
    }
}
