//! Files on disk, and the samples built into the program.

use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::rc::Rc;

use futures_lite::stream::{self, StreamExt};
use include_dir::{Dir, include_dir};
use pcaplab::base::{Problem, Result};
use pcaplab::experiment::catalog::SAMPLE;
use pcaplab::experiment::{Engine, FileId};
use pcaplab::refuse;
use pcaplab::settings::Settings;
use pcaplab::source::samples::Sample;
use pcaplab::source::{Chunks, File, Source};

static SAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/public/samples");
const CHUNK_LEN: u64 = 1 << 20;

pub struct OnDisk(pub PathBuf);

impl File for OnDisk {
    fn size(&self) -> Option<u64> {
        Some(self.0.metadata().ok().filter(fs::Metadata::is_file)?.len())
    }

    fn chunks(&self, offset: u64) -> Chunks {
        let open = || {
            let mut file = fs::File::open(&self.0)?;
            // A pipe can be read from its start, but cannot seek.
            if offset > 0 {
                file.seek(SeekFrom::Start(offset))?;
            }
            Ok(file)
        };
        let chunks = stream::try_unfold(open(), async |file: std::io::Result<fs::File>| {
            let (file, mut chunk) = (file?, Vec::with_capacity(CHUNK_LEN as usize));
            let len = (&file).take(CHUNK_LEN).read_to_end(&mut chunk)?;
            Ok((len > 0).then_some((chunk, Ok(file))))
        });
        let explain =
            |error: std::io::Error| Problem(format!("It cannot be read: {}.", error.kind()));
        chunks.map(move |chunk| chunk.map_err(explain)).boxed_local()
    }
}

/// Any file that cannot be read is a refusal: results from the others would answer another question.
pub async fn load(engine: &Engine, paths: &[PathBuf], settings: &Settings) -> Result<Vec<FileId>> {
    let mut sources = Vec::new();
    match (Sample::find(settings.get(&SAMPLE)), paths.is_empty()) {
        (None, true) if settings.is_set(&SAMPLE) => {}
        (None, true) => refuse!("Name at least one file, or use --set sample=apps."),
        (_, false) if settings.is_set(&SAMPLE) => {
            refuse!("Use either files or a sample, not both.")
        }
        (Some(sample), true) => {
            for file in sample.files() {
                let bytes = SAMPLES.get_file(&file.path).map_or(&[][..], |found| found.contents());
                let source = Source::read(&file.name, Rc::new(bytes.to_vec()), |_| Ok(())).await?;
                sources.push(source.with_class(file.class));
            }
        }
        (_, false) => {
            let names: Vec<_> =
                paths.iter().map(|path| path.file_name().unwrap_or(path.as_os_str())).collect();
            for (path, name) in paths.iter().zip(&names) {
                // Files of one name in different folders are different classes.
                let is_shared = names.iter().filter(|other| *other == name).count() > 1;
                let name = if is_shared { path.as_os_str() } else { name };
                sources.push(
                    Source::read_with(
                        &name.to_string_lossy(),
                        Rc::new(OnDisk(path.clone())),
                        settings,
                        |_| Ok(()),
                    )
                    .await?,
                );
            }
        }
    }
    Ok((0..)
        .zip(sources)
        .map(|(id, source)| {
            engine.add(id, source);
            id
        })
        .collect())
}
