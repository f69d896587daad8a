//! What all tasks of a job share.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use job::{Event, Events, TaskId};
use protocol::capabilities::Capability;
use shuffle::Run;

use crate::assembly::Assembly;
use crate::capabilities::InUse;
use crate::folders::Folders;
use crate::input::{Extent, Split, Splits};
use crate::plan::Plan;
use crate::process::Children;
use crate::settings::Settings;
use crate::slots::Slots;
use crate::workspace::Workspace;

pub struct RunningJob<'a> {
    pub plan: &'a Plan<'a>,
    pub capabilities: &'a InUse,
    /// The input of each map task, by its number.
    pub splits: &'a Splits,
    pub workspace: &'a Workspace,
    pub settings: &'a Settings,
    pub events: &'a dyn Events,
    /// The folder that the parts go to.
    pub output: &'a Path,
    /// Whether the parts will be printed one after another, and used for nothing else.
    pub is_only_printed: bool,
    /// A file on stdout that rows may then go to instead.
    pub outlet: Option<&'a File>,
    /// The part of Hadoop's identifiers that all tasks share, such as `local123_0001`.
    pub id: &'a str,
    pub slots: &'a Slots,
    /// It is set when the job is of no more use, since one beside it has failed.
    pub cancellation: Option<&'a AtomicBool>,
    pub state: State,
}

/// What changes while the tasks run.
#[derive(Default)]
pub struct State {
    pub children: Children,
    /// Folders that tasks have left as new, for later tasks to take.
    pub spare_folders: Mutex<Vec<Folders>>,
    /// For each map task whose combiner has failed, the pairs on which it did.
    pub combiner_inputs: Mutex<BTreeMap<usize, Run>>,
    /// It is set before the last phase, if the rows of all its tasks go into one file.
    pub assembly: OnceLock<Assembly>,
    warnings_given: Mutex<BTreeSet<String>>,
}

impl RunningJob<'_> {
    /// The input of a task, if it is a map task.
    pub fn split_of(&self, task: TaskId) -> Option<Arc<Split>> {
        match task {
            TaskId::Map(number) => Some(self.splits.get(number)),
            TaskId::Reduce(_) => None,
        }
    }

    /// The name of an extent's file as a mapper is told it. As in Hadoop, it is not percent-encoded.
    pub fn uri_of(&self, extent: &Extent) -> String {
        if let Some(cluster) = &self.settings.played_cluster
            && let Ok(inside) = extent.path().strip_prefix(&cluster.root)
        {
            return format!("{}/{}", cluster.uri, inside.display());
        }
        format!("file:{}", extent.path().display())
    }

    /// Whether a task of the last phase that fails is tried again. Rows in a file that tasks share
    /// cannot be taken back for that.
    pub fn retries_last_tasks(&self) -> bool {
        let id = if self.plan.reducers == 0 { TaskId::Map(0) } else { TaskId::Reduce(0) };
        self.plan.tolerance.attempts(id) > 1
    }

    /// Stdout, if all tasks may write there at once.
    pub fn shared_outlet(&self) -> Option<&File> {
        // A task that prints may be the one with the header, which no row must come before.
        let has_no_order = self.capabilities.has(Capability::Unordered)
            && !self.capabilities.has(Capability::Printing);
        if has_no_order && !self.retries_last_tasks() { self.outlet } else { None }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancellation.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    /// Whether no more tasks are to start.
    pub fn is_stopped(&self) -> bool {
        self.is_cancelled() || self.state.children.are_stopped()
    }

    pub fn warn_once(&self, warning: &str) {
        if self.state.warnings_given.lock().unwrap().insert(warning.to_owned()) {
            self.events.send(Event::Warning(warning));
        }
    }
}
