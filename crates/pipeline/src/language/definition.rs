//! A checked pipeline: every name in it is known, and its jobs have an order.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;

use anyhow::{Error, Result};
use clap::{Arg, ArgMatches};
use indexmap::IndexMap;

use super::comparison::Comparison;
use super::document::{Kind, Param, Shuffle};
use super::params::{self, Arguments, POSITIONAL};
use super::source::Place;
use super::template::{Template, Word};

#[derive(Default)]
pub struct Pipeline {
    /// The name of a built-in pipeline, or a path as the user typed it.
    pub name: String,
    pub about: String,
    pub examples: Vec<String>,
    pub(crate) params: IndexMap<String, Param>,
    /// The parameters that some `$(name)` needs a value of.
    pub(crate) needed_params: BTreeSet<String>,
    /// The path parameters for which some job asks for the table `$(param.names)`.
    pub(crate) params_with_names: BTreeSet<String>,
    pub(crate) lets: IndexMap<String, LocalCommand>,
    /// In the order in which they run, each after those that it names.
    pub(crate) entries: Vec<Entry>,
    pub(crate) ending: Ending,
    /// What its jobs use of an earlier step's result, by the parameter that is given that. It is
    /// `None` if the pipeline does not say, and its own result must then stay whole too.
    pub(crate) uses: Option<IndexMap<String, Template>>,
    /// What is likely to be a mistake in its commands.
    pub(crate) warnings: Vec<String>,
}

/// What becomes of the result of a pipeline.
#[derive(Clone, Default)]
pub struct Ending {
    /// The small files to put beside the result's parts, by name.
    pub beside: IndexMap<String, Template>,
    pub print: Option<LocalCommand>,
    pub skip_print: Option<Comparison>,
    /// It is empty if the pipeline has no `task-print`.
    pub task_print: Vec<Template>,
    /// Other defaults of some parameters, for when `print` writes to a terminal.
    pub on_terminal: IndexMap<String, String>,
    pub store: Option<Box<RunStep>>,
}

impl Ending {
    /// Drops a `store` whose `when` asks about a parameter that has been given another meaning.
    pub fn drop_store_if(&mut self, is_declared_anew: impl Fn(&str) -> bool) {
        self.store.take_if(|store| {
            store.when.as_ref().is_some_and(|when| when.names().any(&is_declared_anew))
        });
    }

    /// Adds what a later file says.
    pub fn overlay(&mut self, later: Ending) {
        // These stand for the earlier command, and for the files that that reads.
        if later.print.is_some() {
            *self = Ending { beside: std::mem::take(&mut self.beside), ..Ending::default() };
            self.print = later.print;
        }
        if !later.beside.is_empty() || !later.task_print.is_empty() {
            self.task_print = later.task_print;
        }
        self.beside.extend(later.beside);
        self.on_terminal.extend(later.on_terminal);
        self.skip_print = later.skip_print.or(self.skip_print.take());
        self.store = later.store.or(self.store.take());
    }
}

impl Pipeline {
    /// Its parameters as command-line flags.
    pub fn flags(&self) -> Vec<Arg> {
        params::flags(&self.params, |name| self.needed_params.contains(name))
    }

    /// Whether it has a parameter of this name.
    pub fn has_param(&self, name: &str) -> bool {
        self.params.contains_key(name)
    }

    /// Whether it has a parameter of this name that is about its result.
    pub fn has_result_param(&self, name: &str) -> bool {
        self.params.get(name).is_some_and(|param| param.of_result)
    }

    /// The parameters that could take the result of the step before it in a chain.
    pub fn receiving_params(&self) -> Vec<&str> {
        if self.has_param(POSITIONAL) {
            return vec![POSITIONAL];
        }
        let paths = self.params.iter().filter(|(_, param)| param.kind == Kind::Path);
        paths.map(|(name, _)| name.as_str()).collect()
    }

    /// What a command line that has our flags gave each parameter.
    pub(crate) fn arguments(&self, matches: &ArgMatches) -> Arguments {
        params::arguments(&self.params, matches)
    }

