//! Reads a side file: one that a task is given by a flag, besides its input.
//!
//! The output folder of an earlier job serves as well, and is read as its parts in order.
//! A compressed file or part is unpacked.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use protocol::LineReader;

use crate::shared::parts::{self, InTurn};

/// The lines of a file that an editor may have saved as UTF-16 or with a byte order mark.
pub fn open_text(path: &Path) -> Result<LineReader<impl Read + use<>>> {
    // Each file of a folder may have a mark of its own, so each is decoded by itself.
    let open_decoded = |file: &Path| {
        let bytes = parts::open(file)?;
        Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
    };
    Ok(LineReader::new(InTurn::new(files_of(path)?, open_decoded)))
}

/// The lines of a file that a task wrote, whose bytes are taken as they are.
pub fn open(path: &Path) -> Result<LineReader<impl Read + use<>>> {
    Ok(LineReader::new(InTurn::new(files_of(path)?, parts::open)))
}

/// Gives `visit` each line of [`open_text`], and adds the file's name to any error from it.
pub fn each_line(path: &Path, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut lines = open_text(path)?;
    while let Some(line) = lines.next_line()? {
        visit(line).with_context(|| path.display().to_string())?;
    }
    Ok(())
}

/// The parts of a folder, or else the one file.
pub fn files_of(path: &Path) -> Result<Vec<PathBuf>> {
    if path.is_dir() {
        return parts::list(path).with_context(|| format!("cannot read {}", path.display()));
    }
    Ok(vec![path.to_owned()])
}
