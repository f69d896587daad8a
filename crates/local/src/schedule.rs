//! Runs the tasks of a phase side by side, and tries again those that fail.
//!
//! There is a thread per slot, and each takes the next task as it comes free.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Result, ensure};
use job::{Counters, Event, TaskId};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::budget::{Budget, Share};
use crate::input::Splits;
use crate::quota::Quota;
use crate::streaming::Role;
use crate::task::{RunningJob, Task};

/// The map tasks or the reduce tasks of a job.
pub trait Phase: Sync {
    /// What a slot keeps from one task to the next. It is made anew after a failed attempt.
    type Slot;
    /// What a task leaves for the next phase.
    type Output: Send;

    fn tasks(&self) -> Tasks<'_>;

    fn new_slot(&self, share: Share) -> Self::Slot;

    fn run_task(&self, slot: &mut Self::Slot, task: &Task) -> Result<Self::Output>;
}

/// The tasks of a phase.
pub enum Tasks<'a> {
    /// One for each split.
    Map(&'a Splits),
    /// The bytes of each one's input.
    Reduce(Vec<u64>),
}

impl Tasks<'_> {
    fn id(&self) -> fn(usize) -> TaskId {
        match self {
            Tasks::Map(_) => TaskId::Map,
            Tasks::Reduce(_) => TaskId::Reduce,
        }
    }

    /// The bytes of each one's input, as far as the tasks are known.
    fn sizes(&self) -> Vec<u64> {
        match self {
            Tasks::Map(splits) => splits.all().iter().map(|split| split.len()).collect(),
            Tasks::Reduce(sizes) => sizes.clone(),
        }
    }

    fn greatest_count(&self) -> usize {
        match self {
            Tasks::Map(splits) => splits.greatest_count(),
            Tasks::Reduce(sizes) => sizes.len(),
        }
    }
}

pub struct Scheduler<'a> {
    job: &'a RunningJob<'a>,
    budget: Budget,
    pool: ThreadPool,
    /// The sum of the counters of the attempts that have succeeded.
    counters: Mutex<Counters>,
    /// It is there during the map phase of a job that wants only its first records.
    quota: Mutex<Option<Quota>>,
}

