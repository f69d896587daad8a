//! A task's stdout: a buffered writer that never cuts a line in two.

use std::fs::File;
use std::io::{self, IoSlice, Write};
use std::os::fd::AsFd;

use crate::conversion::{Conversion, Convert};
use crate::tally::Tally;

const BUFFER_BYTES: usize = 128 << 10;
/// A file system takes writes of this size for half of the work per byte.
const FILE_BUFFER_BYTES: usize = 512 << 10;
/// After a line that was built in the buffer, there is at least this much room for the next.
const ROOM_FOR_LINE: usize = 4 << 10;

/// Stdout with a large buffer. Rust's own takes a lock and flushes at every line.
///
/// All that one call is given goes out in the same write. So tasks that write to one file never
/// mix their lines, as they could with a `BufWriter` that is given a line piece by piece.
pub struct Output {
    /// What is yet to be written. Only a long line that is built in it can make it grow.
    buffer: Vec<u8>,
    /// A duplicate of stdout's descriptor, which bypasses the standard library's buffer.
    file: File,
    /// Whether the last failed write found the pipe closed.
    reader_left: bool,
    /// Counts the lines that are written, if the engine asked for that.
    tally: Option<Tally>,
    /// What becomes of the lines once they have been counted, if they are not to leave as they are.
    conversion: Option<Conversion>,
}

impl Output {
    pub(crate) fn stdout() -> io::Result<Output> {
        let file = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let capacity = if file.metadata()?.is_file() { FILE_BUFFER_BYTES } else { BUFFER_BYTES };
        Ok(Output {
            buffer: Vec::with_capacity(capacity),
            file,
            reader_left: false,
            tally: Tally::Output.if_wanted(),
            conversion: None,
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
        io::copy(file, &mut self.file).map_err(|error| self.note_failure(error))?;
        Ok(())
    }

    /// Has all lines that are written from now on go through `convert`.
    #[doc(hidden)]
    pub fn convert_with(&mut self, convert: Box<dyn Convert>) {
        // Lines that are converted should still be in the cache.
        self.buffer.shrink_to(BUFFER_BYTES);
        self.conversion = Some(Conversion::new(convert));
    }

    /// Writes all that is left at the end of a task.
    pub(crate) fn finish(&mut self) -> io::Result<()> {
        self.flush()?;
        self.conversion.as_mut().map_or(Ok(()), Conversion::finish)
    }

    /// Writes text that needs no conversion any more, and that stands for so many lines.
    #[doc(hidden)]
    pub fn write_converted(&mut self, text: &[u8], lines: u64) -> io::Result<()> {
        self.flush()?;
        if let Some(tally) = self.tally {
            tally.add_count(lines);
        }
        (&self.file).write_all(text).map_err(|error| self.note_failure(error))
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

    /// Writes the line that `build` appends. That spares a copy, which would have to wait for the
    /// line's last bytes. Nothing is written if `build` fails.
    #[doc(hidden)]
    #[inline(always)]
    pub fn build_line<E: From<io::Error>>(
        &mut self,
        build: impl FnOnce(&mut Vec<u8>) -> Result<(), E>,
    ) -> Result<(), E> {
        let start = self.buffer.len();
        let capacity = self.buffer.capacity();
        build(&mut self.buffer).inspect_err(|_| self.buffer.truncate(start))?;
        self.buffer.push(b'\n');
        if self.buffer.len() + ROOM_FOR_LINE > capacity {
            self.flush()?;
            self.buffer.shrink_to(capacity);
        }
        Ok(())
    }

    /// Writes the pieces with nothing between them.
    #[doc(hidden)]
    #[inline(always)]
    pub fn together<const N: usize>(&mut self, pieces: [&[u8]; N]) -> io::Result<()> {
        let len: usize = pieces.iter().map(|piece| piece.len()).sum();
        if len > self.buffer.capacity() - self.buffer.len() {
            return self.flush_with(&pieces);
        }
        for piece in pieces {
            self.buffer.extend_from_slice(piece);
        }
        Ok(())
    }

    /// Writes the buffer and then `pieces` with one `writev`, so that a long line is not copied.
    #[cold]
    fn flush_with(&mut self, pieces: &[&[u8]]) -> io::Result<()> {
        let mut slices = Vec::with_capacity(1 + pieces.len());
        slices.push(IoSlice::new(&self.buffer));
        slices.extend(pieces.iter().map(|piece| IoSlice::new(piece)));
        if let Some(tally) = self.tally {
            for slice in &slices {
                tally.add(slice);
            }
        }
        let written = match &mut self.conversion {
            None => Ok(write_all_vectored(&self.file, &mut slices)),
            Some(conversion) => conversion.push(&slices).map(|text| (&self.file).write_all(text)),
        };
        self.buffer.clear();
        written?.map_err(|error| self.note_failure(error))
    }

    /// Remembers whether the reader has left, and says in the error what failed.
    fn note_failure(&mut self, error: io::Error) -> io::Error {
        self.reader_left = error.kind() == io::ErrorKind::BrokenPipe;
        io::Error::new(error.kind(), format!("cannot write to stdout: {error}"))
    }
}

/// Stands in for `Write::write_all_vectored`, which stable Rust lacks.
fn write_all_vectored(mut file: &File, mut slices: &mut [IoSlice]) -> io::Result<()> {
    // This drops empty slices from the front, so that writing nothing is not taken for a failure.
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
        self.together([bytes])?;
        Ok(bytes.len())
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
        // A task that succeeds has flushed already, and one that fails has an error to report.
        let _ = self.flush();
    }
}
