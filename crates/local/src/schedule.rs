//! How a job's tasks share the cores, and what becomes of one that fails.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Error, Result, ensure};
use job::{Counters, Event, TaskId};
use rayon::{ThreadPool, ThreadPoolBuilder};
use shuffle::{Segment, Sorter, Store};

use crate::budget::{self, Share};
use crate::culprit::{self, Units};
use crate::engine::LocalEngine;
use crate::input::{Split, SplitInput};
use crate::process::CommandFailed;
use crate::reduce::Partition;
use crate::run::Shared;
use crate::streaming::Stage;
use crate::task::Task;
use crate::{map, reduce};

pub struct Scheduler<'a> {
    engine: &'a LocalEngine,
    shared: &'a Shared<'a>,
    pool: ThreadPool,
    /// Of the attempts that have succeeded.
    counters: Mutex<Counters>,
}

impl<'a> Scheduler<'a> {
    pub fn run(engine: &'a LocalEngine, shared: &'a Shared<'a>) -> Result<Counters> {
        let pool = ThreadPoolBuilder::new().num_threads(engine.threads).build()?;
        let scheduler = Scheduler { engine, shared, pool, counters: Mutex::default() };
        let sizes: Vec<_> = shared.splits.iter().map(Split::len).collect();
        if shared.plan.reducers == 0 {
            scheduler
                .each_task(&sizes, TaskId::Map, |_| (), |(), task| map::to_part(task))
                .map_err(|error| scheduler.blame_line(error))?;
        } else {
            scheduler.map_and_reduce(&sizes)?;
        }
        Ok(scheduler.counters.into_inner().unwrap())
    }

    fn map_and_reduce(&self, sizes: &[u64]) -> Result<()> {
        let plan = self.shared.plan;
        let store = Store::new(self.shared.workspace.path(), budget::for_runs(self.engine.memory));
        let cores_are_idle = 2 * self.slots(sizes.len()) <= self.engine.threads;
        let most = plan
            .properties
            .parsed("mapreduce.task.io.sort.mb")?
            .map_or(usize::MAX, |mb: u16| usize::from(mb) << 20);
        let sorter = |share: Share| {
            Sorter::new(&store, plan.reducers, share.shuffle.min(most)).parallel(cores_are_idle)
        };
        let runs = self
            .each_task(sizes, TaskId::Map, sorter, |sorter, task| map::to_runs(task, sorter))
            .map_err(|error| self.blame_line(error))?;
        let partitions = shuffle::by_partition(runs.iter().flatten(), plan.reducers);
        let sizes: Vec<_> = partitions
            .iter()
            .map(|segments| segments.iter().map(Segment::stored_bytes).sum())
            .collect();
        let memory = self.share(sizes.len()).shuffle;
        let input = |number: usize| Partition {
            plan,
            store: &store,
            segments: &partitions[number],
            memory,
        };
        self.each_task(
            &sizes,
            TaskId::Reduce,
            |_| (),
            |(), task| reduce::to_part(task, input(task.number())),
        )
        .map_err(|error| self.blame(error, &plan.reducer, input))?;
        self.counters.lock().unwrap().add(
            Counters::FRAMEWORK,
            Counters::SPILLED_BYTES,
            store.spilled_bytes() as i64,
        );
        Ok(())
    }

    fn blame_line(&self, error: Error) -> Error {
        let Shared { plan, splits, .. } = self.shared;
        self.blame(error, &plan.mapper, |number| SplitInput { plan, split: &splits[number] })
    }

    /// Adds to the failure of a user's command what in its input causes it, or how to find out.
    fn blame<U: Units>(
        &self,
        mut error: Error,
        stage: &Stage,
        input: impl Fn(usize) -> U,
    ) -> Error {
        let failed = error.downcast_mut::<CommandFailed>();
        if let Some(failed) =
            failed.filter(|failed| failed.role == stage.role && !failed.is_built_in)
        {
            let search = || {
                culprit::find(
                    self.shared,
                    stage,
                    failed.task,
                    self.share(1),
                    &input(failed.task.parts().1),
                )
            };
            let addition = match self.engine.finds_bad_record.then(search) {
                None => format!(
                    "\n  --find-bad-record runs it again on ever less input, to find the {} to blame",
                    U::NOUN
                ),
                Some(found) => found.unwrap_or_else(|error| format!("\n  search:  {error:#}")),
            };
            failed.message += &addition;
        }
        error
    }

