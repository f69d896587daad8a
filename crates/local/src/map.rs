//! A map task.

use std::io::{BufWriter, PipeWriter, Write};

use anyhow::Result;
use job::Command;
use shuffle::{Run, RunWriter, Sorted, Sorter};

use crate::input::{self, Split};
use crate::part;
use crate::process::{FEED_BYTES, Lines, Process, Sink};
use crate::task::Task;

fn mapper<'a>(task: &'a Task, split: &'a Split) -> Process<'a> {
    let (command, memory) = (task.shared.plan.mapper, task.share.command);
    Process { task, role: "mapper", command, split: Some(split), memory }
}

/// The task of a job with no reducers.
pub fn to_part(task: &Task, split: &Split) -> Result<()> {
    let plan = task.shared.plan;
    part::write_from(
        &mapper(task, split),
        |stdin| input::feed(plan, split, stdin),
        &plan.map_output,
    )
}

pub fn to_runs(task: &Task, split: &Split, sorter: &mut Sorter) -> Result<Vec<Run>> {
    let (plan, mut runs, mut scratch) = (task.shared.plan, Vec::new(), Vec::new());
    let mut collect = |lines: &mut Lines| {
        while let Some(line) = lines.next_line()? {
            let pair = plan.map_output.pair(line, &mut scratch);
            sorter.push(plan.partitioner.partition(pair.key()), pair);
            if sorter.is_full() {
                runs.push(spill(task, split, sorter)?);
            }
        }
        task.count("Map output records", lines.line_number());
        Ok(())
    };
    mapper(task, split).run(|stdin| input::feed(plan, split, stdin), Sink::Lines(&mut collect))?;
    runs.push(spill(task, split, sorter)?);
    Ok(runs)
}

fn spill(task: &Task, split: &Split, sorter: &mut Sorter) -> Result<Run> {
    match task.shared.plan.combiner {
        Some(command) => {
            sorter.spill_through(|sorted, run| combine(task, command, split, sorted, run))
        }
        None => Ok(sorter.spill()?),
    }
}

/// As in Hadoop, a combiner reads and writes as the reducer does, and its output is taken as sorted.
fn combine(
    task: &Task,
    command: &Command,
    split: &Split,
    mut sorted: Sorted,
    run: &mut RunWriter,
) -> Result<()> {
    let (plan, mut scratch) = (task.shared.plan, Vec::new());
    task.count("Combine input records", sorted.len() as u64);
    let feed = |stdin: &mut PipeWriter| {
        let mut stdin = BufWriter::with_capacity(FEED_BYTES, stdin);
        sorted.try_for_each(|pair| plan.reduce_input.write(pair, &mut stdin))?;
        Ok(stdin.flush()?)
    };
    let mut collect = |lines: &mut Lines| {
        while let Some(line) = lines.next_line()? {
            run.push(plan.reduce_output.pair(line, &mut scratch))?;
        }
        task.count("Combine output records", lines.line_number());
        Ok(())
    };
    let combiner = Process {
        task,
        role: "combiner",
        command,
        split: Some(split),
        memory: task.share.combiner,
    };
    combiner.run(feed, Sink::Lines(&mut collect))
}
