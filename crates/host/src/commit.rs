//! The atomic commit: an output folder appears whole, or not at all.
//!
//! The folder is built inside a hidden one beside its destination, and so on the same file system.
//! One rename then makes it appear. The steps are the same on this machine and on a cluster's
//! storage; only a few operations on files differ, and `Holder` has those.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use job::{Storage, paths};
use protocol::commit::{self, SUCCESS};
use rustix::fs::{CWD, RenameFlags, renameat_with};

use crate::cleanup;
use crate::leftovers::REPLACED;
use crate::remote_folder::RemoteFolder;
use crate::temp_folder::TempFolder;

/// An output folder in the making. Unless it is committed, nothing of it remains.
pub struct PendingOutput<'a> {
    /// An absolute path, or a URI.
    destination: PathBuf,
    holder: Holder<'a>,
}

impl<'a> PendingOutput<'a> {
    /// Prepares an output on this machine. The folders above it need not exist yet.
    pub fn new(destination: &Path) -> Result<PendingOutput<'a>> {
        let prepare = || {
            let destination = std::path::absolute(destination)?;
            let nearest = destination.ancestors().skip(1).find(|folder| folder.exists());
            let holder = TempFolder::outermost(nearest.unwrap_or(&destination), ".tabmill-")?;
            io::Result::Ok(PendingOutput { destination, holder: Holder::Local(holder) })
        };
        prepare().with_context(|| {
            let name = destination.display();
            format!("cannot create the output folder {name}; choose a place that you may write to")
        })
    }

    /// Prepares an output at a URI, which must not end in a slash.
    pub fn on_cluster(uri: &str, storage: &'a dyn Storage) -> Result<PendingOutput<'a>> {
        let parent = uri.rsplit_once('/').map_or(uri, |(parent, _)| parent);
        let folder = RemoteFolder::new(storage, &format!("{parent}/"))?;
        Ok(PendingOutput { destination: uri.into(), holder: Holder::Cluster { folder, storage } })
    }

    /// The path or URI of a private folder, within which the caller creates the output.
    pub fn holder(&self) -> &Path {
        self.holder.path()
    }

    /// Returns once `folder` is on disk. A cluster's storage needs no such step.
    ///
    /// Any `_SUCCESS` is written anew and last, because its time tells make that the output is
    /// newer than its inputs.
    pub fn sync(&self, folder: &Path) -> Result<()> {
        let Holder::Local(_) = self.holder else { return Ok(()) };
        let was_marked = fs::remove_file(folder.join(SUCCESS)).is_ok();
        commit::sync(folder).with_context(|| self.cannot_write())?;
        if was_marked { self.mark_whole(folder) } else { Ok(()) }
    }

    /// Adds `_SUCCESS` to `folder`, which lies in a holder on this machine.
    pub fn mark_whole(&self, folder: &Path) -> Result<()> {
        commit::mark_whole(folder).with_context(|| self.cannot_write())
    }

    /// Moves `folder`, which lies in the holder, to the destination, where there must be nothing.
    pub fn commit(self, folder: &Path) -> Result<()> {
        // A rename would replace an empty folder here, and move ours into any folder on a cluster.
        ensure!(
            !self.holder.exists(&self.destination)?,
            "{} has appeared during the run, and is left as it is",
            self.destination.display()
        );
        let moved = cleanup::uninterrupted(|| self.holder.rename(folder, &self.destination));
        moved.with_context(|| self.cannot_move())
    }

    /// Puts `folder`, which lies in the holder, in the place of the one at the destination.
    pub fn replace(self, folder: &Path) -> Result<()> {
        let earlier = self.holder().join(REPLACED);
        let mut is_earlier_stranded = false;
        let swapped = cleanup::uninterrupted(|| {
            if self.holder.try_exchange(folder, &self.destination) {
                return Ok(());
            }
            self.holder.rename(&self.destination, &earlier)?;
            if let Err(error) = self.holder.rename(folder, &self.destination) {
                is_earlier_stranded = self.holder.rename(&earlier, &self.destination).is_err();
                return Err(error);
            }
            self.holder.release(&earlier)
        });
        let mut problem = self.cannot_move();
        if is_earlier_stranded {
            problem += &format!(", and the earlier result is now {}", earlier.display());
            // Dropping the holder would remove the only copy of that result.
            std::mem::forget(self.holder);
        }
        swapped.context(problem)
    }

    fn cannot_write(&self) -> String {
        format!("cannot write {}", self.destination.display())
    }

    fn cannot_move(&self) -> String {
        format!("cannot move the output to {}", self.destination.display())
    }
}

/// The hidden folder beside a destination, and the operations of the file system that has both.
enum Holder<'a> {
    Local(TempFolder),
    Cluster { folder: RemoteFolder, storage: &'a dyn Storage },
}

impl Holder<'_> {
    fn path(&self) -> &Path {
        match self {
            Holder::Local(folder) => folder.path(),
            Holder::Cluster { folder, .. } => Path::new(&folder.uri),
        }
    }

    fn exists(&self, path: &Path) -> Result<bool> {
        match self {
            Holder::Local(_) => Ok(path.symlink_metadata().is_ok()),
            Holder::Cluster { storage, .. } => {
                Ok(storage.list(&paths::literal(paths::text(path)?))?.is_some())
            }
        }
    }

    fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        match self {
            Holder::Local(_) => Ok(commit::publish(from, to)?),
            Holder::Cluster { storage, .. } => storage.rename(paths::text(from)?, paths::text(to)?),
        }
    }

    /// Swaps two folders in one step, if it can. Clusters and network file systems cannot.
    fn try_exchange(&self, one: &Path, other: &Path) -> bool {
        matches!(self, Holder::Local(_))
            && renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE).is_ok()
    }

    /// Takes from a replaced result the name that protects it, so that a later run may clear it
    /// away if this one is killed. Nothing clears leftovers on a cluster.
    fn release(&self, earlier: &Path) -> Result<()> {
        match self {
            Holder::Local(_) => self.rename(earlier, &earlier.with_file_name("_discarded")),
            Holder::Cluster { .. } => Ok(()),
        }
    }
}
