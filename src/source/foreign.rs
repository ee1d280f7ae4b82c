//! Formats that Pcaplab knows well enough to refuse by name.

use crate::base::Result;
use crate::refuse;

const SAVE_AS_CSV: &str = "Save it as \"CSV UTF-8\".";
const FROM_PANDAS: &str = "Convert it with pandas: load it, then call to_csv.";
const CONVERT: &str =
    "Open it in Wireshark and save it as pcapng, or run: editcap -F pcapng FILE out.pcapng";
const UNPACK: &str = "Unpack it and drop what is inside. Only gzip is read directly.";

/// Where the mark lies, the mark, what it means and what to do.
const FORMATS: &[(usize, &[u8], &str, &str)] = &[
    (0, b"snoop\0\0\0", "a Solaris snoop capture", CONVERT),
    (0, b"GMBU", "a Microsoft Network Monitor (NetMon) capture", CONVERT),
    (0, b"RTSS", "a Microsoft Network Monitor (NetMon) capture", CONVERT),
    (0, b"TRSNIFF data", "a Sniffer capture", CONVERT),
    (0, b"XCP\0", "a NetXRay or Sniffer capture", CONVERT),
    (0, b"\x7fver", "an OmniPeek capture", CONVERT),
    (0, b"ObserverPktBuffer", "a Viavi Observer capture", CONVERT),
    (0, b"iptrace ", "an AIX iptrace capture", CONVERT),
    (0, b"\x05VNF", "a Visual Networks capture", CONVERT),
    (0, b"btsnoop\0", "a Bluetooth snoop log", "It holds no IP traffic."),
    (30, b"[Content_Types]", "an Excel or Word file", SAVE_AS_CSV),
    (30, b"mimetype", "a LibreOffice file", SAVE_AS_CSV),
    (0, b"\xd0\xcf\x11\xe0", "an Excel or Word file", SAVE_AS_CSV),
    (0, b"\xff\xfe\0\0", "UTF-32 text", SAVE_AS_CSV),
    (0, b"PAR1", "a Parquet file", FROM_PANDAS),
    (0, b"\x80\x02", "a Python pickle", FROM_PANDAS),
    (0, b"\x80\x03", "a Python pickle", FROM_PANDAS),
    (0, b"\x80\x04", "a Python pickle", FROM_PANDAS),
    (0, b"\x80\x05", "a Python pickle", FROM_PANDAS),
    (0, b"PK\x03\x04", "a zip archive", UNPACK),
    (0, b"7z\xbc\xaf", "a 7-Zip archive", UNPACK),
    (0, b"Rar!", "a RAR archive", UNPACK),
    (257, b"ustar", "a tar archive", UNPACK),
    (0, b"\xfd7zXZ", "compressed with xz", UNPACK),
    (0, b"\x28\xb5\x2f\xfd", "compressed with Zstandard", UNPACK),
    (0, b"\x04\x22\x4d\x18", "compressed with LZ4", UNPACK),
    (4, b"1AY&SY", "compressed with bzip2", UNPACK),
    (0, b"\x1f\x8b", "gzipped twice", UNPACK),
    (0, b"version https://git-lfs", "a Git LFS pointer", "Run git lfs pull to get the real file."),
    (0, b"%PDF", "a PDF document", "Drop a capture or a table."),
    (0, b"\x89PNG", "a PNG image", "Drop a capture or a table."),
    (0, b"\xff\xd8\xff", "a JPEG image", "Drop a capture or a table."),
];

/// Says what a file that is no capture is, and what to do about it, unless it could be a table.
pub fn refuse_unless_text(name: &str, head: &[u8]) -> Result<()> {
    let has = |at: usize, mark: &[u8]| head.get(at..).is_some_and(|rest| rest.starts_with(mark));
    if let Some((_, _, what, advice)) = FORMATS.iter().find(|format| has(format.0, format.1)) {
        refuse!("It is {what}, which Pcaplab does not read. {advice}");
    }
    let start = head.trim_ascii_start().to_ascii_lowercase();
    if start.starts_with(b"<!doctype html") || start.starts_with(b"<html") {
        refuse!("It is a web page, not a capture. Download the file itself (on GitHub, \"Raw\").");
    }
    if name.ends_with(".etl") {
        refuse!("It is a Windows event trace. Convert it with: pktmon etl2pcap FILE");
    }
    if encoding_rs::UTF_8.decode(head).0.contains(|letter| letter < '\t') {
        refuse!(
            "It is not a capture or a table: it does not start like pcap, pcapng or UTF-8 text. If it is a table, save it as \"CSV UTF-8\"."
        );
    }
    Ok(())
}
