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
    /// If a command fails, run it again on less and less, to find the line or key to
    /// blame
    #[arg(long)]
    pub find_bad_record: bool,
}

impl Reporting {
    /// For `check`, which takes these flags and ignores them.
    pub fn warn_if_wanted(&self) {
        if self.report.is_some() || self.stats.is_some() {
            protocol::report::log("tabmill: warning: `check` writes no --report and no --stats");
        }
    }

    /// `output` is the folder that the run will make, if any.
    pub fn reporter(&self, title: &str, style: Style, output: Option<&Path>) -> Result<Reporter> {
        for file in self.report.iter().chain(&self.stats) {
            ensure_writable(file, output)?;
        }
        let style = if self.quiet { Style::Quiet } else { style };
        let settings = Settings { style, page: self.report.clone(), json: self.stats.clone() };
        Ok(Reporter::new(title, settings))
    }
}

/// Refuses now a file that could not be written after the run. It may lie in the output folder,
/// which does not exist yet.
fn ensure_writable(file: &Path, output: Option<&Path>) -> Result<()> {
    let name = file.display();
    ensure!(!file.is_dir(), "{name} is a folder; name a file");
    ensure!(
        report::may_replace(file),
        "{name} exists and is no earlier report; name another file, or remove it"
    );
    let folder = match file.parent() {
        Some(folder) if folder != "" => folder,
        _ => Path::new("."),
    };
    let will_exist = folder.is_dir() || Some(folder) == output;
    ensure!(will_exist, "cannot write {name}; create its folder first");
    Ok(())
}

/// Writes the reports. If the run failed too, it is the run's error that is returned.
pub fn finish<T>(reporter: Reporter, outcome: Result<T>) -> Result<()> {
    let written = reporter.finish(outcome.as_ref().err());
    outcome.and(written.context("the result is complete, but its report is not"))
}
