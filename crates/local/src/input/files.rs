//! The files that a job's inputs name.

use std::path::Path;

use anyhow::{Result, ensure};
use job::glob::{self, Dialect};
use job::properties::RECURSIVE;
use job::{BadPath, InputFile, list_files, paths};

use crate::plan::Plan;

/// Hadoop would decompress these, and we would take them for text.
const UNSUPPORTED_EXTENSIONS: [&str; 2] = ["snappy", "lz4"];

pub fn files(plan: &Plan) -> Result<Vec<InputFile>> {
    let recursive = plan.properties.flag(RECURSIVE) == Some(true);
    let on_subfolder = |folder: &Path| {
        let problem = || {
            format!(
                "the input holds the folder {}; to read it, add -D {RECURSIVE}=true",
                folder.display()
            )
        };
        ensure!(recursive, BadPath(problem()));
        Ok(())
    };
    let mut files = Vec::new();
    for pattern in plan.job.inputs.iter().flat_map(|list| paths::split_list(list)) {
        let pattern = paths::local(pattern)?;
        let found = glob::matches(pattern, Dialect::Hadoop)?;
        let is_hidden = Path::new(pattern).exists();
        let problem = if is_hidden {
            "is skipped, since its name starts with `.` or `_`"
        } else {
            "does not exist"
        };
        ensure!(!found.is_empty(), BadPath(format!("the input {pattern} {problem}")));
        for path in found {
            files.extend(list_files(&std::path::absolute(path)?, &on_subfolder)?);
        }
    }
    for InputFile { path, is_regular, .. } in &files {
        let name = path.display();
        ensure!(
            is_regular,
            BadPath(format!("the input {name} is not a plain file; copy it to one"))
        );
        let unsupported =
            UNSUPPORTED_EXTENSIONS.iter().find(|&known| path.extension() == Some(known.as_ref()));
        ensure!(
            unsupported.is_none(),
            "{name}: Hadoop's {} codec is not supported; decompress the file first",
            unsupported.unwrap_or(&"")
        );
    }
    Ok(files)
}
