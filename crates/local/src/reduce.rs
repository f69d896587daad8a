//! A reduce task.

use std::io::{BufWriter, PipeWriter, Write};

use anyhow::{Context, Result};
use shuffle::{Segment, Store};

use crate::part;
use crate::process::{FEED_BYTES, Process};
use crate::task::Task;

pub fn to_part(task: &Task, store: &Store, segments: &[Segment]) -> Result<()> {
    let plan = task.shared.plan;
    let command = plan.reducer.context("the job has no reducer")?;
    let mut merged = shuffle::merge(store, segments, task.share.shuffle)?;
    let feed = |stdin: &mut PipeWriter| {
        let mut stdin = BufWriter::with_capacity(FEED_BYTES, stdin);
        while let Some(pair) = merged.next_record()? {
            plan.reduce_input.write(pair, &mut stdin)?;
        }
        Ok(stdin.flush()?)
    };
    let reducer =
        Process { task, role: "reducer", command, split: None, memory: task.share.command };
    part::write_from(&reducer, feed, &plan.reduce_output)
}
