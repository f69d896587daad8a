//! A task's stdout.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;

use crate::tally::Tally;

const BUFFER_BYTES: usize = 128 << 10;

/// Stdout with a large buffer. Rust's own takes a lock and flushes at every line.
pub struct Output(BufWriter<Stdout>);

struct Stdout {
    file: File,
    reader_left: bool,
    tally: Option<Tally>,
}

impl Output {
    pub(crate) fn stdout() -> io::Result<Output> {
        let file = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        Ok(Output(BufWriter::with_capacity(
            BUFFER_BYTES,
            Stdout { file, reader_left: false, tally: Tally::Output.if_wanted() },
        )))
    }

    /// Whether a write found that nobody reads any more, as under `| head`.
    pub(crate) fn reader_left(&self) -> bool {
        self.0.get_ref().reader_left
    }

    /// Writes the rest of a file, leaving the copy to the kernel where it can.
    #[doc(hidden)]
    pub fn copy_file(&mut self, file: &mut File) -> io::Result<()> {
        self.flush()?;
        let stdout = self.0.get_mut();
        io::copy(file, &mut stdout.file).map(drop).map_err(|error| stdout.explain(error))
    }

    /// Writes `line` and a line break.
    #[inline]
    pub fn line(&mut self, line: &[u8]) -> io::Result<()> {
        self.write_all(line)?;
        self.write_all(b"\n")
    }

    /// Writes the line `key<TAB>value`.
    #[inline]
    pub fn pair(&mut self, key: &[u8], value: &[u8]) -> io::Result<()> {
        self.write_all(key)?;
        self.write_all(b"\t")?;
        self.line(value)
    }

    /// Writes the line `key<TAB>count`.
    #[inline]
    pub fn count(&mut self, key: &[u8], count: u64) -> io::Result<()> {
        self.pair(key, itoa::Buffer::new().format(count).as_bytes())
    }
}

impl Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Stdout {
    fn explain(&mut self, error: io::Error) -> io::Error {
        self.reader_left = error.kind() == io::ErrorKind::BrokenPipe;
        io::Error::new(error.kind(), format!("cannot write to stdout: {error}"))
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.file.write(bytes).map_err(|error| self.explain(error))?;
        self.tally.inspect(|tally| tally.add(&bytes[..count]));
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