impl<'a> Scheduler<'a> {
    pub fn new(job: &'a RunningJob<'a>, budget: Budget) -> Result<Scheduler<'a>> {
        let pool = ThreadPoolBuilder::new().num_threads(budget.threads).build()?;
        let quota = Mutex::new(job.plan.first_records.map(Quota::new));
        Ok(Scheduler { job, budget, pool, counters: Mutex::default(), quota })
    }

    /// Runs `work` where rayon's parallel iterators use the job's threads.
    pub fn on_all_cores<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    pub fn into_counters(self) -> Counters {
        self.counters.into_inner().unwrap()
    }

    /// Returns the tasks' outputs, in the order of their numbers. The first task that fails for
    /// good stops the rest, and so does the one that meets the job's quota.
    pub fn run<P: Phase>(&self, phase: &P) -> Result<Vec<P::Output>> {
        let tasks = phase.tasks();
        let sizes = tasks.sizes();
        self.job.events.send(Event::PhaseStarted { id: tasks.id(), sizes: &sizes });
        let largest_input = sizes.into_iter().max().unwrap_or(0);
        let slots_per_task = self.budget.slots_per_task(tasks.greatest_count(), largest_input);
        let slots = self.budget.slots_for(tasks.greatest_count());
        let share = self.budget.share(tasks.greatest_count());
        let children = &self.job.state.children;
        let next_number = AtomicUsize::new(0);
        let first_failure = Mutex::new(None);

        let by_thread = self.pool.broadcast(|thread| {
            let mut finished = Vec::new();
            // A thread that gets no slot returns at once, and is then free to help a parallel sort.
            if thread.index() >= slots {
                return finished;
            }
            let has_more = || next_number.load(Ordering::Relaxed) < tasks.greatest_count();
            let is_needed = || has_more() && !self.job.is_stopped();
            let Some(_permit) = self.job.slots.take(slots_per_task, is_needed) else {
                return finished;
            };
            let mut slot = phase.new_slot(share);
            loop {
                let number = next_number.fetch_add(1, Ordering::Relaxed);
                let outcome = match self.wait_for(&tasks, number) {
                    Ok(true) => self.run_with_retries(phase, &mut slot, tasks.id()(number), share),
                    Ok(false) => return finished,
                    Err(error) => Err(error),
                };
                match outcome {
                    Ok(output) => finished.push((number, output)),
                    Err(_) if self.has_enough() => return finished,
                    Err(error) => {
                        first_failure.lock().unwrap().get_or_insert(error);
                        children.stop_all();
                    }
                }
            }
        });
        if let Some(error) = first_failure.into_inner().unwrap() {
            return Err(error);
        }
        ensure!(!self.job.is_cancelled(), "the job was cancelled");
        if self.quota.lock().unwrap().take().is_some() {
            children.resume();
        }
        let mut finished: Vec<_> = by_thread.into_iter().flatten().collect();
        finished.sort_unstable_by_key(|&(number, _)| number);
        Ok(finished.into_iter().map(|(_, output)| output).collect())
    }

    fn has_enough(&self) -> bool {
        self.quota.lock().unwrap().as_ref().is_some_and(Quota::is_met)
    }

    /// Whether a task with this number is to run. For a stream, that may take a while to learn.
    fn wait_for(&self, tasks: &Tasks, number: usize) -> Result<bool> {
        let is_stopped = || self.job.is_stopped();
        let exists = match tasks {
            Tasks::Map(splits) => splits.wait_for(number, is_stopped, |split| {
                self.job.events.send(Event::TaskAdded { bytes: split.len() });
            })?,
            Tasks::Reduce(sizes) => number < sizes.len(),
        };
        Ok(exists && !is_stopped())
    }

    fn run_with_retries<P: Phase>(
        &self,
        phase: &P,
        slot: &mut P::Slot,
        id: TaskId,
        share: Share,
    ) -> Result<P::Output> {
        let most = self.job.plan.tolerance.attempts(id);
        let mut failures = 0;
        loop {
            let task = Task::new(self.job, id, failures, share)?;
            let started = Instant::now();
            let error = match phase.run_task(slot, &task) {
                Ok(output) => {
                    self.accept(task, started)?;
                    return Ok(output);
                }
                Err(error) => error,
            };
            // A task that was stopped for being needless has not failed.
            if !self.has_enough() {
                self.job.events.send(Event::TaskEnded { task: id, started, counters: None });
            }
            *slot = phase.new_slot(share);
            failures += 1;
            if most == 1 || self.job.is_stopped() {
                return Err(error);
            }
            if failures == most {
                return Err(error.context(format!("the last of {most} attempts")));
            }
            let warning =
                format!("{id} is tried again, after attempt {failures} of {most}: {error:#}");
            self.job.events.send(Event::Warning(&warning));
        }
    }

    /// Adds the files and the counters of an attempt that has succeeded to those of the job.
    fn accept(&self, task: Task, started: Instant) -> Result<()> {
        let id = task.id;
        let of_task = task.take_counters();
        self.job.events.send(Event::TaskEnded { task: id, started, counters: Some(&of_task) });
        task.commit()?;
        if let TaskId::Map(number) = id {
            self.job.splits.release(number);
            if let Some(quota) = &mut *self.quota.lock().unwrap() {
                quota.add(number, of_task.of_engine(&Role::Mapper.counter("output")));
                if quota.is_met() {
                    self.job.state.children.stop_all();
                }
            }
        }

        let mut counters = self.counters.lock().unwrap();
        counters.add_all(&of_task);
        let launched = match id {
            TaskId::Map(_) => Counters::MAP_TASKS,
            TaskId::Reduce(_) => "Launched reduce tasks",
        };
        counters.add(Counters::JOB, launched, 1);
        let most = self.job.plan.tolerance.counters;
        ensure!(
            counters.of_tasks().count() <= most,
            "the job has more than {most} counters, which fails it in Hadoop; \
             use fewer, or raise mapreduce.job.counters.max"
        );
        Ok(())
    }
}
