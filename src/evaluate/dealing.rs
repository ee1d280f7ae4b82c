//! Deals rows to the sides of a split, or to its folds, keeping together those that belong so.

use rustc_hash::FxHashMap;

use super::split::{Method, SPLIT, SPLIT_SEED};
use crate::base::stats::argmax;
use crate::base::{Buckets, NONE, Order, Pace, Random};
use crate::settings::Settings;
use crate::table::Origin;

const FEWEST_GROUPS: u32 = 5;
const BLOCKS_PER_FILE: usize = 10;

/// Gives each labelled row a side, an index into `shares`; and the others `NONE`.
pub async fn deal(
    origins: &[Origin],
    classes: &[u32],
    shares: &[f64],
    settings: &Settings,
) -> (Vec<u32>, Vec<u32>) {
    let method: Method = settings.choice(&SPLIT);
    let mut sides = vec![NONE; origins.len()];
    let mut by_blocks = Vec::new();
    let mut dealer = Dealer { shares, sides_of_groups: FxHashMap::default() };
    // As in most tables, where no two rows share a group.
    let are_apart = origins.is_sorted_by(|a, b| a.group < b.group);
    for (class, mut rows) in rows_by_class(classes, method == Method::Time) {
        let mut random = Random::stream(settings.number(&SPLIT_SEED) as u64, class.into());
        let origin = |row: u32| &origins[row as usize];
        let singly = |rows: &[u32]| Buckets::in_runs(rows.to_vec(), rows.iter().map(|_| 1));
        let (file, group) =
            (|row| Some(origin(row).file.into()), |row| origin(row).group.filter(|_| !are_apart));
        let (groups, shared): (Buckets, &dyn Fn(u32) -> Option<u64>) = match method {
            Method::None => {
                rows.iter().for_each(|&row| sides[row as usize] = 0);
                continue;
            }
            Method::Time => {
                rows.order_by(|&row| origin(row).time_ns);
                in_order(&rows, shares, &mut sides);
                continue;
            }
            Method::Random => (singly(&rows), &|_| None),
            Method::File => (Buckets::by_key(&rows, file).await, &file),
            Method::Auto | Method::Group | Method::Host => {
                let groups = if are_apart {
                    singly(&rows)
                } else {
                    Buckets::by_key(&rows, |row| group(row).ok_or(row)).await
                };
                let largest = groups.iter().map(<[u32]>::len).max().unwrap_or(0);
                let can_work = groups.count() >= FEWEST_GROUPS
                    && largest * 2 <= rows.len()
                    && origin(rows[0]).group.is_some();
                if can_work || method != Method::Auto {
                    (groups, &group)
                } else {
                    by_blocks.push(class);
                    (blocks(&mut rows, origins), &|_| None)
                }
            }
        };
        dealer.deal(&groups, shared, &mut random, &mut sides).await;
    }
    by_blocks.sort_unstable();
    (sides, by_blocks)
}

/// The rarest class comes first, since a group that it shares is dealt only once.
pub fn rows_by_class(classes: &[u32], as_one: bool) -> Vec<(u32, Vec<u32>)> {
    let mut lists: Vec<(u32, Vec<u32>)> = Vec::new();
    for (row, &class) in (0..).zip(classes).filter(|(_, class)| **class != NONE) {
        let class = if as_one { 0 } else { class };
        lists.extend((lists.len() as u32..=class).map(|class| (class, Vec::new())));
        lists[class as usize].1.push(row);
    }
    lists.retain(|(_, rows)| !rows.is_empty());
    lists.order_by(|(_, rows)| rows.len());
    lists
}

fn blocks(rows: &mut [u32], origins: &[Origin]) -> Buckets {
    let place = |row: u32| (origins[row as usize].file, origins[row as usize].time_ns);
    rows.order_by(|&row| place(row));
    let files = rows.chunk_by(|&a, &b| place(a).0 == place(b).0);
    let blocks = files.flat_map(|file| {
        let edge = move |block: usize| file.len() * block / BLOCKS_PER_FILE;
        (0..BLOCKS_PER_FILE).map(move |block| edge(block + 1) - edge(block))
    });
    Buckets::in_runs(rows.to_vec(), blocks.filter(|&length| length > 0))
}

fn in_order(rows: &[u32], shares: &[f64], sides: &mut [u32]) {
    let (mut start, mut reached) = (0, 0.0);
    for (side, share) in (0..).zip(shares) {
        reached += share;
        let end = ((reached * rows.len() as f64).round() as usize).min(rows.len());
        rows[start..end].iter().for_each(|&row| sides[row as usize] = side);
        start = end;
    }
}

struct Dealer<'a> {
    shares: &'a [f64],
    sides_of_groups: FxHashMap<u64, usize>,
}

impl Dealer<'_> {
    /// Takes one class's groups in random order, and gives each to the side that it fills least.
    /// `shared` gives the key by which a row's group is known in other classes too.
    async fn deal(
        &mut self,
        groups: &Buckets,
        shared: &dyn Fn(u32) -> Option<u64>,
        random: &mut Random,
        sides: &mut [u32],
    ) {
        let (mut order, key) =
            (Vec::from_iter(0..groups.count()), |group| shared(groups.get(group)[0]));
        random.shuffle(&mut order);
        if !self.sides_of_groups.is_empty() {
            order.order_by(|&group| {
                key(group).is_none_or(|key| !self.sides_of_groups.contains_key(&key))
            });
        }
        let (mut held, mut pace) = (vec![0.0; self.shares.len()], Pace::default());
        for batch in order.chunks(1024) {
            // Looking them all up first lets the waits for memory overlap.
            self.place(
                &Vec::from_iter(batch.iter().map(|&group| groups.get(group))),
                shared,
                &mut held,
                sides,
            );
            pace.spend(batch.len() * 50).await;
        }
    }

    #[inline(never)]
    fn place(
        &mut self,
        groups: &[&[u32]],
        shared: &dyn Fn(u32) -> Option<u64>,
        held: &mut [f64],
        sides: &mut [u32],
    ) {
        let mut room = vec![0.0; held.len()];
        for rows in groups {
            let size = rows.len() as f64;
            for (side, room) in room.iter_mut().enumerate() {
                *room = self.shares[side] / (held[side] + size / 2.0);
            }
            let emptiest = argmax(&room);
            let side = shared(rows[0])
                .map_or(emptiest, |key| *self.sides_of_groups.entry(key).or_insert(emptiest));
            held[side] += size;
            rows.iter().for_each(|&row| sides[row as usize] = side as u32);
        }
    }
}
