//! A checked pipeline: every name is known, and the jobs have an order.

use std::collections::BTreeSet;

use anyhow::Result;
use indexmap::IndexMap;

use crate::document::{Document, JobEntry, Kind, Param, Shuffle};
use crate::params;
use crate::source::{Source, suggestion};
use crate::template::{Template, Word, parse_command};

/// The number of reducers for jobs that pin none.
pub const REDUCERS: &str = "reducers";
/// In `print`, the folder of the result's parts.
pub const RESULT: &str = "result";
const RESERVED: [&str; 3] = [REDUCERS, RESULT, "previous"];

pub struct Pipeline {
    pub(crate) source: Source,
    pub about: String,
    pub(crate) params: IndexMap<String, Param>,
    /// The parameters that some `$(name)` needs a value of.
    pub(crate) needed: BTreeSet<String>,
    /// Each after those that it names.
    pub(crate) steps: Vec<Step>,
    /// The job that the file lists last.
    pub(crate) result: String,
    pub(crate) print: Option<Vec<Word>>,
    pub(crate) warnings: Vec<String>,
}

/// A job with its blanks still open.
pub struct Step {
    pub name: String,
    pub input: Vec<Template>,
    pub mapper: Vec<Word>,
    pub combiner: Option<Vec<Word>>,
    pub reducer: Option<Vec<Word>>,
    pub reducers: Option<Template>,
    pub files: Vec<Template>,
    pub env: Vec<(String, Template)>,
    pub conf: Vec<(String, Template)>,
    pub shuffle: Shuffle,
    /// Each job that this one names, with the key under which it does.
    after: Vec<(String, String)>,
}

impl Pipeline {
    pub fn load(name: &str) -> Result<Pipeline> {
        let source = Source::open(name)?;
        let document = source.parse()?;
        let mut checker = Checker {
            source: &source,
            document: &document,
            needed: BTreeSet::new(),
            named: Vec::new(),
            warnings: Vec::new(),
        };
        checker.check_names()?;
        let steps = document.jobs.iter().map(|(name, entry)| checker.step(name, entry));
        let steps = in_order(&source, steps.collect::<Result<_>>()?)?;
        let print =
            document.print.as_ref().map(|text| checker.command(&["print"], text)).transpose()?;
        let Checker { needed, warnings, .. } = checker;
        let Some((result, _)) = document.jobs.last() else {
            return Err(source.error(&["jobs"], "a pipeline needs at least one job"));
        };
        let (result, Document { about, params, .. }) = (result.clone(), document);
        Ok(Pipeline { source, about, params, needed, steps, result, print, warnings })
    }
}

struct Checker<'a> {
    source: &'a Source,
    document: &'a Document,
    needed: BTreeSet<String>,
    /// What will be the current step's `after`.
    named: Vec<(String, String)>,
    warnings: Vec<String>,
}

