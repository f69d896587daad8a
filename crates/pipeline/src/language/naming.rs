//! Renames the names in a checked pipeline.
//!
//! A `run:` step is inlined, as a compiler inlines a function. The names of the pipeline that it
//! runs then get the step's name as a prefix, so that its job `groups` becomes `totals/groups`.

use indexmap::IndexMap;

use super::condition::Condition;
use super::definition::{Ending, Entry, LocalCommand, Pipeline, RunStep};
use super::params::POSITIONAL;
use super::references::RESERVED;
use super::step::{Repeat, Start, Step};
use super::template::{Template, Word};
use super::yielding;

/// Stands between the name of a step and a name within it. No declared name can hold it.
pub const SEPARATOR: char = '/';

/// The name as its own pipeline's file spells it.
pub fn own_name(name: &str) -> &str {
    yielding::declared_name(&name[prefix_of(name).len()..])
}

/// What stands before the [`own_name`].
pub fn prefix_of(name: &str) -> &str {
    &name[..name.rfind(SEPARATOR).map_or(0, |last| last + 1)]
}

/// The whole name in a form that a file can have. It gains no dot, which starts an extension.
pub fn file_name(name: &str) -> String {
    name.replace(SEPARATOR, "+")
}

/// Something that holds names.
pub trait Rename {
    /// Lets `rename` change each of them.
    fn rename(&mut self, rename: &dyn Fn(&mut String));

    /// Puts `prefix` before each name but the reserved ones, which mean the same in every step.
    fn add_prefix(&mut self, prefix: &str) {
        self.rename(&|name| {
            let base = name.split('.').next().unwrap_or_default();
            if !RESERVED.contains(&base) {
                name.insert_str(0, prefix);
            }
        });
    }
}

impl Rename for Template {
    fn rename(&mut self, rename: &dyn Fn(&mut String)) {
        self.names_mut().for_each(rename);
    }
}

impl Rename for Word {
    fn rename(&mut self, rename: &dyn Fn(&mut String)) {
        match self {
            Word::Template(template) => template.rename(rename),
            Word::Flag(name) => rename(name),
        }
    }
}

impl Rename for Condition {
    fn rename(&mut self, rename: &dyn Fn(&mut String)) {
        for comparison in self.comparisons_mut() {
            comparison.left.rename(rename);
            comparison.right.rename(rename);
        }
    }
}

impl Rename for LocalCommand {
    fn rename(&mut self, rename: &dyn Fn(&mut String)) {
        self.words.rename(rename);
    }
}

impl Rename for Ending {
    fn rename(&mut self, rename: &dyn Fn(&mut String)) {
        self.beside.values_mut().for_each(|template| template.rename(rename));
        self.print.rename(rename);
        self.skip_print.rename(rename);
        self.print_merges.rename(rename);
        self.task_print.rename(rename);
        if let Some(store) = &mut self.store {
            store.rename(rename);
        }
    }
}

impl Rename for RunStep {
    fn rename(&mut self, rename: &dyn Fn(&mut String)) {
        rename(&mut self.name);
        self.arguments.rename(rename);
        self.when.rename(rename);
        self.needs.iter_mut().for_each(|need| rename(&mut need.job));
        self.ending.rename(rename);
    }
}

impl Rename for Pipeline {
    fn rename(&mut self, rename: &dyn Fn(&mut String)) {
        let renamed = |mut name: String| {
            rename(&mut name);
            name
        };
        self.params = self.params.drain(..).map(|(name, param)| (renamed(name), param)).collect();
        let with_names = std::mem::take(&mut self.params_with_names);
        self.params_with_names = with_names.into_iter().map(renamed).collect();
        self.lets.rename(rename);
        self.uses.rename(rename);
        self.ending.rename(rename);
        for entry in &mut self.entries {
            match entry {
                Entry::Job(step) => step.rename(rename),
                Entry::Run(step) => step.rename(rename),
            }
        }
    }
}

/// A map whose keys are names too.
impl<T: Rename> Rename for IndexMap<String, T> {
    fn rename(&mut self, rename: &dyn Fn(&mut String)) {
        for (mut name, mut item) in std::mem::take(self) {
            rename(&mut name);
            item.rename(rename);
            self.insert(name, item);
        }
    }
}

impl Rename for Step {
    fn rename(&mut self, rename: &dyn Fn(&mut String)) {
        rename(&mut self.name);
        self.input.rename(rename);
        self.mapper.rename(rename);
        self.combiner.rename(rename);
        self.merger.rename(rename);
        self.reducer.rename(rename);
        self.reducers.rename(rename);
        self.files.rename(rename);
        self.archives.rename(rename);
        self.input_format.rename(rename);
        self.partitioner.rename(rename);
        self.output_format.rename(rename);
        self.partition_by.rename(rename);
        self.sort_by.rename(rename);
        self.when.rename(rename);
        self.when_in_round.rename(rename);
        self.repeat.rename(rename);
        for template in self.env.values_mut().chain(self.conf.values_mut()) {
            template.rename(rename);
        }
        for test in &mut self.fail_if {
            test.condition.rename(rename);
            test.message.rename(rename);
        }
        for need in &mut self.needs {
            rename(&mut need.job);
        }
    }
}

impl Rename for Repeat {
    fn rename(&mut self, rename: &dyn Fn(&mut String)) {
        rename(&mut self.name);
        self.until.rename(rename);
        self.limit.rename(rename);
        self.round_name.iter_mut().for_each(rename);
        if let Some(Start::Job(name) | Start::Param(name)) = &mut self.from {
            rename(name);
        }
    }
}

impl<T: Rename> Rename for Vec<T> {
    fn rename(&mut self, rename: &dyn Fn(&mut String)) {
        self.iter_mut().for_each(|item| item.rename(rename));
    }
}

impl<T: Rename> Rename for Option<T> {
    fn rename(&mut self, rename: &dyn Fn(&mut String)) {
        self.iter_mut().for_each(|item| item.rename(rename));
    }
}

/// Whether a word of letters, digits, `-` and `_` can name a step beside the parameter `input`.
pub fn may_name_a_step(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && word != POSITIONAL && !RESERVED.contains(&word)
}
