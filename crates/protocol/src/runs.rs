//! What the engine tells tasks that sort and merge the shuffle's runs themselves.
//!
//! See docs/capabilities.md. The `shuffle` crate has the format of the files.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use bstr::ByteSlice;

/// For a mapper whose stdout is a file of runs.
#[derive(Clone, Copy)]
pub struct Sorting {
    /// The bytes for its sort buffer, which come on top of the task's own memory.
    pub memory: usize,
    pub partitions: u32,
}

/// For a reducer whose stdin is a list of the segments that it is to merge.
#[derive(Clone)]
pub struct Merging {
    /// The bytes for the merge, which come on top of the task's own memory.
    pub memory: usize,
    /// Where the files of runs are.
    pub folder: PathBuf,
}

impl Sorting {
    pub const VARIABLE: &str = "TABMILL_SORT";

    pub fn value(&self) -> OsString {
        format!("{} {}", self.memory, self.partitions).into()
    }

    pub fn if_wanted() -> io::Result<Option<Sorting>> {
        read(Sorting::VARIABLE, |memory, rest| {
            Some(Sorting { memory, partitions: rest.to_str()?.parse().ok()? })
        })
    }
}

impl Merging {
    pub const VARIABLE: &str = "TABMILL_MERGE";

    pub fn value(&self) -> OsString {
        let mut value = OsString::from(format!("{} ", self.memory));
        value.push(&self.folder);
        value
    }

    pub fn if_wanted() -> io::Result<Option<Merging>> {
        read(Merging::VARIABLE, |memory, rest| Some(Merging { memory, folder: rest.into() }))
    }
}

/// Reads a variable that holds a number of bytes, a space and more.
fn read<T>(variable: &str, make: impl FnOnce(usize, &OsStr) -> Option<T>) -> io::Result<Option<T>> {
    let Some(value) = std::env::var_os(variable) else { return Ok(None) };
    let parse = || {
        let (memory, rest) = value.as_bytes().split_once_str(" ")?;
        make(memory.to_str().ok()?.parse().ok()?, OsStr::from_bytes(rest))
    };
    parse().map(Some).ok_or_else(|| io::Error::other(format!("{variable} is not from an engine")))
}
