//! One attempt at a task: its counters, and how its commands start.

use std::process;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64};

use anyhow::{Context, Result};
use job::{Counters, TaskId};
use protocol::frames;
use protocol::task::MEMORY_VARIABLE;

use crate::budget::Share;
use crate::environment;
use crate::folders::Folders;
use crate::input::Split;
use crate::process::Program;
use crate::run::Shared;
use crate::streaming::Role;

pub struct Task<'a> {
    pub shared: &'a Shared<'a>,
    pub id: TaskId,
    /// The input of a map task.
    pub split: Option<&'a Split>,
    pub share: Share,
    /// They join the job's only if the task succeeds.
    pub counters: Mutex<Counters>,
    /// From 0.
    pub attempt: u32,
    /// Rises whenever one of its commands reads or writes.
    pub activity: AtomicU64,
    pub folders: Folders,
    /// Whether a process that it left might yet write to its folders.
    pub may_have_strays: AtomicBool,
}

impl<'a> Task<'a> {
    pub fn new(shared: &'a Shared<'a>, id: TaskId, attempt: u32, share: Share) -> Result<Task<'a>> {
        let spare = shared.spare_folders.lock().unwrap().pop();
        let folders = spare.map_or_else(|| Folders::new(shared.workspace, &shared.output), Ok)?;
        let split = if let TaskId::Map(number) = id { shared.splits.get(number) } else { None };
        let (counters, activity, may_have_strays) = Default::default();
        Ok(Task { shared, id, split, share, counters, attempt, activity, folders, may_have_strays })
    }

    pub fn commit(self) -> Result<()> {
        let Task { shared, folders, may_have_strays, .. } = self;
        folders
            .move_output_to(&shared.output)
            .with_context(|| format!("cannot write {}", shared.plan.job.output))?;
        if !may_have_strays.into_inner() && folders.are_as_new() {
            shared.spare_folders.lock().unwrap().push(folders);
        }
        Ok(())
    }

    pub fn number(&self) -> usize {
        self.id.parts().1
    }

    /// Adds to one of the counters that Hadoop keeps by itself.
    pub fn count(&self, name: &str, amount: u64) {
        self.counters.lock().unwrap().add(Counters::FRAMEWORK, name, amount as i64);
    }

    pub fn count_records(&self, role: Role, direction: &str, amount: u64) {
        self.count(&role.counter(direction), amount);
    }

    /// A command, ready to start in the task's folder with the task's environment.
    pub fn prepare(&self, role: Role, program: &Program, arguments: &[String]) -> process::Command {
        let folder = &self.folders.working;
        let path = folder.join(&program.path);
        let mut command = process::Command::new(if program.needs_shell() {
            "/bin/sh".as_ref()
        } else {
            path.as_path()
        });
        command.args(program.needs_shell().then_some(&path)).args(arguments).current_dir(folder);
        let memory = if role == Role::Combiner { self.share.combiner } else { self.share.command };
        command.env(MEMORY_VARIABLE, memory.to_string());
        command.env_remove(frames::VARIABLE);
        if role == Role::Mapper
            && self.shared.plan.hints.framed_input
            && self.shared.deadline.is_none()
        {
            command.env(frames::VARIABLE, "1");
        }
        command.env("PWD", folder).env("PATH", &self.shared.workspace.search_path);
        command.envs(environment::of(self)).envs(self.shared.plan.job.env.iter().cloned());
        command.env("TMPDIR", &self.folders.temporary);
        command
    }
}
