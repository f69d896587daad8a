//! What a command writes to stderr: counters, status, and its log.

use std::collections::VecDeque;
use std::io::PipeReader;

use bstr::ByteSlice;
use job::Counters;
use protocol::text::printable;
use protocol::{LineReader, whole_lines};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::watch::Watched;
use crate::streaming::java;

/// What starts a counter or a status, unless the job names something else.
const DEFAULT_PREFIX: &str = "reporter:";
/// How many of a log's last lines an error shows.
const TAIL_LINES: usize = 20;
/// A longer line is shown in pieces.
const LINE_BYTES: usize = 16 << 10;
/// How long the latest lines are held back if no more follow.
const HOLD: Timespec = Timespec { tv_sec: 0, tv_nsec: 500_000_000 };

/// A command's log. Its latest lines are held back for a moment, so that if the command then
/// fails they appear only once, in the error.
pub struct Log<'a> {
    /// What a counter or a status starts with.
    prefix: &'a str,
    show: &'a (dyn Fn(&[u8]) + Sync),
    pub counters: Counters,
    /// The latest lines, at most [`TAIL_LINES`] of them.
    tail: VecDeque<Vec<u8>>,
    /// How many lines at the end of `tail` have not been shown.
    held: usize,
}

impl<'a> Log<'a> {
    /// `show` gets each line that is neither a counter nor a status.
    pub fn new(prefix: Option<&'a str>, show: &'a (dyn Fn(&[u8]) + Sync)) -> Log<'a> {
        Log {
            prefix: prefix.unwrap_or(DEFAULT_PREFIX),
            show,
            counters: Counters::default(),
            tail: VecDeque::new(),
            held: 0,
        }
    }

    /// Reads to the end, whatever comes, since a full pipe would block the command.
    pub(super) fn drain(&mut self, stderr: Watched) {
        let pipe = stderr.pipe();
        let mut reader = LineReader::with_capacity(LINE_BYTES, stderr);
        while let Ok(Some(chunk)) = reader.next_chunk(lines_or_piece) {
            for line in chunk.lines().flat_map(|line| line.split(|&byte| byte == b'\r')) {
                if !self.take_report(line) {
                    self.hold(line);
                }
            }
            if self.held > 0 && pipe.as_ref().is_ok_and(stays_quiet) {
                self.show_held();
            }
        }
    }

    pub fn show_held(&mut self) {
        while self.held > 0 {
            self.show_oldest_held();
        }
    }

    /// The latest lines, safe to print.
    pub fn tail(&self) -> Vec<String> {
        self.tail.iter().map(|line| printable(line)).collect()
    }

    /// Says whether the line is a status or a counter, and adds up the latter. A malformed counter,
    /// which Hadoop drops, is left for the log.
    fn take_report(&mut self, line: &[u8]) -> bool {
        let Some(report) = line.strip_prefix(self.prefix.as_bytes()) else { return false };
        let Some(counter) = report.strip_prefix(b"counter:") else {
            return report.starts_with(b"status:");
        };
        let counter = java::string(counter);
        let counter = java::trim(&counter);
        if let Some((group, name, amount)) = parse_counter(counter) {
            self.counters.add(group, name, amount);
            return true;
        }
        self.counters.add_malformed(intended_name(counter), &line.to_str_lossy());
        false
    }

    fn hold(&mut self, line: &[u8]) {
        if self.held == TAIL_LINES {
            self.show_oldest_held();
        }
        // The line that leaves the tail hands on its memory, so that a flood allocates nothing.
        let mut kept = Vec::new();
        if self.tail.len() == TAIL_LINES {
            kept = self.tail.pop_front().unwrap_or_default();
        }
        line.clone_into(&mut kept);
        self.tail.push_back(kept);
        self.held += 1;
    }

    fn show_oldest_held(&mut self) {
        (self.show)(&self.tail[self.tail.len() - self.held]);
        self.held -= 1;
    }
}

/// The length of the whole lines in `bytes`, or of a piece of one that is too long to wait for.
fn lines_or_piece(bytes: &[u8]) -> Option<usize> {
    match whole_lines(bytes) {
        None if bytes.len() >= LINE_BYTES => Some(bytes.len()),
        found => found,
    }
}

/// Waits for [`HOLD`] at most, and says whether nothing came in that time.
fn stays_quiet(pipe: &PipeReader) -> bool {
    poll(&mut [PollFd::new(pipe, PollFlags::IN)], Some(&HOLD)) == Ok(0)
}

/// The name in a malformed counter, which may lack its group or its amount.
fn intended_name(text: &str) -> &str {
    let mut fields = text.split(',').map(str::trim).take(2);
    let first = fields.next().unwrap_or_default();
    fields.next().filter(|second| second.parse::<f64>().is_err()).unwrap_or(first)
}

/// Reads `GROUP,NAME,AMOUNT`. As in Java's `split`, commas at the end do not count.
fn parse_counter(text: &str) -> Option<(&str, &str, i64)> {
    let (group, rest) = text.trim_end_matches(',').split_once(',')?;
    let (name, amount) = rest.split_once(',')?;
    Some((group, name, amount.parse().ok()?))
}
