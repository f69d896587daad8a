//! The symbol table of a pipeline: the names that its files declare, and what each stands for.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use indexmap::IndexMap;

use super::document::{JobEntry, Kind, Param};
use super::layers::Layer;
use super::references::{
    EARLIER, JobKey, NAMES, PREVIOUS, REDUCERS, RESERVED, RESULT, ROUND, Reference, Section, THIS,
};
use super::source::Place;
use super::suggestion::suggestion;
use super::{params, yielding};

const TOO_EARLY: &str = "is not known yet, since a step with `run` is settled first of all";

const OUTSIDE_ROUNDS: &str =
    "belongs in a job that has `repeat`, in the jobs of a loop, or in an `until`";

/// What a name is declared as.
#[derive(Clone, Copy, PartialEq)]
pub enum Declared {
    Param,
    Let,
    Job,
}

impl Declared {
    /// The top-level key under which such names stand.
    fn key(self) -> &'static str {
        match self {
            Declared::Param => "params",
            Declared::Let => "let",
            Declared::Job => "jobs",
        }
    }
}

#[derive(Default)]
pub struct Declarations<'a> {
    names: IndexMap<&'a str, Declared>,
    /// A pipeline's own parameters come before those of its bases, as in its help.
    pub params: IndexMap<String, Param>,
    /// The jobs that have `run`.
    run_steps: HashSet<&'a str>,
}

impl<'a> Declarations<'a> {
    pub fn collect(layers: &'a [Layer]) -> Result<Declarations<'a>> {
        let mut declarations = Declarations::default();
        for layer in layers.iter().rev() {
            for (name, param) in &layer.document.params {
                declarations.declare_param(name, param, layer)?;
            }
            for (name, param) in &layer.yielded {
                let hidden = Param { of_result: false, ..param.clone() };
                declarations.params.insert(yielding::hidden_name(name), hidden);
            }
            for name in layer.document.lets.keys() {
                declarations.declare(name, Declared::Let, &layer.place("let").child(name))?;
            }
            for (name, entry) in &layer.document.jobs {
                if entry.run.is_some() && declarations.get(name).is_none() {
                    declarations.run_steps.insert(name);
                }
                declarations.declare_job(name, entry, &layer.place("jobs").child(name))?;
            }
        }
        Ok(declarations)
    }

    /// The jobs of a loop are known to the whole pipeline, as its other jobs are.
    fn declare_job(&mut self, name: &'a str, entry: &'a JobEntry, place: &Place) -> Result<()> {
        self.declare(name, Declared::Job, place)?;
        for inner in entry.inner_job_names() {
            let place = place.child("repeat").child("jobs").child(inner);
            if inner == name {
                return Err(place.error("its loop has this name; rename one of them"));
            }
            self.declare(inner, Declared::Job, &place)?;
        }
        Ok(())
    }

    /// The first declaration of a parameter holds, so a file must come before those it extends.
    fn declare_param(&mut self, name: &'a str, param: &Param, layer: &Layer) -> Result<()> {
        let place = layer.place_of_param(name);
        self.declare(name, Declared::Param, &place)?;
        params::check(name, param).map_err(|problem| place.error(problem))?;

        let mut param = param.clone();
        if param.kind == Kind::Path
            && let Some(default) = &mut param.default
        {
            *default = layer.source.resolve(Path::new(default)).display().to_string();
        }
        self.params.entry(name.to_owned()).or_insert(param);
        Ok(())
    }

    fn declare(&mut self, name: &'a str, declared: Declared, place: &Place) -> Result<()> {
        let is_word = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        if !is_word {
            return Err(place.error("a name is a letter, then letters, digits, `-` or `_`"));
        }
        if RESERVED.contains(&name) {
            return Err(place.error(format!("the name `{name}` is reserved; choose another")));
        }
        if let Some(other) = self.names.insert(name, declared)
            && other != declared
        {
            let key = other.key();
            return Err(place.error(format!("`{name}` is also under `{key}`; rename one of them")));
        }
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<Declared> {
        if yielding::is_hidden(name) && self.params.contains_key(name) {
            return Some(Declared::Param);
        }
        self.names.get(name).copied()
    }

    /// What `$(name)` refers to in this section. An error is the rest of a sentence about the name.
    pub fn resolve<'n>(
        &self,
        name: &'n str,
        section: Section<'n>,
    ) -> Result<Reference<'n>, String> {
        let (base, field) = match name.split_once('.') {
            Some((base, field)) => (base, Some(field)),
            None => (name, None),
        };
        match (self.get(base), field, section) {
            (Some(Declared::Param), None, _) => Ok(Reference::Param(base)),
            (Some(Declared::Param), Some(NAMES), Section::Job(_))
                if self.params[base].kind == Kind::Path =>
            {
                Ok(Reference::Names(base))
            }
            (Some(Declared::Param), Some(EARLIER), Section::Let)
                if self.params[base].kind == Kind::Path =>
            {
                Ok(Reference::Provided)
            }
            (Some(Declared::Let | Declared::Job), _, Section::BeforeLets)
            | (Some(Declared::Let), _, Section::Run | Section::Store)
            | (Some(Declared::Job), Some(_), Section::Run | Section::Store) => {
                Err(TOO_EARLY.to_owned())
            }
            (Some(Declared::Job), Some(_), _) if self.run_steps.contains(base) => {
                Err("is no counter, since a step with `run` has none of its own".to_owned())
            }
            (Some(Declared::Let), Some(_), _) => Ok(Reference::Provided),
            (Some(Declared::Let), None, _) => Err(format!(
                "stands for nothing; write `$({base}.NAME)` for a value that it prints"
            )),
            (Some(Declared::Job), _, Section::Let) => {
                Err("is not known yet, since `let` runs before any job".to_owned())
            }
            (Some(Declared::Job), Some(counter), _) => {
                Ok(Reference::Counter { job: base, counter })
            }
            (Some(Declared::Job), None, _) => Ok(Reference::Output(base)),
            _ => self.resolve_reserved(base, field, section),
        }
    }

