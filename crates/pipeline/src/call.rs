//! One call of a pipeline, up to the point where its first job could start.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ArgMatches;
use job::properties::PRINTED;
use job::{Engine, Event, Events, Job, Properties, Storage, properties};

use crate::definition::{NAMES, PREVIOUS, REDUCERS, Step};
use crate::destination::Destination;
use crate::inputs::{Inputs, text_bytes};
use crate::lower::Item;
use crate::scope::{Scope, Value};
use crate::{Pipeline, print};

#[derive(Default)]
pub struct Options {
    /// Without it, the rows are printed.
    pub output: Option<PathBuf>,
    pub overwrite: bool,
    pub resume: bool,
    /// The job after which to stop.
    pub until: Option<String>,
    /// A folder for a copy of each job's output.
    pub keep: Option<PathBuf>,
    pub reducers: Option<u32>,
    pub split_size: Option<usize>,
    /// For every job, below its own `conf`.
    pub properties: Properties,
    /// A folder of executables that local commands find before those on `PATH`.
    pub tools: PathBuf,
    /// The least that a mapper will get, which `let` commands are told.
    pub task_memory: Option<usize>,
}

/// The context of an error in what the user asked for, as opposed to one in the data or a job.
#[derive(Debug)]
pub struct WrongCall;

impl fmt::Display for WrongCall {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }
}

pub struct Call<'a> {
    pub(crate) pipeline: &'a Pipeline,
    pub(crate) options: Options,
    pub(crate) storage: Option<&'a dyn Storage>,
    /// A private folder on this machine.
    pub(crate) scratch: &'a Path,
    pub(crate) scope: Scope,
    pub(crate) inputs: Inputs,
    /// The parameters that are some job's input.
    pub(crate) read_by_jobs: BTreeSet<String>,
    /// The inputs that had to be copied.
    pub(crate) staged: Vec<PathBuf>,
    pub(crate) destination: Option<Destination>,
    /// Those that may run, in order.
    pub(crate) steps: Vec<&'a Step>,
}

