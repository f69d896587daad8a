//! Records with their offsets, for the jobs that cannot take their input as plain blocks of lines.

use std::io::Read;
use std::ops::Range;

use anyhow::Result;
use memchr::memmem;
use protocol::{LineReader, whole_lines};

/// What ends a record.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending<'a> {
    /// LF, CRLF or CR.
    Line,
    Delimiter(&'a [u8]),
}

impl Ending<'_> {
    /// The first ending in `bytes`.
    pub fn find(self, bytes: &[u8]) -> Option<Range<usize>> {
        match self {
            Ending::Line => {
                let at = memchr::memchr2(b'\n', b'\r', bytes)?;
                Some(at..at + 1 + usize::from(bytes[at..].starts_with(b"\r\n")))
            }
            Ending::Delimiter(delimiter) => {
                memmem::find(bytes, delimiter).map(|at| at..at + delimiter.len())
            }
        }
    }

    /// The most bytes that an ending takes.
    pub fn max_len(self) -> usize {
        if let Ending::Delimiter(delimiter) = self { delimiter.len() } else { 2 }
    }

    /// How far before a record the byte stands that decides which split owns it: the last byte of
    /// a line ending, but the first of a delimiter.
    pub fn lead(self) -> u64 {
        if let Ending::Delimiter(delimiter) = self { delimiter.len() as u64 } else { 1 }
    }

    /// The length of the whole records that `bytes` starts with.
    pub fn whole(self, bytes: &[u8]) -> Option<usize> {
        match self {
            Ending::Line => whole_lines(bytes),
            Ending::Delimiter(&[byte]) => memchr::memrchr(byte, bytes).map(|at| at + 1),
            // From the left, since a delimiter may overlap itself.
            Ending::Delimiter(delimiter) => {
                memmem::find_iter(bytes, delimiter).last().map(|at| at + delimiter.len())
            }
        }
    }

    /// Gives `visit` each record after its offset in the stream, for as long as it returns true.
    pub fn each_record(
        self,
        reader: &mut LineReader<impl Read>,
        mut visit: impl FnMut(u64, &[u8]) -> Result<bool>,
    ) -> Result<()> {
        let mut offset = 0;
        while let Some(mut chunk) = reader.next_chunk(|bytes| self.whole(bytes))? {
            while !chunk.is_empty() {
                let ending = self.find(chunk).unwrap_or(chunk.len()..chunk.len());
                if !visit(offset, &chunk[..ending.start])? {
                    return Ok(());
                }
                offset += ending.end as u64;
                chunk = &chunk[ending.end..];
            }
        }
        Ok(())
    }
}
