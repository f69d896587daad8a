//! Folders that vanish unless they are committed.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rustix::fs::{CWD, RenameFlags, renameat_with};

use crate::cleanup::{self, Guard};

/// A new folder, private to the user, that is removed with all it holds.
pub struct TempFolder {
    path: PathBuf,
    _removal: Guard,
}

impl TempFolder {
    pub fn new(parent: &Path, prefix: &str) -> io::Result<TempFolder> {
        let (path, _removal) = cleanup::guarded(|| {
            let mut builder = tempfile::Builder::new();
            builder.prefix(prefix).permissions(Permissions::from_mode(0o700));
            let path = builder.tempdir_in(std::path::absolute(parent)?)?.keep();
            Ok((path.clone(), move || remove(&path)))
        })?;
        Ok(TempFolder { path, _removal })
    }

    /// An absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// Tries again after a failure, since a task may have been writing or have locked a folder.
fn remove(folder: &Path) {
    for _ in 0..3 {
        if fs::remove_dir_all(folder).is_ok() {
            return;
        }
        unlock(folder);
    }
}

fn unlock(folder: &Path) {
    let _ = fs::set_permissions(folder, Permissions::from_mode(0o700));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            unlock(&entry.path());
        }
    }
}

/// An output folder in the making. It is hidden beside its destination, so that one rename on one
/// file system makes it appear.
pub struct PendingOutput {
    destination: PathBuf,
    holder: TempFolder,
}

impl PendingOutput {
    pub fn new(destination: &Path) -> Result<PendingOutput> {
        let hold = || {
            let destination = std::path::absolute(destination)?;
            let parent = destination.ancestors().skip(1).find(|path| path.exists());
            let holder = TempFolder::new(parent.unwrap_or(&destination), ".tabmill-")?;
            io::Result::Ok(PendingOutput { destination, holder })
        };
        hold().with_context(|| format!("cannot create the output folder {}", destination.display()))
    }

    /// A private folder in which to create the output.
    pub fn holder(&self) -> &Path {
        self.holder.path()
    }

    /// Moves `folder` to the destination, where there must be nothing.
    pub fn commit(self, folder: &Path) -> Result<()> {
        if self.destination.symlink_metadata().is_ok() {
            bail!(
                "{} has appeared during the run, and is left as it is",
                self.destination.display()
            );
        }
        self.move_with(folder, |new, destination| {
            destination.parent().map(fs::create_dir_all).transpose()?;
            fs::rename(new, destination)
        })
    }

    /// Puts `folder` in the place of the one at the destination.
    pub fn replace(self, folder: &Path) -> Result<()> {
        self.move_with(folder, |new, destination| {
            if renameat_with(CWD, new, CWD, destination, RenameFlags::EXCHANGE).is_ok() {
                return Ok(());
            }
            // Network file systems cannot exchange.
            let old = new.with_file_name("_replaced");
            fs::rename(destination, &old)?;
            fs::rename(new, destination).inspect_err(|_| drop(fs::rename(&old, destination)))
        })
    }

    fn move_with(
        self,
        folder: &Path,
        step: impl FnOnce(&Path, &Path) -> io::Result<()>,
    ) -> Result<()> {
        cleanup::uninterrupted(|| step(folder, &self.destination))
            .with_context(|| format!("cannot move the output to {}", self.destination.display()))
    }
}
