//! The W3C extended log format, as IIS, CloudFront and Zeek write it.
//!
//! A line that starts with `#` is a directive. `#Fields:` becomes a row of names, which the reader
//! takes for a header wherever it stands, and the other directives are dropped.

use std::ops::Range;

use bstr::ByteSlice;
use memchr::memchr;

use super::lines::line_ranges;
use crate::read::batch::Batch;
use crate::table::description::Description;
use crate::table::format::Delimiter;

const FIELDS: &[u8] = b"#fields";

/// What a log has in the place of a missing value.
pub const MISSING: &str = "-";

pub struct W3c {
    /// What parts the fields of a line that has no tab. Only spaces may come in runs.
    delimiter: u8,
}

impl W3c {
    pub fn new(table: &Description) -> W3c {
        match table.delimiter {
            Some(Delimiter::Byte(delimiter)) => W3c { delimiter },
            Some(Delimiter::Whitespace) | None => W3c { delimiter: b' ' },
        }
    }

    pub fn parse(&self, block: &[u8], batch: &mut Batch) {
        batch.begin_pairs();
        for line in line_ranges(block) {
            batch.lines += 1;
            let text = &block[line.clone()];
            let start = match start_of_names(text) {
                Some(start) => line.start + start,
                None if text.starts_with(b"#") || text.trim_ascii_start().is_empty() => continue,
                None => line.start,
            };
            // A value may hold spaces and quotes in a log that has tabs between its fields.
            let has_tabs = memchr(b'\t', &block[start..line.end]).is_some();
            batch.begin_row(line.clone());
            add_fields(
                block,
                start..line.end,
                if has_tabs { b'\t' } else { self.delimiter },
                batch,
            );
            batch.end_row();
        }
    }
}

/// Whether a line is a `#Fields` directive, in any letter case.
pub fn is_header(line: &[u8]) -> bool {
    start_of_names(line).is_some()
}

#[inline]
fn start_of_names(line: &[u8]) -> Option<usize> {
    let (word, rest) = line.split_at_checked(FIELDS.len())?;
    if !word.eq_ignore_ascii_case(FIELDS) {
        return None;
    }
    let gap = rest.iter().position(|byte| !b": \t".contains(byte))?;
    (gap > 0).then_some(word.len() + gap)
}

/// A quote that is never closed is data, since IIS logs whatever a client has sent.
fn add_fields(block: &[u8], fields: Range<usize>, delimiter: u8, batch: &mut Batch) {
    let text = &block[..fields.end];
    let mut at = fields.start;
    // After one quote that is not closed, a search for each further one would take quadratic time.
    let mut may_have_quotes = delimiter != b'\t';
    while at <= text.len() {
        if may_have_quotes && text.get(at) == Some(&b'"') {
            if let Some(quote) = closing_quote(text, at + 1, delimiter) {
                add_quoted_field(block, at + 1..quote, batch);
                at = quote + 2;
                continue;
            }
            may_have_quotes = false;
        }
        let end = text[at..]
            .iter()
            .position(|&byte| byte == delimiter)
            .map_or(text.len(), |len| at + len);
        if end > at || delimiter != b' ' {
            batch.push_field(at..end);
        }
        at = end + 1;
    }
}

/// A quote inside a quoted field is doubled.
fn closing_quote(text: &[u8], mut at: usize, delimiter: u8) -> Option<usize> {
    loop {
        at += memchr(b'"', &text[at..])?;
        match text.get(at + 1) {
            Some(b'"') => at += 2,
            Some(&next) if next != delimiter => at += 1,
            _ => return Some(at),
        }
    }
}

fn add_quoted_field(block: &[u8], mut field: Range<usize>, batch: &mut Batch) {
    let written = &block[field.clone()];
    if written.contains(&b'"') {
        field = batch.add_decoded(block, |text| written.replace_into("\"\"", "\"", text));
    }
    batch.push_field(field);
}