impl<'a> Call<'a> {
    /// Finds the inputs and checks the output. `matches` holds the pipeline's flags.
    pub fn new(
        pipeline: &'a Pipeline,
        matches: &ArgMatches,
        options: Options,
        storage: Option<&'a dyn Storage>,
        scratch: &'a Path,
    ) -> Result<Call<'a>> {
        let (mut scope, mut inputs) = (Scope::new(pipeline.values(matches)), Inputs::default());
        // Until they are known, these stand for something that passes a check.
        for name in pipeline.steps.iter().map(|step| &*step.name).chain([PREVIOUS]) {
            scope.set(name, Value::file(&format!("/{name}"), name));
        }
        for (job, counter) in &pipeline.counters {
            scope.set(&format!("{job}.{counter}"), Value::word(1));
        }
        for name in pipeline.tabled.iter().map(|param| format!("{param}.{NAMES}")) {
            scope.set(&name, Value::file(&format!("/{name}"), &name));
        }
        let mut read_by_jobs = BTreeSet::new();
        for step in &pipeline.steps {
            let known: Vec<_> =
                step.input.iter().filter(|item| !item.is_from_let()).cloned().collect();
            read_by_jobs.extend(known.iter().filter_map(|item| item.lone_name()).map(String::from));
            for item in step.items(&known, &scope)? {
                if let Item::Paths(paths) = item {
                    paths.iter().try_for_each(|path| inputs.add(path, storage))?;
                }
            }
        }
        let destination = |folder: &PathBuf| {
            Destination::new(
                folder,
                options.overwrite,
                pipeline.beside.keys().cloned().collect(),
                inputs.files(),
                storage,
            )
        };
        let destination = options.output.as_ref().map(destination).transpose()?;
        let (staged, steps) = (Vec::new(), Vec::new());
        Ok(Call {
            pipeline,
            options,
            storage,
            scratch,
            scope,
            inputs,
            read_by_jobs,
            staged,
            destination,
            steps,
        })
    }

    /// Stages the inputs and runs the `let` commands, after which it is known which jobs may run.
    pub(crate) fn settle(
        &mut self,
        defaults: impl FnOnce(u64) -> Properties,
        events: &dyn Events,
    ) -> Result<()> {
        self.pipeline.warnings.iter().for_each(|warning| events.send(Event::Warning(warning)));
        for input in self.inputs.without_files() {
            events.send(Event::Warning(&format!("the input {} holds no files", input.display())));
        }
        self.staged = self.inputs.stage(self.storage, self.scratch)?;

        let mut defaults = defaults(self.inputs.files().map(text_bytes).sum());
        defaults.extend(&self.options.properties);
        self.options.reducers.inspect(|count| defaults.set(properties::REDUCERS, count));
        self.options.split_size.inspect(|&bytes| defaults.set_split_size(bytes as u64));
        self.scope.set(REDUCERS, Value::word(defaults.get(properties::REDUCERS).unwrap_or("1")));
        self.scope.defaults = defaults;
        self.run_lets(events)?;

        for step in &self.pipeline.steps {
            if self.depends_on_jobs(step) || self.is_wanted(step).context(WrongCall)? {
                self.steps.push(step);
            } else {
                self.skip(step);
            }
        }
        Ok(())
    }

    /// Finds what is wrong with the jobs before any of them runs.
    pub(crate) fn check(&self, engine: &dyn Engine) -> Result<()> {
        ensure!(!self.steps.is_empty(), "every job is skipped by its `when`");
        ensure!(
            !self.options.resume || self.storage.is_none(),
            "--resume needs the local engine, which can tell whether a file has changed"
        );
        if let Some((keep, output)) = self.options.keep.as_ref().zip(self.options.output.as_ref()) {
            let is_inside = std::path::absolute(keep)?.starts_with(std::path::absolute(output)?);
            ensure!(!is_inside, "--keep must name a folder outside that of -o");
        }
        for step in &self.steps {
            let job = step.job(&self.scope, "/")?;
            for (destination, file) in
                self.destination.iter().flat_map(|to| job.shipped().map(move |file| (to, file)))
            {
                destination.spare(file.source.as_ref())?;
            }
            let checked = engine.check(&job);
            checked
                .map_err(|error| step.source.error(&["jobs", &step.name], format!("{error:#}")))?;
            self.rounds(step)?;
            self.place_to_keep(step)?;
            for name in
                step.input.iter().filter(|item| item.is_from_let()).flat_map(|item| item.names())
            {
                let problem =
                    format!("`$({name})` must be the listing of a parameter that some job reads");
                ensure!(
                    matches!(self.scope.get(name), Some(Value::Paths(_))),
                    step.source.error(&["jobs", &step.name, "input"], problem)
                );
            }
        }
        if let (Some(printer), None) = (&self.pipeline.print, &self.destination) {
            let checked = print::check(&self.scope, printer, &self.options.tools);
            checked.map_err(|error| printer.source.error(&["print"], error))?;
        }
        self.beside().map(drop)
    }

    /// Whether it takes an earlier job to tell if this one runs.
    pub(crate) fn depends_on_jobs(&self, step: &Step) -> bool {
        let may_run =
            |name: &str| self.steps.iter().any(|step| name.split('.').next() == Some(&step.name));
        step.when.iter().flat_map(|when| when.names()).any(may_run)
    }

    pub(crate) fn is_wanted(&self, step: &Step) -> Result<bool> {
        let holds = step.when.as_ref().map_or(Ok(true), |when| when.holds(&self.scope));
        holds.map_err(|error| step.source.error(&["jobs", &step.name, "when"], error))
    }

    pub(crate) fn skip(&mut self, step: &Step) {
        self.scope.set(&step.name, Value::NOTHING);
        self.set_counters(step, |_| "0".to_owned());
    }

    /// The counters of a job that the pipeline names.
    pub(crate) fn counters_of(&self, step: &'a Step) -> impl Iterator<Item = &'a str> + use<'a> {
        let named = self.pipeline.counters.iter().filter(|(job, _)| *job == step.name);
        named.map(|(_, counter)| counter.as_str())
    }

    pub(crate) fn set_counters(&mut self, step: &Step, value: impl Fn(&str) -> String) {
        for (job, counter) in self.pipeline.counters.iter().filter(|(job, _)| *job == step.name) {
            for name in [job, crate::definition::THIS] {
                self.scope.set(&format!("{name}.{counter}"), Value::word(value(counter)));
            }
        }
    }

    /// The most times that a job runs.
    pub(crate) fn rounds(&self, step: &Step) -> Result<u32> {
        let Some(repeat) = &step.repeat else { return Ok(1) };
        let limit = self.scope.text(&repeat.limit)?.parse().ok().filter(|&limit| limit > 0);
        limit.ok_or_else(|| {
            step.source.error(
                &["jobs", &step.name, "repeat", "limit"],
                "this must be a whole number from 1",
            )
        })
    }

    /// Sets `$(previous)` for a job's first round.
    pub(crate) fn begin(&mut self, step: &Step) {
        let from = step.repeat.as_ref().and_then(|repeat| self.scope.get(repeat.from.as_ref()?));
        let previous = match from {
            Some(Value::File(output)) => Value::file(&output.source, PREVIOUS),
            _ => Value::NOTHING,
        };
        self.scope.set(PREVIOUS, previous);
    }

    pub(crate) fn job(&self, step: &Step, output: &str) -> Result<Job> {
        let inputs = self.inputs.for_job(&step.items(&step.input, &self.scope)?);
        ensure!(
            !inputs.is_empty(),
            "the job `{}` has no input, since all that it names were skipped",
            step.name
        );
        let job = step.job(&self.scope, output)?;
        ensure!(
            job.properties.get(PRINTED).is_none(),
            "{PRINTED} is not for a pipeline or -D to set"
        );
        Ok(Job { inputs, ..job })
    }

    /// Each `$(param.names)` with its lines. The inputs must have their locations.
    pub(crate) fn tables(&self) -> Vec<(String, Vec<Vec<u8>>)> {
        let table = |param: &String| {
            let Value::Paths(inputs) = self.scope.get(param)? else { return None };
            Some((format!("{param}.{NAMES}"), self.inputs.names(inputs)))
        };
        self.pipeline.tabled.iter().filter_map(table).collect()
    }

    /// Each file to put beside the result, with its lines.
    pub(crate) fn beside(&self) -> Result<Vec<(&'a str, Vec<String>)>> {
        let fill = |(name, template): (&'a String, _)| {
            Ok((&**name, self.scope.fill(template, &mut |file| Ok(file.link))?))
        };
        self.pipeline.beside.iter().map(fill).collect()
    }
}
