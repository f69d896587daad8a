//! CSV, as RFC 4180 has it and as spreadsheets save it.
//!
//! A vector scan finds the stops: each delimiter, quote, CR and LF. The parser then steps from stop
//! to stop, and never looks at the bytes between them. A quote counts only at the start of a field,
//! so `5" disk` needs none. That rules out finding the quoted stretches by a prefix XOR of the mask
//! of quotes, as simdjson does.

use std::io;

use super::carry::Carry;
use crate::read::batch::Batch;
use crate::read::scan;

const QUOTE: u8 = b'"';

pub const STRAY_TEXT: &str = "text follows a closing quote; inside quotes, a quote must be doubled";

pub struct Csv {
    delimiter: u8,
    pub carry: Carry,
    /// Scratch space for the edges of the stops.
    stop_edges: Vec<u32>,
}

impl Csv {
    pub fn new(delimiter: u8) -> Csv {
        Csv { delimiter, carry: Carry::default(), stop_edges: Vec::new() }
    }

    /// A record may start in an earlier block, so the batch always gets a copy of its text.
    pub fn parse(&mut self, block: &[u8], batch: &mut Batch) -> io::Result<()> {
        batch.begin_pairs();
        if self.carry.join(block, &mut batch.copy)? {
            self.parse_copy(batch);
        }
        Ok(())
    }

    /// Adds the whole records in the batch's copy as rows, and carries the rest.
    fn parse_copy(&mut self, batch: &mut Batch) {
        let text = &batch.copy;
        let len = text.len();
        let count = scan::edges(text, [self.delimiter, QUOTE, b'\n', b'\r'], &mut self.stop_edges);
        let mut records = Records {
            delimiter: self.delimiter,
            // The first edge is the 0 that follows no stop.
            stop_edges: self.stop_edges[1..count].iter(),
            len,
            position: 0,
        };
        while records.position < len {
            let start = records.position;
            let lines_before = batch.lines;
            if records.add_next(batch).is_none() {
                batch.drop_row();
                batch.lines = lines_before;
                self.carry.keep(&batch.copy[start..len]);
                return;
            }
        }
    }
}

/// A cursor over the records in a batch's copy. Its methods return `None` if the stops run out,
/// which means that the text ends inside quotes.
struct Records<'a> {
    delimiter: u8,
    /// The position after each stop that is yet to be passed.
    stop_edges: std::slice::Iter<'a, u32>,
    /// The length of the input in the copy. Decoded fields are appended after it.
    len: usize,
    /// Where the next field starts.
    position: usize,
}

impl Records<'_> {
    #[inline]
    fn add_next(&mut self, batch: &mut Batch) -> Option<()> {
        let start = self.position;
        batch.begin_row(start..start);
        let mut has_stray_text = false;
        let end = loop {
            let end = self.add_field(batch, &mut has_stray_text)?;
            self.position = end + 1;
            if batch.copy[end] != self.delimiter {
                break end;
            }
        };
        if batch.copy[end..self.len].starts_with(b"\r\n") {
            self.position = self.next_stop()? + 1;
        }
        batch.lines += 1;
        batch.set_line(start..end);

        if has_stray_text {
            batch.reject_row(STRAY_TEXT.to_owned());
        } else if self.is_blank(&batch.copy[start..end]) {
            batch.drop_row();
        } else {
            batch.end_row();
        }
        Some(())
    }

    /// Adds the next field, and returns the position of the delimiter or line break after it.
    /// Sets `has_stray_text` if more than spaces follow the field's closing quote.
    #[inline(always)]
    fn add_field(&mut self, batch: &mut Batch, has_stray_text: &mut bool) -> Option<usize> {
        let start = self.position;
        let stop = self.next_stop()?;
        if batch.copy[stop] != QUOTE {
            batch.push_field(start..stop);
            return Some(stop);
        }
        if is_spaces(&batch.copy[start..stop]) {
            let closing_quote = self.add_quoted_field(stop + 1, batch)?;
            let end = self.next_stop_but_quotes(&batch.copy)?;
            *has_stray_text |= !is_spaces(&batch.copy[closing_quote + 1..end]);
            Some(end)
        } else {
            let end = self.next_stop_but_quotes(&batch.copy)?;
            batch.push_field(start..end);
            Some(end)
        }
    }

    /// Adds the field whose text starts at `start`, and returns the position of its closing quote.
    ///
    /// A field with doubled quotes is put together after the input, from the pieces between them.
    #[inline]
    fn add_quoted_field(&mut self, start: usize, batch: &mut Batch) -> Option<usize> {
        let decoded_start = batch.copy.len();
        let mut piece_start = start;
        let closing_quote = loop {
            let stop = self.next_stop()?;
            match batch.copy[stop..self.len] {
                [QUOTE, QUOTE, ..] => {
                    batch.copy.extend_from_within(piece_start..=stop);
                    piece_start = self.next_stop()? + 1;
                }
                [QUOTE, ..] => break stop,
                // The LF is the next stop, and counts for both.
                [b'\r', b'\n', ..] => {}
                [b'\r' | b'\n', ..] => batch.lines += 1,
                _ => {}
            }
        };
        let field = if piece_start == start {
            start..closing_quote
        } else {
            batch.copy.extend_from_within(piece_start..closing_quote);
            decoded_start..batch.copy.len()
        };
        batch.push_field(field);
        Some(closing_quote)
    }

    #[inline(always)]
    fn next_stop(&mut self) -> Option<usize> {
        self.stop_edges.next().map(|&edge| edge as usize - 1)
    }

    /// The next delimiter or line break, where quotes are only text.
    #[inline]
    fn next_stop_but_quotes(&mut self, text: &[u8]) -> Option<usize> {
        loop {
            let stop = self.next_stop()?;
            if text[stop] != QUOTE {
                return Some(stop);
            }
        }
    }

    /// A spreadsheet saves a blank row as its delimiters.
    #[inline]
    fn is_blank(&self, line: &[u8]) -> bool {
        line.iter().all(|&byte| byte == self.delimiter || byte == b' ')
    }
}

#[inline]
fn is_spaces(text: &[u8]) -> bool {
    text.iter().all(|&byte| byte == b' ')
}
