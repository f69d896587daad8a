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

use std::collections::{HashMap, VecDeque};

use job::Counters;
use protocol::text::printable;

/// How many of a log's last lines an error shows.
pub const TAIL_LINES: usize = 20;

/// How the lines start that a JVM and its libraries print whatever the program does.
const NOISE_STARTS: [&str; 7] =
    ["SLF4J", "log4j:", "WARNING: ", "Picked up ", "OpenJDK ", "Java HotSpot", "packageJobJar:"];

/// How the messages start that are passed on to the user.
const PROGRESS_STARTS: [&str; 4] = ["Submitted application", "The url to track", "map ", "Task Id"];

#[derive(Clone, Default)]
pub struct Log {
    /// The job's id in YARN, which is `None` under the local runner. It is known before the job is
    /// submitted, so there is no moment at which the job runs and cannot be killed.
    pub application: Option<String>,
    /// The folder to which Hadoop's client copies the job's files.
    pub staging_folder: Option<String>,
    /// Whether the cluster has ended the application by itself.
    pub has_ended: bool,
    pub counters: Counters,
    /// The task for which the job has failed.
    failed_task: Option<String>,
    /// For each task that was tried again, its latest attempt that has failed.
    failed_attempts: HashMap<String, String>,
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
                // One of Hadoop's own groups has a space after its name.
                None => *group = entry.trim_end().to_owned(),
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
                self.failed_task = word_starting_with("task_", reason).map(str::to_owned);
            }
        } else if message.starts_with("Task Id") && message.ends_with("FAILED") {
            self.note_failed_attempt(message);
        } else if let Some(path) = message.split(' ').find(|word| word.contains("/.staging/job_")) {
            self.staging_folder.get_or_insert_with(|| path.to_owned());
        }
    }

    fn note_failed_attempt(&mut self, message: &str) {
        if let Some(attempt) = word_starting_with("attempt_", message)
            && let Some((task, _number)) = attempt.rsplit_once('_')
        {
            self.failed_attempts.insert(task.replace("attempt_", "task_"), attempt.to_owned());
        }
    }

    /// An attempt at the task for which the job has failed. Hadoop does not name a task's last
    /// attempt, so this is the one before it, or else the first.
    pub fn failed_attempt(&self) -> Option<String> {
        let task = self.failed_task.as_ref()?;
        let first = format!("{}_0", task.replace("task_", "attempt_"));
        Some(self.failed_attempts.get(task).cloned().unwrap_or(first))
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

    /// The last lines that were not routine.
    pub fn tail(&self) -> Vec<String> {
        self.tail.iter().cloned().collect()
    }
}

fn word_starting_with<'a>(start: &str, text: &'a str) -> Option<&'a str> {
    text.split([' ', ',']).find(|word| word.starts_with(start))
}

pub fn is_noise(line: &str) -> bool {
    NOISE_STARTS.iter().any(|start| line.starts_with(start))
}

/// Whether the line is of no use in an error message.
pub fn is_routine(line: &str) -> bool {
    routine_message(line).is_some()
}

/// The message of a line at the level INFO. It is empty for other routine lines, which are
/// warnings, the frames of a stack trace, and noise.
fn routine_message(line: &str) -> Option<&str> {
    let starts_with_date = line.starts_with(|c: char| c.is_ascii_digit());
    if starts_with_date && let Some((_, rest)) = line.split_once(" INFO ") {
        return Some(rest.split_once(": ").map_or("", |(_logger, message)| message.trim()));
    }
    let is_warning = starts_with_date && line.contains(" WARN ");
    if is_warning || line.starts_with('\t') || is_noise(line) {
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
SLF4J: Class path contains multiple SLF4J bindings.
packageJobJar: [] [a.jar]
2024-03-04 10:00:00,100 INFO mapreduce.Uploader: Disabling it for path: /ann/.staging/job_17_0001
2024-03-04 10:00:00,123 INFO mapreduce.JobSubmitter: Submitting tokens for job: job_17_0001
2024-03-04 10:00:05,123 INFO mapreduce.Job:  map 50% reduce 0%
2024-03-04 10:00:06,123 INFO mapreduce.Job: Task Id : attempt_17_0001_m_000003_2, Status : FAILED
Error: subprocess failed with code 3
\tat org.apache.hadoop.streaming.PipeMapRed.waitOutputThreads
Error: subprocess failed with code 3
2024-03-04 10:00:09,123 INFO mapreduce.Job: Job job_17_0001 failed with state FAILED: task_17_0001_m_000003
2024-03-04 10:00:09,456 INFO mapreduce.Job: Counters: 1
\tOrders
\t\ta=b=7";
        let mut log = Log::default();
        let progress: Vec<_> = text.lines().filter_map(|line| log.read_line(line)).collect();
        assert_eq!(
            progress,
            ["map 50% reduce 0%", "Task Id : attempt_17_0001_m_000003_2, Status : FAILED"]
        );
        assert_eq!(log.staging_folder.as_deref(), Some("/ann/.staging/job_17_0001"));
        assert_eq!(log.failed_attempt().as_deref(), Some("attempt_17_0001_m_000003_2"));
        assert_eq!(log.application.as_deref(), Some("application_17_0001"));
        assert!(log.has_ended);
        assert_eq!(Vec::from_iter(log.counters.iter()), [("Orders", "a=b", 7)]);
        assert_eq!(
            log.tail,
            ["Error: subprocess failed with code 3", "FAILED: task_17_0001_m_000003"]
        );
    }
}
