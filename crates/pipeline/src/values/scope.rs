//! What the names of a pipeline stand for, at one moment of one call.

use std::path::PathBuf;

use anyhow::{Context, Result};
use indexmap::IndexMap;
use job::Shipped;

use crate::language::{PREVIOUS, SEPARATOR, Step, THIS, own_name, suggestion};

#[derive(Clone)]
pub enum Value {
    /// There are no words for a parameter that was not given, or for a job that was skipped.
    Words(Vec<String>),
    Flag(bool),
    /// The values of a path parameter, as the user typed them.
    Paths(Vec<PathBuf>),
    /// The value of a path parameter that is given the results of these steps or jobs.
    Results(Vec<String>),
    /// A job's output, or a file that we wrote.
    File(Shipped),
}

impl Value {
    pub const NOTHING: Value = Value::Words(Vec::new());

    pub fn word(text: impl ToString) -> Value {
        Value::Words(vec![text.to_string()])
    }
}

#[derive(Clone, Default)]
pub struct Scope {
    values: IndexMap<String, Value>,
}

impl Scope {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(name)
    }

    /// The checker knows every name but those that a `let` prints, so only one of those can fail.
    pub fn require(&self, name: &str) -> Result<&Value> {
        self.get(name).with_context(|| {
            let (base, _) = name.split_once('.').unwrap_or_default();
            let prefix = format!("{base}.");
            let siblings = self.values.keys().filter(|known| known.starts_with(&prefix));
            let own = own_name(name);
            format!(
                "`$({own})` has no value{}",
                suggestion(own, siblings.map(|known| own_name(known)))
            )
        })
    }

    pub fn set(&mut self, name: &str, value: Value) {
        self.values.insert(name.to_owned(), value);
    }

    /// Has a name stand for a file or folder, which tasks find under the name that its own
    /// pipeline has for it.
    pub fn set_file(&mut self, name: &str, location: &str) {
        let link = own_name(name).to_owned();
        self.set(name, Value::File(Shipped { source: location.to_owned(), link }));
    }

    /// Those of these results that are there, each under a link that no other file of a job has.
    pub fn outputs_of(&self, results: &[String]) -> Vec<Shipped> {
        let output_of = |name: &String| {
            let Value::File(Shipped { source, .. }) = self.get(name)? else { return None };
            let link = format!("step.{}", name.replace(SEPARATOR, "."));
            Some(Shipped { source: source.clone(), link })
        };
        results.iter().filter_map(output_of).collect()
    }

    /// What only a run can give has a substitute until then, so that every job can be filled in and
    /// checked before the first one starts.
    pub fn set_substitute(&mut self, name: &str) {
        self.set_file(name, &Scope::substitute(name));
    }

    /// The path that stands in for the file of this name.
    pub fn substitute(name: &str) -> String {
        format!("/{name}")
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
