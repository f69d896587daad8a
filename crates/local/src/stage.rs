//! A mapper, combiner or reducer at work: pairs in, and pairs out.

use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::{Context, Result};

use crate::process::{Lines, Process, Sink, Stdin};
use crate::streaming::{Cut, Join, Pair, Stage, Step};
use crate::task::Task;

/// How much to gather for one write to a command.
const FEED_BYTES: usize = 128 << 10;

impl<T: Input> crate::streaming::Input for T {
    fn each(self, visit: impl FnMut(&[u8], Pair) -> Result<()>) -> Result<u64> {
        Input::each(self, visit)
    }
}

impl<T: Output> crate::streaming::Output for T {
    #[inline]
    fn pair(&mut self, pair: Pair) -> Result<()> {
        Output::pair(self, pair)
    }
}

/// Both methods return the number of pairs.
pub trait Input: Send + Sized {
    /// Gives `visit` each pair, after the bytes that it was sorted by.
    fn each(self, visit: impl FnMut(&[u8], Pair) -> Result<()>) -> Result<u64>;

    /// Whether `feed` may pass lines on without counting them.
    fn is_unseen(&self) -> bool {
        false
    }

    fn feed(self, join: &Join, stdin: &mut Stdin) -> Result<u64> {
        feed_pairs(self, join, stdin)
    }
}

pub trait Output: Sized {
    fn pair(&mut self, pair: Pair) -> Result<()>;

    /// Takes all that a command writes, and returns the number of lines.
    fn lines(&mut self, lines: &mut Lines, cut: &Cut) -> Result<u64> {
        take_lines(self, lines, cut)
    }

    /// A file for a command to write to by itself, if that comes to the same.
    fn direct(&mut self, _cut: &Cut) -> Result<Option<File>> {
        Ok(None)
    }
}

pub fn feed_pairs(input: impl Input, join: &Join, stdin: &mut Stdin) -> Result<u64> {
    let mut stdin = BufWriter::with_capacity(FEED_BYTES, stdin);
    let count = input.each(|_, pair| Ok(join.write(pair, &mut stdin)?))?;
    stdin.flush()?;
    Ok(count)
}

pub fn take_lines(output: &mut impl Output, lines: &mut Lines, cut: &Cut) -> Result<u64> {
    let mut scratch = Vec::new();
    while let Some(line) = lines.next_line()? {
        output.pair(cut.pair(line, &mut scratch))?;
    }
    Ok(lines.line_number())
}

impl Stage<'_> {
    pub fn run(&self, task: &Task, input: impl Input, output: &mut impl Output) -> Result<()> {
        let mut count = 0;
        match &self.step {
            Step::Class(class) => {
                count = class
                    .run(input, output)
                    .with_context(|| format!("the {} of {} failed", self.role, task.id))?;
            }
            Step::Command(command) => {
                let file = output.direct(&self.output)?;
                let unseen = [input.is_unseen(), file.is_some()]
                    .map(|is_unseen| is_unseen && task.shared.has_declaration(command));
                let process = Process { task, role: self.role, command, unseen };
                let feed = |stdin: &mut Stdin| {
                    input
                        .feed(&self.input, stdin)
                        .map(|fed| count = if unseen[0] { 0 } else { fed })
                };
                match file {
                    Some(file) => process.run(feed, Sink::File(file))?,
                    None => process
                        .run(feed, Sink::Lines(&mut |lines| output.lines(lines, &self.output)))?,
                }
            }
        }
        task.count_records(self.role, "input", count);
        Ok(())
    }
}
