//! The files that a job's inputs name.

use std::path::Path;

use anyhow::{Result, ensure};
use host::codec;
use host::glob::{self, Dialect};
use host::list_files;
use job::properties::RECURSIVE;
use job::{BadPath, InputFile, paths};
use protocol::compression::Compression;

use crate::plan::Plan;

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
        if let Some(format) = Compression::in_hadoop(path)
            && !codec::is_supported(format)
        {
            anyhow::bail!("{name}: {}", codec::unsupported(format));
        }
    }
    Ok(files)
}
