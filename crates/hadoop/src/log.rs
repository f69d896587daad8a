//! Reads what Hadoop's client prints while a job runs, which is all that it tells.

use std::collections::VecDeque;

use job::Counters;
use protocol::text::printable;

const TAIL_LINES: usize = 20;

#[derive(Default)]
pub struct Log {
    /// Known before the job is submitted, so that there is no moment when we could not kill it.
    pub application: Option<String>,
    /// Whether the cluster has ended the application by itself.
    pub has_ended: bool,
    pub counters: Counters,
    /// While the counters are being listed.
    group: Option<String>,
    /// Errors, and under the local runner what tasks write to stderr.
    tail: VecDeque<String>,
}

impl Log {
    /// Returns what the line says about the job's progress, if anything.
    pub fn take<'a>(&mut self, line: &'a str) -> Option<&'a str> {
        if let (Some(group), Some(entry)) = (&mut self.group, line.strip_prefix('\t')) {
            match entry.strip_prefix('\t').and_then(|counter| counter.rsplit_once('=')) {
                Some((name, amount)) => self.counters.add(group, name, amount.parse().ok()?),
                None => entry.trim().clone_into(group),
            }
            return None;
        }
        let Some(message) = info_message(line) else {
            self.keep(line);
            return None;
        };
        if let Some(id) = message.strip_prefix("Submitting tokens for job: job_") {
            self.application = (!id.starts_with("local")).then(|| format!("application_{id}"));
        } else if message.starts_with("Counters: ") {
            // The local runner lists each task's counters too, under another heading.
            (self.counters, self.group) = (Counters::default(), Some(String::new()));
            return None;
        } else if message.starts_with("Job job_") && !message.contains("running in uber mode") {
            self.has_ended = true;
            self.keep(message.split_once("failed with state").map_or("", |(_, why)| why));
        }
        self.group = None;
        let is_on_cluster = self.application.is_some();
        let is_news = ["Submitted application", "The url to track", "map "]
            .map(|start| message.starts_with(start));
        (is_on_cluster && is_news.contains(&true)).then_some(message)
    }

    fn keep(&mut self, line: &str) {
        let line = printable(line.trim().as_bytes());
        if !line.is_empty() && !self.tail.contains(&line) {
            self.tail.push_back(line);
            self.tail.drain(..self.tail.len().saturating_sub(TAIL_LINES));
        }
    }

    /// The last lines that were not routine, indented.
    pub fn tail(&self) -> String {
        self.tail.iter().map(|line| format!("\n    {line}")).collect()
    }
}

/// The message of a routine line, such as `2024-03-04 10:00:00,123 INFO mapreduce.Job: message`.
/// It is empty for a line that says nothing, such as one of a stack trace.
fn info_message(line: &str) -> Option<&str> {
    let is_logged = line.starts_with(|c: char| c.is_ascii_digit());
    match line.split_once(" INFO ").filter(|_| is_logged) {
        Some((_, rest)) => Some(rest.split_once(": ").map_or("", |(_, message)| message.trim())),
        None if is_logged && line.contains(" WARN ") => Some(""),
        None => (line.starts_with('\t') || line.starts_with("packageJobJar:")).then_some(""),
    }
}

pub fn is_chatter(line: &str) -> bool {
    info_message(line).is_some()
}
