//! What the user sees of a run, drawn from an engine's events.
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

use job::properties::JOB_NAME;
use job::{Counters, Event, Events};
use protocol::report::log;
use protocol::text::printable;

/// Plain lines on stderr: warnings, what tasks log, and counters.
#[derive(Clone, Copy, PartialEq)]
pub enum PlainLog {
    Quiet,
    /// With only the counters that commands report.
    Brief,
    /// With every counter, laid out as the scripts around a Hadoop job expect.
    AsHadoop,
}

impl Events for PlainLog {
    fn send(&self, event: Event) {
        match event {
            _ if *self == PlainLog::Quiet => {}
            Event::JobStarted(_)
            | Event::PhaseStarted { .. }
            | Event::TaskProgress { .. }
            | Event::TaskEnded { .. } => {}
            Event::Warning(warning) => log(&format!("tabmill: warning: {warning}")),
            Event::Note(note) => log(&printable(note.as_bytes())),
            Event::TaskLog { task, line } => log(&format!("[{task}] {}", printable(line))),
            Event::JobFinished { counters, .. } if *self == PlainLog::AsHadoop => {
                log(&as_hadoop(counters))
            }
            Event::JobFinished { job, counters } => {
                let job = job.properties.get(JOB_NAME).unwrap_or_default();
                for (group, name, total) in counters.of_tasks() {
                    log(&printable(format!("[{job}] {group}: {name}={total}").as_bytes()));
                }
            }
        }
    }
}

fn as_hadoop(counters: &Counters) -> String {
    let (mut report, mut last_group) =
        (format!("tabmill: Counters: {}", counters.iter().len()), None);
    for (group, name, total) in counters.iter() {
        if last_group.replace(group) != Some(group) {
            report += &format!("\n\t{}", printable(group.as_bytes()));
        }
        report += &format!("\n\t\t{}={total}", printable(name.as_bytes()));
    }
    report
}
