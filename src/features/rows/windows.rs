//! Consecutive stretches of traffic.

use super::{Buckets, FileRows, NOT_IP};
use crate::base::words::count;
use crate::base::{NONE, Pace, Result, Unit};
use crate::refuse;
use crate::settings::{Range, Setting, Settings};

const MAX_WINDOWS: usize = 5_000_000;

crate::choices! {
    WindowBy {
        Time = "time", "Time";
        Packets = "packets", "Packets";
        Bytes = "bytes", "Bytes";
    }
}

pub const WINDOW_BY: Setting = Setting::one_of::<WindowBy>("window_by", "Cut by")
    .help("A window closes after a set time, number of packets or number of bytes.");
pub const WINDOW: Setting = Setting::number(
    "window",
    "Window",
    Range::real(0.000_001, 1e7).log_slider(0.01, 3600.0).of(Unit::Seconds),
)
.help("How long a window lasts. Long ones hide spikes. Empty ones are kept.")
.default("1");
pub const WINDOW_PACKETS: Setting = Setting::number(
    "window_packets",
    "Packets in a window",
    Range::whole(1, 100_000_000).log_slider(2.0, 10_000.0),
)
.help("A window closes with this packet.")
.default("100");
pub const WINDOW_BYTES: Setting = Setting::number(
    "window_bytes",
    "Bytes in a window",
    Range::real(1.0, 1e12).log_slider(1e3, 1e8).of(Unit::Bytes),
)
.help("A window closes with the packet that brings it to this size.")
.default("100000");
pub const PER_HOST: Setting = Setting::switch("per_host", "For each host").help(
    "Gives each host windows of its own. A packet counts for its end on the local network, \
     or else for its sender.",
);
pub const GROUP: Setting = Setting::number(
    "group",
    "Windows in a row",
    Range::whole(1, 500).slider(1.0, 20.0),
)
.help("Joins this many consecutive windows into one row, side by side, to show change over time.")
.default("1");

impl WindowBy {
    pub fn size(self) -> &'static Setting {
        match self {
            Self::Time => &WINDOW,
            Self::Packets => &WINDOW_PACKETS,
            Self::Bytes => &WINDOW_BYTES,
        }
    }
}

pub(super) async fn add(
    file: &mut FileRows<'_, '_>,
    mut packets: Vec<u32>,
    settings: &Settings,
) -> Result<()> {
    let capture = file.capture;
    let per_host = settings.is_on(&PER_HOST);
    if per_host {
        file.keep(&mut packets, NOT_IP, |index| capture.packet(index).has_addresses());
    }
    let host = |index| {
        if per_host { capture.conversations.local_end(capture.packet(index)) } else { NONE }
    };
    let by: WindowBy = settings.choice(&WINDOW_BY);
    let size = settings.number(by.size());
    for series in Buckets::by_key(&packets, host).await.iter() {
        let mut windows =
            Series { file, packets: series, host: host(series[0]), pace: Pace::default() };
        match by {
            WindowBy::Time => windows.cut_by_time((size * 1e9).round() as i64).await?,
            WindowBy::Packets => windows.cut_by_amount(size, |_| 1.0).await,
            WindowBy::Bytes => {
                windows.cut_by_amount(size, |index| capture.packet(index).wire_len.into()).await
            }
        }
    }
    Ok(())
}

/// The packets of one host, or of all.
struct Series<'s, 'g, 'a> {
    file: &'s mut FileRows<'g, 'a>,
    packets: &'s [u32],
    host: u32,
    pace: Pace,
}

impl Series<'_, '_, '_> {
    /// The windows run from the file's first packet to its last, whatever the filter. A host's lie
    /// on the same grid, from its own first packet to its last.
    async fn cut_by_time(&mut self, width_ns: i64) -> Result<()> {
        let capture = self.file.capture;
        let (grid_ns, end_ns) = capture.time_span_ns();
        let own_ends =
            [0, self.packets.len() - 1].map(|own| capture.packet(self.packets[own]).time_ns);
        let [first_ns, last_ns] = if self.host == NONE { [grid_ns, end_ns] } else { own_ends };
        let slots = (first_ns - grid_ns) / width_ns..=(last_ns - grid_ns) / width_ns;
        if slots.end() - slots.start() + self.file.grouping.origins.len() as i64
            > MAX_WINDOWS as i64
        {
            let advice = match capture.has_strays {
                true => {
                    "A few packets are dated far from the rest. Leave them out (stray_times=drop)."
                }
                false => "Choose longer ones.",
            };
            refuse!("That makes more than {}. {advice}", count(MAX_WINDOWS, "window"));
        }
        let mut rest = self.packets;
        for number in slots {
            let span = (grid_ns + number * width_ns, grid_ns + (number + 1) * width_ns);
            let len =
                rest.iter().take_while(|&&index| capture.packet(index).time_ns < span.1).count();
            self.file.push_span(&rest[..len], (self.host, 0), span, None);
            rest = &rest[len..];
            self.pace.spend(20 + len).await;
        }
        Ok(())
    }

    async fn cut_by_amount(&mut self, size: f64, amount: impl Fn(u32) -> f64) {
        let mut total = 0.0;
        let is_last = |&index: &u32| {
            total += amount(index);
            let is_full = total >= size;
            total = if is_full { 0.0 } else { total };
            is_full
        };
        for window in self.packets.split_inclusive(is_last) {
            let time = |index: u32| self.file.capture.packet(index).time_ns;
            let span = (time(window[0]), time(window[window.len() - 1]));
            self.file.push_span(window, (self.host, 0), span, None);
            self.pace.spend(20 + window.len()).await;
        }
    }
}
