//! An engine that makes one change to the jobs that it is given, and notes what they are like.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use job::properties::{ESTIMATE, JOB_NAME, REDUCERS};
use job::{Counters, Engine, Events, InputFile, Job, Properties, Shipped, Silent};
use local::{LocalEngine, Settings};
use protocol::capabilities::Capability;

use crate::answer::Answer;
use crate::changes::{Change, PLAIN};
use crate::sample::Sample;
use crate::seen::{Seen, SeenJob};
use crate::trial::{CombinerRuns, TrialHooks};
use crate::unshipped;

pub struct TrialEngine<'a> {
    scratch: &'a Path,
    /// Where to look for the files that a job names but does not ship.
    home: &'a Path,
    settings: &'a Settings,
    change: &'a Change,
    /// The place of the first job that gets the change. Those before it run plainly.
    first_job: usize,
    seen: RefCell<Seen>,
}

impl<'a> TrialEngine<'a> {
    pub fn new(
        scratch: &'a Path,
        home: &'a Path,
        settings: &'a Settings,
        change: &'a Change,
        first_job: usize,
    ) -> Self {
        TrialEngine { scratch, home, settings, change, first_job, seen: RefCell::default() }
    }

    pub fn into_seen(self) -> Seen {
        self.seen.into_inner()
    }

    fn without_hooks(&self) -> LocalEngine {
        LocalEngine::new(self.scratch, self.settings.clone())
    }

    /// Makes the parts of `change` that are a matter of the job's own flags.
    fn changed(&self, job: &Job, change: &Change, unshipped: &[Shipped]) -> Result<Job> {
        let mut job = job.clone();
        // The subject gives every job the reducers of our change, even one that is to run plainly.
        if change.reducers != self.change.reducers && job.reducers()? == self.change.reducers {
            job.properties.set(REDUCERS, change.reducers);
        }
        if change.ships_mentioned_files {
            job.files.extend_from_slice(unshipped);
        }
        if change.trial.combiner_runs == CombinerRuns::Never {
            job.combiner = None;
        }
        Ok(job)
    }
}

impl Engine for TrialEngine<'_> {
    fn import(&self, files: &[InputFile]) -> Result<Vec<String>> {
        self.without_hooks().import(files)
    }

    fn defaults(&self, _: u64) -> Properties {
        Properties::default()
    }

    /// A program that is not shipped is to be a finding, so it must not be refused here.
    fn check(&self, job: &Job) -> Result<()> {
        let mut job = job.clone();
        job.files.extend(unshipped::find(&job, self.home).relative);
        self.without_hooks().check(&job)
    }

    fn run(&self, job: &Job, _: &dyn Events) -> Result<Counters> {
        let mut seen = self.seen.borrow_mut();
        let name = job.properties.get(JOB_NAME).unwrap_or("streaming").to_owned();
        // A later round of a loop takes the place of the one before it.
        seen.jobs.pop_if(|last| last.name == name);
        let change = if seen.jobs.len() >= self.first_job { self.change } else { &PLAIN };
        let mentioned = unshipped::find(job, self.home);

        let hooks = Arc::new(TrialHooks::new(change.trial, Sample::new(self.scratch)?));
        let settings = Settings { hooks: hooks.clone(), ..self.settings.clone() };
        let changed = self.changed(job, change, &mentioned.relative)?;
        let outcome = LocalEngine::new(self.scratch, settings).run(&changed, &Silent);

        seen.is_cut |= hooks.sample.is_cut();
        seen.is_estimate |= job.properties.get(ESTIMATE).is_some_and(|value| value != "false");
        seen.jobs.push(SeenJob {
            name,
            has_combiner: job.combiner.is_some(),
            has_reducer: job.reducers()? > 0,
            capabilities: hooks.offered_capabilities(),
            promised: promised(&job.properties),
            unshipped: mentioned.relative,
            absolute_paths: mentioned.absolute,
            digest: Answer::read(job.output.as_ref()).ok().map(|answer| answer.digest()),
        });
        outcome
    }
}

fn promised(properties: &Properties) -> BTreeSet<Capability> {
    let all = Capability::ALL.iter().copied();
    all.filter(|capability| properties.flag(capability.property()) == Some(true)).collect()
}
