//! Runs a call's jobs, and then prints or commits the result.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use job::{Engine, Events, RemoteFolder, paths};

use crate::call::{Call, WrongCall};
use crate::definition::{PREVIOUS, Step};
use crate::destination::Pending;
use crate::print;
use crate::scope::Value;

impl<'a> Call<'a> {
    pub fn run(mut self, engine: &dyn Engine, events: &dyn Events) -> Result<()> {
        self.settle(|bytes| engine.defaults(bytes), events)?;
        self.check(engine).context(WrongCall)?;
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
        let certain = self.steps.iter().filter(|step| !self.depends_on_jobs(step));
        let last_certain = certain.map(|step| step.position).max().unwrap_or(0);

        let mut outputs = Vec::new();
        for step in self.steps.clone() {
            if !self.is_wanted(step)? {
                self.skip(step);
                continue;
            }
            let folder = if step.position >= last_certain { last_work } else { work };
            let output = self.run_step(step, folder, engine, events);
            outputs.push((step.position, output.with_context(|| format!("job `{}`", step.name))?));
        }
        let (_, result) =
            outputs.into_iter().max().context("every job was skipped by its `when`")?;
        self.deliver(result, pending)
    }

    fn import(&mut self, engine: &dyn Engine) -> Result<()> {
        self.inputs.locations = engine.import(&self.inputs.files().cloned().collect::<Vec<_>>())?;
        for (name, lines) in self.tables() {
            let path = write_lines(&self.scratch.join(&name), &lines)?;
            self.scope.set(&name, Value::file(paths::text(&path)?, &name));
        }
        Ok(())
    }

    /// Returns the output of the job's last round.
    fn run_step(
        &mut self,
        step: &'a Step,
        folder: &str,
        engine: &dyn Engine,
        events: &dyn Events,
    ) -> Result<String> {
        let (rounds, until) =
            (self.rounds(step)?, step.repeat.as_ref().and_then(|repeat| repeat.until.as_ref()));
        self.begin(step);
        for round in 1..=rounds {
            let output = format!("{folder}/job{}-{round}", step.position);
            let counters = engine.run(&self.job(step, &output)?, events)?;
            ensure!(
                counters.iter().len() > 0 || self.counters_of(step).next().is_none(),
                "the pipeline needs the job's counters, but Hadoop gave none; is its job history server running?"
            );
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

    fn deliver(self, mut result: String, pending: Option<Pending>) -> Result<()> {
        let stays_remote = matches!(pending, Some(Pending::Remote(..)));
        if let Some(storage) = self.storage.filter(|_| !stays_remote) {
            let holder = pending.as_ref().map_or(paths::text(self.scratch), Pending::holder)?;
            let copy = format!("{holder}/result");
            storage.fetch(&result, Path::new(&copy))?;
            result = copy;
        }
        let folder = if stays_remote { self.scratch } else { Path::new(&result) };
        let write = |(name, lines): (&str, Vec<String>)| write_lines(&folder.join(name), &lines);
        let beside = self.beside()?.into_iter().map(write).collect::<Result<Vec<_>>>()?;
        if let Some(storage) = self.storage.filter(|_| stays_remote) {
            storage.put(&beside, &result)?;
        }
        match self.destination.as_ref().zip(pending) {
            Some((destination, pending)) => destination.commit(pending, &result),
            None => print::print(
                &self.scope,
                Path::new(&result),
                self.pipeline.print.as_ref(),
                &self.options.tools,
            ),
        }
    }
}

fn write_lines(path: &Path, lines: &[impl AsRef<[u8]>]) -> Result<PathBuf> {
    let text: Vec<_> = lines.iter().flat_map(|line| [line.as_ref(), b"\n"]).collect();
    fs::write(path, text.concat()).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path.to_owned())
}
