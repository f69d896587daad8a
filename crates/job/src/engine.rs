//! The contract between a pipeline and whatever runs its jobs.

use std::io::Read;
use std::sync::atomic::AtomicBool;

use anyhow::{Result, bail};

use crate::{Counters, Events, InputFile, Job, Properties, Storage};

/// Text that is still arriving, and that can be read only once.
pub type Stream = Box<dyn Read + Send>;

/// Runs jobs, on this machine or on a cluster.
pub trait Engine {
    /// The file systems that its tasks use, unless they use this machine's.
    fn storage(&self) -> Option<&dyn Storage> {
        None
    }

    /// Makes files readable by tasks, and returns the URI under which they will see each.
    ///
    /// An engine that uploads puts the files in the folder `kept`, if there is one, and leaves them
    /// there. If an earlier run has done so, they are these same files.
    fn import(&self, files: &[InputFile], kept: Option<&str>) -> Result<Vec<String>>;

    /// The task counts that suit a pipeline over this much input, for jobs that pin none.
    fn defaults(&self, input_bytes: u64) -> Properties;

    /// Finds what is wrong with a job whose inputs and shipped files may not exist yet.
    fn check(&self, job: &Job) -> Result<()>;

    /// Runs the job to its end. On success its output is whole; on failure there is none.
    fn run(&self, job: &Job, events: &dyn Events) -> Result<Counters>;

    /// The same engine, if it can run several jobs at once.
    fn side_by_side(&self) -> Option<&dyn SideBySide> {
        None
    }

    /// As [`Self::run`], for a job whose only input is a file of this machine that holds the start
    /// of a text, which goes on in `rest`. An engine with a [storage](Self::storage) gets none.
    fn run_on_stream(&self, _: &Job, _rest: Stream, _: &dyn Events) -> Result<Counters> {
        bail!("this engine reads only whole files")
    }
}

/// An engine whose jobs can share its cores and its memory.
pub trait SideBySide: Sync {
    /// How many jobs may run at once.
    fn most_jobs(&self) -> usize;

    /// As [`Engine::run`], while other jobs may be running. It fails soon after `is_cancelled` is set.
    fn run_beside(
        &self,
        job: &Job,
        is_cancelled: &AtomicBool,
        events: &dyn Events,
    ) -> Result<Counters>;
}
