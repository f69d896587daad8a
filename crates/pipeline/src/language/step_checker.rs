//! Checks one entry under `jobs`, which makes it a step.

use anyhow::Result;
use indexmap::IndexMap;
use job::implied::REDUCER_CLASS;
use job::properties::{REDUCERS, current_name};

use super::declarations::Declared;
use super::document::{Columns, JobEntry, Shuffle};
use super::references::{JobKey, ROUND, Section};
use super::source::Place;
use super::step::{FailIf, Step};
use super::template::{Template, Word};
use super::text_checker::{Site, TextChecker};

const NO_REDUCER: &str = "the job has no `reducer`; use `reducer: cat` to sort";

/// The step's `position`, `counters` and `repeat` depend on other jobs, and are left for the caller.
pub fn check(
    name: &str,
    entry: &JobEntry,
    place: &Place,
    in_loop: Option<&str>,
    texts: &mut TextChecker,
) -> Result<Step> {
    let Some(input) = &entry.input else {
        return Err(place.error("missing key `input`; a step that calls a pipeline has `run`"));
    };
    let Some(mapper) = &entry.mapper else { return Err(place.error("missing key `mapper`")) };
    let mut checker =
        StepChecker { name, entry, input: &input.items, mapper, place, in_loop, texts };
    checker.refuse_contradictions()?;
    checker.check_conf_of_map_only_job()?;
    let mut step = checker.own_keys()?;
    checker.add_shared_keys(&mut step)?;

    let findings = texts.finish_job();
    Ok(Step { needs: findings.needs, use_of_previous: findings.use_of_previous, ..step })
}

/// The keys that a job and `every-job` can both have.
struct SharedKeys<'a> {
    /// The node that holds them.
    place: Place,
    env: &'a IndexMap<String, String>,
    conf: &'a IndexMap<String, String>,
    fail_if: &'a IndexMap<String, String>,
    shuffle: Option<Shuffle>,
}

struct StepChecker<'a, 'layers> {
    name: &'a str,
    entry: &'a JobEntry,
    /// The two keys that the entry must have.
    input: &'a [String],
    mapper: &'a str,
    place: &'a Place,
    in_loop: Option<&'a str>,
    texts: &'a mut TextChecker<'layers>,
}

