use std::hash::Hash;
use std::ops::Index;

use indexmap::{Equivalent, IndexSet};
use rustc_hash::FxBuildHasher;

/// The code of an absent value.
pub const NONE: u32 = u32::MAX;

/// Distinct values, numbered in order of first appearance.
#[derive(Clone, Debug)]
pub struct Dictionary<T> {
    values: IndexSet<T, FxBuildHasher>,
    /// Traffic alternates between two ends, so the last two codes save most of the hashing.
    recent: [u32; 2],
}

impl<T> Default for Dictionary<T> {
    fn default() -> Self {
        Self { values: IndexSet::default(), recent: [NONE; 2] }
    }
}

impl<T: Hash + Eq> Dictionary<T> {
    /// The code of `value`, which is added if it is new.
    #[inline]
    pub fn code<Q>(&mut self, value: &Q) -> u32
    where
        Q: ?Sized + Hash + Equivalent<T> + ToOwned<Owned = T>,
    {
        for code in self.recent {
            if self.get(code).is_some_and(|known| value.equivalent(known)) {
                return code;
            }
        }
        let code =
            self.find(value).unwrap_or_else(|| self.values.insert_full(value.to_owned()).0 as u32);
        self.recent = [code, self.recent[0]];
        code
    }

    pub fn find<Q: ?Sized + Hash + Equivalent<T>>(&self, value: &Q) -> Option<u32> {
        self.values.get_index_of(value).map(|index| index as u32)
    }
}

impl<T> Dictionary<T> {
    #[inline]
    pub fn get(&self, code: u32) -> Option<&T> {
        self.values.get_index(code as usize)
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.values.iter()
    }
}

impl<T> Index<u32> for Dictionary<T> {
    type Output = T;

    fn index(&self, code: u32) -> &T {
        &self.values[code as usize]
    }
}
