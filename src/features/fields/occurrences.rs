//! A field's values in one capture.

use crate::capture::{Capture, Notes};
use crate::features::packet_columns::{addresses, texts};
use crate::table::Values;

pub struct Occurrences {
    /// The packet that each value is of, ascending.
    pub packets: Vec<u32>,
    pub values: Values,
}

impl Occurrences {
    pub fn presence(packets: impl Iterator<Item = u32>) -> Self {
        Self::numbers(packets.map(|packet| (packet, 1)))
    }

    pub fn numbers(found: impl Iterator<Item = (u32, u32)>) -> Self {
        let (packets, numbers) = found.map(|(packet, number)| (packet, f64::from(number))).unzip();
        Self { packets, values: Values::Numbers(numbers) }
    }

    pub fn nanoseconds(found: impl Iterator<Item = (u32, i64)>) -> Self {
        let (packets, times) = found.unzip();
        Self { packets, values: Values::Times(times) }
    }

    pub fn texts<T: AsRef<str>>(found: impl Iterator<Item = (u32, T)>) -> Self {
        let mut packets = Vec::new();
        let texts = found.map(|(packet, text)| {
            packets.push(packet);
            Some(text)
        });
        let values = Values::Texts(texts.collect());
        Self { packets, values }
    }

    pub fn notes(notes: &Notes) -> Self {
        Self::texts(notes.iter())
    }

    /// From codes in the capture's addresses.
    pub fn addresses(capture: &Capture, found: impl Iterator<Item = (u32, u32)>) -> Self {
        let (packets, codes): (_, Vec<u32>) = found.unzip();
        Self { packets, values: addresses(capture, codes.into_iter()) }
    }

    pub fn macs(found: impl Iterator<Item = (u32, crate::capture::Mac)>) -> Self {
        let mut macs = crate::base::Dictionary::default();
        let (packets, codes): (_, Vec<u32>) =
            found.map(|(packet, mac)| (packet, macs.code(&mac))).unzip();
        Self { packets, values: texts(&macs, codes.into_iter()) }
    }
}
