//! The engine's settings, and its side of the `Engine` trait.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use anyhow::{Context, Result};
use host::Outlet;
use host::programs;
use job::properties::{LOCAL_BLOCK_SIZE, MAPPERS, MIN_SPLIT_SIZE, REDUCERS};
use job::{Counters, Engine, Events, InputFile, Job, Properties, paths};

use crate::plan::Plan;
use crate::trial::Trial;
use crate::{budget, process};

/// With less than this, a task is over before another has started.
pub const MIN_SPLIT_BYTES: u64 = 1 << 20;
const MIN_REDUCER_BYTES: u64 = 4 << 20;
/// Large splits let a mapper combine more. The limit bounds how long one core works alone.
const MAX_SPLIT_BYTES: u64 = 512 << 20;

#[derive(Clone, Default)]
pub struct Settings {
    /// The most tasks at once. By default, the usable cores.
    pub threads: Option<usize>,
    /// For the engine and its tasks together. By default, a share of the machine's memory.
    pub memory: Option<usize>,
    /// A folder of executables that commands find before those on `PATH`.
    pub tools: Option<PathBuf>,
    pub task_order: TaskOrder,
    /// Whether to use the capabilities that executables declare. They give the same rows as Hadoop
    /// does, but not the same number of tasks and parts.
    pub uses_declarations: bool,
    /// Where the tasks of a job that is to be printed may write.
    pub outlet: Option<Arc<Outlet>>,
    /// Whether a command that fails may be run again, to find the input to blame.
    pub finds_bad_record: bool,
    pub trial: Option<Trial>,
}

impl Settings {
    /// What a command gets when as many tasks run as can.
    pub fn task_memory(&self) -> usize {
        let memory = self.memory();
        budget::share(memory, budget::slots(memory, self.threads())).command
    }

    fn threads(&self) -> usize {
        self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
    }

    fn memory(&self) -> usize {
        self.memory.unwrap_or_else(budget::default_memory)
    }
}

/// How map tasks are numbered, and so the parts of a map-only job.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum TaskOrder {
    /// As Hadoop does.
    #[default]
    LongestFirst,
    AsInput,
}

pub struct LocalEngine {
    pub(crate) scratch: PathBuf,
    pub(crate) threads: usize,
    pub(crate) memory: usize,
    pub(crate) tools: Option<PathBuf>,
    pub(crate) task_order: TaskOrder,
    pub(crate) uses_declarations: bool,
    pub(crate) outlet: Option<Arc<Outlet>>,
    pub(crate) finds_bad_record: bool,
    pub(crate) trial: Option<Trial>,
    pub(crate) jobs_begun: AtomicUsize,
}

impl LocalEngine {
    /// `scratch` is a private folder, which the caller removes afterwards.
    pub fn new(scratch: &Path, settings: Settings) -> LocalEngine {
        LocalEngine {
            scratch: scratch.to_owned(),
            threads: settings.threads(),
            memory: settings.memory(),
            tools: settings.tools,
            task_order: settings.task_order,
            uses_declarations: settings.uses_declarations,
            outlet: settings.outlet,
            finds_bad_record: settings.finds_bad_record,
            trial: settings.trial,
            jobs_begun: 0.into(),
        }
    }

    /// A link to `file` under a name that a job can hold and that is not skipped as hidden.
    fn link_under_plain_name(&self, file: &Path) -> Result<PathBuf> {
        let link = tempfile::tempdir_in(&self.scratch)?.keep().join(paths::plain_name(0, file));
        symlink(file, &link).with_context(|| format!("cannot link to {}", file.display()))?;
        Ok(link)
    }
}

impl Engine for LocalEngine {
    fn import(&self, files: &[InputFile]) -> Result<Vec<String>> {
        let import = |file: &InputFile| {
            let mut file = std::path::absolute(&file.path)?;
            if paths::is_hidden(&file) || file.to_str().is_none() {
                file = self.link_under_plain_name(&file)?;
            }
            Ok(format!("file://{}", paths::text(&file)?))
        };
        files.iter().map(import).collect()
    }

    fn defaults(&self, input_bytes: u64) -> Properties {
        let tasks = budget::slots(self.memory, self.threads) as u64;
        let rounds = input_bytes.div_ceil(tasks * MAX_SPLIT_BYTES).max(1);
        let mut properties = Properties::default();
        properties.set(MAPPERS, tasks * rounds);
        properties.set(MIN_SPLIT_SIZE, MIN_SPLIT_BYTES);
        properties.set(LOCAL_BLOCK_SIZE, MAX_SPLIT_BYTES);
        properties.set(REDUCERS, input_bytes.div_ceil(MIN_REDUCER_BYTES).clamp(1, tasks));
        properties
    }

    fn check(&self, job: &Job) -> Result<()> {
        let search_path = programs::search_path(self.tools.as_deref())?;
        let is_found = |program: &str| {
            job.shipped()
                .any(|item| Path::new(program.trim_start_matches("./")).starts_with(&item.link))
                || programs::find_executable(program, &search_path).is_some()
        };
        let plan = Plan::new(job, self.trial)?;
        let missing = plan.commands().find(|command| !is_found(command.program()));
        missing.map_or(Ok(()), |command| Err(process::not_found(command)))
    }

    fn run(&self, job: &Job, events: &dyn Events) -> Result<Counters> {
        crate::run::run_job(self, job, events)
    }
}
