//! The steps of the atomic commit on a local disk, by which a folder appears whole or not at all.
//!
//! The caller fills a hidden folder beside the destination, and then takes the steps in this order:
//! [`sync`], [`mark_whole`], [`publish`]. They live here because `mr-partition` commits a folder
//! too, and cannot import the `host` crate, which adds clean-up, replacing and clusters to them.

use std::fs::{self, DirEntry, File};
use std::io;
use std::path::Path;

/// The empty file with which Hadoop marks an output as whole.
pub const SUCCESS: &str = "_SUCCESS";

/// Beyond this many files, one sync of the whole file system is quicker than one for each.
const FEW_FILES: usize = 64;

/// Returns once all that the folder holds is on disk.
pub fn sync(folder: &Path) -> io::Result<()> {
    let entries = fs::read_dir(folder)?.take(FEW_FILES + 1).collect::<io::Result<Vec<_>>>()?;
    let is_file = |entry: &DirEntry| entry.file_type().is_ok_and(|kind| kind.is_file());
    if entries.len() > FEW_FILES || !entries.iter().all(is_file) {
        return Ok(rustix::fs::syncfs(File::open(folder)?)?);
    }
    for entry in entries {
        File::open(entry.path())?.sync_all()?;
    }
    File::open(folder)?.sync_all()
}

/// Adds the mark. It comes after the sync, so that no crash leaves it beside half a part.
pub fn mark_whole(folder: &Path) -> io::Result<()> {
    File::create(folder.join(SUCCESS)).map(drop)
}

/// Makes the folder appear at its destination, by one rename. Missing folders above it are created.
pub fn publish(folder: &Path, destination: &Path) -> io::Result<()> {
    if let Some(parent) = destination.parent() {
        fs::create_dir_all(parent)?;
    }
    fs::rename(folder, destination)
}
