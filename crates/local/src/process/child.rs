//! Starts a child process, and serves its three pipes until it ends.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::ops::ControlFlow;
use std::process::{Command, ExitStatus};
use std::sync::atomic::AtomicU64;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use host::ProcessGroup;
use protocol::LineReader;

use super::children::Children;
use super::stderr::Log;
use super::stdin::{Feeding, Stdin};
use super::watch::{Hang, OwnFiles, Stream, Watch, Watched};

/// Hadoop buffers this much input, and does not notice if a command leaves it unread.
const UNREAD_BYTES_ALLOWED: u64 = 128 << 10;

/// A command's stdout.
pub type Lines<'a> = LineReader<Watched<'a>>;

/// Takes all lines of a command's stdout, and returns their number.
type Collector<'a> = &'a mut dyn FnMut(&mut Lines) -> Result<u64>;

/// Where a command's stdout goes.
pub enum Sink<'a> {
    Lines(Collector<'a>),
    /// The command writes to this file by itself.
    File(File),
}

/// How a running command is looked after.
pub struct Supervision<'a> {
    /// For how long it may neither read nor write. `None` is for ever.
    pub silence: Option<Duration>,
    /// Whether it may leave processes running. Looking for those takes a millisecond.
    pub may_leave_strays: bool,
    /// Is called several times a second with the bytes fed so far. `Break` kills the command.
    pub on_tick: &'a (dyn Fn(u64) -> ControlFlow<()> + Sync),
}

/// How a command ended.
pub struct Outcome {
    pub status: ExitStatus,
    /// Why it was killed, if it hung.
    pub hang: Option<Hang>,
    /// Whether it left more input than Hadoop would overlook.
    pub left_input_unread: bool,
    /// The lines that it wrote to a [`Sink::Lines`].
    pub lines_written: u64,
    /// Whether a process that it started may still be running.
    pub may_have_strays: bool,
}

/// A child that has started. It must be given to [`Process::communicate`].
pub struct Process<'a, 'c> {
    children: &'a Children,
    group: ProcessGroup,
    watch: Watch<'a>,
    stdin: PipeWriter,
    /// A second reading end of stdin, which shows how much the command has left in the pipe.
    unread: PipeReader,
    stderr: PipeReader,
    /// The pipe from stdout and what takes its lines, unless stdout is a file.
    collector: Option<(PipeReader, Collector<'c>)>,
    files: OwnFiles,
}

impl<'a, 'c> Process<'a, 'c> {
    /// `activity` rises whenever the command reads or writes, and its rising counts as a sign of
    /// life. So commands that wait for each other should share one.
    ///
    /// A `stored_file` takes the place of the pipe to stdin, which is then fed nothing.
    pub fn start(
        mut command: Command,
        stored_file: Option<&File>,
        sink: Sink<'c>,
        children: &'a Children,
        activity: &'a AtomicU64,
    ) -> io::Result<Process<'a, 'c>> {
        let (unread, stdin) = wide_pipe()?;
        match stored_file {
            Some(file) => command.stdin(file.try_clone()?),
            None => command.stdin(unread.try_clone()?),
        };
        let (stderr, child_stderr) = io::pipe()?;
        command.stderr(child_stderr);
        let (collector, output) = match sink {
            Sink::Lines(collect) => {
                let (stdout, child_stdout) = wide_pipe()?;
                command.stdout(child_stdout);
                (Some((stdout, collect)), None)
            }
            Sink::File(file) => {
                command.stdout(file.try_clone()?);
                (None, Some(file))
            }
        };
        let files = OwnFiles { input: stored_file.map(File::try_clone).transpose()?, output };
        let watch = Watch::new(activity)?;
        let group = children.spawn(command)?;
        Ok(Process { children, group, watch, stdin, unread, stderr, collector, files })
    }

