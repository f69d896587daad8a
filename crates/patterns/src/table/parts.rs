//! The parts of an output folder as one stream of lines.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use protocol::{LineReader, split_key};
use record::{Description, Key, Reader, Reading};
use shuffle::{Cursor, Tournament};

use crate::memory;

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

fn cannot_read(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()))
}

/// Reads parts that are each sorted as one sorted sequence.
pub struct Merged {
    parts: Tournament<Part>,
    /// Lines that are yet to be read, from `position` on.
    pending: Vec<u8>,
    position: usize,
}

impl Merged {
    /// Without an order in `description`, the parts are sorted by their first column.
    pub fn new(paths: Vec<PathBuf>, description: &Description) -> Result<Merged> {
        let buffer_bytes = (memory::for_data()? / paths.len().max(1) / 8).clamp(256, 64 << 10);
        let open = |path| {
            let lines = LineReader::with_capacity(buffer_bytes, PartFile { path, position: 0 });
            Part {
                lines,
                description: description.clone(),
                block: Vec::new(),
                keys: Vec::new(),
                ends: Vec::new(),
                at: 0,
            }
        };
        Ok(Merged {
            parts: Tournament::new(paths.into_iter().map(open).collect()),
            pending: Vec::new(),
            position: 0,
        })
    }
}

impl Read for Merged {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.pending.drain(..std::mem::take(&mut self.position));
        while self.pending.len() < buffer.len()
            && let Some(part) = self.parts.next_item()?
        {
            self.pending.extend_from_slice(part.line());
        }
        self.position = (&self.pending[..]).read(buffer)?;
        Ok(self.position)
    }
}

/// A block of a part's lines, with the key of each.
struct Part {
    lines: LineReader<PartFile>,
    description: Description,
    block: Vec<u8>,
    keys: Vec<u8>,
    /// Where each line and its key end, after a pair of zeros.
    ends: Vec<(usize, usize)>,
    at: usize,
}

impl Part {
    /// With its ending.
    fn line(&self) -> &[u8] {
        &self.block[self.ends[self.at - 1].0..self.ends[self.at].0]
    }

    fn load(&mut self) -> Result<bool> {
        let Part { lines, description, block, keys, ends, .. } = self;
        let Some(next) = lines.next_block()? else { return Ok(false) };
        next.clone_into(block);
        keys.clear();
        *ends = vec![(0, 0)];
        let mut end = 0;
        let (mut input, columns) =
            (LineReader::with_capacity(block.len(), &block[..]), description.order.as_ref());
        let flags =
            Reading { format: None, log_format: None, ..description.reading(&Reading::default()) };
        let mut reader = Reader::new(&mut input, &flags, &[])?;
        let key = Key::bind(&mut reader, columns.map_or(&[], |columns| &columns.0))?;
        reader.each_row(|_, row| {
            match columns {
                None => keys.extend_from_slice(split_key(row.line()).0),
                Some(_) if key.0.is_empty() => keys.extend_from_slice(row.line()),
                Some(_) => drop(key.push(row, keys)?),
            }
            end += row.line().len() + 1;
            ends.push((end, keys.len()));
            Ok(())
        })?;
        Ok(true)
    }
}

impl Cursor for Part {
    #[inline]
    fn advance(&mut self) -> io::Result<bool> {
        self.at += 1;
        if self.at < self.ends.len() {
            return Ok(true);
        }
        self.at = 1;
        self.load().map_err(|error| io::Error::other(format!("{error:#}")))
    }

    #[inline]
    fn key(&self) -> &[u8] {
        &self.keys[self.ends[self.at - 1].1..self.ends[self.at].1]
    }
}

/// Open only while it reads, so that there may be more parts than file descriptors.
struct PartFile {
    path: PathBuf,
    position: u64,
}

impl Read for PartFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = File::open(&self.path).and_then(|file| file.read_at(buffer, self.position));
        let count = read.map_err(|error| cannot_read(&self.path, error))?;
        self.position += count as u64;
        Ok(count)
    }
}
