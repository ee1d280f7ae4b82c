//! What can be odd about a packet, and what is said of it.

use crate::base::Notice;
use crate::base::words::count;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Oddity {
    UnknownLinkType(u16),
    EncryptedWifi,
    Undecodable,
    OverSnapLength,
    Untimed,
    ImpossibleTime,
    OutOfOrder,
    Offloaded,
}

impl Oddity {
    pub fn notice(self, packets: usize) -> Notice {
        let packets = count(packets, "packet");
        match self {
            Self::UnknownLinkType(number) => {
                let name = format!("{:?}", pcap_file::DataLink::from(u32::from(number)));
                let name = if name.starts_with("Unknown") { "unregistered" } else { &name };
                Notice::warning(format!(
                    "{packets} of link type {number} ({name}), which Pcaplab cannot decode. \
                     Only times and lengths were read."
                ))
            }
            Self::EncryptedWifi => Notice::warning(format!(
                "{packets} of encrypted Wi-Fi, with no IP header to read. \
                 Capture on the device itself, not in monitor mode."
            )),
            Self::Undecodable => Notice::warning(format!(
                "{packets} damaged or cut off before the end of the IP header."
            )),
            Self::OverSnapLength => Notice::warning(format!(
                "{packets} longer than the file's own snap length allows, read in full."
            )),
            Self::Untimed => Notice::note(format!(
                "{packets} without a time stamp. Flows use the time of the packet before."
            )),
            Self::ImpossibleTime => Notice::warning(format!(
                "{packets} with an impossible time stamp. Flows use the time of the packet before."
            )),
            Self::OutOfOrder => Notice::note(format!(
                "{packets} stored out of time order. Flows and windows follow the clock."
            )),
            Self::Offloaded => Notice::note(format!(
                "{packets} with an IP length of 0 (segmentation offload). \
                 The frame's length was used."
            )),
        }
    }
}
