//! Packets whose clock was far from the others', as a device's is before it has asked the time.

use std::ops::Range;

use super::Packet;

const DAY_NS: i64 = 86_400_000_000_000;
/// No capture in these formats is older.
const YEAR_1990_NS: i64 = 7305 * DAY_NS;

/// The part of `order`, which lists the packets by time, that is left without the strays.
pub fn main_stretch(packets: &[Packet], order: &[u32]) -> Range<usize> {
    let time = |position: usize| packets[order[position] as usize].time_ns;
    let all = 0..order.len();
    if order.len() < 3 || time(all.end - 1) - time(0) < DAY_NS {
        return all;
    }
    let first_dated = order.partition_point(|&own| packets[own as usize].time_ns < YEAR_1990_NS);
    let start = if first_dated * 2 < order.len() { first_dated } else { 0 };
    // Of the others, only a few can be strays: many would be another recording.
    let few = (order.len() / 100).max(1);
    let core = (start + few).min(all.end - 1)..all.end - few;
    if core.len() <= few {
        return start..all.end;
    }
    let longest_gap_ns = (time(core.end - 1) - time(core.start)).saturating_mul(20).max(DAY_NS);
    let follows_gap = |position: &usize| time(*position) - time(position - 1) > longest_gap_ns;
    (start + 1..=core.start).rfind(follows_gap).unwrap_or(start)
        ..(core.end..all.end).find(follows_gap).unwrap_or(all.end)
}
