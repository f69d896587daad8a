//! Whether a command that has ended has failed its task, and what is said if so.

use std::fmt;
use std::os::unix::process::ExitStatusExt;

use anyhow::Error;
use job::properties::TIMEOUT;
use job::{Command, Complaint, TaskId};
use protocol::text::printable_lines;
use rustix::process::Signal;

use super::attempt::Task;
use crate::names::shown;
use crate::process::{Hang, Outcome};
use crate::program::Program;
use crate::streaming::Role;

/// How the problem starts of a command that has ended by itself, and so may have said why.
const EXITED: &str = "failed with exit status";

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
            Some(code) => format!("{EXITED} {code}"),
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
    /// A [`CommandFailed`] whose first line is the likeliest cause, and that goes on with all that
    /// may help to find the true one. `stderr` has the command's last lines.
    pub fn to_error(&self, problem: &str, stderr: &[String]) -> Error {
        let Failure { task, role, command, program } = *self;
        let workspace = task.job.workspace;
        let declaring = workspace.declaring_program(command, &task.job.plan.job.env);
        let is_built_in = declaring.is_some_and(|program| program.is_built_in());
        let has_exited = problem.starts_with(EXITED);
        let complaint = if is_built_in && has_exited {
            Complaint::find(command.program(), stderr)
        } else {
            None
        };
        let notes = [program.diagnosis(&workspace.search_path), full_disk(task)];

        let mut details = format!("\n  task:    {}", task.id);
        let (mut message, log) = match &complaint {
            // Tabmill's own executables say all that there is to say.
            Some(Complaint { cause, earlier }) => {
                details += &format!(", whose {role} {problem}");
                (cause.join("\n"), &earlier[..])
            }
            None => {
                let first_line = first_line(role, problem, stderr, &notes);
                // The command's very last line need not stand twice.
                let rest = stderr
                    .split_last()
                    .filter(|(last, _)| first_line.ends_with(&format!(": {last}")));
                (first_line, rest.map_or(stderr, |(_, earlier)| earlier))
            }
        };
        message += &details;
        let mut add = |label: &str, text: &str| message += &format!("\n  {label} {text}");
        add("command:", &printable_lines(&command.to_string()));
        if let Some(split) = task.job.split_of(task.id) {
            add("input:  ", &split.to_string());
        }
        for note in notes.iter().flatten().skip(usize::from(complaint.is_none())) {
            add("note:   ", note);
        }
        if !log.is_empty() {
            add("stderr:", &format!("\n    {}", log.join("\n    ")));
        }
        Error::new(CommandFailed { task: task.id, role, is_built_in, message })
    }
}

/// The problem of a user's command, with its cause: the first note, or else the command's last
/// words, where Python and most other programs put their error.
fn first_line(role: Role, problem: &str, stderr: &[String], notes: &[Option<String>]) -> String {
    let is_unindented = |line: &&String| line.starts_with(|c: char| !c.is_whitespace());
    let has_exited = problem.starts_with(EXITED);
    let last_words = if has_exited { stderr.iter().rfind(is_unindented) } else { None };
    match notes.iter().flatten().next().or(last_words) {
        Some(cause) => format!("the {role} {problem}: {cause}"),
        None => format!("the {role} {problem}"),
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
