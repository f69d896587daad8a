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
mod stderr;

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::thread;

use anyhow::{Context, Result, bail};
use job::Command;
use protocol::LineReader;

pub use children::Children;
use stderr::Log;

use crate::input::Split;
use crate::task::Task;

/// Four times the default. Linux gives one user 64 MiB of pipes, and then only tiny ones.
#[cfg(target_os = "linux")]
const PIPE_BYTES: usize = 256 << 10;

/// Hadoop buffers this much input, and does not notice if a command leaves it unread.
const UNREAD_BYTES_ALLOWED: u64 = 128 << 10;

/// How much to gather for one write to a command.
pub const FEED_BYTES: usize = 128 << 10;

pub type Lines = LineReader<PipeReader>;

/// Where a command's stdout goes.
pub enum Sink<'a> {
    Lines(&'a mut dyn FnMut(&mut Lines) -> Result<()>),
    File(File),
}

pub struct Process<'a> {
    pub task: &'a Task<'a>,
    /// `mapper`, `combiner` or `reducer`.
    pub role: &'static str,
    pub command: &'a Command,
    pub split: Option<&'a Split>,
    pub memory: usize,
}

struct Outcome<'a> {
    status: ExitStatus,
    left_input_unread: bool,
    log: Log<'a>,
}

impl<'a> Process<'a> {
    pub fn run(
        &self,
        feed: impl FnOnce(&mut PipeWriter) -> Result<()> + Send,
        sink: Sink,
    ) -> Result<()> {
        let Outcome { status, left_input_unread, mut log } = self.communicate(feed, sink)?;
        let problem = match (status.code(), status.signal()) {
            (Some(0), _) if !left_input_unread => {
                log.show_held();
                self.task.counters.lock().unwrap().add_all(&log.counters);
                return Ok(());
            }
            (Some(0), _) => "exited before the end of its input, which fails a task in Hadoop; \
                             make it read the rest, as `cat > /dev/null` would"
                .to_owned(),
            (Some(code), _) => format!("failed with exit status {code}"),
            (None, _) => format!("was killed by {status}"),
        };
        let input = self.split.map(|split| format!("\n  input:   {split}")).unwrap_or_default();
        let tail =
            Some(log.tail()).filter(|tail| !tail.is_empty()).unwrap_or("  (nothing)".to_owned());
        let Process { role, task, command, .. } = self;
        bail!(
            "the {role} {problem}\n  task:    {}\n  command: {command}{input}\n  stderr:{tail}",
            task.id
        )
    }

    fn communicate(
        &self,
        feed: impl FnOnce(&mut PipeWriter) -> Result<()> + Send,
        sink: Sink,
    ) -> Result<Outcome<'a>> {
        let ((unread, mut stdin), (stderr, child_stderr)) = (wide_pipe()?, io::pipe()?);
        let (collector, child_stdout) = match sink {
            Sink::File(file) => (None, Stdio::from(file)),
            Sink::Lines(collect) => {
                wide_pipe().map(|(stdout, end)| (Some((collect, stdout)), end.into()))?
            }
        };
        let mut command = self.task.prepare(self.command, self.split, self.memory)?;
        // We keep the reading end of stdin too, to learn how much the command left in it.
        command.stdin(unread.try_clone()?).stdout(child_stdout).stderr(child_stderr);
        let child = (self.task.shared.children.spawn(command))
            .with_context(|| format!("cannot run `{}`", self.command))?;

        let task = self.task;
        let (fed, collected, unread_bytes, log) = thread::scope(|scope| {
            let child = &child;
            let feeder = scope.spawn(move || feed(&mut stdin).inspect_err(|_| child.kill()));
            let drainer = scope.spawn(|| Log::drain(task, &stderr));
            let watcher = scope.spawn(|| {
                if !child.wait_for_success() {
                    child.kill();
                }
            });
            let collected = collector.map_or(Ok(()), |(collect, stdout)| {
                collect(&mut LineReader::new(stdout)).inspect_err(|_| child.kill())
            });
            watcher.join().unwrap();
            child.kill();
            let unread_bytes =
                io::copy(&mut unread.take(UNREAD_BYTES_ALLOWED + 1), &mut io::sink());
            (feeder.join().unwrap(), collected, unread_bytes, drainer.join().unwrap())
        });
        let status = child.reap()?;
        // A broken pipe only says that the command ended first, which its status explains.
        fed.or_else(|error| if is_broken_pipe(&error) { Ok(()) } else { Err(error) })?;
        collected?;
        Ok(Outcome { status, left_input_unread: unread_bytes? > UNREAD_BYTES_ALLOWED, log })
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
