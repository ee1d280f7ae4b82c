//! The selected rows, one row's packets, and one packet's fields and bytes.

use std::ops::Range;

use leptos::prelude::*;
use pcaplab::experiment::labels::{self, LABEL};
use pcaplab::features::{ROWS, RowKind};
use pcaplab::panels::grid::Rows;
use pcaplab::panels::packet::Dissection;
use pcaplab::panels::selection::Description;
use pcaplab::panels::{Format, Query};
use pcaplab::settings::Choices;

use crate::answers::{ask, content, fact, problem};
use crate::download::DownloadButton;
use crate::messages::Problem;
use crate::panels::grid::GridView;
use crate::state::State;

#[component]
pub fn Drawer() -> impl IntoView {
    let state = State::get();
    let latest = ask::<Description>(state, move || {
        state.selection.read().is_some().then_some(Query::Selected)
    });
    let description = Memo::new(move |_| content(latest));
    let has_packets =
        Memo::new(move |_| description.get().is_some_and(|description| description.has_packets));
    let (row, place) = (RwSignal::new(None::<u32>), RwSignal::new(Some(0)));
    let open = move |picked: Option<u32>| {
        row.set(picked);
        place.set(Some(0));
    };
    Effect::new(move || open(description.get().and_then(|description| description.first_row)));
    let escape = window_event_listener(leptos::ev::keydown, move |event| {
        if event.key() == "Escape" {
            state.selection.set(None);
        }
    });
    on_cleanup(move || escape.remove());

    let row_kind = fact(|overview| overview.row_kind);
    let filter = move || description.get()?.filter.clone();
    let label = move |event| {
        let class = event_target_value(&event);
        if let Some(filter) = filter().filter(|_| !class.trim().is_empty()) {
            let drawn_on = description.get().map(|own| own.drawn_on.clone()).unwrap_or_default();
            state.edit(LABEL.key, |settings| {
                // Without their timeline, automatic rows would no longer be windows.
                if row_kind.get() == Some(RowKind::Windows) {
                    *settings = settings.with(&ROWS, RowKind::Windows.choice().key);
                }
                labels::add_rule(settings, &filter, &drawn_on, class.trim())
            });
        }
    };
    view! {
        <Show when=move || description.read().is_some()>
            <section class="drawer" aria-label="Selection">
                <div class="heading">
                    <p><strong>"Selected"</strong>{move || description.get().map(|description| description.title.clone())}</p>
                    <input type="text" aria-label="Label the selection as" placeholder="Label as…" hidden=move || filter().is_none() on:change=label
                        data-help="Type a class and press Enter. It becomes a rule on the Data page, and the rules become the label." />
                    <DownloadButton format=|| Format::Csv(Rows::Selected) label="CSV" help="Download the selected rows." />
                    <Show when=move || has_packets.get()>
                        <DownloadButton format=|| Format::Capture label="pcap" help="Download the selected rows' packets, for Wireshark." />
                    </Show>
                    <button class="quiet" aria-label="Clear the selection" on:click=move |_| state.selection.set(None)>"✕"</button>
                </div>
                <div class="levels">
                    <section aria-label="Selected rows"><GridView rows=Rows::Selected picked=row on_pick=move |picked| open(Some(picked)) /></section>
                    <Show when=move || has_packets.get() && row.read().is_some()>
                        <section aria-label="Packets">
                            <GridView rows=Signal::derive(move || Rows::PacketsOf(row.get().unwrap_or(0))) picked=place on_pick=move |picked| place.set(Some(picked)) />
                        </section>
                        <Packet query=Signal::derive(move || Some(Query::Packet { row: row.get()?, place: place.get()? })) />
                    </Show>
                </div>
            </section>
        </Show>
    }
}

#[component]
fn Packet(query: Signal<Option<Query>>) -> impl IntoView {
    let latest = ask::<Dissection>(State::get(), move || query.get());
    let lit = RwSignal::new(0..0);
    let fields = move || {
        let packet = content(latest)?;
        let field = move |field: &pcaplab::capture::Field| {
            let bytes = field.bytes.clone();
            view! { <div on:pointerenter=move |_| lit.set(bytes.clone())><dt>{field.name.clone()}</dt><dd>{field.value.clone()}</dd></div> }
        };
        let layers = packet.layers.iter().map(|layer| view! { <h4>{layer.name.clone()}</h4><dl>{layer.fields.iter().map(field).collect_view()}</dl> });
        Some(view! { <h3>{packet.title.clone()}</h3>{layers.collect_view()} })
    };
    let bytes = move || {
        let packet = content(latest)?;
        let hex = |range: Range<usize>| {
            packet
                .bytes
                .iter()
                .take(range.end)
                .skip(range.start)
                .map(|byte| format!("{byte:02x} "))
                .collect::<String>()
        };
        let lit: Range<usize> = lit.get();
        Some(view! { {hex(0..lit.start)}<mark>{hex(lit.clone())}</mark>{hex(lit.end..usize::MAX)} })
    };
    view! {
        <section class="packet" aria-label="One packet">
            <div class="fields" tabindex="0" on:pointerleave=move |_| lit.set(0..0)>{fields}<Problem text=Signal::derive(move || problem(latest)) /></div>
            <code class="bytes" tabindex="0">{bytes}</code>
        </section>
    }
}
