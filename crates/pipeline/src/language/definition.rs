//! A checked pipeline: every name in it is known, and its jobs have an order.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;

use anyhow::Error;
use clap::{Arg, ArgMatches};
use indexmap::IndexMap;

use super::comparison::Comparison;
use super::document::{Param, Shuffle};
use super::params::{self, Argument};
use super::source::Place;
use super::template::{Template, Word};

#[derive(Default)]
pub struct Pipeline {
    /// The name of a built-in pipeline, or a path as the user typed it.
    pub name: String,
    pub about: String,
    pub(crate) params: IndexMap<String, Param>,
    /// The parameters that some `$(name)` needs a value of.
    pub(crate) needed_params: BTreeSet<String>,
    /// The path parameters for which some job asks for the table `$(param.names)`.
    pub(crate) params_with_names: BTreeSet<String>,
    pub(crate) lets: IndexMap<String, LocalCommand>,
    /// In the order in which they run, each after the jobs that it names.
    pub(crate) steps: Vec<Step>,
    /// The small files to put beside the result's parts, by name.
    pub(crate) beside: IndexMap<String, Template>,
    pub(crate) print: Option<LocalCommand>,
    pub(crate) skip_print: Option<Comparison>,
    /// It is empty if the pipeline has no `task-print`.
    pub(crate) task_print: Vec<Template>,
    /// What is likely to be a mistake in its commands.
    pub(crate) warnings: Vec<String>,
}

impl Pipeline {
    /// Its parameters as command-line flags.
    pub fn flags(&self) -> Vec<Arg> {
        params::flags(&self.params, |name| self.needed_params.contains(name))
    }

    /// Each parameter with what a command line that has our flags gave it.
    pub(crate) fn arguments(&self, matches: &ArgMatches) -> impl Iterator<Item = (&str, Argument)> {
        let params = self.params.iter();
        params.map(|(name, param)| (name.as_str(), params::argument(name, param, matches)))
    }

    /// Whether this parameter is, by itself, an input of some job.
    pub(crate) fn is_read_by_job(&self, param: &str) -> bool {
        let mut inputs = self.steps.iter().flat_map(|step| &step.input);
        inputs.any(|input| input.lone_name() == Some(param))
    }

    /// The programs of its commands, as far as they are written out.
    pub fn programs(&self) -> BTreeSet<&str> {
        let mut commands = Vec::new();
        for step in &self.steps {
            commands.push(&step.mapper);
            commands.extend([&step.combiner, &step.reducer].into_iter().flatten());
        }
        commands.extend(self.lets.values().chain(&self.print).map(|command| &command.words));
        commands.iter().filter_map(|words| words.first()?.literal()).collect()
    }
}

/// A job whose names are not filled in yet. In a loop, one step becomes several jobs.
pub struct Step {
    pub name: String,
    pub place: Place,
    /// Its place among the jobs as they are written. Of those that run, the last gives the result.
    pub position: usize,
    pub input: Vec<Template>,
    pub mapper: Vec<Word>,
    pub combiner: Option<Vec<Word>>,
    pub reducer: Option<Vec<Word>>,
    pub reducers: Option<Template>,
    pub files: Vec<Template>,
    /// This and the next three include what `every-job` says.
    pub env: IndexMap<String, Template>,
    pub conf: IndexMap<String, Template>,
    pub shuffle: Shuffle,
    pub fail_if: Vec<FailIf>,
    pub when: Option<Comparison>,
    pub repeat: Option<Repeat>,
    /// Each mention of another job, which must therefore run first.
    pub needs: Vec<Need>,
    /// Those of its counters that the pipeline names anywhere, in order of name.
    pub counters: Vec<String>,
}

impl Step {
    /// An error about one of the job's keys.
    pub fn error(&self, key: &str, problem: impl Display) -> Error {
        self.place.child(key).error(problem)
    }

    /// The most that this step does with the output of `job`, which in a loop may be its own.
    pub fn use_of(&self, job: &str) -> Use {
        let needs = self.needs.iter().filter(|need| need.job == job);
        let direct = needs.map(|need| need.usage).max().unwrap_or_default();
        match &self.repeat {
            Some(repeat) if job == self.name || repeat.from.as_deref() == Some(job) => {
                direct.max(repeat.use_of_previous)
            }
            _ => direct,
        }
    }
}

/// A test after each round of a job, which fails the run if it holds.
pub struct FailIf {
    pub comparison: Comparison,
    pub message: Template,
}

pub struct Repeat {
    pub until: Option<Comparison>,
    /// The most rounds.
    pub limit: Template,
    /// The job whose output is `$(previous)` in the first round.
    pub from: Option<String>,
    pub use_of_previous: Use,
}

/// One mention of a job by another.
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

/// A `let` or `print` command, which runs on this machine.
pub struct LocalCommand {
    pub words: Vec<Word>,
    pub place: Place,
}

impl LocalCommand {
    pub fn mentions(&self, name: &str) -> bool {
        self.words.iter().any(|word| word.mentions(name))
    }

    /// The folder in which it runs, which is that of its pipeline's file.
    pub fn folder(&self) -> &Path {
        let folder = &self.place.source.folder;
        if folder == "" { Path::new(".") } else { folder }
    }
}
