//! The local engine's side of the `Engine` trait.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use anyhow::{Context, Result};
use host::programs;
use job::properties::{LOCAL_BLOCK_SIZE, MAPPERS, MIN_SPLIT_SIZE, REDUCERS};
use job::{Counters, Engine, Events, InputFile, Job, Properties, SideBySide, Stream, paths};

use crate::budget::Budget;
use crate::input::MIN_SPLIT_BYTES;
use crate::names::shown;
use crate::plan::Plan;
use crate::program;
use crate::run::Runner;
use crate::settings::Settings;
use crate::slots::Slots;

/// A pipeline gets another reducer for each this many bytes of input, while there are slots.
const MIN_REDUCER_BYTES: u64 = 4 << 20;
/// Large splits let a mapper combine more. The limit bounds how long one core works alone.
const MAX_SPLIT_BYTES: u64 = 512 << 20;

pub struct LocalEngine {
    scratch: PathBuf,
    settings: Settings,
    budget: Budget,
    slots: Slots,
    jobs_begun: AtomicUsize,
}

impl LocalEngine {
    /// `scratch` is a private folder, which the caller removes afterwards.
    pub fn new(scratch: &Path, settings: Settings) -> LocalEngine {
        let budget = settings.budget();
        LocalEngine {
            scratch: scratch.to_owned(),
            budget,
            slots: Slots::new(budget.slots()),
            settings,
            jobs_begun: AtomicUsize::new(0),
        }
    }

    fn next_runner(&self) -> Runner<'_> {
        Runner {
            scratch: &self.scratch,
            settings: &self.settings,
            budget: self.budget,
            slots: &self.slots,
            is_cancelled: None,
            job_number: self.jobs_begun.fetch_add(1, Ordering::Relaxed) + 1,
        }
    }

    /// The URI under which a job can read `file`.
    fn import_file(&self, file: &InputFile) -> Result<String> {
        let mut path = std::path::absolute(&file.path)?;
        if paths::is_hidden(&path) || path.to_str().is_none() {
            path = self.link_under_plain_name(&path)?;
        }
        Ok(format!("file://{}", paths::text(&path)?))
    }

    /// A link to `file` under a name that a job can hold and that is not skipped as hidden.
    fn link_under_plain_name(&self, file: &Path) -> Result<PathBuf> {
        let link = tempfile::tempdir_in(&self.scratch)?.keep().join(paths::plain_name(0, file));
        symlink(file, &link).with_context(|| format!("cannot link to {}", shown(file)))?;
        Ok(link)
    }
}

impl Engine for LocalEngine {
    fn import(&self, files: &[InputFile], _kept: Option<&str>) -> Result<Vec<String>> {
        files.iter().map(|file| self.import_file(file)).collect()
    }

    fn defaults(&self, input_bytes: u64) -> Properties {
        let slots = self.budget.slots() as u64;
        // Every slot gets the same number of map tasks, so that all finish at about the same time.
        let tasks_per_slot = input_bytes.div_ceil(slots * MAX_SPLIT_BYTES).max(1);
        let mut properties = Properties::default();
        properties.set(MAPPERS, slots * tasks_per_slot);
        properties.set(MIN_SPLIT_SIZE, MIN_SPLIT_BYTES);
        properties.set(LOCAL_BLOCK_SIZE, MAX_SPLIT_BYTES);
        properties.set(REDUCERS, input_bytes.div_ceil(MIN_REDUCER_BYTES).clamp(1, slots));
        properties
    }

    fn check(&self, job: &Job) -> Result<()> {
        let search_path = self.settings.search_path()?;
        for command in Plan::new(job)?.commands() {
            let name = command.program();
            let in_task_folder = Path::new(name.trim_start_matches("./"));
            let is_shipped = job.shipped().any(|item| in_task_folder.starts_with(&item.link));
            if !is_shipped && programs::find_executable(name, &search_path).is_none() {
                return Err(program::not_found(command));
            }
        }
        Ok(())
    }

    fn run(&self, job: &Job, events: &dyn Events) -> Result<Counters> {
        self.next_runner().run(job, None, events)
    }

    fn side_by_side(&self) -> Option<&dyn SideBySide> {
        Some(self)
    }

    fn run_on_stream(&self, job: &Job, rest: Stream, events: &dyn Events) -> Result<Counters> {
        self.next_runner().run(job, Some(rest), events)
    }
}

impl SideBySide for LocalEngine {
    fn most_jobs(&self) -> usize {
        self.budget.slots()
    }

    fn run_beside(
        &self,
        job: &Job,
        is_cancelled: &AtomicBool,
        events: &dyn Events,
    ) -> Result<Counters> {
        let budget = self.budget.beside_other_jobs();
        Runner { budget, is_cancelled: Some(is_cancelled), ..self.next_runner() }
            .run(job, None, events)
    }
}
