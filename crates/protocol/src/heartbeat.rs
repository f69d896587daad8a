//! Keeps an engine from taking a silent task for a hung one.
//!
//! Hadoop kills a task that neither reads, writes nor reports for `mapreduce.task.timeout`. A
//! mapper that sorts or combines can be silent for that long, so a thread reports on its behalf.

use std::io;
use std::thread;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use crate::{report, task};

const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// With this many reports in each timeout, one that comes late does no harm.
const BEATS_PER_TIMEOUT: u64 = 4;

/// Processor time beyond this is the task's work, since this thread's own waking costs less.
const SIGN_OF_WORK: Duration = Duration::from_millis(1);

/// Reports a status now and then, but only after work, so that a real hang still times out.
pub fn start() -> io::Result<()> {
    let pause = pause_between_beats();
    thread::Builder::new().spawn(move || beat_forever(pause))?;
    Ok(())
}

fn pause_between_beats() -> Duration {
    let timeout_ms = task::property("mapreduce.task.timeout").and_then(|ms| ms.parse::<u64>().ok());
    match timeout_ms {
        // A timeout of 0 means that there is none.
        None | Some(0) => LONGEST_PAUSE,
        Some(ms) => {
            Duration::from_millis(ms / BEATS_PER_TIMEOUT).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
        }
    }
}

fn beat_forever(pause: Duration) {
    let mut reported = processor_time();
    loop {
        thread::sleep(pause);
        let used = processor_time();
        if used > reported + SIGN_OF_WORK {
            reported = used;
            report::status(&format!("working, {} s of processor time", used.as_secs()));
        }
    }
}

/// The processor time that all threads of this process have used.
fn processor_time() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap_or_default()
}
