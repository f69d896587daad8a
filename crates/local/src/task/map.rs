//! A map task. Its pairs are partitioned, sorted and combined, or else go straight to a part.

use std::fs::File;

use anyhow::Result;
use protocol::runs::Sorting;
use shuffle::handover::RunFile;
use shuffle::{Run, RunWriter, Sorted, Sorter, Store};

use super::attempt::Task;
use super::held;
use super::part::Part;
use super::split_input::SplitInput;
use super::stage::{self, Collect, Feed};
use crate::capabilities::OwnOutput;
use crate::plan::Plan;
use crate::streaming::{Input, Order, Output, Pair, Role, Stage};

const UNSORTED_WARNING: &str = "the combiner wrote keys out of order. \
    As in Hadoop they are not sorted again, so a reducer may meet one key in several places; \
    make the combiner keep their order";

/// Runs a map task of a job with no reducers.
pub fn to_part(task: &Task) -> Result<()> {
    let mut part = Part::new(task);
    run_mapper(task, &mut part)?;
    task.count_output(Role::Mapper, part.finish()?);
    Ok(())
}

/// Runs a map task of a job with reducers. It leaves a run each time that the sort buffer fills.
pub fn to_runs(task: &Task, sorter: &mut Sorter) -> Result<Vec<Run>> {
    let plan = task.job.plan;
    let mut output =
        MapOutput { task, plan, sorter, runs: Vec::new(), scratch: Vec::new(), count: 0 };
    run_mapper(task, &mut output)?;
    output.spill()?;
    task.count_output(Role::Mapper, output.count);
    Ok(output.runs)
}

/// The same for a mapper that sorts its own lines, and appends the runs to `file`.
pub fn to_own_runs(task: &Task, sorting: Sorting, file: &RunFile) -> Result<()> {
    run_mapper(task, &mut OwnRuns { sorting, file })
}

/// The output of such a mapper, of which the engine sees nothing.
struct OwnRuns<'a> {
    sorting: Sorting,
    file: &'a RunFile,
}

impl Output for OwnRuns<'_> {
    fn pair(&mut self, _: Pair) -> Result<()> {
        unreachable!("only a command can declare that it sorts its own lines")
    }
}

impl Collect for OwnRuns<'_> {
    fn own_file(&mut self) -> Result<Option<(File, OwnOutput)>> {
        Ok(Some((self.file.handle()?, OwnOutput::Runs(self.sorting))))
    }
}

fn run_mapper(task: &Task, output: &mut impl Collect) -> Result<()> {
    let input = SplitInput::new(task.job, task.number());
    stage::run(&task.job.plan.mapper, task, input, output)
}

/// Takes a mapper's pairs into the sort buffer.
struct MapOutput<'a, 's> {
    task: &'a Task<'a>,
    plan: &'a Plan<'a>,
    sorter: &'a mut Sorter<'s>,
    runs: Vec<Run>,
    scratch: Vec<u8>,
    count: u64,
}

impl Output for MapOutput<'_, '_> {
    #[inline]
    fn pair(&mut self, pair: Pair) -> Result<()> {
        let partition = self.plan.partitioner.partition(pair.key());
        self.sorter.push(partition, self.plan.order.record(pair, &mut self.scratch));
        self.count += 1;
        if self.sorter.is_full() { self.spill() } else { Ok(()) }
    }
}

impl Collect for MapOutput<'_, '_> {}

impl MapOutput<'_, '_> {
    /// Empties the sort buffer into a run.
    fn spill(&mut self) -> Result<()> {
        let task = self.task;
        let run = match &self.plan.combiner {
            None => self.sorter.spill()?,
            Some(combiner) => {
                let store = self.sorter.store();
                self.sorter.spill_through(|sorted, run| {
                    combine(combiner, task, sorted.clone(), run)
                        .inspect_err(|_| keep_for_search(task, sorted, store))
                })?
            }
        };
        self.runs.push(run);
        Ok(())
    }
}

/// Keeps the input of a combiner that has failed, so that the hooks can run it again.
fn keep_for_search(task: &Task, sorted: Sorted, store: &Store) {
    // If the disk is full there is no search, and the combiner's own error is what counts.
    if let Ok(run) = sorted.into_run(store) {
        task.job.state.combiner_inputs.lock().unwrap().insert(task.number(), run);
    }
}

/// Runs the combiner on one partition of a full sort buffer.
fn combine(combiner: &Stage, task: &Task, sorted: Sorted, run: &mut RunWriter) -> Result<()> {
    let order = &task.job.plan.order;
    let mut output = CombinerOutput {
        order,
        run,
        scratch: Vec::new(),
        last_key: Vec::new(),
        is_sorted: true,
        count: 0,
    };
    held::run_with_hooks(combiner, task, CombinerInput { order, sorted }, &mut output)?;
    task.count_output(Role::Combiner, output.count);
    if !output.is_sorted {
        task.job.warn_once(UNSORTED_WARNING);
    }
    Ok(())
}

struct CombinerInput<'a> {
    order: &'a Order,
    sorted: Sorted<'a>,
}

impl Input for CombinerInput<'_> {
    fn each(mut self, mut visit: impl FnMut(&[u8], Pair) -> Result<()>) -> Result<u64> {
        let count = self.sorted.len() as u64;
        self.sorted.try_for_each(|record| visit(record.key(), self.order.pair(record)))?;
        Ok(count)
    }
}

impl Feed for CombinerInput<'_> {}

/// Takes a combiner's pairs into a run, in the order in which they come.
struct CombinerOutput<'a, 'r> {
    order: &'a Order,
    run: &'a mut RunWriter<'r>,
    scratch: Vec<u8>,
    /// The sort key of the latest pair.
    last_key: Vec<u8>,
    /// Whether no pair so far has sorted before the one ahead of it.
    is_sorted: bool,
    count: u64,
}

impl Output for CombinerOutput<'_, '_> {
    #[inline]
    fn pair(&mut self, pair: Pair) -> Result<()> {
        let record = self.order.record(pair, &mut self.scratch);
        self.is_sorted &= self.last_key[..] <= *record.key();
        record.key().clone_into(&mut self.last_key);
        self.count += 1;
        Ok(self.run.push(record)?)
    }
}

impl Collect for CombinerOutput<'_, '_> {}
