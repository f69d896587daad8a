//! A file that a task is given besides its input, or the output folder of an earlier job.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use encoding_rs_io::DecodeReaderBytesBuilder;
use protocol::LineReader;
use protocol::compression::Compression;

use crate::shared::parts::{InTurn, list};

fn paths(path: &Path) -> Result<Vec<PathBuf>> {
    let paths = if path.is_dir() { list(path) } else { Ok(vec![path.to_owned()]) };
    let paths = paths.with_context(|| format!("cannot read {}", path.display()))?;
    match paths.iter().find(|path| Compression::by_name(path).is_some()) {
        Some(packed) => bail!("{} is compressed; unpack it first", packed.display()),
        None => Ok(paths),
    }
}

/// For a file that a user may have saved again.
pub fn open_text(path: &Path) -> Result<LineReader<impl Read + use<>>> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    Ok(LineReader::new(
        decoder.utf8_passthru(true).strip_bom(true).build(InTurn::new(paths(path)?)),
    ))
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
    let mut lines = open_text(path)?;
    while let Some(line) = lines.next_line()? {
        visit(line).with_context(|| path.display().to_string())?;
    }
    Ok(())
}
