//! What a `$(name)` can refer to, and where in a pipeline it can stand.

use super::step::Use;

/// `$(reducers)` is the number of reducers for jobs that pin none.
pub const REDUCERS: &str = "reducers";
/// In `print` and `store`, `$(result)` is the folder of the result's parts.
pub const RESULT: &str = "result";
/// In a loop, `$(previous)` is the output of the round before, and `$(previous.counter)` a counter.
pub const PREVIOUS: &str = "previous";
/// In a loop, `$(round)` is the number of the round. A pipeline may declare this name for another
/// use.
pub const ROUND: &str = "round";
/// In `fail-if` and `until`, `$(this.counter)` is a counter of the job or round that has just run.
pub const THIS: &str = "this";
/// `$(param.names)` is the table of the files of a path parameter.
pub const NAMES: &str = "names";
/// In a `let`, `$(param.earlier)` is the listing of a path parameter if earlier steps give it.
pub const EARLIER: &str = "earlier";

/// The names that a pipeline cannot declare.
pub const RESERVED: [&str; 4] = [REDUCERS, RESULT, PREVIOUS, THIS];

/// What a valid `$(name)` refers to.
pub enum Reference<'a> {
    Param(&'a str),
    /// The table of the files of this path parameter.
    Names(&'a str),
    /// The output of this job.
    Output(&'a str),
    Counter {
        job: &'a str,
        counter: &'a str,
    },
    Previous,
    /// A counter of the round before, in the loop of this name.
    PreviousCounter {
        in_loop: &'a str,
        counter: &'a str,
    },
    Round,
    /// A value that the run provides in any case, such as `$(reducers)` or what a `let` prints.
    Provided,
}

/// The part of a pipeline in which a text stands. It decides which names are known there.
#[derive(Clone, Copy)]
pub enum Section<'a> {
    /// The `when` of a step that runs a pipeline.
    BeforeLets,
    /// The arguments of such a step.
    Run,
    /// Those of `store`.
    Store,
    Let,
    Job(JobKey<'a>),
    /// `beside` and `skip-print`, which are filled in after the last job.
    AfterJobs,
    Print,
}

/// A key of one job.
#[derive(Clone, Copy)]
pub struct JobKey<'a> {
    pub job: &'a str,
    /// The loop in whose rounds the text is filled in.
    pub in_loop: Option<&'a str>,
    pub key: &'static str,
    /// Whether its text is filled in after the job has run, as that of `fail-if` and `until` is.
    pub is_afterwards: bool,
}

impl JobKey<'_> {
    /// What the job does with an output that is named under this key.
    pub fn use_of_output(&self) -> Use {
        match self.key {
            "input" => Use::Input,
            "when" | "fail-if" | "repeat" | "until" => Use::Unread,
            _ => Use::SideFile,
        }
    }
}
