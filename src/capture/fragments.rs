//! Relates the fragments of IP datagrams to each other.

use rustc_hash::FxHashMap;

use super::network::{Fragment, Network};
use super::{Marks, Packet};

/// A datagram whose fragments are all there.
#[derive(Clone, Copy, Debug)]
pub struct Reassembly {
    /// The packets that hold its start, and that made it whole.
    pub first: u32,
    pub last: u32,
    /// The bytes that the later fragments add to the first's payload.
    pub later_len: u32,
}

#[derive(Default)]
struct Datagram {
    first: Option<u32>,
    ports: (u16, u16),
    /// Later fragments that came before the first.
    waiting: Vec<u32>,
    /// The offset and length of each piece that was captured whole, until it is whole.
    pieces: Vec<(u32, u32)>,
    len: Option<u32>,
}

#[derive(Default)]
pub struct Fragments {
    datagrams: FxHashMap<(u32, u32, u32, u8), Datagram>,
    pub reassemblies: Vec<Reassembly>,
}

impl Fragments {
    /// Gives later fragments the ports of their first, so that they join its flow. `earlier` are
    /// the packets before this one.
    pub fn add(&mut self, earlier: &mut [Packet], packet: &mut Packet, network: &Network) {
        let Some(fragment) = network.fragment else { return };
        let index = earlier.len() as u32;
        let key = (packet.src, packet.dst, fragment.datagram, packet.ip_protocol);
        let datagram = self.datagrams.entry(key).or_default();
        if fragment.offset == 0 {
            datagram.first = Some(index);
            datagram.ports = (packet.src_port, packet.dst_port);
            for early in std::mem::take(&mut datagram.waiting) {
                let early = &mut earlier[early as usize];
                (early.src_port, early.dst_port) = datagram.ports;
            }
        } else {
            packet.marks |= Marks::LATER_FRAGMENT;
            (packet.src_port, packet.dst_port) = datagram.ports;
            datagram.waiting.extend(datagram.first.is_none().then_some(index));
        }
        if network.payload.len() == network.payload_len as usize {
            packet.marks |= Marks::PIECE;
            self.reassemblies.extend(datagram.add(index, fragment, network.payload_len));
        }
    }
}

impl Datagram {
    /// A datagram of 64 kB in the smallest fragments that routers make.
    const MOST_PIECES: usize = 128;

    fn add(&mut self, index: u32, fragment: Fragment, len: u32) -> Option<Reassembly> {
        if self.pieces.len() == Self::MOST_PIECES {
            self.pieces.clear();
        }
        let place = self.pieces.partition_point(|piece| piece.0 < fragment.offset);
        self.pieces.insert(place, (fragment.offset, len));
        if fragment.is_last {
            self.len = Some(fragment.offset.saturating_add(len));
        }
        let reach = self.pieces.iter().try_fold(0, |reach: u32, &(offset, len)| {
            (offset <= reach).then(|| reach.max(offset.saturating_add(len)))
        })?;
        let whole_len = self.len.take_if(|whole_len| reach >= *whole_len)?;
        let later_len = whole_len.saturating_sub(std::mem::take(&mut self.pieces)[0].1);
        Some(Reassembly { first: self.first?, last: index, later_len })
    }
}
