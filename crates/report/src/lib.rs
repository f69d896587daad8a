//! What the user sees of a run, drawn from an engine's events.
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

use job::{Counters, Event, Events};
use protocol::report::log;
use protocol::text::printable;

/// Plain lines on stderr: warnings, what tasks log, and the counters that they keep.
pub struct PlainLog {
    pub quiet: bool,
}

impl Events for PlainLog {
    fn send(&self, event: Event) {
        match event {
            _ if self.quiet => {}
            Event::Warning(warning) => log(&format!("tabmill: warning: {warning}")),
            Event::TaskLog { task, line } => log(&format!("[{task}] {}", printable(line))),
            Event::JobFinished { job, counters } => {
                let job = job.properties.get(job::properties::JOB_NAME).unwrap_or_default();
                for (group, name, total) in counters.iter().filter(|c| c.0 != Counters::FRAMEWORK) {
                    log(&printable(format!("[{job}] {group}: {name}={total}").as_bytes()));
                }
            }
        }
    }
}
