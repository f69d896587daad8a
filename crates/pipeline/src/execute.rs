//! Runs a call's jobs, one after another.

use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use host::RemoteFolder;
use job::properties::PRINTED;
use job::{Counters, Engine, Event, Events, Silent, paths};

use crate::call::{Call, WrongCall};
use crate::definition::{PREVIOUS, Step};
use crate::deliver::write_lines;
use crate::destination::Pending;
use crate::lower::Item;
use crate::resume::{Fingerprint, Kept};
use crate::scope::Value;

/// What the jobs of one run share.
struct Runner<'r> {
    engine: &'r dyn Engine,
    events: &'r dyn Events,
    kept: Option<&'r Kept>,
}

impl<'a> Call<'a> {
    pub fn run(mut self, engine: &dyn Engine, events: &dyn Events) -> Result<()> {
        self.settle(|bytes| engine.defaults(bytes), events)?;
        let is_final = self.stop_early().context(WrongCall)?;
        self.check(engine).context(WrongCall)?;
        let kept = self
            .options
            .resume
            .then(|| Kept::open(self.scratch, (&self.pipeline.name, &self.options.output)))
            .transpose()
            .context(WrongCall)?;
        let pending =
            self.destination.as_ref().map(|destination| destination.prepare(self.storage));
        let pending = pending.transpose().context(WrongCall)?;
        self.import(engine)?;
        let remote = self
            .storage
            .map(|storage| RemoteFolder::new(storage, &storage.temporary_root()?))
            .transpose()?;
        let work = remote.as_ref().map_or(paths::text(self.scratch), |folder| Ok(&folder.uri))?;
        // A job that may be the last writes where one rename will do.
        let is_near =
            |pending: &&Pending| matches!(pending, Pending::Remote(..)) == remote.is_some();
        let last_work = pending.as_ref().filter(is_near).map_or(Ok(work), Pending::holder)?;
        let (step, result) =
            self.run_steps(&Runner { engine, events, kept: kept.as_ref() }, work, last_work)?;
        self.inputs.files().filter(|file| file.uri().is_none()).try_for_each(host::ensure_whole)?;
        is_final.then(|| self.describe_kept(step)).transpose()?;
        self.deliver(result, is_final, pending)?;
        if let Some(kept) = kept.filter(|_| self.options.until.is_none()) {
            fs::remove_dir_all(&kept.folder)?;
        }
        Ok(())
    }

    /// Runs the jobs in `folder`, and returns that of the result. It may be called again.
    pub fn rehearse(
        &mut self,
        engine: &dyn Engine,
        reducers: u32,
        folder: &Path,
    ) -> Result<PathBuf> {
        let (scope, folder) = (self.scope.clone(), paths::text(folder)?);
        self.options.reducers = Some(reducers);
        let mut run = || {
            self.settle(|bytes| engine.defaults(bytes), &Silent)?;
            self.stop_early().and_then(|_| self.check(engine)).context(WrongCall)?;
            self.import(engine)?;
            self.run_steps(&Runner { engine, events: &Silent, kept: None }, folder, folder)
        };
        let result = run();
        (self.scope, self.steps) = (scope, Vec::new());
        result.map(|(_, folder)| folder.into())
    }

    /// Drops the jobs after that of `--until`. False if one of them might have given the result.
    fn stop_early(&mut self) -> Result<bool> {
        let Some(name) = &self.options.until else { return Ok(true) };
        let Some(last) = self.steps.iter().position(|step| step.name == *name) else {
            let names = self.steps.iter().map(|step| &*step.name);
            bail!(
                "--until {name} names no job that runs{}",
                crate::source::suggestion(name, names)
            );
        };
        let is_final = self.steps.iter().all(|step| step.position <= self.steps[last].position);
        self.steps.truncate(last + 1);
        Ok(is_final)
    }

    fn import(&mut self, engine: &dyn Engine) -> Result<()> {
        self.inputs.locations = engine.import(&self.inputs.files().cloned().collect::<Vec<_>>())?;
        for (name, lines) in self.tables() {
            let path = write_lines(&self.scratch.join(&name), &lines)?;
            self.scope.set(&name, Value::file(paths::text(&path)?, &name));
        }
        Ok(())
    }

