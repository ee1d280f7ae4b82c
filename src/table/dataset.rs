use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Table;
use crate::base::Notice;

/// A table whose rows remember where they came from.
#[derive(Clone, Debug, Default)]
pub struct Dataset {
    /// What one row is: "flow", "packet".
    pub noun: &'static str,
    pub table: Table,
    pub origins: Rc<Vec<Origin>>,
    /// Packet indices, which each origin points into. Empty for an imported table.
    pub members: Rc<Vec<u32>>,
    /// Whether the origins' groups are connections, rather than one for each row.
    pub has_connections: bool,
    pub accounts: Vec<Account>,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The position of its file in the experiment.
    pub file: u32,
    pub packets: Range<u32>,
    /// For a row of an imported table, its place in the file.
    pub record: u32,
    /// When it starts, or [`super::NO_TIME`].
    pub time_ns: i64,
    pub end_ns: i64,
    /// Shared by the rows of one connection. `None` where rows depend on their neighbours in time.
    pub group: Option<u64>,
}

/// Where everything that one file held has gone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Account {
    /// Packets of a capture, or rows of a table.
    pub read: usize,
    pub used: usize,
    /// How many were skipped, for each reason.
    pub skipped: Vec<(String, usize)>,
}

impl Account {
    pub fn new(read: usize) -> Self {
        Self { read, used: read, skipped: Vec::new() }
    }

    pub fn skip(&mut self, reason: &str, count: usize) {
        self.used -= count;
        match self.skipped.iter_mut().find(|(known, _)| known == reason) {
            Some((_, total)) => *total += count,
            None if count > 0 => self.skipped.push((reason.into(), count)),
            None => {}
        }
    }
}

impl Dataset {
    pub fn len(&self) -> usize {
        self.origins.len()
    }

    pub fn is_empty(&self) -> bool {
        self.origins.is_empty()
    }

    pub fn all_rows(&self) -> Vec<u32> {
        (0..self.len() as u32).collect()
    }

    pub fn has_times(&self) -> bool {
        self.origins.first().is_some_and(|origin| origin.time_ns != super::NO_TIME)
    }

    pub fn has_packets(&self) -> bool {
        !self.members.is_empty()
    }

    /// A row's packets, as indices into its file, in time order.
    #[inline]
    pub fn packets(&self, row: u32) -> &[u32] {
        let packets = &self.origins[row as usize].packets;
        &self.members[packets.start as usize..packets.end as usize]
    }

    /// Only the rows marked in `keep`, and their old numbers. The rest are accounted for.
    pub async fn keep(&self, keep: &[bool], reason: &str) -> (Self, Vec<u32>) {
        let rows: Vec<u32> = (0..self.len() as u32).filter(|&row| keep[row as usize]).collect();
        let mut kept = self.clone();
        if rows.len() < self.len() {
            let mut skipped = vec![0; self.accounts.len()];
            for (origin, _) in self.origins.iter().zip(keep).filter(|(_, keep)| !**keep) {
                skipped[origin.file as usize] +=
                    if self.has_packets() { origin.packets.len() } else { 1 };
            }
            kept.accounts
                .iter_mut()
                .zip(skipped)
                .for_each(|(account, count)| account.skip(reason, count));
            kept.table = self.table.take(&rows).await;
            kept.origins =
                Rc::new(rows.iter().map(|&row| self.origins[row as usize].clone()).collect());
        }
        (kept, rows)
    }

    pub fn memory(&self) -> usize {
        let is_own = Rc::strong_count(&self.origins) == 1;
        self.table.memory() + if is_own { self.len() * size_of::<Origin>() } else { 0 }
    }
}
