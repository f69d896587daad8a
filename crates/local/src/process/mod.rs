//! Runs one command as a child process.
//!
//! ```text
//! feeding thread --stdin--> child --stdout--> the calling thread
//!                             |-----stderr--> draining thread
//!                             '-----exit----> watching thread
//! ```
//!
//! Any of them that fails kills the child's process group, which unblocks the others.

mod children;
mod program;
mod stderr;

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::process::{ExitStatus, Stdio};
use std::thread;

use anyhow::{Error, Result, anyhow};
use job::Command;
use protocol::{LineReader, frames};

pub use children::Children;
pub use program::{Program, not_found};
use stderr::Log;

use crate::streaming::Role;
use crate::task::Task;

/// Four times the default. Linux gives one user 64 MiB of pipes, and then only tiny ones.
#[cfg(target_os = "linux")]
const PIPE_BYTES: usize = 256 << 10;

/// Hadoop buffers this much input, and does not notice if a command leaves it unread.
const UNREAD_BYTES_ALLOWED: u64 = 128 << 10;

pub type Lines = LineReader<PipeReader>;

/// Where a command's stdout goes.
pub enum Sink<'a> {
    /// Takes the lines, and returns their number.
    Lines(&'a mut dyn FnMut(&mut Lines) -> Result<u64>),
    File(File),
}

pub struct Process<'a> {
    pub task: &'a Task<'a>,
    pub role: Role,
    pub command: &'a Command,
}

struct Outcome<'a> {
    status: ExitStatus,
    left_input_unread: bool,
    log: Log<'a>,
}

impl<'a> Process<'a> {
    pub fn run(
        &self,
        feed: impl FnOnce(&mut Stdin) -> Result<()> + Send,
        sink: Sink,
    ) -> Result<()> {
        let program = self.task.shared.workspace.program(self.command)?;
        let Outcome { status, left_input_unread, mut log } =
            self.communicate(&program, feed, sink)?;
        let problem = match status.code() {
            Some(code @ 1..) if !self.task.shared.plan.tolerance.any_exit_status => {
                format!("failed with exit status {code}")
            }
            None if !self.task.shared.plan.tolerance.any_exit_status => {
                format!("was killed by {status}")
            }
            _ if left_input_unread => {
                "exited before the end of its input, which fails a task in Hadoop; \
                                       make it read the rest, as `cat > /dev/null` would"
                    .to_owned()
            }
            _ => {
                log.show_held();
                self.task.counters.lock().unwrap().add_all(&log.counters);
                return Ok(());
            }
        };
        Err(self.failure(&program, &problem, &log.tail()))
    }

    fn failure(&self, program: &Program, problem: &str, stderr: &str) -> Error {
        let Process { role, task, command } = self;
        let details = [
            ("task:   ", task.id.to_string()),
            ("command:", command.to_string()),
            ("input:  ", task.split.map(ToString::to_string).unwrap_or_default()),
            ("note:   ", program.diagnosis(&task.shared.workspace.search_path).unwrap_or_default()),
            ("stderr:", stderr.to_owned()),
        ];
        let known = details.iter().filter(|(_, text)| !text.is_empty());
        anyhow!(
            "the {role} {problem}{}",
            known.map(|(label, text)| format!("\n  {label} {text}")).collect::<String>()
        )
    }

    fn communicate(
        &self,
        program: &Program,
        feed: impl FnOnce(&mut Stdin) -> Result<()> + Send,
        sink: Sink,
    ) -> Result<Outcome<'a>> {
        let (task, children) = (self.task, &self.task.shared.children);
        let ((unread, pipe), (stderr, child_stderr)) = (wide_pipe()?, io::pipe()?);
        let (collector, child_stdout) = match sink {
            Sink::File(file) => (None, Stdio::from(file)),
            Sink::Lines(collect) => {
                wide_pipe().map(|(stdout, end)| (Some((collect, stdout)), end.into()))?
            }
        };
        let mut command = task.prepare(self.role, program, &self.command.words()[1..]);
        // We keep the reading end of stdin too, to learn how much the command left in it.
        command.stdin(unread.try_clone()?).stdout(child_stdout).stderr(child_stderr);
        let child = (children.spawn(command))
            .map_err(|error| self.failure(program, &format!("cannot start: {error}"), ""))?;

        let mut stdin = Stdin { pipe, is_framed: false };
        let (fed, collected, unread_bytes, log) = thread::scope(|scope| {
            let kill = || child.killer().kill();
            let feeder = scope.spawn(move || feed(&mut stdin).inspect_err(|_| kill()));
            let drainer = scope.spawn(|| Log::drain(task, &stderr));
            let watcher = scope.spawn(|| {
                if !child.wait_for_success() {
                    child.killer().kill();
                }
            });
            let collected = collector.map_or(Ok(0), |(collect, stdout)| {
                collect(&mut LineReader::new(stdout)).inspect_err(|_| kill())
            });
            watcher.join().unwrap();
            kill();
            let unread_bytes =
                io::copy(&mut unread.take(UNREAD_BYTES_ALLOWED + 1), &mut io::sink());
            (feeder.join().unwrap(), collected, unread_bytes, drainer.join().unwrap())
        });
        let status = children.finish(child)?;
        // A broken pipe only says that the command ended first, which its status explains.
        fed.or_else(|error| if is_broken_pipe(&error) { Ok(()) } else { Err(error) })?;
        let (written, enough) = (collected?, task.shared.plan.tolerance.mapper_stops_after);
        let is_excused =
            self.role == Role::Mapper && enough.is_some_and(|enough| written >= enough);
        let left_input_unread = unread_bytes? > UNREAD_BYTES_ALLOWED && !is_excused;
        Ok(Outcome { status, left_input_unread, log })
    }
}

/// A command's stdin.
pub struct Stdin {
    pub pipe: PipeWriter,
    pub is_framed: bool,
}

impl Stdin {
    /// Must come before bytes that go straight to the pipe.
    pub fn announce(&mut self, bytes: u64) -> io::Result<()> {
        if self.is_framed { frames::begin_bytes(&mut self.pipe, bytes) } else { Ok(()) }
    }
}

impl io::Write for Stdin {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.announce(bytes.len() as u64)?;
        self.pipe.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn wide_pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(&writer, PIPE_BYTES);
    Ok((reader, writer))
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
