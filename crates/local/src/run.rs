//! One job from start to finish: its two phases, and how their tasks share the cores.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use job::{BadPath, Counters, Event, Events, Job, PendingOutput, TaskId, paths};
use rayon::{ThreadPool, ThreadPoolBuilder};
use shuffle::{Sorter, Store};

use crate::budget::{self, Share};
use crate::engine::{LocalEngine, TaskOrder};
use crate::input::{self, Split};
use crate::plan::Plan;
use crate::process::Children;
use crate::task::Task;
use crate::workspace::Workspace;
use crate::{map, reduce};

/// What all tasks of a job share.
pub struct Shared<'a> {
    pub plan: &'a Plan<'a>,
    pub splits: &'a [Split],
    pub workspace: &'a Workspace,
    pub events: &'a dyn Events,
    pub children: Children,
    /// The folder that the parts go to.
    pub output: PathBuf,
    /// The part of Hadoop's identifiers that all tasks share, such as `local123_0001`.
    pub job_id: String,
    warned: Mutex<BTreeSet<String>>,
}

impl Shared<'_> {
    pub fn warn_once(&self, warning: &str) {
        if self.warned.lock().unwrap().insert(warning.to_owned()) {
            self.events.send(Event::Warning(warning));
        }
    }
}

pub fn run_job(engine: &LocalEngine, job: &Job, events: &dyn Events) -> Result<Counters> {
    let plan = Plan::new(job)?;
    let workspace = Workspace::new(engine, job)?;
    let destination = Path::new(paths::local(&job.output)?);
    let problem = || format!("the output folder {} already exists; remove it first", job.output);
    ensure!(destination.symlink_metadata().is_err(), BadPath(problem()));
    let mut splits = input::splits(&plan)?;
    if engine.task_order == TaskOrder::LongestFirst {
        splits.sort_by_key(|split| std::cmp::Reverse(split.len()));
    }

    let pending = PendingOutput::new(destination)?;
    let shared = Shared {
        plan: &plan,
        splits: &splits,
        workspace: &workspace,
        events,
        children: Children::default(),
        output: pending.holder().join("output"),
        job_id: format!(
            "local{}_{:04}",
            std::process::id(),
            engine.jobs_begun.fetch_add(1, Ordering::Relaxed) + 1
        ),
        warned: Mutex::default(),
    };
    plan.warnings().iter().for_each(|warning| shared.warn_once(warning));
    for command in plan.commands() {
        let program = workspace.program(command)?;
        if let Some(note) =
            program.diagnosis(&workspace.search_path).filter(|_| program.needs_shell())
        {
            shared.warn_once(&note);
        }
    }
    fs::create_dir(&shared.output).with_context(|| format!("cannot create {}", job.output))?;
    let pool = ThreadPoolBuilder::new().num_threads(engine.threads).build()?;
    let counters = Scheduler { engine, shared: &shared, pool, counters: Mutex::default() }.run()?;

    if plan.properties.flag("mapreduce.fileoutputcommitter.marksuccessfuljobs") != Some(false) {
        File::create(shared.output.join("_SUCCESS")).context("cannot create _SUCCESS")?;
    }
    pending.commit(&shared.output)?;
    events.send(Event::JobFinished { job, counters: &counters });
    Ok(counters)
}

struct Scheduler<'a> {
    engine: &'a LocalEngine,
    shared: &'a Shared<'a>,
    pool: ThreadPool,
    /// Of the tasks that have succeeded.
    counters: Mutex<Counters>,
}

impl Scheduler<'_> {
    fn run(self) -> Result<Counters> {
        let Shared { plan, splits, .. } = self.shared;
        if plan.reducers == 0 {
            self.each_task(
                splits.len(),
                TaskId::Map,
                |_| (),
                |(), task, number| map::to_part(task, &splits[number]),
            )?;
            return Ok(self.counters.into_inner().unwrap());
        }
        let store = Store::new(self.shared.workspace.path(), budget::for_runs(self.engine.memory));
        let cores_are_idle = 2 * self.slots(splits.len()) <= self.engine.threads;
        let most = plan
            .properties
            .parsed("mapreduce.task.io.sort.mb")?
            .map_or(usize::MAX, |mb: u16| usize::from(mb) << 20);
        let sorter = |share: Share| {
            Sorter::new(&store, plan.reducers, share.shuffle.min(most)).parallel(cores_are_idle)
        };
        let runs = self.each_task(splits.len(), TaskId::Map, sorter, |sorter, task, number| {
            map::to_runs(task, &splits[number], sorter)
        })?;
        let partitions = shuffle::by_partition(runs.iter().flatten(), plan.reducers);
        self.each_task(
            partitions.len(),
            TaskId::Reduce,
            |_| (),
            |(), task, number| reduce::to_part(task, &store, &partitions[number]),
        )?;
        Ok(self.counters.into_inner().unwrap())
    }

    fn slots(&self, tasks: usize) -> usize {
        budget::slots(self.engine.memory, self.engine.threads).min(tasks).max(1)
    }

    /// Runs `count` tasks and returns their results in order. Each slot takes the next task as it
    /// comes free, and keeps one `State` for all of them. The first failure stops the rest.
    fn each_task<State, T: Send>(
        &self,
        count: usize,
        id: fn(usize) -> TaskId,
        new_state: impl Fn(Share) -> State + Sync,
        work: impl Fn(&mut State, &Task, usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let slots = self.slots(count);
        let share = budget::share(self.engine.memory, slots);
        let (next, failure) = (AtomicUsize::new(0), Mutex::new(None));
        let run_one = |state: &mut State, number| {
            let task = Task::new(self.shared, id(number), share)?;
            let result = work(state, &task, number)?;
            let mut counters = self.counters.lock().unwrap();
            counters.add_all(&task.counters.lock().unwrap());
            let launched =
                if task.split.is_some() { "Launched map tasks" } else { "Launched reduce tasks" };
            counters.add(Counters::JOB, launched, 1);
            let most = self.shared.plan.tolerance.counters;
            ensure!(
                counters.of_tasks().count() <= most,
                "the job has more than {most} counters, which fails it in Hadoop; use fewer, or raise mapreduce.job.counters.max"
            );
            Ok((number, result))
        };
        // Threads that get no slot return at once, and are then free to help a parallel sort.
        let by_slot = self.pool.broadcast(|thread| {
            let (mut state, mut results) = (new_state(share), Vec::new());
            while thread.index() < slots
                && failure.lock().unwrap().is_none()
                && let Some(number) =
                    Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&n| n < count)
            {
                match run_one(&mut state, number) {
                    Ok(result) => results.push(result),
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
}
