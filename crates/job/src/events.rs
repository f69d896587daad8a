//! What engines and pipelines tell of a run while it goes on. No event steers the run.

use std::fmt;
use std::time::Instant;

use crate::{Counters, Job};

pub enum Event<'a> {
    /// Something that changes no result, but that the user would want to know.
    Warning(&'a str),
    /// A line about how the run is going.
    Note(&'a str),
    /// A line that a task wrote to stderr, other than a counter or a status.
    TaskLog {
        task: TaskId,
        line: &'a [u8],
    },
    /// A pipeline has come to a job, which needs the output or the counters of these others.
    StepReached {
        name: &'a str,
        after: &'a [&'a str],
    },
    JobStarted(&'a Job),
    /// The map or the reduce tasks begin. `sizes` has the bytes of each one's input, and `id` makes
    /// a task's id from its index there.
    PhaseStarted {
        id: fn(usize) -> TaskId,
        sizes: &'a [u64],
    },
    /// The map tasks have grown by one with so many bytes of input, since more of a stream has come.
    TaskAdded {
        bytes: u64,
    },
    /// About how much of its input a task has read.
    TaskProgress {
        task: TaskId,
        bytes: u64,
    },
    /// One attempt at a task has ended. It has no counters if it failed.
    TaskEnded {
        task: TaskId,
        started: Instant,
        counters: Option<&'a Counters>,
    },
    /// The keys of which one reducer got the most records.
    HeavyKeys(&'a [HeavyKey]),
    JobFinished {
        job: &'a Job,
        counters: &'a Counters,
    },
    /// A job has failed or was cancelled, while others may go on.
    JobAbandoned,
}

/// Tells apart the jobs that run at the same time. One that runs alone has the default.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lane(pub usize);

/// Takes events from any thread.
pub trait Events: Sync {
    fn send(&self, event: Event);

    /// Takes an event of a job that runs beside others.
    fn send_in(&self, _lane: Lane, event: Event) {
        self.send(event);
    }

    /// Whether [`Event::HeavyKeys`] is worth its cost.
    fn wants_keys(&self) -> bool {
        false
    }
}

/// A key, and how many records a reducer got with it.
pub struct HeavyKey {
    /// Only the start of a long key.
    pub key: Vec<u8>,
    pub records: u64,
}

/// The most keys in an [`Event::HeavyKeys`].
pub const HEAVIEST_KEYS: usize = 10;

/// Drops every event.
pub struct Silent;

impl Events for Silent {
    fn send(&self, _: Event) {}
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

    /// Its part of Hadoop's identifiers, such as `m_000003`.
    pub fn as_hadoop(self) -> String {
        format!("{}_{:06}", &self.kind()[..1], self.number())
    }

    pub fn number(self) -> usize {
        let (TaskId::Map(number) | TaskId::Reduce(number)) = self;
        number
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.kind(), self.number())
    }
}
