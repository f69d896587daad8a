//! Creates and removes folders on this machine.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// The mode of a folder that only its owner may use.
const PRIVATE: u32 = 0o700;

const REMOVAL_ATTEMPTS: usize = 3;

/// Creates a folder with a random name that only the user may enter, and returns its absolute path.
pub fn create_private(parent: &Path, prefix: &str, suffix: &str) -> io::Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(prefix).suffix(suffix).permissions(Permissions::from_mode(PRIVATE));
    match builder.tempdir_in(std::path::absolute(parent)?) {
        Ok(folder) => Ok(folder.keep()),
        // The library's own message would repeat the path, which our callers name themselves.
        Err(error) => Err(error.kind().into()),
    }
}

/// Removes a folder with all that it holds, as far as it can.
///
/// It tries again after a failure, because a task may still have been writing there, or may have
/// made a subfolder read-only.
pub(crate) fn remove(folder: &Path) {
    for _ in 0..REMOVAL_ATTEMPTS {
        if fs::remove_dir_all(folder).is_ok() {
            return;
        }
        make_writable(folder);
    }
}

fn make_writable(folder: &Path) {
    let _ = fs::set_permissions(folder, Permissions::from_mode(PRIVATE));
    let Ok(entries) = fs::read_dir(folder) else { return };
    for entry in entries.flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            make_writable(&entry.path());
        }
    }
}
