//! The `mr-*` executables, which tasks find by themselves here but not on a cluster.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use bstr::ByteSlice;

use job::{Command, Job, Shipped, paths};

/// A larger shipped file is data, not a script that calls one of them.
pub const MAX_SCRIPT_BYTES: u64 = 256 << 10;

/// By default a JVM may fill four fifths of its container, which leaves no room for a command.
const HEAP_SHARE: &str = "mapreduce.job.heap.memory-mb.ratio";

pub fn is_built_in(command: &Command) -> bool {
    command.program().starts_with("mr-")
}

/// The shipped files that are small enough to be scripts, with their text.
pub fn scripts(job: &Job) -> impl Iterator<Item = (&Shipped, Vec<u8>)> {
    job.files.iter().filter_map(|file| Some((file, script(file.source.as_ref())?)))
}

pub fn script(path: &Path) -> Option<Vec<u8>> {
    fs::metadata(path).ok().filter(|found| found.is_file() && found.len() < MAX_SCRIPT_BYTES)?;
    fs::read(path).ok()
}

/// Refuses what a cluster would refuse later: a mistyped `mr-*`, or a link that is no URI.
pub fn check(job: &Job, folder: &Path) -> Result<()> {
    for program in job.commands().filter(|command| is_built_in(command)).map(Command::program) {
        let is_found =
            folder.join(program).is_file() || job.shipped().any(|file| file.link == program);
        ensure!(is_found, "`{program}` was not found in {}", folder.display());
    }
    match job.shipped().find(|file| !paths::is_plain(&file.link)) {
        Some(file) => bail!(
            "Hadoop cannot ship a file under the name {}; rename it in plain letters",
            file.link
        ),
        None => Ok(()),
    }
}

/// Ships the executables in `folder` that the job's commands or scripts name, and returns them.
pub fn ship(job: &mut Job, folder: &Path) -> Result<Vec<PathBuf>> {
    let named_in = |text: &[u8]| -> BTreeSet<String> {
        let words = text.split(|&byte| !byte.is_ascii_alphanumeric() && !b"-_/".contains(&byte));
        let names = words.filter(|word| word.starts_with(b"mr-")).map(|word| word.to_str_lossy());
        names.filter(|name| folder.join(&**name).is_file()).map(String::from).collect()
    };
    let in_scripts: BTreeSet<_> = scripts(job).flat_map(|(_, text)| named_in(&text)).collect();
    let mut names = in_scripts.clone();
    for command in [&mut job.mapper, &mut job.combiner, &mut job.reducer].into_iter().flatten() {
        let in_arguments = named_in(command.words()[1..].join(" ").as_bytes());
        names.extend(named_in(command.program().as_bytes()));
        // Hadoop looks in the task's folder for the first word alone.
        if !in_arguments.is_empty() || !in_scripts.is_empty() {
            *command = command.with_folder_on_path();
        }
        names.extend(in_arguments);
    }
    if !names.is_empty() && job.properties.get(HEAP_SHARE).is_none() {
        job.properties.set(HEAP_SHARE, 0.5);
    }
    names.retain(|name| job.shipped().all(|own| own.link != *name));
    for name in &names {
        job.ship(Shipped {
            source: paths::text(&folder.join(name))?.to_owned(),
            link: name.clone(),
        })?;
    }
    Ok(names.iter().map(|name| folder.join(name)).collect())
}
