use std::io::Write;

use flate2::write::MultiGzDecoder;
use futures_lite::StreamExt;

use super::Chunks;
use crate::base::Result;

const MAGIC: [u8; 2] = [0x1f, 0x8b];
/// Unzipping stops near this size, so that a step stays short however well the file was packed.
const STEP_LEN: usize = 1 << 20;

/// A file's contents, unzipped if they need it.
pub struct Contents {
    chunks: Chunks,
    input: Vec<u8>,
    input_used: usize,
    bytes_read: u64,
    unzipper: Option<MultiGzDecoder<Vec<u8>>>,
    may_be_gzip: bool,
    ended: bool,
    trouble: Option<&'static str>,
}

impl Contents {
    pub fn new(chunks: Chunks) -> Self {
        Self {
            chunks,
            input: Vec::new(),
            input_used: 0,
            bytes_read: 0,
            unzipper: None,
            may_be_gzip: true,
            ended: false,
            trouble: None,
        }
    }

    /// For chunks from the middle of a file that is not gzipped.
    pub fn plain(chunks: Chunks) -> Self {
        Self { may_be_gzip: false, ..Self::new(chunks) }
    }

    pub fn is_gzipped(&self) -> bool {
        self.unzipper.is_some()
    }

    /// Bytes of the file as stored.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read - (self.input.len() - self.input_used) as u64
    }

    /// Why unzipping ended early. What came before that has been delivered.
    pub fn trouble(&self) -> Option<&'static str> {
        self.trouble
    }

    pub async fn next(&mut self) -> Result<Option<&[u8]>> {
        if self.ended {
            return Ok(None);
        }
        if self.input_used == self.input.len() {
            self.refill().await?;
        }
        let Some(unzipper) = &mut self.unzipper else {
            self.input_used = self.input.len();
            return Ok(Some(&self.input));
        };
        unzipper.get_mut().clear();
        if self.ended && unzipper.try_finish().is_err() {
            self.trouble = Some("The gzip data ends early, or fails its checksum.");
        }
        while self.input_used < self.input.len() && unzipper.get_ref().len() < STEP_LEN {
            match unzipper.write(&self.input[self.input_used..]) {
                Ok(used) if used > 0 => self.input_used += used,
                _ => {
                    (self.ended, self.trouble) = (true, Some("The gzip data is damaged."));
                    // This hands over what was unzipped so far, then fails in the same way.
                    unzipper.flush().ok();
                    break;
                }
            }
        }
        Ok(Some(unzipper.get_ref()))
    }

    async fn refill(&mut self) -> Result<()> {
        let is_start = std::mem::take(&mut self.may_be_gzip);
        let next = self.chunks.try_next().await?;
        self.ended = next.is_none();
        (self.input, self.input_used) = (next.unwrap_or_default(), 0);
        while is_start && !self.ended && self.input.len() < MAGIC.len() {
            match self.chunks.try_next().await? {
                Some(more) => self.input.extend(more),
                None => self.ended = true,
            }
        }
        self.bytes_read += self.input.len() as u64;
        if is_start && self.input.starts_with(&MAGIC) {
            self.unzipper = Some(MultiGzDecoder::new(Vec::new()));
        }
        Ok(())
    }
}
