//! A hash of everything that a job's output depends on, by which `--resume` knows the job again.

use std::fs::File;
use std::hash::Hash;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result};
use host::{glob, mentions, programs, tools};
use job::properties::COMPRESS;
use job::{Job, paths};
use xxhash_rust::xxh3::Xxh3Default;

use super::resume::ResumeFolder;
use crate::language::Step;
use crate::plan::{self, Plan};
use crate::staging::Item;
use crate::values::Scope;

/// The fingerprint of the job that the step makes in this scope.
pub fn fingerprint(plan: &Plan, step: &Step, scope: &Scope, resume: &ResumeFolder) -> Result<u128> {
    let scratch = plan.request.scratch;
    let mut fingerprint = Fingerprint { hasher: Xxh3Default::new(), resume, scratch };
    fingerprint.add_job(plan.outline(step, scope)?, &plan.request.options.tools)?;
    for item in plan::input_items(step, scope)? {
        match item {
            Item::Output(output) => fingerprint.add_input(Path::new(&output.source))?,
            Item::Paths(paths) => {
                paths.hash(&mut fingerprint.hasher);
                let members = plan.inputs.members_of(&paths);
                fingerprint.add_inputs(members.map(|member| plan.inputs.true_path(member)))?;
            }
        }
    }
    Ok(fingerprint.hasher.digest128())
}

/// The folder on the cluster for the uploads of the plan's inputs, as they are now.
pub fn upload_folder(plan: &Plan, resume: &ResumeFolder) -> Result<Option<String>> {
    let Some(cluster) = &resume.cluster else { return Ok(None) };
    let scratch = plan.request.scratch;
    let mut fingerprint = Fingerprint { hasher: Xxh3Default::new(), resume, scratch };
    for path in plan.inputs.true_paths().filter(|path| paths::remote(path).is_none()) {
        fingerprint.add_input(path)?;
    }
    Ok(Some(format!("{}/input.{:032x}", cluster.uri, fingerprint.hasher.digest128())))
}

struct Fingerprint<'a> {
    hasher: Xxh3Default,
    resume: &'a ResumeFolder<'a>,
    /// What lies in this folder is new in every run, so only its contents count.
    scratch: &'a Path,
}

impl Fingerprint<'_> {
    /// Adds all of a job but its inputs.
    fn add_job(&mut self, mut job: Job, tools: &Path) -> Result<()> {
        tools::ship(&mut job, tools)?;
        let search_path = programs::search_path(Some(tools))?;
        for path in mentions::dependencies(&job, &search_path) {
            self.add_input(&path)?;
        }
        self.add_input(&std::env::current_exe()?)?;
        for file in job.files.iter_mut().chain(&mut job.archives) {
            // It counts by its contents, because its path may be new in every run.
            let source = std::mem::take(&mut file.source);
            self.add_contents(Path::new(&source))?;
        }
        // A job is the same whether compression is pinned off or merely not on. Which of the two it
        // is depends on `--until`.
        let compresses = plan::compresses(&job.properties)?;
        job.properties.set(COMPRESS, compresses);
        format!("{job:?}").hash(&mut self.hasher);
        Ok(())
    }

    /// Those on a cluster are looked at together, since each call of Hadoop takes a second.
    fn add_inputs<'p>(&mut self, files: impl Iterator<Item = &'p Path>) -> Result<()> {
        let mut remote = Vec::new();
        for path in files {
            match paths::remote(path) {
                Some(uri) => remote.push(uri),
                None => self.add_input(path)?,
            }
        }
        if let Some(cluster) = &self.resume.cluster {
            (cluster.stamp_of_inputs(&remote)?, remote).hash(&mut self.hasher);
        }
        Ok(())
    }

    /// A large input is not read for this. As make does, we go by its size and its times.
    fn add_input(&mut self, path: &Path) -> Result<()> {
        if self.resume.holds(path) || path.starts_with(self.scratch) {
            return self.add_contents(path);
        }
        let file = path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        (path, file.len(), file.ino()).hash(&mut self.hasher);
        (file.modified()?, file.ctime(), file.ctime_nsec()).hash(&mut self.hasher);
        Ok(())
    }

    /// Adds the base name and the bytes of a file, or of all that a folder holds. For the output of
    /// an earlier job, its stamp says as much.
    fn add_contents(&mut self, path: &Path) -> Result<()> {
        if self.resume.holds(path) {
            self.resume.noted_identity_of(path)?.hash(&mut self.hasher);
            return Ok(());
        }
        if let Some(uri) = paths::remote(path)
            && let Some(cluster) = &self.resume.cluster
        {
            let files = cluster.storage.list(&paths::literal(uri))?;
            let files = files.with_context(|| format!("{uri} does not exist"))?;
            return self.add_inputs(files.iter().map(|file| file.path.as_path()));
        }
        path.file_name().hash(&mut self.hasher);
        if path.is_dir() {
            return glob::children(path)?.iter().try_for_each(|child| self.add_contents(child));
        }
        let len = File::open(path)
            .and_then(|mut file| io::copy(&mut file, &mut self.hasher))
            .with_context(|| format!("cannot read {}", path.display()))?;
        len.hash(&mut self.hasher);
        Ok(())
    }
}
