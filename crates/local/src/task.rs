//! One attempt at a task: its folders and its counters.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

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
    /// From 0.
    pub attempt: u32,
    /// What it writes here joins the job's output only if it succeeds.
    pub output: PathBuf,
    /// Rises whenever one of its commands reads or writes.
    pub activity: AtomicU64,
    folder: TempFolder,
}

impl<'a> Task<'a> {
    pub fn new(shared: &'a Shared<'a>, id: TaskId, attempt: u32, share: Share) -> Result<Task<'a>> {
        let prepare = || {
            let folder = TempFolder::new(shared.workspace.path(), "task-")?;
            let split = if let TaskId::Map(number) = id { shared.splits.get(number) } else { None };
            let output = shared.output.with_file_name(format!("{id}-{attempt}").replace(' ', "-"));
            let (counters, activity) = Default::default();
            let task =
                Task { shared, id, split, share, counters, attempt, output, activity, folder };
            shared.workspace.furnish(&task.working_folder())?;
            fs::create_dir(task.temporary_folder())?;
            io::Result::Ok(task)
        };
        let task = prepare().with_context(|| {
            format!("cannot make a folder in {}", shared.workspace.path().display())
        })?;
        fs::create_dir(&task.output)
            .with_context(|| format!("cannot create {}", task.output.display()))?;
        Ok(task)
    }

    pub fn commit(&self) -> Result<()> {
        merge_into(&self.output, &self.shared.output)
            .with_context(|| format!("cannot write {}", self.shared.plan.job.output))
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
        if role == Role::Mapper
            && self.shared.plan.hints.framed_input
            && self.shared.deadline.is_none()
        {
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

impl Drop for Task<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.output).or_else(|_| fs::remove_dir_all(&self.output));
    }
}

fn merge_into(folder: &Path, target: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let to = target.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            fs::create_dir_all(&to).and_then(|()| merge_into(&entry.path(), &to))?;
        } else {
            fs::rename(entry.path(), to)?;
        }
    }
    Ok(())
}
