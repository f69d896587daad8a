//! Turns the lines that a task writes into something else, on their way out.

use std::io::{self, IoSlice};
use std::panic::AssertUnwindSafe;

use memchr::{memchr, memrchr};

/// More memory than this is given back once the long line that took it has passed.
const IDLE_BYTES: usize = 4 << 20;

/// What becomes of lines. Whatever it appends to `into` is written to stdout.
pub trait Convert: Send + Sync {
    /// Takes some whole lines.
    fn lines(&mut self, lines: &[u8], into: &mut Vec<u8>) -> io::Result<()>;

    /// Takes one line, which may be too long to copy. Its last piece ends in the line break.
    fn line_in_pieces(&mut self, pieces: &[&[u8]], into: &mut Vec<u8>) -> io::Result<()> {
        self.lines(&pieces.concat(), into)
    }

    /// Is called after the last line of a task that has succeeded.
    fn finish(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(crate) struct Conversion {
    /// Programs count on an [`Output`](crate::Output) being unwind safe, which a trait object is not.
    convert: AssertUnwindSafe<Box<dyn Convert>>,
    /// The start of a line whose end is yet to come.
    carried: Vec<u8>,
    converted: Vec<u8>,
}

impl Conversion {
    pub fn new(convert: Box<dyn Convert>) -> Conversion {
        Conversion {
            convert: AssertUnwindSafe(convert),
            carried: Vec::new(),
            converted: Vec::new(),
        }
    }

    /// Takes the next pieces of text, and converts the lines that they complete.
    pub fn push(&mut self, pieces: &[IoSlice]) -> io::Result<&[u8]> {
        self.converted.clear();
        self.converted.shrink_to(IDLE_BYTES);
        // These continue the line that `carried` starts.
        let mut open_line: Vec<&[u8]> = Vec::new();
        for piece in pieces {
            let mut rest = &piece[..];
            let is_in_line = !self.carried.is_empty() || !open_line.is_empty();
            if is_in_line && let Some(end) = memchr(b'\n', rest) {
                let line = [&[&self.carried[..]], &open_line[..], &[&rest[..=end]]].concat();
                self.convert.line_in_pieces(&line, &mut self.converted)?;
                self.carried = Vec::new();
                open_line.clear();
                rest = &rest[end + 1..];
            }
            let (lines, start) = rest.split_at(memrchr(b'\n', rest).map_or(0, |last| last + 1));
            if !lines.is_empty() {
                self.convert.lines(lines, &mut self.converted)?;
            }
            if !start.is_empty() {
                open_line.push(start);
            }
        }
        open_line.iter().for_each(|piece| self.carried.extend_from_slice(piece));
        Ok(&self.converted)
    }

    pub fn finish(&mut self) -> io::Result<()> {
        self.convert.finish()
    }
}
