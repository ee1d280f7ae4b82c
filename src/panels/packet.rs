//! One packet's fields and bytes, read back from its file.

use serde::{Deserialize, Serialize};

use super::Scene;
use crate::base::Result;
use crate::base::words::thousands;
use crate::capture::{Field, Layer, dissect};
use crate::refuse;

const MOST_BYTES_SHOWN: usize = 1600;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dissection {
    pub title: String,
    pub layers: Vec<Layer>,
    pub bytes: Vec<u8>,
}

pub(super) async fn answer(scene: &Scene<'_>, row: u32, place: u32) -> Result<Dissection> {
    let (files, dataset) = (scene.run.files().await?, &scene.labelled.dataset);
    let found = dataset.origins.get(row as usize).and_then(|origin| {
        let source = &files.data[origin.file as usize];
        Some((source, source.capture()?, *dataset.packets(row).get(place as usize)?))
    });
    let Some((source, capture, index)) = found else { refuse!("There is no packet here.") };
    let packet = capture.packet(index);
    let field = |name: &str, value: String| Field { name: name.into(), value, bytes: 0..0 };
    let mut fields = vec![
        field("Time", crate::base::date_and_time(packet.time_ns, "%F %T%.6f")),
        field(
            "Length",
            format!(
                "{} bytes, {} captured",
                thousands(packet.wire_len as usize),
                thousands(packet.captured_len as usize)
            ),
        ),
    ];
    fields.extend(capture.comments.get(index).map(|comment| field("Comment", comment.into())));
    let mut dissection = Dissection {
        title: format!("Packet {} of {}", thousands(capture.number(index) as usize), source.name),
        layers: vec![],
        bytes: vec![],
    };
    match &capture.export {
        Some(export) => {
            fields.extend(export.info.get(index).map(|info| field("Info", info.into())))
        }
        None => {
            let keep = |_, frame: &[u8]| {
                dissection.layers = dissect(capture, index, frame);
                dissection.bytes = frame[..frame.len().min(MOST_BYTES_SHOWN)].to_vec();
            };
            source.frames(capture, [index], keep).await?;
        }
    }
    dissection.layers.insert(0, Layer { name: "Frame".into(), fields });
    Ok(dissection)
}
