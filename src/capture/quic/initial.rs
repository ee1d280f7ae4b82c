//! QUIC's long headers, and its Initial packets, whose keys anyone can derive (RFC 9001, 9369).

use aes_gcm::aead::{Aead, Payload};
use aes_gcm::aes::Aes128;
use aes_gcm::aes::cipher::BlockCipherEncrypt;
use aes_gcm::{Aes128Gcm, KeyInit};
use hkdf::Hkdf;
use sha2::Sha256;

use crate::capture::be32;

const VERSION_2: u32 = 0x6b33_43cf;
const MAX_ID_LEN: usize = 20;

/// What a version's Initial keys are salted with. `None` for a version that is not known.
fn salt(version: u32) -> Option<&'static [u8; 20]> {
    Some(match version {
        // Meta's mvfst has a number of its own for draft 27.
        0xff00_0017..=0xff00_001c | 0xface_b002 => {
            b"\xc3\xee\xf7\x12\xc7\x2e\xbb\x5a\x11\xa7\xd2\x43\x2b\xb4\x63\x65\xbe\xf9\xf5\x02"
        }
        0xff00_001d..=0xff00_0020 => {
            b"\xaf\xbf\xec\x28\x99\x93\xd2\x4c\x9e\x97\x86\xf1\x9c\x61\x11\xe0\x43\x90\xa8\x99"
        }
        1 | 0xff00_0021 | 0xff00_0022 => {
            b"\x38\x76\x2c\xf7\xf5\x59\x34\xb3\x4d\x17\x9a\xe6\xa4\xc8\x0c\xad\xcc\xbb\x7f\x0a"
        }
        VERSION_2 => {
            b"\x0d\xed\xe3\xde\xf7\x00\xa6\xdb\x81\x93\x81\xbe\x6e\x26\x9d\xcb\xf9\xbd\x2e\xd9"
        }
        _ => return None,
    })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Initial,
    /// The server asks the client to start again: a Retry, or a list of versions.
    Restart,
    Other,
}

/// A packet with a long header. A datagram can hold several.
pub struct LongPacket<'a> {
    pub kind: Kind,
    pub version: u32,
    pub destination_id: &'a [u8],
    /// Empty if it was not captured whole.
    bytes: &'a [u8],
    number_at: usize,
}

impl<'a> LongPacket<'a> {
    pub fn all_in(mut datagram: &'a [u8]) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let packet = Self::first_in(datagram)?;
            datagram = if packet.bytes.is_empty() { &[] } else { &datagram[packet.bytes.len()..] };
            Some(packet)
        })
    }

    #[inline]
    pub fn first_in(datagram: &'a [u8]) -> Option<Self> {
        let first = *datagram.first().filter(|&first| first >> 7 == 1)?;
        let version = be32(datagram, 1).filter(|&own| own == 0 || salt(own).is_some())?;
        let mut reader = Reader(&datagram[5..]);
        let destination_id = reader.connection_id()?;
        // Version 2 moves each type's number up by one.
        let kind = match ((first >> 4).wrapping_sub((version == VERSION_2).into())) & 3 {
            _ if version == 0 => Kind::Restart,
            0 => Kind::Initial,
            3 => Kind::Restart,
            _ => Kind::Other,
        };
        let extent = |reader: &mut Reader| {
            reader.connection_id().filter(|_| kind != Kind::Restart)?;
            if kind == Kind::Initial {
                reader.sized()?;
            }
            let protected = reader.sized()?;
            let end = datagram.len() - reader.0.len();
            Some((&datagram[..end], end - protected.len()))
        };
        let (bytes, number_at) = extent(&mut reader).unwrap_or_default();
        Some(Self { kind, version, destination_id, bytes, number_at })
    }

    pub fn whole(&self) -> Option<&'a [u8]> {
        Some(self.bytes).filter(|bytes| !bytes.is_empty())
    }
}

#[derive(Clone, Copy)]
pub enum Side {
    Client,
    Server,
}

pub struct Keys {
    key: [u8; 16],
    iv: [u8; 12],
    header_key: [u8; 16],
}

impl Keys {
    /// `connection_id` is the one that the client first sent to.
    pub fn derive(version: u32, connection_id: &[u8], side: Side) -> Option<Self> {
        let initial = Hkdf::<Sha256>::new(Some(salt(version)?), connection_id);
        let whose = match side {
            Side::Client => "client",
            Side::Server => "server",
        };
        let secret = Hkdf::<Sha256>::from_prk(&expand::<32>(&initial, whose, "in")?).ok()?;
        let prefix = if version == VERSION_2 { "quicv2" } else { "quic" };
        Some(Self {
            key: expand(&secret, prefix, "key")?,
            iv: expand(&secret, prefix, "iv")?,
            header_key: expand(&secret, prefix, "hp")?,
        })
    }

