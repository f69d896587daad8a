//! `--keep`: a copy of each job's output, for the user to look at.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::destination::{Destination, KEPT};
use super::output::{Output, SmallFile};
use crate::staging::Inputs;

pub struct Keeper<'a> {
    /// The folder that gets a subfolder for each job.
    pub folder: &'a Path,
    /// Whether an output that `--keep` did not make may be replaced too.
    pub overwrite: bool,
    /// The names of the files that the pipeline puts beside its result.
    pub beside: Vec<String>,
    /// No copy may replace one of these.
    pub inputs: &'a Inputs,
}

impl Keeper<'_> {
    /// Fails if the job's output could not be kept.
    pub fn check(&self, job: &str) -> Result<()> {
        self.destination(job).map(drop)
    }

    pub fn keep(&self, job: &str, output: Output) -> Result<()> {
        let destination = self.destination(job)?;
        let pending = destination.prepare()?;
        let copy = pending.holder().join("result");
        output.copy_to(&copy)?;
        SmallFile { name: KEPT.to_owned(), lines: Vec::new() }.write_in(&copy)?;
        destination.commit(pending, &copy)
    }

    /// Adds the `beside` files to a copy. Only at the end is it known which job they describe.
    pub fn describe(&self, job: &str, files: &[SmallFile]) -> Result<()> {
        for file in files {
            file.write_in(&self.folder_of(job))?;
        }
        Ok(())
    }

    fn destination(&self, job: &str) -> Result<Destination<'static>> {
        let folder = self.folder_of(job);
        let may_replace = self.overwrite || folder.join(KEPT).exists();
        let find = || {
            let destination = Destination::new(&folder, may_replace, self.beside.clone(), None)?;
            destination.spare_inputs(self.inputs)?;
            anyhow::Ok(destination)
        };
        find().context("cannot use --keep")
    }

    fn folder_of(&self, job: &str) -> PathBuf {
        self.folder.join(job)
    }
}