    /// Has `feed` write stdin and `log` read stderr, and waits for the command to end. An error is
    /// one of `feed` or of the sink; how the command itself did is in the outcome.
    pub fn communicate(
        self,
        feed: impl FnOnce(&mut Stdin) -> Result<()> + Send,
        log: &mut Log,
        supervision: Supervision,
    ) -> Result<Outcome> {
        let Process { children, group, watch, stdin, unread, stderr, collector, files } = self;
        let feeding = Feeding::new(watch.activity);
        let child = &Child { group: &group, watch: &watch, feeding: &feeding, unread: &unread };

        let (fed, collected, left_input_unread, hang) = thread::scope(|scope| {
            // The pipe closes when this is dropped, which the command sees as the end of its input.
            let run_feed = move || child.stop_on_error(feed(&mut Stdin::new(stdin, child.feeding)));
            let feeder = files.input.is_none().then(|| scope.spawn(run_feed));
            let watcher = scope.spawn(|| child.watch_for_hang(&supervision, &files));
            let waiter = scope.spawn(|| child.wait_for_exit());
            let stderr = child.watch.reader(stderr, Stream::Log);
            let collected = match collector {
                Some((stdout, collect)) => {
                    scope.spawn(move || log.drain(stderr));
                    let mut lines = LineReader::new(child.watch.reader(stdout, Stream::Output));
                    child.stop_on_error(collect(&mut lines))
                }
                // Only the end of stderr tells that nothing will write to the file any more.
                None => {
                    log.drain(stderr);
                    Ok(0)
                }
            };
            waiter.join().unwrap();
            child.stop();
            let left_input_unread = child.discard_unread_input();
            (
                feeder.map_or(Ok(()), |feeder| feeder.join().unwrap()),
                collected,
                left_input_unread,
                watcher.join().unwrap(),
            )
        });

        let may_have_strays = supervision.may_leave_strays && group.killer().may_have_strays();
        let status = children.finish(group)?;
        // A broken pipe only says that the command ended first, which its status explains.
        if let Err(error) = fed
            && !is_broken_pipe(&error)
        {
            return Err(error);
        }
        let lines_written = collected?;
        let left_input_unread = left_input_unread?;
        Ok(Outcome { status, hang, left_input_unread, lines_written, may_have_strays })
    }
}

/// What the threads around one command share.
struct Child<'a> {
    group: &'a ProcessGroup,
    watch: &'a Watch<'a>,
    feeding: &'a Feeding<'a>,
    unread: &'a PipeReader,
}

impl Child<'_> {
    /// Kills the command, and ends every wait for its pipes.
    fn stop(&self) {
        self.group.killer().kill();
        self.watch.end();
    }

    fn stop_on_error<T>(&self, result: Result<T>) -> Result<T> {
        if result.is_err() {
            self.stop();
        }
        result
    }

    /// After a success the group lives on, since what the command started may still be writing.
    fn wait_for_exit(&self) {
        if self.group.wait_for_success() {
            self.watch.note_exit();
        } else {
            self.stop();
        }
    }

    /// Returns when the command has been stopped, here or by another thread.
    fn watch_for_hang(&self, supervision: &Supervision, files: &OwnFiles) -> Option<Hang> {
        let on_tick = || {
            if (supervision.on_tick)(self.feeding.bytes()).is_break() {
                self.stop();
            }
        };
        let hang = self.watch.wait(supervision.silence, self.unread, files, on_tick)?;
        self.group.killer().kill_strays();
        self.stop();
        Some(hang)
    }

    /// Reads what the command has left of its input, so that the feeding thread can end. Says
    /// whether that was too much.
    fn discard_unread_input(&self) -> io::Result<bool> {
        let mut unread = self.unread;
        let bytes = io::copy(&mut unread.take(UNREAD_BYTES_ALLOWED + 1), &mut io::sink());
        self.feeding.abandon();
        let _ = io::copy(&mut unread, &mut io::sink());
        Ok(bytes? > UNREAD_BYTES_ALLOWED)
    }
}

/// A pipe that holds more than the usual 64 KiB, so that its two ends seldom wait for each other.
fn wide_pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    #[cfg(target_os = "linux")]
    {
        // Linux gives one user 64 MiB of pipes, and after that only tiny ones.
        const BYTES_FOR_ALL_TASKS: usize = 4 << 20;
        let bytes = (BYTES_FOR_ALL_TASKS / rayon::current_num_threads()).clamp(256 << 10, 1 << 20);
        let _ = rustix::pipe::fcntl_setpipe_size(&writer, bytes);
    }
    Ok((reader, writer))
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
