use std::any::Any;
use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Weigh;
use crate::base::Result;

const MAX_BYTES: usize = 600_000_000;
const MAX_ENTRIES: usize = 2000;
/// The stages of the experiment on screen stay, whatever they weigh.
const ALWAYS_KEPT: usize = 16;

/// Results by key. The least recently used go first.
#[derive(Default)]
pub struct Cache(RefCell<IndexMap<String, Entry, FxBuildHasher>>);

struct Entry {
    value: Box<dyn Any>,
    bytes: usize,
}

impl Cache {
    pub async fn get_or_insert<T: Any + Weigh>(
        &self,
        key: String,
        compute: Pin<Box<dyn Future<Output = Result<T>> + '_>>,
    ) -> Result<Rc<T>> {
        if let Some(known) = self.get(&key) {
            return known;
        }
        let computed = compute.await.map(Rc::new);
        self.insert(
            key,
            Box::new(computed.clone()),
            computed.as_ref().map_or(0, |value| value.bytes()),
        );
        computed
    }

    fn get<T: Any>(&self, key: &str) -> Option<Result<Rc<T>>> {
        let mut entries = self.0.borrow_mut();
        let (index, last) = (entries.get_index_of(key)?, entries.len() - 1);
        entries.move_index(index, last);
        entries[last].value.downcast_ref().cloned()
    }

    fn insert(&self, key: String, value: Box<dyn Any>, bytes: usize) {
        let mut entries = self.0.borrow_mut();
        entries.insert(key, Entry { value, bytes });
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
