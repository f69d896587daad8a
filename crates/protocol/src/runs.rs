//! What the engine tells tasks that sort and merge the shuffle's runs themselves.
//!
//! See docs/capabilities.md. The `shuffle` crate has the format of the files.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use crate::variable;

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
        variable::join(self.memory, self.partitions.to_string().as_ref())
    }

    pub fn if_wanted() -> io::Result<Option<Sorting>> {
        variable::read(Sorting::VARIABLE, |memory, rest| {
            Some(Sorting { memory, partitions: rest.to_str()?.parse().ok()? })
        })
    }
}

impl Merging {
    pub const VARIABLE: &str = "TABMILL_MERGE";

    pub fn value(&self) -> OsString {
        variable::join(self.memory, self.folder.as_os_str())
    }

    pub fn if_wanted() -> io::Result<Option<Merging>> {
        variable::read(Merging::VARIABLE, |memory, rest| {
            Some(Merging { memory, folder: rest.into() })
        })
    }
}
