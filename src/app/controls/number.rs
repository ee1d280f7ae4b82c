use leptos::prelude::*;
use pcaplab::base::Unit;
use pcaplab::settings::{Range, Setting, UNSET};

use crate::state::State;

/// A number that can be typed, over a slider if its range has one.
#[component]
pub fn Number(
    setting: &'static Setting,
    range: Range,
    /// What is in force, as the setting would spell it.
    #[prop(into)]
    value: Signal<String>,
) -> impl IntoView {
    let state = State::get();
    let typed = move || {
        // A refused value must not stay in the box.
        state.settings.track();
        Some(value.get()).filter(|value| value != UNSET).unwrap_or_default()
    };
    let unit = match range.unit {
        Unit::Seconds => "s",
        Unit::Bytes => "B",
        _ => "",
    };
    view! {
        <div class="control number" data-help=setting.help>
            <label for=state.id(setting)>{setting.label}</label>
            <span class="value">
                <input id=state.id(setting) type="text" inputmode="decimal" autocomplete="off" placeholder=range.unset prop:value=typed
                    on:change:target=move |event| state.set(setting.key, &event.target().value()) />
                {move || (value.get() != UNSET).then_some(unit)}
            </span>
            {range.slider.map(|_| view! { <Slider setting range value /> })}
        </div>
    }
}

#[component]
fn Slider(setting: &'static Setting, range: Range, value: Signal<String>) -> impl IntoView {
    let state = State::get();
    let stops = StoredValue::new(range.stops());
    // Where the stops are whole numbers in a row, the slider's own value is the setting's.
    let first = if range.is_whole && !range.is_logarithmic {
        range.slider.map_or(0, |(from, _)| from as usize)
    } else {
        0
    };
    let position = move || {
        let number = value.read().parse::<f64>().ok();
        let distance = |stop: &Option<f64>| match (stop, number) {
            (Some(stop), Some(number)) => (stop - number).abs(),
            (None, None) => 0.0,
            _ => f64::INFINITY,
        };
        let stops = stops.read_value();
        first
            + (0..stops.len())
                .min_by(|&a, &b| distance(&stops[a]).total_cmp(&distance(&stops[b])))
                .unwrap_or(0)
    };
    let slide = move |event| {
        let stop = event_target_value(&event)
            .parse::<usize>()
            .ok()
            .and_then(|place| stops.read_value().get(place - first).copied());
        stop.inspect(|stop| {
            state.set(setting.key, &stop.map_or(UNSET.into(), |number| number.to_string()))
        });
    };
    let spoken = move || {
        range.unset.filter(|_| value.get() == UNSET).map_or_else(|| value.get(), String::from)
    };
    view! {
        <input type="range" aria-label=setting.label aria-valuetext=spoken min=first max=first + stops.read_value().len() - 1 prop:value=position on:input=slide />
    }
}
