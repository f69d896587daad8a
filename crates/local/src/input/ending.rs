//! What ends an input record, and how a stream is cut into records at those endings.

use std::io::Read;
use std::ops::{ControlFlow, Range};

use anyhow::Result;
use memchr::memmem;
use protocol::{BOM, LineReader, whole_lines};

#[derive(Clone, Copy, PartialEq)]
pub enum Ending<'a> {
    /// LF, CRLF or CR.
    Line,
    /// These bytes, of which there is at least one.
    Delimiter(&'a [u8]),
}

impl Ending<'_> {
    /// The first ending in `bytes`.
    #[inline]
    pub fn find(self, bytes: &[u8]) -> Option<Range<usize>> {
        match self {
            Ending::Line => {
                let at = memchr::memchr2(b'\n', b'\r', bytes)?;
                let len = if bytes[at..].starts_with(b"\r\n") { 2 } else { 1 };
                Some(at..at + len)
            }
            Ending::Delimiter(delimiter) => {
                memmem::find(bytes, delimiter).map(|at| at..at + delimiter.len())
            }
        }
    }

    /// The most bytes that an ending takes.
    pub fn max_len(self) -> usize {
        match self {
            Ending::Line => b"\r\n".len(),
            Ending::Delimiter(delimiter) => delimiter.len(),
        }
    }

    /// The offset of the byte that decides which split owns the record at `record_start`, which
    /// must follow an ending. It is the last byte of a line ending, but the first of a delimiter.
    #[inline]
    pub fn deciding_byte(self, record_start: u64) -> u64 {
        match self {
            Ending::Line => record_start - 1,
            Ending::Delimiter(delimiter) => record_start - delimiter.len() as u64,
        }
    }

    /// The length of the whole records that `bytes` starts with.
    fn whole_records(self, bytes: &[u8]) -> Option<usize> {
        match self {
            Ending::Line => whole_lines(bytes),
            Ending::Delimiter(&[byte]) => memchr::memrchr(byte, bytes).map(|at| at + 1),
            // The search goes from the left, since a delimiter may overlap itself.
            Ending::Delimiter(delimiter) => {
                memmem::find_iter(bytes, delimiter).last().map(|at| at + delimiter.len())
            }
        }
    }

    /// Gives `visit` each record after its offset in the stream, until it says to stop. With
    /// `skips_lone_bom`, a stream of nothing but a byte order mark has no record.
    pub fn each_record(
        self,
        reader: &mut LineReader<impl Read>,
        skips_lone_bom: bool,
        mut visit: impl FnMut(u64, &[u8]) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let mut offset = 0;
        while let Some(mut chunk) = reader.next_chunk(|bytes| self.whole_records(bytes))? {
            if skips_lone_bom && offset == 0 && chunk == BOM {
                return Ok(());
            }
            while !chunk.is_empty() {
                // The last record of a stream needs no ending.
                let ending = self.find(chunk).unwrap_or(chunk.len()..chunk.len());
                if visit(offset, &chunk[..ending.start])?.is_break() {
                    return Ok(());
                }
                offset += ending.end as u64;
                chunk = &chunk[ending.end..];
            }
        }
        Ok(())
    }
}
