//! A path that has been looked up, and Hadoop's words for what can be wrong with one.

use std::ffi::OsStr;
use std::fmt;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Take};
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Error, Result, anyhow, ensure};
use jiff::Timestamp;

use super::location::System;

/// A file or a folder, or a place where one could be.
#[derive(Clone)]
pub struct Entry {
    /// What output and messages call it.
    pub shown: String,
    pub system: System,
    /// Its absolute path within that file system, with no `.` or `..`.
    pub path: PathBuf,
    /// Where it is on this machine.
    pub real: PathBuf,
    /// `None` if nothing is there. An implied folder has that of the root.
    pub metadata: Option<Metadata>,
    /// Whether it is a folder that needs no `mkdir`, and that is not on disk yet.
    pub is_implied: bool,
}

/// The problems whose wording scripts and drivers look for.
#[derive(Clone, Copy)]
pub enum Problem {
    NotFound,
    Exists,
    IsFolder,
    IsNoFolder,
    NotEmpty,
}

impl Problem {
    pub fn text(self) -> &'static str {
        match self {
            Problem::NotFound => "No such file or directory",
            Problem::Exists => "File exists",
            Problem::IsFolder => "Is a directory",
            Problem::IsNoFolder => "Is not a directory",
            Problem::NotEmpty => "Directory is not empty",
        }
    }
}

/// The error for a glob that matches nothing. It holds the glob.
#[derive(Debug)]
pub struct NoMatch(pub String);

impl fmt::Display for NoMatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}': {}", self.0, Problem::NotFound.text())
    }
}

impl std::error::Error for NoMatch {}

impl Entry {
    pub fn exists(&self) -> bool {
        self.metadata.is_some()
    }

    pub fn is_folder(&self) -> bool {
        self.metadata.as_ref().is_some_and(Metadata::is_dir)
    }

    /// The size of a file. As in HDFS, that of a folder is 0.
    pub fn size(&self) -> u64 {
        self.metadata.as_ref().filter(|found| !found.is_dir()).map_or(0, Metadata::len)
    }

    pub fn modified(&self) -> Timestamp {
        self.time(Metadata::modified)
    }

    /// HDFS keeps this time for files only.
    pub fn accessed(&self) -> Timestamp {
        if self.is_folder() { Timestamp::UNIX_EPOCH } else { self.time(Metadata::accessed) }
    }

    fn time(&self, read: fn(&Metadata) -> io::Result<SystemTime>) -> Timestamp {
        let time = self.metadata.as_ref().and_then(|metadata| read(metadata).ok());
        time.and_then(|time| time.try_into().ok()).unwrap_or(Timestamp::UNIX_EPOCH)
    }

    /// The last name of its path, which is empty for `/`.
    pub fn name(&self) -> &OsStr {
        self.path.file_name().unwrap_or_default()
    }

    /// Whether it was typed so that it can only be a folder, as `out/` is.
    pub fn is_typed_as_folder(&self) -> bool {
        matches!(self.shown.rsplit('/').next(), Some("" | "." | ".."))
    }

    pub fn ensure_exists(&self) -> Result<()> {
        ensure!(self.exists(), self.problem(Problem::NotFound));
        Ok(())
    }

    pub fn ensure_folder(&self) -> Result<()> {
        self.ensure_exists()?;
        ensure!(self.is_folder(), self.problem(Problem::IsNoFolder));
        Ok(())
    }

    pub fn open(&self) -> Result<File> {
        self.ensure_exists()?;
        ensure!(!self.is_folder(), self.problem(Problem::IsFolder));
        File::open(&self.real).map_err(|error| self.io_error(error))
    }

    /// A file is read only as far as it reached when it was opened. Otherwise a copy to its own
    /// end would never finish. A size of 0 says nothing, since pipes and files in `/proc` have it.
    pub fn open_for_copy(&self) -> Result<Take<File>> {
        let file = self.open()?;
        let size = file.metadata().map_err(|error| self.io_error(error))?.len();
        Ok(file.take(if size > 0 { size } else { u64::MAX }))
    }

    /// Whether it is a pipe, a device, or a link such as `/dev/stdout`. Replacing one of those would
    /// not write to it.
    pub fn is_stream(&self) -> bool {
        let is_special =
            self.metadata.as_ref().is_some_and(|found| !found.is_file() && !found.is_dir());
        let is_of_system = self.real.starts_with("/dev") || self.real.starts_with("/proc");
        is_special || (is_of_system && self.real.is_symlink())
    }

    /// Puts an implied folder on disk, for an action that needs it there.
    pub fn create_if_implied(&self) -> Result<()> {
        if self.is_implied {
            fs::create_dir_all(&self.real).map_err(|error| self.io_error(error))?;
        }
        Ok(())
    }

    /// Removes a file, or a folder with all that it holds. No link is followed.
    pub fn remove(&self) -> Result<()> {
        let removed = match self.is_folder() {
            true if self.is_implied => Ok(()),
            true => fs::remove_dir_all(&self.real),
            false => fs::remove_file(&self.real),
        };
        removed.map_err(|error| self.io_error(error))
    }

    /// Makes the folders above it that are missing, or are only implied.
    pub fn create_parents(&self) -> Result<()> {
        let Some(parent) = self.real.parent() else { return Ok(()) };
        fs::create_dir_all(parent).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => self.error("Parent path is not a directory"),
            _ => self.io_error(error),
        })
    }

    pub fn problem(&self, problem: Problem) -> Error {
        self.error(problem.text())
    }

    pub fn io_error(&self, error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::NotFound => self.problem(Problem::NotFound),
            io::ErrorKind::AlreadyExists => self.problem(Problem::Exists),
            io::ErrorKind::DirectoryNotEmpty => self.problem(Problem::NotEmpty),
            _ => self.error(error),
        }
    }

    pub fn error(&self, problem: impl fmt::Display) -> Error {
        anyhow!("`{}': {problem}", self.shown)
    }
}
