//! netml's feature vectors. On netml's own rows they have its quirks. On other rows, sizes are wire
//! lengths, padding is missing, all files share one width, and a spectrum holds magnitudes.

use std::rc::Rc;

use realfft::RealFftPlanner;

use super::Family;
use super::rows::netml::{self, Q_INTERVAL};
use super::rows::{Grouping, Row, RowKind};
use crate::base::stats::{Moments, quantile, ratio};
use crate::base::{Notice, Pace, Result, Unit};
use crate::capture::tcp_flag;
use crate::settings::{Choices, Range, Setting, Settings};
use crate::table::{Column, Measures, Role, check_size};

pub const FIRST: Setting =
    Setting::number("first", "First packets", Range::whole(2, 5000).slider(2.0, 100.0).or_unset("enough for most rows"))
        .help("How many packets, or bins of time, a sequence covers. Unset, it is the length of nine rows in ten.");
pub const BIN: Setting = Setting::number(
    "bin",
    "Bin of time",
    Range::real(0.000_001, 1e6)
        .log_slider(0.001, 60.0)
        .or_unset("from the durations")
        .of(Unit::Seconds),
)
.help("The width of a SAMP bin. Unset, it is the duration that three rows in ten stay under.");
pub const FFT: Setting = Setting::switch("fft", "Fourier transform")
    .help("Replaces each sequence by its spectrum, which shows rhythms.")
    .folded();
pub const HEADER_FIELDS: Setting = Setting::switch("header_fields", "Flags and TTLs")
    .help("netml's header option: puts the counts of TCP flags, and each packet's TTL, in front.")
    .folded();

const MOST_NETML_BINS: usize = 500;
const STATS: [(&str, Unit, Measures, &str); 12] = [
    ("duration", Unit::Seconds, Measures::TIMES, "Time from the first packet to the last."),
    ("pkts_rate", Unit::PerSecond, Measures::COUNTS.union(Measures::TIMES), "Packets in a second."),
    ("bytes_rate", Unit::BytesPerSecond, Measures::SIZES.union(Measures::TIMES), "Throughput."),
    ("mean", Unit::Bytes, Measures::SIZES, "Mean packet size."),
    ("std", Unit::Bytes, Measures::SIZES, "Spread of packet sizes."),
    ("q1", Unit::Bytes, Measures::SIZES, "The size that a quarter of the packets stay under."),
    ("median", Unit::Bytes, Measures::SIZES, "Median packet size."),
    ("q3", Unit::Bytes, Measures::SIZES, "The size that three quarters of the packets stay under."),
    ("min", Unit::Bytes, Measures::SIZES, "Smallest packet."),
    ("max", Unit::Bytes, Measures::SIZES, "Largest packet."),
    ("num_pkts", Unit::Packets, Measures::COUNTS, "Number of packets."),
    ("num_bytes", Unit::Bytes, Measures::SIZES, "Number of bytes."),
];

/// How one file's vectors are made.
#[derive(Clone, Copy)]
struct Shape {
    family: Family,
    is_netml: bool,
    width: usize,
    bin_seconds: f64,
}

