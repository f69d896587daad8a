//! A JSON document: an array of values, or values that span lines, one after another.
//!
//! The document is rewritten as JSON Lines while it streams by, so that only one value is ever held.
//! This takes no more than counting brackets outside strings. The parser of JSON Lines then checks
//! each value, and picks its fields.

use std::io;

use memchr::memchr3;
use protocol::MAX_LINE_BYTES;

use super::Json;
use crate::read::batch::Batch;

#[derive(Default)]
pub struct Document {
    pub json: Json,
    place: Place,
    /// The value that is being read, if one has begun.
    value: Option<Value>,
    /// The values that have ended in this block, a line each, and then the start of the open one.
    lines: Vec<u8>,
    /// The length of the whole lines among those.
    whole_bytes: usize,
    /// For each value in `lines`, the number of the file's line on which it starts.
    line_numbers: Vec<u64>,
    /// The number of line breaks in the file so far.
    line_breaks: u64,
}

/// Where the text stands among the values that are rows.
#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Outside,
    AfterBracket,
    AfterItem,
    AfterComma,
}

#[derive(Clone, Copy, Default)]
struct Value {
    /// The number of objects and arrays that are open within it.
    depth: usize,
    is_in_string: bool,
    is_after_backslash: bool,
    /// Whether white space has been dropped since the last byte that was kept.
    is_after_space: bool,
}

impl Document {
    /// After an error, the batch's `lines` lead up to the fault.
    pub fn parse(&mut self, block: &[u8], batch: &mut Batch) -> io::Result<()> {
        self.forget_whole_lines();
        let earlier_breaks = self.line_breaks;
        let outcome = if block.is_empty() { self.end_file() } else { self.rewrite(block) };

        let lines = &self.lines[..self.whole_bytes];
        self.json.parse(lines, batch);
        if batch.copy.is_empty() {
            batch.copy.extend_from_slice(lines);
        }
        batch.lines = self.line_breaks - earlier_breaks;
        outcome.map_err(io::Error::other)
    }

    /// The number of the file's line on which a value of the last block starts. Both count from 1.
    pub fn line_of_value(&self, number: u64) -> u64 {
        self.line_numbers[number as usize - 1]
    }

    pub fn reset(&mut self) {
        *self = Document { json: std::mem::take(&mut self.json), ..Document::default() };
    }

    fn forget_whole_lines(&mut self) {
        self.lines.drain(..std::mem::take(&mut self.whole_bytes));
        let open_values = usize::from(self.value.is_some());
        self.line_numbers.drain(..self.line_numbers.len() - open_values);
    }

    fn rewrite(&mut self, mut rest: &[u8]) -> Result<(), String> {
        while let Some(&byte) = rest.first() {
            let used = match self.value {
                None => self.between_values(byte)?,
                Some(value) if value.is_in_string => self.in_string(value, rest)?,
                Some(value) => self.in_value(value, byte),
            };
            self.line_breaks += u64::from(used > 0 && byte == b'\n');
            rest = &rest[used..];
        }
        if self.lines.len() - self.whole_bytes > MAX_LINE_BYTES {
            return Err(format!(
                "a value is longer than the limit of {} MiB; if the rows are an array inside it, \
                 take that out first, as `jq .NAME` does",
                MAX_LINE_BYTES >> 20
            ));
        }
        Ok(())
    }

    /// This and the next two methods return the number of bytes that they have used.
    fn between_values(&mut self, byte: u8) -> Result<usize, String> {
        self.place = match (self.place, byte) {
            (place, _) if is_space(byte) => place,
            (Place::Outside, b'[') => Place::AfterBracket,
            (Place::AfterItem, b',') => Place::AfterComma,
            (Place::AfterBracket | Place::AfterItem, b']') => Place::Outside,
            (Place::AfterItem, _) => return Err(not_json("a comma is missing between two items")),
            (_, b',' | b':' | b']' | b'}') => {
                return Err(not_json(&format!("`{}` stands where a value should", byte as char)));
            }
            _ => {
                self.value = Some(Value::default());
                self.line_numbers.push(self.line_breaks + 1);
                return Ok(0);
            }
        };
        Ok(1)
    }

    fn in_value(&mut self, mut value: Value, byte: u8) -> usize {
        let has_begun = self.lines.len() > self.whole_bytes;
        // Outside all brackets, the value so far is a number or a keyword.
        if value.depth == 0 && has_begun && !is_word(byte) {
            self.end_value();
            return 0;
        }
        if !is_space(byte) {
            // Without its space, `[1 2]` would pass as `[12]`.
            if value.is_after_space
                && is_word(byte)
                && self.lines.last().copied().is_some_and(is_word)
            {
                self.lines.push(b' ');
            }
            self.lines.push(byte);
        }
        value.is_after_space = is_space(byte);
        match byte {
            b'"' => value.is_in_string = true,
            b'{' | b'[' => value.depth += 1,
            b'}' | b']' => value.depth -= 1,
            _ => {}
        }
        self.value = Some(value);
        if value.depth == 0 && matches!(byte, b'}' | b']') {
            self.end_value();
        }
        1
    }

    fn in_string(&mut self, mut value: Value, rest: &[u8]) -> Result<usize, String> {
        let used = match rest[0] {
            b'\n' => return Err(not_json("a string is not closed on its line")),
            _ if value.is_after_backslash => {
                value.is_after_backslash = false;
                1
            }
            b'\\' => {
                value.is_after_backslash = true;
                1
            }
            b'"' => {
                value.is_in_string = false;
                1
            }
            _ => memchr3(b'"', b'\\', b'\n', rest).unwrap_or(rest.len()),
        };
        self.lines.extend_from_slice(&rest[..used]);
        self.value = Some(value);
        if value.depth == 0 && !value.is_in_string {
            self.end_value();
        }
        Ok(used)
    }

    fn end_value(&mut self) {
        self.lines.push(b'\n');
        self.whole_bytes = self.lines.len();
        self.value = None;
        if self.place != Place::Outside {
            self.place = Place::AfterItem;
        }
    }

    fn end_file(&mut self) -> Result<(), String> {
        if self.value.is_some_and(|value| value.depth == 0 && !value.is_in_string) {
            self.end_value();
        }
        if self.value.is_none() && self.place == Place::Outside {
            return Ok(());
        }
        let open = match self.line_numbers.last().filter(|_| self.value.is_some()) {
            Some(line) => format!("the value from line {line}"),
            None => "its array".to_owned(),
        };
        Err(format!("the file ends inside {open}; is it cut off?"))
    }
}

fn not_json(problem: &str) -> String {
    format!("it is not JSON, since {problem}")
}

#[inline]
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

/// Whether a byte could belong to a number or a keyword.
#[inline]
fn is_word(byte: u8) -> bool {
    !is_space(byte) && !matches!(byte, b'"' | b',' | b':' | b'[' | b']' | b'{' | b'}')
}
