//! What a user asks of a pipeline, beside the values of its parameters.

use std::path::{Path, PathBuf};

use job::{Properties, Storage};

use crate::program::Program;

/// The flags that every pipeline takes.
#[derive(Default)]
pub struct Options {
    /// The folder for the result. Without one, the rows are printed.
    pub output: Option<PathBuf>,
    pub overwrite: bool,
    pub resume: bool,
    /// A folder for a copy of each job's output.
    pub keep: Option<PathBuf>,
    /// The number of reducers for jobs that pin none.
    pub reducers: Option<u32>,
    pub split_size: Option<usize>,
    /// These are set on every job, unless its own `conf` says otherwise.
    pub properties: Properties,
    /// A folder of executables that commands find before those on `PATH`.
    pub tools: PathBuf,
    /// The least memory that a mapper will get, which `let` commands are told.
    pub task_memory: Option<usize>,
    /// How many tasks run at once, if that is on this machine, where they can share memory.
    pub local_slots: Option<usize>,
}

pub struct Request<'a> {
    pub program: &'a Program,
    pub options: Options,
    /// The cluster's file systems, if the call has anything to do with a cluster.
    pub storage: Option<&'a dyn Storage>,
    /// A private folder on this machine.
    pub scratch: &'a Path,
}
