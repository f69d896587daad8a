//! Runs one command as a child process.
//!
//! ```text
//! feeding thread --stdin--> child --stdout--> the calling thread
//!                             |-----stderr--> draining thread
//!                             |-----exit----> waiting thread
//!                             '-----hang----> watching thread
//! ```
//!
//! Any of them that fails kills the child's process group, which unblocks the others.

mod children;
mod failure;
mod program;
mod stderr;
mod stdin;
mod watch;

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::Instant;

use anyhow::Result;
use host::codec::COMPRESSION_RATIO;
use job::properties::TIMEOUT;
use job::{Command, Event};
use protocol::compression::Compression;
use protocol::{LineReader, tally};

pub use children::Children;
pub use failure::CommandFailed;
pub use program::{Program, not_found};
use stderr::Log;
pub use stdin::Stdin;
use watch::{Hang, Watch, Watched};

use crate::streaming::Role;
use crate::task::Task;

/// For one pipe of all tasks together. Linux gives one user 64 MiB of pipes, and then only tiny ones.
#[cfg(target_os = "linux")]
const PIPE_BYTES: usize = 4 << 20;

/// Hadoop buffers this much input, and does not notice if a command leaves it unread.
const UNREAD_BYTES_ALLOWED: u64 = 128 << 10;

pub type Lines<'a> = LineReader<Watched<'a>>;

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
    /// Whether it should count its input and its output, since we will not see them.
    pub unseen: [bool; 2],
}

struct Outcome<'a> {
    status: ExitStatus,
    left_input_unread: bool,
    hang: Option<Hang>,
    log: Log<'a>,
}

impl<'a> Process<'a> {
    pub fn run(
        &self,
        feed: impl FnOnce(&mut Stdin) -> Result<()> + Send,
        sink: Sink,
    ) -> Result<()> {
        let program = self.task.shared.workspace.program(self.command)?;
        let Outcome { status, left_input_unread, hang, mut log } =
            self.communicate(&program, feed, sink)?;
        let problem = match status.code() {
            _ if let Some(Hang::Silent(limit)) = hang => format!(
                "was stopped after it neither read, wrote nor reported for {limit:?}; raise {TIMEOUT}, or write `reporter:status:TEXT` to stderr now and then"
            ),
            _ if hang.is_some() => "ended, but left a process that keeps its output open; make it wait for that process, or redirect it".to_owned(),
            None if status.signal() == Some(rustix::process::Signal::XFSZ.as_raw()) => {
                let output = if self.task.shared.outlet.is_some() { "stdout" } else { &self.task.shared.plan.job.output };
                format!("wrote a file beyond the limit on their size, for {output}; raise `ulimit -f`")
            }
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

    fn communicate(
        &self,
        program: &Program,
        feed: impl FnOnce(&mut Stdin) -> Result<()> + Send,
        sink: Sink,
    ) -> Result<Outcome<'a>> {
        let (task, children, tolerance) =
            (self.task, &self.task.shared.children, &self.task.shared.plan.tolerance);
        let ((unread, pipe), (stderr, child_stderr)) = (wide_pipe()?, io::pipe()?);
        let (collector, part, child_stdout) = match sink {
            Sink::File(file) => (None, Some(file.try_clone()?), Stdio::from(file)),
            Sink::Lines(collect) => {
                wide_pipe().map(|(stdout, end)| (Some((collect, stdout)), None, end.into()))?
            }
        };
        let mut command = task.prepare(self.role, program, &self.command.words()[1..]);
        for ((variable, direction), is_unseen) in
            tally::VARIABLES.into_iter().zip(["input", "output"]).zip(self.unseen)
        {
            command
                .env_remove(variable)
                .envs(is_unseen.then(|| (variable, self.role.counter(direction))));
        }
        // We keep the reading end of stdin too, to learn how much the command left in it.
        command.stdin(unread.try_clone()?).stdout(child_stdout).stderr(child_stderr);
        let (watch, fed_bytes, is_abandoned) =
            (&Watch::new(&task.activity)?, &AtomicU64::new(0), &AtomicBool::new(false));
        let child = children
            .spawn(command)
            .map_err(|error| self.failure(program, &format!("cannot start: {error}"), ""))?;

        let mut stdin = Stdin {
            pipe,
            is_framed: false,
            activity: &task.activity,
            fed: fed_bytes,
            is_abandoned,
        };
        let stop = || {
            child.killer().kill();
            watch.end();
        };
        let is_packed = task
            .split
            .is_some_and(|split| Compression::in_hadoop(&split.slices[0].file.path).is_some());
        let report = || {
            let bytes = fed_bytes.load(Relaxed) / if is_packed { COMPRESSION_RATIO } else { 1 };
            if self.role != Role::Combiner {
                task.shared.events.send(Event::TaskProgress { task: task.id, bytes });
            }
            if task.shared.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                stop();
            }
        };
        let (fed, collected, unread_bytes, hang, log) = thread::scope(|scope| {
            let feeder = scope.spawn(move || feed(&mut stdin).inspect_err(|_| stop()));
            let drainer = scope.spawn(|| Log::drain(task, watch.reader(stderr, true)));
            let watcher = scope.spawn(|| {
                watch.wait(tolerance.silence, &unread, part.as_ref(), report).inspect(|_| {
                    child.killer().kill_strays();
                    stop();
                })
            });
            let waiter = scope.spawn(|| {
                if child.wait_for_success() {
                    watch.has_exited.store(true, Relaxed)
                } else {
                    stop()
                }
            });
            let (collected, log) = match collector {
                Some((collect, stdout)) => (
                    collect(&mut LineReader::new(watch.reader(stdout, false)))
                        .inspect_err(|_| stop()),
                    Err(drainer),
                ),
                // Its stderr is all that tells whether something may still write to the part.
                None => (Ok(0), Ok(drainer.join().unwrap())),
            };
            waiter.join().unwrap();
            stop();
            let unread_bytes =
                io::copy(&mut (&unread).take(UNREAD_BYTES_ALLOWED + 1), &mut io::sink());
            is_abandoned.store(true, Relaxed);
            let _ = io::copy(&mut &unread, &mut io::sink());
            let log = log.unwrap_or_else(|drainer| drainer.join().unwrap());
            (feeder.join().unwrap(), collected, unread_bytes, watcher.join().unwrap(), log)
        });
        task.may_have_strays.fetch_or(child.killer().may_have_strays(), Relaxed);
        let status = children.finish(child)?;
        // A broken pipe only says that the command ended first, which its status explains.
        fed.or_else(|error| if is_broken_pipe(&error) { Ok(()) } else { Err(error) })?;
        let written = collected?;
        let is_excused = self.role == Role::Mapper
            && tolerance.mapper_stops_after.is_some_and(|enough| written >= enough);
        let left_input_unread = unread_bytes? > UNREAD_BYTES_ALLOWED && !is_excused;
        Ok(Outcome { status, left_input_unread, hang, log })
    }
}

fn wide_pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(
        &writer,
        (PIPE_BYTES / rayon::current_num_threads()).clamp(256 << 10, 1 << 20),
    );
    Ok((reader, writer))
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
