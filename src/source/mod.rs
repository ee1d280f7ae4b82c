//! Files to captures and tables: finds out what a file is, unzips it and streams it to its reader.

mod fingerprint;
mod foreign;
mod frames;
mod gzip;
pub mod samples;
pub mod series;
pub mod toys;
mod wireshark;

use std::cell::OnceCell;
use std::rc::Rc;

use futures_lite::stream::{self, BoxedLocal, StreamExt};

use crate::base::{Notice, Problem, Result, Unit, make_room, pause};
use crate::capture::{Capture, CaptureReader, options};
use crate::refuse;
use crate::settings::{Setting, Settings};
use crate::table::import::{self, Imported, MAX_TEXT_BYTES};
pub use fingerprint::Fingerprint;
use gzip::Contents;
pub use wireshark::has_no_transport;

/// Enough of a file's start to tell its format.
const HEAD_LEN: usize = 512;

pub type Chunks = BoxedLocal<Result<Vec<u8>>>;

/// Bytes that can be read more than once. The worker and the command line each supply their own.
pub trait File {
    /// The file's bytes from `offset` on.
    fn chunks(&self, offset: u64) -> Chunks;

    /// Its length, to size buffers by. A pipe has none.
    fn size(&self) -> Option<u64> {
        None
    }
}

impl File for Vec<u8> {
    fn chunks(&self, offset: u64) -> Chunks {
        stream::once(Ok(self.get(offset as usize..).unwrap_or_default().to_vec())).boxed_local()
    }
}

/// A file that has been read.
pub struct Source {
    pub name: String,
    /// What its rows are called when the label is the file.
    pub class: String,
    pub content: Content,
    /// Each starts with the file's name.
    pub notices: Vec<Notice>,
    /// The later files of its capture, if it was joined from several.
    pub sequels: Vec<Rc<Source>>,
    /// Those of the notices that say where the file is cut short or damaged.
    damage: Vec<Notice>,
    /// The settings that it was read under.
    settings: Settings,
    file: Rc<dyn File>,
    is_gzipped: bool,
    fingerprint: OnceCell<Fingerprint>,
}

pub enum Content {
    Capture(Box<Capture>),
    Table(Imported),
}

#[derive(Clone, Copy)]
pub struct Progress {
    /// Of the file as stored.
    pub bytes: u64,
    pub packets: usize,
    /// Whether it is being read as a table.
    pub is_text: bool,
}

impl Source {
    /// Reads a file, unless `progress` refuses to go on. A refusal names the file.
    pub async fn read(
        name: &str,
        file: Rc<dyn File>,
        progress: impl Fn(Progress) -> Result<()>,
    ) -> Result<Self> {
        Self::read_with(name, file, &Settings::default(), progress).await
    }

    /// The same file, under other settings.
    pub async fn read_again(&self, settings: &Settings) -> Result<Self> {
        let source = Self::read_with(&self.name, self.file.clone(), settings, |_| Ok(())).await?;
        Ok(Self { class: self.class.clone(), fingerprint: self.fingerprint.clone(), ..source })
    }

    /// The same file, read again under another name.
    pub async fn renamed(&self, name: &str) -> Result<Self> {
        Self::read_with(name, self.file.clone(), &self.settings, |_| Ok(())).await
    }

    pub async fn read_with(
        name: &str,
        file: Rc<dyn File>,
        settings: &Settings,
        progress: impl Fn(Progress) -> Result<()>,
    ) -> Result<Self> {
        let mut contents = Contents::new(file.chunks(0));
        let read = read_content(&mut contents, name, file.size(), settings, progress).await;
        let (mut content, damage) =
            read.map_err(|problem| Problem(format!("{name}: {problem}")))?;
        let damage = named(name, damage.into_iter().chain(contents.trouble().map(Notice::warning)));
        let notices = std::mem::take(match &mut content {
            Content::Capture(capture) => &mut capture.notices,
            Content::Table(imported) => &mut imported.notices,
        });
        Ok(Self {
            name: name.into(),
            class: stem(name).into(),
            content,
            notices: [damage.clone(), named(name, notices)].concat(),
            sequels: Vec::new(),
            damage,
            settings: settings.clone(),
            file,
            is_gzipped: contents.is_gzipped(),
            fingerprint: OnceCell::new(),
        })
    }

    /// Those of `settings` that bear on how it is read. Equal texts give equal readings.
    pub fn reading(&self, settings: &Settings) -> String {
        let own: &[&Setting] = if self.is_text() { import::SETTINGS } else { options::SETTINGS };
        let values = own.iter().chain([&&options::STRAY_TIMES]).map(|own| settings.get(own));
        let mut types = import::wanted_types(settings);
        types.retain(|(name, _)| self.table().is_some_and(|own| own.table.find(name).is_some()));
        format!("{:?} {types:?}", Vec::from_iter(values))
    }

    pub fn was_read_under(&self, settings: &Settings) -> bool {
        self.reading(settings) == self.reading(&self.settings)
    }

    /// A table that was made here, and has no file.
    pub fn made_up(name: &str, table: Imported) -> Self {
        Self {
            name: name.into(),
            class: name.into(),
            content: Content::Table(table),
            notices: Vec::new(),
            sequels: Vec::new(),
            damage: Vec::new(),
            settings: Settings::default(),
            file: Rc::new(Vec::new()),
            is_gzipped: false,
            fingerprint: OnceCell::new(),
        }
    }

