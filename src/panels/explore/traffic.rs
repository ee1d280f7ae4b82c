//! Which protocols and which hosts make up the traffic.

use indexmap::IndexMap;

use super::Scene;
use crate::base::words::{list, percent, thousands};
use crate::base::{NONE, Pace, Result, Unit};
use crate::capture::Capture;
use crate::experiment::view::{AMOUNT, Amount};
use crate::plot::bars::{self, Bar};
use crate::plot::{Figure, Size, Target};
use crate::refuse;

pub async fn protocols(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let keys = |capture: &Capture, index: u32| [capture.packet(index).protocol.into(), NONE];
    let describe =
        |capture: &Capture, code: u32, _| (capture.protocols[code].clone(), String::new());
    let (figure, scope) = draw(scene, size, "protocol", keys, describe).await?;
    Ok(Figure {
        title: "Protocol mix".into(),
        caption: format!("{scope} by topmost protocol."),
        ..figure
    })
}

pub async fn talkers(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let keys = |capture: &Capture, index: u32| match capture.packet(index) {
        packet if packet.src == packet.dst => [packet.src, NONE],
        packet => [packet.src, packet.dst],
    };
    let describe = |capture: &Capture, code: u32, packet: u32| {
        let (address, conversations) =
            (capture.addresses[code].to_string(), &capture.conversations);
        let name = conversations
            .server_names
            .get(conversations.server_code(packet))
            .filter(|name| **name != address && !conversations.is_local(code));
        (address, name.cloned().unwrap_or_default())
    };
    let (figure, scope) = draw(scene, size, "addr", keys, describe).await?;
    Ok(Figure {
        title: "Top talkers".into(),
        caption: format!("{scope} sent or received by each address."),
        ..figure
    })
}

/// Adds each packet up under its `keys`, which are codes in its capture. `describe` gives a code's
/// value of `field` and a friendlier name, from one of its packets.
async fn draw(
    scene: &Scene<'_>,
    size: Size,
    field: &str,
    keys: impl Fn(&Capture, u32) -> [u32; 2],
    describe: impl Fn(&Capture, u32, u32) -> (String, String),
) -> Result<(Figure, String)> {
    let (files, dataset, legend) =
        (scene.run.files().await?, &scene.labelled.dataset, scene.class_legend());
    if !dataset.has_packets() {
        refuse!("This needs packets, and these rows come from a table.");
    }
    let in_bytes = scene.run.settings.choice::<Amount>(&AMOUNT) == Amount::Bytes;
    let rows = scene
        .selected
        .as_ref()
        .map_or_else(|| dataset.all_rows(), |selected| selected.rows.clone());
    let (inputs, mut pace, mut total) = (files.inputs(), Pace::default(), 0.0);
    // By file, code and class: the amount, and a packet.
    let mut sums: IndexMap<(u32, u32, u32), (f64, u32), rustc_hash::FxBuildHasher> =
        IndexMap::default();
    for &row in &rows {
        let file = dataset.origins[row as usize].file;
        let capture = inputs[file as usize].capture;
        for &index in dataset.packets(row) {
            let amount = if in_bytes { capture.packet(index).wire_len.into() } else { 1.0 };
            for code in keys(capture, index).into_iter().filter(|&code| code != NONE) {
                sums.entry((file, code, scene.labelled.codes[row as usize]))
                    .or_insert((0.0, index))
                    .0 += amount;
            }
            total += amount;
        }
        pace.spend(30 * dataset.packets(row).len()).await;
    }
    let mut lines: IndexMap<String, (String, Vec<f64>), rustc_hash::FxBuildHasher> =
        IndexMap::default();
    for ((file, code, class), (amount, packet)) in sums {
        let (value, name) = describe(inputs[file as usize].capture, code, packet);
        let place = legend
            .iter()
            .position(|entry| entry.series == crate::plot::Series::Class(class))
            .unwrap_or(0);
        lines.entry(value).or_insert_with(|| (name, vec![0.0; legend.len()])).1[place] += amount;
        pace.spend(200).await;
    }
    lines.sort_by_cached_key(|_, (_, amounts)| {
        std::cmp::Reverse(amounts.iter().sum::<f64>() as u64)
    });

    let format = |amount: f64| {
        if in_bytes { Unit::Bytes.format(amount) } else { thousands(amount as usize) }
    };
    let bar = |(value, (name, amounts)): (&String, &(String, Vec<f64>))| {
        let sum: f64 = amounts.iter().sum();
        let classes = || legend.iter().zip(amounts).filter(|(_, amount)| **amount > 0.0);
        let by_class: String = classes()
            .take(12)
            .map(|(entry, &amount)| format!("\n{}: {}", entry.name, format(amount)))
            .collect();
        Bar {
            name: if name.is_empty() { value.clone() } else { format!("{name} ({value})") },
            parts: classes().map(|(entry, &amount)| (amount, entry.series.into())).collect(),
            value: format!("{} · {}", format(sum), percent(sum / total)),
            target: Target::equal(field, value),
            tip: format!("{value} {name}{by_class}"),
        }
    };
    let bars: Vec<Bar> = lines.iter().take(bars::capacity(size)).map(bar).collect();
    let mut figure = bars::draw(size, &bars, &legend);
    figure.summary = format!(
        "The largest are {}.",
        list(&bars.iter().map(|bar| format!("{} ({})", bar.name, bar.value)).collect::<Vec<_>>())
    );
    let whose = if scene.selected.is_some() { "the selection's " } else { "" };
    Ok((
        figure,
        format!(
            "The top {} of {}: {whose}{}",
            bars.len(),
            thousands(lines.len()),
            if in_bytes { "bytes" } else { "packets" }
        ),
    ))
}
