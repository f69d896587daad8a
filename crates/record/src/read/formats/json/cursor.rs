//! The grammar of JSON (RFC 8259), as a recursive-descent parser that builds nothing.
//!
//! Used and skipped values go through the same methods, so both are checked alike. Strings make up
//! most of a line, and their bytes are not visited. One vector scan of the block marks each stop: a
//! quote, a backslash or a control byte. A string is then read by going from stop to stop.

use std::ops::Range;

use super::escapes::escape_len;
use crate::read::scan;

/// How many objects and arrays a value may lie in. This bounds the recursion.
const MAX_DEPTH: usize = 500;

/// Why a line is no row.
#[derive(Clone, Copy)]
pub enum Fault {
    NotJson,
    TooDeep,
}

impl Fault {
    /// `position` is that of the cursor, counted from the start of the line.
    #[cold]
    pub fn describe(self, position: usize) -> String {
        match self {
            Fault::TooDeep => format!("the JSON is nested deeper than the limit of {MAX_DEPTH}"),
            Fault::NotJson => format!("it is not JSON from byte {}", position + 1),
        }
    }
}

/// Where a value lies in its block.
pub enum Value {
    Null {
        position: usize,
    },
    String(Quoted),
    /// A number, a keyword, an object or an array.
    Other(Range<usize>),
}

/// A string or a key.
pub struct Quoted {
    /// What stands between the quotes.
    pub range: Range<usize>,
    pub has_escapes: bool,
}

/// Fills `stops` with the masks that the cursors of this block need.
pub fn find_stops(block: &[u8], stops: &mut Vec<u64>) {
    scan::find_all_and_controls(block, [b'"', b'\\'], stops);
}

