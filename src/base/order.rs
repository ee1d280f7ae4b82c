//! Stable sorts that share one compiled body. Each use of the standard ones adds up to 40 kB of
//! wasm, so those are kept for the few sorts whose speed matters.

use std::cmp::Ordering;

use super::stats::sort_key;

pub trait Order<T> {
    fn order_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn largest_first(&mut self, size: impl Fn(&T) -> f64) {
        self.order_by(|item| std::cmp::Reverse(sort_key(size(item))));
    }

    fn smallest_first(&mut self, size: impl Fn(&T) -> f64) {
        self.order_by(|item| sort_key(size(item)));
    }
}

impl<T> Order<T> for [T] {
    fn order_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        if keys.is_sorted() {
            return;
        }
        let mut places = sorted_places(keys.len(), &|a, b| keys[a].cmp(&keys[b]));
        for start in 0..places.len() {
            // Each cycle of the permutation is walked once, and marked as done on the way.
            let mut place = start;
            while places[place] != start {
                self.swap(place, places[place]);
                place = std::mem::replace(&mut places[place], place);
            }
            places[place] = place;
        }
    }
}

#[inline(never)]
fn sorted_places(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut places = Vec::from_iter(0..len);
    places.sort_by(|&a, &b| compare(a, b));
    places
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Random;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        let mut random = Random::new(0);
        for len in 0..60 {
            let mut ours =
                Vec::from_iter((0..len).map(|place| (random.below(9) as f64 - 4.0, place)));
            let mut theirs = ours.clone();
            ours.largest_first(|item| item.0);
            theirs.sort_by(|a, b| b.0.total_cmp(&a.0));
            assert_eq!(ours, theirs);
        }
    }
}
