//! A map task.

use anyhow::Result;
use shuffle::{Run, RunWriter, Sorted, Sorter};

use crate::input::SplitInput;
use crate::part::Part;
use crate::stage::{Input, Output};
use crate::streaming::{Order, Pair, Role};
use crate::task::Task;
use crate::trial::Held;

/// The task of a job with no reducers.
pub fn to_part(task: &Task) -> Result<()> {
    let (plan, mut part) = (task.shared.plan, Part::new(task));
    plan.mapper.run(
        task,
        SplitInput { plan, split: &task.shared.splits[task.number()] },
        &mut part,
    )?;
    task.count_records(Role::Mapper, "output", part.finish()?);
    Ok(())
}

pub fn to_runs(task: &Task, sorter: &mut Sorter) -> Result<Vec<Run>> {
    let plan = task.shared.plan;
    let mut output = MapOutput { task, sorter, runs: Vec::new(), scratch: Vec::new(), count: 0 };
    plan.mapper.run(
        task,
        SplitInput { plan, split: &task.shared.splits[task.number()] },
        &mut output,
    )?;
    output.spill()?;
    task.count_records(Role::Mapper, "output", output.count);
    Ok(output.runs)
}

struct MapOutput<'a, 's> {
    task: &'a Task<'a>,
    sorter: &'a mut Sorter<'s>,
    runs: Vec<Run>,
    scratch: Vec<u8>,
    count: u64,
}

impl Output for MapOutput<'_, '_> {
    #[inline]
    fn pair(&mut self, pair: Pair) -> Result<()> {
        let plan = self.task.shared.plan;
        self.sorter.push(
            plan.partitioner.partition(pair.key()),
            plan.order.record(pair, &mut self.scratch),
        );
        self.count += 1;
        if self.sorter.is_full() { self.spill() } else { Ok(()) }
    }
}

impl MapOutput<'_, '_> {
    fn spill(&mut self) -> Result<()> {
        let (task, order) = (self.task, &self.task.shared.plan.order);
        self.runs.push(match &task.shared.plan.combiner {
            None => self.sorter.spill()?,
            Some(combiner) => self.sorter.spill_through(|sorted, run| {
                let mut output = Combined { order, run, scratch: Vec::new(), last_key: Vec::new(), is_sorted: true, count: 0 };
                if task.shared.plan.trial.is_some_and(|trial| trial.combiner_runs > 1) {
                    let mut once = Held::default();
                    combiner.run(task, Spill { order, sorted }, &mut once)?;
                    combiner.run(task, once, &mut output)?;
                } else {
                    combiner.run(task, Spill { order, sorted }, &mut output)?;
                }
                task.count_records(Role::Combiner, "output", output.count);
                if !output.is_sorted {
                    task.shared.warn_once(
                        "the combiner wrote keys out of order. As in Hadoop they are not sorted again, \
                         so a reducer may meet one key in several places; make the combiner keep their order",
                    );
                }
                anyhow::Ok(())
            })?,
        });
        Ok(())
    }
}

/// One partition of a full sort buffer.
struct Spill<'a> {
    order: &'a Order,
    sorted: Sorted<'a>,
}

impl Input for Spill<'_> {
    fn each(mut self, mut visit: impl FnMut(&[u8], Pair) -> Result<()>) -> Result<u64> {
        let count = self.sorted.len() as u64;
        self.sorted.try_for_each(|record| visit(record.key(), self.order.pair(record)))?;
        Ok(count)
    }
}

struct Combined<'a, 'r> {
    order: &'a Order,
    run: &'a mut RunWriter<'r>,
    scratch: Vec<u8>,
    last_key: Vec<u8>,
    is_sorted: bool,
    count: u64,
}

impl Output for Combined<'_, '_> {
    #[inline]
    fn pair(&mut self, pair: Pair) -> Result<()> {
        let record = self.order.record(pair, &mut self.scratch);
        self.is_sorted &= self.last_key[..] <= *record.key();
        record.key().clone_into(&mut self.last_key);
        self.count += 1;
        Ok(self.run.push(record)?)
    }
}
