//! Notices a command that hangs, and ends the wait for its pipes.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{ioctl_fionread, retry_on_intr};

const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };
/// How long what a command has left running may keep its output open in silence.
const AFTER_EXIT: Duration = Duration::from_secs(10);
/// What a pipe may still hold when the command is over.
const LAST_BYTES: usize = 1 << 20;

pub struct Watch<'a> {
    /// Rises whenever any command of the task reads or writes.
    activity: &'a AtomicU64,
    pub has_exited: AtomicBool,
    /// Closing this wakes all who poll `end`.
    trigger: Mutex<Option<PipeWriter>>,
    end: PipeReader,
}

/// Why a command was given up.
#[derive(Clone, Copy)]
pub enum Hang {
    Silent(Duration),
    OutputKeptOpen,
}

impl<'a> Watch<'a> {
    pub fn new(activity: &'a AtomicU64) -> io::Result<Watch<'a>> {
        let (end, trigger) = io::pipe()?;
        Ok(Watch { activity, has_exited: false.into(), trigger: Mutex::new(Some(trigger)), end })
    }

    /// From now on nothing waits for the command, even if some stray process holds its pipes.
    pub fn end(&self) {
        self.trigger.lock().unwrap().take();
    }

    /// Returns at the end, or at a hang. `part` is a file that the command writes by itself.
    pub fn wait(
        &self,
        timeout: Option<Duration>,
        stdin: &PipeReader,
        part: Option<&File>,
        mut on_tick: impl FnMut(),
    ) -> Option<Hang> {
        let (mut last, mut since) = (None, Instant::now());
        while retry_on_intr(|| poll(&mut [PollFd::new(&self.end, PollFlags::IN)], Some(&TICK)))
            == Ok(0)
        {
            let written = part.and_then(|file| file.metadata().ok()).map(|file| file.len());
            let has_exited = self.has_exited.load(Relaxed);
            let signs =
                Some((self.activity.load(Relaxed), ioctl_fionread(stdin), written, has_exited));
            if std::mem::replace(&mut last, signs) != signs {
                since = Instant::now();
            }
            on_tick();
            match timeout.filter(|&timeout| since.elapsed() >= timeout) {
                _ if has_exited
                    && since.elapsed() >= AFTER_EXIT.min(timeout.unwrap_or(Duration::MAX)) =>
                {
                    return Some(Hang::OutputKeptOpen);
                }
                Some(timeout) => return Some(Hang::Silent(timeout)),
                None => {}
            }
        }
        None
    }

    pub fn reader(&'a self, pipe: PipeReader, is_log: bool) -> Watched<'a> {
        Watched { watch: self, pipe, is_log, last_bytes: LAST_BYTES }
    }
}

/// A pipe from the command, which ends with the watch at the latest.
pub struct Watched<'a> {
    watch: &'a Watch<'a>,
    pipe: PipeReader,
    /// What is logged after the command has ended does not keep the task alive.
    is_log: bool,
    last_bytes: usize,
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
        let [is_ready, is_over] = waits.map(|wait| !wait.revents().is_empty());
        if !is_ready || self.last_bytes == 0 {
            return Ok(0);
        }
        let count = self.pipe.read(buffer)?;
        self.watch
            .activity
            .fetch_add(u64::from(!self.is_log || !self.watch.has_exited.load(Relaxed)), Relaxed);
        self.last_bytes -= if is_over { count.min(self.last_bytes) } else { 0 };
        Ok(count)
    }
}
