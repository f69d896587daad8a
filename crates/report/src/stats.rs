//! The figures of a run, gathered from its events.
//!
//! `--stats` writes these types as they are, so a field may be added but not renamed. Times are in
//! seconds, and each `start` counts from the start of the run.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use job::{Command, Counters, Event, HEAVIEST_KEYS, HeavyKey, Job, Lane, TaskId};
use protocol::text::printable;
use serde::Serialize;

/// A reducer with fewer records than this holds nothing up, however idle the others are.
const SKEW_RECORDS: u64 = 1000;
/// A reducer is overloaded if it gets this many times the mean of the others.
const SKEW_FACTOR: u64 = 4;

#[derive(Default, Serialize)]
pub struct Stats {
    /// The version of this layout. It comes first, since that is how the file is recognised.
    version: u32,
    pub pipeline: String,
    pub seconds: f64,
    pub error: Option<String>,
    pub jobs: Vec<JobStats>,
    /// What is known of the job that is about to start.
    #[serde(skip)]
    next: JobStats,
    /// The index in `jobs` of the latest job in each lane.
    #[serde(skip)]
    lanes: BTreeMap<Lane, usize>,
}

#[derive(Default, Serialize)]
pub struct JobStats {
    pub name: String,
    /// `None` outside a loop.
    pub round: Option<u32>,
    /// The name with any round, as it is shown.
    #[serde(skip)]
    pub title: String,
    pub mapper: Option<String>,
    pub combiner: Option<String>,
    pub reducer: Option<String>,
    /// The indices in [`Stats::jobs`] of the jobs whose output or counters it needs.
    pub after: Vec<usize>,
    pub start: f64,
    pub seconds: f64,
    pub succeeded: bool,
    pub records_in: u64,
    pub records_out: u64,
    pub bytes_shuffled: u64,
    pub bytes_spilled: u64,
    pub records_per_reducer: Vec<u64>,
    pub heaviest_keys: Vec<KeyStats>,
    pub counters: BTreeMap<String, BTreeMap<String, i64>>,
    pub tasks: Vec<TaskStats>,
    /// The job's key in the pipeline. It differs from `name` if a property has set another.
    #[serde(skip)]
    step: String,
}

#[derive(Serialize)]
pub struct KeyStats {
    pub key: String,
    pub records: u64,
}

/// One attempt at a task.
#[derive(Serialize)]
pub struct TaskStats {
    pub kind: &'static str,
    pub number: usize,
    pub start: f64,
    pub seconds: f64,
    pub succeeded: bool,
}

impl Stats {
    pub fn new(pipeline: &str) -> Stats {
        Stats { version: 1, pipeline: pipeline.to_owned(), ..Stats::default() }
    }

    pub fn record(&mut self, lane: Lane, event: &Event, run_started: Instant) {
        match event {
            Event::StepReached { name, after } => self.reach_step(name, after),
            Event::JobStarted(job) => {
                self.lanes.insert(lane, self.jobs.len());
                self.start_job(job, run_started.elapsed().as_secs_f64());
            }
            _ => {
                if let Some(&index) = self.lanes.get(&lane) {
                    self.jobs[index].record(event, run_started);
                }
            }
        }
    }

    pub fn latest_in(&self, lane: Lane) -> Option<&JobStats> {
        self.lanes.get(&lane).map(|&index| &self.jobs[index])
    }

    fn reach_step(&mut self, name: &str, after: &[&str]) {
        // A step that loops has a job for each round, and later steps use the last of them.
        let last_round = |&step: &&str| self.jobs.iter().rposition(|job| job.step == step);
        let indices: BTreeSet<_> = after.iter().filter_map(last_round).collect();
        self.next.after = indices.into_iter().collect();
        self.next.step = name.to_owned();
    }

