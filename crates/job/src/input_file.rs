//! A file of a job's input, as it was when it was listed.

use std::path::PathBuf;

use crate::paths;

/// A regular file, a pipe or a device. It is never a folder.
#[derive(Clone, Debug)]
pub struct InputFile {
    /// A path on this machine, or else a URI.
    pub path: PathBuf,
    /// Its size as it is stored, which may be compressed.
    pub len: u64,
    /// False for a pipe or a device, which can be read only once.
    pub is_regular: bool,
    /// Known only for a file that was listed on this machine.
    pub inode: Option<u64>,
}

impl InputFile {
    /// A regular file that Tabmill made, or that lies on a cluster.
    pub fn new(path: PathBuf, len: u64) -> InputFile {
        InputFile { path, len, is_regular: true, inode: None }
    }

    /// The file's URI, if it lies on a cluster.
    pub fn uri(&self) -> Option<&str> {
        paths::remote(&self.path)
    }
}
