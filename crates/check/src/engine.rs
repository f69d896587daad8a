//! An engine that makes one change to the jobs that it is given, and notes what they are like.

use std::cell::RefCell;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use job::properties::{ESTIMATE, JOB_NAME, REDUCERS};
use job::{Counters, Engine, Event, Events, InputFile, Job, Properties, Shipped};
use local::{LocalEngine, Settings};

use crate::answer::Answer;
use crate::changes::{Change, PLAIN};
use crate::unshipped;

#[derive(Default)]
pub struct Seen {
    /// In the order in which they began, with the rounds of a loop as one.
    pub jobs: Vec<SeenJob>,
    /// Whether the sample is less than the input.
    pub is_cut: bool,
    pub is_estimate: bool,
}

pub struct SeenJob {
    pub name: String,
    pub has_combiner: bool,
    pub has_reducer: bool,
    pub unshipped: Vec<Shipped>,
    absolute_paths: Vec<String>,
    pub digest: Option<u64>,
}

impl Seen {
    /// These work here whatever we change, so only a look can find them.
    pub fn absolute_paths(&self) -> Vec<String> {
        let of_job = |job: &SeenJob| {
            let describe = |path| {
                format!(
                    "job `{}`: it names {path}, which is not shipped\n  A cluster's nodes will not have it. Ship it, and use its base name.",
                    job.name
                )
            };
            job.absolute_paths.iter().map(describe).collect::<Vec<_>>()
        };
        self.jobs.iter().flat_map(of_job).collect()
    }
}

pub struct TrialEngine<'a> {
    scratch: &'a Path,
    home: &'a Path,
    settings: &'a Settings,
    change: &'a Change,
    /// How many jobs come before those that get the change.
    plain_jobs: usize,
    pub seen: RefCell<Seen>,
}

impl<'a> TrialEngine<'a> {
    pub fn new(
        scratch: &'a Path,
        home: &'a Path,
        settings: &'a Settings,
        change: &'a Change,
        plain_jobs: usize,
    ) -> Self {
        TrialEngine { scratch, home, settings, change, plain_jobs, seen: RefCell::default() }
    }

    fn local(&self, change: &Change) -> LocalEngine {
        let settings =
            Settings { trial: Some(change.trial), finds_bad_record: true, ..self.settings.clone() };
        LocalEngine::new(self.scratch, settings)
    }
}

impl Engine for TrialEngine<'_> {
    fn import(&self, files: &[InputFile]) -> Result<Vec<String>> {
        self.local(&PLAIN).import(files)
    }

    fn defaults(&self, _: u64) -> Properties {
        Properties::default()
    }

    /// A program that is not shipped is a finding, and no wrong call.
    fn check(&self, job: &Job) -> Result<()> {
        let files = [job.files.clone(), unshipped::find(job, self.home).relative].concat();
        self.local(&PLAIN).check(&Job { files, ..job.clone() })
    }

    fn run(&self, job: &Job, _: &dyn Events) -> Result<Counters> {
        let (mut seen, mut job) = (self.seen.borrow_mut(), job.clone());
        let (name, mentioned) = (
            job.properties.get(JOB_NAME).unwrap_or("streaming").to_owned(),
            unshipped::find(&job, self.home),
        );
        seen.is_estimate |= job.properties.get(ESTIMATE).is_some_and(|value| value != "false");
        seen.jobs.pop_if(|last| last.name == name);
        let change = if seen.jobs.len() >= self.plain_jobs { self.change } else { &PLAIN };
        if change.reducers != self.change.reducers && job.reducers()? == self.change.reducers {
            job.properties.set(REDUCERS, change.reducers);
        }
        job.files
            .extend(mentioned.relative.iter().filter(|_| change.ships_mentioned_files).cloned());
        let is_cut = SampleWatch::default();
        let counters = self.local(change).run(&job, &is_cut);
        seen.is_cut |= is_cut.0.into_inner();
        seen.jobs.push(SeenJob {
            name,
            has_combiner: job.combiner.is_some(),
            has_reducer: job.reducers()? > 0,
            unshipped: mentioned.relative,
            absolute_paths: mentioned.absolute,
            digest: Answer::read(job.output.as_ref()).ok().map(|answer| answer.digest()),
        });
        counters
    }
}

#[derive(Default)]
struct SampleWatch(AtomicBool);

impl Events for SampleWatch {
    fn send(&self, event: Event) {
        self.0.fetch_or(matches!(event, Event::InputSampled), Relaxed);
    }
}
