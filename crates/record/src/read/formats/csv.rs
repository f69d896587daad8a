//! CSV. A quote counts only at the start of a field, so `5" disk` needs none.

use std::io;

use protocol::MAX_LINE_BYTES;

use crate::read::batch::Batch;
use crate::read::scan;

pub struct Csv {
    pub(super) delimiter: u8,
    /// A record whose quotes were still open at the end of the last block.
    pub(super) unfinished: Vec<u8>,
    /// Its length when it was last parsed. Parsing it with every block would take quadratic time.
    parsed_bytes: usize,
    /// The position after each delimiter, quote, CR and LF.
    marks: Vec<u32>,
}

/// One record's way through the marks.
struct Walk<'a> {
    marks: &'a [u32],
    next: usize,
    /// Where the next field starts.
    position: usize,
    has_stray_text: bool,
}

impl Csv {
    pub fn new(delimiter: u8) -> Csv {
        Csv { delimiter, unfinished: Vec::new(), parsed_bytes: 0, marks: Vec::new() }
    }

    pub fn parse(&mut self, block: &[u8], batch: &mut Batch) -> io::Result<()> {
        batch.begin_pairs();
        self.unfinished.extend_from_slice(block);
        if self.parsed_bytes > MAX_LINE_BYTES {
            let limit = MAX_LINE_BYTES >> 20;
            return Err(io::Error::other(format!(
                "a quoted field is longer than the limit of {limit} MiB; is a closing quote missing?"
            )));
        } else if !block.is_empty()
            && self.unfinished.len() < (2 * self.parsed_bytes).min(MAX_LINE_BYTES)
        {
            return Ok(());
        }
        std::mem::swap(&mut self.unfinished, &mut batch.copy);
        if batch.copy.last().is_some_and(|last| !b"\r\n".contains(last)) {
            batch.copy.push(b'\n');
        }
        let len = batch.copy.len();
        let count = scan::edges(&batch.copy, [self.delimiter, b'"', b'\n', b'\r'], &mut self.marks);
        let mut walk =
            Walk { marks: &self.marks[..count], next: 1, position: 0, has_stray_text: false };
        while walk.position < len {
            let (start, lines) = (walk.position, batch.lines);
            if self.record(&mut walk, len, batch).is_none() {
                batch.drop_row();
                batch.lines = lines;
                self.unfinished.extend_from_slice(&batch.copy[start..len]);
                break;
            }
        }
        self.parsed_bytes = self.unfinished.len();
        Ok(())
    }

    /// `None` if the text ends inside quotes.
    #[inline]
    fn record(&self, walk: &mut Walk, len: usize, batch: &mut Batch) -> Option<()> {
        let (start, row) = (walk.position, batch.edges.len());
        batch.push(start, start);
        let end = loop {
            let mut end = walk.next_mark()?;
            if batch.copy[end] == b'"' && is_spaces(&batch.copy[walk.position..end]) {
                let closed = quoted_field(walk, end + 1, len, batch)?;
                end = walk.end_of_field(&batch.copy, closed)?;
                walk.has_stray_text |= !is_spaces(&batch.copy[closed + 1..end]);
            } else {
                if batch.copy[end] == b'"' {
                    end = walk.end_of_field(&batch.copy, end)?;
                }
                batch.push(walk.position, end);
            }
            walk.position = end + 1;
            if batch.copy[end] != self.delimiter {
                break end;
            }
        };
        if batch.copy[end..len].starts_with(b"\r\n") {
            walk.position = walk.next_mark()? + 1;
        }
        batch.lines += 1;
        batch.edges[row + 1] = end as u32 + 1;
        if std::mem::take(&mut walk.has_stray_text) {
            batch.drop_row();
            let problem = "text follows a closing quote; inside quotes, a quote must be doubled";
            batch.malformed.push((start, problem.to_owned()));
        } else if batch.copy[start..end].iter().all(|&byte| byte == self.delimiter || byte == b' ')
        {
            // A spreadsheet saves a blank row as its delimiters.
            batch.drop_row();
        } else {
            batch.end_row();
        }
        Some(())
    }
}

impl Walk<'_> {
    #[inline]
    fn next_mark(&mut self) -> Option<usize> {
        self.next += 1;
        self.marks.get(self.next - 1).map(|&after| after as usize - 1)
    }

    /// The first mark after the quote at `at` that is no quote.
    #[inline]
    fn end_of_field(&mut self, text: &[u8], mut at: usize) -> Option<usize> {
        while text[at] == b'"' {
            at = self.next_mark()?;
        }
        Some(at)
    }
}

/// Adds the field that starts at `start`, and returns the position of its closing quote.
#[inline]
fn quoted_field(walk: &mut Walk, start: usize, len: usize, batch: &mut Batch) -> Option<usize> {
    let (decoded, mut piece) = (batch.copy.len(), start);
    let closed = loop {
        let at = walk.next_mark()?;
        match batch.copy[at..len] {
            [b'"', b'"', ..] => {
                batch.copy.extend_from_within(piece..=at);
                piece = walk.next_mark()? + 1;
            }
            [b'"', ..] => break at,
            [b'\r', b'\n', ..] => {}
            [b'\r' | b'\n', ..] => batch.lines += 1,
            _ => {}
        }
    };
    if piece == start {
        batch.push(start, closed);
    } else {
        batch.copy.extend_from_within(piece..closed);
        batch.push(decoded, batch.copy.len());
    }
    Some(closed)
}

#[inline]
fn is_spaces(text: &[u8]) -> bool {
    text.iter().all(|&byte| byte == b' ')
}
