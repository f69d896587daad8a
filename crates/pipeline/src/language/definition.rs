//! A checked pipeline: every name in it is known, and its jobs have an order.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use clap::{Arg, ArgMatches};
use indexmap::IndexMap;

use super::condition::Condition;
use super::document::{Kind, Param};
use super::params::{self, Arguments, POSITIONAL};
use super::source::Place;
use super::step::{Need, Step};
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
    pub skip_print: Option<Condition>,
    pub print_merges: Option<Condition>,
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
        self.print_merges = later.print_merges.or(self.print_merges.take());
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
                || self.entries.iter().flat_map(Entry::names).any(|taken| taken == name);
            if !is_taken {
                self.params.entry(name).or_insert(param);
            }
        }
    }

    pub(crate) fn jobs(&self) -> impl Iterator<Item = &Step> {
        self.entries.iter().filter_map(Entry::job)
    }

    /// The pipeline that its `store` step runs.
    pub fn storing_pipeline(&self) -> Option<&str> {
        self.ending.store.as_ref().map(|step| step.pipeline.as_str())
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

    /// Its own name, and that of its loop if it is in one.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [self.name()].into_iter().chain(self.job().and_then(Step::loop_name))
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
    pub when: Option<Condition>,
    pub needs: Vec<Need>,
    /// What its own file, or a later one, says of the result. If the step gives the result, this
    /// goes before what the called pipeline says.
    pub ending: Ending,
}

impl RunStep {
    /// Whether its `when` holds, or it has none.
    pub fn is_wanted(&self, holds: impl FnOnce(&Condition) -> Result<bool>) -> Result<bool> {
        let Some(when) = &self.when else { return Ok(true) };
        holds(when).map_err(|error| self.place.child("when").error(error))
    }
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
