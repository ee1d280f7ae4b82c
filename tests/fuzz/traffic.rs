//! Wraps a fuzzer's bytes in whole packets, so that it spends its time on what they carry.

use aes_gcm::aead::{Aead, Payload};
use aes_gcm::aes::Aes128;
use aes_gcm::aes::cipher::BlockCipherEncrypt;
use aes_gcm::{Aes128Gcm, KeyInit};

/// IP's number for a protocol, and the server's port.
const SERVICES: [(u8, u16); 12] = [
    (6, 443),
    (6, 53),
    (6, 80),
    (17, 53),
    (17, 443),
    (17, 5353),
    (17, 4789),
    (17, 6081),
    (17, 2152),
    (47, 0),
    (1, 0),
    (17, 1900),
];

/// Pieces are set apart by this, and each starts with two bytes that say how it is sent.
const SEPARATOR: &[u8] = b"~~";

fn pieces(bytes: &[u8]) -> impl Iterator<Item = ([u8; 2], &[u8])> {
    let ends = memchr::memmem::find_iter(bytes, SEPARATOR).chain([bytes.len()]);
    let pieces = ends
        .scan(0, |start, end| Some(&bytes[std::mem::replace(start, end + SEPARATOR.len())..end]));
    pieces.filter_map(|piece| piece.split_first_chunk().map(|(how, rest)| (*how, rest)))
}

fn packet((protocol, port): (u8, u16), is_reply: bool, seq: u32, payload: &[u8]) -> Vec<u8> {
    let mut ends = [([10, 0, 0, 1], 50_000u16), ([192, 0, 2, 1], port)];
    ends.rotate_left(is_reply.into());
    let ports = [ends[0].1.to_be_bytes(), ends[1].1.to_be_bytes()].concat();
    let header = match protocol {
        6 => [&ports[..], &seq.to_be_bytes(), &[0, 0, 0, 1, 0x50, 0x10, 1, 0, 0, 0, 0, 0]].concat(),
        17 => [&ports[..], &(8 + payload.len() as u16).to_be_bytes(), &[0, 0]].concat(),
        _ => Vec::new(),
    };
    let len = ((20 + header.len() + payload.len()) as u16).to_be_bytes();
    [
        &[0x45, 0][..],
        &len,
        &[0, 0, 0, 0, 64, protocol, 0, 0],
        &ends[0].0,
        &ends[1].0,
        &header,
        payload,
    ]
    .concat()
}

pub fn pcap(packets: impl Iterator<Item = Vec<u8>>) -> Vec<u8> {
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let record = |(second, packet): (u32, Vec<u8>)| {
        [words(&[1_700_000_000 + second, 0, packet.len() as u32, packet.len() as u32]), packet]
            .concat()
    };
    let header = words(&[0xa1b2_c3d4, 0x0004_0002, 0, 0, 65_535, 101]);
    header.into_iter().chain((0..).zip(packets).flat_map(record)).collect()
}

/// Each piece picks its service, its direction, and how far from the next byte its TCP data lies.
pub fn of_payloads(bytes: &[u8]) -> Vec<u8> {
    let mut next_seqs = [0u32; 2];
    pcap(pieces(bytes).map(|([service, shift], payload)| {
        let is_reply = service >= 128;
        let next_seq = &mut next_seqs[usize::from(is_reply)];
        let seq = next_seq.wrapping_add_signed(shift.cast_signed().into());
        *next_seq = seq.wrapping_add(payload.len() as u32);
        packet(SERVICES[usize::from(service % 128) % SERVICES.len()], is_reply, seq, payload)
    }))
}

/// Each piece is the frames of a QUIC Initial packet, or else goes out as it is.
pub fn of_quic_frames(bytes: &[u8]) -> Vec<u8> {
    pcap(pieces(bytes).map(|([how, number], frames)| {
        let datagram =
            if how & 1 == 0 { sealed(frames, number, how & 2 != 0) } else { frames.to_vec() };
        packet((17, 443), how & 4 != 0, 0, &datagram)
    }))
}

/// Under the keys of the client in RFC 9001's appendix A, to its connection ID or to another.
fn sealed(frames: &[u8], number: u8, has_moved: bool) -> Vec<u8> {
    const KEY: u128 = 0x1f36_9613_dd76_d546_7730_efcb_e3b1_a22d;
    const IV: u128 = 0xfa04_4b2f_42a3_fd3b_46fb_255c;
    const HEADER_KEY: u128 = 0x9f50_449e_04a0_e810_283a_1e99_33ad_edd2;
    let id = (0x8394_c8f0_3e51_5708 + u64::from(has_moved)).to_be_bytes();
    let len = (0x4000 + 20 + frames.len() as u16).to_be_bytes();
    let mut header = [&[0xc3, 0, 0, 0, 1, 8][..], &id, &[0, 0], &len, &[0, 0, 0, number]].concat();
    let nonce =
        (IV ^ u128::from(number)).to_be_bytes().last_chunk::<12>().copied().unwrap_or_default();
    let cipher = Aes128Gcm::new(&KEY.to_be_bytes().into());
    let body =
        cipher.encrypt(&nonce.into(), Payload { msg: frames, aad: &header }).unwrap_or_default();
    let mut mask = body.first_chunk::<16>().copied().unwrap_or_default().into();
    Aes128::new(&HEADER_KEY.to_be_bytes().into()).encrypt_block(&mut mask);
    header[0] ^= mask[0] & 0x0f;
    header.iter_mut().rev().zip(mask[1..5].iter().rev()).for_each(|(byte, mask)| *byte ^= mask);
    [header, body].concat()
}
