//! The folders that runs with `--resume` have left, as a user lists or removes them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use host::glob;
use protocol::text::printable;

use super::resume::{COMMAND_FILE, PREFIX, is_private, lock};
use super::resume_cluster::REMOVAL_FILE;

pub struct KeptRun {
    pub path: PathBuf,
    pub bytes: u64,
    /// The time since a job last ended or began in it.
    pub age: Duration,
    /// A line of shell that goes on with the run. It is empty if the folder does not say.
    pub command: String,
}

impl KeptRun {
    /// The user's own folders that lie directly in `parent`, the oldest first.
    pub fn all_in(parent: &Path) -> Result<Vec<KeptRun>> {
        let children = glob::children(parent)?;
        let mut runs: Vec<_> = children.iter().filter_map(|path| KeptRun::open(path)).collect();
        runs.sort_by_key(|run| std::cmp::Reverse(run.age));
        Ok(runs)
    }

    /// `None` unless the path is such a folder, and the user's own.
    pub fn open(path: &Path) -> Option<KeptRun> {
        // A slash at the end would make the system follow a link.
        let path: PathBuf = path.components().collect();
        let found = path.symlink_metadata().ok()?;
        let hash = path.file_name()?.to_str()?.strip_prefix(PREFIX)?;
        if !is_private(&found) || hash.len() != 16 || u64::from_str_radix(hash, 16).is_err() {
            return None;
        }
        Some(KeptRun {
            bytes: bytes_in(&path),
            age: found.modified().ok()?.elapsed().unwrap_or_default(),
            command: fs::read_to_string(path.join(COMMAND_FILE)).unwrap_or_default(),
            path,
        })
    }

    pub fn is_running(&self) -> bool {
        self.lock().is_none()
    }

    /// Says whether it has removed the folder.
    pub fn remove_unless_running(&self) -> Result<bool> {
        let Some(_lock) = self.lock() else { return Ok(false) };
        self.remove_from_cluster()?;
        fs::remove_dir_all(&self.path)
            .with_context(|| format!("cannot remove {}", self.path.display()))?;
        Ok(true)
    }

    /// A run on a cluster has left the command that removes its outputs there.
    fn remove_from_cluster(&self) -> Result<()> {
        let script = self.path.join(REMOVAL_FILE);
        if !script.exists() {
            return Ok(());
        }
        let outcome = Command::new("sh").arg(&script).output()?;
        let said = String::from_utf8_lossy(&outcome.stderr);
        ensure!(
            outcome.status.success(),
            "cannot remove what {} keeps on a cluster: {}; the command is in {}",
            self.path.display(),
            printable(said.lines().last().unwrap_or_default().as_bytes()),
            script.display()
        );
        Ok(())
    }

    fn lock(&self) -> Option<File> {
        lock(&self.path).ok().flatten()
    }
}

/// Links are not followed, and what vanishes meanwhile counts for nothing.
fn bytes_in(path: &Path) -> u64 {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => {
            glob::children(path).unwrap_or_default().iter().map(|child| bytes_in(child)).sum()
        }
        found => found.map_or(0, |found| found.len()),
    }
}
