//! Encrypts under a key made of an experiment's inputs. Whoever holds those learns nothing new from
//! what is sealed, and nobody else learns anything.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chacha20poly1305::aead::Aead;
use chacha20poly1305::{ChaCha20Poly1305, KeyInit};
use sha2::{Digest, Sha256};

use crate::base::{Order, Problem, Result};
use crate::source::Source;

const NONCE_LEN: usize = 12;

#[derive(Clone)]
pub struct Seal([u8; 32]);

impl Seal {
    /// The order of the sources does not matter.
    pub async fn of(sources: impl IntoIterator<Item = &Source>) -> Result<Self> {
        let mut secrets = Vec::new();
        for source in sources {
            secrets.push(source.fingerprint().await?.secret);
        }
        secrets.order_by(|&own| own);
        Ok(Self(Sha256::digest(secrets.concat()).into()))
    }

    /// A digest that only the key's holder can work out, so it cannot be found by trying names.
    pub fn digest(&self, bytes: &[u8]) -> [u8; 32] {
        Sha256::new().chain_update(self.0).chain_update(bytes).finalize().into()
    }

    /// The nonce comes from the text, so one experiment always gives the same package.
    pub fn close(&self, plain: &[u8]) -> Result<String> {
        let nonce: [u8; NONCE_LEN] = std::array::from_fn({
            let digest = self.digest(plain);
            move |place| digest[place]
        });
        let sealed = ChaCha20Poly1305::new(&self.0.into()).encrypt(&nonce.into(), plain);
        let sealed = sealed.map_err(|_| Problem("The settings are too long to seal.".into()))?;
        Ok(STANDARD.encode([&nonce[..], &sealed].concat()))
    }

    pub fn open(&self, sealed: &str) -> Option<Vec<u8>> {
        let bytes = STANDARD.decode(sealed).ok()?;
        let (nonce, rest) = bytes.split_first_chunk::<NONCE_LEN>()?;
        ChaCha20Poly1305::new(&self.0.into()).decrypt(&(*nonce).into(), rest).ok()
    }
}
