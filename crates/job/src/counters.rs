//! The counters of a task or a job, both those that commands report and those of the engine.

use std::borrow::Cow;
use std::collections::BTreeMap;

/// Totals by group and name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counters {
    totals: BTreeMap<Key, i64>,
    /// For each name, a report of it that Hadoop would drop, such as one with a decimal amount.
    malformed: BTreeMap<String, String>,
}

/// A command may put anything where a name belongs, so only this many malformed reports are kept.
const MAX_MALFORMED: usize = 16;

/// Hadoop's limits on the names of a group and of a counter, in UTF-16 code units.
const MAX_GROUP_UNITS: usize = 128;
const MAX_NAME_UNITS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    group: String,
    name: String,
}

impl Counters {
    /// The group of the records and bytes that pass through each step.
    pub const FRAMEWORK: &str = protocol::tally::GROUP;
    /// The group of the numbers of tasks.
    pub const JOB: &str = "Job Counters";
    pub const MAP_TASKS: &str = "Launched map tasks";
    pub const SHUFFLED_BYTES: &str = "Reduce shuffle bytes";
    /// Only the local engine keeps this counter.
    pub const SPILLED_BYTES: &str = protocol::tally::SPILLED_BYTES;

    /// The groups that an engine keeps by itself.
    pub const OF_ENGINES: [&str; 6] = [
        Self::FRAMEWORK,
        Self::JOB,
        "File Input Format Counters",
        "File Output Format Counters",
        "File System Counters",
        "Shuffle Errors",
    ];

    /// The name under which a counter is kept. Long names that start alike are one counter.
    pub fn kept_name(name: &str) -> Cow<'_, str> {
        cut(name, MAX_NAME_UNITS)
    }

    /// A total wraps around, as a Java `long` does.
    pub fn add(&mut self, group: &str, name: &str, amount: i64) {
        let group = cut(group, MAX_GROUP_UNITS).into_owned();
        let name = Self::kept_name(name).into_owned();
        let total = self.totals.entry(Key { group, name }).or_default();
        *total = total.wrapping_add(amount);
    }

    pub fn add_all(&mut self, other: &Counters) {
        for (group, name, total) in other.iter() {
            self.add(group, name, total);
        }
        for (name, report) in other.malformed() {
            self.add_malformed(name, report);
        }
    }

    /// Notes a line that was meant to add to the counter of this name, but does not.
    pub fn add_malformed(&mut self, name: &str, report: &str) {
        if self.malformed.len() < MAX_MALFORMED && !self.malformed.contains_key(name) {
            self.malformed.insert(name.to_owned(), report.to_owned());
        }
    }

    /// The name and the text of each such line. Only the local engine sees them.
    pub fn malformed(&self) -> impl Iterator<Item = (&str, &str)> {
        self.malformed.iter().map(|(name, report)| (name.as_str(), report.as_str()))
    }

    /// As [`Counters::iter`], for the counters that the job's own commands reported.
    pub fn of_tasks(&self) -> impl Iterator<Item = (&str, &str, i64)> {
        self.iter().filter(|(group, ..)| !Self::OF_ENGINES.contains(group))
    }

    /// The total of a counter in the group [`Counters::FRAMEWORK`], or 0 if there is none.
    pub fn of_engine(&self, name: &str) -> u64 {
        let key = Key { group: Self::FRAMEWORK.to_owned(), name: name.to_owned() };
        self.totals.get(&key).map_or(0, |&total| total as u64)
    }

    /// The sum of the commands' counters of this name, in any group.
    pub fn named(&self, name: &str) -> i64 {
        let name = Self::kept_name(name);
        let named = self.of_tasks().filter(|&(_, found, _)| found == name);
        named.fold(0, |sum, (.., total)| sum.wrapping_add(total))
    }

    /// Every counter under the name of its group, indented with tabs as Hadoop's client prints them.
    pub fn as_hadoop(&self) -> String {
        let mut report = format!("Counters: {}", self.totals.len());
        let mut current_group = None;
        for (group, name, total) in self.iter() {
            if current_group != Some(group) {
                current_group = Some(group);
                report += &format!("\n\t{group}");
            }
            report += &format!("\n\t\t{name}={total}");
        }
        report
    }

    /// The group, name and total of each counter, in order of group and then name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str, i64)> {
        self.totals.iter().map(|(key, &total)| (key.group.as_str(), key.name.as_str(), total))
    }
}

/// Hadoop cuts a name that is past its limit to one unit below it. Java prints `?` for the half of
/// a character that this may leave.
fn cut(name: &str, limit: usize) -> Cow<'_, str> {
    if name.encode_utf16().count() <= limit {
        return Cow::Borrowed(name);
    }
    let kept = char::decode_utf16(name.encode_utf16().take(limit - 1));
    Cow::Owned(kept.map(|decoded| decoded.unwrap_or('?')).collect())
}
