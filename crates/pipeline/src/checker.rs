//! From YAML as it is written to a checked pipeline.

use std::path::Path;
use std::rc::Rc;

use anyhow::{Error, Result};
use indexmap::IndexMap;

use crate::comparison::Comparison;
use crate::definition::{
    LocalCommand, NAMES, PREVIOUS, Pipeline, REDUCERS, RESULT, Repeat, Step, THIS,
};
use crate::document::{JobEntry, Kind, RepeatEntry};
use crate::layers::Layer;
use crate::source::{Source, suggestion};
use crate::template::{Template, Word, parse_command};
use crate::{graph, params};

const RESERVED: [&str; 4] = [REDUCERS, RESULT, PREVIOUS, THIS];

pub fn check(layers: &[Layer]) -> Result<Pipeline> {
    let top = &layers[layers.len() - 1];
    let mut checker = Checker {
        layers,
        pipeline: Pipeline {
            name: top.source.name.clone(),
            about: top.document.about.clone(),
            ..Pipeline::default()
        },
        sections: IndexMap::new(),
        source: &top.source,
        job: None,
        after: Vec::new(),
    };
    // From the top, so that a pipeline's own flags come first in its help.
    layers.iter().rev().try_for_each(|layer| checker.declare(layer))?;

    let mut steps = IndexMap::new();
    for Layer { source, document, .. } in layers {
        checker.source = source;
        for (name, text) in &document.lets {
            let command = checker.local_command(&["let", name], text)?;
            checker.pipeline.lets.insert(name.clone(), command);
        }
        for (name, entry) in &document.jobs {
            steps.insert(name, checker.step(name, entry)?);
        }
        for (name, text) in &document.beside {
            if !name.starts_with('_') || name.contains('/') || name == "_SUCCESS" {
                return Err(source.error(
                    &["beside", name],
                    "the name must start with `_`, or it would be read as a part",
                ));
            }
            let template = checker.template(&["beside", name], text)?;
            checker.pipeline.beside.insert(name.clone(), template);
        }
        if let Some(text) = &document.print {
            checker.pipeline.print = Some(checker.local_command(&["print"], text)?);
            checker.pipeline.skip_print = None;
        }
        if let Some(text) = &document.skip_print {
            checker.pipeline.skip_print = Some(checker.comparison(&["skip-print"], text)?);
        }
    }
    if steps.is_empty() {
        return Err(top.source.error(&["jobs"], "a pipeline needs at least one job"));
    }
    let steps = steps.into_values().enumerate().map(|(position, step)| Step { position, ..step });
    Ok(Pipeline { steps: graph::in_order(steps.collect())?, ..checker.pipeline })
}

struct Checker<'a> {
    layers: &'a [Layer],
    pipeline: Pipeline,
    /// For each name, whether it is among the `params`, the `let` or the `jobs`.
    sections: IndexMap<&'a str, &'static str>,
    /// The file that is being checked.
    source: &'a Rc<Source>,
    /// The job that is being checked, and whether it repeats.
    job: Option<(&'a str, bool)>,
    /// What will be its `after`.
    after: Vec<(String, String)>,
}

impl<'a> Checker<'a> {
    fn declare(&mut self, Layer { source, document, prefixes, .. }: &'a Layer) -> Result<()> {
        let names = (document.params.keys().map(|name| ("params", name)))
            .chain(document.lets.keys().map(|name| ("let", name)))
            .chain(document.jobs.keys().map(|name| ("jobs", name)));
        for (section, name) in names {
            let is_word = name.starts_with(|c: char| c.is_alphabetic())
                && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
            let problem = match self.sections.insert(name, section) {
                _ if !is_word => {
                    Err("a name is a letter, then letters, digits, `-` or `_`".to_owned())
                }
                _ if RESERVED.contains(&name.as_str()) => {
                    Err(format!("the name `{name}` is reserved; choose another"))
                }
                Some(other) if other != section => {
                    Err(format!("`{name}` is also under `{other}`; rename one of them"))
                }
                _ if section == "params" => params::check(name, &document.params[name]),
                _ => Ok(()),
            };
            let at = match prefixes.get(name) {
                Some(prefix) if section == "params" => ["prefixed-params", prefix],
                _ => [section, name],
            };
            problem.map_err(|problem| source.error(&at, problem))?;
        }
        for (name, param) in &document.params {
            let mut param = param.clone();
            if let Some(path) = param.default.as_mut().filter(|_| param.kind == Kind::Path) {
                *path = source.resolve(Path::new(path)).display().to_string();
            }
            self.pipeline.params.entry(name.clone()).or_insert(param);
        }
        Ok(())
    }

