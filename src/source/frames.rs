//! Reads packets' bytes back from their file.

use super::Source;
use super::gzip::Contents;
use crate::base::{Result, pause};
use crate::capture::Capture;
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
        let mut contents = Contents::new(self.file.chunks(0));
        // `buffer` holds the file's bytes from `buffer_at` on.
        let (mut buffer, mut buffer_at) = (Vec::new(), 0);
        for index in wanted {
            let packet = capture.packet(index);
            let end = packet.offset + u64::from(packet.captured_len);
            if !self.is_gzipped
                && packet.offset > buffer_at + buffer.len() as u64 + LONGEST_GAP_READ
            {
                contents = Contents::plain(self.file.chunks(packet.offset));
                (buffer, buffer_at) = (Vec::new(), packet.offset);
            }
            while buffer_at + (buffer.len() as u64) < end {
                let passed = (packet.offset - buffer_at).min(buffer.len() as u64);
                buffer.drain(..passed as usize);
                buffer_at += passed;
                match contents.next().await {
                    Ok(Some(chunk)) => buffer.extend_from_slice(chunk),
                    _ => refuse!(
                        "{} has changed or moved since it was dropped. Drop it again.",
                        self.name
                    ),
                }
                pause().await;
            }
            visit(index, &buffer[(packet.offset - buffer_at) as usize..(end - buffer_at) as usize]);
        }
        Ok(())
    }
}
