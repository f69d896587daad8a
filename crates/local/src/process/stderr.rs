//! What a command writes to stderr: counters, status, and its log.

use std::collections::VecDeque;

use bstr::ByteSlice;
use job::{Counters, Event};
use protocol::text::printable;
use protocol::{LineReader, whole_lines};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::watch::Watched;
use crate::task::Task;

const TAIL_LINES: usize = 20;
/// A longer line is shown in pieces.
const LINE_BYTES: usize = 16 << 10;
const HOLD: Timespec = Timespec { tv_sec: 0, tv_nsec: 500_000_000 };

/// The last lines of a log are held back for a moment. If they turn out to be a command's last
/// words, they appear once, in the error.
pub struct Log<'a> {
    task: &'a Task<'a>,
    /// What a counter or a status starts with.
    prefix: &'a str,
    pub counters: Counters,
    tail: VecDeque<Vec<u8>>,
    /// How many lines at the end of `tail` have not been shown.
    held: usize,
}

impl<'a> Log<'a> {
    /// Reads to the end, whatever comes, since a full pipe would block the command.
    pub fn drain(task: &'a Task<'a>, stderr: Watched) -> Log<'a> {
        let prefix =
            task.shared.plan.properties.get("stream.stderr.reporter.prefix").unwrap_or("reporter:");
        let mut log =
            Log { task, prefix, counters: Counters::default(), tail: VecDeque::new(), held: 0 };
        let pipe = stderr.pipe();
        let mut reader = LineReader::with_capacity(LINE_BYTES, stderr);
        let whole = |bytes: &[u8]| {
            whole_lines(bytes).or((bytes.len() >= LINE_BYTES).then_some(bytes.len()))
        };
        while let Ok(Some(chunk)) = reader.next_chunk(whole) {
            chunk
                .lines()
                .flat_map(|line| line.split(|&byte| byte == b'\r'))
                .for_each(|line| log.take(line));
            if log.held > 0
                && let Ok(pipe) = &pipe
                && poll(&mut [PollFd::new(pipe, PollFlags::IN)], Some(&HOLD)) == Ok(0)
            {
                log.show_held();
            }
        }
        log
    }

    pub fn show_held(&mut self) {
        while self.held > 0 {
            self.show_one();
        }
    }

    /// The last lines, indented.
    pub fn tail(&self) -> String {
        self.tail.iter().map(|line| format!("\n    {}", printable(line))).collect()
    }

    fn take(&mut self, line: &[u8]) {
        match line
            .strip_prefix(self.prefix.as_bytes())
            .and_then(|report| report.split_once_str(":"))
        {
            Some((b"status", _)) => return,
            Some((b"counter", counter)) => {
                // A malformed one, which Hadoop drops, stays in the log.
                if let Some((group, name, amount)) =
                    parse_counter(&counter.trim_ascii().to_str_lossy())
                {
                    return self.counters.add(group, name, amount);
                }
            }
            _ => {}
        }
        if self.held == TAIL_LINES {
            self.show_one();
        }
        let full = self.tail.len() == TAIL_LINES;
        let mut kept = self.tail.pop_front_if(|_| full).unwrap_or_default();
        line.clone_into(&mut kept);
        self.tail.push_back(kept);
        self.held += 1;
    }

    fn show_one(&mut self) {
        let line = &self.tail[self.tail.len() - self.held];
        self.task.shared.events.send(Event::TaskLog { task: self.task.id, line });
        self.held -= 1;
    }
}

fn parse_counter(text: &str) -> Option<(&str, &str, i64)> {
    let mut pieces = text.trim_end_matches(',').splitn(3, ',');
    Some((pieces.next()?, pieces.next()?, pieces.next()?.parse().ok()?))
}
