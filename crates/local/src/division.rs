//! Shares the work of a `divisible` reducer among several tasks, each with a range of its keys.
//!
//! The ranges are chosen once all runs are sorted, so they follow the keys that there really are.

use anyhow::Result;
use protocol::capabilities::Capability;
use protocol::split_key;
use shuffle::{Segment, Store};

use crate::task::RunningJob;

/// With less input than this, a task is over before another has started.
const MIN_TASK_BYTES: u64 = 1 << 20;
/// Rows that go to stdout wait in a file for their turn. With tasks of this size that file is soon
/// used again, and little is left to copy after the last task.
const PRINTING_TASK_BYTES: u64 = 32 << 20;
/// Cutting a segment takes a search, which pieces of this size repay.
const WORTHWHILE_SEGMENT_BYTES: u64 = 512 << 10;

/// The input of each reduce task, in the order of their rows.
pub fn into_tasks<'a>(
    partitions: Vec<Vec<Segment<'a>>>,
    job: &RunningJob,
    store: &Store,
    slots: usize,
) -> Result<Vec<Vec<Segment<'a>>>> {
    // The parts of a folder must be those of the reducers, and only one can be assembled.
    let may_have_more_tasks = job.is_only_printed || partitions.len() == 1;
    if !job.capabilities.has(Capability::Divisible) || !may_have_more_tasks {
        return Ok(partitions);
    }
    let all_bytes: u64 = partitions.iter().map(|partition| bytes_of(partition)).sum();
    let mut tasks = Vec::new();
    for partition in partitions {
        let bytes = bytes_of(&partition);
        let mut count = (slots as u64 * bytes + all_bytes / 2) / all_bytes.max(1);
        if job.outlet.is_some() {
            let least_bytes = partition.len() as u64 * WORTHWHILE_SEGMENT_BYTES;
            let waves = bytes / (count.max(1) * PRINTING_TASK_BYTES.max(least_bytes));
            count = count.max(1) * waves.max(1);
        }
        let count = count.min(bytes / MIN_TASK_BYTES) as usize;
        tasks.extend(shuffle::divide(store, partition, count, |key| split_key(key).0)?);
    }
    Ok(tasks)
}

fn bytes_of(segments: &[Segment]) -> u64 {
    segments.iter().map(Segment::stored_bytes).sum()
}
