//! Prints the parts of an output folder as one table.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use protocol::{LineReader, Output, split_key};
use shuffle::{Cursor, Tournament};

use crate::memory;

#[derive(clap::Args)]
pub struct Flags {
    /// An output folder
    folder: PathBuf,
    /// Merge parts that are each sorted by their first column, instead of printing them in turn
    #[arg(long)]
    merge: bool,
}

pub fn run(flags: &Flags, output: &mut Output) -> Result<()> {
    let paths = parts(&flags.folder)
        .with_context(|| format!("cannot read the folder {}", flags.folder.display()))?;
    let buffer_bytes = (memory::for_data()? / paths.len().max(1)).min(128 << 10);
    let readers = paths.into_iter().map(|path| PartFile { path, position: 0 });
    if !flags.merge || readers.len() == 1 {
        return readers
            .into_iter()
            .try_for_each(|mut part| Ok(io::copy(&mut part, output).map(drop)?));
    }
    let cursors = readers
        .map(|part| Part { lines: LineReader::with_capacity(buffer_bytes, part), key_len: 0 });
    let mut merged = Tournament::new(cursors.collect());
    while let Some(part) = merged.next_item()? {
        output.line(part.lines.line())?;
    }
    Ok(())
}

fn parts(folder: &Path) -> io::Result<Vec<PathBuf>> {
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

struct Part {
    lines: LineReader<PartFile>,
    key_len: usize,
}

impl Cursor for Part {
    fn advance(&mut self) -> io::Result<bool> {
        let found = self.lines.advance()?;
        self.key_len = split_key(self.lines.line()).0.len();
        Ok(found)
    }

    fn key(&self) -> &[u8] {
        &self.lines.line()[..self.key_len]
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
        let count = read.map_err(|error| {
            io::Error::new(error.kind(), format!("cannot read {}: {error}", self.path.display()))
        })?;
        self.position += count as u64;
        Ok(count)
    }
}
