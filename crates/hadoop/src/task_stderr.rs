//! Fetches the end of a failed task's stderr. It is among the logs that YARN gathers after a job,
//! or on a cluster that gathers none, still on the task's node.

use std::collections::VecDeque;
use std::io::Read;
use std::thread;
use std::time::{Duration, Instant};

use protocol::LineReader;
use protocol::text::printable;

use crate::client::Client;
use crate::log::{TAIL_LINES, is_noise};
use crate::site::Site;

/// The site's switch for gathering the logs.
pub const AGGREGATION: &str = "yarn.log-aggregation-enable";
const HISTORY_PAGES: &str = "mapreduce.jobhistory.webapp.address";

/// What `mapred job` runs. Named this way, it needs no command but `hadoop`.
const MAPRED_JOB: &str = "org.apache.hadoop.mapred.JobClient";
/// If the job history server is down, Hadoop would otherwise try to reach it for minutes.
const FEW_RETRIES: &str = "-Dipc.client.connect.max.retries=1";

/// The nodes hand in their logs only once the job's master has ended, which takes some seconds.
const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_secs(2);

/// The last lines of the stderr of `attempt`, unless they cannot be had.
pub fn fetch(client: &Client, site: &Site, job_id: &str, attempt: &str) -> Option<Vec<String>> {
    if site.properties().flag(AGGREGATION)? {
        from_gathered_logs(client, job_id, attempt)
    } else {
        from_node(client, site.properties().get(HISTORY_PAGES)?, job_id, attempt)
    }
}

fn from_gathered_logs(client: &Client, job_id: &str, attempt: &str) -> Option<Vec<String>> {
    patiently(|| {
        let command = client.command(&[MAPRED_JOB], &[FEW_RETRIES, "-logs", job_id, attempt]);
        // Each of a container's files stands between a heading and a closing line.
        let mut lines = LineReader::new(client.stream(command).ok()?);
        for heading in ["LogType:stderr", "LogContents:"] {
            while lines.next_line().ok()?? != heading.as_bytes() {}
        }
        tail_of(lines)
    })
}

/// The history server's REST interface tells where the attempt ran, and that of the node has its log.
fn from_node(client: &Client, history: &str, job_id: &str, attempt: &str) -> Option<Vec<String>> {
    let task = attempt.rsplit_once('_')?.0.replace("attempt_", "task_");
    let path = format!("ws/v1/history/mapreduce/jobs/{job_id}/tasks/{task}/attempts/{attempt}");
    let answer = patiently(|| client.fs(&["-cat", &format!("http://{history}/{path}")]).ok())?;
    let answer: serde_json::Value = serde_json::from_str(&answer).ok()?;
    let node = answer["taskAttempt"]["nodeHttpAddress"].as_str()?;
    let container = answer["taskAttempt"]["assignedContainerId"].as_str()?;
    let log = format!("http://{node}/ws/v1/node/containerlogs/{container}/stderr");
    let mut lines = LineReader::new(client.stream(client.fs_command(&["-cat", &log])).ok()?);
    while lines.next_line().ok()?? != b"LogContents:" {}
    tail_of(lines)
}

/// Tries again and again, until there is an answer or [`PATIENCE`] has run out.
fn patiently<T>(ask: impl Fn() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let answer = ask();
        if answer.is_some() || Instant::now() > deadline {
            return answer;
        }
        thread::sleep(PAUSE);
    }
}

/// The last lines before the one that closes the log.
fn tail_of(mut lines: LineReader<impl Read>) -> Option<Vec<String>> {
    let mut tail = VecDeque::new();
    loop {
        let line = printable(lines.next_line().ok()??);
        if line.starts_with("End of LogType:stderr") {
            return Some(tail.into());
        }
        if !line.trim().is_empty() && !is_noise(&line) {
            tail.push_back(line);
        }
        if tail.len() > TAIL_LINES {
            tail.pop_front();
        }
    }
}