    /// The packet's frames, if these are its keys.
    pub fn open(&self, packet: &LongPacket) -> Option<Vec<u8>> {
        let sample = *packet.bytes.get(packet.number_at + 4..)?.first_chunk::<16>()?;
        let mut mask = sample.into();
        Aes128::new(&self.header_key.into()).encrypt_block(&mut mask);
        let first = packet.bytes[0] ^ mask[0] & 0x0f;
        let number_len = usize::from(first & 3) + 1;
        let (header, sealed) = packet.bytes.split_at(packet.number_at + number_len);
        let mut header = header.to_vec();
        header[0] = first;
        // So early in a connection, the packet's number has no higher bytes than those it shows.
        let mut nonce = self.iv;
        for place in 0..number_len {
            header[packet.number_at + place] ^= mask[1 + place];
            nonce[self.iv.len() - number_len + place] ^= header[packet.number_at + place];
        }
        let cipher = Aes128Gcm::new(&self.key.into());
        cipher.decrypt(&nonce.into(), Payload { msg: sealed, aad: &header }).ok()
    }
}

/// TLS 1.3's HKDF-Expand-Label, for a label of two words.
fn expand<const LEN: usize>(secret: &Hkdf<Sha256>, first: &str, second: &str) -> Option<[u8; LEN]> {
    let label = format!("tls13 {first} {second}");
    let mut key = [0; LEN];
    let lengths = [0, LEN as u8, label.len() as u8];
    secret.expand_multi_info(&[&lengths, label.as_bytes(), &[0]], &mut key).ok()?;
    Some(key)
}

/// The offset and the data of each CRYPTO frame among an Initial packet's frames.
pub fn crypto_frames(frames: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    const PADDING: usize = 0;
    const PING: usize = 1;
    const ACK: usize = 2;
    const ACK_WITH_ECN: usize = 3;
    const CRYPTO: usize = 6;
    let mut reader = Reader(frames);
    std::iter::from_fn(move || {
        loop {
            match reader.number()? {
                PADDING | PING => {}
                kind @ (ACK | ACK_WITH_ECN) => {
                    reader.skip_numbers(2)?;
                    let ranges = reader.number()?;
                    reader.skip_numbers(ranges.checked_mul(2)?)?;
                    reader.skip_numbers(if kind == ACK { 1 } else { 4 })?;
                }
                CRYPTO => return Some((reader.number()?, reader.sized()?)),
                _ => return None,
            }
        }
    })
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    /// An integer whose first two bits give its length. It is held to what fits in 32 bits.
    fn number(&mut self) -> Option<usize> {
        let bytes = self.0.split_off(..1 << (self.0.first()? >> 6))?;
        let start = u64::from(bytes[0] & 0x3f);
        let number = bytes[1..].iter().fold(start, |number, &byte| number << 8 | u64::from(byte));
        Some(number.min(u32::MAX.into()) as usize)
    }

    fn skip_numbers(&mut self, count: usize) -> Option<()> {
        (0..count).try_for_each(|_| self.number().map(drop))
    }

    fn sized(&mut self) -> Option<&'a [u8]> {
        let len = self.number()?;
        self.0.split_off(..len)
    }

    fn connection_id(&mut self) -> Option<&'a [u8]> {
        let len = usize::from(*self.0.split_off_first()?);
        self.0.split_off(..len).filter(|_| len <= MAX_ID_LEN)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hex(bytes: &[u8]) -> String {
        bytes.iter().map(|byte| format!("{byte:02x}")).collect()
    }

    #[test]
    fn keys_are_those_of_appendix_a_in_rfc_9001_and_9369() {
        let keys = |version, side| {
            let keys = Keys::derive(version, b"\x83\x94\xc8\xf0\x3e\x51\x57\x08", side).unwrap();
            [hex(&keys.key), hex(&keys.iv), hex(&keys.header_key)].join(" ")
        };
        assert_eq!(
            keys(1, Side::Client),
            "1f369613dd76d5467730efcbe3b1a22d fa044b2f42a3fd3b46fb255c 9f50449e04a0e810283a1e9933adedd2"
        );
        assert_eq!(
            keys(1, Side::Server),
            "cf3a5331653c364c88f0f379b6067e37 0ac1493ca1905853b0bba03e c206b8d9b9f0f37644430b490eeaa314"
        );
        assert_eq!(
            keys(VERSION_2, Side::Client),
            "8b1a0bc121284290a29e0971b5cd045d 91f73e2351d8fa91660e909f 45b95e15235d6f45a6b19cbcb0294ba9"
        );
    }
}
