//! TLS records, and the handshake messages that are sent in the clear.

use super::segments::End;
use super::{Application, Streams};
use crate::capture::tls::{CLIENT_HELLO, ClientHello, HANDSHAKE};
use crate::capture::{be16, be32};

pub const HANDSHAKE_TYPES: &[(u32, &str)] = &[
    (0, "Hello Request"),
    (1, "Client Hello"),
    (2, "Server Hello"),
    (3, "Hello Verify Request"),
    (4, "New Session Ticket"),
    (5, "End of Early Data"),
    (6, "Hello Retry Request"),
    (8, "Encrypted Extensions"),
    (11, "Certificate"),
    (12, "Server Key Exchange"),
    (13, "Certificate Request"),
    (14, "Server Hello Done"),
    (15, "Certificate Verify"),
    (16, "Client Key Exchange"),
    (20, "Finished"),
    (21, "Client Certificate URL"),
    (22, "Certificate Status"),
    (23, "Supplemental Data"),
    (24, "Key Update"),
    (25, "Compressed Certificate"),
    (67, "Encrypted Extensions"),
];
const HEADER_LEN: usize = 5;
const CHANGE_CIPHER_SPEC: u8 = 20;

pub fn starts_record(bytes: &[u8]) -> bool {
    matches!(bytes, [20..=24, 3, 0..=4, ..])
}

/// One direction's handshake.
#[derive(Default)]
pub struct Handshake {
    /// The start of a message that goes on in the next record.
    unfinished: Vec<u8>,
    may_be_encrypted: bool,
}

impl Handshake {
    pub fn read_records(
        &mut self,
        bytes: &[u8],
        may_wait: bool,
        packet: u32,
        found: &mut Streams,
    ) -> Option<(usize, End)> {
        let mut at = 0;
        while at < bytes.len() {
            let rest = &bytes[at..];
            let Some(len) = be16(rest, 3).map(|len| HEADER_LEN + usize::from(len)) else {
                return (may_wait && matches!(rest[0], 20..=24)).then_some((at, End::Unknown));
            };
            if !starts_record(rest) {
                return None;
            }
            if rest.len() < len && may_wait {
                return Some((at, End::AtLength(len)));
            }
            let fragment = &rest[HEADER_LEN..len.min(rest.len())];
            if rest[0] == HANDSHAKE {
                found.applications[packet as usize] |= Application::HANDSHAKE;
            }
            match rest[0] {
                CHANGE_CIPHER_SPEC => self.may_be_encrypted = true,
                HANDSHAKE if self.looks_encrypted(fragment) => {}
                HANDSHAKE => self.read_messages(fragment, len - HEADER_LEN, packet, found),
                _ => {}
            }
            at += len;
        }
        None
    }

    fn looks_encrypted(&self, fragment: &[u8]) -> bool {
        const SHORTEST_SEALED: usize = 16;
        let is_known = |kind: u8| HANDSHAKE_TYPES.iter().any(|own| own.0 == u32::from(kind));
        match fragment {
            _ if !self.unfinished.is_empty() => false,
            [kind, ..] if !is_known(*kind) => true,
            _ if fragment.len() < SHORTEST_SEALED => false,
            [0, 0, 0, 0, 0, ..] | [_, 1..=255, ..] => true,
            [1 | 2, _, _, _, major, ..] => *major != 3,
            _ => self.may_be_encrypted,
        }
    }

    /// `fragment` is what was captured of `len` bytes of handshake messages.
    pub fn read_messages(&mut self, fragment: &[u8], len: usize, packet: u32, found: &mut Streams) {
        const LONGEST_MESSAGE: usize = 1 << 17;
        let mut bytes = std::mem::take(&mut self.unfinished);
        bytes.extend_from_slice(fragment);
        let cut_off = len - fragment.len();
        let mut rest = &bytes[..];
        while let Some(head) = be32(rest, 0) {
            let len = 4 + (head & 0xff_ffff) as usize;
            if len > rest.len() + cut_off {
                break;
            }
            let (message, after) = rest.split_at(len.min(rest.len()));
            found.handshake_types.push((packet, message[0]));
            let hello = ClientHello::parse(message).filter(|_| message[0] == CLIENT_HELLO);
            if let Some(name) = hello.and_then(|hello| hello.server_name) {
                found.server_names.push(packet, &name);
            }
            rest = after;
        }
        if cut_off == 0 && rest.len() < LONGEST_MESSAGE {
            self.unfinished = rest.to_vec();
        }
    }
}
