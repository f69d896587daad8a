//! Counters.

use std::collections::BTreeMap;

/// Totals by group and name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counters(BTreeMap<(String, String), i64>);

impl Counters {
    pub const FRAMEWORK: &str = protocol::tally::GROUP;
    pub const JOB: &str = "Job Counters";
    pub const SHUFFLED_BYTES: &str = "Reduce shuffle bytes";
    /// Only the local engine has this one.
    pub const SPILLED_BYTES: &str = "Spilled bytes";

    /// The groups that an engine keeps by itself.
    const OF_ENGINES: [&str; 6] = [
        Self::FRAMEWORK,
        Self::JOB,
        "File Input Format Counters",
        "File Output Format Counters",
        "File System Counters",
        "Shuffle Errors",
    ];

    pub fn add(&mut self, group: &str, name: &str, amount: i64) {
        let total = self.0.entry((group.to_owned(), name.to_owned())).or_default();
        *total = total.wrapping_add(amount);
    }

    pub fn add_all(&mut self, other: &Counters) {
        other.iter().for_each(|(group, name, amount)| self.add(group, name, amount));
    }

    /// Those that the job's own commands reported.
    pub fn of_tasks(&self) -> impl Iterator<Item = (&str, &str, i64)> {
        self.iter().filter(|(group, ..)| !Self::OF_ENGINES.contains(group))
    }

    /// One of the framework's, or 0.
    pub fn of_engine(&self, name: &str) -> u64 {
        self.0.get(&(Self::FRAMEWORK.to_owned(), name.to_owned())).map_or(0, |&total| total as u64)
    }

    /// The total of the commands' counters of this name, in any group.
    pub fn named(&self, name: &str) -> i64 {
        let named = self.of_tasks().filter(|&(_, found, _)| found == name);
        named.fold(0, |total, (.., amount)| total.wrapping_add(amount))
    }

    /// In order of group, then name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str, i64)> {
        self.0.iter().map(|((group, name), &total)| (group.as_str(), name.as_str(), total))
    }
}
