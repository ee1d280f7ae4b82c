//! What identifies a file's bytes, exactly as they are stored.

use futures_lite::StreamExt;
use sha2::{Digest, Sha256};

use super::{File, Source};
use crate::base::{Problem, Result, pause};

#[derive(Clone)]
pub struct Fingerprint {
    pub bytes: u64,
    /// In hexadecimal, as `sha256sum` prints it.
    pub sha256: String,
    /// A second digest, which takes the file itself to work out. It is never written down.
    pub secret: [u8; 32],
}

async fn read_all(file: &dyn File) -> Result<Vec<u8>> {
    let append = |mut all: Vec<u8>, chunk: Vec<u8>| {
        all.extend(chunk);
        Ok(all)
    };
    file.chunks(0).try_fold(Vec::new(), append).await
}

impl Source {
    fn named(&self, problem: &Problem) -> Problem {
        Problem(format!("{}: {problem}", self.name))
    }

    pub async fn bytes(&self) -> Result<Vec<u8>> {
        read_all(&*self.file).await.map_err(|problem| self.named(&problem))
    }

    /// Reads the file once more, the first time that it is asked for.
    pub async fn fingerprint(&self) -> Result<&Fingerprint> {
        if let Some(known) = self.fingerprint.get() {
            return Ok(known);
        }
        let (mut hasher, mut bytes, mut chunks) = (Sha256::new(), 0, self.file.chunks(0));
        while let Some(chunk) = chunks.try_next().await.map_err(|problem| self.named(&problem))? {
            hasher.update(&chunk);
            bytes += chunk.len() as u64;
            pause().await;
        }
        let secret = hasher.clone().chain_update("pcaplab secret").finalize().into();
        let sha256 = format!("{:x}", hasher.finalize());
        Ok(self.fingerprint.get_or_init(|| Fingerprint { bytes, sha256, secret }))
    }
}
