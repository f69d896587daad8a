//! Tells when the first map tasks of a job have written all the records that it wants.

use std::collections::BTreeMap;

/// For a job that sets [`FIRST_RECORDS`](job::properties::FIRST_RECORDS).
pub struct Quota {
    /// The records that the tasks before `next_task` have left to be written.
    lacking: u64,
    next_task: usize,
    /// The records of each task that has ended ahead of its turn.
    early: BTreeMap<usize, u64>,
}

impl Quota {
    pub fn new(records: u64) -> Quota {
        Quota { lacking: records, next_task: 0, early: BTreeMap::new() }
    }

    /// Takes the number of records of a task that has succeeded.
    pub fn add(&mut self, task: usize, records: u64) {
        self.early.insert(task, records);
        while let Some(records) = self.early.remove(&self.next_task) {
            self.lacking = self.lacking.saturating_sub(records);
            self.next_task += 1;
        }
    }

    /// A job needs one task even if it wants no record.
    pub fn is_met(&self) -> bool {
        self.lacking == 0 && self.next_task > 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_tasks_count_only_once_the_earlier_ones_have_ended() {
        let mut quota = Quota::new(5);
        quota.add(1, 9);
        assert!(!quota.is_met());
        quota.add(0, 0);
        assert!(quota.is_met());
    }
}
