//! A task's part file.

use std::fs::File;
use std::io::{BufWriter, PipeWriter, Write};

use anyhow::{Context, Result};

use crate::process::{Lines, Process, Sink};
use crate::streaming::Cut;

/// Runs a job's last command, and writes what it prints.
pub fn write_from(
    process: &Process,
    feed: impl FnOnce(&mut PipeWriter) -> Result<()> + Send,
    cut: &Cut,
) -> Result<()> {
    let (task, plan) = (process.task, process.task.shared.plan);
    let name = format!("part-{:05}", task.number());
    let cannot_write = || format!("cannot write {name} of {}", plan.job.output);
    let file = File::create(task.shared.output.join(&name)).with_context(cannot_write)?;
    if plan.hints.direct_output && *cut == Cut::KeyOnly {
        return process.run(feed, Sink::File(file));
    }
    let (mut part, mut scratch) = (BufWriter::with_capacity(64 << 10, file), Vec::new());
    let mut collect = |lines: &mut Lines| {
        while let Some(line) = lines.next_line()? {
            plan.part_line
                .write(cut.pair(line, &mut scratch), &mut part)
                .with_context(cannot_write)?;
        }
        part.flush().with_context(cannot_write)
    };
    process.run(feed, Sink::Lines(&mut collect))
}
