//! Everything that can be downloaded.

use serde::{Deserialize, Serialize};

use super::grid::Rows;
use super::{Scene, report};
use crate::base::{Order, Problem, Result, Unit};
use crate::capture::CaptureWriter;
use crate::experiment::Run;
use crate::handover::saved::{Prose, Saved};
use crate::handover::{archive, python};
use crate::plot::{Figure, Size, Theme, svg};
use crate::refuse;
use crate::settings::{Choices, Panel};
use crate::table::export::write_csv;

/// A download is built in memory.
const MAX_BYTES: u64 = 1_000_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Format {
    Csv(Rows),
    /// The selected rows' packets.
    Capture,
    Svg(Vec<Panel>, Size, Theme),
    Saved(Box<Prose>),
    Report(Box<Prose>),
    Package(Box<Prose>),
    Python,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Download {
    pub name: String,
    pub media_type: String,
    /// They reach the page as a blob beside the message, which spares its thread the copying.
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

impl Download {
    fn new(name: String, media_type: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name, media_type: media_type.into(), bytes: bytes.into() }
    }
}

pub(super) async fn answer(scene: &Scene<'_>, format: &Format) -> Result<Download> {
    let selected = scene.selected.as_ref().map_or(&[][..], |selected| &selected.rows);
    Ok(match format {
        Format::Csv(rows) => csv(scene, *rows, selected).await?,
        Format::Capture => capture(scene, selected).await?,
        Format::Svg(panels, size, theme) => {
            let mut figures = Vec::new();
            for &panel in panels {
                let figure = super::figure(scene, panel, *size).await?.trimmed();
                figures.push(Figure { caption: report::on_paper(&figure.caption), ..figure });
            }
            let name = Vec::from_iter(panels.iter().map(|panel| panel.choice().key)).join("-");
            Download::new(format!("{name}.svg"), "image/svg+xml", svg::file(&figures, *theme))
        }
        Format::Saved(prose) => saved(&scene.run, prose).await?,
        Format::Report(prose) => Download::new(
            "report.html".into(),
            "text/html",
            report::document(scene, prose).await?.0,
        ),
        Format::Package(prose) => Download::new(
            "experiment.pcaplab.zip".into(),
            "application/zip",
            report::package(scene, prose).await?,
        ),
        Format::Python => Download::new(
            "python.zip".into(),
            "application/zip",
            archive::zipped(&python::files(&scene.run).await?).await?,
        ),
    })
}

pub(super) async fn saved(run: &Run<'_>, prose: &Prose) -> Result<Download> {
    Ok(Download::new(
        "experiment.pcaplab.json".into(),
        "application/json",
        Saved::of(run, prose).await?.to_json(),
    ))
}

async fn csv(scene: &Scene<'_>, rows: Rows, selected: &[u32]) -> Result<Download> {
    let (table, name) = match rows {
        Rows::All => (scene.run.table().await?, scene.nouns()),
        Rows::Selected => (scene.run.table().await?, format!("selected-{}", scene.nouns())),
        Rows::Predicted => (scene.run.predicted_table().await?, "predictions".into()),
        Rows::PacketsOf(row) => {
            (super::grid::packets_of(scene, row).await?, format!("packets-of-row-{}", row + 1))
        }
    };
    let rows = if rows == Rows::Selected {
        selected.to_vec()
    } else {
        (0..table.row_count() as u32).collect()
    };
    let cell_bytes = |column: &crate::table::Column| if column.family.is_some() { 3 } else { 8 };
    let size = rows.len() as u64 * table.columns.iter().map(cell_bytes).sum::<u64>();
    check_size(size)?;
    let mut bytes = Vec::with_capacity(size as usize);
    write_csv(&table, &rows, &mut bytes).await.map_err(|error| Problem(error.to_string()))?;
    Ok(Download::new(format!("{name}.csv"), "text/csv", bytes))
}

fn check_size(bytes: u64) -> Result<()> {
    if bytes > MAX_BYTES {
        let [size, limit] = [bytes, MAX_BYTES].map(|bytes| Unit::Bytes.format(bytes as f64));
        refuse!(
            "That would be about {size}, and a tab can make {limit}. Select fewer rows, or use the command line."
        );
    }
    Ok(())
}

async fn capture(scene: &Scene<'_>, rows: &[u32]) -> Result<Download> {
    let (files, dataset) = (scene.run.files().await?, &scene.labelled.dataset);
    let inputs = files.inputs();
    let mut wanted = vec![Vec::new(); inputs.len()];
    for &row in rows.iter().filter(|_| dataset.has_packets()) {
        wanted[dataset.origins[row as usize].file as usize].extend_from_slice(dataset.packets(row));
    }
    let packets = || {
        inputs.iter().zip(&wanted).flat_map(|(input, indices)| {
            indices.iter().map(|&index| (input.capture, input.capture.packet(index)))
        })
    };
    check_size(packets().map(|(_, packet)| u64::from(packet.captured_len) + 32).sum())?;
    if packets().next().is_none() {
        refuse!("The selection has no packets.");
    }
    let mut writer = CaptureWriter::new(
        packets().filter_map(|(capture, packet)| Some(capture.links.get(packet.link)?.link_type)),
    )?;
    for (input, mut indices) in inputs.iter().zip(wanted).filter(|(_, indices)| !indices.is_empty())
    {
        indices.order_by(|&index| (input.capture.packet(index).offset, index));
        let mut written = Ok(());
        let add = |index, frame: &[u8]| {
            written = written.clone().and_then(|()| writer.add(input.capture, index, frame))
        };
        input.source.frames(input.capture, indices, add).await?;
        written?;
    }
    let (ending, bytes) = writer.finish();
    Ok(Download::new(format!("selection.{ending}"), "application/vnd.tcpdump.pcap", bytes))
}
