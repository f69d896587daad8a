//! Whether a command that has ended has failed its task, and what is said if so.

use std::fmt;
use std::os::unix::process::ExitStatusExt;

use anyhow::Error;
use job::properties::TIMEOUT;
use job::{Command, TaskId};
use protocol::text::printable_lines;
use rustix::process::Signal;

use super::attempt::Task;
use crate::names::shown;
use crate::process::{Hang, Outcome};
use crate::program::Program;
use crate::streaming::Role;

/// The error for a mapper, combiner or reducer that has failed its task.
#[derive(Debug)]
pub struct CommandFailed {
    pub(crate) task: TaskId,
    pub role: Role,
    /// Whether the command is one of Tabmill's own executables.
    pub is_built_in: bool,
    pub(crate) message: String,
}

impl fmt::Display for CommandFailed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for CommandFailed {}

/// What the command did wrong, as words to follow "the mapper". `None` if it has succeeded.
pub fn problem(task: &Task, role: Role, outcome: &Outcome) -> Option<String> {
    let tolerance = &task.job.plan.tolerance;
    let status = outcome.status;
    if let Some(hang) = outcome.hang {
        return Some(describe_hang(hang));
    }
    if status.signal() == Some(Signal::XFSZ.as_raw()) {
        let output = match task.job.outlet {
            Some(_) => "stdout".to_owned(),
            None => shown(&task.job.plan.job.output),
        };
        return Some(format!(
            "wrote a file beyond the limit on their size, for {output}; raise `ulimit -f`"
        ));
    }
    if !status.success() && !tolerance.any_exit_status {
        return Some(match status.code() {
            Some(code) => format!("failed with exit status {code}"),
            None => format!("was killed by {status}"),
        });
    }
    let may_stop_early = role == Role::Mapper
        && tolerance.mapper_stops_after.is_some_and(|enough| outcome.lines_written >= enough);
    if outcome.left_input_unread && !may_stop_early {
        let problem = "exited before the end of its input, which fails a task in Hadoop; \
                       make it read the rest, as `cat > /dev/null` would";
        return Some(problem.to_owned());
    }
    None
}

fn describe_hang(hang: Hang) -> String {
    match hang {
        Hang::Silent(limit) => format!(
            "was stopped after it neither read, wrote nor reported for {limit:?}; \
             raise {TIMEOUT}, or write `reporter:status:TEXT` to stderr now and then"
        ),
        Hang::OutputKeptOpen => "ended, but left a process that keeps its output open; \
                                 make it wait for that process, or redirect it"
            .to_owned(),
    }
}

/// A command that has failed.
pub struct Failure<'a> {
    pub task: &'a Task<'a>,
    pub role: Role,
    pub command: &'a Command,
    pub program: &'a Program,
}

impl Failure<'_> {
    /// A [`CommandFailed`] that names the `problem` and all that may help to find its cause.
    pub fn to_error(&self, problem: &str, stderr: &str) -> Error {
        let Failure { task, role, command, program } = *self;
        let workspace = task.job.workspace;
        let mut message = format!("the {role} {problem}");
        let mut add = |label: &str, text: &str| message += &format!("\n  {label} {text}");
        add("task:   ", &task.id.to_string());
        add("command:", &printable_lines(&command.to_string()));
        if let Some(split) = task.job.split_of(task.id) {
            add("input:  ", &split.to_string());
        }
        if let Some(note) = program.diagnosis(&workspace.search_path) {
            add("note:   ", &note);
        }
        if let Some(note) = full_disk(task) {
            add("note:   ", &note);
        }
        if !stderr.is_empty() {
            message += &format!("\n  stderr: {stderr}");
        }
        let declaring = workspace.declaring_program(command, &task.job.plan.job.env);
        let is_built_in = declaring.is_some_and(|program| program.is_built_in());
        Error::new(CommandFailed { task: task.id, role, is_built_in, message })
    }
}

/// A note if one of the task's disks is full, since a command may not say why it failed.
fn full_disk(task: &Task) -> Option<String> {
    let folders = [task.job.workspace.path(), task.folders.output()];
    let full = folders.into_iter().find(|&folder| {
        rustix::fs::statvfs(folder).is_ok_and(|disk| disk.f_blocks > 0 && disk.f_bavail == 0)
    })?;
    Some(format!("the disk of {} is full; free some space, or {}", shown(full), job::ANOTHER_PLACE))
}