impl Checker<'_> {
    fn check_names(&self) -> Result<()> {
        let Document { params, jobs, .. } = self.document;
        let names = params
            .keys()
            .map(|name| ("params", name))
            .chain(jobs.keys().map(|name| ("jobs", name)));
        for (section, name) in names {
            let is_word = name.starts_with(|c: char| c.is_alphabetic())
                && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
            let problem = if !is_word {
                Err("a name is a letter, then letters, digits, `-` or `_`".to_owned())
            } else if RESERVED.contains(&name.as_str()) {
                Err(format!("the name `{name}` is reserved; choose another"))
            } else if section == "params" {
                params::check(name, &params[name])
            } else if params.contains_key(name) {
                Err(format!("`{name}` is also a parameter; rename one of them"))
            } else {
                Ok(())
            };
            problem.map_err(|problem| self.source.error(&[section, name], problem))?;
        }
        Ok(())
    }

    fn step(&mut self, name: &str, entry: &JobEntry) -> Result<Step> {
        let at = |key| ["jobs", name, key];
        let is_map_only = entry.reducer.is_none();
        if is_map_only && entry.combiner.is_some() {
            return Err(self.source.error(
                &at("combiner"),
                "a job with no `reducer` runs no combiner; add a reducer",
            ));
        }
        let count = entry.reducers.as_deref().filter(|text| !text.contains("$("));
        let problem = match count.map(str::parse::<u32>) {
            Some(Err(_)) => Some("this must be a whole number"),
            Some(Ok(1..)) if is_map_only => {
                Some("the job has no `reducer`; use `reducer: cat` to sort")
            }
            Some(Ok(0)) if !is_map_only => {
                Some("the `reducer` would never run; remove one of the two")
            }
            _ => None,
        };
        if let Some(problem) = problem {
            return Err(self.source.error(&at("reducers"), problem));
        }
        if entry.input.0.is_empty() {
            return Err(self.source.error(&at("input"), "a job needs an input"));
        }
        Ok(Step {
            name: name.to_owned(),
            input: self.paths(&at("input"), &entry.input.0)?,
            mapper: self.command(&at("mapper"), &entry.mapper)?,
            combiner: entry
                .combiner
                .as_ref()
                .map(|text| self.command(&at("combiner"), text))
                .transpose()?,
            reducer: entry
                .reducer
                .as_ref()
                .map(|text| self.command(&at("reducer"), text))
                .transpose()?,
            reducers: entry
                .reducers
                .as_ref()
                .map(|text| self.template(&at("reducers"), text))
                .transpose()?,
            files: self.paths(&at("files"), &entry.files.0)?,
            env: self.settings(&at("env"), &entry.env)?,
            conf: self.settings(&at("conf"), &entry.conf)?,
            shuffle: entry.shuffle,
            after: std::mem::take(&mut self.named),
        })
    }

    fn paths(&mut self, at: &[&str], items: &[String]) -> Result<Vec<Template>> {
        let check = |(index, text): (usize, &String)| {
            let index = index.to_string();
            let at = if items.len() > 1 { &[at, &[&index]].concat() } else { at };
            let template = self.template(at, text)?;
            let job = template.names().find(|name| self.document.jobs.contains_key(*name));
            if let Some(job) = job.filter(|_| template.lone_name().is_none()) {
                return Err(self.source.error(at, format!("`$({job})` must stand alone here")));
            }
            Ok(template)
        };
        items.iter().enumerate().map(check).collect()
    }

    fn settings(
        &mut self,
        at: &[&str],
        map: &IndexMap<String, String>,
    ) -> Result<Vec<(String, Template)>> {
        let check = |(name, text): (&String, &String)| {
            let at = [at, &[name]].concat();
            if name.is_empty() || name.contains([' ', '=']) {
                return Err(self.source.error(&at, "a name cannot hold a space or `=`"));
            }
            Ok((name.clone(), self.template(&at, text)?))
        };
        map.iter().map(check).collect()
    }

    fn command(&mut self, at: &[&str], text: &str) -> Result<Vec<Word>> {
        let words = parse_command(text).map_err(|problem| self.source.error(at, problem))?;
        self.warnings.extend(job::traps::in_command(text));
        for word in &words {
            match word {
                Word::Template(template) => {
                    template.names().try_for_each(|name| self.note(at, name))?
                }
                Word::Flag(name) if self.document.params.contains_key(name) => {}
                Word::Flag(name) => {
                    let hint = suggestion(name, self.document.params.keys().map(String::as_str));
                    return Err(self
                        .source
                        .error(at, format!("`$(--{name})` names no parameter{hint}")));
                }
            }
        }
        Ok(words)
    }

    fn template(&mut self, at: &[&str], text: &str) -> Result<Template> {
        let template = Template::parse(text).map_err(|problem| self.source.error(at, problem))?;
        template.names().try_for_each(|name| self.note(at, name))?;
        Ok(template)
    }

    /// Checks a `$(name)`, and remembers what it makes necessary.
    fn note(&mut self, at: &[&str], name: &str) -> Result<()> {
        let Document { params, jobs, .. } = self.document;
        let special = if at == ["print"] { RESULT } else { REDUCERS };
        if let Some(param) = params.get(name) {
            self.needed.extend((param.kind != Kind::Flag).then(|| name.to_owned()));
        } else if jobs.contains_key(name) {
            self.named.push((name.to_owned(), at.get(2).unwrap_or(&"").to_string()));
        } else if name.starts_with("--") {
            return Err(self
                .source
                .error(at, format!("`$({name})` must be a word of its own in a command")));
        } else if name != special {
            let hint = suggestion(
                name,
                params.keys().chain(jobs.keys()).map(String::as_str).chain([special]),
            );
            return Err(self.source.error(
                at,
                format!(
                    "`$({name})` names no parameter or job{hint} (for a plain `$(`, write `$$(`)"
                ),
            ));
        }
        Ok(())
    }
}

/// Keeps the file's order as far as the names allow.
fn in_order(source: &Source, mut waiting: Vec<Step>) -> Result<Vec<Step>> {
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let blocker = |step: &Step| {
            step.after.iter().find_map(|(job, key)| {
                Some((waiting.iter().position(|s| s.name == *job)?, key.clone()))
            })
        };
        // Go from each job to one that it waits for, until one waits for none or we come round.
        let mut trail = vec![0];
        while let Some((next, key)) = blocker(&waiting[trail[trail.len() - 1]]) {
            if let Some(start) = trail.iter().position(|&index| index == next) {
                let cycle: Vec<_> = trail[start..]
                    .iter()
                    .chain([&next])
                    .map(|&index| &*waiting[index].name)
                    .collect();
                let problem =
                    format!("the jobs form a cycle, so none can start: {}", cycle.join(" needs "));
                return Err(source.error(&["jobs", cycle[cycle.len() - 2], &key], problem));
            }
            trail.push(next);
        }
        ordered.push(waiting.remove(trail[trail.len() - 1]));
    }
    Ok(ordered)
}
