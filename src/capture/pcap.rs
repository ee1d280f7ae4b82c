//! The classic pcap container.

use pcap_file::Endianness;
use pcap_file::pcap::{PcapParser, PcapTsResolution};

use super::MAX_RECORD_LEN;
use super::be32;
use super::builder::{Builder, Record};
use super::oddities::Oddity;
use super::reader::Step;

const FILE_HEADER_LEN: usize = 24;
const RECORD_HEADER_LEN: usize = 16;
/// Kuznetzov's variant, whose records have eight more bytes of header.
const MODIFIED_MAGIC: u32 = 0xa1b2_cd34;
const PLAIN_MAGIC: u32 = 0xa1b2_c3d4;
const NANOSECOND_MAGIC: u32 = 0xa1b2_3c4d;

pub fn has_magic(head: &[u8]) -> bool {
    let known = |magic| [PLAIN_MAGIC, NANOSECOND_MAGIC, MODIFIED_MAGIC].contains(&magic);
    be32(head, 0).is_some_and(|magic| known(magic) || known(magic.swap_bytes()))
}

#[derive(Default)]
pub struct Pcap {
    layout: Option<Layout>,
}

struct Layout {
    parser: PcapParser,
    big_endian: bool,
    link_type: u16,
    snap_len: u32,
    ns_per_tick: i64,
    extra_header_len: usize,
}

impl Pcap {
    /// Reads the header or the record at the start of `bytes`, which lie at `offset` in the file.
    #[inline]
    pub fn step(&mut self, bytes: &[u8], offset: u64, builder: &mut Builder) -> Step {
        match &self.layout {
            Some(layout) => layout.record(bytes, offset, builder),
            None => self.header(bytes),
        }
    }

    fn header(&mut self, bytes: &[u8]) -> Step {
        let Some(&(mut header)) = bytes.first_chunk::<FILE_HEADER_LEN>() else {
            return Step::Needs(FILE_HEADER_LEN);
        };
        let mut extra_header_len = 0;
        for order in [u32::to_be_bytes, u32::to_le_bytes] {
            if header.starts_with(&order(MODIFIED_MAGIC)) {
                header[..4].copy_from_slice(&order(PLAIN_MAGIC));
                extra_header_len = 8;
            }
        }
        let Ok((_, parser)) = PcapParser::new(&header) else {
            return Step::Damaged("its header is not valid".into());
        };
        let header = parser.header();
        self.layout = Some(Layout {
            parser,
            big_endian: header.endianness == Endianness::Big,
            // The upper bits describe the frame check sequence.
            link_type: u32::from(header.datalink) as u16,
            snap_len: if header.snaplen == 0 { u32::MAX } else { header.snaplen },
            ns_per_tick: match header.ts_resolution {
                PcapTsResolution::MicroSecond => 1000,
                PcapTsResolution::NanoSecond => 1,
            },
            extra_header_len,
        });
        Step::Took(FILE_HEADER_LEN)
    }
}

impl Layout {
    #[inline]
    fn record(&self, bytes: &[u8], offset: u64, builder: &mut Builder) -> Step {
        let header_len = RECORD_HEADER_LEN + self.extra_header_len;
        let Some(stated) = be32(bytes, 8) else { return Step::Needs(header_len) };
        let captured_len = if self.big_endian { stated } else { stated.swap_bytes() };
        if captured_len as usize > MAX_RECORD_LEN {
            return Step::overlong(captured_len);
        }
        let record_len = header_len + captured_len as usize;
        let (Some(frame), Ok((_, raw))) =
            (bytes.get(header_len..record_len), self.parser.next_raw_packet(bytes))
        else {
            return Step::Needs(record_len);
        };
        if raw.orig_len == 0 && captured_len == 0 && raw.ts_sec == 0 {
            return Step::Damaged("only zeros follow".into());
        }
        if captured_len > self.snap_len {
            builder.report(Oddity::OverSnapLength);
        }
        let time_ns =
            i64::from(raw.ts_sec) * 1_000_000_000 + i64::from(raw.ts_frac) * self.ns_per_tick;
        builder.add(&Record {
            time_ns: Some(time_ns.into()),
            offset: offset + header_len as u64,
            wire_len: raw.orig_len,
            interface: 0,
            link_type: self.link_type,
            bytes: frame,
            comment: None,
        });
        Step::Took(record_len)
    }
}
