//! The rows of one key, for a reducer that must read them more than once.
//!
//! They are kept in memory up to a limit. Beyond it they go to a nameless temporary file, so one
//! key may have any number of rows.

use std::fs::File;
use std::io::{self, Seek, Write};

use protocol::LineReader;
use protocol::text::room_advice;

pub struct Spool {
    /// The rows that came since the last spill, each with a line break.
    lines: Vec<u8>,
    /// `lines` is spilled as soon as it has more bytes than this.
    limit: usize,
    /// The earlier rows, if there has been a spill.
    file: Option<File>,
}

impl Spool {
    pub fn new(limit: usize) -> Spool {
        Spool { lines: Vec::new(), limit, file: None }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.lines.clear();
        self.file = None;
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.file.is_none()
    }

    /// Adds a row, which must hold no line break.
    #[inline]
    pub fn push(&mut self, row: &[u8]) -> io::Result<()> {
        self.push_pieces([row])
    }

    /// Adds the row that consists of these pieces.
    #[inline]
    pub fn push_pieces<const N: usize>(&mut self, pieces: [&[u8]; N]) -> io::Result<()> {
        pieces.iter().for_each(|piece| self.lines.extend_from_slice(piece));
        self.lines.push(b'\n');
        if self.lines.len() > self.limit {
            self.spill().map_err(with_advice)?;
        }
        Ok(())
    }

    /// Gives `visit` each row, in the order in which they came.
    #[inline]
    pub fn each<E: From<io::Error>>(
        &mut self,
        mut visit: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        if let Some(file) = &mut self.file {
            file.rewind()?;
            let mut spilled = LineReader::new(file);
            while let Some(row) = spilled.next_line().map_err(with_advice)? {
                visit(row)?;
            }
        }
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &self.lines) {
            visit(&self.lines[start..end])?;
            start = end + 1;
        }
        Ok(())
    }

    #[cold]
    fn spill(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(tempfile::tempfile()?),
        };
        file.write_all(&self.lines)?;
        self.lines.clear();
        // A long row must not keep its memory.
        self.lines.shrink_to(2 * self.limit);
        Ok(())
    }
}

/// The file has no name, so an error about it gets the folder's, and the way out.
fn with_advice(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    let advice = room_advice(&error).unwrap_or("check that disk");
    let problem = format!(
        "cannot keep a key's rows in {}: {error}; {advice}, or name another folder with --tmp",
        folder.display()
    );
    io::Error::new(error.kind(), problem)
}
