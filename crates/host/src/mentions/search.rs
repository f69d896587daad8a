//! Chooses which of a job's texts are searched for names.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use job::Job;

use super::names::Certainty;
use super::scripts;
use crate::programs;

/// The names that a job mentions, in order and with any repeats. Few of them will be files.
pub fn in_job(job: &Job, certainty: Certainty) -> Vec<String> {
    let mut names = Vec::new();
    for command in job.commands() {
        // The arguments of Tabmill's own programs are roles and columns. A file that happens to
        // have such a name would be a false alarm.
        if certainty != Certainty::Likely || !programs::is_built_in(command.program()) {
            names.extend(in_words(command.words(), certainty));
        }
    }
    names.extend(in_scripts(job, certainty));
    if certainty == Certainty::Likely {
        for (_, value) in &job.env {
            names.extend(certainty.names_in(value.as_bytes()));
        }
        names.extend(in_mentioned_members(job, &names));
    }
    names
}

/// The names that these words of a command mention.
pub fn in_words(words: &[String], certainty: Certainty) -> Vec<String> {
    match certainty {
        // What a word means may depend on the one before it, as after `#` or `>`.
        Certainty::Likely => certainty.names_in(words.join(" ").as_bytes()),
        Certainty::Certain | Certainty::Possible => {
            words.iter().flat_map(|word| certainty.names_in(word.as_bytes())).collect()
        }
    }
}

/// The names that a job's shipped files mention.
pub fn in_scripts(job: &Job, certainty: Certainty) -> Vec<String> {
    let mut names = Vec::new();
    for file in &job.files {
        let is_searched = match certainty {
            Certainty::Certain => false,
            Certainty::Likely => scripts::is_code(job, &file.link),
            Certainty::Possible => true,
        };
        if is_searched && let Some(text) = scripts::read(file.source.as_ref()) {
            names.extend(certainty.names_in(&text));
        }
    }
    names
}

/// What is mentioned in turn by those of `names` that are scripts in a shipped folder or archive.
fn in_mentioned_members(job: &Job, names: &[String]) -> Vec<String> {
    let paths: BTreeSet<_> = names.iter().map(|name| name.trim_start_matches("./")).collect();
    let mut inner_names = Vec::new();
    for path in paths {
        if scripts::is_code(job, path)
            && let Some(text) = scripts::read_member(job, Path::new(path))
        {
            inner_names.extend(Certainty::Likely.names_in(&text));
        }
    }
    inner_names
}

/// The files of this machine that a job may use without shipping them: arguments that are absolute
/// paths, and every program on `search_path` that it mentions.
pub fn dependencies(job: &Job, search_path: &OsStr) -> Vec<PathBuf> {
    let mut files = Vec::new();
    // A path inside a script does not count, since it may be a log that each run changes.
    for argument in job.commands().flat_map(|command| command.words()) {
        let value = Path::new(argument.rsplit('=').next().unwrap_or(argument));
        if value.is_absolute() && value.is_file() {
            files.push(value.to_owned());
        }
    }
    let names: BTreeSet<_> = in_job(job, Certainty::Possible).into_iter().collect();
    files.extend(names.iter().filter_map(|name| programs::find_executable(name, search_path)));
    files
}
