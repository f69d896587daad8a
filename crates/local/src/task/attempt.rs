//! What belongs to one attempt at a task, and counts only if the attempt succeeds.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64};

use anyhow::{Context, Result};
use job::{Counters, TaskId};

use super::running_job::RunningJob;
use crate::assembly::Piece;
use crate::budget::Share;
use crate::folders::Folders;
use crate::names::shown;
use crate::streaming::Role;

pub struct Task<'a> {
    pub job: &'a RunningJob<'a>,
    pub id: TaskId,
    /// The number of this attempt, from 0.
    pub attempt: u32,
    pub share: Share,
    pub folders: Folders,
    /// Rises whenever one of the task's commands reads or writes. A mapper that waits for a busy
    /// combiner is thus not taken for hung.
    pub activity: AtomicU64,
    /// Whether a process that a command left running might yet write to the folders.
    pub may_have_strays: AtomicBool,
    /// What it writes aside for the job's assembly.
    pub piece: Mutex<Option<Piece>>,
    counters: Mutex<Counters>,
}

impl<'a> Task<'a> {
    pub fn new(job: &'a RunningJob<'a>, id: TaskId, attempt: u32, share: Share) -> Result<Self> {
        let spare = job.state.spare_folders.lock().unwrap().pop();
        let folders = match spare {
            Some(folders) => folders,
            None => Folders::new(job.workspace, job.output)?,
        };
        Ok(Task {
            job,
            id,
            attempt,
            share,
            folders,
            activity: AtomicU64::new(0),
            may_have_strays: AtomicBool::new(false),
            piece: Mutex::default(),
            counters: Mutex::default(),
        })
    }

    /// Moves what the task wrote into the job's output. Clean folders pass to a later task.
    pub fn commit(self) -> Result<()> {
        let Task { job, id, folders, may_have_strays, piece, .. } = self;
        if let Some(assembly) = job.state.assembly.get() {
            let destination = if job.outlet.is_some() { "to stdout" } else { "the result" };
            assembly
                .finish(id.number(), piece.into_inner().unwrap())
                .with_context(|| format!("cannot write {destination}"))?;
        }
        folders
            .move_output_to(job.output)
            .with_context(|| format!("cannot write {}", shown(&job.plan.job.output)))?;
        if !may_have_strays.into_inner() && folders.are_as_new() {
            job.state.spare_folders.lock().unwrap().push(folders);
        }
        Ok(())
    }

    /// The task's number among the map tasks or among the reduce tasks.
    pub fn number(&self) -> usize {
        let (TaskId::Map(number) | TaskId::Reduce(number)) = self.id;
        number
    }

    /// Adds to one of the counters that Hadoop keeps by itself.
    pub fn count(&self, name: &str, amount: u64) {
        self.counters.lock().unwrap().add(Counters::FRAMEWORK, name, amount as i64);
    }

    pub fn count_input(&self, role: Role, records: u64) {
        self.count(&role.counter("input"), records);
    }

    pub fn count_output(&self, role: Role, records: u64) {
        self.count(&role.counter("output"), records);
    }

    /// Adds the counters that a command has reported.
    pub fn add_counters(&self, reported: &Counters) {
        self.counters.lock().unwrap().add_all(reported);
    }

    /// Returns the counters so far, and leaves none.
    pub fn take_counters(&self) -> Counters {
        std::mem::take(&mut self.counters.lock().unwrap())
    }
}
