//! The pcapng container. pcap-file frames the blocks; their bodies are read here, because it stops
//! at things that Wireshark accepts, such as an interface name that is not UTF-8.

use byteorder_slice::{BigEndian, ByteOrder, LittleEndian};
use pcap_file::pcapng::RawBlock;

use super::builder::{Builder, Record};
use super::reader::Step;
use super::{MAX_RECORD_LEN, be32};

pub const SECTION_HEADER: u32 = 0x0a0d_0d0a;
pub const BIG_ENDIAN_MARK: u32 = 0x1a2b_3c4d;
pub const INTERFACE: u32 = 1;
const OLD_PACKET: u32 = 2;
const SIMPLE_PACKET: u32 = 3;
pub const ENHANCED_PACKET: u32 = 6;
const SHORTEST_BLOCK: usize = 12;
const BODY_AT: u64 = 8;

pub fn has_magic(head: &[u8]) -> bool {
    be32(head, 0) == Some(SECTION_HEADER)
}

#[derive(Default)]
pub struct PcapNg {
    big_endian: bool,
    interfaces: Vec<Interface>,
}

struct Interface {
    link_type: u16,
    snap_len: u32,
    ticks_per_second: u128,
    offset_seconds: i64,
}

impl PcapNg {
    /// Reads the block at the start of `bytes`, which lie at `offset` in the file.
    pub fn step(&mut self, bytes: &[u8], offset: u64, builder: &mut Builder) -> Step {
        if bytes.len() < SHORTEST_BLOCK {
            return Step::Needs(SHORTEST_BLOCK);
        }
        if has_magic(bytes) {
            self.big_endian = be32(bytes, 8) == Some(BIG_ENDIAN_MARK);
            self.interfaces.clear();
        }
        if self.big_endian {
            self.block::<BigEndian>(bytes, offset, builder)
        } else {
            self.block::<LittleEndian>(bytes, offset, builder)
        }
    }

    fn block<B: ByteOrder>(&mut self, bytes: &[u8], offset: u64, builder: &mut Builder) -> Step {
        let block_len = B::read_u32(&bytes[4..]);
        if block_len as usize > MAX_RECORD_LEN {
            return Step::overlong(block_len);
        }
        if bytes.len() < block_len as usize {
            return Step::Needs(block_len as usize);
        }
        let Ok((_, block)) = RawBlock::from_slice::<B>(bytes) else {
            return Step::Damaged("the next block's length is not valid".into());
        };
        let (body, body_offset) = (&*block.body, offset + BODY_AT);
        let understood = match block.type_ {
            INTERFACE => Interface::decode::<B>(body).map(|found| self.interfaces.push(found)),
            SIMPLE_PACKET => self.simple_packet::<B>(body, body_offset).map(|r| builder.add(&r)),
            OLD_PACKET | ENHANCED_PACKET => {
                self.packet::<B>(block.type_, body, body_offset).map(|record| builder.add(&record))
            }
            _ => Some(()),
        };
        match understood {
            Some(()) => Step::Took(block_len as usize),
            None => Step::Damaged("the next block is too short or names no interface".into()),
        }
    }

    fn packet<'a, B: ByteOrder>(&self, kind: u32, body: &'a [u8], at: u64) -> Option<Record<'a>> {
        const COMMENT: u16 = 1;
        let (head, rest) = body.split_first_chunk::<20>()?;
        let word = |index: usize| B::read_u32(&head[index * 4..]);
        let number = if kind == OLD_PACKET { B::read_u16(head).into() } else { word(0) };
        let interface = self.interfaces.get(number as usize)?;
        let bytes = rest.get(..word(3) as usize)?;
        let options = rest.get(bytes.len().next_multiple_of(4)..).unwrap_or_default();
        Some(Record {
            time_ns: Some(interface.time_ns(u64::from(word(1)) << 32 | u64::from(word(2)))),
            offset: at + head.len() as u64,
            wire_len: word(4),
            interface: number,
            link_type: interface.link_type,
            bytes,
            comment: option::<B>(options, COMMENT),
        })
    }

    fn simple_packet<'a, B: ByteOrder>(&self, body: &'a [u8], at: u64) -> Option<Record<'a>> {
        let (head, rest) = body.split_first_chunk::<4>()?;
        let interface = self.interfaces.first()?;
        let wire_len = B::read_u32(head);
        Some(Record {
            time_ns: None,
            offset: at + head.len() as u64,
            wire_len,
            interface: 0,
            link_type: interface.link_type,
            bytes: &rest[..rest.len().min(wire_len.min(interface.snap_len) as usize)],
            comment: None,
        })
    }
}

impl Interface {
    fn decode<B: ByteOrder>(body: &[u8]) -> Option<Self> {
        const RESOLUTION: u16 = 9;
        const OFFSET: u16 = 14;
        let (head, options) = body.split_first_chunk::<8>()?;
        let resolution = option::<B>(options, RESOLUTION).and_then(|value| value.first().copied());
        let resolution = resolution.unwrap_or(6);
        let base: u128 = if resolution & 0x80 == 0 { 10 } else { 2 };
        let offset = option::<B>(options, OFFSET).filter(|value| value.len() == 8);
        let snap_len = B::read_u32(&head[4..]);
        Some(Self {
            link_type: B::read_u16(head),
            snap_len: if snap_len == 0 { u32::MAX } else { snap_len },
            ticks_per_second: base.saturating_pow((resolution & 0x7f).into()),
            offset_seconds: offset.map_or(0, B::read_i64),
        })
    }

    fn time_ns(&self, ticks: u64) -> i128 {
        let since_offset = match self.ticks_per_second {
            1_000_000 => u128::from(ticks) * 1000,
            1_000_000_000 => ticks.into(),
            other => u128::from(ticks) * 1_000_000_000 / other,
        };
        i128::from(self.offset_seconds) * 1_000_000_000 + since_offset as i128
    }
}

/// The value of the first option with this code.
fn option<B: ByteOrder>(mut options: &[u8], wanted: u16) -> Option<&[u8]> {
    loop {
        let (head, rest) = options.split_first_chunk::<4>()?;
        let len = usize::from(B::read_u16(&head[2..]));
        match B::read_u16(head) {
            0 => return None,
            code if code == wanted => return rest.get(..len),
            _ => options = rest.get(len.next_multiple_of(4)..)?,
        }
    }
}
