//! Reads the scripts that a job ships: as files, in folders or in archives.

use std::fs;
use std::path::Path;

use job::{Command, Job};

use crate::archive;

/// A file of this size or more is taken to be data, and is not searched.
const MAX_SCRIPT_BYTES: u64 = 256 << 10;

const SCRIPT_EXTENSIONS: [&str; 7] = ["py", "sh", "awk", "pl", "rb", "R", "js"];

/// The programs that run a script. A name may go on with a version.
const INTERPRETERS: [&str; 11] =
    ["bash", "dash", "lua", "node", "perl", "php", "python", "Rscript", "ruby", "sh", "zsh"];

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
        let scripts = scripts_of(command.words());
        scripts.iter().any(|word| word.trim_start_matches("./") == path)
    };
    SCRIPT_EXTENSIONS.iter().any(|known| extension == *known) || job.commands().any(runs_it)
}

/// The words of a command that name code: its program, and the script that this is to run. Any
/// other file that it names is data, such as a list of paths.
fn scripts_of(words: &[String]) -> Vec<&String> {
    let is_before_program = |word: &&String| *word == "env" || word.contains('=');
    let mut words = words.iter().skip_while(is_before_program);
    let Some(program) = words.next() else { return Vec::new() };
    let name = program.rsplit('/').next().unwrap_or_default();
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let script = if name.ends_with("awk") || name == "sed" {
        words.skip_while(|word| *word != "-f").nth(1)
    } else if INTERPRETERS.contains(&name) {
        words.find(|word| !word.starts_with('-'))
    } else {
        None
    };
    [program].into_iter().chain(script).collect()
}