    fn resolve_reserved<'n>(
        &self,
        base: &str,
        field: Option<&'n str>,
        section: Section<'n>,
    ) -> Result<Reference<'n>, String> {
        match (base, field, section) {
            (THIS, Some(counter), Section::Job(key)) if key.is_afterwards => {
                Ok(Reference::Counter { job: key.job, counter })
            }
            (THIS, ..) => Err("must name a counter, in `fail-if` or `until`".to_owned()),
            (PREVIOUS | ROUND, _, Section::Job(key)) if key.in_loop.is_some() => {
                resolve_in_loop(base, field, key)
            }
            (PREVIOUS | ROUND, ..) => Err(OUTSIDE_ROUNDS.to_owned()),
            (RESULT, None, Section::Print | Section::Store) => Ok(Reference::Provided),
            (RESULT, ..) => Err("belongs in `print` or `store`".to_owned()),
            (REDUCERS, None, Section::BeforeLets | Section::Run | Section::Store) => {
                Err(TOO_EARLY.to_owned())
            }
            (REDUCERS, None, _) => Ok(Reference::Provided),
            _ if base.starts_with("--") => Err("must be a word of its own in a command".to_owned()),
            _ => {
                let hint = suggestion(base, self.names.keys().copied().chain([REDUCERS]));
                Err(format!("names no parameter or job{hint} (for a plain `$(`, write `$$(`)"))
            }
        }
    }
}

/// What `$(previous)`, `$(previous.counter)` or `$(round)` refers to under a key of a loop's job.
fn resolve_in_loop<'n>(
    base: &str,
    field: Option<&'n str>,
    key: JobKey<'n>,
) -> Result<Reference<'n>, String> {
    let in_loop = key.in_loop.unwrap_or_default();
    let is_before_rounds = key.key == "when" && key.job == in_loop;
    match (base, field) {
        (PREVIOUS, None) => Ok(Reference::Previous),
        _ if is_before_rounds => {
            Err("has no value here, since this `when` is tested once, before the first round"
                .into())
        }
        (PREVIOUS, Some(counter)) => Ok(Reference::PreviousCounter { in_loop, counter }),
        (_, None) => Ok(Reference::Round),
        (_, Some(_)) => Err("stands for nothing; write `$(round)`".to_owned()),
    }
}