/// A position in one line. After a fault, it is where the text stops being JSON.
pub struct Cursor<'a> {
    /// The block from its start to the end of the line, so that positions are those in the block.
    text: &'a [u8],
    stops: &'a [u64],
    /// This never passes the end of `text`.
    at: usize,
    /// The number of objects and arrays that are open.
    depth: usize,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn new(block: &'a [u8], stops: &'a [u64], line: Range<usize>) -> Cursor<'a> {
        Cursor { text: &block[..line.end], stops, at: line.start, depth: 0 }
    }

    #[inline]
    pub fn position(&self) -> usize {
        self.at
    }

    /// Skips white space, and returns the byte after it. A line can hold no CR or LF.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.get(self.at)? {
                b' ' | b'\t' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    /// Checks that only white space is left.
    #[inline]
    pub fn finish(&mut self) -> Result<(), Fault> {
        if self.peek().is_none() { Ok(()) } else { Err(Fault::NotJson) }
    }

    /// Checks the next value, of any type, and moves past it.
    #[inline(always)]
    pub fn skip_value(&mut self) -> Result<(), Fault> {
        match self.peek() {
            Some(b'{' | b'[') => self.skip_nested(),
            _ => self.scalar().map(drop),
        }
    }

    /// This is apart from `skip_value` so that only nested values cost a call.
    #[inline(never)]
    fn skip_nested(&mut self) -> Result<(), Fault> {
        if self.peek() == Some(b'{') {
            self.object(|cursor, _| cursor.skip_value())?;
        } else {
            self.array(Cursor::skip_value)?;
        }
        Ok(())
    }

    /// Reads the object whose `{` was just peeked at. `read_value` gets each key, and must move the
    /// cursor past that key's value.
    #[inline(always)]
    pub fn object(
        &mut self,
        mut read_value: impl FnMut(&mut Self, Quoted) -> Result<(), Fault>,
    ) -> Result<Value, Fault> {
        self.list(b'}', |cursor| {
            if cursor.peek() != Some(b'"') {
                return Err(Fault::NotJson);
            }
            let key = cursor.string()?;
            if !cursor.take(b':') {
                return Err(Fault::NotJson);
            }
            read_value(cursor, key)
        })
    }

    /// Reads the array whose `[` was just peeked at. `read_item` must move the cursor past an item.
    #[inline(always)]
    pub fn array(
        &mut self,
        read_item: impl FnMut(&mut Self) -> Result<(), Fault>,
    ) -> Result<Value, Fault> {
        self.list(b']', read_item)
    }

    /// Reads an opening bracket, any items with commas between them, and the closing bracket.
    #[inline(always)]
    fn list(
        &mut self,
        closing: u8,
        mut read_item: impl FnMut(&mut Self) -> Result<(), Fault>,
    ) -> Result<Value, Fault> {
        let start = self.at;
        self.at += 1;
        if self.take(closing) {
            return Ok(Value::Other(start..self.at));
        }
        if self.depth == MAX_DEPTH {
            return Err(Fault::TooDeep);
        }
        self.depth += 1;
        loop {
            read_item(self)?;
            if !self.take(b',') {
                break;
            }
        }
        self.depth -= 1;
        if self.take(closing) { Ok(Value::Other(start..self.at)) } else { Err(Fault::NotJson) }
    }

    /// Reads the next value, which must be neither an object nor an array.
    #[inline(always)]
    pub fn scalar(&mut self) -> Result<Value, Fault> {
        if self.peek() == Some(b'"') {
            return self.string().map(Value::String);
        }
        let start = self.at;
        let rest = &self.text[start..];
        if rest.starts_with(b"null") {
            self.at += b"null".len();
            return Ok(Value::Null { position: start });
        }
        // In `1abc` or `truest` the value ends early, and the caller finds no comma after it.
        self.at += number_len(rest).or_else(|| keyword_len(rest)).ok_or(Fault::NotJson)?;
        Ok(Value::Other(start..self.at))
    }

    /// Reads the string whose opening quote was just peeked at.
    #[inline(always)]
    fn string(&mut self) -> Result<Quoted, Fault> {
        self.at += 1;
        let start = self.at;
        let mut has_escapes = false;
        loop {
            let stop = scan::next_set_bit(self.stops, self.at).ok_or(Fault::NotJson)?;
            // If the string is not closed, its stop is the line break, which `text` lacks.
            let byte = *self.text.get(stop).ok_or(Fault::NotJson)?;
            if byte == b'"' {
                self.at = stop + 1;
                return Ok(Quoted { range: start..stop, has_escapes });
            }
            self.at = stop;
            // This also refuses a control byte, which starts no escape.
            self.at += escape_len(&self.text[stop..]).ok_or(Fault::NotJson)?;
            has_escapes = true;
        }
    }

    /// Moves past `byte` if it comes next, after any white space.
    #[inline(always)]
    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        if is_next {
            self.at += 1;
        }
        is_next
    }
}

/// The length of the number that `text` starts with:
///
/// ```text
/// -? (0 | [1-9][0-9]*) (\.[0-9]+)? ([eE] [+-]? [0-9]+)?
/// ```
#[inline(always)]
fn number_len(text: &[u8]) -> Option<usize> {
    let mut end = usize::from(text.first() == Some(&b'-'));
    end = if text.get(end) == Some(&b'0') { end + 1 } else { end_of_digits(text, end)? };
    if text.get(end) == Some(&b'.') {
        end = end_of_digits(text, end + 1)?;
    }
    if matches!(text.get(end), Some(b'e' | b'E')) {
        let has_sign = matches!(text.get(end + 1), Some(b'+' | b'-'));
        end = end_of_digits(text, end + 1 + usize::from(has_sign))?;
    }
    Some(end)
}

/// The end of the digits from `start` on, of which there must be at least one.
#[inline(always)]
fn end_of_digits(text: &[u8], start: usize) -> Option<usize> {
    let mut end = start;
    while text.get(end).is_some_and(u8::is_ascii_digit) {
        end += 1;
    }
    (end > start).then_some(end)
}

/// The length of the keyword other than `null` that `text` starts with.
#[inline(always)]
fn keyword_len(text: &[u8]) -> Option<usize> {
    // The last three are not in the RFC. Python writes them for floats that are no numbers.
    const KEYWORDS: [&[u8]; 5] = [b"true", b"false", b"NaN", b"Infinity", b"-Infinity"];
    KEYWORDS.into_iter().find(|keyword| text.starts_with(keyword)).map(<[u8]>::len)
}
