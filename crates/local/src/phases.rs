//! The shape of a job: map tasks alone, or map tasks, the shuffle and reduce tasks.

use std::collections::BTreeMap;
use std::fs::File;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Error, Result};
use job::Counters;
use protocol::capabilities::Capability;
use protocol::runs;
use rayon::iter::{IntoParallelIterator, ParallelIterator};
use shuffle::handover::RunFile;
use shuffle::{Run, Segment, Sorter, Store};

use crate::assembly::{Assembly, Rules};
use crate::budget::{Budget, Share};
use crate::division;
use crate::rerun::{self, TaskInput};
use crate::schedule::{Phase, Scheduler, Tasks};
use crate::streaming::Role;
use crate::task::{Partition, RunningJob, SplitInput, Task, map, part, reduce};

/// Runs all tasks of a job, and returns its counters.
pub fn run(job: &RunningJob, budget: Budget) -> Result<Counters> {
    let has_own_runs = job.capabilities.has(Capability::Runs);
    let budget = if has_own_runs { budget.with_own_runs() } else { budget };
    let scheduler = Scheduler::new(job, budget)?;
    let explain_mapper = |error: Error| {
        let input_of = |number| Some(TaskInput::Split(SplitInput::new(job, number)));
        rerun::explain(error, job, Role::Mapper, budget, input_of)
    };
    if job.plan.reducers == 0 {
        begin_assembly(job, false)?;
        scheduler.run(&MapToParts { job }).map_err(explain_mapper)?;
        return Ok(scheduler.into_counters());
    }

    let store = Store::new(job.workspace.path(), budget.for_runs());
    let sorting = Sorting::new(job, &store, budget)?;
    let runs = if has_own_runs {
        scheduler.run(&MapToOwnRuns(&sorting))
    } else {
        scheduler.run(&MapToRuns(&sorting))
    };
    let runs =
        runs.map_err(|error| explain_combiner(explain_mapper(error), job, &store, budget))?;

    let partitions = shuffle::by_partition(runs.iter().flatten(), job.plan.reducers);
    let inputs =
        scheduler.on_all_cores(|| division::into_tasks(partitions, job, &store, budget.slots()))?;
    begin_assembly(job, inputs.len() > job.plan.reducers as usize)?;
    let merge_memory = budget.share(inputs.len()).shuffle;
    let reduce = Reduce { job, store: &store, inputs: &inputs, merge_memory };
    scheduler.run(&reduce).map_err(|error| {
        let input_of = |number| Some(TaskInput::Partition(reduce.input(number)));
        rerun::explain(error, job, Role::Reducer, budget, input_of)
    })?;

    // Freeing the pages of large files takes long enough to be worth sharing.
    drop(runs);
    let files = (0..sorting.run_files.load(Relaxed)).into_par_iter();
    scheduler.on_all_cores(|| files.for_each(|number| RunFile::remove(&store, number)));

    let mut counters = scheduler.into_counters();
    counters.add(Counters::FRAMEWORK, Counters::SPILLED_BYTES, store.spilled_bytes() as i64);
    Ok(counters)
}

/// Has the tasks of the last phase write into one file, if that is stdout or the part of a reducer
/// which `is_divided`.
fn begin_assembly(job: &RunningJob, is_divided: bool) -> Result<()> {
    if !job.capabilities.has(Capability::Direct) || job.shared_outlet().is_some() {
        return Ok(());
    }
    let destination = match job.outlet {
        Some(stdout) => stdout.try_clone()?,
        None if is_divided && !job.is_only_printed => {
            File::options().create(true).append(true).open(job.output.join(part::name(0)))?
        }
        None => return Ok(()),
    };
    let rules = Rules {
        has_retries: job.retries_last_tasks(),
        can_overwrite: job.capabilities.has_declared_output(),
    };
    job.state.assembly.get_or_init(|| Assembly::new(destination, job.workspace.path(), rules));
    Ok(())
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
            is_handed_over: false,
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

/// How the mappers' lines are sorted into runs.
struct Sorting<'a> {
    job: &'a RunningJob<'a>,
    store: &'a Store,
    /// The job's own limit on a sort buffer, in bytes.
    buffer_limit: Option<usize>,
    /// Whether at least half of the cores have no task, and so can help to sort.
    is_parallel: bool,
    /// How many files have been made for mappers that sort their own lines.
    run_files: AtomicU64,
}

