//! A file that a task is given besides its input, or the output folder of an earlier job.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use protocol::LineReader;

use crate::table::parts::{InTurn, list};

fn paths(path: &Path) -> Result<Vec<PathBuf>> {
    let paths = if path.is_dir() { list(path) } else { Ok(vec![path.to_owned()]) };
    paths.with_context(|| format!("cannot read {}", path.display()))
}

pub fn open(path: &Path) -> Result<LineReader<impl Read + use<>>> {
    Ok(LineReader::new(InTurn::new(paths(path)?)))
}

pub fn len(path: &Path) -> Result<u64> {
    paths(path)?.iter().map(|path| Ok(path.metadata()?.len())).sum()
}

pub fn read_all(path: &Path, into: &mut Vec<u8>) -> Result<()> {
    paths(path)?.iter().try_for_each(|path| Ok(File::open(path)?.read_to_end(into).map(drop)?))
}

/// An error from `visit` gets the file's name.
pub fn each_line(path: &Path, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut lines = open(path)?;
    lines.drop_bom();
    while let Some(line) = lines.next_line()? {
        visit(line).with_context(|| path.display().to_string())?;
    }
    Ok(())
}
