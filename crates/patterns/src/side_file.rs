//! A file that a task is given besides its input, or the output folder of an earlier job.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use protocol::LineReader;

use crate::table::parts::{InTurn, list};

pub fn open(path: &Path) -> Result<LineReader<impl Read + use<>>> {
    let paths = if path.is_dir() { list(path) } else { Ok(vec![path.to_owned()]) };
    Ok(LineReader::new(InTurn::new(
        paths.with_context(|| format!("cannot read {}", path.display()))?,
    )))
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