impl<'a> Sorting<'a> {
    fn new(job: &'a RunningJob<'a>, store: &'a Store, budget: Budget) -> Result<Sorting<'a>> {
        let mebibytes: Option<u16> = job.plan.properties.parsed("mapreduce.task.io.sort.mb")?;
        Ok(Sorting {
            job,
            store,
            buffer_limit: mebibytes.map(|mebibytes| usize::from(mebibytes) << 20),
            is_parallel: 2 * budget.slots_for(job.splits.greatest_count()) <= budget.threads,
            run_files: AtomicU64::new(0),
        })
    }

    fn buffer_bytes(&self, share: Share) -> usize {
        self.buffer_limit.map_or(share.shuffle, |limit| share.shuffle.min(limit))
    }
}

/// The map phase of a job with reducers. Each task leaves sorted runs.
struct MapToRuns<'a>(&'a Sorting<'a>);

impl<'a> Phase for MapToRuns<'a> {
    /// The tasks of a slot share one sort buffer and one spill file.
    type Slot = Sorter<'a>;
    type Output = Vec<Run>;

    fn tasks(&self) -> Tasks<'_> {
        Tasks::Map(self.0.job.splits)
    }

    fn new_slot(&self, share: Share) -> Sorter<'a> {
        let Sorting { job, store, is_parallel, .. } = *self.0;
        Sorter::new(store, job.plan.reducers, self.0.buffer_bytes(share)).parallel(is_parallel)
    }

    fn run_task(&self, sorter: &mut Sorter<'a>, task: &Task) -> Result<Vec<Run>> {
        map::to_runs(task, sorter)
    }
}

/// The same phase, where each mapper sorts its own lines.
struct MapToOwnRuns<'a>(&'a Sorting<'a>);

impl Phase for MapToOwnRuns<'_> {
    /// The tasks of a slot share one file, which the first of them makes.
    type Slot = Option<RunFile>;
    type Output = Vec<Run>;

    fn tasks(&self) -> Tasks<'_> {
        Tasks::Map(self.0.job.splits)
    }

    fn new_slot(&self, _: Share) -> Option<RunFile> {
        None
    }

    fn run_task(&self, slot: &mut Option<RunFile>, task: &Task) -> Result<Vec<Run>> {
        let Sorting { job, store, ref run_files, .. } = *self.0;
        let file = match slot {
            Some(file) => file,
            None => slot.insert(RunFile::create(store, run_files.fetch_add(1, Relaxed))?),
        };
        let memory = self.0.buffer_bytes(task.share);
        map::to_own_runs(task, runs::Sorting { memory, partitions: job.plan.reducers }, file)?;
        Ok(file.take_runs(store)?)
    }
}

/// The reduce phase. Each task merges its partition of every run, and writes a part.
struct Reduce<'a> {
    job: &'a RunningJob<'a>,
    store: &'a Store,
    /// The segments of each task.
    inputs: &'a [Vec<Segment<'a>>],
    merge_memory: usize,
}

impl<'a> Reduce<'a> {
    fn input(&self, number: usize) -> Partition<'a> {
        Partition {
            order: &self.job.plan.order,
            store: self.store,
            segments: &self.inputs[number],
            merge_memory: self.merge_memory,
            is_handed_over: self.job.capabilities.has(Capability::Runs),
            groups: None,
        }
    }
}

impl Phase for Reduce<'_> {
    type Slot = ();
    type Output = ();

    fn tasks(&self) -> Tasks<'_> {
        let size_of = |number| self.input(number).stored_bytes();
        Tasks::Reduce((0..self.inputs.len()).map(size_of).collect())
    }

    fn new_slot(&self, _: Share) {}

    fn run_task(&self, _: &mut (), task: &Task) -> Result<()> {
        reduce::to_part(task, self.input(task.number()))
    }
}
