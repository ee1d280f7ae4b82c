use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::task::{Poll, Waker};

use super::pacing::next_task;

/// Jobs in order of arrival, at most one for each key, for one taker.
pub struct Queue<K, T> {
    waiting: RefCell<VecDeque<(K, T)>>,
    /// The key of the job in hand, until a newer job or a withdrawal supersedes it.
    in_hand: Cell<Option<K>>,
    taker: Cell<Option<Waker>>,
}

impl<K, T> Default for Queue<K, T> {
    fn default() -> Self {
        Self { waiting: RefCell::default(), in_hand: Cell::new(None), taker: Cell::new(None) }
    }
}

impl<K: Copy + PartialEq, T> Queue<K, T> {
    /// A job that replaces a waiting one keeps its place in the line.
    pub fn put(&self, key: K, job: T) {
        self.supersede(key);
        let mut waiting = self.waiting.borrow_mut();
        match waiting.iter_mut().find(|(own, _)| *own == key) {
            Some(older) => older.1 = job,
            None => waiting.push_back((key, job)),
        }
        self.taker.take().into_iter().for_each(Waker::wake);
    }

    pub fn withdraw(&self, key: K) {
        self.supersede(key);
        self.waiting.borrow_mut().retain(|(own, _)| *own != key);
    }

    pub fn is_superseded(&self) -> bool {
        self.in_hand.get().is_none()
    }

    pub fn has_waiting(&self, test: impl Fn(&T) -> bool) -> bool {
        self.waiting.borrow().iter().any(|(_, job)| test(job))
    }

    /// The first job that is urgent, or else the first.
    pub async fn take(&self, is_urgent: impl Fn(&T) -> bool) -> (K, T) {
        // Messages that came during the last job may have replaced the next.
        next_task().await;
        let (key, job) = std::future::poll_fn(|context| {
            self.taker.set(Some(context.waker().clone()));
            let mut waiting = self.waiting.borrow_mut();
            let place = waiting.iter().position(|(_, job)| is_urgent(job));
            waiting.remove(place.unwrap_or(0)).map_or(Poll::Pending, Poll::Ready)
        })
        .await;
        self.in_hand.set(Some(key));
        (key, job)
    }

    fn supersede(&self, key: K) {
        self.in_hand.set(self.in_hand.get().filter(|&own| own != key));
    }
}
