//! CSV, as RFC 4180 has it and as spreadsheets save it.
//!
//! One [vector scan](scan::cut_csv) finds the edges of all fields, and most blocks need no more:
//! their fields lose their quotes only when they are read. A block gets paired edges if it has a
//! row to leave out, or a wanted field whose true bytes stand nowhere in the text, as with a doubled
//! quote.

use std::io;
use std::ops::Range;

use memchr::memchr;

use super::carry::Carry;
use super::wanted::Wanted;
use crate::read::batch::Batch;
use crate::read::edges::Arrangement;
use crate::read::location::line_number;
use crate::read::rows::Row;
use crate::read::scan::{self, CsvFindings};

const QUOTE: u8 = b'"';

pub const STRAY_TEXT: &str = "text follows a closing quote; inside quotes, a quote must be doubled";

pub struct Csv {
    pub delimiter: u8,
    pub carry: Carry,
    /// Scratch space for a block with the start of a record before it.
    joined: Vec<u8>,
    /// Scratch space for the scan's [oddities](CsvFindings::oddities).
    oddities: Vec<u32>,
    /// Scratch space for the rows as the scan has found them, while they get paired edges.
    scanned: Batch,
}

impl Csv {
    pub fn new(delimiter: u8) -> Csv {
        Csv {
            delimiter,
            carry: Carry::default(),
            joined: Vec::new(),
            oddities: Vec::new(),
            scanned: Batch::default(),
        }
    }

    pub fn parse(&mut self, block: &[u8], wanted: Wanted, batch: &mut Batch) -> io::Result<()> {
        if !self.carry.is_inside_record() && block.ends_with(b"\n") {
            self.parse_lines(block, wanted, batch);
            return Ok(());
        }
        let mut text = std::mem::take(&mut self.joined);
        text.clear();
        let has_text = self.carry.join(block, &mut text).inspect_err(|_| batch.begin_pairs())?;
        self.parse_lines(if has_text { &text } else { &[] }, wanted, batch);
        if batch.copy.is_empty() {
            std::mem::swap(&mut batch.copy, &mut text);
        }
        self.joined = text;
        Ok(())
    }

    /// Makes rows of the whole records in `text`, and carries the rest.
    fn parse_lines(&mut self, text: &[u8], wanted: Wanted, batch: &mut Batch) {
        let Batch { edges, starts, .. } = batch;
        let findings = CsvFindings { edges, starts, oddities: &mut self.oddities };
        let summary = scan::cut_csv(text, self.delimiter, findings);
        starts.truncate(summary.rows + 1);
        let rest = &text[edges[starts[summary.rows] as usize] as usize..];
        if !rest.is_empty() {
            self.carry.keep(rest);
        }

        batch.begin(if summary.has_wrapping { Arrangement::Wrapped } else { Arrangement::Shared });
        if self.has_field_to_decode(text, wanted, batch) || self.has_blank_row(text, batch) {
            self.pair_edges(text, batch);
        }
        batch.lines = summary.line_breaks - (line_number(rest, rest.len()) - 1);
    }

    /// A doubled quote may stay as it is in a field that nobody reads. Any other oddity may make
    /// its row malformed.
    fn has_field_to_decode(&self, text: &[u8], wanted: Wanted, batch: &Batch) -> bool {
        let Wanted::DecodedFirst(count) = wanted else { return !self.oddities.is_empty() };
        let Batch { edges, starts, .. } = batch;
        let mut rows = starts.array_windows().map(|row| row.map(|edge| edge as usize)).peekable();
        self.oddities.iter().any(|&position| {
            while rows.next_if(|&[_, last]| edges[last] <= position).is_some() {}
            let Some(&[first, last]) = rows.peek() else { return false };
            let is_read = position < edges[last.min(first + count)];
            // The oddity of a doubled quote is the second of the two.
            let is_doubled_quote = text[..=position as usize].ends_with(&[QUOTE; 2]);
            is_read || !is_doubled_quote
        })
    }

    fn has_blank_row(&self, text: &[u8], batch: &Batch) -> bool {
        let rows = batch.all(text);
        let may_be_blank = |byte: u8| byte <= b' ' || byte == self.delimiter;
        let mut first_bytes = rows.first_bytes().enumerate();
        first_bytes.any(|(index, byte)| may_be_blank(byte) && self.is_blank(&rows.get(index)))
    }

    /// A spreadsheet saves a blank row as its delimiters.
    #[inline]
    fn is_blank(&self, row: &Row) -> bool {
        row.line().iter().all(|&byte| byte == self.delimiter || byte == b' ')
    }

    /// Builds the batch anew, with its odd fields decoded and without its blank and malformed rows.
    fn pair_edges(&mut self, text: &[u8], batch: &mut Batch) {
        self.scanned.take_rows_of(batch);
        batch.begin_pairs();
        let mut oddities = self.oddities.iter().map(|&position| position as usize).peekable();
        for row in self.scanned.all(text).iter().filter(|row| !self.is_blank(row)) {
            batch.begin_row_as(&row);
            let mut has_stray_text = false;
            while let Some((index, written)) = row.next_field_at(&mut oddities) {
                let (field, is_sound) = decode_odd_field(text, written, batch);
                batch.set_field(index, field);
                has_stray_text |= !is_sound;
            }
            if has_stray_text {
                batch.reject_row(STRAY_TEXT.to_owned());
            } else {
                batch.end_row();
            }
        }
    }
}

/// Decodes the quoted field that is `written` at this range, perhaps with spaces around it. Returns
/// where its true bytes lie, and whether nothing but spaces follows its closing quote.
fn decode_odd_field(text: &[u8], written: Range<usize>, batch: &mut Batch) -> (Range<usize>, bool) {
    let mut rest = &text[written];
    rest = &rest[memchr(QUOTE, rest).map_or(0, |opening| opening + 1)..];
    let field = batch.add_decoded(text, |decoded| {
        while let Some(quote) = memchr(QUOTE, rest) {
            decoded.extend_from_slice(&rest[..quote]);
            rest = &rest[quote + 1..];
            let Some(after_second) = rest.strip_prefix(&[QUOTE]) else { break };
            decoded.push(QUOTE);
            rest = after_second;
        }
    });
    (field, rest.iter().all(|&byte| byte == b' '))
}
