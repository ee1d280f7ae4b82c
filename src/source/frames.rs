//! Reads packets' bytes back from their file.

use std::rc::Rc;

use super::Source;
use super::gzip::Contents;
use super::series::OFFSET_BITS;
use crate::base::{Problem, Result, pause};
use crate::capture::wireshark::{StreamReader, Streams};
use crate::capture::{Capture, Marks};
use crate::refuse;

/// In a plain file, a longer gap between wanted packets is jumped rather than read.
const LONGEST_GAP_READ: u64 = 8 << 20;

impl Source {
    /// Shows `visit` the bytes of each of the `wanted` packets, which must be in file order.
    pub async fn frames(
        &self,
        capture: &Capture,
        wanted: impl IntoIterator<Item = u32>,
        mut visit: impl FnMut(u32, &[u8]),
    ) -> Result<()> {
        if capture.export.is_some() {
            refuse!(
                "{} is a CSV export, which holds no packet bytes. Drop the capture itself.",
                self.name
            );
        }
        let mut wanted = wanted.into_iter().peekable();
        for (number, part) in
            (0..).zip([self].into_iter().chain(self.sequels.iter().map(|own| &**own)))
        {
            let mut contents = Contents::new(part.file.chunks(0));
            // `buffer` holds the file's bytes from `buffer_at` on.
            let mut buffer = Vec::new();
            let mut buffer_at = 0;
            while let Some(index) =
                wanted.next_if(|&index| capture.packet(index).offset >> OFFSET_BITS == number)
            {
                let packet = capture.packet(index);
                let start = packet.offset - (number << OFFSET_BITS);
                let end = start + u64::from(packet.captured_len);
                if !part.is_gzipped && start > buffer_at + buffer.len() as u64 + LONGEST_GAP_READ {
                    contents = Contents::plain(part.file.chunks(start));
                    buffer.clear();
                    buffer_at = start;
                }
                while buffer_at + (buffer.len() as u64) < end {
                    let passed = (start - buffer_at).min(buffer.len() as u64);
                    buffer.drain(..passed as usize);
                    buffer_at += passed;
                    match contents.next().await {
                        Ok(Some(chunk)) => buffer.extend_from_slice(chunk),
                        _ => return Err(Problem(part.changed())),
                    }
                    pause().await;
                }
                visit(index, &buffer[(start - buffer_at) as usize..(end - buffer_at) as usize]);
            }
        }
        Ok(())
    }

    /// Shows `visit` the bytes of every packet that has any.
    pub async fn all_frames(&self, capture: &Capture, visit: impl FnMut(u32, &[u8])) -> Result<()> {
        let all = 0..capture.packets.len() as u32;
        self.frames(capture, all.filter(|&index| !capture.packet(index).has(Marks::COVER)), visit)
            .await
    }

    /// What the payloads tell a filter. The file is read for it once.
    pub async fn streams(&self, capture: &Capture) -> Result<Rc<Streams>> {
        if let Some(known) = capture.streams.get() {
            return Ok(known.clone());
        }
        let mut reader = StreamReader::new(capture);
        self.all_frames(capture, |index, frame| reader.read(index, frame)).await?;
        Ok(capture.streams.get_or_init(|| Rc::new(reader.finish())).clone())
    }
}
