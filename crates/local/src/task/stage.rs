//! Runs a mapper, combiner or reducer: pairs go in, and pairs come out.
//!
//! A substitute for a Java class takes the pairs as they are. A command needs them as lines, and
//! [`Feed`] and [`Collect`] let an input or an output pass those on in whole blocks.

use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::{Context, Result};
use job::Command;

use super::attempt::Task;
use super::invocation::Invocation;
use crate::capabilities::{OwnInput, OwnOutput};
use crate::process::{Lines, Sink, Stdin};
use crate::streaming::{Input, Join, Output, PairParser, Stage, Worker};

/// How much to gather for one write to a command.
const FEED_BYTES: usize = 128 << 10;

/// An input that can be written to a command.
pub trait Feed: Input + Send + Sized {
    /// Writes each pair as a line, and returns their number as far as it has seen them.
    fn feed(self, join: &Join, stdin: &mut Stdin) -> Result<u64> {
        write_pairs(self, join, stdin)
    }

    /// A file for the command to read by itself, in place of [`Feed::feed`].
    fn own_file(&self) -> Result<Option<(File, OwnInput)>> {
        Ok(None)
    }
}

/// An output that can take what a command writes.
pub trait Collect: Output + Sized {
    /// Takes all the lines, and returns their number.
    fn collect(&mut self, lines: &mut Lines, cut: &PairParser) -> Result<u64> {
        cut_lines(self, lines, cut)
    }

    /// A file for the command to write to by itself, in place of [`Collect::collect`].
    fn own_file(&mut self) -> Result<Option<(File, OwnOutput)>> {
        Ok(None)
    }
}

/// Writes each pair as a line, and returns their number.
pub fn write_pairs(input: impl Input, join: &Join, into: impl Write) -> Result<u64> {
    let mut into = BufWriter::with_capacity(FEED_BYTES, into);
    let count = input.each(|_, pair| Ok(join.write(pair, &mut into)?))?;
    into.flush()?;
    Ok(count)
}

/// Gives `output` each line as a pair, and returns their number.
pub fn cut_lines(output: &mut impl Output, lines: &mut Lines, cut: &PairParser) -> Result<u64> {
    let mut scratch = Vec::new();
    while let Some(line) = lines.next_line()? {
        output.pair(cut.pair(line, &mut scratch))?;
    }
    Ok(lines.line_number())
}

/// Runs the stage on all of `input`, and counts the records that it read.
pub fn run(stage: &Stage, task: &Task, input: impl Feed, output: &mut impl Collect) -> Result<()> {
    let records = match &stage.worker {
        Worker::Class(class) => class
            .run(input, output)
            .with_context(|| format!("the {} of {} failed", stage.role, task.id))?,
        Worker::Command(command) => run_command(stage, command, task, input, output)?,
    };
    task.count_input(stage.role, records);
    Ok(())
}

/// Returns the number of input records, or 0 if the command has reported them itself.
fn run_command(
    stage: &Stage,
    command: &Command,
    task: &Task,
    input: impl Feed,
    output: &mut impl Collect,
) -> Result<u64> {
    let capabilities = task.job.capabilities;
    let (direct_file, own_output) = output.own_file()?.unzip();
    let (stored_file, own_input) = input.own_file()?.unzip();
    let invocation = Invocation {
        task,
        role: stage.role,
        command,
        variables: capabilities.variables(stage.role, own_input.as_ref(), own_output.as_ref()),
        stored_file,
        deadline: None,
    };
    let mut records = 0;
    let feed = |stdin: &mut Stdin| {
        records = input.feed(&stage.input, stdin)?;
        Ok(())
    };
    let mut collect = |lines: &mut Lines| output.collect(lines, &stage.output);
    let sink = match direct_file {
        Some(file) => Sink::File(file),
        None => Sink::Lines(&mut collect),
    };
    invocation.run(feed, sink)?;
    Ok(if capabilities.counts_own_input(stage.role, own_input.as_ref()) { 0 } else { records })
}
