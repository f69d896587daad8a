//! Lists and opens the files that a task reads for itself, such as the parts of an output folder.
//!
//! An engine unpacks a task's input, but nothing unpacks these files. Compressed bytes that are
//! read as text give a wrong answer and no error, so every way in here refuses them.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Chain, Cursor, Read};
use std::path::{Path, PathBuf};

use protocol::compression::Compression;

/// This many bytes at the start of a file are more than it takes to recognise any codec.
const HEAD_BYTES: usize = 64;

/// A source whose first bytes were taken to be checked, and have been put back in front of it.
pub type Checked<R> = Chain<Cursor<Vec<u8>>, R>;

/// The parts of a folder, in order. It fails if one of them is compressed.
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
    for path in &paths {
        refuse_compressed(path)?;
    }
    Ok(paths)
}

/// Fails if a file has the extension of one of Hadoop's codecs, or starts as a compressed file does.
///
/// A pipe can be read only once, so its first bytes are left for [`open`] to check.
pub fn refuse_compressed(path: &Path) -> io::Result<()> {
    if Compression::in_hadoop(path).is_some() {
        return Err(compressed(path));
    }
    if path.is_file() {
        open(path)?;
    }
    Ok(())
}

/// Opens a file or a pipe, unless its first bytes say that it is compressed.
pub fn open(path: &Path) -> io::Result<Checked<File>> {
    let file = File::open(path).map_err(|error| cannot_read(path, error))?;
    check_head(path, file)
}

/// Gives `source` back, unless its first bytes say that it is compressed. `name` is for errors.
pub fn check_head<R: Read>(name: &Path, mut source: R) -> io::Result<Checked<R>> {
    let mut head = Vec::with_capacity(HEAD_BYTES);
    let mut start = source.by_ref().take(HEAD_BYTES as u64);
    start.read_to_end(&mut head).map_err(|error| cannot_read(name, error))?;
    if Compression::by_content(&head).is_some() {
        return Err(compressed(name));
    }
    Ok(Cursor::new(head).chain(source))
}

fn compressed(path: &Path) -> io::Error {
    let problem = format!("{} is compressed; unpack it first", path.display());
    io::Error::new(io::ErrorKind::InvalidData, problem)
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
