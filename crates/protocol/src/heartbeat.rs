//! Keeps an engine from taking a silent task for a hung one.

use std::io;
use std::thread;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use crate::{report, task};

const LONGEST_PAUSE_MS: u64 = 30_000;
/// More than this thread's own waking costs.
const SIGN_OF_WORK: Duration = Duration::from_millis(1);

/// Reports a status now and then, but only after work, so that a real hang still times out.
pub fn start() -> io::Result<()> {
    let timeout = task::property("mapreduce.task.timeout").and_then(|ms| ms.parse::<u64>().ok());
    let pause =
        timeout.filter(|&ms| ms > 0).map_or(LONGEST_PAUSE_MS, |ms| (ms / 4).min(LONGEST_PAUSE_MS));
    let used = || Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap_or_default();
    let beat = move || {
        let mut reported = used();
        loop {
            thread::sleep(Duration::from_millis(pause.max(1)));
            if used() > reported + SIGN_OF_WORK {
                reported = used();
                report::status(&format!("working, {} s of processor time", reported.as_secs()));
            }
        }
    };
    thread::Builder::new().spawn(beat).map(drop)
}