pub async fn columns(
    family: Family,
    grouping: &Grouping<'_>,
    settings: &Settings,
    notices: &mut Vec<Notice>,
) -> Result<Vec<Column>> {
    let is_netml = grouping.kind == RowKind::Netml;
    let shapes: Vec<Option<Shape>> = if is_netml {
        let of_file = |file| {
            Shape::new(
                family,
                true,
                grouping.rows().filter(move |row| row.origin.file == file),
                settings,
            )
        };
        (0..grouping.inputs.len() as u32).map(of_file).collect()
    } else {
        vec![Shape::new(family, false, grouping.rows(), settings); grouping.inputs.len()]
    };
    let widths = || shapes.iter().flatten().map(|shape| shape.width);
    let (narrowest, widest) = (widths().min().unwrap_or(0), widths().max().unwrap_or(0));
    let (has_header, is_spectrum) = (settings.is_on(&HEADER_FIELDS), settings.is_on(&FFT));
    let header_width = if has_header { 8 + widest } else { 0 };
    check_size(grouping.origins.len(), header_width + widest, 8.0)?;
    notices.extend(describe(grouping, &shapes, narrowest < widest));

    let mut values = vec![Vec::with_capacity(grouping.origins.len()); header_width + widest];
    let (mut planner, mut pace, mut vector) = (RealFftPlanner::new(), Pace::default(), Vec::new());
    for row in grouping.rows() {
        let Some(shape) = shapes[row.origin.file as usize] else { continue };
        let (header, own) = values.split_at_mut(header_width);
        for (is_header, columns) in
            [(true, header), (false, own)].into_iter().filter(|(_, c)| !c.is_empty())
        {
            vector.clear();
            let width = if is_header {
                shape.header(row, &mut vector)
            } else {
                shape.vector(row, &mut vector)
            };
            vector.resize(width, if is_netml || is_spectrum { 0.0 } else { f64::NAN });
            if is_spectrum {
                transform(&mut vector, &mut planner, is_netml);
            }
            vector.resize(columns.len(), f64::NAN);
            columns.iter_mut().zip(&vector).for_each(|(column, &value)| column.push(value));
        }
        pace.spend(widest * 20 + row.indices.len() * 5).await;
    }

    let mut columns = Vec::new();
    let naming = Naming { family, is_netml, is_spectrum, width: widest };
    for (place, values) in values.into_iter().enumerate() {
        let is_header = place < header_width;
        let place = if is_header { place } else { place - header_width };
        let column = naming.column(is_header, place, values);
        let is_everywhere = place < narrowest + if is_header { 8 } else { 0 };
        columns.push(if is_everywhere { column } else { column.role(Role::Uneven) });
    }
    Ok(columns)
}

fn describe(grouping: &Grouping, shapes: &[Option<Shape>], is_uneven: bool) -> Vec<Notice> {
    let mut notices = Vec::new();
    for (input, shape) in grouping.inputs.iter().zip(shapes) {
        let Some(shape) =
            shape.filter(|shape| !matches!(shape.family, Family::Stats | Family::NetmlStats))
        else {
            continue;
        };
        let whose = if shape.is_netml { format!("{}: ", input.source.name) } else { String::new() };
        let bins = match shape.family {
            Family::SampNum | Family::SampSize if shape.bin_seconds == 0.0 => {
                ", all in the first bin since most flows last no time".into()
            }
            Family::SampNum | Family::SampSize => {
                format!(", in bins of {}", Unit::Seconds.format_to(shape.bin_seconds, 7))
            }
            _ => String::new(),
        };
        notices.push(Notice::note(format!(
            "{whose}{} is {} wide{bins}.",
            shape.family.choice().key,
            shape.width
        )));
    }
    notices.dedup();
    notices.extend(is_uneven.then(|| {
        Notice::warning("netml gives each file its own width. Models see only the columns that all files have; set \"First packets\" (first) for one width.")
    }));
    notices
}