    /// The step that gives its result, if that is one with `run` and no `print` comes after it.
    pub(crate) fn printing_step(&self) -> Option<&RunStep> {
        let Entry::Run(step) = self.entries.iter().max_by_key(|entry| entry.position())? else {
            return None;
        };
        step.ending.print.is_none().then_some(step)
    }

    /// Takes over the `of-result` parameters of the pipeline that its last step runs.
    pub(crate) fn inherit_result_params(&mut self, called: Pipeline) {
        for (name, param) in called.params.into_iter().filter(|(_, param)| param.of_result) {
            let is_taken = self.lets.contains_key(&name)
                || self.entries.iter().any(|entry| entry.name() == name);
            if !is_taken {
                self.params.entry(name).or_insert(param);
            }
        }
    }

    pub(crate) fn jobs(&self) -> impl Iterator<Item = &Step> {
        self.entries.iter().filter_map(Entry::job)
    }

    /// The programs of its commands, as far as they are written out.
    pub fn programs(&self) -> BTreeSet<&str> {
        let mut commands: Vec<_> = self.jobs().flat_map(Step::commands).collect();
        let local = self.lets.values().chain(&self.ending.print);
        commands.extend(local.map(|command| &command.words));
        commands.iter().filter_map(|words| words.first()?.literal()).collect()
    }
}

/// An entry under `jobs`.
pub enum Entry {
    Job(Box<Step>),
    Run(Box<RunStep>),
}

impl Entry {
    pub fn job(&self) -> Option<&Step> {
        match self {
            Entry::Job(step) => Some(step),
            Entry::Run(_) => None,
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Entry::Job(step) => &step.name,
            Entry::Run(step) => &step.name,
        }
    }

    pub fn place(&self) -> &Place {
        match self {
            Entry::Job(step) => &step.place,
            Entry::Run(step) => &step.place,
        }
    }

    pub fn position(&self) -> usize {
        match self {
            Entry::Job(step) => step.position,
            Entry::Run(step) => step.position,
        }
    }

    pub fn needs(&self) -> &[Need] {
        match self {
            Entry::Job(step) => &step.needs,
            Entry::Run(step) => &step.needs,
        }
    }
}

/// A call of another pipeline, whose arguments are not filled in yet.
#[derive(Clone)]
pub struct RunStep {
    pub name: String,
    pub place: Place,
    /// Its place among the entries as they are written.
    pub position: usize,
    /// The name of a built-in pipeline, or a path.
    pub pipeline: String,
    pub arguments: Vec<Word>,
    pub when: Option<Comparison>,
    pub needs: Vec<Need>,
    /// What its own file, or a later one, says of the result. If the step gives the result, this
    /// goes before what the called pipeline says.
    pub ending: Ending,
}

impl RunStep {
    /// Whether its `when` holds, or it has none.
    pub fn is_wanted(&self, holds: impl FnOnce(&Comparison) -> Result<bool>) -> Result<bool> {
        let Some(when) = &self.when else { return Ok(true) };
        holds(when).map_err(|error| self.place.child("when").error(error))
    }
}

/// A job whose names are not filled in yet. In a loop, one step becomes several jobs.
pub struct Step {
    pub name: String,
    pub place: Place,
    /// Its place among the jobs as they are written. Of those that run, the last gives the result.
    pub position: usize,
    /// Whether it was there when the last `let` was declared. Only then can that describe its output.
    pub is_planned_for: bool,
    pub input: Vec<Template>,
    pub mapper: Vec<Word>,
    pub combiner: Option<Vec<Word>>,
    pub reducer: Option<Vec<Word>>,
    pub reducers: Option<Template>,
    pub files: Vec<Template>,
    pub archives: Vec<Template>,
    pub input_format: Option<Template>,
    pub partitioner: Option<Template>,
    pub output_format: Option<Template>,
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

    pub fn commands(&self) -> impl Iterator<Item = &Vec<Word>> {
        [Some(&self.mapper), self.combiner.as_ref(), self.reducer.as_ref()].into_iter().flatten()
    }

    /// Whether this parameter is, by itself, one of its inputs.
    pub fn reads(&self, param: &str) -> bool {
        self.input.iter().any(|input| input.lone_name() == Some(param))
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

/// A `let` or `print` command, which runs on this machine.
#[derive(Clone)]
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