    fn share(&self, tasks: usize) -> Share {
        budget::share(self.engine.memory, self.slots(tasks))
    }

    fn slots(&self, tasks: usize) -> usize {
        budget::slots(self.engine.memory, self.engine.threads).min(tasks).max(1)
    }

    /// Runs a task for each of `sizes`, and returns their results in order. Each slot takes the
    /// next task as it comes free, and keeps one `State` for all of them. The first final failure
    /// stops the rest.
    fn each_task<State, T: Send>(
        &self,
        sizes: &[u64],
        id: fn(usize) -> TaskId,
        new_state: impl Fn(Share) -> State + Sync,
        work: impl Fn(&mut State, &Task) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.shared.events.send(Event::PhaseStarted { id, sizes });
        let slots = self.slots(sizes.len());
        let share = self.share(sizes.len());
        let (next, failure) = (AtomicUsize::new(0), Mutex::new(None));
        // Threads that get no slot return at once, and are then free to help a parallel sort.
        let by_slot = self.pool.broadcast(|thread| {
            let (mut state, mut results) = (new_state(share), Vec::new());
            while thread.index() < slots
                && !self.shared.children.are_stopped()
                && let Some(number) =
                    Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&n| n < sizes.len())
            {
                let attempt =
                    |task: &Task| work(&mut state, task).inspect_err(|_| state = new_state(share));
                match self.with_retries(id(number), share, attempt) {
                    Ok(result) => results.push((number, result)),
                    Err(error) => {
                        failure.lock().unwrap().get_or_insert(error);
                        self.shared.children.stop_all();
                    }
                }
            }
            results
        });
        let mut results: Vec<_> = by_slot.into_iter().flatten().collect();
        results.sort_unstable_by_key(|&(number, _)| number);
        let in_order = results.into_iter().map(|(_, result)| result).collect();
        failure.into_inner().unwrap().map_or(Ok(in_order), Err)
    }

    fn with_retries<T>(
        &self,
        id: TaskId,
        share: Share,
        mut work: impl FnMut(&Task) -> Result<T>,
    ) -> Result<T> {
        let (most, mut attempt) = (self.shared.plan.tolerance.attempts(id), 0);
        loop {
            let (task, started) = (Task::new(self.shared, id, attempt, share)?, Instant::now());
            let outcome = work(&task);
            let counters = std::mem::take(&mut *task.counters.lock().unwrap());
            self.shared.events.send(Event::TaskEnded {
                task: id,
                started,
                counters: outcome.is_ok().then_some(&counters),
            });
            attempt += 1;
            match outcome {
                Ok(result) => {
                    return task.commit().and_then(|()| self.count(id, &counters)).map(|()| result);
                }
                Err(error) if most == 1 || self.shared.children.are_stopped() => return Err(error),
                Err(error) if attempt == most => {
                    return Err(error.context(format!("the last of {most} attempts")));
                }
                Err(error) => {
                    let warning = format!(
                        "{id} is tried again, after attempt {attempt} of {most}: {error:#}"
                    );
                    self.shared.events.send(Event::Warning(&warning));
                }
            }
        }
    }

    fn count(&self, id: TaskId, of_task: &Counters) -> Result<()> {
        let mut counters = self.counters.lock().unwrap();
        counters.add_all(of_task);
        let launched =
            if let TaskId::Map(_) = id { "Launched map tasks" } else { "Launched reduce tasks" };
        counters.add(Counters::JOB, launched, 1);
        let most = self.shared.plan.tolerance.counters;
        ensure!(
            counters.of_tasks().count() <= most,
            "the job has more than {most} counters, which fails it in Hadoop; use fewer, or raise mapreduce.job.counters.max"
        );
        Ok(())
    }
}
