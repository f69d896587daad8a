//! Writes rows as JSON objects, and makes sure beforehand that they can be.

use std::collections::HashSet;
use std::io::{Read, Write};

use anyhow::{Result, bail};
use bstr::ByteSlice;
use protocol::LineReader;
use protocol::text::{excerpt, push_escaped};
use record::{Names, Row, each_logfmt_pair, push_count};
use xxhash_rust::xxh3::xxh3_64;

/// Fails unless the names and all lines of the parts are UTF-8, which JSON has to be.
///
/// This is a pass of its own, so that no row is printed unless all can be.
pub fn ensure_utf8(names: Option<&Names>, parts: impl Read) -> Result<()> {
    for name in names.iter().flat_map(|names| &names.0) {
        ensure_lines_are_utf8(name)?;
    }
    let mut lines = LineReader::new(parts);
    while let Some(block) = lines.next_block()? {
        ensure_lines_are_utf8(block)?;
    }
    Ok(())
}

fn ensure_lines_are_utf8(text: &[u8]) -> Result<()> {
    let Err(error) = std::str::from_utf8(text) else { return Ok(()) };
    let start = text[..error.valid_up_to()]
        .rfind_byte(b'\t')
        .max(text[..error.valid_up_to()].rfind_byte(b'\n'));
    let from_field = &text[start.map_or(0, |before| before + 1)..];
    bail!(
        "JSON must be UTF-8, but {} is not; name the input's encoding, as in --encoding \
         windows-1252, or have such bytes replaced with --encoding utf-8",
        excerpt(from_field.lines().next().unwrap_or_default())
    )
}

/// Every value is written as a string, so that `007` keeps its zeros.
#[derive(Default)]
pub struct Objects {
    /// The key of each column, for the widest row so far.
    keys: Names,
    /// Scratch space for a value of logfmt, and for the hashes of its line's keys.
    value: Vec<u8>,
    seen_keys: HashSet<u64>,
}

impl Objects {
    /// Appends a row whose columns have these `names`.
    #[inline]
    pub fn push_row(&mut self, line: &mut Vec<u8>, row: &Row, names: Option<&Names>) {
        if row.width() > self.keys.count() {
            self.keys = keys_for(names, row.width());
        }
        line.push(b'{');
        for (key, field) in self.keys.0.iter().zip(row.fields()) {
            push_string(line, key);
            line.push(b':');
            push_string(line, field);
            line.push(b',');
        }
        close_object(line);
    }

    /// Appends a line of logfmt. A key that comes again gets the number of its pair, as `a_2`.
    pub fn push_pairs(&mut self, line: &mut Vec<u8>, pairs: &[u8]) {
        self.seen_keys.clear();
        let mut number = 0;
        line.push(b'{');
        each_logfmt_pair(pairs, &mut self.value, |key, value| {
            number += 1;
            push_string(line, key);
            if !self.seen_keys.insert(xxh3_64(key)) {
                line.pop();
                line.push(b'_');
                push_count(line, number);
                line.push(b'"');
            }
            line.push(b':');
            push_string(line, value);
            line.push(b',');
        });
        close_object(line);
    }
}

/// A column with no name goes by its number. No two get the same key, or a reader of the JSON would
/// keep only one of their values.
fn keys_for(names: Option<&Names>, width: usize) -> Names {
    let names = names.map_or(&[][..], |names| &names.0);
    let key = |index: usize| match names.get(index) {
        Some(name) if !name.is_empty() => name.clone(),
        _ => (index + 1).to_string().into(),
    };
    Names((0..width.max(names.len())).map(key).collect()).distinct()
}

fn close_object(line: &mut Vec<u8>) {
    line.pop_if(|last| *last == b',');
    line.push(b'}');
}

fn push_string(line: &mut Vec<u8>, text: &[u8]) {
    line.push(b'"');
    for &byte in text {
        match byte {
            b'"' => line.extend(br#"\""#),
            b'\\' | b'\t' | b'\n' | b'\r' => push_escaped(line, &[byte]),
            ..b' ' => write!(line, "\\u{byte:04x}").expect("a vector takes any write"),
            _ => line.push(byte),
        }
    }
    line.push(b'"');
}
