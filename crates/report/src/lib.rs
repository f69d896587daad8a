//! What the user sees of a run, drawn from an engine's events.
//!
//! A [`Reporter`] gathers them into [`Stats`](stats::Stats), from which come the progress, the
//! summary, the JSON and the HTML page.
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod page;
mod progress;
mod stats;
mod summary;

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Context, Error, Result};
use job::{Event, Events};
use protocol::text::printable;

use progress::Progress;
use stats::Stats;

/// A run that takes less shows no progress and no summary.
const SHORT_SECONDS: f64 = 1.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Style {
    Quiet,
    #[default]
    Brief,
    /// With every counter, laid out as the scripts around a Hadoop job expect.
    AsHadoop,
}

#[derive(Default)]
pub struct Settings {
    pub style: Style,
    pub page: Option<PathBuf>,
    pub json: Option<PathBuf>,
}

pub struct Reporter {
    settings: Settings,
    started: Instant,
    state: Mutex<(Stats, Progress)>,
}

impl Reporter {
    pub fn new(title: &str, settings: Settings) -> Reporter {
        Reporter {
            settings,
            started: Instant::now(),
            state: Mutex::new((Stats::new(title), Progress::default())),
        }
    }

    /// Also after a failure, when a report is of most use.
    pub fn finish(self, error: Option<&Error>) -> Result<()> {
        let (mut stats, progress) = self.state.into_inner().unwrap();
        drop(progress);
        stats.finish(self.started.elapsed().as_secs_f64(), error);
        if self.settings.style != Style::Quiet && error.is_none() && stats.seconds >= SHORT_SECONDS
        {
            protocol::report::log(&summary::table(&stats));
        }
        let write = |path: &PathBuf, text: String| {
            fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
        };
        self.settings
            .json
            .iter()
            .try_for_each(|path| write(path, serde_json::to_string_pretty(&stats)? + "\n"))?;
        self.settings.page.iter().try_for_each(|path| write(path, page::render(&stats)?))
    }
}

/// False for a file that holds something other than a report, such as an input that was named by mistake.
pub fn may_replace(path: &Path) -> bool {
    let starts: [&[u8]; 2] = [b"<!doctype html>\n<html lang=\"en\">\n", b"{\n  \"version\": "];
    let mut head = Vec::new();
    if path.is_file() {
        let _ = fs::File::open(path).and_then(|file| file.take(64).read_to_end(&mut head));
    }
    head.is_empty() || starts.iter().any(|start| head.starts_with(start))
}

impl Events for Reporter {
    fn send(&self, event: Event) {
        let (stats, progress) = &mut *self.state.lock().unwrap();
        stats.take(&event, self.started);
        if self.settings.style == Style::Quiet {
            return;
        }
        progress.take(&event, self.started.elapsed().as_secs_f64() >= SHORT_SECONDS);
        match event {
            Event::Warning(warning) => progress.log(&format!("tabmill: warning: {warning}")),
            Event::Note(note) => progress.log(&printable(note.as_bytes())),
            Event::TaskLog { task, line } => progress.log(&format!("[{task}] {}", printable(line))),
            Event::JobFinished { counters, .. } => {
                let Some(job) = stats.jobs.last() else { return };
                job.skew().inspect(|skew| progress.log(&format!("tabmill: warning: {skew}")));
                match self.settings.style {
                    Style::AsHadoop => progress.log(&summary::as_hadoop(counters)),
                    _ => summary::own_counters(&job.name, counters)
                        .for_each(|line| progress.log(&line)),
                }
            }
            _ => {}
        }
    }

    fn wants_keys(&self) -> bool {
        self.settings.page.is_some() || self.settings.json.is_some()
    }
}
