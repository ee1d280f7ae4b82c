use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::base::Result;

const MAX_BYTES: usize = 600_000_000;
const MAX_ENTRIES: usize = 1000;
/// The stages of the experiment on screen stay, whatever they weigh.
const ALWAYS_KEPT: usize = 12;

/// Results by key. The least recently used go first.
#[derive(Default)]
pub struct Cache(RefCell<IndexMap<String, Entry, FxBuildHasher>>);

struct Entry {
    value: Box<dyn Any>,
    bytes: usize,
}

impl Cache {
    pub fn get<T: Any>(&self, key: &str) -> Option<Result<Rc<T>>> {
        let mut entries = self.0.borrow_mut();
        let (index, last) = (entries.get_index_of(key)?, entries.len() - 1);
        entries.move_index(index, last);
        entries[last].value.downcast_ref().cloned()
    }

    pub fn insert<T: Any>(&self, key: String, value: Result<Rc<T>>, bytes: usize) {
        let mut entries = self.0.borrow_mut();
        entries.insert(key, Entry { value: Box::new(value), bytes });
        let mut total: u64 = entries.values().map(|entry| entry.bytes as u64).sum();
        while entries.len() > MAX_ENTRIES || total > MAX_BYTES as u64 && entries.len() > ALWAYS_KEPT
        {
            total -= entries.shift_remove_index(0).map_or(0, |(_, entry)| entry.bytes as u64);
        }
    }

    pub fn clear(&self) {
        self.0.borrow_mut().clear();
    }
}
