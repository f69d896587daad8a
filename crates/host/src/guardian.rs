//! A second process that cleans up if `tabmill` is killed before it can do so itself.
//!
//! The guardian reads notes from a pipe on its stdin, about the process groups that are running and
//! the rows on stdout that must not stay. The pipe closes only when `tabmill` has been killed,
//! since on any other way out it ends the guardian first.

use std::collections::HashSet;
use std::fmt;
use std::io::{self, BufRead, PipeWriter, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use rustix::process::{Pid, Signal, kill_process_group};

use crate::cleanup::{self, Guard};
use crate::mark::Mark;
use crate::stdout_file;

/// The first argument of a guardian. The second is the id of its parent.
const SUBCOMMAND: &str = "guard";

/// The writing end of the guardian's stdin. It is never closed.
static PIPE: OnceLock<PipeWriter> = OnceLock::new();

/// What the guardian is told. Each note travels as one line.
pub(crate) enum Note {
    GroupStarted(Pid),
    GroupEnded(Pid),
    /// Stdout holds rows to take back, as long as its position is this one.
    RowsPending(u64),
    RowsKept,
}

/// Starts the guardian, which runs until the guard is dropped.
pub(crate) fn start() -> io::Result<Guard> {
    let (reader, writer) = io::pipe()?;
    PIPE.get_or_init(|| writer);
    let mut command = Command::new(std::env::current_exe()?);
    // This executable may bear the name of a Hadoop command, under which it has no subcommands.
    command.arg0("tabmill");
    command.args([SUBCOMMAND, &std::process::id().to_string()]);
    // In a group of its own, it survives a signal to all of ours.
    command.process_group(0);
    command.stdin(reader).stderr(Stdio::null());
    command.stdout(stdout_file::open().map_or(Stdio::null(), Stdio::from));
    let ((), guard) = cleanup::guarded(|| {
        let mut child = command.spawn()?;
        let end_it = move || {
            if child.kill().is_ok() {
                let _ = child.wait();
            }
        };
        Ok(((), end_it))
    })?;
    Ok(guard)
}

pub(crate) fn tell(note: Note) {
    if let Some(mut pipe) = PIPE.get() {
        // A line that is written in one piece cannot mix with another thread's.
        let _ = pipe.write_all(format!("{note}\n").as_bytes());
    }
}

/// The guardian's `main`. `parent` is the process id of the `tabmill` that started it.
pub fn serve(parent: u32) {
    let mut groups = HashSet::new();
    let mut stdout_position = None;
    let lines = io::stdin().lock().lines().map_while(Result::ok);
    for note in lines.filter_map(|line| Note::parse(&line)) {
        match note {
            Note::GroupStarted(group) => {
                groups.insert(group);
            }
            Note::GroupEnded(group) => {
                groups.remove(&group);
            }
            Note::RowsPending(position) => stdout_position = Some(position),
            Note::RowsKept => stdout_position = None,
        }
    }
    for group in groups {
        let _ = kill_process_group(group, Signal::KILL);
    }
    Mark::of_any_child(parent).kill_bearers();
    if let Some(position) = stdout_position {
        stdout_file::take_back_rows(position);
    }
}

impl Note {
    fn parse(line: &str) -> Option<Note> {
        let (word, number) = line.split_once(' ').unwrap_or((line, ""));
        let group = || Pid::from_raw(number.parse().ok().filter(|&id| id > 0)?);
        match word {
            "started" => group().map(Note::GroupStarted),
            "ended" => group().map(Note::GroupEnded),
            "pending" => number.parse().ok().map(Note::RowsPending),
            "kept" => Some(Note::RowsKept),
            _ => None,
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Note::GroupStarted(group) => write!(f, "started {group}"),
            Note::GroupEnded(group) => write!(f, "ended {group}"),
            Note::RowsPending(position) => write!(f, "pending {position}"),
            Note::RowsKept => f.write_str("kept"),
        }
    }
}

/// If this process was started as a guardian, the argument with which it must call [`serve`].
pub fn parent_to_serve() -> Option<u32> {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next()? != SUBCOMMAND {
        return None;
    }
    arguments.next()?.to_str()?.parse().ok()
}
