//! What the names of a pipeline stand for, at one moment of one call.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ArgMatches;
use indexmap::IndexMap;
use job::Shipped;

use crate::language::{Argument, NAMES, PREVIOUS, Pipeline, Step, THIS, suggestion};

#[derive(Clone)]
pub enum Value {
    /// There are no words for a parameter that was not given, or for a job that was skipped.
    Words(Vec<String>),
    Flag(bool),
    /// The values of a path parameter, as the user typed them.
    Paths(Vec<PathBuf>),
    /// A job's output, or a file that we wrote.
    File(Shipped),
}

impl Value {
    const NOTHING: Value = Value::Words(Vec::new());

    pub fn word(text: impl ToString) -> Value {
        Value::Words(vec![text.to_string()])
    }
}

#[derive(Clone, Default)]
pub struct Scope {
    values: IndexMap<String, Value>,
}

impl Scope {
    /// The scope before anything has run. What only a run can give has a stand-in, so that every
    /// job can be filled in and checked before the first one starts.
    pub fn new(pipeline: &Pipeline, matches: &ArgMatches) -> Scope {
        let mut scope = Scope::default();
        for (name, argument) in pipeline.arguments(matches) {
            let value = match argument {
                Argument::Flag(is_on) => Value::Flag(is_on),
                Argument::Words(words) => Value::Words(words),
                Argument::Paths(paths) => Value::Paths(paths),
            };
            scope.set(name, value);
        }
        for step in &pipeline.steps {
            scope.set_stand_in(&step.name);
            scope.set_counters(step, |_| "1".to_owned());
        }
        scope.set_stand_in(PREVIOUS);
        for param in &pipeline.params_with_names {
            scope.set_stand_in(&format!("{param}.{NAMES}"));
        }
        scope
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(name)
    }

    /// The checker knows every name but those that a `let` prints, so only one of those can fail.
    pub fn require(&self, name: &str) -> Result<&Value> {
        self.get(name).with_context(|| {
            let (base, _) = name.split_once('.').unwrap_or_default();
            let prefix = format!("{base}.");
            let siblings = self.values.keys().filter(|known| known.starts_with(&prefix));
            format!("`$({name})` has no value{}", suggestion(name, siblings.map(String::as_str)))
        })
    }

    pub fn set(&mut self, name: &str, value: Value) {
        self.values.insert(name.to_owned(), value);
    }

    /// Has a name stand for a file or folder, which tasks find under that same name.
    pub fn set_file(&mut self, name: &str, location: &str) {
        self.set(name, Value::File(Shipped { source: location.to_owned(), link: name.to_owned() }));
    }

    fn set_stand_in(&mut self, name: &str) {
        self.set_file(name, &format!("/{name}"));
    }

    /// Sets each counter of the step that the pipeline names, also as a counter of `this`.
    pub fn set_counters(&mut self, step: &Step, total_of: impl Fn(&str) -> String) {
        for counter in &step.counters {
            for owner in [&step.name, THIS] {
                self.set(&format!("{owner}.{counter}"), Value::word(total_of(counter)));
            }
        }
    }

    /// A job that is skipped has no output, and its counters are 0.
    pub fn skip(&mut self, step: &Step) {
        self.set(&step.name, Value::NOTHING);
        self.set_counters(step, |_| "0".to_owned());
    }

    /// Sets `$(previous)` for the first round of a step.
    pub fn begin_rounds(&mut self, step: &Step) {
        let from = step.repeat.as_ref().and_then(|repeat| repeat.from.as_ref());
        match from.and_then(|job| self.get(job)).cloned() {
            Some(Value::File(output)) => self.set_file(PREVIOUS, &output.source),
            _ => self.set(PREVIOUS, Value::NOTHING),
        }
    }
}
