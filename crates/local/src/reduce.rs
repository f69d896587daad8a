//! A reduce task.

use anyhow::Result;
use job::Counters;
use shuffle::{Merged, Segment, Store};

use crate::part::Part;
use crate::stage::{Input, Output};
use crate::streaming::{Order, Pair, Role};
use crate::task::Task;

pub fn to_part(task: &Task, store: &Store, segments: &[Segment]) -> Result<()> {
    let (plan, mut part) = (task.shared.plan, Part::new(task));
    let input = Partition {
        order: &plan.order,
        merged: shuffle::merge(store, segments, task.share.shuffle)?,
    };
    if segments.is_empty() {
        run_and_discard(task, input)?;
    } else {
        plan.reducer.run(task, input, &mut part)?;
    }
    task.count(Counters::SHUFFLED_BYTES, segments.iter().map(Segment::stored_bytes).sum());
    task.count_records(Role::Reducer, "output", part.finish()?);
    Ok(())
}

/// Hadoop starts to listen to a reducer only when it has a record for it. So the reducer of an
/// empty partition can fail the job, but what it writes and counts is lost.
fn run_and_discard(task: &Task, input: Partition) -> Result<()> {
    let mut output = Discarded { any: false };
    task.shared.plan.reducer.run(task, input, &mut output)?;
    *task.counters.lock().unwrap() = Counters::default();
    if output.any {
        task.shared
            .warn_once("a reducer got no input but wrote output, which is dropped, as in Hadoop");
    }
    Ok(())
}

struct Partition<'a> {
    order: &'a Order,
    merged: Merged<'a>,
}

impl Input for Partition<'_> {
    fn each(mut self, mut visit: impl FnMut(&[u8], Pair) -> Result<()>) -> Result<u64> {
        let mut count = 0;
        while let Some(record) = self.merged.next_record()? {
            visit(record.key(), self.order.pair(record))?;
            count += 1;
        }
        Ok(count)
    }
}

struct Discarded {
    any: bool,
}

impl Output for Discarded {
    fn pair(&mut self, _: Pair) -> Result<()> {
        self.any = true;
        Ok(())
    }
}
