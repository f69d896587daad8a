//! The W3C extended log format, as IIS, CloudFront and Zeek write it.
//!
//! A line that starts with `#` is a directive. `#Fields:` becomes a row of names, which the reader
//! takes for a header wherever it stands, and the other directives are dropped.

use std::ops::Range;

use bstr::ByteSlice;
use memchr::memchr;

use super::lines::line_ranges;
use crate::read::batch::Batch;

const FIELDS: &[u8] = b"#fields";

/// What a log has in the place of a missing value.
pub const MISSING: &str = "-";

pub fn parse(block: &[u8], batch: &mut Batch) {
    batch.begin_pairs();
    for line in line_ranges(block) {
        batch.lines += 1;
        let text = &block[line.clone()];
        let start = match start_of_names(text) {
            Some(start) => line.start + start,
            None if text.starts_with(b"#") || text.trim_ascii_start().is_empty() => continue,
            None => line.start,
        };
        batch.begin_row(line.clone());
        // A value may hold spaces in a log that has tabs between its fields.
        if memchr(b'\t', &block[start..line.end]).is_some() {
            add_tabbed_fields(block, start..line.end, batch);
            batch.end_row();
        } else if add_spaced_fields(block, start..line.end, batch).is_some() {
            batch.end_row();
        } else {
            batch.reject_row("a quote is not closed".to_owned());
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

fn add_tabbed_fields(block: &[u8], fields: Range<usize>, batch: &mut Batch) {
    let mut start = fields.start;
    for field in block[fields].split(|&byte| byte == b'\t') {
        batch.push_field(start..start + field.len());
        start += field.len() + 1;
    }
}

/// A field in quotes may hold spaces, and a quote in it is doubled.
fn add_spaced_fields(block: &[u8], fields: Range<usize>, batch: &mut Batch) -> Option<()> {
    let text = &block[..fields.end];
    let mut at = fields.start;
    while let Some(spaces) = text[at..].iter().position(|&byte| byte != b' ') {
        at += spaces;
        if text[at] == b'"' {
            let inside = at + 1..closing_quote(text, at + 1)?;
            at = inside.end + 1;
            add_quoted_field(block, inside, batch);
        } else {
            let end =
                text[at..].iter().position(|&byte| byte == b' ').map_or(text.len(), |len| at + len);
            batch.push_field(at..end);
            at = end;
        }
    }
    Some(())
}

fn closing_quote(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr(b'"', &text[at..])?;
        match text.get(at + 1) {
            None | Some(b' ') => return Some(at),
            Some(b'"') => at += 2,
            Some(_) => at += 1,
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
