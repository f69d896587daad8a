//! A job's flags and properties, checked and resolved once, so that no task looks anything up.

use std::time::Duration;

use anyhow::{Result, ensure};
use job::properties::{
    FIRST_RECORDS, IGNORE_KEY, MAP_INPUT, MAP_OUTPUT, MERGED, REDUCE_INPUT, REDUCE_OUTPUT,
    REDUCERS, TIMEOUT, TRUNCATE_LIMIT,
};
use job::{Command, Job, Properties, TaskId};
use protocol::compression::Compression;

use crate::input::{Ending, Format};
use crate::streaming::{self, Class, Join, Order, PairParser, Partitioner, Role, Stage, Worker};

/// Hadoop's default for [`TIMEOUT`].
pub const DEFAULT_TIMEOUT_MILLISECONDS: u64 = 600_000;
/// Hadoop's default for the most counters of a job.
const DEFAULT_MAX_COUNTERS: usize = 120;

pub struct Plan<'a> {
    pub job: &'a Job,
    /// The job's properties, with each `${name}` filled in.
    pub properties: Properties,
    pub format: Format,
    /// What ends an input record, if not a line ending.
    delimiter: Option<Vec<u8>>,
    pub mapper: Stage<'a>,
    /// `None` in a job with no reducers, even if it names a combiner.
    pub combiner: Option<Stage<'a>>,
    /// The identity, if the job names no reducer or has none.
    pub reducer: Stage<'a>,
    pub reducers: u32,
    pub partitioner: Partitioner,
    pub order: Order,
    /// How a pair is written to a part.
    pub part_line: Join,
    /// How the parts are compressed.
    pub codec: Option<Compression>,
    /// What starts a counter or a status on a command's stderr, if not `reporter:`.
    pub report_prefix: Option<String>,
    pub tolerance: Tolerance,
    /// To how many characters a property is cut in the environment of a task.
    pub longest_variable: Option<usize>,
    /// How many of the mappers' first records are wanted, if not all.
    pub first_records: Option<u64>,
}

/// What a command may do without failing its task.
pub struct Tolerance {
    pub any_exit_status: bool,
    /// A mapper that has written this many records need not read the rest of its input.
    pub mapper_stops_after: Option<u64>,
    /// How many different counters the job's commands may report.
    pub counters: usize,
    /// For how long a command may neither read nor write. `None` is for ever.
    pub silence: Option<Duration>,
    map_attempts: u32,
    reduce_attempts: u32,
}

impl<'a> Plan<'a> {
    pub fn new(job: &'a Job) -> Result<Plan<'a>> {
        let properties = job.properties.expanded(|name| std::env::var(name).ok())?;
        streaming::refuse_unsupported(job, &properties)?;
        let reducers = reducer_count(&properties)?;
        let format = Format::new(job.input_format.as_deref(), &properties)?;
        let mapper = map_stage(job, &properties, &format)?;
        let combiner = match Worker::combiner(job, &properties)? {
            Some(worker) if reducers > 0 => {
                Some(reduce_stage(Role::Combiner, worker, &properties)?)
            }
            _ => None,
        };
        let reduce_command = if reducers > 0 { job.reducer.as_ref() } else { None };
        let reduce_step = Worker::new(reduce_command, Role::Reducer, &properties, false)?;
        let reducer = reduce_stage(Role::Reducer, reduce_step, &properties)?;

        let keys_are_offsets = reducers > 0 && passes_offsets(&mapper, &format);
        let partitioner =
            Partitioner::new(job.partitioner.as_deref(), &properties, reducers, keys_are_offsets)?;
        let order = Order::new(&properties, keys_are_offsets)?;
        let codec = streaming::output_codec(&properties)?;
        let tolerance = Tolerance::new(&properties)?;
        if reducers > 0 {
            let combiner = combiner.as_ref();
            streaming::check_types(&properties, &mapper, combiner, &reducer, keys_are_offsets)?;
        }
        Ok(Plan {
            job,
            delimiter: format.delimiter(&properties),
            format,
            mapper,
            combiner,
            reducer,
            reducers,
            partitioner,
            order,
            part_line: Join::for_part(&properties),
            codec,
            report_prefix: properties.get("stream.stderr.reporter.prefix").map(str::to_owned),
            tolerance,
            // Hadoop takes a negative number for no limit.
            longest_variable: properties.parsed(TRUNCATE_LIMIT).unwrap_or(None),
            first_records: properties.parsed(FIRST_RECORDS)?,
            properties,
        })
    }

    /// What ends an input record.
    pub fn ending(&self) -> Ending<'_> {
        self.delimiter.as_deref().map_or(Ending::Line, Ending::Delimiter)
    }

