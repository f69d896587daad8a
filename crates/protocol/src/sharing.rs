//! What the tasks of a job can share, if they all run on one machine.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use crate::variable;

/// The local engine tells this to each task, and to the commands that plan a job.
#[derive(Clone)]
pub struct Sharing {
    /// The most tasks that run at once. One copy of a table may take the memory of them all.
    pub tasks: usize,
    /// The folder of the job's shipped files, which never change. Tasks may add files of their own.
    /// For a plan, this path is empty.
    pub folder: PathBuf,
}

impl Sharing {
    pub const VARIABLE: &str = "TABMILL_SHARED";

    pub fn value(&self) -> OsString {
        variable::join(self.tasks, self.folder.as_os_str())
    }

    pub fn if_possible() -> io::Result<Option<Sharing>> {
        variable::read(Sharing::VARIABLE, |tasks, rest| {
            Some(Sharing { tasks, folder: rest.into() })
        })
    }
}
