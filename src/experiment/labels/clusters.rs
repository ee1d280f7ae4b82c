//! Clusters as labels. The clustering is frozen when it is adopted, so other models can then learn it.

use super::{CLASS_FROM, CLASS_TO, LABEL};
use crate::base::{NONE, Result};
use crate::experiment::catalog::Stage;
use crate::experiment::{Run, link, variants};
use crate::refuse;
use crate::settings::{Setting, Settings};
use crate::table::Column;

pub const CLUSTERING: Setting = Setting::text("clustering", "Clustering")
    .help(
        "With label=clusters, the settings of the clustering that gives the labels, as in a link.",
    )
    .private();

pub fn name(cluster: u32) -> String {
    if cluster == NONE { "noise".into() } else { format!("cluster {}", cluster + 1) }
}

/// Whether the labels already are the clusters that these settings make.
pub fn is_adopted(settings: &Settings) -> bool {
    let without_labels = |mut settings: Settings| {
        settings.retain(|key| crate::experiment::catalog::stage_of(key) != Stage::Labels);
        variants::frozen(&settings)
    };
    settings.get(&LABEL) == "clusters"
        && without_labels(link::parse(settings.get(&CLUSTERING)).0)
            == without_labels(settings.clone())
}

/// Names a cluster of the clustering that `settings` make, and makes the clusters the labels.
pub fn adopt(settings: &mut Settings, cluster: u32, class: &str) {
    if !is_adopted(settings) {
        *settings = settings.with(&CLUSTERING, variants::frozen(settings)).with(&LABEL, "clusters");
        settings.retain(|key| !key.starts_with("class."));
    }
    settings.set_entry(&CLASS_FROM, &name(cluster), &CLASS_TO, class).ok();
}

pub(super) async fn label(run: &Run<'_>, rows: usize) -> Result<Column> {
    let frozen = run.with_settings(link::parse(run.settings.get(&CLUSTERING)).0);
    if !run.settings.is_set(&CLUSTERING) || frozen.key(Stage::Shape) != run.key(Stage::Shape) {
        refuse!(
            "The rows have changed since the clusters were named. Choose another label under Data, and name them again."
        );
    }
    let (fit, labelled) = (frozen.fit().await?, frozen.labelled().await?);
    let mut names = vec![None; rows];
    for (&row, cluster) in fit.prepared.rows.iter().zip(fit.model.clusters().unwrap_or_default()) {
        names[labelled.shaped_rows[row as usize] as usize] = Some(name(cluster));
    }
    Ok(Column::texts("", names.into_iter().collect()))
}
