//! The shape of a job: map tasks alone, or map tasks, the shuffle and reduce tasks.

use std::collections::BTreeMap;

use anyhow::{Error, Result};
use job::Counters;
use shuffle::{Run, Segment, Sorter, Store};

use crate::budget::{Budget, Share};
use crate::rerun::{self, TaskInput};
use crate::schedule::{Phase, Scheduler, Tasks};
use crate::streaming::Role;
use crate::task::{Partition, RunningJob, SplitInput, Task, map, reduce};

/// Runs all tasks of a job, and returns its counters.
pub fn run(job: &RunningJob, budget: Budget) -> Result<Counters> {
    let scheduler = Scheduler::new(job, budget)?;
    let explain_mapper = |error: Error| {
        let input_of = |number| Some(TaskInput::Split(SplitInput::new(job, number)));
        rerun::explain(error, job, Role::Mapper, budget, input_of)
    };
    if job.plan.reducers == 0 {
        scheduler.run(&MapToParts { job }).map_err(explain_mapper)?;
        return Ok(scheduler.into_counters());
    }

    let store = Store::new(job.workspace.path(), budget.for_runs());
    let runs = scheduler
        .run(&MapToRuns::new(job, &store, budget)?)
        .map_err(|error| explain_combiner(explain_mapper(error), job, &store, budget))?;

    let partitions = shuffle::by_partition(runs.iter().flatten(), job.plan.reducers);
    let merge_memory = budget.share(partitions.len()).shuffle;
    let reduce = Reduce { job, store: &store, partitions: &partitions, merge_memory };
    scheduler.run(&reduce).map_err(|error| {
        let input_of = |number| Some(TaskInput::Partition(reduce.input(number)));
        rerun::explain(error, job, Role::Reducer, budget, input_of)
    })?;

    let mut counters = scheduler.into_counters();
    counters.add(Counters::FRAMEWORK, Counters::SPILLED_BYTES, store.spilled_bytes() as i64);
    Ok(counters)
}

fn explain_combiner(error: Error, job: &RunningJob, store: &Store, budget: Budget) -> Error {
    let runs = std::mem::take(&mut *job.state.combiner_inputs.lock().unwrap());
    let segments: BTreeMap<_, _> = runs
        .iter()
        .map(|(&number, run)| (number, shuffle::by_partition([run], 1).concat()))
        .collect();
    let input_of = |number| {
        Some(TaskInput::Partition(Partition {
            order: &job.plan.order,
            store,
            segments: segments.get(&number)?,
            merge_memory: budget.share(1).shuffle,
            groups: None,
        }))
    };
    rerun::explain(error, job, Role::Combiner, budget, input_of)
}

/// The map phase of a job with no reducers. Each task writes a part.
struct MapToParts<'a> {
    job: &'a RunningJob<'a>,
}

impl Phase for MapToParts<'_> {
    type Slot = ();
    type Output = ();

    fn tasks(&self) -> Tasks<'_> {
        Tasks::Map(self.job.splits)
    }

    fn new_slot(&self, _: Share) {}

    fn run_task(&self, _: &mut (), task: &Task) -> Result<()> {
        map::to_part(task)
    }
}

/// The map phase of a job with reducers. Each task leaves sorted runs.
struct MapToRuns<'a> {
    job: &'a RunningJob<'a>,
    store: &'a Store,
    /// The job's own limit on a sort buffer, in bytes.
    buffer_limit: Option<usize>,
    /// Whether at least half of the cores have no task, and so can help to sort.
    sorts_in_parallel: bool,
}

impl<'a> MapToRuns<'a> {
    fn new(job: &'a RunningJob<'a>, store: &'a Store, budget: Budget) -> Result<MapToRuns<'a>> {
        let mebibytes: Option<u16> = job.plan.properties.parsed("mapreduce.task.io.sort.mb")?;
        Ok(MapToRuns {
            job,
            store,
            buffer_limit: mebibytes.map(|mebibytes| usize::from(mebibytes) << 20),
            sorts_in_parallel: 2 * budget.slots_for(job.splits.greatest_count()) <= budget.threads,
        })
    }
}

impl<'a> Phase for MapToRuns<'a> {
    /// The tasks of a slot share one sort buffer and one spill file.
    type Slot = Sorter<'a>;
    type Output = Vec<Run>;

    fn tasks(&self) -> Tasks<'_> {
        Tasks::Map(self.job.splits)
    }

    fn new_slot(&self, share: Share) -> Sorter<'a> {
        let bytes = self.buffer_limit.map_or(share.shuffle, |limit| share.shuffle.min(limit));
        Sorter::new(self.store, self.job.plan.reducers, bytes).parallel(self.sorts_in_parallel)
    }

    fn run_task(&self, sorter: &mut Sorter<'a>, task: &Task) -> Result<Vec<Run>> {
        map::to_runs(task, sorter)
    }
}

/// The reduce phase. Each task merges its partition of every run, and writes a part.
struct Reduce<'a> {
    job: &'a RunningJob<'a>,
    store: &'a Store,
    /// The segments of each task's partition.
    partitions: &'a [Vec<Segment<'a>>],
    merge_memory: usize,
}

impl<'a> Reduce<'a> {
    fn input(&self, number: usize) -> Partition<'a> {
        Partition {
            order: &self.job.plan.order,
            store: self.store,
            segments: &self.partitions[number],
            merge_memory: self.merge_memory,
            groups: None,
        }
    }
}

impl Phase for Reduce<'_> {
    type Slot = ();
    type Output = ();

    fn tasks(&self) -> Tasks<'_> {
        let size_of = |number| self.input(number).stored_bytes();
        Tasks::Reduce((0..self.partitions.len()).map(size_of).collect())
    }

    fn new_slot(&self, _: Share) {}

    fn run_task(&self, _: &mut (), task: &Task) -> Result<()> {
        reduce::to_part(task, self.input(task.number()))
    }
}
