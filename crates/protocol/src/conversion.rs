//! Turns the lines that a task writes into another text, on their way out.

use std::io::{self, IoSlice};
use std::panic::AssertUnwindSafe;

/// Appends the converted form of some whole lines.
pub type Convert = Box<dyn FnMut(&[u8], &mut Vec<u8>) -> io::Result<()> + Send + Sync>;

pub(crate) struct Conversion {
    /// Programs count on an [`Output`](crate::Output) being unwind safe, which a closure is not.
    convert: AssertUnwindSafe<Convert>,
    /// The lines that are being converted. Between two calls, it holds the start of a line at most.
    lines: Vec<u8>,
    converted: Vec<u8>,
}

impl Conversion {
    pub fn new(convert: Convert) -> Conversion {
        Conversion { convert: AssertUnwindSafe(convert), lines: Vec::new(), converted: Vec::new() }
    }

    /// Takes the next pieces of text, and converts the lines that they complete.
    pub fn push(&mut self, pieces: &[IoSlice]) -> io::Result<&[u8]> {
        let earlier = self.lines.len();
        for piece in pieces {
            self.lines.extend_from_slice(piece);
        }
        self.converted.clear();
        if let Some(last_lf) = memchr::memrchr(b'\n', &self.lines[earlier..]) {
            let whole = self.lines.drain(..earlier + last_lf + 1);
            (self.convert.0)(whole.as_slice(), &mut self.converted)?;
        }
        Ok(&self.converted)
    }
}
