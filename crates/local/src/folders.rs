//! The folders in which a task works and writes.
//!
//! Making and removing them costs more than starting a process, so a task that leaves them as it
//! found them passes them on.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use host::TempFolder;

use crate::workspace::Workspace;

pub struct Folders {
    /// With links to the shipped files.
    pub working: PathBuf,
    pub temporary: PathBuf,
    output: TempFolder,
    holder: TempFolder,
    as_new: Option<Look>,
}

#[derive(PartialEq)]
struct Look {
    /// Of each private folder: its mode, and when a name in it last changed.
    private: Vec<(u32, SystemTime)>,
    output_mode: u32,
}

impl Folders {
    /// `job_output` is the folder into which a task's output is to move.
    pub fn new(workspace: &Workspace, job_output: &Path) -> Result<Folders> {
        let cannot_make = |parent: &Path| format!("cannot make a folder in {}", parent.display());
        let beside = job_output.parent().unwrap_or(job_output);
        let output = TempFolder::new(beside, "task-").with_context(|| cannot_make(beside))?;
        let prepare = || {
            let holder = TempFolder::new(workspace.path(), "task-")?;
            let [working, temporary] = ["work", "tmp"].map(|name| holder.path().join(name));
            workspace.furnish(&working)?;
            fs::create_dir(&temporary)?;
            io::Result::Ok(Folders { working, temporary, output, holder, as_new: None })
        };
        let mut folders = prepare().with_context(|| cannot_make(workspace.path()))?;
        folders.as_new = folders.backdate().and_then(|()| folders.look()).ok();
        Ok(folders)
    }

    /// What a task writes here joins the job's output only if it succeeds.
    pub fn output(&self) -> &Path {
        self.output.path()
    }

    pub fn move_output_to(&self, target: &Path) -> io::Result<()> {
        merge_into(self.output(), target)
    }

    pub fn are_as_new(&self) -> bool {
        self.as_new.is_some()
            && self.look().ok() == self.as_new
            && fs::read_dir(self.output()).is_ok_and(|mut left| left.next().is_none())
    }

    fn private(&self) -> [&Path; 3] {
        [self.holder.path(), &self.working, &self.temporary]
    }

    /// Times are coarse, so a change right after their making might otherwise not show.
    fn backdate(&self) -> io::Result<()> {
        let earlier = SystemTime::now() - Duration::from_secs(60);
        self.private().into_iter().try_for_each(|folder| File::open(folder)?.set_modified(earlier))
    }

    fn look(&self) -> io::Result<Look> {
        let stamp = |folder: &Path| {
            folder.symlink_metadata().and_then(|found| Ok((found.mode(), found.modified()?)))
        };
        let private = self.private().into_iter().map(stamp).collect::<io::Result<_>>()?;
        Ok(Look { private, output_mode: stamp(self.output())?.0 })
    }
}

fn merge_into(folder: &Path, target: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let to = target.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            fs::create_dir_all(&to).and_then(|()| merge_into(&entry.path(), &to))?;
        } else {
            fs::rename(entry.path(), to)?;
        }
    }
    Ok(())
}
