//! Bytes that the tasks of a job on one machine hold only once, as a file that each of them maps.

#![allow(unsafe_code)]

use std::fs::{self, File};
use std::io;
use std::ops::Deref;
use std::path::Path;

use anyhow::{Context, Result};
use memmap2::Mmap;

/// Bytes that are shared with other tasks, or else this task's own.
pub enum Bytes {
    Mapped(Mmap),
    Own(Vec<u8>),
}

impl Bytes {
    /// The file must be one of the engine's, which nothing changes while the job runs.
    pub fn map(path: &Path) -> io::Result<Bytes> {
        // SAFETY: the engine has sealed the job's side files, and a built file is never reopened.
        unsafe { Mmap::map(&File::open(path)?) }.map(Bytes::Mapped)
    }

    /// Maps the file at `path`, which the first task to come builds while the others wait.
    ///
    /// The lock ends with its process, so if that task fails, the next one starts over.
    pub fn built_once(path: &Path, build: impl FnOnce() -> Result<Vec<u8>>) -> Result<Bytes> {
        let cannot_write = || format!("cannot write {}", path.display());
        let lock = File::create(path.with_extension("lock")).with_context(cannot_write)?;
        lock.lock()?;
        if !path.exists() {
            let draft = path.with_extension("draft");
            fs::write(&draft, build()?).with_context(cannot_write)?;
            fs::rename(&draft, path)?;
        }
        Ok(Bytes::map(path)?)
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        match self {
            Bytes::Mapped(bytes) => bytes,
            Bytes::Own(bytes) => bytes,
        }
    }
}
