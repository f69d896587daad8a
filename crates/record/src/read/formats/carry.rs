//! Carries the start of a record from one block to the next, for a format whose fields may hold
//! line breaks.

use std::io;

use protocol::MAX_LINE_BYTES;

#[derive(Default)]
pub struct Carry {
    /// The text from the start of a record that had not ended at the end of a block.
    unfinished: Vec<u8>,
    /// The length of `unfinished` when it was last parsed.
    parsed_bytes: usize,
}

impl Carry {
    pub fn is_inside_record(&self) -> bool {
        !self.unfinished.is_empty()
    }

    /// The length of what is carried.
    pub fn bytes(&self) -> usize {
        self.unfinished.len()
    }

    /// Puts what was carried and then `block` into `text`, which must be empty, and ends its last
    /// line. If this returns false, it has kept the block instead, and there is nothing to parse.
    pub fn join(&mut self, block: &[u8], text: &mut Vec<u8>) -> io::Result<bool> {
        if self.parsed_bytes > MAX_LINE_BYTES {
            return Err(field_too_long());
        }
        self.unfinished.extend_from_slice(block);
        // Parsing a long record again with every block would take quadratic time.
        let has_doubled = self.unfinished.len() >= (2 * self.parsed_bytes).min(MAX_LINE_BYTES);
        let is_end_of_file = block.is_empty();
        if !has_doubled && !is_end_of_file {
            return Ok(false);
        }
        std::mem::swap(&mut self.unfinished, text);
        self.parsed_bytes = 0;
        // Before the end of the file, a CR may be a part of a field.
        let endings: &[u8] = if is_end_of_file { b"\n" } else { b"\r\n" };
        if text.last().is_some_and(|last| !endings.contains(last)) {
            text.push(b'\n');
        }
        Ok(true)
    }

    /// Keeps the end of the text that was joined last, which is no whole record.
    pub fn keep(&mut self, rest: &[u8]) {
        self.unfinished.extend_from_slice(rest);
        self.parsed_bytes = rest.len();
    }
}

fn field_too_long() -> io::Error {
    io::Error::other(format!(
        "a quoted field is longer than the limit of {} MiB; is a closing quote missing?",
        MAX_LINE_BYTES >> 20
    ))
}
