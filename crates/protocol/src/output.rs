//! A task's stdout.

use std::fs::File;
use std::io::{self, IoSlice, Write};
use std::os::fd::AsFd;

use crate::tally::Tally;

const BUFFER_BYTES: usize = 128 << 10;

/// Stdout with a large buffer. Rust's own takes a lock and flushes at every line.
///
/// What one call is given reaches a file in one write, so tasks that share one never mix their lines.
pub struct Output {
    buffer: Vec<u8>,
    file: File,
    reader_left: bool,
    tally: Option<Tally>,
}

impl Output {
    pub(crate) fn stdout() -> io::Result<Output> {
        Ok(Output {
            buffer: Vec::with_capacity(BUFFER_BYTES),
            file: io::stdout().as_fd().try_clone_to_owned()?.into(),
            reader_left: false,
            tally: Tally::Output.if_wanted(),
        })
    }

    /// Whether a write found that nobody reads any more, as under `| head`.
    pub(crate) fn reader_left(&self) -> bool {
        self.reader_left
    }

    /// Writes the rest of a file, leaving the copy to the kernel where it can.
    #[doc(hidden)]
    pub fn copy_file(&mut self, file: &mut File) -> io::Result<()> {
        self.flush()?;
        io::copy(file, &mut self.file).map(drop).map_err(|error| self.explain(error))
    }

    /// Writes `line` and a line break.
    #[inline]
    pub fn line(&mut self, line: &[u8]) -> io::Result<()> {
        self.together([line, b"\n"])
    }

    /// Writes the line `key<TAB>value`.
    #[inline]
    pub fn pair(&mut self, key: &[u8], value: &[u8]) -> io::Result<()> {
        self.together([key, b"\t", value, b"\n"])
    }

    /// Writes the line `key<TAB>count`.
    #[inline]
    pub fn count(&mut self, key: &[u8], count: u64) -> io::Result<()> {
        self.pair(key, itoa::Buffer::new().format(count).as_bytes())
    }

    /// Writes the pieces with nothing between them.
    #[doc(hidden)]
    #[inline(always)]
    pub fn together<const N: usize>(&mut self, pieces: [&[u8]; N]) -> io::Result<()> {
        if pieces.iter().map(|piece| piece.len()).sum::<usize>() > BUFFER_BYTES - self.buffer.len()
        {
            return self.flush_with(&pieces);
        }
        for piece in pieces {
            self.buffer.extend_from_slice(piece);
        }
        Ok(())
    }

    #[cold]
    fn flush_with(&mut self, pieces: &[&[u8]]) -> io::Result<()> {
        let all = [&self.buffer[..]].into_iter().chain(pieces.iter().copied());
        let mut slices: Vec<_> = all.map(IoSlice::new).collect();
        self.tally.inspect(|tally| slices.iter().for_each(|slice| tally.add(slice)));
        let written = write_all(&self.file, &mut slices);
        self.buffer.clear();
        written.map_err(|error| self.explain(error))
    }

    fn explain(&mut self, error: io::Error) -> io::Error {
        self.reader_left = error.kind() == io::ErrorKind::BrokenPipe;
        io::Error::new(error.kind(), format!("cannot write to stdout: {error}"))
    }
}

fn write_all(mut file: &File, mut slices: &mut [IoSlice]) -> io::Result<()> {
    IoSlice::advance_slices(&mut slices, 0);
    while !slices.is_empty() {
        match file.write_vectored(slices) {
            Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
            Ok(count) => IoSlice::advance_slices(&mut slices, count),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

impl Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.together([bytes]).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.together([bytes])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.flush_with(&[])
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        let _ = self.flush();
    }
}
