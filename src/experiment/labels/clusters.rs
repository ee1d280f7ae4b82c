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
    let mut memories = Vec::from_iter(files.data.iter().map(|_| Memory::default()));
    let place_now = Vec::from_iter(
        clustered_files
            .data
            .iter()
            .map(|then| files.data.iter().position(|now| now.name == then.name)),
    );
    let clusters = fit.model.clusters().unwrap_or_default();
    for (&row, &cluster) in fit.prepared.rows.iter().zip(&clusters) {
        let origin = &clustered.dataset.origins[row as usize];
        if let Some(file) = place_now[origin.file as usize] {
            memories[file].add(origin, clustered.dataset.packets(row), cluster);
        }
    }
    let unseen = files.data.iter().zip(&memories).filter(|(_, memory)| memory.is_empty());
    let unseen = Vec::from_iter(unseen.map(|(source, _)| &source.name));
    if !unseen.is_empty() {
        dataset.notices.push(Notice::warning(format!(
            "The clusters were named without {}, whose {}s have no label. The clusters on screen are made anew, and naming one of them replaces the old names.",
            list(&unseen),
            dataset.noun
        )));
    }
    memories.iter_mut().for_each(|memory| memory.empty_windows.order_by(|own| own.0));
    let of_row = |(row, origin): (u32, &Origin)| {
        memories[origin.file as usize]
            .cluster(origin, dataset.packets(row), dataset.has_packets())
            .map(name)
    };
    Ok(Column::texts("", (0..).zip(dataset.origins.iter()).map(of_row).collect()))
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
    /// By the index of a packet, or of a row in a table.
    clusters: Vec<Option<u32>>,
    /// The start, end and cluster of each window without packets.
    empty_windows: Vec<(i64, i64, u32)>,
}

impl Memory {
    fn is_empty(&self) -> bool {
        self.clusters.is_empty() && self.empty_windows.is_empty()
    }

    fn add(&mut self, origin: &Origin, packets: &[u32], cluster: u32) {
        if packets.is_empty() && origin.group.is_none() {
            return self.empty_windows.push((origin.time_ns, origin.end_ns, cluster));
        }
        let record = [origin.record];
        for index in
            (if packets.is_empty() { &record } else { packets }).iter().map(|&own| own as usize)
        {
            self.clusters.resize(self.clusters.len().max(index + 1), None);
            self.clusters[index] = Some(cluster);
        }
    }

    /// That of most of a row's packets; of equals, the first met.
    fn cluster(&self, origin: &Origin, packets: &[u32], is_of_a_capture: bool) -> Option<u32> {
        let of = |index: u32| self.clusters.get(index as usize).copied().flatten();
        match packets {
            _ if !is_of_a_capture => of(origin.record),
            [] => {
                let next = self.empty_windows.partition_point(|own| own.1 <= origin.time_ns);
                Some(self.empty_windows.get(next).filter(|own| own.0 < origin.end_ns)?.2)
            }
            [only] => of(*only),
            _ => {
                let mut counts: IndexMap<u32, usize, FxBuildHasher> = IndexMap::default();
                packets
                    .iter()
                    .filter_map(|&index| of(index))
                    .for_each(|own| *counts.entry(own).or_default() += 1);
                Some(counts.into_iter().rev().max_by_key(|own| own.1)?.0)
            }
        }
    }
}
