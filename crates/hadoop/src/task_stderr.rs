//! Fetches the end of a failed task's stderr from the logs that YARN gathers after a job.

use std::collections::VecDeque;
use std::io::Read;
use std::thread;
use std::time::{Duration, Instant};

use protocol::LineReader;
use protocol::text::printable;

use crate::client::Client;
use crate::log::{TAIL_LINES, is_noise};

/// The site's switch for gathering the logs.
pub const AGGREGATION: &str = "yarn.log-aggregation-enable";

/// What `mapred job` runs. Named this way, it needs no command but `hadoop`.
const MAPRED_JOB: &str = "org.apache.hadoop.mapred.JobClient";
/// If the job history server is down, Hadoop would otherwise try to reach it for minutes.
const FEW_RETRIES: &str = "-Dipc.client.connect.max.retries=1";

/// The nodes hand in their logs only once the job's master has ended, which takes some seconds.
const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_secs(2);

/// The last lines of the stderr of `attempt`. `None` if its log has not turned up in time.
pub fn fetch(client: &Client, job_id: &str, attempt: &str) -> Option<Vec<String>> {
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        let command = client.command(&[MAPRED_JOB], &[FEW_RETRIES, "-logs", job_id, attempt]);
        if let Some(lines) = stderr_in(client.stream(command).ok()?) {
            return Some(lines);
        }
        thread::sleep(PAUSE);
    }
    None
}

/// `logs` has each of a container's files between a heading and a closing line.
fn stderr_in(logs: impl Read) -> Option<Vec<String>> {
    let mut lines = LineReader::new(logs);
    for heading in ["LogType:stderr", "LogContents:"] {
        while lines.next_line().ok()?? != heading.as_bytes() {}
    }
    let mut tail = VecDeque::new();
    loop {
        let line = printable(lines.next_line().ok()??);
        if line == "End of LogType:stderr" {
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