impl Shape {
    /// `None` without rows.
    fn new<'a>(
        family: Family,
        is_netml: bool,
        rows: impl Iterator<Item = Row<'a>> + Clone,
        settings: &Settings,
    ) -> Option<Self> {
        let mut lengths: Vec<f64> = rows.clone().map(|row| row.indices.len() as f64).collect();
        lengths.first()?;
        let usual =
            quantile(&mut lengths, if is_netml { settings.number(&Q_INTERVAL) } else { 0.9 });
        let packets = (settings.optional_number(&FIRST).unwrap_or(usual) as usize).max(2);
        let width = match family {
            Family::Stats | Family::NetmlStats => STATS.len(),
            Family::Size | Family::Direction => packets,
            Family::IatSize => 2 * packets - 1,
            _ => packets - 1,
        };
        let mut shape = Self { family, is_netml, width, bin_seconds: 0.0 };
        let mut durations: Vec<f64> =
            rows.map(|row| shape.duration(row)).filter(|&d| is_netml || d > 0.0).collect();
        let chosen = settings.optional_number(&BIN).filter(|_| !is_netml);
        shape.bin_seconds = chosen.unwrap_or_else(|| quantile(&mut durations, 0.3).max(0.0));
        Some(shape)
    }

    /// Each packet's time in seconds, and its size.
    fn points<'a>(self, row: Row<'a>) -> impl DoubleEndedIterator<Item = (f64, f64)> + Clone + 'a {
        row.indices.iter().map(move |&index| match row.capture.packet(index) {
            packet if self.is_netml => (netml::seconds(packet), packet.captured_len.into()),
            packet => ((packet.time_ns - row.origin.time_ns) as f64 / 1e9, packet.wire_len.into()),
        })
    }

    fn duration(self, row: Row) -> f64 {
        let time = |point: Option<(f64, f64)>| point.map_or(0.0, |(time, _)| time);
        time(self.points(row).next_back()) - time(self.points(row).next())
    }

    /// Writes the vector before padding, and returns its width after.
    fn vector(self, row: Row, out: &mut Vec<f64>) -> usize {
        let points = self.points(row).take(self.width + 1);
        let gaps = points.clone().zip(points.clone().skip(1)).map(|(a, b)| (b.0 - a.0, a.1));
        match self.family {
            Family::Iat => out.extend(gaps.map(|(gap, _)| gap)),
            Family::Size => out.extend(points.map(|(_, size)| size)),
            Family::Direction => out.extend(
                row.packets().take(self.width).map(|p| if row.is_forward(p) { 1.0 } else { -1.0 }),
            ),
            Family::IatSize if self.is_netml => {
                out.extend(
                    gaps.flat_map(|(gap, size)| [gap, size])
                        .chain(points.last().map(|(_, size)| size)),
                );
            }
            // Sizes stay in the even places, so that a column always has one unit.
            Family::IatSize => {
                out.extend(
                    gaps.flat_map(|(gap, size)| [size, gap])
                        .chain(points.last().map(|(_, size)| size)),
                );
            }
            Family::SampNum | Family::SampSize if self.is_netml => self.netml_bins(row, out),
            Family::SampNum | Family::SampSize => self.plain_bins(row, out),
            _ => self.stats(row, out),
        }
        self.width
    }

    fn header(self, row: Row, out: &mut Vec<f64>) -> usize {
        out.extend(
            (0..8)
                .map(|bit| row.packets().filter(|packet| packet.has_flag(1 << bit)).count() as f64),
        );
        out.extend(row.packets().take(self.width).map(|packet| f64::from(packet.ttl)));
        8 + self.width
    }

    fn stats(self, row: Row, out: &mut Vec<f64>) {
        let mut sizes: Vec<f64> = self.points(row).map(|(_, size)| size).collect();
        let all: Moments = sizes.iter().copied().collect();
        let duration = self.duration(row);
        let rate =
            |amount| if self.is_netml && duration == 0.0 { 0.0 } else { ratio(amount, duration) };
        out.extend([duration, rate(all.count()), rate(all.sum()), all.mean(), all.std()]);
        out.extend([0.25, 0.5, 0.75].map(|q| quantile(&mut sizes, q)));
        out.extend([all.min(), all.max(), all.count(), all.sum()]);
    }

    fn weight(self, size: f64) -> f64 {
        if self.family == Family::SampNum { 1.0 } else { size }
    }

    fn plain_bins(self, row: Row, out: &mut Vec<f64>) {
        out.resize(self.width, 0.0);
        for (time, size) in self.points(row) {
            let Some(bin) = out.get_mut((time / self.bin_seconds) as usize) else { break };
            *bin += self.weight(size);
        }
    }

    fn netml_bins(self, row: Row, out: &mut Vec<f64>) {
        let width = self.bin_seconds;
        let (mut start, mut open) = (self.points(row).next().map_or(0.0, |(time, _)| time), 0.0);
        for (time, size) in self.points(row) {
            if time - start > width && width > 0.0 {
                out.push(std::mem::take(&mut open));
                start += width;
                let empty =
                    netml::floor_divide(time - start, width).clamp(0.0, MOST_NETML_BINS as f64);
                out.resize(out.len() + empty as usize, 0.0);
                start += empty * width;
                if out.len() > MOST_NETML_BINS {
                    return out.truncate(MOST_NETML_BINS);
                }
            }
            open += self.weight(size);
        }
        out.push(open);
    }
}

