//! The search for a bad record, by bisection: the command is run on ever less of its input.
//!
//! Every run gets the first unit too. It may be a header, without which any other unit would fail
//! or pass.

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;
use local::FailedTask;

use super::replay;
use super::units::Units;

const TIME_LIMIT: Duration = Duration::from_secs(60);

const FIRST_UNIT: Range<u64> = 0..1;

pub struct Search<'a> {
    task: &'a dyn FailedTask,
    units: Units<'a>,
    deadline: Instant,
}

impl<'a> Search<'a> {
    pub fn new(task: &'a dyn FailedTask) -> Search<'a> {
        Search { task, units: Units::of(task), deadline: Instant::now() + TIME_LIMIT }
    }

    /// Returns lines to add to the message of the failure.
    pub fn run(&self) -> Result<String> {
        let noun = self.units.noun();
        let count = self.units.count()?;
        let fails_on_nothing = self.fails(&[])?;
        if self.fails(&[FIRST_UNIT])? {
            if !fails_on_nothing {
                return self.blame(0, &[FIRST_UNIT]);
            }
            return Ok(remark(&format!(
                "it fails even with no input, so no single {noun} is to blame"
            )));
        }

        let all_later = 1..count.max(1);
        let suspects = self.bisect(all_later.clone())?;
        // Suspects that were never narrowed down have not been seen to fail yet.
        let has_failed_again = suspects != all_later || self.fails_after_first(&suspects)?;
        let is_one_unit = suspects.end - suspects.start == 1;
        let among =
            format!("{noun}s {} to {} of the task's {count}", suspects.start + 1, suspects.end);
        if self.is_late() && !is_one_unit {
            let text = format!("the limit of {TIME_LIMIT:?} was reached; the cause lies among");
            return Ok(remark(&format!("{text} {among}")));
        }
        if !has_failed_again {
            return Ok(remark(&format!("it did not fail again, so no single {noun} is to blame")));
        }
        if !is_one_unit {
            return Ok(remark(&format!(
                "no single {noun} makes it fail; \
                 it does with {among}, but with neither half of them"
            )));
        }
        let culprit = suspects.start;
        if self.fails(std::slice::from_ref(&suspects))? {
            self.blame(culprit, &[suspects])
        } else {
            self.blame(culprit, &[FIRST_UNIT, suspects])
        }
    }

    /// Halves the suspects for as long as the command fails on one of the halves.
    fn bisect(&self, mut suspects: Range<u64>) -> Result<Range<u64>> {
        while suspects.end - suspects.start > 1 {
            let middle = suspects.start.midpoint(suspects.end);
            if self.fails_after_first(&(suspects.start..middle))? {
                suspects.end = middle;
            } else if self.fails_after_first(&(middle..suspects.end))? {
                suspects.start = middle;
            } else {
                break;
            }
        }
        Ok(suspects)
    }

    fn fails_after_first(&self, units: &Range<u64>) -> Result<bool> {
        self.fails(&[FIRST_UNIT, units.clone()])
    }

    /// Whether the command fails on these units. After the deadline the answer is always no, which
    /// ends the search.
    fn fails(&self, ranges: &[Range<u64>]) -> Result<bool> {
        if self.is_late() {
            return Ok(false);
        }
        let fails = self.task.fails_on(&|stdin| self.units.write(ranges, stdin), self.deadline)?;
        Ok(fails && !self.is_late())
    }

    fn is_late(&self) -> bool {
        Instant::now() >= self.deadline
    }

    /// Names the culprit, and says how to run the command on `input`, which holds it.
    fn blame(&self, culprit: u64, input: &[Range<u64>]) -> Result<String> {
        let mut cause = self.units.describe(culprit)?;
        if input.len() > 1 {
            cause += &format!(", after the first {}", self.units.noun());
        }
        let replay = replay::command_line(self.task, input)?;
        Ok(format!("\n  cause:   {cause}\n  replay:  {replay}"))
    }
}

/// The line for a search that has found no one unit to blame.
fn remark(text: &str) -> String {
    format!("\n  search:  {text}")
}
