//! Replaces the inputs and the shipped files of a job with the files that they really are.
//!
//! The engine follows links and knows nothing of the root. So each glob is expanded here, and each
//! folder is searched for links, before the engine sees a path.

use std::fmt;

use anyhow::{Context, Result, ensure};
use job::properties::{DEFAULT_FILE_SYSTEM, INPUT_FOLDERS, MAX_VARIABLE_BYTES};
use job::{BadPath, Job, Shipped, paths};
use protocol::task::variable_name;

use crate::files::{Entry, FileSystems, NoMatch, System};

/// The error for a `-cacheFile` that does not exist, which has its own exit status in Hadoop.
#[derive(Debug)]
pub struct MissingCacheFile(String);

impl MissingCacheFile {
    pub const EXIT_STATUS: u8 = 2;
}

impl fmt::Display for MissingCacheFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "File does not exist: {}", self.0)
    }
}

impl std::error::Error for MissingCacheFile {}

/// `cached` are the shipped items whose plain paths are on the default file system.
pub fn resolve(job: &mut Job, cached: &[Shipped], files: &FileSystems) -> Result<()> {
    resolve_inputs(job, files)?;
    resolve_shipped(job, cached, files)?;
    // The engine knows only this machine's file system, but a task may ask which is the default.
    job.properties.remove(DEFAULT_FILE_SYSTEM);
    let default = files.name_of(files.default_system());
    job.env.insert(0, (variable_name(DEFAULT_FILE_SYSTEM), default));
    job.properties.set("mapreduce.job.user.name", files.user());
    Ok(())
}

fn resolve_inputs(job: &mut Job, files: &FileSystems) -> Result<()> {
    let mut inputs = Vec::new();
    let mut full_names = Vec::new();
    for glob in job.inputs.iter().flat_map(|list| paths::split_list(list)) {
        full_names.push(files.full_name(&files.find(glob)?));
        for entry in matches(glob, files)? {
            ensure_no_link_within(&entry, files)?;
            inputs.push(paths::literal(paths::text(&entry.real)?));
        }
    }
    job.inputs = inputs;
    let full_names = full_names.join(",");
    if full_names.len() <= MAX_VARIABLE_BYTES {
        job.env.insert(0, (variable_name(INPUT_FOLDERS), full_names));
    }
    Ok(())
}

fn resolve_shipped(job: &mut Job, cached: &[Shipped], files: &FileSystems) -> Result<()> {
    for item in job.files.iter_mut().chain(&mut job.archives) {
        if cached.contains(item) || item.source.starts_with("hdfs:") {
            let entry = files.find(&item.source)?;
            ensure!(
                entry.exists() || !cached.contains(item),
                MissingCacheFile(item.source.clone())
            );
            item.source = real_source(&entry, files).context("cannot ship a file")?;
        }
    }
    Ok(())
}

/// What a glob matches, less hidden names. As in Hadoop, it must match something.
fn matches(glob: &str, files: &FileSystems) -> Result<Vec<Entry>> {
    let mut entries = match files.expand(glob) {
        Err(error) if error.is::<NoMatch>() => Vec::new(),
        listing => listing?.into_iter().collect::<Result<_>>()?,
    };
    entries.retain(|entry| !paths::is_hidden(&entry.path));
    ensure!(!entries.is_empty(), BadPath(format!("Input Pattern {glob} matches 0 files")));
    for entry in &entries {
        let name = files.full_name(entry);
        ensure!(entry.exists(), BadPath(format!("Input path does not exist: {name}")));
        entry.create_if_implied()?;
    }
    Ok(entries)
}

fn real_source(entry: &Entry, files: &FileSystems) -> Result<String> {
    entry.ensure_exists()?;
    entry.create_if_implied()?;
    ensure_no_link_within(entry, files)?;
    Ok(paths::text(&entry.real)?.to_owned())
}

/// A link is an error as soon as it is looked up.
fn ensure_no_link_within(entry: &Entry, files: &FileSystems) -> Result<()> {
    if entry.system == System::Hdfs && entry.is_folder() {
        for child in files.children(entry)? {
            ensure_no_link_within(&child?, files)?;
        }
    }
    Ok(())
}
