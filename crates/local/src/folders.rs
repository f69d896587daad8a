//! The folders in which a task works and writes.
//!
//! Making and removing them costs more than starting a process, so a task that leaves them as it
//! found them passes them on to the next.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use host::TempFolder;

use crate::names::shown;
use crate::workspace::Workspace;

pub struct Folders {
    /// The commands' current folder, with links to the shipped files.
    pub working: PathBuf,
    /// The commands' `TMPDIR`.
    pub temporary: PathBuf,
    /// Lies beside the job's output, so that a rename can move its files there.
    output: TempFolder,
    /// Holds `working` and `temporary`.
    holder: TempFolder,
    /// How the folders looked before any task ran. Without it they are never passed on.
    when_new: Option<Snapshot>,
}

/// Enough of the folders' metadata to tell whether a task has changed them.
#[derive(PartialEq)]
struct Snapshot {
    private: Vec<Stamp>,
    /// The output folder's time says nothing, since every task's part passes through it.
    output_mode: u32,
}

#[derive(PartialEq)]
struct Stamp {
    mode: u32,
    /// When a name in the folder last came or went.
    modified: SystemTime,
}

impl Folders {
    /// `job_output` is the folder into which a task's output is to move.
    pub fn new(workspace: &Workspace, job_output: &Path) -> Result<Folders> {
        let cannot_make = |parent: &Path| format!("cannot make a folder in {}", shown(parent));
        let beside = job_output.parent().unwrap_or(job_output);
        let output = TempFolder::new(beside, "task-").with_context(|| cannot_make(beside))?;
        let mut folders =
            Folders::create(workspace, output).with_context(|| cannot_make(workspace.path()))?;
        folders.when_new = folders.backdate().and_then(|()| folders.snapshot()).ok();
        Ok(folders)
    }

    fn create(workspace: &Workspace, output: TempFolder) -> io::Result<Folders> {
        let holder = TempFolder::new(workspace.path(), "task-")?;
        let working = holder.path().join("work");
        workspace.create_working_folder(&working)?;
        let temporary = holder.path().join("tmp");
        fs::create_dir(&temporary)?;
        Ok(Folders { working, temporary, output, holder, when_new: None })
    }

    /// What a task writes here joins the job's output only if the task succeeds.
    pub fn output(&self) -> &Path {
        self.output.path()
    }

    pub fn move_output_to(&self, target: &Path) -> io::Result<()> {
        merge_into(self.output(), target)
    }

    pub fn are_as_new(&self) -> bool {
        self.when_new.is_some()
            && self.snapshot().ok() == self.when_new
            && fs::read_dir(self.output()).is_ok_and(|mut left| left.next().is_none())
    }

    /// The folders that only the task's commands write to.
    fn private(&self) -> [&Path; 3] {
        [self.holder.path(), &self.working, &self.temporary]
    }

    /// File times are coarse, so a change right after the folders were made might not show.
    fn backdate(&self) -> io::Result<()> {
        let earlier = SystemTime::now() - Duration::from_secs(60);
        for folder in self.private() {
            File::open(folder)?.set_modified(earlier)?;
        }
        Ok(())
    }

    fn snapshot(&self) -> io::Result<Snapshot> {
        let private = self.private().into_iter().map(Stamp::of).collect::<io::Result<_>>()?;
        Ok(Snapshot { private, output_mode: Stamp::of(self.output())?.mode })
    }
}

impl Stamp {
    fn of(folder: &Path) -> io::Result<Stamp> {
        let metadata = folder.symlink_metadata()?;
        Ok(Stamp { mode: metadata.mode(), modified: metadata.modified()? })
    }
}

/// Moves each file of `folder` to the same place under `target`, where other tasks' files may be.
fn merge_into(folder: &Path, target: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let to = target.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            fs::create_dir_all(&to)?;
            merge_into(&entry.path(), &to)?;
        } else {
            fs::rename(entry.path(), to)?;
        }
    }
    Ok(())
}