impl<'a> StepChecker<'a, '_> {
    /// Refuses a key that makes no sense beside the job's others.
    fn refuse_contradictions(&self) -> Result<()> {
        let refuse = |key, problem| Err(self.place.child(key).error(problem));
        let is_map_only = self.entry.reducer.is_none();
        if self.input.is_empty() {
            return refuse("input", "a job needs an input");
        }
        if is_map_only && self.entry.combiner.is_some() {
            return refuse("combiner", "a job with no `reducer` runs no combiner; add a reducer");
        }
        if is_map_only && self.entry.merger.is_some() {
            return refuse("merger", "a job with no `reducer` runs no merger; add a reducer");
        }
        let JobEntry { partition_by, sort_by, .. } = self.entry;
        for (key, Columns(list)) in [("partition-by", partition_by), ("sort-by", sort_by)] {
            if list.items.is_empty() {
                continue;
            } else if is_map_only {
                return refuse(key, NO_REDUCER);
            } else if self.entry.shuffle == Some(Shuffle::Keys) {
                return refuse(key, "this shuffles whole lines; remove `shuffle: keys`");
            } else if self.entry.partitioner.is_some() {
                return refuse(key, "this chooses the partitioner; remove `partitioner`");
            }
        }
        let written_count = self.entry.reducers.as_deref().filter(|text| !text.contains("$("));
        match written_count.map(str::parse::<u32>) {
            Some(Err(_)) => refuse("reducers", "this must be a whole number"),
            Some(Ok(1..)) if is_map_only => refuse("reducers", NO_REDUCER),
            Some(Ok(0)) if !is_map_only => {
                refuse("reducers", "the `reducer` would never run; remove one of the two")
            }
            _ => Ok(()),
        }
    }

    /// On a command line, these properties would give a job a reduce phase. Here only `reducer`
    /// does.
    fn check_conf_of_map_only_job(&mut self) -> Result<()> {
        if self.entry.reducer.is_some() {
            return Ok(());
        }
        for (name, value) in &self.entry.conf {
            let error = |problem: &str| self.place.child("conf").child(name).error(problem);
            match current_name(name) {
                REDUCER_CLASS => return Err(error("name this class under `reducer`")),
                REDUCERS if value != "0" => {
                    self.texts.warn(error(&format!("this does nothing: {NO_REDUCER}")).to_string());
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The order of the fields is the order in which the jobs that they name will run.
    fn own_keys(&mut self) -> Result<Step> {
        let entry = self.entry;
        Ok(Step {
            combiner: self.optional_command("combiner", entry.combiner.as_deref())?,
            merger: self.optional_command("merger", entry.merger.as_deref())?,
            reducer: self.optional_command("reducer", entry.reducer.as_deref())?,
            mapper: self.texts.command(&self.site("mapper"), self.mapper)?,
            input: self.paths("input", self.input)?,
            files: self.paths("files", &entry.files.items)?,
            archives: self.paths("archives", &entry.archives.items)?,
            reducers: self.optional_value("reducers", entry.reducers.as_deref())?,
            input_format: self.optional_value("inputformat", entry.inputformat.as_deref())?,
            partitioner: self.optional_value("partitioner", entry.partitioner.as_deref())?,
            output_format: self.optional_value("outputformat", entry.outputformat.as_deref())?,
            when: match &entry.when {
                Some(text) => Some(self.texts.condition(&self.site("when"), text)?),
                None => None,
            },
            partition_by: self.values("partition-by", &entry.partition_by)?,
            sort_by: self.values("sort-by", &entry.sort_by)?,
            ..Step::empty(self.name, self.place)
        })
    }

    /// Adds what each `every-job` says, and then the job's own entries, which win by name.
    fn add_shared_keys(&mut self, step: &mut Step) -> Result<()> {
        for layer in self.texts.layers {
            let shared = &layer.document.every_job;
            let keys = SharedKeys {
                place: layer.place("every-job"),
                env: &shared.env,
                conf: &shared.conf,
                fail_if: &shared.fail_if,
                shuffle: shared.shuffle,
            };
            self.add_keys(step, &keys)?;
        }
        let own = SharedKeys {
            place: self.place.clone(),
            env: &self.entry.env,
            conf: &self.entry.conf,
            fail_if: &self.entry.fail_if,
            shuffle: self.entry.shuffle,
        };
        self.add_keys(step, &own)
    }

    fn add_keys(&mut self, step: &mut Step, keys: &SharedKeys) -> Result<()> {
        step.env.extend(self.settings(&keys.place, "env", keys.env)?);
        step.conf.extend(self.settings(&keys.place, "conf", keys.conf)?);
        for (test, message) in keys.fail_if {
            let place = keys.place.child("fail-if").child(test);
            let site = Site { place, section: self.section_afterwards("fail-if") };
            let condition = self.texts.condition(&site, test)?;
            step.fail_if.push(FailIf { condition, message: self.texts.template(&site, message)? });
        }
        if let Some(shuffle) = keys.shuffle {
            step.shuffle = shuffle;
        }
        Ok(())
    }

    /// Checks the entries of `env` or `conf`.
    fn settings(
        &mut self,
        parent: &Place,
        key: &'static str,
        entries: &IndexMap<String, String>,
    ) -> Result<IndexMap<String, Template>> {
        let mut settings = IndexMap::new();
        for (name, text) in entries {
            let place = parent.child(key).child(name);
            let site = Site { place, section: Section::Job(self.job_key(key)) };
            if name.is_empty() || name.contains([' ', '=']) {
                return Err(site.place.error("a name cannot hold a space or `=`"));
            }
            self.texts.pay_for(&site, name)?;
            settings.insert(name.clone(), self.texts.template(&site, text)?);
        }
        Ok(settings)
    }

    fn optional_value(
        &mut self,
        key: &'static str,
        text: Option<&str>,
    ) -> Result<Option<Template>> {
        text.map(|text| self.texts.template(&self.site(key), text)).transpose()
    }

    fn optional_command(
        &mut self,
        key: &'static str,
        text: Option<&str>,
    ) -> Result<Option<Vec<Word>>> {
        text.map(|text| self.texts.command(&self.site(key), text)).transpose()
    }

    fn values(&mut self, key: &'static str, Columns(list): &Columns) -> Result<Vec<Template>> {
        list.items.iter().map(|text| self.texts.template(&self.site(key), text)).collect()
    }

    /// Checks the items of `input`, `files` or `archives`.
    fn paths(&mut self, key: &'static str, items: &[String]) -> Result<Vec<Template>> {
        let mut templates = Vec::new();
        for (index, text) in items.iter().enumerate() {
            let mut site = self.site(key);
            if items.len() > 1 {
                site = site.child(&index.to_string());
            }
            let template = self.texts.template(&site, text)?;
            for name in template.names() {
                let checked = self.check_name_in_path(key, name, &template);
                checked.map_err(|problem| site.place.error(problem))?;
            }
            templates.push(template);
        }
        Ok(templates)
    }

    /// A parameter can be a piece of a path, but most other names can only be the whole of it.
    fn check_name_in_path(&self, key: &str, name: &str, path: &Template) -> Result<(), String> {
        let stands_alone = path.lone_name().is_some();
        match name.split_once('.') {
            // A `let` can pick among the inputs that were found, but it cannot name a new one.
            Some((base, _)) if stands_alone && self.is_declared(base, Declared::Let) => Ok(()),
            Some(_) if key == "input" => {
                Err(format!("inputs are found before `$({name})` is known"))
            }
            None if name == ROUND && key == "input" && self.texts.declarations.get(name).is_none() => {
                Err("inputs are found before the first round; read them all, and pick in the mapper".into())
            }
            None if !stands_alone && !self.is_declared(name, Declared::Param) => {
                Err(format!("`$({name})` must stand alone here"))
            }
            _ => Ok(()),
        }
    }

    fn is_declared(&self, name: &str, declared: Declared) -> bool {
        self.texts.declarations.get(name) == Some(declared)
    }

    /// The site of one of the job's own keys.
    fn site(&self, key: &'static str) -> Site<'a> {
        Site { place: self.place.child(key), section: Section::Job(self.job_key(key)) }
    }

    fn job_key(&self, key: &'static str) -> JobKey<'a> {
        JobKey { job: self.name, in_loop: self.in_loop, key, is_afterwards: false }
    }

    fn section_afterwards(&self, key: &'static str) -> Section<'a> {
        Section::Job(JobKey { is_afterwards: true, ..self.job_key(key) })
    }
}
