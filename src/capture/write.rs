//! Builds a capture file in memory.

use std::borrow::Cow;

use byteorder_slice::LittleEndian;
use pcap_file::pcap::{PcapHeader, PcapTsResolution, RawPcapPacket};
use pcap_file::pcapng::RawBlock;

use super::Capture;
use super::pcapng::{BIG_ENDIAN_MARK, ENHANCED_PACKET, INTERFACE, SECTION_HEADER};
use crate::base::{Problem, Result};

const SNAP_LEN: u32 = 262_144;
const SECOND_NS: i64 = 1_000_000_000;

/// Writes pcap, or pcapng if the packets have several link types. Times are in nanoseconds.
pub struct CaptureWriter {
    link_types: Vec<u16>,
    bytes: Vec<u8>,
}

fn problem(error: impl std::error::Error) -> Problem {
    Problem(format!("The capture could not be written: {error}."))
}

impl CaptureWriter {
    pub fn new(link_types: impl Iterator<Item = u16>) -> Result<Self> {
        let link_types = Vec::from_iter(link_types.collect::<std::collections::BTreeSet<_>>());
        let mut writer = Self { link_types: link_types.clone(), bytes: Vec::new() };
        if let [only] = link_types[..] {
            let header = PcapHeader {
                snaplen: SNAP_LEN,
                datalink: u32::from(only).into(),
                ts_resolution: PcapTsResolution::NanoSecond,
                endianness: pcap_file::Endianness::Little,
                ..PcapHeader::default()
            };
            header.write_to(&mut writer.bytes).map_err(problem)?;
            return Ok(writer);
        }
        // Version 1.0, of unstated length; then interfaces whose one option is a resolution of 10^-9.
        writer.block(SECTION_HEADER, &[BIG_ENDIAN_MARK, 1, u32::MAX, u32::MAX], &[])?;
        for link_type in link_types {
            writer.block(INTERFACE, &[link_type.into(), SNAP_LEN, 1 << 16 | 9, 9, 0], &[])?;
        }
        Ok(writer)
    }

    pub fn add(&mut self, capture: &Capture, index: u32, frame: &[u8]) -> Result<()> {
        let (packet, captured_len) = (capture.packet(index), frame.len() as u32);
        if self.link_types.len() > 1 {
            let interface =
                self.link_types.partition_point(|&own| own < capture.links[packet.link].link_type)
                    as u32;
            let words = [
                interface,
                (packet.time_ns >> 32) as u32,
                packet.time_ns as u32,
                captured_len,
                packet.wire_len,
            ];
            return self.block(ENHANCED_PACKET, &words, frame);
        }
        let record = RawPcapPacket {
            ts_sec: (packet.time_ns / SECOND_NS) as u32,
            ts_frac: (packet.time_ns % SECOND_NS) as u32,
            incl_len: captured_len,
            orig_len: packet.wire_len,
            data: Cow::Borrowed(frame),
        };
        record.write_to::<_, LittleEndian>(&mut self.bytes).map(drop).map_err(problem)
    }

    /// The ending for the file's name, and its bytes.
    pub fn finish(self) -> (&'static str, Vec<u8>) {
        (if self.link_types.len() == 1 { "pcap" } else { "pcapng" }, self.bytes)
    }

    fn block(&mut self, kind: u32, words: &[u32], frame: &[u8]) -> Result<()> {
        let mut body: Vec<u8> =
            words.iter().flat_map(|word| word.to_le_bytes()).chain(frame.iter().copied()).collect();
        body.resize(body.len().next_multiple_of(4), 0);
        let len = body.len() as u32 + 12;
        let block = RawBlock { type_: kind, initial_len: len, body: body.into(), trailer_len: len };
        block.write_to::<LittleEndian, _>(&mut self.bytes).map(drop).map_err(problem)
    }
}
