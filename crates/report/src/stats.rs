//! The figures of a run. `--stats` writes them as they are here, so names may be added but not changed.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use job::properties::JOB_NAME;
use job::{Counters, Event, HEAVIEST_KEYS, Job, TaskId};
use protocol::text::printable;
use serde::Serialize;

/// A reducer with fewer records holds nothing up.
const SKEW_RECORDS: u64 = 1000;
const SKEW_FACTOR: u64 = 4;

#[derive(Default, Serialize)]
pub struct Stats {
    version: u32,
    pub pipeline: String,
    pub seconds: f64,
    pub error: Option<String>,
    pub jobs: Vec<JobStats>,
    /// What is known of the job that is about to start.
    #[serde(skip)]
    next: JobStats,
}

#[derive(Default, Serialize)]
pub struct JobStats {
    pub name: String,
    pub mapper: Option<String>,
    pub combiner: Option<String>,
    pub reducer: Option<String>,
    /// The places in `jobs` of those whose output or counters it needs.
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
    /// Its key in the pipeline, which a property may have replaced as its name.
    #[serde(skip)]
    step: String,
}

#[derive(Serialize)]
pub struct KeyStats {
    pub key: String,
    pub records: u64,
}

/// Of one attempt.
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

    pub fn take(&mut self, event: &Event, origin: Instant) {
        let now = origin.elapsed().as_secs_f64();
        match (event, self.jobs.last_mut()) {
            (&Event::StepReached { name, after }, _) => {
                let last_round = |name| self.jobs.iter().rposition(|job| job.step == name);
                let places: BTreeSet<_> = after.iter().copied().filter_map(last_round).collect();
                (self.next.step, self.next.after) = (name.to_owned(), Vec::from_iter(places));
            }
            (Event::JobStarted(job), _) => self.begin(job, now),
            (Event::PhaseStarted { id, sizes }, Some(job)) if id(0) == TaskId::Reduce(0) => {
                job.records_per_reducer = vec![0; sizes.len()]
            }
            (&Event::TaskEnded { task, started, counters }, Some(job)) => {
                let ((kind, number), start) = (task.parts(), (started - origin).as_secs_f64());
                job.tasks.push(TaskStats {
                    kind,
                    number,
                    start,
                    seconds: now - start,
                    succeeded: counters.is_some(),
                });
                if let (TaskId::Reduce(_), Some(counters)) = (task, counters) {
                    job.records_per_reducer[number] = counters.of_engine("Reduce input records");
                }
            }
            (Event::HeavyKeys(keys), Some(job)) => {
                job.heaviest_keys.extend(
                    keys.iter()
                        .map(|(records, key)| KeyStats { key: printable(key), records: *records }),
                );
                job.heaviest_keys.sort_by(|a, b| (b.records, &a.key).cmp(&(a.records, &b.key)));
                job.heaviest_keys.truncate(HEAVIEST_KEYS);
            }
            (Event::JobFinished { job: finished, counters }, Some(job)) => {
                job.finish(finished, counters, now)
            }
            _ => {}
        }
    }

    fn begin(&mut self, job: &Job, start: f64) {
        let [mapper, combiner, reducer] = [&job.mapper, &job.combiner, &job.reducer]
            .map(|command| command.as_ref().map(ToString::to_string));
        self.jobs.push(JobStats {
            name: job.properties.get(JOB_NAME).unwrap_or("streaming").to_owned(),
            mapper,
            combiner,
            reducer,
            start,
            ..std::mem::take(&mut self.next)
        });
    }

    pub fn finish(&mut self, seconds: f64, error: Option<&anyhow::Error>) {
        (self.seconds, self.error) = (seconds, error.map(job::message));
        self.jobs
            .iter_mut()
            .filter(|job| !job.succeeded)
            .for_each(|job| job.seconds = seconds - job.start);
    }
}

impl JobStats {
    fn finish(&mut self, job: &Job, counters: &Counters, now: f64) {
        (self.seconds, self.succeeded) = (now - self.start, true);
        self.records_in = counters.of_engine("Map input records");
        let is_map_only = job.reducers().is_ok_and(|count| count == 0);
        self.records_out = counters.of_engine(if is_map_only {
            "Map output records"
        } else {
            "Reduce output records"
        });
        self.bytes_shuffled = counters.of_engine(Counters::SHUFFLED_BYTES);
        self.bytes_spilled = counters.of_engine(Counters::SPILLED_BYTES);
        for (group, name, total) in counters.iter() {
            self.counters.entry(group.to_owned()).or_default().insert(name.to_owned(), total);
        }
    }

    /// A warning, if one reducer got far more than the others.
    pub fn skew(&self) -> Option<String> {
        let (counts, all) =
            (&self.records_per_reducer, self.records_per_reducer.iter().sum::<u64>());
        let (number, &most) = counts.iter().enumerate().max_by_key(|&(_, count)| count)?;
        let mean_of_others = (all - most).checked_div(counts.len() as u64 - 1)?;
        (most >= SKEW_RECORDS.max(SKEW_FACTOR * mean_of_others)).then(|| {
            format!(
                "in job `{}`, reducer {number} of {} got {}% of the records, far more than its share; --report shows the heaviest keys",
                printable(self.name.as_bytes()),
                counts.len(),
                100 * most / all
            )
        })
    }
}
