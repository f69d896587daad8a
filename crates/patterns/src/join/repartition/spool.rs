//! The right rows of one key, which every left row of that key must meet.

use std::fs::File;
use std::io::{self, Seek, Write};

use protocol::LineReader;

/// In memory up to a limit, and in a nameless file beyond it.
pub struct Spool {
    lines: Vec<u8>,
    limit: usize,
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

    #[inline]
    pub fn push(&mut self, row: &[u8]) -> io::Result<()> {
        self.lines.extend_from_slice(row);
        self.lines.push(b'\n');
        if self.lines.len() > self.limit { self.spill().map_err(explain) } else { Ok(()) }
    }

    #[inline]
    pub fn each(&mut self, mut visit: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        if let Some(file) = &mut self.file {
            file.rewind()?;
            let mut lines = LineReader::new(file);
            while let Some(row) = lines.next_line().map_err(explain)? {
                visit(row)?;
            }
        }
        let mut start = 0;
        memchr::memchr_iter(b'\n', &self.lines)
            .try_for_each(|end| visit(&self.lines[std::mem::replace(&mut start, end + 1)..end]))
    }

    #[cold]
    fn spill(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        file.write_all(&self.lines).map(|()| self.lines.clear())
    }
}

fn explain(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    let advice = protocol::text::room_advice(&error).unwrap_or("check that disk");
    let problem = format!(
        "cannot keep a key's rows in {}: {error}; {advice}, or name another folder with --tmp",
        folder.display()
    );
    io::Error::new(error.kind(), problem)
}
