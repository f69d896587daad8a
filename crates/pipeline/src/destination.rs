//! The folder that `-o` names.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use job::{InputFile, PendingOutput, glob, paths};

pub struct Destination {
    pending: PendingOutput,
    replaces: bool,
}

impl Destination {
    /// Refuses a folder that exists, unless `overwrite` is set and losing it would be harmless.
    pub fn new<'a>(
        folder: &Path,
        overwrite: bool,
        inputs: impl Iterator<Item = &'a InputFile>,
    ) -> Result<Destination> {
        let name = folder.display();
        if folder.symlink_metadata().is_err() {
            return Ok(Destination { pending: PendingOutput::new(folder)?, replaces: false });
        }
        ensure!(
            overwrite,
            "the output folder {name} already exists; remove it, or add --overwrite"
        );
        ensure!(
            is_job_output(folder),
            "{name} does not look like a job's output, so --overwrite will not replace it"
        );
        let folder = folder.canonicalize()?;
        for input in inputs.map(|file| &file.path) {
            if input.canonicalize().is_ok_and(|path| path.starts_with(&folder)) {
                bail!(
                    "{name} holds the input {}, so --overwrite will not replace it",
                    input.display()
                );
            }
        }
        Ok(Destination { pending: PendingOutput::new(&folder)?, replaces: true })
    }

    /// Where the result is to be put together.
    pub fn path(&self) -> PathBuf {
        self.pending.path()
    }

    pub fn commit(self) -> Result<()> {
        if self.replaces { self.pending.replace() } else { self.pending.commit() }
    }
}

fn is_job_output(folder: &Path) -> bool {
    let is_part = |path: &PathBuf| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"part-"))
    };
    glob::children(folder).is_ok_and(|children| {
        children.iter().all(|path| path.is_file() && (is_part(path) || paths::is_hidden(path)))
            && (children.is_empty() || folder.join("_SUCCESS").exists())
    })
}