/// netml keeps the real part of each frequency, rather than its magnitude.
fn transform(vector: &mut [f64], planner: &mut RealFftPlanner<f64>, real_part: bool) {
    let len = vector.len();
    vector.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
    let fft = planner.plan_fft_forward(len);
    let mut spectrum = fft.make_output_vec();
    if fft.process(vector, &mut spectrum).is_ok() {
        for (frequency, value) in vector.iter_mut().enumerate() {
            let mirrored = spectrum[frequency.min(len - frequency)];
            *value = if real_part { mirrored.re } else { mirrored.norm_sqr().sqrt() };
        }
    }
}

struct Naming {
    family: Family,
    is_netml: bool,
    is_spectrum: bool,
    width: usize,
}

impl Naming {
    fn column(&self, is_header: bool, place: usize, values: Vec<f64>) -> Column {
        let key = self.family.choice().key;
        let is_gap = if self.is_netml {
            place.is_multiple_of(2) && place + 1 < self.width
        } else {
            place % 2 == 1
        };
        let (stem, number, unit, measures, help) = match self.family {
            _ if self.is_spectrum => {
                let stem = format!("{key}{}_fft", if is_header { "_header" } else { "" });
                (
                    stem,
                    place,
                    Unit::Plain,
                    Measures::all(),
                    "The strength of one frequency; 0 is the sum.",
                )
            }
            _ if is_header && place < 8 => {
                let name = format!("{key}_{}", tcp_flag::NAMES[place].to_lowercase());
                return Column::numbers(name, values)
                    .unit(Unit::Packets)
                    .measures(Measures::COUNTS)
                    .help("Packets with this TCP flag.");
            }
            _ if is_header => (
                format!("{key}_ttl"),
                place - 7,
                Unit::Plain,
                Measures::empty(),
                "A packet's time to live.",
            ),
            Family::Iat => {
                (key.into(), place + 1, Unit::Seconds, Measures::TIMES, "The gap after a packet.")
            }
            Family::Size => {
                (key.into(), place + 1, Unit::Bytes, Measures::SIZES, "The size of a packet.")
            }
            Family::Direction => (
                key.into(),
                place + 1,
                Unit::Plain,
                Measures::empty(),
                "1 from the client, -1 from the server.",
            ),
            Family::IatSize => {
                let unit = if is_gap { Unit::Seconds } else { Unit::Bytes };
                (
                    key.into(),
                    place + 1,
                    unit,
                    Measures::SIZES | Measures::TIMES,
                    "Gaps and sizes in turn.",
                )
            }
            Family::SampNum => (
                key.into(),
                place + 1,
                Unit::Packets,
                Measures::COUNTS,
                "Packets in a bin of time.",
            ),
            Family::SampSize => {
                (key.into(), place + 1, Unit::Bytes, Measures::SIZES, "Bytes in a bin of time.")
            }
            _ => {
                let (name, unit, measures, help) = STATS[place];
                let name = format!("{}{name}", if self.is_netml { "" } else { "netml_" });
                return Column::numbers(name, values).unit(unit).measures(measures).help(help);
            }
        };
        let family = Rc::from(format!("{stem}_*"));
        Column::numbers(format!("{stem}_{number}"), values)
            .unit(unit)
            .measures(measures)
            .help(help)
            .family(&family)
    }
}
