//! The flags that say what to tell of a run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use report::{Reporter, Settings, Style};

#[derive(clap::Args)]
pub struct Reporting {
    /// Print nothing on stderr but errors
    #[arg(short, long)]
    quiet: bool,
    /// Write a page with the job graph, a timeline, the heaviest keys and the counters
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write the same figures for scripts
    #[arg(long, value_name = "FILE.json")]
    stats: Option<PathBuf>,
    /// If a mapper or reducer fails, run it again on less and less, to find the line or key to blame
    #[arg(long)]
    pub find_bad_record: bool,
}

impl Reporting {
    pub fn warn_if_wanted(&self) {
        if self.report.is_some() || self.stats.is_some() {
            protocol::report::log("tabmill: warning: `check` writes no --report and no --stats");
        }
    }

    /// Refuses a file that could not be written after the run. It may lie in `output`.
    pub fn reporter(&self, title: &str, style: Style, output: Option<&Path>) -> Result<Reporter> {
        for file in self.report.iter().chain(&self.stats) {
            let folder = file.parent().filter(|folder| *folder != "").unwrap_or(".".as_ref());
            ensure!(!file.is_dir(), "{} is a folder; name a file", file.display());
            ensure!(
                report::may_replace(file),
                "{} exists and is no earlier report; name another file, or remove it",
                file.display()
            );
            ensure!(
                folder.is_dir() || Some(folder) == output,
                "cannot write {}; create its folder first",
                file.display()
            );
        }
        let style = if self.quiet { Style::Quiet } else { style };
        Ok(Reporter::new(
            title,
            Settings { style, page: self.report.clone(), json: self.stats.clone() },
        ))
    }
}

/// The run's own error comes before any in writing its report.
pub fn finish<T>(reporter: Reporter, outcome: Result<T>) -> Result<()> {
    let written = reporter.finish(outcome.as_ref().err());
    outcome.and(written.context("the result is complete, but its report is not"))
}
