//! Parses the commands, templates and comparisons of a pipeline, and checks each name in them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::Result;

use super::budget::Budget;
use super::comparison::Comparison;
use super::condition::Condition;
use super::declarations::Declarations;
use super::document::Kind;
use super::layers::Layer;
use super::naming::Rename;
use super::references::{Reference, Section};
use super::source::Place;
use super::step::{Need, Use};
use super::suggestion::suggestion;
use super::template::{Template, Word};
use super::{sense, yielding};

/// Where a text stands: its node in a file, and its part in the pipeline.
#[derive(Clone)]
pub struct Site<'a> {
    pub place: Place,
    pub section: Section<'a>,
}

impl Site<'_> {
    pub fn child(&self, key: &str) -> Self {
        Site { place: self.place.child(key), section: self.section }
    }
}

/// What the texts so far ask of a run.
#[derive(Default)]
pub struct Findings {
    pub needed_params: BTreeSet<String>,
    pub params_with_names: BTreeSet<String>,
    /// The counters that are named, by their job or loop.
    pub counters: BTreeMap<String, BTreeSet<String>>,
    /// The counters that are named as those of the round before, by their loop.
    pub previous_counters: BTreeMap<String, BTreeSet<String>>,
    pub warnings: Vec<String>,
}

/// What the texts of one job say about the outputs and counters that it needs.
#[derive(Default)]
pub struct JobFindings {
    pub needs: Vec<Need>,
    pub use_of_previous: Use,
}

pub struct TextChecker<'a> {
    pub layers: &'a [Layer],
    pub declarations: &'a Declarations<'a>,
    /// A text under `every-job` is checked, and paid for, once for each job.
    budget: Budget,
    findings: Findings,
    job_findings: JobFindings,
}

impl<'a> TextChecker<'a> {
    pub fn new(layers: &'a [Layer], declarations: &'a Declarations<'a>, budget: Budget) -> Self {
        TextChecker {
            layers,
            declarations,
            budget,
            findings: Findings::default(),
            job_findings: JobFindings::default(),
        }
    }

    /// Returns what was found since the last call, all of which is about one job.
    pub fn finish_job(&mut self) -> JobFindings {
        std::mem::take(&mut self.job_findings)
    }

    pub fn finish(self) -> Findings {
        self.findings
    }

    pub fn command(&mut self, site: &Site, text: &str) -> Result<Vec<Word>> {
        self.pay_for(site, text)?;
        self.findings.warnings.extend(job::traps::in_command(text));
        let mut words = Vec::new();
        let written = Word::parse_command(text).map_err(|problem| site.place.error(problem))?;
        for word in self.with_hidden_names(site, written) {
            match word {
                Word::Template(template) => {
                    self.check_names_of(site, &template)?;
                    words.push(Word::Template(template));
                }
                Word::Flag(name) => words.extend(self.flags(site, &name)?),
            }
        }
        Ok(words)
    }

    pub fn template(&mut self, site: &Site, text: &str) -> Result<Template> {
        self.pay_for(site, text)?;
        let template = Template::parse(text).map_err(|problem| site.place.error(problem))?;
        let template = self.with_hidden_names(site, template);
        self.check_names_of(site, &template)?;
        Ok(template)
    }

    /// A parameter that only conditions name need not be given, since they take it for `""`.
    pub fn condition(&mut self, site: &Site, text: &str) -> Result<Condition> {
        self.pay_for(site, text)?;
        let condition = Condition::parse(text).map_err(|problem| site.place.error(problem))?;
        let mut condition = self.with_hidden_names(site, condition);
        for comparison in condition.comparisons_mut() {
            self.check_comparison(site, comparison)?;
        }
        Ok(condition)
    }

    fn check_comparison(&mut self, site: &Site, comparison: &mut Comparison) -> Result<()> {
        for name in comparison.names() {
            self.check_name(site, name)?;
        }
        sense::check(comparison, self.declarations, site.section)
            .map_err(|problem| site.place.error(problem))
    }

