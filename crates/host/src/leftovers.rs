//! Removes the temporary folders that a killed run left behind.
//!
//! A run holds a lock on each of its outermost folders, and the system releases that lock however
//! the run ends. So a folder with such a name that can be locked is a leftover.

use std::ffi::OsStr;
use std::fs::{self, DirEntry, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::folder::{create_private, remove};

/// The end of the name of every folder that may be cleared away.
const SUFFIX: &str = ".tabmill-tmp";

/// The name that an earlier result has while it is being replaced. A leftover that holds one is
/// never removed, because it may be the only copy.
pub const REPLACED: &str = "_replaced";

/// A folder that no other run will take for a leftover while this value lives.
pub struct Claim {
    folder: PathBuf,
    _lock: File,
}

impl Claim {
    pub fn folder(&self) -> &Path {
        &self.folder
    }
}

/// Clears `parent` of leftovers, and makes a new private folder in it.
pub fn claim(parent: &Path, prefix: &str) -> io::Result<Claim> {
    clear(parent);
    // Until the new folder is locked, another run may remove it. We then make another.
    loop {
        let folder = create_private(parent, prefix, SUFFIX)?;
        let lock = match File::open(&folder) {
            Ok(lock) => lock,
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            Err(error) => return Err(error),
        };
        // On a file system that has no locks this fails, but there nothing is cleared either.
        let _ = lock.lock();
        if folder.exists() {
            return Ok(Claim { folder, _lock: lock });
        }
    }
}

/// Whether a name is that of a folder which a run uses, or has left behind.
pub fn is_temporary(name: &OsStr) -> bool {
    name.as_encoded_bytes().ends_with(SUFFIX.as_bytes())
}

/// Removes the leftovers that lie directly in `parent`.
pub fn clear(parent: &Path) {
    let Ok(entries) = fs::read_dir(parent) else { return };
    for entry in entries.flatten().filter(is_our_temporary_folder) {
        let folder = entry.path();
        let Ok(lock) = File::open(&folder) else { continue };
        if lock.try_lock().is_err() || folder.join(REPLACED).exists() {
            continue;
        }
        // We may not see the lock of a run on another machine. Renaming first makes such a run
        // fail as a whole, where losing only some of its files could go unnoticed.
        let renamed = folder.with_extension(format!("old{SUFFIX}"));
        if fs::rename(&folder, &renamed).is_ok() {
            remove(&renamed);
        }
    }
}

fn is_our_temporary_folder(entry: &DirEntry) -> bool {
    let user = rustix::process::geteuid().as_raw();
    is_temporary(&entry.file_name())
        && entry.metadata().is_ok_and(|found| found.is_dir() && found.uid() == user)
}
