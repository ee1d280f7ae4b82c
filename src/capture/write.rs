use std::borrow::Cow;

use byteorder_slice::LittleEndian;
use pcap_file::pcap::{PcapHeader, PcapTsResolution, RawPcapPacket};

use super::Packet;
use crate::base::{Problem, Result};

/// Builds a nanosecond pcap file in memory. The format allows one link type in a file.
pub struct CaptureWriter {
    pub bytes: Vec<u8>,
}

impl CaptureWriter {
    pub fn new(link_type: u16) -> Result<Self> {
        let header = PcapHeader {
            snaplen: 262_144,
            datalink: u32::from(link_type).into(),
            ts_resolution: PcapTsResolution::NanoSecond,
            endianness: pcap_file::Endianness::Little,
            ..PcapHeader::default()
        };
        let mut bytes = Vec::new();
        header.write_to(&mut bytes).map_err(|error| Problem(error.to_string()))?;
        Ok(Self { bytes })
    }

    pub fn add(&mut self, packet: &Packet, frame: &[u8]) -> Result<()> {
        let record = RawPcapPacket {
            ts_sec: (packet.time_ns / 1_000_000_000) as u32,
            ts_frac: (packet.time_ns % 1_000_000_000) as u32,
            incl_len: frame.len() as u32,
            orig_len: packet.wire_len,
            data: Cow::Borrowed(frame),
        };
        let written = record.write_to::<_, LittleEndian>(&mut self.bytes);
        written.map(drop).map_err(|error| Problem(error.to_string()))
    }
}