    pub fn warn(&mut self, warning: String) {
        self.findings.warnings.push(warning);
    }

    /// Takes one more copy of `text` out of the budget.
    pub fn pay_for(&mut self, site: &Site, text: &str) -> Result<()> {
        self.budget.spend(1, text.len()).map_err(|exhausted| site.place.error(exhausted))
    }

    /// In the file that declares it, the name of a parameter that has yielded still means that one.
    fn with_hidden_names<T: Rename>(&self, site: &Site, mut text: T) -> T {
        let is_its_file = |layer: &&Layer| Rc::ptr_eq(&layer.source, &site.place.source);
        if let Some(layer) = self.layers.iter().find(is_its_file) {
            text.rename(&|name| {
                if layer.yielded.contains_key(name) {
                    *name = yielding::hidden_name(name);
                }
            });
        }
        text
    }

    /// The words for `$(--name)`: a parameter's flag, or all the flags of one of the files.
    fn flags(&mut self, site: &Site, name: &str) -> Result<Vec<Word>> {
        let params = &self.declarations.params;
        let layer = self.layers.iter().find(|layer| layer.name == name);
        if params.get(name).is_some_and(|param| !param.yields || layer.is_none()) {
            return Ok(vec![Word::Flag(name.to_owned())]);
        }
        let Some(layer) = layer else {
            let hint = suggestion(name, params.keys().map(String::as_str));
            return Err(site.place.error(format!("`$(--{name})` names no parameter{hint}")));
        };
        let mut words = Vec::new();
        for (name, param) in &layer.document.params {
            self.pay_for(site, name)?;
            if param.kind != Kind::Path {
                words.push(Word::Flag(name.clone()));
            }
        }
        Ok(words)
    }

    fn check_names_of(&mut self, site: &Site, template: &Template) -> Result<()> {
        for name in template.names() {
            if let Reference::Param(param) = self.check_name(site, name)? {
                self.findings.needed_params.insert(param.to_owned());
            }
        }
        Ok(())
    }

    /// Checks one `$(name)`, and remembers what it asks of the run.
    fn check_name<'n>(&mut self, site: &Site<'n>, name: &'n str) -> Result<Reference<'n>> {
        self.pay_for(site, name)?;
        let resolved = self.declarations.resolve(name, site.section);
        let reference =
            resolved.map_err(|problem| site.place.error(format!("`$({name})` {problem}")))?;
        let use_of_output = match site.section {
            Section::Job(key) => key.use_of_output(),
            _ => Use::Unread,
        };
        match reference {
            Reference::Names(param) => {
                self.findings.params_with_names.insert(param.to_owned());
            }
            Reference::Output(job) => self.add_need(site, job, use_of_output),
            Reference::Counter { job, counter } => {
                // A run keeps the counter under the job's name, even if the text says `this`.
                self.pay_for(site, job)?;
                let counters = self.findings.counters.entry(job.to_owned()).or_default();
                counters.insert(counter.to_owned());
                self.add_need(site, job, Use::Unread);
            }
            Reference::Previous => {
                let most = &mut self.job_findings.use_of_previous;
                *most = use_of_output.max(*most);
            }
            Reference::PreviousCounter { in_loop, counter } => {
                self.pay_for(site, in_loop)?;
                let counters = self.findings.previous_counters.entry(in_loop.to_owned());
                counters.or_default().insert(counter.to_owned());
            }
            Reference::Param(_) | Reference::Round | Reference::Provided => {}
        }
        Ok(reference)
    }

    fn add_need(&mut self, site: &Site, job: &str, usage: Use) {
        let key = match site.section {
            Section::Run => "run",
            Section::Job(key) if key.is_afterwards && key.job == job => return,
            Section::Job(key) => key.key,
            _ => return,
        };
        self.job_findings.needs.push(Need { job: job.to_owned(), key, usage });
    }
}