    fn step(&mut self, name: &'a str, entry: &JobEntry) -> Result<Step> {
        let at = |key| ["jobs", name, key];
        if let Some((key, problem)) = contradiction(entry) {
            return Err(self.error(&at(key), problem));
        }
        self.job = Some((name, entry.repeat.is_some()));
        let mut command = |key, text: &Option<String>| {
            text.as_ref().map(|text| self.command(&at(key), text)).transpose()
        };
        let mut step = Step {
            combiner: command("combiner", &entry.combiner)?,
            reducer: command("reducer", &entry.reducer)?,
            mapper: self.command(&at("mapper"), &entry.mapper)?,
            input: self.paths(&at("input"), &entry.input.0)?,
            files: self.paths(&at("files"), &entry.files.0)?,
            reducers: entry
                .reducers
                .as_ref()
                .map(|text| self.template(&at("reducers"), text))
                .transpose()?,
            when: entry.when.as_ref().map(|text| self.comparison(&at("when"), text)).transpose()?,
            repeat: entry.repeat.as_ref().map(|repeat| self.repeat(name, repeat)).transpose()?,
            name: name.to_owned(),
            source: Rc::clone(self.source),
            position: 0,
            env: IndexMap::new(),
            conf: IndexMap::new(),
            shuffle: Default::default(),
            fail_if: Vec::new(),
            after: Vec::new(),
        };
        let own = self.source;
        for Layer { source, document, .. } in self.layers {
            let shared = &document.every_job;
            self.source = source;
            self.settings(&mut step, &["every-job"], [&shared.env, &shared.conf, &shared.fail_if])?;
            step.shuffle = shared.shuffle.unwrap_or(step.shuffle);
        }
        self.source = own;
        self.settings(&mut step, &["jobs", name], [&entry.env, &entry.conf, &entry.fail_if])?;
        step.shuffle = entry.shuffle.unwrap_or(step.shuffle);
        (step.after, self.job) = (std::mem::take(&mut self.after), None);
        Ok(step)
    }

    fn settings(
        &mut self,
        step: &mut Step,
        at: &[&str],
        [env, conf, fail_if]: [&IndexMap<String, String>; 3],
    ) -> Result<()> {
        for (key, map, into) in [("env", env, &mut step.env), ("conf", conf, &mut step.conf)] {
            for (name, text) in map {
                let at = [at, &[key, name]].concat();
                if name.is_empty() || name.contains([' ', '=']) {
                    return Err(self.error(&at, "a name cannot hold a space or `=`"));
                }
                into.insert(name.clone(), self.template(&at, text)?);
            }
        }
        for (test, message) in fail_if {
            let at = [at, &["fail-if", test]].concat();
            step.fail_if.push((self.comparison(&at, test)?, self.template(&at, message)?));
        }
        Ok(())
    }

    fn repeat(&mut self, job: &str, entry: &RepeatEntry) -> Result<Repeat> {
        let at = |key| ["jobs", job, "repeat", key];
        let from = entry.from.as_ref().map(|text| {
            let template = self.template(&at("from"), text)?;
            let name = template.lone_name().filter(|name| self.sections.get(name) == Some(&"jobs"));
            name.map(str::to_owned).ok_or_else(|| self.error(&at("from"), "this must be `$(JOB)`"))
        });
        Ok(Repeat {
            from: from.transpose()?,
            until: entry
                .until
                .as_ref()
                .map(|text| self.comparison(&at("until"), text))
                .transpose()?,
            limit: self.template(&at("limit"), &entry.limit)?,
        })
    }

    fn paths(&mut self, at: &[&str], items: &[String]) -> Result<Vec<Template>> {
        let check = |(index, text): (usize, &String)| {
            let index = index.to_string();
            let at = if items.len() > 1 { &[at, &[&index]].concat() } else { at };
            let template = self.template(at, text)?;
            for name in template.names().filter(|name| !self.pipeline.params.contains_key(*name)) {
                let is_let = name
                    .split_once('.')
                    .is_some_and(|(base, _)| self.sections.get(base) == Some(&"let"));
                if name.contains('.') && at[2] == "input" && !(is_let && template.is_from_let()) {
                    return Err(
                        self.error(at, format!("inputs are found before `$({name})` is known"))
                    );
                } else if !name.contains('.') && template.lone_name().is_none() {
                    return Err(self.error(at, format!("`$({name})` must stand alone here")));
                }
            }
            Ok(template)
        };
        items.iter().enumerate().map(check).collect()
    }

    fn local_command(&mut self, at: &[&str], text: &str) -> Result<LocalCommand> {
        Ok(LocalCommand { words: self.command(at, text)?, source: Rc::clone(self.source) })
    }

