//! Clusters as labels. The clustering is frozen when it is adopted, with the files that it was made
//! from, so other models can then learn it, and its names stay with their traffic.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{CLASS_FROM, CLASS_TO, LABEL};
use crate::base::words::list;
use crate::base::{NONE, Notice, Order, Result};
use crate::experiment::catalog::{self, Stage};
use crate::experiment::data::toy;
use crate::experiment::files::Files;
use crate::experiment::{Run, link, variants};
use crate::refuse;
use crate::settings::{Setting, Settings};
use crate::source::series::Part;
use crate::table::{Column, Dataset, Origin};

pub const CLUSTERING: Setting = Setting::text("clustering", "Clustering")
    .help(
        "With label=clusters, the settings of the clustering that gives the labels, as in a link.",
    )
    .private();
pub const CLUSTERED_FILE: Setting = Setting::text("clustered_file.#", "Clustered file")
    .help("A file that this clustering was made from. Without any, it is made from all.")
    .private();

pub fn name(cluster: u32) -> String {
    if cluster == NONE { "noise".into() } else { format!("cluster {}", cluster + 1) }
}

/// Whether the labels already are the clusters that these settings make of these files.
pub fn is_adopted(settings: &Settings, files: &[String]) -> bool {
    let without_labels = |mut settings: Settings| {
        settings.retain(|key| catalog::stage_of(key) != Stage::Labels);
        variants::frozen(&settings)
    };
    let clustered = settings.indexed(&CLUSTERED_FILE);
    settings.get(&LABEL) == "clusters"
        && (clustered.is_empty() || clustered.iter().map(|own| own.1).eq(files))
        && without_labels(link::parse(settings.get(&CLUSTERING)).0)
            == without_labels(settings.clone())
}

/// Names a cluster of the clustering that `settings` make of `files`, and makes the clusters the labels.
pub fn adopt(settings: &mut Settings, files: &[String], cluster: u32, class: &str) {
    if !is_adopted(settings, files) {
        *settings = settings.with(&CLUSTERING, variants::frozen(settings)).with(&LABEL, "clusters");
        settings.retain(|key| !key.starts_with("class."));
        settings.reset(&CLUSTERED_FILE);
        for (index, file) in files.iter().enumerate() {
            settings.set_key(&CLUSTERED_FILE, &CLUSTERED_FILE.key_at(index), file).ok();
        }
    }
    settings.set_entry(&CLASS_FROM, &name(cluster), &CLASS_TO, class).ok();
}

pub(super) async fn label(run: &Run<'_>, files: &Files, dataset: &mut Dataset) -> Result<Column> {
    let frozen = frozen_run(run, files)?;
    let fit = frozen.fit().await?;
    let clustered = frozen.labelled().await?;
    let clustered_files = frozen.files().await?;
    let mut memories: IndexMap<&str, Memory, FxBuildHasher> = IndexMap::default();
    let parts_then = Vec::from_iter(clustered_files.data.iter().map(|source| source.parts()));
    for (&row, cluster) in fit.prepared.rows.iter().zip(fit.model.clusters().unwrap_or_default()) {
        let origin = &clustered.dataset.origins[row as usize];
        let parts = &parts_then[origin.file as usize];
        for (file, place) in places(&clustered.dataset, row, parts) {
            memories.entry(file).or_default().set(place, cluster);
        }
        if clustered.dataset.has_packets() && origin.packets.is_empty() {
            let windows = &mut memories.entry(parts[0].name).or_default().empty_windows;
            windows.push((origin.time_ns, origin.end_ns, cluster));
        }
    }
    memories.values_mut().for_each(|memory| memory.empty_windows.order_by(|own| own.0));

    let parts_now = Vec::from_iter(files.data.iter().map(|source| source.parts()));
    let names_now = parts_now.iter().flatten().map(|part| part.name);
    let unseen = Vec::from_iter(names_now.filter(|name| clustered_files.id(name).is_none()));
    if !unseen.is_empty() {
        dataset.notices.push(Notice::warning(format!(
            "The clusters were named without {}, so its traffic has no label. The clusters on screen are made anew, and naming one of them replaces the old names.",
            list(&unseen)
        )));
    }
    let of_row = |(row, origin): (u32, &Origin)| {
        let parts = &parts_now[origin.file as usize];
        if dataset.has_packets() && origin.packets.is_empty() {
            return parts.iter().find_map(|part| memories.get(part.name)?.of_empty_window(origin));
        }
        // That of most of its packets; of equals, the first met.
        let mut counts: IndexMap<u32, usize, FxBuildHasher> = IndexMap::default();
        let known =
            places(dataset, row, parts).filter_map(|(file, place)| memories.get(file)?.get(place));
        known.for_each(|cluster| *counts.entry(cluster).or_default() += 1);
        Some(counts.into_iter().rev().max_by_key(|own| own.1)?.0)
    };
    Ok(Column::texts(
        "",
        (0..).zip(dataset.origins.iter()).map(|row| of_row(row).map(name)).collect(),
    ))
}

/// The file and the place in it of each of a row's packets, or of the row itself in a table.
fn places<'a>(
    dataset: &Dataset,
    row: u32,
    parts: &[Part<'a>],
) -> impl Iterator<Item = (&'a str, usize)> {
    let record = dataset.origins[row as usize].record as usize;
    let of_packet = |&index: &u32| {
        let part = &parts[parts.partition_point(|part| part.packets.end <= index)];
        (part.name, part.row(index) as usize)
    };
    let of_table = (!dataset.has_packets()).then_some((parts[0].name, record));
    dataset.packets(row).iter().map(of_packet).chain(of_table)
}

/// The experiment as it was when its clusters were named.
fn frozen_run<'a>(run: &Run<'a>, files: &Files) -> Result<Run<'a>> {
    if !run.settings.is_set(&CLUSTERING) {
        refuse!(
            "No cluster has a name yet. Choose a clustering as the model, and name one under Descriptions."
        );
    }
    let mut frozen = run.with_settings(link::parse(run.settings.get(&CLUSTERING)).0);
    let names = Vec::from_iter(run.settings.indexed(&CLUSTERED_FILE).into_iter().map(|own| own.1));
    if names.is_empty() || toy(&frozen.settings).is_some() {
        return Ok(frozen);
    }
    let missing = Vec::from_iter(names.iter().filter(|name| files.id(name).is_none()));
    if !missing.is_empty() {
        refuse!(
            "The named clusters were made with {}, and cannot be found without it. Drop it again, or choose another label under Data.",
            list(&missing)
        );
    }
    let ids = Vec::from_iter(names.iter().filter_map(|name| files.id(name)));
    frozen.files.retain(|id| ids.contains(id));
    Ok(frozen)
}

/// The clusters of one file's traffic, whatever rows it is now cut into.
#[derive(Default)]
struct Memory {
    /// By the place of a packet, or of a row in a table.
    clusters: Vec<Option<u32>>,
    /// The start, end and cluster of each window without packets.
    empty_windows: Vec<(i64, i64, u32)>,
}

impl Memory {
    fn set(&mut self, place: usize, cluster: u32) {
        self.clusters.resize(self.clusters.len().max(place + 1), None);
        self.clusters[place] = Some(cluster);
    }

    fn get(&self, place: usize) -> Option<u32> {
        *self.clusters.get(place)?
    }

    fn of_empty_window(&self, origin: &Origin) -> Option<u32> {
        let next = self.empty_windows.partition_point(|own| own.1 <= origin.time_ns);
        Some(self.empty_windows.get(next).filter(|own| own.0 < origin.end_ns)?.2)
    }
}
