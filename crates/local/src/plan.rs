//! A job's flags and properties, checked and resolved once, so that no task looks anything up.

use anyhow::{Context, Result, ensure};
use job::properties::{MAP_OUTPUT, REDUCE_INPUT, REDUCE_OUTPUT};
use job::{Command, Job};

use crate::streaming::{Cut, Join, Partitioner};

pub struct Plan<'a> {
    pub job: &'a Job,
    pub reducers: u32,
    pub mapper: &'a Command,
    pub combiner: Option<&'a Command>,
    pub reducer: Option<&'a Command>,
    pub map_output: Cut,
    pub partitioner: Partitioner,
    pub reduce_input: Join,
    pub reduce_output: Cut,
    pub part_line: Join,
    pub hints: Hints,
}

/// Promises by a job that let this engine skip work. Hadoop ignores them, and no result changes.
pub struct Hints {
    /// The mapper takes CR and CRLF as line endings, so files can be spliced in unread.
    pub raw_input: bool,
    /// The mapper does not care which file a line is from, so small files can share a task.
    pub packed_input: bool,
    /// The last command writes LF-ended lines with no CR, so it can write its part by itself.
    pub direct_output: bool,
}

impl<'a> Plan<'a> {
    pub fn new(job: &'a Job) -> Result<Plan<'a>> {
        let (properties, reducers) = (&job.properties, job.reducers()?);
        let most = shuffle::MAX_PARTITIONS;
        ensure!(reducers <= most, "{reducers} reducers are more than the limit of {most}");
        let hint = |name| properties.flag(name).unwrap_or(false);
        Ok(Plan {
            job,
            reducers,
            mapper: job.mapper.as_ref().context("the job has no mapper")?,
            combiner: job.combiner.as_ref().filter(|_| reducers > 0),
            reducer: job.reducer.as_ref().filter(|_| reducers > 0),
            map_output: Cut::new(properties, MAP_OUTPUT),
            partitioner: Partitioner::new(job, reducers),
            reduce_input: Join::new(properties, REDUCE_INPUT),
            reduce_output: Cut::new(properties, REDUCE_OUTPUT),
            part_line: Join::Tab,
            hints: Hints {
                raw_input: hint("tabmill.input.raw"),
                packed_input: hint("tabmill.input.packed"),
                direct_output: hint("tabmill.output.direct"),
            },
        })
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        [Some(self.mapper), self.combiner, self.reducer].into_iter().flatten()
    }
}
