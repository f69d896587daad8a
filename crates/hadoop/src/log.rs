//! Reads what Hadoop's client prints while a job runs, which is all that it tells of the job.
//!
//! ```text
//! 2024-03-04 10:00:00,123 INFO mapreduce.JobSubmitter: Submitting tokens for job: job_17_0001
//! 2024-03-04 10:00:05,123 INFO mapreduce.Job:  map 100% reduce 0%
//! 2024-03-04 10:00:09,123 INFO mapreduce.Job: Job job_17_0001 completed successfully
//! 2024-03-04 10:00:09,456 INFO mapreduce.Job: Counters: 1
//! <TAB>Map-Reduce Framework
//! <TAB><TAB>Map input records=2
//! ```

use std::collections::VecDeque;

use job::{Counters, Job};
use protocol::text::printable;

const TAIL_LINES: usize = 20;

/// How the messages start that are passed on to the user.
const PROGRESS_STARTS: [&str; 3] = ["Submitted application", "The url to track", "map "];

#[derive(Default)]
pub struct Log {
    /// The job's id in YARN, which is `None` under the local runner. It is known before the job is
    /// submitted, so there is no moment at which the job runs and cannot be killed.
    pub application: Option<String>,
    /// Whether the cluster has ended the application by itself.
    pub has_ended: bool,
    pub counters: Counters,
    /// The current group, while the job's counters are being listed.
    counter_group: Option<String>,
    /// The last distinct lines that were not routine. They are errors, and under the local runner
    /// also what tasks write to stderr.
    tail: VecDeque<String>,
}

impl Log {
    /// Takes in the next line, and returns what it says about the job's progress, if anything.
    pub fn read_line<'a>(&mut self, line: &'a str) -> Option<&'a str> {
        if let Some(group) = &mut self.counter_group
            && let Some(entry) = line.strip_prefix('\t')
        {
            match entry.strip_prefix('\t').and_then(|counter| counter.rsplit_once('=')) {
                Some((name, total)) => self.counters.add(group, name, total.parse().ok()?),
                None => *group = entry.trim().to_owned(),
            }
            return None;
        }
        let Some(message) = routine_message(line) else {
            self.keep(line);
            return None;
        };
        self.read_message(message);
        let is_on_cluster = self.application.is_some();
        let is_progress = PROGRESS_STARTS.iter().any(|start| message.starts_with(start));
        if is_on_cluster && is_progress { Some(message) } else { None }
    }

    fn read_message(&mut self, message: &str) {
        self.counter_group = None;
        if let Some(id) = message.strip_prefix("Submitting tokens for job: job_") {
            let is_local = id.starts_with("local");
            self.application = if is_local { None } else { Some(format!("application_{id}")) };
        } else if message.starts_with("Counters: ") {
            // The local runner lists each task's counters too, but under another heading.
            self.counters = Counters::default();
            self.counter_group = Some(String::new());
        } else if message.starts_with("Job job_") && !message.contains("running in uber mode") {
            self.has_ended = true;
            if let Some((_, reason)) = message.split_once("failed with state") {
                self.keep(reason);
            }
        }
    }

    fn keep(&mut self, line: &str) {
        let line = printable(line.trim().as_bytes());
        if line.is_empty() || self.tail.contains(&line) {
            return;
        }
        if self.tail.len() == TAIL_LINES {
            self.tail.pop_front();
        }
        self.tail.push_back(line);
    }

    /// The likeliest cause of a failure. That is the error of one of the job's own programs, which
    /// only the local runner shows, and otherwise Hadoop's first error.
    pub fn cause(&self, job: &Job) -> Option<&str> {
        let mut lines = self.tail.iter().map(String::as_str);
        let of_program = lines.clone().find_map(|line| {
            let (speaker, message) = line.split_once(": ")?;
            job.commands().any(|command| command.program() == speaker).then_some(message)
        });
        let is_error = |line: &&str| line.contains("Error") || line.contains("Exception");
        of_program.or_else(|| lines.clone().find(is_error)).or_else(|| lines.next())
    }

    /// The last lines that were not routine, each indented on a new line.
    pub fn tail(&self) -> String {
        self.tail.iter().map(|line| format!("\n    {line}")).collect()
    }
}

/// Whether the line is of no use in an error message.
pub fn is_routine(line: &str) -> bool {
    routine_message(line).is_some()
}

/// The message of a line at the level INFO. It is empty for other routine lines, which are
/// warnings, the frames of a stack trace, and Streaming's list of what it packs.
fn routine_message(line: &str) -> Option<&str> {
    let starts_with_date = line.starts_with(|c: char| c.is_ascii_digit());
    if starts_with_date && let Some((_, rest)) = line.split_once(" INFO ") {
        return Some(rest.split_once(": ").map_or("", |(_logger, message)| message.trim()));
    }
    let is_warning = starts_with_date && line.contains(" WARN ");
    if is_warning || line.starts_with('\t') || line.starts_with("packageJobJar:") {
        return Some("");
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_job_leaves_its_id_its_counters_and_its_errors() {
        let text = "\
packageJobJar: [] [a.jar]
2024-03-04 10:00:00,123 INFO mapreduce.JobSubmitter: Submitting tokens for job: job_17_0001
2024-03-04 10:00:05,123 INFO mapreduce.Job:  map 50% reduce 0%
Error: subprocess failed with code 3
\tat org.apache.hadoop.streaming.PipeMapRed.waitOutputThreads
Error: subprocess failed with code 3
2024-03-04 10:00:09,123 INFO mapreduce.Job: Job job_17_0001 failed with state FAILED due to: a task
2024-03-04 10:00:09,456 INFO mapreduce.Job: Counters: 1
\tOrders
\t\ta=b=7";
        let mut log = Log::default();
        let progress: Vec<_> = text.lines().filter_map(|line| log.read_line(line)).collect();
        assert_eq!(progress, ["map 50% reduce 0%"]);
        assert_eq!(log.application.as_deref(), Some("application_17_0001"));
        assert!(log.has_ended);
        assert_eq!(Vec::from_iter(log.counters.iter()), [("Orders", "a=b", 7)]);
        assert_eq!(log.tail, ["Error: subprocess failed with code 3", "FAILED due to: a task"]);
    }
}
