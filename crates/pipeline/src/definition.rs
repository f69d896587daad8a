//! A checked pipeline: every name is known, and the jobs have an order.

use std::collections::BTreeSet;
use std::path::Path;
use std::process;
use std::rc::Rc;

use anyhow::Result;
use host::programs;
use indexmap::IndexMap;
use job::Command;

use crate::comparison::Comparison;
use crate::document::{Param, Shuffle};
use crate::source::Source;
use crate::template::{Template, Word};
use crate::{checker, layers};

/// The number of reducers for jobs that pin none.
pub const REDUCERS: &str = "reducers";
/// In `print`, the folder of the result's parts.
pub const RESULT: &str = "result";
/// In a job that repeats, the output of the round before.
pub const PREVIOUS: &str = "previous";
/// In `fail-if` and `until`, the job that has just run.
pub const THIS: &str = "this";
/// After a path parameter and a dot, the table of its files.
pub const NAMES: &str = "names";

#[derive(Default)]
pub struct Pipeline {
    /// As the user typed it.
    pub name: String,
    pub about: String,
    pub(crate) params: IndexMap<String, Param>,
    /// The parameters that some `$(name)` needs a value of.
    pub(crate) needed: BTreeSet<String>,
    /// The path parameters whose `names` are used.
    pub(crate) tabled: BTreeSet<String>,
    /// Each job and counter that some `$(job.counter)` names.
    pub(crate) counters: BTreeSet<(String, String)>,
    pub(crate) lets: IndexMap<String, LocalCommand>,
    /// Each after those that it names.
    pub(crate) steps: Vec<Step>,
    pub(crate) beside: IndexMap<String, Template>,
    pub(crate) print: Option<LocalCommand>,
    pub(crate) skip_print: Option<Comparison>,
    pub(crate) warnings: Vec<String>,
}

/// A job with its blanks still open.
pub struct Step {
    pub name: String,
    pub source: Rc<Source>,
    /// Its place among the jobs as they are written, which decides the result.
    pub position: usize,
    pub input: Vec<Template>,
    pub mapper: Vec<Word>,
    pub combiner: Option<Vec<Word>>,
    pub reducer: Option<Vec<Word>>,
    pub reducers: Option<Template>,
    pub files: Vec<Template>,
    pub env: IndexMap<String, Template>,
    pub conf: IndexMap<String, Template>,
    pub shuffle: Shuffle,
    pub when: Option<Comparison>,
    /// Each with its message.
    pub fail_if: Vec<(Comparison, Template)>,
    pub repeat: Option<Repeat>,
    /// Each job that this one names, with the key under which it does.
    pub after: Vec<(String, String)>,
}

pub struct Repeat {
    pub until: Option<Comparison>,
    pub limit: Template,
    /// A job.
    pub from: Option<String>,
}

/// A `let` or `print` command, which runs on this machine in its file's folder.
pub struct LocalCommand {
    pub words: Vec<Word>,
    pub source: Rc<Source>,
}

impl Pipeline {
    pub fn load(name: &str) -> Result<Pipeline> {
        checker::check(&layers::load(name)?)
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

impl LocalCommand {
    pub fn names(&self, name: &str) -> bool {
        self.words.iter().any(|word| match word {
            Word::Template(template) => template.names().any(|found| found == name),
            Word::Flag(found) => found == name,
        })
    }

    pub fn process(&self, command: &Command, tools: &Path) -> Result<process::Command> {
        let mut process = process::Command::new(command.program());
        process.args(&command.words()[1..]).current_dir(Path::new(".").join(&self.source.folder));
        process.env("PATH", programs::search_path(Some(tools))?);
        Ok(process)
    }
}
