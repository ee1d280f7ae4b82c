//! Consecutive files of one capture, as a ring buffer or `editcap` leaves them.

use std::ops::Range;
use std::rc::Rc;

use super::gzip::Contents;
use super::{Content, Source, read_head, stem};
use crate::base::words::{list, thousands};
use crate::base::{Notice, Order, Problem, Result, pause};
use crate::capture::{Capture, CaptureReader, MAX_PACKETS, Marks, Packet, Seam};
use crate::refuse;
use crate::settings::{Setting, Settings};

crate::choices! {
    Join {
        Auto = "auto", "Automatic";
        Never = "never", "Never";
        All = "all", "Always";
    }
}

pub const JOIN: Setting = Setting::one_of::<Join>("join", "Join captures")
    .help("Consecutive files of one capture are read as one, so that no flow is cut in two and no part is a class. Automatic tells them by their names, times and connections.")
    .folded();

/// A packet's place in a series holds the number of its file above this many bits.
pub(super) const OFFSET_BITS: u32 = 48;

/// The files of one capture, in order of time.
pub type Series = Vec<Rc<Source>>;

/// Sorts captures into series, most of them of one file. Says where it was in doubt.
pub async fn find(sources: &[Rc<Source>], join: Join) -> (Vec<Series>, Vec<Notice>) {
    let mut by_time = sources.to_vec();
    by_time.order_by(|source| source.capture().map(Capture::time_span_ns));
    let mut all: Vec<Series> = Vec::new();
    let mut notices = Vec::new();
    for source in by_time {
        let mut links = Vec::new();
        for (place, series) in all.iter().enumerate().filter(|_| join != Join::Never) {
            let last = &series[series.len() - 1];
            match link(last, &source, join) {
                Link::None => {}
                Link::Doubtful => notices.push(doubt(last, &source)),
                link => links.push((link, place)),
            }
        }
        match links.into_iter().max() {
            Some((_, place)) => all[place].push(source),
            None => all.push(vec![source]),
        }
        pause().await;
    }
    (all, notices)
}

/// What shows that a file follows another, from the weakest up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Link {
    None,
    Doubtful,
    Traffic,
    Names,
}

fn link(earlier: &Source, later: &Source, join: Join) -> Link {
    let captures = earlier.capture().zip(later.capture());
    let Some((first, second)) = captures.filter(|_| !earlier.is_text() && !later.is_text()) else {
        return Link::None;
    };
    let is_next =
        |(a, b): ((&str, u64), (&str, u64))| a.0 == b.0 && a.1.checked_add(1) == Some(b.1);
    let is_rotated = rotation(&earlier.name).zip(rotation(&later.name)).is_some_and(is_next);
    if join == Join::All || is_rotated && Seam::is_in_order(first, second) {
        return Link::Names;
    }
    let words = |source: &Source| source.name.replace(|own: char| own.is_ascii_digit(), "");
    match Seam::between(first, second) {
        Some(_) if words(earlier) == words(later) => Link::Names,
        // Captures of two apps, one after the other, share what runs in the background.
        Some(seam) if seam.is_brief && seam.continued_share > 0.5 => Link::Traffic,
        Some(seam) if seam.is_brief => Link::Doubtful,
        _ => Link::None,
    }
}

/// The prefix and the number in a name that Wireshark's tools give a file of a series, such as
/// `ring_00002_20231114221321.pcap`, or that `tcpdump -C` does: `ring.pcap`, `ring.pcap1`.
fn rotation(name: &str) -> Option<(&str, u64)> {
    let is_digits =
        |text: &str, len: usize| text.len() == len && text.bytes().all(|own| own.is_ascii_digit());
    let mut parts = stem(name).rsplitn(3, '_');
    if let (Some(time), Some(number), Some(prefix)) = (parts.next(), parts.next(), parts.next())
        && is_digits(time, 14)
        && is_digits(number, 5)
    {
        return Some((prefix, number.parse().ok()?));
    }
    let name = name.trim_end_matches(".gz");
    let prefix = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    prefix.ends_with("cap").then(|| (prefix, name[prefix.len()..].parse().unwrap_or(0)))
}

