use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Pace;

/// Items sorted into numbered buckets, each keeping its order.
pub struct Buckets {
    items: Vec<u32>,
    ends: Vec<u32>,
}

impl Buckets {
    pub fn new(items: &[u32], bucket_of: &[u32], buckets: usize) -> Self {
        let mut ends = vec![0u32; buckets];
        bucket_of.iter().for_each(|&bucket| ends[bucket as usize] += 1);
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut sorted = vec![0; items.len()];
        for (&item, &bucket) in items.iter().zip(bucket_of) {
            sorted[ends[bucket as usize] as usize] = item;
            ends[bucket as usize] += 1;
        }
        Self { items: sorted, ends }
    }

    /// One bucket for each key, in order of first appearance.
    pub async fn by_key<K: Hash + Eq>(items: &[u32], key: impl Fn(u32) -> K) -> Self {
        let (mut buckets, mut bucket_of) = (FxHashMap::default(), Vec::with_capacity(items.len()));
        let mut pace = Pace::default();
        for &item in items {
            let next = buckets.len() as u32;
            bucket_of.push(*buckets.entry(key(item)).or_insert(next));
            pace.spend(10).await;
        }
        Self::new(items, &bucket_of, buckets.len())
    }

    /// `items` as they stand, cut into runs of these lengths.
    pub fn in_runs(items: Vec<u32>, lengths: impl Iterator<Item = usize>) -> Self {
        let end = |end: &mut u32, length| {
            *end += length as u32;
            Some(*end)
        };
        Self { items, ends: lengths.scan(0, end).collect() }
    }

    pub fn count(&self) -> u32 {
        self.ends.len() as u32
    }

    pub fn get(&self, bucket: u32) -> &[u32] {
        let start = bucket.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.items[start as usize..self.ends[bucket as usize] as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.count()).map(|bucket| self.get(bucket))
    }
}
