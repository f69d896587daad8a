//! Reads the scripts that a job ships: as files, in folders or in archives.

use std::fs;
use std::path::Path;

use job::{Command, Job};

use crate::{archive, programs};

/// A file of this size or more is taken to be data, and is not searched.
const MAX_SCRIPT_BYTES: u64 = 256 << 10;

const SCRIPT_EXTENSIONS: [&str; 7] = ["py", "sh", "awk", "pl", "rb", "R", "js"];

/// A script that a command runs is among its first words, as in `awk -f sum`.
const WORDS_UP_TO_SCRIPT: usize = 3;

/// The contents of a file, if it is small enough to be a script.
pub fn read(path: &Path) -> Option<Vec<u8>> {
    let metadata = fs::metadata(path).ok()?;
    if !metadata.is_file() || metadata.len() >= MAX_SCRIPT_BYTES {
        return None;
    }
    fs::read(path).ok()
}

/// As [`read`], for the file that a task finds at `path` in a shipped folder or archive.
pub fn read_member(job: &Job, path: &Path) -> Option<Vec<u8>> {
    for folder in job.files.iter().filter(|file| Path::new(&file.source).is_dir()) {
        if let Ok(member) = path.strip_prefix(&folder.link) {
            return read(&Path::new(&folder.source).join(member));
        }
    }
    for shipped in &job.archives {
        if let Ok(member) = path.strip_prefix(&shipped.link) {
            return archive::read_member(shipped.source.as_ref(), member, MAX_SCRIPT_BYTES);
        }
    }
    None
}

/// Whether the file at `path` in a task's folder is code, rather than data that may hold any words.
pub fn is_code(job: &Job, path: &str) -> bool {
    let extension = Path::new(path).extension().unwrap_or_default();
    let runs_it = |command: &Command| {
        let mut start = command.words().iter().take(WORDS_UP_TO_SCRIPT);
        start.any(|word| word.trim_start_matches("./") == path)
            && !programs::is_built_in(command.program())
    };
    SCRIPT_EXTENSIONS.iter().any(|known| extension == *known) || job.commands().any(runs_it)
}
