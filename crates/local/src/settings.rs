//! What the engine's caller chooses, for all jobs of a run.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use host::{Outlet, programs};

use crate::budget::Budget;
use crate::hooks::Hooks;

/// By default, a job runs as it would on Hadoop.
#[derive(Clone)]
pub struct Settings {
    /// The most tasks at once. By default, the usable cores.
    pub threads: Option<usize>,
    /// Bytes for the engine and its tasks together. By default, a share of the machine's memory.
    pub memory: Option<usize>,
    /// A folder of executables that commands find before those on `PATH`.
    pub tools: Option<PathBuf>,
    /// The variables that commands inherit. By default, those of this process.
    pub environment: Option<BTreeMap<OsString, OsString>>,
    pub task_order: TaskOrder,
    /// Whether to use the capabilities that executables declare. They give the same rows as Hadoop
    /// does, but not the same number of tasks and parts.
    pub uses_declarations: bool,
    /// Where the tasks of a job that is to be printed may write.
    pub outlet: Option<Arc<Outlet>>,
    pub hooks: Arc<dyn Hooks>,
    pub played_cluster: Option<PlayedCluster>,
}

/// A cluster that this machine plays. Tasks are told the names that they would be told there.
#[derive(Clone)]
pub struct PlayedCluster {
    /// The first number in the id of each job.
    pub id: u128,
    /// The folder that plays the cluster's file system.
    pub root: PathBuf,
    /// The scheme and the authority of that file system, such as `hdfs://localhost:9000`.
    pub uri: String,
}

/// How map tasks are numbered, and so the parts of a map-only job.
#[derive(Clone, Copy, PartialEq)]
pub enum TaskOrder {
    /// The task with the longest split comes first, as on Hadoop.
    LongestFirst,
    AsInput,
}

struct NoHooks;

impl Hooks for NoHooks {}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            threads: None,
            memory: None,
            tools: None,
            environment: None,
            task_order: TaskOrder::LongestFirst,
            uses_declarations: false,
            outlet: None,
            hooks: Arc::new(NoHooks),
            played_cluster: None,
        }
    }
}

impl Settings {
    /// The memory that a command gets when as many tasks run as can.
    pub fn task_memory(&self) -> usize {
        let budget = self.budget();
        budget.share(budget.slots()).command
    }

    /// How many tasks that is.
    pub fn slots(&self) -> usize {
        self.budget().slots()
    }

    /// What follows `job_` in the id of an engine's job. Its jobs are numbered from 1.
    pub fn job_id(&self, number: usize) -> String {
        match &self.played_cluster {
            Some(cluster) => format!("{}_{number:04}", cluster.id),
            None => format!("local{}_{number:04}", std::process::id()),
        }
    }

    /// How many inputs may be unpacked at once, before any job runs.
    pub fn staging_threads(&self) -> usize {
        self.budget().decoders()
    }

    pub(crate) fn inherited_variable(&self, name: &str) -> Option<OsString> {
        match &self.environment {
            Some(variables) => variables.get(OsStr::new(name)).cloned(),
            None => std::env::var_os(name),
        }
    }

    /// The `PATH` of the commands.
    pub(crate) fn search_path(&self) -> Result<OsString> {
        programs::search_path_from(self.tools.as_deref(), self.inherited_variable("PATH"))
    }

    pub(crate) fn budget(&self) -> Budget {
        Budget::new(self.memory, self.threads)
    }
}
