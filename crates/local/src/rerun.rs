//! Hands a task that has failed the job to the hooks, which may run it again on other input.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use anyhow::{Error, Result, bail};
use job::{Command, Job, Silent, TaskId};

use crate::budget::{Budget, Share};
use crate::hooks::{FailedTask, Record, WriteInput};
use crate::process::{Sink, Stdin};
use crate::streaming::{Input, Pair, Role, Stage};
use crate::task::{
    CommandFailed, Invocation, Partition, RunningJob, SplitInput, State, Task, environment, reduce,
};

pub enum TaskInput<'a> {
    Split(SplitInput<'a>),
    Partition(Partition<'a>),
}

/// Adds what the hooks have to say to the failure of a user's command in this role. `input_of` gives
/// that command's input in the task with a number.
pub fn explain<'a>(
    mut error: Error,
    job: &'a RunningJob<'a>,
    role: Role,
    budget: Budget,
    input_of: impl Fn(usize) -> Option<TaskInput<'a>>,
) -> Error {
    let Some(failed) = error.downcast_mut::<CommandFailed>() else { return error };
    // A built-in command says by itself what is wrong with its input.
    if failed.role == role
        && !failed.is_built_in
        && !job.is_cancelled()
        && let Some(stage) = job.plan.stage(role)
        && let Some(command) = stage.worker.command()
        && let Some(input) = input_of(failed.task.number())
    {
        let task = Rerun {
            // The job's own state kills every child by now, and its events would show every log.
            job: &RunningJob { events: &Silent, state: State::default(), ..*job },
            id: failed.task,
            stage,
            command,
            input,
            share: budget.share(1),
        };
        failed.message += &job.settings.hooks.explain_failure(&task);
    }
    error
}

struct Rerun<'a> {
    job: &'a RunningJob<'a>,
    id: TaskId,
    stage: &'a Stage<'a>,
    command: &'a Command,
    input: TaskInput<'a>,
    share: Share,
}

impl FailedTask for Rerun<'_> {
    fn job(&self) -> &Job {
        self.job.plan.job
    }

    fn role(&self) -> Role {
        self.stage.role
    }

    fn command(&self) -> &Command {
        self.command
    }

    fn each_record(&self, visit: &mut dyn FnMut(Record) -> Result<()>) -> Result<()> {
        let mut line = Vec::new();
        let mut visit_pair = |subject: &[u8], pair: Pair| {
            line.clear();
            self.stage.input.write(pair, &mut line)?;
            visit(Record { subject, line: &line })
        };
        match &self.input {
            TaskInput::Split(split) => {
                split.clone().each(|_, pair| visit_pair(split.text(&pair), pair))?
            }
            TaskInput::Partition(partition) => {
                partition.each(|_, pair| visit_pair(reduce::group_key(&pair), pair))?
            }
        };
        Ok(())
    }

    fn locate(&self, record: u64) -> Result<String> {
        match &self.input {
            TaskInput::Split(split) => split.locate(record),
            TaskInput::Partition(_) => bail!("sorted records are in no file"),
        }
    }

    fn fails_on(&self, input: WriteInput, deadline: Instant) -> Result<bool> {
        let task = Task::new(self.job, self.id, 0, self.share)?;
        let invocation = Invocation {
            task: &task,
            role: self.stage.role,
            command: self.command,
            variables: Vec::new(),
            stored_file: None,
            deadline: Some(deadline),
        };
        let feed = |stdin: &mut Stdin| {
            let mut stdin = BufWriter::new(stdin);
            input(&mut stdin)?;
            Ok(stdin.flush()?)
        };
        let discard = Sink::File(File::options().write(true).open("/dev/null")?);
        match invocation.run(feed, discard) {
            Ok(()) => Ok(false),
            Err(error) if error.is::<CommandFailed>() => Ok(true),
            Err(error) => Err(error),
        }
    }

    fn environment(&self, output: &Path) -> Vec<(String, String)> {
        environment::of_task(self.job, self.id, 0, output)
    }

    fn temporary_folder(&self) -> &Path {
        &self.job.workspace.scratch
    }

    fn move_shipped_files(&self, to: &Path) -> io::Result<()> {
        self.job.workspace.move_shipped_files(to)
    }
}