    /// The same file with other packets in place of its own.
    pub fn with_content(&self, content: Content) -> Self {
        Self {
            name: self.name.clone(),
            class: self.class.clone(),
            content,
            notices: self.notices.clone(),
            sequels: self.sequels.clone(),
            damage: self.damage.clone(),
            settings: self.settings.clone(),
            file: self.file.clone(),
            is_gzipped: self.is_gzipped,
            fingerprint: self.fingerprint.clone(),
        }
    }

    fn changed(&self) -> String {
        format!("{} has changed or moved since it was dropped. Drop it again.", self.name)
    }

    /// Gives it a class other than its own name, if there is one.
    pub fn with_class(self, class: Option<&str>) -> Self {
        Self { class: class.map_or(self.class, String::from), ..self }
    }

    pub fn capture(&self) -> Option<&Capture> {
        if let Content::Capture(capture) = &self.content { Some(capture) } else { None }
    }

    pub fn table(&self) -> Option<&Imported> {
        if let Content::Table(imported) = &self.content { Some(imported) } else { None }
    }

    /// Whether it was read as text, so that the settings for tables apply to it.
    pub fn is_text(&self) -> bool {
        self.capture().is_none_or(|capture| capture.export.is_some())
    }
}

fn named(name: &str, notices: impl IntoIterator<Item = Notice>) -> Vec<Notice> {
    let named = |notice: Notice| Notice { text: format!("{name}: {}", notice.text), ..notice };
    notices.into_iter().map(named).collect()
}

/// At least enough to tell the format, if the file has that much.
async fn read_head(contents: &mut Contents) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while bytes.len() < HEAD_LEN
        && let Some(chunk) = contents.next().await?
    {
        bytes.extend_from_slice(chunk);
    }
    Ok(bytes)
}

/// The content, and what is said if it ends early.
async fn read_content(
    contents: &mut Contents,
    name: &str,
    size: Option<u64>,
    settings: &Settings,
    progress: impl Fn(Progress) -> Result<()>,
) -> Result<(Content, Option<Notice>)> {
    let share_read = |contents: &Contents| {
        size.map(|size| contents.bytes_read() as f64 / size as f64).filter(|&share| share > 0.02)
    };
    let report = |contents: &Contents, packets, is_text| {
        progress(Progress { bytes: contents.bytes_read(), packets, is_text })
    };
    let mut bytes = read_head(contents).await?;
    if let Some(mut reader) = CaptureReader::recognise(&bytes) {
        reader.push(&bytes);
        while !reader.has_stopped()
            && let Some(chunk) = contents.next().await?
        {
            reader.push(chunk);
            share_read(contents).into_iter().for_each(|share| reader.make_room(share));
            report(contents, reader.weight(), false)?;
            pause().await;
        }
        let damage = reader.damage();
        return Ok((Content::Capture(Box::new(reader.finish(settings).await?)), damage));
    }
    match contents.trouble() {
        Some(trouble) if bytes.len() < HEAD_LEN => refuse!("{trouble} Nothing could be read."),
        _ if bytes.is_empty() => refuse!("The file is empty."),
        _ => foreign::refuse_unless_text(name, &bytes[..bytes.len().min(HEAD_LEN)])?,
    }
    check_text_size(size.filter(|_| !contents.is_gzipped()).unwrap_or(0))?;
    while let Some(chunk) = contents.next().await? {
        check_text_size((bytes.len() + chunk.len()) as u64)?;
        bytes.extend_from_slice(chunk);
        share_read(contents)
            .into_iter()
            .for_each(|share| make_room(&mut bytes, share, MAX_TEXT_BYTES));
        report(contents, 0, false)?;
        pause().await;
    }
    report(contents, 0, true)?;
    let types = import::wanted_types(settings);
    let mut imported = import::read(&bytes, settings, &types).await?;
    // An export's columns become packets, whose table the types are meant for.
    if !types.is_empty() && imported.label.is_none() && wireshark::looks_like_one(&imported.table) {
        imported = import::read(&bytes, settings, &[]).await?;
    }
    drop(bytes);
    let Some(export) =
        wireshark::Columns::find(&imported.table).filter(|_| imported.label.is_none())
    else {
        imported.notices.extend(wireshark::why_a_table(&imported));
        return Ok((Content::Table(imported), None));
    };
    let mut capture = export.to_capture().await.finished(settings).await;
    report(contents, capture.packets.len(), false)?;
    capture.notices.extend(imported.notices);
    Ok((Content::Capture(Box::new(capture)), None))
}

fn check_text_size(bytes: u64) -> Result<()> {
    if bytes > MAX_TEXT_BYTES as u64 {
        let limit = Unit::Bytes.format(MAX_TEXT_BYTES as f64);
        refuse!("It holds more than {limit} of text, the limit for a table. Drop a part of it.");
    }
    Ok(())
}

/// A file's name without the endings that only give its format.
fn stem(mut name: &str) -> &str {
    const ENDINGS: [&str; 12] = [
        "gz", "pcap", "pcapng", "cap", "dmp", "csv", "tsv", "txt", "arff", "log", "json", "labeled",
    ];
    while let Some((rest, ending)) = name.rsplit_once('.')
        && !rest.is_empty()
        && ENDINGS.iter().any(|known| known.eq_ignore_ascii_case(ending))
    {
        name = rest;
    }
    name
}
