//! The last operand of a command that copies or moves, and where each source goes under it.

use anyhow::{Result, bail, ensure};

use crate::files::{Entry, FileSystems, Problem};

/// The sources, and then the destination. After a single operand, that is the working folder.
pub fn split(operands: &[String]) -> (&[String], &str) {
    match operands {
        [sources @ .., last] if !sources.is_empty() => (sources, last),
        sources => (sources, "."),
    }
}

/// A destination that may be in HDFS is a glob, which must have one match.
pub fn expand(files: &FileSystems, text: &str) -> Result<Entry> {
    let mut matches = files.expand(text)?;
    ensure!(matches.len() == 1, "`{text}': Too many matches");
    matches.remove(0)
}

/// Fails unless the destination can take so many sources.
pub fn check(
    files: &FileSystems,
    destination: &Entry,
    sources: usize,
    may_replace: bool,
) -> Result<()> {
    if sources > 1 {
        return destination.ensure_folder();
    }
    if !destination.exists() {
        return files.ensure_parent_exists(destination);
    }
    ensure!(destination.is_folder() || may_replace, destination.problem(Problem::Exists));
    Ok(())
}

/// A source goes into a destination that is a folder, and otherwise takes the destination's name.
pub fn target(files: &FileSystems, source: &Entry, destination: &Entry) -> Result<Entry> {
    let target = if destination.is_folder() {
        files.child(destination, source.name())?
    } else {
        destination.clone()
    };
    if source.is_folder() && source.system == target.system && target.path.starts_with(&source.path)
    {
        let problem = if target.path == source.path {
            "are identical"
        } else {
            "is a subdirectory of itself"
        };
        bail!("`{}' to `{}': {problem}", source.shown, target.shown);
    }
    Ok(target)
}
