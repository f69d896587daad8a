//! The flags that say how much of this machine a run may use.

use std::num::NonZeroU16;
use std::path::PathBuf;

use anyhow::{Context, Result};
use host::TempFolder;
use job::{Event, Events, paths};
use local::Settings;
use protocol::text::{human_size, parse_size};

/// A smaller `--memory` is more likely to lack its unit than to be meant.
const SUSPICIOUS_MEMORY: usize = 1 << 20;

#[derive(clap::Args)]
pub struct Resources {
    /// Run at most N tasks at once [default: the usable cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroU16>,
    /// Memory for the run and its mr-* tasks together, such as 256M; on Hadoop, for each task
    /// [default: a quarter of the machine's]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<usize>,
    /// Where to keep temporary files [default: $TMPDIR, or /tmp]
    #[arg(long, value_name = "DIR")]
    tmp: Option<PathBuf>,
}

impl Resources {
    pub fn settings(&self) -> Settings {
        Settings {
            threads: self.jobs.map(|jobs| jobs.get().into()),
            memory: self.memory,
            ..Settings::default()
        }
    }

    pub fn warn(&self, events: &dyn Events) {
        if let Some(bytes) = self.memory
            && bytes < SUSPICIOUS_MEMORY
        {
            let size = human_size(bytes as u64);
            events.send(Event::Warning(&format!(
                "--memory is only {size}, which will be slow; is a unit such as M missing?"
            )));
        }
    }

    /// The value of `--tmp`, if it is a URI on a cluster.
    pub fn remote_tmp(&self) -> Option<&str> {
        paths::remote(self.tmp.as_deref()?)
    }

    /// Makes the run's private folder on this machine.
    pub fn scratch(&self) -> Result<TempFolder> {
        let parent = match &self.tmp {
            Some(tmp) if self.remote_tmp().is_none() => paths::without_file_scheme(tmp)?.to_owned(),
            _ => std::env::temp_dir(),
        };
        TempFolder::outermost(&parent, "tabmill-").with_context(|| {
            format!(
                "cannot keep temporary files in {}; name another folder with --tmp",
                parent.display()
            )
        })
    }
}