    fn command(&mut self, at: &[&str], text: &str) -> Result<Vec<Word>> {
        self.pipeline.warnings.extend(job::traps::in_command(text));
        let mut words = Vec::new();
        for word in parse_command(text).map_err(|problem| self.error(at, problem))? {
            match &word {
                Word::Template(template) => {
                    template.names().try_for_each(|name| self.note(at, name, true))?
                }
                Word::Flag(name) if self.pipeline.params.contains_key(name) => {}
                Word::Flag(name) => {
                    let Some(base) = self.layers.iter().find(|layer| layer.name == *name) else {
                        let hint =
                            suggestion(name, self.pipeline.params.keys().map(String::as_str));
                        return Err(
                            self.error(at, format!("`$(--{name})` names no parameter{hint}"))
                        );
                    };
                    let params =
                        base.document.params.iter().filter(|(_, param)| param.kind != Kind::Path);
                    words.extend(params.map(|(name, _)| Word::Flag(name.clone())));
                    continue;
                }
            }
            words.push(word);
        }
        Ok(words)
    }

    fn template(&mut self, at: &[&str], text: &str) -> Result<Template> {
        let template = Template::parse(text).map_err(|problem| self.error(at, problem))?;
        template.names().try_for_each(|name| self.note(at, name, true))?;
        Ok(template)
    }

    fn comparison(&mut self, at: &[&str], text: &str) -> Result<Comparison> {
        let comparison = Comparison::parse(text).map_err(|problem| self.error(at, problem))?;
        comparison.names().try_for_each(|name| self.note(at, name, false))?;
        Ok(comparison)
    }

    /// Checks a `$(name)`, and remembers what it makes necessary.
    fn note(&mut self, at: &[&str], name: &str, needs_value: bool) -> Result<()> {
        let (base, field) =
            name.split_once('.').map_or((name, None), |(base, field)| (base, Some(field)));
        let (job, repeats) = self.job.unwrap_or_default();
        let is_afterwards = at.contains(&"fail-if") || at.ends_with(&["repeat", "until"]);
        let kind = self.pipeline.params.get(base).map(|param| param.kind);
        let problem = match (self.sections.get(base).copied().unwrap_or(base), field) {
            ("params", None) if kind.is_some() => {
                self.pipeline
                    .needed
                    .extend((needs_value && kind != Some(Kind::Flag)).then(|| name.to_owned()));
                return Ok(());
            }
            ("params", Some(NAMES)) if kind == Some(Kind::Path) && self.job.is_some() => {
                self.pipeline.tabled.insert(base.to_owned());
                return Ok(());
            }
            ("let", Some(_)) if self.sections.contains_key(base) => return Ok(()),
            ("let", None) if self.sections.contains_key(base) => {
                format!("stands for nothing; write `$({base}.NAME)` for a value that it prints")
            }
            ("jobs", _) if at[0] == "let" => {
                "is not known yet, since `let` runs before any job".to_owned()
            }
            ("jobs", _) if self.sections.contains_key(base) => {
                self.pipeline
                    .counters
                    .extend(field.map(|counter| (base.to_owned(), counter.to_owned())));
                if self.job.is_some() && !(is_afterwards && base == job) {
                    self.after.push((base.to_owned(), at.get(2).unwrap_or(&"").to_string()));
                }
                return Ok(());
            }
            (THIS, Some(counter)) if is_afterwards => {
                self.pipeline.counters.insert((job.to_owned(), counter.to_owned()));
                return Ok(());
            }
            (PREVIOUS, None) if repeats => return Ok(()),
            (RESULT, None) if at == ["print"] => return Ok(()),
            (REDUCERS, None) => return Ok(()),
            (THIS, _) => "must name a counter, in `fail-if` or `until`".to_owned(),
            (PREVIOUS, _) => "belongs in a job that has `repeat`".to_owned(),
            (RESULT, _) => "belongs in `print`".to_owned(),
            _ if name.starts_with("--") => "must be a word of its own in a command".to_owned(),
            _ => {
                let hint = suggestion(base, self.sections.keys().copied().chain([REDUCERS]));
                format!("names no parameter or job{hint} (for a plain `$(`, write `$$(`)")
            }
        };
        Err(self.error(at, format!("`$({name})` {problem}")))
    }

    fn error(&self, at: &[&str], problem: impl std::fmt::Display) -> Error {
        self.source.error(at, problem)
    }
}

/// A key that makes no sense beside the job's others, and why.
fn contradiction(entry: &JobEntry) -> Option<(&'static str, &'static str)> {
    let is_map_only = entry.reducer.is_none();
    let count = entry.reducers.as_deref().filter(|text| !text.contains("$("));
    Some(match count.map(str::parse::<u32>) {
        _ if entry.input.0.is_empty() => ("input", "a job needs an input"),
        _ if is_map_only && entry.combiner.is_some() => {
            ("combiner", "a job with no `reducer` runs no combiner; add a reducer")
        }
        Some(Err(_)) => ("reducers", "this must be a whole number"),
        Some(Ok(1..)) if is_map_only => {
            ("reducers", "the job has no `reducer`; use `reducer: cat` to sort")
        }
        Some(Ok(0)) if !is_map_only => {
            ("reducers", "the `reducer` would never run; remove one of the two")
        }
        _ => return None,
    })
}
