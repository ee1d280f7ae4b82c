//! Zip files, and the package: a saved experiment with its results. This is a stored format.

use std::io::{Cursor, Read, Write};

use futures_lite::StreamExt;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::saved::Saved;
use crate::base::{Problem, Result, Unit, pause};
use crate::refuse;

pub const MANIFEST: &str = "pcaplab.json";
pub const RESULTS: &str = "results.json";
pub const INPUTS: &str = "inputs/";
/// Packed and unpacked. A package is built and opened in memory.
pub const MAX_BYTES: u64 = 500_000_000;

/// A path in a zip file, and its bytes.
pub type Entry = (String, Vec<u8>);

/// What a saved experiment or a package held.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opened {
    pub saved: Saved,
    /// As JSON. Only a package has them.
    pub results: Option<String>,
}

pub async fn zipped(entries: &[Entry]) -> Result<Vec<u8>> {
    let failed = |error: &dyn std::error::Error| {
        Problem(format!("The zip file could not be written: {error}."))
    };
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in entries {
        let options = SimpleFileOptions::DEFAULT
            .compression_method(CompressionMethod::Deflated)
            .compression_level(Some(2));
        writer.start_file(path, options).map_err(|error| failed(&error))?;
        for chunk in bytes.chunks(1 << 18) {
            writer.write_all(chunk).map_err(|error| failed(&error))?;
            pause().await;
        }
    }
    Ok(writer.finish().map_err(|error| failed(&error))?.into_inner())
}

fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// The manifest goes first, and vouches for the rest.
pub async fn package(mut saved: Saved, mut entries: Vec<Entry>) -> Result<Vec<u8>> {
    saved.contents = entries.iter().map(|(path, bytes)| (path.clone(), sha256(bytes))).collect();
    entries.insert(0, (MANIFEST.into(), saved.to_json().into()));
    zipped(&entries).await
}

/// Opens a saved experiment or a package, with any inputs that it carries. `None` for other files.
pub async fn open(
    name: &str,
    file: &dyn crate::source::File,
) -> Result<Option<(Opened, Vec<Entry>)>> {
    let named = |problem: Problem| Problem(format!("{name}: {problem}"));
    let mut chunks = file.chunks(0);
    let mut bytes = chunks.try_next().await.map_err(named)?.unwrap_or_default();
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]).into_owned();
    let is_json = head
        .trim_start_matches(['\u{feff}', '{', ' ', '\r', '\n', '\t'])
        .starts_with("\"pcaplab\"")
        || name.contains(".pcaplab") && name.ends_with(".json");
    let is_package = head.starts_with("PK") && head.contains(MANIFEST)
        || name.contains(".pcaplab") && name.ends_with(".zip");
    if !is_json && !is_package {
        return Ok(None);
    }
    while let Some(chunk) = chunks.try_next().await.map_err(named)? {
        bytes.extend(chunk);
        check_size(bytes.len() as u64).map_err(named)?;
    }
    let opened = match is_package {
        true => unpacked(&bytes).await,
        false => Saved::read(&bytes).map(|saved| (Opened { saved, results: None }, Vec::new())),
    };
    opened.map(Some).map_err(named)
}

pub fn check_size(bytes: u64) -> Result<()> {
    if bytes > MAX_BYTES {
        refuse!(
            "A package may hold {}. Hand larger captures over beside it.",
            Unit::Bytes.format(MAX_BYTES as f64)
        );
    }
    Ok(())
}

async fn unpacked(bytes: &[u8]) -> Result<(Opened, Vec<Entry>)> {
    let damaged =
        |what: String| Problem(format!("The package is damaged: {what}. Ask for it again."));
    let mut archive = ZipArchive::new(Cursor::new(bytes))
        .map_err(|_| damaged("it is not a whole zip file".into()))?;
    // Unpacking a package and zipping its folder again puts everything one level down.
    let folder = archive.file_names().flatten().find_map(|path| {
        path.strip_suffix(MANIFEST)
            .filter(|folder| folder.is_empty() || folder.ends_with('/'))
            .map(String::from)
    });
    let (folder, mut total) = (folder.unwrap_or_default(), 0);
    let mut read = |path: &str| {
        let entry = archive
            .by_name(&format!("{folder}{path}"))
            .map_err(|_| damaged(format!("{path} is missing")))?;
        total = entry.size().saturating_add(total);
        check_size(total)?;
        // One byte more than it claims, so that reading reaches its checksum.
        let (mut content, limit) = (Vec::new(), entry.size() + 1);
        entry
            .take(limit)
            .read_to_end(&mut content)
            .map_err(|_| damaged(format!("{path} cannot be read")))?;
        Ok::<_, Problem>(content)
    };
    let saved = Saved::read(&read(MANIFEST)?)?;
    let (mut results, mut inputs) = (None, Vec::new());
    for (path, digest) in &saved.contents {
        let content = read(path)?;
        if sha256(&content) != *digest {
            return Err(damaged(format!("{path} has been changed")));
        }
        match path.strip_prefix(INPUTS) {
            Some(name) => inputs.push((name.into(), content)),
            None if path == RESULTS => {
                results = Some(String::from_utf8_lossy(&content).into_owned())
            }
            None => {}
        }
        pause().await;
    }
    if results.is_none() {
        return Err(damaged(format!("{RESULTS} is missing")));
    }
    Ok((Opened { saved, results }, inputs))
}
