//! One task: its folder and its counters.

use std::fs;
use std::path::PathBuf;
use std::process;
use std::sync::Mutex;

use anyhow::{Context, Result};
use job::{Counters, TaskId, TempFolder};
use protocol::frames;
use protocol::task::MEMORY_VARIABLE;

use crate::budget::Share;
use crate::environment;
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
    folder: TempFolder,
}

impl<'a> Task<'a> {
    pub fn new(shared: &'a Shared<'a>, id: TaskId, share: Share) -> Result<Task<'a>> {
        let prepare = || {
            let folder = TempFolder::new(shared.workspace.path(), "task-")?;
            let split = if let TaskId::Map(number) = id { shared.splits.get(number) } else { None };
            let task = Task { shared, id, split, share, counters: Mutex::default(), folder };
            shared.workspace.furnish(&task.working_folder())?;
            fs::create_dir(task.temporary_folder())?;
            std::io::Result::Ok(task)
        };
        prepare().with_context(|| {
            format!("cannot make a folder in {}", shared.workspace.path().display())
        })
    }

    pub fn number(&self) -> usize {
        let (TaskId::Map(number) | TaskId::Reduce(number)) = self.id;
        number
    }

    /// Adds to one of the counters that Hadoop keeps by itself.
    pub fn count(&self, name: &str, amount: u64) {
        self.counters.lock().unwrap().add(Counters::FRAMEWORK, name, amount as i64);
    }

    /// Records that a hint let pass unseen count as 0.
    pub fn count_records(&self, role: Role, direction: &str, amount: u64) {
        let stage = ["Map", "Combine", "Reduce"][role as usize];
        self.count(&format!("{stage} {direction} records"), amount);
    }

    /// A command, ready to start in the task's folder with the task's environment.
    pub fn prepare(&self, role: Role, program: &Program, arguments: &[String]) -> process::Command {
        let folder = self.working_folder();
        let path = folder.join(&program.path);
        let mut command = process::Command::new(if program.needs_shell() {
            "/bin/sh".as_ref()
        } else {
            path.as_path()
        });
        command.args(program.needs_shell().then_some(&path)).args(arguments).current_dir(&folder);
        let memory = if role == Role::Combiner { self.share.combiner } else { self.share.command };
        command.env(MEMORY_VARIABLE, memory.to_string());
        command.env_remove(frames::VARIABLE);
        if role == Role::Mapper && self.shared.plan.hints.framed_input {
            command.env(frames::VARIABLE, "1");
        }
        command.env("PWD", &folder).env("PATH", &self.shared.workspace.search_path);
        command.envs(environment::of(self)).envs(self.shared.plan.job.env.iter().cloned());
        command.env("TMPDIR", self.temporary_folder());
        command
    }

    fn working_folder(&self) -> PathBuf {
        self.folder.path().join("work")
    }

    fn temporary_folder(&self) -> PathBuf {
        self.folder.path().join("tmp")
    }
}
