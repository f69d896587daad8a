//! What the parser of flags needs to know about the files that they name.

use anyhow::{Result, bail};

/// The caller's view of the file system. This crate opens no file itself.
pub trait Files {
    /// The text of the configuration file that a `-conf` names.
    fn read_configuration(&self, path: &str) -> Result<String>;

    /// Whether both paths lead to one file that exists.
    fn are_same(&self, first: &str, second: &str) -> bool;
}

/// An empty file system, for tests and fuzzers.
pub struct NoFiles;

impl Files for NoFiles {
    fn read_configuration(&self, _path: &str) -> Result<String> {
        bail!("there is no such file")
    }

    fn are_same(&self, _first: &str, _second: &str) -> bool {
        false
    }
}
