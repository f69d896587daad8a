//! Folders that vanish unless they are committed.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rustix::fs::{CWD, RenameFlags, renameat_with};

use crate::cleanup::{self, Guard};
use crate::leftovers;

/// An earlier result, for the moment between two renames.
pub(crate) const REPLACED: &str = "_replaced";

/// A new folder, private to the user, that is removed with all it holds.
pub struct TempFolder {
    path: PathBuf,
    _removal: Guard,
}

impl TempFolder {
    /// For use within another, with which it goes if the process is killed.
    pub fn new(parent: &Path, prefix: &str) -> io::Result<TempFolder> {
        TempFolder::guard(|| Ok((create_private(parent, prefix, "")?, ())))
    }

    /// One that the next of its kind in `parent` removes, if the process is killed.
    pub fn outermost(parent: &Path, prefix: &str) -> io::Result<TempFolder> {
        TempFolder::guard(|| leftovers::claim(parent, prefix))
    }

    fn guard<Lock: Send + 'static>(
        make: impl FnOnce() -> io::Result<(PathBuf, Lock)>,
    ) -> io::Result<TempFolder> {
        let (path, _removal) = cleanup::guarded(|| {
            let (path, lock) = make()?;
            Ok((path.clone(), move || {
                remove(&path);
                drop(lock);
            }))
        })?;
        Ok(TempFolder { path, _removal })
    }

    /// An absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

pub fn create_private(parent: &Path, prefix: &str, suffix: &str) -> io::Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(prefix).suffix(suffix).permissions(Permissions::from_mode(0o700));
    // Its own message would repeat the path.
    let created = builder.tempdir_in(std::path::absolute(parent)?);
    Ok(created.map_err(|error| io::Error::from(error.kind()))?.keep())
}

/// Returns once all that the folder holds is on disk.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    /// Beyond this many, one call for the whole file system is quicker.
    const FEW_FILES: usize = 64;
    let entries = fs::read_dir(folder)?.take(FEW_FILES + 1).collect::<io::Result<Vec<_>>>()?;
    if entries.len() > FEW_FILES
        || entries.iter().any(|entry| !entry.file_type().is_ok_and(|kind| kind.is_file()))
    {
        return Ok(rustix::fs::syncfs(File::open(folder)?)?);
    }
    entries
        .iter()
        .map(|entry| entry.path())
        .chain([folder.to_owned()])
        .try_for_each(|path| File::open(path)?.sync_all())
}

/// Tries again after a failure, since a task may have been writing or have locked a folder.
pub(crate) fn remove(folder: &Path) {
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
            let holder = TempFolder::outermost(parent.unwrap_or(&destination), ".tabmill-")?;
            io::Result::Ok(PendingOutput { destination, holder })
        };
        hold().with_context(|| {
            format!(
                "cannot create the output folder {}; choose a place that you may write to",
                destination.display()
            )
        })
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
            let old = new.with_file_name(REPLACED);
            fs::rename(destination, &old)?;
            fs::rename(new, destination).inspect_err(|_| drop(fs::rename(&old, destination)))?;
            fs::rename(old, new)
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
