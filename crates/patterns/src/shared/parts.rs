//! Lists and opens the files that a task reads for itself, such as the parts of an output folder.
//!
//! An engine unpacks a task's input, but not these files. Compressed bytes that are read as text
//! give a wrong answer and no error, so every way in here unpacks them or refuses them.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use decompress::Unpacked;

/// The parts of a folder, in order. It fails if one of them is in a format that cannot be unpacked.
///
/// As in Hadoop, a file whose name starts with `.` or `_` is no part.
pub fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !matches!(entry.file_name().as_encoded_bytes(), [b'.' | b'_', ..]) {
            paths.push(entry.path());
        }
    }
    // Shorter names come first, because part-100000 must follow part-99999.
    paths.sort_by(|a, b| a.as_os_str().len().cmp(&b.as_os_str().len()).then_with(|| a.cmp(b)));
    // A pipe can be read only once, so its first bytes are left for whoever opens it.
    for path in paths.iter().filter(|path| path.is_file()) {
        open(path)?;
    }
    Ok(paths)
}

/// The contents of a file or a pipe, unpacked if it is compressed.
pub fn open(path: &Path) -> io::Result<Unpacked> {
    let contents = File::open(path).and_then(|file| Unpacked::open(path, file));
    contents.map_err(|error| cannot_read(path, error))
}

/// Whether this is a regular file that holds its contents as they are, so that it can be measured
/// or copied without being read.
pub fn is_plain_file(path: &Path) -> io::Result<bool> {
    Ok(path.is_file() && !open(path)?.is_compressed())
}

/// The same error, with the name of the file in its message.
pub fn cannot_read(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()))
}

/// Reads the lines of several files as one stream, with only one of them open at a time.
///
/// A file's last line gets a line break if it has none, or it would run into the next file's first.
pub struct InTurn<R> {
    /// The files that have not been read to their end.
    paths: VecDeque<PathBuf>,
    open: fn(&Path) -> io::Result<R>,
    /// The first of `paths`, once it has been opened.
    current: Option<R>,
    /// Whether the last byte that was read is inside a line.
    is_in_line: bool,
}

impl<R> InTurn<R> {
    pub fn new(paths: Vec<PathBuf>, open: fn(&Path) -> io::Result<R>) -> InTurn<R> {
        InTurn { paths: paths.into(), open, current: None, is_in_line: false }
    }
}

impl<R: Read> Read for InTurn<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        while let Some(path) = self.paths.front() {
            let file = match &mut self.current {
                Some(file) => file,
                None => self.current.insert((self.open)(path)?),
            };
            let count = file.read(buffer).map_err(|error| cannot_read(path, error))?;
            if count > 0 {
                self.is_in_line = buffer[count - 1] != b'\n';
                return Ok(count);
            }
            self.current = None;
            self.paths.pop_front();
            if self.is_in_line {
                self.is_in_line = false;
                buffer[0] = b'\n';
                return Ok(1);
            }
        }
        Ok(0)
    }
}