    /// Returns the job that gave the result, and its folder.
    fn run_steps(
        &mut self,
        runner: &Runner,
        work: &str,
        last_work: &str,
    ) -> Result<(&'a Step, String)> {
        let until = self.options.until.clone();
        let rank = |step: &Step| {
            if Some(&step.name) == until.as_ref() { usize::MAX } else { step.position }
        };
        let certain = self.steps.iter().filter(|step| !self.depends_on_jobs(step));
        let last_certain = certain.map(|step| rank(step)).max().unwrap_or(0);
        let mut outputs = Vec::new();
        for step in self.steps.clone() {
            if !self.is_wanted(step)? {
                ensure!(
                    rank(step) < usize::MAX,
                    "the job `{}` of --until was skipped by its `when`",
                    step.name
                );
                self.skip(step);
                continue;
            }
            let folder = if rank(step) >= last_certain { last_work } else { work };
            let output = self
                .run_step(step, folder, runner)
                .map_err(|error| self.inputs.name_originals(error))
                .with_context(|| format!("job `{}`", step.name))?;
            outputs.push((step, output));
        }
        outputs
            .into_iter()
            .max_by_key(|(step, _)| rank(step))
            .context("every job was skipped by its `when`")
    }

    /// Returns the output of the job's last round.
    fn run_step(&mut self, step: &'a Step, folder: &str, runner: &Runner) -> Result<String> {
        let (rounds, until) =
            (self.rounds(step)?, step.repeat.as_ref().and_then(|repeat| repeat.until.as_ref()));
        self.begin(step);
        let place = |round| format!("{folder}/job{}-{round}", step.position);
        for round in 1..=rounds {
            let named =
                step.after.iter().map(|(job, _)| job).chain((round > 1).then_some(&step.name));
            let after: Vec<_> = named.map(String::as_str).collect();
            runner.events.send(Event::StepReached { name: &step.name, after: &after });
            let (output, counters) = match runner.kept {
                Some(kept) => self.resume_round(step, round, kept, runner)?,
                None => {
                    let mut job = self.job(step, &place(round))?;
                    if self.only_prints(step) {
                        job.properties.set(PRINTED, true);
                    }
                    (place(round), runner.engine.run(&job, runner.events)?)
                }
            };
            ensure!(
                counters.iter().len() > 0
                    || self.storage.is_none()
                    || self.counters_of(step).next().is_none(),
                "the pipeline needs the job's counters, but Hadoop gave none; is its job history server running?"
            );
            if self.storage.is_none() {
                let _ = fs::remove_dir_all(place(round - 1));
            }
            self.keep(step, &output)?;
            self.set_counters(step, |name| counters.named(name).to_string());
            self.scope.set(&step.name, Value::file(&output, &step.name));
            self.scope.set(PREVIOUS, Value::file(&output, PREVIOUS));
            for (comparison, message) in &step.fail_if {
                ensure!(!comparison.holds(&self.scope)?, self.scope.text(message)?);
            }
            if until.map_or(Ok(round == rounds), |until| until.holds(&self.scope))? {
                return Ok(output);
            }
        }
        bail!("its `until` does not hold after the limit of {rounds} rounds")
    }

    fn resume_round(
        &self,
        step: &Step,
        round: u32,
        kept: &Kept,
        runner: &Runner,
    ) -> Result<(String, Counters)> {
        let mut fingerprint =
            Fingerprint { hasher: Default::default(), kept, scratch: self.scratch };
        fingerprint.add_job(step.job(&self.scope, "")?, &self.options.tools)?;
        for item in step.items(&step.input, &self.scope)? {
            match item {
                Item::Output(output) => fingerprint.add_input(Path::new(&output.source))?,
                Item::Paths(paths) => {
                    paths.hash(&mut fingerprint.hasher);
                    self.inputs
                        .of(&paths)
                        .try_for_each(|(_, file)| fingerprint.add_input(&file.path))?;
                }
            }
        }
        let (folder, counters) =
            kept.find(&format!("{}-{round}", step.name), fingerprint.hasher.digest128())?;
        let output = paths::text(&folder)?.to_owned();
        if let Some(counters) = counters {
            runner.events.send(Event::Note(&format!("[{}] kept from an earlier run", step.name)));
            return Ok((output, counters));
        }
        let counters = runner.engine.run(&self.job(step, &output)?, runner.events)?;
        kept.mark_done(&folder, &counters)?;
        Ok((output, counters))
    }
}
