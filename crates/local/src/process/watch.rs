//! Notices a command that hangs, and ends the wait for its pipes.
//!
//! A process that the command left behind can keep a pipe open for ever. So each read from the
//! command also waits on a pipe of our own, whose closing wakes it: the self-pipe trick.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Seek};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{ioctl_fionread, retry_on_intr};

/// How often the watch looks for signs of life.
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };
/// How long what a command has left running may keep its output open in silence.
const AFTER_EXIT: Duration = Duration::from_secs(10);
/// The most that a pipe can hold, and so the most that is read from one after the end.
const PIPE_CAPACITY: usize = 1 << 20;

pub struct Watch<'a> {
    /// Rises whenever the command, or one that it waits for, reads or writes.
    pub activity: &'a AtomicU64,
    has_exited: AtomicBool,
    /// Closing this wakes all who poll `end`.
    trigger: Mutex<Option<PipeWriter>>,
    end: PipeReader,
}

/// Why a command was given up.
#[derive(Clone, Copy)]
pub enum Hang {
    /// It gave no sign of life for this long.
    Silent(Duration),
    /// It has exited, but a process that it started holds its stdout or stderr.
    OutputKeptOpen,
}

/// The files that a command reads and writes by itself, in the place of its pipes.
pub struct OwnFiles {
    /// This shares its position with the command's stdin.
    pub input: Option<File>,
    pub output: Option<File>,
}

/// A change in any of these shows that the command is alive.
#[derive(PartialEq)]
struct Signs {
    activity: u64,
    unread_input: Option<u64>,
    input_position: Option<u64>,
    output_len: Option<u64>,
    output_position: Option<u64>,
    has_exited: bool,
}

impl<'a> Watch<'a> {
    pub fn new(activity: &'a AtomicU64) -> io::Result<Watch<'a>> {
        let (end, trigger) = io::pipe()?;
        Ok(Watch { activity, has_exited: false.into(), trigger: Mutex::new(Some(trigger)), end })
    }

    /// Notes that the command itself has exited with success.
    pub fn note_exit(&self) {
        self.has_exited.store(true, Relaxed);
    }

    /// From now on nothing waits for the command, even if some stray process holds its pipes.
    pub fn end(&self) {
        self.trigger.lock().unwrap().take();
    }

    /// Returns at the end, or at a hang.
    pub fn wait(
        &self,
        timeout: Option<Duration>,
        stdin: &PipeReader,
        files: &OwnFiles,
        on_tick: impl Fn(),
    ) -> Option<Hang> {
        let mut last_signs = None;
        let mut last_change = Instant::now();
        while self.sleep_for_a_tick() {
            let signs = self.signs(stdin, files);
            let has_exited = signs.has_exited;
            if last_signs.as_ref() != Some(&signs) {
                last_signs = Some(signs);
                last_change = Instant::now();
            }
            on_tick();
            let silence = last_change.elapsed();
            let is_timed_out = timeout.is_some_and(|timeout| silence >= timeout);
            if has_exited && (is_timed_out || silence >= AFTER_EXIT) {
                return Some(Hang::OutputKeptOpen);
            }
            if is_timed_out {
                return timeout.map(Hang::Silent);
            }
        }
        None
    }

    /// Returns false at once when the watch ends.
    fn sleep_for_a_tick(&self) -> bool {
        retry_on_intr(|| poll(&mut [PollFd::new(&self.end, PollFlags::IN)], Some(&TICK))) == Ok(0)
    }

    fn signs(&self, stdin: &PipeReader, files: &OwnFiles) -> Signs {
        let output = files.output.as_ref().and_then(|file| file.metadata().ok());
        let position_of = |file: &Option<File>| file.as_ref()?.stream_position().ok();
        Signs {
            activity: self.activity.load(Relaxed),
            unread_input: ioctl_fionread(stdin).ok(),
            input_position: position_of(&files.input),
            output_len: output.map(|metadata| metadata.len()),
            output_position: position_of(&files.output),
            has_exited: self.has_exited.load(Relaxed),
        }
    }

    pub fn reader(&'a self, pipe: PipeReader, stream: Stream) -> Watched<'a> {
        Watched { watch: self, pipe, stream, left_after_end: PIPE_CAPACITY }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Output,
    /// What is logged after the command has exited is no sign of life.
    Log,
}

/// A pipe from the command, which ends with the watch at the latest.
pub struct Watched<'a> {
    watch: &'a Watch<'a>,
    pipe: PipeReader,
    stream: Stream,
    /// How much more may be read once the watch has ended. A stray process might write for ever.
    left_after_end: usize,
}

impl Watched<'_> {
    /// Another handle on the pipe, with which to ask whether more is coming.
    pub fn pipe(&self) -> io::Result<PipeReader> {
        self.pipe.try_clone()
    }
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut waits =
            [PollFd::new(&self.pipe, PollFlags::IN), PollFd::new(&self.watch.end, PollFlags::IN)];
        retry_on_intr(|| poll(&mut waits, None))?;
        let [is_readable, has_ended] = waits.map(|wait| !wait.revents().is_empty());
        if !is_readable || self.left_after_end == 0 {
            return Ok(0);
        }
        let count = self.pipe.read(buffer)?;
        if self.stream == Stream::Output || !self.watch.has_exited.load(Relaxed) {
            self.watch.activity.fetch_add(1, Relaxed);
        }
        if has_ended {
            self.left_after_end = self.left_after_end.saturating_sub(count);
        }
        Ok(count)
    }
}
