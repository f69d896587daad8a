//! Takes a run's events, and decides which of them the user sees.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Error, Result};
use job::{Counters, Event, Events, Lane};
use protocol::text::printable;

use crate::progress::Progress;
use crate::stats::Stats;
use crate::{files, summary};

/// A run that takes less shows no progress and no summary.
const SHORT_RUN: Duration = Duration::from_secs(1);

/// How much is printed on stderr.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Style {
    /// Nothing at all.
    Quiet,
    /// Progress, warnings, the tasks' logs and their own counters, and a summary.
    #[default]
    Brief,
    /// The same with every counter, laid out as the scripts around a Hadoop job expect.
    AsHadoop,
}

#[derive(Default)]
pub struct Settings {
    pub style: Style,
    /// Where to write the HTML page.
    pub page: Option<PathBuf>,
    /// Where to write the figures as JSON.
    pub json: Option<PathBuf>,
}

pub struct Reporter {
    settings: Settings,
    started: Instant,
    state: Mutex<State>,
}

struct State {
    stats: Stats,
    progress: Progress,
}

impl Reporter {
    pub fn new(title: &str, settings: Settings) -> Reporter {
        let state = State { stats: Stats::new(title), progress: Progress::default() };
        Reporter { settings, started: Instant::now(), state: Mutex::new(state) }
    }

    /// Prints the summary and writes the files. A run that failed gets its files too, since that
    /// is when they are of most use.
    pub fn finish(self, error: Option<&Error>) -> Result<()> {
        let State { mut stats, mut progress } = self.state.into_inner().unwrap();
        progress.clear();
        let elapsed = self.started.elapsed();
        stats.finish(elapsed.as_secs_f64(), error);
        if self.settings.style != Style::Quiet && error.is_none() && elapsed >= SHORT_RUN {
            progress.print(&summary::table(&stats));
        }
        if let Some(path) = &self.settings.json {
            files::write_json(path, &stats)?;
        }
        if let Some(path) = &self.settings.page {
            files::write_page(path, &stats)?;
        }
        Ok(())
    }

    fn print_end_of_job(&self, state: &State, lane: Lane, counters: &Counters) {
        let Some(job) = state.stats.latest_in(lane) else { return };
        if let Some(warning) = job.skew() {
            state.progress.warn(&warning);
        }
        if self.settings.style == Style::AsHadoop {
            state.progress.print(&format!("tabmill: {}", counters.as_hadoop()));
        } else {
            for line in summary::own_counters(&job.title, counters) {
                state.progress.print(&line);
            }
        }
    }
}

impl Events for Reporter {
    fn send(&self, event: Event) {
        self.send_in(Lane::default(), event);
    }

    fn send_in(&self, lane: Lane, event: Event) {
        let mut state = self.state.lock().unwrap();
        state.stats.record(lane, &event, self.started);
        if self.settings.style == Style::Quiet {
            return;
        }
        let has_advanced = state.progress.record(lane, &event);
        if has_advanced && self.started.elapsed() >= SHORT_RUN {
            state.progress.draw();
        }
        match event {
            Event::Warning(warning) => state.progress.warn(warning),
            Event::Note(note) => state.progress.print(&printable(note.as_bytes())),
            Event::TaskLog { task, line } => {
                state.progress.print(&format!("[{task}] {}", printable(line)));
            }
            Event::JobFinished { counters, .. } => self.print_end_of_job(&state, lane, counters),
            _ => {}
        }
    }

    fn wants_keys(&self) -> bool {
        self.settings.page.is_some() || self.settings.json.is_some()
    }
}
