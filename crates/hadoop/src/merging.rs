//! Spares a job's one reducer the lines of thousands of map tasks, by a tree of two levels.
//!
//! ```text
//! many mappers -> their parts -> 64 tasks that run the merger -> the one reducer
//! ```
//!
//! A combiner sees only its own task's lines. So the mappers run as a job by themselves, and in a
//! second job each task reads many of their parts, with the merger as its combiner.

use anyhow::Result;
use job::properties::{
    COMBINE_FORMAT, COMPRESS, FIRST_RECORDS, IGNORE_KEY, JOB_NAME, KEY_ONLY, MAP_INPUT, MAP_OUTPUT,
    MAX_SPLIT_SIZE, MERGER, MERGER_TASKS, MIN_SPLIT_SIZE, RECORD_DELIMITER, REDUCERS,
};
use job::{Command, Counters, Job, paths};

const DEFAULT_TASKS: u64 = 64;
/// A second job pays only if each of its tasks gets the lines of more mappers than this.
const LEAST_FAN_IN: u64 = 4;

pub struct Merging<'a> {
    job: &'a Job,
    merger: Command,
    tasks: u64,
}

impl Merging<'_> {
    /// `None` unless the job has a merger and one reducer.
    pub fn of(job: &Job) -> Result<Option<Merging<'_>>> {
        let merger = job.properties.get(MERGER).and_then(Command::from_hadoop);
        let (Some(merger), 1) = (merger, job.reducers()?) else { return Ok(None) };
        let tasks = job.properties.parsed(MERGER_TASKS)?.unwrap_or(DEFAULT_TASKS).max(1);
        Ok(Some(Merging { job, merger, tasks }))
    }

    pub fn pays_for(&self, mappers: usize) -> bool {
        mappers as u64 > LEAST_FAN_IN.saturating_mul(self.tasks)
    }

    /// The job that writes the mappers' lines as they are.
    pub fn first_job(&self) -> Job {
        let mut job = Job {
            output: format!("{}-mapped", self.job.output),
            combiner: None,
            reducer: None,
            output_format: None,
            ..self.job.clone()
        };
        job.properties.set(REDUCERS, 0);
        job.properties.set(MAP_OUTPUT, KEY_ONLY);
        job.properties.set(COMPRESS, false);
        job
    }

    /// The job that reads the output of the first, which has so many bytes.
    pub fn second_job(&self, first: &Job, bytes: u64) -> Job {
        let mut job = Job {
            inputs: vec![paths::literal(&first.output)],
            input_format: Some(COMBINE_FORMAT.to_owned()),
            mapper: Command::from_hadoop("cat"),
            combiner: Some(self.merger.clone()),
            ..self.job.clone()
        };
        for of_first_input in [FIRST_RECORDS, MAP_INPUT, MIN_SPLIT_SIZE, RECORD_DELIMITER] {
            job.properties.remove(of_first_input);
        }
        job.properties.set(JOB_NAME, format!("{}, merging", self.job.name()));
        job.properties.set(IGNORE_KEY, true);
        job.properties.set(MAX_SPLIT_SIZE, bytes.div_ceil(self.tasks).max(1));
        // Hadoop refuses a job whose splits must be smaller than a site's least.
        for place in ["node", "rack"] {
            job.properties.set(&format!("{MIN_SPLIT_SIZE}.per.{place}"), 0);
        }
        // By default, two spills of a task would be merged without the combiner.
        job.properties.set("mapreduce.map.combine.minspills", 2);
        job
    }
}

/// The counters of both jobs as those of one, whose mappers are the first job's.
pub fn joined(mut first: Counters, second: &Counters) -> Counters {
    for (group, name, total) in second.iter() {
        if group != Counters::FRAMEWORK || !name.starts_with("Map ") {
            first.add(group, name, total);
        }
    }
    first
}
