//! Flat `key=value` settings. Each is declared once, beside the code that reads it, as a
//! [`Setting`]; its control, its validation and its row in the reference all come from that.

mod declaration;
mod panel;

use crate::base::Order;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use declaration::{Choice, Choices, Kind, Range, Setting, UNSET};
pub use panel::Panel;

/// The values that differ from their defaults. Each has passed [`Setting::check`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings(BTreeMap<String, String>);

impl Settings {
    pub fn get(&self, setting: &Setting) -> &str {
        self.0.get(setting.key).map_or(setting.default, String::as_str)
    }

    pub fn is_set(&self, setting: &Setting) -> bool {
        self.0.contains_key(setting.key)
    }

    /// `None` if the setting is empty.
    pub fn text(&self, setting: &Setting) -> Option<&str> {
        Some(self.get(setting)).filter(|text| !text.is_empty())
    }

    /// `None` if the setting is [`UNSET`].
    pub fn optional_number(&self, setting: &Setting) -> Option<f64> {
        self.get(setting).parse().ok()
    }

    pub fn number(&self, setting: &Setting) -> f64 {
        self.optional_number(setting).unwrap_or(f64::INFINITY)
    }

    /// No limit reads as `usize::MAX`.
    pub fn whole(&self, setting: &Setting) -> usize {
        self.number(setting) as usize
    }

    pub fn is_on(&self, setting: &Setting) -> bool {
        self.get(setting) == "1"
    }

    pub fn choice<T: Choices>(&self, setting: &Setting) -> T {
        T::from_key(self.get(setting)).unwrap_or(T::ALL[0])
    }

    pub fn choices<T: Choices>(&self, setting: &Setting) -> Vec<T> {
        self.names(setting).filter_map(T::from_key).collect()
    }

    /// The items of a comma-separated value.
    pub fn names(&self, setting: &Setting) -> impl Iterator<Item = &str> {
        self.get(setting).split(',').filter(|name| !name.is_empty())
    }

    /// The indices in use for a key such as `rule.#.class`, in order, with their values.
    pub fn indexed(&self, setting: &Setting) -> Vec<(usize, &str)> {
        let mut items: Vec<_> =
            self.iter().filter_map(|(key, value)| Some((setting.index_in(key)?, value))).collect();
        items.order_by(|item| item.0);
        items
    }

    pub fn at(&self, setting: &Setting, index: usize) -> Option<&str> {
        self.0.get(&setting.key_at(index)).map(String::as_str)
    }

    /// The indices in use by any part of a list's entries, in order.
    pub fn indices(&self, parts: &[&Setting]) -> Vec<usize> {
        let indices = parts.iter().flat_map(|part| self.indexed(part)).map(|(index, _)| index);
        Vec::from_iter(indices.collect::<BTreeSet<_>>())
    }

    /// In a list whose entries are known by `name`, one part of the entry called `entry`.
    pub fn entry(&self, name: &Setting, entry: &str, part: &Setting) -> Option<&str> {
        self.at(part, self.indexed(name).into_iter().find(|(_, own)| *own == entry)?.0)
    }

    /// Sets what [`Self::entry`] reads, adding the entry if it is new.
    pub fn set_entry(
        &mut self,
        name: &Setting,
        entry: &str,
        part: &Setting,
        value: &str,
    ) -> Result<(), String> {
        let entries = self.indexed(name);
        let next = entries.last().map_or(0, |(index, _)| index + 1);
        let index = entries.iter().find(|(_, own)| *own == entry).map_or(next, |&(index, _)| index);
        self.set_key(name, &name.key_at(index), entry)?;
        self.set_key(part, &part.key_at(index), value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// Stores what `setting` makes of `value`. If that is not `value` itself, says why.
    pub fn set(&mut self, setting: &Setting, value: &str) -> Result<(), String> {
        self.set_key(setting, setting.key, value)
    }

    /// Like [`Self::set`], for a key that may have an index in it.
    pub fn set_key(&mut self, setting: &Setting, key: &str, value: &str) -> Result<(), String> {
        let checked = setting.check(value);
        if let Some(value) = checked.value {
            if let Some(rival) = setting.replaces {
                self.0.remove(rival);
            }
            if value == setting.default {
                self.0.remove(key);
            } else {
                self.0.insert(key.into(), value);
            }
        }
        checked.complaint.map_or(Ok(()), |complaint| Err(format!("{key}: {complaint}")))
    }

    /// A copy with one value changed by the program itself, and held to its limits.
    pub fn with(&self, setting: &Setting, value: impl ToString) -> Self {
        let mut changed = self.clone();
        changed.set(setting, &value.to_string()).ok();
        changed
    }

    pub fn reset(&mut self, setting: &Setting) {
        self.0.retain(|key, _| !setting.answers_to(key));
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.0.retain(|key, _| keep(key));
    }
}
