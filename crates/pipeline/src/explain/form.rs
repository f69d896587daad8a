//! What differs between a script of pipes and a script for a cluster.

use anyhow::Result;
use job::Job;

use super::shell::Script;
use crate::staging::Inputs;

pub trait Form {
    /// Sets `work`, and defines a function `clean_up` that removes it and `here`.
    fn begin(&self, script: &mut Script) -> Result<()>;

    /// Makes the input files readable by the jobs, and returns the URI of each.
    fn import(&self, script: &mut Script, inputs: &Inputs) -> Result<Vec<String>>;

    /// Writes the body of a subshell that runs the job, and exits with 0 only if the job succeeds.
    /// It cannot rely on `set -e`, which a shell ignores in some places.
    fn job(&self, script: &mut Script, job: Job, inputs: &Inputs) -> Result<()>;

    /// A command that prints the total of a counter, or nothing if no task has reported it. It reads
    /// the job's stderr on its stdin.
    fn counter(&self, name: &str) -> String;

    /// What makes a URI of the value of `work`.
    fn scheme(&self) -> &'static str;

    /// The start of a command that makes a folder within `work`.
    fn make_folder(&self) -> &'static str;

    /// The start of a command that removes folders within `work`.
    fn remove_folders(&self) -> &'static str;

    /// A command that brings `result` to `$here/result`.
    fn fetch(&self) -> &'static str;
}
