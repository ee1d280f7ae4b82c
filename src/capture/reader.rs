use super::builder::Builder;
use super::pcap::{self, Pcap};
use super::pcapng::{self, PcapNg};
use super::{Capture, MAX_PACKETS};
use crate::base::words::{count, thousands};
use crate::base::{Notice, Result, Unit};
use crate::refuse;
use crate::settings::Settings;

/// What a container made of the bytes it was shown. It always advances or stops.
pub enum Step {
    Took(usize),
    /// At least this many bytes, counted from the same start.
    Needs(usize),
    Damaged(String),
}

impl Step {
    pub fn overlong(len: u32) -> Self {
        Self::Damaged(format!("the next record claims to be {}", Unit::Bytes.format(len.into())))
    }
}

enum Container {
    Pcap(Pcap),
    PcapNg(PcapNg),
}

impl Container {
    fn recognise(head: &[u8]) -> Option<Self> {
        if pcap::has_magic(head) {
            Some(Self::Pcap(Pcap::default()))
        } else {
            pcapng::has_magic(head).then(|| Self::PcapNg(PcapNg::default()))
        }
    }
}

/// Reads a capture that is pushed to it in chunks of any size.
pub struct CaptureReader {
    container: Container,
    builder: Builder,
    /// The start of a record whose end has not come yet.
    partial: Vec<u8>,
    /// How long `partial` must be before it is worth another look.
    needed: usize,
    offset: u64,
    /// Why reading ended early.
    stopped: Option<String>,
}

impl CaptureReader {
    /// A reader for the file that starts with `head`, if that is a capture.
    pub fn recognise(head: &[u8]) -> Option<Self> {
        let container = Container::recognise(head)?;
        let builder = Builder::new();
        Some(Self { container, builder, partial: Vec::new(), needed: 0, offset: 0, stopped: None })
    }

    /// Goes on with the file that starts with `head`, as more of the same capture. Its packets'
    /// places count from `offset`.
    pub fn next_file(&mut self, head: &[u8], offset: u64) -> Option<()> {
        self.container = Container::recognise(head)?;
        self.partial.clear();
        self.offset = offset;
        self.stopped = None;
        Some(())
    }

    /// See [`Capture::weight`].
    pub fn weight(&self) -> usize {
        self.builder.weight()
    }

    /// Tells it which share of the file it has had.
    pub fn make_room(&mut self, share: f64) {
        self.builder.make_room(share);
    }

    pub fn has_stopped(&self) -> bool {
        self.stopped.is_some()
    }

    pub fn push(&mut self, mut chunk: &[u8]) {
        // Only the record that straddles two chunks is copied.
        let mut partial = std::mem::take(&mut self.partial);
        while !partial.is_empty() && !chunk.is_empty() && !self.has_stopped() {
            let (more, rest) = chunk.split_at(chunk.len().min(self.needed - partial.len()));
            partial.extend_from_slice(more);
            chunk = rest;
            let taken = self.take_records(&partial);
            partial.drain(..taken);
        }
        if partial.is_empty() {
            let taken = self.take_records(chunk);
            partial.extend_from_slice(&chunk[taken..]);
        }
        self.partial = partial;
    }

    /// Why the file was not read to its end, if it was not.
    fn trouble(&self) -> Option<String> {
        match &self.stopped {
            Some(reason) => Some(reason.clone()),
            None if self.partial.is_empty() => None,
            None if self.offset == 0 => Some("It is cut short inside its header.".into()),
            None => Some(format!(
                "It is cut short inside packet {}.",
                thousands(self.builder.packet_count() + 1)
            )),
        }
    }

    /// What went wrong after the first packet.
    pub fn damage(&self) -> Option<Notice> {
        let packets = count(self.builder.packet_count(), "packet");
        Some(Notice::warning(format!("{} Pcaplab uses the first {packets}.", self.trouble()?)))
    }

    pub async fn finish(self, settings: &Settings) -> Result<Capture> {
        match self.trouble() {
            _ if self.builder.packet_count() > 0 => Ok(self.builder.finish(settings).await),
            None => refuse!("It is a capture, but has no packets."),
            Some(trouble) => refuse!("{trouble} No packet could be read."),
        }
    }

    /// Returns how many bytes were used.
    fn take_records(&mut self, bytes: &[u8]) -> usize {
        let mut taken = 0;
        while !self.has_stopped() {
            let rest = &bytes[taken..];
            if self.weight() >= MAX_PACKETS && !rest.is_empty() {
                self.stopped = Some("It has more packets than fit in a browser tab.".into());
                break;
            }
            let step = match &mut self.container {
                Container::Pcap(file) => file.step(rest, self.offset, &mut self.builder),
                Container::PcapNg(file) => file.step(rest, self.offset, &mut self.builder),
            };
            match step {
                Step::Took(len) => {
                    taken += len;
                    self.offset += len as u64;
                }
                Step::Needs(len) => {
                    self.needed = len;
                    break;
                }
                Step::Damaged(cause) => {
                    self.stopped = Some(format!("It is damaged at byte {}: {cause}.", self.offset));
                }
            }
        }
        taken
    }
}