fn doubt(earlier: &Source, later: &Source) -> Notice {
    Notice::warning(format!(
        "{} starts where {} stops, and some connections run through both. They are read as two captures.",
        later.name, earlier.name
    ))
    .with_fix("Join all captures", &[(JOIN.key, "all")])
}

/// What the files' names share, without the numbers that count them.
fn class(series: &[Rc<Source>]) -> &str {
    let first = &series[0].class;
    let shared_len = |other: &Rc<Source>| {
        let differing = first.char_indices().zip(other.class.chars()).find(|((_, a), b)| a != b);
        differing.map_or(first.floor_char_boundary(other.class.len()), |((at, _), _)| at)
    };
    let shared = &first[..series.iter().map(shared_len).min().unwrap_or(0)];
    let is_counter = |letter: char| letter.is_ascii_digit() || "-_ .(".contains(letter);
    let class = if shared == first { first } else { shared.trim_end_matches(is_counter) };
    if class.len() < 3 && shared != first { first } else { stem(class) }
}

/// One of the files that a capture was read from.
pub struct Part<'a> {
    pub name: &'a str,
    /// The indices of its packets.
    pub packets: Range<u32>,
}

impl Part<'_> {
    /// A packet's place in this file, from 1.
    pub fn row(&self, index: u32) -> u32 {
        index - self.packets.start + 1
    }
}

impl Source {
    /// Itself, and each file that was joined to it. A table has no packets.
    pub fn parts(&self) -> Vec<Part<'_>> {
        let packets = self.capture().map_or(&[][..], |capture| &capture.packets);
        let start = |number: usize| match number > self.sequels.len() {
            true => packets.len() as u32,
            false => {
                let is_earlier = |own: &Packet| {
                    !own.has(Marks::COVER) && own.offset >> OFFSET_BITS < number as u64
                };
                packets.partition_point(is_earlier) as u32
            }
        };
        let names = [&self.name].into_iter().chain(self.sequels.iter().map(|own| &own.name));
        names
            .enumerate()
            .map(|(number, name)| Part { name, packets: start(number)..start(number + 1) })
            .collect()
    }

    /// Reads the files again as if they were one, so that what a cut divided is whole. It goes by
    /// the first one's name.
    pub async fn joined(series: &[Rc<Self>], settings: &Settings) -> Result<Self> {
        let mut reader: Option<CaptureReader> = None;
        for (number, part) in (0..).zip(series) {
            let changed = || Problem(part.changed());
            let mut contents = Contents::new(part.file.chunks(0));
            let head = read_head(&mut contents).await?;
            let reader = match &mut reader {
                None => reader.insert(CaptureReader::recognise(&head).ok_or_else(changed)?),
                Some(reader) => {
                    reader.next_file(&head, number << OFFSET_BITS).ok_or_else(changed)?;
                    reader
                }
            };
            reader.push(&head);
            while !reader.has_stopped()
                && let Some(chunk) = contents.next().await?
            {
                reader.push(chunk);
                pause().await;
            }
        }
        let Some(reader) = reader else { refuse!("There is no file to join.") };
        if reader.weight() >= MAX_PACKETS {
            refuse!(
                "{} and the files that follow it hold over {} packets, the limit for one capture. Remove the last of them.",
                series[0].name,
                thousands(MAX_PACKETS)
            );
        }
        let mut capture = reader.finish(settings).await?;
        let names = Vec::from_iter(series.iter().map(|part| &part.name));
        let joined =
            Notice::warning(format!("{} are read as one capture, and one class.", list(&names)));
        let mut notices = vec![joined.with_fix("Keep them apart", &[(JOIN.key, "never")])];
        notices.extend(series.iter().flat_map(|part| part.damage.iter().cloned()));
        notices.extend(super::named(&series[0].name, std::mem::take(&mut capture.notices)));
        Ok(Self {
            class: class(series).into(),
            notices,
            sequels: series[1..].to_vec(),
            ..series[0].with_content(Content::Capture(Box::new(capture)))
        })
    }
}
