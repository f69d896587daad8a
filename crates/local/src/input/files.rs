//! The files that a job's inputs name.

use std::path::Path;

use anyhow::{Result, bail};
use host::glob::{self, Dialect};
use host::{codec, list_files};
use job::properties::RECURSIVE;
use job::{BadPath, InputFile, Properties, paths};
use protocol::compression::Compression;

use crate::names::shown;

/// Each of `inputs` is a list of files, folders and globs, as `-input` takes it.
pub fn list(inputs: &[String], properties: &Properties) -> Result<Vec<InputFile>> {
    let is_recursive = properties.flag(RECURSIVE) == Some(true);
    let on_subfolder = |folder: &Path| {
        if !is_recursive {
            bail!(BadPath(format!(
                "the input holds the folder {}; to read it, add -D {RECURSIVE}=true",
                shown(folder)
            )));
        }
        Ok(())
    };
    let mut files = Vec::new();
    for pattern in inputs.iter().flat_map(|list| paths::split_list(list)) {
        let pattern = paths::local(pattern)?;
        let found = glob::matches(pattern, Dialect::Hadoop)?;
        if found.is_empty() {
            bail!(no_match(pattern));
        }
        for path in found {
            files.extend(list_files(&std::path::absolute(path)?, &on_subfolder)?);
        }
    }
    for file in &files {
        ensure_readable(file)?;
    }
    Ok(files)
}

fn no_match(pattern: &str) -> BadPath {
    let problem = if Path::new(pattern).exists() {
        "is skipped, since its name starts with `.` or `_`"
    } else {
        "does not exist"
    };
    BadPath(format!("the input {} {problem}", shown(pattern)))
}

/// Refuses a file that cannot be cut into splits or cannot be unpacked.
fn ensure_readable(file: &InputFile) -> Result<()> {
    if !file.is_regular {
        let name = shown(&file.path);
        bail!(BadPath(format!("the input {name} is not a plain file; copy it to one")));
    }
    if let Some(format) = Compression::in_hadoop(&file.path)
        && !codec::is_supported(format)
    {
        bail!("{}: {}", shown(&file.path), codec::unsupported(format));
    }
    Ok(())
}
