//! Folders that a killed run could not remove.
//!
//! A run holds a lock on each of its outermost folders, which the system releases however the run
//! ends. So a folder with such a name that can be locked is a leftover.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::folder::{REPLACED, create_private, remove};

const SUFFIX: &str = ".tabmill-tmp";

/// Clears `parent` of leftovers, and makes a new folder in it that is ours while the file is open.
pub fn claim(parent: &Path, prefix: &str) -> io::Result<(PathBuf, File)> {
    clear(parent);
    loop {
        let path = create_private(parent, prefix, SUFFIX)?;
        // Until it is locked, another run may take it for a leftover.
        match File::open(&path) {
            Ok(lock) => {
                // Where there are no locks, nothing is ever cleared.
                let _ = lock.lock();
                if path.exists() {
                    return Ok((path, lock));
                }
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
    }
}

fn clear(parent: &Path) {
    let user = rustix::process::geteuid().as_raw();
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let path = entry.path();
        if entry.file_name().as_encoded_bytes().ends_with(SUFFIX.as_bytes())
            && entry.metadata().is_ok_and(|found| found.is_dir() && found.uid() == user)
            && let Ok(lock) = File::open(&path)
            && lock.try_lock().is_ok()
            // It may be the only copy of an earlier result.
            && !path.join(REPLACED).exists()
        {
            // A run on another machine, whose lock we may not see, then fails as a whole.
            let moved = path.with_extension(format!("old{SUFFIX}"));
            if fs::rename(&path, &moved).is_ok() {
                remove(&moved);
            }
        }
    }
}
