//! What runs a job, and what it says on the way.

use std::fmt;
use std::time::Instant;

use anyhow::Result;

use crate::{Counters, InputFile, Job, Properties, Storage};

pub trait Engine {
    /// The file systems that its tasks use, unless they use this machine's.
    fn storage(&self) -> Option<&dyn Storage> {
        None
    }

    /// Makes files readable by tasks, and returns the URI under which they will see each.
    fn import(&self, files: &[InputFile]) -> Result<Vec<String>>;

    /// The task counts that suit a pipeline over this much input, for jobs that pin none.
    fn defaults(&self, input_bytes: u64) -> Properties;

    /// Finds what is wrong with a job whose inputs and shipped files may not exist yet.
    fn check(&self, job: &Job) -> Result<()>;

    /// Runs the job to its end. On success its output is whole; on failure there is none.
    fn run(&self, job: &Job, events: &dyn Events) -> Result<Counters>;
}

/// The error for a missing input or an existing output, which has its own exit status in Hadoop.
#[derive(Debug)]
pub struct BadPath(pub String);

impl fmt::Display for BadPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadPath {}

pub const ANOTHER_PLACE: &str = "name another place with --tmp or -o";

pub enum Event<'a> {
    /// Something that changes no result, but that the user would want to know.
    Warning(&'a str),
    /// How the run is going.
    Note(&'a str),
    /// A line that a task wrote to stderr, other than a counter or a status.
    TaskLog {
        task: TaskId,
        line: &'a [u8],
    },
    /// A trial reads less than all of the input.
    InputSampled,
    /// A pipeline has come to a job, which needs the output or the counters of these others.
    StepReached {
        name: &'a str,
        after: &'a [&'a str],
    },
    JobStarted(&'a Job),
    /// The map or the reduce tasks begin, each with an input of this many bytes.
    PhaseStarted {
        id: fn(usize) -> TaskId,
        sizes: &'a [u64],
    },
    /// About how much of its input a task has read.
    TaskProgress {
        task: TaskId,
        bytes: u64,
    },
    /// Of one attempt. It has no counters if it failed.
    TaskEnded {
        task: TaskId,
        started: Instant,
        counters: Option<&'a Counters>,
    },
    /// The keys of which one reducer got the most records, each after their number.
    HeavyKeys(&'a [(u64, Vec<u8>)]),
    JobFinished {
        job: &'a Job,
        counters: &'a Counters,
    },
}

/// Takes events from any thread.
pub trait Events: Sync {
    fn send(&self, event: Event);

    /// Whether [`Event::HeavyKeys`] is worth its cost.
    fn wants_keys(&self) -> bool {
        false
    }
}

pub const HEAVIEST_KEYS: usize = 10;

pub struct Silent;

impl Events for Silent {
    fn send(&self, _: Event) {}
}

/// An error and its causes, as one text.
pub fn message(error: &anyhow::Error) -> String {
    let causes = error.chain().map(ToString::to_string).filter(|cause| !cause.is_empty());
    causes.collect::<Vec<_>>().join(": ")
}

/// A task within its job. Each kind is numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TaskId {
    Map(usize),
    Reduce(usize),
}

impl TaskId {
    /// `map` or `reduce`.
    pub fn kind(self) -> &'static str {
        match self {
            TaskId::Map(_) => "map",
            TaskId::Reduce(_) => "reduce",
        }
    }

    pub fn number(self) -> usize {
        let (TaskId::Map(number) | TaskId::Reduce(number)) = self;
        number
    }

    /// Its kind and its number.
    pub fn parts(self) -> (&'static str, usize) {
        (self.kind(), self.number())
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.kind(), self.number())
    }
}
