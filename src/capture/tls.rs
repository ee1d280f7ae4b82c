//! The server name in a TLS ClientHello.

use rustc_hash::FxHashMap;

use super::{Packet, be16};

/// A record holds at most 16 kB, and its header.
const MAX_HELLO_LEN: usize = (16 << 10) + 5;
const MAX_UNFINISHED: usize = 1024;

/// Joins the segments of a hello: with post-quantum keys, the name is often in the second.
#[derive(Default)]
pub struct HelloReader {
    /// By client address, client port and the sequence number that continues it.
    unfinished: FxHashMap<(u32, u16, u32), Vec<u8>>,
}

impl HelloReader {
    #[inline]
    pub fn server_name(&mut self, packet: &Packet, payload: &[u8]) -> Option<String> {
        let mut hello = match payload {
            [22, 3, _, _, _, 1, ..] => Vec::new(),
            _ if self.unfinished.is_empty() || payload.is_empty() => return None,
            _ => self.unfinished.remove(&(packet.src, packet.src_port, packet.seq))?,
        };
        hello.extend_from_slice(payload);
        let name = server_name(&hello);
        let record_len = 5 + usize::from(be16(&hello, 3)?);
        let can_continue = payload.len() == packet.payload_len as usize
            && hello.len() < record_len.min(MAX_HELLO_LEN);
        if name.is_none() && can_continue {
            if self.unfinished.len() >= MAX_UNFINISHED {
                self.unfinished.clear();
            }
            let next_seq = packet.seq.wrapping_add(packet.payload_len);
            self.unfinished.insert((packet.src, packet.src_port, next_seq), hello);
        }
        name
    }
}

fn server_name(hello: &[u8]) -> Option<String> {
    const SESSION_ID_AT: usize = 43;
    const SERVER_NAME: u16 = 0;
    let short_len = |at: usize| hello.get(at).map(|&len| 1 + usize::from(len));
    let long_len = |at: usize| be16(hello, at).map(|len| 2 + usize::from(len));
    let cipher_suites_at = SESSION_ID_AT + short_len(SESSION_ID_AT)?;
    let compression_at = cipher_suites_at + long_len(cipher_suites_at)?;
    let mut extension_at = compression_at + short_len(compression_at)? + 2;
    while be16(hello, extension_at)? != SERVER_NAME {
        extension_at += 2 + long_len(extension_at + 2)?;
    }
    let name_at = extension_at + 7;
    let name = hello.get(name_at + 2..name_at + long_len(name_at)?)?;
    Some(String::from_utf8_lossy(name).to_lowercase())
}
