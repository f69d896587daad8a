//! The parts of an output folder as one stream of lines.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !matches!(entry.file_name().as_encoded_bytes(), [b'.' | b'_', ..]) {
            paths.push(entry.path());
        }
    }
    // By length first, since numbers beyond 99999 are not padded.
    paths.sort_by(|a, b| (a.as_os_str().len(), a).cmp(&(b.as_os_str().len(), b)));
    Ok(paths)
}

/// Reads the parts in turn.
pub struct InTurn {
    paths: VecDeque<PathBuf>,
    /// The first of them.
    open: Option<File>,
}

impl InTurn {
    pub fn new(paths: Vec<PathBuf>) -> InTurn {
        InTurn { paths: paths.into(), open: None }
    }
}

impl Read for InTurn {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(path) = self.paths.front() {
            let file = self.open.take().map_or_else(|| File::open(path), Ok);
            let read = file.and_then(|file| self.open.insert(file).read(buffer));
            match read.map_err(|error| cannot_read(path, error))? {
                0 if !buffer.is_empty() => (self.open, _) = (None, self.paths.pop_front()),
                count => return Ok(count),
            }
        }
        Ok(0)
    }
}

pub fn cannot_read(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()))
}
