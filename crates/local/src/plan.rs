//! A job's flags and properties, checked and resolved once, so that no task looks anything up.

use std::time::Duration;

use anyhow::{Result, ensure};
use job::properties::{
    ESTIMATE, MAP_INPUT, MAP_OUTPUT, PRINTED, REDUCE_INPUT, REDUCE_OUTPUT, REDUCERS, TIMEOUT,
};
use job::{Command, Job, Properties, TaskId};
use protocol::capabilities::Capability;
use protocol::compression::Compression;

use crate::input::Format;
use crate::streaming::{self, Class, Cut, Join, Order, Partitioner, Role, Stage, Step};
use crate::trial::Trial;

pub struct Plan<'a> {
    pub job: &'a Job,
    /// The job's, expanded.
    pub properties: Properties,
    pub format: Format,
    /// What ends an input record, if not a line ending.
    pub delimiter: Option<Vec<u8>>,
    pub mapper: Stage<'a>,
    pub combiner: Option<Stage<'a>>,
    pub reducer: Stage<'a>,
    pub reducers: u32,
    pub partitioner: Partitioner,
    pub order: Order,
    pub part_line: Join,
    pub codec: Option<Compression>,
    pub tolerance: Tolerance,
    pub hints: Hints,
    pub trial: Option<Trial>,
}

/// What a command may do without failing its task.
pub struct Tolerance {
    pub any_exit_status: bool,
    /// A mapper that has written this many records need not read the rest.
    pub mapper_stops_after: Option<u64>,
    pub counters: usize,
    /// For how long it may neither read nor write.
    pub silence: Option<Duration>,
    /// Of a map task and of a reduce task.
    attempts: [u32; 2],
}

impl Tolerance {
    pub fn attempts(&self, task: TaskId) -> u32 {
        self.attempts[usize::from(matches!(task, TaskId::Reduce(_)))].max(1)
    }
}

/// Promises by a job that let this engine skip work. Hadoop ignores them, and no result changes.
#[derive(Default)]
pub struct Hints {
    /// The mapper takes CR and CRLF as line endings, so files can be spliced in unread.
    pub raw_input: bool,
    /// The mapper does not care which file a line is from, so small files can share a task.
    pub packed_input: bool,
    /// The mapper can tell files apart by `protocol::frames`, so they can share a task all the same.
    pub framed_input: bool,
    /// The last command writes LF-ended lines with no CR, so it can write its part by itself.
    pub direct_output: bool,
    /// That command writes whole lines at a time, whose order means nothing, so tasks can share a file.
    pub unordered_output: bool,
}

impl<'a> Plan<'a> {
    pub fn new(job: &'a Job, trial: Option<Trial>) -> Result<Plan<'a>> {
        let properties = job.properties.expanded(|name| std::env::var(name).ok())?;
        streaming::refuse_unsupported(job, &properties)?;
        let (reducers, most) = (properties.parsed(REDUCERS)?.unwrap_or(1), shuffle::MAX_PARTITIONS);
        ensure!(reducers <= most, "{reducers} reducers are more than the limit of {most}");

        let format = Format::new(job.input_format.as_deref(), &properties)?;
        let mapper = mapper(job, &properties, &format)?;
        let reducing = |role, step| {
            let input = Join::for_command(&properties, REDUCE_INPUT)?;
            anyhow::Ok(Stage { role, step, input, output: Cut::new(&properties, REDUCE_OUTPUT)? })
        };
        let reducer = job.reducer.as_ref().filter(|_| reducers > 0);
        let combiner = Step::combiner(job, &properties)?
            .filter(|_| reducers > 0 && trial.is_none_or(|trial| trial.combiner_runs > 0));
        let keys_are_offsets = reducers > 0 && passes_offsets(&mapper, &format);
        let attempts = |kind| {
            anyhow::Ok(properties.parsed(&format!("mapreduce.{kind}.maxattempts"))?.unwrap_or(1))
        };
        let plan = Plan {
            job,
            delimiter: format.delimiter(&properties),
            combiner: combiner.map(|step| reducing(Role::Combiner, step)).transpose()?,
            reducer: reducing(
                Role::Reducer,
                Step::new(reducer, Role::Reducer, &properties, false)?,
            )?,
            reducers,
            partitioner: Partitioner::new(
                job.partitioner.as_deref(),
                &properties,
                reducers,
                keys_are_offsets,
            )?,
            order: Order::new(&properties, keys_are_offsets)?,
            part_line: Join::for_part(&properties),
            codec: streaming::output_codec(&properties)?,
            tolerance: Tolerance {
                any_exit_status: properties.flag("stream.non.zero.exit.is.failure") == Some(false),
                mapper_stops_after: properties.parsed("stream.minRecWrittenToEnableSkip_")?,
                counters: properties.parsed("mapreduce.job.counters.max")?.unwrap_or(120),
                silence: Some(Duration::from_millis(
                    properties.parsed(TIMEOUT)?.unwrap_or(600_000),
                ))
                .filter(|limit| !limit.is_zero()),
                attempts: [attempts("map")?, attempts("reduce")?],
            },
            hints: Hints::default(),
            trial,
            mapper,
            format,
            properties,
        };
        if reducers > 0 {
            streaming::check_types(
                &plan.properties,
                &plan.mapper,
                plan.combiner.as_ref(),
                &plan.reducer,
                keys_are_offsets,
            )?;
        }
        Ok(plan)
    }

    /// The stage whose output becomes the parts.
    pub fn last_stage(&self) -> &Stage<'a> {
        if self.reducers == 0 { &self.mapper } else { &self.reducer }
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        let stages = [Some(&self.mapper), self.combiner.as_ref(), Some(&self.reducer)];
        stages.into_iter().flatten().filter_map(|stage| stage.step.command())
    }

    pub fn warnings(&self) -> Vec<String> {
        let hints: Vec<_> =
            Capability::ALL.iter().map(|capability| capability.property()).collect();
        let names = self.properties.iter().map(|(name, _)| name);
        let unknown = names.filter(|name| {
            name.starts_with("tabmill.")
                && !hints.contains(name)
                && ![ESTIMATE, PRINTED, "tabmill.capabilities"].contains(name)
        });
        let unknown =
            unknown.map(|name| format!("{name} is no hint; the hints are {}", hints.join(", ")));
        job::traps::in_properties(self.job).into_iter().chain(unknown).collect()
    }
}

fn mapper<'a>(job: &'a Job, properties: &Properties, format: &Format) -> Result<Stage<'a>> {
    // Only under the default format is the key, a byte offset, kept from the mapper.
    let is_default = matches!(format, Format::Text);
    let ignores_key = properties.flag("stream.map.input.ignoreKey").unwrap_or(is_default);
    let input = match Join::for_command(properties, MAP_INPUT)? {
        Join::Both { .. } if ignores_key => Join::ValueOnly,
        other => other,
    };
    let step = Step::new(job.mapper.as_ref(), Role::Mapper, properties, is_default)?;
    Ok(Stage { role: Role::Mapper, step, input, output: Cut::new(properties, MAP_OUTPUT)? })
}

fn passes_offsets(mapper: &Stage, format: &Format) -> bool {
    matches!(mapper.step, Step::Class(Class::Identity)) && !matches!(format, Format::KeyValue(_))
}
