//! A task's input as numbered units: each line of a mapper, or each key of a combiner or a reducer
//! with all its values. A unit is the least that a command can be given.

use std::io::Write;
use std::ops::Range;

use anyhow::Result;
use local::{FailedTask, Record, Role};
use protocol::text::excerpt;

#[derive(Clone, Copy)]
pub struct Units<'a> {
    task: &'a dyn FailedTask,
    are_keys: bool,
}

impl<'a> Units<'a> {
    pub fn of(task: &'a dyn FailedTask) -> Units<'a> {
        Units { task, are_keys: task.role() != Role::Mapper }
    }

    /// What one unit is called.
    pub fn noun(&self) -> &'static str {
        if self.are_keys { "key" } else { "line" }
    }

    pub fn count(&self) -> Result<u64> {
        let mut count = 0;
        self.each_record(|unit, _| {
            count = unit + 1;
            Ok(())
        })?;
        Ok(count)
    }

    /// Writes the units in `ranges` as the command reads them.
    pub fn write(&self, ranges: &[Range<u64>], into: &mut dyn Write) -> Result<()> {
        self.each_record(|unit, record| {
            if ranges.iter().any(|range| range.contains(&unit)) {
                into.write_all(record.line)?;
            }
            Ok(())
        })
    }

    /// What [`Self::write`] writes, unless that is more than `max_bytes`.
    pub fn short_text(&self, ranges: &[Range<u64>], max_bytes: usize) -> Result<Option<Vec<u8>>> {
        let mut text = Vec::new();
        self.each_record(|unit, record| {
            if text.len() <= max_bytes && ranges.iter().any(|range| range.contains(&unit)) {
                text.extend_from_slice(record.line);
            }
            Ok(())
        })?;
        Ok(if text.len() <= max_bytes { Some(text) } else { None })
    }

    /// Tells the user which unit this is.
    pub fn describe(&self, wanted: u64) -> Result<String> {
        let mut subject = String::new();
        self.each_record(|unit, record| {
            if unit == wanted && subject.is_empty() {
                subject = excerpt(record.subject);
            }
            Ok(())
        })?;
        if self.are_keys {
            Ok(format!("the key {subject}"))
        } else {
            Ok(format!("{}: {subject}", self.task.locate(wanted)?))
        }
    }

    /// Gives `visit` each record after the number of its unit, from 0.
    fn each_record(&self, mut visit: impl FnMut(u64, Record) -> Result<()>) -> Result<()> {
        let mut units_begun = 0;
        let mut key = Vec::new();
        self.task.each_record(&mut |record| {
            if !self.are_keys {
                units_begun += 1;
            } else if units_begun == 0 || record.subject != key {
                record.subject.clone_into(&mut key);
                units_begun += 1;
            }
            visit(units_begun - 1, record)
        })
    }
}
