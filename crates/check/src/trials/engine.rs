//! An engine that makes one change to the jobs that it is given, and notes what they are like.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use job::properties::REDUCERS;
use job::{Counters, Engine, Event, Events, InputFile, Job, Properties, Silent, paths};
use local::{Hooks, LocalEngine, Settings};
use tempfile::TempDir;

use super::changes::{Change, PLAIN};
use super::hooks::TrialHooks;
use super::seen::{Seen, SeenJob, users_roles};
use super::setting::{Setting, Variation};
use super::unshipped::{self, Mentioned};
use crate::experiments::{Destination, Examination, Examiner};
use crate::rows::{Row, Rows};

/// Of a loop, only the rows of so many rounds are held for comparison.
const KEPT_ROUNDS: u32 = 3;

/// Takes the events of a pipeline's run.
#[derive(Default)]
pub struct Recorder {
    /// The name of the job that is about to run. A property may give the job itself another.
    step: Mutex<Option<String>>,
    warnings: Mutex<Vec<String>>,
}

impl Recorder {
    fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock().unwrap())
    }
}

impl Events for Recorder {
    fn send(&self, event: Event) {
        match event {
            Event::StepReached { name, .. } => *self.step.lock().unwrap() = Some(name.to_owned()),
            Event::Warning(warning) => self.warnings.lock().unwrap().push(warning.to_owned()),
            _ => {}
        }
    }
}

pub struct TrialEngine<'a> {
    setting: &'a Setting<'a>,
    variation: Variation<'a>,
    /// Whether the experiments are to look at each job.
    examines: bool,
    recorder: &'a Recorder,
    jobs: RefCell<Vec<SeenJob>>,
    early_warnings: RefCell<Vec<String>>,
}

impl<'a> TrialEngine<'a> {
    pub fn new(
        setting: &'a Setting,
        variation: Variation<'a>,
        examines: bool,
        recorder: &'a Recorder,
    ) -> Self {
        TrialEngine {
            setting,
            variation,
            examines,
            recorder,
            jobs: RefCell::default(),
            early_warnings: RefCell::default(),
        }
    }

    pub fn into_seen(self) -> Seen {
        Seen {
            jobs: self.jobs.into_inner(),
            early_warnings: self.early_warnings.into_inner(),
            late_warnings: self.recorder.take_warnings(),
        }
    }

    /// An engine whose tasks have all of the user's variables. It is not for running jobs.
    fn ordinary_engine(&self) -> LocalEngine {
        LocalEngine::new(self.setting.request.scratch, self.setting.request.settings.clone())
    }

    fn engine_for(&self, change: &Change, hooks: Arc<dyn Hooks>) -> LocalEngine {
        let Setting { request, environment, .. } = self.setting;
        let offered = self.variation.variables.unwrap_or(&environment.withheld);
        let environment =
            Some(environment.with(if change.has_own_variables { offered } else { &[] }));
        LocalEngine::new(
            request.scratch,
            Settings { hooks, environment, ..request.settings.clone() },
        )
    }

    /// The change for the job of this name, and the job with the parts of it that are a matter of
    /// flags.
    fn changed(&self, name: &str, job: &Job, mentioned: &Mentioned) -> (&'a Change, Job) {
        let mut job = job.clone();
        if self.setting.ships_mentioned_files {
            job.files.extend_from_slice(&mentioned.relative);
        }
        if let Some((only, baseline)) = self.variation.only
            && only != name
        {
            // The subject has given every job the reducers of the change.
            if let Some(plain) = baseline.first_round_of(name) {
                job.properties.set(REDUCERS, plain.reducers());
            }
            return (&PLAIN, job);
        }
        let change = self.variation.change;
        if change.ships_mentioned_files && !self.setting.ships_mentioned_files {
            job.files.extend_from_slice(&mentioned.relative);
        }
        if change.leaves_out_combiner() {
            job.combiner = None;
        }
        if change.merges_reducers
            && matches!(job.reducers(), Ok(2..))
            && !users_roles(&job).is_empty()
        {
            job.properties.set(REDUCERS, 1);
        }
        (change, job)
    }

    /// `rows` are those of the job's plain run, for which `hooks` were used.
    fn examine(&self, job: &Job, rows: Option<&Rows>, hooks: &TrialHooks) -> Result<Examination> {
        let examiner = Arc::new(Examiner::new(
            self.setting.sample.clone(),
            hooks.drawn().to_vec(),
            job,
            users_roles(job),
        ));
        if job.reducers()? == 0 {
            let lines = rows.into_iter().flat_map(Rows::iter).map(Row::without_added_tab);
            examiner.read_mapper_lines(&Vec::from_iter(lines), Destination::Part);
            return Ok(examiner.examination());
        }
        let folder = TempDir::with_prefix_in("experiments-", self.setting.request.scratch)?;
        let output = paths::text(&folder.path().join("output"))?.to_owned();
        let mut job = Job { output, ..job.clone() };
        job.properties.set(REDUCERS, 1);
        // The experiments have had their turn by the time that the reducer fails, if it does.
        let _ = self.engine_for(&PLAIN, examiner.clone()).run(&job, &Silent);
        Ok(examiner.examination())
    }
}

impl Engine for TrialEngine<'_> {
    /// A pipeline imports the files of all its jobs at once, so the sample can weigh them together.
    fn import(&self, files: &[InputFile], kept: Option<&str>) -> Result<Vec<String>> {
        self.early_warnings.replace(self.recorder.take_warnings());
        let uris = match self.setting.imported.get() {
            Some(uris) => uris.clone(),
            None => self.ordinary_engine().import(files, kept)?,
        };
        let mut as_listed = Vec::new();
        for (file, uri) in files.iter().zip(&uris) {
            as_listed.push(InputFile::new(paths::local(uri)?.into(), file.len));
        }
        self.setting.sample.allot(&as_listed);
        Ok(self.setting.imported.get_or_init(|| uris).clone())
    }

    fn defaults(&self, _: u64) -> Properties {
        Properties::default()
    }

    /// A program that is not shipped is to be a finding, so it must not be refused here.
    fn check(&self, job: &Job) -> Result<()> {
        let mut job = job.clone();
        job.files.extend(unshipped::find(&job, self.setting.request.home).relative);
        self.ordinary_engine().check(&job)
    }

    fn run(&self, job: &Job, _: &dyn Events) -> Result<Counters> {
        let name =
            self.recorder.step.lock().unwrap().take().unwrap_or_else(|| job.name().to_owned());
        let mentioned = unshipped::find(job, self.setting.request.home);
        let (change, changed) = self.changed(&name, job, &mentioned);
        let hooks = Arc::new(TrialHooks::new(
            change.trial,
            self.setting.sample.clone(),
            self.variation.searches,
        ));
        let outcome = self.engine_for(change, hooks.clone()).run(&changed, &Silent);

        let is_users = !users_roles(job).is_empty();
        let mut rows = None;
        if is_users && outcome.is_ok() && job.round().is_none_or(|round| round <= KEPT_ROUNDS) {
            rows = Some(Rows::read(job.output.as_ref())?);
        }
        let mut jobs = self.jobs.borrow_mut();
        let mut examination = Examination::default();
        if self.examines && is_users && jobs.iter().all(|earlier| earlier.name != name) {
            examination = self.examine(&changed, rows.as_ref(), &hooks)?;
        }
        jobs.push(SeenJob {
            name,
            job: job.clone(),
            capabilities: hooks.offered_capabilities(),
            mentioned,
            counters: outcome.as_ref().ok().cloned(),
            rows,
            examination,
        });
        outcome
    }
}
