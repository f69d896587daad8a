//! Turns the lines that a task writes into another text, on their way out.

use std::io::{self, IoSlice};
use std::panic::AssertUnwindSafe;

use memchr::{memchr, memrchr};

/// More memory than this is given back once the long line that took it has passed.
const IDLE_BYTES: usize = 4 << 20;

/// Appends the converted form of some whole lines.
pub type Convert = Box<dyn FnMut(&[u8], &mut Vec<u8>) -> io::Result<()> + Send + Sync>;

pub(crate) struct Conversion {
    /// Programs count on an [`Output`](crate::Output) being unwind safe, which a closure is not.
    convert: AssertUnwindSafe<Convert>,
    /// The start of a line whose end is yet to come.
    open_line: Vec<u8>,
    converted: Vec<u8>,
}

impl Conversion {
    pub fn new(convert: Convert) -> Conversion {
        let convert = AssertUnwindSafe(convert);
        Conversion { convert, open_line: Vec::new(), converted: Vec::new() }
    }

    /// Takes the next pieces of text, and converts the lines that they complete.
    pub fn push(&mut self, pieces: &[IoSlice]) -> io::Result<&[u8]> {
        self.converted.clear();
        self.converted.shrink_to(IDLE_BYTES);
        for piece in pieces {
            let rest = self.complete_open_line(piece)?;
            let (lines, start) = rest.split_at(memrchr(b'\n', rest).map_or(0, |last| last + 1));
            if !lines.is_empty() {
                (self.convert.0)(lines, &mut self.converted)?;
            }
            self.open_line.extend_from_slice(start);
        }
        Ok(&self.converted)
    }

    /// If the piece ends the open line, converts that and returns what follows it.
    fn complete_open_line<'p>(&mut self, piece: &'p [u8]) -> io::Result<&'p [u8]> {
        if self.open_line.is_empty() {
            return Ok(piece);
        }
        let Some(end) = memchr(b'\n', piece) else { return Ok(piece) };
        self.open_line.extend_from_slice(&piece[..=end]);
        (self.convert.0)(&self.open_line, &mut self.converted)?;
        self.open_line.clear();
        self.open_line.shrink_to(IDLE_BYTES);
        Ok(&piece[end + 1..])
    }
}
