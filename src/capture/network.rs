//! An IP header.

use std::net::IpAddr;

use etherparse::{Ipv4HeaderSlice, Ipv6ExtensionSlice, Ipv6ExtensionsSlice, Ipv6HeaderSlice};

#[derive(Clone, Copy)]
pub struct Network<'a> {
    pub src: IpAddr,
    pub dst: IpAddr,
    /// The protocol of the payload, after IPv6 extension headers.
    pub protocol: u8,
    pub ttl: u8,
    /// With IPv4 options or IPv6 extension headers.
    pub header: &'a [u8],
    /// What was captured of the payload, without link padding.
    pub payload: &'a [u8],
    pub payload_len: u32,
    /// The header gave no length, as when the network card is left to cut a segment up.
    pub offloaded: bool,
    pub fragment: Option<Fragment>,
}

#[derive(Clone, Copy)]
pub struct Fragment {
    pub datagram: u32,
    /// In bytes.
    pub offset: u32,
    pub is_last: bool,
}

impl<'a> Network<'a> {
    /// `wire_len` is the length that `bytes` had before the capture cut it.
    #[inline(always)]
    pub fn decode(bytes: &'a [u8], wire_len: usize) -> Option<Self> {
        match bytes.first()? >> 4 {
            4 => Self::ipv4(bytes, wire_len),
            _ => Self::ipv6(bytes, wire_len),
        }
    }

    pub fn is_later_fragment(&self) -> bool {
        self.fragment.is_some_and(|fragment| fragment.offset > 0)
    }

    #[inline(always)]
    fn ipv4(bytes: &'a [u8], wire_len: usize) -> Option<Self> {
        let header = Ipv4HeaderSlice::from_slice(bytes).ok()?;
        let offloaded = header.total_len() == 0;
        let total_len = if offloaded { wire_len } else { header.total_len().into() };
        let (payload, payload_len) = payload(bytes, header.slice().len(), total_len);
        Some(Self {
            src: header.source_addr().into(),
            dst: header.destination_addr().into(),
            protocol: header.protocol().0,
            ttl: header.ttl(),
            header: header.slice(),
            payload,
            payload_len,
            offloaded,
            fragment: header.is_fragmenting_payload().then(|| Fragment {
                datagram: header.identification().into(),
                offset: 8 * u32::from(header.fragments_offset().value()),
                is_last: !header.more_fragments(),
            }),
        })
    }

    fn ipv6(bytes: &'a [u8], wire_len: usize) -> Option<Self> {
        const FIXED_LEN: usize = 40;
        const NO_NEXT_HEADER: u8 = 59;
        let header = Ipv6HeaderSlice::from_slice(bytes).ok()?;
        let (extensions, mut protocol, rest, _) =
            Ipv6ExtensionsSlice::from_slice_lax(header.next_header(), &bytes[FIXED_LEN..]);
        let mut fragment = None;
        if extensions.is_fragmenting_payload() {
            for extension in extensions {
                if let Ipv6ExtensionSlice::Fragment(piece) = extension {
                    let offset = 8 * u32::from(piece.fragment_offset().value());
                    let is_last = !piece.more_fragments();
                    fragment = Some(Fragment { datagram: piece.identification(), offset, is_last });
                    // What follows a later fragment's header is data, whatever it looks like.
                    protocol = if offset == 0 { protocol } else { piece.next_header() };
                    break;
                }
            }
        }
        let header_len = bytes.len() - rest.len();
        let offloaded = header.payload_length() == 0 && protocol.0 != NO_NEXT_HEADER;
        let total_len =
            if offloaded { wire_len } else { FIXED_LEN + usize::from(header.payload_length()) };
        let (payload, payload_len) = payload(bytes, header_len, total_len);
        Some(Self {
            src: header.source_addr().into(),
            dst: header.destination_addr().into(),
            protocol: protocol.0,
            ttl: header.hop_limit(),
            header: &bytes[..header_len],
            payload,
            payload_len,
            offloaded,
            fragment,
        })
    }
}

#[inline]
fn payload(bytes: &[u8], header_len: usize, total_len: usize) -> (&[u8], u32) {
    let captured = bytes.get(header_len..total_len.min(bytes.len())).unwrap_or_default();
    (captured, total_len.saturating_sub(header_len) as u32)
}
