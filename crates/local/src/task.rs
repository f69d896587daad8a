//! One task: its folder, its environment and its counters.

use std::fs;
use std::path::{Path, PathBuf};
use std::process;
use std::sync::Mutex;

use anyhow::{Context, Result};
use job::properties::{MAPPERS, REDUCERS};
use job::{Command, Counters, Properties, TaskId, TempFolder};
use protocol::task::{MEMORY_VARIABLE, variable_name};

use crate::budget::Share;
use crate::input::Split;
use crate::run::Shared;

pub struct Task<'a> {
    pub shared: &'a Shared<'a>,
    pub id: TaskId,
    pub share: Share,
    /// They join the job's only if the task succeeds.
    pub counters: Mutex<Counters>,
    folder: TempFolder,
}

impl<'a> Task<'a> {
    pub fn new(shared: &'a Shared<'a>, id: TaskId, share: Share) -> Result<Task<'a>> {
        let prepare = || {
            let folder = TempFolder::new(shared.workspace.path(), "task-")?;
            let task = Task { shared, id, share, counters: Mutex::default(), folder };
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

    /// `command`, ready to start in the task's folder with the task's environment.
    pub fn prepare(
        &self,
        command: &Command,
        split: Option<&Split>,
        memory: usize,
    ) -> Result<process::Command> {
        let (workspace, folder) = (self.shared.workspace, self.working_folder());
        let mut process = process::Command::new(folder.join(workspace.find_program(command)?));
        process.args(&command.words()[1..]).current_dir(&folder);
        process.env("PWD", &folder).env("PATH", &workspace.search_path);
        process.env(MEMORY_VARIABLE, memory.to_string());
        for (name, value) in self.properties(split).iter() {
            process.env(variable_name(name), value);
        }
        process.envs(self.shared.plan.job.env.iter().cloned());
        process.env("TMPDIR", self.temporary_folder());
        Ok(process)
    }

    fn properties(&self, split: Option<&Split>) -> Properties {
        let mut properties = self.shared.plan.job.properties.clone();
        properties.set(MAPPERS, self.shared.map_tasks);
        properties.set(REDUCERS, self.shared.plan.reducers);
        properties.set("mapreduce.task.partition", self.number());
        properties.set("mapreduce.task.ismap", matches!(self.id, TaskId::Map(_)));
        if let Some(first) = split.map(|split| &split.slices[0]) {
            properties.set("mapreduce.map.input.file", uri(&first.file.path));
            properties.set("mapreduce.map.input.start", first.range.start);
            properties.set("mapreduce.map.input.length", first.range.end - first.range.start);
        }
        properties
    }

    fn working_folder(&self) -> PathBuf {
        self.folder.path().join("work")
    }

    fn temporary_folder(&self) -> PathBuf {
        self.folder.path().join("tmp")
    }
}

fn uri(path: &Path) -> String {
    format!("file:{}", path.display())
}
