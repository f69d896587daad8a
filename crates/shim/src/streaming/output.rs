//! The output folder of a job, which appears whole when the job has succeeded.
//!
//! On a cluster the folder exists from the job's start, and some tasks put files there with
//! `hadoop fs`. Here it is only implied for them. What they have put there joins the parts.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use host::{PendingOutput, glob};
use job::{BadPath, Job, paths};

use crate::files::{Entry, FileSystems, PENDING_OUTPUT, System};

const OUTPUT_FOLDER: &str = "mapreduce.output.fileoutputformat.outputdir";

pub struct Output<'a> {
    files: &'a FileSystems,
    destination: Entry,
    pending: PendingOutput<'a>,
}

impl<'a> Output<'a> {
    /// `path` is the value of `-output`, where there must be nothing yet.
    pub fn new(files: &'a FileSystems, path: &str) -> Result<Output<'a>> {
        let destination = files.find(path)?;
        ensure!(
            !destination.exists(),
            BadPath(format!("Output directory {} already exists", files.full_name(&destination)))
        );
        let pending = PendingOutput::new(&destination.real)?;
        Ok(Output { files, destination, pending })
    }

    /// Makes the job write to a hidden folder, and tells its tasks the name that it will have.
    pub fn direct(&self, job: &mut Job) -> Result<()> {
        job.output = paths::text(&self.draft())?.to_owned();
        job.properties.set(OUTPUT_FOLDER, self.files.full_name(&self.destination));
        if self.destination.system == System::Hdfs {
            let path = paths::text(&self.destination.path)?;
            job.env.push((PENDING_OUTPUT.to_owned(), path.to_owned()));
        }
        Ok(())
    }

    fn draft(&self) -> PathBuf {
        self.pending.holder().join("output")
    }

    pub fn commit(self) -> Result<()> {
        let draft = self.draft();
        // It is looked up again, since a link may have come into its path during the run.
        let now = self.files.find(&self.destination.shown)?;
        if now.is_folder() {
            host::cleanup::uninterrupted(|| move_contents(&now.real, &draft))
                .with_context(|| format!("cannot add the job's parts to {}", now.shown))?;
        }
        self.pending.commit(&draft)
    }
}

/// Moves all that `folder` holds into `draft`, and removes it. If a name is in both, as it is when
/// another job has taken the same output, nothing is moved.
fn move_contents(folder: &Path, draft: &Path) -> Result<()> {
    let children = glob::children(folder)?;
    let new_place = |child: &Path| draft.join(child.file_name().unwrap_or_default());
    for child in &children {
        let is_free = new_place(child).symlink_metadata().is_err();
        ensure!(is_free, "{} has appeared during the run, and is left as it is", child.display());
    }
    for child in &children {
        fs::rename(child, new_place(child))?;
    }
    Ok(fs::remove_dir(folder)?)
}
