//! A second process that ends our children if we are killed before we can.
//!
//! It is told of each process group on its stdin, as `+ID` and then `-ID`, and of rows on stdout
//! that must not stay. That pipe closes only when we are gone, since on any other way out we end
//! the guardian first.

use std::collections::HashSet;
use std::io::{self, BufRead, PipeWriter, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use rustix::process::{Pid, Signal, kill_process_group};

use crate::cleanup::{self, Guard};
use crate::outlet;
use crate::process::kill_marked;

/// The hidden subcommand that must lead to [`serve`], with the argument that follows it.
pub const SUBCOMMAND: &str = "guard";

const STDOUT: &str = "stdout-at=";

static PIPE: OnceLock<PipeWriter> = OnceLock::new();

pub fn start() -> io::Result<Guard> {
    let (notes, pipe) = io::pipe()?;
    let mut command = Command::new(std::env::current_exe()?);
    command.args([SUBCOMMAND, &std::process::id().to_string()]).process_group(0);
    command.stdin(notes).stderr(Stdio::null());
    command.stdout(outlet::stdout_file().map_or(Stdio::null(), Stdio::from));
    PIPE.get_or_init(|| pipe);
    let ((), guard) = cleanup::guarded(|| {
        let mut child = command.spawn()?;
        Ok(((), move || drop(child.kill().and_then(|()| child.wait()))))
    })?;
    Ok(guard)
}

pub(crate) fn tell(sign: char, group: Pid) {
    send(&format!("{sign}{group}\n"));
}

pub(crate) fn tell_of_stdout(position: Option<u64>) {
    send(&format!("{STDOUT}{}\n", position.map(|at| at.to_string()).unwrap_or_default()));
}

fn send(note: &str) {
    if let Some(mut pipe) = PIPE.get() {
        let _ = pipe.write_all(note.as_bytes());
    }
}

pub fn serve(parent: u32) {
    let (mut groups, mut stdout_position) = (HashSet::new(), None);
    for note in io::stdin().lock().lines().map_while(Result::ok) {
        match note.parse::<i32>() {
            Ok(group @ 1..) => drop(groups.insert(group)),
            Ok(ended) => drop(groups.remove(&-ended)),
            Err(_) => stdout_position = note.strip_prefix(STDOUT).and_then(|at| at.parse().ok()),
        }
    }
    for group in groups.into_iter().filter_map(Pid::from_raw) {
        let _ = kill_process_group(group, Signal::KILL);
    }
    kill_marked(&format!("{parent}-"));
    outlet::take_back(stdout_position);
}
