//! `rm` and `rmdir`. There is no trash, as on a cluster with the default settings.

use std::fs;

use anyhow::{Result, bail, ensure};

use super::arguments::Arguments;
use super::context::Shell;
use super::sizes::Totals;
use crate::files::{Entry, Location, NoMatch, Problem};
use crate::mistake::Mistake;

/// Hadoop's default for the most files that `rm -safely` removes without a question.
const SAFE_FILES: u64 = 100;

pub fn rm(shell: &Shell, arguments: &Arguments) -> Result<()> {
    remove_all(shell, arguments, arguments.has("r") || arguments.has("R"))
}

pub fn rmr(shell: &Shell, arguments: &Arguments) -> Result<()> {
    remove_all(shell, arguments, true)
}

fn remove_all(shell: &Shell, arguments: &Arguments, takes_folders: bool) -> Result<()> {
    ensure!(
        !shell.files.wants_trash() || arguments.has("skipTrash"),
        "fs.trash.interval is set, but Tabmill's shim has no trash; add -skipTrash to remove for good"
    );
    let ignores_missing = arguments.has("f");
    let mut entries = Vec::new();
    for operand in arguments.operands {
        ensure_has_path(operand)?;
        match shell.files.expand(operand) {
            Err(error) if ignores_missing && error.is::<NoMatch>() => {}
            listing => entries.extend(shell.usable(listing)?),
        }
    }
    entries.retain(|entry| entry.exists() || !ignores_missing);
    shell.each_existing(&entries, &mut |entry| {
        ensure!(takes_folders || !entry.is_folder(), entry.problem(Problem::IsFolder));
        ensure_not_root(entry)?;
        if arguments.has("safely") {
            ensure_few_files(shell, entry)?;
        }
        entry.remove()?;
        shell.say(&format!("Deleted {}", entry.shown))
    })
}

/// To Hadoop, `hdfs://host` is the home folder. A script that removes it has an empty variable.
fn ensure_has_path(operand: &str) -> Result<()> {
    if Location::parse(operand).is_ok_and(|location| location.path.is_empty()) {
        bail!(Mistake(format!("{operand} has a host but no path; is a variable empty?")));
    }
    Ok(())
}

/// Where Hadoop would ask, a script has nobody to answer. So this refuses.
fn ensure_few_files(shell: &Shell, entry: &Entry) -> Result<()> {
    let files = Totals::of(shell, entry)?.files;
    let problem = format!("Holds {files} files, and -safely removes at most {SAFE_FILES}");
    ensure!(files <= SAFE_FILES, entry.error(problem));
    Ok(())
}

fn ensure_not_root(entry: &Entry) -> Result<()> {
    let is_root = entry.path.parent().is_none();
    ensure!(!is_root, entry.error("The root cannot be removed; is a variable empty?"));
    Ok(())
}

pub fn rmdir(shell: &Shell, arguments: &Arguments) -> Result<()> {
    arguments.operands.iter().try_for_each(|operand| ensure_has_path(operand))?;
    shell.each(&shell.expand(arguments.operands)?, &mut |entry| {
        entry.ensure_folder()?;
        if !shell.files.children(entry)?.is_empty() {
            ensure!(arguments.has("-ignore-fail-on-non-empty"), entry.problem(Problem::NotEmpty));
            return Ok(());
        }
        ensure_not_root(entry)?;
        entry.create_if_implied()?;
        // No listing shows what a killed job has left, so that must not stand in the way.
        host::leftovers::clear(&entry.real);
        fs::remove_dir(&entry.real).map_err(|error| entry.io_error(error))
    })
}
