//! Lets a job use the files of the current folder that it mentions but does not ship.
//!
//! Hadoop's local mode runs tasks in the caller's folder, so `python3 mapper.py` works there and
//! then fails on a cluster. Here such a job works too, and gets a warning about each file.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use job::{Command, Job, Shipped, paths};

use super::names::Certainty;
use super::search;

/// Ships each such file, or names it by its absolute path. Returns the warnings.
pub fn ship_mentioned_files(job: &mut Job) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for command in job.commands_mut() {
        *command = with_unshippable_files_in_place(command, &mut warnings)?;
    }
    for file in mentioned_files(job) {
        if job.provides(Path::new(&file)) {
            continue;
        }
        if file.contains("../") {
            warnings.push(format!(
                "a task will not find {file} from its own folder; ship it with -files"
            ));
            continue;
        }
        let advice = if file.contains('/') { ", and its base name in the command" } else { "" };
        warnings.push(format!(
            "{file} is taken from this folder; a cluster would need `-files {file}`{advice}"
        ));
        job.ship(Shipped { source: format!("./{file}"), link: file })?;
    }
    Ok(warnings)
}

/// The same command, with an absolute path for each file that a link in the task's folder could
/// not replace.
fn with_unshippable_files_in_place(
    command: &Command,
    warnings: &mut Vec<String>,
) -> Result<Command> {
    let mut words = command.words().to_vec();
    for (index, word) in words.iter_mut().enumerate() {
        let path = Path::new(word.as_str());
        let is_above_folder = word.contains("../");
        // A program that is a link, such as a virtual environment's python, needs its neighbours.
        let is_linked_program = index == 0 && word.contains('/') && path.is_symlink();
        if is_nearby_file(word) && (is_above_folder || is_linked_program) {
            warnings.push(format!("{word} is used where it lies; a cluster would not have it"));
            *word = paths::text(&std::path::absolute(path)?)?.to_owned();
        }
    }
    Ok(Command::new(words).expect("no word was removed"))
}

/// Each file once, in the order of its first mention.
fn mentioned_files(job: &Job) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let mut files = Vec::new();
    for name in search::in_job(job, Certainty::Certain) {
        let file = name.trim_start_matches("./");
        if is_nearby_file(&name) && seen.insert(file.to_owned()) {
            files.push(file.to_owned());
        }
    }
    files
}

fn is_nearby_file(name: &str) -> bool {
    let path = Path::new(name);
    path.is_relative() && path.is_file()
}
