//! Counters.

use std::collections::BTreeMap;

/// Totals by group and name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counters(BTreeMap<(String, String), i64>);

impl Counters {
    /// The group of the counters that an engine keeps by itself.
    pub const FRAMEWORK: &str = "Map-Reduce Framework";

    pub fn add(&mut self, group: &str, name: &str, amount: i64) {
        let total = self.0.entry((group.to_owned(), name.to_owned())).or_default();
        *total = total.wrapping_add(amount);
    }

    pub fn add_all(&mut self, other: &Counters) {
        other.iter().for_each(|(group, name, amount)| self.add(group, name, amount));
    }

    /// In order of group, then name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str, i64)> {
        self.0.iter().map(|((group, name), &total)| (group.as_str(), name.as_str(), total))
    }
}
