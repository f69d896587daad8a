//! A checked job of a pipeline, and the loop that it may be in.

use std::fmt::Display;

use anyhow::Error;
use indexmap::IndexMap;

use super::condition::Condition;
use super::document::{AtLimit, Shuffle};
use super::source::Place;
use super::template::{Template, Word};

/// A job whose names are not filled in yet. In a loop, one step becomes several jobs.
pub struct Step {
    pub name: String,
    pub place: Place,
    /// Its place among the jobs as they are written. Of those that run, the last gives the result.
    pub position: usize,
    /// Whether it was there when the last `let` was declared. Only then can that describe its
    /// output.
    pub is_planned_for: bool,
    pub input: Vec<Template>,
    pub mapper: Vec<Word>,
    pub combiner: Option<Vec<Word>>,
    pub merger: Option<Vec<Word>>,
    pub reducer: Option<Vec<Word>>,
    pub reducers: Option<Template>,
    pub files: Vec<Template>,
    pub archives: Vec<Template>,
    pub input_format: Option<Template>,
    pub partitioner: Option<Template>,
    pub output_format: Option<Template>,
    /// Each item gives one column or a list of them.
    pub partition_by: Vec<Template>,
    pub sort_by: Vec<Template>,
    /// This and the next three include what `every-job` says.
    pub env: IndexMap<String, Template>,
    pub conf: IndexMap<String, Template>,
    pub shuffle: Shuffle,
    pub fail_if: Vec<FailIf>,
    /// It is tested once. All jobs of a loop have the same.
    pub when: Option<Condition>,
    /// The `when` of a job under a loop's `jobs`, which is tested in each round.
    pub when_in_round: Option<Condition>,
    /// The loop that it is in. The jobs of one loop follow each other, and each has a copy.
    pub repeat: Option<Repeat>,
    pub use_of_previous: Use,
    /// Each mention of another job, which must therefore run first.
    pub needs: Vec<Need>,
    /// Those of its counters that the pipeline names anywhere, in order of name.
    pub counters: Vec<String>,
}

impl Step {
    /// A job that has no keys yet.
    pub fn empty(name: &str, place: &Place) -> Step {
        Step {
            name: name.to_owned(),
            place: place.clone(),
            position: 0,
            is_planned_for: false,
            input: Vec::new(),
            mapper: Vec::new(),
            combiner: None,
            merger: None,
            reducer: None,
            reducers: None,
            files: Vec::new(),
            archives: Vec::new(),
            input_format: None,
            partitioner: None,
            output_format: None,
            partition_by: Vec::new(),
            sort_by: Vec::new(),
            env: IndexMap::new(),
            conf: IndexMap::new(),
            shuffle: Shuffle::default(),
            fail_if: Vec::new(),
            when: None,
            when_in_round: None,
            repeat: None,
            use_of_previous: Use::Unread,
            needs: Vec::new(),
            counters: Vec::new(),
        }
    }

    /// The name of its loop. A job that repeats by itself is a loop of its own name.
    pub fn loop_name(&self) -> Option<&str> {
        self.repeat.as_ref().map(|repeat| repeat.name.as_str())
    }

    pub fn shares_loop_with(&self, other: &Step) -> bool {
        self.repeat.is_some() && self.loop_name() == other.loop_name()
    }

    /// Whether the condition names the job or its loop, or a counter of either.
    pub fn is_mentioned_by(&self, condition: &Condition) -> bool {
        condition.mentions_job(&self.name)
            || self.loop_name().is_some_and(|name| condition.mentions_job(name))
    }

    /// Whether its `conf` sets this property, under any of the property's names.
    pub fn sets(&self, property: &str) -> bool {
        self.conf.keys().any(|name| job::properties::current_name(name) == property)
    }

    /// An error about one of the job's keys.
    pub fn error(&self, key: &str, problem: impl Display) -> Error {
        self.place.child(key).error(problem)
    }

    pub fn commands(&self) -> impl Iterator<Item = &Vec<Word>> {
        let optional = [&self.combiner, &self.merger, &self.reducer].into_iter().flatten();
        [&self.mapper].into_iter().chain(optional)
    }

    /// Whether this parameter is, by itself, one of its inputs.
    pub fn reads(&self, param: &str) -> bool {
        self.input.iter().any(|input| input.lone_name() == Some(param))
            || self.param_of_first_round() == Some(param)
    }

    /// The parameter that it reads as `$(previous)` in the first round.
    pub fn param_of_first_round(&self) -> Option<&str> {
        match &self.repeat.as_ref()?.from {
            Some(Start::Param(param)) if self.use_of_previous == Use::Input => Some(param),
            _ => None,
        }
    }

    /// What it does with the files of a path parameter, and under which key.
    pub fn use_of_param(&self, param: &str) -> Option<(&'static str, Use)> {
        let listed = self.files.iter().chain(&self.archives);
        let mut others = listed.chain(self.env.values()).chain(self.conf.values());
        let is_shipped = self.commands().flatten().any(|word| word.mentions(param))
            || others.any(|template| template.names().any(|name| name == param));
        // A `let` may pick any parameter as the input.
        let may_pick_it = self.input.iter().any(|input| input.lone_dotted_name().is_some());
        if is_shipped {
            Some(("files", Use::SideFile))
        } else {
            (self.reads(param) || may_pick_it).then_some(("input", Use::Input))
        }
    }

    /// The most that this step does with the output of `job`, which in a loop may be its own.
    pub fn use_of(&self, job: &str) -> Use {
        let needs = self.needs.iter().filter(|need| need.job == job);
        let direct = needs.map(|need| need.usage).max().unwrap_or_default();
        match &self.repeat {
            Some(repeat) if repeat.name == job || repeat.first_job() == Some(job) => {
                direct.max(self.use_of_previous)
            }
            _ => direct,
        }
    }
}

/// A test after each round of a job, which fails the run if it holds.
pub struct FailIf {
    pub condition: Condition,
    pub message: Template,
}

/// A loop over one job or over several.
#[derive(Clone)]
pub struct Repeat {
    /// `$(NAME)` is the output of its last round.
    pub name: String,
    /// The node `repeat`.
    pub place: Place,
    pub until: Option<Condition>,
    /// The most rounds.
    pub limit: Template,
    pub at_limit: AtLimit,
    pub from: Option<Start>,
    /// The name that stands for the round's number. It has none if the pipeline declares `round`.
    pub round_name: Option<String>,
    /// Those totals over a round's jobs that the pipeline names anywhere, in order of name.
    pub counters: Vec<String>,
    /// Those among them that it names as `$(previous.counter)`.
    pub previous_counters: Vec<String>,
}

impl Repeat {
    /// The job whose output is `$(previous)` in the first round.
    pub fn first_job(&self) -> Option<&str> {
        match &self.from {
            Some(Start::Job(job)) => Some(job),
            _ => None,
        }
    }
}

/// What `$(previous)` is in the first round of a loop.
#[derive(Clone)]
pub enum Start {
    /// The output of this job, loop or step.
    Job(String),
    /// The files of this parameter.
    Param(String),
}

/// One mention of a job by another.
#[derive(Clone)]
pub struct Need {
    pub job: String,
    /// The key under which it is mentioned, such as `input` or `when`.
    pub key: &'static str,
    pub usage: Use,
}

/// What is done with a job's output. Each use asks more of the output than the one before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    /// Nothing reads it, though the job's counters may be used.
    #[default]
    Unread,
    /// An engine reads it as the input of a job, through a codec if need be.
    Input,
    /// A command opens its files itself.
    SideFile,
}
