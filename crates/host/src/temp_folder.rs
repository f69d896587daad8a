//! A temporary folder on this machine.

use std::io;
use std::path::{Path, PathBuf};

use crate::cleanup::{self, Guard};
use crate::{folder, leftovers};

/// A new folder that is private to the user. It is removed with all that it holds when it is
/// dropped, or before a signal ends the process.
pub struct TempFolder {
    path: PathBuf,
    _removal: Guard,
}

impl TempFolder {
    /// Makes a folder within another temporary one, with which it goes if the process is killed.
    pub fn new(parent: &Path, prefix: &str) -> io::Result<TempFolder> {
        let (path, _removal) = cleanup::guarded(|| {
            let path = folder::create_private(parent, prefix, "")?;
            Ok((path.clone(), move || folder::remove(&path)))
        })?;
        Ok(TempFolder { path, _removal })
    }

    /// Makes a folder among other people's files. If the process is killed, the next call with the
    /// same `parent` removes it.
    pub fn outermost(parent: &Path, prefix: &str) -> io::Result<TempFolder> {
        let (path, _removal) = cleanup::guarded(|| {
            let claim = leftovers::claim(parent, prefix)?;
            Ok((claim.folder().to_owned(), move || folder::remove(claim.folder())))
        })?;
        Ok(TempFolder { path, _removal })
    }

    /// The folder's absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }
}