    /// Whether a mapper gets the input's own lines, so that they need not be taken apart.
    pub fn maps_plain_lines(&self) -> bool {
        self.mapper.input == Join::ValueOnly
            && self.format.has_offset_keys()
            && matches!(self.ending(), Ending::Line | Ending::Delimiter(b"\n"))
    }

    pub fn stage(&self, role: Role) -> Option<&Stage<'a>> {
        match role {
            Role::Mapper => Some(&self.mapper),
            Role::Combiner => self.combiner.as_ref(),
            Role::Reducer => Some(&self.reducer),
        }
    }

    /// The stage whose output becomes the parts.
    pub fn last_stage(&self) -> &Stage<'a> {
        if self.reducers == 0 { &self.mapper } else { &self.reducer }
    }

    /// Whether it has several reducers, whose parts are only to be merged and printed.
    pub fn has_merged_parts(&self) -> bool {
        self.reducers > 1 && self.properties.flag(MERGED) == Some(true)
    }

    /// Whether the lines of that stage go nowhere.
    pub fn drops_output(&self) -> bool {
        self.job.output_format.as_deref() == Some(streaming::NULL_OUTPUT)
    }

    /// Whether a task has a part even if it writes no line.
    pub fn always_has_parts(&self) -> bool {
        !self.job.lazy_output && !self.drops_output()
    }

    /// The commands that the job will start.
    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        let stages = [Some(&self.mapper), self.combiner.as_ref(), Some(&self.reducer)];
        stages.into_iter().flatten().filter_map(|stage| stage.worker.command())
    }
}

impl Tolerance {
    fn new(properties: &Properties) -> Result<Tolerance> {
        let timeout = properties.parsed(TIMEOUT)?.unwrap_or(DEFAULT_TIMEOUT_MILLISECONDS);
        let counters = properties.parsed("mapreduce.job.counters.max")?;
        Ok(Tolerance {
            any_exit_status: properties.flag("stream.non.zero.exit.is.failure") == Some(false),
            mapper_stops_after: properties.parsed("stream.minRecWrittenToEnableSkip_")?,
            counters: counters.unwrap_or(DEFAULT_MAX_COUNTERS),
            silence: if timeout == 0 { None } else { Some(Duration::from_millis(timeout)) },
            map_attempts: properties.parsed("mapreduce.map.maxattempts")?.unwrap_or(1),
            reduce_attempts: properties.parsed("mapreduce.reduce.maxattempts")?.unwrap_or(1),
        })
    }

    /// How often the task may be tried. It is at least once.
    pub fn attempts(&self, task: TaskId) -> u32 {
        match task {
            TaskId::Map(_) => self.map_attempts.max(1),
            TaskId::Reduce(_) => self.reduce_attempts.max(1),
        }
    }
}

fn reducer_count(properties: &Properties) -> Result<u32> {
    let reducers = properties.parsed(REDUCERS)?.unwrap_or(1);
    let most = shuffle::MAX_PARTITIONS;
    ensure!(reducers <= most, "{reducers} reducers are more than the limit of {most}");
    Ok(reducers)
}

fn map_stage<'a>(job: &'a Job, properties: &Properties, format: &Format) -> Result<Stage<'a>> {
    // Only under the default format is the key, a byte offset, kept from the mapper.
    let is_default = matches!(format, Format::Text);
    let ignores_key = properties.flag(IGNORE_KEY).unwrap_or(is_default);
    let input = match Join::for_command(properties, MAP_INPUT)? {
        Join::Both { .. } if ignores_key => Join::ValueOnly,
        other => other,
    };
    let worker = Worker::new(job.mapper.as_ref(), Role::Mapper, properties, is_default)?;
    Ok(Stage {
        role: Role::Mapper,
        worker,
        input,
        output: PairParser::new(properties, MAP_OUTPUT)?,
    })
}

/// Hadoop applies the reducer's properties to the combiner too.
fn reduce_stage<'a>(role: Role, worker: Worker<'a>, properties: &Properties) -> Result<Stage<'a>> {
    let input = Join::for_command(properties, REDUCE_INPUT)?;
    let output = PairParser::new(properties, REDUCE_OUTPUT)?;
    Ok(Stage { role, worker, input, output })
}

/// Whether the mapper's keys are the byte offsets of its records, which sort as numbers.
fn passes_offsets(mapper: &Stage, format: &Format) -> bool {
    matches!(mapper.worker, Worker::Class(Class::Identity)) && format.has_offset_keys()
}
