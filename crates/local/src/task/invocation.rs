//! One run of a mapper, combiner or reducer command, in its task's folder and environment.

use std::fs::File;
use std::io::Seek;
use std::ops::ControlFlow;
use std::process;
use std::sync::atomic::Ordering;
use std::time::Instant;

use anyhow::Result;
use host::codec::COMPRESSION_RATIO;
use job::{Command, Event};
use protocol::sharing::Sharing;
use protocol::task::MEMORY_VARIABLE;

use super::attempt::Task;
use super::environment;
use super::failure::{self, Failure};
use crate::capabilities::{self, Variable};
use crate::input::Encoding;
use crate::process::{Log, Process, Sink, Stdin, Supervision};
use crate::program::Program;
use crate::streaming::Role;

pub struct Invocation<'a> {
    pub task: &'a Task<'a>,
    pub role: Role,
    pub command: &'a Command,
    /// The variables that tell the command which capabilities are in use.
    pub variables: Vec<Variable>,
    /// The file that is its stdin, if it is not to get a pipe.
    pub stored_file: Option<File>,
    /// When to kill the command if it is still running.
    pub deadline: Option<Instant>,
}

impl Invocation<'_> {
    /// Runs the command to its end, while `feed` writes its stdin. If it succeeds, its counters
    /// join the task's. If not, the error is a `CommandFailed`.
    pub fn run(
        &self,
        feed: impl FnOnce(&mut Stdin) -> Result<()> + Send,
        sink: Sink,
    ) -> Result<()> {
        let Invocation { task, role, command, .. } = *self;
        let job = task.job;
        let program = job.workspace.program(command)?;
        let failure = Failure { task, role, command, program: &program };

        let stored_start = self.stored_position();
        let process = Process::start(
            self.prepare(&program),
            self.stored_file.as_ref(),
            sink,
            &job.state.children,
            &task.activity,
        )
        .map_err(|error| failure.to_error(&format!("cannot start: {error}"), &[]))?;
        let show_line = |line: &[u8]| job.events.send(Event::TaskLog { task: task.id, line });
        let mut log = Log::new(job.plan.report_prefix.as_deref(), &show_line);
        let supervision = Supervision {
            silence: job.plan.tolerance.silence,
            may_leave_strays: !job.capabilities.is_built_in(role),
            on_tick: &|fed_bytes| self.on_tick(fed_bytes, stored_start),
        };
        let outcome = process.communicate(feed, &mut log, supervision)?;
        task.may_have_strays.fetch_or(outcome.may_have_strays, Ordering::Relaxed);

        if let Some(problem) = failure::problem(task, role, &outcome) {
            return Err(failure.to_error(&problem, &log.tail()));
        }
        log.show_held();
        task.add_counters(&log.counters);
        Ok(())
    }

    /// The command, ready to start.
    fn prepare(&self, program: &Program) -> process::Command {
        let Task { job, folders, share, .. } = self.task;
        let path = folders.working.join(&program.path);
        let mut command = if program.needs_shell() {
            let mut shell = process::Command::new("/bin/sh");
            shell.arg(path);
            shell
        } else {
            process::Command::new(path)
        };
        command.args(&self.command.words()[1..]).current_dir(&folders.working);

        if let Some(variables) = &job.settings.environment {
            command.env_clear().envs(variables);
        }
        // The job's own variables come after those that it may replace, and before the others.
        let memory = if self.role == Role::Combiner { share.combiner } else { share.command };
        command.env(MEMORY_VARIABLE, memory.to_string());
        let sharing = Sharing { tasks: share.tasks, folder: job.workspace.shipped.clone() };
        command.env(Sharing::VARIABLE, sharing.value());
        command.env("PWD", &folders.working).env("PATH", &job.workspace.search_path);
        command.envs(environment::of_task(job, self.task.id, self.task.attempt, folders.output()));
        command.envs(job.plan.job.env.iter().cloned());
        command.env("TMPDIR", &folders.temporary);
        for name in capabilities::VARIABLES {
            command.env_remove(name);
        }
        command.envs(self.variables.iter().cloned());
        command
    }

    /// How far the command has come in its stored file, whose position it shares with us.
    fn stored_position(&self) -> Option<u64> {
        self.stored_file.as_ref()?.stream_position().ok()
    }

    /// Reports the task's progress, and says whether the command may go on.
    fn on_tick(&self, fed_bytes: u64, stored_start: Option<u64>) -> ControlFlow<()> {
        let Task { job, id, .. } = *self.task;
        if self.role != Role::Combiner {
            // Progress is measured in stored bytes, which for a file that we unpack is a guess.
            let is_compressed =
                job.split_of(id).is_some_and(|split| split.first().encoding() != Encoding::Plain);
            let bytes = match self.stored_position().zip(stored_start) {
                Some((position, start)) => position.saturating_sub(start),
                None if is_compressed => fed_bytes / COMPRESSION_RATIO,
                None => fed_bytes,
            };
            job.events.send(Event::TaskProgress { task: id, bytes });
        }
        if job.is_cancelled() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }
}
