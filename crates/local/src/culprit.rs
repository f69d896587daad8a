//! Finds the line or the key at which a command fails, by running it on ever less of its input.

use std::io::{BufWriter, Write};
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;
use job::{Command, Silent, TaskId};

use crate::budget::Share;
use crate::process::{CommandFailed, Process, Sink, Stdin};
use crate::replay;
use crate::run::Shared;
use crate::streaming::Pair;
use crate::streaming::Stage;
use crate::task::Task;

const TIME_LIMIT: Duration = Duration::from_secs(60);

pub type Visit<'a> = &'a mut dyn FnMut(u64, Pair) -> Result<()>;

/// A task's input as numbered units: lines for a mapper, and keys for a reducer.
pub trait Units: Sync {
    const NOUN: &str;

    /// Gives `visit` each pair, after the number of its unit.
    fn each(&self, visit: Visit) -> Result<()>;

    fn describe(&self, unit: u64, first: Pair) -> Result<String>;
}

struct Search<'a, U> {
    shared: &'a Shared<'a>,
    stage: &'a Stage<'a>,
    command: &'a Command,
    id: TaskId,
    share: Share,
    units: &'a U,
}

/// Lines to add to the failure's message.
pub fn find<U: Units>(
    shared: &Shared,
    stage: &Stage,
    id: TaskId,
    share: Share,
    units: &U,
) -> Result<String> {
    let Some(command) = stage.step.command() else { return Ok(String::new()) };
    let shared = &shared.for_replay(&Silent, Instant::now() + TIME_LIMIT);
    Search { shared, stage, command, id, share, units }.run()
}

impl<U: Units> Search<'_, U> {
    fn run(&self) -> Result<String> {
        let (noun, mut count) = (U::NOUN, 0);
        self.units.each(&mut |unit, _| {
            count = unit + 1;
            Ok(())
        })?;
        let says = |text: &str| Ok(format!("\n  search:  {text}"));
        // The first unit may be a header, without which any other would fail or pass.
        let with_first = |range: &Range<u64>| self.fails(&[0..1, range.clone()]);
        match (self.fails(&[])?, with_first(&(0..0))?) {
            (true, true) => {
                return says(&format!(
                    "it fails even with no input, so no single {noun} is to blame"
                ));
            }
            (false, true) => return self.blame(0, &[0..1; 1]),
            _ => {}
        }
        let mut suspects = 1..count.max(1);
        while suspects.end - suspects.start > 1 {
            let middle = suspects.start.midpoint(suspects.end);
            let (early, late) = (suspects.start..middle, middle..suspects.end);
            suspects = match with_first(&early)? {
                true => early,
                false if with_first(&late)? => late,
                false => break,
            };
        }
        let is_guilty = suspects.start > 1 || suspects.end < count || with_first(&suspects)?;
        let among =
            format!("{noun}s {} to {} of the task's {count}", suspects.start + 1, suspects.end);
        match suspects.end - suspects.start {
            _ if self.is_late() && suspects.end - suspects.start != 1 => says(&format!(
                "the limit of {TIME_LIMIT:?} was reached; the cause lies among {among}"
            )),
            _ if !is_guilty => {
                says(&format!("it did not fail again, so no single {noun} is to blame"))
            }
            1 if self.fails(std::slice::from_ref(&suspects))? => {
                self.blame(suspects.start, &[suspects])
            }
            1 => self.blame(suspects.start, &[0..1, suspects]),
            _ => says(&format!(
                "no single {noun} makes it fail; it does with {among}, but with neither half of them"
            )),
        }
    }

    fn is_late(&self) -> bool {
        self.shared.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn write(&self, ranges: &[Range<u64>], into: &mut impl Write) -> Result<()> {
        self.units.each(&mut |unit, pair| {
            let is_wanted = ranges.iter().any(|range| range.contains(&unit));
            Ok(if is_wanted { self.stage.input.write(pair, into) } else { Ok(()) }?)
        })?;
        Ok(into.flush()?)
    }

    fn fails(&self, ranges: &[Range<u64>]) -> Result<bool> {
        if self.is_late() {
            return Ok(false);
        }
        let task = &Task::new(self.shared, self.id, 0, self.share)?;
        let process =
            Process { task, role: self.stage.role, command: self.command, unseen: [false; 2] };
        let feed = |stdin: &mut Stdin| self.write(ranges, &mut BufWriter::new(stdin));
        let discard = Sink::File(std::fs::File::options().write(true).open("/dev/null")?);
        match process.run(feed, discard) {
            Err(error) if !error.is::<CommandFailed>() => Err(error),
            outcome => Ok(outcome.is_err() && !self.is_late()),
        }
    }

    fn blame(&self, culprit: u64, ranges: &[Range<u64>]) -> Result<String> {
        let (mut description, mut input) = (None, Vec::new());
        self.units.each(&mut |unit, pair| {
            if unit == culprit && description.is_none() {
                description = Some(self.units.describe(unit, pair)?);
            }
            if input.len() <= replay::MAX_INPUT_BYTES
                && ranges.iter().any(|range| range.contains(&unit))
            {
                self.stage.input.write(pair, &mut input)?;
            }
            Ok(())
        })?;
        let after =
            if ranges.len() > 1 { format!(", after the first {}", U::NOUN) } else { String::new() };
        let task = Task::new(self.shared, self.id, 0, self.share)?;
        let save = || replay::saved(&task, self.command, |file| self.write(ranges, file));
        let replay = replay::one_line(&task, self.command, &input).map_or_else(save, Ok)?;
        Ok(format!("\n  cause:   {}{after}\n  replay:  {replay}", description.unwrap_or_default()))
    }
}
