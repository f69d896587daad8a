//! Finds the files that a job's commands mention.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use job::{Command, Job, Shipped, paths};

/// Hadoop's local mode runs tasks in the caller's folder, so `python3 mapper.py` works there and
/// then fails on a cluster. This ships each such file, and returns a warning about it.
pub fn ship_mentioned_files(job: &mut Job) -> Result<Vec<String>> {
    let (mut mentioned, mut warnings) = (Vec::new(), Vec::new());
    let is_here = |path: &str| Path::new(path).is_relative() && Path::new(path).is_file();
    for command in [&mut job.mapper, &mut job.combiner, &mut job.reducer].into_iter().flatten() {
        let mut words = command.words().to_vec();
        for (index, word) in words.iter_mut().enumerate() {
            // No link in the task's folder can stand for a file above it. And a program that is
            // a link, such as a virtual environment's python, needs what lies around it.
            let path = Path::new(&*word);
            let is_linked_program = index == 0 && word.contains('/') && path.is_symlink();
            if is_here(word) && (word.contains("../") || is_linked_program) {
                warnings.push(format!("{word} is used where it lies; a cluster would not have it"));
                *word = paths::text(&std::path::absolute(path)?)?.to_owned();
            }
            // A script for `sh -c`, or `--list=words.txt`, names files inside a word.
            let pieces = word.split(|c: char| c.is_whitespace() || "=|;&<'\"()".contains(c));
            let files = pieces.chain([word.as_str()]).filter(|piece| is_here(piece));
            mentioned.extend(files.map(|file| file.trim_start_matches("./").to_owned()));
        }
        *command = Command::new(words).expect("no word was removed");
    }
    let mut seen = BTreeSet::new();
    for file in mentioned.into_iter().filter(|file| seen.insert(file.clone())) {
        if job.shipped().any(|item| Path::new(&file).starts_with(&item.link)) {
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
