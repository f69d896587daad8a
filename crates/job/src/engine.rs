//! The contract between a pipeline and whatever runs its jobs.

use anyhow::Result;

use crate::{Counters, Events, InputFile, Job, Properties, Storage};

/// Runs jobs, on this machine or on a cluster.
pub trait Engine {
    /// The file systems that its tasks use, unless they use this machine's.
    fn storage(&self) -> Option<&dyn Storage> {
        None
    }

    /// Makes files readable by tasks, and returns the URI under which they will see each.
    fn import(&self, files: &[InputFile]) -> Result<Vec<String>>;

    /// The task counts that suit a pipeline over this much input, for jobs that pin none.
    fn defaults(&self, input_bytes: u64) -> Properties;

    /// Finds what is wrong with a job whose inputs and shipped files may not exist yet.
    fn check(&self, job: &Job) -> Result<()>;

    /// Runs the job to its end. On success its output is whole; on failure there is none.
    fn run(&self, job: &Job, events: &dyn Events) -> Result<Counters>;
}