    fn start_job(&mut self, job: &Job, start: f64) {
        self.jobs.push(JobStats {
            name: job.name().to_owned(),
            round: job.round(),
            title: job.title(),
            mapper: job.mapper.as_ref().map(Command::to_string),
            combiner: job.combiner.as_ref().map(Command::to_string),
            reducer: job.reducer.as_ref().map(Command::to_string),
            start,
            ..std::mem::take(&mut self.next)
        });
    }

    pub fn finish(&mut self, seconds: f64, error: Option<&anyhow::Error>) {
        self.seconds = seconds;
        self.error = error.map(job::message);
        // A job that failed sent no event at its end, and lasted as long as the run.
        for job in self.jobs.iter_mut().filter(|job| !job.succeeded) {
            job.seconds = seconds - job.start;
        }
    }
}

impl JobStats {
    fn record(&mut self, event: &Event, run_started: Instant) {
        let now = run_started.elapsed().as_secs_f64();
        match *event {
            Event::PhaseStarted { id, sizes } if matches!(id(0), TaskId::Reduce(_)) => {
                self.records_per_reducer = vec![0; sizes.len()];
            }
            Event::TaskEnded { task, started, counters } => {
                let start = (started - run_started).as_secs_f64();
                self.end_task(task, start, now - start, counters);
            }
            Event::HeavyKeys(keys) => self.add_heavy_keys(keys),
            Event::JobFinished { job, counters } => self.finish(job, counters, now),
            _ => {}
        }
    }

    /// An attempt that failed has no counters.
    fn end_task(&mut self, task: TaskId, start: f64, seconds: f64, counters: Option<&Counters>) {
        self.tasks.push(TaskStats {
            kind: task.kind(),
            number: task.number(),
            start,
            seconds,
            succeeded: counters.is_some(),
        });
        if let TaskId::Reduce(number) = task
            && let Some(counters) = counters
        {
            self.records_per_reducer[number] = counters.of_engine("Reduce input records");
        }
    }

    /// Merges one reducer's heaviest keys into those of the job.
    fn add_heavy_keys(&mut self, keys: &[HeavyKey]) {
        for HeavyKey { key, records } in keys {
            self.heaviest_keys.push(KeyStats { key: printable(key), records: *records });
        }
        self.heaviest_keys.sort_by(|a, b| b.records.cmp(&a.records).then(a.key.cmp(&b.key)));
        self.heaviest_keys.truncate(HEAVIEST_KEYS);
    }

    fn finish(&mut self, job: &Job, counters: &Counters, now: f64) {
        self.seconds = now - self.start;
        self.succeeded = true;
        let is_map_only = job.reducers().is_ok_and(|count| count == 0);
        let records_out = if is_map_only { "Map output records" } else { "Reduce output records" };
        self.records_in = counters.of_engine("Map input records");
        self.records_out = counters.of_engine(records_out);
        self.bytes_shuffled = counters.of_engine(Counters::SHUFFLED_BYTES);
        self.bytes_spilled = counters.of_engine(Counters::SPILLED_BYTES);
        for (group, name, total) in counters.iter() {
            self.counters.entry(group.to_owned()).or_default().insert(name.to_owned(), total);
        }
    }

    /// A warning, if one reducer got far more records than the others.
    pub fn skew(&self) -> Option<String> {
        let counts = &self.records_per_reducer;
        if counts.len() < 2 {
            return None;
        }
        let (busiest, &most) = counts.iter().enumerate().max_by_key(|&(_, count)| count)?;
        let total: u64 = counts.iter().sum();
        let mean_of_others = (total - most) / (counts.len() as u64 - 1);
        if most < SKEW_RECORDS || most < SKEW_FACTOR * mean_of_others {
            return None;
        }
        Some(format!(
            "in job `{}`, reducer {busiest} of {} got {}% of the records, \
             far more than its share; --report shows the heaviest keys",
            printable(self.name.as_bytes()),
            counts.len(),
            100 * most / total
        ))
    }
}
